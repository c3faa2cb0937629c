package nerlib

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/gold"

	"gonum.org/v1/gonum/stat"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/scoring"
	"github.com/tagloom/tagloom/nerlib/score"
)

// A Comparison sets models side by side on one corpus.
type Comparison struct {
	About
	Match  score.Match    `json:"match"`
	Tags   []string       `json:"tags"` // most frequent first
	Gold   map[string]int `json:"gold"` // by tag
	Models []Contender    `json:"models"`
	Best   string         `json:"best"`
	// BackOff is [Options.BackOff]. With it, Gold is as the first model's answers read it.
	BackOff float64 `json:"back_off,omitempty"`

	// The bootstrap resamples, and the Wilcoxon test pairs, Units of text. Unit is
	// "documents", or "runs of sentences" where the corpus marks none.
	Units int    `json:"units"`
	Unit  string `json:"unit"`
	// Seen is the text that any of the models trained on. Best, the tests and the stars leave it out.
	Seen Seen `json:"seen,omitzero"`
}

// Seen counts the part of a test text that a model has trained on.
type Seen struct {
	Sentences int `json:"sentences"`
	Entities  int `json:"entities"`
	// Units are the documents, or runs of sentences, that have no other sentence.
	Units int `json:"units"`
}

// A Contender is one model of a comparison, averaged over its seeds.
type Contender struct {
	Model string `json:"model"`
	Kind  Kind   `json:"kind"`
	Seeds int    `json:"seeds"`
	Estimate
	MacroF1    float64             `json:"macro_f1"`
	Precision  float64             `json:"precision"`
	Recall     float64             `json:"recall"`
	Collisions float64             `json:"collisions"`
	MeanDepth  float64             `json:"mean_depth,omitempty"` // of its answers, under Options.BackOff
	Tags       map[string]Estimate `json:"tags"`

	// UnseenF1 is its F1 on the text that none of the models trained on, if they trained on some and not all.
	UnseenF1 *float64 `json:"unseen_f1,omitempty"`
	// Interval is the 95% bootstrap interval of F1. It reflects the choice of test
	// text, not the choice of seed.
	Interval score.Interval `json:"interval"`
	// Wilcoxon tests each unit's F1 against the best model's. The best has none.
	Wilcoxon *score.Test `json:"wilcoxon,omitempty"`
	// Star is set if the model cannot be told from the best, and beats every rival that can, at p < 0.01.
	Star bool `json:"star"`
}

// An Estimate is a mean F1 over seeds, and their standard deviation: 0 for one seed.
type Estimate struct {
	F1     float64 `json:"f1"`
	Spread float64 `json:"spread"`
}

// Compare evaluates models on the corpus's test split, or the split that is
// selected. Models with the same name count as seeds of one, and so must differ
// in their seeds and not in their kind. A model without a name has that of its kind.
func Compare(ctx context.Context, c *data.Corpus, opts Options, models ...*Model) (*Comparison, error) {
	c, err := gold.Split(c, data.Test)
	if err := cmp.Or(checkSeeds(models), err); err != nil {
		return nil, err
	}
	result := &Comparison{Gold: map[string]int{}, Unit: "documents", BackOff: opts.BackOff}
	reports := map[string][]*Report{}
	for _, m := range models {
		report, err := m.Evaluate(ctx, c, opts)
		if err != nil {
			return nil, err
		}
		reports[m.core.Name()] = append(reports[m.core.Name()], report)
		if len(reports[m.core.Name()]) == 1 {
			result.Models = append(result.Models, Contender{Model: m.core.Name(), Kind: m.core.Info.Kind})
		}
		result.Corpus, result.TagSet, result.Synthetic, result.Match = report.Corpus, report.TagSet, report.Synthetic, report.Match
		for _, warning := range report.Warnings {
			if !slices.ContainsFunc(result.Warnings, warning.Equal) {
				result.Warnings = append(result.Warnings, warning)
			}
		}
		for tag, scores := range report.Tags {
			if opts.BackOff > 0 && m != models[0] { // each reads the gold at the depth of its own answers
				scores.Gold = 0
			}
			result.Gold[tag] = max(result.Gold[tag], scores.Gold)
		}
	}
	result.Tags = slices.Sorted(maps.Keys(result.Gold))
	slices.SortStableFunc(result.Tags, func(a, b string) int { return result.Gold[b] - result.Gold[a] })

	units := c.Units()
	result.Units = len(units)
	if slices.ContainsFunc(units, func(d data.Document) bool { return d.Loose }) {
		result.Unit = "runs of sentences"
	}
	seen := make([]bool, c.Stats().Sentences)
	for i := range result.Models {
		seeds := reports[result.Models[i].Model]
		result.Models[i].average(seeds, result.Tags)
		all, _ := unseenByUnit(units, make([]bool, len(seen)), seeds)
		result.Models[i].Interval = scoring.Bootstrap(all, 0)
		for _, report := range seeds {
			for n, trained := range report.TrainedOn {
				seen[n] = seen[n] || trained
			}
		}
	}
	result.test(units, seen, reports)
	return result, nil
}

