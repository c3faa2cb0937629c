package markup

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/tagloom/tagloom/internal/office"
	"github.com/tagloom/tagloom/internal/tables"
	"github.com/tagloom/tagloom/nerlib/internal/redact"
)

// A workbook is an Excel file that is being redacted. It is written as a new one, with only what was checked.
// An edited file would keep the old texts in its table of shared strings, and in the caches of its charts.
type workbook struct {
	*Document
	file     *excelize.File
	columns  tables.Selection
	headings []string // of all sheets
	sheets   []*sheet
	styles   map[int]*style // by their number in the file
	names    []string       // the defined ones, in lower case
	from1904 bool           // dates count from that year
	rows     int            // so far
}

// removedFolders names what a workbook's parts are, by their folders.
var removedFolders = map[string]string{
	"xl/media/": "images", "xl/charts/chart": "charts", "xl/drawings/drawing": "drawings", "xl/pivotTables/pivot": "pivot tables",
	"xl/externalLinks/ext": "links", "xl/embeddings/": "embedded files", "xl/vbaProject": "scripts", "xl/connections": "links",
	"xl/tables/": "table definitions", "docProps/custom": "custom properties", "customXml/item": "custom properties",
}

func readWorkbook(content []byte, z *zip.Reader, r *redact.Redactor, columns tables.Selection) (*Document, error) {
	f, err := office.OpenWorkbook(content, z)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	w := &workbook{Document: newDocument(".xlsx", r), file: f, columns: columns, styles: map[int]*style{}}
	w.countRemoved(z)
	for _, name := range f.GetDefinedName() {
		w.names = append(w.names, strings.ToLower(name.Name))
		w.Removed["defined names"]++
	}
	settings, errSettings := f.GetWorkbookProps()
	properties, errProperties := f.GetDocProps()
	if err := cmp.Or(errSettings, errProperties); err != nil {
		return nil, fmt.Errorf("the file is damaged: %w", err)
	}
	w.from1904 = settings.Date1904 != nil && *settings.Date1904
	for _, name := range f.GetSheetList() {
		if err := w.readSheet(name); err != nil {
			return nil, fmt.Errorf("the sheet %.40q: %w", name, err)
		}
	}
	if err := w.checkColumns(); err != nil {
		return nil, err
	}
	describe := w.describe(properties)
	w.write = func(out io.Writer) error { return w.writeNew(out, describe()) }
	return w.Document, nil
}

func (w *workbook) countRemoved(z *zip.Reader) {
	for _, part := range z.File {
		for folder, what := range removedFolders {
			if strings.HasPrefix(part.Name, folder) && !part.FileInfo().IsDir() && !strings.Contains(part.Name, "itemProps") {
				w.Removed[what]++
			}
		}
	}
}

func (w *workbook) checkColumns() error {
	for _, given := range slices.Concat(w.columns.Columns, w.columns.Hide, []string{w.columns.Patient}) {
		lacks := func(name string) bool {
			return !slices.ContainsFunc(w.headings, func(h string) bool { return strings.EqualFold(h, strings.TrimSpace(name)) })
		}
		if given != "" && lacks(given) && slices.ContainsFunc(strings.Split(given, ","), lacks) {
			return fmt.Errorf("there is no column %.60q; it has %s", given, tables.List(w.headings))
		}
	}
	if len(w.sheets) == 0 {
		return errors.New("it has no sheet of cells")
	}
	return nil
}

// describe returns what gives the workbook's properties once they are redacted. Its times are left out.
func (w *workbook) describe(p *excelize.DocProperties) func() *excelize.DocProperties {
	prose := func(text string) *run { return w.addText(w.redactor.CellField("", text, redact.Any)) }
	creator, editor := w.addText(w.redactor.PersonField(p.Creator)), w.addText(w.redactor.PersonField(p.LastModifiedBy))
	title, subject, description := prose(p.Title), prose(p.Subject), prose(p.Description)
	keywords, category := prose(p.Keywords), prose(p.Category)
	return func() *excelize.DocProperties {
		return &excelize.DocProperties{
			Creator: cmp.Or(creator.redacted(), "tagloom"), LastModifiedBy: editor.redacted(), Title: title.redacted(), Subject: subject.redacted(),
			Description: description.redacted(), Keywords: keywords.redacted(), Category: category.redacted(),
		}
	}
}

func (w *workbook) writeNew(out io.Writer, properties *excelize.DocProperties) error {
	f := excelize.NewFile()
	defer f.Close()
	err := cmp.Or(f.SetDocProps(properties), f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &w.from1904}))
	var taken []string
	for i, s := range w.sheets {
		s.newName = freeName(s.name.redacted(), taken)
		taken = append(taken, strings.ToLower(s.newName))
		if i == 0 {
			err = cmp.Or(err, f.SetSheetName(f.GetSheetName(0), s.newName))
		} else if err == nil {
			_, err = f.NewSheet(s.newName)
		}
	}
	f.SetActiveSheet(max(0, slices.IndexFunc(w.sheets, func(s *sheet) bool { return s.visible })))
	for _, s := range w.sheets {
		if !s.visible {
			err = cmp.Or(err, f.SetSheetVisible(s.newName, false))
		}
	}
	for i := 0; i < len(w.sheets) && err == nil; i++ {
		err = w.writeSheet(f, w.sheets[i])
	}
	if err != nil {
		return err
	}
	return f.Write(out)
}

var notInName = strings.NewReplacer("[", "(", "]", ")", "/", "-", `\`, "-", ":", "-", "?", "", "*", "")

// freeName returns a name that Excel allows a sheet, and that no other has.
func freeName(wanted string, taken []string) string {
	letters := []rune(notInName.Replace(wanted))
	name := string(letters[:min(len(letters), excelize.MaxSheetNameLength)])
	for n := 2; slices.Contains(taken, strings.ToLower(name)); n++ {
		ending := fmt.Sprint(" ", n)
		name = string(letters[:min(len(letters), excelize.MaxSheetNameLength-len(ending))]) + ending
	}
	return name
}

// A style is the formatting that some cells share.
type style struct {
	*excelize.Style
	isDate bool
	number int // in the new file, once it is there
}

var (
	// literal is the text that a number format shows as it is.
	literal = regexp.MustCompile(`"[^"]*"|(?:\\.)+|\[[^\]]*\]`)
	word    = regexp.MustCompile(`^(?:[^\[].*)?(?:\p{Lu}(?:\\?\pL){2}|\d{4})`)
)

func (w *workbook) style(number int) (*style, error) {
	if w.styles[number] != nil {
		return w.styles[number], nil
	}
	s, err := w.file.GetStyle(number)
	if err != nil {
		return nil, err
	}
	// ECMA-376 numbers the built-in formats, of which these show a day.
	isDate := s.NumFmt >= 14 && s.NumFmt <= 17 || s.NumFmt == 22 || s.NumFmt >= 27 && s.NumFmt <= 31 || s.NumFmt >= 50 && s.NumFmt <= 58
	if format := s.CustomNumFmt; format != nil {
		isDate = strings.ContainsAny(literal.ReplaceAllString(*format, ""), "dDyY")
		s.CustomNumFmt = new(literal.ReplaceAllStringFunc(*format, func(text string) string {
			if !word.MatchString(text) { // a unit or a separator
				return text
			}
			w.Removed["words in number formats"]++
			return `""`
		}))
	}
	w.styles[number] = &style{Style: s, isDate: isDate}
	return w.styles[number], nil
}
