package nerlib

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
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
	opts := Options{Hiding: &Hiding{Propagate: true}}
	same(t, "without it", must(m.Redact(t.Context(), text, Options{})).Text, strings.Replace(text, "\nWill", "\n[Name]", 1))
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
