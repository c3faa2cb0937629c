package redact

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tagloom/tagloom/internal/text"
)

// resolve turns all that was found in a field, by whatever means, into findings that do not overlap.
func (r *Redactor) resolve(f *Field) {
	if len(f.Found) == 0 && f.Role != Value {
		return
	}
	words := tokensOf(&f.read)
	all := f.Found[:0]
	for _, found := range f.Found {
		if found := trimmed(f.Role, words, found); found.Start < found.End && r.isCredible(f, words, found) {
			all = append(all, found)
		}
	}
	c := newCoverage(len(words.spans))
	each := func(by source, do func(finding)) {
		for _, found := range all {
			if found.By == by {
				do(found)
			}
		}
	}
	each(decoded, func(found finding) {
		if c.owners[found.Start] != 0 {
			f.inner = append(f.inner, found)
		}
		c.assign(found, never)
	})
	each(restored, func(found finding) { c.assign(found, found.contains) })
	each(recognised, func(found finding) {
		if old := c.at(found.Start); old.End < found.End || old.By != recognised && !r.refines(old.Label, found.Label) {
			c.assign(found, always)
		}
	})
	each(protected, func(found finding) { c.assign(found, always) })
	each(listed, func(found finding) {
		c.assign(found, func(old finding) bool {
			isOther := old.Start >= found.Start && old.End <= found.End && !r.Labels.under(old.Label, found.Label)
			return found.contains(old) || isOther || old.By == recognised || !old.hides()
		})
	})
	each(forbidden, func(found finding) {
		c.assign(found, func(old finding) bool {
			return old.By != decoded && old.hides() && r.Labels.under(old.Label, found.Label)
		})
	})
	f.inner = slices.DeleteFunc(f.inner, func(found finding) bool { return !c.hides(found.Start) })
	f.Doubts = r.addSuspects(c, words, slices.DeleteFunc(all, func(found finding) bool { return found.By != suspected }))
	if f.Role == Value && len(words.spans) > 0 && !isMissing(f.Text) {
		c.assign(finding{End: len(words.spans), Label: f.Label, By: given, Probability: 1}, always)
	}
	f.Found = slices.DeleteFunc(c.result(false), func(found finding) bool { // what a recogniser leaves of an entity may be only a bracket
		return (found.By == decoded || found.By == restored) && !isWord(words.phrase(found.Start, found.End))
	})
}

// refines reports whether the label of a model's entity is to stand for a recogniser's match inside it, as the finer of the two.
func (r *Redactor) refines(label, recognised string) bool {
	if label == r.date || recognised == r.date && r.ShiftDates { // a date to shift must have its own edges
		return label == recognised && !r.ShiftDates
	}
	return !r.Labels.proper[label]
}

// fieldLabels stand before an identifier. A model that has never seen one takes it for a name.
var fieldLabels = text.Set("mrn ssn dob npi nhc id tel fax phone email")

// trimmed takes from the start of what the model found a label such as "MRN",
// and outside prose the marks at its edges, which may be syntax.
func trimmed(role Role, words tokens, found finding) finding {
	if found.By > suspected {
		return found
	}
	for found.Start < found.End && (len(words.word(found.Start)) <= len("phone") && fieldLabels[strings.ToLower(words.word(found.Start))] ||
		role != Prose && !isWord(words.word(found.Start))) {
		found.Start++
	}
	for found.Start < found.End && role != Prose && !isWord(words.word(found.End-1)) {
		found.End--
	}
	return found
}

func (c *coverage) hides(t int) bool { return c.owners[t] != 0 && c.at(t).hides() }

func isWord(token string) bool { return hasLetter(token) || hasDigit(token) }

// isCredible reports whether a finding is likely enough to be right in a field of its role.
func (r *Redactor) isCredible(f *Field, words tokens, found finding) bool {
	isOrdinary := f.Role == Cell && r.headings.of(f.Column).ordinary
	switch {
	case f.Role == Prose, found.By == listed, !found.hides():
		return true
	case found.By == recognised: // a large amount is no record number
		return !isOrdinary || len(words.spans) > 1 || hasLetter(f.Text)
	case found.By == suspected:
		return f.Role == Cell && !isOrdinary && isSentence(words)
	}
	names, capitals := 0, 0
	for t := found.Start; t < found.End; t++ {
		if word := words.word(t); mayBeName(word) {
			names++
			if !isLowerCase(word) && !ordinary[text.Key(word)] {
				capitals++
			}
		}
	}
	isPerson := r.Labels.people[found.Label]
	switch {
	case f.Role == Heading:
		return isPerson && names > 1
	case isOrdinary:
		isTitled := found.Start > 1 && isTitle[strings.ToLower(words.word(found.Start-2))] || // or it may be a disease's eponym
			found.Start > 0 && isTitle[strings.ToLower(words.word(found.Start-1))]
		return isPerson && (names > 1 || names > 0 && isTitled) && isSentence(words)
	case f.Role == Cell && isSentence(words):
		return names > 0 || hasDigit(words.phrase(found.Start, found.End))
	}
	return names > 1 || capitals > 0
}

// isSentence reports whether a cell reads as running text, and not as a category or a name:
// it has several words, and a function word or a stop.
func isSentence(words tokens) bool {
	const fewestWords, surely = 3, 8
	n, linked := 0, false
	for t := range words.spans {
		word := words.word(t)
		if hasLetter(word) {
			n++
		}
		linked = linked || len(word) > 1 && classOf(word) == functionWord || t == len(words.spans)-1 && unicode.Is(unicode.STerm, rune(word[0]))
	}
	return n >= surely || n >= fewestWords && linked
}

var missingValues = text.Set("- -- ? . na n/a nan null none unknown")

// isMissing reports whether a cell only says that it has no value.
func isMissing(value string) bool {
	value = text.Key(strings.TrimSpace(value))
	return value == "" || missingValues[value]
}
