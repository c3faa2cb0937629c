package tagger

import (
	"reflect"
	"slices"
	"testing"

	"github.com/tagloom/tagloom/data"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func span(start, end int, label string) data.Span {
	return data.Span{Start: start, End: end, Label: label}
}

// document has sentences of the given numbers of tokens.
func document(loose bool, lengths ...int) data.Document {
	var sentences []data.Words
	for _, n := range lengths {
		sentences = append(sentences, data.Words{Words: slices.Repeat([]string{"word"}, n)})
	}
	d := data.FromWords(sentences...)
	d.Loose = loose
	return d
}

// lengths returns the number of tokens in each sentence of each passage.
func lengths(passages []Passage) [][]int {
	all := make([][]int, len(passages))
	for i, p := range passages {
		for _, s := range p {
			all[i] = append(all[i], len(s.Tokens))
		}
	}
	return all
}

func TestPassages(t *testing.T) {
	for _, c := range []struct {
		name      string
		documents []data.Document
		inContext bool
		want      [][]int
	}{
		{"without context", []data.Document{document(false, 1, 2)}, false, [][]int{{1}, {2}}},
		{"a document ends a passage", []data.Document{document(false, 1, 2), document(false, 3)}, true, [][]int{{1, 2}, {3}}},
		{"only loose documents join", []data.Document{document(false, 1), document(true, 2), document(true, 3), document(false, 4)},
			true, [][]int{{1}, {2, 3}, {4}}},
		{"at most 512 tokens", []data.Document{document(false, 500, 12, 1, 600, 2)}, true, [][]int{{500, 12}, {1}, {600}, {2}}},
	} {
		equal(t, c.name, lengths(slices.Collect(Passages(c.documents, c.inContext))), c.want)
	}
}

func TestALongSentenceIsSplitButNeverInsideAnEntity(t *testing.T) {
	s := &document(false, 1100).Sentences[0]
	s.Spans, s.Partial = []data.Span{span(510, 514, "PER"), span(600, 601, "LOC")}, []data.Span{span(1000, 1050, data.Unknown)}
	parts := Passage{s}.Examples()
	if got := lengths(parts); !reflect.DeepEqual(got, [][]int{{514}, {512}, {74}}) {
		t.Fatalf("got parts of %v tokens, want 514, 512 and 74", got)
	}
	equal(t, "first part", parts[0][0].Labelled(), []data.Span{span(510, 514, "PER")})
	equal(t, "entities of the second", parts[1][0].Spans, []data.Span{span(86, 87, "LOC")})
	equal(t, "unknown tokens of the second", parts[1][0].Partial, []data.Span{span(486, 512, data.Unknown)})
	equal(t, "third part", parts[2][0].Labelled(), []data.Span{span(0, 24, data.Unknown)})
	equal(t, "first token of the third", parts[2][0].Tokens[0], s.Tokens[1026])

	short := document(false, 500, 12)
	equal(t, "a short passage", lengths(Passage{&short.Sentences[0], &short.Sentences[1]}.Examples()), [][]int{{500, 12}})
}
