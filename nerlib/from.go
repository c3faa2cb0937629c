package nerlib

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/neural"
)

// An Origin is the model that another started from; see [Config.From].
type Origin struct {
	Model string `json:"model"`
	Hash  string `json:"hash"` // of its weights and all else
	// Corpora is how many of [Info.Corpora], at its end, were not read again. They are there for their tags.
	Corpora int `json:"corpora"`
}

// continued returns a config that has the encoder and the vectors of Config.From, and checks that its weights fit the rest.
func (c Config) continued() (Config, error) {
	from := c.From
	if from == nil {
		return c, nil
	}
	if _, neural := from.engine.(*networks); !neural || c.Kind == MaxEnt {
		return c, fmt.Errorf("Config.From is for going on from one of tagloom's networks to another, not from %s to %s",
			from.info.Kind, cmp.Or(c.Kind, Hier))
	}
	differs := ""
	switch {
	case c.Encoder != nil && c.Encoder.Info().Hash != from.info.Encoder.Hash:
		differs = "Config.Encoder"
	case c.Vectors != nil && c.Vectors.Hash() != from.info.Vectors:
		differs = "Config.Vectors"
	case c.Hidden != 0 && c.Hidden != from.info.Settings.Hidden:
		differs = "Config.Hidden"
	case c.Tune > 0 && c.Tune < from.info.Tune:
		differs = "Config.Tune"
	}
	if differs != "" {
		return c, fmt.Errorf("the weights of %s do not fit that %s; leave it out, and its own is taken", from.name(), differs)
	}
	c.Encoder, c.Vectors, c.firstCutting = from.encoder, from.vectors, from.info.Cutting == data.FirstCutting
	return c, nil
}

// inherit notes the model that m starts from, and keeps the tags of its corpora. It returns the hierarchy to train with.
func (m *Model) inherit(from *Model, h *hierarchy.Hierarchy) (_ *hierarchy.Hierarchy, err error) {
	hash := sha256.New()
	if err := from.Save(hash, SaveOptions{WithoutVectors: true, WithoutEncoder: true}); err != nil {
		return nil, err
	}
	m.info.From = Origin{Model: from.name(), Hash: hex.EncodeToString(hash.Sum(nil)[:16])}
	m.info.Synthetic = m.info.Synthetic || from.info.Synthetic
	if h == nil && !from.flat {
		if h, err = m.withNewLabels(from.hierarchy); err != nil {
			return nil, err
		}
	}
	seen, err := from.through(h)
	if err != nil {
		return nil, fmt.Errorf("Config.Hierarchy has none of the tags of %s", from.name())
	}
	for k, old := range seen.corpora {
		if m.layout == lattice.PerCorpus || slices.ContainsFunc(m.corpora, func(c *data.Corpus) bool { return c.Name == old.Name }) {
			continue
		}
		if _, err := seen.tagSetOf(old); err != nil {
			return nil, fmt.Errorf("Config.Hierarchy must have the tags that %s has learnt: %w", from.name(), err)
		}
		m.corpora, m.info.Corpora = append(m.corpora, old), append(m.info.Corpora, from.info.Corpora[k])
		m.info.From.Corpora++
	}
	m.start = seen
	return h, nil
}

// withNewLabels returns a hierarchy that also has the labels of the model's corpora which it lacked.
func (m *Model) withNewLabels(h *hierarchy.Hierarchy) (*hierarchy.Hierarchy, error) {
	var added []string
	for _, c := range m.corpora {
		if _, err := c.TagSet(h); err != nil {
			added = append(added, slices.DeleteFunc(c.Labels(), h.Has)...)
		}
	}
	if len(added) > 0 {
		m.warn("the hierarchy of %s lacks %s, so each is a new tag under no other; to place them, give Config.Hierarchy",
			m.info.From.Model, strings.Join(added, ", "))
	}
	return grown(h, added)
}

// grown returns a hierarchy with more tags, each by itself.
func grown(h *hierarchy.Hierarchy, tags []string) (*hierarchy.Hierarchy, error) {
	if len(tags) == 0 {
		return h, nil
	}
	b := h.Edit()
	for _, tag := range tags {
		b.Tag(tag)
	}
	return b.Build()
}

// forerunner returns the network of the model's start that is to teach some of its heads, or nil.
func (m *Model) forerunner(heads []*lattice.Head) *neural.Network {
	if m.start == nil {
		return nil
	}
	all := m.start.engine.(*networks).Networks //nolint:forcetypeassert // continued has checked it
	at := slices.IndexFunc(all, func(n *neural.Network) bool { return n.Heads[0].Name == heads[0].Name })
	return all[max(0, at)]
}

// HasLearnt reports whether the model was trained on nearly all the training text of a corpus, under whatever name.
func (m *Model) HasLearnt(c *data.Corpus) bool {
	const nearlyAll = 0.95
	train, err := splitOf(c, data.Train)
	if err != nil {
		return false
	}
	train = m.cut(train)
	return shareSeen(m.seen.train, train)+shareSeen(m.seen.dev, train) >= nearlyAll
}

// markRehearsed finds the corpora that the initial model has learnt. If it has learnt them all, training simply goes on.
// Of a large one it keeps a sample, since the few epochs of a small new corpus would not reach the rest.
func markRehearsed(sources []*source, from *Model) (err error) {
	const fewest, timesTheNew = 2000, 4 // sentences
	if from == nil {
		return nil
	}
	newSentences := 0
	for _, c := range sources {
		c.rehearsed = from.HasLearnt(c.whole)
		if !c.rehearsed {
			newSentences += c.train.Stats().Sentences
		}
	}
	for _, c := range sources {
		c.rehearsed = c.rehearsed && newSentences > 0
		share := float64(max(fewest, timesTheNew*newSentences)) / float64(c.train.Stats().Sentences)
		if c.rehearsed && share < 1 && err == nil {
			c.train, err = c.train.Derive(c.train.Name, data.Derivation{Sample: share})
		}
	}
	return err
}

// fresh leaves out the sources that are rehearsed, unless that leaves none.
func fresh(sources []*source) []*source {
	if rest := slices.DeleteFunc(slices.Clone(sources), func(c *source) bool { return c.rehearsed }); len(rest) > 0 {
		return rest
	}
	return sources
}
