package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tagloom/tagloom/internal/count"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/page"
)

// Redaction lays out a redacted text.
func Redaction(r *nerlib.Redaction) page.Page {
	out := layout.MarkedText(r.Text, r.Entities, func(_ int, run *page.Run) { run.Style = page.Plain })
	return layout.Framed(r.About, append(out, layout.RedactionNotes(&r.RedactionSummary, r.Threshold)...)...)
}

// RedactionReview lays out the words that a redaction left visible and that are likeliest to be identifiers, for a person to read.
func RedactionReview(s *nerlib.RedactionSummary) page.Page {
	out := page.Page{page.Title("Unredacted words to review")}
	if len(s.Doubts) == 0 {
		out = append(out, layout.Text("The model suspects none of the remaining words. It can be confident and still be wrong."))
		return append(out, layout.RedactionNotes(s, nil)...)
	}
	table := page.Table{Header: []string{"probability", "word", "possible tag", "where", "context"}, Numeric: []bool{true}}
	for _, d := range s.Doubts {
		context := nerlib.Excerpt{Before: lineEnds.Replace(d.Before), Text: d.Text, After: lineEnds.Replace(d.After)}
		probability := fmt.Sprintf("%.2f%%", 100*d.Probability)
		if probability == "0.00%" {
			probability = "under 0.01%"
		}
		table.Add(layout.Plain(probability), layout.Strong(d.Text), layout.Tag(d.Label), layout.Faint(d.Where), layout.InContext(context))
	}
	out = append(out, layout.Text("These words are still in the output. Each is listed once, where the model finds it likeliest "+
		"to be an identifier. To redact one, add it to a file of rules and redact again. Keep this page "+
		"as private as the original text."), table)
	return append(out, layout.RedactionNotes(s, nil)...)
}

// RedactionScores lays out how many of a corpus's entities redaction removes and misses, with a row for each tag.
func RedactionScores(r *nerlib.RedactionReport) page.Page {
	table := layout.NewTable(1, "tag", "recall", "tokens", "missed", "entities", "exposed")
	add := func(name page.Line, e nerlib.Exposure, style func(string) page.Line) {
		recall := float64(e.EntityTokens-e.Left) / float64(max(e.EntityTokens, 1))
		table.Add(name, style(fmt.Sprintf("%.2f", 100*recall)),
			style(count.Text(e.EntityTokens)), style(count.Text(e.Left)), style(count.Text(e.Entities)), style(count.Text(e.Exposed)))
	}
	tokens := map[string]int{}
	for label, e := range r.Tags {
		tokens[label] = e.EntityTokens
	}
	for _, label := range count.Ranked(tokens) {
		add(layout.Tag(label), r.Tags[label], layout.Plain)
	}
	add(layout.Strong("all"), r.Exposure, layout.Strong)
	out := page.Page{page.Title("Redaction by " + layout.Heading(r.About)), table,
		layout.Text("The model redacts %s of %s, with a precision of %.2f.", count.Text(r.Predicted), layout.Counted(r.Tokens, "token", "tokens"),
			100*r.Precision),
		layout.Text("Nothing is exposed in %s of %s: %s%%.", count.Text(r.Clean), layout.Counted(r.Documents, "document", "documents"),
			layout.Percent(r.CleanShare))}
	out = append(append(out, exposed(r.Missed)...), page.Note("An entity is exposed if redaction misses any of its tokens."))
	return layout.Framed(r.About, append(out, layout.RedactionNotes(nil, r.Threshold)...)...)
}

// exposed lays out the first few exposed entities of each tag.
func exposed(missed []nerlib.Missed) page.Page {
	const ofEachTag, most = 3, 30
	table, shown := page.Table{Header: []string{"tag", "document", "context", "missed"}}, map[string]int{}
	for _, m := range missed {
		shown[m.Label]++
		if len(table.Rows) == most || shown[m.Label] > ofEachTag && len(missed) > most {
			continue
		}
		context := nerlib.Excerpt{Before: lineEnds.Replace(m.Before), Text: lineEnds.Replace(m.Text), After: lineEnds.Replace(m.After)}
		left := layout.Faint("all")
		if strings.Join(m.Left, "") != strings.Join(strings.Fields(m.Text), "") {
			left = layout.Plain(strings.Join(m.Left, " "))
		}
		table.Add(layout.Tag(m.Label), layout.Faint(cmp.Or(m.ID, fmt.Sprint(m.Document))), layout.InContext(context), left)
	}
	if len(missed) == 0 {
		return nil
	}
	out := page.Page{page.Title("Exposed entities, starting with the tag that has the lowest recall"), table}
	if len(table.Rows) < len(missed) {
		const note = "This shows %d of %s, and at most %d for each tag. The JSON output lists them all."
		out = append(out, layout.Notef(note, len(table.Rows), count.Text(len(missed)), ofEachTag))
	}
	return out
}

var lineEnds = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ")
