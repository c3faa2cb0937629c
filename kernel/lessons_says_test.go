//go:build unix

package kernel

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

type lesson struct {
	*testing.T
	notebook
	stored bool // so its solution has not run
}

// says checks that the prose makes a claim, and that the output just above it bears it out.
// For a claim in the folded solution, that is the output of the solution's code.
func (l lesson) says(claim string, holds func(o output) bool) {
	l.Helper()
	at := strings.Index(l.prose, claim)
	if at < 0 {
		l.Errorf("the prose no longer says %q", claim)
		return
	}
	inSolution := strings.Contains(l.prose[:at], solutionStart)
	if inSolution && l.stored {
		return
	}
	above, last := output{t: l.T}, -1
	for _, c := range l.cells {
		if slices.Contains(c.tags, solutionTag) != inSolution || !inSolution && len(c.preceding) > at {
			continue
		}
		if len(c.preceding) != last { // there is prose in between
			above.text, above.html, last = "", "", len(c.preceding)
		}
		above.text, above.html = above.text+c.text+"\n", above.html+c.html
		if l.stored && slices.Contains(c.tags, corpusText) {
			above.text = ""
		}
	}
	if (above.text != "" || !l.stored) && !holds(above) {
		l.Errorf("the prose says %q, but the output is:\n%s", claim, above.text)
	}
}

// outputOf returns the output of the first cell that has some code, for a claim that compares two outputs.
func (l lesson) outputOf(code string) output {
	l.Helper()
	i := slices.IndexFunc(l.cells, func(c cell) bool { return strings.Contains(c.code, code) })
	if i < 0 {
		l.Fatalf("no cell has %q", code)
	}
	return output{l.T, l.cells[i].text, l.cells[i].html}
}

// An output is what a cell shows.
type output struct {
	t          *testing.T
	text, html string
}

func (o output) has(parts ...string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(o.text, part) })
}

func (o output) count(pattern string) int {
	return len(regexp.MustCompile(pattern).FindAllString(o.text, -1))
}

// from returns the output from some text on.
func (o output) from(text string) output {
	o.t.Helper()
	at := strings.Index(o.text, text)
	if at < 0 {
		o.t.Fatalf("there is no %q in:\n%s", text, o.text)
	}
	return output{o.t, o.text[at:], ""}
}

// rows returns the numbers on each line that starts with a pattern. A heat map's blank is 0.
func (o output) rows(start string) (rows [][]float64) {
	for _, match := range regexp.MustCompile(`(?m)^`+start+` (.*)$`).FindAllStringSubmatch(o.text, -1) {
		var row []float64
		for field := range strings.FieldsSeq(match[1]) {
			if x, err := strconv.ParseFloat(strings.NewReplacer("*", "", ",", "").Replace(field), 64); err == nil || field == "·" {
				row = append(row, x)
			}
		}
		if row != nil {
			rows = append(rows, row)
		}
	}
	if rows == nil {
		o.t.Fatalf("no row starts with %q in:\n%s", start, o.text)
	}
	return rows
}

func (o output) row(start string) []float64 { return o.rows(start)[0] }

// last is row for a table that comes after a chart with the same names.
func (o output) last(start string) []float64 { return o.rows(start)[len(o.rows(start))-1] }

// column returns the ith number of each row.
func (o output) column(start string, i int) (numbers []float64) {
	for _, row := range o.rows(start) {
		numbers = append(numbers, row[i])
	}
	return numbers
}

// marginals returns a token's probability of a tag in each heat map that has it. A map leaves out a column that is all zeros.
func (o output) marginals(token, tag string) (found []float64) {
	for _, heat := range strings.Split("\n"+o.text, "\ntoken ")[1:] {
		header, _, _ := strings.Cut(heat, "\n")
		p := 0.0
		if i := slices.Index(strings.Fields(header), tag); i >= 0 {
			p = output{t: o.t, text: heat}.row(token)[i]
		}
		found = append(found, p)
	}
	return found
}

func sum(numbers []float64) (total float64) {
	for _, x := range numbers {
		total += x
	}
	return total
}

func every[T any](items []T, holds func(T) bool) bool {
	return len(items) > 0 && !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}
