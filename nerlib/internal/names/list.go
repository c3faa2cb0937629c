// Package names reads lists of names, for gazetteers and rules.
package names

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"

	"github.com/tagloom/tagloom/internal/text"
)

var (
	// nameHeading matches the heading of a column of names, but not "Suriname".
	nameHeading = regexp.MustCompile(`(?i)^(.*[ _]|sur|fore|first|last|full)?names?$`)
	// figures are what census lists put after a name.
	figures = regexp.MustCompile(`(  +[\d.,]+)+$`)
)

// headingRows is how far down a list's heading may stand.
const headingRows = 5

// A row is a line of a list, split into cells.
type row struct {
	line  int
	cells []string
}

// ReadList reads the names in a list: one a line, or a table whose columns of
// names are headed so, as in "name" or "First name". Without such a heading, a
// table may have only one column of text. Lines that start with # are comments.
// Errors start with the given file name.
func ReadList(file string, r io.Reader) ([]string, error) {
	const mostBytes = 64 << 20
	content, err := io.ReadAll(io.LimitReader(text.NewReader(r), mostBytes+1))
	if len(content) > mostBytes {
		return nil, fmt.Errorf("%s: a list of names may be at most %d MiB", file, mostBytes>>20)
	}
	list := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content))
	switch {
	case strings.Contains(list, "\x00"):
		return nil, fmt.Errorf("%s: this is not UTF-8 text; save the list as text or CSV, in UTF-8", file)
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return nil, fmt.Errorf("%s:%d: this is not UTF-8 text; save the list as text or CSV, in UTF-8", file, 1+strings.Count(list, "\n"))
	case err != nil:
		return nil, err
	}
	columns, rows := findHeading(splitRows(list))
	var names []string
	for _, r := range rows {
		before := len(names)
		for i, cell := range r.cells {
			if isText(cell) && (columns == nil || slices.Contains(columns, i)) {
				names = append(names, cell)
			}
		}
		if columns == nil && len(names)-before > 1 {
			return nil, fmt.Errorf(`%s:%d: which of %q and %q is the name? Put one name on each line, or head the column of names "name"`,
				file, r.line, names[before], names[before+1])
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s: the list has no names", file)
	}
	return names, nil
}

func isText(cell string) bool { return strings.ContainsFunc(cell, unicode.IsLetter) }

// splitRows splits the lines at the separator that most of them have, if any: "Washington, D.C." in a plain list is one name.
// Each line is read by itself, so that a stray quote cannot swallow the next.
func splitRows(list string) []row {
	lines := strings.Split(list, "\n")
	return text.GuessSeparator("\t;,|", func(separator rune) (rows []row, score float64) {
		split := 0
		for i, line := range lines {
			if start := strings.TrimSpace(line); start != "" && start[0] != '#' {
				cells := cellsOf(line, separator)
				rows, split = append(rows, row{i + 1, cells}), split+min(1, len(cells)-1)
			}
		}
		if split <= len(rows)/2 {
			return rows, 0
		}
		return rows, float64(split) / float64(len(rows))
	})
}

// cellsOf returns a line's cells with single spaces, and without a census list's figures.
func cellsOf(line string, separator rune) []string {
	cells := text.Cells(strings.Trim(line, " "), separator)
	for i, cell := range cells {
		if strings.Contains(cell, "  ") {
			cell = figures.ReplaceAllString(strings.TrimSpace(cell), "")
		}
		cells[i] = strings.Join(strings.Fields(cell), " ")
	}
	return cells
}

// findHeading returns the columns of names and the rows below their heading, or
// nil and all rows. A column headed plainly "name" stands alone; so "country name" beside it is left out.
func findHeading(rows []row) (columns []int, below []row) {
	below = rows
	for n, r := range rows[:min(len(rows), headingRows)] {
		if plain := slices.IndexFunc(r.cells, func(cell string) bool { return strings.EqualFold(cell, "name") }); plain >= 0 {
			return []int{plain}, rows[n+1:]
		}
		var headed []int
		for i, cell := range r.cells {
			if nameHeading.MatchString(cell) {
				headed = append(headed, i)
			}
		}
		if headed != nil { // a title such as "Common names" may stand above the real heading
			columns, below = headed, rows[n+1:]
		}
	}
	return columns, below
}
