package redact

import (
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/ruleset"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
	"github.com/tagloom/tagloom/nerlib/rules"
)

// Settings say what a redactor hides, and what it writes.
type Settings struct {
	Labels  *Labels
	Cutting data.Cutting
	Scanner *tagger.Scanner  // which answers in Labels.Hidden, with the user's rules as evidence
	Weigher *lattice.Decoder // gives the model's entities their probabilities; or nil
	Rules   *rules.Rules     // the user's own, or nil
	// IsUsual reports whether a word, in lower case, is usually written so. It is nil for a model that needs no letter case restored.
	IsUsual  func(word string) bool
	Recased  bool    // the model was trained on text in one letter case too
	NeedsPOS bool    // the model can read only prose that comes with parts of speech
	Floor    float64 // see [Floor]
	// OpenDomain marks a model with dozens of tags for any topic. Some tag suits many an ordinary word, above all one in capitals,
	// so a suspicion below the threshold hides nothing, and a finding that has only common words counts for less.
	OpenDomain bool
	// Promised is a threshold that a promised recall needs. It holds for every token, and the default only for words. It is above 1 for none.
	Promised float64

	Propagate  bool
	Numbered   bool
	Key        []byte // for pseudonyms and date shifts
	Pseudonyms bool
	ShiftDates bool
}

// A Redactor finds what to hide. Prepare, Read and its scopes may each run on a goroutine of its own.
type Redactor struct {
	Settings
	scan      tagger.Scan
	anyCase   *ruleset.Set
	ofRule    []finding          // by rule of the user's: its label and source
	ofOwn     []finding          // likewise by recogniser
	ofHeading map[string]finding // likewise by the tag that a heading promises
	date      string             // the label of a date
	headings  headings
	prepared  map[cacheKey]*Field // short fields that are no prose; only Prepare uses it
	tally     tally
}

// New returns a redactor.
func New(s Settings) *Redactor {
	r := &Redactor{Settings: s, scan: s.Scanner.Scans(), prepared: map[cacheKey]*Field{}}
	if s.IsUsual != nil {
		r.IsUsual = func(word string) bool { return IsCommon(word) || s.IsUsual(word) }
	}
	if s.OpenDomain {
		r.Floor = threshold
	}
	r.date, _ = s.Labels.Of(dateLabel)
	r.ofHeading = map[string]finding{}
	for tag := range identifying {
		label, kept := s.Labels.Of(tag)
		if tag == nameLabel {
			label, kept = s.Labels.person()
		}
		r.ofHeading[tag] = finding{Label: label, By: given}
		if kept {
			r.ofHeading[tag] = finding{Label: label, By: protected}
		}
	}
	for _, rule := range recognisers().List() {
		label, kept := s.Labels.Of(rule.Tag)
		f := finding{Label: label, By: recognised, Probability: 1}
		switch {
		case rule.Not: // it only shields its tokens from later recognisers
			f = finding{}
		case kept:
			f.By = protected
		}
		r.ofOwn = append(r.ofOwn, f)
	}
	if s.Rules == nil {
		return r
	}
	r.anyCase = (*ruleset.Set)(s.Rules).InAnyCase()
	for _, rule := range s.Rules.List() {
		label, kept := s.Labels.Of(rule.Tag)
		f := finding{Label: label, By: listed, Probability: 1}
		switch {
		case rule.Not:
			f = finding{Label: rule.Tag, By: forbidden}
		case rule.Tag == hierarchy.Other || kept:
			f.By = protected
		}
		r.ofRule = append(r.ofRule, f)
	}
	return r
}

// Kinds returns the labels of all that the redactor can hide.
func (r *Redactor) Kinds() []string {
	unsupervised := r.Scanner.Unpredicted()
	kinds := slices.DeleteFunc(r.Labels.Hidden.Labels(), func(label string) bool { return slices.Contains(unsupervised, label) })
	for _, f := range slices.Concat(r.ofRule, r.ofOwn) {
		if f.Label != "" && f.hides() && !slices.Contains(kinds, f.Label) {
			kinds = append(kinds, f.Label)
		}
	}
	return kinds
}
