package text

import (
	"unicode"

	"golang.org/x/text/unicode/rangetable"
)

// IsBlank reports whether a character is white space, or an invisible mark that belongs to no token.
func IsBlank(r rune) bool {
	const zeroWidthNoBreakSpace, zeroWidthSpace = '\ufeff', '\u200b'
	return unicode.IsSpace(r) ||
		r > unicode.MaxLatin1 && (r == zeroWidthNoBreakSpace || r == zeroWidthSpace || unicode.Is(unicode.Bidi_Control, r))
}

var unspaced = rangetable.Merge(unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Bopomofo, unicode.Yi, unicode.Hangul,
	unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tai_Le, unicode.New_Tai_Lue, unicode.Tai_Tham, unicode.Tai_Viet,
	unicode.Javanese, unicode.Balinese, rangetable.New('ー', 'ｰ', '〆')) // Unicode gives the last three no script

// IsUnspaced reports whether a character is a letter of a script that puts no spaces between words, or that attaches particles to names.
func IsUnspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.Is(unspaced, r) && !unicode.IsDigit(r) && !unicode.IsPunct(r)
}
