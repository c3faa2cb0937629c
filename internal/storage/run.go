package storage

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/nerlib"
)

const (
	jobsFolder   = "jobs" // the inputs that runs need and the files that their jobs write, named by hash
	pinnedSuffix = ".corpus.jsonl"
	resultSuffix = ".result.json"
)

var jobFileName = regexp.MustCompile(`^([0-9a-f]{32})\.`)

// A RunStore holds the files of experiments. Package experiment gives them their meaning.
type RunStore struct{ w *Workspace }

// Runs returns the workspace's store of experiments.
func (w *Workspace) Runs() RunStore { return RunStore{w} }

// A RunRecord ties a name to a plan and to files of the store.
type RunRecord struct {
	Experiment string
	Jobs       []string // the hashes of its jobs
	Files      []string // the hashes of other files that its jobs make
	Plan       json.RawMessage

	// Corpora, by checksum, and Vectors are pinned: the store keeps copies of them until the record is replaced.
	Corpora map[string]*data.Corpus
	Vectors *vectors.Table
}

type runRecord struct {
	Format     int             `json:"format"`
	Experiment string          `json:"experiment"`
	Jobs       []string        `json:"jobs"`
	Cached     []string        `json:"cached,omitempty"` // its other files, and those of the name's earlier plans
	Corpora    []string        `json:"corpora,omitempty"`
	Vectors    string          `json:"vectors,omitempty"`
	Plan       json.RawMessage `json:"plan"`
}

// A RunItem describes a stored run.
type RunItem struct {
	Name       string `json:"name"`
	Experiment string `json:"experiment"`
	Jobs       int    `json:"jobs"`
	Done       int    `json:"done"`
}

func (w *Workspace) runItem(name string) (RunItem, error) {
	record, err := readRecord[runRecord](w, Run, name)
	item := RunItem{name, record.Experiment, len(record.Jobs), 0}
	for _, job := range record.Jobs {
		if exists(w.Runs().Path(job, resultSuffix)) {
			item.Done++
		}
	}
	return item, err
}

// Put stores a run. What the jobs of an earlier run of that name made stays until the name is removed.
func (s RunStore) Put(name string, run RunRecord) error {
	w := s.w
	if err := w.CheckName(Run, name); err != nil {
		return err
	}
	return w.change(func() error {
		old, _ := readRecord[runRecord](w, Run, name)
		record := runRecord{Format: formatVersion, Experiment: run.Experiment, Jobs: run.Jobs, Plan: run.Plan}
		record.Cached = slices.Compact(slices.Sorted(slices.Values(slices.Concat(run.Files, old.Jobs, old.Cached))))
		for sum, c := range run.Corpora {
			record.Corpora = append(record.Corpora, sum)
			if _, err := s.Corpus(sum); err == nil {
				continue
			}
			if err := w.write(s.Path(sum, pinnedSuffix), func(out io.Writer) error { return encodePinned(out, c) }); err != nil {
				return err
			}
		}
		slices.Sort(record.Corpora)
		if run.Vectors != nil {
			record.Vectors = run.Vectors.Hash
		}
		if err := w.writeVectors(run.Vectors); err != nil {
			return err
		}
		err := writeRecord(w, Run, name, record)
		if err == nil {
			_ = w.deleteUnused() // the run is stored; a later change deletes what is left over
		}
		return err
	})
}

// Plan returns the plan of a stored run.
func (s RunStore) Plan(name string) (json.RawMessage, error) {
	record, err := readRecord[runRecord](s.w, Run, name)
	return record.Plan, err
}

// Checksum returns a hash of a corpus's text, labels, splits and tag-set, but not of its name.
func (RunStore) Checksum(c *data.Corpus) string {
	hash := sha256.New()
	_ = encodePinned(hash, c) // writing to a hash cannot fail
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// encodePinned writes a corpus file whose bytes are part of every job's hash. Changing them, even the version, would orphan stored results.
func encodePinned(out io.Writer, c *data.Corpus) error {
	sum, stats := crc32.NewIEEE(), c.Stats()
	stats.Name = ""
	enc := json.NewEncoder(io.MultiWriter(out, sum))
	err := enc.Encode(corpusHeader{Format: formatVersion, Scheme: c.Scheme, Stats: stats, Lines: len(c.Documents)})
	for _, d := range c.Documents {
		err = errors.Join(err, enc.Encode(toStored(d)))
	}
	return errors.Join(err, enc.Encode(corpusFooter{sum.Sum32()}))
}

// Corpus returns a pinned corpus, without a name.
func (s RunStore) Corpus(checksum string) (*data.Corpus, error) {
	f, err := os.Open(s.Path(checksum, pinnedSuffix))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	c, _, err := readCorpus(f, "")
	return c, inFile(f.Name(), err)
}

// Vectors returns pinned word vectors.
func (s RunStore) Vectors(hash string) (*vectors.Table, error) { return s.w.table(hash) }

// Encoder returns the encoder that a plan or a model names. Its files are looked for once they are needed.
func (s RunStore) Encoder(info nerlib.EncoderInfo) *nerlib.Encoder { return s.w.findEncoder(info) }

// Path returns the place of the file with a hash and a suffix. A job is done once it has a ".result.json".
func (s RunStore) Path(hash, suffix string) string {
	return filepath.Join(s.w.dir, jobsFolder, filepath.Base(hash+suffix))
}

// Write replaces a file of the store with what fill writes, or leaves it as it was.
func (s RunStore) Write(hash, suffix string, fill func(io.Writer) error) error {
	return s.w.change(func() error { return s.w.write(s.Path(hash, suffix), fill) })
}

// PutResult stores what a job found, a JSON object with a "format" of 1, and so marks the job as done.
func PutResult[T any](s RunStore, job string, result T) error {
	return s.Write(job, resultSuffix, func(out io.Writer) error { return writeChecksummed(out, result) })
}

// Result reads what [PutResult] stored. It refuses a result that is damaged.
func Result[T any](s RunStore, job string) (result T, err error) {
	text, err := os.ReadFile(s.Path(job, resultSuffix))
	if err == nil {
		err = decode(text, &result)
	}
	return result, err
}

// Lock waits for the lock with this hash, and holds it until release is called or the process ends.
func (s RunStore) Lock(ctx context.Context, hash string) (release func(), err error) {
	lock := flock.New(s.Path(hash, ".lock"))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	return func() { _ = lock.Close() }, nil
}

// deleteUnusedJobs deletes the files of the jobs folder that no run names, and returns
// the hashes of the vectors that runs pin. The caller holds the lock.
func (w *Workspace) deleteUnusedJobs() (pinnedVectors []string, err error) {
	runs, err := records[runRecord](w, Run)
	if err != nil {
		return nil, err
	}
	wanted := map[string]bool{}
	for _, record := range runs {
		for _, hash := range slices.Concat(record.Jobs, record.Cached, record.Corpora) {
			wanted[hash] = true
		}
		pinnedVectors = append(pinnedVectors, record.Vectors)
	}
	entries, err := os.ReadDir(filepath.Join(w.dir, jobsFolder))
	for _, entry := range entries {
		if hash := jobFileName.FindStringSubmatch(entry.Name()); hash != nil && !wanted[hash[1]] {
			err = errors.Join(err, w.remove(w.Runs().Path(entry.Name(), "")))
		}
	}
	return pinnedVectors, err
}
