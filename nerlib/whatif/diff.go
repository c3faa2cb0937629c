package whatif

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tagloom/tagloom/internal/dataset"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/internal/gold"
)

// An Outcome is what a second model does to a sentence that the first tags otherwise.
type Outcome string

// The outcomes. A sentence is right if it has just the gold entities.
const (
	Fixed       Outcome = "fixed"
	Broken      Outcome = "broken"
	WrongInBoth Outcome = "wrong in both"
)

// A Sentence is one that two models tag differently. The entities' offsets count from its Text.
type Sentence struct {
	Corpus   string        `json:"corpus"`
	Sentence int           `json:"sentence"` // its number in the split, from 0
	Outcome  Outcome       `json:"outcome"`
	Text     string        `json:"text"`
	Gold     []data.Entity `json:"gold"`
	Before   []data.Entity `json:"before"` // as the first model tags it
	After    []data.Entity `json:"after"`  // as the second does
}

// A Difference lists the sentences that two models tag differently.
type Difference struct {
	nerlib.About
	Models    [2]string       `json:"models"`
	Sentences int             `json:"sentences"` // of the split
	Counts    map[Outcome]int `json:"counts"`
	Changed   []Sentence      `json:"changed"` // in the order of the text
}

// Diff tags a corpus's test split, or the split that is selected, with two models, each in the corpus's own tag-set.
func Diff(ctx context.Context, a, b *nerlib.Model, c *data.Corpus, opts nerlib.Options) (*Difference, error) {
	if opts.TagSet != "" || opts.Like != nil {
		return nil, errors.New("a diff compares labels in the corpus's own tag-set, and takes no other")
	}
	split, err := gold.Split(c, data.Test)
	if err != nil {
		return nil, err
	}
	t, err := newText(split, split.String(), cmp.Or(opts.Hierarchy, a.Hierarchy()))
	if err != nil {
		return nil, err
	}
	d := &Difference{Sentences: t.Stats().Sentences, Counts: map[Outcome]int{Fixed: 0, Broken: 0, WrongInBoth: 0}}
	d.Corpus, d.Synthetic = t.name, t.Synthetic
	var predictions [2]prediction
	for i, m := range []*nerlib.Model{a, b} {
		d.Models[i] = cmp.Or(m.Info().Name, string(m.Info().Kind))
		if predictions[i], err = t.predict(ctx, m, opts); err != nil {
			return nil, err
		}
	}
	d.Changed = append([]Sentence{}, t.differences(predictions[0], predictions[1])...)
	for _, s := range d.Changed {
		d.Counts[s.Outcome]++
	}
	return d, nil
}

// differences returns the sentences in which two predictions differ.
func (t *text) differences(before, after prediction) (all []Sentence) {
	for n, s := range t.sentences(before, after) {
		if slices.Equal(s.predicted[0], s.predicted[1]) {
			continue
		}
		start, end := s.sentence.Offset, s.sentence.Offset+len(s.sentence.Text)
		for _, m := range slices.Concat(s.gold, s.predicted[0], s.predicted[1]) { // a model may end its sentence later
			start, end = min(start, m.Start), max(end, m.End)
		}
		changed := Sentence{Corpus: t.name, Sentence: n, Outcome: WrongInBoth, Text: s.document.Text[start:end]}
		changed.Gold, changed.Before, changed.After = changed.entities(s.gold, start), changed.entities(s.predicted[0], start),
			changed.entities(s.predicted[1], start)
		if slices.Equal(s.predicted[1], s.gold) {
			changed.Outcome = Fixed
		} else if slices.Equal(s.predicted[0], s.gold) {
			changed.Outcome = Broken
		}
		all = append(all, changed)
	}
	return all
}

// entities places marks in the sentence's text, which starts at an offset of their document.
func (s *Sentence) entities(marks []data.Mark, offset int) []data.Entity {
	whole, spans := data.Sentence{Text: s.Text}, make([]data.Span, len(marks))
	for i, m := range marks {
		whole.Tokens = append(whole.Tokens, data.Token{Start: m.Start - offset, End: m.End - offset})
		spans[i] = data.Span{Start: i, End: i + 1, Label: m.Label}
	}
	return append([]data.Entity{}, dataset.Entities(&whole, spans...)...)
}

// telling picks a few sentences that are quick to read: the shortest fixed and broken ones, in the proportion of their numbers.
func telling(all []Sentence, n int) []Sentence {
	slices.SortStableFunc(all, func(a, b Sentence) int { return len(a.Text) - len(b.Text) })
	total, rank, place := map[Outcome]int{}, map[Outcome]int{}, map[*Sentence]float64{}
	for _, s := range all {
		total[s.Outcome]++
	}
	order := make([]*Sentence, len(all))
	for i := range all {
		s := &all[i]
		rank[s.Outcome]++
		order[i], place[s] = s, (float64(rank[s.Outcome])-0.5)/float64(total[s.Outcome])
		if s.Outcome == WrongInBoth {
			place[s]++
		}
	}
	slices.SortStableFunc(order, func(a, b *Sentence) int { return cmp.Compare(place[a], place[b]) })
	picked := []Sentence{}
	for _, s := range order[:min(n, len(order))] {
		picked = append(picked, *s)
	}
	return picked
}
