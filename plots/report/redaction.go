package report

import (
	"fmt"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots"
)

// Redaction lays out a redacted text.
func Redaction(r *nerlib.Redaction) Page {
	text, entities := []rune(r.Text), make([]data.Entity, len(r.Entities))
	for i, e := range r.Entities {
		entities[i] = e.Entity
	}
	page := Page{marked(text[:min(len(text), mostCharacters)], entities, func(_ int, run *Run) { run.Style = Plain })}
	if len(text) > mostCharacters {
		page = append(page, Note(fmt.Sprintf("Cut short: these are the first %s of %s characters.", number(mostCharacters), number(len(text)))))
	}
	return framed(r.About, append(page, RedactionNotes(r.Threshold)...)...)
}

// RedactionNotes says what a redaction promises, and what it does not. The threshold may be nil.
func RedactionNotes(t *nerlib.Threshold) (page Page) {
	if t != nil {
		page = Page{Note(fmt.Sprintf("A token is hidden from a probability of %.3g: that is the threshold for a recall of %g on %s of %s.",
			t.Marginal, t.Recall, counted(t.Tokens, "entity token", "entity tokens"), t.Corpus))}
	}
	return append(page, Note("No model makes a text safe to release: have a person read it."))
}

// RedactionScores lays out what redaction hides and leaves of a corpus, a tag a row.
func RedactionScores(r *nerlib.RedactionReport) Page {
	table := Table{Header: []string{"tag", "recall", "tokens", "left", "entities", "exposed"}, Numeric: numbersFrom(1, 6)}
	add := func(name Line, e nerlib.Exposure, style func(string) Line) {
		table.Rows = append(table.Rows, []Line{name, style(fmt.Sprintf("%.2f", 100*float64(e.EntityTokens-e.Left)/float64(max(e.EntityTokens, 1)))),
			style(number(e.EntityTokens)), style(number(e.Left)), style(number(e.Entities)), style(number(e.Exposed))})
	}
	tokens := map[string]int{}
	for label, e := range r.Tags {
		tokens[label] = e.EntityTokens
	}
	for _, label := range byFrequency(tokens) {
		add(tag(label), r.Tags[label], plain)
	}
	add(strong("all"), r.Exposure, strong)
	page := Page{Title("Redaction by " + heading(r.About)), table,
		Text("It hides %s of %s, with a precision of %.2f.", number(r.Predicted), counted(r.Tokens, "token", "tokens"), 100*r.Precision),
		Note("An entity is exposed if any of its tokens is left.")}
	return framed(r.About, append(page, RedactionNotes(r.Threshold)...)...)
}

// CalibrationPicture draws how often a model is right, by the probability that it gives.
func CalibrationPicture(c *nerlib.Calibration) Picture {
	page := Page{Title("Calibration of " + heading(c.About))}
	if c.Count+c.Tokens.Count == 0 {
		return Picture{plots.Calibration(c), framed(c.About, page[0], plain("The model predicts no entity here, so there is no probability to check."))}
	}
	for i, r := range []nerlib.Reliability{c.Reliability, c.Tokens} {
		bars := Bars{Max: 1}
		for _, b := range r.Bins {
			if b.Count > 0 {
				bars.add(false, Bar{"", fmt.Sprintf("%.1f–%.1f  mean %.2f", b.From, b.To, b.Probability), c.Model, b.Accuracy, fmt.Sprintf("%.2f of %s", b.Accuracy, number(b.Count))})
			}
		}
		if name := []string{"Entities", "Token marginals, from 0.01 up"}[i]; r.Count > 0 {
			page = append(page, Text("%s: expected calibration error %.3f", name, r.ECE), bars)
		}
	}
	page = append(page, Note("A bar is the share that is right at that probability. Where it is under the mean, the model is too sure."))
	return Picture{plots.Calibration(c), framed(c.About, page...)}
}
