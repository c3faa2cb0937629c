package codec

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/text"
)

// A rowLayout says how a table with a sentence or a text on each row is arranged. Columns count from 0.
type rowLayout struct {
	separator   rune
	skipped     int      // rows above the first of data
	keys        []string // for each column, as a record would call it
	headings    []string
	oneSpan     bool // each row has a text and one entity in it
	words, tags int  // -1 in a table of texts with offsets
}

// A rowSplitter splits lines into cells. A quoted cell may take several lines, as NumPy's lists do.
type rowSplitter struct {
	separator rune
	pending   strings.Builder
	open      bool
}

// split returns nil while the row goes on.
func (c *rowSplitter) split(line string) []string {
	odd := strings.Count(line, `"`)%2 == 1
	opens := strings.Contains(line, `"[`) ||
		c.separator != '\t' && (strings.HasPrefix(line, `"`) || strings.Contains(line, string(c.separator)+`"`))
	c.open = c.open && !odd || !c.open && odd && opens
	c.pending.WriteString(line)
	if c.open && c.pending.Len() < text.MostRecordBytes {
		c.pending.WriteByte('\n')
		return nil
	}
	row := c.pending.String()
	c.pending.Reset()
	return text.Cells(row, c.separator)
}

func isBlankRow(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }

// rowLayout returns the layout that the head shows. Its keys are nil if there is none.
func (in *Source) rowLayout() rowLayout {
	const enoughRows = 100
	return text.GuessSeparator("\t,;|", func(separator rune) (rowLayout, float64) {
		if !strings.ContainsRune(in.Head, separator) {
			return rowLayout{}, 0
		}
		splitter := rowSplitter{separator: separator}
		var rows table
		for _, line := range in.headLines() {
			if cells := splitter.split(line); !isBlankRow(cells) && len(cells) <= mostColumns {
				rows = append(rows, cells)
			}
			if len(rows) == enoughRows {
				break
			}
		}
		if l, found := guessRows(rows, in.Options); found {
			l.separator = separator
			return l, 1
		}
		return rowLayout{}, 0
	})
}

func cellList(cell string) []string {
	items, _ := listOf(toJSON(cell))
	return items
}

// structureIn returns a cell as JSON if it holds a list of lists or of objects, or an object.
func structureIn(cell string) json.RawMessage {
	if cell := strings.TrimSpace(cell); looksLikeList(cell) {
		converted, err := literalToJSON(cell)
		if err == nil && json.Valid(converted) && (converted[0] == '{' || holdsStructures(converted) || firstIn(converted) == ']') {
			return converted
		}
	}
	return nil
}

// guessRows finds a column of lists of tags with one of as many words, or else headings that name a text beside a column of entities.
func guessRows(rows table, opts Options) (l rowLayout, found bool) {
	isTags := func(cell string) bool {
		items := cellList(cell)
		return areTags(items) && (len(items) > 1 || looksLikeList(strings.TrimSpace(cell)))
	}
	holdsLists := func(row []string) bool {
		return len(row) > 1 && slices.ContainsFunc(row, func(cell string) bool { return isTags(cell) || len(structureIn(cell)) > 0 })
	}
	first := slices.IndexFunc(rows, holdsLists)
	if first < 0 {
		return spanRows(rows)
	}
	width := len(rows[first])
	l = rowLayout{keys: make([]string, width), words: -1, tags: -1}
	l.skipped = slices.IndexFunc(rows, func(row []string) bool { return len(row) == width && !isBlankRow(row[1:]) })
	named := slices.IndexFunc(rows[:first], func(row []string) bool {
		return len(row) == width && slices.ContainsFunc(row, func(cell string) bool { return slices.Contains(tagKeys, plainKey(cell)) })
	})
	if named >= 0 { // what is above it is a title
		l.skipped = named
	}
	if top := rows[max(0, l.skipped)]; l.skipped >= 0 && l.skipped < first && !slices.ContainsFunc(top, isTag) {
		l.headings = top
		for c, heading := range top {
			l.keys[c] = plainKey(strings.TrimSpace(heading))
		}
		l.skipped++
	}
	rows = rows[max(0, l.skipped):]
	rank := func(c int, keys []string) int { return slices.Index(append(slices.Clone(keys), l.keys[c]), l.keys[c]) }
	for c := range width {
		fits := rows.share(c, isTags) > 0.3 && rows.share(c, func(cell string) bool { return areTags(cellList(cell)) }) > 0.8
		if opts.TagColumn == c+1 && fits || opts.TagColumn == 0 && fits && (l.tags < 0 || rank(c, tagKeys) <= rank(l.tags, tagKeys)) {
			l.tags = c
		}
	}
	for c := 0; c < width && l.tags >= 0; c++ {
		same := 0
		for _, row := range rows {
			n, cell := len(cellList(field(row, l.tags))), field(row, c)
			if len(cellList(cell)) == n || len(strings.Fields(cell)) == n || n > 1 && codePoints.count(cell) == n {
				same++
			}
		}
		named := rank(c, wordKeys) < len(wordKeys) && rank(l.tags, tagKeys) < len(tagKeys)
		if c != l.tags && (2*same > len(rows) || named) && (l.words < 0 || rank(c, wordKeys) < rank(l.words, wordKeys)) {
			l.words = c
		}
	}
	if l.words >= 0 {
		return l, true
	}
	l.tags = -1
	hasText := slices.ContainsFunc(l.keys, func(key string) bool { return slices.Contains(textKeys, key) || key == "annotationid" })
	return l, hasText && slices.ContainsFunc(rows, func(row []string) bool {
		trial := spanReader{in: scratch(Options{})}
		return slices.ContainsFunc(row, func(cell string) bool { return structureIn(cell) != nil && trial.holdsEntities(structureIn(cell)) })
	})
}

