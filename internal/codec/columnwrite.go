package codec

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/message"
)

// layersComment says that all columns of tags are read. Two entities with the same tokens would else look like two tag-sets.
const layersComment = "# tag_columns = nested"

var oneLine = strings.NewReplacer("\t", " ", "\n", " ", "\r", " ")

// newColumnWriter writes a token on each row, with a tab and an IOB2 tag for each layer of entities, the outermost first.
// If the corpus's depth is not known, as when it is being tagged, each sentence has the columns that it needs.
func newColumnWriter(w *bufio.Writer) (write func(Piece) error, finish func() error) {
	commented := false
	return func(p Piece) error {
		if !p.Loose && !p.Continues {
			fmt.Fprint(w, docStart+strings.Repeat("\tO", max(1, p.Layers))+"\n\n")
		}
		for i := range p.Sentences {
			s := &p.Sentences[i]
			if !commented && hasTwins(s) {
				commented = true
				fmt.Fprintln(w, layersComment)
			}
			layers := s.Layers()
			if err := writeRows(w, s, append(layers, make([][]data.Span, max(0, p.Layers-len(layers)))...)); err != nil {
				return err
			}
		}
		return nil
	}, func() error { return nil }
}

// hasTwins reports whether two of a sentence's entities have the same tokens.
func hasTwins(s *data.Sentence) bool {
	if len(s.Nested) == 0 {
		return false
	}
	spans := labelsOf(s)
	return len(spans) > len(slices.CompactFunc(spans, func(a, b data.Span) bool { return a.Start == b.Start && a.End == b.End }))
}

func writeRows(w *bufio.Writer, s *data.Sentence, layers [][]data.Span) error {
	if len(layers) >= mostColumns {
		return message.Errorf("a column file cannot hold %d layers of entities", len(layers)).
			Advise("write jsonl, or flatten them with %s outermost", message.Nested)
	}
	for t := range s.Tokens {
		if s.Word(t) == docStart {
			return fmt.Errorf("a column file cannot hold the word %s; write jsonl instead", docStart)
		}
		fmt.Fprint(w, oneLine.Replace(s.Word(t)))
		for k, spans := range layers {
			if len(spans) > 0 && spans[0].End == t {
				spans, layers[k] = spans[1:], spans[1:]
			}
			prefix, label := "O", ""
			if len(spans) > 0 && t == spans[0].Start {
				prefix, label = "B-", spans[0].Label
			} else if len(spans) > 0 && t > spans[0].Start {
				prefix, label = "I-", spans[0].Label
			}
			if label == data.Unknown {
				prefix = ""
			}
			fmt.Fprintf(w, "\t%s%s", prefix, oneLine.Replace(label))
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintln(w)
	return nil
}
