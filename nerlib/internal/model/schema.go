package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// A Schema is a hierarchy, and the corpora whose labels are bound to its tags.
type Schema struct {
	Hierarchy *hierarchy.Hierarchy
	Flat      bool           // no hierarchy was given, so each label is a tag by itself
	Corpora   []*data.Corpus // without their documents

	// ByLabel binds a corpus that fits no tag-set one label at a time, with [Schema.TagOf]. The ready-made model and its descendants
	// do that, because their users did not write the hierarchy, and PER in their files means what it means in every open corpus.
	ByLabel bool
}

// NewSchema binds corpora to a hierarchy, or to a flat one if h is nil.
func NewSchema(h *hierarchy.Hierarchy, corpora []*data.Corpus) (s Schema, err error) {
	s = Schema{Hierarchy: h, Flat: h == nil, Corpora: corpora}
	if s.Flat {
		s.Hierarchy, err = data.Flat(corpora...)
	}
	return s, err
}

// TrainingTagSets returns the tag-set of each of the schema's corpora.
func (s Schema) TrainingTagSets() (tagSets []*hierarchy.TagSet, err error) {
	for _, c := range s.Corpora {
		if s.Flat {
			c = c.Unbound()
		}
		t, err := s.bind(c)
		if err != nil {
			return nil, err
		}
		tagSets = append(tagSets, t)
	}
	return tagSets, nil
}

// TagSetOf binds any corpus to the hierarchy. In a flat schema, a new label is a new tag.
func (s Schema) TagSetOf(c *data.Corpus) (*hierarchy.TagSet, error) {
	if !s.Flat {
		return s.bind(c)
	}
	h, err := data.Flat(append([]*data.Corpus{c}, s.Corpora...)...)
	if err != nil {
		return nil, err
	}
	return h.TagSet(c.Name)
}

func (s Schema) bind(c *data.Corpus) (*hierarchy.TagSet, error) {
	t, err := c.TagSet(s.Hierarchy)
	if err == nil || !s.ByLabel || c.Scheme.TagSet != "" {
		return t, err
	}
	var labels []hierarchy.Label
	for _, label := range c.Labels() {
		tag, found := s.TagOf(label)
		if !found {
			advice := message.DidYouMean(label, s.Hierarchy.Tags())
			return nil, fmt.Errorf("corpus %s: the model has no tag for its label %q%s", c.Name, label, advice)
		}
		labels = append(labels, hierarchy.Label{Name: label, Tag: tag})
	}
	h, err := s.Hierarchy.Edit().Labels(c.String()+" by label", labels...).Build()
	if err != nil {
		return nil, err
	}
	t, err = h.TagSet(c.String() + " by label")
	return t.Relabel(c.Name, nil), err
}

// TagOf returns the tag that a label stands for: itself, or under ByLabel what the hierarchy's tag-sets mean by it in any letter case.
func (s Schema) TagOf(label string) (tag string, found bool) {
	if s.Hierarchy.Has(label) || !s.ByLabel {
		return label, s.Hierarchy.Has(label)
	}
	for _, spelling := range []string{label, strings.ToLower(label), strings.ToUpper(label)} {
		if known, err := s.Hierarchy.ParseLabel(spelling); err == nil {
			return known.Tag, true
		}
	}
	return "", false
}

// LearnPartial makes a corpus's supervision ready for its partial labels.
func (s Schema) LearnPartial(supervision *lattice.Supervision, c *data.Corpus) error {
	if label := supervision.AddPartial(c, s.Hierarchy); label != "" {
		return message.Errorf("corpus %s has the partial label %s, and %s is none of its labels and no tag of %s%s",
			c.Name, label, label[1:], message.TrainHierarchy, message.DidYouMean(label[1:], s.Names(supervision.TagSet)))
	}
	return nil
}

// Names returns what a user may call a tag: the labels of a tag-set and the declared tags of the hierarchy, sorted.
func (s Schema) Names(t *hierarchy.TagSet) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.Labels(), slices.DeleteFunc(s.Hierarchy.Tags(), s.Hierarchy.Added)))))
}

// WithTags returns a hierarchy with more tags, each under no other.
func WithTags(h *hierarchy.Hierarchy, tags []string) (*hierarchy.Hierarchy, error) {
	if len(tags) == 0 {
		return h, nil
	}
	b := h.Edit()
	for _, tag := range tags {
		b.Tag(tag)
	}
	return b.Build()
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
