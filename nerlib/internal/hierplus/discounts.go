package hierplus

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
)

// A labelled is a gold span, with its text and its canonical label.
type labelled struct {
	data.Span
	text, label string
}

// A visitor takes a sentence as the teachers tag it, its gold labels, and the number of its first token in the text.
type visitor func(r *lattice.Prediction, gold lattice.Evidence, spans []labelled, first int)

func (c *Corpus) read(ctx context.Context, teachers *tagger.Scanner, visit visitor) (tokens int, err error) {
	err = teachers.Scan(ctx, c.Text.Documents, (*lattice.Prediction).FindMarginals, func(r *lattice.Prediction) {
		var spans []labelled
		for _, span := range r.Sentence.Spans {
			label, _ := c.TagSet.Canonical(span.Label)
			spans = append(spans, labelled{span, textOf(r.Sentence, span), label})
		}
		visit(r, c.AgreeWith(len(r.Sentence.Tokens), lattice.Outer(r.Sentence)), spans, tokens)
		tokens += len(r.Sentence.Tokens)
	})
	return tokens, err
}

// survey finds what the teachers make of each unannotated tag in the whole text, and returns the number of its tokens.
func (c *Corpus) survey(ctx context.Context, teachers *tagger.Scanner) (int, error) {
	for i, h := range c.unannotated {
		if h.share.usable() {
			c.unannotated[i].division = &division{h.share, map[string]*opinion{}}
		}
	}
	tokens, err := c.read(ctx, teachers, func(r *lattice.Prediction, gold lattice.Evidence, spans []labelled, _ int) {
		for i := range c.unannotated {
			h := &c.unannotated[i]
			if h.division != nil {
				h.division.note(h, r, spans)
				continue
			}
			for t := range gold {
				for _, w := range h.teachers {
					if w.usual > 0 && gold.Allows(t, h.state) {
						h.found += r.OwnMarginals(w.head)[t][w.state]
					}
				}
			}
		}
	})
	for _, h := range c.unannotated {
		if h.division != nil {
			h.division.settle(slices.Sorted(maps.Keys(h.division.texts)))
		}
	}
	return tokens, err
}

// Discounts returns evidence for each token of the text, from a scanner of Indep.
//
// With boost, an unannotated tag counts for more than the plain state where the teachers are sure of it. That is for
// a network that would overlook it. One on a pretrained encoder does not, and when boosted finds far too many.
// It rather uses a tag that costs nothing for any phrase that looks like an entity, so it pays where the teachers rule the tag out.
func (c *Corpus) Discounts(ctx context.Context, teachers *tagger.Scanner, boost bool) (lattice.Evidence, error) {
	if c.Discounting == Undiscounted {
		return make(lattice.Evidence, c.Text.Stats().Tokens), nil
	}
	if len(c.heads) > 0 { // the corpus's own head has nothing to add, and would take as long
		some := *teachers
		some.Decoder, teachers = teachers.Only(c.heads...), &some
	}
	tokens, err := c.survey(ctx, teachers)
	if err != nil {
		return nil, err
	}
	usual := slices.Repeat([]float32{1}, c.forms) // the row of most tokens, which share it
	scales := make([]scale, len(c.unannotated))
	for i, h := range c.unannotated {
		if h.division == nil {
			scales[i] = h.scale(tokens, boost, c.Discounting)
			setState(usual, h.state, scales[i].least)
		}
	}
	discounts := make(lattice.Evidence, tokens)
	set := func(token, state int, weight float64) {
		if discounts[token] == nil {
			discounts[token] = slices.Clone(usual)
		}
		setState(discounts[token], state, weight)
	}
	_, err = c.read(ctx, teachers, func(r *lattice.Prediction, gold lattice.Evidence, spans []labelled, first int) {
		for i, h := range c.unannotated {
			for _, span := range spans {
				for t := span.Start; t < span.End && h.division != nil && span.label == h.division.Label; t++ {
					set(first+t, h.state, c.bounded(h.division.texts[span.text].weight))
				}
			}
			for t := 0; t < len(gold) && h.division == nil; t++ {
				if !gold.Allows(t, h.state) {
					continue
				}
				if odds := min(scales[i].most, math.Exp(h.logOdds(r, t))/scales[i].even); odds > float64(usual[lattice.BeginOf(h.state)]) {
					set(first+t, h.state, odds)
				}
			}
		}
	})
	for token, row := range discounts {
		if row == nil {
			discounts[token] = usual
			continue
		}
		top := slices.Max(row)
		for form := range row {
			row[form] /= top
		}
	}
	return discounts, err
}

// PlainFirst returns the discounts for the inner CRFs of a nested model, of which the teachers know nothing.
// They lead it to the state that a label names, unless another corpus shows that a finer one is right.
func (c *Corpus) PlainFirst() []float32 {
	const price = 0.5
	row := slices.Repeat([]float32{1}, c.forms)
	for _, h := range c.unannotated {
		setState(row, h.state, price)
	}
	return row
}

// A scale turns the teachers' odds for an unannotated tag into its weight: the odds over those that count as even, within two bounds.
type scale struct{ even, least, most float64 }

// On an encoder, a tag costs the price where the teachers' odds rule it out.
// A higher price, or one for milder doubt, would erase the entities that a teacher misses.
const ruledOut, price = 1e-3, 0.7

// mildPrice takes the place of the price under [OnAnyTopic].
const mildPrice = 0.85

// bounded returns a division's weight for a mention, which is near 1 under [OnAnyTopic].
func (c *Corpus) bounded(weight float64) float64 {
	if c.Discounting == OnAnyTopic {
		return min(1/mildPrice, max(mildPrice, weight))
	}
	return weight
}

func (h unannotatedTag) scale(tokens int, boost bool, d Discounting) scale {
	const distrust = 5       // a teacher is that many times too sure outside its own corpus
	const unsupported = 0.05 // under OnAnyTopic, the weight of a tag under Other that the teachers do not find
	switch floor := h.floor(tokens); {
	case boost:
		return scale{distrust, floor, 100}
	case d == OnAnyTopic && h.plain == 0:
		return scale{distrust, min(floor, unsupported), 1}
	case d == OnAnyTopic:
		return scale{ruledOut, mildPrice, 1}
	case floor < price:
		return scale{distrust, floor, 1}
	}
	return scale{ruledOut, price, 1}
}

func setState(row []float32, state int, x float64) {
	row[lattice.BeginOf(state)], row[lattice.InsideOf(state)] = float32(x), float32(x)
}
