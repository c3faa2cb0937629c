package nerlib

import (
	"context"
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/dataset"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/exact"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/scoring"
	"github.com/tagloom/tagloom/nerlib/score"
)

// Errors sorts a model's mistakes under strict matching.
type Errors struct {
	About
	Label  string                    `json:"tag,omitempty"` // if only its mistakes are counted and listed
	Total  int                       `json:"total"`
	Counts map[score.MistakeKind]int `json:"counts"`
	Cases  []Mistake                 `json:"cases"` // the first Options.Limit of each kind

	// Confusion, [gold][predicted], counts spans by their Labels, Other first. A span
	// with no counterpart of exactly the same tokens counts against Other.
	Labels    []string `json:"labels"`
	Confusion [][]int  `json:"confusion"`
}

// A Mistake is a gold entity and a predicted one that disagree; either may be
// missing. The excerpt covers both, and their offsets count from their sentence.
type Mistake struct {
	Kind score.MistakeKind `json:"kind"`
	Excerpt
	Gold      *data.Entity `json:"gold"`
	Predicted *data.Entity `json:"predicted"`
}

// Errors finds the mistakes on the corpus's test split, or the split that is selected.
func (m *Model) Errors(ctx context.Context, c *data.Corpus, opts Options) (*Errors, error) {
	v, err := m.view("listing mistakes", append(tagging(message.Label, message.Limit), opts.backingOff()...), opts, c)
	if err != nil {
		return nil, err
	}
	if opts.Label != "" && !slices.Contains(v.Names()[1:], opts.Label) {
		return nil, fmt.Errorf("%s has no label %q%s", v.Wanted.Name(), opts.Label, message.DidYouMean(opts.Label, v.Names()[1:]))
	}
	isAsked := func(span *data.Span) bool { return opts.Label == "" || span != nil && span.Label == opts.Label }
	result := &Errors{Label: opts.Label, About: about(v), Cases: []Mistake{}, Labels: v.Names(),
		Counts: map[score.MistakeKind]int{score.Missed: 0, score.Spurious: 0, score.WrongTag: 0, score.WrongBoundary: 0}}
	for range result.Labels {
		result.Confusion = append(result.Confusion, make([]int, len(result.Labels)))
	}
	err = v.Scanner().Scan(ctx, v.Gold.Documents, nil, func(r *lattice.Prediction) {
		gold, predicted := exact.Gold(r.Sentence), exact.InBytes(r.Sentence, exact.Judged(r.Sentence, v.Named(r.Spans)))
		result.confuse(exact.Begun(gold), predicted)
		mistakes := scoring.Mistakes(gold, predicted)
		for _, parts := range r.Sentence.Discontinuous { // each is shown from its first part to its last
			whole := exact.InBytes(r.Sentence, []data.Span{{Start: parts[0].Start, End: parts[len(parts)-1].End, Label: parts[0].Label}})
			result.confuse(whole, nil)
			mistakes = append(mistakes, score.Mistake{Kind: score.Missed, Gold: &whole[0]})
		}
		for _, found := range mistakes {
			if found.Kind == score.Missed && found.Gold.Start < 0 {
				continue // the sentence that it starts in has it
			}
			if !isAsked(found.Gold) && !isAsked(found.Predicted) {
				continue
			}
			result.Total++
			result.Counts[found.Kind]++
			if opts.Limit == 0 || result.Counts[found.Kind] <= opts.Limit {
				result.Cases = append(result.Cases, mistake(v.Gold.Numbers[r.Number], r.Sentence, found))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return result, nil
}

func (e *Errors) confuse(gold, predicted []data.Span) {
	index := func(s data.Span) int { return max(0, slices.Index(e.Labels, s.Label)) }
	left := slices.Clone(predicted)
	take := func(g data.Span, fits func(p data.Span) bool) bool {
		at := slices.IndexFunc(left, fits)
		if at >= 0 {
			e.Confusion[index(g)][index(left[at])]++
			left = slices.Delete(left, at, at+1)
		}
		return at >= 0
	}
	isFound := func(g data.Span) bool { return take(g, func(p data.Span) bool { return p == g }) }
	for _, g := range slices.DeleteFunc(slices.Clone(gold), isFound) {
		if !take(g, func(p data.Span) bool { return p.Start == g.Start && p.End == g.End }) {
			e.Confusion[index(g)][0]++
		}
	}
	for _, p := range left {
		e.Confusion[0][index(p)]++
	}
}

// mistake shows a disagreement between spans that count bytes, in the sentence with this number.
func mistake(number int, s *data.Sentence, found score.Mistake) Mistake {
	from, to := len(s.Tokens), 0
	entity := func(span *data.Span) *data.Entity {
		if span == nil {
			return nil
		}
		first, end := exact.Touched(s, *span)
		from, to = min(from, first), max(to, end)
		part := data.Sentence{Text: s.Text, Tokens: []data.Token{{Start: max(0, span.Start), End: min(len(s.Text), span.End)}}}
		return &dataset.Entities(&part, data.Span{End: 1, Label: span.Label})[0]
	}
	m := Mistake{Kind: found.Kind, Gold: entity(found.Gold), Predicted: entity(found.Predicted)}
	m.Excerpt = excerpt(number, s, from, to)
	return m
}

// An Excerpt is some tokens of a sentence, with a few words on either side.
type Excerpt struct {
	Sentence int    `json:"sentence"` // in the split, from 0
	Before   string `json:"before"`
	Text     string `json:"text"`
	After    string `json:"after"`
}

func excerpt(number int, s *data.Sentence, from, to int) Excerpt {
	const around = 5 // tokens
	start, end := s.Tokens[from].Start, s.Tokens[to-1].End
	first, last := s.Tokens[max(0, from-around)], s.Tokens[min(len(s.Tokens), to+around)-1]
	return Excerpt{number, s.Text[first.Start:start], s.Text[start:end], s.Text[end:last.End]}
}
