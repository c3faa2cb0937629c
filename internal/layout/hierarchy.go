package layout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/plots/page"
)

// Hierarchy lays out the graph with its closure, and the fine tags of each label
// of the given tag-sets, or of all of them.
func Hierarchy(h *hierarchy.Hierarchy, tagSets ...*hierarchy.TagSet) page.Page {
	drawn := map[string]bool{}
	var branch func(name string) page.Node
	branch = func(name string) page.Node {
		node := page.Node{Line: Tag(name)}
		if h.Added(name) {
			node.Line = Faint(name + " *")
		}
		if parents := h.Parents(name); len(parents) > 1 {
			node.Line = append(node.Line, page.Run{Text: "  (under " + strings.Join(parents, " and ") + ")", Style: page.Faint})
		}
		if !drawn[name] {
			drawn[name] = true
			for _, child := range h.Children(name) {
				node.Children = append(node.Children, branch(child))
			}
		}
		return node
	}
	var tree page.Tree
	for _, name := range h.Tags() {
		if len(h.Parents(name)) == 0 {
			tree = append(tree, branch(name))
		}
	}
	out := page.Page{tree, Notef("* marks the tags that the closure added. The %d leaves are the fine tags.", len(h.FineTags()))}

	if len(tagSets) == 0 {
		tagSets = h.TagSets()
	}
	const mostInFull = 6
	if len(tagSets) > mostInFull {
		table := page.Table{Header: []string{"tag-set", "labels"}}
		for _, t := range tagSets {
			table.Add(Strong(t.Name()), tags(t.Labels()))
		}
		out = append(out, table, advice("Name one with %s to see the fine tags of its labels.", message.TagSet))
	}
	for _, t := range tagSets {
		if len(tagSets) <= mostInFull {
			out = append(out, TagSet(t))
		}
		for _, fine := range h.FineTags() {
			if rivals := t.Rivals(fine); len(rivals) > 0 {
				const tie = "In %s, %s is under both %s and %s. It is labelled %[3]s, which is listed first."
				out = append(out, Strong(fmt.Sprintf(tie, t.Name(), fine, t.Label(fine), strings.Join(rivals, " and "))))
			}
		}
	}
	return out
}

// TagSet lays out the fine tags that each label stands for.
func TagSet(t *hierarchy.TagSet) page.Table {
	table := page.Table{Header: []string{t.Name(), "stands for"}}
	for _, label := range slices.Concat(t.Labels(), []string{hierarchy.Other}) {
		table.Add(Tag(label), Plain(strings.Join(t.Fine(label), ", ")))
	}
	return table
}

// HierarchyDiff lays out what changes from the hierarchy named a to that named b.
func HierarchyDiff(a, b string, d *hierarchy.Difference) page.Page {
	if d.Same {
		return page.Page{Text("%s and %s have the same tags, links and tag-sets.", a, b)}
	}
	var table page.Table
	list := func(what string, names []string) {
		if len(names) > 0 {
			table.Add(Plain(what), tags(names))
		}
	}
	links := func(what string, all []hierarchy.Link) {
		for _, link := range all {
			table.Add(Plain(what), slices.Concat(Tag(link.Child), Plain(" under "), Tag(link.Parent)))
		}
	}
	list("- tags", d.RemovedTags)
	list("+ tags", d.AddedTags)
	links("- link", d.RemovedLinks)
	links("+ link", d.AddedLinks)
	for _, t := range d.TagSets {
		switch t.Change {
		case "added":
			table.Add(Plain("+ tag-set "+t.Name), tags(t.Added))
		case "removed":
			table.Add(Plain("- tag-set "+t.Name), tags(t.Removed))
		default:
			list("- in "+t.Name, t.Removed)
			list("+ in "+t.Name, t.Added)
		}
		for _, m := range t.Moved {
			table.Add(Plain("~ in "+t.Name), slices.Concat(Tag(m.Fine), Plain(" was "), Tag(m.From), Plain(", and is now "), Tag(m.To)))
		}
	}
	return page.Page{titlef("From %s to %s", a, b), table}
}
