package doubt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
)

var labels = []string{"Drug", "Illness"}

// parse reads words such as "took aspirin/Drug for a_cold/Illness".
func parse(line string) data.Sentence {
	var words []string
	var spans []data.Span
	for field := range strings.FieldsSeq(line) {
		text, label, marked := strings.Cut(field, "/")
		start := len(words)
		words = append(words, strings.Split(text, "_")...)
		if marked {
			spans = append(spans, data.Span{Start: start, End: len(words), Label: label})
		}
	}
	s := data.FromWords(data.Words{Words: words}).Sentences[0]
	s.Spans = spans
	return s
}

// gravest returns the gravest doubt of the first line, which a tagger reads as given with odds of 100 to 1 against each other label.
func gravest(read string, lines ...string) Doubt {
	var sentences []data.Sentence
	for _, line := range append(lines, "bbb/Drug", "xxx/Illness") {
		sentences = append(sentences, parse(line))
	}
	u, r := NewUsage(sentences, labels), Prediction{Spans: parse(read).Spans}
	for t := range sentences[0].Tokens {
		r.Marginals = append(r.Marginals, []float64{1. / 102, 1. / 102, 1. / 102})
		r.Marginals[t][u.labelAt(r.Spans, t)] *= 100
	}
	doubts := u.Doubts(0, r)
	if len(doubts) == 0 {
		return Doubt{}
	}
	return slices.MaxFunc(doubts, func(a, b Doubt) int { return cmp.Compare(a.LogOdds, b.LogOdds) })
}

func TestEachWitnessCounts(t *testing.T) {
	drugs := slices.Repeat([]string{"more Zol/Drug"}, 20)
	for _, c := range []struct {
		name, read string
		lines      []string
		want       string
	}{
		{"all agree", "took zol/Drug", []string{"took zol/Drug", "zol/Drug"}, " <nil> 0.0"},
		{"the tagger alone", "took zol/Drug", []string{"took zol/Illness"}, "wrong tag &{1 2 Drug} 2.3"},
		{"other mentions overrule a tagger that agrees", "took zol/Illness", append([]string{"took zol/Illness"}, drugs...),
			"wrong tag &{1 2 Drug} 3.0"},
		{"or one that does not", "took zol/Illness", append([]string{"took zol/Drug"}, drugs...), "wrong tag &{1 2 Illness} -3.0"},
		{"an entity that the tagger overlooks still has a label", "took zol", append([]string{"took zol/Illness"}, drugs...),
			"wrong tag &{1 2 Drug} 5.3"},
		{"an unmarked entity", "took zol/Drug", append([]string{"took zol"}, drugs...), "spurious &{1 2 Drug} 5.0"},
		{"a marked word that is none elsewhere", "took it", []string{"took it/Drug", "it is", "so it goes"}, "missed <nil> 2.7"},
		{"a part of a longer mention is no use of it", "took it", []string{"took it/Drug", "it_all/Drug"}, "missed <nil> 1.2"},
		{"an edge", "a bad_cold/Illness", []string{"a bad cold/Illness", "bad_cold/Illness"}, "wrong boundary &{1 3 Illness} 1.2"},
	} {
		d := gravest(c.read, c.lines...)
		if got := fmt.Sprintf("%s %v %.1f", d.Kind, d.Predicted, d.LogOdds); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestSpellingSpeaksForAPhraseThatOccursOnce(t *testing.T) {
	others := []string{"neomycin/Drug", "kanamycin/Drug", "vancomycin/Drug", "hepatitis/Illness", "nephritis/Illness", "arthritis/Illness"}
	odds := func(word string) float64 {
		return gravest(word+"/Drug", slices.Insert(others, 0, word+"/Illness")...).LogOdds
	}
	if drug, neither, illness := odds("bleomycin"), odds("qqq"), odds("gastritis"); drug < neither+0.5 || illness > neither-0.5 {
		t.Errorf("the log odds for Drug are %.1f for a drug, %.1f for an unknown word and %.1f for an illness", drug, neither, illness)
	}
}
