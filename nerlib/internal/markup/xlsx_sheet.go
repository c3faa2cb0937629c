package markup

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/tagloom/tagloom/internal/tables"
	"github.com/tagloom/tagloom/nerlib/internal/redact"
)

// A sheet is what is kept of a worksheet.
type sheet struct {
	name     *run
	newName  string
	visible  bool
	rows     [][]cell
	hidden   []bool // by row
	columns  []column
	merged   []excelize.MergeCell
	panes    excelize.Panes
	margins  func() *excelize.HeaderFooterOptions
	comments []comment
}

type cell struct {
	*run    // its text, or its number written out
	style   *style
	kind    excelize.CellType // a number, a boolean or a date if it is not text
	number  float64
	formula *run // or nil
}

type column struct {
	width   float64
	visible bool
}

type comment struct {
	cell         string
	author, text *run
}

func (w *workbook) readSheet(name string) error {
	if _, err := w.file.GetCellType(name, "A1"); err != nil && strings.Contains(err.Error(), "is not a worksheet") {
		w.Removed["charts"]++
		return nil
	}
	s := &sheet{name: w.addText(redact.NewField(redact.Name, name))}
	texts, err := w.readCells(name, s)
	if err != nil {
		return err
	}
	w.addCells(s, texts)
	w.sheets = append(w.sheets, s)
	return cmp.Or(w.readLayout(name, s), w.readComments(name, s), w.readMargins(name, s))
}

func (w *workbook) readCells(name string, s *sheet) (texts [][]string, err error) {
	rows, err := w.file.Rows(name)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	widest := 0
	for rows.Next() {
		values, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, err
		}
		widest = max(widest, len(values))
		row := make([]cell, len(values))
		for i := 0; i < len(values) && err == nil; i++ {
			row[i], err = w.readCell(name, at(i, len(texts)), values[i])
			values[i] = row[i].text
		}
		if err != nil {
			return nil, err
		}
		texts, s.rows, s.hidden = append(texts, values), append(s.rows, row), append(s.hidden, rows.GetRowOpts().Hidden)
	}
	const mostLaidOut = 256 // columns that keep their width; excelize takes quadratic time to set those
	s.columns = make([]column, min(widest, mostLaidOut))
	return texts, rows.Error()
}

// at returns the name of a cell, whose column and row count from 0.
func at(column, row int) string {
	name, _ := excelize.CoordinatesToCellName(column+1, row+1) // the file has such a cell
	return name
}

func (w *workbook) readCell(sheet, name, value string) (c cell, err error) {
	c.run = &run{text: value}
	number, errStyle := w.file.GetCellStyle(sheet, name)
	kind, errKind := w.file.GetCellType(sheet, name)
	formula, errFormula := w.file.GetCellFormula(sheet, name)
	if err := cmp.Or(errStyle, errKind, errFormula); err != nil {
		return c, err
	}
	if c.style, err = w.style(number); err != nil {
		return c, err
	}
	if formula != "" {
		c.formula = w.addFormula(formula)
	}
	parsed, errNumber := strconv.ParseFloat(value, 64)
	switch isNumber := errNumber == nil; {
	case !isNumber:
	case kind == excelize.CellTypeBool:
		c.kind, c.number = kind, parsed
	case kind == excelize.CellTypeNumber || kind == excelize.CellTypeUnset:
		c.kind, c.number, c.text = excelize.CellTypeNumber, parsed, strconv.FormatFloat(parsed, 'f', -1, 64)
		if day, err := excelize.ExcelDateToTime(parsed, w.from1904); c.style.isDate && parsed >= 1 && err == nil {
			c.kind, c.text = excelize.CellTypeDate, day.Format(time.DateOnly)
		}
	}
	return c, nil
}

// formulaText is a string, the name of a sheet, or a long number.
var formulaText = regexp.MustCompile(`"(?:[^"]|"")*"|'[^']*'!|[\pL\pN_.]+!|\b\d{4,}\b`)

// addFormula returns a run that changes if the formula has an identifier, or nil if it needs something that is removed.
func (w *workbook) addFormula(formula string) *run {
	lower := strings.ToLower(formula)
	if strings.Contains(formula, "[") || slices.ContainsFunc(w.names, func(name string) bool { return strings.Contains(lower, name) }) {
		w.Removed["formulas"]++
		return nil
	}
	r := &run{text: formula}
	shown := []byte(strings.Repeat(" ", len(formula)))
	for _, found := range formulaText.FindAllStringIndex(formula, -1) {
		copy(shown[found[0]:], formula[found[0]:found[1]])
	}
	w.add(redact.NewField(redact.Name, string(shown)), view{r})
	return r
}

var uses = map[tables.Use]redact.Use{tables.Named: redact.Text, tables.Hidden: redact.Hidden, tables.Unnamed: redact.Any}

