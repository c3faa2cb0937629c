// Package hierarchy relates the tags of corpora that were annotated with
// different tag-sets.
//
// A Hierarchy is a directed acyclic graph in which a child means a part of what
// its parent means. It is always closed: every tag d that has children gains a
// child d-Other for the rest of d, and FG-Other stands for what is no entity at
// all. The leaves are the fine tags. Every token has exactly one fine tag, so a
// TagSet is no more than a way to give each fine tag a label.
//
// Beryozkin, Drori, Gilon, Hartman and Szpektor (2019), "A Joint Named-Entity
// Recognizer for Heterogeneous Tag-sets Using a Tag Hierarchy", section 4.
package hierarchy

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/tagloom/tagloom/internal/message"
)

const (
	// Other is the label of the tokens that a tag-set leaves unmarked.
	Other = "O"
	// FGOther is the fine tag of the tokens that no tag describes.
	FGOther = "FG-Other"

	otherSuffix = "-Other"
)

// A Hierarchy is a closed graph of tags, with named tag-sets over it. It never
// changes; use [Hierarchy.Edit] to make a changed copy.
type Hierarchy struct {
	source   *Builder
	tags     []string            // parents before their children
	fine     []string            // the leaves, FGOther last
	children map[string][]string // with the closure's
	parents  map[string][]string // with the closure's

	// A tag's place is its index in tags.
	place        map[string]int
	parentPlaces [][]int   // by place
	above        []big.Int // by place: a bit for each place that lies strictly above it

	tagSets []*TagSet
}

// Tags returns every tag, the closure's included, parents before their children.
func (h *Hierarchy) Tags() []string { return slices.Clone(h.tags) }

// FineTags returns the tags that have no children. FGOther is the last.
func (h *Hierarchy) FineTags() []string { return slices.Clone(h.fine) }

// Has reports whether tag is in the hierarchy.
func (h *Hierarchy) Has(tag string) bool {
	_, ok := h.place[tag]
	return ok
}

// Added reports whether tag is one of the Other tags that the closure added.
func (h *Hierarchy) Added(tag string) bool {
	_, declared := h.source.children[tag]
	return h.Has(tag) && !declared
}

// Children returns the tags directly under tag.
func (h *Hierarchy) Children(tag string) []string { return slices.Clone(h.children[tag]) }

// Parents returns the tags directly above tag.
func (h *Hierarchy) Parents(tag string) []string { return slices.Clone(h.parents[tag]) }

// Sem returns the tags that capture some of the meaning of d: d itself, and
// every tag under it.
func (h *Hierarchy) Sem(d string) []string {
	var sem []string
	outer, has := h.place[d]
	for inner := outer; has && inner < len(h.tags); inner++ { // children come after their parents
		if inner == outer || h.above[inner].Bit(outer) == 1 {
			sem = append(sem, h.tags[inner])
		}
	}
	return sem
}

// Fine returns the fine tags in Sem(d). Together they mean exactly what d means.
func (h *Hierarchy) Fine(d string) []string {
	return filter(h.Sem(d), func(c string) bool { return len(h.children[c]) == 0 })
}

// Under reports whether c is in Sem(d).
func (h *Hierarchy) Under(c, d string) bool {
	inner, hasInner := h.place[c]
	outer, hasOuter := h.place[d]
	return hasInner && hasOuter && (inner == outer || h.above[inner].Bit(outer) == 1)
}

// Above returns the tags whose Sem holds all the given tags, lowest first.
func (h *Hierarchy) Above(tags ...string) []string {
	above := filter(h.tags, func(d string) bool { return h.allUnder(tags, d) })
	slices.Reverse(above)
	return above
}

func (h *Hierarchy) allUnder(tags []string, d string) bool {
	return !slices.ContainsFunc(tags, func(c string) bool { return !h.Under(c, d) })
}

// TagSets returns the hierarchy's named tag-sets, in the order they were given.
func (h *Hierarchy) TagSets() []*TagSet { return slices.Clone(h.tagSets) }

// TagSet returns the tag-set with the given name.
func (h *Hierarchy) TagSet(name string) (*TagSet, error) {
	var names []string
	for _, t := range h.tagSets {
		if t.name == name {
			return t, nil
		}
		names = append(names, t.name)
	}
	return nil, fmt.Errorf("the hierarchy has no tag-set %q%s", name, message.DidYouMean(name, names))
}

// TagSetOf returns the tag-set whose labels are the given tags.
func (h *Hierarchy) TagSetOf(name string, tags ...string) (*TagSet, error) {
	for _, tag := range tags {
		if !h.Has(tag) || tag == FGOther {
			return nil, h.source.noSuchTag(tag)
		}
	}
	return newTagSet(h, name, ownLabels(tags)), nil
}

func filter(tags []string, keep func(string) bool) []string {
	var kept []string
	for _, tag := range tags {
		if keep(tag) {
			kept = append(kept, tag)
		}
	}
	return kept
}
