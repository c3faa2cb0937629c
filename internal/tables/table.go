// Package tables finds the texts in some columns of a user's own CSV, TSV or JSON
// file, and writes each row back as it was, but for what was found in them.
package tables

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/text"
)

// An Input is a file's decoded text.
type Input struct {
	*text.File
	Ext string // of its name, in lower case
}

// A Table is an input, some of whose cells are to be tagged.
type Table interface {
	// EachRow calls do with rows whose texts, put end to end, are the input's.
	EachRow(do func(*Row) error) error
	// Warning says, after that, what its user should know, if anything.
	Warning() string
	// Passed returns, after that, the columns that were passed through because the user asked.
	Passed() []string
	// Suits reports whether an extension of a table is right for this one.
	Suits(ext string) bool

	// redacted returns a cell as it is written with its new text.
	redacted(c *Cell) string
	withEntities(out []byte, r *Row) []byte
}

// A Row is a record of a table, or whatever else lies between records.
type Row struct {
	Text    string
	Line    int
	Cells   []Cell // in order
	Patient string // its value in the column of that name

	record  bool     // it takes entities
	end     int      // where in Text they go
	padding int      // the cells that it lacks
	names   []string // what to call the entities of each column, where the row says so
}

// A Cell is a text in a row, and what was found in it.
type Cell struct {
	Text   string
	Use    Use
	Column string // its heading, or its keys joined by full stops

	Tagged        data.Document // for the caller to set; to redact, it needs only a text
	Probabilities []float64     // likewise

	field
	column  int    // among those that are tagged
	path    string // in a JSON value that has several texts
	escaped bool   // JSON spells it in ASCII
}

// AppendRedacted appends a row in which only the cells whose text has changed are written again.
func AppendRedacted(out []byte, t Table, r *Row) []byte {
	at := 0
	for i := range r.Cells {
		if c := &r.Cells[i]; c.Tagged.Text != c.Text {
			out, at = append(append(out, r.Text[at:c.start]...), t.redacted(c)...), c.end
		}
	}
	return append(out, r.Text[at:]...)
}

// AppendTagged appends a row with the entities of its cells added.
func AppendTagged(out []byte, t Table, r *Row) []byte {
	if !r.record {
		return append(out, r.Text...)
	}
	return t.withEntities(out, r)
}

// appendEntities appends the entities of a column as a JSON list, whose offsets count code points of their cell.
func appendEntities(out []byte, r *Row, column int, ascii bool) []byte {
	out = append(out, '[')
	for i := range r.Cells {
		c := &r.Cells[i]
		if c.column != column {
			continue
		}
		for n, e := range c.Tagged.Entities() {
			if out[len(out)-1] != '[' {
				out = append(out, ',')
			}
			out = strconv.AppendInt(append(out, `{"start":`...), int64(e.Start), 10)
			out = strconv.AppendInt(append(out, `,"end":`...), int64(e.End), 10)
			out = appendString(append(out, `,"label":`...), e.Label, ascii)
			out = appendString(append(out, `,"text":`...), e.Text, ascii)
			out = strconv.AppendFloat(append(out, `,"probability":`...), c.Probabilities[n], 'g', 6, 64)
			if c.path != "" {
				out = appendString(append(out, `,"path":`...), c.path, ascii)
			}
			out = append(out, '}')
		}
	}
	return append(out, ']')
}

// appendString appends a JSON string. It escapes what would start a formula in a spreadsheet that split the cell at the wrong mark.
func appendString(out []byte, text string, ascii bool) []byte {
	out = append(out, '"')
	afterSeparator := false
	for _, r := range text {
		short := strings.IndexRune("\"\\\n\r\t", r)
		switch {
		case short >= 0:
			out = append(out, '\\', `"\nrt`[short])
		case r < ' ' || ascii && r >= utf8.RuneSelf || afterSeparator && strings.ContainsRune("=+-@", r):
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		default:
			out = utf8.AppendRune(out, r)
		}
		afterSeparator = r == ',' || r == ';' || afterSeparator && r == ' '
	}
	return append(out, '"')
}

var unsafeInName = regexp.MustCompile(`[^\p{L}\p{N}_]`)

// entityNames returns a name for the entities of each column, unlike any that is taken.
func entityNames(columns, taken []string) (names []string) {
	for _, column := range columns {
		name := "entities"
		for n := 1; len(columns) > 1 && n == 1 || slices.Contains(names, name) || placesOf([]string{name}, taken) != nil; n++ {
			name = "entities_" + unsafeInName.ReplaceAllString(column, "_")
			if n > 1 {
				name += "_" + strconv.Itoa(n)
			}
		}
		names = append(names, name)
	}
	return names
}
