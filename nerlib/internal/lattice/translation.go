package lattice

import (
	"slices"

	"github.com/tagloom/tagloom/hierarchy"
)

// A Translation gives each fine tag of a model's hierarchy the fine tags of another that it
// covers: several where that one divides it. The nil Translation is that of a hierarchy to itself.
type Translation map[string][]string

// Translate relates two hierarchies. same gives, for some declared tags of the first, the tag of the second that means the same.
//
// A fine tag goes to the rest of its own tag there, or else of the nearest ones above it. A new tag
// that has known ones under it means no more than they do, so nothing goes to its rest.
func Translate(from, to *hierarchy.Hierarchy, same map[string]string) Translation {
	known, gathers := map[string]bool{}, map[string]bool{}
	for _, tag := range same {
		known[tag] = true
	}
	for _, tag := range slices.Backward(to.Tags()) {
		gathers[tag] = slices.ContainsFunc(to.Children(tag), func(child string) bool { return known[child] || gathers[child] })
	}
	rest := map[string][]string{} // by tag of to: its fine tags that lie under no known tag below it
	for _, tag := range slices.Backward(to.Tags()) {
		if len(to.Children(tag)) == 0 {
			rest[tag] = []string{tag}
		}
		for _, child := range to.Children(tag) {
			if empty := to.Added(child) && gathers[tag] && !known[tag]; !known[child] && !empty {
				rest[tag] = union(rest[tag], rest[child])
			}
		}
	}
	t := Translation{}
	for _, tag := range from.FineTags() {
		var lowest []string
		for _, above := range from.Above(tag) {
			if same[above] != "" && !slices.ContainsFunc(lowest, func(l string) bool { return from.Under(l, above) }) {
				lowest, t[tag] = append(lowest, above), union(t[tag], rest[same[above]])
			}
		}
		if t[tag] == nil {
			t[tag] = []string{hierarchy.FGOther}
		}
	}
	return t
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// Of returns what some fine tags cover together.
func (t Translation) Of(fine []string) (covered []string) {
	if t == nil {
		return fine
	}
	for _, tag := range fine {
		covered = append(covered, t[tag]...)
	}
	return covered
}

// OfState returns what a state covers.
func (t Translation) OfState(s State) []string {
	if s.Added {
		return s.Fine
	}
	return t.Of(s.Fine)
}

// LabelOf returns the wanted label for what has one of some fine tags of the model.
func (d *Decoder) LabelOf(fine []string) string { return d.Wanted.Label(d.translation.Of(fine)...) }

// Through returns a decoder that reads a tag-set that training never saw, whose hierarchy t leads to.
// That may give one label to states that were unrelated, and no corpus showed whether those make one span, so they do.
func (d *Decoder) Through(t Translation) *Decoder {
	through := *d
	through.translation, through.PerHead = t, slices.Clone(d.PerHead)
	for k, v := range d.PerHead {
		through.PerHead[k].Reader.Labels = through.labelsOf(v.Head)
		through.PerHead[k].Reader.Joins = func(from, to int) bool {
			return v.Reader.Joins(from, to) || v.Follows[StateOf(from)][StateOf(to)]&asInside == 0
		}
	}
	return &through
}

// Merged returns a fine tag of a wanted label that the heads find only as part of a state with
// another label, and that state. Such a label needs finer tags than the model has.
func (d *Decoder) Merged(label string) (fine string, in *State) {
	found, merged := map[string]bool{}, map[string]*State{}
	for _, v := range d.PerHead {
		for i := 1; i < len(v.States); i++ {
			for _, tag := range d.translation.OfState(v.States[i]) {
				found[tag] = found[tag] || d.Labels[v.Reader.Labels[BeginOf(i)]] == label
				if merged[tag] == nil || len(v.States[i].Fine) < len(merged[tag].Fine) {
					merged[tag] = &v.States[i]
				}
			}
		}
	}
	for _, tag := range d.Wanted.Fine(label) {
		if !found[tag] && merged[tag] != nil {
			return tag, merged[tag]
		}
	}
	return "", nil
}

// Counterparts returns which of an earlier model's heads knows most of a head's states, and for each
// of those the state there that is most like it, or Other. through leads from the earlier fine tags.
func (h *Head) Counterparts(earlier []*Head, through Translation) (head int, states []int) {
	most := -1.0
	for k, old := range earlier {
		nearest, likeness, sum := make([]int, len(h.States)), make([]float64, len(h.States)), 0.0
		for j := 1; j < len(old.States); j++ {
			was := union(through.Of(old.States[j].Fine), nil)
			for i := 1; i < len(h.States); i++ {
				either := len(union(was, h.States[i].Fine))
				if like := float64(len(was)+len(h.States[i].Fine)-either) / float64(either); like > likeness[i] {
					sum, nearest[i], likeness[i] = sum+like-likeness[i], j, like
				}
			}
		}
		if sum > most {
			most, head, states = sum, k, nearest
		}
	}
	return head, states
}
