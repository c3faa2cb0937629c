package overlap

import (
	"math"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/dataset"
)

// A style is what the words of a label's mentions, and those around them, say of it.
type style struct {
	repetitive float64    // the probability that two words of its mentions are equal
	peculiar   float64    // the mean log of how much likelier the words around them are here than in the other corpus
	names      wordCounts // its whole mentions
}

type wordCounts struct {
	of  map[string]int // in lower case
	all int
}

func (w *wordCounts) add(word string) {
	if w.of == nil {
		w.of = map[string]int{}
	}
	w.of[strings.ToLower(word)]++
	w.all++
}

// shareIn returns the share of the words that others have too.
func (w wordCounts) shareIn(others wordCounts) float64 {
	shared := 0
	for word, n := range w.of {
		shared += n * min(1, others.of[word])
	}
	return float64(shared) / float64(max(1, w.all))
}

// logRatio returns how much likelier one of the words is here than there. It leaves out
// that use of it, and smooths both alike, so that it is near 0 for one kind of text at any size.
func (w wordCounts) logRatio(word string, there wordCounts) float64 {
	word, unseen := strings.ToLower(word), 0.5/float64(min(w.all, there.all))
	return math.Log((float64(w.of[word]-1)/float64(w.all) + unseen) / (float64(there.of[word])/float64(there.all) + unseen))
}

func (w wordCounts) chanceOfEqual() float64 {
	pairs := 0
	for _, n := range w.of {
		pairs += n * (n - 1)
	}
	return float64(pairs+1) / float64(w.all*(w.all-1)+1) // a label with few words has not shown that it is varied
}

func countWords(text Text) (words wordCounts) {
	for _, s := range text.Sentences {
		for t := range s.Tokens {
			words.add(s.Word(t))
		}
	}
	return words
}

// styles returns the style of each label of a text, which has the words here.
func styles(text Text, here, there wordCounts) []style {
	all, words := make([]style, text.Labels), make([]wordCounts, text.Labels)
	for i, s := range text.Sentences {
		inside := make([]bool, len(s.Tokens))
		for _, m := range text.Gold[i] {
			all[m.Label].names.add(dataset.Phrase(&s, data.Span{Start: m.Start, End: m.End}))
			for t := m.Start; t < m.End; t++ {
				inside[t] = true
				words[m.Label].add(s.Word(t))
			}
		}
		sum, around := 0.0, 0
		for t := range s.Tokens {
			if !inside[t] {
				sum, around = sum+here.logRatio(s.Word(t), there), around+1
			}
		}
		for _, m := range text.Gold[i] {
			all[m.Label].peculiar += sum / float64(max(1, around))
		}
	}
	for l := range all {
		all[l].repetitive = words[l].chanceOfEqual()
		all[l].peculiar /= float64(max(1, all[l].names.all))
	}
	return all
}

// peculiar is the mean of that part of their styles, over all of a corpus's mentions.
func (t table) peculiar() float64 {
	sum, n := 0.0, 0
	for _, r := range t {
		sum, n = sum+r.style.peculiar*float64(r.style.names.all), n+r.style.names.all
	}
	return sum / float64(max(1, n))
}
