package model

import (
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/gold"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// SeenText identifies the sentences that a model trained on, and those that chose its epoch, so that scoring can warn of
// them under any name.
type SeenText struct{ Train, Dev Sentences }

// Sentences is a set of them, as sorted hashes.
type Sentences []uint32

// With returns the set with a corpus's sentences too.
func (set Sentences) With(c *data.Corpus) Sentences {
	all := slices.Clone(set)
	for _, s := range c.Sentences() {
		all = append(all, lattice.Hash(s))
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Has reports whether a sentence is in the set.
func (set Sentences) Has(s *data.Sentence) bool {
	_, found := slices.BinarySearch(set, lattice.Hash(s))
	return found
}

// Share returns the share of a corpus's entities whose sentence is in the set.
func (set Sentences) Share(c *data.Corpus) float64 {
	seen, all := 0, 0
	for _, s := range c.Sentences() {
		if len(s.Spans) > 0 && set.Has(s) {
			seen += len(s.Spans)
		}
		all += len(s.Spans)
	}
	return float64(seen) / float64(max(all, 1))
}

// TrainedOn reports whether the model was trained on nearly all the training text of a corpus, under whatever name.
func (s *Spec) TrainedOn(c *data.Corpus) bool {
	const nearlyAll = 0.95
	train, err := gold.Split(c, data.Train)
	if err != nil {
		return false
	}
	train = s.Tokenize(train)
	return s.Seen.Train.Share(train)+s.Seen.Dev.Share(train) >= nearlyAll
}
