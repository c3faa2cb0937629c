package tables

import (
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// A walk finds the cells of a JSON object.
type walk struct {
	Selection
	columns []string // those to tag, as the records spell them
	seen    []bool   // by column

	keys      []string // the object's own
	cells     []Cell
	patient   string
	passed    []string
	misshapen string // a key that holds a text, and should hold an object
}

// A place is where a value lies in an object.
type place struct {
	keys, path string // the path has the places in lists too
	column     int    // among those that are tagged, or -1
	use        Use
}

func (w *walk) object(text string) {
	for key, value := range gjson.Parse(strict(text)).ForEach {
		w.keys = append(w.keys, key.Str)
		w.member(key, value, place{key.Str, key.Str, -1, Unnamed})
	}
}

// member is given the place of its value, which still has the use and the column of the object around it.
func (w *walk) member(key, value gjson.Result, at place) {
	is := func(name string) bool { return strings.EqualFold(name, at.keys) }
	for i, name := range w.columns {
		if is(name) {
			w.seen[i] = true
			if at.column < 0 && at.use != Hidden {
				at.column, at.use = i, Named
			}
		}
	}
	if w.Patient != "" && is(w.Patient) {
		w.patient = value.String()
	}
	use := w.UseOf(is)
	switch {
	case !w.Redacts:
	case use == Hidden, use == Passed && at.use != Hidden:
		at.use = use
	case use == Unnamed && at.use != Passed && !w.leadsToColumn(at.keys):
		w.add(key, at, Heading)
	}
	if use == Passed && at.use == Passed {
		w.passed = append(w.passed, at.keys)
	}
	if w.Redacts && at.use == Unnamed && isEntities(key.Str, value.Raw) {
		w.add(value, at, Entities)
		return
	}
	w.value(value, at)
}

func (w *walk) leadsToColumn(keys string) bool {
	for _, name := range w.columns {
		if len(name) > len(keys) && name[len(keys)] == '.' && strings.EqualFold(keys, name[:len(keys)]) {
			return true
		}
	}
	return false
}

func (w *walk) value(v gjson.Result, at place) {
	switch {
	case v.Type == gjson.JSON && (w.Redacts || at.column >= 0 || w.leadsToColumn(at.keys)):
		n := 0
		for key, inner := range v.ForEach {
			if v.IsArray() {
				w.value(inner, place{at.keys, at.path + "." + strconv.Itoa(n), at.column, at.use})
			} else {
				w.member(key, inner, place{at.keys + "." + key.Str, at.path + "." + key.Str, at.column, at.use})
			}
			n++
		}
	case v.Type != gjson.String && v.Type != gjson.Number, at.use == Passed:
	case at.use == Unnamed && v.String() != "" && w.leadsToColumn(at.keys):
		w.misshapen = at.keys
	case at.use == Named || w.Redacts:
		w.add(v, at, at.use)
	}
}

func (w *walk) add(v gjson.Result, at place, use Use) {
	c := Cell{field: field{v.Index, v.Index + len(v.Raw), v.Type == gjson.String}, Use: use, Column: at.keys, column: at.column, Text: v.Raw}
	if c.quoted {
		c.Text = v.Str
	}
	if c.quoted && strings.Contains(v.Raw, `\u`) {
		c.escaped = !strings.ContainsFunc(v.Raw, func(r rune) bool { return r >= utf8.RuneSelf })
		_ = json.Unmarshal([]byte(v.Raw), &c.Text) // it is valid, and gjson drops what follows half a surrogate pair
	}
	if at.column >= 0 && !strings.EqualFold(at.path, w.columns[at.column]) {
		c.path = at.path
	}
	w.cells = append(w.cells, c)
}
