package nerlib

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/nerlib/internal/scoring"
	"github.com/tagloom/tagloom/nerlib/score"
)

var sure = script{"ilsa": {"B-Name": 1}, "varn": {"I-Name": 1, "O": 0.01}, "tolvik": {"B-Location": 1}}

func TestExplain(t *testing.T) {
	m := hier(script{"ilsa": {"B-Name": 3, "O": 1}, "may": {"O": 1, "B-Date": 2, "B-Name": 1}}, "T1", "T3")
	e := must(m.Explain(t.Context(), corpus("T1", data.Train, "rain", "Ilsa/Name , May"), 1, Options{}))
	same(t, "the sentence", fmt.Sprint(e.Tokens, e.Gold), "[Ilsa , May] [Name O O]")
	same(t, "what T1 never marks", e.Hidden, "[Address-Other+Location-Other Date]")
	same(t, "what its Other allows", e.Mask[2], "[true false false false true false false true]")
	near(t, "log Z", e.LogZ, math.Log(4*4))
	near(t, "log Z_y", e.LogZy, math.Log(3*3))
	near(t, "the loss", e.Loss, math.Log(16.0/9))
	date := slices.Index(e.Tags, "Date")
	near(t, "the belief in Date", e.Marginals[2][date], 0.5)
	near(t, "the belief in Date, given the gold labels", e.Masked[2][date], 2.0/3)

	wantError(t, errorOf(m.Explain(t.Context(), corpus("T1", data.Train, "rain"), 1, Options{})), "no sentence 1")
	wantError(t, errorOf(m.Explain(t.Context(), corpus("T2", data.Train, "Ilsa/First"), 0, Options{})), "labels that hier cannot predict")
}

func TestCollisions(t *testing.T) {
	m := baseline(MTL, quarrel, "T1", "T2")
	c := corpus("T3", data.Test, "Elm/LOC", "1 2 3 4 5 6 Lincoln/PER rain 1 2 3 4 5", "Lincoln/LOC", "Lincoln/LOC rain", "Lincoln")
	got := must(m.Collisions(t.Context(), c, Options{}))
	same(t, "heads, collisions, those with a right vote", []int{got.Heads, got.Total, got.GoldAmongVotes}, "[2 4 3]")
	same(t, "the pairs", got.Pairs, "[{LOC PER 4}]")
	same(t, "right by marginal and by sequence", []int{got.PicksGold[ByMarginal], got.PicksGold[BySequence]}, "[2 2]")
	for _, by := range Consolidations() {
		report := must(m.Evaluate(t.Context(), c, Options{Consolidate: by}))
		same(t, "correct by "+string(by)+", Elm aside", report.Correct-1, fmt.Sprint(got.PicksGold[by]))
	}
	first := got.Cases[0]
	same(t, "the excerpt", first.Excerpt, fmt.Sprint(Excerpt{1, "2 3 4 5 6 ", "Lincoln", " rain 1 2 3 4"}))
	same(t, "gold and picks", []string{first.Gold, first.Picks[ByMarginal], first.Picks[BySequence]}, "[PER LOC PER]")
	var votes []string
	for _, v := range first.Votes {
		votes = append(votes, fmt.Sprintf("%s %s %s %.2f", v.Head, v.Tag, v.Label, v.Marginal))
	}
	same(t, "the votes", votes, "[T1 City LOC 0.90 T2 Last PER 0.70]")

	limited := must(m.Collisions(t.Context(), c, Options{Limit: 1}))
	same(t, "listed and counted under a limit", []int{len(limited.Cases), limited.Total}, "[1 4]")
	same(t, "in the union", must(m.Collisions(t.Context(), c, Options{Like: corpus("u", data.Test, "x/Street y/Address")})).Pairs,
		"[{Address Street 1}]")
	same(t, "with one head", must(hier(sure, "T3").Collisions(t.Context(), c, Options{})).Total, "0")
}

var mistaken = corpus("T3", data.Test, "Ilsa_Varn/PER left", "in May/DATE", "to Tolvik", "Tolvik/PER wrote", "Dr Ilsa/PER Varn wrote",
	"June/DATE")

