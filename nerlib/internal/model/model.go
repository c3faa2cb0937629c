// Package model is a trained tagger and its file.
//
// A [Spec] is all of a model but its weights: package plan makes one. A [Model] adds the weights: package fit makes one,
// and package view asks it questions. Neither changes once it is made.
package model

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/calibrate"
	"github.com/tagloom/tagloom/nerlib/internal/exact"
	"github.com/tagloom/tagloom/nerlib/internal/gold"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/pretrained"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
)

// MaxStates bounds a model's CRFs, whose time and memory grow with the square of their states.
const MaxStates = 1200

// A Spec says what a model is and what it is trained on.
type Spec struct {
	Info Info
	Schema
	Heads   []*lattice.Head   // its CRFs
	Vectors *vectors.Table    // or nil
	Encoder *pretrained.Model // or nil
	Seen    SeenText
}

// A Model is a spec with weights.
type Model struct {
	Spec
	Tagger  tagger.Tagger     // a *neural.Tagger, a *maxent.Tagger or a *foreign.Tagger, by its kind
	Dev     *calibrate.Record // what it keeps of its dev data, or nil
	RealDev bool              // that dev data was named after training, and is not synthetic
}

// Heads lays out the CRFs of a kind for a schema. Its corpora go by the given names, and their tag-sets are returned too.
func Heads(kind Kind, s Schema, names []string) ([]*lattice.Head, []*hierarchy.TagSet, error) {
	tagSets, err := s.TrainingTagSets()
	if err != nil {
		return nil, nil, err
	}
	heads := DesignOf(kind).Layout.Heads(s.Hierarchy, names, tagSets)
	if n := States(heads); n > MaxStates {
		return nil, nil, fmt.Errorf("these tag-sets need %d CRF states, and a model may have at most %d", n, MaxStates)
	}
	return heads, tagSets, nil
}

// States counts those of some heads, with the begin and the inside of a tag apart.
func States(heads []*lattice.Head) (n int) {
	for _, head := range heads {
		n += head.Forms()
	}
	return n
}

// Name returns the model's name, or else its kind.
func (s *Spec) Name() string { return cmp.Or(s.Info.Name, string(s.Info.Kind)) }

// Design returns what sets the model's kind apart.
func (s *Spec) Design() Design { return DesignOf(s.Info.Kind) }

// Tokenize returns a corpus with the sentences and tokens that the model reads. They never depend on its entities.
func (s *Spec) Tokenize(c *data.Corpus) *data.Corpus { return exact.Tokenize(c, s.Info.Cutting) }

// Passages yields the runs of a corpus's sentences that the model reads at once.
func (s *Spec) Passages(c *data.Corpus) iter.Seq[tagger.Passage] {
	return tagger.Passages(c.Documents, s.Info.Settings.Context == Document)
}

// Decoder returns one that reads all the model's heads in a tag-set of its own hierarchy.
func (m *Model) Decoder(wanted *hierarchy.TagSet) *lattice.Decoder {
	d := lattice.NewDecoder(m.Design().Layout, m.Heads, m.Tagger.Transitions(), wanted)
	d.Seed = m.Info.Settings.Seed
	d.Summed = len(m.Info.ReadyMade) > 0 // its coarse labels have so many states that the best path through one often loses to Other
	return d
}

// Scanner returns one that reads corpora with the model and a decoder of it.
func (m *Model) Scanner(d *lattice.Decoder, threads int) *tagger.Scanner {
	return &tagger.Scanner{
		Decoder: d, Tagger: m.Tagger, Model: m.Name(), InContext: m.Info.Settings.Context == Document, Threads: threads,
		Wide: m.Encoder != nil, Precision: m.Info.Precision.Resolve(), Keep: true,
	}
}

// A Dev is dev data in the model's tokens, with its tag-set.
type Dev struct {
	Name   string
	Corpus *data.Corpus
	TagSet *hierarchy.TagSet
}

// Calibrated returns the model with a record of about so many tokens of dev data, which it tags once.
func (m *Model) Calibrated(ctx context.Context, dev []Dev, tokens, threads int) (_ *Model, err error) {
	var all []calibrate.Dev
	for _, c := range dev {
		s := m.Scanner(m.Decoder(c.TagSet).FirstLayer(), threads)
		all = append(all, calibrate.Dev{Name: c.Name, Gold: gold.Canonical(c.Corpus, c.TagSet), Scanner: s})
	}
	with := *m
	with.Dev, err = calibrate.New(ctx, all, tokens, func(sample *data.Corpus) bool { return m.Seen.Train.Share(sample) > 0.5 })
	if err != nil {
		return nil, err
	}
	return &with, nil
}
