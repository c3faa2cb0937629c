package encoder

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/tagloom/tagloom/nerlib/internal/subword"
)

// maxWordLength is how many characters of a word the network reads: half from each end.
const maxWordLength = 32

// A Vocabulary is the characters and words that an encoder has vectors for. Both
// lists are sorted, and an item's number is its index plus 1; 0 is unknown.
type Vocabulary struct {
	Chars []rune
	Words []string // normalised; none with pretrained vectors
}

// Sound reports whether a vocabulary that was read from a file is sorted.
func (v Vocabulary) Sound() bool { return slices.IsSorted(v.Chars) && slices.IsSorted(v.Words) }

// decomposed reports whether its accents are characters of their own, as in a model from before words were read in normal form.
func (v Vocabulary) decomposed() bool {
	isAccent := func(r rune) bool { return r >= '\u0300' && r <= '\u036f' }
	return slices.ContainsFunc(v.Chars, isAccent) && norm.NFD.IsNormalString(strings.Map(func(r rune) rune {
		if isAccent(r) {
			return -1
		}
		return r
	}, string(v.Chars)))
}

// Has reports whether it has a vector for a word.
func (v Vocabulary) Has(word string) bool {
	_, found := slices.BinarySearch(v.Words, normalise(word))
	return found
}

// normalise lowers a word's case and makes its digits 0.
func normalise(word string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return '0'
		}
		return unicode.ToLower(r)
	}, strings.Trim(word, subword.CaseMark))
}

// counts returns how often each character and each normalised word occurs. Copies do not make a word less rare.
func (t *Text) counts() (chars map[rune]int, words map[string]int) {
	spellings := make([]int, len(t.Spellings))
	for _, passage := range t.Passages[:len(t.Passages)-t.copies] {
		for _, n := range passage {
			spellings[n]++
		}
	}
	chars, words = map[rune]int{}, map[string]int{}
	for i, spelling := range t.Spellings {
		for _, r := range spelling {
			chars[r] += spellings[i]
		}
		words[normalise(spelling)] += spellings[i]
	}
	return chars, words
}

// NewVocabulary returns the vocabulary of a training text.
func NewVocabulary(text *Text, learnWords bool) Vocabulary {
	chars, words := text.counts()
	// Characters seen once stay unknown, so that the unknown one is trained too.
	maps.DeleteFunc(chars, func(_ rune, n int) bool { return n == 1 })
	if text.copies > 0 {
		for _, r := range slices.Collect(maps.Keys(chars)) {
			chars[unicode.ToLower(r)]++
		}
		chars[[]rune(subword.CaseMark)[0]]++
	}
	if !learnWords {
		clear(words)
	}
	return Vocabulary{slices.Sorted(maps.Keys(chars)), slices.Sorted(maps.Keys(words))}
}

// A word is all that the BiLSTMs see of one spelling.
type word struct {
	chars  []int32   // at least one
	id     int32     // of its learnt vector
	drop   float32   // the probability of word dropout, which replaces it by the unknown word's
	vector []float32 // pretrained; nil stands for zeros
}

// word looks a spelling up. counts are those of the training text, or nil.
func (e *BiLSTM) word(spelling string, counts map[string]int) word {
	if e.decomposed {
		spelling = norm.NFD.String(spelling)
	}
	chars := []rune(spelling)
	if n := len(chars); n > maxWordLength {
		chars = append(chars[:maxWordLength/2], chars[n-maxWordLength/2:]...)
	}
	for i, r := range chars {
		chars[i] = number(slices.BinarySearch(e.vocabulary.Chars, r))
	}
	if len(chars) == 0 {
		chars = []int32{0}
	}
	w, normal := word{chars: chars}, normalise(spelling)
	if e.pretrained == nil {
		w.id, w.drop = number(slices.BinarySearch(e.vocabulary.Words, normal)), 1/float32(1+counts[normal])
		return w
	}
	for _, key := range []string{spelling, strings.ToLower(strings.Trim(spelling, subword.CaseMark)), normal} {
		if w.vector == nil {
			w.vector = e.pretrained.Lookup(key)
		}
	}
	return w
}

func number(index int, found bool) int32 {
	if !found {
		return 0
	}
	return int32(index + 1)
}
