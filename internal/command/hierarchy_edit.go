package command

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/storage"
)

// An edit changes a builder that holds a copy of h, and describes the outcome.
type edit func(h *hierarchy.Hierarchy, b *hierarchy.Builder) (outcome string, err error)

// editHierarchy stores an edit of the hierarchy that the first argument names.
func (c *Call) editHierarchy(change edit) (*Result, error) {
	var outcome string
	var before *hierarchy.Hierarchy
	after, err := c.Storage().EditHierarchy(c.Args[0], func(h *hierarchy.Hierarchy) (_ *hierarchy.Hierarchy, err error) {
		b := h.Edit()
		if outcome, err = change(h, b); err != nil {
			return nil, err
		}
		before = h
		return b.Build()
	})
	if err != nil {
		return nil, err
	}
	result := done(describe(c.Args[0], after), "In %s, %s.", c.Args[0], outcome)
	c.warnOfUnfit(before, after)
	return result, nil
}

// warnOfUnfit names the corpora that lose a label by an edit, and so no longer fit the hierarchy.
func (c *Call) warnOfUnfit(before, after *hierarchy.Hierarchy) {
	d := hierarchy.Diff(before, after)
	lost := d.RemovedTags
	for _, t := range d.TagSets {
		for _, spelt := range t.Removed {
			label, _, _ := strings.Cut(spelt, "=")
			lost = append(lost, label)
		}
	}
	for _, name := range c.Storage().Names(storage.Corpus) {
		stats, err := c.Storage().Stats(name)
		if err != nil || !slices.ContainsFunc(lost, func(label string) bool { return stats.Tags[label] > 0 }) {
			continue
		}
		corpus, err := c.Workspace.Corpus(name)
		if err != nil {
			continue
		}
		_, errBefore := corpus.TagSet(before)
		if _, err := corpus.TagSet(after); err != nil && errBefore == nil {
			c.warn(fmt.Sprintf("%s no longer fits %s (%v); hierarchy tagset can give it its labels, as LABEL=TAG", name, c.Args[0], err))
		}
	}
}

// relating returns a command that stores an edit of the tags which its other arguments name.
func relating(change func(c *Call, tags []string) edit) func(*Call) (*Result, error) {
	return func(c *Call) (*Result, error) { return c.editHierarchy(change(c, c.Args[1:])) }
}

// same returns an edit that makes two tags one.
func (c *Call) same(refs []string) edit {
	return func(h *hierarchy.Hierarchy, b *hierarchy.Builder) (string, error) {
		tags, err := each(refs, func(ref string) (string, error) { return c.tagOf(h, ref) })
		if err == nil {
			b.Merge(tags[0], tags[1])
		}
		return refs[0] + " and " + refs[1] + " are one tag", err
	}
}

// unlink returns an edit that takes a tag from under its parent, or from under a tag further up.
func (c *Call) unlink(refs []string) edit {
	return func(h *hierarchy.Hierarchy, b *hierarchy.Builder) (string, error) {
		tags, err := each(refs, func(ref string) (string, error) { return c.tagOf(h, ref) })
		if err != nil {
			return "", err
		}
		child, above := tags[0], tags[1]
		between := slices.DeleteFunc(h.Parents(child), func(parent string) bool { return !h.Under(parent, above) })
		if len(between) == 0 || slices.Contains(between, above) {
			b.Unlink(child, above) // which says what is wrong, if there is no such link
			return refs[0] + " is no longer under " + refs[1], nil
		}
		for _, parent := range between {
			b.Unlink(child, parent)
		}
		return fmt.Sprintf("%s is no longer under %s or %s", refs[0], strings.Join(between, ", "), refs[1]), nil
	}
}

// link returns an edit that puts some tags under the last.
func (c *Call) link(given []string) edit {
	return func(h *hierarchy.Hierarchy, b *hierarchy.Builder) (string, error) {
		last := len(given) - 1
		refs := append(atCommas(given[:last], h.Has), given[last])
		tags, err := each(refs, func(ref string) (string, error) { return c.tagOf(h, ref) })
		if err != nil {
			return "", err
		}
		last = len(tags) - 1
		for i, tag := range tags {
			advice := message.DidYouMean(tag, slices.DeleteFunc(h.Tags(), h.Added))
			switch {
			case h.Has(tag) || c.Has("new"):
			case i < last && !h.Has(tags[last]):
				return "", fmt.Errorf("the hierarchy has no tag %q%s", tag, advice)
			case isSuggestion(advice):
				return "", fmt.Errorf("the hierarchy has no tag %q%s (--new adds it)", tag, advice)
			}
		}
		b.Tag(tags[last], tags[:last]...)
		if last == 1 {
			return refs[0] + " is under " + refs[1], nil
		}
		return strings.Join(refs[:last-1], ", ") + " and " + refs[last-1] + " are under " + refs[last], nil
	}
}

