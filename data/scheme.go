package data

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/message"
)

// A Scheme says what a corpus annotates, in a form that holds for any
// hierarchy. The zero Scheme suits a corpus whose labels are tags, or that has
// the name of its tag-set.
type Scheme struct {
	// TagSet names the corpus's tag-set. A hierarchy must have it, or else one of the corpus's own name.
	TagSet string `json:"tagset,omitempty"`
	// Usual names the tag-set to use if TagSet is empty and the hierarchy has it. Readers and the catalogue set it.
	Usual string `json:"usual,omitempty"`
	// Labels are annotated even if no span has them.
	Labels []string `json:"labels,omitempty"`

	// Source names the corpus that this one was first derived from, and Relabel
	// gives, for each of that corpus's labels, the label here or Other. TagSet and
	// Usual then describe the source. A label of the source's tag-set that Relabel
	// does not list stays as it is, unless Relabel maps "" to Other.
	Source  string            `json:"source,omitempty"`
	Relabel map[string]string `json:"relabel,omitempty"`
}

// unlisted is the key of Scheme.Relabel that stands for the labels it does not list.
const unlisted = ""

// TagSet returns the corpus's tag-set in h: the one that its Scheme names, else
// the one with the corpus's name, else its labels read as tags. A derived
// corpus has the tag-set of its source, relabelled as its spans were.
// A corpus that has outgrown the tag-set which it names takes the one with its own name, if there is one.
func (c *Corpus) TagSet(h *hierarchy.Hierarchy) (*hierarchy.TagSet, error) {
	t, err := c.bind(h)
	if err != nil {
		return nil, fmt.Errorf("corpus %s: %w", c.Name, err)
	}
	for _, label := range c.Labels() {
		if _, ok := t.Canonical(label); !ok {
			return nil, fmt.Errorf("corpus %s: its label %q is not in the tag-set %s%s",
				c.Name, label, t.Name(), message.DidYouMean(label, t.Labels()))
		}
	}
	return t, nil
}

func (c *Corpus) bind(h *hierarchy.Hierarchy) (*hierarchy.TagSet, error) {
	s := c.Scheme
	own, _ := h.TagSet(c.Name) // nil if h has none of that name
	if t := s.named(h); t != nil {
		t = s.relabelled(c.Name, t)
		if own == nil || !slices.ContainsFunc(c.Labels(), func(label string) bool { _, has := t.Canonical(label); return !has }) {
			return t, nil
		}
	}
	if own != nil {
		return own, nil
	}
	if s.TagSet != "" {
		return h.TagSet(s.TagSet)
	}
	if s.Relabel != nil {
		// The source's labels are read as tags. The hierarchy may lack those that were dropped.
		tags := slices.DeleteFunc(slices.Sorted(maps.Keys(s.Relabel)), func(label string) bool {
			return !h.Has(label) && s.Relabel[label] == hierarchy.Other
		})
		if t, err := h.TagSetOf(c.Name, tags...); err == nil {
			return s.relabelled(c.Name, t), nil
		}
	}
	t, err := h.TagSetOf(c.Name, c.Labels()...)
	if err != nil {
		return nil, c.suggestTagSet(h, err)
	}
	return t, nil
}

// suggestTagSet adds advice to an error, if the corpus names no tag-set but one of h has all its labels.
func (c *Corpus) suggestTagSet(h *hierarchy.Hierarchy, err error) error {
	for _, t := range h.TagSets() {
		if !slices.ContainsFunc(c.Labels(), func(label string) bool { _, has := t.Canonical(label); return !has }) {
			return message.Errorf("%v", err).Advise("the labels fit the tag-set %s, so say that with %s %[1]s", t.Name(), message.CorpusTagSet)
		}
	}
	return err
}

// named returns the tag-set of h that the Scheme names, or nil.
func (s Scheme) named(h *hierarchy.Hierarchy) *hierarchy.TagSet {
	for _, name := range []string{cmp.Or(s.TagSet, s.Usual), s.Source} {
		if t, err := h.TagSet(name); name != "" && err == nil {
			return t
		}
	}
	return nil
}

// relabelled changes the source's tag-set as the derivations changed its spans.
func (s Scheme) relabelled(name string, source *hierarchy.TagSet) *hierarchy.TagSet {
	if s.Relabel == nil {
		return source
	}
	to := map[string]string{}
	for _, label := range source.Labels() {
		to[label] = cmp.Or(s.Relabel[unlisted], label)
	}
	for _, label := range slices.Sorted(maps.Keys(s.Relabel)) {
		now := s.Relabel[label]
		to[label] = now
		// Of two labels for one tag the first decides, so it follows the one that the corpus uses.
		if first, ok := source.Canonical(label); ok && s.Relabel[first] == "" && first != hierarchy.Other {
			to[first] = now
		}
	}
	return source.Relabel(name, to)
}

// Flat returns the hierarchy that holds when none is given: equal labels are
// one tag, no tag is under another, and each corpus has a tag-set of its name.
// Use it with the corpora that [Corpus.Unbound] returns.
func Flat(corpora ...*Corpus) (*hierarchy.Hierarchy, error) {
	b := hierarchy.New()
	var names []string
	for _, c := range corpora {
		labels := c.Labels()
		for _, label := range labels {
			b.Tag(label)
		}
		if !slices.Contains(names, c.Name) {
			b.TagSet(c.Name, labels...)
			names = append(names, c.Name)
		}
	}
	return b.Build()
}

// Unbound returns the corpus with no tie to a named tag-set or to a source.
func (c *Corpus) Unbound() *Corpus {
	free := *c
	free.Scheme = Scheme{Labels: c.Labels()}
	return &free
}
