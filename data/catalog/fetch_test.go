package catalog

import (
	"context"
	"crypto/md5"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/vectors"
)

const attempts = 4 // at a file that gets no further

const content = "Ilsa\tB-PER\nVarn\tI-PER\nleft\tO\n"

// invented returns a corpus with a file of content for each split, and a folder that mirrors it.
func invented(t *testing.T, splits ...data.Split) (record, string) {
	r, mirror := record{Entry: Entry{Name: "tiny", TagSet: "names", Tags: []string{"LOC", "PER"}}}, t.TempDir()
	check(t, os.MkdirAll(filepath.Join(mirror, "o", "r", "a folder"), 0o755))
	for i, split := range splits {
		path := fmt.Sprintf("a folder/%d.conll", i)
		r.files = append(r.files, file{"tiny", split, "o/r", "abc", path, int64(len(content)), fmt.Sprintf("%x", sha256.Sum256([]byte(content)))})
		check(t, os.WriteFile(filepath.Join(mirror, "o", "r", path), []byte(content), 0o600))
	}
	return r, mirror
}

// serve returns options whose mirror answers with each handler in turn, and then always with the last.
func serve(t *testing.T, handlers ...http.HandlerFunc) (Options, *atomic.Int64) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handlers[min(int(requests.Add(1)), len(handlers))-1](w, r)
	}))
	t.Cleanup(server.Close)
	return Options{Mirror: server.URL, Cache: t.TempDir(), pause: time.Microsecond}, &requests
}

