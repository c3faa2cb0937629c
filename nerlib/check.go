package nerlib

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/nerlib/internal/gold"
	"github.com/tagloom/tagloom/nerlib/internal/plan"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// A Check is what can be said of a hierarchy and some corpora before any training.
type Check struct {
	Hidden        []HiddenTag    `json:"hidden"`       // under the corpora's labels
	Unmarked      []CorpusTags   `json:"unmarked"`     // tags that other corpora mark, and this one leaves as Other
	Unsupervised  []string       `json:"unsupervised"` // tags that no model of these corpora could predict
	Unknown       []CorpusTags   `json:"unknown"`      // labels that the hierarchy lacks; the rest is checked without them
	Disagreements []Disagreement `json:"disagreements"`
}

// A HiddenTag is one that a corpus has under one of its labels without marking it.
type HiddenTag struct {
	Corpus string  `json:"corpus"`
	Tag    string  `json:"tag"`
	Label  string  `json:"label"`
	Share  float64 `json:"share"` // of the label's mentions, estimated from the names that the corpora have in common
	Home   float64 `json:"home"`  // the same share where the tag is marked
	// Rough means that Share is little more than Home: too few names recur, or the tag marks parts of a mention.
	Rough bool `json:"rough"`
	// Swallows means that Hier would give the tag to most of the label's mentions in such text. HierPlus would not.
	Swallows bool `json:"swallows"`
}

// CorpusTags are some tags or labels, of one corpus.
type CorpusTags struct {
	Corpus string   `json:"corpus"`
	Tags   []string `json:"tags"`
}

// A Disagreement is a pair of labels that the hierarchy keeps apart, and that two corpora give to the same texts.
type Disagreement struct {
	Corpora  [2]string `json:"corpora"`
	Labels   [2]string `json:"labels"`
	Texts    int       `json:"texts"`    // that mostly have the one label in the one corpus, and the other in the other
	Examples []string  `json:"examples"` // the commonest
}

// CheckHierarchy looks at the text that [Train] would learn from, and trains nothing.
func CheckHierarchy(h *hierarchy.Hierarchy, corpora ...*data.Corpus) (*Check, error) {
	if h == nil || len(corpora) == 0 {
		return nil, errors.New("a check needs a hierarchy and at least one corpus")
	}
	check := &Check{[]HiddenTag{}, []CorpusTags{}, []string{}, []CorpusTags{}, []Disagreement{}}
	var sources []plan.Source
	var tagSets []*hierarchy.TagSet
	for _, c := range corpora {
		known, t, err := check.withoutUnknown(h, c)
		if err := cmp.Or(err, gold.Check(c)); err != nil {
			return nil, err
		}
		train, err := gold.Split(known, data.Train)
		if err != nil {
			train = known
		}
		sources, tagSets = append(sources, plan.Source{Whole: c, Train: train}), append(tagSets, t)
	}
	heads := lattice.Fine.Heads(h, nil, tagSets)
	for k := range sources {
		sources[k].Supervision = lattice.Fine.Supervision(heads, k, tagSets[k])
	}
	for k, c := range plan.Unannotated(h, heads[0], sources) {
		for _, s := range c.Shares() {
			tag := HiddenTag{corpora[k].String(), s.Tag, s.Label, s.Here, s.InSource, !s.Firm || s.Parts, s.IsOverused()}
			check.Hidden = append(check.Hidden, tag)
		}
	}
	for k, c := range sources {
		var unmarked []string
		for _, state := range heads[0].States[1:] {
			if c.TagSet.Label(state.Fine...) == hierarchy.Other {
				unmarked = append(unmarked, state.Name)
			}
		}
		if unmarked != nil {
			check.Unmarked = append(check.Unmarked, CorpusTags{c.Whole.String(), unmarked})
		}
		for _, other := range sources[k+1:] {
			check.Disagreements = append(check.Disagreements, disagreements(c, other)...)
		}
	}
	slices.SortStableFunc(check.Disagreements, func(a, b Disagreement) int { return b.Texts - a.Texts })
	check.findUnsupervised(h, sources)
	return check, nil
}

