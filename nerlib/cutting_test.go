package nerlib

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/redact"
	"github.com/tagloom/tagloom/nerlib/score"
)

// randomNote returns running text whose entities may start or end inside a word, and reach over the end of a sentence.
func randomNote(r *rand.Rand) data.Document {
	pieces := []string{"Ilsa", "Varn", "Tolvik", "left", "s", "ส", "ม", "ไป", "さ", "Dr", ". ", " ", " ", " ", "\n", "-"}
	text, marks := "We ", []data.Mark(nil)
	for range 10 {
		start := len(text)
		for range 1 + r.IntN(3) {
			text += pieces[r.IntN(len(pieces))]
		}
		if strings.TrimSpace(text[start:]) != "" && r.IntN(2) == 0 {
			marks = append(marks, data.Mark{Start: start, End: len(text), Label: []string{"Name", "City"}[r.IntN(2)]})
		}
	}
	d := must(data.ByClusters.Annotate(text, marks))
	d.Split = data.Test
	return d
}

// byTagging counts what tagging the bare text gets right, and the entities of which redacting it leaves a visible character.
func byTagging(t *testing.T, m *Model, d data.Document) (counts score.Counts, exposed int) {
	found, gold := must(m.Tag(t.Context(), d.Text, Options{TagSet: "T1"})).Entities, d.Entities()
	counts.Gold, counts.Predicted = len(gold), len(found)
	for _, e := range found {
		if slices.Contains(gold, e.Entity) {
			counts.Correct++
		}
	}
	// Redaction hides more than tagging finds.
	hidden := must(m.Redact(t.Context(), d.Text, Options{TagSet: "T1"}))
	v, _, err := m.redacting(Options{TagSet: "T1"})
	results, err := redactAll(t.Context(), must(v, err), nil, []data.Document{{Text: d.Text, Raw: true}})
	left := []byte(d.Text)
	if edits := must(results, err)[0].Edits; redact.Apply(d.Text, edits) != hidden.Text {
		t.Fatalf("%q is redacted as %q", d.Text, hidden.Text)
	}
	for _, e := range results[0].Edits {
		copy(left[e.Start:e.End], bytes.Repeat([]byte{' '}, e.End-e.Start))
	}
	for _, e := range gold {
		if len(bytes.TrimSpace(left[e.ByteStart:e.ByteEnd])) > 0 {
			exposed++
		}
	}
	return counts, exposed
}

func TestEvalSaysWhatTagDoesOnTheRawText(t *testing.T) {
	name := weights{"B-Name": 1, "I-Name": 2}
	s := script{"ilsa": {"B-Name": 1}, "varn": name, "ส": name, "ม": name, "tolvik": {"B-City": 1}, "さ": {"B-City": 1}}
	for _, tokenizer := range []data.Cutting{data.ByClusters, data.FirstCutting} {
		m := scripted(Config{Hierarchy: figure1}, s, annotating("T1")...)
		m.core.Info.Cutting = tokenizer
		var all score.Counts
		for seed := range uint64(300) {
			d := randomNote(rand.New(rand.NewPCG(seed, 0)))
			c := &data.Corpus{Name: "notes", Scheme: data.Scheme{TagSet: "T1"}, Documents: []data.Document{d}}
			want, exposed := byTagging(t, m, d)
			report, left := must(m.Evaluate(t.Context(), c, Options{})), must(m.EvaluateRedaction(t.Context(), c, Options{}))
			if report.Scores != want.Scores() || left.Exposed != exposed || left.Entities != want.Gold {
				t.Fatalf("%q with %v: eval says %+v and %+v, but tag gives %+v and exposes %d", d.Text, d.Entities(), report.Scores, left.Exposure,
					want, exposed)
			}
			all.Add(want)
		}
		if all.Correct < 10 || all.Correct > all.Gold/2 {
			t.Errorf("these notes test too little: %+v", all)
		}
	}
}

// thaiNotes is synthetic text without spaces, given by offsets.
func thaiNotes() *data.Corpus {
	c := &data.Corpus{Name: "thai", Synthetic: true}
	names, rests := []string{"สมชาย", "สมหญิง", "มานะ", "さくら"}, []string{"ไปเชียงใหม่", "กินข้าว", "さんは東京へ"}
	for i := range 60 {
		name := names[i%len(names)]
		d := must(data.ByClusters.Annotate(name+rests[i%len(rests)], []data.Mark{{End: len(name), Label: "PER"}}))
		d.Split = []data.Split{data.Train, data.Train, data.Train, data.Dev, data.Test}[i%5]
		c.Documents = append(c.Documents, d)
	}
	return c
}

func TestNamesAreFoundInScriptsWithoutSpaces(t *testing.T) {
	config := tiny(Hier, 15)
	config.Hierarchy = nil
	trained := mustTrain(t, config, thaiNotes())
	for _, m := range []*Model{trained, must(Load(must(os.ReadFile("testdata/version1-clusters.safetensors")), LoadOptions{}))} {
		same(t, "Thai", must(m.Redact(t.Context(), "สมชายไปเชียงใหม่", Options{})).Text, "[PER]ไปเชียงใหม่")
		same(t, "Japanese", found(t, m, "さくらさんは東京へ", Options{}), "さくら/PER")
	}
}

func TestAStoredModelCutsTextAsItDid(t *testing.T) {
	m := must(Load(saved(must(Load(version1(), LoadOptions{}))), LoadOptions{}))
	same(t, "its tokens", must(m.Marginals(t.Context(), "สมชายไป さくら", Options{})).Tokens, "[สมชายไป さくら]")
	m.core.Info.Cutting = "syllables"
	wantError(t, errorOf(Load(saved(m), LoadOptions{})), "syllables", "use a newer tagloom")
}

func TestScoreComparesCharacters(t *testing.T) {
	raw := func(marks ...data.Mark) *data.Corpus {
		return &data.Corpus{Name: "raw", Documents: []data.Document{must(data.ByClusters.Annotate("AdaVoss left U.S.\nsoil", marks))}}
	}
	ours := raw(data.Mark{End: 3, Label: "PER"}, data.Mark{Start: 13, End: 17, Label: "LOC"})
	words := corpus("words", data.Test, "AdaVoss/PER left", "U.S./LOC soil")
	report := must(Score(ours, words, Options{}))
	same(t, "the counts", fmt.Sprint(report.Tags["PER"].Correct, report.Tags["LOC"].Correct, report.Gold, report.Predicted), "0 1 2 2")
	// Of the 8 pieces, they agree on 7. By chance they would on (1×2 + 4×4 + 3×2) / 64.
	near(t, "kappa", report.Agreement.Kappa, (7.0/8-24.0/64)/(1-24.0/64))
	near(t, "kappa of PER", report.Agreement.Tags["PER"], (7.0/8-44.0/64)/(1-44.0/64))
	near(t, "kappa of LOC", report.Agreement.Tags["LOC"], 1)
	near(t, "kappa against nothing", must(Score(ours, raw(), Options{})).Agreement.Kappa, 0)
}