func TestErrors(t *testing.T) {
	m := hier(sure, "T3")
	got := must(m.Errors(t.Context(), mistaken, Options{Limit: 1}))
	same(t, "the counts", fmt.Sprint(got.Total, got.Counts), "5 map[missed:2 spurious:1 wrong boundary:1 wrong tag:1]")
	var cases []string
	for _, c := range got.Cases {
		cases = append(cases, fmt.Sprintf("%d %s: %s[%s]%s %v %v", c.Sentence, c.Kind, c.Before, c.Text, c.After, c.Gold, c.Predicted))
	}
	same(t, "the first of each kind", strings.Join(cases, "\n"), `1 missed: in [May] &{3 6 DATE May 3 6} <nil>
2 spurious: to [Tolvik] <nil> &{3 9 LOC Tolvik 3 9}
3 wrong tag: [Tolvik] wrote &{0 6 PER Tolvik 0 6} &{0 6 LOC Tolvik 0 6}
4 wrong boundary: Dr [Ilsa Varn] wrote &{3 7 PER Ilsa 3 7} &{3 12 PER Ilsa Varn 3 12}`)
	same(t, "the confusions", fmt.Sprint(got.Labels, got.Confusion), "[O PER LOC DATE] [[0 1 1 0] [1 1 1 0] [0 0 0 0] [2 0 0 0]]")
}

func TestEvaluateMatchesInFourWays(t *testing.T) {
	m := hier(sure, "T3")
	for match, want := range map[score.Match]string{"": "[1 4 5]", score.Fuzzy: "[2 4 5]", score.Token: "[3 6 6]", score.Binary: "[4 6 6]"} {
		r := must(m.Evaluate(t.Context(), mistaken, Options{Match: match}))
		same(t, "correct, predicted and gold by "+string(r.Match), []int{r.Correct, r.Predicted, r.Gold}, want)
	}
	r := must(m.Evaluate(t.Context(), mistaken, Options{}))
	near(t, "F1", r.F1, 2.0/9)
	near(t, "F1 of PER", r.Tags["PER"].F1, 2.0/5)
}

func TestEvaluateInAnotherTagSet(t *testing.T) {
	r := must(hier(sure, "T3").Evaluate(t.Context(), corpus("T2", data.Test, "Ilsa/First Varn/Last , ninety/Age , of Tolvik/Address"),
		Options{TagSet: "T3"}))
	same(t, "correct, predicted and gold", []int{r.Correct, r.Predicted, r.Gold}, "[2 2 2]")
	same(t, "the warnings", r.Warnings, "[T2:test has no gold DATE, so every prediction of that counts as wrong]")
}

func TestScoringOnSeenTextWarns(t *testing.T) {
	c := corpus("c", data.Train, "Ilsa/Name left")
	c.Documents = append(c.Documents, document(data.Dev, "Ilsa/Name came"), document(data.Test, "Ilsa/Name wrote"))
	m := must(Load(saved(scripted(Config{}, nil, c)), LoadOptions{}))
	c.Name = "renamed"
	for split, want := range map[data.Split]string{
		data.Train: "[hier trained on the sentences that hold 100% of the entities of renamed:train, so this score is optimistic]",
		data.Dev:   "[hier chose its best epoch on renamed:dev, so this score is a little optimistic]",
		data.Test:  "[]",
	} {
		same(t, "the warnings", must(m.Evaluate(t.Context(), must(c.Select(split)), Options{})).Warnings, want)
	}
}

func TestScore(t *testing.T) {
	read := func(tags string) *data.Corpus {
		path := filepath.Join(t.TempDir(), "tags.conll")
		must(path, os.WriteFile(path, []byte("w "+strings.ReplaceAll(tags, " ", "\nw ")+"\n"), 0o600))
		c, _, err := format.Read(t.Context(), "c", []string{path}, format.Options{})
		return must(c, err)
	}
	same(t, "an I- that opens a span", must(Score(read("B-ORG I-ORG"), read("I-ORG I-ORG"), Options{})).Scores, "{1 1 1 1 1 1}")
	same(t, "IOBES", must(Score(read("B-X E-X B-X E-X"), read("B-X I-X I-X E-X"), Options{})).Scores, "{0 0 0 0 1 2}")

	gold := corpus("gold", data.Test, "a b/X")
	wantError(t, errorOf(Score(gold, corpus("other", data.Test, "a c/X"), Options{})), `has "b" in sentence 0 where other has "c"`)
	wantError(t, errorOf(Score(gold, corpus("other", data.Test, "a"), Options{})), "other has ended")
	report := must(Score(gold, corpus("other", data.Test, "c", "a b/X"), Options{}))
	if report.F1 != 1 || !says(report.Warnings, "only the 1") {
		t.Errorf("with a document more, got %+v", report)
	}
}

