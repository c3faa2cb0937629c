package overlap

import (
	"math"
	"strings"
)

// Overlap shows that person and politician together make up PER, but not which of
// them takes the rest: an actor, say. A label's style does. The catch-all has more
// varied names than its siblings, in sentences that are less peculiar to its corpus.
type style struct {
	repetitive float64 // the chance that two words of its mentions are equal
	peculiar   float64 // the mean log of how much likelier the words around them are here than in the other corpus
	general    bool    // it is less peculiar than its corpus's mentions as a whole, and there is text enough to tell
}

// plainerThan holds only against a label that is peculiar to its corpus. Between
// corpora of one kind of text, nothing shows a catch-all, and there may be none.
func (s style) plainerThan(other style) bool {
	const margin, least = 0.03, 0.2
	return s.general && s.repetitive < other.repetitive && max(s.peculiar+margin, least) < other.peculiar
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

func (w wordCounts) share(word string) float64 {
	return (float64(w.of[strings.ToLower(word)]) + 0.5) / float64(w.all)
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

// fewestWords is the least text that shows a style. In less, most words seem peculiar.
const fewestWords = 10_000

// styles returns the style of each label of a text, which has the words here.
func styles(text Text, here, there wordCounts) []style {
	all, names, mentions := make([]style, text.Labels), make([]wordCounts, text.Labels), make([]int, text.Labels)
	for i, s := range text.Sentences {
		inside := make([]bool, len(s.Tokens))
		for _, m := range text.Gold[i] {
			for t := m.Start; t < m.End; t++ {
				inside[t] = true
				names[m.Label].add(s.Word(t))
			}
		}
		sum, around := 0.0, 0
		for t := range s.Tokens {
			if !inside[t] {
				sum, around = sum+math.Log(here.share(s.Word(t))/there.share(s.Word(t))), around+1
			}
		}
		for _, m := range text.Gold[i] {
			all[m.Label].peculiar += sum / float64(max(1, around))
			mentions[m.Label]++
		}
	}
	sum, n := 0.0, 0
	for l := range all {
		sum, n = sum+all[l].peculiar, n+mentions[l]
	}
	for l := range all {
		peculiar := all[l].peculiar / float64(max(1, mentions[l]))
		all[l] = style{names[l].chanceOfEqual(), peculiar, peculiar < sum/float64(n) && min(here.all, there.all) >= fewestWords}
	}
	return all
}
