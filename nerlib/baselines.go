package nerlib

import (
	"slices"

	"github.com/tagloom/tagloom/hierarchy"
)

// The baselines (section 3 of the paper) predict the corpora's own tags, and use
// the hierarchy only to map their output up to the tag-set that is asked for.

var otherState = state{hierarchy.Other, []string{hierarchy.FGOther}}

// concatHead has a state for every tag of any training corpus.
func concatHead(training []*hierarchy.TagSet) *head {
	states := []state{otherState}
	for _, t := range training {
		for _, label := range t.Labels() {
			at := slices.IndexFunc(states, func(s state) bool { return s.Name == t.Tag(label) })
			if at < 0 {
				at, states = len(states), append(states, state{Name: t.Tag(label)})
			}
			fine := append(states[at].Fine, t.Fine(label)...)
			slices.Sort(fine)
			states[at].Fine = slices.Compact(fine)
		}
	}
	return newHead(string(Concat), states)
}

// concatLesson takes the corpus as fully tagged: what it leaves unmarked is no
// entity, even where another corpus would have marked it.
func concatLesson(crf *head, t *hierarchy.TagSet) *lesson {
	return newLesson(0, crf, t, func(label string, s state) bool {
		return s.Name == t.Tag(label)
	})
}

// ownHead has the labels of one corpus. Indep and MTL have one for each.
func ownHead(corpus string, t *hierarchy.TagSet) *head {
	states := []state{otherState}
	for _, label := range t.Labels() {
		states = append(states, state{label, t.Fine(label)})
	}
	return newHead(corpus, states)
}

func ownLesson(index int, crf *head, t *hierarchy.TagSet) *lesson {
	return newLesson(index, crf, t, func(label string, s state) bool { return s.Name == label })
}

// layHeads gives the model its heads, for its training corpora's tag-sets.
func (m *Model) layHeads(training []*hierarchy.TagSet) {
	switch m.info.Kind {
	case Hier, HierPlus:
		m.heads = []*head{hierHead(m.hierarchy, training)}
	case Concat, MaxEnt:
		m.heads = []*head{concatHead(training)}
	default:
		for k, t := range training {
			m.heads = append(m.heads, ownHead(m.info.Corpora[k], t))
		}
	}
}

// lesson returns how training corpus k, whose tag-set is t, teaches the model.
func (m *Model) lesson(k int, t *hierarchy.TagSet) *lesson {
	switch m.info.Kind {
	case Hier, HierPlus:
		return hierLesson(m.heads[0], t)
	case Concat, MaxEnt:
		return concatLesson(m.heads[0], t)
	}
	return ownLesson(k, m.heads[k], t)
}
