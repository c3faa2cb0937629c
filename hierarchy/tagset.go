package hierarchy

import (
	"iter"
	"slices"
)

// A Label is a corpus's own name for a tag.
type Label struct {
	Name string
	Tag  string
}

func ownLabels(tags []string) []Label {
	labels := make([]Label, len(tags))
	for i, tag := range tags {
		labels[i] = Label{tag, tag}
	}
	return labels
}

// A TagSet gives every fine tag a label: that of its lowest ancestor in the
// set, or else Other. So where a set has both Location and Hospital, its
// Location leaves hospitals out.
type TagSet struct {
	h       *Hierarchy
	name    string
	entries []Label           // Relabel may repeat a name, or make it Other
	labels  []string          // the distinct labels that some fine tag takes
	labelOf map[string]string // by fine tag
}

func newTagSet(h *Hierarchy, name string, entries []Label) *TagSet {
	t := &TagSet{h: h, name: name, entries: entries, labelOf: map[string]string{}}
	taken := map[string]bool{}
	for _, fine := range h.fine {
		t.labelOf[fine] = t.lowestLabel([]string{fine})
		taken[t.labelOf[fine]] = true
	}
	for _, e := range entries {
		if e.Name != Other && taken[e.Name] && !slices.Contains(t.labels, e.Name) {
			t.labels = append(t.labels, e.Name)
		}
	}
	return t
}

// lowest returns the entries above all the tags that have no such entry under them.
func (t *TagSet) lowest(tags []string) []Label {
	below := func(a, b Label) bool { return a.Tag != b.Tag && t.h.Under(a.Tag, b.Tag) }
	var lowest []Label
	for _, e := range t.entries {
		if t.h.allUnder(tags, e.Tag) && !slices.ContainsFunc(lowest, func(l Label) bool { return below(l, e) }) {
			lowest = append(slices.DeleteFunc(lowest, func(l Label) bool { return below(e, l) }), e)
		}
	}
	return lowest
}

func (t *TagSet) lowestLabel(tags []string) string {
	if lowest := t.lowest(tags); len(lowest) > 0 {
		return lowest[0].Name
	}
	return Other
}

// Name returns the tag-set's name.
func (t *TagSet) Name() string { return t.name }

// Labels returns the tag-set's labels, without Other.
func (t *TagSet) Labels() []string { return slices.Clone(t.labels) }

// Label returns the label for a token known to have one of the given fine
// tags: the label that they share, else the lowest above them all, else Other.
func (t *TagSet) Label(fine ...string) string {
	if len(fine) == 0 {
		return Other
	}
	shared, ok := t.labelOf[fine[0]]
	if ok && !slices.ContainsFunc(fine, func(f string) bool { return t.labelOf[f] != shared }) {
		return shared
	}
	return t.lowestLabel(fine)
}

// Fine returns the fine tags that a label, or Other, stands for.
func (t *TagSet) Fine(label string) []string {
	label, _ = t.Canonical(label)
	return filter(t.h.fine, func(f string) bool { return t.labelOf[f] == label })
}

// Canonical returns label as results spell it, and whether the tag-set has it.
// That is label itself, unless an earlier label names the same tag.
func (t *TagSet) Canonical(label string) (string, bool) {
	if label == Other || slices.Contains(t.labels, label) {
		return label, true
	}
	for _, e := range t.entries {
		if e.Name == label {
			return t.lowestLabel([]string{e.Tag}), true
		}
	}
	return "", false
}

// Tag returns the hierarchy's name for a label: the lowest tag above all that
// the label marks. It returns label itself if there is none.
func (t *TagSet) Tag(label string) string {
	var tags []string
	for _, e := range t.entries {
		if e.Name == label && label != Other {
			tags = append(tags, e.Tag)
		}
	}
	if above := t.h.Above(tags...); len(tags) > 0 && len(above) > 0 {
		return above[0]
	}
	return label
}

// AgreeWith yields every sequence of fine tags that agrees with the labels y:
// those whose i-th tag is in Fine(y[i]). Their number grows exponentially with
// the length of y, so this is for study; training sums over them in a lattice.
func (t *TagSet) AgreeWith(y []string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		if len(y) == 0 {
			yield(nil)
			return
		}
		last := t.Fine(y[len(y)-1])
		for before := range t.AgreeWith(y[:len(y)-1]) {
			for _, fine := range last {
				if !yield(append(slices.Clip(before), fine)) {
					return
				}
			}
		}
	}
}

// Rivals returns the labels that lose a fine tag to the one that Label gives:
// they too lie above it, with no label in between, but come later in the set.
func (t *TagSet) Rivals(fine string) []string {
	var rivals []string
	lowest := t.lowest([]string{fine})
	for _, e := range lowest {
		if e.Tag != lowest[0].Tag && e.Name != lowest[0].Name && e.Name != Other && !slices.Contains(rivals, e.Name) {
			rivals = append(rivals, e.Name)
		}
	}
	return rivals
}

// Relabel returns the tag-set in which each key of to is replaced by its value.
// A label made Other gives its fine tags to Other, not to a label above it.
func (t *TagSet) Relabel(name string, to map[string]string) *TagSet {
	entries := slices.Clone(t.entries)
	for i, e := range entries {
		if label, ok := to[e.Name]; ok {
			entries[i].Name = label
		}
	}
	return newTagSet(t.h, name, entries)
}

// Union returns the tag-set that has every label of the given sets, each under
// the hierarchy's name for it.
func (h *Hierarchy) Union(name string, sets ...*TagSet) *TagSet {
	var own, merged []Label // merged: the labels that span tags with no common ancestor
	for _, t := range sets {
		for _, e := range t.entries {
			if e.Name == Other {
				continue
			}
			tag := t.Tag(e.Name)
			if !h.Under(e.Tag, tag) {
				merged = append(merged, Label{tag, e.Tag})
			} else if !slices.Contains(own, Label{tag, tag}) {
				own = append(own, Label{tag, tag})
			}
		}
	}
	return newTagSet(h, name, append(own, merged...))
}
