package redact

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Use is what the user has said of a column.
type Use uint8

// The uses.
const (
	Unnamed Use = iota
	Text        // it holds text to redact
	Hidden      // each of its values is to be hidden whole
	Any         // nothing is known of it, and it cannot be refused
)

// CellField returns the field for a cell under a heading.
func (r *Redactor) CellField(column, content string, use Use) Field {
	const mostWords = 12                    // of a name or an address; more are prose, whatever the heading says
	const fewestInProse, surelyProse = 4, 8 // words
	f, tag := NewField(Cell, content), r.headings.of(column).tag
	label, kept := r.labelOfHeading(tag)
	words := len(strings.Fields(content))
	f.Column = column
	switch {
	case use == Hidden && (tag == "" || tag == dateLabel && r.ShiftDates): // which is then hidden, and not shifted
		f.Role, f.Label = Value, hiddenLabel
	case use == Hidden, tag != "" && !kept && words <= mostWords && !isFlag(content, tag):
		f.Role, f.Label = Value, label
	case use == Text, use == Any && (words >= surelyProse || words >= fewestInProse && !r.headings.of(column).ordinary):
		f.Role = Prose
	}
	return f
}

// PersonField returns the field for a text that is known to be a person's name, such as the author of a comment.
func (r *Redactor) PersonField(name string) Field { return r.CellField("name", name, Any) }

// EntityField returns the field for an entity that an earlier tagging has listed, so that its scope hides that too.
func (r *Redactor) EntityField(label, content string) Field {
	own, kept := r.Labels.Of(label)
	if kept {
		return NewField(Value, "")
	}
	f := NewField(Value, content)
	f.Label = own
	if len(r.Labels.fine(label)) == 0 {
		f.Label = hiddenLabel
	}
	return f
}

// labelOfHeading returns the label for a heading's tag, and whether the user keeps that kind.
func (r *Redactor) labelOfHeading(tag string) (label string, kept bool) {
	if tag == "" {
		return "", false
	}
	return r.ofHeading[tag].Label, !r.ofHeading[tag].hides()
}

var flags = set("y n yes no true false 0 1")

// isFlag reports whether a cell cannot be what its heading promises, as "yes" under "admitted" is no date.
func isFlag(content, tag string) bool {
	content = strings.ToLower(strings.TrimSpace(content))
	switch tag {
	case dateLabel: // a year alone stays
		return !hasDigit(content) || len(content) <= len("yyyy")
	case "Phone":
		return !hasDigit(content) || flags[content]
	case idLabel:
		return false
	}
	return flags[content]
}

// An Inspection looks for identifiers in the columns that the user did not name. The zero value has seen no cell.
type Inspection struct {
	columns []*inspected
	byName  map[string]*inspected
}

type inspected struct {
	name          string
	cells, likely int    // those with a value; those in which the model takes a lone word for a name
	sure          string // the label of the first identifier that leaves no doubt
	label         string // that of the first that is only likely
	byHeading     bool
}

// Add notes a field of an unnamed column, after [Redactor.Read].
func (in *Inspection) Add(f *Field) {
	if isMissing(f.Text) {
		return
	}
	c := in.byName[f.Column]
	if c == nil {
		if in.byName == nil {
			in.byName = map[string]*inspected{}
		}
		c = &inspected{name: f.Column}
		in.byName[f.Column], in.columns = c, append(in.columns, c)
	}
	c.cells++
	likely := false
	for _, found := range f.Found {
		switch {
		case !found.hides() || found.By == suspected || c.sure != "":
		case found.By != decoded && found.By != restored, isSentence(tokensOf(&f.Document)):
			c.sure, c.byHeading = found.Label, found.By == given
		case !likely:
			likely, c.likely, c.label = true, c.likely+1, cmp.Or(c.label, found.Label)
		}
	}
}

// Err names the columns that hold identifiers, if any does. Where the model takes a few values of many for names, it only hides those.
func (in *Inspection) Err() error {
	var reasons []string
	for _, c := range in.columns {
		switch {
		case c.byHeading:
			reasons = append(reasons, fmt.Sprintf("%.60q (%s, by its heading)", c.name, c.sure))
		case c.sure != "" || 3*c.likely >= c.cells:
			reasons = append(reasons, fmt.Sprintf("%.60q (%s)", c.name, cmp.Or(c.sure, c.label)))
		}
	}
	if len(reasons) == 0 {
		return nil
	}
	const most = 20
	subject := "a column that was not named seems"
	if len(reasons) > 1 {
		subject = "some columns that were not named seem"
	}
	return fmt.Errorf("%s to hold identifiers: %s. For each, say Job.Hide to replace its values, "+
		"Job.Columns to redact it as text, or Job.Pass to leave it as it is", subject, strings.Join(reasons[:min(most, len(reasons))], ", "))
}

// HeaderOf returns which of a grid's rows has the headings of its columns, or -1 if none has.
func HeaderOf(rows [][]string) int {
	const titleRows = 20
	widest := 0
	rows = rows[:min(len(rows), titleRows)]
	for _, row := range rows {
		widest = max(widest, len(filled(row)))
	}
	for i, row := range rows {
		if 2*len(filled(row)) > widest && IsHeader(row) {
			return i
		}
	}
	return -1
}

// IsHeader reports whether most of a row's cells read as headings. In a form, where a label stands beside its value, only half do.
func IsHeader(row []string) bool {
	cells := filled(row)
	return 2*len(slices.DeleteFunc(slices.Clone(cells), isHeading)) < len(cells)
}

func filled(row []string) []string {
	return slices.DeleteFunc(slices.Clone(row), func(cell string) bool { return strings.TrimSpace(cell) == "" })
}

// LabelBeside returns the heading that a form gives a cell: the label to its left, if that promises an identifier.
func LabelBeside(row []string, column int) string {
	if column > 0 && isHeading(row[column-1]) && readHeading(row[column-1]).tag != "" && readHeading(row[column]).tag == "" {
		return row[column-1]
	}
	return ""
}
