package nerlib

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/calibrate"
)

// word names the nth word of a ladder, in letters, since a model reads all digits alike.
func word(n int) string { return "w" + string(rune('a'+n)) }

// ladder has words 1 to 19. Word n is a Name, or for T2's head a Last, with probability n/20.
// Its dev corpus marks each as a Name once.
func ladder(t *testing.T, kind Kind, tagSets ...string) *Model {
	s, names := script{"elm": {"B-Street": 0.01, "O": 0.99}}, []string{}
	for n := 1; n < 20; n++ {
		p := float64(n) / 20
		s[word(n)], names = weights{"B-Name": p, "B-Last": p, "O": 1 - p}, append(names, word(n)+"/Name")
	}
	return must(baseline(kind, s, tagSets...).WithDev(t.Context(), []*data.Corpus{corpus("T1", data.Dev, names...)}, Options{}))
}

func TestRedactKeepsAllElseAndNothingHidden(t *testing.T) {
	m := baseline(Hier, script{"ilsa": {"B-Name": 1}, "varn": {"I-Name": 1}, "tolvik": {"B-City": 1}}, "T1")
	r := must(m.Redact(t.Context(), "\ufeff é\xff\tIlsa  Varn,(Tolvik) \r\n\r\nIlsa\n ", Options{}))
	same(t, "the text", r.Text, "\ufeff é\xff\t[Name],([City]) \r\n\r\n[Name]\n ")
	for _, e := range r.Entities {
		same(t, "a placeholder", []string{string([]rune(r.Text)[e.Start:e.End]), e.Text}, fmt.Sprintf("[[%s] [%[1]s]]", e.Label))
	}
	doc := data.Tokenize("Ilsa Varn left Tolvik.")
	v, _, err := m.redacting(Options{TagSet: "T3"})
	results, err := redactAll(t.Context(), must(v, err), nil, []data.Document{doc})
	p := must(results, err)[0].Document()
	same(t, "the tokens", p.Sentences[0].Words(), "[[PER] left [LOC] .]")
	same(t, "the spans of the original", doc.Sentences[0].Spans, "[]")
	if all := string(must(json.Marshal(r))) + string(must(json.Marshal(p))); len(r.Entities) != 3 || strings.Contains(all, "Ilsa") ||
		strings.Contains(all, "Tolvik") {
		t.Errorf("it shows what it hides: %s", all)
	}
	same(t, "no text", must(m.Redact(t.Context(), "", Options{})).Entities, "[]")
}

func TestTheThresholdIsTheHighestWhoseLowerBoundReachesTheRecall(t *testing.T) {
	for _, m := range []*Model{ladder(t, Hier, "T1"), ladder(t, Concat, "T1"), ladder(t, MTL, "T1", "T2")} {
		m = must(Load(saved(m), LoadOptions{}))
		for recall, k := range map[float64]int{0.62: 4, 0.7: 3, 0.85: 1, 0.86: 1, 1: 1} { // exact bounds: .641, .704, .854
			r := must(m.Redact(t.Context(), word(k-1)+" and "+word(k), Options{Recall: recall, TagSet: "T3"}))
			if want := float64(k) / 20; r.Threshold.Marginal > want+1e-6 || r.Threshold.Marginal < 0.998*want || r.Threshold.Tokens != 19 {
				t.Errorf("recall %g has the threshold %+v, want %g", recall, r.Threshold, want)
			}
			same(t, "the text", r.Text, word(k-1)+" and [PER]")
			same(t, "too small", says(r.Warnings, "too small to support"), fmt.Sprint(recall > 0.85))
		}
	}
}

func TestAThresholdOnlyAddsToTheEntities(t *testing.T) {
	m := ladder(t, Hier, "T1")
	for recall, want := range map[float64]string{0: "wc [Name] [Name] wc to [Name]", 0.05: "wc [Name] [Name] wc to [Name]",
		0.9: "[Name] [Name] to [Name]"} {
		same(t, fmt.Sprint("recall ", recall), must(m.Redact(t.Context(), "wc wt wt wc to wm", Options{Recall: recall})).Text, want)
	}
	for _, recall := range []float64{-1, 1.1, math.NaN()} {
		wantError(t, errorOf(m.Redact(t.Context(), "", Options{Recall: recall})), "above 0 and at most 1")
	}
}

func TestTheThresholdFollowsWhatIsHiddenAndTheHardestCorpus(t *testing.T) {
	m := must(ladder(t, Hier, "T1").WithDev(t.Context(),
		[]*data.Corpus{corpus("T3", data.Dev, "wk/PER"), corpus("T1", data.Dev, "wf/Name", "elm/Street")}, Options{}))
	keeping := func(tags string) Options { return Options{Recall: 1, Hiding: &Hiding{Keep: strings.Fields(tags)}} }
	for keep, want := range map[string]string{"Street": "0.25 T1:dev 1", "Name": "0.01 T1:dev 1", "": "0.01 T1:dev 2"} {
		got := must(m.Redact(t.Context(), "", keeping(keep))).Threshold
		same(t, keep, fmt.Sprintf("%.2f %s %d", got.Marginal, got.Corpus, got.Tokens), want)
	}
	wantError(t, errorOf(m.Redact(t.Context(), "", keeping("Name Street"))), "has no entity of the tag-set")
}

