package nerlib

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/clinic"
	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/rules"
	"github.com/tagloom/tagloom/nerlib/score"
)

func titled() *Model {
	return baseline(Hier, script{"ilsa": {"B-Name": 1}, "odo": {"B-Name": 1}, "varn": {"I-Name": 9, "O": 1},
		"tolvik": {"B-City": 1}, "mercy": {"B-Hospital": 1}, "elm": {"B-Street": 1}}, "T1")
}

func redactStream(t *testing.T, m *Model, hiding Hiding, job format.Job) string {
	t.Helper()
	var out strings.Builder
	job.Path, job.Output = "-", &out
	must(must(m.NewRedactingStream(Options{Hiding: &hiding})).Run(t.Context(), job))
	return out.String()
}

func TestKeptTagsAndAllUnderThemStayVisible(t *testing.T) {
	const text = "Ilsa left Tolvik for Mercy on Elm"
	for _, c := range []struct{ tagSet, keep, want string }{
		{"", "Address", "[Name] left Tolvik for [Hospital] on Elm"},
		{"", "Location Name", text},
		{"", "Date", "[Name] left [City] for [Hospital] on [Street]"},
		{"T3", "LOC", "[PER] left Tolvik for Mercy on Elm"},
		{"T3", "Name", "Ilsa left [LOC] for [LOC] on [LOC]"},
	} {
		r := must(titled().Redact(t.Context(), text, Options{TagSet: c.tagSet, Hiding: &Hiding{Keep: strings.Fields(c.keep)}}))
		same(t, c.keep, r.Text, c.want)
	}
	for keep, want := range map[string]string{"City": "only as part of LOC", "Cty": `did you mean "City"`, "O": "no tag"} {
		wantError(t, errorOf(titled().Redact(t.Context(), text, Options{TagSet: "T3", Hiding: &Hiding{Keep: []string{keep}}})), want)
	}
	gold := corpus("T1", data.Test, "Ilsa/Name left Tolvik/City for x/City")
	r := must(titled().EvaluateRedaction(t.Context(), gold, Options{Hiding: &Hiding{Keep: []string{"City"}}}))
	same(t, "what is scored", r.Tags, "map[Name:{1 0 1 0}]")
}

func TestNumbersFollowTheTextThroughADocument(t *testing.T) {
	const text, want = "Odo met Ilsa Varn in Tolvik.\nILSA  Varn left Odo.", "[Name 1] met [Name 2] in [City 1].\n[Name 2] left [Name 1]."
	r := must(titled().Redact(t.Context(), text, Options{Hiding: &Hiding{Numbered: true}}))
	same(t, "a text", r.Text, want)
	same(t, "a placeholder", r.Entities[1].Entity, "{13 21 Name [Name 2] 13 21}")
	table := format.Job{Input: strings.NewReader("a,b\nOdo,Ilsa and Odo\nIlsa,\n"), Columns: []string{"a", "b"}}
	same(t, "a row is a document", redactStream(t, titled(), Hiding{Numbered: true}, table),
		"a,b\n[Name 1],[Name 2] and [Name 1]\n[Name 1],\n")
}

