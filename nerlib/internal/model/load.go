package model

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/nerlib/internal/archive"
	"github.com/tagloom/tagloom/nerlib/internal/encoder"
	"github.com/tagloom/tagloom/nerlib/internal/foreign"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/maxent"
	"github.com/tagloom/tagloom/nerlib/internal/neural"
	"github.com/tagloom/tagloom/nerlib/internal/pretrained"
	"github.com/tagloom/tagloom/nerlib/internal/train"
	"github.com/tagloom/tagloom/nerlib/internal/transformer"
)

// LoadOptions find what a model's file was saved without. Either may be nil.
type LoadOptions struct {
	Vectors func(hash string) (*vectors.Table, error)
	Encoder func(pretrained.Reference) *pretrained.Model
}

// Load undoes [Model.Save]. It keeps no reference to file.
func Load(file []byte, opts LoadOptions) (*Model, error) {
	var h Header
	a, err := archive.Open(file, "model", &h)
	if err != nil {
		return nil, err
	}
	spec, err := h.spec(a, opts)
	if err != nil {
		return nil, err
	}
	m := &Model{Spec: spec, Dev: h.Dev}
	switch h.Info.Kind {
	case MaxEnt:
		m.Tagger, err = h.loadClassifier(a)
	case Imported:
		m.Tagger, err = h.loadImported(spec.Encoder)
	default:
		m.Tagger, err = h.loadNetworks(a, &spec)
	}
	if m.Dev != nil {
		m.Dev.Load(a, m.Heads)
	}
	if err := cmp.Or(err, a.Err()); err != nil {
		return nil, err
	}
	return m, nil
}

func (h *Header) spec(a *archive.Archive, opts LoadOptions) (s Spec, err error) {
	if !h.isSound() {
		return s, archive.ErrDamaged
	}
	if tokenizer := h.Info.Cutting; tokenizer != data.FirstCutting && tokenizer != data.ByClusters {
		return s, fmt.Errorf("the model has the tokenizer %q, which this tagloom lacks; use a newer tagloom", tokenizer)
	}
	s = Spec{Info: h.Info, Schema: Schema{Hierarchy: h.Hierarchy, Flat: h.Flat, ByLabel: h.ByLabel}, Heads: h.Heads}
	s.Seen = SeenText{archive.Numbers[uint32](a, "seen.train"), archive.Numbers[uint32](a, "seen.dev")}
	for _, c := range h.Corpora {
		s.Corpora = append(s.Corpora, &data.Corpus{Name: c.Name, Scheme: c.Scheme})
	}
	if _, err := s.TrainingTagSets(); err != nil {
		return s, fmt.Errorf("%w: %w", archive.ErrDamaged, err)
	}
	if s.Encoder, err = loadEncoder(a, h.Info, opts); err != nil {
		return s, err
	}
	s.Vectors, err = loadVectors(a.Bytes("vectors"), h.Info.Vectors, opts)
	return s, err
}

// isSound reports whether the header's parts fit one another. A right checksum does not show that.
func (h *Header) isSound() bool {
	design, known := designs[h.Info.Kind]
	heads := 1
	if design.Layout == lattice.PerCorpus {
		heads = max(1, len(h.Corpora))
	}
	mostInner := 0
	if design.Layout == lattice.Fine {
		mostInner = MaxInnerLayers
	}
	return known && h.Info.InnerLayers >= 0 && h.Info.InnerLayers <= mostInner &&
		h.Hierarchy != nil && len(h.Corpora) == len(h.Info.Corpora) && len(h.Heads) == heads &&
		!slices.ContainsFunc(h.Heads, func(head *lattice.Head) bool { return !head.Sound() || !head.Fits(h.Hierarchy) })
}

