package page

import (
	"fmt"
	"io"
	"strings"
)

// Write writes the page as a whole file. The format is "html", "md", "tex" or "csv". The last
// three give a heat map as a table, and a picture as its fallback page.
func (p Page) Write(w io.Writer, format, title string) (err error) {
	switch format {
	case "html":
		err = p.writeHTML(w, title, false)
	case "md":
		_, err = io.WriteString(w, p.asTables().markdown(title))
	case "tex":
		_, err = io.WriteString(w, p.asTables().latex(title))
	case "csv":
		err = p.asTables().writeCSV(w)
	default:
		err = fmt.Errorf("a page can be md, csv, tex or html, not %q", format)
	}
	return err
}

// WriteWhole writes the page as an HTML file, and unlike [Page.Write] truncates no text, however long.
func (p Page) WriteWhole(w io.Writer, title string) error { return p.writeHTML(w, title, true) }

// asTables returns the page in the blocks that every format has, with each entity's label in its text.
func (p Page) asTables() (flat Page) {
	for _, block := range p {
		switch b := block.(type) {
		case Picture:
			flat = append(flat, b.Instead.asTables()...)
		case Line:
			flat = append(flat, b.labelled())
		case Table:
			table := Table{Header: b.Header, Numeric: b.Numeric}
			for _, row := range b.Rows {
				var cells []Line
				for _, cell := range row {
					cells = append(cells, cell.labelled())
				}
				table.Add(cells...)
			}
			flat = append(flat, table)
		case Heat:
			flat = append(flat, b.table())
		case Bars:
			table := Table{Numeric: []bool{false, false, true}}
			for _, bar := range b.Bars {
				table.Add(plain(bar.Group), plain(bar.Label), plain(bar.Text))
			}
			flat = append(flat, table)
		case Tree:
			table := Table{Header: []string{"tag", "under"}}
			b.addTo(&table, nil)
			flat = append(flat, table)
		default:
			flat = append(flat, block)
		}
	}
	return flat
}

func (l Line) labelled() (line Line) {
	for _, run := range l {
		if run.Style == Entity {
			run = Run{Text: "[" + run.Text + " | " + strings.TrimSpace(run.Tag+" "+run.Detail) + "]"}
		}
		line = append(line, run)
	}
	return line
}

func (h Heat) table() Table {
	t := Table{Header: append([]string{h.Corner}, h.Columns...), Numeric: []bool{false}}
	for range h.Columns {
		t.Numeric = append(t.Numeric, true)
	}
	for i, name := range h.Rows {
		row := []Line{name.labelled()}
		for _, cell := range h.Cells[i] {
			text := strings.Replace(cell.Text, "·", "0", 1)
			if cell.Closed {
				text = "× " + text
			}
			row = append(row, plain(text))
		}
		t.Add(row...)
	}
	return t
}

func (t Tree) addTo(table *Table, parent Line) {
	for _, node := range t {
		table.Add(node.Line, parent)
		node.Children.addTo(table, node.Line[:min(1, len(node.Line))])
	}
}
