package codec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/text"
)

const discontinuousNote = "discontinuous entities read as one entity for each part"

// An annotation is a text with entities that are given by their offsets.
type annotation struct {
	id, domain, text string
	entities         []standoff
	tokens           [][]givenToken // of each sentence, if the file has them
	unit             *unit          // if the format or the file says it
	mayIncludeEnds   bool
}

// freelyCovered is a sum of entities' lengths that takes no time, however deep they lie.
const freelyCovered = 1 << 20

// coverage returns the sum of the entities' lengths, which bounds the work on them.
func (a *annotation) coverage() (sum int) {
	for _, e := range a.entities {
		for _, f := range e.fragments {
			sum += min(max(f[1]-f[0], 0), len(a.text))
		}
	}
	return sum
}

// document makes a raw document of an annotation.
func (in *Source) document(a *annotation) (data.Document, error) {
	if a.coverage() > text.MostDepth*len(a.text)+freelyCovered {
		return data.Document{}, in.TooDeep()
	}
	placed, c, err := in.place(a)
	if err != nil {
		return data.Document{}, err
	}
	in.warnOfUnit(a, placed)
	marks, err := in.marks(a.text, placed)
	if err != nil {
		return data.Document{}, err
	}
	for _, m := range marks {
		if splitsWord(a.text, m.Start) || splitsWord(a.text, m.End) {
			in.note(in.Line, "entities whose edge splits a word, so that no model can find them exactly")
		}
	}
	d, fits := tokenized(a.text, a.tokens, c, marks)
	if !fits && a.tokens != nil {
		in.note(in.Line, "records tokenized again because their tokens do not fit their text or entities")
	}
	if !fits {
		if d, err = data.ByClusters.Annotate(a.text, marks); err != nil {
			return d, in.Errorf("%v", err)
		}
	}
	d.ID, d.Domain, d.Raw = a.id, a.domain, true
	return d, nil
}

// emitAnnotation sends an annotation as a document.
func (in *Source) emitAnnotation(a *annotation) error {
	d, err := in.document(a)
	if err != nil {
		return err
	}
	in.emit(Piece{Document: d})
	return in.interrupted()
}

// blank is a shorter name, which a variable called text does not shadow.
func blank(r rune) bool { return text.IsBlank(r) }

// marks returns placed entities as marks in text, in order and without overlaps.
func (in *Source) marks(text string, placed []standoff) ([]data.Mark, error) {
	var marks []data.Mark
	for _, e := range placed {
		if e.label == "" {
			in.note(e.line, "entities without a label left out")
			continue
		}
		label, err := in.label(e.line, e.label)
		if err != nil {
			return nil, err
		}
		var parts []data.Mark
		for _, f := range slices.SortedFunc(slices.Values(e.fragments), func(a, b [2]int) int { return a[0] - b[0] }) {
			start, end := f[0], f[1]
			if n := len(parts) - 1; n >= 0 && strings.TrimFunc(text[min(parts[n].End, start):start], blank) == "" {
				parts[n].End = max(parts[n].End, end)
			} else {
				parts = append(parts, data.Mark{Start: start, End: end, Label: label})
			}
		}
		if len(parts) > 1 {
			in.note(e.line, discontinuousNote)
		}
		for _, m := range parts {
			if m, ok := in.trim(text, m, e.line); ok {
				marks = append(marks, m)
			}
		}
	}
	return flatten(in, marks), nil
}

// trim takes white space off a mark's edges, and reports whether anything is left.
func (in *Source) trim(text string, m data.Mark, line int) (data.Mark, bool) {
	given := m
	m.Start = m.End - len(strings.TrimLeftFunc(text[m.Start:m.End], blank))
	m.End = m.Start + len(strings.TrimRightFunc(text[m.Start:m.End], blank))
	if m.Start == m.End {
		in.note(line, "entities without any text left out")
	} else if m != given {
		in.note(line, "entities with white space taken off their edges")
	}
	return m, m.Start < m.End
}

// flatten sorts spans and leaves out those that overlap one that is kept. Of
// two nested ones, Options.Nested says which is kept. Of two that cross, or
// have the same extent, it is the first.
func flatten[S data.Span | data.Mark](in *Source, spans []S) []S {
	slices.SortStableFunc(spans, func(x, y S) int {
		a, b := data.Span(x), data.Span(y)
		if in.Options.Nested == "innermost" {
			return cmp.Or(a.End-b.End, b.Start-a.Start)
		}
		return cmp.Or(a.Start-b.Start, b.End-a.End)
	})
	var kept []S
	var last data.Span
	for _, s := range spans {
		switch span := data.Span(s); {
		case span == last:
			in.note(in.Line, "repeated entities left out")
		case span.Start >= last.End:
			kept, last = append(kept, s), span
		default:
			in.notef(in.Line, "nested or overlapping entities left out (%s chooses the outermost or the innermost)", message.Nested)
		}
	}
	return kept
}
