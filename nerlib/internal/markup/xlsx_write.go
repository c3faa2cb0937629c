package markup

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

func (w *workbook) writeSheet(f *excelize.File, s *sheet) error {
	err := f.SetHeaderFooter(s.newName, s.margins())
	for _, c := range s.comments {
		err = cmp.Or(err, f.AddComment(s.newName, excelize.Comment{Cell: c.cell, Author: c.author.redacted(), Text: c.text.redacted()}))
	}
	out, errStream := f.NewStreamWriter(s.newName)
	if err := cmp.Or(err, errStream); err != nil {
		return err
	}
	for j, c := range s.columns {
		err = cmp.Or(err, out.SetColWidth(j+1, j+1, c.width))
		if !c.visible {
			err = cmp.Or(err, out.SetColVisible(j+1, j+1, false))
		}
	}
	if s.panes.Freeze {
		err = cmp.Or(err, out.SetPanes(&s.panes))
	}
	for i := 0; i < len(s.rows) && err == nil; i++ {
		if len(s.rows[i]) == 0 {
			continue
		}
		row := make([]any, len(s.rows[i])) // as excelize takes it
		for j := 0; j < len(row) && err == nil; j++ {
			row[j], err = w.newCell(f, s.rows[i][j])
		}
		err = cmp.Or(err, out.SetRow(at(0, i), row, excelize.RowOpts{Hidden: s.hidden[i]}))
	}
	for _, m := range s.merged {
		err = cmp.Or(err, out.MergeCell(m.GetStartAxis(), m.GetEndAxis()))
	}
	return cmp.Or(err, out.Flush())
}

// newCell returns a cell as it is written. Text stays text, whatever it looks like, and a number that is hidden becomes text.
func (w *workbook) newCell(f *excelize.File, c cell) (out excelize.Cell, err error) {
	if c.style.number == 0 {
		if c.style.number, err = f.NewStyle(c.style.Style); err != nil {
			return out, err
		}
	}
	out.StyleID = c.style.number
	was, _ := time.Parse(time.DateOnly, c.text) // only a date needs it
	switch now, err := time.Parse(time.DateOnly, c.redacted()); {
	case c.kind == excelize.CellTypeDate && err == nil: // it may have been shifted
		out.Value = c.number + now.Sub(was).Hours()/24
	case c.kind == excelize.CellTypeNumber && !c.changed():
		out.Value = c.number
	case c.kind == excelize.CellTypeBool:
		out.Value = c.number != 0
	case c.text != "":
		out.Value = c.redacted()
	}
	if c.formula == nil {
		return out, nil
	}
	renamed := func(s *sheet) bool { return s.newName != s.name.text && strings.Contains(c.formula.text, s.name.text) }
	if c.changed() || c.formula.changed() || slices.ContainsFunc(w.sheets, renamed) {
		w.Removed["formulas"]++
	} else {
		out.Formula = c.formula.text
	}
	return out, nil
}
