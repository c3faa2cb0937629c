package data

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/partial"
)

// A Derivation says how to make one corpus from another. A field left zero does
// nothing. Without and Only choose the labels that stay; To, else Merge, else
// Only names them; and then documents are chosen, in the order of the fields.
type Derivation struct {
	// Hierarchy relates the labels. Without one, each stands alone.
	Hierarchy *hierarchy.Hierarchy

	// Each tag in Without, Only and Merge is a tag of the hierarchy or a label of
	// the corpus, and takes in everything under it.
	Without []string // stop annotating these
	Only    []string // annotate these alone, each as one label
	Merge   []string // read all under each of these as one label, and keep the rest

	To *hierarchy.TagSet // relabel in this tag-set of Hierarchy

	Domain      string     // keep the documents of this domain
	Part, Parts int        // divide each split into Parts disjoint parts, and keep one, counted from 1
	Sample      float64    // keep this share of each split, from 0 to 1
	Resplit     [3]float64 // reassign all documents to train, dev and test, in these proportions
	Hide        float64    // forget this share of each split's entities, and make every unmarked token unknown
	Seed        int64      // for Sample, Resplit and Hide
}

// Derive makes a new corpus from c. Its spans and its tag-set change together,
// so a model trained on it knows what it no longer annotates.
func (c *Corpus) Derive(name string, d Derivation) (*Corpus, error) {
	if d.To != nil && len(d.Merge) > 0 {
		return nil, errors.New("merging tags and relabelling in another tag-set both name the labels; do one, and derive again for the other")
	}
	c = c.asSource(d.Hierarchy)
	derived, err := c.relabel(d)
	if err == nil {
		derived, err = derived.subset(d)
	}
	if err == nil && d.Hide != 0 {
		derived, err = derived.hide(d.Hide, d.Seed)
	}
	if err != nil {
		return nil, err
	}
	derived.Scheme.Source = cmp.Or(c.Scheme.Source, c.Name)
	derived.Name, derived.Selected = name, ""
	return derived, nil
}

// asSource forgets what c was derived from, if h knows c only by its own name.
// What is derived from c then finds that tag-set too.
func (c *Corpus) asSource(h *hierarchy.Hierarchy) *Corpus {
	if h == nil || c.Scheme.Source == "" || c.Scheme.named(h) != nil {
		return c
	}
	if _, err := h.TagSet(c.Name); err != nil {
		return c
	}
	source := c.Unbound()
	if c.Scheme.Relabel == nil { // it still has the labels of these
		source.Scheme.TagSet, source.Scheme.Usual = c.Scheme.TagSet, c.Scheme.Usual
	}
	return source
}

func (c *Corpus) relabel(d Derivation) (*Corpus, error) {
	if len(d.Without)+len(d.Only)+len(d.Merge) == 0 && d.To == nil {
		return c.with(c.Documents), nil
	}
	h, bound := d.Hierarchy, c
	if h == nil {
		if d.To != nil {
			return nil, errors.New("relabelling in another tag-set needs a hierarchy")
		}
		var err error
		if h, err = Flat(c); err != nil {
			return nil, err
		}
		bound = c.Unbound()
	}
	from, err := bound.TagSet(h)
	if err != nil {
		return nil, err
	}
	var under [3]map[string]string
	for i, tags := range [][]string{d.Without, d.Only, d.Merge} {
		if under[i], err = labelsUnder(h, from, tags); err != nil {
			return nil, fmt.Errorf("corpus %s: %w", c.Name, err)
		}
	}
	without, only, merge := under[0], under[1], under[2]

	to := map[string]string{}
	for _, label := range append(from.Labels(), c.Labels()...) {
		canonical, _ := from.Canonical(label)
		switch {
		case without[canonical] != "", len(only) > 0 && only[canonical] == "":
			to[label] = hierarchy.Other
		case d.To != nil:
			to[label] = d.To.Label(from.Fine(label)...)
		default:
			to[label] = cmp.Or(merge[canonical], only[canonical], label)
		}
	}
	if len(only) > 0 { // another hierarchy may know labels of the corpus that none of its spans has
		to[unlisted] = hierarchy.Other
	}
	return c.Relabel(to), nil
}

