package nerlib

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/nerlib/internal/network"
)

// longestSpelling is how many characters of a word the network reads: half from each end.
const longestSpelling = 32

// A vocabulary is the characters and words that a network has vectors for. Both
// lists are sorted, and an item's number is its index plus 1; 0 is unknown.
type vocabulary struct {
	Chars []rune
	Words []string // normalised; none with pretrained vectors

	counts map[string]int // of Words in the training data; only while training
}

// normalise lowers a word's case and makes its digits 0.
func normalise(word string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return '0'
		}
		return unicode.ToLower(r)
	}, word)
}

func newVocabulary(corpora []*data.Corpus, learnWords bool) *vocabulary {
	spellings := map[string]int{}
	for _, c := range corpora {
		for _, s := range c.Sentences() {
			for t := range s.Tokens {
				spellings[s.Word(t)]++
			}
		}
	}
	chars, words := map[rune]int{}, map[string]int{}
	for word, n := range spellings {
		for _, r := range word {
			chars[r] += n
		}
		if learnWords {
			words[normalise(word)] += n
		}
	}
	// Characters seen once stay unknown, so that the unknown one is trained too.
	maps.DeleteFunc(chars, func(_ rune, n int) bool { return n == 1 })
	return &vocabulary{slices.Sorted(maps.Keys(chars)), slices.Sorted(maps.Keys(words)), words}
}

// word returns what the network sees of a spelling.
func (v *vocabulary) word(spelling string, pretrained *vectors.Table) network.Word {
	chars := []rune(spelling)
	if n := len(chars); n > longestSpelling {
		chars = append(chars[:longestSpelling/2], chars[n-longestSpelling/2:]...)
	}
	for i, r := range chars {
		chars[i] = number(slices.BinarySearch(v.Chars, r))
	}
	if len(chars) == 0 {
		chars = []int32{0}
	}
	w, normal := network.Word{Chars: chars}, normalise(spelling)
	if pretrained == nil {
		w.ID, w.Drop = number(slices.BinarySearch(v.Words, normal)), 1/float32(1+v.counts[normal])
		return w
	}
	for _, key := range []string{spelling, strings.ToLower(spelling), normal} {
		if w.Vector = pretrained.Lookup(key); w.Vector != nil {
			break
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

// A lexicon numbers the distinct spellings of some text.
type lexicon struct {
	numbers   map[string]int32
	spellings []string
}

// encode appends the numbers of a sentence's tokens.
func (l *lexicon) encode(numbers []int32, s *data.Sentence) []int32 {
	if l.numbers == nil {
		l.numbers = map[string]int32{}
	}
	for t := range s.Tokens {
		n, ok := l.numbers[s.Word(t)]
		if !ok {
			n, l.spellings = int32(len(l.spellings)), append(l.spellings, s.Word(t))
			l.numbers[s.Word(t)] = n
		}
		numbers = append(numbers, n)
	}
	return numbers
}

func (l *lexicon) words(v *vocabulary, pretrained *vectors.Table, threads int) []network.Word {
	words := make([]network.Word, len(l.spellings))
	inParallel(threads, len(words), func(from, to int) {
		for i := from; i < to; i++ {
			words[i] = v.word(l.spellings[i], pretrained)
		}
	})
	return words
}
