package nerlib

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/memory"
	"github.com/tagloom/tagloom/nerlib/internal/archive"
	"github.com/tagloom/tagloom/nerlib/internal/calibrate"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// A modelHeader is all of a model but its weights and words.
type modelHeader struct {
	Algorithm int                  `json:"algorithm"`
	Info      Info                 `json:"info"`
	Hierarchy *hierarchy.Hierarchy `json:"hierarchy"`
	Flat      bool                 `json:"flat"`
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

func (m *Model) header() modelHeader {
	h := modelHeader{Algorithm: algorithmVersion + m.revision, Info: m.info, Hierarchy: m.hierarchy, Flat: m.flat, Heads: m.heads, Dev: m.dev}
	h.Info.Name = ""
	for _, c := range m.corpora {
		h.Corpora = append(h.Corpora, corpusHeader{c.Name, c.Scheme})
	}
	m.engine.describe(&h)
	return h
}

// SaveOptions say how to save a model.
type SaveOptions struct {
	// WithoutVectors leaves pretrained vectors out, for a store that keeps them once for many models.
	WithoutVectors bool
	// WithoutEncoder leaves out the files of a pretrained encoder. The model then needs its folder, or the hub or its cache.
	WithoutEncoder bool
}

// Save writes the model as one safetensors file, which tags on another machine
// with nothing else. Its vocabulary holds words of the training corpora.
func (m *Model) Save(w io.Writer, opts SaveOptions) error {
	a := archive.New("model")
	archive.SetHeader(a, m.header())
	m.engine.save(m, a, opts)
	m.saveEncoder(a, opts)
	a.PutNumbers("seen.train", m.seen.train)
	a.PutNumbers("seen.dev", m.seen.dev)
	if m.dev != nil {
		m.dev.Save(a, m.heads)
	}
	_, err := a.WriteTo(w)
	return err
}

// LoadOptions say how to load a model.
type LoadOptions struct {
	// Vectors finds pretrained vectors by their hash, for a model saved without them.
	Vectors func(hash string) (*vectors.Table, error)
	// Encoder finds the encoder of a model saved without it. By default it is looked for where it came from, once it is needed.
	Encoder func(EncoderInfo) *Encoder
}

// LoadFile is [Load] for a file from elsewhere. It quickly refuses one that is endless or too large for the memory.
func LoadFile(path string, opts LoadOptions) (*Model, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	content, err := archive.Read(f, "model", func(size float64) error {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() && float64(info.Size()) != size {
			return fmt.Errorf("%w or cut short", archive.ErrDamaged)
		}
		return memory.Check(3*size, "reading the model") // the file, its weights, and a copy to store
	})
	var m *Model
	if err == nil {
		m, err = Load(content, opts)
	}
	if err == nil && m.vectors != nil {
		err = m.vectors.Verify()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Load reads a model from the content of a file that [Model.Save] wrote. It keeps no reference to file.
func Load(file []byte, opts LoadOptions) (*Model, error) {
	var h modelHeader
	a, err := archive.Open(file, "model", &h)
	if err != nil {
		return nil, err
	}
	m, err := newModel(h.Info.Kind)
	if err != nil || !h.sound(m.layout) {
		return nil, archive.ErrDamaged
	}
	if cutting := h.Info.Cutting; cutting != data.FirstCutting && cutting != data.ByClusters {
		return nil, fmt.Errorf("the model cuts text by rules called %q; use a newer tagloom", cutting)
	}
	m.info, m.hierarchy, m.flat, m.heads, m.dev = h.Info, h.Hierarchy, h.Flat, h.Heads, h.Dev
	m.seen = seenText{archive.Numbers[uint32](a, "seen.train"), archive.Numbers[uint32](a, "seen.dev")}
	for _, c := range h.Corpora {
		m.corpora = append(m.corpora, &data.Corpus{Name: c.Name, Scheme: c.Scheme})
	}
	if _, err := m.trainingTagSets(); err != nil {
		return nil, fmt.Errorf("%w: %w", archive.ErrDamaged, err)
	}
	if m.dev != nil {
		m.dev.Load(a, m.heads)
	}
	if err := m.loadEncoder(a, opts); err != nil {
		return nil, err
	}
	if err := cmp.Or(m.engine.load(m, &h, a, opts), a.Err()); err != nil {
		return nil, err
	}
	return m, nil
}

// sound reports whether the header's parts fit one another. A right checksum does not show that.
func (h *modelHeader) sound(layout lattice.Layout) bool {
	heads := 1
	if layout == lattice.PerCorpus {
		heads = max(1, len(h.Corpora))
	}
	return h.Hierarchy != nil && len(h.Corpora) == len(h.Info.Corpora) && len(h.Heads) == heads &&
		!slices.ContainsFunc(h.Heads, func(head *lattice.Head) bool { return !head.Sound() || !head.Fits(h.Hierarchy) })
}
