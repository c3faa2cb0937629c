package hierarchy

import (
	"iter"
	"math/big"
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
	entries []Label             // Relabel may repeat a name, or make it Other
	labels  []string            // the distinct labels that some fine tag takes
	labelOf map[string]string   // by fine tag
	fineOf  map[string][]string // by label
	tied    map[string]bool     // the fine tags with several lowest entries
}

func newTagSet(h *Hierarchy, name string, entries []Label) *TagSet {
	t := &TagSet{h: h, name: name, entries: entries,
		labelOf: make(map[string]string, len(h.fine)), fineOf: map[string][]string{}, tied: map[string]bool{}}
	lowest := t.lowestOfEach()
	for _, fine := range h.fine {
		label, found := Other, lowest[h.place[fine]]
		if len(found) > 0 {
			label = entries[slices.Min(found)].Name
		}
		if len(found) > 1 {
			t.tied[fine] = true
		}
		t.labelOf[fine], t.fineOf[label] = label, append(t.fineOf[label], fine)
	}
	listed := map[string]bool{Other: true}
	for _, e := range entries {
		if t.fineOf[e.Name] != nil && !listed[e.Name] {
			t.labels, listed[e.Name] = append(t.labels, e.Name), true
		}
	}
	return t
}

// lowestOfEach is lowest for every single tag, in one pass from the roots down.
// It goes by the tags' places, and gives the index of the first entry of each lowest tag.
func (t *TagSet) lowestOfEach() [][]int {
	h := t.h
	lowest, places := make([][]int, len(h.tags)), make([]int, len(t.entries))
	for i, e := range slices.Backward(t.entries) {
		if place, ok := h.place[e.Tag]; ok {
			lowest[place], places[i] = []int{i}, place
		}
	}
	seen := make([]int, len(t.entries)) // the last place that visited each entry, plus 1
	for place, parents := range h.parentPlaces {
		switch {
		case lowest[place] != nil:
		case len(parents) == 1:
			lowest[place] = lowest[parents[0]]
		case len(parents) > 1:
			var above big.Int // the places strictly above one of the parents' entries
			for _, parent := range parents {
				for _, i := range lowest[parent] {
					if seen[i] <= place {
						seen[i], lowest[place] = place+1, append(lowest[place], i)
						above.Or(&above, &h.above[places[i]])
					}
				}
			}
			lowest[place] = slices.DeleteFunc(lowest[place], func(i int) bool { return above.Bit(places[i]) == 1 })
		}
	}
	return lowest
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
	return slices.Clone(t.fineOf[label])
}

// Canonical returns label as results spell it, and whether the tag-set has it.
// That is label itself, unless an earlier label names the same tag.
func (t *TagSet) Canonical(label string) (string, bool) {
	if label == Other || t.fineOf[label] != nil {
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
	if len(tags) == 1 && t.h.Has(tags[0]) {
		return tags[0]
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

// Rivals returns the labels that tie with the one that Label gives for a fine tag:
// they too lie above it, with no label in between, but come later in the set.
func (t *TagSet) Rivals(fine string) []string {
	if _, isFine := t.labelOf[fine]; isFine && !t.tied[fine] {
		return nil
	}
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

// CompletedBy returns the tag-set with those of another's labels added that it has no label for.
func (t *TagSet) CompletedBy(other *TagSet) *TagSet {
	entries := slices.DeleteFunc(slices.Clone(t.entries), func(e Label) bool { return e.Name == Other })
	own := newTagSet(t.h, t.name, slices.Clone(entries))
	for _, e := range other.entries {
		if own.Label(other.Fine(e.Name)...) == Other {
			entries = append(entries, e)
		}
	}
	return newTagSet(t.h, t.name, entries)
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
