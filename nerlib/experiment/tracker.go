package experiment

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib"
)

// A tracker follows the jobs of a run, and estimates how long the rest will take.
type tracker struct {
	*worker
	report func(Status)

	mu              sync.Mutex
	status          Status
	waiting         []job                   // those that have not ended, longest first
	secondsPerToken map[nerlib.Kind]float64 // estimated seconds for a token of training text
	began           map[string]time.Time    // by key, for those that run
	estimated       float64                 // seconds for the jobs that have ended,
	observed        float64                 // and what they took
}

// newTracker finds the jobs that are not done, and reports their number and a first estimate.
func newTracker(ctx context.Context, w *worker, workers int, report func(Status)) (*tracker, error) {
	t := &tracker{worker: w, report: report, secondsPerToken: map[nerlib.Kind]float64{}, began: map[string]time.Time{}}
	for _, j := range w.plan.Jobs {
		if _, done := readOutcome(w.store, j); done {
			continue
		}
		t.waiting = append(t.waiting, j)
		if _, known := t.secondsPerToken[j.Kind]; !known {
			var err error
			if t.secondsPerToken[j.Kind], err = t.measureSpeed(ctx, j.Kind); err != nil {
				return nil, err
			}
		}
	}
	slices.SortStableFunc(t.waiting, func(a, b job) int { return cmp.Compare(t.estimate(b), t.estimate(a)) })
	t.status = Status{Jobs: len(w.plan.Jobs), Done: len(w.plan.Jobs) - len(t.waiting), Workers: max(1, min(workers, len(t.waiting)))}
	t.notify("")
	return t, nil
}

// trainable returns a job of a kind that can be trained. If there is none, the settings are wrong, and no job should start.
func (t *tracker) trainable(kind nerlib.Kind) (of job, config nerlib.Config, corpora []*data.Corpus, err error) {
	for _, j := range t.plan.Jobs {
		if j.Kind != kind {
			continue
		}
		if config, corpora, err = t.inputs(j.training); err == nil {
			_, err = nerlib.Fingerprint(config, corpora...)
		}
		if err == nil {
			return j, config, corpora, nil
		}
	}
	return job{}, config, nil, err
}

// measureSpeed times a training on the start of some job's text.
func (t *tracker) measureSpeed(ctx context.Context, kind nerlib.Kind) (secondsPerToken float64, err error) {
	const sampled, usualEpochs, usualSpeed = 1500, 25, 20_000 // tokens, epochs, tokens a second
	of, config, corpora, err := t.trainable(kind)
	if err != nil {
		return 0, err
	}
	epochs := cmp.Or(config.Epochs, 2*usualEpochs)
	if config.Patience != nerlib.Off {
		epochs = min(epochs, usualEpochs)
	}
	sample, tokens := *corpora[0], 0
	sample.Documents, sample.Scheme.Labels, sample.Selected = nil, corpora[0].Labels(), data.Train
	for _, d := range corpora[0].Documents {
		for i := 0; i < len(d.Sentences) && tokens < min(sampled, of.tokens()/4) && d.In(cmp.Or(corpora[0].Selected, data.Train)); i++ {
			sample.Documents, tokens = append(sample.Documents, d.Slice(i, i+1)), tokens+len(d.Sentences[i].Tokens)
		}
	}
	config.Epochs = 1
	m, err := nerlib.Train(ctx, config, &sample)
	if kind == nerlib.MaxEnt {
		epochs = 1
	}
	if kind == nerlib.HierPlus && len(corpora) > 1 { // its teachers take as long again
		epochs *= 2
	}
	switch {
	case err != nil: // the sample may hold no entity
		return float64(epochs) / usualSpeed, ctx.Err()
	case kind == nerlib.MaxEnt:
		return m.Run().Time.Seconds() / float64(tokens), nil
	}
	return float64(epochs) / m.Run().TokensPerSecond, nil
}

// estimate returns the seconds that a job should take.
func (t *tracker) estimate(j job) float64 { return t.secondsPerToken[j.Kind] * float64(j.tokens()) }

// start notes that a job runs.
func (t *tracker) start(j job) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, running := t.began[j.Key]; !running {
		t.began[j.Key] = time.Now()
		t.notify("")
	}
}

func (t *tracker) forgetFailure(j job) {
	_ = os.Remove(t.store.Path(j.Key, errorSuffix)) // there may be none
}

func (t *tracker) end(j job, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	began, timed := t.began[j.Key]
	delete(t.began, j.Key)
	t.waiting = slices.DeleteFunc(t.waiting, func(other job) bool { return other.Key == j.Key })
	if err != nil {
		t.status.Failed++
		t.notify(fmt.Sprintf("failed: %s: %v", j, err))
		return
	}
	t.status.Done++
	if timed {
		t.estimated, t.observed = t.estimated+t.estimate(j), t.observed+time.Since(began).Seconds()
	}
	t.forgetFailure(j)
	t.notify("finished " + j.String())
}

// notify reports the status. The caller holds the lock, or is the only goroutine.
func (t *tracker) notify(news string) {
	correction, left := 1.0, 0.0
	if t.estimated > 0 {
		correction = t.observed / t.estimated
	}
	for _, j := range t.waiting {
		seconds := correction * t.estimate(j)
		if began, running := t.began[j.Key]; running {
			seconds = max(seconds/10, seconds-time.Since(began).Seconds())
		}
		left += seconds
	}
	t.status.Running, t.status.News = len(t.began), news
	t.status.Left = time.Duration(left / float64(max(1, min(t.status.Workers, len(t.waiting)))) * float64(time.Second))
	if t.report != nil {
		t.report(t.status)
	}
}
