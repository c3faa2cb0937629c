package scoring

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/score"
)

// spansOf reads IOB2 tags, in which an I- with nothing to continue opens a span.
func spansOf(tags ...string) []data.Span {
	var spans []data.Span
	for i, tag := range tags {
		prefix, label, _ := strings.Cut(tag, "-")
		if last := len(spans) - 1; prefix == "I" && last >= 0 && spans[last].End == i && spans[last].Label == label {
			spans[last].End++
		} else if prefix != "O" {
			spans = append(spans, data.Span{Start: i, End: i + 1, Label: label})
		}
	}
	return spans
}

func countsOf(correct, predicted, gold int) score.Counts {
	return score.Counts{Correct: correct, Predicted: predicted, Gold: gold}
}

func parse(tags string) []data.Span { return spansOf(strings.Fields(tags)...) }

// randomPairs calls check with gold tags and a noisy copy of them.
func randomPairs(check func(gold, predicted []string)) {
	random := rand.New(rand.NewPCG(1, 2))
	tags := []string{"O", "O", "B-X", "I-X", "I-X", "B-Y", "I-Y"}
	for range 5000 {
		gold, predicted := make([]string, random.IntN(12)), []string{}
		for i := range gold {
			gold[i] = tags[random.IntN(len(tags))]
			predicted = append(predicted, []string{gold[i], tags[random.IntN(len(tags))]}[random.IntN(2)])
		}
		check(gold, predicted)
	}
}

// conlleval counts chunks by the rules of the CoNLL-2000 script, which never
// builds a span: it walks the two tag sequences and notes where chunks start and end.
func conlleval(gold, predicted []string) map[string]score.Counts {
	starts := func(before, tag string) bool { return tag != "O" && (tag[0] == 'B' || before[1:] != tag[1:]) }
	ends := func(before, tag string) bool { return before != "O" && (tag[0] != 'I' || before[1:] != tag[1:]) }
	counts := map[string]score.Counts{}
	add := func(tag string, more score.Counts) {
		c := counts[tag[2:]]
		counts[tag[2:]] = countsOf(c.Correct+more.Correct, c.Predicted+more.Predicted, c.Gold+more.Gold)
	}
	gold, predicted = slices.Concat([]string{"O"}, gold, []string{"O"}), slices.Concat([]string{"O"}, predicted, []string{"O"})
	agreeing := false
	for i := 1; i < len(gold); i++ {
		goldEnds, predictedEnds := ends(gold[i-1], gold[i]), ends(predicted[i-1], predicted[i])
		if agreeing && goldEnds && predictedEnds {
			add(gold[i-1], score.Counts{Correct: 1})
		}
		agreeing = agreeing && !goldEnds && !predictedEnds
		goldStarts, predictedStarts := starts(gold[i-1], gold[i]), starts(predicted[i-1], predicted[i])
		agreeing = agreeing || goldStarts && predictedStarts && gold[i][1:] == predicted[i][1:]
		if goldStarts {
			add(gold[i], score.Counts{Gold: 1})
		}
		if predictedStarts {
			add(predicted[i], score.Counts{Predicted: 1})
		}
	}
	return counts
}

func TestStrictEqualsConlleval(t *testing.T) {
	randomPairs(func(gold, predicted []string) {
		var tally Tally
		tally.Add(spansOf(gold...), spansOf(predicted...))
		if want := conlleval(gold, predicted); !maps.Equal(tally.Tags, want) {
			t.Fatalf("gold %v, predicted %v: got %v, want %v", gold, predicted, tally.Tags, want)
		}
	})
}

// mostPairs tries every way to pair spans fuzzily.
func mostPairs(gold, predicted []data.Span) int {
	if len(gold) == 0 {
		return 0
	}
	most := mostPairs(gold[1:], predicted)
	for j, p := range predicted {
		if g := gold[0]; g.Label == p.Label && g.Start < p.End && p.Start < g.End {
			most = max(most, 1+mostPairs(gold[1:], slices.Concat(predicted[:j], predicted[j+1:])))
		}
	}
	return most
}

