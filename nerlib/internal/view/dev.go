package view

import (
	"fmt"
	"math"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/calibrate"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/model"
)

// devRecord returns what a model keeps of its dev data, for a purpose, and warns of what it was made on. scored may be nil.
func devRecord(m *model.Model, purpose string, scored *data.Corpus) (_ *calibrate.Record, w Warnings, _ error) {
	if m.Dev == nil {
		why := "it was stored without them"
		switch {
		case m.Info.Unfinished:
			why = "its training was stopped"
		case m.Info.Kind == model.MaxEnt:
			why = "MaxEnt reads none"
		case m.Info.Kind == model.Imported:
			why = "it was imported"
		}
		err := message.Errorf("%s needs figures from dev data, and %s has none: %s", purpose, m.Name(), why)
		return nil, nil, err.Advise("name a corpus with %s", message.Dev)
	}
	for _, c := range m.Dev.Corpora {
		if c.Seen {
			w = w.And("%s comes from %s, most of which %s trained on, so it will not hold for new text", purpose, c.Name, m.Name())
		} else if scored != nil && scored.String() == c.Name {
			w = w.And("%s comes from %s, the very text that is scored, so the result is optimistic", purpose, c.Name)
		}
	}
	return m.Dev, w, nil
}

// temperatureOf returns the one that scales the probabilities which the options ask for, or 0 if none does.
func temperatureOf(m *model.Model, opts Options) (float64, Warnings, error) {
	needed := opts.Calibrated || opts.BackOff > 0
	if opts.Exact || !needed && (!opts.Probabilities || m.Dev == nil || m.Dev.Temperature == 0) {
		return 0, nil, nil
	}
	dev, w, err := devRecord(m, "the temperature", opts.Gold)
	switch {
	case err != nil && opts.BackOff > 0:
		return 0, w.And("backing off goes by unscaled probabilities, which may be too sure: %v", err), nil
	case err != nil:
		return 0, nil, err
	case dev.Temperature == 0:
		w = w.And("the probabilities are not scaled: a temperature needs %d right and %[1]d wrong entities on dev data, and %s has fewer",
			calibrate.FewestToFit, m.Name())
	}
	return dev.Temperature, w, nil
}

// A Threshold is what a promised recall comes to on a model's dev data.
type Threshold struct {
	Recall float64 `json:"recall"` // as asked for
	// Marginal is the probability of being in an entity from which a token is redacted.
	Marginal float64 `json:"marginal"`
	// Corpus is the dev corpus that needs the lowest one, and Tokens its entity tokens.
	Corpus string `json:"corpus"`
	Tokens int    `json:"tokens"`
	// Bound is a lower confidence bound of its recall, on the hardest dev corpus.
	// It is below Recall where the dev data is too small.
	Bound float64 `json:"bound"`
}

// thresholdOf returns the highest that promises a redaction's recall on every dev corpus, or nil if it promises none.
func thresholdOf(m *model.Model, d *lattice.Decoder, r *Redaction) (lowest *Threshold, _ Warnings, _ error) {
	if r == nil || r.Recall == 0 {
		return nil, nil, nil
	}
	if !(r.Recall > 0 && r.Recall <= 1) {
		return nil, nil, fmt.Errorf("a recall is a share above 0 and at most 1, such as 0.99, not %g", r.Recall)
	}
	if m.Info.InnerLayers > 0 && slices.Contains(d.Narrow().PerHead[0].Reader.Labels[1:], 0) {
		const inner = "%s measures its recall on outermost entities, so it can promise none for those inside an entity that is kept"
		return nil, nil, message.Errorf(inner, m.Name()).Advise("leave out %s, or keep none of its tags", message.Recall)
	}
	dev, w, err := devRecord(m, thresholdPurpose, nil)
	if err != nil {
		return nil, nil, err
	}
	weakest := 1.0 // of the bounds
	for _, c := range dev.Corpora {
		known := c.Suspicions(d.Narrow())
		if len(known) == 0 {
			continue
		}
		marginal, bound := calibrate.Threshold(known, r.Recall)
		if bound < r.Recall {
			w = w.And("%s is too small to support a recall of %g: its %d entity tokens promise at most %g, "+
				"so the threshold is that which hides them all", c.Name, r.Recall, len(known), math.Floor(1e4*bound)/1e4)
		}
		if lowest == nil || marginal < lowest.Marginal {
			lowest = &Threshold{Recall: r.Recall, Marginal: marginal, Corpus: c.Name, Tokens: len(known)}
		}
		weakest = min(weakest, bound)
	}
	if lowest == nil {
		err := message.Errorf("the dev data of %s has no entity of the tag-set %s, so it shows no threshold", m.Name(), d.Wanted.Name())
		return nil, nil, err.Advise("name a corpus that has some with %s", message.Dev)
	}
	lowest.Bound = weakest
	if m.Info.Synthetic && !m.RealDev {
		w = w.And("the recall of %g was measured on %s, which is generated text, and real text will get less; "+
			"name a labelled sample of your own text with %s", r.Recall, lowest.Corpus, message.Dev)
	}
	if lowest.Marginal == 0 {
		w = w.And("every token is hidden: %s gives no chance at all to too many entity tokens of %s", m.Name(), lowest.Corpus)
	}
	return lowest, w, nil
}

const thresholdPurpose = "the threshold for a recall"
