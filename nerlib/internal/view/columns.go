package view

import (
	"slices"

	"github.com/tagloom/tagloom/hierarchy"
)

// A Column is a tag of a table of marginals, or a parent of several, with those that lie under it in the hierarchy.
type Column struct {
	Name  string
	Tag   int // its place among the table's tags; -1 for a parent that is not one of them
	Under []Column
}

// Tags returns the places of the column's own tag and of all under it.
func (c Column) Tags() (places []int) {
	if c.Tag >= 0 {
		places = append(places, c.Tag)
	}
	for _, part := range c.Under {
		places = append(places, part.Tags()...)
	}
	return places
}

// Columns nests a table's tags, given the fine tags that each stands for and its name in the hierarchy, if it has one.
func Columns(h *hierarchy.Hierarchy, names []string, meaning func(place int) (tag string, fine []string)) []Column {
	tags := make([]string, len(names))
	for j := 1; j < len(names); j++ {
		tags[j], _ = meaning(j)
	}
	// Of several parents, one that leads to a tag of the table is preferred.
	pathTo := func(tag string) (path []string) {
		for ; len(h.Parents(tag)) > 0; path = slices.Insert(path, 0, tag) {
			parents := h.Parents(tag)
			tag = parents[max(0, slices.IndexFunc(parents, func(parent string) bool {
				return slices.ContainsFunc(tags, func(other string) bool { return h.Under(parent, other) })
			}))]
		}
		return path
	}
	root := Column{Under: []Column{{Name: names[0]}}}
	for j := 1; j < len(names); j++ {
		_, fine := meaning(j)
		var path []string
		if above := h.Above(fine...); h.Has(tags[j]) {
			path = append(pathTo(tags[j]), tags[j])
		} else if len(above) > 0 && len(fine) > 0 {
			path = append(pathTo(above[0]), above[0], names[j])
		} else {
			path = []string{names[j]}
		}
		root.insert(path, j)
	}
	for i := range root.Under {
		root.Under[i].tidy(names)
	}
	return root.Under
}

func (c *Column) insert(path []string, place int) {
	at := slices.IndexFunc(c.Under, func(part Column) bool { return part.Name == path[0] && (len(path) > 1 || part.Tag < 0) })
	if at < 0 {
		at, c.Under = len(c.Under), append(c.Under, Column{Name: path[0], Tag: -1})
	}
	if len(path) == 1 {
		c.Under[at].Tag = place
	} else {
		c.Under[at].insert(path[1:], place)
	}
}

// tidy drops the parents that have one part, and gives the table's tags its names for them.
func (c *Column) tidy(names []string) {
	for c.Tag < 0 && len(c.Under) == 1 {
		*c = c.Under[0]
	}
	if c.Tag >= 0 {
		c.Name = names[c.Tag]
	}
	for i := range c.Under {
		c.Under[i].tidy(names)
	}
}
