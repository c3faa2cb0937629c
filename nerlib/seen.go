package nerlib

import (
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/score"
)

// seenText holds sorted hashes of the sentences that a model trained on, and of
// those that chose its epoch, so that scoring can warn of them under any name.
type seenText struct{ train, dev []uint32 }

// newSeenText includes what the model that training starts from has seen, if there is one.
func newSeenText(sources []*source, from *Model) (seen seenText) {
	if from != nil {
		seen = seenText{slices.Clone(from.seen.train), slices.Clone(from.seen.dev)}
	}
	for _, c := range sources {
		for _, s := range c.train.Sentences() {
			seen.train = append(seen.train, lattice.Hash(s))
		}
		for _, s := range c.dev.Sentences() {
			seen.dev = append(seen.dev, lattice.Hash(s))
		}
	}
	slices.Sort(seen.train)
	slices.Sort(seen.dev)
	return seenText{slices.Compact(seen.train), slices.Compact(seen.dev)}
}

// shareSeen returns the share of a corpus's entities whose sentence is among the hashes.
func shareSeen(hashes []uint32, c *data.Corpus) float64 {
	seen, all := 0, 0
	for _, s := range c.Sentences() {
		if len(s.Spans) == 0 {
			continue
		}
		if _, found := slices.BinarySearch(hashes, lattice.Hash(s)); found {
			seen += len(s.Spans)
		}
		all += len(s.Spans)
	}
	return float64(seen) / float64(max(all, 1))
}

// trainedOn reports, for each sentence of the gold as it was given, whether the model trained on it.
func (q *question) trainedOn() []bool {
	seen := make([]bool, q.given)
	for i, s := range q.gold.Sentences() {
		if _, found := slices.BinarySearch(q.model.seen.train, lattice.Hash(s)); found {
			seen[q.numbers[i]] = true
		}
	}
	return seen
}

// Seen counts the part of a test text that a model has trained on.
type Seen struct {
	Sentences int `json:"sentences"`
	Entities  int `json:"entities"`
	// Units are the documents, or runs of sentences, that have no other sentence.
	Units int `json:"units"`
}

// unseenByUnit adds up each unit's counts over the seeds, and over those of its sentences that are not seen.
// It leaves out the units that have none.
func unseenByUnit(units []data.Document, seen []bool, seeds []*Report) (counts []score.Counts, left Seen) {
	first := 0
	for _, unit := range units {
		sum, fresh := score.Counts{}, len(unit.Sentences) == 0
		for n := first; n < first+len(unit.Sentences); n++ {
			if seen[n] {
				left.Sentences, left.Entities = left.Sentences+1, left.Entities+seeds[0].sentences[n].Gold
				continue
			}
			fresh = true
			for _, report := range seeds {
				sum.Add(report.sentences[n])
			}
		}
		first += len(unit.Sentences)
		if fresh {
			counts = append(counts, sum)
		} else {
			left.Units++
		}
	}
	return counts, left
}
