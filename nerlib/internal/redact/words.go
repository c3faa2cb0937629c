package redact

import (
	_ "embed" // for the lists of words
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/tagloom/tagloom/internal/text"
)

//go:embed words.txt
var wordLists string

// A wordClass says whether a word can be a name. words.txt describes each.
type wordClass uint8

const (
	uncommon wordClass = iota
	functionWord
	nameOrWord
	plainWord
)

// commonWords has the class of each listed word, by its [text.Key].
var commonWords = sync.OnceValue(func() map[string]wordClass {
	headings := map[string]wordClass{"[function]": functionWord, "[names]": nameOrWord, "[plain]": plainWord}
	classes, class := map[string]wordClass{}, uncommon
	for line := range strings.Lines(wordLists) {
		line, _, _ = strings.Cut(line, "#")
		for word := range strings.FieldsSeq(line) {
			if next, isHeading := headings[word]; isHeading {
				class = next
			} else if classes[word] == uncommon {
				classes[word] = class
			}
		}
	}
	return classes
})

func classOf(word string) wordClass { return commonWords()[text.Key(word)] }

// mayBeName reports whether a token is a word of two letters or more that is not known to be something else.
func mayBeName(word string) bool {
	class := classOf(word)
	return (class == uncommon || class == nameOrWord) && utf8.RuneCountInString(word) > 1 && hasLetter(word) && !hasDigit(word)
}

func hasLetter(s string) bool  { return strings.ContainsFunc(s, unicode.IsLetter) }
func hasDigit(s string) bool   { return strings.ContainsFunc(s, unicode.IsDigit) }
func hasCapital(s string) bool { return strings.ContainsFunc(s, unicode.IsUpper) }
func hasSmall(s string) bool   { return strings.ContainsFunc(s, unicode.IsLower) }

// isLowerCase reports whether a text has small letters and no capital. A script without letter case has neither.
func isLowerCase(s string) bool { return hasSmall(s) && !hasCapital(s) }

// wordsOf returns the keys of the words in a heading or a label, such as "patientName" or "DATE_OF_BIRTH".
func wordsOf(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if startsWord(previous, r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
		previous = r
	}
	return strings.FieldsFunc(text.Key(spaced.String()), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// startsWord reports whether a new word starts between two characters of a name that is written without spaces.
func startsWord(previous, r rune) bool {
	return unicode.IsLower(previous) && unicode.IsUpper(r) ||
		unicode.IsLetter(previous) && unicode.IsDigit(r) || unicode.IsDigit(previous) && unicode.IsLetter(r)
}

// IsCommon reports whether a word is on the built-in lists, and is no name there.
func IsCommon(word string) bool { return !mayBeName(word) }
