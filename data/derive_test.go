package data

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/hierarchy"
)

const newsTags = `
tags:
  Person: [politician, scientist]
  Location: [Address, Hospital]
  Address: [Street, City]
  Date: []
`

const newsTagSets = newsTags + `
tagsets:
  news: {person: Person, politician: politician, street: Street, city: City, hospital: Hospital, date: Date}
  coarse: {PER: Person, LOC: Location}
`

func readHierarchy(t *testing.T, text string) *hierarchy.Hierarchy {
	t.Helper()
	h, err := hierarchy.Read(strings.NewReader(text), "test")
	if err != nil {
		t.Fatal(err)
	}
	return h
}

// corpusOf makes a corpus of one sentence, whose words are plain or word/label.
func corpusOf(name, text string) *Corpus {
	var s Words
	for i, field := range strings.Fields(text) {
		word, label, marked := strings.Cut(field, "/")
		if s.Words = append(s.Words, word); marked {
			s.Spans = append(s.Spans, Span{i, i + 1, label})
		}
	}
	return &Corpus{Name: name, Documents: []Document{FromWords(s)}}
}

// news has every label of its tag-set but date.
func news() *Corpus {
	return corpusOf("news", "Ada/person Bo/person met Cy/politician at Elm/street Oslo/city near Mercy/hospital")
}

// derived also takes the Scheme through JSON, as a workspace does.
func derived(t *testing.T, c *Corpus, name string, d Derivation) *Corpus {
	t.Helper()
	c, err := c.Derive(name, d)
	if err != nil {
		t.Fatal(err)
	}
	stored, err := json.Marshal(c.Scheme)
	if c.Scheme = (Scheme{}); err != nil || json.Unmarshal(stored, &c.Scheme) != nil {
		t.Fatalf("cannot store the scheme: %v", err)
	}
	return c
}

// coverage spells the corpus's tag-set in h, or else the error.
func coverage(c *Corpus, h *hierarchy.Hierarchy) string {
	set, err := c.TagSet(h)
	if err != nil {
		return err.Error()
	}
	var labels []string
	for _, label := range set.Labels() {
		labels = append(labels, label+"="+strings.Join(set.Fine(label), "+"))
	}
	return strings.Join(labels, " ")
}

func check(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %s\nwant %s", what, got, want)
	}
}

func TestDeriveChangesSpansAndTagSetTogether(t *testing.T) {
	h := readHierarchy(t, newsTagSets)
	coarse, _ := h.TagSet("coarse")
	list := strings.Fields
	for name, c := range map[string]struct {
		steps         []Derivation
		spans, tagSet string
	}{
		"without a label": {[]Derivation{{Hierarchy: h, Without: list("politician street city")}},
			"[person Ada] [person Bo] met Cy at Elm Oslo near [hospital Mercy]", "person=scientist+Person-Other hospital=Hospital date=Date"},
		"without a tag": {[]Derivation{{Hierarchy: h, Without: list("Person Address")}},
			"Ada Bo met Cy at Elm Oslo near [hospital Mercy]", "hospital=Hospital date=Date"},
		"only covers what the source did": {[]Derivation{{Hierarchy: h, Only: list("Location")}},
			"Ada Bo met Cy at [Location Elm Oslo] near [Location Mercy]", "Location=Street+City+Hospital"},
		"a lower tag stays apart": {[]Derivation{{Hierarchy: h, Only: list("Hospital Location")}},
			"Ada Bo met Cy at [Location Elm Oslo] near [Hospital Mercy]", "Location=Street+City Hospital=Hospital"},
		"merge": {[]Derivation{{Hierarchy: h, Without: list("Location"), Merge: list("Person")}},
			"[Person Ada] [Person Bo] met [Person Cy] at Elm Oslo near Mercy", "Person=politician+scientist+Person-Other date=Date"},
		"to": {[]Derivation{{Hierarchy: h, To: coarse}},
			"[PER Ada] [PER Bo] met [PER Cy] at [LOC Elm Oslo] near [LOC Mercy]", "PER=politician+scientist+Person-Other LOC=Street+City+Hospital"},
		"twice": {[]Derivation{{Hierarchy: h, Without: list("politician")}, {Sample: 1}, {Hierarchy: h, Only: list("Person")}},
			"[Person Ada] [Person Bo] met Cy at Elm Oslo near Mercy", "Person=scientist+Person-Other"},
		"only, with no hierarchy": {[]Derivation{{Only: list("city")}},
			"Ada Bo met Cy at Elm [city Oslo] near Mercy", "city=City"},
		"without a label that no span has": {[]Derivation{{Without: list("person")}, {Hierarchy: h, Without: list("Date Location")}},
			"Ada Bo met [politician Cy] at Elm Oslo near Mercy", "politician=politician"},
	} {
		source := news()
		corpus := source
		for i, d := range c.steps {
			corpus = derived(t, corpus, fmt.Sprint("step", i), d)
		}
		check(t, name, spelled(corpus.Documents[0]), c.spans)
		check(t, name, coverage(corpus, h), c.tagSet)
		if !reflect.DeepEqual(source, news()) {
			t.Errorf("%s changed its source", name)
		}
	}
}