func TestPropagationReachesBackAndForthButNotAcrossDocuments(t *testing.T) {
	// It finds Will only at the start of a sentence.
	m := rigged(Config{Hierarchy: figure1}, annotating("T1"), []string{"will"}, func(h *lattice.Head, word string, form int) float64 {
		return map[[2]string]float64{{"", "O"}: 20, {"will", "O"}: 6, {"will", "B-Name"}: 4}[[2]string{word, h.FormName(form)}]
	}, func(h *lattice.Head, from, to int) float64 {
		if from == h.Forms() && to < from && h.FormName(to) == "B-Name" {
			return 4
		}
		return 0
	})
	const text, want = "To Will or Willa.\nWill left.\nSo WILL will.", "To [Name] or Willa.\n[Name] left.\nSo [Name] will."
	opts, off := Options{Hiding: &Hiding{}}, Options{Hiding: &Hiding{NoPropagate: true}}
	same(t, "without it", must(m.Redact(t.Context(), text, off)).Text, strings.Replace(text, "\nWill", "\n[Name]", 1))
	same(t, "a text", must(m.Redact(t.Context(), text, opts)).Text, want)
	table := format.Job{Input: strings.NewReader("a,b\nto Will,Will\nto Will,x\n"), Columns: []string{"a", "b"}}
	same(t, "a table", redactStream(t, m, *opts.Hiding, table), "a,b\nto [Name],[Name]\nto Will,x\n")
	gold := corpus("T1", data.Test, "Will/Name and Will/Name", "to Will/Name")
	same(t, "the score", must(m.EvaluateRedaction(t.Context(), gold, opts)).Exposure, "{3 1 3 1}")

	t.Setenv("TMPDIR", t.TempDir())
	filler := strings.Repeat(strings.Repeat("x", 1000)+"\n", 3000)
	long := redactStream(t, m, *opts.Hiding, format.Job{Input: strings.NewReader("to Will\n" + filler + filler + text + "\n" + filler)})
	if long != "to [Name]\n"+filler+filler+want+"\n"+filler || len(must(os.ReadDir(os.TempDir()))) > 0 {
		t.Errorf("a long document starts %.20q and has %d placeholders, or it left a file", long, strings.Count(long, "["))
	}
}

func TestRedactionWithNoOption(t *testing.T) {
	for _, c := range []struct{ rules, tagSet, keep, text, want string }{
		{text: "Mail odek.quinsen@example.org or call (617) 555-0134. SSN 078-05-1120, MRN 4471902.",
			want: "Mail [Email] or call [Phone]. SSN [ID], MRN [ID]."},
		{keep: "email Date", text: "Mail ilsa@example.org on 3/4/2020 or 555-0134.", want: "Mail ilsa@example.org on 3/4/2020 or [Phone]."},
		{text: "We saw Ilsa Varn.\nSecured using Varn, VARN and varn.", want: "We saw [Name].\nSecured using [Name], [Name] and [Name]."},
		{text: "Ilsa Varn. To Va\u00adrn, Va\u200brn, Várn and Va-\nrn.", want: "[Name]. To [Name], [Name], [Name] and [Name]\n[Name]."},
		{text: "12\tIlsa\tVarn\tclerk", want: "12\t[Name]\t[Name]\tclerk"},
		{text: "She was seen today in the ward by Ilsa\r\nVarn, who left.",
			want: "She was seen today in the ward by [Name]\r\n[Name], who left."},
		{rules: "- {tag: O, words: [Varn catheter]}", text: "Ilsa Varn had a Varn catheter.", want: "[Name] had a Varn catheter."},
		{rules: "- {tag: O, pattern: 'lot \\d+'}", text: "It is lot 4471902.", want: "It is lot 4471902."},
		{rules: "- {tag: Client, words: [Zorblat, Will, Varn Fdn. Trust]}", text: "ZORBLAT will pay Varn Fdn. Trust.",
			want: "[Client] will pay [Client]."},
		{rules: "- {tag: Client, words: [Zorblat]}", tagSet: "T3", text: "Ilsa of Zorblat", want: "[PER] of [Client]"},
		{tagSet: "Name", text: "Ilsa left Tolvik", want: "[Name] left [City]"},
		{tagSet: "T2", text: "Ilsa left Tolvik for Mercy", want: "[Name] left [Address] for [Hospital]"},
	} {
		opts := Options{TagSet: c.tagSet, Hiding: &Hiding{Keep: strings.Fields(c.keep)}}
		if c.rules != "" {
			opts.Rules = must(rules.Read(strings.NewReader(c.rules), "rules"))
		}
		same(t, c.text, must(titled().Redact(t.Context(), c.text, opts)).Text, c.want)
	}
}

