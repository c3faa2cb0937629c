package text

import (
	"unicode"
	"unicode/utf8"
)

// Capitalised returns a word with its first letter as a capital, and the rest unchanged.
func Capitalised(word string) string {
	first, size := utf8.DecodeRuneInString(word)
	return string(unicode.ToTitle(first)) + word[size:]
}
