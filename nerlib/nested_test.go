package nerlib

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
)

// nestedNotes is like notes("T1"), but a hospital's name holds a city.
func nestedNotes() *data.Corpus {
	r := rand.New(rand.NewPCG(1, 0))
	pick := func(words string) string { list := strings.Fields(words); return list[r.IntN(len(list))] }
	c := &data.Corpus{Name: "T1", Synthetic: true}
	for i := range 60 {
		city := pick("Tolvik Arden Brest Quill")
		d := document([]data.Split{data.Train, data.Train, data.Train, data.Train, data.Dev, data.Test}[i%6],
			pick("Ilsa Odo Mira")+"_"+pick("Varn Okoro Lind")+"/Name "+pick("left visited")+" "+pick("Mercy Unity")+"_of_"+city+"/Hospital today",
			"we came from "+city+"/City")
		d.Sentences[0].SetMentions(append(d.Sentences[0].Spans, data.Span{Start: 5, End: 6, Label: "City"}))
		c.Documents = append(c.Documents, d)
	}
	return c
}

func TestNestedEntities(t *testing.T) {
	const text, every = "Odo Varn left Mercy of Arden today", "Odo Varn/Name, Mercy of Arden/Hospital, Arden/City"
	c, t1 := nestedNotes(), Options{TagSet: "T1"}
	m := mustTrain(t, tiny("", 12), c, notes("T2")) // T2 is flat, and so says nothing against a City inside a Hospital
	same(t, "the kind and its inner layers", []string{string(m.Info().Kind), strings.Repeat("+", m.Info().InnerLayers)}, "[hier+ +]")
	same(t, "tagged", found(t, m, text, t1), every)
	same(t, "after saving", found(t, must(Load(saved(m), LoadOptions{})), text, t1), every)
	same(t, "in a coarser tag-set", found(t, m, text, Options{TagSet: "T3"}), "Odo Varn/PER, Mercy of Arden/LOC, Arden/LOC")
	same(t, "without the outer tag", found(t, m, text, Options{TagSet: "City"}), "Arden/City")
	same(t, "summed", found(t, m, text, Options{TagSet: "T1", Decode: Summed}), every)
	same(t, "backing off", found(t, m, text, Options{TagSet: "T1", BackOff: 0.5}), every)
	banned := found(t, m, text, Options{TagSet: "T1", Pins: []Pin{{Text: "Arden", Tag: "City", Not: true}}})
	if strings.Contains(banned, "City") {
		t.Errorf("a ban does not hold inside an entity: %s", banned)
	}
	if inner := must(m.Tag(t.Context(), text, t1)).Entities[2]; inner.Probability < 0.8 || inner.Start != 23 {
		t.Errorf("the inner entity is %+v", inner)
	}
	marginals := must(m.Marginals(t.Context(), text, t1))
	if city := slices.Index(marginals.Tags, "City"); marginals.Marginals[5][city] > 0.2 || marginals.Inner[0].Marginals[5][city] < 0.8 {
		t.Errorf("Arden has the marginals %v, and inside the hospital %v", marginals.Marginals[5], marginals.Inner[0].Marginals[5])
	}

	report := must(m.Evaluate(t.Context(), c, Options{}))
	same(t, "counts in all, outer and inner",
		[]int{report.Correct, report.Predicted, report.Outer.Correct, report.Inner.Correct}, "[40 40 30 10]")
	same(t, "mistakes", must(m.Errors(t.Context(), c, Options{})).Total, "0")
	flat := c.Edit(func(s *data.Sentence) { s.Nested = nil })
	report = must(m.Evaluate(t.Context(), flat, Options{}))
	same(t, "on a flat corpus, correct and predicted", []int{report.Correct, report.Predicted}, "[30 30]")

	same(t, "redacted", must(m.Redact(t.Context(), text, t1)).Text, "[Name] left [Hospital] today")
	kept := must(m.Redact(t.Context(), text, Options{TagSet: "T1", Hiding: &Hiding{Keep: []string{"Hospital"}}}))
	same(t, "redacted inside what is kept", kept.Text, "[Name] left Mercy of [City] today")

	again := must(m.Redact(t.Context(), text+"\n\nArden Arden Arden", t1)).Text
	if strings.Contains(again, "Arden") {
		t.Errorf("an inner entity is not hidden elsewhere: %s", again)
	}
	wantError(t, errorOf(m.Redact(t.Context(), text, Options{Recall: 0.5, Hiding: &Hiding{Keep: []string{"Hospital"}}})), "can promise none")
	guesses := must(m.Next(t.Context(), c, NextOptions{Options: t1})).Sentences
	if !slices.ContainsFunc(guesses, func(c Candidate) bool { return len(c.Entities) == 3 }) {
		t.Errorf("no guess has an inner entity: %+v", guesses)
	}

	config := tiny("", 1)
	config.From = m
	same(t, "after training on a flat corpus", found(t, mustTrain(t, config, notes("T2")), text, t1), every)
}

// The sample is in format version 3. Never write it again: add one beside it for a new version.
func TestVersion3OpensWhole(t *testing.T) {
	m := must(LoadFile("testdata/version3.safetensors", LoadOptions{}))
	same(t, "what it finds", found(t, m, "Odo Varn left Mercy of Arden today", Options{}),
		"Odo Varn/Name, Mercy of Arden/Hospital, Arden/City")
}

func TestBaselinesSayThatTheyLeaveOutInnerEntities(t *testing.T) {
	c := nestedNotes()
	for _, kind := range []Kind{Concat, MaxEnt} {
		m := mustTrain(t, tiny(kind, 8), c)
		report := must(m.Evaluate(t.Context(), c, Options{}))
		if !says(m.Info().Warnings, "cannot find the 40 inner ones") || !says(report.Warnings, "10 inner ones") || report.Inner.Gold != 10 {
			t.Errorf("%s: %q, and then %+v", kind, m.Info().Warnings, report)
		}
		same(t, "missed", must(m.Errors(t.Context(), c, Options{Label: "City"})).Total, "10")
	}
}
