package overlap

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
)

// A side is a corpus, with what the other's tagger makes of it. A line such as
// "20 Ilsa_Varn/Name/First,Last left" stands for 20 sentences in which the gold
// Name is tagged First and Last. Either part may be empty, and # is a fresh number.
// A fourth part, as in "Peru/country/LAND/LOC", is the tagger's second choice.
type side []string

// relate returns the relations of two corpora, whose labels are spelt differently. One that is only offered has a ?.
// states, if any, give the mentions of each label an encoder's state.
func relate(states map[string][]float64, sides ...side) string {
	names := make([][]string, 2)
	number := func(corpus int, name string) int {
		if !slices.Contains(names[corpus], name) {
			names[corpus] = append(names[corpus], name)
		}
		return slices.Index(names[corpus], name)
	}
	texts, found, second := make([]Text, 2), make([][][]Mention, 2), make([][][]Mention, 2)
	for i, lines := range sides {
		for _, line := range lines {
			var copies int
			_, _ = fmt.Sscan(line, &copies)
			for n := range copies {
				var words []string
				var both [3][]Mention
				for _, field := range strings.Fields(strings.ReplaceAll(line, "#", fmt.Sprint(n)))[1:] {
					parts, start := strings.Split(field, "/"), len(words)
					words = append(words, strings.Split(parts[0], "_")...)
					for k, labels := range parts[1:] {
						each := strings.Split(labels, ",")
						size := (len(words) - start) / len(each)
						for j, label := range each {
							if label != "" {
								both[k] = append(both[k], Mention{start + j*size, start + (j+1)*size, number((i+min(k, 1))%2, label), 1})
							}
						}
					}
				}
				texts[i].Sentences = append(texts[i].Sentences, data.FromWords(data.Words{Words: words}).Sentences...)
				texts[i].Gold, found[i] = append(texts[i].Gold, both[0]), append(found[i], both[1])
				second[i] = append(second[i], both[2])
			}
		}
	}
	texts[0].Labels, texts[1].Labels = len(names[0]), len(names[1])
	study := New(texts...)
	for i := range found {
		for n, mentions := range found[i] {
			marginals := make([][]float64, len(texts[i].Sentences[n].Tokens))
			for t := range marginals {
				marginals[t] = append([]float64{0.01}, make([]float64, len(names[1-i]))...)
				for k, m := range slices.Concat(mentions, second[i][n]) {
					if m.Start <= t && t < m.End {
						marginals[t][1+m.Label] = 1 / float64(1+k)
					}
				}
			}
			study.Add(1-i, i, n, mentions, marginals)
			for _, m := range texts[i].Gold[n] {
				if states != nil {
					study.AddState(i, m.Label, states[names[i][m.Label]])
				}
			}
		}
	}
	var all []string
	order := study.Order()
	for _, a := range order.Labels {
		for _, b := range order.Labels {
			sign := map[bool]string{false: " < ", true: " = "}[order.Within(b, a)]
			if a.Corpus != b.Corpus && order.Within(a, b) && (sign == " < " || a.Corpus == 0) {
				all = append(all, names[a.Corpus][a.Index]+sign+names[b.Corpus][b.Index])
			}
		}
	}
	for _, offer := range order.Offers {
		sign := map[bool]string{false: " <? ", true: " =? "}[offer.Same]
		all = append(all, names[offer.A.Corpus][offer.A.Index]+sign+names[offer.B.Corpus][offer.B.Index])
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}

func TestTheRule(t *testing.T) {
	for _, c := range []struct {
		name string
		a, b side
		want string
	}{
		{"each covers the other", side{"30 in x/city/TOWN"}, side{"30 in y/TOWN/city"}, "city = TOWN"},
		{"one covers a part of the other",
			side{"30 of x/cancer/ILL"}, side{"10 of y/ILL/cancer", "60 of z/ILL/"}, "cancer < ILL"},
		{"only one tagger thinks so", side{"30 on x/planet/LOC"}, side{"30 on y/LOC/", "30 on z//planet"}, ""},
		{"a handful prove nothing", side{"1 in x/city/TOWN"}, side{"1 in y/TOWN/city"}, ""},
		{"parts of a mention",
			side{"30 dear a_b/first,last/PER"}, side{"30 dear c_d/PER/first,last"}, "first < PER, last < PER"},
		{"a word within a longer mention",
			side{"30 an a_b_c/,organ,/ILL"}, side{"30 an d_e_f/ILL/,organ,"}, ""},
		{"in one kind of text no label takes the rest",
			side{"4000 in x#/city/LOC", "4000 in y/street/LOC"}, side{"4000 in u/LOC/city", "4000 in v/LOC/street"}, "city < LOC, street < LOC"},
		{"the varied label of plain sentences takes the rest",
			side{"2000 we saw x#/person/PER", "4000 voters elect y/politician/PER"},
			side{"1000 we saw u/PER/person", "3000 we saw v/PER/politician"}, "person = PER, politician < PER"},
		{"a label that the other corpus has no occasion for",
			side{"60 of x/party/ORG", "60 of y#/firm/ORG"}, side{"60 of z#/ORG/firm"}, "firm < ORG, party < ORG"},
		{"but not on a tagger's idle guess",
			side{"20 of x/gene/ORG", "40 of x/gene/", "60 of y#/firm/ORG"}, side{"60 of z#/ORG/firm"}, "firm = ORG"},
		{"nor under a label that has no equal", side{"60 of x/gene/MISC"}, side{"60 on z#/MISC/"}, ""},
		{"unless it is found there", side{"60 of x/gene/MISC"}, side{"90 on z#/MISC/", "12 on y/MISC/gene"}, "gene <? MISC"},
		{"which is stored if the annotators agree on some names",
			side{"60 of x#/gene/MISC"}, side{"90 on z#/MISC/", "12 on x#/MISC/gene"}, "gene < MISC"},
		{"labels that only the taggers confuse, and not often",
			side{"40 of x/book/album", "60 of y/book/", "40 of z//album"}, side{"40 on u/album/book", "60 on v/album/", "40 on w//book"},
			"book =? album"},
		{"a second choice",
			side{"40 we saw x#/place/LOC", "40 we saw peru/country/LAND/LOC"},
			side{"40 rain in y#/LOC/place/country", "40 rain in chad/LAND/country/place"},
			"LAND < place, country < LOC, country = LAND, place = LOC"},
		{"that only one tagger has",
			side{"40 we saw x#/place/LOC", "40 we saw peru/country/LAND/LOC"},
			side{"40 rain in y#/LOC/place/country", "40 rain in chad/LAND/country"}, "country = LAND, place = LOC"},
		{"a part does not take the rest",
			side{"2000 we saw x#/last/PER", "4000 dear patient a_b#/first,last/PER"},
			side{"1000 we saw u/PER/last", "3000 we saw c_d/PER/first,last"}, "first < PER, last < PER"},
		{"two specialists that the taggers confuse",
			side{"1000 we saw x#/person/Scientist", "500 we saw z#/person/Human", "2000 voters elect y/politician/Scientist",
				"500 voters elect y/politician/Human"},
			side{"1000 we saw u#/Human/politician", "500 we saw w#/Human/person", "2000 labs hire v/Scientist/politician",
				"500 labs hire v/Scientist/person"},
			"Scientist < person, person = Human, politician < Human"},
		{"and two that have the same names",
			side{"100 we saw x#/person/Scientist", "50 we saw z#/person/Human", "200 voters elect v/politician/Scientist",
				"100 voters elect v/politician/Human"},
			side{"100 we saw u#/Human/politician", "50 we saw w#/Human/person", "200 labs hire v/Scientist/politician",
				"100 labs hire v/Scientist/person"},
			"Scientist < person, person = Human, politician < Human, politician = Scientist"},
	} {
		if got := relate(nil, c.a, c.b); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestStatesShowWhatWordsDoNot(t *testing.T) {
	a := side{"50 we saw x#/one/First", "50 we saw z#/one/Second", "50 we saw p#/two/First", "50 we saw q#/two/Second"}
	b := side{"50 rain on u#/First/one", "50 rain on v#/First/two", "50 rain on r#/Second/one", "50 rain on s#/Second/two"}
	a, b = append(a, "200 we saw y/city/TOWN"), append(b, "200 rain on w/TOWN/city")
	town, plain, this, that := []float64{-4, 0, 0}, []float64{4, 0, 0}, []float64{4, 1, 0}, []float64{4, 0, 1}
	for want, s := range map[string][4][]float64{
		"Second < one, city = TOWN, one = First, two < First":               {plain, this, plain, that},
		"First < two, city = TOWN, one < Second, two = Second":              {this, plain, that, plain},
		"Second < one, city = TOWN, one = First, two < First, two = Second": {plain, {-3, 0, 0}, plain, {-3, 0, 0}},
	} {
		states := map[string][]float64{"one": s[0], "two": s[1], "First": s[2], "Second": s[3], "city": town, "TOWN": town}
		if got := relate(states, a, b); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnyLinksGiveAnOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var labels []Label
		for i := range 12 {
			labels = append(labels, Label{i / 3, i % 3})
		}
		var links []link
		for range 1 + r.IntN(20) {
			if a, b := labels[r.IntN(12)], labels[r.IntN(12)]; a.Corpus != b.Corpus {
				links = append(links, link{a, b, r.IntN(3) == 0, r.Float64(), r.IntN(9) == 0, r.IntN(9) == 0})
			}
		}
		o := newOrder(labels, links, always) // which sorts the links
		if len(links) > 0 && !links[0].doubtful && !o.Within(links[0].a, links[0].b) {
			t.Fatalf("the best supported of %v is lost", links)
		}
		for _, a := range labels {
			for _, b := range labels {
				if a != b && a.Corpus == b.Corpus && o.Within(a, b) && o.Within(b, a) {
					t.Fatalf("%v make %v and %v, of one corpus, the same", links, a, b)
				}
				if slices.ContainsFunc(labels, func(c Label) bool { return o.Within(a, b) && o.Within(b, c) && !o.Within(a, c) }) {
					t.Fatalf("%v give an order that is not transitive at %v and %v", links, a, b)
				}
			}
		}
	}
}

func TestTheWeakestLinkOfACycleGoes(t *testing.T) {
	a, b, c := Label{0, 0}, Label{1, 0}, Label{2, 0}
	o := newOrder([]Label{a, b, c}, []link{{a: c, b: a, support: 0.5}, {a: a, b: b, support: 0.9}, {a: b, b: c, support: 0.7}}, always)
	if !o.Within(a, c) || o.Direct(a, c) || !o.Direct(a, b) || o.Within(c, a) {
		t.Errorf("want a < b < c alone, got %v", o.within)
	}
}

func always(_, _ Label) bool { return true }

func TestAChainMayNotPutALabelWhereItsOwnPairDoesNot(t *testing.T) {
	country, place, org := Label{0, 0}, Label{1, 0}, Label{2, 0}
	links := []link{{a: country, b: place, support: 0.9}, {a: place, b: org, support: 0.4}}
	o := newOrder([]Label{country, place, org}, links, func(a, b Label) bool { return a != country || b != org })
	if !o.Within(country, place) || o.Within(country, org) || !slices.Equal(o.Offers, []Offer{{place, org, false}}) {
		t.Errorf("the weaker link should only be offered: %+v", o)
	}
}

func TestADoubtfulLinkIsOnlyOffered(t *testing.T) {
	book, album := Label{0, 0}, Label{1, 0}
	o := newOrder([]Label{book, album}, []link{{a: book, b: album, same: true, support: 0.9, doubtful: true}}, always)
	if o.Within(book, album) || o.Within(album, book) || !slices.Equal(o.Offers, []Offer{{book, album, true}}) {
		t.Errorf("%+v", o)
	}
}
