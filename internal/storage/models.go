package storage

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/edsrzf/mmap-go"

	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib"
)

// Files in the store are named by a hash and one of these.
const (
	finishedSuffix   = ".safetensors"
	unfinishedSuffix = ".unfinished.safetensors"
	checkpointSuffix = ".checkpoint.safetensors"
	vectorsSuffix    = ".vectors"
)

var storedName = regexp.MustCompile(`^[0-9a-f]{16,64}\.(vectors|((unfinished|checkpoint)\.)?safetensors)$`)

func (w *Workspace) stored(hash, suffix string) string {
	return filepath.Join(w.dir, storeFolder, filepath.Base(hash+suffix))
}

// A modelRecord ties a name to files in the store.
type modelRecord struct {
	Format int          `json:"format"`
	Info   *nerlib.Info `json:"info,omitempty"` // of the first seed, for listing
	Seeds  []training   `json:"seeds"`          // none if no training has ended yet
	// Cached are the name's earlier trainings and those under way, newest first.
	Cached []training `json:"cached,omitempty"`
}

type training struct {
	Key        string `json:"key"` // its fingerprint
	Vectors    string `json:"vectors,omitempty"`
	Encoder    string `json:"encoder,omitempty"` // its hash
	Unfinished bool   `json:"unfinished,omitempty"`
}

func (t training) suffix() string {
	if t.Unfinished {
		return unfinishedSuffix
	}
	return finishedSuffix
}

// Model returns a stored model, else the ready-made one. Of several seeds it returns the first.
func (w *Workspace) Model(name string) (*nerlib.Model, error) {
	models, err := w.models(name, 1)
	if err != nil {
		return nil, err
	}
	return models[0], nil
}

// Seeds returns the models stored under a name, one for each seed.
func (w *Workspace) Seeds(name string) ([]*nerlib.Model, error) { return w.models(name, MaxSeeds) }

func (w *Workspace) models(name string, most int) ([]*nerlib.Model, error) {
	defer w.readLock()()
	if w.meansReady(name) {
		m, err := w.readyModel()
		return []*nerlib.Model{m}, err
	}
	record, err := readRecord[modelRecord](w, Model, name)
	if err != nil {
		return nil, err
	}
	if len(record.Seeds) == 0 {
		return nil, errUnfinished(name)
	}
	var models []*nerlib.Model
	for _, t := range record.Seeds[:min(most, len(record.Seeds))] {
		m, err := w.readModel(t)
		if err != nil {
			return nil, fmt.Errorf("model %s: %w", name, err)
		}
		models = append(models, m.Named(name))
	}
	return models, nil
}

func errUnfinished(name string) error {
	return message.Errorf("the training of %s is under way or was cut off", name).Advise("train it again with %s", message.Resume)
}

func (w *Workspace) readModel(t training) (*nerlib.Model, error) {
	path := w.stored(t.Key, t.suffix())
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the workspace is damaged: %s is missing", path)
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	// Memory-mapping saves a copy of the file. Load keeps none of the bytes, and stored files never change in place.
	var file mmap.MMap
	if info, err := f.Stat(); err != nil {
		return nil, err
	} else if info.Size() > 0 { // an empty file cannot be mapped, and Load calls it damaged
		if file, err = mmap.Map(f, mmap.RDONLY, 0); err != nil {
			return nil, inFile(path, err)
		}
		defer file.Unmap() //nolint:errcheck // it was only read
	}
	m, err := nerlib.Load(file, nerlib.LoadOptions{Vectors: w.table, Encoder: w.findEncoder})
	return m, inFile(path, err)
}

// PutModel stores a model that was trained or loaded elsewhere.
func (w *Workspace) PutModel(name string, m *nerlib.Model) error {
	if err := w.CheckName(Model, name); err != nil {
		return err
	}
	if m.Info().Unfinished && w.isFinished(name) && !w.replace {
		return refusal("%s is a finished model, and the new one is unfinished", name)
	}
	var file bytes.Buffer
	if err := m.Save(&file, withoutShared); err != nil {
		return err
	}
	hash, info := sha256.Sum256(file.Bytes()), m.Info()
	return w.publish(name, []*nerlib.Model{m}, []training{{hex.EncodeToString(hash[:16]), info.Vectors, info.Encoder.Hash, info.Unfinished}})
}

