// Package encoder turns tokens into contextual vectors, with a BiLSTM or a pretrained transformer. It knows nothing of tags.
package encoder

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/text"
	"github.com/tagloom/tagloom/nerlib/internal/nn"
	"github.com/tagloom/tagloom/nerlib/internal/subword"
	"github.com/tagloom/tagloom/nerlib/internal/transformer"
)

// An Encoder is the part of a network below the scores of tags.
type Encoder interface {
	Width() int // of a token's row
	Weights() nn.Weights
	Vocabulary() Vocabulary // the characters and words that it has embeddings for
	// Initialize gives the weights their values at the start of training.
	Initialize(context.Context, *rand.Rand) error
	// Refresh drops what it has derived from the weights, which have changed.
	Refresh()
	NewPass(PassOptions) Pass
}

// PassOptions say how a [Pass] runs.
type PassOptions struct {
	Threads  int
	Training bool

	// Only a pretrained transformer uses these.
	Precision transformer.Precision
	Keep      bool // its states may go into the cache; those of a training text always do
}

// A Pass runs an encoder on texts, one after another.
type Pass interface {
	// Read takes the next text, and does the work that its batches share.
	Read(context.Context, *Text) error
	// Build adds the layers to a graph. Whenever that runs, the node has a row for each token of the batch.
	Build(*nn.Graph, *Batch) *nn.Node
}

// A Text is passages, each of which an encoder reads at once. None is empty.
type Text struct {
	Spellings []string  // the distinct ones, each in its normal form
	Passages  [][]int32 // indices into Spellings
	// Caseless marks the words of a sentence that is all in one letter case; see [subword.Uncased].
	Caseless bool

	copies  int // how many of the passages, at the end, are uncased copies
	numbers map[string]int32
	states  [][]uint16 // a transformer's, by passage, once it has read the text
}

// Number appends the index of each of a sentence's tokens.
func (t *Text) Number(passage []int32, s *data.Sentence) []int32 {
	uncased := t.Caseless && strings.ContainsFunc(s.Text, unicode.IsUpper) != strings.ContainsFunc(s.Text, unicode.IsLower)
	for i := range s.Tokens {
		word := s.Word(i)
		if uncased {
			word = subword.Uncased(word)
		}
		passage = append(passage, t.number(word))
	}
	return passage
}

func (t *Text) number(spelling string) int32 {
	if t.numbers == nil {
		t.numbers = map[string]int32{}
	}
	n, known := t.numbers[spelling]
	if !known {
		n = int32(len(t.Spellings))
		t.Spellings, t.numbers[spelling] = append(t.Spellings, text.Word(spelling)), n
	}
	return n
}

// AddUncased appends a copy of passage i without its letter case, unless that changes nothing. No other passage may follow the copies.
func (t *Text) AddUncased(i int) (added bool) {
	var passage []int32
	for _, n := range t.Passages[i] {
		passage = append(passage, t.number(subword.Uncased(t.Spellings[n])))
	}
	if slices.Equal(passage, t.Passages[i]) {
		return false
	}
	t.Passages, t.copies = append(t.Passages, passage), t.copies+1
	return true
}

// Reset empties the text, and keeps its memory.
func (t *Text) Reset() {
	clear(t.numbers)
	t.Spellings, t.Passages, t.states = t.Spellings[:0], t.Passages[:0], nil
}

// Words returns the words of each passage.
func (t *Text) Words() [][]string {
	passages := make([][]string, len(t.Passages))
	for i, passage := range t.Passages {
		passages[i] = make([]string, len(passage))
		for j, n := range passage {
			passages[i][j] = t.Spellings[n]
		}
	}
	return passages
}

// LongestFirst sorts some of the passages' indices.
func (t *Text) LongestFirst(passages []int32) {
	slices.SortStableFunc(passages, func(a, b int32) int { return cmp.Compare(len(t.Passages[b]), len(t.Passages[a])) })
}

// A Batch is some passages of a text, with their tokens packed into rows.
type Batch struct {
	nn.Packing
	Passages []int32
}

// Set lays out the given passages, which it sorts.
func (b *Batch) Set(text *Text, passages []int32) {
	text.LongestFirst(passages)
	b.Passages = passages
	b.Reset(len(passages), func(i int) int { return len(text.Passages[passages[i]]) })
}
