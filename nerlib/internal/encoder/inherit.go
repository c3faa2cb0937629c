package encoder

import (
	"cmp"
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/nn"
)

// With returns the union of two vocabularies.
func (v Vocabulary) With(other Vocabulary) Vocabulary {
	return Vocabulary{union(v.Chars, other.Chars), union(v.Words, other.Words)}
}

func union[E cmp.Ordered](a, b []E) []E {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// Inherit gives an encoder the weights of one with the same sizes. It may have a larger vocabulary, and tune more layers.
func Inherit(e, old Encoder) {
	for _, was := range old.Weights() {
		w := e.Weights()[slices.IndexFunc(e.Weights(), func(w *nn.Weight) bool { return w.Name == was.Name })]
		switch w.Name {
		case "chars":
			inheritRows(w, was, e.Vocabulary().Chars, old.Vocabulary().Chars)
		case "words":
			inheritRows(w, was, e.Vocabulary().Words, old.Vocabulary().Words)
		default:
			copy(w.Data, was.Data)
		}
	}
}

// inheritRows gives a new item the embedding of the unknown one, as the old encoder did.
func inheritRows[E cmp.Ordered](table, old *nn.Weight, items, oldItems []E) {
	for row := range table.Rows {
		was := int32(0)
		if row > 0 {
			was = number(slices.BinarySearch(oldItems, items[row-1]))
		}
		copy(table.Row(row), old.Row(int(was)))
	}
}
