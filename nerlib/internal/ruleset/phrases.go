package ruleset

import (
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tagloom/tagloom/internal/text"
)

// phrases finds the words of a list however they are tokenized. It holds a hash
// of each, and of each start of one after which a token may end; so most tokens take one lookup.
type phrases struct {
	// slots is a table with linear probing, which fills several times as fast as a map. A key gives its lowest bits to flags.
	slots      []uint64
	ignoreCase bool
}

const (
	used  = 1 << iota // it is a prefix of a phrase
	whole             // it is a whole phrase
	flags = used | whole
)

// slot returns the slot that has a key, or the empty one where it belongs.
func (p phrases) slot(key uint64) *uint64 {
	for i, _ := bits.Mul64(key, uint64(len(p.slots))); ; i = (i + 1) % uint64(len(p.slots)) {
		if p.slots[i] == 0 || p.slots[i]|flags == key|flags {
			return &p.slots[i]
		}
	}
}

// A phraseHash is the hash of some text, in which white space counts only inside or between words.
type phraseHash struct {
	hash   uint64 // FNV-1a, by characters
	inWord bool
	spaced bool
}

const prime = 1099511628211

func newPhraseHash() phraseHash { return phraseHash{hash: 14695981039346656037} }

// key returns the hash for a table of phrases: mixed, since a last character hardly changes FNV's upper bits.
func (s *phraseHash) key() uint64 { return s.hash * 0x9E3779B97F4A7C15 &^ flags }

// isWordChar reports whether a character is a letter or a digit, of a script that puts spaces between words.
func isWordChar(r rune) bool {
	const firstUnspaced = 0xE00
	return (unicode.IsLetter(r) || unicode.IsDigit(r)) && (r < firstUnspaced || !unicode.In(r,
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// continuesWord reports whether a character would be part of the same word.
func (s *phraseHash) continuesWord(r rune) bool { return s.inWord && !s.spaced && isWordChar(r) }

func (s *phraseHash) add(r rune) {
	if unicode.IsSpace(r) {
		s.spaced = true
		return
	}
	wordChar := isWordChar(r)
	if s.spaced && s.inWord && wordChar {
		s.hash = (s.hash ^ ' ') * prime
	}
	if r == '’' {
		r = '\''
	}
	s.hash, s.inWord, s.spaced = (s.hash^uint64(r))*prime, wordChar, false
}

// addLower adds the small ASCII letters that go on with a word, which are most of a list, and returns the rest of the text.
func (s *phraseHash) addLower(rest string) string {
	for s.inWord && !s.spaced && rest != "" && 'a' <= rest[0] && rest[0] <= 'z' {
		s.hash, rest = (s.hash^uint64(rest[0]))*prime, rest[1:]
	}
	return rest
}

func newPhrases(list string, ignoreCase bool) phrases {
	list = normal(list, ignoreCase)
	keys := make([]uint64, 0, 2*strings.Count(list, "\n"))
	for phrase := range strings.SplitSeq(list, "\n") {
		s := newPhraseHash()
		for rest := phrase; rest != ""; {
			r, size := utf8.DecodeRuneInString(rest)
			if len(rest) < len(phrase) && !unicode.IsSpace(r) && !s.continuesWord(r) {
				keys = append(keys, s.key()|used)
			}
			s.add(r)
			rest = s.addLower(rest[size:])
		}
		keys = append(keys, s.key()|used|whole)
	}
	p := phrases{make([]uint64, 2*len(keys)), ignoreCase}
	for _, key := range keys {
		*p.slot(key) |= key
	}
	return p
}

// normal returns a text in the form that is hashed.
func normal(s string, ignoreCase bool) string {
	if ignoreCase {
		return text.Fold(s)
	}
	return text.Normalize(s).Text
}

// longest returns the end of the longest phrase that starts at a token, or that token if none does.
func (p phrases) longest(run *run, start int) (end int) {
	s, words, end := newPhraseHash(), run.words(p.ignoreCase), start
	for t := start; t < len(words); t++ {
		for _, r := range words[t] {
			s.add(r)
		}
		found := *p.slot(s.key())
		if found&whole != 0 {
			end = t + 1
		}
		if t+1 == len(words) {
			break
		}
		s.spaced = run.tokens[t+1].Start > run.tokens[t].End
		if next, _ := utf8.DecodeRuneInString(words[t+1]); found == 0 && !s.continuesWord(next) {
			break
		}
	}
	return end
}

// find calls found with the tokens [start, end) of each place where a phrase occurs. Phrases that overlap are one place.
func (p phrases) find(run *run, found func(start, end int)) {
	for start := 0; start < len(run.tokens); {
		end := p.longest(run, start)
		for t := start + 1; t < end; t++ {
			end = max(end, p.longest(run, t))
		}
		if end > start {
			found(start, end)
		}
		start = max(end, start+1)
	}
}
