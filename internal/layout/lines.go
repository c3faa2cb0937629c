package layout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/count"
	"github.com/tagloom/tagloom/nerlib"
)

// Text returns a plain line.
func Text(format string, args ...any) Line { return Line{{Text: fmt.Sprintf(format, args...)}} }

func titlef(format string, args ...any) Title { return Title(fmt.Sprintf(format, args...)) }
func notef(format string, args ...any) Note   { return Note(fmt.Sprintf(format, args...)) }

func plain(text string) Line  { return Line{{Text: text}} }
func strong(text string) Line { return Line{{Text: text, Style: Strong}} }
func faint(text string) Line  { return Line{{Text: text, Style: Faint}} }
func tag(name string) Line    { return Line{{Text: name, Tag: name}} }

func tags(names []string) (line Line) {
	for i, name := range names {
		if i > 0 {
			line = append(line, Run{Text: ", "})
		}
		line = append(line, tag(name)...)
	}
	return line
}

func percent(x float64) string { return fmt.Sprintf("%.1f", 100*x) }

func number(n int) string { return count.Text(n) }

// numeral is a cell with a whole number.
func numeral(n int) Line { return plain(number(n)) }

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return number(n) + " " + many
}

// newTable returns a table whose columns are numeric from a given one on.
func newTable(firstNumeric int, header ...string) Table {
	return Table{Header: header, Numeric: append(make([]bool, firstNumeric), slices.Repeat([]bool{true}, len(header)-firstNumeric)...)}
}

// across returns the first cells of a row, and then one for each item.
func across[Item, Cell any](items []Item, cell func(Item) Cell, first ...Cell) []Cell {
	row := slices.Clone(first)
	for _, item := range items {
		row = append(row, cell(item))
	}
	return row
}

const syntheticNote = Note("The data is synthetic: this shows the method, and says nothing of real accuracy.")

// framed adds to a page what the reader should know about its result.
func framed(a nerlib.About, blocks ...Block) (page Page) {
	for _, warning := range a.Warnings {
		page = append(page, Warning(warning))
	}
	page = append(page, blocks...)
	switch {
	case a.Synthetic && a.Corpus != "":
		page = append(page, syntheticNote)
	case a.Synthetic:
		page = append(page, Note(a.Model+" learnt from synthetic notes."))
	}
	return page
}

// heading names a model, the corpus that it is tried on, and the tag-set if that is not the corpus's own.
func heading(a nerlib.About) string {
	title := a.Model + " on " + a.Corpus
	if name, _, _ := strings.Cut(a.Corpus, ":"); a.TagSet != "" && a.TagSet != name {
		title += ", in " + a.TagSet
	}
	return title
}

// marked returns a text with its entities highlighted. style may add to the run of entity i.
func marked(text []rune, entities []data.Entity, style func(i int, r *Run)) (line Line) {
	at := 0
	for i, e := range entities {
		if e.End > len(text) {
			break
		}
		run := Run{Text: string(text[e.Start:e.End]), Style: Entity, Tag: e.Label}
		if style != nil {
			style(i, &run)
		}
		line, at = append(line, Run{Text: string(text[at:e.Start])}, run), e.End
	}
	return append(line, Run{Text: string(text[at:])})
}

// markedText lays out the start of a tagged text, and says if that is not all.
func markedText(whole string, tagged []nerlib.Entity, style func(i int, r *Run)) Page {
	const most = 20_000 // characters
	text, entities := []rune(whole), make([]data.Entity, len(tagged))
	for i, e := range tagged {
		entities[i] = e.Entity
	}
	if len(text) <= most {
		return Page{marked(text, entities, style)}
	}
	cut := notef("Cut short: these are the first %s of %s characters.", number(most), number(len(text)))
	return Page{marked(text[:most], entities, style), cut}
}

// mention shows an entity, or a dash for none.
func mention(e *data.Entity) Line {
	if e == nil {
		return faint("-")
	}
	return Line{{Text: e.Text, Style: Entity, Tag: e.Label}}
}

func inContext(e nerlib.Excerpt) Line {
	return Line{{Text: e.Before, Style: Faint}, {Text: "«" + e.Text + "»", Style: Strong}, {Text: e.After, Style: Faint}}
}