func TestPseudonymsDependOnlyOnTheTextAndTheKey(t *testing.T) {
	redacted := func(key, text string) string {
		return must(titled().Redact(t.Context(), text, Options{Hiding: &Hiding{Pseudonyms: true, Key: []byte(key)}})).Text
	}
	mac := hmac.New(sha256.New, []byte("one"))
	mac.Write([]byte("pseudonym\x00ilsa varn")) // users' files hold these, so the recipe must never change
	same(t, "a pseudonym", redacted("one", "Ilsa Varn"), fmt.Sprintf("[Name %x]", mac.Sum(nil)[:5]))
	same(t, "another spelling", redacted("one", "ILSA\u00a0 Varn"), redacted("one", "Ilsa Varn"))
	same(t, "a leading zero", redacted("one", "04471902"), redacted("one", "4471902"))
	same(t, "a number", redacted("one", "(617) 555-0134"), redacted("one", "617.555.0134"))
	if redacted("two", "Ilsa Varn") == redacted("one", "Ilsa Varn") {
		t.Error("the key changes nothing")
	}
	wantError(t, errorOf(titled().Redact(t.Context(), "", Options{Hiding: &Hiding{Pseudonyms: true}})), "need a secret Hiding.Key")
}

func TestAnUnfinishedModelDoesNotRedact(t *testing.T) {
	m := titled()
	m.core.Info.Unfinished = true
	wantError(t, errorOf(m.Redact(t.Context(), "Ilsa", Options{})), "is unfinished")
	wantError(t, errorOf(m.NewRedactingStream(Options{})), "is unfinished")
}

func TestEvaluationScoresWhatRedactionWrites(t *testing.T) {
	const text = "Ilsa left Tolvik, says zeb@example.org; ask Zeb."
	gold := &data.Corpus{Name: "gold", Documents: []data.Document{
		must(data.ByClusters.Annotate(text, []data.Mark{{Start: 0, End: 4, Label: "Human"}, {Start: 44, End: 47, Label: "Human"}})),
	}}
	gold.Documents[0].Split = data.Test
	same(t, "the text", must(titled().Redact(t.Context(), text, Options{})).Text, "[Name] left [City], says [Email]; ask Zeb.")
	for _, tagSet := range []string{"", "Name"} {
		r := must(titled().EvaluateRedaction(t.Context(), gold, Options{TagSet: tagSet}))
		same(t, "its score", fmt.Sprint(r.Correct, r.Predicted, r.Gold, r.Missed[0].Left), "1 7 2 [Zeb]")
	}
}

func TestTheSummaryCountsAndDoubts(t *testing.T) {
	m := baseline(Hier, script{"ilsa": {"B-Name": 1}, "zeb": {"B-Name": 0.05, "O": 0.95}, "quill": {"B-City": 0.01, "O": 0.99}}, "T1")
	r := must(m.Redact(t.Context(), "Quill and Ilsa met Zeb, and zeb left on 3/4/2020.", Options{}))
	same(t, "the counts", r.Counts, "map[Date:1 Name:1]")
	var doubts []string
	for _, d := range r.Doubts {
		doubts = append(doubts, fmt.Sprintf("%.2f %s %s«%s»", d.Probability, d.Label, d.Before, d.Text))
	}
	same(t, "the doubts", doubts, "[0.05 Name Quill and [Name] met «Zeb» 0.01 City «Quill»]")
	sure := must(m.Redact(t.Context(), "We met Adeyemi on Monday", Options{})).Doubts
	same(t, "a capital that the model has no doubt of", fmt.Sprint(len(sure), sure[0].Text), "1Adeyemi")
	many := must(m.Redact(t.Context(), strings.Repeat("Ilsa, ", 6)+"Quill and Zeb", Options{}))
	same(t, "one more for six", strings.HasSuffix(many.Text, "Quill and [Name]"), "true")
}

func TestMissedEntitiesComeWorstTagFirst(t *testing.T) {
	gold := corpus("T1", data.Test, "Ilsa/Name left", "é Ilsa_Novak/Name and Odo/Name", "Tolvik/City or Ulm/City is far")
	r := must(titled().EvaluateRedaction(t.Context(), gold, Options{}))
	same(t, "documents", fmt.Sprintf("%d %d %.2f", r.Documents, r.Clean, r.CleanShare), "3 1 0.33")
	same(t, "missed", string(must(json.Marshal(r.Missed))),
		`[{"document":2,"start":10,"end":13,"label":"City","text":"Ulm","left":["Ulm"],"before":"Tolvik or ","after":" is far"},`+
			`{"document":1,"start":2,"end":12,"label":"Name","text":"Ilsa Novak","left":["Novak"],"before":"é ","after":" and Odo"}]`)
}

