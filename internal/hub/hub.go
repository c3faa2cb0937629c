// Package hub finds the files of a pretrained model, on the Hugging Face hub or in a folder.
//
// Downloads go into the cache that Hugging Face's own clients use, so each finds
// what the other has fetched. They are checked against the hub's checksums, resume
// after an interruption, and may be requested by several processes at once.
//
// The environment means what it does to those clients, and so a path may hold ~ and $VARIABLE:
//
//	HF_HOME         holds the cache and the token file; the default is ~/.cache/huggingface
//	HF_HUB_CACHE    the cache; the default is $HF_HOME/hub
//	HF_ENDPOINT     the hub, or a mirror of it
//	HF_TOKEN        opens gated and private models, and is sent to that endpoint alone
//	HF_HUB_OFFLINE  if true, only the cache is used
//	HF_HUB_ETAG_TIMEOUT, HF_HUB_DOWNLOAD_TIMEOUT
//	                the seconds for which the hub may be silent, when asked about a file and when sending one
package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"
)

// Options says how downloads are shown. The zero value works.
type Options struct {
	// Progress, if set, is called as a file arrives, by one goroutine at a time.
	// It is not called for a file that is in the cache.
	Progress func(Progress)

	pause time.Duration // before the first retry, and doubled for each later one
}

// Progress says how much of a file has arrived.
type Progress struct {
	Name              string // of the file
	Bytes, TotalBytes int64  // TotalBytes is 0 if the server does not say

	Wait time.Duration // if not 0, the hub has asked for a pause of this length, and the other fields are empty
}

// A Snapshot is a model's files at one revision. It is safe for concurrent use.
type Snapshot struct {
	ID       string // the model's name on the hub, or the absolute path of its folder
	Revision string // the commit; empty for a folder
	Dir      string // holds those of the files that have been fetched
	// Unreachable says that the hub could not be asked for the commit, so it is the one that the cache had.
	Unreachable bool

	repo   *repository // nil for a folder
	ref    string      // the branch or tag that led to the commit, if any
	setRef sync.Once
	cached bool // it fetches nothing
}

var (
	idForm     = regexp.MustCompile(`^(\w([\w.-]*\w)?/)?\w([\w.-]*\w)?$`)
	commitForm = regexp.MustCompile(`^[0-9a-f]{40}$`)
)

// Open finds a model, and fetches none of its files yet.
//
// The id is a folder, or a name on the hub such as "dslim/bert-base-NER". The
// revision is a commit, a branch or a tag, and the default is "main". A folder has
// no revisions, so an id that comes with one is always a name on the hub.
//
// A commit that is in the cache is opened with no request. A branch is looked up
// on the hub; when that fails, it means the commit that it last did.
func Open(ctx context.Context, id, revision string, opts Options) (*Snapshot, error) {
	info, err := os.Stat(id)
	isFolder := err == nil && info.IsDir()
	isName := idForm.MatchString(id) && !strings.Contains(id, "--") && !strings.Contains(id, "..")
	switch {
	case isFolder && revision == "":
		dir, err := filepath.Abs(id)
		if err != nil {
			return nil, err
		}
		return &Snapshot{ID: dir, Dir: dir}, nil
	case isFolder && !isName:
		return nil, fmt.Errorf("%q is a folder, so it has no revision %q", id, revision)
	case err == nil && !isFolder && revision == "":
		return nil, fmt.Errorf("%q is a file; name the folder that holds the model's files", id)
	case !isName:
		return nil, fmt.Errorf("%q is neither a folder nor the name of a model on the hub, such as dslim/bert-base-NER", id)
	case revision != "" && !staysInside(revision):
		return nil, fmt.Errorf("%q cannot be a commit, a branch or a tag", revision)
	}

	repo, err := newRepository(id, opts)
	if err != nil {
		return nil, err
	}
	revision = cmp.Or(revision, "main")
	commit, unreachable, err := repo.resolve(ctx, revision)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", id, err)
	}
	s := &Snapshot{ID: id, Revision: commit, Dir: repo.path("snapshots", commit), Unreachable: unreachable, repo: repo}
	if revision != commit {
		s.ref = revision
	}
	return s, nil
}

