package overlap

import "slices"

// These rules relate labels whose overlap is too weak to make a group. They need an encoder's taggers.
const (
	weak   = 0.15 // support: enough where more speaks for a relation
	adopts = 0.33 // support: enough to go under a label that both corpora have
	common = 150  // mentions: so many that what the other tagger calls them counts almost alone
)

// share is how much of a view's weight has a label.
func (v *view) share(label int) float64 { return v.cells[label].weight / (v.weight + 1) }

// narrowIn returns the labels that are small parts of b: their tagger finds little in b's corpus that
// is not b, though b's tagger misses most of them.
func (p *pair) narrowIn(side, b int) (narrow []int) {
	const most, half = 0.6, 0.5
	for a, closest := range p.closest[1-side] {
		r := &p.tables[1-side][a]
		if closest == b && r.support(b) >= weak && r.inOther.share(b) >= most && r.inOwn.share(b) < half {
			narrow = append(narrow, a)
		}
	}
	return narrow
}

// withoutFalseCatchAlls puts several small parts of a label all under it, as groups and corporations
// under organisations. Neither of them takes the rest, whatever the links said.
func (p *pair) withoutFalseCatchAlls(links []link) []link {
	for side, closest := range p.closest {
		for b := range closest {
			narrow := p.narrowIn(side, b)
			if len(narrow) < 2 || !slices.Contains(narrow, closest[b]) {
				continue
			}
			for _, a := range narrow {
				under := p.judgeAlone(p.link(1-side, a, b, false, p.support(1-side, a, b)))
				between := func(l link) bool { return l.has(under.a) && l.has(under.b) }
				links = append(slices.DeleteFunc(links, between), under)
			}
		}
	}
	return links
}

// strays relates the labels that no link has. Two that are each other's closest are the same, as two kinds
// of misc are. A common one goes under its closest if both corpora have that, as a party under organisations.
func (p *pair) strays(links []link, equals [][2]int) (more []link) {
	const seenThere, takenFor = 0.05, 0.45
	stray := func(side, a int) bool {
		return !slices.ContainsFunc(links, func(l link) bool { return l.has(Label{p.corpora[side], a}) })
	}
	for side, closest := range p.closest {
		for a, b := range closest {
			r := &p.tables[side][a]
			support, converse := r.support(b), p.support(1-side, b, a)
			shared := slices.ContainsFunc(equals, func(e [2]int) bool { return e[1-side] == b })
			switch {
			case !stray(side, a):
			case side == 0 && stray(1, b) && p.closest[1][b] == a && min(support, converse) >= weak:
				more = append(more, p.judgeAlone(p.link(side, a, b, true, support)))
			case shared && support >= adopts && r.inOwn.mentions >= common &&
				r.inOwn.share(b) >= takenFor && r.inOther.share(b) >= seenThere:
				more = append(more, p.judgeAlone(p.link(side, a, b, false, support)))
			}
		}
	}
	return more
}
