package format

import (
	"bytes"
	"compress/zlib"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/codec"
	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/outfile"
)

// inMemory returns a file whose neighbours, whatever their name, hold other.
func inMemory(name, text, other string) *files.File {
	return &files.File{
		Name:   name,
		Open:   func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil },
		Beside: func(name string) *files.File { return inMemory(name, other, text) },
	}
}

// fuzz checks that any input gives a sound corpus, which the writers take, or a message of one line.
func fuzz(f *testing.F, format string) {
	for _, s := range samples {
		if s.format == format || format == "" {
			names := slices.Sorted(maps.Keys(s.files))
			if s.format == "physionet" {
				slices.Reverse(names)
			}
			f.Add(s.files[names[0]], s.files[append(names, "")[1]], false)
		}
	}
	for _, c := range savedCases(f) {
		if c.format == format || format == "" {
			f.Add(c.content, "", false)
			f.Add(c.content, "", true)
		}
	}
	f.Fuzz(soundOrRefused(format))
}

// FuzzDocBin changes what is inside the compression, which would else hide every change behind its checksum.
func FuzzDocBin(f *testing.F) {
	ours := filepath.Join(f.TempDir(), "a.spacy")
	if err := WriteFile(ours, "", &data.Corpus{Documents: []data.Document{note("a")}}); err != nil {
		f.Fatal(err)
	}
	for _, path := range []string{ours, "testdata/groups.spacy"} {
		deflated, _ := os.ReadFile(path)
		inflated, err := zlib.NewReader(bytes.NewReader(deflated))
		if err != nil {
			f.Fatal(err)
		}
		content, _ := io.ReadAll(inflated)
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		var deflated strings.Builder
		w := zlib.NewWriter(&deflated)
		_, _ = w.Write(content)
		_ = w.Close()
		soundOrRefused("docbin")(t, deflated.String(), "", false)
	})
}

func soundOrRefused(format string) func(t *testing.T, text, other string, toTag bool) {
	return func(t *testing.T, text, other string, toTag bool) {
		r, _ := newCollector(t.Context(), "fuzz", Options{Format: format})
		c, _, err := r.collect("fuzz", []*files.File{inMemory("fuzz", text, other)})
		if toTag {
			c, err = &data.Corpus{}, nil
			for p, errPiece := range untagged(t.Context(), inMemory("fuzz", text, other), Options{Format: format}) {
				c.Documents, err = append(c.Documents, p.Document), errPiece
			}
		}
		if err != nil {
			if message := err.Error(); !strings.HasPrefix(message, "fuzz") || strings.ContainsAny(message, "\n\x1b") {
				t.Fatalf("the message is %q", message)
			}
			return
		}
		checkCorpus(t, c)
		if toTag {
			return
		}
		var out strings.Builder
		w, _ := codec.NewWriter(outfile.Stream(&out), "jsonl")
		for _, d := range c.Documents {
			if err := w.Write(codec.Piece{Document: d}); err != nil {
				t.Fatal(err)
			}
		}
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
		r, _ = newCollector(t.Context(), "fuzz", Options{})
		again, _, err := r.collect("fuzz", []*files.File{inMemory("out.jsonl", out.String(), "")})
		if err != nil {
			t.Fatalf("%v in %s", err, out.String())
		}
		if count := func(c *data.Corpus) int { return c.Stats().Documents }; count(again) != count(c) {
			t.Fatalf("%s came back as %s", show(c), show(again))
		}
	}
}

func FuzzDetect(f *testing.F)     { fuzz(f, "") }
func FuzzColumns(f *testing.F)    { fuzz(f, "conll") }
func FuzzCoNLLU(f *testing.F)     { fuzz(f, "conllu") }
func FuzzOntoNotes(f *testing.F)  { fuzz(f, "ontonotes") }
func FuzzI2B2(f *testing.F)       { fuzz(f, "i2b2") }
func FuzzInline(f *testing.F)     { fuzz(f, "i2b2-2006") }
func FuzzPhysioNet(f *testing.F)  { fuzz(f, "physionet") }
func FuzzSUC(f *testing.F)        { fuzz(f, "suc") }
func FuzzSUCColumns(f *testing.F) { fuzz(f, "suc-conll") }
func FuzzBrat(f *testing.F)       { fuzz(f, "brat") }
func FuzzJSON(f *testing.F)       { fuzz(f, "jsonl") }
func FuzzWebAnno(f *testing.F)    { fuzz(f, "webanno") }
func FuzzPubTator(f *testing.F)   { fuzz(f, "pubtator") }
func FuzzENAMEX(f *testing.F)     { fuzz(f, "enamex") }
func FuzzWordTag(f *testing.F)    { fuzz(f, "word-tag") }
func FuzzRows(f *testing.F)       { fuzz(f, "rows") }
func FuzzLiterals(f *testing.F)   { fuzz(f, "literals") }
func FuzzBioC(f *testing.F)       { fuzz(f, "bioc") }
func FuzzXMI(f *testing.F)        { fuzz(f, "xmi") }
func FuzzOpenNLP(f *testing.F)    { fuzz(f, "opennlp") }
func FuzzText(f *testing.F)       { fuzz(f, "text") }
