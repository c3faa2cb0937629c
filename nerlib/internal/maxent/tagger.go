package maxent

import (
	"context"
	"math"
	"slices"

	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
)

// A Tagger reads a classifier's labels as the forms of one head. Its path is the greedy
// one. Its emissions are the classifier's log probabilities along that path and its
// transitions are all 0, so that what reads a CRF's marginals reads those local probabilities.
type Tagger struct {
	*Model
	States      []int // by label
	transitions *crf.Transitions
}

// NewTagger returns nil if the head has no state for one of the labels.
func NewTagger(m *Model, head *lattice.Head) *Tagger {
	t := &Tagger{m, make([]int, len(m.Labels)), crf.NewTransitions(head.Forms(), func(int, int) float64 { return 0 })}
	for l, label := range m.Labels {
		if label != Outside {
			t.States[l] = slices.Index(head.StateNames(), label.Tag)
		}
	}
	if slices.Contains(t.States, -1) {
		return nil
	}
	return t
}

func (t *Tagger) Transitions() []*crf.Transitions { return []*crf.Transitions{t.transitions} }

func (t *Tagger) NewScorer(*tagger.Scanner) tagger.Scorer {
	return func(_ context.Context, c *tagger.Chunk) error {
		return c.Each(func(r *lattice.Prediction) error {
			if t.POS && len(r.Sentence.POS) != len(r.Sentence.Tokens) {
				err := message.Errorf("%s was trained with parts of speech, and this text has none", c.Model)
				return err.Advise("to tag raw text, train it with %s", message.NoPOS)
			}
			t.search(r)
			return nil
		})
	}
}

// search writes a sentence's greedy path and its emissions.
func (t *Tagger) search(r *lattice.Prediction) {
	h, previous := &r.Heads[0], Outside
	h.Path = make([]int, len(h.Emissions))
	t.Tag(r.Sentence, func(token int, best Label, p []float64) {
		row := h.Emissions[token]
		clear(row)
		for l, label := range t.Labels {
			form := lattice.BeginOf(t.States[l])
			if label.Continues(previous) {
				form = lattice.InsideOf(t.States[l])
			}
			row[form] += p[l]
			if label == best {
				h.Path[token] = form
			}
		}
		for form, sum := range row {
			row[form] = math.Log(sum)
		}
		previous = best
	})
}
