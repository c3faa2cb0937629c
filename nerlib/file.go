package nerlib

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/network"
)

// A modelHeader is all of a model but its weights and words.
type modelHeader struct {
	Algorithm int                  `json:"algorithm"`
	Info      Info                 `json:"info"`
	Hierarchy *hierarchy.Hierarchy `json:"hierarchy"`
	Flat      bool                 `json:"flat"`
	Sources   []sourceHeader       `json:"sources"`
	Heads     []*head              `json:"heads"`
	Members   []memberHeader       `json:"members"`
}

type sourceHeader struct {
	Name   string      `json:"name"`
	Scheme data.Scheme `json:"scheme"`
}

type memberHeader struct {
	Heads []int  `json:"heads"`
	Chars []rune `json:"chars"`
}

func (m *Model) header(info Info, algorithm int) modelHeader {
	info.Name = ""
	h := modelHeader{Algorithm: algorithm, Info: info, Hierarchy: m.hierarchy, Flat: m.flat, Heads: m.heads}
	for _, c := range m.sources {
		h.Sources = append(h.Sources, sourceHeader{c.Name, c.Scheme})
	}
	for _, part := range m.members {
		h.Members = append(h.Members, memberHeader{part.heads, part.vocabulary.Chars})
	}
	return h
}

func memberPrefix(i int) string { return fmt.Sprintf("network%d.", i) }

// SaveOptions say how to save a model.
type SaveOptions struct {
	// WithoutVectors leaves pretrained vectors out, for a store that keeps them once for many models.
	WithoutVectors bool
}

// Save writes the model as one safetensors file, which tags on another machine
// with nothing else. Its vocabulary holds words of the training corpora.
func (m *Model) Save(w io.Writer, opts SaveOptions) error {
	a := newArchive("model", m.header(m.info, algorithmVersion))
	for i, part := range m.members {
		a.putWeights(part.net.Tensors(memberPrefix(i)))
		var words []byte
		for _, word := range part.vocabulary.Words {
			words = append(binary.AppendUvarint(words, uint64(len(word))), word...)
		}
		a.putBytes(memberPrefix(i)+"vocabulary", words)
	}
	a.putNumbers("seen.train", m.seen.train)
	a.putNumbers("seen.dev", m.seen.dev)
	if m.vectors != nil && !opts.WithoutVectors {
		var table bytes.Buffer
		_, err := m.vectors.WriteTo(&table)
		a.fail(cmp.Or(err, m.vectors.Verify()))
		a.putBytes("vectors", table.Bytes())
	}
	_, err := a.WriteTo(w)
	return err
}

// LoadOptions say how to load a model.
type LoadOptions struct {
	// Vectors finds pretrained vectors by their hash, for a model saved without them.
	Vectors func(hash string) (*vectors.Table, error)
}

// Load reads a model from the content of a file that [Model.Save] wrote. It keeps no reference to file.
func Load(file []byte, opts LoadOptions) (*Model, error) {
	var h modelHeader
	a, err := openArchive(file, "model", &h)
	if err != nil {
		return nil, err
	}
	if !h.sound() {
		return nil, errDamaged
	}
	m := &Model{info: h.Info, hierarchy: h.Hierarchy, flat: h.Flat, heads: h.Heads, seen: seenText{a.numbers("seen.train"), a.numbers("seen.dev")}}
	for _, s := range h.Sources {
		m.sources = append(m.sources, &data.Corpus{Name: s.Name, Scheme: s.Scheme})
	}
	switch {
	case m.info.Vectors == "":
	case len(a.bytes("vectors")) > 0:
		m.vectors, err = vectors.FromBytes(bytes.Clone(a.bytes("vectors")))
	case opts.Vectors != nil:
		m.vectors, err = opts.Vectors(m.info.Vectors)
	default:
		err = errors.New("the model was saved without its pretrained vectors; export it from its workspace")
	}
	if err != nil {
		return nil, err
	}
	if m.info.Vectors != "" && (m.vectors == nil || m.vectors.Hash() != m.info.Vectors) {
		return nil, errors.New("these are not the word vectors that the model was trained with")
	}
	for i, stored := range h.Members {
		part := &member{heads: stored.Heads, vocabulary: &vocabulary{Chars: stored.Chars}}
		if part.vocabulary.Words, err = splitWords(a.bytes(memberPrefix(i) + "vocabulary")); err != nil {
			return nil, err
		}
		part.net = network.New(m.shape(part))
		a.weights(part.net.Tensors(memberPrefix(i)))
		m.members = append(m.members, part)
	}
	if a.err != nil {
		return nil, a.err
	}
	m.refresh()
	return m, nil
}

// splitWords reads words that each follow their length.
func splitWords(content []byte) (words []string, err error) {
	text := string(content)
	for at := 0; at < len(content); {
		length, size := binary.Uvarint(content[at:])
		if at += size; size <= 0 || length > uint64(len(content)-at) {
			return nil, errDamaged
		}
		words, at = append(words, text[at:at+int(length)]), at+int(length)
	}
	return words, nil
}

// sound reports whether the header's parts fit one another. A right checksum does not show that.
func (h *modelHeader) sound() bool {
	var fed []int
	for _, part := range h.Members {
		if len(part.Heads) == 0 {
			return false
		}
		fed = append(fed, part.Heads...)
	}
	ok := h.Hierarchy != nil && len(h.Heads) > 0 && len(fed) == len(h.Heads) && len(h.Sources) == len(h.Info.Corpora) &&
		h.Info.Settings.Hidden > 0 && h.Info.Settings.Hidden <= maxHidden && slices.Contains(Kinds(), h.Info.Kind) &&
		(h.Info.Kind == Hier || h.Info.Kind == Concat || len(h.Heads) == len(h.Sources))
	for i, crf := range h.Heads {
		ok = ok && fed[i] == i && crf != nil && len(crf.States) > 0 && len(crf.Follows) == len(crf.States) &&
			!slices.ContainsFunc(crf.Follows, func(row []succession) bool { return len(row) != len(crf.States) })
	}
	return ok
}
