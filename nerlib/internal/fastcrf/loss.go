// Package fastcrf has the CRF computations that training and tagging repeat most: the loss with its gradient,
// marginals, and the probabilities of spans. It multiplies weights and rescales them at each token, which is
// several times as fast as adding logs. Package crf is the definition, and the fallback near underflow.
package fastcrf

import (
	"math"
	"slices"

	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/transition"
)

// Table returns the table behind some transitions.
func Table(tr *crf.Transitions) *transition.Table { return (*transition.Opaque)(tr).Table() }

// A Loss computes log Z - log Z_y, where Z_y is the weight of the paths that a
// mask allows, and its gradient. With one state open at each token, that is the
// usual CRF loss. The zero Loss is ready for use; it reuses its memory, so each
// goroutine needs its own.
type Loss struct {
	states     int
	dEmissions []float64 // [T][width(S)]
	dSteps     []float64 // [S+1][width(S+1)], with Edge as state S

	scaled
}

// Discounts, [T][S], multiply a path's weight in Z_y for each state that it
// takes. They are from 0, which rules the state out, to 1. A nil Discounts, or a nil row, is all ones.
type Discounts [][]float32

// Compute returns the loss of one sentence, which has at least one token. The mask and the discounts may be nil.
func (l *Loss) Compute(emissions [][]float64, transitions *crf.Transitions, mask crf.Mask, discounts Discounts) (float64, error) {
	if loss, ok := l.ComputeScaled(emissions, Table(transitions), mask, discounts); ok {
		return max(0, loss), nil
	}
	return l.computeInLogs(emissions, transitions, mask, discounts)
}

// computeInLogs is the definition. The gradient of log Z by a score is how often
// a path is expected to collect that score, so the loss's gradient is what the
// model expects, less what it expects once it is told the gold labels.
func (l *Loss) computeInLogs(emissions [][]float64, transitions *crf.Transitions, mask crf.Mask, discounts Discounts) (float64, error) {
	all, err := crf.New(emissions, transitions)
	if err != nil {
		return 0, err
	}
	discounted := transition.Grid(len(emissions), len(emissions[0]))
	for t, row := range emissions {
		copy(discounted[t], row)
	}
	for t, row := range discounts {
		for s, discount := range row {
			discounted[t][s] += math.Log(float64(discount))
		}
	}
	agreeing, err := crf.New(discounted, transitions)
	if err == nil {
		agreeing, err = agreeing.Given(mask)
	}
	if err != nil {
		return 0, err
	}
	l.reset(len(emissions), Table(transitions).States)
	p, q := all.Marginals(), agreeing.Marginals()
	for t := range p {
		for s := range p[t] {
			l.DEmissions(t)[s] = p[t][s] - q[t][s]
		}
	}
	for from := crf.Edge; from < l.states; from++ {
		for to := crf.Edge; to < l.states; to++ {
			*l.dStep(from, to) = all.Expected(from, to) - agreeing.Expected(from, to)
		}
	}
	return max(0, all.LogZ()-agreeing.LogZ()), nil
}

// DEmissions returns the last loss's gradient by the emissions of token t.
func (l *Loss) DEmissions(t int) []float64 {
	return l.dEmissions[t*transition.Width(l.states):][:l.states]
}

// DTransitions returns the last loss's gradient by the scores of the steps from
// a state or Edge: to each state, and last to Edge.
func (l *Loss) DTransitions(from int) []float64 {
	if from == crf.Edge {
		from = l.states
	}
	return l.dSteps[from*transition.Width(l.states+1):][:l.states+1]
}

func (l *Loss) dStep(from, to int) *float64 {
	if to == crf.Edge {
		to = l.states
	}
	return &l.DTransitions(from)[to]
}

func (l *Loss) reset(tokens, states int) {
	l.states = states
	l.dEmissions = zeroed(l.dEmissions, tokens*transition.Width(states))
	l.dSteps = zeroed(l.dSteps, (states+1)*transition.Width(states+1))
}

func zeroed(buffer []float64, n int) []float64 {
	buffer = slices.Grow(buffer[:0], n)[:n]
	clear(buffer)
	return buffer
}
