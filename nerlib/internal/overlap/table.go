// Package overlap finds how the labels of corpora relate, from the mentions that
// they share. It is told where each corpus's tagger finds entities in the others'
// text, and knows a label only by its number. docs/suggestions.md has the method.
package overlap

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/dataset"
)

const (
	// sureness is the power of its probability that a tagger's mention weighs.
	// Outside its own corpus, a tagger is right only where it is sure.
	sureness = 4
	// doubt is the weight of imagined mentions that match nothing, so that a handful prove little.
	doubt = 3
	// absent is the weight of imagined mentions in the other corpus that do as those in its own lead one to expect.
	// They decide for a label that the other corpus has no occasion to use.
	absent = 5

	mostExamples = 3
)

// A Mention gives a label to the tokens [Start, End) of a sentence. A gold one has Probability 1.
type Mention struct {
	Start, End, Label int
	Probability       float64
}

// A Text is a corpus's sentences, with the gold mentions of each.
type Text struct {
	Labels    int // how many there are
	Sentences []data.Sentence
	Gold      [][]Mention
}

// A Study compares every label of some corpora with every label of the others.
type Study struct {
	texts  []Text
	tables [][]table // [corpus of the rows][corpus of the columns]
	states []states  // by corpus
}

// A Label is label Index of a corpus.
type Label struct{ Corpus, Index int }

// A table has a row for each label of one corpus.
type table []row

// A row says what another corpus calls the mentions of one label.
type row struct {
	inOwn   view // its gold mentions, as the other corpus's tagger reads them
	inOther view // what its tagger finds in the other corpus, as the gold labels there have it
	style   style
}

type view struct {
	mentions int
	weight   float64 // of the mentions
	divided  float64 // of those that start in one label of the other side and end in another
	cells    []cell  // by the other corpus's label
}

// A cell sums the mentions that have a label on the other side too.
type cell struct {
	mentions float64 // one that is shared among labels counts in part
	weight   float64
	next     []float64 // in its own corpus, the tagger's second choice for those that it likens most to this label, as in Add's marginals
	examples []example
}

type example struct {
	phrase string
	weight float64
}

// New starts a study in which nothing has been tagged yet.
func New(texts ...Text) *Study {
	s := &Study{texts, make([][]table, len(texts)), make([]states, len(texts))}
	words := make([]wordCounts, len(texts))
	for i, text := range texts {
		words[i], s.states[i].sums = countWords(text), make([][]float64, text.Labels)
	}
	for i, own := range texts {
		s.tables[i] = make([]table, len(texts))
		for j, other := range texts {
			if i == j {
				continue
			}
			for _, style := range styles(own, words[i], words[j]) {
				s.tables[i][j] = append(s.tables[i][j], row{view{cells: make([]cell, other.Labels)}, view{cells: make([]cell, other.Labels)}, style})
			}
		}
	}
	return s
}

// Add records what the tagger of one corpus finds in a sentence of another.
// Its marginals are by token and label, after a first column for no label.
func (s *Study) Add(tagger, corpus, sentence int, found []Mention, marginals [][]float64) {
	text, gold := &s.texts[corpus].Sentences[sentence], s.texts[corpus].Gold[sentence]
	match(text, gold, found, func(label int) *view { return &s.tables[corpus][tagger][label].inOwn })
	match(text, found, gold, func(label int) *view { return &s.tables[tagger][corpus][label].inOther })
	for _, m := range gold {
		s.tables[corpus][tagger][m.Label].inOwn.addSecondChoice(marginals[m.Start:m.End])
	}
}

// addSecondChoice records what a tagger would call a mention, were its likeliest label ruled out.
func (v *view) addSecondChoice(marginals [][]float64) {
	p := make([]float64, 1+len(v.cells))
	for _, token := range marginals {
		floats.Add(p, token)
	}
	first := floats.MaxIdx(p[1:])
	p[1+first] = 0
	c, rest := &v.cells[first], floats.Sum(p)
	if c.next == nil {
		c.next = make([]float64, len(p))
	}
	if rest > 0 {
		floats.AddScaled(c.next, 1/rest, p)
	}
}

