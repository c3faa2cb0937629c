package subword

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// IsCased reports whether a word's letter case changes its subwords.
func (t *Tokenizer) IsCased() bool {
	return !slices.Equal(t.Append(nil, "Case"), t.Append(nil, "case"))
}

// PrefersLowerCase reports whether the vocabulary has a word whole in lower case, and does not rank the capitalised form far ahead.
// Vocabularies list their subwords by frequency, so that is how the word is usually written.
func (t *Tokenizer) PrefersLowerCase(lower string) bool {
	small := t.Append(nil, lower)
	if len(small) != 1 || small[0] == t.Unknown {
		return false
	}
	first, size := utf8.DecodeRuneInString(lower)
	capitalised := t.Append(nil, string(unicode.ToTitle(first))+lower[size:])
	const lead = 3 // words such as "new" and "world" rank first with a capital, but not by far
	return len(capitalised) != 1 || small[0] <= lead*capitalised[0]
}
