// Package view is a model together with the way in which it should answer: in which hierarchy and tag-set,
// under which rules, and with which probabilities.
//
// [New] checks all of that once. A [View] does not change afterwards, and each question takes a scanner of its own from it.
package view

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/dataset"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/gold"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/model"
	"github.com/tagloom/tagloom/nerlib/internal/redact"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
	"github.com/tagloom/tagloom/nerlib/rules"
)

// Options say how to answer. Package nerlib's Options describe the fields that it has too.
type Options struct {
	TagSet      string
	Like        *data.Corpus
	Hierarchy   *hierarchy.Hierarchy
	Rules       *rules.Rules
	BackOff     float64
	Consolidate lattice.Consolidation
	Summed      *bool // nil leaves the decoding to the model
	Precision   model.Precision
	Threads     int

	Probabilities     bool // the question gives some
	Exact, Calibrated bool

	Gold      *data.Corpus // to score on, or nil for plain text
	Redaction *Redaction   // or nil
}

// A View is a model as it answers.
type View struct {
	Model     *model.Model
	Hierarchy *hierarchy.Hierarchy // that it answers in

	*lattice.Decoder                  // reads the model's paths in the wanted tag-set
	Weigher          *lattice.Decoder // the same at the temperature, for probabilities
	Temperature      float64          // 0 if the probabilities are not scaled

	Gold      *Gold      // or nil
	Threshold *Threshold // of a redaction that promises a recall, or nil
	Warnings  Warnings

	scope     scope
	options   Options
	rules     *ruleEvidence  // or nil
	redaction *redact.Labels // or nil
}

// Warnings are what the reader of an answer should know about it.
type Warnings []message.Text

// And returns the warnings with one more. It takes the arguments of [message.Textf].
func (w Warnings) And(format string, args ...any) Warnings {
	return append(slices.Clip(w), message.Textf(format, args...))
}

// New checks that a model can answer as the options ask.
func New(m *model.Model, opts Options) (*View, error) {
	opts.Threads = cmp.Or(opts.Threads, runtime.GOMAXPROCS(0))
	if err := opts.check(); err != nil {
		return nil, err
	}
	s, err := newScope(m, opts.Hierarchy, opts.Rules)
	if err != nil {
		return nil, err
	}
	if opts.Gold != nil {
		if opts.Gold, err = gold.Split(dataset.Coarse(opts.Gold, s.Hierarchy), data.Test); err != nil {
			return nil, err
		}
	}
	decoder, redaction, err := s.decoder(opts)
	if err != nil {
		return nil, err
	}
	if like := cmp.Or(opts.Gold, opts.Like); like != nil && m.Info.InnerLayers > 0 && gold.IsFlat(like) {
		decoder = decoder.Outermost()
	}
	evidence, ofRules, err := s.evidenceOf(opts.Rules, decoder)
	if err != nil {
		return nil, err
	}
	labels, ofGold, err := s.goldOf(opts.Gold, decoder)
	if err != nil {
		return nil, err
	}
	temperature, ofDev, err := temperatureOf(m, opts)
	if err != nil {
		return nil, err
	}
	threshold, ofThreshold, err := thresholdOf(m, decoder, opts.Redaction)
	if err != nil {
		return nil, err
	}
	warnings := slices.Concat(ofRules, warnOfModel(m, decoder), ofGold, ofDev, ofThreshold)
	if opts.BackOff > 0 {
		by := lattice.BackOff{Least: opts.BackOff, Score: labels != nil, Keep: redaction != nil}
		decoder = decoder.BackingOff(by, s.Hierarchy, cmp.Or(temperature, 1))
	}
	return &View{
		Model: m, Hierarchy: s.Hierarchy, Decoder: decoder, Weigher: decoder.Tempered(cmp.Or(temperature, 1)), Temperature: temperature,
		Gold: labels, Threshold: threshold, Warnings: warnings, scope: s, options: opts, rules: evidence, redaction: redaction,
	}, nil
}

func (o Options) check() error {
	switch {
	case o.Exact && o.Calibrated:
		return errors.New("probabilities cannot be both exact and calibrated; ask for one")
	case !(o.BackOff >= 0 && o.BackOff <= 1):
		return message.Errorf("%s is a probability above 0 and at most 1, such as 0.9, not %g", message.BackOff, o.BackOff)
	}
	return cmp.Or(tagger.CheckThreads(o.Threads), o.Precision.Check())
}

func warnOfModel(m *model.Model, d *lattice.Decoder) (w Warnings) {
	if labels := d.Unpredicted(); len(labels) > 0 {
		w = w.And("%s cannot predict %s: none of its training corpora marks that", m.Name(), strings.Join(labels, ", "))
	}
	if m.Info.Unfinished {
		w = w.And("%s is unfinished: its training was stopped", m.Name())
	}
	return w
}

// Scanner returns one that reads text as the view says. A pretrained encoder caches the states of gold text alone.
func (v *View) Scanner() *tagger.Scanner { return v.ScannerGiven(nil) }

// ScannerGiven is Scanner for text of which some evidence is known. That overrules the rules.
func (v *View) ScannerGiven(known Known) *tagger.Scanner {
	s := v.Model.Scanner(v.Decoder, v.options.Threads)
	s.Precision, s.Keep = cmp.Or(v.options.Precision, v.Model.Info.Precision).For(v.Model.Info.Encoder).Resolve(), v.Gold != nil
	switch {
	case v.rules != nil:
		matches := &ruleMatches{ruleEvidence: v.rules, known: known}
		s.Begin, s.Evidence = matches.find, matches.evidence
	case len(known) > 0:
		s.Evidence = func(r *lattice.Prediction) []lattice.Evidence { return known[r.Sentence] }
	}
	return s
}

// Tokenize returns a document as the model reads it, with sentences of its own and no labels.
func (v *View) Tokenize(d data.Document) data.Document {
	return v.Model.Info.Cutting.Recut(gold.Strip(d))
}
