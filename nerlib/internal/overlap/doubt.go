package overlap

import "slices"

// A tagger has to call an unfamiliar name something, so overlap alone may relate an album to a book, or
// put every person under writer. A link is firm only if more than the taggers speaks for it. Others are only offered.
const (
	sharedNames = 4     // distinct names that both corpora's own annotators gave the two labels
	varied      = 0.005 // the probability that two words of a label's mentions are equal: as low as for people, who share few names
	strong      = 0.5   // support: enough for two labels that are the same, unless each was chosen among several
	clearLead   = 0.06  // in breadth: how far a label that takes the rest must be ahead of the next
)

// corroborated reports whether the gold mentions themselves show two labels to be of one sort.
func (p *pair) corroborated(side, a, b int) bool {
	ours, theirs := p.tables[side][a].style, p.tables[1-side][b].style
	shared := 0
	for name := range ours.names.of {
		shared += min(1, theirs.names.of[name])
	}
	return shared >= sharedNames || max(ours.repetitive, theirs.repetitive) <= varied
}

// isBroadest reports whether a label is clearly broader than every other of its corpus that some labels of the other side take in.
func (p *pair) isBroadest(side, a int, others []int) bool {
	for rival, closest := range p.closest[side] {
		leans := rival != a && slices.Contains(others, closest) && p.support(side, rival, others...) >= fair
		if leans && p.breadth(side, rival, others) > p.breadth(side, a, others)-clearLead {
			return false
		}
	}
	return true
}

// judgeAround marks the links of a group whose catch-alls are not shown to be the same. It reports whether they are.
func (p *pair) judgeAround(links []link, heads [2]int, g group) (_ []link, firm bool) {
	several := [2]bool{len(g[0]) > 1, len(g[1]) > 1}
	alike := p.corroborated(0, heads[0], heads[1]) ||
		max(p.support(0, heads[0], heads[1]), p.support(1, heads[1], heads[0])) >= strong && several != [2]bool{true, true}
	broadest := [2]bool{p.isBroadest(0, heads[0], g[1]), p.isBroadest(1, heads[1], g[0])}
	if alike && broadest[0] && broadest[1] {
		return links, true
	}
	for side := range 2 {
		// Whichever of several labels takes the rest, they all lie under the other side's one.
		if alike && several[side] && !several[1-side] && broadest[1-side] {
			links[0].doubtful = true
			return append(links, p.link(side, heads[side], heads[1-side], false, links[0].support)), false
		}
	}
	for i := range links {
		links[i].doubtful = true
	}
	return links, false
}

// judgeAlone marks a link that no catch-all's group has, if it is doubtful.
func (p *pair) judgeAlone(l link) link {
	side := slices.Index(p.corpora[:], l.a.Corpus)
	a, b := l.a.Index, l.b.Index
	within := []int{a} // and the others of its side that are closest to b
	for other, closest := range p.closest[side] {
		if other != a && closest == b {
			within = append(within, other)
		}
	}
	l.doubtful = !p.corroborated(side, a, b) || !p.isBroadest(1-side, b, within) || l.same && !p.isBroadest(side, a, []int{b})
	return l
}
