package model

import (
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/encoder"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/neural"
)

// MaxHidden is the most hidden units that a network may have.
const MaxHidden = 2048

// MaxInnerLayers is the most CRFs that a nested model has below its first.
const MaxInnerLayers = 4

// NewNetwork returns a network, with weights of zero, for some of the model's heads.
func (s *Spec) NewNetwork(v encoder.Vocabulary, heads []*lattice.Head) *neural.Network {
	var e encoder.Encoder
	if s.Encoder != nil {
		e = encoder.NewTransformer(s.Encoder, s.Info.Tune, s.Info.Settings.Hidden)
	} else {
		e = encoder.NewBiLSTM(v, s.Vectors, s.Info.Settings.Hidden)
	}
	net := neural.New(e, heads, s.Info.InnerLayers)
	net.Caseless = s.Info.Recased
	return net
}

// SizeOfNetwork returns that of the one which NewNetwork would make, with so many words and characters of its own.
func (s *Spec) SizeOfNetwork(words, chars int, heads []*lattice.Head) encoder.Size {
	size, hidden := encoder.Size{}, s.Info.Settings.Hidden
	if s.Encoder != nil {
		size = encoder.SizeOfTransformer(s.Info.Encoder, s.Info.Tune, hidden)
	} else {
		size = encoder.SizeOfBiLSTM(words, chars, s.Vectors, hidden)
	}
	for _, h := range slices.Concat(heads, slices.Repeat(heads[:1], s.Info.InnerLayers)) {
		forms := float64(h.Forms())
		size.Weights += forms * (float64(2*hidden) + forms)
		size.Token += 3 * forms
	}
	return size
}

// Networks returns those of a neural model, and nil for any other.
func (m *Model) Networks() []*neural.Network {
	if t, isNeural := m.Tagger.(*neural.Tagger); isNeural {
		return t.Networks
	}
	return nil
}
