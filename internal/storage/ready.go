package storage

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"

	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/general"
)

// ReadyModel is the name of the model that every workspace has without storing it.
const ReadyModel = general.Name

// IsReady reports whether an item of this kind and name comes with tagloom. A stored item of that name is used in its place.
func IsReady(kind Kind, name string) bool {
	return kind == Model && name == ReadyModel || kind == Hierarchy && slices.Contains(ReadyHierarchies(), name)
}

// meansReady reports whether a name stands for the ready-made model. It does until a training under that name has ended.
func (w *Workspace) meansReady(name string) bool {
	if name != ReadyModel {
		return false
	}
	record, err := readRecord[modelRecord](w, Model, name)
	return errors.Is(err, ErrNotFound) || err == nil && len(record.Seeds) == 0
}

func (w *Workspace) readyModel() (*nerlib.Model, error) {
	return general.Load(nerlib.LoadOptions{Encoder: w.findEncoder})
}

// readyKey stands in for the fingerprint of the ready-made model's training. It changes whenever a release has another head.
func (w *Workspace) readyKey() (string, error) {
	m, err := w.readyModel()
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	err = m.Save(hash, withoutShared)
	return hex.EncodeToString(hash.Sum(nil)[:16]), err
}
