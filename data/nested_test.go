package data

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/hierarchy"
)

func markOf(text, phrase, label string) Mark {
	at := strings.Index(text, phrase)
	return Mark{at, at + len(phrase), label}
}

func mentionsOf(d Document) string {
	var all []string
	for _, e := range d.Entities() {
		all = append(all, fmt.Sprintf("%s %d:%s", e.Label, e.Start, e.Text))
	}
	return strings.Join(all, "; ")
}

func TestAnnotateKeepsEveryMention(t *testing.T) {
	const text = "Émile left the University of St. Paris. Both the left and right lung hurt."
	marks := []Mark{markOf(text, "Paris", "LOC"), markOf(text, "University of St. Paris", "ORG"), markOf(text, "Émile", "PER"),
		markOf(text, "right lung", "Organ"), markOf(text, "Paris", "LOC")}
	left := strings.LastIndex(text, "left")
	d, err := ByClusters.Annotate(text, marks, []Mark{{left, left + len("left"), "Organ"}, markOf(text, "lung", "Organ")})
	if want := "PER 0:Émile; ORG 15:University of St. Paris; LOC 33:Paris; Organ 58:right lung"; err != nil || mentionsOf(d) != want {
		t.Fatalf("got %s, %v", mentionsOf(d), err)
	}
	for _, d := range []Document{d, ByClusters.Recut(d)} {
		if got := d.Sentences[1].Discontinuous; !reflect.DeepEqual(got, []Discontinuous{{{2, 3, "Organ"}, {5, 6, "Organ"}}}) {
			t.Errorf("the discontinuous entity is %v", got)
		}
		stats := (&Corpus{Documents: []Document{d}}).Stats()
		if stats.Entities != 5 || stats.Nested != 1 || stats.Discontinuous != 1 || stats.Tags["Organ"] != 2 || stats.Tags["LOC"] != 1 {
			t.Errorf("counted %+v", stats)
		}
	}
}

func TestRecutKeepsThePlaceOfAnInnerMentionInsideAWord(t *testing.T) {
	const text = "the antiCD4 antibody"
	marks := []Mark{markOf(text, "antiCD4 antibody", "Protein"), markOf(text, "CD4", "Gene")}
	d, _ := ByClusters.Annotate(text, marks)
	d = ByClusters.Recut(d)
	if !slices.Equal(d.Marks(), marks) || !slices.Equal(d.Sentences[0].Nested, []Span{{1, 2, "Gene"}}) {
		t.Errorf("got %+v", d.Sentences[0])
	}
}

func TestLayersHoldEveryMentionOnceAndWithoutOverlap(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		s, distinct := Sentence{Tokens: make([]Token, 7)}, map[Span]bool{}
		spans := make([]Span, rng.IntN(8))
		for i := range spans {
			start := rng.IntN(7)
			spans[i] = Span{start, start + 1 + rng.IntN(7-start), []string{"A", "B", "?C"}[rng.IntN(3)]}
			distinct[spans[i]] = true
		}
		s.SetMentions(spans)
		for _, layer := range s.Layers() {
			for i, span := range layer {
				if !distinct[span] || i > 0 && span.Start < layer[i-1].End {
					t.Fatalf("%v gave the layers %v", spans, s.Layers())
				}
				delete(distinct, span)
			}
		}
		again := Sentence{Tokens: s.Tokens}
		again.SetMentions(slices.Concat(s.Layers()...))
		if len(distinct) > 0 || fmt.Sprint(again) != fmt.Sprint(s) {
			t.Fatalf("%v gave %v, and then %v", spans, s, again)
		}
	}
}

func TestUnknownTokensGiveWayToEntities(t *testing.T) {
	s := Sentence{Tokens: make([]Token, 5)}
	s.SetMentions([]Span{{0, 5, Unknown}, {1, 3, "A"}, {2, 3, "B"}})
	if got := fmt.Sprint(s.Layers()); got != "[[{0 1 ?} {1 3 A} {3 5 ?}] [{2 3 B}]]" {
		t.Error(got)
	}
}

func TestRelabelNestedEntities(t *testing.T) {
	spans := []Span{{0, 3, "ORG"}, {0, 1, "First"}, {1, 2, "Last"}}
	c := &Corpus{Documents: []Document{FromWords(Words{Words: []string{"Ines", "Varn", "Trust"}, Spans: spans})}}
	for want, to := range map[string]map[string]string{
		"[[{0 3 ORG}] [{0 2 Name}]]": {"First": "Name", "Last": "Name"},
		"[[{0 1 First} {1 2 Last}]]": {"ORG": hierarchy.Other},
		"[[{0 3 ORG}] [{1 2 Last}]]": {"First": hierarchy.Other},
	} {
		if got := fmt.Sprint(c.Relabel(to).Documents[0].Sentences[0].Layers()); got != want {
			t.Errorf("%v gave %s, want %s", to, got, want)
		}
	}
}
