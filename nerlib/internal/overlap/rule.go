package overlap

import (
	"cmp"
	"slices"
)

// The thresholds of the rule. docs/suggestions.md names the corpora that they were set on.
const (
	touches = 0.1  // support and purity: the labels have something in common
	leans   = 0.25 // support: too little to propose, but enough to confirm the converse
	holds   = 0.35 // support: enough to propose
	pure    = 0.5  // purity: likewise
	even    = 0.7  // of the two supports of labels that are the same, the lesser over the greater
	near    = 0.25 // of the support for a member of a family, over that for its closest
	parted  = 0.25 // of a label's mentions: so many divide among its family that those are its parts
)

// A link says that a label lies under one of another corpus, or is the same.
type link struct {
	a, b    Label
	same    bool
	support float64
}

// A claim is what one label's row says of it, before the converse is heard.
type claim struct {
	within  int     // a label of the other corpus
	support float64 // 0 if there is no claim
	broad   bool    // it takes in siblings of that label too
}

// links relates the labels of two corpora.
func (s *Study) links(i, j int) (links []link) {
	ours, theirs := s.tables[i][j], s.tables[j][i]
	forth, back := claims(ours, theirs), claims(theirs, ours)
	add := func(from, to int, claims, converse []claim) {
		for a, c := range claims {
			var reply claim
			if c.support > 0 && converse[c.within].within == a {
				reply = converse[c.within]
			}
			if c.support >= holds && (c.support > reply.support || c.support == reply.support && from < to) {
				same := reply.support >= even*c.support || reply.support > 0 && c.broad
				links = append(links, link{Label{from, a}, Label{to, c.within}, same, c.support})
			}
		}
	}
	add(i, j, forth, back)
	add(j, i, back, forth)
	return links
}

// claims finds, for each of our labels, the one of theirs that it lies within. Where
// its mentions spread over a family of labels, that is the family's catch-all.
func claims(ours, theirs table) []claim {
	all, touchedBack := make([]claim, len(ours)), theirs.touched()
	for a, touched := range ours.touched() {
		if len(touched) == 0 {
			continue
		}
		// Its family is the labels that take a fair share of it or lean on it, if they are akin to the closest.
		var family []int
		row, closest := &ours[a], touched[0]
		for b, back := range touchedBack {
			shares := slices.Contains(touched, b) && row.support(b) >= near*row.support(closest)
			leaning := slices.Contains(back, a) && theirs[b].support(a) >= leans
			akin := b == closest || len(back) > 0 && slices.Contains(touchedBack[closest], back[0])
			if (shares || leaning) && akin {
				family = append(family, b)
			}
		}
		if len(family) > 1 && row.away.divided > parted*row.away.weight { // a last name is no catch-all, but a part
			continue
		}
		if b, ok := theirs.catchAll(family); ok && row.support(family...) >= leans && row.purity(family...) >= pure {
			all[a] = claim{b, row.support(family...), len(family) > 1}
		}
	}
	return all
}

// touched returns, for each row, the labels that it has something in common with, the closest first.
func (t table) touched() [][]int {
	all := make([][]int, len(t))
	for a := range t {
		row := &t[a]
		for b := range row.home.cells {
			if row.support(b) >= touches && row.purity(b) >= touches {
				all[a] = append(all[a], b)
			}
		}
		slices.SortStableFunc(all[a], func(x, y int) int { return cmp.Compare(row.support(y), row.support(x)) })
	}
	return all
}

// catchAll returns the label of a family that is plainer than all the rest, if one is.
func (t table) catchAll(family []int) (int, bool) {
	for _, b := range family {
		if !slices.ContainsFunc(family, func(other int) bool { return other != b && !t[b].style.plainerThan(t[other].style) }) {
			return b, true
		}
	}
	return 0, false
}
