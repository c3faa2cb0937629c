package hierarchyeditor

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/hierarchy"
)

// A move takes a tag from under one parent, and puts it under another. Either may be empty.
type move struct {
	Tag  string `json:"tag"`
	From string `json:"from"`
	To   string `json:"to"`
}

func apply(h *hierarchy.Hierarchy, moves []move) (_ *hierarchy.Hierarchy, err error) {
	for _, m := range moves {
		for _, tag := range []string{m.Tag, m.From, m.To} {
			if tag != "" && (!h.Has(tag) || h.Added(tag)) {
				return nil, fmt.Errorf("the hierarchy declares no tag %q", tag)
			}
		}
		switch {
		case m.From == m.To || slices.Contains(h.Parents(m.Tag), m.To) && m.From == "":
			return nil, fmt.Errorf("that would leave %s where it is", m.Tag)
		case h.Under(m.To, m.Tag):
			return nil, fmt.Errorf("%s cannot go under %s, which is a part of it", m.Tag, m.To)
		}
		b := h.Edit()
		if m.From != "" {
			b.Unlink(m.Tag, m.From)
		}
		if m.To != "" {
			b.Tag(m.To, m.Tag)
		}
		if h, err = b.Build(); err != nil {
			return nil, err
		}
	}
	return h, nil
}

// describe says what differs between two hierarchies: their links, their closures and their tag-sets. It also returns the tags concerned.
func describe(before, after *hierarchy.Hierarchy) (changes, tags []string) {
	changes, tags = []string{}, []string{}
	say := func(tag, format string, args ...any) {
		changes, tags = append(changes, fmt.Sprintf(format, args...)), append(tags, tag)
	}
	d := hierarchy.Diff(before, after)
	for _, l := range d.RemovedLinks {
		say(l.Child, "%s is no longer under %s.", l.Child, l.Parent)
	}
	for _, l := range d.AddedLinks {
		say(l.Child, "%s is now under %s.", l.Child, l.Parent)
	}
	for _, tag := range slices.DeleteFunc(after.Tags(), before.Has) {
		say(tag, "The closure gains %s.", tag)
	}
	for _, tag := range slices.DeleteFunc(before.Tags(), after.Has) {
		say(tag, "The closure loses %s.", tag)
	}
	for _, t := range d.TagSets {
		var moved []string
		for _, m := range t.Moved {
			moved, tags = append(moved, fmt.Sprintf("%s as %s, not %s", m.Fine, m.To, m.From)), append(tags, m.Fine)
		}
		changes = append(changes, fmt.Sprintf("%s now labels %s.", t.Name, strings.Join(moved, "; ")))
	}
	return changes, tags
}

// edits returns the moves as the words of the commands link and unlink, each as a verb and its tags.
func edits(moves []move) (all [][2]string) {
	for _, m := range moves {
		if m.From != "" {
			all = append(all, [2]string{"unlink", arguments(m.Tag, m.From)})
		}
		if m.To != "" {
			all = append(all, [2]string{"link", arguments(m.Tag, m.To)})
		}
	}
	return all
}

// commands returns the lines that store the moves under a name.
func (e *editor) commands(name string) (lines []string) {
	if name != e.name || !e.isHierarchy(name) {
		lines = append(lines, "hierarchy copy "+name+" "+e.name)
	}
	for _, edit := range edits(e.moves) {
		lines = append(lines, "hierarchy "+edit[0]+" "+name+" "+edit[1])
	}
	return lines
}

var plainWord = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_.+-]*$`)

// arguments writes tags as the prompt reads them.
func arguments(tags ...string) string {
	for i, tag := range tags {
		if !plainWord.MatchString(tag) {
			tags[i] = `"` + tag + `"`
		}
	}
	return strings.Join(tags, " ")
}