// However a corpus is derived, a span is kept, and under the same label, exactly if its tag-set says so.
func TestRandomDerivationsAgreeWithTheirTagSet(t *testing.T) {
	h := readHierarchy(t, newsTagSets)
	coarse, _ := h.TagSet("coarse")
	fine := strings.Fields("Person-Other - politician - Street - City - Hospital")
	names, done := strings.Fields("Person Location Address Hospital person politician street city PER LOC"), 0
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 0))
		c := corpusOf("news", "a/person - b/politician - c/street - d/city - e/hospital")
		for step := range 4 {
			name := []string{names[random.IntN(len(names))]}
			d := []Derivation{{Without: name}, {Only: name}, {Merge: name}, {To: coarse}}[random.IntN(4)]
			if random.IntN(3) > 0 {
				d.Hierarchy = h
			}
			next, err := c.Derive(fmt.Sprint("step", step), d)
			if err != nil {
				continue
			}
			c, done = next, done+1
			set, err := c.TagSet(h)
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			var want []Span
			for i, tag := range fine {
				if label := set.Label(tag); label != hierarchy.Other {
					want = append(want, Span{i, i + 1, label})
				}
			}
			if got := c.Documents[0].Sentences[0].Spans; !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d: the spans are %v, but the tag-set says %v", seed, got, want)
			}
		}
	}
	if done < 1000 {
		t.Errorf("only %d derivations were valid", done)
	}
}

func TestBinding(t *testing.T) {
	h := readHierarchy(t, newsTagSets+"  own: {PER: politician}\n  aliases: {PER: Person, person: Person}")
	with := func(name, text string, s Scheme) *Corpus {
		c := corpusOf(name, text)
		c.Scheme = s
		return c
	}
	const coarse = "PER=politician+scientist+Person-Other LOC=Street+City+Address-Other+Hospital+Location-Other"
	for name, c := range map[string]struct {
		corpus *Corpus
		want   string
	}{
		"named":           {with("own", "a/PER", Scheme{TagSet: "coarse", Usual: "own"}), coarse},
		"usual":           {with("own", "a/PER", Scheme{Usual: "coarse"}), coarse},
		"own name":        {with("own", "a/PER", Scheme{Usual: "absent"}), "PER=politician"},
		"labels are tags": {with("c", "a/City", Scheme{Labels: []string{"Date"}}), "City=City Date=Date"},
		"mistyped tag-set": {with("c", "a/PER", Scheme{TagSet: "corse", Usual: "own"}),
			`corpus c: the hierarchy has no tag-set "corse"; did you mean "coarse"?`},
		"unknown tag":   {corpusOf("c", "a/Cty"), `corpus c: the hierarchy has no tag "Cty"; did you mean "City"?`},
		"unknown label": {corpusOf("coarse", "a/PERS"), `corpus coarse: its label "PERS" is not in the tag-set coarse; did you mean "PER"?`},

		"dropped labels need not be tags": {derived(t, corpusOf("c", "a/Person b/politician c/misc"), "d",
			Derivation{Without: []string{"politician", "misc"}}),
			"Person=scientist+Person-Other"},
		"a second label for a tag is dropped": {derived(t, corpusOf("aliases", "a/person"), "d", Derivation{Without: []string{"person"}}), ""},
	} {
		check(t, name, coverage(c.corpus, h), c.want)
	}
}

func TestDeriveFromACorpusKnownByItsOwnName(t *testing.T) {
	h := readHierarchy(t, newsTags+"tagsets: {small: {PER: Person, POL: politician}}")
	small := derived(t, corpusOf("big", "a/PER b/POL"), "small", Derivation{Sample: 0.5})
	check(t, "tag-set", coverage(derived(t, small, "less", Derivation{Hierarchy: h, Without: []string{"POL"}}), h),
		"PER=scientist+Person-Other")
}

func TestFlat(t *testing.T) {
	a, b := corpusOf("a", "x/PER y/LOC"), corpusOf("b", "x/PER y/DATE")
	b.Scheme.TagSet = "a"
	h, err := Flat(a, b)
	if err != nil {
		t.Fatal(err)
	}
	check(t, "fine tags", strings.Join(h.FineTags(), " "), "LOC PER DATE FG-Other")
	check(t, "b", coverage(b.Unbound(), h), "DATE=DATE PER=PER")
}

func TestDeriveErrors(t *testing.T) {
	h := readHierarchy(t, newsTagSets)
	coarse, _ := h.TagSet("coarse")
	for want, d := range map[string]Derivation{
		`corpus news: there is no label or tag "Locaton"; did you mean "Location"?`: {Hierarchy: h, Only: []string{"Locaton"}},
		`corpus news: there is no label or tag "Person"; did you mean "person"?`:    {Without: []string{"Person"}},
		`corpus news: none of its labels is "scientist" or lies under it`:           {Hierarchy: h, Without: []string{"scientist"}},
		`relabelling in another tag-set needs a hierarchy`:                          {To: coarse},
		`merging tags and relabelling in another tag-set both name the labels`:      {Hierarchy: h, To: coarse, Merge: []string{"Person"}},
		`news has no domain "sport"`:                                                {Domain: "sport"},
		`there is no part 3 of 2`:                                                   {Part: 3, Parts: 2},
		`that leaves no documents`:                                                  {Part: 2, Parts: 2},
		`a sample is a share above 0 and at most 1, such as 0.25, not 25`:           {Sample: 25},
		`news has too few documents (1) to fill the splits`:                         {Resplit: [3]float64{80, 10, 10}},
		`the shares of train, dev and test must be numbers that are not negative`:   {Resplit: [3]float64{2, -1, 0}},
	} {
		if _, err := news().Derive("d", d); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("\n got %v\nwant %s", err, want)
		}
	}
}
