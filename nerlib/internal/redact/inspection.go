package redact

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/message"
)

// An Inspection looks for identifiers in the columns that the user did not name. The zero value has seen no cell.
type Inspection struct {
	columns []*inspected
	byName  map[string]*inspected
}

type inspected struct {
	name    string
	cells   int             // those that have a value
	sure    string          // the first reason that leaves no doubt
	likely  int             // the cells in which the model takes a word or two for a name
	example string          // the first of those
	numbers map[string]bool // the values that look like record numbers
}

// recordNumber is too short for a recogniser, and does not end as a round amount does.
var recordNumber = regexp.MustCompile(`^\pL{0,3}-?\d{3,4}(?:\d[1-9]|[1-9]0)$`)

// isOfBirthDates reports whether a heading promises dates of birth.
func isOfBirthDates(heading string) bool {
	isBirth := func(word string) bool { return word == "dob" || word == "born" || strings.HasPrefix(word, "birth") }
	return readHeading(heading).tag == dateLabel && slices.ContainsFunc(wordsOf(heading), isBirth)
}

// Add notes a field of an unnamed column, after [Redactor.Read].
func (in *Inspection) Add(f *Field, row int) {
	if isMissing(f.Text) {
		return
	}
	c := in.byName[f.Column]
	if c == nil {
		if in.byName == nil {
			in.byName = map[string]*inspected{}
		}
		c = &inspected{name: f.Column, numbers: map[string]bool{}}
		in.byName[f.Column], in.columns = c, append(in.columns, c)
	}
	c.cells++
	if recordNumber.MatchString(f.Text) {
		c.numbers[f.Text] = true
	}
	likely := false
	for _, found := range f.Found {
		switch reason := fmt.Sprintf("%s, on line %d", found.Label, row); {
		case !found.hides() || found.By == suspected || c.sure != "":
		case found.By == given:
			c.sure = found.Label + ", by its heading"
		case found.By != decoded && found.By != restored, isSentence(tokensOf(&f.Document)):
			c.sure = reason
		case !likely:
			likely, c.likely, c.example = true, c.likely+1, cmp.Or(c.example, reason)
		}
	}
}

// reason says why a column is taken to hold identifiers, or is empty.
// Where the model takes a few values of many for names, it only hides those.
func (c *inspected) reason() string {
	words := wordsOf(c.name)
	isUnknown := !slices.ContainsFunc(words, func(word string) bool { return commonWords()[word] == plainWord || ordinary[word] })
	switch {
	case c.sure != "":
		return c.sure
	case isOfBirthDates(c.name): // dates are kept, and whoever keeps them usually means those of visits
		return "a date of birth, by its heading"
	case 3*c.likely >= c.cells:
		return c.example
	case isUnknown && 2*len(c.numbers) > c.cells:
		return "its values look like record numbers"
	}
	return ""
}

// Err names the columns that hold identifiers, if any does.
func (in *Inspection) Err() error {
	const most = 20
	var reasons []string
	for _, c := range in.columns {
		if reason := c.reason(); reason != "" && len(reasons) < most {
			reasons = append(reasons, fmt.Sprintf("%.60q (%s)", c.name, reason))
		}
	}
	if len(reasons) == 0 {
		return nil
	}
	subject := "a column that was not named seems"
	if len(reasons) > 1 {
		subject = "some columns that were not named seem"
	}
	return message.Errorf("%s to hold identifiers: %s. For each, say %s to replace its values, "+
		"%s to redact it as text, or %s to leave it as it is",
		subject, strings.Join(reasons, ", "), message.Hide, message.Columns, message.Pass)
}