// match shares each of our mentions among those of theirs that cover most of it.
// One of theirs counts only if ours cover most of it too: a first and a last name
// are parts of a name, but the organ in "acute liver failure" is no part of a disease.
func match(s *data.Sentence, ours, theirs []Mention, viewOf func(label int) *view) {
	marked, owner := make([]bool, len(s.Tokens)), make([]*Mention, len(s.Tokens))
	for _, m := range ours {
		for t := m.Start; t < m.End; t++ {
			marked[t] = true
		}
	}
	for i, m := range theirs {
		if !mostly(marked[m.Start:m.End]) {
			continue
		}
		for t := m.Start; t < m.End; t++ {
			owner[t] = &theirs[i]
		}
	}
	for _, m := range ours {
		v, weight := viewOf(m.Label), math.Pow(m.Probability, sureness)
		v.mentions, v.weight = v.mentions+1, v.weight+weight
		if !mostly(owner[m.Start:m.End]) {
			continue
		}
		if ends := []*Mention{owner[m.Start], owner[m.End-1]}; !slices.Contains(ends, nil) && ends[0].Label != ends[1].Label {
			v.divided += weight
		}
		part := 1 / float64(m.End-m.Start)
		for _, other := range owner[m.Start:m.End] {
			if other != nil {
				c, agreed := &v.cells[other.Label], weight*math.Pow(other.Probability, sureness)
				c.mentions, c.weight = c.mentions+part, c.weight+part*weight
				c.examples = surest(append(c.examples, example{dataset.Phrase(s, data.Span{Start: m.Start, End: m.End}), agreed}))
			}
		}
	}
}

// mostly reports whether more than half of the items are set.
func mostly[T comparable](items []T) bool {
	var unset T
	n := 0
	for _, item := range items {
		if item != unset {
			n++
		}
	}
	return 2*n > len(items)
}

// surest keeps the weightiest few examples, each phrase once.
func surest(examples []example) (kept []example) {
	slices.SortStableFunc(examples, func(a, b example) int { return cmp.Compare(b.weight, a.weight) })
	for _, e := range examples {
		if len(kept) < mostExamples && !slices.ContainsFunc(kept, func(k example) bool { return k.phrase == e.phrase }) {
			kept = append(kept, e)
		}
	}
	return kept
}

// shared is the weight of the mentions that have one of the labels.
func (v *view) shared(labels []int) (sum float64) {
	for _, l := range labels {
		sum += v.cells[l].weight
	}
	return sum
}

// support is how much of a label is one of some others. A tagger takes what it has never met
// for the nearest thing that it knows, but two taggers seldom err alike. So both views must agree.
func (r *row) support(labels ...int) float64 {
	inOwn := r.inOwn.shared(labels) / (r.inOwn.weight + doubt)
	inOther := (r.inOther.shared(labels) + absent*inOwn*inOwn) / (r.inOther.weight + doubt + absent)
	return math.Sqrt(inOwn * inOther)
}

// A Count says how many of a label's mentions have another label too.
type Count struct{ Mentions, Shared int }

// Evidence is how far one label lies within another.
type Evidence struct {
	Support    float64 // from 0 to 1
	Own, Other Count   // in the first label's corpus, and in the second's
	Examples   []string
}

// Evidence returns how far a lies within b, which is of another corpus.
func (s *Study) Evidence(a, b Label) Evidence {
	r := &s.tables[a.Corpus][b.Corpus][a.Index]
	inOwn, inOther := r.inOwn.cells[b.Index], r.inOther.cells[b.Index]
	e := Evidence{r.support(b.Index), Count{r.inOwn.mentions, int(math.Round(inOwn.mentions))},
		Count{r.inOther.mentions, int(math.Round(inOther.mentions))}, []string{}}
	for _, example := range surest(slices.Concat(inOwn.examples, inOther.examples)) {
		e.Examples = append(e.Examples, example.phrase)
	}
	return e
}
