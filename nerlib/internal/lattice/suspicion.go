package lattice

import "github.com/tagloom/tagloom/nerlib/internal/fastcrf"

// A Suspicion is the probability that a token is in an entity, with its likeliest label if it is.
type Suspicion struct {
	Probability float64
	Label       int
}

// Suspicions returns that of each token. Among several heads or depths, it is that of the most suspicious.
func (r *Prediction) Suspicions() []Suspicion {
	all := r.suspected
	r.suspected = nil
	if all == nil {
		all = make([]Suspicion, len(r.Sentence.Tokens))
		for k, view := range r.PerHead {
			raise := r.raising(all, k)
			if fastcrf.Marginals(r.Heads[k].Emissions, view.Transitions, raise) {
				continue
			}
			for t, byForm := range r.Distribution(k).Marginals() {
				raise(t, byForm)
			}
		}
	}
	r.suspectInner(all)
	return all
}

// Suspect does the work of [Prediction.Suspicions] before Decode, and changes no result. Where under half a token is expected
// to be in an entity, the path with no entity has most of the probability, so Decode need not search for it.
func (r *Prediction) Suspect() {
	h := &r.Heads[0]
	if len(r.Heads) > 1 || h.Path != nil {
		return
	}
	all, expected := make([]Suspicion, len(r.Sentence.Tokens)), 0.0
	raise := r.raising(all, 0)
	visit := func(t int, byForm []float64) {
		raise(t, byForm)
		expected += 1 - byForm[0]
	}
	if !fastcrf.Marginals(h.Emissions, r.PerHead[0].Transitions, visit) {
		return
	}
	r.suspected = all
	const underHalf = 0.45 // with room for rounding
	if expected < underHalf {
		h.Path = make([]int, len(all))
	}
}

// raising returns a function that raises the suspicion of a token to what the marginals of head k's forms give it.
func (r *Prediction) raising(all []Suspicion, k int) func(t int, byForm []float64) {
	byLabel, labels := make([]float64, len(r.Labels)), r.PerHead[k].Reader.Labels
	return func(t int, byForm []float64) {
		clear(byLabel)
		for form, p := range byForm {
			byLabel[labels[form]] += p
		}
		s, most := Suspicion{}, -1.0
		for i, p := range byLabel[1:] { // 1 less Other's would lose the small ones to rounding
			s.Probability += p
			if p > most {
				s.Label, most = i+1, p
			}
		}
		if k == 0 || s.Probability > all[t].Probability {
			all[t] = s
		}
	}
}
