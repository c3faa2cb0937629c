package format

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func testFile(t testing.TB, name string) string {
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

type savedCase struct {
	name, content, format string
	gives                 map[string]string
}

func savedCases(t testing.TB) (cases []savedCase) {
	for pair := range slices.Chunk(txtar.Parse([]byte(testFile(t, "cases.txtar"))).Files, 2) {
		gives := map[string]string{}
		for line := range strings.Lines(string(pair[1].Data)) {
			key, value, _ := strings.Cut(line, ":")
			gives[key] = strings.ReplaceAll(strings.TrimSpace(value), `\n`, "\n")
		}
		cases = append(cases, savedCase{pair[0].Name, string(pair[0].Data), gives["format"], gives})
	}
	return cases
}

func TestFilesAsToolsSaveThem(t *testing.T) {
	for _, c := range savedCases(t) {
		t.Run(c.name, func(t *testing.T) {
			var opts Options
			if err := json.Unmarshal([]byte(cmp.Or(c.gives["options"], "{}")), &opts); err != nil {
				t.Fatal(err)
			}
			for _, content := range []string{c.content, "\ufeff" + strings.ReplaceAll(c.content, "\n", "\r\n")} {
				corpus, summary, err := Read(t.Context(), "test", []string{saved(t, c.name, content)}, opts)
				if want := c.gives["error"]; err != nil || want != "" {
					if want == "" || !strings.Contains(fmt.Sprint(err), want) {
						t.Errorf("got the error %v, want %q", err, want)
					}
					continue
				}
				checkCorpus(t, corpus)
				if got := entitiesOf(corpus); got != c.gives["entities"] || summary.Format != c.format {
					t.Errorf("got %q as %s, want %q as %s", got, summary.Format, c.gives["entities"], c.format)
				}
				if !strings.Contains(fmt.Sprint(summary.Notes), c.gives["note"]) {
					t.Errorf("no note on %q in %v", c.gives["note"], summary.Notes)
				}
			}
		})
	}
}

func TestFoldersAsToolsSaveThem(t *testing.T) {
	onto := func(id, word, entity string) string {
		return id + " 0 0 " + word + " NNP * - - - - " + entity + " -\n\n"
	}
	inception := func(label string) string {
		return "#FORMAT=WebAnno TSV 3.3\n#T_SP=webanno.custom.Name|value\n\n\n#Text=Ulm\n1-1\t0-3\tUlm\t" + label + "\t\n"
	}
	project := fileSet{
		"annotation/a.txt/ada.tsv": inception("ORG"), "annotation/a.txt/odo.tsv": inception("PER"),
		"curation/a.txt/CURATION_USER.tsv": inception("LOC"),
	}
	doccano := fileSet{"ada.jsonl": `{"id":1,"text":"Ulm","label":[]}`, "odo.jsonl": `{"id":1,"text":"Ulm","label":[[0,3,"LOC"]]}`}
	for name, c := range map[string]struct {
		files     fileSet
		annotator string
		want      string
	}{
		"OntoNotes": {files: fileSet{
			"a.auto_conll": onto("nw/a", "Ulm", "(ORG)"), "a.gold_conll": onto("nw/a", "Ulm", "(GPE)"),
			"a.gold_skel": onto("nw/a", "[WORD]", "(GPE)"), "b.auto_conll": onto("nw/b", "Ada", "(PERSON)"),
		}, want: "nw/a nw/b GPE:Ulm|PERSON:Ada"},
		"namesakes": {files: fileSet{
			"a/note.txt": "Ulm", "a/note.ann": "T1\tLOC 0 3\tUlm\n", "b/note.txt": "Ada", "b/note.ann": "T1\tPER 0 3\tAda\n",
		}, want: "a/note b/note LOC:Ulm|PER:Ada"},
		"INCEpTION, curated":     {files: project, want: "a LOC:Ulm"},
		"INCEpTION, by name":     {files: project, annotator: "odo", want: "a PER:Ulm"},
		"doccano, who annotated": {files: doccano, want: "1 LOC:Ulm"},
		"doccano, by name":       {files: doccano, annotator: "ada", want: "1 "},
		"DocBin":                 {files: fileSet{"a.spacy": testFile(t, "groups.spacy")}, want: "a_1 a_2 PERSON:Ilsa Varn|Town:Tolvik"},
	} {
		corpus, got := mustRead(t, Options{Annotator: c.annotator}, c.files.save(t)), ""
		for _, d := range corpus.Documents {
			got += d.ID + " "
		}
		got += entitiesOf(corpus)
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWorkOnOneTextIsLimited(t *testing.T) {
	for want, record := range map[string]string{
		"deeper than the limit": `{"text":"` + strings.Repeat("a ", 5000) + `","label":[` + strings.Repeat(`[0,9999,"X"],`, 500) + `[0,1,"X"]]}`,
		"200 annotations":       `{"data":{"text":"a"},"annotations":[` + strings.Repeat(`{},`, 200) + `{}]}`,
	} {
		if _, _, err := Read(t.Context(), "test", []string{saved(t, "a.json", record)}, Options{}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
