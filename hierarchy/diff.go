package hierarchy

import "slices"

// A Difference is what changes from one hierarchy to another. Order and comments
// do not count, unless they change a label. A renamed tag is removed and added.
type Difference struct {
	Same         bool           `json:"same"`
	AddedTags    []string       `json:"added_tags"`
	RemovedTags  []string       `json:"removed_tags"`
	AddedLinks   []Link         `json:"added_links"`
	RemovedLinks []Link         `json:"removed_links"`
	TagSets      []TagSetChange `json:"tagsets"`
}

// A Link puts a child directly under a parent.
type Link struct {
	Child  string `json:"child"`
	Parent string `json:"parent"`
}

// A TagSetChange is how one tag-set differs.
type TagSetChange struct {
	Name   string `json:"name"`
	Change string `json:"change"` // "added", "removed" or "changed"
	// Added and Removed are labels, as LABEL=TAG where those differ.
	Added   []string `json:"added"`
	Removed []string `json:"removed"`
	Moved   []Move   `json:"moved"`
}

// A Move is a fine tag of both hierarchies that takes another label, as it may after a change of links alone.
type Move struct {
	Fine string `json:"fine"`
	From string `json:"from"`
	To   string `json:"to"`
}

// Diff returns what changes from a to b.
func Diff(a, b *Hierarchy) *Difference {
	d := &Difference{
		AddedTags: minus(b.source.tags, a.source.tags), RemovedTags: minus(a.source.tags, b.source.tags),
		AddedLinks: minus(b.links(), a.links()), RemovedLinks: minus(a.links(), b.links()), TagSets: []TagSetChange{},
	}
	shared := minus(a.fine, minus(a.fine, b.fine))
	for _, before := range a.tagSets {
		c := TagSetChange{before.name, "removed", []string{}, before.entryTexts(), []Move{}}
		if after, err := b.TagSet(before.name); err == nil {
			c.Change, c.Added, c.Removed = "changed", minus(after.entryTexts(), before.entryTexts()), minus(before.entryTexts(), after.entryTexts())
			for _, fine := range shared {
				if from, to := before.labelOf[fine], after.labelOf[fine]; from != to {
					c.Moved = append(c.Moved, Move{fine, from, to})
				}
			}
		}
		if c.Change == "removed" || len(c.Added)+len(c.Removed)+len(c.Moved) > 0 {
			d.TagSets = append(d.TagSets, c)
		}
	}
	for _, after := range b.tagSets {
		if !slices.ContainsFunc(a.tagSets, func(t *TagSet) bool { return t.name == after.name }) {
			d.TagSets = append(d.TagSets, TagSetChange{after.name, "added", after.entryTexts(), []string{}, []Move{}})
		}
	}
	d.Same = len(d.AddedTags)+len(d.RemovedTags)+len(d.AddedLinks)+len(d.RemovedLinks)+len(d.TagSets) == 0
	return d
}

func (h *Hierarchy) links() (all []Link) {
	for _, parent := range h.source.tags {
		for _, child := range h.source.children[parent] {
			all = append(all, Link{child, parent})
		}
	}
	return all
}

// entryTexts returns the entries as [Hierarchy.ParseLabel] reads them.
func (t *TagSet) entryTexts() []string {
	all := make([]string, len(t.entries))
	for i, e := range t.entries {
		all[i] = e.Name
		if e.Name != e.Tag {
			all[i] += "=" + e.Tag
		}
	}
	return all
}

// minus returns those of a that b lacks, and never nil.
func minus[T comparable](a, b []T) []T {
	has := map[T]bool{}
	for _, x := range b {
		has[x] = true
	}
	return slices.DeleteFunc(append([]T{}, a...), func(x T) bool { return has[x] })
}
