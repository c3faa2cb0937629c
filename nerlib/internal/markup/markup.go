// Package markup takes the texts out of a Word document, an Excel workbook or an HTML page, and writes the file back with them redacted.
//
// Only what this package can check is written. Whatever else a file holds, such as an image or a script, is removed and counted.
package markup

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/nerlib/internal/redact"
)

// A Document is a parsed file. A name that is found in one of its fields is redacted in all of them.
type Document struct {
	Extension string // of its format
	Fields    []redact.Field
	Inspected []Cell         // those of the columns which the user did not name
	Passed    []string       // the columns that are passed through because the user asked
	Removed   map[string]int // how many things of each kind will not be written

	redactor *redact.Redactor
	views    []view // by field
	write    func(io.Writer) error
}

// A Cell is a field, with the number of its row in a sheet.
type Cell struct{ Field, Row int }

func newDocument(extension string, r *redact.Redactor) *Document {
	return &Document{Extension: extension, Removed: map[string]int{}, redactor: r}
}

// A run is a stretch of text that the file stores in one place. A name may be spread over several.
type run struct {
	text  string
	edits []redact.Edit
}

// A view is runs as a reader sees them, one after another. A run may be in several, as with and without tracked changes.
type view []*run

func (v view) text() string {
	var all strings.Builder
	for _, r := range v {
		all.WriteString(r.text)
	}
	return all.String()
}

func (v view) redacted() string {
	var all strings.Builder
	for _, r := range v {
		all.WriteString(r.redacted())
	}
	return all.String()
}

// add adds a field, whose text must be that of the view.
func (d *Document) add(f redact.Field, v view) {
	if strings.TrimSpace(f.Text) != "" {
		d.Fields, d.views = append(d.Fields, f), append(d.views, v)
	}
}

func (d *Document) addView(role redact.Role, v view) { d.add(redact.NewField(role, v.text()), v) }

// addText adds a field that is stored in one place.
func (d *Document) addText(f redact.Field) *run {
	r := &run{text: f.Text}
	d.add(f, view{r})
	return r
}

// Write writes the file, given the edits of each field. A placeholder goes in the first run that it touches.
func (d *Document) Write(w io.Writer, edits [][]redact.Edit) error {
	for i, v := range d.views {
		left, at := edits[i], 0
		for _, r := range v {
			end := at + len(r.text)
			for len(left) > 0 && left[0].Start < end {
				e := left[0]
				if e.Start < at {
					e.Text = ""
				}
				r.edits = append(r.edits, redact.Edit{Start: max(e.Start, at) - at, End: min(e.End, end) - at, Text: e.Text})
				if e.End > end {
					break
				}
				left = left[1:]
			}
			at = end
		}
	}
	return d.write(w)
}

func (r *run) changed() bool { return len(r.edits) > 0 }

// redacted returns the run's new text. Where the edits of two views overlap, the first takes in the other.
func (r *run) redacted() string {
	slices.SortStableFunc(r.edits, func(a, b redact.Edit) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	var merged []redact.Edit
	for _, e := range r.edits {
		if last := len(merged) - 1; last >= 0 && e.Start < merged[last].End {
			merged[last].End = max(merged[last].End, e.End)
		} else {
			merged = append(merged, e)
		}
	}
	return redact.Apply(r.text, merged)
}
