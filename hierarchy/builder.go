package hierarchy

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tagloom/tagloom/internal/message"
)

// These limit the size of a hierarchy: its closure takes memory quadratic in its depth, and
// each tag-set holds a label for every fine tag.
const (
	maxTags    = 2000
	maxTagSets = 1000
)

// A Builder collects tags and tag-sets. Its methods chain, and Build reports
// the first mistake. The zero Builder is empty and ready for use.
type Builder struct {
	tags     []string            // in order of first mention
	children map[string][]string // has a key for every tag
	tagSets  []namedLabels
	err      error

	// The line numbers and comments of a YAML file.
	file     string
	lines    map[string]int // by tag: where it is first a parent, else first named
	header   string
	comments map[string]comment // by tag
}

type namedLabels struct {
	name    string
	labels  []Label
	comment comment
}

// New returns an empty Builder.
func New() *Builder { return &Builder{} }

// Edit returns a Builder that holds a copy of h.
func (h *Hierarchy) Edit() *Builder { return h.source.clone() }

func (b *Builder) clone() *Builder {
	c := &Builder{tags: slices.Clone(b.tags), children: map[string][]string{}, header: b.header, comments: maps.Clone(b.comments)}
	for tag, children := range b.children {
		c.children[tag] = slices.Clone(children)
	}
	for _, set := range b.tagSets {
		set.labels = slices.Clone(set.labels)
		c.tagSets = append(c.tagSets, set)
	}
	return c
}

// Tag adds a tag, and puts the children under it. A child may have several parents.
func (b *Builder) Tag(tag string, children ...string) *Builder {
	b.declare(tag)
	for _, child := range children {
		b.declare(child)
		if b.err == nil && !slices.Contains(b.children[tag], child) {
			b.children[tag] = append(b.children[tag], child)
		}
	}
	return b
}

func (b *Builder) declare(tag string) {
	if _, ok := b.children[tag]; ok {
		return
	}
	b.fail(checkName("tag", tag))
	if len(b.tags) == maxTags {
		b.fail(fmt.Errorf("a hierarchy may have at most %d tags", maxTags))
	}
	if b.err != nil {
		return
	}
	if b.children == nil {
		b.children = map[string][]string{}
	}
	b.tags, b.children[tag] = append(b.tags, tag), nil
}

// TagSet adds a tag-set whose labels are the given tags.
func (b *Builder) TagSet(name string, tags ...string) *Builder {
	return b.addTagSet(name, ownLabels(tags))
}

func (b *Builder) addTagSet(name string, labels []Label) *Builder {
	b.fail(checkText("tag-set", name))
	if len(b.tagSets) == maxTagSets {
		b.fail(fmt.Errorf("a hierarchy may have at most %d tag-sets", maxTagSets))
	}
	if slices.ContainsFunc(b.tagSets, func(s namedLabels) bool { return s.name == name }) {
		b.fail(fmt.Errorf("there are two tag-sets named %q", name))
	}
	seen := map[string]bool{}
	for _, label := range labels {
		b.fail(checkName("label", label.Name))
		if seen[label.Name] {
			b.fail(fmt.Errorf("tag-set %q has the label %q twice", name, label.Name))
		}
		seen[label.Name] = true
	}
	b.tagSets = append(b.tagSets, namedLabels{name: name, labels: slices.Clone(labels)})
	return b
}

// Labels adds a tag-set that has its own names for tags. It replaces any tag-set of that name.
func (b *Builder) Labels(name string, labels ...Label) *Builder {
	at := slices.IndexFunc(b.tagSets, func(s namedLabels) bool { return s.name == name })
	if at < 0 {
		return b.addTagSet(name, labels)
	}
	b.tagSets[at].labels = slices.Clone(labels)
	return b.fail(New().addTagSet(name, labels).err)
}

// Rename gives a tag another name. Tag-sets keep their labels, so corpora still fit them.
func (b *Builder) Rename(tag, name string) *Builder {
	b.require(tag)
	b.fail(checkName("tag", name))
	if _, taken := b.children[name]; taken {
		b.fail(fmt.Errorf("the hierarchy already has a tag %q", name))
	}
	if b.err != nil {
		return b
	}
	b.tags[slices.Index(b.tags, tag)], b.children[name] = name, b.children[tag]
	delete(b.children, tag)
	for _, children := range b.children {
		if at := slices.Index(children, tag); at >= 0 {
			children[at] = name
		}
	}
	if c, ok := b.comments[tag]; ok {
		b.comments[name] = c
		delete(b.comments, tag)
	}
	b.repoint(tag, name)
	return b
}

