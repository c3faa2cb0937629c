package nerlib

import (
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/crf"
)

// A Decoding picks one reading of a sentence.
type Decoding string

// The decodings. In Indep and MTL each head decodes for itself, and then they vote.
const (
	Viterbi Decoding = "viterbi" // the reading of the best path; for MaxEnt, of the greedy one
	Summed  Decoding = "summed"  // the best well-formed path through the marginals, summed to the tag-set asked for
)

// Decodings returns the ways to decode.
func Decodings() []Decoding { return []Decoding{Viterbi, Summed} }

// A decoder reads a model's paths in one tag-set.
type decoder struct {
	model       *Model
	wanted      *hierarchy.TagSet
	labels      []string // Other first; a crf.Span's label is an index here
	heads       []headView
	decoding    Decoding
	consolidate Consolidation
	threads     int
	temperature float64 // of a tempered one
}

// A headView is a head with its states mapped to the wanted labels.
type headView struct {
	*head
	index       int // in the model
	transitions *crf.Transitions
	reader      crf.Reader
}

// newDecoder uses the given heads, or all of them.
func (m *Model) newDecoder(wanted *hierarchy.TagSet, consolidate Consolidation, threads int, only ...int) *decoder {
	d := &decoder{model: m, wanted: wanted, labels: append([]string{hierarchy.Other}, wanted.Labels()...),
		decoding: Viterbi, consolidate: consolidate, threads: threads}
	// In Hier a span starts at a begin. The baselines never learn whether two
	// different tags are one span, so touching ones that get one label are joined.
	joins := func(from, to int) bool {
		return isInside(to) || !m.info.Kind.hierarchical() && stateOf(from) != stateOf(to)
	}
	for index, h := range m.heads {
		if len(only) > 0 && !slices.Contains(only, index) {
			continue
		}
		labels := make([]int, h.forms())
		for i := 1; i < len(h.States); i++ {
			label := slices.Index(d.labels, wanted.Label(h.States[i].Fine...))
			labels[beginOf(i)], labels[insideOf(i)] = max(0, label), max(0, label)
		}
		d.heads = append(d.heads, headView{h, index, m.transitions[index], crf.Reader{Labels: labels, Joins: joins}})
	}
	return d
}

// untaught returns the wanted labels that no state maps to.
func (d *decoder) untaught() (labels []string) {
	for i, label := range d.labels {
		if !slices.ContainsFunc(d.heads, func(h headView) bool { return slices.Contains(h.reader.Labels, i) }) {
			labels = append(labels, label)
		}
	}
	return labels
}

func (d *decoder) named(spans []crf.Span) []data.Span {
	var named []data.Span
	for _, s := range spans {
		named = append(named, data.Span{Start: s.Start, End: s.End, Label: d.labels[s.Label]})
	}
	return named
}

// A reading is what a model makes of one sentence.
type reading struct {
	*decoder
	number   int // among the sentences scanned
	sentence *data.Sentence
	heads    []headReading

	spans      []crf.Span
	collisions []int // the tokens at which heads vote for different labels

	probabilities []float64 // of the spans, once weighed
}

type headReading struct {
	emissions [][]float64
	path      []int // under Summed, each token's likeliest tag among those of its label
	spans     []crf.Span

	distribution   *crf.Distribution // once asked for
	marginals      [][]float64       // likewise; by wanted label
	ownMarginals   [][]float64       // likewise; by state
	logProbability *float64          // likewise; of what it decoded
}

func (r *reading) decode() (err error) {
	for k, view := range r.decoder.heads {
		h := &r.heads[k]
		if r.model.classifier != nil {
			h.path = r.model.searchGreedily(r.sentence, h.emissions)
		} else if h.path, err = crf.Viterbi(h.emissions, view.transitions); err != nil {
			return err
		}
		if h.spans = view.reader.Read(h.path); r.decoding == Summed {
			r.sum(k)
		}
	}
	if r.spans = r.heads[0].spans; len(r.heads) > 1 {
		r.merge()
	}
	return nil
}

// sum decodes head k through its summed marginals.
func (r *reading) sum(k int) {
	h, reader := &r.heads[k], r.decoder.heads[k].reader
	h.spans = r.distribution(k).Summed(reader)
	clear(h.path)
	for _, span := range h.spans {
		for t := span.Start; t < span.End; t++ {
			p := r.ownMarginals(k)[t]
			for state := range p {
				if form := beginOf(state); reader.Labels[form] == span.Label && (h.path[t] == 0 || p[state] > p[stateOf(h.path[t])]) {
					h.path[t] = form
				}
			}
		}
	}
}

func (r *reading) distribution(k int) *crf.Distribution {
	h := &r.heads[k]
	if h.distribution == nil {
		h.distribution, _ = crf.New(h.emissions, r.decoder.heads[k].transitions) // Viterbi has found a path
	}
	return h.distribution
}

// marginals returns head k's probability of each wanted label at each token.
func (r *reading) marginals(k int) [][]float64 {
	h := &r.heads[k]
	if h.marginals == nil {
		h.marginals = sumColumns(r.distribution(k).Marginals(), len(r.labels), func(form int) int { return r.decoder.heads[k].reader.Labels[form] })
	}
	return h.marginals
}

// ownMarginals returns head k's probability of each of its own tags at each token.
func (r *reading) ownMarginals(k int) [][]float64 {
	h := &r.heads[k]
	if h.ownMarginals == nil {
		h.ownMarginals = r.decoder.heads[k].byState(r.distribution(k).Marginals())
	}
	return h.ownMarginals
}

// sumColumns adds each column of p to the one of n columns that into names.
func sumColumns(p [][]float64, n int, into func(column int) int) [][]float64 {
	sums := make([][]float64, len(p))
	for t, row := range p {
		sums[t] = make([]float64, n)
		for column, x := range row {
			sums[t][into(column)] = min(1, sums[t][into(column)]+x)
		}
	}
	return sums
}

// weigh finds the probability of each span. Among several heads, it is the
// highest that any gives to exactly that span.
func (r *reading) weigh() {
	r.probabilities = make([]float64, len(r.spans))
	for i, span := range r.spans {
		for k, view := range r.decoder.heads {
			r.probabilities[i] = max(r.probabilities[i], r.distribution(k).SpanProbability(view.reader, span))
		}
	}
}
