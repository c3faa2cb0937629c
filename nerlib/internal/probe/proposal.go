package probe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/message"

	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/overlap"
)

const proposalHeader = `Suggested from how the labels overlap in %s.
Models found this and may be wrong, so read it before you train on it.
Under "tags", each tag lists its children. Under "tagsets", each corpus maps its labels to tags.
Support, from 0 to 1, is how much of the first label both corpora show to be the second.`

// A proposal puts what a study has found into words and into a hierarchy.
type proposal struct {
	samples []sample
	study   *overlap.Study
	*overlap.Order
}

func (p proposal) label(l overlap.Label) string { return p.samples[l.Corpus].labels[l.Index] }
func (p proposal) ref(l overlap.Label) string   { return p.samples[l.Corpus].Name + "/" + p.label(l) }

// isCatchAll reports whether other labels of l's corpus lie under it.
func (p proposal) isCatchAll(l overlap.Label) bool {
	return slices.ContainsFunc(p.Labels, func(x overlap.Label) bool { return x != l && x.Corpus == l.Corpus && p.Within(x, l) })
}

// first returns the label that stands for all that are the same as l: if there is one, a label for the whole of their tag.
func (p proposal) first(l overlap.Label) overlap.Label {
	same := slices.DeleteFunc(slices.Clone(p.Labels), func(x overlap.Label) bool { return !p.Within(x, l) || !p.Within(l, x) })
	return same[max(0, slices.IndexFunc(same, func(x overlap.Label) bool { return !p.isCatchAll(x) }))]
}

func (p proposal) fill(s *Suggestion) (err error) {
	// A label that the text never uses stands alone, but its corpus's tag-set needs it.
	for i := range p.samples {
		w := &p.samples[i]
		for _, label := range w.Labels() {
			if !slices.Contains(w.labels, label) {
				p.Labels, w.labels = append(p.Labels, overlap.Label{Corpus: i, Index: len(w.labels)}), append(w.labels, label)
			}
		}
	}
	tags, related, evidence := p.tagNames(), map[overlap.Label]bool{}, map[string][]string{}
	for _, b := range p.Labels {
		for _, a := range p.Labels {
			if r, ok := p.relation(a, b); ok {
				s.Relations, related[a], related[b] = append(s.Relations, r), true, true
				if !r.Implied {
					evidence[tags[b]] = append(evidence[tags[b]], r.sentence())
				}
			}
		}
	}
	for _, offer := range p.Offers {
		r := p.evidence(offer.A, offer.B)
		if offer.Same {
			r.Kind = Same
		}
		s.Offered = append(s.Offered, r)
	}

	builder := hierarchy.New().Comment(fmt.Sprintf(proposalHeader, strings.Join(s.Corpora, ", ")))
	tagSets := make([][]hierarchy.Label, len(p.samples))
	for _, l := range p.Labels {
		tagSets[l.Corpus] = append(tagSets[l.Corpus], hierarchy.Label{Name: p.label(l), Tag: tags[l]})
		if !related[l] {
			s.Unrelated = append(s.Unrelated, p.ref(l))
		} else if p.first(l) == l {
			builder.Tag(tags[l]).CommentOn(tags[l], strings.Join(evidence[tags[l]], "\n"))
			for _, child := range p.children(l) {
				builder.Tag(tags[l], tags[child])
			}
		}
	}
	note := "The rest showed no clear relation to the labels of other corpora."
	for _, l := range p.Labels {
		if !related[l] {
			builder.Tag(tags[l]).CommentOn(tags[l], note)
			note = ""
		}
	}
	for i, w := range p.samples {
		builder.Labels(w.Name, tagSets[i]...)
	}
	if s.Hierarchy, err = builder.Build(); err != nil {
		return err
	}
	for _, w := range p.samples {
		for _, other := range p.samples {
			if named := w.Scheme; other.Name != w.Name && slices.Contains([]string{named.TagSet, named.Usual, named.Source}, other.Name) {
				s.Warnings = append(s.Warnings, message.Textf("%s takes its tag-set from %s, so training relates their labels by that, "+
					"whatever is suggested here", w.Name, other.Name))
			}
		}
	}
	return nil
}

// relation returns how a relates to b. Of two labels that are the same, the narrower comes first.
func (p proposal) relation(a, b overlap.Label) (Relation, bool) {
	if a.Corpus == b.Corpus || !p.Within(a, b) {
		return Relation{}, false
	}
	r := p.evidence(a, b)
	r.Implied, r.RunnerUp = !p.Direct(a, b), p.RunnerUp(a, b)
	if !p.Within(b, a) {
		return r, true
	}
	r.Kind, r.CatchAll = Same, p.isCatchAll(a) || p.isCatchAll(b)
	return r, r.Support > r.Converse || r.Support == r.Converse && a.Corpus < b.Corpus
}

// evidence returns the relation of a under b, with what speaks for it.
func (p proposal) evidence(a, b overlap.Label) Relation {
	e := p.study.Evidence(a, b)
	return Relation{A: p.ref(a), B: p.ref(b), Kind: Under, Support: e.Support, Converse: p.study.Evidence(b, a).Support,
		Gold: Overlap(e.Own), Tagged: Overlap(e.Other), Examples: e.Examples}
}

func (r Relation) sentence() string {
	if r.RunnerUp {
		return fmt.Sprintf("%s is guessed to be under %s, which is both models' second choice for it", r.A, r.B)
	}
	verb := map[RelationKind]string{Same: "the same as", Under: "under"}[r.Kind]
	if r.CatchAll {
		verb = "guessed to be the same as"
	}
	return fmt.Sprintf("%s is %s %s: support %.2f, converse %.2f; %d of %d gold and %d of %d tagged mentions",
		r.A, verb, r.B, r.Support, r.Converse, r.Gold.Shared, r.Gold.Mentions, r.Tagged.Shared, r.Tagged.Mentions)
}

// children returns the labels directly under a parent, one for each tag.
func (p proposal) children(parent overlap.Label) []overlap.Label {
	below := slices.DeleteFunc(slices.Clone(p.Labels), func(l overlap.Label) bool {
		return !p.Within(l, parent) || p.Within(parent, l) || p.first(l) != l
	})
	return slices.DeleteFunc(slices.Clone(below), func(l overlap.Label) bool {
		return slices.ContainsFunc(below, func(between overlap.Label) bool { return between != l && p.Within(l, between) })
	})
}

// tagNames names each tag after its first label, with the corpus too where that spelling has two meanings.
func (p proposal) tagNames() map[overlap.Label]string {
	meanings := map[string][]overlap.Label{}
	for _, l := range p.Labels {
		if first := p.first(l); !slices.Contains(meanings[p.label(l)], first) {
			meanings[p.label(l)] = append(meanings[p.label(l)], first)
		}
	}
	const rest = "-Other" // the closure takes a tag's name with this too
	names, taken := map[overlap.Label]string{}, map[string]bool{hierarchy.FGOther: true}
	for _, l := range p.Labels {
		if p.first(l) != l {
			continue
		}
		name := p.label(l)
		if len(meanings[name]) > 1 {
			name = p.ref(l)
		}
		for n := 2; taken[name] || taken[name+rest]; n++ {
			name = fmt.Sprintf("%s-%d", p.ref(l), n)
		}
		names[l], taken[name], taken[name+rest] = name, true, true
	}
	for _, l := range p.Labels {
		names[l] = names[p.first(l)]
	}
	return names
}
