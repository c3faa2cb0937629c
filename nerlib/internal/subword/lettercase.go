package subword

import (
	"math"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/text"
)

// CaseMark is a character for private use, which [Uncased] puts round a word.
const CaseMark = "\uf8f0"

// Uncased lowers a word whose letter case carries no information, and puts a marker at both its ends.
// A network that reads characters learns what the marker means. For a pretrained one, [Tokenizer.Truecased] replaces it.
func Uncased(word string) string {
	if strings.HasPrefix(word, CaseMark) || strings.ToLower(word) == strings.ToUpper(word) {
		return word
	}
	return CaseMark + strings.ToLower(word) + CaseMark
}

// Truecased returns word i of a passage as it is, unless it is [Uncased]. Then it guesses how the word is usually written:
// in lower case, with a capital, or in capitals. So "iraq" becomes "Iraq", which a cased model knows far better.
//
// Vocabularies list their subwords by frequency, so the likeliest spelling is the one with the fewest subwords and the lowest ids.
func (t *Tokenizer) Truecased(words []string, i int) string {
	lower, opened := strings.CutPrefix(words[i], CaseMark)
	lower, closed := strings.CutSuffix(lower, CaseMark)
	if !opened || !closed {
		return words[i]
	}
	const lead = 1.5 // in logs: a capital must be four or five times as likely, since some come only from headings and longer names
	best, least := lower, t.surprisal(lower)-lead
	for _, spelling := range []string{text.Capitalised(lower), strings.ToUpper(lower)} {
		if cost := t.surprisal(spelling); cost < least {
			best, least = spelling, cost
		}
	}
	if i == 0 || slices.Contains([]string{".", "?", "!"}, words[i-1]) {
		return text.Capitalised(best)
	}
	return best
}

// surprisal is minus the logarithm of a word's probability, if its subwords are independent and their ranks follow Zipf's law.
func (t *Tokenizer) surprisal(word string) (sum float64) {
	const shift, normaliser = 10, 2.5 // the latter is the logarithm of the harmonic sum over some 100,000 ranks
	for _, id := range t.Append(nil, word) {
		if id == t.Unknown {
			return math.Inf(1)
		}
		sum += math.Log(float64(id+shift)) + normaliser
	}
	return sum
}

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
	large := t.Append(nil, text.Capitalised(lower))
	const lead = 3 // words such as "new" and "world" rank first with a capital, but not by far
	return len(large) != 1 || small[0] <= lead*large[0]
}
