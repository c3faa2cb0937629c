package format

import (
	"cmp"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/codec"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/partial"
)

// Flatten returns a corpus in which no entities overlap, and notes that count what was changed.
//
// Of two nested entities it keeps the "outermost" or the "innermost", as keep says. Of two that cross, or that have the same
// tokens, it keeps the first. A discontinuous entity becomes an entity for each part. If keep is empty, nothing changes.
func Flatten(c *data.Corpus, keep string) (*data.Corpus, []Note, error) {
	if err := (codec.Options{Nested: keep}).Check(); err != nil || keep == "" {
		return c, nil, err
	}
	divided := Note{What: message.Plain("discontinuous entities divided into one entity for each part")}
	left := Note{What: message.Textf("nested or overlapping entities left out, as %s %s asks", message.Nested, keep)}
	flat := c.Edit(func(*data.Sentence) {})
	for _, d := range flat.Documents {
		for i := range d.Sentences {
			s := &d.Sentences[i]
			divided.count(len(s.Discontinuous), d.ID)
			left.count(flatten(s, keep == "innermost"), d.ID)
		}
	}
	return flat, slices.DeleteFunc([]Note{divided, left}, func(n Note) bool { return n.Count == 0 }), nil
}

func (n *Note) count(more int, where string) {
	if n.Count == 0 {
		n.First = where
	}
	n.Count += more
}

// flatten makes a sentence flat, and returns how many entities it left out.
func flatten(s *data.Sentence, innermost bool) (left int) {
	if len(s.Nested)+len(s.Discontinuous) == 0 {
		return 0
	}
	var regions, kept []data.Span
	spans := slices.Concat(s.Labelled(), s.Nested, slices.Concat(s.Discontinuous...))
	slices.SortStableFunc(spans, func(a, b data.Span) int {
		if innermost {
			return cmp.Or(a.End-b.End, b.Start-a.Start)
		}
		return cmp.Or(a.Start-b.Start, b.End-a.End)
	})
	for _, span := range spans {
		switch {
		case partial.IsRegion(span.Label):
			regions = append(regions, span)
		case len(kept) == 0 || span.Start >= kept[len(kept)-1].End:
			kept = append(kept, span)
		default:
			left++
		}
	}
	s.SetMentions(append(kept, regions...))
	s.Discontinuous, s.Marks = nil, nil
	return left
}
