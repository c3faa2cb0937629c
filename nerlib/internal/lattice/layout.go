package lattice

import (
	"slices"

	"github.com/tagloom/tagloom/hierarchy"
)

// A Layout is a way to give a model its heads.
type Layout int

// The layouts.
const (
	Fine      Layout = iota // one CRF over the fine tags: Hier
	Union                   // one over the tags of all corpora: Concat
	PerCorpus               // one for each corpus: Indep and MTL
)

// Heads lays out the CRFs for the named training corpora, which have the given tag-sets.
func (l Layout) Heads(h *hierarchy.Hierarchy, corpora []string, training []*hierarchy.TagSet) (heads []*Head) {
	switch l {
	case Fine:
		return []*Head{hierHead(h, training)}
	case Union:
		return []*Head{concatHead(training)}
	}
	for k, t := range training {
		heads = append(heads, ownHead(corpora[k], t))
	}
	return heads
}

// Supervision returns how training corpus k, whose tag-set is t, supervises the heads.
func (l Layout) Supervision(heads []*Head, k int, t *hierarchy.TagSet) *Supervision {
	switch l {
	case Fine:
		return hierSupervision(heads[0], t)
	case Union:
		return concatSupervision(heads[0], t)
	}
	return ownSupervision(k, heads[k], t)
}

// joins reports whether two touching forms that read as one label are one span. In Hier a span starts
// at a begin. The baselines never learn whether two different tags are one span, so theirs are joined.
func (l Layout) joins(from, to int) bool {
	return isInside(to) || l != Fine && StateOf(from) != StateOf(to)
}

// Families returns the sets of a head's states that have something in common: each state but Other by itself,
// and all of those together. In Hier, so have the states under one tag. The baselines learn without the hierarchy.
func (l Layout) Families(h *hierarchy.Hierarchy, head *Head) (families [][]int) {
	var all []int
	for state := 1; state < len(head.States); state++ {
		families, all = append(families, []int{state}), append(all, state)
	}
	add := func(family []int) {
		if !slices.ContainsFunc(families, func(f []int) bool { return slices.Equal(f, family) }) && len(family) > 0 {
			families = append(families, family)
		}
	}
	add(all)
	if l != Fine {
		return families
	}
	under := map[string][]int{}
	for _, state := range all {
		for _, tag := range h.Above(head.States[state].Fine...) {
			under[tag] = append(under[tag], state)
		}
	}
	for _, tag := range h.Tags() {
		add(under[tag])
	}
	return families
}
