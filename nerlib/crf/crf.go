// Package crf is a linear-chain conditional random field, and knows nothing of
// tags or networks.
//
// A path y gives each of T tokens one of S states. Its score is the sum of its
// emissions and transitions, and φ(y) = exp(score) is its weight. A
// [Distribution] gives each path the probability φ(y)/Z, where Z is the weight of
// all paths, and answers questions about them exactly, in time T·S².
//
// Everything is in float64 and safe from overflow. Scores are finite, or minus
// infinity for what is forbidden.
//
// Lafferty, McCallum and Pereira (2001), "Conditional Random Fields".
package crf

import (
	"errors"
	"math"
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/transition"
)

// ErrNoPath means that every path is forbidden.
var ErrNoPath = errors.New("crf: no path is allowed")

var never = transition.Never

// A Mask, [T][S], says which states each token may take. A nil Mask allows all.
type Mask [][]bool

// apply returns a copy of the emissions in which the closed states are forbidden.
func (m Mask) apply(emissions [][]float64) [][]float64 {
	masked := make([][]float64, len(emissions))
	for t, row := range emissions {
		masked[t] = slices.Clone(row)
	}
	for t, row := range m {
		for s, open := range row {
			if !open {
				masked[t][s] = never
			}
		}
	}
	return masked
}

// A Distribution is a probability for every path through one sentence.
type Distribution struct {
	emissions   [][]float64 // [T][S] the score of state s at token t
	transitions *transition.Table

	logAlpha [][]float64 // [T][S] the weight of the tokens up to t, ending in s
	logBeta  [][]float64 // [T][S] the weight of the tokens after t, given s at t
	logZ     float64
}

// New runs the forward-backward algorithm on emissions, [T][S].
func New(emissions [][]float64, transitions *Transitions) (*Distribution, error) {
	return forwardBackward(emissions, transitions.table())
}

func forwardBackward(emissions [][]float64, transitions *transition.Table) (*Distribution, error) {
	T, S := len(emissions), transitions.States
	d := &Distribution{emissions, transitions, transition.Grid(T, S), transition.Grid(T, S), 0}
	if T == 0 {
		return d, nil
	}
	work, here := transition.NewScratch(S), make([]float64, S)

	add(d.logAlpha[0], transitions.Start, emissions[0])
	for t := 1; t < T; t++ {
		transitions.Forward.Step(here, d.logAlpha[t-1], work)
		add(d.logAlpha[t], here, emissions[t])
	}
	copy(d.logBeta[T-1], transitions.End)
	for t := T - 1; t > 0; t-- {
		add(here, d.logBeta[t], emissions[t])
		transitions.Backward.Step(d.logBeta[t-1], here, work)
	}

	add(here, d.logAlpha[T-1], transitions.End)
	d.logZ = transition.LogSumExp(here)
	if d.logZ == never {
		return nil, ErrNoPath
	}
	return d, nil
}

// LogZ returns the log of the weight of all paths.
func (d *Distribution) LogZ() float64 { return d.logZ }

// Marginals returns, as [T][S], the probability that token t is in state s.
func (d *Distribution) Marginals() [][]float64 {
	p := transition.Grid(len(d.emissions), d.transitions.States)
	for t := range p {
		for s := range p[t] {
			p[t][s] = d.probability(d.logAlpha[t][s] + d.logBeta[t][s])
		}
	}
	return p
}

// probability turns the log weight of some paths into their share of Z.
func (d *Distribution) probability(logWeight float64) float64 {
	return min(1, math.Exp(logWeight-d.logZ))
}

// Given returns the distribution over the paths that the mask allows. If the
// mask holds the paths that agree with a gold sequence y, its LogZ is log Z_y.
func (d *Distribution) Given(mask Mask) (*Distribution, error) {
	return forwardBackward(mask.apply(d.emissions), d.transitions)
}

// LogProbability returns the log probability of one path.
func (d *Distribution) LogProbability(path []int) float64 {
	score, before := 0.0, Edge
	for t, s := range path {
		score, before = score+d.transitions.Score(before, s)+d.emissions[t][s], s
	}
	return min(0, score+d.transitions.Score(before, Edge)-d.logZ)
}

// Expected returns how often a path is expected to step from one state to another. Either may be Edge.
func (d *Distribution) Expected(from, to int) float64 {
	switch last := len(d.emissions) - 1; {
	case last < 0, from == Edge && to == Edge:
		return 0
	case from == Edge:
		return d.probability(d.logAlpha[0][to] + d.logBeta[0][to])
	case to == Edge:
		return d.probability(d.logAlpha[last][from] + d.logBeta[last][from])
	}
	sum := 0.0
	for t := 1; t < len(d.emissions); t++ {
		sum += d.probability(d.logAlpha[t-1][from] + d.transitions.Score(from, to) + d.emissions[t][to] + d.logBeta[t][to])
	}
	return sum
}

func add(sum, a, b []float64) {
	for i := range sum {
		sum[i] = a[i] + b[i]
	}
}
