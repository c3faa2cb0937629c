package markup

import (
	"cmp"
	"strings"

	"github.com/tagloom/tagloom/nerlib/internal/redact"
)

// A story gathers the running text of a page, a header or a comment, as a reader sees it.
type story struct {
	*Document
	shown   view   // with tracked changes accepted, and without its tables
	pending string // what separates the next run from the last

	paragraph view // the present one, with tracked changes rejected
	tracked   bool // it has deleted text
	tables    []*table
}

// A table has the runs of each cell of each row.
type table struct{ rows [][]view }

// A change is what tracked changes say of a run.
type change uint8

const (
	unchanged change = iota
	inserted
	deleted
)

// What separates two runs. A blank line keeps a paragraph from being taken for a wrapped line.
const lineBreak, paragraphBreak = "\n", "\n\n"

// append adds a run to the present paragraph.
func (s *story) append(text string, c change) *run {
	r := &run{text: text}
	if c != inserted {
		s.paragraph, s.tracked = append(s.paragraph, r), s.tracked || c == deleted
	}
	if c == deleted || s.pending != "" && strings.TrimSpace(text) == "" {
		return r
	}
	added := view{r}
	if s.pending != "" {
		added, s.pending = view{{text: s.pending}, r}, ""
	}
	to := cmp.Or(s.cell(), &s.shown)
	*to = append(*to, added...)
	return r
}

// cell returns the table cell that is being filled, or nil.
func (s *story) cell() *view {
	if len(s.tables) == 0 {
		return nil
	}
	rows := s.tables[len(s.tables)-1].rows
	if len(rows) == 0 || len(rows[len(rows)-1]) == 0 {
		return nil
	}
	row := rows[len(rows)-1]
	return &row[len(row)-1]
}

// endParagraph also has the paragraph read as it was before its tracked changes, if they deleted anything.
func (s *story) endParagraph() {
	if s.tracked {
		s.addView(redact.Prose, s.paragraph)
	}
	const longestLabel = 24 // bytes; the value that such a paragraph labels may be in the next
	if text := strings.TrimSpace(s.paragraph.text()); text != "" && len(text) <= longestLabel {
		s.pending = lineBreak
	} else if s.pending == "" {
		s.pending = paragraphBreak
	}
	s.paragraph, s.tracked = nil, false
}

func (s *story) startTable() {
	s.endParagraph()
	s.tables = append(s.tables, &table{})
}

func (s *story) startRow() {
	s.endParagraph()
	if len(s.tables) > 0 {
		t := s.tables[len(s.tables)-1]
		t.rows = append(t.rows, nil)
	}
}

func (s *story) startCell() {
	s.endParagraph()
	if len(s.tables) == 0 {
		return
	}
	t := s.tables[len(s.tables)-1]
	if len(t.rows) == 0 {
		s.startRow()
	}
	row := &t.rows[len(t.rows)-1]
	*row = append(*row, nil)
}

// endTable adds each cell as that of any other table.
func (s *story) endTable() {
	s.endParagraph()
	if len(s.tables) == 0 {
		return
	}
	t := s.tables[len(s.tables)-1]
	s.tables, s.pending = s.tables[:len(s.tables)-1], paragraphBreak
	texts := make([][]string, len(t.rows))
	for i, row := range t.rows {
		for _, cell := range row {
			texts[i] = append(texts[i], cell.text())
		}
	}
	header := redact.HeaderOf(texts)
	for i, row := range t.rows {
		for j, cell := range row {
			f := s.redactor.CellField(headingOf(texts, header, i, j), texts[i][j], redact.Any)
			if i == header && f.Role == redact.Cell {
				f.Role = redact.Heading
			}
			s.add(f, cell)
		}
	}
}

// headingOf returns the heading of a cell in a grid: the one above it, or in a form the label beside it.
func headingOf(rows [][]string, header, row, column int) string {
	switch {
	case header < 0 || row < header:
		return redact.LabelBeside(rows[row], column)
	case row > header && column < len(rows[header]):
		return strings.TrimSpace(rows[header][column])
	}
	return ""
}

// end adds the story to its document.
func (s *story) end() {
	for len(s.tables) > 0 {
		s.endTable()
	}
	s.endParagraph()
	s.addView(redact.Prose, s.shown)
}
