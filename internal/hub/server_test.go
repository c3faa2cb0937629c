package hub

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

const model, config, weights = "owner/model", "config.json", "model.safetensors"

var (
	firstCommit, secondCommit = strings.Repeat("1", 40), strings.Repeat("2", 40)

	contents = map[string]string{config: `{"layers": 2}`, weights: strings.Repeat("0123456789", 100_000), "a folder/empty #1": ""}
)

// A fakeHub answers as the hub does: it serves small files itself, and sends large ones on to another server.
type fakeHub struct {
	api, storage *httptest.Server
	cache        string

	mutex    sync.Mutex
	main     string
	requests []*http.Request
	instead  func(http.ResponseWriter, *http.Request) bool // reports whether it has answered
}

// newHub starts a hub, and points the environment at it and at an empty home.
func newHub(t *testing.T) *fakeHub {
	h := &fakeHub{main: firstCommit, cache: emptyHome(t)}
	h.api, h.storage = h.start(t, h.answer), h.start(t, func(w http.ResponseWriter, r *http.Request) { send(w, r, contents[weights]) })
	t.Setenv("HF_ENDPOINT", h.api.URL)
	return h
}

// emptyHome hides the user's caches and token, and returns where models now go.
func emptyHome(t *testing.T) string {
	for _, name := range strings.Fields(`HF_HOME HF_HUB_CACHE HUGGINGFACE_HUB_CACHE XDG_CACHE_HOME HF_HUB_OFFLINE TRANSFORMERS_OFFLINE
		HF_TOKEN HUGGING_FACE_HUB_TOKEN HF_TOKEN_PATH HF_HUB_DISABLE_IMPLICIT_TOKEN`) {
		t.Setenv(name, "")
		os.Unsetenv(name)
	}
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "LocalAppData"} {
		t.Setenv(name, home)
	}
	return filepath.Join(home, ".cache", "huggingface", "hub")
}

func (h *fakeHub) start(t *testing.T, answer http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.mutex.Lock()
		h.requests = append(h.requests, r)
		instead := h.instead
		h.mutex.Unlock()
		if instead == nil || !instead(w, r) {
			answer(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server
}

func (h *fakeHub) answer(w http.ResponseWriter, r *http.Request) {
	rest, listed := strings.CutPrefix(r.URL.Path, "/api/models/"+model+"/revision/")
	rest = strings.TrimPrefix(rest, "/"+model+"/resolve/")
	revision, name, _ := strings.Cut(rest, "/")
	h.mutex.Lock()
	commit := map[string]string{"main": h.main, "v1": firstCommit, firstCommit: firstCommit, secondCommit: secondCommit}[revision]
	h.mutex.Unlock()
	content, found := contents[name]
	w.Header().Set("X-Repo-Commit", commit)
	switch {
	case revision == "":
		refuse(w, http.StatusUnauthorized, "RepoNotFound")
	case commit == "":
		refuse(w, http.StatusNotFound, "RevisionNotFound")
	case listed:
		_ = json.NewEncoder(w).Encode(listing{commit, []listedFile{{config}, {weights}}})
	case !found:
		refuse(w, http.StatusNotFound, "EntryNotFound")
	case name == weights:
		w.Header().Set("X-Linked-Etag", strconv.Quote(sha256Of(content)))
		w.Header().Set("X-Linked-Size", strconv.Itoa(len(content)))
		http.Redirect(w, r, h.storage.URL+"/large?signature=private", http.StatusFound)
	default:
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content))))
		send(w, r, content)
	}
}

func send(w http.ResponseWriter, r *http.Request, content string) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader([]byte(content)))
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.Header().Set("X-Error-Code", code)
	w.WriteHeader(status)
}

// on answers the requests whose path holds some text in another way.
func (h *fakeHub) on(path string, answer http.HandlerFunc) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.instead = func(w http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.URL.Path, path) {
			answer(w, r)
		}
		return strings.Contains(r.URL.Path, path)
	}
}

func (h *fakeHub) mend() {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.instead = nil
}

// heard returns the requests since it was last called.
func (h *fakeHub) heard() []*http.Request {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	requests := h.requests
	h.requests = nil
	return requests
}

// ranges returns the Range of each download of the weights since heard was last called.
func (h *fakeHub) ranges() (ranges []string) {
	for _, r := range h.heard() {
		if r.URL.Path == "/large" {
			ranges = append(ranges, r.Header.Get("Range"))
		}
	}
	return ranges
}

func (h *fakeHub) blob() string {
	return filepath.Join(h.cache, "models--owner--model", "blobs", sha256Of(contents[weights]))
}

func sha256Of(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

var quick = Options{pause: time.Microsecond}

func open(t *testing.T, id, revision string) *Snapshot {
	t.Helper()
	s, err := Open(t.Context(), id, revision, quick)
	check(t, err)
	return s
}

// fetch opens a model, and asks for one file.
func fetch(ctx context.Context, id, revision, name string, opts Options) (string, error) {
	s, err := Open(ctx, id, revision, opts)
	if err != nil {
		return "", err
	}
	return s.File(ctx, name)
}

// wantFile checks a file's content, and returns its path.
func wantFile(t *testing.T, s *Snapshot, name string) string {
	t.Helper()
	path, err := s.File(t.Context(), name)
	check(t, err)
	content, err := os.ReadFile(path)
	if err != nil || string(content) != contents[name] {
		t.Fatalf("%s has the wrong content, of %d bytes (%v)", path, len(content), err)
	}
	return path
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(err.Error(), part) }) {
		t.Errorf("got %v, want an error with %q", err, parts)
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(content), 0o600))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
