package overlap

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The thresholds of the rule. docs/suggestions.md names the corpora that they were set on.
const (
	touches      = 0.1  // support: the labels have something in common
	fair         = 0.25 // support: enough if the converse has as much
	holds        = 0.35 // support: enough alone
	holdsEncoded = 0.6  // likewise with an encoder, whose tagger has a name for more of what it has never met

	even         = 0.7  // of the two supports of labels that are the same, the lesser over the greater
	evenAbroad   = 0.5  // likewise between kinds of text, where one tagger may miss much more than the other
	evenEncoded  = 0.4  // likewise with an encoder
	distinct     = 0.15 // how peculiar their words are, if corpora are different kinds of text
	witnesses    = 10   // the weight of a label's mentions that must be found within a broader one that has no equal
	parted       = 0.25 // of a label's mentions: so many divide among other labels that those are its parts
	parallel     = 0.5  // the cosine between the ways in which two labels that are the same depart from their catch-alls
	commonNames  = 0.1  // or the share of each one's mentions that the other has too
	narrower     = 2    // times as repetitive as the label above it
	byRepetition = 0.12 // what the log of that counts against a catch-all, beside a cosine
	byPeculiar   = 0.5  // what peculiar sentences do, where there is no cosine
)

// A link says that a label lies under one of another corpus, or is the same.
type link struct {
	a, b     Label
	same     bool
	support  float64
	runnerUp bool // it rests on the taggers' second choices
	doubtful bool // it is offered, and not stored; see doubt.go
}

func (l link) has(label Label) bool { return l.a == label || l.b == label }

func (p *pair) link(side, a, b int, same bool, support float64) link {
	return link{a: Label{p.corpora[side], a}, b: Label{p.corpora[1-side], b}, same: same, support: support}
}

// links relates the labels of the two corpora.
func (p *pair) links() (links []link) {
	var equals [][2]int // catch-alls that are the same
	for _, g := range p.groups() {
		if !p.differ || p.hasParts(g) {
			links = append(links, p.oneByOne(g)...)
			continue
		}
		heads := [2]int{p.catchAll(0, g), p.catchAll(1, g)}
		supports := []float64{p.support(0, heads[0], g[1]...), p.support(1, heads[1], g[0]...)}
		if slices.Min(supports) >= p.even*slices.Max(supports) {
			around, firm := p.judgeAround(p.around(heads, g), heads, g)
			links = append(links, around...)
			if firm {
				equals = append(equals, heads)
			}
			continue
		}
		narrow := floats.MaxIdx(supports)
		links = append(links, p.below(narrow, g, heads[1-narrow])...)
	}
	if p.encoded {
		links = p.withoutFalseCatchAlls(links)
		links = append(links, p.strays(links, equals)...)
	}
	return append(links, p.runnersUp(equals)...)
}

// below puts one side of a group under a label that is broader than all of it. That may be no
// more than where its tagger puts whatever is strange, so it takes mentions that are found there.
func (p *pair) below(side int, g group, broad int) (links []link) {
	for _, a := range g[side] {
		support := p.support(side, a, g[1-side]...)
		if support >= p.holds && p.tables[side][a].inOther.shared(g[1-side]) >= witnesses {
			links = append(links, p.judgeAlone(p.link(side, a, broad, false, support)))
		}
	}
	return links
}

// hasParts reports whether labels divide the mentions of another, as a first and a last name do. A part is no catch-all.
func (p *pair) hasParts(g group) bool {
	for side, labels := range g {
		divided := func(a int) bool { return p.tables[side][a].inOther.divided > parted*p.tables[side][a].inOther.weight }
		if len(g[1-side]) > 1 && slices.ContainsFunc(labels, divided) {
			return true
		}
	}
	return false
}

// oneByOne puts each label under its closest, where nothing shows a catch-all. A label that several lie under lies under none.
func (p *pair) oneByOne(g group) (links []link) {
	claim := func(side, a int) float64 {
		below := 0
		for _, b := range g[1-side] {
			if p.closest[1-side][b] == a && p.support(1-side, b, a) >= p.holds {
				below++
			}
		}
		if below > 1 {
			return 0
		}
		return p.support(side, a, p.closest[side][a])
	}
	for side, labels := range g {
		for _, a := range labels {
			b, support, converse := p.closest[side][a], claim(side, a), 0.0
			if p.closest[1-side][b] == a {
				converse = claim(1-side, b)
			}
			if support >= p.holds && (support > converse || support == converse && side == 0) {
				links = append(links, p.link(side, a, b, converse >= even*support, support))
			}
		}
	}
	return links
}

// catchAll returns the label of one side of a group that takes the rest. Overlap shows that person and politician
// together make up PER, but not which of them an actor would be. That one has varied names, and is like the other side's.
func (p *pair) catchAll(side int, g group) int {
	return slices.MaxFunc(g[side], func(a, b int) int { return cmp.Compare(p.breadth(side, a, g[1-side]), p.breadth(side, b, g[1-side])) })
}

// breadth is how likely a label is to take the rest, beside some labels of the other side.
func (p *pair) breadth(side, a int, others []int) float64 {
	s := p.tables[side][a].style
	likeness := -byPeculiar * s.peculiar
	if p.encoded {
		likeness = cosine(p.centre(side, a), p.centre(1-side, others...))
	}
	return likeness - byRepetition*math.Log(s.repetitive)
}

// around makes the catch-alls of a group the same, and puts the other labels under them.
func (p *pair) around(heads [2]int, g group) (links []link) {
	links = append(links, p.link(0, heads[0], heads[1], true, max(p.support(0, heads[0], g[1]...), p.support(1, heads[1], g[0]...))))
	for side, labels := range g {
		for _, a := range labels {
			if a != heads[side] {
				links = append(links, p.link(side, a, heads[1-side], false, p.support(side, a, g[1-side]...)))
			}
		}
	}
	for _, a := range g[0] {
		for _, b := range g[1] {
			if a != heads[0] && b != heads[1] && p.mutual(a, b) && p.alike(heads, a, b) {
				links = append(links, p.link(0, a, b, true, min(p.support(0, a, b), p.support(1, b, a))))
			}
		}
	}
	return links
}

// alike tells two narrow labels that are the same from two that the taggers only confuse, as they do writers and politicians.
func (p *pair) alike(heads [2]int, a, b int) bool {
	ours, theirs := p.tables[0][a].style.names, p.tables[1][b].style.names
	if min(ours.shareIn(theirs), theirs.shareIn(ours)) >= commonNames {
		return true
	}
	departure := func(side, l int) []float64 {
		centre := p.centre(side, l)
		return floats.SubTo(centre, centre, p.centre(side, heads[side]))
	}
	return p.encoded && cosine(departure(0, a), departure(1, b)) >= parallel
}

// runnersUp relates labels that both corpora have. If both mark countries apart from other places, no country is ever
// tagged as a place. But that is each tagger's second choice for it, and countries are the more repetitive.
func (p *pair) runnersUp(equals [][2]int) (links []link) {
	for _, narrow := range equals {
		for _, broad := range equals {
			under := func(side int) bool {
				r := &p.tables[side][narrow[side]]
				next := r.inOwn.cells[narrow[1-side]].next
				return next != nil && floats.MaxIdx(next) == 1+broad[1-side] &&
					r.style.repetitive > narrower*p.tables[side][broad[side]].style.repetitive
			}
			if under(0) && under(1) {
				links = append(links, link{a: Label{p.corpora[0], narrow[0]}, b: Label{p.corpora[1], broad[1]}, runnerUp: true})
			}
		}
	}
	return links
}
