package lattice

import (
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/crf"
)

// A Decoder reads a model's paths in one tag-set.
type Decoder struct {
	Wanted  *hierarchy.TagSet
	Labels  []string      // Other first; a crf.Span's label is an index here
	PerHead []HeadDecoder // of the heads that it reads

	Summed      bool // decode through the marginals summed to the tag-set, and not by the best path
	Consolidate Consolidation
	Seed        int64    // of ByRandom
	BackOff     *BackOff // or nil; see BackingOff
	temperature float64  // of a tempered one
	translation Translation
	narrow      *Decoder // of a widened one
	outermost   bool     // see Outermost
}

// A HeadDecoder is a head with its forms mapped to the wanted labels.
type HeadDecoder struct {
	*Head
	Index       int // in the model
	Transitions *crf.Transitions
	Reader      crf.Reader
	Inner       []*crf.Transitions // of a nested model's CRFs for inner entities, by depth
}

// change replaces the transitions of each of the head's CRFs.
func (h *HeadDecoder) change(with func(*crf.Transitions) *crf.Transitions) {
	h.Transitions, h.Inner = with(h.Transitions), slices.Clone(h.Inner)
	for depth, inner := range h.Inner {
		h.Inner[depth] = with(inner)
	}
}

// NewDecoder reads all of a model's heads by their best paths, and consolidates by marginal.
// The transitions are by head, and then those of any inner CRFs.
func NewDecoder(layout Layout, heads []*Head, transitions []*crf.Transitions, wanted *hierarchy.TagSet) *Decoder {
	d := &Decoder{Wanted: wanted, Labels: append([]string{hierarchy.Other}, wanted.Labels()...), Consolidate: ByMarginal}
	for index, h := range heads {
		reader := crf.Reader{Labels: d.labelsOf(h), Joins: layout.joins}
		d.PerHead = append(d.PerHead, HeadDecoder{h, index, transitions[index], reader, transitions[len(heads):]})
	}
	return d
}

// labelsOf returns the wanted label of each of a head's forms.
func (d *Decoder) labelsOf(h *Head) []int {
	labels := make([]int, h.Forms())
	for i := 1; i < len(h.States); i++ {
		label := max(0, slices.Index(d.Labels, d.Wanted.Label(d.translation.OfState(h.States[i])...)))
		labels[BeginOf(i)], labels[InsideOf(i)] = label, label
	}
	return labels
}

// Name returns that of a span's label.
func (d *Decoder) Name(label int) string {
	if d.BackOff != nil {
		return d.BackOff.Answers[label].Name
	}
	return d.Labels[label]
}

// Names returns all that a span's label may have: the wanted labels, and any that backing off adds.
func (d *Decoder) Names() []string {
	names := slices.Clone(d.Labels)
	for d.BackOff != nil && len(names) < len(d.BackOff.Answers) {
		names = append(names, d.Name(len(names)))
	}
	return names
}

// Only returns a decoder that reads some heads alone, in the order given.
func (d *Decoder) Only(heads ...int) *Decoder {
	some := *d
	some.PerHead = nil
	for _, head := range heads {
		some.PerHead = append(some.PerHead, d.PerHead[head])
	}
	return &some
}

// Unpredicted returns the wanted labels that no state maps to.
func (d *Decoder) Unpredicted() (labels []string) {
	for i, label := range d.Labels {
		if !slices.ContainsFunc(d.PerHead, func(v HeadDecoder) bool { return slices.Contains(v.Reader.Labels, i) }) {
			labels = append(labels, label)
		}
	}
	return labels
}

// Named returns spans with the names of their labels.
func (d *Decoder) Named(spans []crf.Span) (named []data.Span) {
	for _, s := range spans {
		named = append(named, data.Span{Start: s.Start, End: s.End, Label: d.Name(s.Label)})
	}
	return named
}

// Tempered returns a decoder that divides every score by a temperature. Above 1
// that makes the model less sure, and the order of the paths stays as it is.
func (d *Decoder) Tempered(temperature float64) *Decoder {
	if temperature == 1 {
		return d
	}
	warm := *d
	warm.temperature, warm.PerHead = temperature, slices.Clone(d.PerHead)
	for k, v := range d.PerHead {
		warm.PerHead[k].change(func(cold *crf.Transitions) *crf.Transitions {
			return crf.NewTransitions(v.Forms(), func(from, to int) float64 { return cold.Score(from, to) / temperature })
		})
	}
	return &warm
}
