package command

import (
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/report"
)

func redactText(c *Call, m *nerlib.Model, opts nerlib.Options) (*Result, error) {
	r, err := m.Redact(c, c.Args[1], opts)
	if err != nil {
		return nil, err
	}
	if c.writesText() {
		out, err := writeText(c, m, opts)
		if err != nil || !c.Has("out") {
			return nil, err
		}
		return &Result{Value: r, Page: out.redactionPage()}, nil
	}
	// A page would be wrapped and trimmed, so the text goes out by itself.
	page := slices.DeleteFunc(report.Redaction(r), func(b report.Block) bool { _, warning := b.(report.Warning); return !warning })
	if !c.Has("json") {
		_, err = io.WriteString(c.Out, strings.TrimSuffix(r.Text, "\n")+"\n")
	}
	return &Result{Value: r, Page: page}, err
}

// redactsToText reports whether the output is the redacted text alone, and no format of annotations.
func (c *Call) redactsToText() bool {
	return c.Has("redact") && !c.Has("format") && !format.NamesAnnotations(c.Flag("out"))
}

func (c *Call) textStyle() format.TextStyle {
	return format.StyleOf(c, expandHome(c.Flag("file")), c.readOptions())
}

// place returns where a redacted piece starts: in its document, or in the one text that --json gives.
func (t *tagger) place(piece format.Piece) int {
	switch {
	case piece.Continues:
	case t.Entities != nil && t.documents > 1:
		t.points += len("\n\n") // as a text writer parts them
	default:
		t.points = 0
	}
	start := t.points
	t.points += utf8.RuneCountInString(piece.Text)
	return start
}

func (t *tagger) redactionPage() report.Page {
	return append(report.Page{report.Text("Hid %s, and wrote the rest to %s.", t.counts(), t.Out)}, report.RedactionNotes(t.Threshold)...)
}