// Cached returns a snapshot that fetches nothing, and so lacks every file that the cache does.
func (s *Snapshot) Cached() *Snapshot {
	return &Snapshot{ID: s.ID, Revision: s.Revision, Dir: s.Dir, repo: s.repo, ref: s.ref, cached: true}
}

// Holds reports whether a file is on this machine already.
func (s *Snapshot) Holds(name string) bool {
	return exists(filepath.Join(s.Dir, filepath.FromSlash(name)))
}

// File returns the path of one of the model's files, after fetching it if need be.
//
// The error is [fs.ErrNotExist] if the model has no such file, or if the cache
// lacks it while HF_HUB_OFFLINE is set. Its text says which.
func (s *Snapshot) File(ctx context.Context, name string) (string, error) {
	if !staysInside(name) {
		return "", fmt.Errorf("%q cannot be the name of a model's file", name)
	}
	path := filepath.Join(s.Dir, filepath.FromSlash(name))
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return "", fmt.Errorf("%s is a folder, not a file", path)
	case err == nil && s.repo == nil && isPointer(path, info.Size()):
		return "", fmt.Errorf("%s is only Git's pointer to the file; run `git lfs pull` in its folder", path)
	case errors.Is(err, fs.ErrNotExist) && (s.repo == nil || s.cached):
		err = s.lacks(name)
	case errors.Is(err, fs.ErrNotExist):
		err = s.fetch(ctx, name, path)
	case err != nil && s.repo != nil:
		err = unusable(err)
	}
	if err != nil {
		return "", err
	}
	if s.ref != "" { // only now, so that a branch never leads to an empty snapshot
		s.setRef.Do(func() { s.repo.setRef(s.ref, s.Revision) })
	}
	return path, nil
}

// fetch brings a file that the snapshot's folder lacks to path.
func (s *Snapshot) fetch(ctx context.Context, name, path string) error {
	marker := s.repo.path(".no_exist", s.Revision, name)
	if info, err := os.Stat(marker); err == nil && !info.IsDir() {
		return s.lacks(name)
	}
	if s.repo.offline {
		return absentError(fmt.Sprintf("cannot fetch %s of %s: %v", name, s.ID, s.repo.notCached()))
	}
	blob, found, err := s.repo.describe(ctx, s.Revision, name)
	if err == nil && !found {
		_ = writeAtomically(marker, "") // it only saves a request
		return s.lacks(name)
	}
	if err == nil {
		err = s.repo.store(ctx, blob, path)
	}
	if errors.Is(err, fs.ErrNotExist) { // a fault in the cache must not be mistaken for a file that the model lacks
		err = errors.New(err.Error())
	}
	if err != nil {
		return fmt.Errorf("cannot fetch %s of %s: %w", name, s.ID, err)
	}
	return nil
}

func (s *Snapshot) lacks(name string) error {
	return absentError(fmt.Sprintf("%s has no file %s", s.ID, name))
}

// An absentError is fs.ErrNotExist with a better message.
type absentError string

func (e absentError) Error() string { return string(e) }
func (absentError) Unwrap() error   { return fs.ErrNotExist }

// isPointer reports whether a file is what a clone made without Git LFS has in place of a large one.
func isPointer(path string, size int64) bool {
	if size >= 1024 {
		return false
	}
	content, _ := os.ReadFile(path)
	return strings.HasPrefix(string(content), "version https://git-lfs.")
}

// staysInside reports whether a slash-separated name leads to somewhere below a folder, on every system.
func staysInside(name string) bool {
	_, err := filepath.Localize(name)
	return err == nil && name != "." && !strings.ContainsAny(name, `\:`)
}
