package format

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/codec"
)

// marked makes a document of a text in which each entity is written as ⟦LABEL:text⟧.
func marked(t testing.TB, text string) data.Document {
	var marks []data.Mark
	parts := strings.Split(text, "⟦")
	text = parts[0]
	for _, part := range parts[1:] {
		entity, rest, _ := strings.Cut(part, "⟧")
		label, name, _ := strings.Cut(entity, ":")
		marks, text = append(marks, data.Mark{Start: len(text), End: len(text) + len(name), Label: label}), text+name+rest
	}
	d, err := data.ByClusters.Annotate(text, marks)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// entitiesOf writes a corpus's entities as "PER:Ilsa Varn|LOC:Oslo".
func entitiesOf(c *data.Corpus) string {
	var entities []string
	for _, d := range c.Documents {
		for _, e := range d.Entities() {
			entities = append(entities, e.Label+":"+e.Text)
		}
		for _, s := range d.Sentences {
			for _, parts := range s.Discontinuous {
				var texts []string
				for _, part := range parts {
					texts = append(texts, s.Text[s.Tokens[part.Start].Start:s.Tokens[part.End-1].End])
				}
				entities = append(entities, parts[0].Label+":"+strings.Join(texts, ".."))
			}
		}
	}
	return strings.Join(entities, "|")
}

func textsOf(c *data.Corpus) (texts []string) {
	for _, d := range c.Documents {
		texts = append(texts, d.Text)
	}
	return texts
}

func writeSuggestions(t *testing.T, path string, c *data.Corpus) {
	w, err := codec.Create(path, "label-studio")
	for i := 0; i < len(c.Documents) && err == nil; i++ {
		err = w.Write(codec.Piece{Document: c.Documents[i], Model: "names"})
	}
	if err != nil || w.Close() != nil {
		t.Fatal(err)
	}
}

func TestTheToolsOpenOurFilesAndWeOpenTheirs(t *testing.T) {
	python := os.Getenv("TAGLOOM_TOOLS_PYTHON")
	if python == "" && os.Getenv("CI") == "true" {
		t.Fatal("TAGLOOM_TOOLS_PYTHON is not set")
	} else if python == "" {
		t.Skip("TAGLOOM_TOOLS_PYTHON names no Python with the packages of testdata/tools.txt")
	}
	c, dir := &data.Corpus{}, t.TempDir()
	var seen [][]any
	symbols := slices.DeleteFunc(slices.Sorted(maps.Keys(codec.SpacySymbols())), func(s string) bool {
		return len(s) > 1 && strings.Contains(s, "_") // our tokens end there
	})
	for i, text := range []string{
		"⟦PERSON:Ilsa Varn⟧ left ⟦GPE:Oslo⟧. She came back ⟦DATE:today⟧.",
		"🚀🇳🇴 ⟦First Name:Åda⟧ said \"no\", and it's ⟦ORG:Tolvik & Sons⟧' loss\\",
		"\n  To ⟦PERSON:Ilsa \n Varn⟧,\t⟦GPE:Ulm⟧⟦DATE:1988⟧  \n\n",
		"⟦PERSON:สมชาย⟧ไป⟦GPE:เชียงใหม่⟧",
		"Nothing is here.",
		"⟦X:mark⟧ the root number of " + strings.Join(symbols, " ") + " ⟦WORK_OF_ART:it⟧",
	} {
		d := marked(t, text)
		d.ID = strings.Repeat("note", i%2)
		entities := []any{}
		for _, e := range d.Entities() {
			entities = append(entities, []any{e.Label, e.Text})
		}
		c.Documents, seen = append(c.Documents, d), append(seen, []any{d.Text, entities})
	}
	for name, format := range map[string]string{"spacy.jsonl": "spacy", "spacy": "", "doccano": "doccano", "label-studio": "label-studio"} {
		if err := WriteFile(filepath.Join(dir, "ours."+name), format, c); err != nil {
			t.Fatal(err)
		}
	}
	writeSuggestions(t, filepath.Join(dir, "ours.suggested"), c)
	deep := mustRead(t, Options{}, saved(t, "deep.tsv", "🚀\tO\nBank\tB-ORG\nUlm\tI-ORG\tB-LOC\npaid\t?\nus\t?\n"))
	for _, name := range []string{"deep.spacy", "deep.jsonl"} { // tools.py checks what spaCy makes of them
		if err := WriteFile(filepath.Join(dir, name), "spacy", deep); err != nil {
			t.Fatal(err)
		}
	}
	if out, err := exec.CommandContext(t.Context(), python, "testdata/tools.py", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}

	var got map[string][][]any
	if content, err := os.ReadFile(filepath.Join(dir, "seen.json")); err != nil || json.Unmarshal(content, &got) != nil {
		t.Fatal(err, string(content))
	}
	for _, format := range toolFormats {
		if !reflect.DeepEqual(got[format], seen) {
			t.Errorf("%s holds\n%q, and should hold\n%q", format, got[format], seen)
		}
	}
	theirs, _ := filepath.Glob(filepath.Join(dir, "theirs", "*"))
	if len(theirs) != 9 {
		t.Errorf("the tools saved %v", theirs)
	}
	for _, path := range theirs {
		t.Run(filepath.Base(path), func(t *testing.T) {
			back := mustRead(t, Options{}, path)
			got, want := fmt.Sprintf("%q %q", entitiesOf(back), textsOf(back)), fmt.Sprintf("%q %q", entitiesOf(c), textsOf(c))
			if got != want {
				t.Errorf("got\n%s, want\n%s", got, want)
			}
		})
	}
}
