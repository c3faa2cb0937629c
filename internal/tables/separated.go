package tables

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tagloom/tagloom/internal/files"
)

// A separated table is CSV, TSV or the like.
type separated struct {
	header
	in      *Input
	uses    []Use // by column
	places  []int // of the columns to tag
	patient int   // a column, or -1
	redacts bool
	narrow  bool // its encoding lacks some characters
	spaced  bool // the header has a space after a separator
}

// Separated returns the table of a CSV or TSV file or the like. Where there is no header, columns are numbers from 1.
func Separated(in *Input, s Selection) (Table, error) {
	h, err := in.findHeader(s.required())
	if err != nil {
		return nil, err
	}
	s = s.Among(h.names)
	h.single = s.Redacts && h.columns == 1
	t := &separated{header: h, in: in, patient: -1, redacts: s.Redacts, narrow: in.Style.Narrow()}
	for place, heading := range h.names {
		is := func(name string) bool {
			if h.row < 0 {
				return name == strconv.Itoa(place+1)
			}
			return strings.EqualFold(name, heading)
		}
		use := s.UseOf(is)
		t.uses = append(t.uses, use)
		if use == Named {
			t.places = append(t.places, place)
		}
		if s.Patient != "" && is(s.Patient) {
			t.patient = place
		}
	}
	return t, nil
}

func (t *separated) Passed() (columns []string) {
	for place, use := range t.uses {
		if use == Passed {
			columns = append(columns, t.column(place))
		}
	}
	return columns
}

// column returns the name of a column.
func (t *separated) column(place int) string {
	if t.row < 0 || t.names[place] == "" {
		return strconv.Itoa(place + 1)
	}
	return t.names[place]
}

func (*separated) Warning() string { return "" }

func (t *separated) Suits(ext string) bool {
	return files.IsTable(ext) && (t.single || (ext == ".tsv" || ext == ".tab") == (t.separator == '\t'))
}

func (t *separated) EachRow(do func(*Row) error) error {
	var fields []field
	split := func(text []byte, atEOF bool) (length int, record []byte, err error) {
		if fields, length, err = t.scan(text, atEOF, fields); err != nil {
			return 0, nil, t.in.Errorf("%v", err)
		} else if length == 0 {
			return 0, nil, nil
		}
		return length, text[:length], nil
	}
	number, before := -1, 0 // the cells of the row before
	return t.in.EachRecord(split, func(record []byte) error {
		text := string(record)
		number++
		r := &Row{Text: text, Line: t.in.Line}
		if number < t.row || len(fields) == 1 && strings.TrimSpace(text) == "" {
			for i := 0; i < len(fields) && t.redacts && number < t.row; i++ {
				r.Cells = append(r.Cells, Cell{field: fields[i], Use: Title, Text: fields[i].text(text)})
			}
			return do(r)
		}
		if number == t.row {
			t.spaced = strings.Contains(text, string(t.separator)+" ")
		} else if err := t.check(text, fields, before); err != nil {
			return err
		}
		before, r.padding = len(fields), max(0, t.columns-len(fields))
		r.record, r.end = true, t.endOf(text, fields)
		t.fill(r, fields[:min(len(fields), t.columns)], number == t.row)
		return do(r)
	})
}

// fill gives a row its cells. The header has only those of the headings that the user has not named.
func (t *separated) fill(r *Row, fields []field, isHeader bool) {
	var named []string
	for place, f := range fields {
		c := Cell{field: f, Use: t.uses[place], Column: t.column(place), column: slices.Index(t.places, place)}
		if place == t.patient {
			r.Patient = f.text(r.Text)
		}
		switch {
		case isHeader && c.Use == Named:
			named = append(named, t.names[place])
			continue
		case c.Use == Passed, c.Use != Named && !t.redacts, isHeader && c.Use != Unnamed:
			continue
		case isHeader:
			c.Use = Heading
		}
		c.Text = f.text(r.Text)
		if c.Use == Unnamed && isEntities(c.Column, c.Text) {
			c.Use = Entities
		}
		r.Cells = append(r.Cells, c)
	}
	r.names = entityNames(named, t.names)
}

// endOf returns the place after the last of a row's cells that the header has.
func (t *separated) endOf(text string, fields []field) int {
	last := fields[min(len(fields), t.columns)-1]
	if last.quoted {
		return len(text) - len(strings.TrimLeft(text[last.end:], " "))
	}
	return last.end
}

// check refuses a row whose text may have slipped out of its column.
func (t *separated) check(text string, fields []field, before int) error {
	n := len(fields)
	spills := n > t.columns && slices.ContainsFunc(fields[t.columns:], func(f field) bool { return strings.TrimSpace(f.text(text)) != "" })
	lacks := n < t.columns && slices.ContainsFunc(t.uses[n:], func(use Use) bool { return use == Named })
	broken := lacks || n < t.columns && before < t.columns && before+n == t.columns+1
	if spills || broken && t.redacts && strings.Trim(text, " \r\n"+string(t.separator)) != "" {
		return t.in.Errorf("the table has %d columns and this row has %d; a cell with %q or a line break in it must be in quotes",
			t.columns, n, t.separator)
	}
	for _, place := range t.places {
		if t.redacts && place+1 < min(n, t.columns) && t.uses[place+1] != Named && t.runsOn(text, fields[place], fields[place+1]) {
			return t.in.Errorf("the text in the column %s seems to run on into the column %s; a cell with %q in it must be in quotes",
				quote(t.column(place)), quote(t.column(place+1)), t.separator)
		}
	}
	return nil
}

// runsOn reports whether the separator between two cells is the comma or semicolon of a sentence, since a space and some words follow it.
func (t *separated) runsOn(row string, this, next field) bool {
	if t.spaced || this.quoted || next.quoted || t.separator != ',' && t.separator != ';' || this.start == this.end {
		return false
	}
	return row[this.start] != ' ' && strings.HasPrefix(next.text(row), " ") && len(strings.Fields(next.text(row))) > 1
}

func (t *separated) redacted(c *Cell) string {
	text := c.Tagged.Text
	parts := !t.single && strings.IndexByte(text, t.separator) >= 0
	return t.spell(text, c.quoted || parts || t.separator != '\t' && strings.Count(text, `"`) > strings.Count(c.Text, `"`))
}

func (t *separated) withEntities(out []byte, r *Row) []byte {
	out = append(out, r.Text[:r.end]...)
	for range r.padding {
		out = append(out, t.separator)
	}
	var list []byte
	for column := range t.places {
		out = append(out, t.separator)
		if r.names != nil {
			out = append(out, t.spell(r.names[column], strings.HasPrefix(r.Text, `"`))...)
			continue
		}
		list = appendEntities(list[:0], r, column, t.narrow)
		// The list has no tab, and whatever reads tabs takes a cell as it is unless it starts with a quote.
		out = append(out, t.spell(string(list), t.separator != '\t' && len(list) > len("[]"))...)
	}
	return append(out, r.Text[r.end:]...)
}
