package nerlib

import (
	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/crf"
)

// A head is the layout of one CRF.
type head struct {
	Name   string  `json:"name"`
	States []state `json:"states"` // Other first
	// Follows, [from][to], says how a state may come directly after another.
	Follows [][]succession `json:"follows"`
}

// A state is a tag that a CRF can predict.
type state struct {
	Name string   `json:"name"`
	Fine []string `json:"fine"` // the fine tags that it stands for
}

// A succession is a set of forms.
type succession int

const (
	asBegin succession = 1 << iota
	asInside
)

// A CRF's own states are called forms here. Other is form 0, and every later
// state has two: one that begins a span, and one inside it.
func (h *head) forms() int { return 2*len(h.States) - 1 }

func beginOf(state int) int  { return max(0, 2*state-1) }
func insideOf(state int) int { return 2 * state }
func stateOf(form int) int   { return (form + 1) / 2 }
func isInside(form int) bool { return form > 0 && form%2 == 0 }

// isOpen reports whether a row of a mask has either form of a state open.
func isOpen(open []bool, state int) bool { return open[beginOf(state)] || open[insideOf(state)] }

func (h *head) formName(form int) string {
	switch name := h.States[stateOf(form)].Name; {
	case form == 0:
		return name
	case isInside(form):
		return "I-" + name
	default:
		return "B-" + name
	}
}

// newHead returns a head with the usual rule: inside follows only its own state.
func newHead(name string, states []state) *head {
	h := &head{name, states, make([][]succession, len(states))}
	for from := range states {
		h.Follows[from] = make([]succession, len(states))
		for to := range states {
			h.Follows[from][to] = asBegin
		}
		h.Follows[from][from] |= asInside
	}
	return h
}

// allowed reports whether one form may follow another. Either may be crf.Edge.
func (h *head) allowed(from, to int) bool {
	switch {
	case to == crf.Edge || to == 0:
		return true
	case from == crf.Edge:
		return !isInside(to)
	case isInside(to):
		return h.Follows[stateOf(from)][stateOf(to)]&asInside != 0
	}
	return h.Follows[stateOf(from)][stateOf(to)]&asBegin != 0
}

// A lesson is how one corpus teaches one head: which forms each gold label allows.
type lesson struct {
	head   int
	tagSet *hierarchy.TagSet
	open   map[string]*openings // by label, and for Other
}

// openings are rows of a mask.
type openings struct{ begin, inside, either []bool }

func newLesson(index int, h *head, t *hierarchy.TagSet, allows func(label string, s state) bool) *lesson {
	l := &lesson{index, t, map[string]*openings{}}
	for _, label := range append(t.Labels(), hierarchy.Other) {
		o := &openings{make([]bool, h.forms()), make([]bool, h.forms()), make([]bool, h.forms())}
		for i, s := range h.States {
			if allows(label, s) {
				o.begin[beginOf(i)], o.inside[insideOf(i)] = true, true
				o.either[beginOf(i)], o.either[insideOf(i)] = true, true
			}
		}
		l.open[label] = o
	}
	return l
}

// agreeWith returns the mask of every path that reads as the gold spans: the
// paper's AgreeWith(y), with the spans' boundaries added. A span starts at a
// begin or where the label changes, so its first token may be an inside too,
// unless it touches a span of the same label.
func (l *lesson) agreeWith(tokens int, gold []data.Span) crf.Mask {
	mask := make(crf.Mask, tokens)
	for t := range mask {
		mask[t] = l.open[hierarchy.Other].either
	}
	var before *openings
	for i, span := range gold {
		label, _ := l.tagSet.Canonical(span.Label)
		open := l.open[label]
		if mask[span.Start] = open.either; open == before && gold[i-1].End == span.Start {
			mask[span.Start] = open.begin
		}
		for t := span.Start + 1; t < span.End; t++ {
			mask[t] = open.inside
		}
		before = open
	}
	return mask
}
