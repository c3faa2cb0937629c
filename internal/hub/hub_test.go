package hub

import (
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestACachedCommitNeedsNoRequest(t *testing.T) {
	h := newHub(t)
	for round := range 2 {
		s := open(t, model, firstCommit)
		for name := range contents {
			if path := wantFile(t, s, name); path != filepath.Join(h.cache, "models--owner--model", "snapshots", firstCommit, name) {
				t.Errorf("%s is at %s", name, path)
			}
		}
		if _, err := s.File(t.Context(), "vocab.txt"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a file that the model lacks gives %v", err)
		}
		if requests := len(h.heard()); round == 1 && requests > 0 {
			t.Errorf("there were %d requests", requests)
		}
	}
}

func TestABranchIsFollowedAndRemembered(t *testing.T) {
	h := newHub(t)
	wantFile(t, open(t, model, ""), weights)
	h.heard()
	h.main = secondCommit
	wantFile(t, open(t, model, ""), weights)
	if downloads := len(h.ranges()); downloads > 0 {
		t.Errorf("a file that has not changed was downloaded %d times", downloads)
	}
	if tagged := open(t, model, "v1").Revision; tagged != firstCommit {
		t.Errorf("the tag means %s", tagged)
	}
	h.api.Close()
	if last := open(t, model, "").Revision; last != secondCommit {
		t.Errorf("with no hub, main means %s", last)
	}
}

func TestOfflineOnlyTheCacheIsUsed(t *testing.T) {
	h := newHub(t)
	wantFile(t, open(t, model, ""), config)
	h.heard()
	t.Setenv("HF_HUB_OFFLINE", "yes")
	wantFile(t, open(t, model, ""), config)
	_, err := fetch(t.Context(), model, "", weights, quick)
	wantError(t, err, weights, "HF_HUB_OFFLINE", h.cache)
	_, err = Open(t.Context(), model, secondCommit, quick)
	wantError(t, err, model, "HF_HUB_OFFLINE")
	if requests := len(h.heard()); requests > 0 {
		t.Errorf("there were %d requests", requests)
	}
}

func TestTheEnvironmentSaysWhereTheCacheIs(t *testing.T) {
	newHub(t)
	for _, c := range []struct{ variable, value, cache string }{ // each overrules those before it
		{"XDG_CACHE_HOME", "~/xdg", "xdg/huggingface/hub"}, {"HF_HOME", "~/hf", "hf/hub"}, {"HF_HUB_CACHE", "~/models", "models"},
	} {
		t.Setenv(c.variable, c.value)
		if path := wantFile(t, open(t, model, ""), config); !strings.HasPrefix(path, filepath.Join(os.Getenv("HOME"), c.cache, "models--")) {
			t.Errorf("with %s, the file is at %s", c.variable, path)
		}
	}
	t.Setenv("HF_ENDPOINT", "mirror.example")
	_, err := Open(t.Context(), model, "", quick)
	wantError(t, err, "HF_ENDPOINT must be a URL")
}

func TestTheTokenGoesToTheEndpointAlone(t *testing.T) {
	for _, source := range []string{"HF_TOKEN", "file"} {
		t.Run(source, func(t *testing.T) {
			h := newHub(t)
			if source == "file" {
				write(t, filepath.Join(h.cache, "..", "token"), "\uFEFFsecret\r\n")
			} else {
				t.Setenv(source, "secret")
			}
			h.on("/former/", func(w http.ResponseWriter, r *http.Request) {
				http.Redirect(w, r, strings.Replace(r.URL.Path, "/former/", "/owner/", 1), http.StatusTemporaryRedirect)
			})
			wantFile(t, open(t, "former/model", ""), weights)
			seen := map[bool]bool{}
			for _, r := range h.heard() {
				atEndpoint := "http://"+r.Host == h.api.URL // the storage differs only by its port
				seen[atEndpoint] = true
				if got := r.Header.Get("Authorization"); atEndpoint && got != "Bearer secret" || !atEndpoint && got != "" {
					t.Errorf("%s%s was sent %q", r.Host, r.URL, got)
				}
			}
			if len(seen) != 2 {
				t.Error("only one server was asked")
			}
		})
	}
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	status := func(status int, code string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { refuse(w, status, code) }
	}
	page := func(w http.ResponseWriter, r *http.Request) { send(w, r, "<html>Sign in</html>") }
	for want, c := range map[string]struct {
		path   string
		answer http.HandlerFunc
	}{
		"gated; accept its terms":             {"/resolve/", status(http.StatusUnauthorized, "GatedRepo")},
		"no such model, or it is private":     {"/api/", status(http.StatusUnauthorized, "RepoNotFound")},
		`has no revision "main"`:              {"/api/", status(http.StatusNotFound, "RevisionNotFound")},
		"Unavailable (tried 4 times)":         {"/", status(http.StatusServiceUnavailable, "")},
		"lists the file but does not have it": {"/resolve/", status(http.StatusNotFound, "")},
		"firewall allows that host":           {"/large", status(http.StatusForbidden, "")},
		"names no commit":                     {"/api/", page},
		"gives no checksum":                   {"/resolve/", page},
		"too many redirects": {"/api/", func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, r.URL.Path, http.StatusFound)
		}},
		"gives another commit": {"/resolve/", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("X-Repo-Commit", secondCommit) }},
	} {
		t.Run(want, func(t *testing.T) {
			h := newHub(t)
			h.on(c.path, c.answer)
			_, err := fetch(t.Context(), model, "", weights, quick)
			wantError(t, err, model, want)
			if errors.Is(err, fs.ErrNotExist) {
				t.Error("it passes for a file that the model lacks")
			}
			h.mend()
			wantFile(t, open(t, model, ""), weights)
		})
	}
}

