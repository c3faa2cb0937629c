package crf

import (
	"github.com/tagloom/tagloom/nerlib/internal/transition"
)

// Viterbi returns the path with the highest score. It needs no [Distribution],
// and so is the fast way to tag.
func Viterbi(emissions [][]float64, transitions *Transitions) ([]int, error) {
	tr := transitions.table()
	T, S := len(emissions), tr.States
	if T == 0 {
		return nil, nil
	}
	best := transition.Grid(T, S) // [T][S] the score of the best path up to t that ends in s
	add(best[0], tr.Start, emissions[0])
	for t := 1; t < T; t++ {
		tr.BestStep(best[t], best[t-1])
		add(best[t], best[t], emissions[t])
	}
	path, into := make([]int, T), tr.End
	for t := T - 1; t >= 0; t-- {
		s, score := bestSum(best[t], into)
		if score == never {
			return nil, ErrNoPath
		}
		path[t], into = s, tr.Backward.Scores[s]
	}
	return path, nil
}

// bestSum returns the first i with the largest a[i] + b[i], and that sum.
func bestSum(a, b []float64) (int, float64) {
	at, top := 0, never
	for i, x := range b[:len(a)] {
		x += a[i]
		if x > top {
			at, top = i, x
		}
	}
	return at, top
}