func TestEvaluateRedactionCountsWhatIsLeft(t *testing.T) {
	m, gold := ladder(t, Hier, "T1"), corpus("T1", data.Test, "wt_wc/Name to wd", "ws/City and wb/Name")
	r := must(m.EvaluateRedaction(t.Context(), gold, Options{}))
	same(t, "without a threshold", fmt.Sprint(r.Tokens, r.Precision, r.Recall, r.Exposure, r.Tags),
		"7 1 0.5 {3 2 4 2} map[City:{1 0 1 0} Name:{2 2 3 2}]")
	r = must(m.EvaluateRedaction(t.Context(), gold, Options{Recall: 0.77}))
	same(t, "with one", fmt.Sprint(r.Precision, r.Recall, r.Exposure), "0.75 0.75 {3 1 4 1}")
}

func TestTrainingKeepsWhatARecallNeeds(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		m := must(Load(saved(mustTrain(t, tiny(kind, 8))), LoadOptions{}))
		named := must(m.WithDev(t.Context(), []*data.Corpus{notes("T1"), notes("T2")}, Options{}))
		if !bytes.Equal(saved(m), saved(named)) {
			t.Error("naming its own dev data gives another model")
		}
		for _, tagSet := range []string{"T1", "T2"} {
			r := must(m.EvaluateRedaction(t.Context(), must(notes(tagSet).Select(data.Dev)), Options{Recall: 0.9}))
			if r.Recall < 0.9 || r.Predicted == r.Tokens {
				t.Errorf("in %s it hides %d of %d tokens, for a recall of %g", tagSet, r.Predicted, r.Tokens, r.Recall)
			}
		}
	})
}

func TestScoringTheTextThatGaveTheThresholdGetsAWarning(t *testing.T) {
	m := ladder(t, Hier, "T1")
	for split, want := range map[data.Split]string{data.Dev: "true", data.Test: "false"} {
		gold := must(corpus("T1", split, "wt/Name").Select(split))
		same(t, "in a redaction", says(must(m.EvaluateRedaction(t.Context(), gold, Options{Recall: 0.9})).Warnings, "the very text"), want)
		same(t, "in a calibration", says(must(m.Calibration(t.Context(), gold, Options{Calibrated: true})).Warnings, "the very text"), want)
	}
}

func TestARecallOnGeneratedTextSaysSo(t *testing.T) {
	m := ladder(t, Hier, "T1")
	m.core.Info.Synthetic = true
	for isReal, want := range map[bool]string{false: "true", true: "false"} {
		m.core.RealDev = isReal
		same(t, "the warning", says(must(m.Redact(t.Context(), "", Options{Recall: 0.5})).Warnings, "T1:dev, which is generated text"), want)
	}
}

func TestAThresholdNamesTheHeldOutPart(t *testing.T) {
	m := mustTrain(t, tiny(Hier, 1), corpus("T1", data.Train, slices.Repeat([]string{"Ilsa/Name left"}, 20)...))
	same(t, "its corpus", must(m.Redact(t.Context(), "", Options{Recall: 0.5})).Threshold.Corpus, "the held-out part of T1:train")
}

func TestAModelWithoutDevFiguresSaysWhatToDo(t *testing.T) {
	for why, m := range map[string]*Model{"stored without": must(Load(version1(), LoadOptions{})),
		"MaxEnt reads none": mustTrain(t, Config{Kind: MaxEnt, Hierarchy: figure1})} {
		wantError(t, errorOf(m.Redact(t.Context(), "Ilsa", Options{Recall: 0.9})), why, "Model.WithDev")
		wantError(t, errorOf(m.Tag(t.Context(), "Ilsa", Options{Calibrated: true})), why, "Model.WithDev")
		seen := must(m.WithDev(t.Context(), []*data.Corpus{must(notes("T1").Select(data.Train))}, Options{}))
		r := must(seen.Redact(t.Context(), "we saw Ilsa Varn", Options{Recall: 0.9, TagSet: "T3"}))
		same(t, "with dev data", fmt.Sprint(r.Text, says(r.Warnings, "will not hold for new text")), "we saw [PER]true")
	}
}

func TestDevFiguresThatDoNotFitAreDamage(t *testing.T) {
	for _, change := range []func(*calibrate.Record){
		func(d *calibrate.Record) { d.Temperature = -1 },
		func(d *calibrate.Record) { d.Corpora[0].Labels = nil },
	} {
		m := ladder(t, Hier, "T1")
		change(m.core.Dev)
		wantError(t, errorOf(Load(saved(m), LoadOptions{})), "damaged")
	}
}
