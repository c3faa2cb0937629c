package nerlib

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/network"
	"github.com/tagloom/tagloom/nerlib/score"
)

// Train learns one model from corpora whose tag-sets may differ.
//
// It trains on each corpus's train split, or on the split that is selected. It
// keeps the epoch with the best F1 on the dev splits, each scored in its own
// tag-set; where a corpus has none, a tenth of it is held out. Test splits are
// not read. A sample of the dev data then sets what [Options.Recall] and
// [Options.Calibrated] need.
//
// If ctx ends after at least one epoch, Train returns the best model so far,
// marked unfinished, together with the context's error. The epochs of
// HierPlus's teachers do not count for that, though a checkpoint keeps them.
//
// MaxEnt has no epochs: it reads no dev split, holds nothing out, and gives no model if it is stopped.
func Train(ctx context.Context, config Config, corpora ...*data.Corpus) (*Model, error) {
	start := time.Now()
	m, courses, err := plan(config, corpora)
	if err != nil {
		return nil, err
	}
	for _, warning := range m.info.Warnings {
		if config.Warn != nil {
			config.Warn(warning)
		}
	}
	if m.info.Kind == MaxEnt {
		if err := m.fitMaxEnt(ctx, courses, config.Progress); err != nil {
			return nil, err
		}
		m.run.Time = time.Since(start)
		return m, nil
	}
	t := &training{model: m, config: config, corpora: corpora}
	defer t.close()
	if err := t.enrol(courses); err != nil {
		return nil, err
	}
	if err := t.hireTeachers(courses); err != nil {
		return nil, err
	}
	if config.Resume != nil {
		if err := t.restore(config.Resume); err != nil {
			return nil, err
		}
	}
	m.run.ResumedFrom = len(m.info.Curve)

	if err = t.consultTeachers(ctx, courses); err != nil {
		return nil, err
	}
	if err = t.run(ctx); err != nil && (!errors.Is(err, ctx.Err()) || len(m.info.Curve) == 0) {
		return nil, err
	}
	t.keepBest()
	if m.info.Unfinished = err != nil; !m.info.Unfinished {
		if m.dev, err = m.recordDev(context.WithoutCancel(ctx), courses, devTokensInTraining, m.info.Settings.Threads); err != nil {
			return nil, err
		}
	}
	m.run.Time, m.run.TokensPerSecond = time.Since(start), t.speed()
	return m, err
}

// A training is a call of Train under way. Indep's networks take their epochs
// side by side, so that there is a whole model after each.
type training struct {
	model    *Model
	config   Config
	corpora  []*data.Corpus
	learners []*learner
	key      string // the Fingerprint, once a checkpoint needs it

	teachers, pupil *training // for HierPlus: the Indep that it trains first, and the way back from there

	tokens          int           // trained on in this call
	stepping, spent time.Duration // in steps alone, and in the finished epochs
}

func (t *training) enrol(courses []*course) error {
	groups := [][]*course{courses}
	if t.model.info.Kind == Indep {
		groups = slices.Collect(slices.Chunk(courses, 1))
	}
	for _, group := range groups {
		l, err := newLearner(t.model, group)
		if err != nil {
			return err
		}
		t.learners = append(t.learners, l)
	}
	return nil
}

func (t *training) close() {
	for _, l := range t.learners {
		l.trainer.Close()
	}
	if t.teachers != nil {
		t.teachers.close()
	}
}

// run takes the epochs that are left.
func (t *training) run(ctx context.Context) (err error) {
	for err == nil && len(t.active()) > 0 {
		err = t.epoch(ctx)
	}
	if errors.Is(err, network.ErrNotFinite) {
		return fmt.Errorf("epoch %d: %w; try a lower learning rate", len(t.model.info.Curve)+1, network.ErrNotFinite)
	}
	return err
}

// active returns the learners that have epochs to go.
func (t *training) active() []*learner {
	return slices.DeleteFunc(slices.Clone(t.learners), func(l *learner) bool { return l.lastEpoch() <= len(t.model.info.Curve) })
}

func (t *training) epoch(ctx context.Context) error {
	start, info, active := time.Now(), &t.model.info, t.active()
	point, done, all := Epoch{Epoch: len(info.Curve) + 1}, 0, 0
	for _, l := range active {
		all += l.tokens
	}
	sum := 0.0
	for _, l := range active {
		batches := l.batches(point.Epoch)
		for i, batch := range batches {
			if err := ctx.Err(); err != nil {
				return err
			}
			stepStart := time.Now()
			loss, err := l.trainer.Step(batch)
			if err != nil {
				return err
			}
			l.average(point.Epoch, i+1, len(batches))
			for _, e := range batch {
				done, t.tokens = done+len(e.Words), t.tokens+len(e.Words)
			}
			t.stepping += time.Since(stepStart)
			sum += loss
			if point.Loss = sum / float64(done); point.Loss > 1e6 { // saturated gates keep a run finite, however far it diverges
				return fmt.Errorf("epoch %d: training has diverged, to a loss of %.2g a token; try a lower learning rate", point.Epoch, point.Loss)
			}
			t.report(point, float64(done)/float64(all), time.Since(start))
		}
	}

	// An epoch that has come this far is finished, so that all learners agree on the last one.
	t.model.refresh()
	var dev score.Counts
	for _, l := range t.learners {
		counts := l.Best
		if slices.Contains(active, l) {
			var err error
			if counts, err = l.examine(context.WithoutCancel(ctx), point.Epoch); err != nil {
				return err
			}
		}
		dev.Add(counts)
	}
	point.DevF1 = dev.F1()
	info.Curve = append(info.Curve, point)
	if t.config.Checkpoint != nil && (len(t.active()) > 0 || t.pupil != nil) {
		if err := t.config.Checkpoint(cmp.Or(t.pupil, t).checkpoint()); err != nil {
			return fmt.Errorf("saving a checkpoint: %w", err)
		}
	}
	t.report(point, 1, time.Since(start))
	t.spent += time.Since(start)
	return nil
}

func (t *training) speed() float64 {
	return float64(t.tokens) / max(t.stepping, time.Nanosecond).Seconds()
}

func (t *training) report(point Epoch, done float64, inEpoch time.Duration) {
	if t.config.Progress == nil {
		return
	}
	left := 0.0 // tokens
	for _, l := range t.learners {
		left += max(0, float64(l.lastEpoch()-point.Epoch+1)-done) * float64(l.tokens)
	}
	t.config.Progress(Progress{
		Epoch: point.Epoch, Epochs: t.model.info.Settings.Epochs, Done: done, Loss: point.Loss,
		Curve:           slices.Clip(t.model.info.Curve),
		TokensPerSecond: t.speed(),
		Teachers:        t.pupil != nil,
		Left:            time.Duration(left / float64(t.tokens) * float64(t.spent+inEpoch)),
	})
}

// keepBest gives the model each network's best weights.
func (t *training) keepBest() {
	var dev score.Counts
	for _, l := range t.learners {
		l.member.net, l.member.vocabulary.counts = l.best, nil
		dev.Add(l.Best)
		t.model.info.BestEpoch = max(t.model.info.BestEpoch, l.BestEpoch)
	}
	t.model.info.DevF1 = dev.F1()
	t.model.refresh()
}
