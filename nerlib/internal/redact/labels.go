package redact

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/text"
)

// Labels relate the names of what is hidden to a model's hierarchy.
type Labels struct {
	// Hidden is the tag-set that the model answers in: the kept tags are Other there.
	Hidden *hierarchy.TagSet

	hierarchy *hierarchy.Hierarchy
	all       *hierarchy.TagSet // before any was kept
	keep      []string
	keptFine  []string
	people    map[string]bool // the labels that are persons' names
	proper    map[string]bool // those, and the names of places and organisations
}

// NewLabels takes a tag-set that has a label for all that the model finds, and the names of tags, labels or recognisers that stay visible.
func NewLabels(h *hierarchy.Hierarchy, all *hierarchy.TagSet, keep []string) (*Labels, error) {
	l := &Labels{hierarchy: h, all: all, keep: keep, people: map[string]bool{nameLabel: true, hiddenLabel: true}, proper: map[string]bool{}}
	to := map[string]string{}
	for _, name := range keep {
		kept := l.fine(name)
		isRecogniser := slices.ContainsFunc(recogniserTags(), func(tag string) bool { return strings.EqualFold(tag, name) })
		if len(kept) == 0 && !isRecogniser || name == hierarchy.FGOther {
			known := slices.Concat(all.Labels(), slices.DeleteFunc(h.Tags(), h.Added), recogniserTags())
			slices.Sort(known)
			return nil, fmt.Errorf("there is no tag %q to keep%s", name, message.DidYouMean(name, slices.Compact(known)))
		}
		whole, partly := 0, ""
		for _, label := range all.Labels() {
			fine := all.Fine(label)
			if rest := slices.DeleteFunc(slices.Clone(fine), func(f string) bool { return slices.Contains(kept, f) }); len(rest) == 0 {
				to[label], whole = hierarchy.Other, whole+1
			} else if len(rest) < len(fine) {
				partly = label
			}
		}
		if partly != "" && whole == 0 && !isRecogniser {
			return nil, message.Errorf("%s cannot be kept: the tag-set %s has it only as part of %s", name, all.Name(), partly).
				Advise("keep that, or name a finer %s", message.TagSet)
		}
		l.keptFine = append(l.keptFine, kept...)
	}
	l.Hidden = all.Relabel(all.Name(), to)
	l.findPeople()
	return l, nil
}

// fine returns the fine tags that a name stands for: as a tag or a label, or else as either of those in another letter case.
func (l *Labels) fine(name string) []string {
	h := l.hierarchy
	fine := h.Fine(name)
	if label, ok := l.all.Canonical(name); ok && label != hierarchy.Other {
		fine = append(fine, l.all.Fine(label)...)
		// A label that has the rest of a tag is another name for that tag.
		if under := h.Children(l.all.Tag(label)); len(under) > 0 && slices.Contains(fine, under[len(under)-1]) {
			fine = append(fine, h.Fine(l.all.Tag(label))...)
		}
	}
	if len(fine) > 0 {
		return fine
	}
	same := func(other string) bool { return strings.EqualFold(other, name) }
	if i := slices.IndexFunc(h.Tags(), same); i >= 0 {
		return h.Fine(h.Tags()[i])
	}
	for _, t := range append([]*hierarchy.TagSet{l.all}, h.TagSets()...) {
		if i := slices.IndexFunc(t.Labels(), same); i >= 0 {
			return h.Fine(t.Tag(t.Labels()[i]))
		}
	}
	return nil
}

// Of returns the label that a tag's placeholder has, and whether the tag is kept visible. The hierarchy need not have the tag.
func (l *Labels) Of(tag string) (label string, kept bool) {
	fine := l.fine(tag)
	kept = slices.ContainsFunc(l.keep, func(name string) bool { return strings.EqualFold(name, tag) }) || allAmong(fine, l.keptFine)
	label = l.all.Label(fine...)
	if label == hierarchy.Other {
		label = tag
	}
	return label, kept
}

// under reports whether a label is a tag, or lies under it.
func (l *Labels) under(label, tag string) bool {
	return strings.EqualFold(label, tag) || allAmong(l.fine(label), l.fine(tag))
}

// allAmong reports whether there are some fine tags, and all of them are among the others.
func allAmong(fine, others []string) bool {
	return len(fine) > 0 && !slices.ContainsFunc(fine, func(f string) bool { return !slices.Contains(others, f) })
}

// personWords are those by which a label or a tag above it is known to mean a person.
var personWords = text.Set(`per pers person persons people persona prs name names nombre surname firstname lastname patient doctor hcp
	relative staff politician scientist researcher writer author artist musicalartist`)

var placeWords = text.Set(`loc location gpe city street address hospital org organization organisation misc`)

// findPeople takes every label for a person's name if it knows none to be, since that hides more.
func (l *Labels) findPeople() {
	found := false
	for _, label := range l.all.Labels() {
		names := append(l.hierarchy.Above(l.all.Tag(label)), label, l.all.Tag(label))
		for _, word := range wordsOf(strings.Join(names, " ")) {
			l.people[label], l.proper[label] = l.people[label] || personWords[word], l.proper[label] || personWords[word] || placeWords[word]
		}
		found = found || l.people[label]
	}
	for _, label := range l.all.Labels() {
		l.people[label] = l.people[label] || !found
	}
}

// person returns the label for a person's name that no model has read, and whether all such names are kept.
func (l *Labels) person() (label string, kept bool) {
	if people := slices.DeleteFunc(l.all.Labels(), func(label string) bool { return !l.people[label] }); len(people) == 1 {
		return l.Of(people[0])
	}
	label, kept = l.Of(nameLabel)
	if !l.people[label] {
		label = nameLabel
	}
	return label, kept
}