func (h *Header) loadNetworks(a *archive.Archive, s *Spec) (*neural.Tagger, error) {
	sound, fed := h.Info.Settings.Hidden > 0 && h.Info.Settings.Hidden <= MaxHidden, 0
	for _, stored := range h.Networks {
		sound = sound && len(stored.Heads) > 0
		for _, head := range stored.Heads {
			sound, fed = sound && head == fed, fed+1
		}
	}
	if !sound || fed != len(h.Heads) {
		return nil, archive.ErrDamaged
	}
	var all []*neural.Network
	claimed := 0.0 // bytes, which are checked before they are allocated
	for i, stored := range h.Networks {
		vocabulary := encoder.Vocabulary{Chars: stored.Chars, Words: a.Words(train.Prefix(i) + "vocabulary")}
		heads := h.Heads[stored.Heads[0]:][:len(stored.Heads)]
		claimed += 4 * s.SizeOfNetwork(len(vocabulary.Words), len(vocabulary.Chars), heads).Weights
		if a.Err() != nil || claimed > float64(a.Size()) || !vocabulary.Sound() {
			return nil, cmp.Or(a.Err(), fmt.Errorf("%w: its weights do not fit its header", archive.ErrDamaged))
		}
		all = append(all, s.NewNetwork(vocabulary, heads))
		a.Weights(train.Prefix(i), all[i].Weights)
	}
	return neural.NewTagger(all...), nil
}

func (h *Header) loadClassifier(a *archive.Archive) (t *maxent.Tagger, _ error) {
	if h.Classifier == nil || h.Classifier.POS != h.Info.POS || len(h.Networks) > 0 {
		return nil, archive.ErrDamaged
	}
	weights := archive.Numbers[float32](a, "maxent.weights")
	if stored := maxent.New(h.Classifier.Templates, h.Classifier.Labels, a.Words("maxent.features"), weights); stored != nil {
		t = maxent.NewTagger(stored, h.Heads[0])
	}
	if t == nil {
		return nil, archive.ErrDamaged
	}
	return t, nil
}

func (h *Header) loadImported(e *pretrained.Model) (*foreign.Tagger, error) {
	if e == nil || len(h.Forms) == 0 || slices.Min(h.Forms) < 0 || slices.Max(h.Forms) >= h.Heads[0].Forms() {
		return nil, archive.ErrDamaged
	}
	return foreign.NewTagger(e, h.Forms, h.Heads[0]), nil
}

func loadVectors(stored []byte, hash string, opts LoadOptions) (table *vectors.Table, err error) {
	switch {
	case hash == "":
		return nil, nil
	case len(stored) > 0:
		table, err = vectors.FromBytes(bytes.Clone(stored))
	case opts.Vectors != nil:
		table, err = opts.Vectors(hash)
	default:
		err = errors.New("the model was saved without its pretrained vectors; export it from its workspace")
	}
	if err == nil && (table == nil || table.Hash != hash) {
		err = errors.New("these are not the word vectors that the model was trained with")
	}
	return table, err
}

func loadEncoder(a *archive.Archive, info Info, opts LoadOptions) (*pretrained.Model, error) {
	const mostLayers, widest = 1 << 8, 1 << 16
	ref := info.Encoder
	if ref == (pretrained.Reference{}) {
		return nil, nil
	}
	if min(ref.Layers, ref.Width, ref.Inner) < 1 || ref.Layers > mostLayers || max(ref.Width, ref.Inner) > widest ||
		ref.Layout.Kernel < 0 || ref.Layout.Kernel > transformer.WidestKernel ||
		info.Tune < 0 || info.Tune > ref.Layers || info.Precision.Check() != nil {
		return nil, archive.ErrDamaged
	}
	ownWeights := ref.Width * (info.Tune*(4*ref.Width+2*ref.Inner) + 8*info.Settings.Hidden) // at least
	if 4*ownWeights > a.Size() {
		return nil, archive.ErrDamaged
	}
	switch {
	case len(a.Bytes(bundlePrefix+pretrained.ConfigFile)) > 0:
		return pretrained.FromBundle(ref, func(name string) ([]byte, bool) {
			content := a.Bytes(bundlePrefix + name)
			return append([]byte{}, content[min(1, len(content)):]...), len(content) > 0
		})
	case opts.Encoder == nil:
		return new(pretrained.Library).Find(ref, nil), nil
	}
	if e := opts.Encoder(ref); e != nil && e.Reference().Hash == ref.Hash {
		return e, nil
	}
	return nil, errors.New("this is not the encoder that the model was trained with")
}
