package layout

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/count"
	"github.com/tagloom/tagloom/nerlib"
)

// Redaction lays out a redacted text.
func Redaction(r *nerlib.Redaction) Page {
	page := markedText(r.Text, r.Entities, func(_ int, run *Run) { run.Style = Plain })
	return framed(r.About, append(page, RedactionNotes(&r.RedactionSummary, r.Threshold)...)...)
}

// RedactionNotes says what a redaction has done, what it promises, and what it does not. The summary and the threshold may be nil.
func RedactionNotes(s *nerlib.RedactionSummary, t *nerlib.Threshold) (page Page) {
	if s != nil {
		page = summaryNotes(s)
	}
	if t != nil {
		const note = "A token is hidden from a probability of %.3g. On the %s of %s, that gives a recall of at least %g. " +
			"The figure holds only for text like that corpus, and says nothing of text of another kind."
		page = append(page, notef(note, t.Marginal, counted(t.Tokens, "entity token", "entity tokens"), t.Corpus, math.Floor(1e4*t.Bound)/1e4))
	}
	return append(page, Note("No model makes a text safe to release: have a person read it."))
}

func summaryNotes(s *nerlib.RedactionSummary) (page Page) {
	listed := func(counts map[string]int) string {
		var all []string
		for _, name := range count.Ranked(counts) {
			all = append(all, name+" "+number(counts[name]))
		}
		return strings.Join(all, ", ")
	}
	none := strings.Join(slices.DeleteFunc(slices.Clone(s.Kinds), func(kind string) bool { return s.Counts[kind] > 0 }), ", ")
	switch {
	case len(s.Counts) == 0:
		page = Page{notef("Nothing was hidden. It looked only for %s.", none)}
	case none == "":
		page = Page{notef("Hidden: %s. It looked for no other kind.", listed(s.Counts))}
	default:
		page = Page{notef("Hidden: %s. It also looked for %s, and for no other kind.", listed(s.Counts), none)}
	}
	if s.Shifted > 0 {
		page = append(page, notef("Dates shifted: %s.", number(s.Shifted)))
	}
	if len(s.Passed) > 0 {
		page = append(page, notef("Columns passed without a check: %s.", strings.Join(s.Passed, ", ")))
	}
	if len(s.Removed) > 0 {
		page = append(page, notef("Removed, since they cannot be checked: %s.", listed(s.Removed)))
	}
	if s.Renamed > 0 {
		page = append(page, notef("Files and folders renamed, since their names held an identifier: %s.", number(s.Renamed)))
	}
	return page
}

// RedactionReview lays out the words that a redaction left visible and that are likeliest to be identifiers, for a person to read.
func RedactionReview(s *nerlib.RedactionSummary) Page {
	page := Page{Title("Left visible, and worth a look")}
	if len(s.Doubts) == 0 {
		page = append(page, Text("The model has no doubt of any word that is left. It can be sure and still be wrong."))
		return append(page, RedactionNotes(s, nil)...)
	}
	table := Table{Header: []string{"probability", "word", "may be", "where", "context"}, Numeric: []bool{true}}
	for _, d := range s.Doubts {
		context := nerlib.Excerpt{Before: lineEnds.Replace(d.Before), Text: d.Text, After: lineEnds.Replace(d.After)}
		chance := fmt.Sprintf("%.2f%%", 100*d.Probability)
		if chance == "0.00%" {
			chance = "under 0.01%"
		}
		table.Add(plain(chance), strong(d.Text), tag(d.Label), faint(d.Where), inContext(context))
	}
	page = append(page, Text("These words are still in the output. Each is listed once, where the model finds it likeliest "+
		"to be an identifier. To hide one, add it to a file of rules and redact again. Keep this page "+
		"as private as the original text."), table)
	return append(page, RedactionNotes(s, nil)...)
}

// RedactionScores lays out what redaction hides and leaves of a corpus, a tag a row.
func RedactionScores(r *nerlib.RedactionReport) Page {
	table := newTable(1, "tag", "recall", "tokens", "left", "entities", "exposed")
	add := func(name Line, e nerlib.Exposure, style func(string) Line) {
		recall := float64(e.EntityTokens-e.Left) / float64(max(e.EntityTokens, 1))
		table.Add(name, style(fmt.Sprintf("%.2f", 100*recall)),
			style(number(e.EntityTokens)), style(number(e.Left)), style(number(e.Entities)), style(number(e.Exposed)))
	}
	tokens := map[string]int{}
	for label, e := range r.Tags {
		tokens[label] = e.EntityTokens
	}
	for _, label := range count.Ranked(tokens) {
		add(tag(label), r.Tags[label], plain)
	}
	add(strong("all"), r.Exposure, strong)
	page := Page{Title("Redaction by " + heading(r.About)), table,
		Text("It hides %s of %s, with a precision of %.2f.", number(r.Predicted), counted(r.Tokens, "token", "tokens"), 100*r.Precision),
		Text("Nothing is exposed in %s of %s: %s%%.", number(r.Clean), counted(r.Documents, "document", "documents"), percent(r.CleanShare))}
	page = append(append(page, exposed(r.Missed)...), Note("An entity is exposed if any of its tokens is left."))
	return framed(r.About, append(page, RedactionNotes(nil, r.Threshold)...)...)
}

// exposed lays out the first few exposed entities of each tag.
func exposed(missed []nerlib.Missed) Page {
	const ofEachTag, most = 3, 30
	table, shown := Table{Header: []string{"tag", "document", "context", "left"}}, map[string]int{}
	for _, m := range missed {
		shown[m.Label]++
		if len(table.Rows) == most || shown[m.Label] > ofEachTag && len(missed) > most {
			continue
		}
		context := nerlib.Excerpt{Before: lineEnds.Replace(m.Before), Text: lineEnds.Replace(m.Text), After: lineEnds.Replace(m.After)}
		left := faint("all")
		if strings.Join(m.Left, "") != strings.Join(strings.Fields(m.Text), "") {
			left = plain(strings.Join(m.Left, " "))
		}
		table.Add(tag(m.Label), faint(cmp.Or(m.ID, fmt.Sprint(m.Document))), inContext(context), left)
	}
	if len(missed) == 0 {
		return nil
	}
	page := Page{Title("Exposed, the tag with the lowest recall first"), table}
	if len(table.Rows) < len(missed) {
		page = append(page, notef("%d of %s, at most %d of a tag; the JSON has them all.", len(table.Rows), number(len(missed)), ofEachTag))
	}
	return page
}

var lineEnds = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ")
