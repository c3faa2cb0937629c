package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/gold"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/overlap"
)

// A Suggestion is a hierarchy found from data, with its evidence.
type Suggestion struct {
	Name      string         `json:"name,omitempty"` // under which a workspace stores the hierarchy
	Corpora   []string       `json:"corpora"`
	Relations []Relation     `json:"relations"` // all that the hierarchy holds between labels of different corpora
	Offered   []Relation     `json:"offered"`   // those that are too doubtful for the hierarchy to hold; a person may add them
	Unrelated []string       `json:"unrelated"` // the labels that are in none, as corpus/label
	Synthetic bool           `json:"synthetic"`
	Warnings  []message.Text `json:"warnings,omitempty"`

	// Hierarchy has a tag-set for each corpus, and the evidence in its comments. It quotes no text.
	Hierarchy *hierarchy.Hierarchy `json:"-"`
}

// A RelationKind is how two labels relate.
type RelationKind string

// The kinds of relation.
const (
	Same  RelationKind = "same"
	Under RelationKind = "under"
)

// A Relation says that label A is the same as label B, or lies under it.
type Relation struct {
	A    string       `json:"a"` // corpus/label
	B    string       `json:"b"`
	Kind RelationKind `json:"relation"`
	// Support, from 0 to 1, is how much of A both corpora show to be B, and Converse how much of B to be A.
	Support  float64 `json:"support"`
	Converse float64 `json:"converse"`
	Implied  bool    `json:"implied"` // it follows from other relations
	// CatchAll qualifies Same: other labels of A's or B's corpus lie under both, and this one is guessed to take the rest.
	CatchAll bool `json:"catch_all"`
	// RunnerUp qualifies Under: each corpus has both labels, and where a probe reads A, its second choice is B.
	RunnerUp bool `json:"runner_up,omitzero"`

	Gold     Overlap  `json:"gold"`     // A's gold mentions, and those that the probe of B's corpus tags B
	Tagged   Overlap  `json:"tagged"`   // the mentions of A that its probe finds in B's corpus, and those that are gold B
	Examples []string `json:"examples"` // a few mentions that are both
}

// An Overlap counts a label's mentions, and those among them that have another label too.
type Overlap struct {
	Mentions int `json:"mentions"`
	Shared   int `json:"shared"`
}

// A sample is a corpus as Suggest reads it.
type sample struct {
	*data.Corpus
	labels []string // those that its text uses, without Other
	text   overlap.Text
}

// Suggest proposes a hierarchy for corpora whose tag-sets differ. It trains a probe
// on each, tags the others with it, and relates the labels that fall on the same
// mentions. How labels are spelt plays no part.
//
// It reads each corpus's train and dev splits, or the split that is selected.
func Suggest(ctx context.Context, opts Options, corpora ...*data.Corpus) (*Suggestion, error) {
	samples, err := opts.samples(corpora)
	if err != nil {
		return nil, err
	}
	result := &Suggestion{Relations: []Relation{}, Offered: []Relation{}, Unrelated: []string{}}
	var texts []overlap.Text
	for _, w := range samples {
		texts, result.Corpora = append(texts, w.text), append(result.Corpora, w.String())
		result.Synthetic = result.Synthetic || w.Synthetic
	}
	study := overlap.New(texts...)
	for i, w := range samples {
		opts.starting(i, len(samples))
		s, err := opts.probe(ctx, w.Name, w.labels, w.text.Sentences)
		if err == nil && opts.Encoder != nil {
			err = opts.mentionStates(ctx, w.text, func(label int, state []float64) { study.AddState(i, label, state) })
		}
		if err != nil {
			return nil, err
		}
		if s.devF1 < WeakF1 {
			const weak = "the model of %s reached an F1 of only %.0f, so relations of its labels may be missing or wrong"
			result.Warnings = append(result.Warnings, message.Textf(weak, w.String(), 100*s.devF1))
		}
		for j, other := range texts {
			if i == j {
				continue
			}
			weigh := func(r *lattice.Prediction) {
				r.Weigh(s.Decoder)
				r.Marginals(0)
			}
			err := s.Scan(ctx, loose(other.Sentences), weigh, func(r *lattice.Prediction) {
				found := make([]overlap.Mention, len(r.Spans))
				for k, span := range r.Spans {
					found[k] = overlap.Mention{Start: span.Start, End: span.End, Label: span.Label - 1, Probability: r.Probabilities[k]}
				}
				study.Add(i, j, r.Number, found, r.Marginals(0))
			})
			if err != nil {
				return nil, err
			}
		}
	}
	p := proposal{samples, study, study.Order()}
	if err := p.fill(result); err != nil {
		return nil, err
	}
	return result, nil
}

// samples finds every mistake in the corpora before anything is trained.
func (o Options) samples(corpora []*data.Corpus) ([]sample, error) {
	if len(corpora) < 2 {
		return nil, errors.New("suggesting a hierarchy needs at least two corpora, to compare their labels")
	}
	flat, err := data.Flat(corpora...)
	if err != nil {
		return nil, err
	}
	var all []sample
	for i, c := range corpora {
		if slices.ContainsFunc(corpora[:i], func(other *data.Corpus) bool { return other.Name == c.Name }) {
			return nil, fmt.Errorf("two of the corpora are named %q, and would share a tag-set", c.Name)
		}
		var sentences []data.Sentence
		for _, d := range c.Documents {
			if c.Selected != "" || !d.In(data.Test) {
				sentences = append(sentences, d.Sentences...)
			}
		}
		if len(sentences) == 0 && c.Has(data.Test) {
			err := message.Errorf("%s has only a test split, which a suggestion should not rest on", c)
			return nil, err.Advise("make others with %s 80,10,10", message.Resplit)
		}
		_, errTagSet := c.TagSet(flat) // it may name the tag-set of another of the corpora
		if err := cmp.Or(gold.Check(c), errTagSet, checkEnough(c, sentences)); err != nil {
			return nil, err
		}
		sentences = o.sample(sentences)
		w := sample{c, labelsByUse(sentences), overlap.Text{Sentences: sentences}}
		for _, s := range sentences {
			gold := make([]overlap.Mention, len(s.Spans))
			for k, span := range s.Spans {
				gold[k] = overlap.Mention{Start: span.Start, End: span.End, Label: slices.Index(w.labels, span.Label), Probability: 1}
			}
			w.text.Gold = append(w.text.Gold, gold)
		}
		w.text.Labels = len(w.labels)
		all = append(all, w)
	}
	return all, nil
}
