package redact

import (
	"slices"
	"strings"

	"github.com/tagloom/tagloom/hierarchy"
)

// Prepare does all the work on a field that needs no model.
func (r *Redactor) Prepare(f *Field) {
	const longest, most = 64, 4096 // bytes of a text that is remembered, and how many are
	if f.Role == Prose || len(f.Text) > longest {
		r.prepare(f)
		return
	}
	key := cacheKey{f.Role, f.Text}
	done := r.prepared[key]
	if done == nil { // a table repeats its keys and categories
		if len(r.prepared) == most {
			clear(r.prepared)
		}
		key.text = strings.Clone(f.Text)
		done = new(NewField(f.Role, key.text))
		r.prepare(done)
		r.prepared[key] = done
	}
	f.normal, f.read, f.Found = done.normal, done.read, slices.Clone(done.Found)
}

// A cacheKey is all that the result of Prepare depends on.
type cacheKey struct {
	role Role
	text string
}

func (r *Redactor) prepare(f *Field) {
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
	if f.Role == Name {
		r.findNumbers(f)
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

// findNumbers takes a number of five or six digits in a name for a record number, unless it starts with zeros as a serial number does.
func (r *Redactor) findNumbers(f *Field) {
	words := tokensOf(&f.read)
	for t := range words.spans {
		word, found := words.word(t), r.ofHeading[idLabel]
		if len(word) >= len("12345") && !hasLetter(word) && hasDigit(word) && !strings.HasPrefix(word, "00") && found.hides() {
			f.Found = append(f.Found, finding{t, t + 1, found.Label, recognised, 1})
		}
	}
}
