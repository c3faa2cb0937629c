package nerlib

import (
	"context"
	"math"

	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/gold"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// Calibration says how often a model is right, by the probability that it gives.
type Calibration struct {
	About
	// Reliability is that of the predicted entities, under strict matching.
	Reliability
	// Tokens is that of the marginals: of every label but Other at every token,
	// where it is at least 0.01. The countless lower ones would hide all error.
	Tokens Reliability `json:"tokens"`
}

// Reliability sorts probabilities into ten bins of equal width.
type Reliability struct {
	Count int `json:"count"`
	// ECE, the expected calibration error, is the distance between a bin's
	// probability and its accuracy, averaged with the counts as weights.
	ECE  float64 `json:"ece"`
	Bins []Bin   `json:"bins"`
}

// A Bin holds the probabilities in [From, To); the last also holds 1.
type Bin struct {
	From        float64 `json:"from"`
	To          float64 `json:"to"`
	Count       int     `json:"count"`
	Correct     int     `json:"correct"`
	Probability float64 `json:"probability"` // their mean; 0 in an empty bin
	Accuracy    float64 `json:"accuracy"`    // the share that is correct; likewise
}

func newReliability() (r Reliability) {
	const bins = 10
	for i := range bins {
		r.Bins = append(r.Bins, Bin{From: float64(i) / bins, To: float64(i+1) / bins})
	}
	return r
}

func (r *Reliability) add(p float64, correct bool) {
	b := &r.Bins[min(int(p*float64(len(r.Bins))), len(r.Bins)-1)]
	r.Count, b.Count = r.Count+1, b.Count+1
	if correct {
		b.Correct++
	}
	b.Probability += (p - b.Probability) / float64(b.Count)
	b.Accuracy = float64(b.Correct) / float64(b.Count)
}

func (r *Reliability) finish() {
	for _, b := range r.Bins {
		r.ECE += math.Abs(b.Probability-b.Accuracy) * float64(b.Count) / float64(max(r.Count, 1))
	}
}

// Calibration checks the probabilities of [Model.Tag] and [Model.Marginals] on the
// corpus's test split, or the split that is selected.
func (m *Model) Calibration(ctx context.Context, c *data.Corpus, opts Options) (*Calibration, error) {
	const leastMarginal = 0.01
	v, err := m.view("measuring calibration", tagging(message.Exact, message.Calibrated), opts, c)
	if err != nil {
		return nil, err
	}
	result := &Calibration{About: about(v), Reliability: newReliability(), Tokens: newReliability()}
	err = v.Scanner().Scan(ctx, v.Gold.Documents, nil, func(r *lattice.Prediction) {
		if len(r.Sentence.Partial) > 0 { // only the right guesses would be known
			return
		}
		weighed := r.By(v.Weigher)
		weighed.Weigh(v.Weigher)
		for i, span := range r.Spans {
			result.add(weighed.Probabilities[i], r.IsGold(span))
		}
		for t, right := range gold.TokenLabels(len(r.Sentence.Tokens), r.Sentence.Spans) {
			for label, p := range weighed.Marginals(r.Speaker(t))[t] {
				if label != 0 && p >= leastMarginal {
					result.Tokens.add(p, r.Labels[label] == right)
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	result.finish()
	result.Tokens.finish()
	return result, nil
}
