package format

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
)

// fileSet maps names to contents.
type fileSet map[string]string

// save writes the files into a new folder.
func (f fileSet) save(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func saved(t testing.TB, name, content string) string {
	t.Helper()
	return filepath.Join(fileSet{name: content}.save(t), name)
}

func mustRead(t testing.TB, opts Options, paths ...string) *data.Corpus {
	t.Helper()
	c, _, err := Read(t.Context(), "test", paths, opts)
	if err != nil {
		t.Fatal(err)
	}
	checkCorpus(t, c)
	return c
}

// show writes a corpus as "[Ilsa|Varn PER]|left / a sentence // a document".
func show(c *data.Corpus) string {
	var documents []string
	for _, d := range c.Documents {
		var sentences []string
		for _, s := range d.Sentences {
			words := s.Words()
			for _, span := range s.Spans {
				words[span.Start] = "[" + words[span.Start]
				words[span.End-1] += " " + span.Label + "]"
			}
			sentences = append(sentences, strings.Join(words, "|"))
		}
		documents = append(documents, strings.Join(sentences, " / "))
	}
	return strings.Join(documents, " // ")
}

// checkCorpus checks what package data promises of every document.
func checkCorpus(t testing.TB, c *data.Corpus) {
	t.Helper()
	for _, d := range c.Documents {
		at := 0
		for _, s := range d.Sentences {
			if len(s.Tokens) == 0 || s.Offset < at || d.Text[s.Offset:s.Offset+len(s.Text)] != s.Text ||
				s.Tokens[0].Start != 0 || s.Tokens[len(s.Tokens)-1].End != len(s.Text) || s.POS != nil && len(s.POS) != len(s.Tokens) {
				t.Fatalf("%s has a broken sentence: %+v", d.ID, s)
			}
			at = s.Offset + len(s.Text)
			end := 0
			for _, token := range s.Tokens {
				if token.Start < end || token.End <= token.Start {
					t.Fatalf("%s has broken tokens: %+v", d.ID, s)
				}
				end = token.End
			}
			end = 0
			for _, span := range s.Spans {
				if span.Start < end || span.End <= span.Start || span.End > len(s.Tokens) || span.Label == "" {
					t.Fatalf("%s has broken spans: %+v", d.ID, s)
				}
				end = span.End
			}
			for _, span := range slices.Concat(s.Nested, slices.Concat(s.Discontinuous...)) {
				if span.Start < 0 || span.End <= span.Start || span.End > len(s.Tokens) || span.Label == "" {
					t.Fatalf("%s has broken inner spans: %+v", d.ID, s)
				}
			}
		}
	}
}