// withoutUnknown notes the labels of a corpus that the hierarchy lacks, and returns the corpus without them.
func (check *Check) withoutUnknown(h *hierarchy.Hierarchy, c *data.Corpus) (*data.Corpus, *hierarchy.TagSet, error) {
	t, err := c.TagSet(h)
	if err == nil {
		return c, t, nil
	}
	bare := func(labels ...string) *data.Corpus {
		only := &data.Corpus{Name: c.Name, Scheme: c.Scheme}
		only.Scheme.Labels = labels
		return only
	}
	var known, unknown []string
	to := map[string]string{}
	for _, label := range c.Labels() {
		to[label] = label
		if _, err := bare(label).TagSet(h); err != nil {
			to[label], unknown = hierarchy.Other, append(unknown, label)
		} else {
			known = append(known, label)
		}
	}
	if _, errTagSet := bare(known...).TagSet(h); unknown == nil || errTagSet != nil {
		return nil, nil, err
	}
	check.Unknown = append(check.Unknown, CorpusTags{c.String(), unknown})
	t, err = bare(known...).TagSet(h)
	return c.Relabel(to), t, err
}

// findUnsupervised lists the tags that no corpus has a mention of, nor of a tag under them.
func (check *Check) findUnsupervised(h *hierarchy.Hierarchy, sources []plan.Source) {
	marked := map[string]bool{}
	for _, c := range sources {
		for label, count := range c.Train.Stats().Tags {
			canonical, _ := c.TagSet.Canonical(label)
			for _, tag := range h.Above(c.TagSet.Tag(canonical)) {
				marked[tag] = marked[tag] || count > 0
			}
		}
	}
	for _, tag := range h.Tags() {
		if !marked[tag] && !h.Added(tag) {
			check.Unsupervised = append(check.Unsupervised, tag)
		}
	}
}

// A usage is the label that a text mostly has in a corpus, and its mentions with that label.
type usage struct {
	label, spelling string
	mentions        int
}

// usages returns that of each entity's text, in lower case.
func usages(c plan.Source) map[string]usage {
	counts, usual := map[[2]string]int{}, map[string]usage{}
	for _, s := range c.Train.Sentences() {
		words := s.Words()
		for _, span := range s.Spans {
			spelling := strings.Join(words[span.Start:span.End], " ")
			label, _ := c.TagSet.Canonical(span.Label)
			key := [2]string{strings.ToLower(spelling), label}
			counts[key]++
			if counts[key] > usual[key[0]].mentions {
				usual[key[0]] = usage{label, spelling, counts[key]}
			}
		}
	}
	return usual
}

func disagreements(a, b plan.Source) (all []Disagreement) {
	const fewest, shown = 2, 3 // one text is more likely an ambiguous name than a difference of guidelines
	inA, inB := usages(a), usages(b)
	texts := slices.SortedFunc(maps.Keys(inA), func(x, y string) int {
		return cmp.Or(inA[y].mentions+inB[y].mentions-inA[x].mentions-inB[x].mentions, cmp.Compare(x, y))
	})
	for _, text := range texts {
		labels := [2]string{inA[text].label, inB[text].label}
		allowedByB := func(fine string) bool { return b.TagSet.Label(fine) == labels[1] }
		if labels[1] == "" || slices.ContainsFunc(a.TagSet.Fine(labels[0]), allowedByB) {
			continue
		}
		at := slices.IndexFunc(all, func(d Disagreement) bool { return d.Labels == labels })
		if at < 0 {
			at, all = len(all), append(all, Disagreement{Corpora: [2]string{a.Whole.String(), b.Whole.String()}, Labels: labels})
		}
		all[at].Texts++
		if all[at].Texts <= shown {
			all[at].Examples = append(all[at].Examples, inA[text].spelling)
		}
	}
	return slices.DeleteFunc(all, func(d Disagreement) bool { return d.Texts < fewest })
}
