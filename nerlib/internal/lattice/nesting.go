package lattice

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/fastcrf"
)

// A nested model has a CRF for each depth, all with the states of its one head. The first labels the sentence, and each
// later one labels the tokens of each entity that the one before it found. The probability of a tree of entities is the
// product of those of its CRFs' label sequences. A CRF that only repeats the entity which it runs in has found nothing new.

const (
	// negligible is the probability below which an entity is not searched for inner ones, when a mention's probability is summed.
	negligible = 0.002
	// likely is the probability from which an inner mention is an answer. F1 is highest with a threshold of half that F1
	// (Lipton, Elkan and Naryanaswamy 2014), and nested corpora reach about 0.7.
	likely = 0.35
)

// A branch is the CRF of one depth, run inside one entity of the depth above.
type branch struct {
	*Prediction          // of the entity's tokens alone
	parent      crf.Span // in the whole sentence
	weight      float64  // the probability that the depth above has that entity
}

// Outermost returns a decoder that leaves out each entity which lies inside another of the wanted tag-set.
func (d *Decoder) Outermost() *Decoder {
	flat := *d
	flat.outermost = true
	return &flat
}

// FirstLayer returns a decoder that reads no inner CRF.
func (d *Decoder) FirstLayer() *Decoder {
	first := *d
	first.PerHead = slices.Clone(d.PerHead)
	first.PerHead[0].Inner = nil
	return &first
}

// at returns the decoder of an inner CRF, counted from 0.
func (d *Decoder) at(depth int) *Decoder {
	inner := d.FirstLayer()
	inner.PerHead[0].Transitions = d.PerHead[0].Inner[depth]
	return inner
}

// parents reads a path as the entities that may hold others. Those that are not wanted all get one more label.
func (d *Decoder) parents() crf.Reader {
	reader := d.PerHead[0].Reader
	reader.Labels = slices.Clone(reader.Labels)
	for form := 1; form < len(reader.Labels); form++ {
		reader.Labels[form] = cmp.Or(reader.Labels[form], len(d.Names()))
	}
	return reader
}

// within returns the scores of an inner CRF inside an entity, as a prediction that is not decoded.
func (r *Prediction) within(inner *Decoder, depth int, parent crf.Span) *Prediction {
	return &Prediction{Decoder: inner, Sentence: &data.Sentence{Text: r.Sentence.Text, Tokens: r.Sentence.Tokens[parent.Start:parent.End]},
		Heads: []HeadPrediction{{Emissions: r.Heads[0].Inner[depth][parent.Start:parent.End]}}}
}

func shifted(span crf.Span, by int) crf.Span {
	return crf.Span{Start: span.Start + by, End: span.End + by, Label: span.Label}
}

func outerFirst(a, b crf.Span) int     { return cmp.Or(a.Start-b.Start, b.End-a.End) }
func inOrder(a, b crf.Span) int        { return cmp.Or(outerFirst(a, b), a.Label-b.Label) }
func overlap(a, b crf.Span) bool       { return a.Start < b.End && b.Start < a.End }
func holds(outer, inner crf.Span) bool { return outer.Start <= inner.Start && inner.End <= outer.End }

// decodeInner adds the likely inner mentions to the spans of the first CRF, the likeliest first, where they fit.
// A mention's probability is summed over all that may hold it, so it is found even where the edges of that are in doubt.
func (r *Prediction) decodeInner() {
	anywhere, inside := map[crf.Span]float64{}, map[crf.Span]float64{}
	for _, b := range slices.Concat(r.branches(negligible)...) {
		b.likelySpans(r.PerHead[0].Reader, negligible, func(span crf.Span, p float64) {
			if span != b.parent {
				anywhere[span], inside[span] = anywhere[span]+p, inside[span]+p
			}
		})
	}
	branch{Prediction: r, weight: 1}.likelySpans(r.PerHead[0].Reader, negligible, func(span crf.Span, p float64) { anywhere[span] += p })
	maps.DeleteFunc(anywhere, func(_ crf.Span, p float64) bool { return p < likely })
	likelierFirst := func(a, b crf.Span) int { return cmp.Or(cmp.Compare(anywhere[b], anywhere[a]), inOrder(a, b)) }
	var found []crf.Span
	for _, span := range slices.SortedFunc(maps.Keys(anywhere), likelierFirst) {
		clashes := func(other crf.Span) bool {
			if outerFirst(span, other) == 0 { // a second label for the same tokens is mostly a rival of the first
				return other == span || inside[span] <= 0.5 && inside[other] <= 0.5
			}
			return overlap(span, other) && !holds(span, other) && !holds(other, span)
		}
		fits := inside[span] >= likely // what holds it is not wanted, or was not decoded
		if at := slices.IndexFunc(r.Spans, func(outer crf.Span) bool { return overlap(outer, span) }); at >= 0 {
			fits = holds(r.Spans[at], span) && !clashes(r.Spans[at])
		}
		if fits && !slices.ContainsFunc(found, clashes) {
			found = append(found, span)
		}
	}
	if r.BackOff != nil {
		found = r.BackOff.applyInside(r, found)
	}
	all, end := slices.Concat(r.Spans, found), 0
	slices.SortStableFunc(all, outerFirst)
	r.Spans = slices.DeleteFunc(slices.Compact(all), func(span crf.Span) bool {
		isInner := span.Start < end
		end = max(end, span.End)
		return isInner && r.outermost
	})
}

