package exact

import (
	"reflect"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/scoring"
	"github.com/tagloom/tagloom/nerlib/score"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func org(start, end int) data.Span { return data.Span{Start: start, End: end, Label: "ORG"} }

// tokenized returns the sentences that a model makes of a text whose bytes [start, end) are an ORG.
func tokenized(t *testing.T, text string, start, end int) []data.Sentence {
	t.Helper()
	d, err := data.ByClusters.Annotate(text, []data.Mark{data.Mark(org(start, end))})
	if err != nil {
		t.Fatal(err)
	}
	d.Raw = true
	return Tokenize(&data.Corpus{Documents: []data.Document{d}}, data.ByClusters).Documents[0].Sentences
}

func TestTokensAndBytes(t *testing.T) {
	s := &tokenized(t, "Zoë joined Acme Labs", 12, 21)[0] // The ë takes two bytes.
	equal(t, "InBytes", InBytes(s, []data.Span{org(0, 1), org(2, 4)}), []data.Span{org(0, 4), org(12, 21)})
	equal(t, "Gold", Gold(s), []data.Span{org(12, 21)})
	missed := org(2, 4)
	equal(t, "Mistake", Mistake(s, score.Mistake{Gold: &missed}), score.Mistake{Gold: new(org(12, 21))})
	equal(t, "the span that Mistake was given", missed, org(2, 4))
	for bytes, want := range map[data.Span][2]int{org(5, 11): {1, 2}, org(10, 13): {1, 3}, org(4, 12): {1, 2}, org(4, 5): {1, 1}} {
		from, to := Touched(s, bytes)
		equal(t, "tokens touched by "+s.Text[bytes.Start:bytes.End], [2]int{from, to}, want)
	}
}

func TestAWholeTokenIsNotTheEntityInsideIt(t *testing.T) {
	s := &tokenized(t, "Googlers met", 0, 6)[0]
	equal(t, "words", s.Words(), []string{"Googlers", "met"})
	for match, correct := range map[score.Match]int{score.Strict: 0, score.Fuzzy: 1, score.Token: 1, score.Binary: 1} {
		tally := Tally{Tally: scoring.Tally{Match: match}}
		equal(t, string(match), tally.Sentence(s, []data.Span{org(0, 1)}), score.Counts{Correct: correct, Predicted: 1, Gold: 1})
	}
}

func TestAnEntityAcrossTwoSentencesCountsOnce(t *testing.T) {
	sentences := tokenized(t, "Ask Yahoo! Japan today", 4, 16)
	if len(sentences) != 2 {
		t.Fatalf("got %d sentences, want the exclamation mark to end the first of two", len(sentences))
	}
	equal(t, "gold of the second sentence", Gold(&sentences[1]), []data.Span{org(-7, 5)})
	yahoo, japan := []data.Span{org(1, 3)}, []data.Span{org(0, 1)}
	for _, c := range []struct {
		name          string
		match         score.Match
		first, second []data.Span
		correct       int
	}{
		{"strict, both halves", score.Strict, yahoo, japan, 0},
		{"fuzzy, neither half", score.Fuzzy, nil, nil, 0},
		{"fuzzy, the first half", score.Fuzzy, yahoo, nil, 1},
		{"fuzzy, the second half", score.Fuzzy, nil, japan, 1},
		{"fuzzy, both halves", score.Fuzzy, yahoo, japan, 1},
	} {
		tally := Tally{Tally: scoring.Tally{Match: c.match}}
		sum := tally.Sentence(&sentences[0], c.first)
		sum.Add(tally.Sentence(&sentences[1], c.second))
		want := score.Counts{Correct: c.correct, Predicted: len(c.first) + len(c.second), Gold: 1}
		equal(t, c.name+", summed", sum, want)
		equal(t, c.name+", in total", tally.Total, want)
		equal(t, c.name+", by label", tally.Tags["ORG"], want)
	}
}

func TestOnlyPredictionsKnownToBeWrongAreJudged(t *testing.T) {
	inside, across := org(0, 2), org(1, 3) // The partial label covers tokens 0 and 1, and token 2 is known to be no entity.
	for label, want := range map[string][]data.Span{
		"?":      {across},
		"!PER":   {across},
		"!ORG":   {inside, across},
		"?O|ORG": {across},
		"?O|PER": {inside, across},
	} {
		s, predicted := &data.Sentence{Partial: []data.Span{{Start: 0, End: 2, Label: label}}}, []data.Span{inside, across}
		equal(t, label, Judged(s, predicted), want)
		equal(t, "the caller's spans", predicted, []data.Span{inside, across})
	}
}