func TestATablesProbabilitiesAreThoseOfTag(t *testing.T) {
	const text = "we saw Ilsa Varn from Tolvik"
	for _, kind := range []Kind{Hier, MTL, MaxEnt} {
		m, out := mustTrain(t, tiny(kind, 6)), new(strings.Builder)
		job := format.Job{Path: "-", Input: strings.NewReader(`{"t":"` + text + `"}`), Columns: []string{"t"}, Output: out}
		must(must(m.NewStream(Options{TagSet: "T3"})).Run(t.Context(), job))
		var got struct{ Entities []Entity }
		must(0, json.Unmarshal([]byte(out.String()), &got))
		want := must(m.Tag(t.Context(), text, Options{TagSet: "T3"})).Entities
		if len(want) == 0 || len(got.Entities) != len(want) {
			t.Fatalf("%s: got %v, want %v", kind, got.Entities, want)
		}
		for i, e := range got.Entities {
			e.ByteStart, e.ByteEnd = want[i].ByteStart, want[i].ByteEnd // which JSON does not have
			same(t, "the entity", e.Entity, fmt.Sprint(want[i].Entity))
			near(t, "its probability", e.Probability, want[i].Probability)
		}
	}
}

// endless repeats a row.
type endless struct {
	row string
	at  int
}

func (e *endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i], e.at = e.row[e.at], (e.at+1)%len(e.row)
	}
	return len(p), nil
}

func TestAnEndlessTableTakesFlatMemoryAndCanBeStopped(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	rows, peak := &endless{row: "Ilsa," + strings.Repeat("x", 20_000) + "\n"}, uint64(0)
	stream := must(titled().NewRedactingStream(Options{}))
	job := format.Job{Path: "-", Input: io.MultiReader(strings.NewReader("a,b\n"), rows), Columns: []string{"a"}}
	live := func() uint64 {
		var heap runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&heap)
		return heap.HeapAlloc
	}
	before := live()
	job.Progress = func(float64) {
		if stream.Found == 8000 { // 160 MB
			peak = live()
			stop()
		}
	}
	if _, err := stream.Run(ctx, job); !errors.Is(err, context.Canceled) || peak > before+64<<20 {
		t.Errorf("%v, with %d MB after %d", err, peak>>20, before>>20)
	}
}

func TestAStreamThatWaitsOnAPipeCanBeStopped(t *testing.T) {
	r, w, err := os.Pipe()
	defer must(w, err).Close()
	ctx, stop := context.WithCancel(t.Context())
	go stop()
	wantError(t, errorOf(must(titled().NewStream(Options{})).Run(ctx, format.Job{Path: "-", Input: r})), "canceled")
}

func TestARecasedModelFindsNamesThatHaveLostTheirCapitals(t *testing.T) {
	train, test := must(clinic.Corpus("clinic-t3")), map[bool]float64{}
	lowered := *must(train.Select(data.Test))
	lowered.Documents = slices.Clone(lowered.Documents)
	for i, d := range lowered.Documents {
		lowered.Documents[i].Text = strings.ToLower(d.Text)
		lowered.Documents[i].Sentences = slices.Clone(d.Sentences)
		for j, s := range d.Sentences {
			lowered.Documents[i].Sentences[j].Text = strings.ToLower(s.Text)
		}
	}
	for _, recase := range []bool{false, true} {
		m := mustTrain(t, Config{Recase: &recase, Epochs: 15, Hidden: 32}, train)
		m = must(Load(saved(m), LoadOptions{}))
		test[recase] = must(m.Evaluate(t.Context(), &lowered, Options{Match: score.Binary})).F1
		if left := must(m.EvaluateRedaction(t.Context(), &lowered, Options{})); left.Recall < 0.97 {
			t.Errorf("with Recase %v, redaction hides %.3f of the entities' tokens", recase, left.Recall)
		}
	}
	if test[true] <= test[false] {
		t.Errorf("the F1 in lower case is %v", test)
	}
}
