package fastcrf

import (
	"slices"

	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/transition"
)

// LikelySpans calls visit with each span whose probability is above the least. It lengthens a span only while
// the paths that agree with it so far have more than that, so the time follows the number of such spans.
func LikelySpans(emissions [][]float64, transitions *crf.Transitions, r crf.Reader, least float64, visit func(crf.Span, float64)) {
	tr := Table(transitions)
	l, _ := spanLattices.Get().(*spanLattice)
	defer spanLattices.Put(l)
	if len(emissions) == 0 || tr.Extreme || !l.weighEdges(tr) || !l.run(emissions, tr, 0) {
		likelySpansInLogs(emissions, transitions, r, least, visit)
		return
	}
	W := transition.Width(tr.States)
	// share returns the probability of the paths behind some forward weights of the label's states at a token.
	share := func(forward []float64, t int) (p float64) {
		for _, s := range l.own {
			if forward[s] != 0 {
				p += forward[s] * l.ahead[t*W+s] / (l.weights[t*W+s] * l.scales[t])
			}
		}
		return p
	}
	for label := 1; label <= slices.Max(r.Labels); label++ {
		l.choose(r, label)
		for start := range emissions {
			if share(l.alpha[start*W:], start) <= least {
				continue
			}
			span := crf.Span{Start: start, End: start, Label: label}
			for met := l.alpha[max(0, start-1)*W:]; span.End < len(emissions); {
				met = l.lengthen(tr, r, span, met)
				if share(met, span.End) <= least {
					break
				}
				span.End++
				if p := l.finish(tr, r, span, met); p > least {
					visit(span, min(1, p))
				}
			}
		}
	}
}

// likelySpansInLogs is the definition.
func likelySpansInLogs(emissions [][]float64, transitions *crf.Transitions, r crf.Reader, least float64, visit func(crf.Span, float64)) {
	d, err := crf.New(emissions, transitions)
	if err != nil {
		return
	}
	marginals := d.Marginals()
	for label := 1; label <= slices.Max(r.Labels); label++ {
		from := 0 // the first of the tokens up to this one that may all have the label
		for t, row := range marginals {
			p := 0.0
			for s := range row {
				if r.Labels[s] == label {
					p += row[s]
				}
			}
			if p <= least {
				from = t + 1
			}
			for start := from; start <= t; start++ {
				span := crf.Span{Start: start, End: t + 1, Label: label}
				if p := d.SpanProbability(r, span); p > least {
					visit(span, p)
				}
			}
		}
	}
}
