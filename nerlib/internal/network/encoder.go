package network

import (
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// A selection is the few rows of a table that one batch uses. The graph sees
// only these, so the gradient of a table of any size stays small.
type selection struct {
	value
	ids   []int32
	place []int32 // by id: its row here, plus 1
}

func (s *selection) reset(tableRows int) {
	for _, id := range s.ids {
		s.place[id] = 0
	}
	if s.ids = s.ids[:0]; len(s.place) < tableRows {
		s.place = make([]int32, tableRows)
	}
}

// add selects a row of the table, and returns its row here.
func (s *selection) add(id int32) int32 {
	if s.place[id] == 0 {
		s.ids = append(s.ids, id)
		s.place[id] = int32(len(s.ids))
	}
	return s.place[id] - 1
}

func (s *selection) load(cols int, row func(id int32) []float32) {
	s.Resize(len(s.ids), cols)
	for i, id := range s.ids {
		clear(s.Row(i)[copy(s.Row(i), row(id)):])
	}
}

// A speller is the input to the part of the network that sees one word at a time.
type speller struct {
	net            *Network
	chars, vectors selection
	packing        packing // of the characters of the distinct spellings
	charRows       []int32 // by packed character: its row in chars

	// By row of the output: its rows in vectors, and the packed rows of its first and last character.
	vectorRows, firsts, lasts []int32
}

// A sorter is memory for sorting words.
type sorter struct{ keys []int64 }

// longestFirst sorts ids by the length of their words, and then by themselves.
func (s *sorter) longestFirst(words []Word, ids []int32) {
	s.keys = s.keys[:0]
	for _, id := range ids { // plain numbers sort several times as fast
		s.keys = append(s.keys, int64(-len(words[id].Chars))<<32|int64(id))
	}
	slices.Sort(s.keys)
	for i, key := range s.keys {
		ids[i] = int32(key)
	}
}

// reset sets the distinct spellings, longest first.
func (s *speller) reset(words []Word, spellings []int32) {
	s.chars.reset(s.net.chars.Rows)
	s.vectors.reset(max(s.net.words.Rows, len(words)))
	s.packing.reset(len(spellings), func(i int) int { return len(words[spellings[i]].Chars) })
	s.charRows = s.packing.fill(s.charRows, func(i, t int) int32 { return s.chars.add(words[spellings[i]].Chars[t]) })
	s.vectorRows, s.firsts, s.lasts = s.vectorRows[:0], s.firsts[:0], s.lasts[:0]
}

// add appends an output row for the i-th spelling, which is words[word].
func (s *speller) add(i int, words []Word, word int32, hidden bool) {
	vector := word
	if s.net.words.Rows > 0 {
		if vector = words[word].ID; hidden {
			vector = 0
		}
	}
	s.vectorRows = append(s.vectorRows, s.vectors.add(vector))
	s.firsts = append(s.firsts, int32(s.packing.row(i, 0)))
	s.lasts = append(s.lasts, int32(s.packing.row(i, s.packing.lengths[i]-1)))
}

// load fetches the selected rows of the tables.
func (s *speller) load(words []Word) {
	s.chars.load(charDim, func(id int32) []float32 { return s.net.chars.Row(int(id)) })
	s.vectors.load(s.net.words.Cols, func(id int32) []float32 {
		if s.net.words.Rows > 0 {
			return s.net.words.Row(int(id))
		}
		return words[id].Vector
	})
}

// An encoder builds the network's layers into a graph.
type encoder struct {
	*graph
	net   *Network
	noise *noise // nil when tagging

	weights map[*param]*node
}

func newEncoder(net *Network, p *pool, n *noise) *encoder {
	return &encoder{newGraph(p), net, n, map[*param]*node{}}
}

func (e *encoder) weight(p *param) *node { return e.weightFrom(p, &p.value) }

func (e *encoder) weightFrom(p *param, v *value) *node {
	e.weights[p] = e.input(v)
	return e.weights[p]
}

func (e *encoder) drop(x *node) *node {
	if e.noise == nil {
		return x
	}
	return e.dropout(x, e.noise)
}

// words is everything that does not depend on a word's context: its vector, the
// last state of each direction over its characters, and the first layer's input
// product. A character's own input product is done once, before the lookup.
func (e *encoder) words(s *speller) *node {
	n := e.net
	perChar := e.affine(e.weightFrom(n.chars, &s.chars.value), e.weight(n.spell.input))
	z := e.lookup([]column{{0, 0, 8 * charHidden, &s.charRows}}, perChar)
	spelled := e.recur(z, e.weight(n.spell.state), &s.packing, e.noise != nil)
	x := e.lookup([]column{
		{0, 0, n.shape.WordDim, &s.vectorRows},
		{1, 0, charHidden, &s.lasts},
		{1, charHidden, 2 * charHidden, &s.firsts},
	}, e.weightFrom(n.words, &s.vectors.value), spelled)
	return e.affine(e.drop(x), e.weight(n.layers[0].input))
}

// sentences goes on from words, with a row for each token of p, to the scores of all heads.
func (e *encoder) sentences(z *node, p *packing) *node {
	n := e.net
	h := e.recur(z, e.weight(n.layers[0].state), p, e.noise != nil)
	z = e.affine(e.drop(h), e.weight(n.layers[1].input))
	h = e.recur(z, e.weight(n.layers[1].state), p, e.noise != nil)
	return e.affine(e.drop(h), e.weight(n.project))
}

// Err reports whether the environment asks for kernels that cannot run here.
func Err() error { return simd.Err() }
