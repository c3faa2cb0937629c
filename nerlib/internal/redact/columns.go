package redact

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/text"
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

var decimal = regexp.MustCompile(`^\d{1,4}[.,]\d$`)

var flags = text.Set("y n yes no true false 0 1")

// isFlag reports whether a cell cannot be what its heading promises, as "yes" under "admitted" is no date.
func isFlag(content, tag string) bool {
	content = strings.ToLower(strings.TrimSpace(content))
	switch tag {
	case dateLabel: // a year alone stays
		return !hasDigit(content) || len(content) <= len("yyyy") || decimal.MatchString(content)
	case "Phone":
		return !hasDigit(content) || flags[content]
	case idLabel:
		return false
	}
	return flags[content]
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
