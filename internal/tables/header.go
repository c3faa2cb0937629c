package tables

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/text"
)

// A header is where a table names its columns.
type header struct {
	dialect
	row   int // counted from 0; -1 if the columns are known by number
	names []string
}

// titleRows is how far down a header may be, and mostHeadRows how many rows decide the separator.
const titleRows, mostHeadRows = 20, 200

// separators returns the separators that the file may have, the likeliest first.
func (in *Input) separators() string {
	if ext := in.Ext; ext == ".tsv" || ext == ".tab" {
		return "\t,;|"
	}
	return ",\t;|"
}

// headRows returns the cells of the first rows. A blank row has none.
func (in *Input) headRows(d dialect) (rows [][]string) {
	head, text := []byte(in.Head), in.Head
	for len(head) > 0 && len(rows) < mostHeadRows {
		fields, length, err := d.scan(head, true, nil)
		if err != nil {
			break
		}
		var cells []string
		for i := 0; i < len(fields) && strings.Trim(text[:length], " \r\n") != ""; i++ {
			cells = append(cells, strings.TrimSpace(fields[i].text(text)))
		}
		rows, head, text = append(rows, cells), head[length:], text[length:]
	}
	return rows
}

// A shape is how well one separator splits the first rows.
type shape struct {
	header
	rows, regular int // from the header on; those with as many cells as it has
}

// likeliestShape takes for the header the first full row of the commonest width.
func (in *Input) likeliestShape() shape {
	return text.GuessSeparator(in.separators(), func(separator rune) (shape, float64) {
		s := shape{header: header{dialect: dialect{separator: byte(separator), hasLF: in.HasLF}}}
		rows, widths := in.headRows(s.dialect), map[int]int{}
		for _, cells := range rows {
			widths[len(cells)]++
			if len(cells) > 1 && widths[len(cells)] > s.regular {
				s.columns, s.regular = len(cells), widths[len(cells)]
			}
		}
		s.row = max(0, slices.IndexFunc(rows, func(cells []string) bool {
			return len(cells) > 0 && s.columns == 0 || len(cells) == s.columns && slices.ContainsFunc(cells[min(1, len(cells)):], isNotEmpty)
		}))
		for _, cells := range rows[min(s.row, len(rows)):] {
			s.rows += min(1, len(cells))
		}
		if len(rows) > 0 {
			s.names = rows[s.row]
		}
		width := float64(s.columns) / float64(s.columns+1) // below 1, so it only breaks ties
		return s, (float64(s.regular) + width) / (mostHeadRows + 1)
	})
}

// Columns returns the names in the file's likeliest header.
func (in *Input) Columns() []string { return in.likeliestShape().names }

func isNotEmpty(text string) bool { return text != "" }

var (
	columnName = regexp.MustCompile(`^(.{0,49}[^.:!?])?$`)
	hasWord    = regexp.MustCompile(`[\pL\pN]`)
	entityTag  = regexp.MustCompile(`^([BIESLU][-_]\pL\S*|\pL\S+-[BIESLU])$`)
)

// IsSeparated reports whether the file is a table of the user's own, and neither prose nor a corpus.
// mayBeTokens says that it has a column which looks like tags.
func (in *Input) IsSeparated(mayBeTokens bool) bool {
	s := in.likeliestShape()
	if mayBeTokens && in.hasTokenRows(s) {
		return false
	}
	if files.IsTable(in.Ext) {
		return true
	}
	first := strings.Join(s.names, string(s.separator))
	if !in.hasFullRow(s) {
		return false
	}
	return s.regular >= 2 && 10*s.regular >= 9*s.rows && s.row <= 3 && !slices.ContainsFunc(s.names, func(name string) bool {
		return !columnName.MatchString(name)
	}) && (s.separator == '\t' || strings.Contains(strings.ReplaceAll(in.Head, `"`, ""), first)) // prose has a space after a comma
}