// spanRows recognises a table whose headings name a text, a start, an end and a label.
func spanRows(rows table) (l rowLayout, found bool) {
	for i, top := range rows {
		l = rowLayout{skipped: i + 1, headings: top, oneSpan: true, words: -1, tags: -1}
		for _, heading := range top {
			l.keys = append(l.keys, plainKey(strings.TrimSpace(heading)))
		}
		column := func(keys []string) int {
			return slices.IndexFunc(l.keys, func(key string) bool { return slices.Contains(keys, key) })
		}
		text, label, rest := column(textKeys), column(labelKeys), rows[i+1:]
		if min(text, label, column(startKeys), column(endKeys)) >= 0 { // unless it has a token on each row
			isOffset := func(cell string) bool { _, ok := offsetOf([]byte(strings.TrimSpace(cell))); return ok }
			return l, rest.share(label, isTag) == 0 && rest.share(column(endKeys), isOffset) > 0
		}
	}
	return rowLayout{}, false
}

// spanRecord returns a row's text with its one entity, or with none if those cells are empty.
func spanRecord(row record) record {
	key, _ := row.first(`"`, textKeys...)
	rec := record{"text": row[key], "entities": json.RawMessage("[]")}
	rec["inputhash"] = toJSON("row " + row.scalar("documentid", "docid", "textid")) // so rows with the same text are one document
	for _, key := range []string{"id", "documentid", "docid", "annotator"} {
		if row[key] != nil {
			rec[key] = row[key]
		}
	}
	delete(row, key)
	delete(row, "annotator")
	if row.scalar(startKeys...)+row.scalar(endKeys...) != "" {
		rec["entities"], _ = json.Marshal([]record{row}) // its values are JSON
	}
	return rec
}

func isRows(in *Source) bool { return in.rowLayout().keys != nil }

// readRows reads each row of a table as the JSON record that has the same keys.
func readRows(in *Source) error {
	l := in.rowLayout()
	if l.keys == nil {
		return in.Errorf("no column holds lists of tags beside one with as many words, or lists of entities beside one called text")
	}
	in.headings = l.headings
	r, splitter, rows := newJSONReader(in), rowSplitter{separator: l.separator}, 0
	err := in.eachLine(func(line string) error {
		cells := splitter.split(line)
		if isBlankRow(cells) {
			return nil
		}
		rows++
		switch {
		case rows <= l.skipped:
			if rows < l.skipped || len(cells) != len(l.keys) {
				in.note(in.Line, titleNote)
			}
			return nil
		case slices.EqualFunc(cells, l.keys, func(cell, key string) bool { return plainKey(cell) == key }):
			in.note(in.Line, "repeated headers left out")
			return nil
		case len(cells) <= max(l.words, l.tags) || !isBlankRow(cells[min(len(cells), len(l.keys)):]):
			return in.Errorf("the row %s has %d columns, and the others have %d", quote(line), len(cells), len(l.keys))
		}
		return r.record(l.record(cells))
	})
	if err == nil && splitter.open {
		return in.Errorf("a quoted cell is not closed")
	} else if err != nil {
		return err
	}
	return r.finish()
}

func (l rowLayout) record(cells []string) record {
	rec := record{}
	for c, key := range l.keys {
		cell := field(cells, c)
		switch structure := structureIn(cell); {
		case l.oneSpan && !slices.Contains(textKeys, key):
			rec[key] = toJSON(strings.TrimSpace(cell))
		case l.oneSpan && strings.HasPrefix(l.headings[c], " "): // a space follows each separator
			rec[key] = toJSON(strings.TrimPrefix(cell, " "))
		case l.oneSpan:
			rec[key] = toJSON(cell)
		case l.words >= 0 && (slices.Contains(wordKeys, key) || slices.Contains(tagKeys, key) || slices.Contains(textKeys, key)):
		case structure != nil && !slices.Contains(textKeys, key):
			rec[key] = structure
		case cell == "" && slices.Contains(spanKeys, key) && !slices.Contains(l.keys, "annotationid"):
			rec[key] = json.RawMessage("[]")
		default:
			rec[key] = toJSON(cell)
		}
	}
	if l.oneSpan {
		return spanRecord(rec)
	}
	if l.words >= 0 {
		rec["tokens"], rec["tags"] = toJSON(cells[l.words]), toJSON(cellList(cells[l.tags]))
		if cellList(cells[l.tags]) == nil {
			rec["tags"] = json.RawMessage("[]")
		}
	}
	return rec
}
