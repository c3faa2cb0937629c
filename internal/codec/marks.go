package codec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/text"
)

const repeatedNote = "repeated entities left out"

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

// tooDeep reports whether the sum of the entities' lengths, which bounds the work on them, passes the limit.
func (a *annotation) tooDeep() bool {
	sum := 0
	for _, e := range a.entities {
		for _, f := range e.fragments {
			sum += min(max(f[1]-f[0], 0), len(a.text))
		}
	}
	return sum > text.MostDepth*len(a.text)+freelyCovered
}

// document makes a raw document of an annotation.
func (in *Source) document(a *annotation) (data.Document, error) {
	if a.tooDeep() {
		return data.Document{}, in.TooDeep()
	}
	placed, c, err := in.place(a)
	if err != nil {
		return data.Document{}, err
	}
	in.warnOfUnit(a, c, placed)
	marks, gapped, err := in.marks(a.text, placed)
	if err != nil {
		return data.Document{}, err
	}
	for _, m := range slices.Concat(marks, slices.Concat(gapped...)) {
		if splitsWord(a.text, m.Start) || splitsWord(a.text, m.End) {
			in.note(in.Line, "entities whose edge splits a word, so that no model can find them exactly")
		}
	}
	d, fits := tokenized(a.text, a.tokens, c, marks, gapped)
	if !fits && a.tokens != nil {
		in.note(in.Line, "records tokenized again because their tokens do not fit their text or entities")
	}
	if !fits {
		if d, err = data.ByClusters.Annotate(a.text, marks, gapped...); err != nil {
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

// marks returns placed entities as marks in text, each once. Those with gaps come apart, as lists of their parts.
func (in *Source) marks(text string, placed []standoff) (marks []data.Mark, gapped [][]data.Mark, err error) {
	seen := map[string]bool{}
	for _, e := range placed {
		if e.label == "" {
			in.note(e.line, "entities without a label left out")
			continue
		}
		label, err := in.label(e.line, e.label)
		if err != nil {
			return nil, nil, err
		}
		var joined, parts []data.Mark
		for _, f := range slices.SortedFunc(slices.Values(e.fragments), func(a, b [2]int) int { return a[0] - b[0] }) {
			start, end := f[0], f[1]
			if n := len(joined) - 1; n >= 0 && strings.TrimFunc(text[min(joined[n].End, start):start], blank) == "" {
				joined[n].End = max(joined[n].End, end)
			} else {
				joined = append(joined, data.Mark{Start: start, End: end, Label: label})
			}
		}
		for _, m := range joined {
			if m, ok := in.trim(text, m, e.line); ok {
				parts = append(parts, m)
			}
		}
		if len(parts) < 2 {
			marks = append(marks, parts...)
		} else if key := fmt.Sprint(parts); seen[key] {
			in.note(e.line, repeatedNote)
		} else {
			seen[key], gapped = true, append(gapped, parts)
		}
	}
	return distinct(in, marks), gapped, nil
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

// distinct leaves out the spans that repeat an earlier one, and counts them.
func distinct[S data.Span | data.Mark](in *Source, spans []S) []S {
	seen := make(map[S]bool, len(spans))
	return slices.DeleteFunc(spans, func(s S) bool {
		repeated := seen[s]
		seen[s] = true
		if repeated {
			in.note(in.Line, repeatedNote)
		}
		return repeated
	})
}