// labelsUnder maps each label of t that lies under one of the named tags to the lowest such name.
func labelsUnder(h *hierarchy.Hierarchy, t *hierarchy.TagSet, names []string) (map[string]string, error) {
	under, lowest := map[string]string{}, map[string]string{}
	for _, name := range names {
		tag, found := t.Tag(name), false
		if !h.Has(tag) && !slices.Contains(t.Labels(), name) {
			known := slices.DeleteFunc(append(t.Labels(), h.Tags()...), h.Added)
			slices.Sort(known)
			return nil, fmt.Errorf("there is no label or tag %q%s", name, message.DidYouMean(name, slices.Compact(known)))
		}
		for _, label := range t.Labels() {
			if label != name && !h.Under(t.Tag(label), tag) {
				continue
			}
			found = true
			if under[label] == "" || h.Under(tag, lowest[label]) {
				under[label], lowest[label] = name, tag
			}
		}
		if !found {
			return nil, fmt.Errorf("none of its labels is %q or lies under it%s", name, message.DidYouMean(name, t.Labels()))
		}
	}
	return under, nil
}

// Relabel returns the corpus with each key of to replaced by its value, in its
// spans and in its Scheme. Spans made Other go. Touching spans of different
// labels that get one label become one span, as a First Name and a Last Name
// make one Name. An entity inside one that goes becomes an outermost one.
func (c *Corpus) Relabel(to map[string]string) *Corpus {
	rename := func(label string) string { return cmp.Or(to[label], label) }
	out := c.Edit(func(s *Sentence) { s.relabel(rename) })
	out.Scheme.Labels, out.Scheme.Relabel = nil, map[string]string{}
	for source, label := range c.Scheme.Relabel {
		out.Scheme.Relabel[source] = rename(label)
	}
	// A label that no earlier relabelling read or made is the source's own.
	labels, made := c.Labels(), slices.Collect(maps.Values(c.Scheme.Relabel))
	for _, label := range slices.AppendSeq(slices.Clone(labels), maps.Keys(to)) {
		if c.Scheme.Relabel[label] == "" && !slices.Contains(made, label) {
			out.Scheme.Relabel[label] = rename(label)
		}
	}
	for _, label := range labels {
		if label := rename(label); label != hierarchy.Other && !slices.Contains(out.Scheme.Labels, label) {
			out.Scheme.Labels = append(out.Scheme.Labels, label)
		}
	}
	return out
}

func (s *Sentence) relabel(rename func(string) string) {
	adjacent := func(end, start int) bool { return end == start }
	s.Partial = relabelPartial(s.Partial, rename)
	if s.Marks != nil {
		s.Marks = relabelledLayers(s.Marks, rename, func(end, start int) bool { return strings.TrimFunc(s.Text[end:start], blank) == "" })
	}
	if len(s.Nested) == 0 {
		s.Spans = relabelled(s.Spans, rename, adjacent)
	} else {
		coarse := slices.DeleteFunc(slices.Clone(s.Nested), func(span Span) bool { return !partial.Is(span.Label) })
		s.SetMentions(slices.Concat(s.Partial, relabelledLayers(s.Mentions(), rename, adjacent), relabelPartial(coarse, rename)))
	}
	var kept []Discontinuous
	for _, parts := range s.Discontinuous {
		if parts := relabelled(parts, rename, adjacent); parts != nil {
			kept = append(kept, parts)
		}
	}
	s.Discontinuous = kept
}

func relabelled[S Span | Mark](spans []S, rename func(string) string, touch func(end, start int) bool) (out []S) {
	var last Span
	for i, s := range spans {
		span := Span(s)
		switch label := rename(span.Label); {
		case label == hierarchy.Other:
		case i > 0 && last.Label != span.Label && rename(last.Label) == label && touch(last.End, span.Start):
			out[len(out)-1] = S(Span{Span(out[len(out)-1]).Start, span.End, label})
		default:
			out = append(out, S(Span{span.Start, span.End, label}))
		}
		last = span
	}
	return out
}