// Unlink takes child from under parent. Both stay in the hierarchy.
func (b *Builder) Unlink(child, parent string) *Builder {
	b.require(child, parent)
	at := slices.Index(b.children[parent], child)
	if at < 0 {
		return b.fail(fmt.Errorf("%q is not directly under %q", child, parent))
	}
	b.children[parent] = slices.Delete(b.children[parent], at, at+1)
	return b
}

// Merge makes two tags one, named keep, which takes over the parents, the
// children and the labels of drop.
func (b *Builder) Merge(keep, drop string) *Builder {
	b.require(keep, drop)
	if b.err != nil || keep == drop {
		return b
	}
	b.Tag(keep, filter(b.children[drop], func(c string) bool { return c != keep })...)
	delete(b.children, drop)
	b.tags = filter(b.tags, func(tag string) bool { return tag != drop })
	for _, parent := range b.tags {
		if at := slices.Index(b.children[parent], drop); at >= 0 {
			b.children[parent] = slices.Delete(b.children[parent], at, at+1)
			if parent != keep {
				b.Tag(parent, keep)
			}
		}
	}
	b.repoint(drop, keep)
	return b
}

// repoint makes the labels of one tag name another.
func (b *Builder) repoint(from, to string) {
	for _, set := range b.tagSets {
		for i, label := range set.labels {
			if label.Tag == from {
				set.labels[i].Tag = to
			}
		}
	}
}

// Comment sets the comment at the top of the hierarchy's YAML.
func (b *Builder) Comment(text string) *Builder {
	b.header = asComment(text)
	return b
}

// CommentOn sets the text above a tag in the hierarchy's YAML.
func (b *Builder) CommentOn(tag, text string) *Builder {
	b.require(tag)
	if b.comments == nil {
		b.comments = map[string]comment{}
	}
	b.comments[tag] = comment{asComment(text), b.comments[tag].beside}
	return b
}

func asComment(text string) string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(text)) {
		lines = append(lines, "# "+line)
	}
	return tidyComment(strings.Join(lines, ""))
}

// Build checks the tags and tag-sets, and closes the hierarchy.
func (b *Builder) Build() (*Hierarchy, error) {
	for _, set := range b.tagSets {
		for _, label := range set.labels {
			b.require(label.Tag)
		}
	}
	if b.err != nil {
		return nil, b.err
	}
	own := b.clone()
	own.file, own.lines = b.file, b.lines
	h, err := closure(own)
	if err != nil {
		return nil, err
	}
	for _, set := range own.tagSets {
		h.tagSets = append(h.tagSets, newTagSet(h, set.name, set.labels))
	}
	return h, nil
}

func (b *Builder) require(tags ...string) {
	for _, tag := range tags {
		if _, ok := b.children[tag]; !ok && b.err == nil {
			b.err = b.noSuchTag(tag)
		}
	}
}

func (b *Builder) fail(err error) *Builder {
	if b.err == nil {
		b.err = err
	}
	return b
}

func (b *Builder) noSuchTag(tag string) error {
	return fmt.Errorf("the hierarchy has no tag %q%s", tag, message.DidYouMean(tag, b.tags))
}

// errorAt adds to err the place where a file names tag, if one does.
func (b *Builder) errorAt(tag string, err error) error {
	if line := b.lines[tag]; line > 0 {
		return fmt.Errorf("%s:%d: %w", b.file, line, err)
	}
	return err
}

func checkName(kind, name string) error {
	switch {
	case strings.TrimSpace(name) == "":
		return errors.New("a " + kind + " needs a name")
	case name == Other || name == FGOther:
		return fmt.Errorf("%q stands for unmarked tokens, and cannot be a %s", name, kind)
	}
	return checkText(kind, name)
}

// checkText refuses what a YAML file could not hold, or a reader could not see.
func checkText(kind, name string) error {
	switch {
	case !utf8.ValidString(name):
		return fmt.Errorf("the %s %q is not UTF-8", kind, name)
	case strings.ContainsFunc(name, isControl):
		return fmt.Errorf("the %s %q holds a control character", kind, name)
	}
	return nil
}

func isControl(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }
