package nerlib

import (
	"context"
	"math"
	"slices"

	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/crf"
)

// The paper's loss is content with any state that a gold label allows. So Hier
// may read every unmarked disease as Other, or find enzymes in politics. HierPlus
// asks the networks that learnt those tags from the other corpora, and discounts
// in Z_y the states that these teachers do not believe in.

// A hiddenTag is a state that a corpus's label allows without naming it:
// a Hospital under Other, or a First Name under Name.
type hiddenTag struct {
	state    int
	plain    int // the state that the label names: Other, or Name-Other
	teachers []teacher

	found float64 // how many of the corpus's tokens the teachers give it, added up over them
}

// A teacher is a head of Indep whose corpus tells a hidden state from the plain one.
type teacher struct {
	head         int
	state, plain int     // what it calls them, among its own states
	usual        float64 // the share of its own corpus's tokens that have that state; 0 for Other
}

// hiddenTags returns those of one course.
func (m *Model) hiddenTags(c *course, courses []*course) (hidden []hiddenTag) {
	states := m.heads[0].States
	for i, s := range states {
		plain := m.plainState(c.tagSet, c.tagSet.Label(s.Fine...))
		if plain < 0 || plain == i {
			continue
		}
		tag := hiddenTag{state: i, plain: plain}
		for k, other := range courses {
			own := ownHead("", other.tagSet).stateNames()
			if a, b := other.tagSet.Label(s.Fine...), other.tagSet.Label(states[plain].Fine...); a != b {
				tag.teachers = append(tag.teachers, teacher{k, slices.Index(own, a), slices.Index(own, b), other.shares()[a]})
			}
		}
		hidden = append(hidden, tag)
	}
	return hidden
}

// plainState returns the state for "this label, and nothing finer", or -1 if the label allows no such thing.
func (m *Model) plainState(t *hierarchy.TagSet, label string) int {
	if label == hierarchy.Other {
		return 0
	}
	rest := func(fine string) bool {
		return m.hierarchy.Added(fine) && slices.Contains(m.hierarchy.Parents(fine), t.Tag(label)) && t.Label(fine) == label
	}
	return slices.IndexFunc(m.heads[0].States, func(s state) bool { return slices.ContainsFunc(s.Fine, rest) })
}

// shares returns the share of the training tokens that each label has.
func (c *course) shares() map[string]float64 {
	if c.labelShares == nil {
		c.labelShares = map[string]float64{}
		tokens := float64(c.train.Stats().Tokens)
		for _, s := range c.train.Sentences() {
			for _, span := range s.Spans {
				label, _ := c.tagSet.Canonical(span.Label)
				c.labelShares[label] += float64(span.End-span.Start) / tokens
			}
		}
	}
	return c.labelShares
}

// odds returns how much likelier the teachers hold the tag than the plain state, at token t.
func (h hiddenTag) odds(r *reading, t int) float64 {
	const doubt, most = 1e-6, 100
	logOdds := 0.0
	for _, w := range h.teachers {
		p := r.ownMarginals(w.head)[t]
		logOdds += math.Log((p[w.state] + doubt) / (p[w.plain] + doubt))
	}
	return min(most, math.Exp(logOdds/float64(len(h.teachers))))
}

// floor returns the least that the odds count as. Teachers miss much outside their
// own corpus, so their silence at one token means little, and the floor is 1. It is
// lower only for a tag that they find under a fifth as often as at home: one that
// this kind of text hardly has.
func (h hiddenTag) floor(tokens int) float64 {
	const enough, least = 0.2, 1e-6
	usual := 0.0
	for _, w := range h.teachers {
		usual += w.usual * float64(tokens)
	}
	if h.found >= enough*usual {
		return 1
	}
	share := h.found / (enough * usual)
	return max(least, share*share)
}

// discounts returns a row for each token of a course's training text.
func (m *Model) discounts(ctx context.Context, c *course, courses []*course, indep *Model) (crf.Discounts, error) {
	hidden := m.hiddenTags(c, courses)
	// read calls visit at each token, with the states that its gold label allows.
	read := func(visit func(r *reading, t int, open []bool)) error {
		d := indep.newDecoder(c.tagSet, ByMarginal, m.info.Settings.Threads)
		return d.scan(ctx, c.train.Documents, func(r *reading) {
			for k := range r.heads {
				r.ownMarginals(k)
			}
		}, func(r *reading) {
			for t, open := range c.agreeWith(len(r.sentence.Tokens), r.sentence.Spans) {
				visit(r, t, open)
			}
		})
	}
	tokens := 0
	err := read(func(r *reading, t int, open []bool) {
		tokens++
		for i, h := range hidden {
			for _, w := range h.teachers {
				if isOpen(open, h.state) && w.usual > 0 {
					hidden[i].found += r.ownMarginals(w.head)[t][w.state]
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}

	usual := slices.Repeat([]float32{1}, m.heads[0].forms()) // the row of most tokens, which share it
	for _, h := range hidden {
		setState(usual, h.state, h.floor(tokens))
	}
	discounts := make(crf.Discounts, 0, tokens)
	err = read(func(r *reading, t int, open []bool) {
		var row []float32
		for _, h := range hidden {
			if !isOpen(open, h.state) {
				continue
			}
			if odds := h.odds(r, t); odds > float64(usual[beginOf(h.state)]) {
				if row == nil {
					row = slices.Clone(usual)
				}
				setState(row, h.state, odds)
			}
		}
		if row == nil {
			discounts = append(discounts, usual)
			return
		}
		top := slices.Max(row)
		for form := range row {
			row[form] /= top
		}
		discounts = append(discounts, row)
	})
	return discounts, err
}

func setState(row []float32, state int, x float64) {
	row[beginOf(state)], row[insideOf(state)] = float32(x), float32(x)
}
