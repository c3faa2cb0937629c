package nerlib

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/nerlib/internal/archive"
	"github.com/tagloom/tagloom/nerlib/internal/encoder"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/neural"
	"github.com/tagloom/tagloom/nerlib/internal/plan"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
	"github.com/tagloom/tagloom/nerlib/internal/train"
)

// networks is the engine of the neural kinds. fit.go trains it.
type networks struct{ *neural.Tagger }

func newNetworks() engine { return &networks{neural.NewTagger()} }

func (n *networks) tagger() tagger.Tagger { return n.Tagger }

func (*networks) prepare(m *Model, config Config, sources []*source) error {
	m.checkShares(sources)
	if config.Vectors != nil {
		m.vectors, m.info.Vectors = config.Vectors, config.Vectors.Hash()
	}
	return m.useEncoder(config)
}

// newNetwork returns a network, with weights of zero, for some of the model's heads.
func (m *Model) newNetwork(v encoder.Vocabulary, heads []*lattice.Head) *neural.Network {
	if m.encoder != nil {
		return neural.New(encoder.NewTransformer(m.encoder.model(), m.info.Tune, m.info.Settings.Hidden), heads)
	}
	net := neural.New(encoder.NewBiLSTM(v, m.vectors, m.info.Settings.Hidden), heads)
	net.Caseless = m.isCaseless()
	return net
}

// isCaseless reports whether the model reads a sentence in lower case as if it were in capitals.
func (m *Model) isCaseless() bool { return m.info.Recased && m.encoder == nil }

type networkHeader struct {
	Heads []int  `json:"heads"`
	Chars []rune `json:"chars"`
}

func (n *networks) describe(h *modelHeader) {
	for _, net := range n.Networks {
		stored := networkHeader{Chars: net.Encoder.Vocabulary().Chars}
		for _, head := range net.Heads {
			stored.Heads = append(stored.Heads, slices.Index(h.Heads, head))
		}
		h.Networks = append(h.Networks, stored)
	}
}

func (n *networks) save(m *Model, a *archive.Archive, opts SaveOptions) {
	for i, net := range n.Networks {
		a.PutWeights(train.Prefix(i), net.Weights)
		a.PutWords(train.Prefix(i)+"vocabulary", net.Encoder.Vocabulary().Words)
	}
	if m.vectors != nil && !opts.WithoutVectors {
		var table bytes.Buffer
		_, err := m.vectors.WriteTo(&table)
		a.Fail(cmp.Or(err, m.vectors.Verify()))
		a.PutBytes("vectors", table.Bytes())
	}
}

func (n *networks) load(m *Model, h *modelHeader, a *archive.Archive, opts LoadOptions) error {
	sound, fed := m.info.Settings.Hidden > 0 && m.info.Settings.Hidden <= plan.MaxHidden, 0
	for _, stored := range h.Networks {
		sound = sound && len(stored.Heads) > 0
		for _, head := range stored.Heads {
			sound, fed = sound && head == fed, fed+1
		}
	}
	if !sound || fed != len(m.heads) {
		return archive.ErrDamaged
	}
	if err := m.loadVectors(a.Bytes("vectors"), opts); err != nil {
		return err
	}
	var all []*neural.Network
	claimed := 0.0 // bytes, which are checked before they are allocated
	for i, stored := range h.Networks {
		vocabulary := encoder.Vocabulary{Chars: stored.Chars, Words: a.Words(train.Prefix(i) + "vocabulary")}
		heads := m.heads[stored.Heads[0]:][:len(stored.Heads)]
		claimed += 4 * m.sizeOf(len(vocabulary.Words), len(vocabulary.Chars), heads).Weights
		if a.Err() != nil || claimed > float64(a.Size()) || !vocabulary.Sound() {
			return cmp.Or(a.Err(), fmt.Errorf("%w: its weights do not fit its header", archive.ErrDamaged))
		}
		all = append(all, m.newNetwork(vocabulary, heads))
		a.Weights(train.Prefix(i), all[i].Weights)
	}
	n.Tagger = neural.NewTagger(all...)
	return nil
}

func (m *Model) loadVectors(stored []byte, opts LoadOptions) (err error) {
	switch {
	case m.info.Vectors == "":
		return nil
	case len(stored) > 0:
		m.vectors, err = vectors.FromBytes(bytes.Clone(stored))
	case opts.Vectors != nil:
		m.vectors, err = opts.Vectors(m.info.Vectors)
	default:
		err = errors.New("the model was saved without its pretrained vectors; export it from its workspace")
	}
	if err == nil && (m.vectors == nil || m.vectors.Hash() != m.info.Vectors) {
		err = errors.New("these are not the word vectors that the model was trained with")
	}
	return err
}
