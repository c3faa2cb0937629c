package tables

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/tagloom/tagloom/internal/message"
)

// An objects table is JSON objects, one after another or in a list.
type objects struct {
	Selection // as it was given
	spelled   Selection
	in        *Input
	columns   []string // as the records spell them
	narrow    bool     // its encoding lacks some characters
	lacking   int      // the records that have not all of the columns
	passed    []string
}

// Objects returns the table of a JSON file. A column is a key, or keys joined by full stops.
func Objects(in *Input, s Selection) Table {
	return &objects{Selection: s, spelled: s.Among(nil), in: in, columns: s.Columns, narrow: in.Style.Narrow()}
}

func (t *objects) Passed() []string { return t.passed }

func (t *objects) Warning() string {
	if t.lacking == 0 {
		return ""
	}
	return fmt.Sprintf("records that lack %s: %d", strings.ReplaceAll(List(t.columns), `", "`, `" or "`), t.lacking)
}

func (*objects) Suits(ext string) bool { return ext == ".jsonl" || ext == ".ndjson" || ext == ".json" }

// Records are held back until each column has been seen, so that a misspelt one lets no text through.
const mostHeldBytes = 4 << 20

var stringOrPythonNumber = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

// strict puts empty lists of the same length in place of what Python writes for the numbers that JSON lacks.
func strict(text string) string {
	if !strings.Contains(text, "NaN") && !strings.Contains(text, "Infinity") {
		return text
	}
	return stringOrPythonNumber.ReplaceAllStringFunc(text, func(found string) string {
		if found[0] == '"' {
			return found
		}
		return fmt.Sprintf("%-*s", len(found), "[]")
	})
}

// splitObjects yields an object, or what lies between two.
func (t *objects) splitObjects(text []byte, atEOF bool) (int, []byte, error) {
	gap := 0
	for gap < len(text) && strings.IndexByte(" \t\r\n,[]", text[gap]) >= 0 {
		gap++
	}
	switch {
	case len(text) == 0:
		return 0, nil, nil
	case gap > 0:
		return gap, text[:gap], nil
	case text[0] != '{':
		return 0, nil, t.in.Errorf("a record must be a JSON object, in braces")
	}
	return t.in.SplitJSON(text, atEOF)
}

func (t *objects) EachRow(do func(*Row) error) error {
	var held []*Row
	size, resolved := 0, false
	release := func(last bool) (err error) {
		if err = t.resolveColumns(held); err != nil && !last {
			return nil
		}
		for i := 0; i < len(held) && err == nil; i++ {
			err = t.visit(held[i], do)
		}
		held, resolved = nil, true
		return err
	}
	err := t.in.EachRecord(t.splitObjects, func(record []byte) error {
		text := string(record)
		r := &Row{Text: text, Line: t.in.Line}
		if text[0] == '{' && !gjson.Valid(strict(text)) {
			return t.in.Errorf("the record is not valid JSON")
		}
		if resolved {
			return t.visit(r, do)
		}
		held, size = append(held, r), size+len(text)
		if n := len(held); n&(n-1) != 0 && size < mostHeldBytes { // looking again at each would take quadratic time
			return nil
		}
		return release(size >= mostHeldBytes)
	})
	if err != nil || resolved {
		return err
	}
	return release(true)
}

// resolveColumns chooses the spelling of the columns that the first records have.
func (t *objects) resolveColumns(rows []*Row) error {
	var keys []string
	missing := ""
	for i, columns := range spellings(t.required()) {
		seen, records := make([]bool, len(columns)), 0
		for _, r := range rows {
			if r.Text[0] == '{' {
				w := walk{columns: columns, seen: seen}
				w.object(r.Text)
				keys, records = appendNew(keys, w.keys), records+1
			}
		}
		if !slices.Contains(seen, false) {
			if len(t.Columns) > 0 {
				t.columns = spellings(t.Columns)[i]
			}
			return nil
		} else if records == 0 && t.in.Whole && !strings.Contains(t.in.Head, "{") {
			return nil
		}
		missing = columns[slices.Index(seen, false)]
	}
	return t.in.ErrorAt(0, "there is no key %s; it has %s", quote(missing), List(keys))
}

// appendNew keeps a list of keys for a message.
func appendNew(keys, more []string) []string {
	const most = 100
	for _, key := range more {
		if len(keys) < most && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// visit gives a row its cells, and then to do.
func (t *objects) visit(r *Row, do func(*Row) error) error {
	if r.Text[0] != '{' {
		return do(r)
	}
	w := walk{columns: t.columns, seen: make([]bool, len(t.columns)), Selection: t.spelled}
	w.object(r.Text)
	if w.misshapen != "" && t.Redacts {
		return t.in.ErrorAt(r.Line, "the key %s holds a value, where %s names a key inside it", quote(w.misshapen), message.Columns).
			Advise("name that key too")
	}
	if slices.Contains(w.seen, false) {
		t.lacking++
	}
	r.Cells, r.Patient, r.names, t.passed = w.cells, w.patient, entityNames(t.columns, w.keys), appendNew(t.passed, w.passed)
	r.record, r.end = true, len(strings.TrimRight(r.Text[:len(r.Text)-1], " \t\r\n"))
	return do(r)
}

// redacted keeps to ASCII where the file does.
func (t *objects) redacted(c *Cell) string {
	if c.Use == Entities {
		return c.Tagged.Text
	}
	return string(appendString(nil, c.Tagged.Text, c.escaped || t.narrow))
}

func (t *objects) withEntities(out []byte, r *Row) []byte {
	out = append(out, r.Text[:r.end]...)
	for column, name := range r.names {
		if out[len(out)-1] != '{' {
			out = append(out, ',')
		}
		out = appendEntities(append(appendString(out, name, false), ':'), r, column, t.narrow)
	}
	return append(out, r.Text[r.end:]...)
}

// isAnnotation reports whether a key marks the record of a corpus. Labels that are not spans are the classes of a row.
func isAnnotation(key string, value gjson.Result) bool {
	switch key {
	case "label", "labels":
		first := value.Get("0")
		return value.Type == gjson.JSON && (first.Type == gjson.JSON || !first.Exists())
	case "entities", "spans", "ents", "tokens", "words", "ner_tags", "annotations", "predictions":
		return value.Type == gjson.JSON
	}
	return false
}

// Keys returns the keys of the file's first object, and whether it is a record of a corpus.
func (in *Input) Keys() (keys []string, annotated bool) {
	first := strings.TrimLeft(in.Head, " \t\r\n[")
	if !strings.HasPrefix(first, "{") || !strings.HasPrefix(strings.TrimSpace(first[1:]), `"`) {
		return nil, true
	}
	if length, _, _ := in.SplitJSON([]byte(first), false); length > 0 {
		first = first[:length]
	}
	for key, value := range gjson.Parse(strict(first)).ForEach {
		keys, annotated = append(keys, key.Str), annotated || isAnnotation(key.Str, value)
	}
	return keys, annotated
}
