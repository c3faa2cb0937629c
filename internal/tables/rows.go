package tables

import (
	"bytes"
	"errors"
	"strings"
)

// A dialect is how a table of rows is written. encoding/csv would not give the rows back as they were.
type dialect struct {
	separator byte
	hasLF     bool // a bare CR ends no row
	single    bool // the separator is text, since there is one column
	columns   int  // of the header, once it is known
}

// A field is the bytes [start, end) of a row, with its quotes.
type field struct {
	start, end int
	quoted     bool
}

var errQuote = errors.New(`a cell's opening quote is not closed before the next separator; a quote inside a cell is written ""`)

// scan finds the fields of the first row of text, and its length with the line end. That is 0 if more text is needed.
func (d dialect) scan(text []byte, atEOF bool, fields []field) ([]field, int, error) {
	fields, length, err := d.scanWith(text, atEOF, true, fields[:0])
	if d.separator == '\t' && length > 0 && d.linesAreRows(text[:length]) {
		return d.scanWith(text, atEOF, false, fields[:0])
	}
	return fields, length, err
}

// linesAreRows reports whether what looks like one row of several lines is a table that gives quotes no meaning.
func (d dialect) linesAreRows(row []byte) bool {
	if d.columns < 2 || bytes.Count(row, []byte{d.separator}) < 2*(d.columns-1) {
		return false
	}
	lines := 0
	for line := range bytes.Lines(row) {
		lines++
		if bytes.Count(line, []byte{d.separator}) != d.columns-1 {
			return false
		}
	}
	return lines > 1
}

func (d dialect) scanWith(text []byte, atEOF, quotes bool, fields []field) ([]field, int, error) {
	for at := 0; ; at++ {
		f := field{start: at}
		open := len(text) - len(bytes.TrimLeft(text[at:], " "))
		if quotes && open < len(text) && text[open] == '"' {
			end := closingQuote(text, open)
			next := len(text) - len(bytes.TrimLeft(text[end:], " "))
			switch {
			case !atEOF && (end == open || next == len(text)):
				return fields, 0, nil
			case end > open && (next == len(text) || text[next] == d.separator && !d.single || text[next] == '\n' || text[next] == '\r'):
				f, at = field{open, end, true}, next
			case d.separator != '\t' && !d.single && open == at: // many programs write tabs without quoting anything
				return fields, 0, errQuote
			}
		}
		ending := 0
		for ; at < len(text) && (text[at] != d.separator || d.single); at++ {
			if text[at] == '\n' || text[at] == '\r' {
				ending = d.lineEnd(text[at:])
			}
			if ending > 0 {
				break
			}
		}
		if !f.quoted {
			f.end = at
		}
		fields = append(fields, f)
		switch {
		case at == len(text) && !atEOF:
			return fields, 0, nil
		case at == len(text) || ending > 0:
			return fields, at + ending, nil
		}
	}
}

// closingQuote returns the place after the quote that closes the one at open, or open if there is none.
func closingQuote(text []byte, open int) int {
	for at := open + 1; ; at++ {
		n := bytes.IndexByte(text[at:], '"')
		if n < 0 {
			return open
		}
		at += n + 1
		if at == len(text) || text[at] != '"' {
			return at
		}
	}
}

// lineEnd returns the length of the line end that text starts with, if it does. Python writes CR CR LF on Windows.
func (d dialect) lineEnd(text []byte) int {
	for _, end := range []string{"\n", "\r\n", "\r\r\n"} {
		if bytes.HasPrefix(text, []byte(end)) {
			return len(end)
		}
	}
	if d.hasLF {
		return 0
	}
	return 1
}

func (f field) text(row string) string {
	if !f.quoted {
		return row[f.start:f.end]
	}
	return strings.ReplaceAll(row[f.start+1:f.end-1], `""`, `"`)
}

// spell returns a cell's text as it is written.
func (d dialect) spell(text string, quoted bool) string {
	if !quoted {
		return text
	}
	return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
}