// likelySpans visits the branch's spans, placed in the whole sentence, with the probability of the branch and the span together.
func (b branch) likelySpans(reader crf.Reader, least float64, visit func(crf.Span, float64)) {
	fastcrf.LikelySpans(b.Heads[0].Emissions, b.PerHead[0].Transitions, reader, least/b.weight, func(span crf.Span, p float64) {
		visit(shifted(span, b.parent.Start), b.weight*p)
	})
}

// branches returns, by depth, a branch for each entity that the depth above may have. It leaves out the ways to
// reach an entity that have less than the least probability, so with a least of 0 all sums over branches are exact.
func (r *Prediction) branches(least float64) (byDepth [][]branch) {
	if len(r.PerHead[0].Inner) == 0 {
		return nil
	}
	reader, above := r.parents(), []branch{{Prediction: r, weight: 1}}
	for depth := range r.PerHead[0].Inner {
		weights := map[crf.Span]float64{}
		for _, b := range above {
			b.likelySpans(reader, least, func(span crf.Span, p float64) { weights[span] += p })
		}
		inner := r.at(depth)
		above = nil
		for _, parent := range slices.SortedFunc(maps.Keys(weights), inOrder) {
			above = append(above, branch{r.within(inner, depth, parent), parent, weights[parent]})
		}
		byDepth = append(byDepth, above)
	}
	return byDepth
}

// addInner adds, to the probability of each span at the first depth, its probability at each of the others.
func (r *Prediction) addInner(probabilities []float64, least float64) {
	if len(r.Spans) == 0 {
		return
	}
	for _, b := range slices.Concat(r.branches(least)...) {
		var places []int
		for i, span := range r.Spans {
			if holds(b.parent, span) && !r.repeats(b.parent, span) {
				places, b.Spans = append(places, i), append(b.Spans, shifted(span, -b.parent.Start))
			}
		}
		b.WeighQuickly(b.Decoder)
		for k, i := range places {
			probabilities[i] = min(1, probabilities[i]+b.weight*b.Probabilities[k])
		}
	}
}

// repeats reports whether a span says no more than the entity that it is found in.
func (d *Decoder) repeats(parent, span crf.Span) bool {
	if d.BackOff != nil && parent.Label < len(d.Labels) && outerFirst(parent, span) == 0 {
		return d.BackOff.Answers[span.Label].covers[d.Labels[parent.Label]]
	}
	return span == parent
}

// suspectInner raises the suspicion of each token that is likelier to be in a wanted entity at some inner depth.
func (r *Prediction) suspectInner(all []Suspicion) {
	for _, branches := range r.branches(negligible) {
		sums, most := make([]Suspicion, len(all)), make([]float64, len(all))
		for _, b := range branches {
			for t, s := range b.Suspicions() {
				t, p := b.parent.Start+t, b.weight*s.Probability
				sums[t].Probability += p
				if p > most[t] {
					sums[t].Label, most[t] = s.Label, p
				}
			}
		}
		for t, s := range sums {
			if s.Probability > all[t].Probability {
				all[t] = s
			}
		}
	}
}

// InnerMarginals returns, as [depth][token][label], the probability that each inner CRF gives a token each wanted label,
// or with own each state. It sums over the entities that the token may lie in. Where it lies in none, its label is Other.
func (r *Prediction) InnerMarginals(own bool) (byDepth [][][]float64) {
	const unseen = 1e-7 // too little to show in a marginal
	marginals := (*Prediction).Marginals
	if own {
		marginals = (*Prediction).OwnMarginals
	}
	for _, branches := range r.branches(unseen) {
		rows := make([][]float64, len(r.Sentence.Tokens))
		for t := range rows {
			rows[t] = make([]float64, len(marginals(r, 0)[t]))
			rows[t][0] = 1
		}
		for _, b := range branches {
			for t, row := range marginals(b.Prediction, 0) {
				sum := rows[b.parent.Start+t]
				for label := 1; label < len(row); label++ {
					sum[label], sum[0] = min(1, sum[label]+b.weight*row[label]), max(0, sum[0]-b.weight*row[label])
				}
			}
		}
		byDepth = append(byDepth, rows)
	}
	return byDepth
}

// Label gives the sentence the predicted entities in place of its own.
func (r *Prediction) Label() {
	if named := r.Named(r.Spans); len(r.PerHead[0].Inner) == 0 {
		r.Sentence.Spans = named
	} else {
		r.Sentence.SetMentions(named)
	}
}

// Bans returns the rows of the evidence that allow Other. They say what a token is not, which holds at every depth.
func (e Evidence) Bans() Evidence {
	bans := make(Evidence, len(e))
	for t, row := range e {
		if row != nil && row[0] > 0 {
			bans[t] = row
		}
	}
	return bans
}
