package lattice

import (
	"slices"

	"github.com/tagloom/tagloom/hierarchy"
)

// A Claim is what a partial label, a pin or a rule says of tokens: that they have one of some fine tags, or none of them.
type Claim struct {
	Fine []string
	Not  bool
}

// ClaimOf reads a tag of a hierarchy, or else a label of one of the tag-sets. Other is what the first leaves unmarked.
func ClaimOf(name string, h *hierarchy.Hierarchy, tagSets ...*hierarchy.TagSet) (Claim, bool) {
	if h.Has(name) && name != hierarchy.FGOther {
		return Claim{Fine: h.Fine(name)}, true
	}
	for _, t := range tagSets {
		if _, has := t.Canonical(name); has {
			return Claim{Fine: t.Fine(name)}, true
		}
	}
	return Claim{}, false
}

// States returns which of a head's states agree with the claim. A state that is coarser than the claim agrees
// with it and with its opposite. Where the head has no state for it, the tokens are none of that head's entities.
// exact reports whether some state is no coarser. through leads from the head's fine tags to the claim's.
func (c Claim) States(h *Head, through Translation) (agree []bool, exact bool) {
	agree, other := make([]bool, len(h.States)), slices.Contains(c.Fine, hierarchy.FGOther)
	agree[0], exact = other != c.Not, other
	for i := 1; i < len(agree); i++ {
		fine, inside := through.OfState(h.States[i]), 0
		for _, tag := range fine {
			if slices.Contains(c.Fine, tag) {
				inside++
			}
		}
		whole := inside > 0 && inside == len(fine)
		agree[i], exact = c.Not && !whole || !c.Not && (whole || inside > 0 && !other), exact || whole
	}
	agree[0] = agree[0] || !slices.Contains(agree, true)
	return agree, exact
}

// Rows are the evidence that a token has one of some states, by its place in a span.
type Rows struct {
	Begin, Inside, Either []float32
	after                 []float32 // of an unknown token that follows the span, and so does not go on with it
}

// At returns the row for token t of a span of some length. For t equal to the length, it is that of the token after the span.
func (r *Rows) At(t, length int) []float32 {
	switch t {
	case 0:
		return r.Begin
	case length:
		return r.after
	}
	return r.Inside
}

// RowsOf returns those of some of a head's states.
func RowsOf(h *Head, states []bool) *Rows {
	n := h.Forms()
	rows := &Rows{make([]float32, n), make([]float32, n), make([]float32, n), slices.Repeat([]float32{1}, n)}
	for i, allowed := range states {
		if allowed {
			rows.Begin[BeginOf(i)], rows.Inside[InsideOf(i)] = 1, 1
			rows.Either[BeginOf(i)], rows.Either[InsideOf(i)] = 1, 1
		}
		if allowed && i > 0 {
			rows.after[InsideOf(i)] = 0
		}
	}
	return rows
}

// JoinedRowsOf is RowsOf for states that are read as one span. Where a head has no
// inside form that leads from one of them to another, their begin forms will do.
func JoinedRowsOf(h *Head, states []bool) *Rows {
	rows := RowsOf(h, states)
	for a := 1; a < len(states); a++ {
		for b := 1; b < len(states); b++ {
			if states[a] && states[b] && h.Follows[a][b]&asInside == 0 {
				rows.Inside = rows.Either
			}
		}
	}
	return rows
}
