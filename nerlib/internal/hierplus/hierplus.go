// Package hierplus makes the evidence that Hier+ adds to the gold labels.
//
// The paper's loss is content with any state that a gold label allows. So Hier
// may read every unmarked disease as Other, or find enzymes in politics. Hier+
// asks the networks that learnt those tags from the other corpora, and discounts
// in Z_y the states that these teachers do not believe in.
//
// Under a named label that is not enough: a teacher that knows only musicians takes every
// politician for one. There, the label's mentions are divided by the tag's estimated share.
package hierplus

import (
	"math"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// A Corpus is training text, with the tags that it leaves unannotated.
type Corpus struct {
	*lattice.Supervision
	Text        *data.Corpus
	Discounting Discounting

	forms       int
	heads       []int // of Indep: those that teach it something
	unannotated []unannotatedTag
	allMentions []mention // once they are needed
}

// A Discounting is how a corpus's unannotated tags are discounted. The ready-made model, which has dozens, needs the last two.
type Discounting int

const (
	Usual Discounting = iota
	// OnAnyTopic is for text in which the unannotated tags are rare. Under Other the discounts are steep, or a rare tag would take any
	// odd phrase. Under a named label they are mild: they keep an ordinary person from being a politician, but let a novelist
	// be a writer.
	OnAnyTopic
	// Undiscounted is the paper's loss, for text on one topic. Its people and works often do have the tags of a neighbouring topic.
	Undiscounted
)

// An unannotatedTag is a state that a corpus's label allows without naming it:
// a Hospital under Other, or a First Name under Name.
type unannotatedTag struct {
	state    int
	plain    int // the state that the label names: Other, or Name-Other
	teachers []teacher
	share    *Share    // if it lies under a named label
	division *division // if it is divided by that share

	found float64 // how many of the corpus's tokens the teachers give it, added up over them
}

// A teacher is a head of Indep whose corpus tells an unannotated state from the plain one.
type teacher struct {
	head         int     // its place among the corpus's heads
	state, plain int     // what it calls them, among its own states
	usual        float64 // the share of its own corpus's tokens that have that state; 0 for Other
}

// FindUnannotated finds the states of Hier's head that each corpus leaves unannotated, and reports whether there are any.
func FindUnannotated(h *hierarchy.Hierarchy, head *lattice.Head, corpora []*Corpus) (found bool) {
	shares := make([]map[string]float64, len(corpora))
	for k, c := range corpora {
		shares[k] = c.shares()
	}
	for _, c := range corpora {
		c.forms = head.Forms()
		for i, s := range head.States {
			label := c.TagSet.Label(s.Fine...)
			plain := plainState(h, head, c.TagSet, label)
			if plain < 0 || plain == i {
				continue
			}
			tag := unannotatedTag{state: i, plain: plain}
			if plain > 0 {
				tag.share = c.estimate(label, s.Fine, head.States[plain].Fine, corpora)
			}
			for k, other := range corpora {
				own := append([]string{hierarchy.Other}, other.TagSet.Labels()...)
				a, b := other.TagSet.Label(s.Fine...), other.TagSet.Label(head.States[plain].Fine...)
				if a != b {
					if !slices.Contains(c.heads, k) {
						c.heads = append(c.heads, k)
					}
					tag.teachers = append(tag.teachers, teacher{slices.Index(c.heads, k), slices.Index(own, a), slices.Index(own, b), shares[k][a]})
				}
			}
			c.unannotated, found = append(c.unannotated, tag), true
		}
		c.spreadParts()
	}
	return found
}

// plainState returns the state for "this label, and nothing finer", or -1 if the label allows no such thing.
func plainState(h *hierarchy.Hierarchy, head *lattice.Head, t *hierarchy.TagSet, label string) int {
	if label == hierarchy.Other {
		return 0
	}
	rest := func(fine string) bool {
		return h.Added(fine) && slices.Contains(h.Parents(fine), t.Tag(label)) && t.Label(fine) == label
	}
	return slices.IndexFunc(head.States, func(s lattice.State) bool { return slices.ContainsFunc(s.Fine, rest) })
}

// shares returns the share of the tokens that each label has.
func (c *Corpus) shares() map[string]float64 {
	shares, tokens := map[string]float64{}, float64(c.Text.Stats().Tokens)
	for _, s := range c.Text.Sentences() {
		for _, span := range s.Spans {
			label, _ := c.TagSet.Canonical(span.Label)
			shares[label] += float64(span.End-span.Start) / tokens
		}
	}
	return shares
}

// logOdds returns how much likelier the teachers hold the tag than the plain state, at token t.
func (h unannotatedTag) logOdds(r *lattice.Prediction, t int) (sum float64) {
	const doubt = 1e-6
	for _, w := range h.teachers {
		p := r.OwnMarginals(w.head)[t]
		sum += math.Log((p[w.state] + doubt) / (p[w.plain] + doubt))
	}
	return sum / float64(len(h.teachers))
}

// floor returns the least that the odds count as. Teachers miss much outside their
// own corpus, so their silence at one token means little, and the floor is 1. It is
// lower only for a tag that they find under a tenth as often as in the source: one that
// this kind of text hardly has.
func (h unannotatedTag) floor(tokens int) float64 {
	const enough, least = 0.1, 1e-6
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
