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
	"github.com/tagloom/tagloom/nerlib/internal/maxent"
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

	Classifier *classifierHeader `json:"maxent,omitempty"`
	Dev        *devRecord        `json:"dev,omitempty"`
}

type classifierHeader struct {
	maxent.Templates
	Labels []maxent.Label `json:"labels"`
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
	h := modelHeader{Algorithm: algorithm, Info: info, Hierarchy: m.hierarchy, Flat: m.flat, Heads: m.heads, Dev: m.dev}
	for _, c := range m.sources {
		h.Sources = append(h.Sources, sourceHeader{c.Name, c.Scheme})
	}
	for _, part := range m.members {
		h.Members = append(h.Members, memberHeader{part.heads, part.vocabulary.Chars})
	}
	if m.classifier != nil {
		h.Classifier = &classifierHeader{m.classifier.Templates, m.classifier.Labels}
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
		a.putBytes(memberPrefix(i)+"vocabulary", joinWords(part.vocabulary.Words))
	}
	if c := m.classifier; c != nil {
		a.putBytes("maxent.features", joinWords(c.Features))
		a.putMatrix("maxent.weights", c.Weights, len(c.Features), len(c.Labels))
	}
	a.putNumbers("seen.train", m.seen.train)
	a.putNumbers("seen.dev", m.seen.dev)
	m.putDev(a)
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
	m := &Model{info: h.Info, hierarchy: h.Hierarchy, flat: h.Flat, heads: h.Heads, seen: seenText{numbersIn[uint32](a, "seen.train"), numbersIn[uint32](a, "seen.dev")}}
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
	if h.Classifier != nil {
		if err := m.loadClassifier(h.Classifier, a); err != nil {
			return nil, err
		}
	}
	if err := m.loadDev(h.Dev, a); err != nil {
		return nil, err
	}
	m.refresh()
	return m, nil
}

func (m *Model) loadClassifier(h *classifierHeader, a *archive) error {
	features, err := splitWords(a.bytes("maxent.features"))
	m.classifier = maxent.New(h.Templates, h.Labels, features, numbersIn[float32](a, "maxent.weights"))
	if err != nil || a.err != nil || m.classifier == nil || slices.Contains(m.statesOfLabels(), -1) {
		return errDamaged
	}
	return nil
}

// joinWords writes each word after its length.
func joinWords(words []string) (content []byte) {
	for _, word := range words {
		content = append(binary.AppendUvarint(content, uint64(len(word))), word...)
	}
	return content
}

// splitWords undoes joinWords.
func splitWords(content []byte) (words []string, err error) {
	text := string(content)
	words = make([]string, 0, len(content)/6)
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
	ok := h.Hierarchy != nil && len(h.Heads) > 0 && len(h.Sources) == len(h.Info.Corpora)
	for _, crf := range h.Heads {
		ok = ok && crf != nil && len(crf.States) > 0 && len(crf.Follows) == len(crf.States) &&
			!slices.ContainsFunc(crf.Follows, func(row []succession) bool { return len(row) != len(crf.States) })
	}
	if h.Info.Kind == MaxEnt {
		return ok && len(h.Heads) == 1 && len(h.Members) == 0 && h.Classifier != nil && h.Classifier.POS == h.Info.POS
	}
	fed := 0
	for _, part := range h.Members {
		ok = ok && len(part.Heads) > 0
		for _, i := range part.Heads {
			ok, fed = ok && i == fed, fed+1
		}
	}
	return ok && fed == len(h.Heads) && h.Classifier == nil &&
		h.Info.Settings.Hidden > 0 && h.Info.Settings.Hidden <= maxHidden && slices.Contains(append(Kinds(), HierPlus), h.Info.Kind) &&
		(h.Info.Kind.hierarchical() || h.Info.Kind == Concat || len(h.Heads) == len(h.Sources))
}
