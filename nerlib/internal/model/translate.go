package model

import (
	"maps"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// A Translated is a model's schema in another hierarchy than it was trained with. The model's heads keep their own fine tags.
type Translated struct {
	Schema
	Translation lattice.Translation // from those fine tags; nil if the hierarchy is the model's own
}

// Through binds the schema's corpora to another hierarchy, or to its own if h is nil. It reports whether the two have any tag in common.
func (s Schema) Through(h *hierarchy.Hierarchy) (t Translated, related bool) {
	if h == nil {
		return Translated{Schema: s}, true
	}
	t.Hierarchy, t.ByLabel = h, s.ByLabel
	for _, c := range s.Corpora {
		if _, err := c.TagSet(h); err != nil && s.Flat {
			c = &data.Corpus{Name: c.Name, Scheme: data.Scheme{Labels: c.Labels(), Usual: fittingTagSet(h, c.Labels())}}
		}
		t.Corpora = append(t.Corpora, c)
	}
	t.Translation = lattice.Translate(s.Hierarchy, h, sameTags(s, t.Schema))
	if s.Flat {
		maps.Copy(t.Translation, meanings(t.Schema))
	}
	isEntity := func(fine string) bool { return fine != hierarchy.FGOther }
	return t, slices.ContainsFunc(t.Translation.Of(s.Hierarchy.FineTags()), isEntity)
}

// sameTags finds one schema's tags in another: by their names, or else by a label that was kept when its tag was renamed.
func sameTags(from, to Schema) map[string]string {
	same := map[string]string{}
	pair := func(before, after *hierarchy.TagSet) {
		for _, label := range before.Labels() {
			if _, kept := after.Canonical(label); kept && to.Hierarchy.Has(after.Tag(label)) {
				same[before.Tag(label)] = after.Tag(label)
			}
		}
	}
	for _, before := range from.Hierarchy.TagSets() {
		if after, err := to.Hierarchy.TagSet(before.Name()); err == nil {
			pair(before, after)
		}
	}
	for _, c := range to.Corpora {
		before, errBefore := from.TagSetOf(c)
		if after, err := to.TagSetOf(c); err == nil && errBefore == nil {
			pair(before, after)
		}
	}
	for _, tag := range from.Hierarchy.Tags() {
		if to.Hierarchy.Has(tag) && tag != hierarchy.FGOther && !from.Hierarchy.Added(tag) {
			same[tag] = tag
		}
	}
	return same
}

// meanings returns the fine tags that each label of a schema's corpora stands for.
// For a model that was trained with no hierarchy, those labels are its fine tags.
func meanings(s Schema) lattice.Translation {
	meant := lattice.Translation{}
	for _, c := range s.Corpora {
		if t, err := s.TagSetOf(c); err == nil {
			for _, label := range c.Labels() {
				meant[label] = append(meant[label], t.Fine(label)...)
			}
		}
	}
	return meant
}