func TestLooserMatchesEqualEnumeration(t *testing.T) {
	randomPairs(func(gold, predicted []string) {
		g, p := spansOf(gold...), spansOf(predicted...)
		var token, binary score.Counts
		for i := range gold {
			if gold[i] != "O" {
				token.Gold++
			}
			if predicted[i] != "O" {
				token.Predicted++
			}
			if gold[i] != "O" && predicted[i] != "O" {
				binary.Correct++
				if gold[i][1:] == predicted[i][1:] {
					token.Correct++
				}
			}
		}
		binary.Gold, binary.Predicted = token.Gold, token.Predicted
		for match, want := range map[score.Match]score.Counts{
			score.Fuzzy: countsOf(mostPairs(g, p), len(p), len(g)), score.Token: token, score.Binary: binary,
		} {
			tally := Tally{Match: match}
			if got := tally.Add(g, p); got != want || tally.Total != want {
				t.Fatalf("%s: gold %v, predicted %v: got %v, want %v", match, gold, predicted, got, want)
			}
		}
	})
}

func TestScores(t *testing.T) {
	for _, c := range []struct {
		gold, predicted string
		want            score.Scores
	}{
		{"B-ORG I-ORG", "I-ORG I-ORG", score.Scores{Precision: 1, Recall: 1, F1: 1, Correct: 1, Predicted: 1, Gold: 1}},
		{"B-X I-X B-X I-X", "B-X I-X I-X I-X", score.Scores{Predicted: 1, Gold: 2}},
		{"B-X O B-X B-Y B-Y", "B-X O O O O", score.Scores{Precision: 1, Recall: 0.25, F1: 0.4, Correct: 1, Predicted: 1, Gold: 4}},
		{"O", "O", score.Scores{}},
	} {
		if got := new(Tally).Add(parse(c.gold), parse(c.predicted)).Scores(); got != c.want {
			t.Errorf("gold %s, predicted %s: got %+v, want %+v", c.gold, c.predicted, got, c.want)
		}
	}
}

func TestMistakesHoldEveryWrongSpan(t *testing.T) {
	randomPairs(func(gold, predicted []string) {
		g, p := spansOf(gold...), spansOf(predicted...)
		wrongGold, wrongPredicted := map[data.Span]bool{}, map[data.Span]bool{}
		for _, m := range Mistakes(g, p) {
			if m.Gold != nil {
				wrongGold[*m.Gold] = true
			}
			if m.Predicted != nil {
				wrongPredicted[*m.Predicted] = true
			}
		}
		if slices.ContainsFunc(g, func(s data.Span) bool { return wrongGold[s] == slices.Contains(p, s) }) ||
			slices.ContainsFunc(p, func(s data.Span) bool { return wrongPredicted[s] == slices.Contains(g, s) }) {
			t.Fatalf("gold %v, predicted %v: listed %v and %v", gold, predicted, wrongGold, wrongPredicted)
		}
	})
}

func TestParseMatch(t *testing.T) {
	for name, want := range map[string]score.Match{"": score.Strict, "Fuzzy": score.Fuzzy, "token": score.Token, "binary": score.Binary} {
		if got, err := ParseMatch(name); got != want || err != nil {
			t.Errorf("ParseMatch(%q) = %q, %v", name, got, err)
		}
	}
	if _, err := ParseMatch("fuzy"); err == nil || !strings.Contains(err.Error(), `did you mean "fuzzy"`) {
		t.Errorf("got %v", err)
	}
}

func ExampleMistakes() {
	gold := parse("O B-PER B-PER I-PER B-LOC B-LOC")
	predicted := parse("B-LOC B-LOC B-PER O B-LOC O")
	for _, m := range Mistakes(gold, predicted) {
		fmt.Println(m.Kind, m.Gold, m.Predicted)
	}
	// Output:
	// spurious <nil> &{0 1 LOC}
	// wrong tag &{1 2 PER} &{1 2 LOC}
	// wrong boundary &{2 4 PER} &{2 3 PER}
	// missed &{5 6 LOC} <nil>
}
