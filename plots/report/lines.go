package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib"
)

// Text returns a plain line.
func Text(format string, args ...any) Line { return Line{{Text: fmt.Sprintf(format, args...)}} }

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

// number writes n with commas between its thousands.
func number(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return number(n) + " " + many
}

// numbersFrom marks the columns from first on as numeric.
func numbersFrom(first, columns int) []bool {
	numeric := make([]bool, columns)
	for i := first; i < columns; i++ {
		numeric[i] = true
	}
	return numeric
}

const syntheticNote = Note("The data is synthetic: this shows the method, and says nothing of real accuracy.")

// framed adds to a page what the reader should know about its result.
func framed(a nerlib.About, blocks ...Block) (page Page) {
	for _, warning := range a.Warnings {
		page = append(page, Warning(warning))
	}
	if page = append(page, blocks...); a.Temperature != 0 {
		page = append(page, Note(fmt.Sprintf("The probabilities are scaled, at a temperature of %.2f.", a.Temperature)))
	}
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

func inContext(e nerlib.Excerpt) Line {
	return Line{{Text: e.Before, Style: Faint}, {Text: "«" + e.Text + "»", Style: Strong}, {Text: e.After, Style: Faint}}
}