// addCells adds a field for each cell. Where the user has named columns of text, the sheet's others are inspected as those of any table.
func (w *workbook) addCells(s *sheet, texts [][]string) {
	const titleRows = 20
	selection := w.columns.Among(slices.Concat(texts[:min(len(texts), titleRows)]...))
	useOf := func(heading string) tables.Use {
		return selection.UseOf(func(name string) bool { return strings.EqualFold(name, strings.TrimSpace(heading)) })
	}
	header := slices.IndexFunc(texts[:min(len(texts), titleRows)], func(row []string) bool {
		return slices.ContainsFunc(row, func(heading string) bool {
			return useOf(heading) == tables.Named || useOf(heading) != tables.Unnamed && redact.IsHeader(row)
		})
	})
	inspects, patient := false, -1
	if header < 0 {
		header = redact.HeaderOf(texts)
	}
	for j := 0; header >= 0 && j < len(texts[header]); j++ {
		heading := strings.TrimSpace(texts[header][j])
		w.headings, inspects = append(w.headings, heading), inspects || useOf(heading) == tables.Named
		if heading != "" && strings.EqualFold(heading, w.columns.Patient) {
			patient = j
		}
		if useOf(heading) == tables.Passed && !slices.Contains(w.Passed, heading) {
			w.Passed = append(w.Passed, heading)
		}
	}
	for i, row := range s.rows {
		w.rows++
		for j, c := range row {
			heading := headingOf(texts, header, i, j)
			use := useOf(heading)
			if use == tables.Passed || c.kind == excelize.CellTypeBool || strings.TrimSpace(c.text) == "" {
				continue
			}
			f := w.redactor.CellField(heading, c.text, uses[use])
			if i == header {
				f = redact.NewField(redact.Heading, c.text)
			} else if inspects && i > header && use == tables.Unnamed {
				f.Column = cmp.Or(heading, strings.TrimRight(at(j, 0), "1"))
				w.Inspected = append(w.Inspected, Cell{len(w.Fields), i + 1})
			}
			f.Row = w.rows
			if i > header && patient >= 0 && patient < len(row) {
				f.Patient = texts[i][patient]
			}
			w.add(f, view{c.run})
		}
	}
}

func (w *workbook) readLayout(name string, s *sheet) (err error) {
	var errs [5]error
	s.visible, errs[0] = w.file.GetSheetVisible(name)
	s.merged, errs[1] = w.file.GetMergeCells(name, true)
	s.panes, errs[2] = w.file.GetPanes(name)
	for j := range s.columns {
		letters := strings.TrimRight(at(j, 0), "1")
		s.columns[j].width, errs[3] = w.file.GetColWidth(name, letters)
		s.columns[j].visible, errs[4] = w.file.GetColVisible(name, letters)
	}
	validations, errValidations := w.file.GetDataValidations(name)
	formats, errFormats := w.file.GetConditionalFormats(name)
	links, errLinks := w.file.GetHyperLinkCells(name, "")
	for what, n := range map[string]int{"validation rules": len(validations), "conditional formats": len(formats), "links": len(links)} {
		if n > 0 {
			w.Removed[what] += n
		}
	}
	return cmp.Or(cmp.Or(errs[:]...), errValidations, errFormats, errLinks)
}

func (w *workbook) readComments(name string, s *sheet) error {
	comments, err := w.file.GetComments(name)
	for _, c := range comments {
		for _, r := range c.Paragraph {
			c.Text += r.Text
		}
		author, text := w.addText(w.redactor.PersonField(c.Author)), w.addText(redact.NewField(redact.Prose, c.Text))
		s.comments = append(s.comments, comment{c.Cell, author, text})
	}
	return err
}

// marginCode starts a section of a header or a footer, sets its font, or stands for the page number or the like.
var marginCode = regexp.MustCompile(`&"[^"]*"|&K\w{6}|&\d+|&[A-Z]`)

func (w *workbook) readMargins(name string, s *sheet) error {
	m, err := w.file.GetHeaderFooter(name)
	if m == nil {
		s.margins = func() *excelize.HeaderFooterOptions { return nil }
		return err
	}
	stored := map[*string]view{}
	for _, text := range []*string{&m.OddHeader, &m.OddFooter, &m.EvenHeader, &m.EvenFooter, &m.FirstHeader, &m.FirstFooter} {
		margin, from := story{Document: w.Document}, 0
		for _, code := range append(marginCode.FindAllStringIndex(*text, -1), []int{len(*text), len(*text)}) {
			stored[text] = append(stored[text], margin.append((*text)[from:code[0]], unchanged), &run{text: (*text)[code[0]:code[1]]})
			if slices.Contains([]string{"&L", "&C", "&R"}, (*text)[code[0]:code[1]]) {
				margin.endParagraph()
			}
			from = code[1]
		}
		margin.end()
	}
	s.margins = func() *excelize.HeaderFooterOptions {
		for text, v := range stored {
			letters := []rune(v.redacted())
			*text = string(letters[:min(len(letters), excelize.MaxFieldLength)])
		}
		return m
	}
	return err
}