func send(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func cutOff(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", strconv.Itoa(len(content)))
	_, _ = io.WriteString(w, content[:10])
}

func silent(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func filesIn(t *testing.T, folder string) (paths []string) {
	check(t, filepath.WalkDir(folder, func(path string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func TestDownloadCacheAndForget(t *testing.T) {
	r, mirror := invented(t, append(slices.Repeat([]data.Split{data.Train}, 30), data.Test)...)
	opts, requests := serve(t, http.StripPrefix("/under", http.FileServer(http.Dir(mirror))).ServeHTTP)
	opts.Mirror += "/under/"
	var last Progress
	opts.Progress = func(p Progress) { last = p }
	load := func(wantRequests int64) {
		t.Helper()
		c, summary, err := r.corpus(t.Context(), opts)
		check(t, err)
		if stats := c.Stats(); stats.Entities != 31 || stats.Splits[data.Test].Tokens != 3 || summary.Files != 31 || c.Scheme.Usual != "names" {
			t.Errorf("got %+v and %+v", stats, summary)
		}
		if got := requests.Swap(0); got != wantRequests {
			t.Errorf("made %d requests, want %d", got, wantRequests)
		}
	}
	load(31)
	if bytes := int64(31 * len(content)); last != (Progress{"tiny", 31, 31, bytes, bytes, 0, 0}) {
		t.Errorf("progress ends at %+v", last)
	}
	load(0)
	check(t, os.WriteFile(r.files[3].cached(opts.Cache), []byte(strings.ToLower(content)), 0o600))
	load(1)

	own := filepath.Join(opts.Cache, "tiny")
	check(t, os.WriteFile(own, nil, 0o600))
	check(t, r.forget(opts))
	if left := filesIn(t, opts.Cache); !slices.Equal(left, []string{own}) {
		t.Errorf("forgetting left %v", left)
	}
}

func TestPassingFaultsAreRetried(t *testing.T) {
	r, _ := invented(t, data.Train)
	opts, _ := serve(t, cutOff, status(http.StatusTooManyRequests), send(content[:5]), send(content))
	var last Progress
	opts.Progress = func(p Progress) { last = p }
	_, err := r.fetch(t.Context(), opts)
	check(t, err)
	if last.Retries != 3 || last.Bytes != last.TotalBytes {
		t.Errorf("progress ends at %+v", last)
	}
}

func TestFailuresAreNamedAndLeaveNothing(t *testing.T) {
	r, _ := invented(t, data.Train)
	for _, c := range []struct {
		handler  http.HandlerFunc
		requests int64
		want     string
	}{
		{cutOff, attempts, "the download was cut off"},
		{status(http.StatusBadGateway), attempts, "502 Bad Gateway (tried 4 times)"},
		{status(http.StatusNotFound), 1, "404 Not Found"},
		{send(strings.ToLower(content)), 1, "its sha256 checksum is"},
		{send(content + content), 1, "longer than the 29 bytes"},
	} {
		opts, requests := serve(t, c.handler)
		opts.Mirror = strings.Replace(opts.Mirror, "://", "://ada:secret@", 1)
		_, err := r.fetch(t.Context(), opts)
		wantError(t, err, "cannot fetch tiny", "/o/r/a%20folder/0.conll", c.want)
		if left := filesIn(t, opts.Cache); len(left) > 0 || requests.Load() != c.requests || strings.Contains(fmt.Sprint(err), "secret") {
			t.Errorf("%v: made %d requests and left %v", err, requests.Load(), left)
		}
	}
}

func TestSilenceTimesOut(t *testing.T) {
	r, _ := invented(t, data.Train)
	stalls := func(w http.ResponseWriter, r *http.Request) {
		cutOff(w, r)
		w.(http.Flusher).Flush()
		silent(w, r)
	}
	for _, handler := range []http.HandlerFunc{silent, stalls} {
		opts, _ := serve(t, handler)
		opts.silence = 20 * time.Millisecond
		_, err := r.fetch(t.Context(), opts)
		wantError(t, err, "timed out")
	}
}

func TestCancel(t *testing.T) {
	r, _ := invented(t, data.Train, data.Test)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	opts, _ := serve(t, func(w http.ResponseWriter, r *http.Request) { cancel(); silent(w, r) })
	if _, err := r.fetch(ctx, opts); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestFolderFromTheEnvironment(t *testing.T) {
	r, mirror := invented(t, data.Train)
	t.Setenv("TAGLOOM_MIRROR", mirror)
	cache, source := t.TempDir(), filesIn(t, mirror)[0]
	opts, err := Options{Cache: cache}.complete()
	if err != nil || opts.Mirror != mirror {
		t.Fatalf("got %+v, %v", opts, err)
	}
	_, err = r.fetch(t.Context(), opts)
	check(t, err)

	opts.Cache = t.TempDir()
	check(t, os.WriteFile(source, []byte(strings.ToLower(content)), 0o600))
	_, err = r.fetch(t.Context(), opts)
	wantError(t, err, source, "checksum")
	check(t, os.Remove(source))
	_, err = r.fetch(t.Context(), opts)
	wantError(t, err, source, "owner/repo/path")

	opts.Cache = cache
	_, err = r.fetch(t.Context(), opts)
	check(t, err)
}

func TestVectorsAreCheckedAndIndexed(t *testing.T) {
	const text = "2 2\nthe 0.5 -1\nof 1 2\n"
	r := record{Entry: Entry{Name: "tiny"}, files: []file{{entry: "tiny", repository: "o/r", path: "v.txt", size: int64(len(text)),
		checksum: fmt.Sprintf("%x", md5.Sum([]byte(text)))}}}
	opts, requests := serve(t, send(strings.ToUpper(text)), send(text))
	_, err := r.vectors(t.Context(), opts)
	wantError(t, err, "its md5 checksum is")
	for range 2 {
		path, err := r.vectors(t.Context(), opts)
		check(t, err)
		table, err := vectors.Open(path)
		check(t, err)
		if got := table.Lookup("of"); !slices.Equal(got, []float32{1, 2}) || requests.Load() != 2 {
			t.Errorf("got %v after %d requests", got, requests.Load())
		}
		check(t, table.Close())
		check(t, os.Truncate(path, 70)) // the second round must mend it, without a download
	}
}
