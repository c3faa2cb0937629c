package nerlib

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/calibrate"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// What is read of the dev corpora together, in tokens: at the end of training, and by WithDev.
const devTokensInTraining, devTokensNamed = 150_000, 3_000_000

// WithDev returns the same model, with its thresholds for [Options.Recall] and its
// temperature taken from these corpora: from the dev split of each, or the one
// that is selected. Training does that by itself, but MaxEnt reads no dev data,
// and other text may be more like what is to be tagged.
func (m *Model) WithDev(ctx context.Context, corpora []*data.Corpus, opts Options) (*Model, error) {
	q, err := m.ask(Options{Threads: opts.Threads}, nil)
	if err := cmp.Or(err, require(len(corpora) > 0, "name at least one dev corpus")); err != nil {
		return nil, err
	}
	var sources []*source
	for _, c := range corpora {
		dev, err := splitOf(c, data.Dev)
		if err != nil {
			return nil, err
		}
		own, err := m.tagSetOf(dev)
		if err := cmp.Or(err, checkSpans(dev)); err != nil {
			return nil, err
		}
		dev = m.cut(dev)
		sources = append(sources, &source{Supervision: &lattice.Supervision{TagSet: own}, train: dev, dev: dev})
	}
	with := *m
	with.realDev = !slices.ContainsFunc(corpora, func(c *data.Corpus) bool { return c.Synthetic })
	with.dev, err = m.recordDev(ctx, sources, devTokensNamed, q.Threads)
	if err != nil {
		return nil, err
	}
	return &with, nil
}

// whyNoDevF1 returns why the sources' dev data cannot measure accuracy, or "" if it can.
func whyNoDevF1(sources []*source) string {
	const fewest = 30 // entities; with these the standard error of F1 is still 8 points
	entities := 0
	for _, c := range sources {
		switch {
		case c.dev == c.train:
			return fmt.Sprintf("%s is too small to hold anything out", c.whole)
		case c.chance > 0:
			return fmt.Sprintf("most tokens of %s have no label", c.whole)
		}
		entities += c.dev.Stats().Entities
	}
	if entities < fewest {
		return fmt.Sprintf("the dev data has too few entities (%d)", entities)
	}
	return ""
}

// recordDev tags about so many tokens of the sources' dev data, once.
func (m *Model) recordDev(ctx context.Context, sources []*source, tokens, threads int) (*calibrate.Record, error) {
	var all []calibrate.Dev
	for _, c := range sources {
		all = append(all, calibrate.Dev{Name: c.devName(), Gold: regold(c.dev, c.TagSet, c.TagSet), Scanner: m.scanner(c.TagSet, threads)})
	}
	return calibrate.New(ctx, all, tokens, func(sample *data.Corpus) bool { return shareSeen(m.seen.train, sample) > 0.5 })
}

// devFor returns the model's record, for a purpose, and warns of what it was made on.
func (q *question) devFor(purpose string) (*calibrate.Record, error) {
	m := q.model
	if m.dev == nil {
		why := cmp.Or(m.refusals[onDev], "it was stored without them")
		if m.info.Unfinished {
			why = "its training was stopped"
		}
		return nil, fmt.Errorf("%s needs figures from dev data, and %s has none: %s; name a corpus with Model.WithDev", purpose, m.name(), why)
	}
	for _, c := range m.dev.Corpora {
		if c.Seen {
			q.warn("%s comes from %s, most of which %s trained on, so it will not hold for new text", purpose, c.Name, m.name())
		} else if q.gold != nil && q.gold.String() == c.Name {
			q.warn("%s comes from %s, the very text that is scored, so the result is optimistic", purpose, c.Name)
		}
	}
	return m.dev, nil
}

// weigher returns the decoder that gives the probabilities which the options ask for.
func (q *question) weigher(opts Options) (*lattice.Decoder, error) {
	if q.BackOff != nil {
		return q.BackOff.Weigher, nil
	}
	if opts.Exact && opts.Calibrated {
		return nil, errors.New("probabilities cannot be both exact and calibrated; ask for one")
	}
	if opts.Exact || !opts.Calibrated && (q.model.dev == nil || q.model.dev.Temperature == 0) {
		return q.Decoder, nil
	}
	dev, err := q.devFor("the temperature")
	if err != nil {
		return nil, err
	}
	q.scaledBy = dev.Temperature
	if q.scaledBy == 0 {
		q.warn("the probabilities are not scaled: a temperature needs %d right and %[1]d wrong entities on dev data, and %s has fewer",
			calibrate.FewestToFit, q.model.name())
	}
	return q.Tempered(cmp.Or(q.scaledBy, 1)), nil
}
