package crf

import (
	"math"

	"github.com/tagloom/tagloom/nerlib/internal/transition"
)

// A Span gives a label to the tokens [Start, End).
type Span struct{ Start, End, Label int }

// A Reader turns paths into spans. Many paths may give the same segmentation, that is, the same labelled spans.
type Reader struct {
	// Labels, [S], is each state's label. Label 0 is outside every span.
	Labels []int
	// Joins reports whether, of two states with one label, the second continues
	// the span of the first.
	Joins func(from, to int) bool
}

func (r Reader) continues(from, to int) bool {
	return from != Edge && to != Edge && r.Labels[to] != 0 && r.Labels[from] == r.Labels[to] && r.Joins(from, to)
}

// Read returns the spans of a path.
func (r Reader) Read(path []int) []Span {
	var spans []Span
	before := Edge
	for t, s := range path {
		if r.continues(before, s) {
			spans[len(spans)-1].End++
		} else if r.Labels[s] != 0 {
			spans = append(spans, Span{t, t + 1, r.Labels[s]})
		}
		before = s
	}
	return spans
}

// A constraint is what a segmentation requires of one token.
type constraint struct {
	label     int
	continues bool // the span of the token before
}

// SpanProbability returns the probability of the paths in which the span starts
// where it does, runs on to its end, and is not continued by the next token.
func (d *Distribution) SpanProbability(r Reader, span Span) float64 {
	var logWeight []float64 // [S] of the paths so far that meet the constraints, by last state
	if span.Start > 0 {
		logWeight = d.logAlpha[span.Start-1]
	}
	for t := span.Start; t < span.End; t++ {
		logWeight = d.advance(r, logWeight, t, constraint{span.Label, t > span.Start})
	}
	return d.finish(r, logWeight, span.End)
}

// LogReadingProbability returns the log probability of all the paths that give exactly these spans.
func (d *Distribution) LogReadingProbability(r Reader, spans []Span) float64 {
	if len(d.emissions) == 0 {
		return 0
	}
	var logWeight []float64
	for t, want := range constraintsOf(len(d.emissions), spans) {
		logWeight = d.advance(r, logWeight, t, want)
	}
	add(logWeight, logWeight, d.transitions.End)
	return min(0, transition.LogSumExp(logWeight)-d.logZ)
}

func constraintsOf(tokens int, spans []Span) []constraint {
	constraints := make([]constraint, tokens)
	for _, span := range spans {
		for t := span.Start; t < span.End; t++ {
			constraints[t] = constraint{span.Label, t > span.Start}
		}
	}
	return constraints
}

// advance is one step of the forward algorithm, over the steps into token t that meet a constraint.
func (d *Distribution) advance(r Reader, before []float64, t int, want constraint) []float64 {
	next := make([]float64, d.transitions.States)
	for to := range next {
		next[to] = never
		if r.Labels[to] != want.label {
			continue
		}
		if t == 0 {
			next[to] = d.transitions.Start[to]
		}
		for from, logWeight := range before {
			if logWeight != never && r.continues(from, to) == want.continues {
				next[to] = logAdd(next[to], logWeight+d.transitions.Score(from, to))
			}
		}
		next[to] += d.emissions[t][to]
	}
	return next
}

// finish completes the paths in every way in which token t does not continue a span.
func (d *Distribution) finish(r Reader, before []float64, t int) float64 {
	p := 0.0
	for from, logWeight := range before {
		switch {
		case logWeight == never:
		case t == len(d.emissions):
			p += d.probability(logWeight + d.transitions.End[from])
		default:
			for to, emission := range d.emissions[t] {
				if !r.continues(from, to) {
					p += d.probability(logWeight + d.transitions.Score(from, to) + emission + d.logBeta[t][to])
				}
			}
		}
	}
	return min(1, p)
}

func logAdd(a, b float64) float64 {
	if a < b {
		a, b = b, a
	}
	if b == never {
		return a
	}
	return a + math.Log1p(math.Exp(b-a))
}
