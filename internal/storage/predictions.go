package storage

import (
	"encoding/json"
	"io"
	"os"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib"
)

// predictionPrefix starts the names of the files in which what-ifs remember predictions. They hold offsets and labels, and no text.
const predictionPrefix = "prediction-"

// predictionsKept is how many of those the workspace keeps.
const predictionsKept = 500

type predictionRecord struct {
	Documents [][]data.Mark `json:"documents"`
}

// TrainingKeys returns the fingerprint of each seed of a stored model.
func (w *Workspace) TrainingKeys(name string) (keys []string, _ error) {
	if w.meansReady(name) {
		key, err := w.readyKey()
		return []string{key}, err
	}
	record, err := readRecord[modelRecord](w, Model, name)
	for _, t := range record.Seeds {
		keys = append(keys, t.Key)
	}
	return keys, err
}

// ModelOfTraining returns the finished model with a fingerprint, under whatever name the workspace has it.
func (w *Workspace) ModelOfTraining(key string) (*nerlib.Model, error) {
	defer w.readLock()()
	return w.readModel(training{Key: key})
}

// Prediction returns the entities that were remembered under a key, by document, or nil if there are none or they are damaged.
func (w *Workspace) Prediction(key string) [][]data.Mark {
	var record predictionRecord
	content, err := os.ReadFile(w.stored(predictionPrefix+key, ".json"))
	if err != nil || !intact(content) || json.Unmarshal(content, &record) != nil {
		return nil
	}
	return record.Documents
}

// PutPrediction remembers entities under a key, and forgets the oldest if there are too many.
func (w *Workspace) PutPrediction(key string, documents [][]data.Mark) error {
	return w.change(func() error {
		if err := w.deleteOldest(predictionPrefix, predictionsKept-1); err != nil {
			return err
		}
		return w.write(w.stored(predictionPrefix+key, ".json"), func(out io.Writer) error {
			return writeChecksummed(out, predictionRecord{documents})
		})
	})
}
