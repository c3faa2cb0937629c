// Package nerlib trains named-entity taggers on corpora whose tag-sets differ, and looks inside them.
//
// [Train] makes a [Model] from a [Config] and some corpora. The model's methods, such as [Model.Tag] and [Model.Evaluate],
// then answer in any tag-set of its hierarchy, as their [Options] say. Calls return plain values and never print.
// A Model is safe to use from several goroutines.
//
// The four kinds of model that the paper compares have the same network and the same CRF. They differ only in their heads:
// which states each CRF has, and which of those a gold label allows. In internal/lattice, hier.go is the paper's method,
// and baselines.go has the three that it is compared with.
//
// Beryozkin, Drori, Gilon, Hartman and Szpektor (2019), "A Joint Named-Entity
// Recognizer for Heterogeneous Tag-sets Using a Tag Hierarchy".
package nerlib

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/gold"
	"github.com/tagloom/tagloom/nerlib/internal/model"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
)

// A Model is a trained tagger. It keeps the hierarchy and the settings that it was trained with, and never changes.
type Model struct {
	core *model.Model
	run  Run
}

// Info describes a model: its Name, Kind and training Corpora, its Settings, its training Curve with the BestEpoch and
// that epoch's DevF1, its Encoder if it has one, and the Warnings of its training.
type Info = model.Info

// An Origin is the Model that another started from; see [Config.From].
type Origin = model.Origin

// Marked is the Share of a sparsely labelled Corpus's entities that training took to be marked; see [Config.EntityShare].
type Marked = model.Marked

// Info describes the model.
func (m *Model) Info() Info {
	info := m.core.Info
	info.Corpora, info.Curve, info.Warnings = slices.Clone(info.Corpora), slices.Clone(info.Curve), slices.Clone(info.Warnings)
	info.Gazetteers, info.Marked, info.ReadyMade = slices.Clone(info.Gazetteers), slices.Clone(info.Marked), slices.Clone(info.ReadyMade)
	return info
}

// Named returns the same model under a name, which its results carry.
func (m *Model) Named(name string) *Model {
	named := *m.core
	named.Info.Name = name
	return &Model{&named, m.run}
}

// Hierarchy returns the hierarchy that the model was trained with.
func (m *Model) Hierarchy() *hierarchy.Hierarchy { return m.core.Hierarchy }

// Vectors returns the model's pretrained word vectors, or nil if it learnt its own.
func (m *Model) Vectors() *vectors.Table { return m.core.Vectors }

// Encoder returns the model's pretrained encoder, or nil if it has none.
func (m *Model) Encoder() *Encoder { return (*Encoder)(m.core.Encoder) }

// TagSets returns the names that [Options.TagSet] may have, besides lists of tags.
func (m *Model) TagSets() []string {
	var names []string
	for _, t := range m.core.Hierarchy.TagSets() {
		names = append(names, t.Name())
	}
	for _, c := range m.core.Corpora {
		if !slices.Contains(names, c.Name) {
			names = append(names, c.Name)
		}
	}
	return names
}

// HasLearnt reports whether the model was trained on nearly all the training text of a corpus, under whatever name.
func (m *Model) HasLearnt(c *data.Corpus) bool { return m.core.TrainedOn(c) }

// WithDev returns the same model, with its thresholds for [Options.Recall] and its temperature taken from these corpora:
// from the dev split of each, or the one that is selected. Training does that by itself, but MaxEnt reads no dev data,
// and other text may be more like what is to be tagged. Of the options it takes only Threads.
func (m *Model) WithDev(ctx context.Context, corpora []*data.Corpus, opts Options) (*Model, error) {
	const mostTokens = 3_000_000 // of the corpora together
	threads := cmp.Or(opts.Threads, runtime.GOMAXPROCS(0))
	if err := cmp.Or(opts.check("calibrating a model"), tagger.CheckThreads(threads)); err != nil {
		return nil, err
	}
	if len(corpora) == 0 {
		return nil, errors.New("name at least one dev corpus")
	}
	var dev []model.Dev
	for _, c := range corpora {
		c, err := gold.Split(c, data.Dev)
		if err != nil {
			return nil, err
		}
		own, err := m.core.TagSetOf(c)
		if err != nil {
			return nil, err
		}
		dev = append(dev, model.Dev{Name: c.String(), Corpus: m.core.Tokenize(c), TagSet: own})
	}
	with, err := m.core.Calibrated(ctx, dev, mostTokens, threads)
	if err != nil {
		return nil, err
	}
	with.RealDev = !slices.ContainsFunc(corpora, func(c *data.Corpus) bool { return c.Synthetic })
	return &Model{with, m.run}, nil
}
