package redact

import (
	"context"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// An input is a document for the model, and the field that its findings go to.
type input struct {
	field  *Field
	starts []int // by sentence: its first token among the field's
	by     source
}

// Read runs the model on prepared fields, and resolves the overlaps in what is found in each.
func (r *Redactor) Read(ctx context.Context, fields []*Field) error {
	var documents []data.Document
	var inputs []input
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
		documents, inputs = append(documents, f.read), append(inputs, input{f, startsOf(&f.read), decoded})
		if recased, starts := r.restoreCase(f); len(starts) > 0 {
			documents, inputs = append(documents, recased), append(inputs, input{f, starts, restored})
		}
	}
	if err := r.run(ctx, documents, inputs); err != nil {
		return err
	}
	for _, f := range fields {
		if original := same[f]; original != nil {
			f.Found, f.Doubts, f.inner = original.Found, original.Doubts, original.inner
		} else {
			r.resolve(f)
		}
		f.finish()
	}
	return nil
}

func (r *Redactor) needsModel(f *Field) bool {
	switch {
	case f.Role == Prose:
		return f.Tokens() > 0
	case r.NeedsPOS, f.Role == Value || f.Role == Code || !hasLetter(f.Text):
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
func (r *Redactor) run(ctx context.Context, documents []data.Document, inputs []input) error {
	sentences := 0
	for i := range documents {
		sentences += len(documents[i].Sentences)
	}
	found, next := make([][]finding, sentences), 0 // next: a sentence of inputs[0]
	return r.scan(ctx, documents, func(s *lattice.Prediction) { found[s.Number] = r.findingsOf(s) }, func(s *lattice.Prediction) {
		if next == len(inputs[0].starts) {
			inputs, next = inputs[1:], 0
		}
		to := inputs[0]
		for _, f := range found[s.Number] {
			f, counts := r.filterByCase(s.Sentence, f, to.by)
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
func (r *Redactor) findingsOf(s *lattice.Prediction) (found []finding) {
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
		if doubt.Label > 0 && (doubt.Probability >= min(r.Promised, leastDoubt) || standsOut(s.Sentence, t)) {
			found = append(found, finding{t, t + 1, s.Labels[doubt.Label], suspected, doubt.Probability})
		}
	}
	return found
}
