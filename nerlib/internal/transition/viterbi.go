package transition

import (
	"cmp"
	"slices"
)

// BestStep sets next[s] to the Largest before[from] + Score(from, s). A trained model mostly has one state
// far ahead, and the others are tried only while the runner-up could still do better by their step.
func (tr *Table) BestStep(next, before []float64) {
	leader, runnerUp := 0, Never
	for s := 1; s < len(before); s++ {
		if before[s] > before[leader] {
			leader, runnerUp = s, before[leader]
		} else if before[s] > runnerUp {
			runnerUp = before[s]
		}
	}
	for s, way := range tr.waysIn() {
		top := Never
		if x := before[leader] + tr.Forward.Scores[leader][s]; x > top {
			top = x
		}
		for i := 0; i < len(way.from) && runnerUp+way.scores[i] > top; i++ {
			if x := before[way.from[i]] + way.scores[i]; x > top {
				top = x
			}
		}
		next[s] = top
	}
}

// A wayIn is the steps that are allowed into a state, the best first.
type wayIn struct {
	from   []int
	scores []float64
}

func (tr *Table) sortWaysIn() []wayIn {
	ways := make([]wayIn, tr.States)
	for s, into := range tr.Backward.Scores {
		w := &ways[s]
		for from, score := range into {
			if score > Never {
				w.from = append(w.from, from)
			}
		}
		slices.SortFunc(w.from, func(a, b int) int { return cmp.Compare(into[b], into[a]) })
		for _, from := range w.from {
			w.scores = append(w.scores, into[from])
		}
	}
	return ways
}
