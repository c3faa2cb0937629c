package layout

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/count"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/page"
)

// Text returns a plain line.
func Text(format string, args ...any) page.Line {
	return page.Line{{Text: fmt.Sprintf(format, args...)}}
}

func titlef(format string, args ...any) page.Title { return page.Title(fmt.Sprintf(format, args...)) }

// Notef returns a formatted note.
func Notef(format string, args ...any) page.Note { return page.Note(fmt.Sprintf(format, args...)) }

// advice returns a note that names options.
func advice(format string, args ...any) page.Advice {
	return page.Advice{Text: message.Textf(format, args...)}
}

// Plain returns a line with no style.
func Plain(text string) page.Line { return page.Line{{Text: text}} }

// Strong returns a line in bold.
func Strong(text string) page.Line { return page.Line{{Text: text, Style: page.Strong}} }

// Faint returns a dimmed line.
func Faint(text string) page.Line { return page.Line{{Text: text, Style: page.Faint}} }

// Tag returns a tag's name in its colour.
func Tag(name string) page.Line { return page.Line{{Text: name, Tag: name}} }

func tags(names []string) (line page.Line) {
	for i, name := range names {
		if i > 0 {
			line = append(line, page.Run{Text: ", "})
		}
		line = append(line, Tag(name)...)
	}
	return line
}

// Percent formats a fraction as a percentage, without the sign.
func Percent(x float64) string { return fmt.Sprintf("%.1f", 100*x) }

func number(n int) string { return count.Text(n) }

// numeral returns a cell with a whole number.
func numeral(n int) page.Line { return Plain(number(n)) }

// Counted returns a number and its noun, as in "1 token" or "2 tokens".
func Counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return number(n) + " " + many
}

// NewTable returns a table whose columns are numeric from a given one on.
func NewTable(firstNumeric int, header ...string) page.Table {
	return page.Table{Header: header, Numeric: append(make([]bool, firstNumeric), slices.Repeat([]bool{true}, len(header)-firstNumeric)...)}
}

// across returns the first cells of a row, and then one for each item.
func across[Item, C any](items []Item, cell func(Item) C, first ...C) []C {
	row := slices.Clone(first)
	for _, item := range items {
		row = append(row, cell(item))
	}
	return row
}

const syntheticNote = page.Note("The data is synthetic, so these results do not show the accuracy on real text.")

// Framed puts a result's warnings before the blocks, and after them a note if its data is synthetic.
func Framed(a nerlib.About, blocks ...page.Block) (out page.Page) {
	for _, warning := range a.Warnings {
		out = append(out, page.Advice{Text: warning, Warns: true})
	}
	out = append(out, blocks...)
	switch {
	case a.Synthetic && a.Corpus != "":
		out = append(out, syntheticNote)
	case a.Synthetic:
		out = append(out, page.Note(a.Model+" was trained on synthetic notes."))
	}
	return out
}

// Heading names a model, the corpus that it is evaluated on, and the tag-set if that is not the corpus's own.
func Heading(a nerlib.About) string {
	title := a.Model + " on " + a.Corpus
	if name, _, _ := strings.Cut(a.Corpus, ":"); a.TagSet != "" && a.TagSet != name {
		title += ", in " + a.TagSet
	}
	return title
}

// marked returns a text with its entities highlighted. They are in the order of their starts, and may be nested.
// One that crosses the end of another is drawn in two parts. style may add to the run of entity i.
func marked(text []rune, entities []data.Entity, style func(i int, r *page.Run)) page.Line {
	type piece struct{ start, end, entity int }
	var pieces []piece
	for i, e := range entities {
		if e.End <= len(text) {
			pieces = append(pieces, piece{e.Start, e.End, i})
		}
	}
	var within func(at, end int) page.Line
	within = func(at, end int) (line page.Line) {
		for len(pieces) > 0 && pieces[0].start < end {
			p, e := pieces[0], entities[pieces[0].entity]
			pieces = pieces[1:]
			if p.end > end {
				after := sort.Search(len(pieces), func(i int) bool { return pieces[i].start > end || pieces[i].start == end && pieces[i].end < p.end })
				pieces, p.end = slices.Insert(pieces, after, piece{end, p.end, p.entity}), end
			}
			run := page.Run{Text: string(text[p.start:p.end]), Style: page.Entity, Tag: e.Label}
			if style != nil {
				style(p.entity, &run)
			}
			if p.end < e.End {
				run.Detail = "…"
			}
			if len(pieces) > 0 && pieces[0].start < p.end {
				run.Parts = within(p.start, p.end)
			}
			line, at = append(line, page.Run{Text: string(text[at:p.start])}, run), p.end
		}
		return append(line, page.Run{Text: string(text[at:end])})
	}
	return within(0, len(text))
}

// MarkedText lays out the start of a tagged text, with a note if it is truncated.
func MarkedText(whole string, tagged []nerlib.Entity, style func(i int, r *page.Run)) page.Page {
	const most = 20_000 // characters
	text, entities := []rune(whole), make([]data.Entity, len(tagged))
	for i, e := range tagged {
		entities[i] = e.Entity
	}
	if len(text) <= most {
		return page.Page{marked(text, entities, style)}
	}
	note := Notef("The text is truncated to its first %s of %s characters.", number(most), number(len(text)))
	return page.Page{marked(text[:most], entities, style), note}
}

// mention shows an entity, or a dash for none.
func mention(e *data.Entity) page.Line {
	if e == nil {
		return Faint("-")
	}
	return page.Line{{Text: e.Text, Style: page.Entity, Tag: e.Label}}
}

// InContext shows an excerpt in bold, between the text before and after it.
func InContext(e nerlib.Excerpt) page.Line {
	return page.Line{{Text: e.Before, Style: page.Faint}, {Text: "«" + e.Text + "»", Style: page.Strong}, {Text: e.After, Style: page.Faint}}
}
