package format

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/codec"
	"github.com/tagloom/tagloom/internal/outfile"
)

var (
	awkwardWords = []string{"Ilsa", "såg", "🚀", "東京", "#", "#x", "# a = b", "O", "B-X", "0", "12 500", ",", ";", "|", `"`, `"a"`, "{",
		"[", "<", "&amp;", "]]>", `\`, "word", "tag", "_", "."}
	awkwardGaps = []string{" ", " ", " ", "  ", "\n", "\r\n", "\r", "\t", "\u00a0", "\n\n", ""}
	awkwardTags = []string{"PER", "First Name", "Age>90", "creative-work", "B-side", "ÅR", "a&b", "7", "x,y"}
)

func pick(rng *rand.Rand, from []string) string { return from[rng.IntN(len(from))] }

// randomWords returns a document that comes as tokens.
func randomWords(rng *rand.Rand) data.Document {
	sentences := make([]data.Words, 1+rng.IntN(3))
	for i := range sentences {
		s := &sentences[i]
		for range 1 + rng.IntN(5) {
			s.Words, s.POS = append(s.Words, pick(rng, awkwardWords)), append(s.POS, pick(rng, []string{"NN", "VB"}))
		}
		for at := rng.IntN(3); at < len(s.Words); at += rng.IntN(2) {
			end := at + 1 + rng.IntN(len(s.Words)-at)
			s.Spans, at = append(s.Spans, data.Span{Start: at, End: end, Label: pick(rng, awkwardTags)}), end
		}
	}
	return data.FromWords(sentences...)
}

// randomText returns a document that comes as a text with offsets.
func randomText(t *testing.T, rng *rand.Rand) data.Document {
	text := pick(rng, []string{"", "", "\n", "\ufeff"})
	var marks []data.Mark
	for range 1 + rng.IntN(6) {
		start := len(text)
		for range rng.IntN(3) {
			text += pick(rng, awkwardWords) + pick(rng, awkwardGaps)
		}
		if text += pick(rng, awkwardWords); rng.IntN(2) == 0 {
			marks = append(marks, data.Mark{Start: start, End: len(text), Label: pick(rng, awkwardTags)})
		}
		text += pick(rng, awkwardGaps)
	}
	d, err := data.ByClusters.Annotate(text, marks)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

var toolFormats = []string{"spacy", "docbin", "doccano", "label-studio"}

func TestWritersRoundTrip(t *testing.T) {
	for _, format := range Writable() {
		t.Run(format, func(t *testing.T) {
			dir := t.TempDir()
			for seed := range uint64(150) {
				rng := rand.New(rand.NewPCG(seed, 0))
				want := &data.Corpus{Name: "test"}
				loose, tokens := rng.IntN(3) == 0, rng.IntN(2) == 0
				loose = loose && !slices.Contains(toolFormats, format) // which make a record of each loose sentence
				for i := range 1 + rng.IntN(3) {
					d := randomText(t, rng)
					if loose || tokens {
						d = randomWords(rng)
					}
					d.ID, d.Domain, d.Split, d.Loose = fmt.Sprint("note-", i), pick(rng, []string{"", "web"}), data.Train, loose
					if want.Documents = append(want.Documents, d); loose && format == "conll" {
						break // nothing parts two loose documents
					}
				}
				path := filepath.Join(dir, fmt.Sprint(seed))
				if err := WriteFile(path, format, want); err != nil {
					t.Fatal(err)
				}
				got, _, err := Read(t.Context(), "test", []string{path}, Options{})
				if err != nil {
					t.Fatalf("seed %d: %v\n%s", seed, err, show(want))
				}
				if !reflect.DeepEqual(kept(format, got), kept(format, want)) {
					t.Fatalf("seed %d:\ngot  %+v\nwant %+v", seed, kept(format, got), kept(format, want))
				}
			}
		})
	}
}

// kept returns what a format can hold of a corpus.
func kept(format string, c *data.Corpus) []data.Document {
	if format == "jsonl" {
		return c.Documents
	}
	var documents []data.Document
	for _, d := range c.Documents {
		if format == "conll" {
			documents = append(documents, data.Document{Loose: d.Loose, Text: show(&data.Corpus{Documents: []data.Document{d}})})
		} else {
			if format == "docbin" {
				d.ID = ""
			}
			documents = append(documents, data.Document{ID: d.ID, Text: fmt.Sprintf("%q %v", d.Text, d.Entities())})
		}
	}
	return documents
}

func note(id string) data.Document {
	d, _ := data.ByClusters.Annotate("🚀 Ilsa", []data.Mark{{Start: 5, End: 9, Label: "First Name"}})
	d.ID = id
	return d
}

func TestWhatIsWritten(t *testing.T) {
	for format, want := range map[string]string{
		"conll": "-DOCSTART-\tO\n\n🚀\tO\nIlsa\tB-First Name\n\n",
		"jsonl": `{"id":"a","raw":true,"text":"🚀 Ilsa","entities":[{"start":2,"end":6,"label":"First Name"}],"sentences":[[[0,1],[2,6]]]}` + "\n",
	} {
		var out strings.Builder
		w, err := codec.NewWriter(outfile.Stream(&out), format)
		if err != nil {
			t.Fatal(err)
		}
		if w.Write(codec.Piece{Document: note("a")}) != nil || w.Close() != nil || out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	}
}

func listing(t *testing.T, dir string) string {
	t.Helper()
	var names []string
	err := filepath.Walk(dir, func(path string, info os.FileInfo, err error) error {
		if err == nil && path != dir {
			names = append(names, filepath.ToSlash(path[len(dir)+1:]))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(names, " ")
}

func TestIDsStayInsideTheFolder(t *testing.T) {
	dir := t.TempDir()
	c := &data.Corpus{Documents: []data.Document{note("../../up"), note(`..\b`), note(""), note("A"), note("a"), note("a_2"),
		note("NUL"), note("README")}}
	if err := WriteFile(filepath.Join(dir, "out"), "i2b2", c); err != nil {
		t.Fatal(err)
	}
	const want = "out out/A.xml out/_NUL.xml out/_README.xml out/_b.xml out/a_2.xml out/a_2_2.xml out/document.xml out/up.xml"
	if got := listing(t, dir); got != want {
		t.Errorf("got %s", got)
	}
}

func TestOutputAppearsWholeOrNotAtAll(t *testing.T) {
	for _, format := range Writable() {
		dir := t.TempDir()
		path := filepath.Join(dir, "out")
		w, err := codec.Create(path, format)
		if err != nil || w.Write(codec.Piece{Document: note("a")}) != nil {
			t.Fatal(err)
		}
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s appeared before Close", format)
		}
		if w.Abort(); listing(t, dir) != "" {
			t.Errorf("%s left %s", format, listing(t, dir))
		}
		if err := WriteFile(path, format, &data.Corpus{Documents: []data.Document{note("a")}}); err != nil {
			t.Fatal(err)
		}
		if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", format, info.Mode())
		}
	}
}

func TestAFoldersFilesAreNeverReplaced(t *testing.T) {
	dir := fileSet{"b.txt": "mine"}.save(t)
	if err := WriteFile(dir, "brat", &data.Corpus{Documents: []data.Document{note("a"), note("b")}}); err == nil || listing(t,
		dir) != "b.txt" {
		t.Errorf("got %v and %s", err, listing(t, dir))
	}
	if err := WriteFile(dir, "brat", &data.Corpus{Documents: []data.Document{note("a")}}); err != nil || listing(t,
		dir) != "a.ann a.txt b.txt" {
		t.Errorf("got %v and %s", err, listing(t, dir))
	}
}

func TestTheExtensionChoosesTheFormat(t *testing.T) {
	for name, want := range map[string]string{"a.jsonl": "jsonl", "a.JSON": "jsonl", "a.jsonl.gz": "jsonl", "a.txt": "conll"} {
		path := filepath.Join(t.TempDir(), name)
		if err := WriteFile(path, "", &data.Corpus{Documents: []data.Document{note("a")}}); err != nil {
			t.Fatal(err)
		}
		if _, summary, err := Read(t.Context(), "test", []string{path}, Options{}); err != nil || summary.Format != want {
			t.Errorf("%s: %v, %v", name, summary, err)
		}
	}
}

func TestJSONLKeepsTheSyntheticMarker(t *testing.T) {
	for _, synthetic := range []bool{false, true} {
		path := filepath.Join(t.TempDir(), "a.jsonl")
		if err := WriteFile(path, "", &data.Corpus{Documents: []data.Document{note("a")}, Synthetic: synthetic}); err != nil {
			t.Fatal(err)
		}
		if got := mustRead(t, Options{}, path).Synthetic; got != synthetic {
			t.Errorf("Synthetic %v came back as %v", synthetic, got)
		}
	}
}
