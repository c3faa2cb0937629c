package overlap

import (
	"cmp"
	"slices"
)

// An Order says which labels lie within which. Two that lie within each other are
// the same, and are never of one corpus. Apart from those it has no cycle.
type Order struct {
	Labels []Label // all of them, by corpus
	Offers []Offer // from the best supported down

	within   map[[2]Label]bool // without a label and itself
	direct   map[[2]Label]bool
	runnerUp map[[2]Label]bool
}

// An Offer is a relation that is too doubtful to hold in an Order: A lies under B, or is the same.
type Offer struct {
	A, B Label
	Same bool
}

// Order relates all the labels.
func (s *Study) Order() *Order {
	var labels []Label
	for i, text := range s.texts {
		for index := range text.Labels {
			labels = append(labels, Label{i, index})
		}
	}
	var links []link
	byTheirOwn := map[[2]int]*Order{} // what each two corpora show of each other
	for i := range s.texts {
		for j := range i {
			own := s.pair(j, i).links()
			links, byTheirOwn[[2]int{j, i}] = append(links, own...), newOrder(labels, own, func(_, _ Label) bool { return true })
		}
	}
	return newOrder(labels, links, func(a, b Label) bool {
		return byTheirOwn[[2]int{min(a.Corpus, b.Corpus), max(a.Corpus, b.Corpus)}].Within(a, b) || s.Evidence(a, b).Support >= touches
	})
}

// newOrder takes the links from the best supported down, and skips one that contradicts those before it. It only offers
// one that is doubtful, or that would put a label within one of another corpus where that is not plausible.
func newOrder(labels []Label, links []link, plausible func(a, b Label) bool) *Order {
	o := &Order{labels, nil, map[[2]Label]bool{}, map[[2]Label]bool{}, map[[2]Label]bool{}}
	slices.SortStableFunc(links, func(x, y link) int { return cmp.Compare(y.support, x.support) })
	for _, l := range links {
		switch {
		case o.Within(l.a, l.b) && o.Within(l.b, l.a):
			o.direct[[2]Label{l.a, l.b}] = l.same
		case o.Within(l.b, l.a) && !l.same || o.Within(l.a, l.b) && l.runnerUp || l.same && o.wouldJoinSiblings(l.a, l.b):
		case l.doubtful || !o.follows(l.a, l.b, plausible) || l.same && !o.follows(l.b, l.a, plausible):
			o.Offers = append(o.Offers, Offer{l.a, l.b, l.same})
		default:
			o.put(l.a, l.b)
			if l.same {
				o.put(l.b, l.a)
			}
			o.direct[[2]Label{l.a, l.b}], o.runnerUp[[2]Label{l.a, l.b}] = true, l.runnerUp
		}
	}
	o.Offers = slices.DeleteFunc(o.Offers, func(f Offer) bool { return o.Within(f.A, f.B) && (!f.Same || o.Within(f.B, f.A)) })
	return o
}

// follows reports whether all that would follow from putting a within b is plausible.
func (o *Order) follows(a, b Label, plausible func(a, b Label) bool) bool {
	for _, x := range o.Labels {
		for _, y := range o.Labels {
			if x.Corpus != y.Corpus && o.Within(x, a) && o.Within(b, y) && !o.Within(x, y) && !plausible(x, y) {
				return false
			}
		}
	}
	return true
}

// Within reports whether a is b, is the same as b, or lies under it.
func (o *Order) Within(a, b Label) bool { return a == b || o.within[[2]Label{a, b}] }

// Direct reports whether the overlap of a and b itself relates them, and not a chain of others.
func (o *Order) Direct(a, b Label) bool { return o.direct[[2]Label{a, b}] || o.direct[[2]Label{b, a}] }

// RunnerUp reports whether a lies under b only because that is the taggers' second choice for it.
func (o *Order) RunnerUp(a, b Label) bool { return o.runnerUp[[2]Label{a, b}] }

// put makes all that is within a lie within all that b does.
func (o *Order) put(a, b Label) {
	above := slices.DeleteFunc(slices.Clone(o.Labels), func(y Label) bool { return !o.Within(b, y) })
	below := slices.DeleteFunc(slices.Clone(o.Labels), func(x Label) bool { return !o.Within(x, a) })
	for _, x := range below {
		for _, y := range above {
			o.within[[2]Label{x, y}] = x != y
		}
	}
}

// wouldJoinSiblings reports whether making a and b the same would make two labels of one corpus the same.
func (o *Order) wouldJoinSiblings(a, b Label) bool {
	joined := map[int]bool{}
	for _, x := range o.Labels {
		if (o.Within(a, x) || o.Within(b, x)) && (o.Within(x, a) || o.Within(x, b)) {
			if joined[x.Corpus] {
				return true
			}
			joined[x.Corpus] = true
		}
	}
	return false
}
