package redact

import (
	"slices"
	"strings"
)

// A Scope is one document or one row. What is found anywhere in it is hidden everywhere in it, under one placeholder.
type Scope struct {
	*Redactor
	// Dates says how the file writes its days and months, if they are to be shifted.
	Dates DateOrder

	known   known
	inRow   map[int]*known // short values, such as an age, by row
	numbers map[string]placeholder
	counts  map[string]int // of the numbers, by label
}

// NewScope returns a scope in which nothing is found yet.
func (r *Redactor) NewScope(dates DateOrder) *Scope { return &Scope{Redactor: r, Dates: dates} }

// Collect notes what was found in a field. All of a scope's fields must be collected before the first is redacted.
func (s *Scope) Collect(f *Field) {
	if len(f.Found) == 0 {
		return
	}
	words := tokensOf(&f.Document)
	for _, found := range slices.Concat(f.Found, f.inner) {
		alone := found.End == found.Start+1
		switch {
		case !found.hides(), found.By == suspected, !s.Propagate && found.By != given:
		case alone && found.By == restored && !s.Labels.people[found.Label] && classOf(words.word(found.Start)) != uncommon:
		case f.Role == Name && found.By != recognised && alone: // the model's prediction for a lone word is too weak to propagate
		case found.By == given && alone && !isDistinctive(words.word(found.Start)):
			if s.inRow == nil {
				s.inRow = map[int]*known{}
			}
			if s.inRow[f.Row] == nil {
				s.inRow[f.Row] = &known{}
			}
			s.inRow[f.Row].record(words, found, false)
		default:
			s.known.record(words, found, s.Labels.people[found.Label])
		}
	}
}

// Hide returns the edits that redact a field, in order, and counts them. None touches a tab or a line break.
// where names the field in a review, and must itself be safe to show.
func (s *Scope) Hide(f *Field, where string) []Edit {
	edits := s.edits(f, s.tally.count)
	if len(f.Doubts) > 0 {
		s.tally.review(f, tokensOf(&f.Document), edits, where)
	}
	return edits
}

// HideName returns the redacted text of a field that only names a document, and so is not counted among its entities.
func (s *Scope) HideName(f *Field) string { return Apply(f.Text, s.edits(f, func(string, bool) {})) }

func (s *Scope) edits(f *Field, count func(label string, isShifted bool)) (edits []Edit) {
	if len(f.Found) == 0 && s.known.next == nil && s.inRow == nil {
		return nil
	}
	words := tokensOf(&f.Document)
	for _, found := range s.propagate(f, words) {
		if !found.hides() {
			continue
		}
		label, replacements, isShifted := s.replace(f, words.phrase(found.Start, found.End), found)
		count(label, isShifted)
		for start, t := found.Start, found.Start+1; t <= found.End; t++ {
			if t < found.End && !strings.ContainsAny(words.gap(t), lineAndTab) {
				continue
			}
			edits = append(edits, Edit{words.spans[start].Start, words.spans[t-1].End, replacements[0], label, found.Probability})
			start, replacements = t, replacements[min(1, len(replacements)-1):]
		}
	}
	return edits
}

// propagate returns a field's findings, with the occurrences of the scope's added.
func (s *Scope) propagate(f *Field, words tokens) []finding {
	c := newCoverage(len(words.spans))
	for _, found := range f.Found {
		c.assign(found, never)
	}
	add := func(found finding) {
		if (f.Role == Heading || f.Role == Code) && found.End == found.Start+1 && classOf(words.word(found.Start)) != uncommon {
			return
		}
		c.assign(found, func(old finding) bool {
			if old.By == forbidden {
				return !s.Labels.under(found.Label, old.Label)
			}
			return old.By == suspected || old.hides() && old.By != recognised && found.contains(old)
		})
	}
	if s.known.next != nil || s.inRow[f.Row] != nil {
		keys := make([]string, len(words.spans))
		for t := range keys {
			keys[t] = keyOf(words.word(t))
		}
		s.known.find(words, keys, add)
		if own := s.inRow[f.Row]; own != nil && f.Role == Prose {
			own.find(words, keys, func(found finding) {
				if len(words.word(found.Start)) > 1 && !isQuantity(words, found.Start) { // one digit gives no one away
					add(found)
				}
			})
		}
		if f.Role != Prose {
			s.known.findInside(keys, add)
		}
	}
	return c.result(true)
}
