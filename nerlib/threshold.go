package nerlib

import (
	"fmt"
	"math"

	"github.com/tagloom/tagloom/nerlib/internal/calibrate"
)

// A Threshold is what [Options.Recall] comes to on a model's dev data.
type Threshold struct {
	Recall float64 `json:"recall"` // as asked for
	// Marginal is the probability of being in an entity from which a token is hidden.
	Marginal float64 `json:"marginal"`
	// Corpus is the dev corpus that needs the lowest one, and Tokens its entity tokens.
	Corpus string `json:"corpus"`
	Tokens int    `json:"tokens"`
	// Bound is a lower confidence bound of its recall, on the hardest dev corpus.
	// It is below Recall where the dev data is too small.
	Bound float64 `json:"bound"`
}

// threshold returns the highest that promises the recall on every dev corpus, or nil for a recall of 0.
func (q *question) threshold(recall float64) (*Threshold, error) {
	if recall == 0 {
		return nil, nil
	}
	if !(recall > 0 && recall <= 1) {
		return nil, fmt.Errorf("a recall is a share above 0 and at most 1, such as 0.99, not %g", recall)
	}
	dev, err := q.devFor("the threshold for a recall")
	if err != nil {
		return nil, err
	}
	var lowest *Threshold
	for _, c := range dev.Corpora {
		known := c.Suspicions(q.Narrow())
		if len(known) == 0 {
			continue
		}
		marginal, bound := calibrate.Threshold(known, recall)
		if bound < recall {
			q.warn("%s is too small to support a recall of %g: its %d entity tokens promise at most %g, "+
				"so the threshold is that which hides them all", c.Name, recall, len(known), math.Floor(1e4*bound)/1e4)
		}
		if lowest != nil {
			bound = min(bound, lowest.Bound)
			lowest.Bound = bound
		}
		if lowest == nil || marginal < lowest.Marginal {
			lowest = &Threshold{recall, marginal, c.Name, len(known), bound}
		}
	}
	if lowest == nil {
		return nil, fmt.Errorf("the dev data of %s has no entity of the tag-set %s, so it shows no threshold; "+
			"name a corpus that has some with Model.WithDev", q.model.name(), q.Wanted.Name())
	}
	if q.model.info.Synthetic && !q.model.realDev {
		q.warn("the recall of %g was measured on %s, which is generated text, and real text will get less; "+
			"name a labelled sample of your own text with Model.WithDev", recall, lowest.Corpus)
	}
	if lowest.Marginal == 0 {
		q.warn("every token is hidden: %s gives no chance at all to too many entity tokens of %s", q.model.name(), lowest.Corpus)
	}
	return lowest, nil
}
