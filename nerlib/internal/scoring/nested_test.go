package scoring

import (
	"fmt"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/score"
)

func TestNestedEntitiesAreScoredAtEveryDepth(t *testing.T) {
	at := func(start, end int, label string) data.Span { return data.Span{Start: start, End: end, Label: label} }
	gold := []data.Span{at(0, 4, "ORG"), at(3, 4, "LOC"), at(5, 9, "PER"), at(5, 6, "PER")}
	predicted := []data.Span{at(1, 4, "ORG"), at(1, 2, "PER"), at(3, 4, "LOC"), at(5, 6, "PER")}
	gapped := []data.Discontinuous{{at(10, 11, "LOC"), at(12, 13, "LOC")}}
	for match, want := range map[score.Match]string{ // correct, predicted and gold: in all, inner, and with gaps
		score.Strict: "{2 4 5} {2 3 2} {0 0 1}",
		score.Fuzzy:  "{3 4 5} {2 3 2} {0 0 1}",
		score.Token:  "{5 6 11} {0 0 0} {0 0 0}",
		score.Binary: "{4 4 10} {0 0 0} {0 0 0}",
	} {
		tally := Tally{Match: match}
		own := tally.AddWithGaps(gold, predicted, gapped, nil)
		if own != tally.Total || fmt.Sprint(own, tally.Inner, tally.Discontinuous) != want {
			t.Errorf("%s: got %v, and %+v; want %s", match, own, tally, want)
		}
	}
	if same := new(Tally).AddWithGaps(gold, gold, gapped, gapped); same != (score.Counts{Correct: 5, Predicted: 5, Gold: 5}) {
		t.Errorf("against itself: %v", same)
	}
	var got []string
	for _, m := range Mistakes(gold, predicted) {
		got = append(got, fmt.Sprint(m.Kind, m.Gold, m.Predicted))
	}
	want := []string{fmt.Sprint(score.WrongBoundary, &gold[0], &predicted[0]), fmt.Sprint(score.Spurious, (*data.Span)(nil), &predicted[1]),
		fmt.Sprint(score.Missed, &gold[2], (*data.Span)(nil))}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("the mistakes are %q, want %q", got, want)
	}
}
