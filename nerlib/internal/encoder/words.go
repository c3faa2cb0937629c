package encoder

import (
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/nn"
)

// A wordEncoder is the part of the BiLSTM encoder that encodes one word at a time.
type wordEncoder struct {
	*BiLSTM
	lexicon []word // by spelling
	graph   *nn.Graph
	output  *nn.Node

	usedChars, usedVectors nn.Selection
	packing                nn.Packing // of the characters of the distinct spellings
	charRows               []int32    // by packed character: its row in usedChars

	// By row of the output: its row in usedVectors, and the packed rows of its first and last character.
	vectorRows, firsts, lasts []int32
}

// build adds everything that does not depend on a word's context: its vector, the
// last state of each direction over its characters, and the first layer's input
// product. A character's own input product is done once, before the lookup.
func (s *wordEncoder) build(g *nn.Graph) *nn.Node {
	perChar := g.Affine(g.Rows(s.chars, &s.usedChars), g.Weight(s.spell.Input))
	spelled := g.Recur(g.Pick(perChar, &s.charRows), g.Weight(s.spell.State), &s.packing)
	var vectors *nn.Node
	if s.pretrained == nil {
		vectors = g.Rows(s.words, &s.usedVectors)
	} else {
		vectors = g.Gather(s.words.Cols, &s.usedVectors, func(word int32) []float32 { return s.lexicon[word].vector })
	}
	x := g.Lookup([]nn.Strip{
		{Input: 0, To: s.words.Cols, Rows: &s.vectorRows},
		{Input: 1, To: charHidden, Rows: &s.lasts},
		{Input: 1, From: charHidden, To: 2 * charHidden, Rows: &s.firsts},
	}, vectors, spelled)
	s.graph, s.output = g, g.Gates(g.Dropout(x), s.layer1)
	return s.output
}

// reset sets the distinct spellings, longest first.
func (s *wordEncoder) reset(spellings []int32) {
	s.usedChars.Reset(s.chars.Rows)
	s.usedVectors.Reset(max(s.words.Rows, len(s.lexicon)))
	s.packing.Reset(len(spellings), func(i int) int { return len(s.lexicon[spellings[i]].chars) })
	s.charRows = s.packing.Fill(s.charRows, func(i, t int) int32 { return s.usedChars.Add(s.lexicon[spellings[i]].chars[t]) })
	s.vectorRows, s.firsts, s.lasts = s.vectorRows[:0], s.firsts[:0], s.lasts[:0]
}

// add appends an output row for the i-th of those, which is the given word of the lexicon.
func (s *wordEncoder) add(i int, word int32, dropped bool) {
	vector := s.lexicon[word].id
	if s.pretrained != nil {
		vector = word
	} else if dropped {
		vector = 0
	}
	s.vectorRows = append(s.vectorRows, s.usedVectors.Add(vector))
	s.firsts = append(s.firsts, int32(s.packing.Row(i, 0)))
	s.lasts = append(s.lasts, int32(s.packing.Row(i, s.packing.Lengths[i]-1)))
}

// longestFirst returns words sorted by their length, and then by their number.
func longestFirst(lexicon []word, words []int32) []int32 {
	keys, sorted := make([]int64, len(words)), make([]int32, len(words))
	for i, word := range words { // plain numbers sort several times as fast
		keys[i] = int64(-len(lexicon[word].chars))<<32 | int64(word)
	}
	slices.Sort(keys)
	for i, key := range keys {
		sorted[i] = int32(key)
	}
	return sorted
}
