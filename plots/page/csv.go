package page

import (
	"encoding/csv"
	"io"
	"regexp"
	"slices"
	"strings"
)

// thousands matches a number that has commas, which a spreadsheet may take for text.
var thousands = regexp.MustCompile(`^\d{1,3}(,\d{3})+$`)

// writeCSV writes the page's tables, an empty line apart. Of several, each has its title in a first column,
// and those that have the same header are one. A page with no table gives its paragraphs.
func (p Page) writeCSV(w io.Writer) error {
	var tables []Table
	var titles []string
	var paragraphs Table
	title := ""
	for _, block := range p {
		switch b := block.(type) {
		case Title:
			title = string(b)
		case Line:
			paragraphs.Add(b)
		case Table:
			tables, titles = append(tables, b), append(titles, title)
		}
	}
	if len(tables) == 0 {
		tables = []Table{paragraphs}
	}
	var records [][]string
	for i, t := range tables {
		rows := t.texts(csvLine)
		for r, row := range rows {
			for j, text := range row {
				if t.numeric(j) && thousands.MatchString(text) {
					row[j] = strings.ReplaceAll(text, ",", "")
				}
			}
			if len(tables) > 1 {
				rows[r] = slices.Insert(row, 0, csvLine(plain(titles[i])))
				rows[0][0] = "table"
			}
		}
		switch {
		case t.Header == nil || i > 0 && slices.Equal(t.Header, tables[i-1].Header):
			rows = rows[1:]
		case i > 0:
			records = append(records, nil)
		}
		records = append(records, rows...)
	}
	return csv.NewWriter(w).WriteAll(records)
}

// csvLine puts an apostrophe before a cell that starts like a formula, even a negative number.
// It does the same after each semicolon, because some spreadsheets split cells there.
func csvLine(line Line) (text string) {
	for _, run := range line {
		text += oneLine(run.Text)
	}
	parts := strings.Split(text, ";")
	for i, part := range parts {
		if strings.IndexAny(strings.TrimLeft(part, ` "`), "=+-@") == 0 {
			parts[i] = "'" + part
		}
	}
	return strings.Join(parts, ";")
}
