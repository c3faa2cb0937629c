package redact

import (
	"context"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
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
	IsUsual func(word string) bool
	Recased bool // the model was trained on text in one letter case too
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
	anyCase   *rules.Rules
	ofRule    []finding          // by rule of the user's: its label and source
	ofOwn     []finding          // likewise by recogniser
	ofHeading map[string]finding // likewise by the tag that a heading promises
	date      string             // the label of a date
	headings  headings
	tally     tally
}

// New returns a redactor.
func New(s Settings) *Redactor {
	r := &Redactor{Settings: s, scan: s.Scanner.Scans()}
	if s.IsUsual != nil {
		r.IsUsual = func(word string) bool { return IsCommon(word) || s.IsUsual(word) }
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
	r.anyCase = s.Rules.InAnyCase()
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

// Prepare does all the work on a field that needs no model.
func (r *Redactor) Prepare(f *Field) {
	f.normalize(r.Cutting)
	previous := -1 // the rule of the last match
	for _, m := range recognisers().Match(&f.read) {
		found, last := r.ofOwn[m.Rule], len(f.Found)-1
		switch {
		case found.Label == "":
		case last >= 0 && f.Found[last].End == m.Start && found.Label == f.Found[last].Label && m.Rule != previous && found.Label != r.date:
			f.Found[last].End = m.End // a looser recogniser has taken the rest of one identifier
		default:
			found.Start, found.End = m.Start, m.End
			f.Found = append(f.Found, found)
		}
		previous = m.Rule
	}
	if r.anyCase == nil {
		return
	}
	words, asWritten := tokensOf(&f.read), r.Rules.List()
	for _, m := range r.anyCase.Match(&f.read) {
		found, rule, phrase := r.ofRule[m.Rule], asWritten[m.Rule], words.phrase(m.Start, m.End)
		if found.By == listed && rule.Words > 0 && !rule.IgnoreCase && isLowerCase(phrase) && classOf(phrase) != uncommon {
			continue // "Will" does not hide "will"; a list that has "will" itself does so as the model's evidence
		}
		if found.By == protected && rule.Tag != hierarchy.Other && !rule.IgnoreCase && rule.Words > 0 {
			continue // a kept tag's list shows only its words as they are written, which the model's evidence does too
		}
		found.Start, found.End = m.Start, m.End
		f.Found = append(f.Found, found)
	}
}

// A reading is a document for the model, and the field that its findings go to.
type reading struct {
	field  *Field
	starts []int // by sentence: its first token among the field's
	by     source
}

// Read runs the model on prepared fields, and settles what is found in each.
func (r *Redactor) Read(ctx context.Context, fields []*Field) error {
	var documents []data.Document
	var readings []reading
	type kind struct {
		role         Role
		column, text string
	}
	first, same := map[kind]*Field{}, map[*Field]*Field{} // a table repeats its keys and categories, which are read once
	for _, f := range fields {
		if f.Role != Prose && f.Role != Value {
			k := kind{f.Role, f.Column, f.Text}
			if first[k] != nil {
				same[f] = first[k]
				continue
			}
			first[k] = f
		}
		if !r.needsModel(f) {
			continue
		}
		documents, readings = append(documents, f.read), append(readings, reading{f, startsOf(&f.read), decoded})
		if recased, starts := r.restoreCase(f); len(starts) > 0 {
			documents, readings = append(documents, recased), append(readings, reading{f, starts, restored})
		}
	}
	if err := r.run(ctx, documents, readings); err != nil {
		return err
	}
	for _, f := range fields {
		if original := same[f]; original != nil {
			f.Found, f.Doubts = original.Found, original.Doubts
		} else {
			r.settle(f)
		}
		f.finish()
	}
	return nil
}

func (r *Redactor) needsModel(f *Field) bool {
	switch {
	case f.Role == Prose:
		return f.Tokens() > 0
	case f.Role == Value || f.Role == Code || !hasLetter(f.Text):
		return false
	}
	words, candidates := tokensOf(&f.read), 0
	for t := range words.spans {
		if mayBeName(words.word(t)) {
			candidates++
		}
	}
	if f.Role == Heading || f.Role == Cell && r.headings.of(f.Column).ordinary {
		return candidates > 1 || f.Role == Cell && isSentence(words)
	}
	return candidates > 0
}

func startsOf(d *data.Document) []int {
	starts, at := make([]int, len(d.Sentences)), 0
	for i := range d.Sentences {
		starts[i], at = at, at+len(d.Sentences[i].Tokens)
	}
	return starts
}

// run adds the model's findings to the fields.
func (r *Redactor) run(ctx context.Context, documents []data.Document, readings []reading) error {
	sentences := 0
	for i := range documents {
		sentences += len(documents[i].Sentences)
	}
	found, next := make([][]finding, sentences), 0 // next: a sentence of readings[0]
	return r.scan(ctx, documents, func(s *lattice.Reading) { found[s.Number] = r.findingsOf(s) }, func(s *lattice.Reading) {
		if next == len(readings[0].starts) {
			readings, next = readings[1:], 0
		}
		to := readings[0]
		for _, f := range found[s.Number] {
			f, counts := r.believed(s.Sentence, f, to.by)
			if !counts {
				continue
			}
			f.Start, f.End = f.Start+to.starts[next], f.End+to.starts[next]
			if f.By == decoded {
				f.By = to.by
			}
			to.field.Found = append(to.field.Found, f)
		}
		found[s.Number], next = nil, next+1
	})
}

// findingsOf returns the entities of a sentence, and each other token that the model has some doubt of.
func (r *Redactor) findingsOf(s *lattice.Reading) (found []finding) {
	if r.Weigher != nil {
		s.WeighQuickly(r.Weigher)
	}
	suspicions := s.Suspicions()
	for i, span := range s.Spans {
		f := finding{Start: span.Start, End: span.End, Label: s.Name(span.Label), By: decoded}
		if r.Weigher != nil {
			f.Probability = s.Probabilities[i]
		}
		found = append(found, f)
		clear(suspicions[span.Start:span.End])
	}
	for t, doubt := range suspicions {
		if doubt.Label > 0 && doubt.Probability >= min(r.Promised, leastDoubt) {
			found = append(found, finding{t, t + 1, s.Labels[doubt.Label], suspected, doubt.Probability})
		}
	}
	return found
}

// Kinds returns the labels of all that the redactor can hide.
func (r *Redactor) Kinds() []string {
	untaught := r.Scanner.Untaught()
	kinds := slices.DeleteFunc(r.Labels.Hidden.Labels(), func(label string) bool { return slices.Contains(untaught, label) })
	for _, f := range slices.Concat(r.ofRule, r.ofOwn) {
		if f.Label != "" && f.hides() && !slices.Contains(kinds, f.Label) {
			kinds = append(kinds, f.Label)
		}
	}
	return kinds
}
