package hub

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/tagloom/tagloom/internal/download"
)

// Files are made as Hugging Face's clients make them: the umask says who shares the cache.
const fileMode, folderMode = 0o666, 0o777

// A repository is one model on the hub, and its part of the cache:
//
//	models--OWNER--NAME/
//		blobs/ETAG               a file's content, named by its checksum
//		snapshots/COMMIT/FILE    a link to a blob
//		refs/BRANCH              the commit that the branch last meant
//		.no_exist/COMMIT/FILE    empty: the commit has no such file
//	.locks/models--OWNER--NAME/ETAG.lock
type repository struct {
	settings
	Options
	id, folder string
	client     *download.Client
	reporting  sync.Mutex
}

func newRepository(id string, opts Options) (*repository, error) {
	s, err := readSettings()
	client := &download.Client{HTTP: http.Client{Transport: bearer{s.endpoint, s.token}, CheckRedirect: followRedirect}, Pause: opts.pause}
	r := &repository{settings: s, Options: opts, client: client, id: id, folder: "models--" + strings.ReplaceAll(id, "/", "--")}
	client.OnWait = func(wait time.Duration) { r.report(Progress{Wait: wait}) }
	return r, err
}

func (r *repository) report(p Progress) {
	r.reporting.Lock()
	defer r.reporting.Unlock()
	if r.Progress != nil {
		r.Progress(p)
	}
}

func (r *repository) path(parts ...string) string {
	return filepath.Join(r.cache, r.folder, filepath.Join(parts...))
}

// resolve returns the commit that a revision means.
func (r *repository) resolve(ctx context.Context, revision string) (commit string, unreachable bool, err error) {
	known := revision
	if !commitForm.MatchString(revision) {
		known = r.ref(revision)
	}
	cached := commitForm.MatchString(known) && exists(r.path("snapshots", known))
	switch {
	case cached && (known == revision || r.offline):
		return known, false, nil
	case r.offline:
		return "", false, r.notCached()
	case !cached:
		listed, err := r.list(ctx, revision, 0)
		return listed.SHA, false, err
	}
	listed, err := r.list(ctx, revision, 1)
	if err != nil {
		return known, true, ctx.Err()
	}
	return listed.SHA, false, nil
}

func (r *repository) notCached() error {
	return fmt.Errorf("it is not in the cache at %s, and HF_HUB_OFFLINE is set; "+
		"unset that, or copy %s there from a machine that has it", r.cache, r.folder)
}

func (r *repository) ref(name string) string {
	commit, _ := os.ReadFile(r.path("refs", name))
	return strings.TrimSpace(string(commit))
}

func (r *repository) setRef(name, commit string) {
	if r.ref(name) != commit {
		_ = writeAtomically(r.path("refs", name), commit) // a cache that is read-only still serves
	}
}

// store makes path a link to a blob, after downloading the blob if the cache lacks it.
func (r *repository) store(ctx context.Context, b blob, path string) error {
	content, lockFile := r.path("blobs", b.etag), filepath.Join(r.cache, ".locks", r.folder, b.etag+".lock")
	for _, file := range []string{content, lockFile, path} {
		if err := os.MkdirAll(filepath.Dir(file), folderMode); err != nil {
			return unusable(err)
		}
	}
	partial := content + ".incomplete"
	switch lock, err := takeLock(ctx, lockFile); {
	case errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.ENOLCK):
		// Some clusters' file systems have no locks. There each process downloads to a file of its own, and none can damage another's.
		partial = content + "." + rand.Text() + ".incomplete"
		defer os.Remove(partial)
	case err != nil:
		return cmp.Or(ctx.Err(), unusable(err))
	default:
		defer lock.Close()
	}
	if exists(path) { // whoever held the lock has fetched it
		return nil
	}
	if _, err := checksum(ctx, content, b.etag); err != nil {
		if err := r.download(ctx, b, partial, content); err != nil {
			return err
		}
	}
	target, err := filepath.Rel(filepath.Dir(path), content)
	if err != nil {
		return err
	}
	if _, err := os.Lstat(path); err == nil && !exists(path) {
		_ = os.Remove(path) // a link to a blob that was deleted
	}
	if os.Symlink(target, path) == nil || exists(path) {
		return nil
	}
	return os.Rename(content, path) // where links are not allowed, as on most of Windows, a snapshot holds the files
}

// takeLock waits for a lock. It is a variable so that a test can stand in for a file system that has none.
var takeLock = func(ctx context.Context, path string) (*flock.Flock, error) {
	lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(fileMode))
	_, err := lock.TryLockContext(ctx, 50*time.Millisecond)
	return lock, err
}

func unusable(err error) error {
	return fmt.Errorf("%w; set HF_HOME, or HF_HUB_CACHE, to a folder that can be written", err)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// writeAtomically makes a small file that appears complete or not at all.
func writeAtomically(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), folderMode); err != nil {
		return err
	}
	temp := path + "." + rand.Text() + ".tmp"
	defer os.Remove(temp)
	if err := os.WriteFile(temp, []byte(content), fileMode); err != nil {
		return err
	}
	return os.Rename(temp, path)
}
