package crf

import (
	"container/heap"
	"slices"
)

// A prefix is a path up to some token.
type prefix struct {
	state        int
	score        float64
	segmentation int // equal for prefixes of one length that have the same spans
	before       *prefix
}

// NBest returns up to n distinct segmentations, in the order of their best paths.
//
// It is Viterbi's algorithm with n prefixes kept for each state. Of prefixes
// that end in one state and have the same spans only the best is kept, since
// their spans will stay the same whatever follows.
func (d *Distribution) NBest(r Reader, n int) [][]Span {
	type extension struct {
		segmentation int
		constraint
	}
	kept := [][]*prefix{{{state: Edge}}} // by last state, best first
	for _, emissions := range d.emissions {
		segmentations := map[extension]int{}
		next := make([][]*prefix, len(emissions))
		for to, emission := range emissions {
			next[to] = d.extend(kept, to, emission, n, func(p *prefix) int {
				e := extension{p.segmentation, constraint{r.Labels[to], r.continues(p.state, to)}}
				if segmentations[e] == 0 {
					segmentations[e] = len(segmentations) + 1
				}
				return segmentations[e]
			})
		}
		kept = next
	}
	var best [][]Span
	for _, whole := range d.extend(kept, Edge, 0, n, func(p *prefix) int { return p.segmentation }) {
		var path []int
		for p := whole.before; p.state != Edge; p = p.before {
			path = append(path, p.state)
		}
		slices.Reverse(path)
		best = append(best, r.Read(path))
	}
	return best
}

// extend returns the n best ways into a state that differ in their segmentation.
func (d *Distribution) extend(kept [][]*prefix, to int, emission float64, n int, segmentation func(*prefix) int) []*prefix {
	var q queue
	for _, prefixes := range kept {
		if len(prefixes) > 0 {
			if step := d.transitions.Score(prefixes[0].state, to) + emission; step != never {
				q = append(q, candidates{prefixes, step})
			}
		}
	}
	heap.Init(&q)
	var best []*prefix
	for len(q) > 0 && len(best) < n {
		p := q[0].prefixes[0]
		if id := segmentation(p); !slices.ContainsFunc(best, func(b *prefix) bool { return b.segmentation == id }) {
			best = append(best, &prefix{to, p.score + q[0].step, id, p})
		}
		q[0].prefixes = q[0].prefixes[1:]
		if len(q[0].prefixes) == 0 {
			heap.Pop(&q)
		} else {
			heap.Fix(&q, 0)
		}
	}
	return best
}

// candidates are the prefixes that end in one state, best first, and the score of extending them.
type candidates struct {
	prefixes []*prefix
	step     float64
}

type queue []candidates

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q queue) Less(i, j int) bool {
	return q[i].prefixes[0].score+q[i].step > q[j].prefixes[0].score+q[j].step
}
func (q *queue) Push(x any) { *q = append(*q, x.(candidates)) }
func (q *queue) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}