// hasFullRow reports whether some row has two cells with words. An indent, a bullet or a comma that ends a line makes no table.
func (in *Input) hasFullRow(s shape) bool {
	return slices.ContainsFunc(in.headRows(s.dialect), func(cells []string) bool {
		return len(slices.DeleteFunc(cells, func(cell string) bool { return !hasWord.MatchString(cell) })) > 1
	})
}

// hasTokenRows reports whether the rows are tokens: no cell is running text, and there are tags or sentences.
func (in *Input) hasTokenRows(s shape) bool {
	const wordsInProse = 3
	tagged, hasBlankRow, cells, prose := false, false, 0, 0
	rows := in.headRows(s.dialect)
	for i, row := range rows {
		hasBlankRow = hasBlankRow || i > s.row && len(row) > 0 && len(rows[i-1]) == 0
		if len(row) < 2 || strings.HasPrefix(row[0], "#") {
			continue
		}
		cells++
		tagged = tagged || slices.ContainsFunc(row, entityTag.MatchString)
		if slices.ContainsFunc(row, func(cell string) bool { return len(strings.Fields(cell)) >= wordsInProse || len(cell) > 60 }) {
			prose++
		}
	}
	return 10*prose <= cells && (tagged || hasBlankRow || !files.IsTable(in.Ext) || s.regular < s.rows/2)
}

// spellings returns the ways to read the names of columns: as they are, and as lists between commas.
func spellings(columns []string) [][]string {
	listed := strings.Split(strings.Join(columns, ","), ",")
	for i := range listed {
		listed[i] = strings.TrimSpace(listed[i])
	}
	return [][]string{columns, listed}
}

// findHeader returns the header that has all the columns.
func (in *Input) findHeader(columns []string) (best header, err error) {
	for _, wanted := range spellings(columns) {
		for _, separator := range []byte(in.separators()) {
			d := dialect{separator: separator, hasLF: in.HasLF}
			rows := in.headRows(d)
			for i, names := range rows[:min(len(rows), titleRows)] {
				if placesOf(wanted, names) == nil || !mayBeHeader(names, wanted, rows[:i]) {
					continue
				}
				if len(names) > best.columns {
					d.columns = len(names)
					best = header{d, i, names}
				}
				if len(names) > 1 {
					break
				}
			}
		}
		if best.names != nil {
			return best, nil
		}
	}
	best = in.likeliestShape().header
	for _, column := range spellings(columns)[1] {
		n, err := strconv.Atoi(column)
		if err != nil || n < 1 || n > len(best.names) {
			missing := slices.IndexFunc(columns, func(c string) bool { return placesOf([]string{c}, best.names) == nil })
			return best, in.Errorf("there is no column %s; it has %s", quote(columns[max(0, missing)]), List(best.names))
		}
	}
	best.row, best.columns = -1, len(best.names)
	return best, nil
}

// mayBeHeader tells a header from a row of data in which a cell happens to be a column's name or number.
func mayBeHeader(names, wanted []string, above [][]string) bool {
	isFull := func(cells []string) bool {
		return len(cells) == len(names) && len(cells) > 1 && !slices.Contains(cells, "")
	}
	isPlace := func(column string) bool {
		n, err := strconv.Atoi(column)
		return err == nil && n >= 1 && n <= len(names)
	}
	isWord := func(name string) bool { return strings.Trim(name, "0123456789") != "" }
	return !slices.ContainsFunc(above, isFull) && (!slices.ContainsFunc(wanted, isPlace) || !slices.ContainsFunc(names, isWord))
}

// placesOf returns those of the names that are wanted, in any letter case, or nil if a wanted one is missing.
func placesOf(wanted, names []string) (places []int) {
	for _, column := range wanted {
		before := len(places)
		for i, name := range names {
			if strings.EqualFold(name, strings.TrimSpace(column)) {
				places = append(places, i)
			}
		}
		if len(places) == before {
			return nil
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// List shows names in a message.
func List(names []string) string {
	const most = 40
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, quote(name))
	}
	if len(names) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(names)-most))
	} else if len(names) == 0 {
		return "none"
	}
	return strings.Join(shown, ", ")
}

func quote(name string) string { return fmt.Sprintf("%.60q", name) }
