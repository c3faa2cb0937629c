package model

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/archive"
	"github.com/tagloom/tagloom/nerlib/internal/calibrate"
	"github.com/tagloom/tagloom/nerlib/internal/foreign"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/maxent"
	"github.com/tagloom/tagloom/nerlib/internal/neural"
	"github.com/tagloom/tagloom/nerlib/internal/train"
)

// A Header is all of a model's file but its weights and words. A training is remembered by a hash of it, so a new field is omitzero.
type Header struct {
	Algorithm int                  `json:"algorithm"`
	Info      Info                 `json:"info"`
	Hierarchy *hierarchy.Hierarchy `json:"hierarchy"`
	Flat      bool                 `json:"flat"`
	ByLabel   bool                 `json:"by_label,omitzero"`
	Corpora   []corpusHeader       `json:"sources"`
	Heads     []*lattice.Head      `json:"heads"`

	Networks   []networkHeader   `json:"members"`
	Classifier *classifierHeader `json:"maxent,omitempty"`
	Forms      []int             `json:"forms,omitempty"` // of an imported classifier's labels
	Dev        *calibrate.Record `json:"dev,omitempty"`
}

type corpusHeader struct {
	Name   string      `json:"name"`
	Scheme data.Scheme `json:"scheme"`
}

type networkHeader struct {
	Heads []int  `json:"heads"`
	Chars []rune `json:"chars"`
}

type classifierHeader struct {
	maxent.Templates
	Labels []maxent.Label `json:"labels"`
}

// Header returns that of the model's file.
func (m *Model) Header() Header {
	h := Header{Algorithm: m.Design().algorithm, Info: m.Info, Hierarchy: m.Hierarchy, Flat: m.Flat, Heads: m.Heads, Dev: m.Dev}
	h.Info.Name, h.ByLabel = "", m.ByLabel
	for _, c := range m.Corpora {
		h.Corpora = append(h.Corpora, corpusHeader{c.Name, c.Scheme})
	}
	switch t := m.Tagger.(type) {
	case *neural.Tagger:
		for _, net := range t.Networks {
			stored := networkHeader{Chars: net.Encoder.Vocabulary().Chars}
			for _, head := range net.Heads {
				stored.Heads = append(stored.Heads, slices.Index(h.Heads, head))
			}
			h.Networks = append(h.Networks, stored)
		}
	case *maxent.Tagger:
		h.Classifier = &classifierHeader{t.Templates, t.Labels}
	case *foreign.Tagger:
		h.Forms = t.Forms
	}
	return h
}

// SaveOptions say what to leave out of a model's file.
type SaveOptions struct{ WithoutVectors, WithoutEncoder bool }

const bundlePrefix = "encoder."

// Save writes the model as one safetensors file. docs/workspace.md describes it.
func (m *Model) Save(w io.Writer, opts SaveOptions) error {
	a := archive.New("model")
	archive.SetHeader(a, m.Header())
	for i, net := range m.Networks() {
		a.PutWeights(train.Prefix(i), net.Weights)
		a.PutWords(train.Prefix(i)+"vocabulary", net.Encoder.Vocabulary().Words)
	}
	if t, isMaxEnt := m.Tagger.(*maxent.Tagger); isMaxEnt {
		a.PutWords("maxent.features", t.Features)
		a.PutMatrix("maxent.weights", t.Weights, len(t.Features), len(t.Labels))
	}
	if m.Vectors != nil && !opts.WithoutVectors {
		var table bytes.Buffer
		_, err := m.Vectors.WriteTo(&table)
		a.Fail(cmp.Or(err, m.Vectors.Verify()))
		a.PutBytes("vectors", table.Bytes())
	}
	if m.Encoder != nil && !opts.WithoutEncoder {
		bundle, err := m.Encoder.Bundle(context.Background())
		a.Fail(err)
		for name, content := range bundle {
			a.PutBytes(bundlePrefix+name, append([]byte{0}, content...)) // an archive holds nothing that is empty
		}
	}
	a.PutNumbers("seen.train", m.Seen.Train)
	a.PutNumbers("seen.dev", m.Seen.Dev)
	if m.Dev != nil {
		m.Dev.Save(a, m.Heads)
	}
	_, err := a.WriteTo(w)
	return err
}
