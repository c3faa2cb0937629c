package nerlib

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/archive"
	"github.com/tagloom/tagloom/nerlib/internal/foreign"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
)

// ImportOptions say how to read another's labels. The zero value takes each as a tag of its own.
type ImportOptions struct {
	// Hierarchy has the labels in one of its tag-sets, or as tags. The model then answers in all its tag-sets.
	Hierarchy *hierarchy.Hierarchy
	TagSet    string    // by default, the first that has just these labels
	Precision Precision // default Auto
}

// Import makes a model of a token classifier that someone else has trained, such as dslim/bert-base-NER.
//
// A word gets the label of its first piece, as in transformers, and its marginals are that piece's probabilities.
// The model does not know what text it learnt from, so it cannot warn of a score on that.
func Import(ctx context.Context, e *Encoder, opts ImportOptions) (*Model, error) {
	config, err := e.model().Config(ctx)
	if err != nil {
		return nil, err
	}
	if config.Labels == nil {
		return nil, fmt.Errorf("%s is an encoder with no labels, not a tagger; train on it with Config.Encoder", e.Info().ID)
	}
	labels, err := foreign.ParseLabels(config.Labels)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.Info().ID, err)
	}
	if opts.TagSet != "" && opts.Hierarchy == nil {
		return nil, errors.New("ImportOptions.TagSet names a tag-set of ImportOptions.Hierarchy; give both")
	}
	m, err := newModel(Imported)
	if err := cmp.Or(err, m.useEncoder(Config{Encoder: e, Precision: opts.Precision})); err != nil {
		return nil, err
	}
	own := &data.Corpus{Name: filepath.Base(e.Info().ID), Scheme: data.Scheme{TagSet: opts.TagSet, Labels: foreign.Types(labels)}}
	if opts.Hierarchy != nil {
		own.Scheme.Usual = fittingTagSet(opts.Hierarchy, own.Scheme.Labels)
	}
	m.corpora, m.info.Corpora, m.info.Curve = []*data.Corpus{own}, []string{own.Name}, []Epoch{}
	m.info.Settings, m.info.Cutting = Settings{Context: Sentence}, data.ByClusters
	tagSets, err := m.layHeads(opts.Hierarchy)
	if err != nil {
		return nil, err
	}
	forms := foreign.Forms(labels, m.heads[0], tagSets[0])
	m.engine = &imported{foreign.NewTagger(e.model(), forms, m.heads[0])}
	return m, nil
}

// fittingTagSet returns the first of a hierarchy's tag-sets that has just these labels, or "".
func fittingTagSet(h *hierarchy.Hierarchy, labels []string) string {
	for _, t := range h.TagSets() {
		lacks := func(label string) bool { _, found := t.Canonical(label); return !found }
		if len(t.Labels()) == len(labels) && !slices.ContainsFunc(labels, lacks) {
			return t.Name()
		}
	}
	return ""
}

// imported is the engine of another's classifier, which has Concat's head and learns nothing.
type imported struct{ *foreign.Tagger }

func newImported() engine { return &imported{} }

// The plan refuses to train one, so these two are never called.
func (*imported) prepare(*Model, Config, []*source) error              { return errors.ErrUnsupported }
func (*imported) fit(context.Context, *Model, Config, []*source) error { return errors.ErrUnsupported }

func (i *imported) tagger() tagger.Tagger                    { return i.Tagger }
func (i *imported) describe(h *modelHeader)                  { h.Forms = i.Forms }
func (*imported) save(*Model, *archive.Archive, SaveOptions) {}

func (i *imported) load(m *Model, h *modelHeader, _ *archive.Archive, _ LoadOptions) error {
	if m.encoder == nil || len(h.Forms) == 0 || slices.Min(h.Forms) < 0 || slices.Max(h.Forms) >= m.heads[0].Forms() {
		return archive.ErrDamaged
	}
	i.Tagger = foreign.NewTagger(m.encoder.model(), h.Forms, m.heads[0])
	return nil
}
