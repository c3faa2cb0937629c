package hierarchy

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
)

// closure extends the declared graph as section 4.2 of the paper does, so that
// the fine tags under any tag cover all of its meaning.
func closure(b *Builder) (*Hierarchy, error) {
	h := &Hierarchy{
		source:   b,
		children: map[string][]string{},
		parents:  map[string][]string{},
		place:    map[string]int{},
	}
	for _, d := range b.tags {
		if len(b.children[d]) == 0 {
			continue
		}
		rest := d + otherSuffix
		if rest == FGOther {
			return nil, b.errorAt(d, fmt.Errorf("the closure would name the rest of %q %q, which stands for unmarked tokens; "+
				"call your tag something else", d, rest))
		}
		if _, taken := b.children[rest]; taken {
			return nil, b.errorAt(rest, fmt.Errorf("%q is the name that the closure gives to the rest of %q; call your tag something else", rest, d))
		}
		h.children[d] = append(slices.Clone(b.children[d]), rest)
		for _, c := range h.children[d] {
			h.parents[c] = append(h.parents[c], d)
		}
	}
	acyclic := map[string]bool{}
	for _, d := range b.tags {
		if cycle := h.findCycle(d, nil, acyclic); cycle != nil {
			return nil, b.errorAt(cycle[0], fmt.Errorf("the tags form a cycle, each a parent of the next: %s", strings.Join(cycle, " → ")))
		}
	}
	h.order(append(filter(b.tags, func(d string) bool { return len(h.parents[d]) == 0 }), FGOther))
	h.gatherAbove()
	return h, nil
}

// findCycle returns a cycle under d, if there is one. acyclic is false for the tags on the path, and true for those already checked.
func (h *Hierarchy) findCycle(d string, path []string, acyclic map[string]bool) (cycle []string) {
	if done, visited := acyclic[d]; done {
		return nil
	} else if visited {
		return append(path[slices.Index(path, d):], d)
	}
	acyclic[d], path = false, append(path, d)
	for _, c := range h.children[d] {
		if cycle := h.findCycle(c, path, acyclic); cycle != nil {
			return cycle
		}
	}
	acyclic[d] = true
	return nil
}

// gatherAbove finds, for each tag c, every other d that has c in Sem(d).
func (h *Hierarchy) gatherAbove() {
	h.parentPlaces, h.above = make([][]int, len(h.tags)), make([]big.Int, len(h.tags))
	for place, c := range h.tags {
		h.place[c] = place
		for _, d := range h.parents[c] {
			parent, above := h.place[d], &h.above[place]
			h.parentPlaces[place] = append(h.parentPlaces[place], parent)
			above.SetBit(above.Or(above, &h.above[parent]), parent, 1)
		}
	}
}

// order lists the tags depth first from the roots, each after the last of its parents.
func (h *Hierarchy) order(roots []string) {
	parentsSeen := map[string]int{}
	var visit func(d string)
	visit = func(d string) {
		h.tags = append(h.tags, d)
		if len(h.children[d]) == 0 {
			h.fine = append(h.fine, d)
		}
		for _, c := range h.children[d] {
			parentsSeen[c]++
			if parentsSeen[c] == len(h.parents[c]) {
				visit(c)
			}
		}
	}
	for _, root := range roots {
		visit(root)
	}
}
