package format

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/codec"
	"github.com/tagloom/tagloom/internal/outfile"
)

// entangle adds entities that lie inside others, cross them or have the same tokens, and discontinuous ones if gaps is set.
func entangle(rng *rand.Rand, d *data.Document, gaps bool) {
	for i := range d.Sentences {
		s := &d.Sentences[i]
		spans, n := slices.Clone(s.Spans), len(s.Tokens)
		for range rng.IntN(4) {
			start := rng.IntN(n)
			spans = append(spans, data.Span{Start: start, End: start + 1 + rng.IntN(n-start), Label: pick(rng, awkwardTags)})
		}
		s.SetMentions(spans)
		if gaps && n > 2 {
			gap, label := 1+rng.IntN(n-2), pick(rng, awkwardTags)
			s.Discontinuous = []data.Discontinuous{{{Start: rng.IntN(gap), End: gap, Label: label}, {Start: gap + 1, End: n, Label: label}}}
		}
	}
}

// everyMention lists each document's entities at every depth, with their places in its text or, for a column file, among its tokens.
func everyMention(c *data.Corpus, format string) (all []string) {
	for _, d := range c.Documents {
		for _, s := range d.Sentences {
			if format == "conll" {
				all = append(all, fmt.Sprintf("%q %v %v", s.Words(), s.Spans, s.Nested))
			}
		}
		if format != "conll" {
			all = append(all, fmt.Sprintf("%q %v", d.Text, d.Entities()))
		}
	}
	if format != "conll" {
		all = append(all, entitiesOf(c))
	}
	return all
}

func TestNestedEntitiesSurviveEveryFormat(t *testing.T) {
	for _, format := range Writable() {
		t.Run(format, func(t *testing.T) {
			dir, nested, gapped := t.TempDir(), 0, 0
			holdsGaps := format == "jsonl" || format == "brat"
			for seed := range uint64(150) {
				rng := rand.New(rand.NewPCG(seed, 1))
				want := &data.Corpus{}
				for i := range 1 + rng.IntN(3) {
					d := randomWords(rng)
					if seed%2 == 0 {
						d = randomText(t, rng)
					}
					d.ID = fmt.Sprint("note-", i)
					entangle(rng, &d, holdsGaps)
					want.Documents = append(want.Documents, d)
				}
				path := filepath.Join(dir, fmt.Sprint(seed))
				if err := WriteFile(path, format, want); err != nil {
					t.Fatal(err)
				}
				got, _, err := Read(t.Context(), "test", []string{path}, Options{})
				if err != nil {
					t.Fatalf("seed %d: %v\n%s", seed, err, everyMention(want, format))
				}
				if checkCorpus(t, got); !slices.Equal(everyMention(got, format), everyMention(want, format)) {
					t.Fatalf("seed %d:\ngot  %s\nwant %s", seed, everyMention(got, format), everyMention(want, format))
				}
				nested, gapped = nested+got.Stats().Nested, gapped+got.Stats().Discontinuous
			}
			if nested < 150 || holdsGaps && gapped < 50 {
				t.Errorf("only %d entities were nested, and %d discontinuous", nested, gapped)
			}
		})
	}
}

const lungs = `{"text":"left and right lung","entities":[{"fragments":[[0,4],[15,19]],"label":"PART"},[9,19,"PART"],[9,14,"SIDE"]]}`

func TestAFormatThatCannotHoldGapsNamesTheOption(t *testing.T) {
	c := mustRead(t, Options{}, saved(t, "a.jsonl", lungs))
	flat, _, _ := Flatten(c, "outermost")
	for _, format := range slices.DeleteFunc(Writable(), func(f string) bool { return f == "jsonl" || f == "brat" }) {
		path := filepath.Join(t.TempDir(), "out")
		if err := WriteFile(path, format, c); !strings.Contains(fmt.Sprint(err), "Options.Nested outermost") {
			t.Errorf("%s: got %v", format, err)
		}
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s left its output", format)
		}
		if err := WriteFile(path, format, flat); err != nil {
			t.Error(err)
		}
	}
}

func TestFlatteningCountsWhatItChanges(t *testing.T) {
	c := mustRead(t, Options{}, saved(t, "a.jsonl", lungs))
	wanted := map[string]string{"outermost": "PART:left|PART:right lung 1 2", "innermost": "PART:left|SIDE:right|PART:lung 1 1"}
	for keep, want := range wanted {
		flat, notes, err := Flatten(c, keep)
		if err != nil || len(notes) != 2 {
			t.Fatal(err, notes)
		}
		if got := fmt.Sprint(entitiesOf(flat), " ", notes[0].Count, notes[1].Count); got != want {
			t.Errorf("%s: got %s, want %s", keep, got, want)
		}
	}
	if got := entitiesOf(c); got != "PART:right lung|SIDE:right|PART:left..lung" {
		t.Errorf("the corpus itself became %s", got)
	}
}

// A model's stream does not know how deep its entities will lie, and they may first nest after the part that decides the layout.
func TestAStreamGainsColumnsWhenItNeedsThem(t *testing.T) {
	var out strings.Builder
	w, _ := codec.NewWriter(outfile.Stream(&out), "conll")
	flat := data.Words{Words: []string{"to", "Riga"}, Spans: []data.Span{{Start: 1, End: 2, Label: "LOC"}}}
	deep := data.Words{Words: []string{"Ulm", "Bank"}, Spans: []data.Span{{End: 2, Label: "ORG"}, {End: 1, Label: "LOC"}}}
	if w.Write(codec.Piece{Document: data.FromWords(append(slices.Repeat([]data.Words{flat}, 5000), deep)...)}) != nil || w.Close() != nil {
		t.Fatal("the stream failed")
	}
	if got := entitiesOf(mustRead(t, Options{}, saved(t, "a.conll", out.String()))); !strings.HasSuffix(got, "Riga|ORG:Ulm Bank|LOC:Ulm") {
		t.Errorf("it ends in %s", got[len(got)-40:])
	}
}

func TestMissingTagsAreUnknown(t *testing.T) {
	for name, content := range map[string]string{
		"a.conll": "Odo\tU-PER\nleft\tO\nUlm\t-\n",
		"a.jsonl": `{"tokens":["Odo","left","Ulm"],"tags":["B-PER","O",null]}`,
		"b.jsonl": `{"tokens":["Odo","left","Ulm"],"tags":["B-PER","O","-"]}`,
		"a.json":  `{"raw":"Odo left Ulm","sentences":[{"tokens":[{"orth":"Odo","ner":"U-PER"},{"orth":"left"},{"orth":"Ulm","ner":"-"}]}]}`,
	} {
		if got := fmt.Sprint(mustRead(t, Options{}, saved(t, name, content)).Documents[0].Sentences[0].Labelled()); got != "[{0 1 PER} {2 3 ?}]" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
