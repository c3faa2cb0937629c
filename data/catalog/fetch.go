package catalog

import (
	"cmp"
	"context"
	"crypto/md5"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tagloom/tagloom/internal/download"
)

const parallel = 8 // downloads

// Options says where files come from and where they stay. The zero value works.
type Options struct {
	// Mirror is a folder or a URL laid out as owner/repo/path, to use instead of
	// GitHub. The default is $TAGLOOM_MIRROR.
	Mirror string
	// Cache is the folder that keeps downloads. The default is tagloom/catalog in [os.UserCacheDir].
	Cache string
	// Progress, if set, is called as files arrive, by one goroutine at a time. It
	// is not called if all of them are in the cache.
	Progress func(Progress)

	pause   time.Duration // before the first retry, and doubled for each later one
	silence time.Duration // how long a server may send nothing
}

// Progress says how much has arrived of the files that the cache lacked.
type Progress struct {
	Name              string // of the entry
	Files, TotalFiles int
	Bytes, TotalBytes int64 // Bytes falls back when a file starts again
	Retries           int
	Wait              time.Duration // if not 0, a server has just asked for a pause of this length
}

// complete returns the options with their defaults filled in.
func (o Options) complete() (Options, error) {
	o.Mirror = cmp.Or(o.Mirror, os.Getenv("TAGLOOM_MIRROR"))
	if o.Cache == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return o, fmt.Errorf("there is no folder to keep downloads in: %w", err)
		}
		o.Cache = filepath.Join(base, "tagloom", "catalog")
	}
	return o, nil
}

// fetch returns the path in the cache of each of the record's files, after
// downloading those that are missing or damaged.
func (r record) fetch(ctx context.Context, opts Options) ([]string, error) {
	opts, err := opts.complete()
	if err != nil {
		return nil, err
	}
	d := &fetcher{Options: opts, client: download.Client{Pause: opts.pause}, progress: Progress{Name: r.Name}}
	d.client.OnRetry = func() { d.report(func(p *Progress) { p.Retries++ }) }
	d.client.OnWait = func(wait time.Duration) { d.report(func(p *Progress) { p.Wait = wait }) }
	var paths []string
	var missing []file
	for _, f := range r.files {
		paths = append(paths, f.cached(opts.Cache))
		if f.verify(f.cached(opts.Cache)) != nil {
			missing = append(missing, f)
			d.progress.TotalFiles++
			d.progress.TotalBytes += f.size
		}
	}
	if len(missing) > 0 {
		d.report(func(*Progress) {})
	}
	if r.Archive && len(missing) > fewFiles && !d.hasFolder() {
		missing, err = d.fromArchive(ctx, missing)
	}
	if err == nil {
		err = d.oneByOne(ctx, missing)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot fetch %s: %w", r.Name, err)
	}
	return paths, nil
}

func (d *fetcher) oneByOne(ctx context.Context, files []file) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallel)
	for _, f := range files {
		group.Go(func() error { return d.get(ctx, f) })
	}
	return group.Wait()
}

// verify fails unless path holds f.
func (f file) verify(path string) error {
	content, err := os.Open(path)
	if err != nil {
		return err
	}
	defer content.Close()
	hash, algorithm := sha256.New(), "sha256"
	if len(f.checksum) == hex.EncodedLen(md5.Size) {
		hash, algorithm = md5.New(), "md5"
	}
	n, err := io.Copy(hash, io.LimitReader(content, f.size+1))
	switch sum := hex.EncodeToString(hash.Sum(nil)); {
	case err != nil:
		return err
	case n < f.size:
		return fmt.Errorf("it is cut off or is another file: it has %d of %d bytes, so its checksum is wrong", n, f.size)
	case n > f.size:
		return fmt.Errorf("it is longer than the %d bytes that the catalogue expects, so its checksum is wrong", f.size)
	case sum != f.checksum:
		return fmt.Errorf("its %s checksum is %s, but the catalogue expects %s", algorithm, sum, f.checksum)
	}
	return nil
}

// writeWhole makes a file that appears complete or not at all. It does not wait
// for the disk, since whatever is read from the cache is checked first.
func writeWhole(path string, write func(*os.File) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	if err := errors.Join(write(temp), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}

// A fetcher is the state that the files of one entry share.
type fetcher struct {
	Options
	client   download.Client
	mutex    sync.Mutex
	progress Progress
}

func (d *fetcher) hasFolder() bool { return d.Mirror != "" && !strings.Contains(d.Mirror, "://") }

func (d *fetcher) report(change func(*Progress)) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	change(&d.progress)
	if d.Progress != nil {
		d.Progress(d.progress)
	}
	d.progress.Wait = 0
}

// get brings one file into the cache.
func (d *fetcher) get(ctx context.Context, f file) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if d.hasFolder() {
		return d.fromFolder(f)
	}
	return d.request(f, func(r download.Request) error {
		return d.store(f, func(wanted download.File, out *os.File) error {
			wanted.Request = r
			return d.client.Fetch(ctx, wanted, out)
		})
	})
}

// request hands the request for f to send, and names the address in any error.
func (d *fetcher) request(f file, send func(download.Request) error) error {
	address, err := f.address(d.Mirror)
	if err != nil {
		return err
	}
	err = send(download.Request{URL: address.String(), Silence: d.silence})
	if download.IsTransient(err) && d.Mirror == "" {
		err = fmt.Errorf("%w; without GitHub, set TAGLOOM_MIRROR to a folder or URL laid out as owner/repo/path", err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", address.Redacted(), err)
	}
	return nil
}

// address returns where f is on a mirror, or on GitHub if mirror is empty.
func (f file) address(mirror string) (*url.URL, error) {
	switch {
	case mirror == "" && f.commit == "":
		return &url.URL{Scheme: "https", Host: "github.com", Path: "/" + f.repository + "/" + f.path}, nil
	case mirror == "":
		return &url.URL{Scheme: "https", Host: "raw.githubusercontent.com", Path: "/" + f.repository + "/" + f.commit + "/" + f.path}, nil
	}
	base, err := url.Parse(mirror)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("the mirror must be a folder, or a URL that starts with http:// or https://")
	}
	return base.JoinPath(f.repository, f.path), nil
}

func (d *fetcher) fromFolder(f file) error {
	path := filepath.Join(d.Mirror, filepath.FromSlash(f.repository), filepath.FromSlash(f.path))
	content, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("%w; a mirror is laid out as owner/repo/path", err)
	}
	defer content.Close()
	if err := d.storeCopy(f, content); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// storeCopy checks content as it puts it in the cache.
func (d *fetcher) storeCopy(f file, content io.Reader) error {
	return d.store(f, func(wanted download.File, out *os.File) error { return wanted.Copy(out, content) })
}

// store has fill write f into the cache, and counts it in the progress.
func (d *fetcher) store(f file, fill func(download.File, *os.File) error) error {
	var arrived int64
	progress := func(bytes int64) { d.report(func(p *Progress) { p.Bytes, arrived = p.Bytes-arrived+bytes, bytes }) }
	wanted := download.File{Size: f.size, Verify: f.verify, Refusal: download.StatusError, Progress: progress}
	if err := writeWhole(f.cached(d.Cache), func(out *os.File) error { return fill(wanted, out) }); err != nil {
		progress(0)
		return err
	}
	d.report(func(p *Progress) { p.Files++ })
	return nil
}
