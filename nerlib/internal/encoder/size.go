package encoder

import (
	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/nerlib/internal/pretrained"
)

// A Size estimates, in floats, the memory of an encoder before it is allocated.
type Size struct {
	Weights     float64 // at least
	Token, Word float64 // about what training holds for each token of a batch, and for each of its distinct words
}

// withLSTM adds a layer. A token has its gates, cells, outputs and dropout, and their gradients.
func (s Size) withLSTM(inputs, units int) Size {
	s.Weights += float64(inputs+units) * 8 * float64(units)
	s.Token += 24*float64(units) + 4*float64(inputs)
	return s
}

// SizeOfBiLSTM returns the size of a [NewBiLSTM].
func SizeOfBiLSTM(words, chars int, pretrained *vectors.Table, hidden int) Size {
	const usualLetters = 8
	wordDim := learntWordDim
	if pretrained != nil {
		words, wordDim = 0, pretrained.Dim
	}
	spell := Size{}.withLSTM(charDim, charHidden)
	s := Size{Weights: spell.Weights + float64(words*wordDim+chars*charDim), Word: usualLetters * spell.Token}
	return s.withLSTM(wordDim+2*charHidden, hidden).withLSTM(2*hidden, hidden)
}

// SizeOfTransformer returns the size of a [NewTransformer], without its frozen layers.
func SizeOfTransformer(r pretrained.Reference, tune, hidden int) Size {
	const usualSubwords = 1.5 // of a word
	layers, width, inner := float64(tune), float64(r.Width), float64(r.Inner)
	s := Size{Token: layers * usualSubwords * (24*width + 4*inner)}
	if r.Layout.Gated {
		s.Token += layers * usualSubwords * 2 * inner
	}
	for layer := r.Layers - tune; layer < r.Layers; layer++ {
		for _, w := range r.Block(layer).Weights {
			s.Weights += float64(w.Inputs) * float64(w.Outputs)
		}
	}
	return s.withLSTM(r.Width, hidden)
}