func TestCompare(t *testing.T) {
	model := func(name string, seed int64, s script) *Model {
		return scripted(Config{Hierarchy: figure1, Seed: seed}, s, annotating("T3")...).Named(name)
	}
	good, half := model("good", 0, sure), script{"ilsa": sure["ilsa"]}
	c := corpus("T3", data.Test, "Ilsa/PER", "Ilsa/PER", "Ilsa/PER", "Tolvik/LOC", "Tolvik/LOC", "Tolvik/LOC", "Tolvik/LOC",
		"Ilsa/PER Tolvik/LOC")
	got := must(Compare(t.Context(), c, Options{}, model("half", 0, half), good, model("mixed", 0, half), model("mixed", 1, sure)))
	same(t, "the frame", fmt.Sprintf("%s %s %v %v %d %s", got.Best, got.Match, got.Tags, got.Gold, got.Units, got.Unit),
		"good strict [LOC PER] map[LOC:5 PER:4] 8 documents")
	same(t, "a warning that all share", got.Warnings, "[T3:test has no gold DATE, so every prediction of that counts as wrong]")

	worse, best, mixed := got.Models[0], got.Models[1], got.Models[2]
	same(t, "the best", fmt.Sprint(best.Estimate, best.Interval, best.Wilcoxon), "{1 0} {1 1} <nil>")
	near(t, "F1", worse.F1, 8.0/13)
	same(t, "five documents differ, all one way", *worse.Wilcoxon, fmt.Sprint(score.Test{P: 2.0 / 32, Pairs: 8, Nonzero: 5}))
	per, loc := score.Counts{Correct: 1, Predicted: 1, Gold: 1}, score.Counts{Gold: 1}
	same(t, "the interval", worse.Interval, fmt.Sprint(scoring.Bootstrap([]score.Counts{per, per, per, loc, loc, loc, loc,
		{Correct: 1, Predicted: 1, Gold: 2}}, 0)))

	same(t, "seeds", mixed.Seeds, "2")
	near(t, "the mean", mixed.F1, (1+8.0/13)/2)
	near(t, "the spread", mixed.Spread, (1-8.0/13)/math.Sqrt2)
	near(t, "the mean recall", mixed.Recall, (1+4.0/9)/2)
	near(t, "the mean for LOC", mixed.Tags["LOC"].F1, 0.5)

	loose := &data.Corpus{Name: "T3", Documents: []data.Document{document(data.Test, slices.Repeat([]string{"rain"}, 300)...)}}
	loose.Documents[0].Loose = true
	got = must(Compare(t.Context(), loose, Options{}, good))
	same(t, "without documents or entities", fmt.Sprint(got.Units, " ", got.Unit, ", ", got.Match), "100 runs of sentences, strict")

	wantError(t, errorOf(Compare(t.Context(), c, Options{})), "no model")
	wantError(t, errorOf(Compare(t.Context(), c, Options{}, model("", 0, sure), model("", 0, half))), `two of the models are named "hier"`)
	wantError(t, errorOf(Compare(t.Context(), c, Options{}, model("m", 1, sure), baseline(Concat, sure, "T3").Named("m"))),
		"not seeds of one model")
}

func TestTagKeepsTheText(t *testing.T) {
	m := hier(sure, "T3")
	got := must(m.Tag(t.Context(), "🚀  Ilsa\tVarn left.\r\n\nTolvik", Options{NBest: 1}))
	same(t, "offsets in code points", []data.Entity{got.Entities[0].Entity, got.Entities[1].Entity},
		"[{3 12 Name Ilsa\tVarn 6 15} {21 27 Location Tolvik 24 30}]")
	same(t, "a reading, within its sentence", fmt.Sprint(got.Readings[1].Sentence, got.Readings[1].Entities), "1 [{0 6 Location Tolvik 0 6}]")
	for _, text := range []string{"", " \n", "\xff\x00"} {
		same(t, fmt.Sprintf("in %q", text), found(t, m, text, Options{NBest: 3}), "")
		got := must(m.Marginals(t.Context(), text, Options{}))
		same(t, "rows of marginals", len(got.Marginals), fmt.Sprint(len(got.Tokens)))
	}
}

func TestPredictLeavesItsInputAlone(t *testing.T) {
	documents := []data.Document{{}, document(data.Test, "Ilsa Varn left/X"), {Sentences: []data.Sentence{{}}}}
	got := must(hier(sure, "T3").Predict(t.Context(), &data.Corpus{Documents: documents}, Options{TagSet: "T3"}))
	same(t, "the prediction", got[1].Sentences[0].Spans, "[{0 2 PER}]")
	same(t, "the input", documents[1].Sentences[0].Spans, "[{2 3 X}]")
}

