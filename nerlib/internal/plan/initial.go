package plan

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/dataset"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/model"
	"github.com/tagloom/tagloom/nerlib/internal/neural"
	"github.com/tagloom/tagloom/nerlib/internal/transformer"
)

// An Initial is the model whose weights a training starts from.
type Initial struct {
	*model.Model
	Translation lattice.Translation // from its fine tags to those of the new model

	origin  model.Origin
	corpora []*data.Corpus // those of its own that are not read again, and are kept for their tags
	names   []string       // of those, with their splits
}

// completed returns the config with what follows from its objects: the initial model's encoder, vectors and settings,
// and the encoder's depth. It checks that the initial model's weights fit the rest.
func (c Config) completed() (Config, error) {
	if from := c.From; from != nil {
		if !from.Design().Neural || c.Kind == model.MaxEnt {
			return c, message.Errorf("%s is for going on from one of tagloom's networks to another, not from %s to %s",
				message.From, from.Info.Kind, cmp.Or(c.Kind, model.Hier))
		}
		if differs := c.differsFrom(from.Info); differs != "" {
			return c, message.Errorf("the weights of %s do not fit that %s", from.Name(), differs).Advise("leave it out, and its own is taken")
		}
		c.Encoder, c.Vectors = from.Encoder, from.Vectors
		c.Initial = &Settings{Kind: from.Info.Kind, Settings: from.Info.Settings, Tune: from.Info.Tune, Recase: from.Info.Recased}
	}
	if c.Encoder != nil {
		c.EncoderLayers, c.Precision = c.Encoder.Reference().Layers, c.Precision.For(c.Encoder.Reference())
	}
	c.Int8 = c.Precision.Resolve() == transformer.Int8
	return c, nil
}

// differsFrom returns an option that would give the network another shape than a trained one has, or "".
func (c Config) differsFrom(trained model.Info) message.Option {
	switch {
	case c.Encoder != nil && c.Encoder.Reference().Hash != trained.Encoder.Hash:
		return message.Encoder
	case c.Vectors != nil && c.Vectors.Hash != trained.Vectors:
		return message.Vectors
	case c.Hidden != 0 && c.Hidden != trained.Settings.Hidden:
		return message.Hidden
	case c.Tune > 0 && c.Tune < trained.Tune:
		return message.Tune
	}
	return ""
}

// withNewLabels returns a model's hierarchy with the labels of the corpora that it lacks, and a warning if there are any.
func withNewLabels(from *model.Model, corpora []*data.Corpus) (h *hierarchy.Hierarchy, warnings []string, err error) {
	var added []string
	h = from.Hierarchy
	for _, c := range corpora {
		var its []string
		if _, errTagSet := c.TagSet(h); errTagSet != nil && from.ByLabel && c.Scheme.TagSet == "" {
			its = slices.DeleteFunc(c.Labels(), func(label string) bool { _, known := from.TagOf(label); return known })
			h, err = model.WithTags(h, its)
		} else {
			h, its, err = dataset.Extended(h, c)
		}
		if err != nil {
			return nil, nil, err
		}
		added = append(added, its...)
	}
	if len(added) > 0 {
		const lacks = "the hierarchy of %s lacks %s, so each is a new tag under no other; to place them, give a hierarchy that has them"
		warnings = append(warnings, fmt.Sprintf(lacks, from.Name(), strings.Join(added, ", ")))
	}
	return h, warnings, nil
}

// newInitial relates a model to the hierarchy and the corpora of a new training. h may be nil.
func newInitial(from *model.Model, h *hierarchy.Hierarchy, design model.Design, corpora []*data.Corpus) (*Initial, error) {
	hash := sha256.New()
	if err := from.Save(hash, model.SaveOptions{WithoutVectors: true, WithoutEncoder: true}); err != nil {
		return nil, err
	}
	old, related := from.Through(h)
	if !related {
		return nil, message.Errorf("%s has none of the tags of %s", message.TrainHierarchy, from.Name())
	}
	initial := &Initial{Model: from, Translation: old.Translation}
	for k, c := range old.Corpora {
		sameName := func(other *data.Corpus) bool { return other.Name == c.Name }
		if design.Layout == lattice.PerCorpus || slices.ContainsFunc(slices.Concat(corpora, initial.corpora), sameName) {
			continue
		}
		if _, err := old.TagSetOf(c); err != nil {
			return nil, message.Errorf("%s must have the tags that %s has learnt: %v", message.TrainHierarchy, from.Name(), err)
		}
		initial.corpora, initial.names = append(initial.corpora, c), append(initial.names, from.Info.Corpora[k])
	}
	initial.origin = model.Origin{Model: from.Name(), Hash: hex.EncodeToString(hash.Sum(nil)[:16]), Corpora: len(initial.corpora)}
	return initial, nil
}

// readyMade returns the corpora of the ready-made model that the initial model knows, and that are not read again.
func (i *Initial) readyMade() (names []string) {
	for _, name := range i.Info.ReadyMade {
		if slices.Contains(i.names, name) {
			names = append(names, name)
		}
	}
	return names
}

// NetworkFor returns the network whose weights a new one with these heads starts from.
func (i *Initial) NetworkFor(heads []*lattice.Head) *neural.Network {
	all := i.Networks()
	return all[max(0, slices.IndexFunc(all, func(n *neural.Network) bool { return n.Heads[0].Name == heads[0].Name }))]
}

// rehearse marks the sources that the initial model was trained on. If that is all of them, training simply goes on.
// Of a large one it keeps a sample, since the few epochs of a small new corpus would not reach the rest.
func rehearse(from *model.Model, given []Source) (sources []Source, err error) {
	const fewest, timesTheNew = 2000, 4 // sentences
	newSentences := 0
	for _, c := range given {
		c.Rehearsed = from.TrainedOn(c.Whole)
		if !c.Rehearsed {
			newSentences += c.Train.Stats().Sentences
		}
		sources = append(sources, c)
	}
	if newSentences == 0 {
		return given, nil
	}
	for k, c := range sources {
		if share := float64(max(fewest, timesTheNew*newSentences)) / float64(c.Train.Stats().Sentences); c.Rehearsed && share < 1 {
			if sources[k].Train, err = c.Train.Derive(c.Train.Name, data.Derivation{Sample: share}); err != nil {
				return nil, err
			}
		}
	}
	return sources, nil
}
