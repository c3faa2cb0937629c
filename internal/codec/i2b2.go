package codec

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"

	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/text"
)

func isI2B2(in *Source) bool {
	return in.isMarkup("<deIdi2b2", "<MEDDOCAN") || in.isMarkup("<TEXT>") && in.isMarkup("<![CDATA[", "<TAGS")
}

// readI2B2 reads one note of i2b2 2014 or MEDDOCAN. The label is the fine TYPE.
func readI2B2(in *Source) error {
	in.Usual = "i2b2-2014"
	var body strings.Builder
	var entities []standoff
	var path []string
	texts := 0
	d := in.newXML()
	err := in.eachXML(d, d.Token, func(token xml.Token) error {
		switch t := token.(type) {
		case xml.StartElement:
			path = append(path, strings.ToUpper(t.Name.Local))
			if len(path) > text.MostDepth {
				return in.TooDeep()
			}
			switch {
			case len(path) == 2 && path[1] == "TEXT":
				texts++
			case len(path) > 2 && path[1] == "TEXT":
				return in.Errorf("TEXT holds an element").Advise("for tags inside the text, use %s i2b2-2006", message.Format)
			case len(path) == 3 && path[1] == "TAGS":
				start, badStart := strconv.Atoi(strings.TrimSpace(attribute(t, "start")))
				end, badEnd := strconv.Atoi(strings.TrimSpace(attribute(t, "end")))
				if badStart != nil || badEnd != nil {
					return in.Errorf("the tag %s needs whole numbers as its start and end", quote(t.Name.Local))
				}
				label := cmp.Or(attribute(t, "TYPE"), t.Name.Local)
				entities = append(entities, standoff{fragments: [][2]int{{start, end}}, label: label, text: attribute(t, "text"), line: in.Line})
			}
		case xml.EndElement:
			path = path[:len(path)-1]
		case xml.CharData:
			if len(path) == 2 && path[1] == "TEXT" {
				body.Write(t)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	in.Line = 0
	if texts != 1 {
		return in.Errorf("this XML is in no format that can be read: "+
			"it is not BioC or XMI, and i2b2's has one TEXT under its root, not %d", texts).
			Advise("name another format with %s", message.Format)
	}
	return in.emitAnnotation(&annotation{id: in.file.ID(), domain: domainOf(in.file.Stem()), text: body.String(), entities: entities})
}

// An i2b2Note writes a document. The tags follow the text, so they wait in memory.
type i2b2Note struct {
	w     *bufio.Writer
	tags  bytes.Buffer
	count int
}

func newI2B2Note(files []*bufio.Writer) documentWriter {
	fmt.Fprint(files[0], xml.Header+"<deIdi2b2>\n<TEXT><![CDATA[")
	return &i2b2Note{w: files[0]}
}

// cdata keeps a text from ending its section, and its CRs from being read as LFs.
var cdata = strings.NewReplacer("]]>", "]]]]><![CDATA[>", "\r", "]]>&#13;<![CDATA[")

// forXML puts a space in place of each character that XML cannot hold.
func forXML(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xfffe || r == 0xffff {
			return ' '
		}
		return r
	}, text)
}

func (n *i2b2Note) write(p Piece) {
	if p.Continues {
		fmt.Fprint(n.w, "]]><![CDATA[") // so that no ]]> forms where two pieces meet
	}
	fmt.Fprint(n.w, cdata.Replace(forXML(p.Text)))
	escaped := func(text string) string {
		var b strings.Builder
		_ = xml.EscapeText(&b, []byte(forXML(text))) // a Builder takes everything
		return b.String()
	}
	for _, e := range placedLabels(&p.Document) {
		fmt.Fprintf(&n.tags, `<%s id="P%d" start="%d" end="%d" text="%s" TYPE="%s" comment="" />`+"\n",
			cmp.Or(i2b2ClassOf[e.Label], meddocanClassOf[e.Label], "PHI"), n.count, p.Offset+e.Start, p.Offset+e.End,
			escaped(e.Text), escaped(e.Label))
		n.count++
	}
}

func (n *i2b2Note) end() {
	fmt.Fprintf(n.w, "]]></TEXT>\n<TAGS>\n%s</TAGS>\n</deIdi2b2>\n", n.tags.Bytes())
}
