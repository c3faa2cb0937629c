package nerlib

import (
	"math/rand/v2"
	"slices"

	"github.com/tagloom/tagloom/nerlib/crf"
)

// A Consolidation settles a collision: a token for which the heads of Indep or
// MTL vote for different labels. Other is no vote.
type Consolidation string

// The consolidations of section 3.1 of the paper.
const (
	ByRandom   Consolidation = "random"   // any of the labels, by a hash of the seed, the sentence and the position
	BySequence Consolidation = "sequence" // that of the head whose best path is likeliest
	ByMarginal Consolidation = "marginal" // that of the head whose own tag has the highest marginal
)

// Consolidations returns the ways to settle a collision.
func Consolidations() []Consolidation { return []Consolidation{ByRandom, BySequence, ByMarginal} }

// vote returns head k's label for token t.
func (r *reading) vote(k, t int) int { return r.decoder.heads[k].reader.Labels[r.heads[k].path[t]] }

// confidence returns the marginal of the tag behind head k's vote. It is not summed
// over the tags that share the vote's label: that would let a head that cannot
// choose between two of them outvote one that knows.
func (r *reading) confidence(k, t int) float64 {
	return r.ownMarginals(k)[t][stateOf(r.heads[k].path[t])]
}

// logProbability returns that of head k's best path, or under Summed, of all the paths with its reading.
func (r *reading) logProbability(k int) float64 {
	switch h := &r.heads[k]; {
	case h.logProbability != nil:
	case r.decoding == Summed:
		h.logProbability = new(r.distribution(k).LogReadingProbability(r.decoder.heads[k].reader, h.spans))
	default:
		h.logProbability = new(r.distribution(k).LogProbability(h.path))
	}
	return *r.heads[k].logProbability
}

// ballot returns the distinct votes for token t.
func (r *reading) ballot(t int) (labels []int) {
	for k := range r.heads {
		if label := r.vote(k, t); label != 0 && !slices.Contains(labels, label) {
			labels = append(labels, label)
		}
	}
	return labels
}

// winner returns the head that decides token t, or -1 if none votes.
func (r *reading) winner(t int, by Consolidation) int {
	ballot := r.ballot(t)
	if by == ByRandom && len(ballot) > 1 {
		chance := rand.New(rand.NewPCG(uint64(r.model.info.Settings.Seed), uint64(sentenceHash(r.sentence))<<32|uint64(t)))
		ballot = []int{ballot[chance.IntN(len(ballot))]}
	}
	strength := func(k int) float64 {
		switch by {
		case BySequence:
			return r.logProbability(k)
		case ByMarginal:
			return r.confidence(k, t)
		}
		return 0
	}
	best := -1
	for k := range r.heads {
		if slices.Contains(ballot, r.vote(k, t)) && (best < 0 || strength(k) > strength(best)) {
			best = k
		}
	}
	return best
}

// merge makes one reading of several heads'. A span starts where the label
// changes, or where the winning head starts one.
func (r *reading) merge() {
	r.spans = nil
	for t := range r.sentence.Tokens {
		k := r.winner(t, r.consolidate)
		if k < 0 {
			continue
		}
		if len(r.ballot(t)) > 1 {
			r.collisions = append(r.collisions, t)
		}
		_, starts := slices.BinarySearchFunc(r.heads[k].spans, t, func(s crf.Span, t int) int { return s.Start - t })
		if last := len(r.spans) - 1; !starts && last >= 0 && r.spans[last].End == t && r.spans[last].Label == r.vote(k, t) {
			r.spans[last].End++
		} else {
			r.spans = append(r.spans, crf.Span{Start: t, End: t + 1, Label: r.vote(k, t)})
		}
	}
}
