package text

import (
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold returns the normal form of a text without its letter case. Beyond Unicode's case folding,
// the four Turkish letters i are one, and Greek loses the accents that its capitals are written without.
func Fold(s string) string {
	return fold(s, func(base, mark rune) bool { return base == 'i' && mark == '\u0307' || unicode.Is(unicode.Greek, base) })
}

// Key is [Fold] without any accents, so that GARCIA and García have one key.
func Key(s string) string {
	if isASCII(s) || strings.ContainsFunc(s, func(r rune) bool { return r >= latinEnd }) {
		return fold(s, anyAccent)
	}
	key, keys := make([]byte, 0, len(s)), latinKeys()
	for _, r := range s {
		key = append(key, keys[r]...)
	}
	return string(key)
}

func anyAccent(_, _ rune) bool { return true }

// latinKeys has the key of each character of Europe's Latin alphabets, which is a fast path for most words.
var latinKeys = sync.OnceValue(func() (keys []string) {
	for r := range rune(latinEnd) {
		keys = append(keys, fold(string(r), anyAccent))
	}
	return keys
})

const latinEnd = 0x180

var folding = cases.Fold()

func fold(s string, drops func(base, mark rune) bool) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	var base rune
	return norm.NFC.String(strings.Map(func(r rune) rune {
		switch {
		case r >= '\u0300' && r <= '\u036f':
			if drops(base, r) {
				return -1
			}
			return r
		case r == '\u200c', r == '\u200d':
			return -1
		case r == 'ı':
			r = 'i'
		case r == '’':
			r = '\''
		}
		base = r
		return r
	}, norm.NFD.String(folding.String(Normalize(s).Text))))
}

// Set returns the words of a list that white space separates.
func Set(words string) map[string]bool {
	has := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		has[word] = true
	}
	return has
}