// isFinished reports whether a name has a model whose training ran to its end.
func (w *Workspace) isFinished(name string) bool {
	record, err := readRecord[modelRecord](w, Model, name)
	return err == nil && len(record.Seeds) > 0 && !record.Seeds[0].Unfinished
}

// writeModel writes a model's files. The caller holds the lock.
func (w *Workspace) writeModel(m *nerlib.Model, t training) error {
	if err := w.writeVectors(m.Vectors()); err != nil {
		return err
	}
	return w.write(w.stored(t.Key, t.suffix()), func(out io.Writer) error { return m.Save(out, withoutShared) })
}

// publish points a name at models. The record is written last, so that it never refers to a partly written file.
func (w *Workspace) publish(name string, models []*nerlib.Model, seeds []training) error {
	const remembered = 8 // earlier trainings kept for a name; the seeds that are being replaced count as one
	return w.change(func() error {
		if err := w.writeEncoder(models[0].Encoder()); err != nil {
			return err
		}
		for i, t := range seeds {
			if _, err := w.readModel(t); err != nil || t.Unfinished {
				if err := w.writeModel(models[i], t); err != nil {
					return err
				}
			}
		}
		err := w.updateRecord(name, func(r *modelRecord) {
			earlier, room := append(r.Seeds, r.Cached...), remembered+max(0, len(r.Seeds)-1)
			r.Seeds, r.Cached, r.Info = seeds, nil, new(models[0].Info())
			r.Info.Name, r.Info.Curve, r.Info.Warnings = "", nil, nil
			for _, t := range earlier {
				if len(r.Cached) < room && !hasKey(r.Seeds, t.Key) && !hasKey(r.Cached, t.Key) {
					r.Cached = append(r.Cached, training{Key: t.Key, Vectors: t.Vectors, Encoder: t.Encoder})
				}
			}
		})
		if err == nil {
			_ = w.deleteUnused() // the model is stored; a later change deletes what is left over
		}
		return err
	})
}

func hasKey(trainings []training, key string) bool {
	return slices.ContainsFunc(trainings, func(t training) bool { return t.Key == key })
}

// updateRecord changes a model's record, and starts afresh if it is missing or damaged. The caller holds the lock.
func (w *Workspace) updateRecord(name string, update func(*modelRecord)) error {
	record, err := readRecord[modelRecord](w, Model, name)
	if errors.Is(err, ErrNotFound) || errors.Is(err, errDamaged) {
		record = modelRecord{Format: formatVersion}
	} else if err != nil {
		return err
	}
	update(&record)
	if len(record.Seeds)+len(record.Cached) == 0 {
		return w.remove(w.path(Model, name))
	}
	return writeRecord(w, Model, name, record)
}

// deleteUnused deletes the files of the store that no record refers to, counting the records that undo or redo could bring back.
// It deletes nothing if a record cannot be read. The caller holds the lock.
func (w *Workspace) deleteUnused() error {
	pinned, errRuns := w.deleteUnusedJobs()
	models, errModels := records[modelRecord](w, Model)
	tables, errVectors := records[vectorsRecord](w, Vectors)
	if err := cmp.Or(errRuns, errModels, errVectors); err != nil {
		return err
	}
	wanted := map[string]bool{}
	for _, hash := range pinned {
		wanted[hash+vectorsSuffix] = true
	}
	for _, record := range models {
		for _, t := range append(record.Seeds, record.Cached...) {
			wanted[t.Key+t.suffix()], wanted[t.Key+finishedSuffix], wanted[t.Vectors+vectorsSuffix] = true, true, true
			wanted[t.Key+checkpointSuffix], wanted[t.Encoder] = !exists(w.stored(t.Key, finishedSuffix)), true
		}
	}
	for _, record := range tables {
		wanted[record.Hash+vectorsSuffix] = true
	}
	entries, err := os.ReadDir(filepath.Join(w.dir, storeFolder))
	for _, entry := range entries {
		if storedName.MatchString(entry.Name()) && !wanted[entry.Name()] {
			err = errors.Join(err, w.remove(w.stored(entry.Name(), "")))
		}
	}
	return errors.Join(err, w.deleteUnusedEncoders(wanted))
}
