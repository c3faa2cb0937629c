package overlap

import (
	"maps"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A pair is two corpora of a study: its sides, 0 and 1.
type pair struct {
	corpora [2]int
	tables  [2]table
	states  [2]states
	closest [2][]int // for each label, the one on the other side with the most support

	encoded bool    // there are states
	holds   float64 // the support that is enough for one label's word alone
	even    float64 // the lesser support of two catch-alls that are the same, over the greater
	differ  bool    // they are different kinds of text
}

func (s *Study) pair(i, j int) *pair {
	p := &pair{corpora: [2]int{i, j}, tables: [2]table{s.tables[i][j], s.tables[j][i]}, states: [2]states{s.states[i], s.states[j]}}
	p.encoded, p.holds, p.even = min(p.states[0].mentions, p.states[1].mentions) > 0, holds, evenAbroad
	if p.encoded {
		p.holds, p.even = holdsEncoded, evenEncoded
	}
	p.differ = (p.tables[0].peculiar()+p.tables[1].peculiar())/2 >= distinct
	for side, rows := range p.tables {
		for a := range rows {
			supports := make([]float64, len(p.tables[1-side]))
			for b := range supports {
				supports[b] = p.support(side, a, b)
			}
			p.closest[side] = append(p.closest[side], floats.MaxIdx(supports))
		}
	}
	return p
}

// support is how much of label a, on one side, is one of some labels on the other.
func (p *pair) support(side, a int, others ...int) float64 {
	return p.tables[side][a].support(others...)
}

// mutual reports whether each of two labels, one on each side, is a fair share of the other.
func (p *pair) mutual(a, b int) bool { return min(p.support(0, a, b), p.support(1, b, a)) >= fair }

// family returns the labels over which a spreads: its closest, and those that lean on a or on what the closest leans on.
func (p *pair) family(side, a int) (family []int) {
	closest := p.closest[side][a]
	for b, back := range p.closest[1-side] {
		leans := (back == a || back == p.closest[1-side][closest]) && p.support(1-side, b, back) >= fair
		if b == closest || leans && p.support(side, a, b) >= touches {
			family = append(family, b)
		}
	}
	return family
}

// A group is the labels, on each side, for one sort of thing: people, say. Neither side is empty.
type group [2][]int

// groups joins each label to its closest if its family holds it, and any two that are mutual.
func (p *pair) groups() (groups []group) {
	var of [2][]int // the number of each label's group
	for side, rows := range p.tables {
		for a := range rows {
			of[side] = append(of[side], side*len(of[0])+a)
		}
	}
	held := func(side, a, b int) bool {
		return p.closest[side][a] == b && p.support(side, a, p.family(side, a)...) >= p.holds
	}
	for a := range of[0] {
		for b := range of[1] {
			if !p.mutual(a, b) && !held(0, a, b) && !held(1, b, a) {
				continue
			}
			kept, gone := of[0][a], of[1][b]
			for _, numbers := range of {
				for l, n := range numbers {
					if n == gone {
						numbers[l] = kept
					}
				}
			}
		}
	}
	members := map[int]group{}
	for side, numbers := range of {
		for l, n := range numbers {
			g := members[n]
			g[side] = append(g[side], l)
			members[n] = g
		}
	}
	for _, n := range slices.Sorted(maps.Keys(members)) {
		if g := members[n]; len(g[0]) > 0 && len(g[1]) > 0 {
			groups = append(groups, g)
		}
	}
	return groups
}
