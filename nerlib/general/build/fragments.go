package main

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/text"
)

// withFragments returns a corpus with some pieces of its sentences added as sentences of their own.
//
// The corpora have only running text, but people's files have names on a line alone: in signatures, headings and cells.
// So each distinct person and place is added alone, and so is a person's first name. Ordinary words with a capital are added too,
// so that a short line is not always a name. Organisations are left out, or any unknown word on a line would be one.
func withFragments(c *data.Corpus) *data.Corpus {
	var fragments []data.Words
	seen := map[string]bool{}
	add := func(words []string, label string) {
		text := strings.ToLower(strings.Join(words, " "))
		if seen[text] {
			return
		}
		seen[text] = true
		fragment := data.Words{Words: slices.Clone(words)}
		if label != "" {
			fragment.Spans = []data.Span{{Start: 0, End: len(words), Label: label}}
		}
		if mark := []string{"", "", "", ",", ".", ":"}[len(fragments)%6]; mark != "" {
			fragment.Words = append(fragment.Words, mark)
		}
		fragments = append(fragments, fragment)
	}
	for n, s := range c.Sentences() {
		words := s.Words()
		for _, span := range s.Spans {
			isPerson := span.Label == "PER" || span.Label == "person"
			if isPerson || span.Label == "LOC" || span.Label == "location" {
				add(words[span.Start:span.End], span.Label)
			}
			if first := words[span.Start]; isPerson && len(first) > 2 && isLetters(first) {
				add([]string{first}, span.Label)
			}
		}
		start := n % len(words)
		end := min(len(words), start+1+n%2)
		overlaps := func(span data.Span) bool { return span.Start < end && start < span.End }
		joined := strings.Join(words[start:end], "")
		if isLetters(joined) && joined == strings.ToLower(joined) && !slices.ContainsFunc(s.Spans, overlaps) {
			words[start] = text.Capitalised(words[start])
			add(words[start:end], "")
		}
	}
	with, added := *c, data.FromWords(fragments...)
	added.Loose = true
	with.Documents = append(slices.Clip(c.Documents), added)
	return &with
}

func isLetters(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
}
