package sparse

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/score"
)

// corpus has sentences of ten tokens that begin with "New York". In some the name is marked, and
// in some it is not. The remaining sentences lack it. Every token without a label is unknown.
func corpus(marked, unmarked, without int) *data.Corpus {
	named := strings.Fields("New York is a city that is never quite asleep")
	return (&data.Corpus{Documents: []data.Document{data.FromWords(slices.Concat(
		slices.Repeat([]data.Words{{Words: named, Spans: []data.Span{{Start: 0, End: 2, Label: "LOC"}}}}, marked),
		slices.Repeat([]data.Words{{Words: named}}, unmarked),
		slices.Repeat([]data.Words{{Words: slices.Repeat([]string{"word"}, 10)}}, without),
	)...)}}).UnmarkedUnknown()
}

func TestChance(t *testing.T) {
	for _, c := range []struct {
		name              string
		corpus            *data.Corpus
		entityShare, want float64
	}{
		{"a fully annotated corpus is not sparse", corpus(3, 0, 7).Edit(func(s *data.Sentence) { s.Partial = nil }), 0, 0},
		{"nor is one without entities", corpus(0, 3, 7), 0, 0},
		{"6% of tokens are marked, of a stated 24%", corpus(3, 0, 7), 0.24, 0.25},
		{"6% of tokens are marked, of the usual 15%", corpus(3, 0, 7), 0, 0.4},
		{"a stated share never makes it certain", corpus(3, 0, 7), 0.01, 0.99},
		{"the usual share gives at most 0.8", corpus(3, 0, 0), 0, 0.8},
		{"the least is 0.02", corpus(1, 0, 99), 0, 0.02},
		{"19 of a mention's 76 repeats are marked", corpus(20, 57, 23), 0, 0.25},
		{"a stated share outranks the repeats", corpus(20, 57, 23), 0.08, 0.5},
		{"19 marked mentions are too few to go by repeats", corpus(19, 57, 24), 0, 0.038 / 0.15},
		{"a name that is always marked shows nothing", corpus(30, 0, 70), 0, 0.4},
	} {
		if got := MarkedShare(c.corpus, c.entityShare); math.IsNaN(got) || math.Abs(got-c.want) > 1e-6 {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestCompletedScalesUpButNotBeyondThePredictions(t *testing.T) {
	for predicted, correct := range map[int]int{50: 32, 20: 20} {
		got := Completed(score.Counts{Correct: 8, Predicted: predicted, Gold: 10}, 0.25)
		if want := (score.Counts{Correct: correct, Predicted: predicted, Gold: 40}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
