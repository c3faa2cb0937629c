package whatif

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/internal/gold"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// A tagging gets both sides' predictions for the texts, from the workspace's memory where it can.
type tagging struct {
	store *storage.Workspace
	keys  []string // of the stored model's seeds
	texts []*text
	opts  Options

	trainings int
	warnings  []nerlib.Warning
}

// keep stores the variant. The workspace then has it for the predictions.
func (t *tagging) keep(ctx context.Context, after recipe, seeds int) error {
	opts := storage.TrainOptions{Config: after.config, Seeds: seeds, NoRehearsal: true, Starting: func(int) { t.trainings++ }}
	opts.Progress = t.progress("after")
	_, err := t.store.Train(ctx, t.opts.Keep, opts, after.corpora...)
	return err
}

// byTraining returns the predictions of each side's seeds. It trains those that the workspace lacks.
func (t *tagging) byTraining(ctx context.Context, name string, before, after recipe, seeds int) (sides [2][][]prediction, _ error) {
	for seed := range seeds {
		for side, r := range slices.Backward([]recipe{before, after}) { // the variant first, since its mistakes should show at once
			r.config.Seed += int64(seed)
			key, err := nerlib.Fingerprint(r.config, r.corpora...)
			if err != nil {
				return sides, err
			}
			if side == 0 && seed == 0 && key != t.keys[0] {
				const again = "the corpora of %s or tagloom's training have changed since it was trained, " +
					"so the scores before the change are those of a new training with its settings"
				t.warnings = append(t.warnings, message.Textf(again, name))
			}
			predictions, err := t.predictions(ctx, key, nil, func() (*nerlib.Model, error) { return t.model(ctx, key, r, side) })
			if err != nil {
				return sides, err
			}
			sides[side] = append(sides[side], predictions)
		}
	}
	return sides, nil
}

// model returns the workspace's model of a training, or else trains one that nothing stores.
func (t *tagging) model(ctx context.Context, key string, r recipe, side int) (*nerlib.Model, error) {
	if m, err := t.store.ModelOfTraining(key); err == nil {
		return m, nil
	}
	t.trainings++
	r.config.Draft, r.config.Progress = true, t.progress([]string{"before", "after"}[side])
	return nerlib.Train(ctx, r.config, r.corpora...)
}

func (t *tagging) progress(side string) func(nerlib.Progress) {
	if t.opts.Progress == nil {
		return nil
	}
	return func(p nerlib.Progress) { t.opts.Progress(side, p) }
}

// byRereading returns the predictions of a stored model's seeds, in its own hierarchy and through another.
func (t *tagging) byRereading(ctx context.Context, seeds []*nerlib.Model, h *hierarchy.Hierarchy) (sides [2][][]prediction, _ error) {
	for seed, m := range seeds {
		for side, through := range []*hierarchy.Hierarchy{nil, h} {
			predictions, err := t.predictions(ctx, t.keys[seed], through, func() (*nerlib.Model, error) { return m, nil })
			if err != nil {
				return sides, err
			}
			sides[side] = append(sides[side], predictions)
		}
	}
	return sides, nil
}

// predictions returns those of the training with a key, for each text. It asks for the model only if some are not remembered.
func (t *tagging) predictions(
	ctx context.Context, key string, through *hierarchy.Hierarchy, model func() (*nerlib.Model, error),
) ([]prediction, error) {
	model = sync.OnceValues(model)
	all := make([]prediction, len(t.texts))
	for k, text := range t.texts {
		name := text.key(key, through)
		all[k] = t.store.Prediction(name)
		if len(all[k]) == len(text.Documents) {
			continue
		}
		m, err := model()
		if err != nil {
			return nil, err
		}
		if all[k], err = text.predict(ctx, m, nerlib.Options{Hierarchy: through, Threads: t.opts.Threads}); err != nil {
			return nil, err
		}
		if err := t.store.PutPrediction(name, all[k]); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// key is a hash of all that a prediction depends on.
func (t *text) key(training string, through *hierarchy.Hierarchy) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(struct { // which has no number that JSON cannot hold
		Training, Name string
		Through        *hierarchy.Hierarchy
		Scheme         data.Scheme
		Labels         []string
		Flat           bool // a nested model then gives only its outermost entities
	}{training, t.Name, through, t.Scheme, t.Labels(), gold.IsFlat(t.Corpus)})
	for _, d := range t.Documents {
		fmt.Fprintln(hash, len(d.Text), d.Text, d.Raw, d.Loose)
		for _, s := range d.Sentences {
			_ = binary.Write(hash, binary.LittleEndian, lattice.Hash(&s))
			fmt.Fprintln(hash, s.Offset, s.Partial, s.POS)
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