// atCommas splits at commas each argument that is not a known name itself, but starts with one.
func atCommas(args []string, known func(string) bool) (items []string) {
	for _, arg := range args {
		first, _, _ := strings.Cut(arg, ",")
		if known(arg) || !known(first) {
			items = append(items, arg)
			continue
		}
		for item := range strings.SplitSeq(strings.TrimRight(arg, ", "), ",") {
			items = append(items, strings.TrimSpace(item))
		}
	}
	return items
}

// tagOf resolves TAGSET/LABEL or CORPUS/LABEL. Anything else is taken for a tag.
func (c *Call) tagOf(h *hierarchy.Hierarchy, ref string) (string, error) {
	name, label, qualified := strings.Cut(ref, "/")
	if h.Has(ref) || !qualified {
		return ref, nil
	}
	t, err := c.tagSet(h, name)
	if err != nil {
		return "", err
	}
	if _, ok := t.Canonical(label); !ok || label == hierarchy.Other {
		return "", fmt.Errorf("%s has no label %q%s", name, label, message.DidYouMean(label, t.Labels()))
	}
	return t.Tag(label), nil
}

func tagSetCommand() Command {
	return Command{
		Name: "hierarchy tagset", Summary: "add a tag-set, or replace one",
		Help: `Each TAG is a tag, or a label of another tag-set. Write LABEL=TAG to give it a label of your own. With --hierarchy NAME
			--tagset T, a trained model then predicts these labels, without retraining.`,
		Example: "hierarchy copy extended clinic\nhierarchy tagset extended brief WHO=Name WHERE=Location Date",
		Args:    []Arg{hierarchyArg, {Name: "T", Complete: tagSetNames}, {Name: "TAG", Repeats: true, Complete: tagNames}},
		Run:     func(c *Call) (*Result, error) { return c.editHierarchy(c.putTagSet) },
	}
}

func (c *Call) putTagSet(h *hierarchy.Hierarchy, b *hierarchy.Builder) (string, error) {
	parse := func(text string) (hierarchy.Label, error) { return h.ParseLabel(text) }
	items := atCommas(c.Args[2:], func(text string) bool { _, err := parse(text); return err == nil })
	labels, err := each(items, parse)
	b.Labels(c.Args[1], labels...)
	outcome := fmt.Sprintf("the tag-set %s has %s", c.Args[1], strings.Join(items, ", "))
	if old, errOld := h.TagSet(c.Args[1]); errOld == nil {
		outcome += ", in place of " + strings.Join(old.Labels(), ", ")
	}
	return outcome, err
}

func renameTagCommand() Command {
	return Command{
		Name: "hierarchy rename", Summary: "give a tag another name",
		Help:    "Tag-sets keep their labels, so existing corpora and models still work with the hierarchy.",
		Example: "hierarchy copy renamed clinic\nhierarchy rename renamed Name Person",
		Args:    []Arg{hierarchyArg, {Name: "OLD", Complete: tagNames}, {Name: "NEW"}},
		Run: func(c *Call) (*Result, error) {
			return c.editHierarchy(func(h *hierarchy.Hierarchy, b *hierarchy.Builder) (string, error) {
				tag, err := c.tagOf(h, c.Args[1])
				b.Rename(tag, c.Args[2])
				return fmt.Sprintf("the tag %s is now %s; tag-sets keep their labels", tag, c.Args[2]), err
			})
		},
	}
}

func diffCommand() Command {
	names := func(c *Call, typed string) []Suggestion {
		return append(hierarchyNames(c, typed), modelNames(c, typed)...)
	}
	return Command{
		Name: "hierarchy diff", Summary: "list what changes from one hierarchy to another",
		Help: "It lists the tags, links and labels that differ, and the fine (leaf) tags that get another label. A model's name stands " +
			"for the hierarchy that it was trained with.",
		Example: "hierarchy copy changed clinic\nhierarchy link changed Hospital Address\nhierarchy diff clinic changed",
		Args:    []Arg{{Name: "A", Complete: names}, {Name: "B", Complete: names}},
		Run: func(c *Call) (*Result, error) {
			sides, err := each(c.Args, c.hierarchyByName)
			if err != nil {
				return nil, err
			}
			d := hierarchy.Diff(sides[0], sides[1])
			return &Result{Value: d, Page: layout.HierarchyDiff(c.Args[0], c.Args[1], d)}, nil
		},
	}
}

// hierarchyByName returns the hierarchy with a name, else that of the model with it.
func (c *Call) hierarchyByName(name string) (*hierarchy.Hierarchy, error) {
	h, err := c.Workspace.Hierarchy(name)
	if !errors.Is(err, storage.ErrNotFound) || !c.Storage().Has(storage.Model, name) {
		return h, err
	}
	m, err := c.Workspace.Model(name)
	if err != nil {
		return nil, err
	}
	return m.Hierarchy(), nil
}
