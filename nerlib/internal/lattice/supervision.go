package lattice

import (
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/partial"
)

// A Supervision is how one corpus supervises one head: which forms each gold label allows.
type Supervision struct {
	Head   int
	TagSet *hierarchy.TagSet
	Band   *Band // nil unless most of the corpus's tokens are unknown

	Nested         bool      // the corpus marks the entities that lie inside others
	InnerDiscounts []float32 // by form: weights for the inner CRFs' evidence at every token, or nil

	crf  *Head
	rows map[string]*Rows // by label, whole or partial, and for Other
}

func newSupervision(index int, h *Head, t *hierarchy.TagSet, allows func(label string, s State) bool) *Supervision {
	s := &Supervision{Head: index, TagSet: t, crf: h, rows: map[string]*Rows{data.Unknown: {}}}
	for _, label := range append(t.Labels(), hierarchy.Other) {
		states := make([]bool, len(h.States))
		for i, state := range h.States {
			states[i] = allows(label, state)
		}
		s.rows[label] = RowsOf(h, states)
	}
	return s
}

// AddPartial makes ready for the partial labels of a corpus. It returns one whose tag it cannot find, or "".
func (s *Supervision) AddPartial(c *data.Corpus, h *hierarchy.Hierarchy) (unknown string) {
	for _, sentence := range c.Sentences() {
		for _, span := range slices.Concat(sentence.Partial, sentence.Nested) {
			if s.rows[span.Label] != nil || !partial.Is(span.Label) {
				continue
			}
			tags, states := partial.Unannotated(span.Label), make([]bool, len(s.crf.States))
			if tags == nil {
				tags = []string{span.Label[1:]}
			} else {
				tags = append(tags, hierarchy.Other)
			}
			for _, tag := range tags {
				claim, found := ClaimOf(tag, h, s.TagSet)
				if !found {
					return span.Label[:1] + tag
				}
				claim.Not = strings.HasPrefix(span.Label, data.Not)
				agree, _ := claim.States(s.crf, nil)
				for i := range states {
					states[i] = states[i] || agree[i]
				}
			}
			s.rows[span.Label] = JoinedRowsOf(s.crf, states)
		}
	}
	return ""
}

// A Band is about how many of a corpus's tokens a model should expect to be in its entities.
type Band struct {
	Share  float64
	Entity []bool // by form
}

// WeighUnknown gives a weight to each entity of the corpus's tag-set that begins on an unknown token, and the corpus a band.
func (s *Supervision) WeighUnknown(weight float32, share float64) {
	row := slices.Repeat([]float32{1}, s.crf.Forms())
	s.Band = &Band{share, make([]bool, len(row))}
	for state := range s.crf.States {
		if begin := BeginOf(state); slices.ContainsFunc(s.TagSet.Labels(), func(label string) bool { return s.rows[label].Begin[begin] > 0 }) {
			row[begin], s.Band.Entity[begin], s.Band.Entity[InsideOf(state)] = weight, true, true
		}
	}
	s.rows[data.Unknown] = &Rows{Either: row}
}

// AgreeWith returns the evidence that leaves every path that reads as the gold spans:
// the paper's AgreeWith(y), with the spans' boundaries added. A span starts at a
// begin or where the label changes, so its first token may be an inside too,
// unless the token before could have the same label. The spans may have partial labels.
func (s *Supervision) AgreeWith(tokens int, gold []data.Span) Evidence {
	evidence := make(Evidence, tokens)
	for t := range evidence {
		evidence[t] = s.rows[hierarchy.Other].Either
	}
	for i, span := range gold {
		rows, touches := s.rowsOf(span), i > 0 && gold[i-1].End == span.Start
		first, rest := rows.Either, rows.Inside
		switch {
		case isOpen(span):
			rest = rows.Either
		case touches && (isOpen(gold[i-1]) || s.rowsOf(gold[i-1]) == rows):
			first = rows.Begin
		}
		evidence[span.Start] = first
		for t := span.Start + 1; t < span.End; t++ {
			evidence[t] = rest
		}
		if touches && isOpen(span) && !isOpen(gold[i-1]) {
			evidence[span.Start] = Evidence{first}.And(Evidence{s.rowsOf(gold[i-1]).after})[0]
		}
	}
	return evidence
}

func (s *Supervision) rowsOf(span data.Span) *Rows {
	if label, whole := s.TagSet.Canonical(span.Label); whole {
		return s.rows[label]
	}
	return s.rows[span.Label]
}

// isOpen reports whether a span's tokens need not be an entity.
func isOpen(span data.Span) bool {
	return span.Label == data.Unknown || partial.Unannotated(span.Label) != nil ||
		len(span.Label) > len(data.Not) && strings.HasPrefix(span.Label, data.Not)
}