func TestAnUnreachableServerIsNamedWithoutSecrets(t *testing.T) {
	h := newHub(t)
	t.Setenv("HF_ENDPOINT", strings.Replace(h.api.URL, "//", "//user:private@", 1))
	for _, server := range []*httptest.Server{h.storage, h.api} {
		server.Close()
		_, err := fetch(t.Context(), model, "", weights, quick)
		wantError(t, err, "unreachable", "HF_ENDPOINT")
		if err != nil && strings.Contains(err.Error(), "private") {
			t.Errorf("%v holds a password or a signature", err)
		}
	}
}

func TestBadNamesAreRefusedWithNoRequest(t *testing.T) {
	h := newHub(t)
	dir := t.TempDir()
	write(t, filepath.Join(dir, config), "{}")
	for _, c := range []struct{ id, revision, file, want string }{
		{"", "", config, "neither a folder nor"},
		{"a/b/c", "", config, "neither a folder nor"},
		{"a--b", "", config, "neither a folder nor"},
		{filepath.Join(dir, config), "", config, "name the folder"},
		{dir, "main", config, "has no revision"},
		{model, "../up", config, "cannot be a commit"},
		{dir, "", "../" + config, "cannot be the name"},
		{dir, "", "", "cannot be the name"},
	} {
		_, err := fetch(t.Context(), c.id, c.revision, c.file, quick)
		wantError(t, err, c.want)
	}
	if requests := len(h.heard()); requests > 0 {
		t.Errorf("there were %d requests", requests)
	}
}

func TestAFolderIsAModel(t *testing.T) {
	newHub(t)
	t.Chdir(t.TempDir())
	write(t, filepath.Join(model, config), contents[config])
	write(t, filepath.Join(model, weights), "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n")
	s := open(t, model, "")
	wantFile(t, s, config)
	if s.Revision != "" || !filepath.IsAbs(s.ID) {
		t.Errorf("the folder is %q at %q", s.ID, s.Revision)
	}
	if _, err := s.File(t.Context(), "vocab.txt"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a file that the folder lacks gives %v", err)
	}
	_, err := s.File(t.Context(), weights)
	wantError(t, err, "git lfs pull")
	wantFile(t, open(t, model, firstCommit), weights) // with a revision, the name is the hub's
}

func wantDigest(t *testing.T, s *Snapshot, name, want string) {
	t.Helper()
	if got, err := s.Digest(t.Context(), name); got != want {
		t.Errorf("the digest of %s is %q (%v), not %s", name, got, err, want)
	}
}

func TestADigestIsKeptUntilTheFileChanges(t *testing.T) {
	emptyHome(t)
	s := open(t, t.TempDir(), "")
	path, then := filepath.Join(s.Dir, weights), time.Unix(1e9, 0)
	for _, content := range []string{"one", "two"} { // of the same size and date
		write(t, path, content)
		check(t, os.Chtimes(path, then, then))
		wantDigest(t, s, weights, sha256Of(content))
	}
	note, err := os.ReadFile(digestPath(path, ""))
	check(t, err)
	write(t, digestPath(path, ""), strings.Replace(string(note), sha256Of("two"), sha256Of("noted"), 1))
	wantDigest(t, s, weights, sha256Of("noted")) // so the file was not read
	write(t, digestPath(path, ""), string(note[:len(note)-1]))
	wantDigest(t, s, weights, sha256Of("two"))
}

func TestAFileThatChangedInTheCacheIsNoticed(t *testing.T) {
	newHub(t)
	s := open(t, model, "")
	for _, name := range []string{config, weights} {
		wantDigest(t, s, name, sha256Of(contents[name]))
		path := wantFile(t, s, name)
		write(t, path, "x"+contents[name][1:])
		_, err := s.Digest(t.Context(), name)
		wantError(t, err, "has changed in the cache", "delete "+path)
		check(t, os.Remove(path))
		wantDigest(t, s, name, sha256Of(contents[name]))
	}
}