// test finds the best model, and tests the others against it, on the sentences that are not seen.
func (c *Comparison) test(units []data.Document, seen []bool, reports map[string][]*Report) {
	rivals := make([]scoring.Rival, len(c.Models))
	for i := range c.Models {
		var counts []score.Counts
		var total score.Counts
		counts, c.Seen = unseenByUnit(units, seen, reports[c.Models[i].Model])
		for _, unit := range counts {
			rivals[i].Units = append(rivals[i].Units, unit.F1())
			total.Add(unit)
		}
		rivals[i].F1 = c.Models[i].F1
		if c.Seen.Sentences > 0 && len(counts) > 0 {
			rivals[i].F1, c.Models[i].UnseenF1 = total.F1(), new(total.F1())
		}
	}
	best, stars := scoring.Stars(rivals)
	c.Best = c.Models[best].Model
	for i := range c.Models {
		c.Models[i].Star = stars[i]
		if i != best {
			c.Models[i].Wilcoxon = new(scoring.Wilcoxon(rivals[i].Units, rivals[best].Units))
		}
	}
}

// unseenByUnit adds up each unit's counts over the seeds, and over those of its sentences that are not seen.
// It leaves out the units that have none.
func unseenByUnit(units []data.Document, seen []bool, seeds []*Report) (counts []score.Counts, left Seen) {
	first := 0
	for _, unit := range units {
		sum, fresh := score.Counts{}, len(unit.Sentences) == 0
		for n := first; n < first+len(unit.Sentences); n++ {
			if seen[n] {
				left.Sentences, left.Entities = left.Sentences+1, left.Entities+seeds[0].sentences[n].Gold
				continue
			}
			fresh = true
			for _, report := range seeds {
				sum.Add(report.sentences[n])
			}
		}
		first += len(unit.Sentences)
		if fresh {
			counts = append(counts, sum)
		} else {
			left.Units++
		}
	}
	return counts, left
}

// checkSeeds refuses models that would be averaged though they are not seeds of one.
func checkSeeds(models []*Model) error {
	if len(models) == 0 {
		return errors.New("there is no model to compare")
	}
	for i, m := range models {
		for _, earlier := range models[:i] {
			a, b := m.core.Info, earlier.core.Info
			if m.core.Name() == earlier.core.Name() && (a.Kind != b.Kind || a.Settings.Seed == b.Settings.Seed) {
				return fmt.Errorf("two of the models are named %q, and are not seeds of one model; give each its own name", m.core.Name())
			}
		}
	}
	return nil
}

func (c *Contender) average(seeds []*Report, tags []string) {
	over := func(measure func(*Report) float64) (e Estimate) {
		values := make([]float64, len(seeds))
		for i, report := range seeds {
			values[i] = measure(report)
		}
		e.F1 = stat.Mean(values, nil)
		if len(values) > 1 {
			e.Spread = stat.StdDev(values, nil)
		}
		return e
	}
	c.Seeds, c.Estimate, c.Tags = len(seeds), over(func(r *Report) float64 { return r.F1 }), map[string]Estimate{}
	for _, tag := range tags {
		c.Tags[tag] = over(func(r *Report) float64 { return r.Tags[tag].F1 })
	}
	for _, r := range seeds {
		n := float64(len(seeds))
		c.MacroF1 += r.MacroF1 / n
		c.Precision, c.Recall, c.Collisions = c.Precision+r.Precision/n, c.Recall+r.Recall/n, c.Collisions+float64(r.Collisions)/n
		if r.BackOff != nil {
			c.MeanDepth += r.BackOff.MeanDepth / n
		}
	}
}
