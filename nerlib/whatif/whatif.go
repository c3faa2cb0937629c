// Package whatif says whether one change to a model's training helps, hurts, or cannot be told from noise.
//
//	h, _ := m.Hierarchy().Edit().Unlink("Country", "Location").Build()
//	answer, err := whatif.Ask(ctx, w, "m", whatif.Change{Hierarchy: h}, whatif.Options{})
//	fmt.Println(answer.Verdict, answer.Interval)
//
// [Ask] trains the variant from scratch with the model's own settings, and scores both on the same dev text.
// [Diff] lists the sentences that any two models tag differently.
package whatif

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// shownSentences is how many of the sentences that changed an answer lists.
const shownSentences = 4

// Options say how to answer a what-if. The zero value works.
type Options struct {
	// On is the text to score on: of each corpus the split that is selected, or else its dev data.
	// By default it is the dev data of the corpora that both sides train on.
	On []*data.Corpus
	// Seeds is how many models each side has. More narrow the interval. By default it is as many as the stored model has.
	Seeds int
	// Keep stores the variant under this name. Otherwise the workspace only remembers the predictions.
	Keep    string
	Threads int // default all cores

	// Progress is called while a side trains, with the name "before" or "after".
	Progress func(side string, p nerlib.Progress)
}

// A Verdict is what a change does to F1.
type Verdict string

// The verdicts.
const (
	Helps     Verdict = "helps"
	Hurts     Verdict = "hurts"
	Noise     Verdict = "noise"     // the interval includes 0
	Unchanged Verdict = "unchanged" // both sides predict just the same
)

// An Answer compares a model with its variant.
type Answer struct {
	nerlib.About
	Change string `json:"change"` // in words
	// Effect is that on the mean F1 of the corpora.
	Effect
	Results []CorpusEffect `json:"results"` // by corpus
	Tags    []TagChange    `json:"tags"`    // those whose scores differ, the one that gained or lost most entities first
	Changed []Sentence     `json:"changed"` // a few of the sentences that the first seeds tag differently
	// Differing counts all such sentences.
	Differing int `json:"differing"`

	Seeds     int    `json:"seeds"`     // on each side
	Trainings int    `json:"trainings"` // that this call ran
	Retrains  bool   `json:"retrains"`  // the variant is a model of its own, and not the same one read through another hierarchy
	Kept      string `json:"kept,omitempty"`
}

// Ask answers a what-if about a stored model. It remembers the predictions of both sides, so asking again trains nothing.
func Ask(ctx context.Context, w *workspace.Workspace, model string, change Change, opts Options) (*Answer, error) {
	stored, err := w.Seeds(model)
	if err != nil {
		return nil, err
	}
	seeds := cmp.Or(opts.Seeds, len(stored))
	if seeds < 1 || seeds > storage.MaxSeeds {
		return nil, fmt.Errorf("the number of seeds must be from 1 to %d", storage.MaxSeeds)
	}
	before, err := recipeOf(w, stored[0], opts.Threads)
	if err != nil {
		return nil, err
	}
	after, err := change.apply(before)
	if err != nil {
		return nil, err
	}
	texts, err := textsFor(stored[0], before, after, opts.On)
	if err != nil {
		return nil, err
	}
	answer := &Answer{Change: change.describe(), Seeds: seeds, Kept: opts.Keep}
	answer.Retrains = change.retrains(stored[0], before) || opts.Keep != "" || seeds > len(stored)
	answer.Model = model

	t := &tagging{store: (*storage.Workspace)(w), texts: texts, opts: opts}
	if t.keys, err = t.store.TrainingKeys(model); err != nil { // before the variant may take its name
		return nil, err
	}
	if opts.Keep != "" {
		if err := t.keep(ctx, after, seeds); err != nil {
			return nil, err
		}
	}
	var sides [2][][]prediction // [side][seed][text]
	if !answer.Retrains {
		sides, err = t.byRereading(ctx, stored[:seeds], change.Hierarchy)
		// A model cannot be read through a hierarchy that divides one of its states among labels, but one can be trained on it.
		answer.Retrains = err != nil && ctx.Err() == nil && before.config.Kind != nerlib.Imported
	}
	if answer.Retrains {
		sides, err = t.byTraining(ctx, model, before, after, seeds)
	}
	if err != nil {
		return nil, err
	}
	answer.Trainings, answer.Warnings = t.trainings, t.warnings
	answer.measure(texts, sides, seedNoise(answer.Retrains, before, after))
	return answer, nil
}

// measure fills in what the predictions show.
func (a *Answer) measure(texts []*text, sides [2][][]prediction, noise float64) {
	var names []string
	var all []counts
	var changed []Sentence
	for k, text := range texts {
		names, a.Synthetic = append(names, text.name), a.Synthetic || text.Synthetic
		all = append(all, countsOf(text, k, sides))
		effect := effectOf(all[k:], noise)
		a.Results = append(a.Results, CorpusEffect{text.name, effect})
		changed = append(changed, text.differences(sides[0][0][k], sides[1][0][k])...)
	}
	a.Corpus, a.Effect, a.Tags = strings.Join(names, ", "), effectOf(all, noise), tagChanges(all, names)
	a.Differing, a.Changed = len(changed), telling(changed, shownSentences)
	if a.Differing == 0 && a.Before == a.After {
		a.Verdict = Unchanged
	}
}