func TestEveryTokenOfALongTextIsTagged(t *testing.T) {
	m := hier(sure, "T3")
	for _, tokens := range []int{5000, 10_000 + 2} {
		sentence := document(data.Test, strings.Repeat("Ilsa_Varn/PER ", tokens/2))
		r := must(m.Evaluate(t.Context(), &data.Corpus{Name: "T3", Documents: []data.Document{sentence}}, Options{}))
		same(t, "correct and predicted", []int{r.Correct, r.Predicted}, fmt.Sprint([]int{tokens / 2, tokens / 2}))
	}
	const cities = (1 << 15) + 100 // one line, far over 64 KiB
	entities := must(m.Tag(t.Context(), strings.Repeat("Tolvik ", cities), Options{})).Entities
	same(t, "entities, and where the last ends", []int{len(entities), entities[len(entities)-1].End}, fmt.Sprint([]int{cities, 7*cities - 1}))
	near(t, "the probability of the last", entities[cities-1].Probability, 1)
}

func TestLargeRequestsAreCappedAndSaySo(t *testing.T) {
	m := hier(sure, "T3")
	got := must(m.Tag(t.Context(), "a b c d e", Options{NBest: 1_000_000}))
	same(t, "a million readings", fmt.Sprint(len(got.Readings), got.Warnings), "50 [label sequences are capped at 50 a sentence]")
	book := strings.Repeat("Ilsa Varn left Tolvik\n", 1000)
	got = must(m.Tag(t.Context(), book, Options{NBest: 1}))
	if len(got.Readings) != maxNBestTokens/4 || len(got.Entities) != 2000 || !says(got.Warnings, "first 500 tokens") {
		t.Errorf("a book has %d readings, %d entities and the warnings %q", len(got.Readings), len(got.Entities), got.Warnings)
	}

	whole := must(m.Marginals(t.Context(), book, Options{}))
	for _, limit := range []int{1, 6, 8, 3999, 4000} {
		part := must(m.Marginals(t.Context(), book, Options{Limit: limit}))
		same(t, "the first marginals", fmt.Sprint(part.Tokens, part.Marginals), fmt.Sprint(whole.Tokens[:limit], whole.Marginals[:limit]))
		if says(part.Warnings, fmt.Sprintf("capped at the first %d tokens", limit)) != (limit < 4000) {
			t.Errorf("at a limit of %d the warnings are %q", limit, part.Warnings)
		}
	}
}

func TestBadQuestions(t *testing.T) {
	m := hier(sure, "T3")
	for want, opts := range map[string]Options{
		`no tag-set "t3"; did you mean "T3"?`:             {TagSet: "t3"},
		`no consolidation "margin"; did you mean "margin`: {Consolidate: "margin"},
		"threads must be":                     {Threads: -1},
		"sequences cannot be negative":        {NBest: -1},
		`no tag "Nmae"; did you mean "Name"?`: {Like: corpus("c", data.Test, "x/Nmae")},
	} {
		wantError(t, errorOf(m.Tag(t.Context(), "x", opts)), want)
	}
	wantError(t, errorOf(m.Evaluate(t.Context(), notes("T1"), Options{Match: "fuzy"})), `did you mean "fuzzy"?`)
	wantError(t, errorOf(m.Marginals(t.Context(), "x", Options{Limit: -1})), "limit cannot be negative")
	wantError(t, errorOf(m.Evaluate(t.Context(), corpus("T3", data.Train, "x"), Options{})), "T3 has no test split")

	stopped, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := m.Evaluate(stopped, mistaken, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a stopped evaluation gives %v", err)
	}
}

func TestSpansOutOfPlaceAreAnError(t *testing.T) {
	m := hier(sure, "T3")
	for _, edges := range [][4]int{{0, 1, 1, 3}, {-1, 1, 1, 2}, {0, 2, 1, 2}, {0, 1, 1, 1}, {1, 2, 0, 1}} {
		spans := []data.Span{{Start: edges[0], End: edges[1], Label: "PER"}, {Start: edges[2], End: edges[3], Label: "PER"}}
		c := &data.Corpus{Name: "T3", Selected: data.Train,
			Documents: []data.Document{data.FromWords(data.Words{Words: []string{"a", "b"}})}}
		c.Documents[0].Sentences[0].Spans = spans
		for _, err := range []error{
			errorOf(Train(t.Context(), tiny(Hier, 1), c)), errorOf(m.Errors(t.Context(), c, Options{})),
			errorOf(m.Explain(t.Context(), c, 0, Options{})), errorOf(Score(c, c, Options{})),
		} {
			wantError(t, err, "corpus T3:train, sentence 0: the PER at tokens")
		}
	}
}
