package layout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/hierarchy"
)

// Hierarchy lays out the graph with its closure, and the fine tags of each label
// of the given tag-sets, or of all of them.
func Hierarchy(h *hierarchy.Hierarchy, tagSets ...*hierarchy.TagSet) Page {
	drawn := map[string]bool{}
	var branch func(name string) Node
	branch = func(name string) Node {
		node := Node{Line: tag(name)}
		if h.Added(name) {
			node.Line = faint(name + " *")
		}
		if parents := h.Parents(name); len(parents) > 1 {
			node.Line = append(node.Line, Run{Text: "  (under " + strings.Join(parents, " and ") + ")", Style: Faint})
		}
		if !drawn[name] {
			drawn[name] = true
			for _, child := range h.Children(name) {
				node.Children = append(node.Children, branch(child))
			}
		}
		return node
	}
	var tree Tree
	for _, name := range h.Tags() {
		if len(h.Parents(name)) == 0 {
			tree = append(tree, branch(name))
		}
	}
	page := Page{tree, notef("* added by the closure. The %d leaves are the fine tags.", len(h.FineTags()))}

	if len(tagSets) == 0 {
		tagSets = h.TagSets()
	}
	const mostInFull = 6
	if len(tagSets) > mostInFull {
		table := Table{Header: []string{"tag-set", "labels"}}
		for _, t := range tagSets {
			table.Add(strong(t.Name()), tags(t.Labels()))
		}
		page = append(page, table, Note("Name one with Options.TagSet to see the fine tags of its labels."))
	}
	for _, t := range tagSets {
		if len(tagSets) <= mostInFull {
			page = append(page, tagSet(t))
		}
		for _, fine := range h.FineTags() {
			if rivals := t.Rivals(fine); len(rivals) > 0 {
				page = append(page, Line{{Style: Strong, Text: fmt.Sprintf("In %s, %s lies under both %s and %s; %[3]s comes first, and takes it.",
					t.Name(), fine, t.Label(fine), strings.Join(rivals, " and "))}})
			}
		}
	}
	return page
}

func tagSet(t *hierarchy.TagSet) Table {
	table := Table{Header: []string{t.Name(), "stands for"}}
	for _, label := range slices.Concat(t.Labels(), []string{hierarchy.Other}) {
		table.Add(tag(label), plain(strings.Join(t.Fine(label), ", ")))
	}
	return table
}

// HierarchyDiff lays out what changes from the hierarchy named a to that named b.
func HierarchyDiff(a, b string, d *hierarchy.Difference) Page {
	if d.Same {
		return Page{Text("%s and %s have the same tags, links and tag-sets.", a, b)}
	}
	var table Table
	list := func(what string, names []string) {
		if len(names) > 0 {
			table.Add(plain(what), tags(names))
		}
	}
	links := func(what string, all []hierarchy.Link) {
		for _, link := range all {
			table.Add(plain(what), slices.Concat(tag(link.Child), plain(" under "), tag(link.Parent)))
		}
	}
	list("- tags", d.RemovedTags)
	list("+ tags", d.AddedTags)
	links("- link", d.RemovedLinks)
	links("+ link", d.AddedLinks)
	for _, t := range d.TagSets {
		switch t.Change {
		case "added":
			table.Add(plain("+ tag-set "+t.Name), tags(t.Added))
		case "removed":
			table.Add(plain("- tag-set "+t.Name), tags(t.Removed))
		default:
			list("- in "+t.Name, t.Removed)
			list("+ in "+t.Name, t.Added)
		}
		for _, m := range t.Moved {
			table.Add(plain("~ in "+t.Name), slices.Concat(tag(m.Fine), plain(" was "), tag(m.From), plain(", and is "), tag(m.To)))
		}
	}
	return Page{titlef("From %s to %s", a, b), table}
}
