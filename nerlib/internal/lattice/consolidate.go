package lattice

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/crf"
)

// A Consolidation settles a collision: a token for which heads vote for different labels. Other is no vote.
type Consolidation string

// The consolidations of section 3.1 of the paper.
const (
	ByRandom   Consolidation = "random"
	BySequence Consolidation = "sequence"
	ByMarginal Consolidation = "marginal"
)

// Vote returns head k's label for token t.
func (r *Prediction) Vote(k, t int) int { return r.PerHead[k].Reader.Labels[r.Heads[k].Path[t]] }

// Confidence returns the marginal of the tag behind head k's vote. It is not summed
// over the tags that share the vote's label: that would let a head that cannot
// choose between two of them outvote one that knows.
func (r *Prediction) Confidence(k, t int) float64 {
	return r.OwnMarginals(k)[t][StateOf(r.Heads[k].Path[t])]
}

// logProbability returns that of head k's best path, or under Summed, of all the paths with the same labels.
func (r *Prediction) logProbability(k int) float64 {
	h := &r.Heads[k]
	switch {
	case h.logProbability != nil:
	case r.Summed:
		h.logProbability = new(r.Distribution(k).LogReadingProbability(r.PerHead[k].Reader, h.Spans))
	default:
		h.logProbability = new(r.Distribution(k).LogProbability(h.Path))
	}
	return *h.logProbability
}

// Ballot returns the distinct votes for token t.
func (r *Prediction) Ballot(t int) (labels []int) {
	for k := range r.Heads {
		if label := r.Vote(k, t); label != 0 && !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return labels
}

// Winner returns the head that decides token t, or -1 if none votes.
func (r *Prediction) Winner(t int, by Consolidation) int {
	ballot := r.Ballot(t)
	if by == ByRandom && len(ballot) > 1 {
		rng := rand.New(rand.NewPCG(uint64(r.Seed), uint64(Hash(r.Sentence))<<32|uint64(t)))
		ballot = []int{ballot[rng.IntN(len(ballot))]}
	}
	strength := func(k int) float64 {
		switch by {
		case BySequence:
			return r.logProbability(k)
		case ByMarginal:
			return r.Confidence(k, t)
		}
		return 0
	}
	best := -1
	for k := range r.Heads {
		if slices.Contains(ballot, r.Vote(k, t)) && (best < 0 || strength(k) > strength(best)) {
			best = k
		}
	}
	return best
}

// Speaker returns the head whose marginals stand for all at token t: the winner, or else the one least sure of Other.
func (r *Prediction) Speaker(t int) int {
	best := r.Winner(t, r.Consolidate)
	if best >= 0 {
		return best
	}
	for k := range r.Heads {
		if best < 0 || r.Marginals(k)[t][0] < r.Marginals(best)[t][0] {
			best = k
		}
	}
	return best
}

// merge makes one prediction of several heads'. A span starts where the label
// changes, or where the winning head starts one.
func (r *Prediction) merge() {
	r.Spans = nil
	for t := range r.Sentence.Tokens {
		k := r.Winner(t, r.Consolidate)
		if k < 0 {
			continue
		}
		if len(r.Ballot(t)) > 1 {
			r.Collisions = append(r.Collisions, t)
		}
		_, starts := slices.BinarySearchFunc(r.Heads[k].Spans, t, func(s crf.Span, t int) int { return s.Start - t })
		last := len(r.Spans) - 1
		if !starts && last >= 0 && r.Spans[last].End == t && r.Spans[last].Label == r.Vote(k, t) {
			r.Spans[last].End++
		} else {
			r.Spans = append(r.Spans, crf.Span{Start: t, End: t + 1, Label: r.Vote(k, t)})
		}
	}
}

// Hash returns a number that depends on a sentence's words alone.
func Hash(s *data.Sentence) uint32 {
	h := fnv.New32a()
	for t := range s.Tokens {
		h.Write([]byte(s.Word(t)))
		h.Write([]byte{0})
	}
	return h.Sum32()
}
