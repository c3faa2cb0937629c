package crf

import (
	"math"
	"slices"
)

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
func (l *Loss) Compute(emissions [][]float64, transitions *Transitions, mask Mask, discounts Discounts) (float64, error) {
	if loss, ok := l.computeScaled(emissions, transitions, mask, discounts); ok {
		return max(0, loss), nil
	}
	return l.computeInLogs(emissions, transitions, mask, discounts)
}

// computeInLogs is the definition. The gradient of log Z by a score is how often
// a path is expected to collect that score, so the loss's gradient is what the
// model expects, less what it expects once it is told the gold labels.
func (l *Loss) computeInLogs(emissions [][]float64, transitions *Transitions, mask Mask, discounts Discounts) (float64, error) {
	all, err := New(emissions, transitions)
	if err != nil {
		return 0, err
	}
	masked := mask.apply(emissions)
	for t, row := range discounts {
		for s, discount := range row {
			masked[t][s] += math.Log(float64(discount))
		}
	}
	agreeing, err := New(masked, transitions)
	if err != nil {
		return 0, err
	}
	l.reset(len(emissions), transitions.states)
	p, q := all.Marginals(), agreeing.Marginals()
	for t := range p {
		for s := range p[t] {
			l.DEmissions(t)[s] = p[t][s] - q[t][s]
		}
	}
	for from := Edge; from < l.states; from++ {
		for to := Edge; to < l.states; to++ {
			*l.dStep(from, to) = all.expected(from, to) - agreeing.expected(from, to)
		}
	}
	return max(0, all.LogZ()-agreeing.LogZ()), nil
}

// DEmissions returns the last loss's gradient by the emissions of token t.
func (l *Loss) DEmissions(t int) []float64 { return l.dEmissions[t*width(l.states):][:l.states] }

// DTransitions returns the last loss's gradient by the scores of the steps from
// a state or Edge: to each state, and last to Edge.
func (l *Loss) DTransitions(from int) []float64 {
	if from == Edge {
		from = l.states
	}
	return l.dSteps[from*width(l.states+1):][:l.states+1]
}

func (l *Loss) dStep(from, to int) *float64 {
	if to == Edge {
		to = l.states
	}
	return &l.DTransitions(from)[to]
}

func (l *Loss) reset(tokens, states int) {
	l.states = states
	l.dEmissions = zeroed(l.dEmissions, tokens*width(states))
	l.dSteps = zeroed(l.dSteps, (states+1)*width(states+1))
}

func zeroed(buffer []float64, n int) []float64 {
	buffer = slices.Grow(buffer[:0], n)[:n]
	clear(buffer)
	return buffer
}
