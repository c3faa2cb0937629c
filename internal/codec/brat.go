package codec

import (
	"bufio"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/message"
)

var (
	bratEntity = regexp.MustCompile(`^(T\d+)\s+([^\t]+?) +(\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)(?:\s+(.*))?$`)
	bratStart  = regexp.MustCompile(`^\s*T\d+\t[^\t]+ \d+ \d+[\d; ]*\t`)
	bratOther  = regexp.MustCompile(`^([REAMN#]\d*|\*)\s`)
	// brat's types hold no spaces, so such a label is written with underscores, and in full in a note.
	bratLabel = regexp.MustCompile(`^#\d+\tAnnotatorNotes (T\d+)\tlabel: (.+)$`)
)

func isBrat(in *Source) bool { return in.file.Ext() == ".ann" || bratStart.MatchString(in.Head) }

func bratType(label string) string { return strings.Join(strings.Fields(label), "_") }

// readBrat reads an .ann file with the .txt beside it.
func readBrat(in *Source) error {
	id := in.file.Stem()
	if in.file.Ext() == ".txt" {
		return in.Errorf("its entities are missing: put %s.ann beside it, or read it with %s text", id, message.Format)
	}
	f := in.file.Companion(id + ".txt")
	if f == nil {
		return in.Errorf("its text is missing: put %s.txt beside it", id)
	}
	var entities []standoff
	index := map[string]int{}
	err := in.eachLine(func(line string) error {
		line = strings.TrimSpace(line)
		if m := bratEntity.FindStringSubmatch(line); m != nil {
			e := standoff{label: m[2], text: m[4], line: in.Line}
			for pair := range strings.SplitSeq(m[3], ";") {
				from, to, _ := strings.Cut(pair, " ")
				e.fragments = append(e.fragments, fragment(from, to))
			}
			index[m[1]], entities = len(entities), append(entities, e)
		} else if m := bratLabel.FindStringSubmatch(line); m != nil {
			if i, ok := index[m[1]]; ok && bratType(m[2]) == entities[i].label {
				entities[i].label = m[2]
			}
		} else if bratOther.MatchString(line) {
			in.note(in.Line, "relations, events, attributes and notes left out")
		} else if line != "" {
			return in.Errorf("the row %s is not brat, whose entities read T1, a tab, PER 0 4, a tab and the text", quote(line))
		}
		return nil
	})
	if err != nil {
		return err
	}
	in.Line = 0
	source, err := in.Open(f)
	if err != nil {
		return err
	}
	defer source.Close()
	text, err := source.all()
	if err != nil {
		return err
	}
	text = source.Style.Mark() + text // brat counts it
	return in.emitAnnotation(&annotation{id: in.file.ID(), domain: domainOf(id), text: text, entities: entities})
}

// A bratPair writes a document's .txt and .ann.
type bratPair struct {
	text, annotations *bufio.Writer
	count             int
}

func newBratPair(files []*bufio.Writer) documentWriter {
	return &bratPair{text: files[0], annotations: files[1]}
}

func (b *bratPair) write(p Piece) {
	fmt.Fprint(b.text, p.Text)
	for _, e := range placedLabels(&p.Document) {
		b.entity(p.Offset, e)
	}
	at, offset := 0, p.Offset
	for _, s := range p.Sentences {
		at, offset = s.Offset, offset+codePoints.count(p.Text[at:s.Offset])
		for _, parts := range s.Discontinuous {
			alone := data.Document{Text: s.Text, Sentences: []data.Sentence{{Text: s.Text, Tokens: s.Tokens, Spans: parts}}}
			b.entity(offset, alone.Entities()...)
		}
	}
}

// entity writes the row of an entity, given its parts in a text that starts at offset.
func (b *bratPair) entity(offset int, parts ...data.Entity) {
	var offsets, texts []string
	for _, e := range parts {
		// A row cannot hold a line break, so a part has a fragment for each of its lines.
		runes := []rune(e.Text + "\n")
		from := 0
		for i, r := range runes {
			if r == ' ' || !unicode.IsSpace(r) {
				continue
			}
			if from < i {
				offsets = append(offsets, fmt.Sprintf("%d %d", offset+e.Start+from, offset+e.Start+i))
				texts = append(texts, string(runes[from:i]))
			}
			from = i + 1
		}
	}
	b.count++
	label := parts[0].Label
	fmt.Fprintf(b.annotations, "T%d\t%s %s\t%s\n", b.count, bratType(label), strings.Join(offsets, ";"), strings.Join(texts, " "))
	if bratType(label) != label {
		fmt.Fprintf(b.annotations, "#%d\tAnnotatorNotes T%[1]d\tlabel: %s\n", b.count, oneLine.Replace(label))
	}
}

func (b *bratPair) end() {}
