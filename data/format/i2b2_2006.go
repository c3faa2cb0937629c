package format

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"strings"

	"github.com/tagloom/tagloom/data"
)

var (
	inlineTag       = regexp.MustCompile(`<(/?)(RECORD|TEXT|PHI)(\s[^<>]*)?>`)
	inlineAttribute = regexp.MustCompile(`(?i)\b(?:ID|TYPE)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))`)
	xmlReference    = regexp.MustCompile(`&(amp|lt|gt|quot|apos|#\d+|#x[[:xdigit:]]+);`)
)

// An inlineReader reads i2b2 2006, whose PHI elements stand in the text. The
// training file is not well-formed XML, so it looks for the three elements
// alone, and leaves out a PHI tag that has no partner.
type inlineReader struct {
	in      *input
	id      string
	records int
	inText  bool
	text    strings.Builder
	marks   []data.Mark
	open    *data.Mark
	opened  int // the line of open
}

func readI2B22006(in *input) error {
	in.usual = "i2b2-2006"
	r := &inlineReader{in: in}
	if err := in.eachLine(r.line); err != nil {
		return err
	}
	if r.inText {
		return in.errorf("the file ends inside the TEXT of a record")
	}
	return nil
}

func (r *inlineReader) line(line string) error {
	for {
		at := inlineTag.FindStringSubmatchIndex(line)
		if at == nil {
			r.addText(line + "\n")
			return nil
		}
		r.addText(line[:at[0]])
		var value string
		if m := inlineAttribute.FindStringSubmatch(line[at[0]:at[1]]); m != nil {
			value = html.UnescapeString(m[1] + m[2] + m[3])
		}
		if err := r.element(line[at[2]:at[5]], value); err != nil {
			return err
		}
		line = line[at[1]:]
	}
}

func (r *inlineReader) addText(text string) {
	if r.inText {
		r.text.WriteString(xmlReference.ReplaceAllStringFunc(text, html.UnescapeString))
	}
}

// element takes in a tag such as PHI or /TEXT, with its ID or TYPE.
func (r *inlineReader) element(name, value string) error {
	const unpaired = "PHI tags without a partner left out"
	in := r.in
	if r.open != nil && name != "/PHI" {
		in.note(r.opened, unpaired)
		r.open = nil
	}
	switch {
	case name == "PHI" && r.inText:
		label, err := in.label(in.line, value)
		r.open, r.opened = &data.Mark{Start: r.text.Len(), Label: label}, in.line
		return err
	case name == "/PHI" && r.open != nil:
		r.open.End = r.text.Len()
		if m, ok := in.trim(r.text.String(), *r.open, in.line); ok {
			r.marks = append(r.marks, m)
		}
		r.open = nil
	case name == "PHI" || name == "/PHI":
		in.note(in.line, unpaired)
	case r.inText && name != "/TEXT" && name != "/RECORD":
		return in.errorf("<%s> comes before the TEXT of the last record has ended", name)
	case r.inText:
		d, err := in.annotate(r.text.String(), r.marks)
		if err != nil {
			return err
		}
		r.records++
		d.ID, d.Domain = cmp.Or(r.id, fmt.Sprintf("%s_%d", in.file.stem(), r.records)), domainOf(r.id)
		r.text.Reset()
		r.inText, r.marks, r.id = false, nil, ""
		return in.emit(Piece{Document: d})
	case name == "RECORD":
		r.id = value
	case name == "TEXT":
		r.inText = true
	}
	return nil
}
