package tables

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A Selection says which of a table's cells a caller wants. Each list has names of columns, or such names joined by commas.
type Selection struct {
	Columns []string // those that hold text

	// To redact, a table gives every text that it will write, but for the columns in Pass.
	Redacts    bool
	Hide, Pass []string
	Patient    string // the column for [Row.Patient]
}

// A Use is why a cell is given.
type Use uint8

// The uses.
const (
	Named    Use = iota // its column is one of Columns
	Hidden              // its column is one of Hide, or the Patient
	Unnamed             // its column is in no list
	Passed              // its column is one of Pass, so it is not given at all
	Heading             // it is a heading or a key
	Title               // it stands above the header
	Entities            // it is the list that an earlier tagging added
)

// required returns the columns that a table must have.
func (s Selection) required() []string {
	if s.Patient == "" {
		return slices.Concat(s.Columns, s.Hide)
	}
	return slices.Concat(s.Columns, s.Hide, []string{s.Patient})
}

// Among returns the selection with each name split at its commas, unless it is one of the headings as it stands.
func (s Selection) Among(headings []string) Selection {
	split := func(list []string) (names []string) {
		for _, given := range list {
			names = append(names, strings.TrimSpace(given))
			if strings.Contains(given, ",") && placesOf([]string{given}, headings) == nil {
				names = append(names, spellings([]string{given})[1]...)
			}
		}
		return names
	}
	s.Columns, s.Hide, s.Pass = split(s.Columns), split(s.Hide), split(s.Pass)
	return s
}

// UseOf returns the use of a column, given a test of whether a name is the column's. Of two lists, the one that hides more wins.
func (s Selection) UseOf(is func(name string) bool) Use {
	has := func(list []string) bool { return slices.ContainsFunc(list, is) }
	switch {
	case has(s.Hide):
		return Hidden
	case has(s.Columns):
		return Named
	case has(s.Pass):
		return Passed
	case s.Patient != "" && is(s.Patient):
		return Hidden
	}
	return Unnamed
}

var entitiesName = regexp.MustCompile(`(?i)^(entities(_.*)?|spans|ents)$`)

// isEntities reports whether a column's value is a list of entities with their offsets, as tagging adds it.
func isEntities(column, value string) bool {
	return strings.HasPrefix(value, "[") && entitiesName.MatchString(column) && gjson.Get(value, "0.start").Exists()
}

// A Listed entity is one that an earlier tagging wrote into a cell.
type Listed struct{ Label, Text string }

// Listed returns the entities that the cell lists.
func (c *Cell) Listed() (all []Listed) {
	for _, e := range gjson.Parse(c.Text).Array() {
		all = append(all, Listed{e.Get("label").Str, e.Get("text").Str})
	}
	return all
}
