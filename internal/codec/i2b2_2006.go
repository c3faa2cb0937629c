package codec

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"strings"
)

var (
	phiTag       = regexp.MustCompile(`<(/?)(RECORD|TEXT|PHI)(\s[^<>]*)?>`)
	xmlReference = regexp.MustCompile(`&(amp|lt|gt|quot|apos|#\d+|#x[[:xdigit:]]+);`)
)

// A phiReader reads i2b2 2006, whose PHI elements stand in the text. The
// training file is not well-formed XML, so it looks for the three elements
// alone, and leaves out a PHI tag that has no partner.
type phiReader struct {
	in       *Source
	id       string
	records  int
	inText   bool
	text     strings.Builder
	entities []standoff
	open     *standoff
}

func isI2B22006(in *Source) bool { return in.isMarkup("<RECORD") && in.isMarkup("<TEXT") }

func readI2B22006(in *Source) error {
	in.Usual = "i2b2-2006"
	r := &phiReader{in: in}
	if err := in.eachLine(r.line); err != nil {
		return err
	}
	if r.inText {
		return in.Errorf("the file ends inside the TEXT of a record")
	}
	return nil
}

func (r *phiReader) line(line string) error {
	for {
		at := phiTag.FindStringSubmatchIndex(line)
		if at == nil {
			r.addText(line + "\n")
			return nil
		}
		r.addText(line[:at[0]])
		attributes := attributesOf(line[at[0]:at[1]])
		if err := r.element(line[at[2]:at[5]], cmp.Or(attributes["type"], attributes["id"])); err != nil {
			return err
		}
		line = line[at[1]:]
	}
}

func (r *phiReader) addText(text string) {
	if r.inText {
		r.text.WriteString(xmlReference.ReplaceAllStringFunc(text, html.UnescapeString))
	}
}

// element takes in a tag such as PHI or /TEXT, with its ID or TYPE.
func (r *phiReader) element(name, value string) error {
	const unpaired = "PHI tags without a partner left out"
	in := r.in
	if r.open != nil && name != "/PHI" {
		in.note(r.open.line, unpaired)
		r.open = nil
	}
	switch {
	case name == "PHI" && r.inText:
		r.open = &standoff{fragments: [][2]int{{r.text.Len()}}, label: value, line: in.Line}
	case name == "/PHI" && r.open != nil:
		r.open.fragments[0][1] = r.text.Len()
		r.entities, r.open = append(r.entities, *r.open), nil
	case name == "PHI" || name == "/PHI":
		in.note(in.Line, unpaired)
	case r.inText && name != "/TEXT" && name != "/RECORD":
		return in.Errorf("<%s> comes before the TEXT of the last record has ended", name)
	case r.inText:
		r.records++
		id := cmp.Or(r.id, fmt.Sprintf("%s_%d", in.file.ID(), r.records))
		a := &annotation{id: id, domain: domainOf(r.id), text: r.text.String(), entities: r.entities, unit: utf8Bytes}
		r.text.Reset()
		r.inText, r.entities, r.id = false, nil, ""
		return in.emitAnnotation(a)
	case name == "RECORD":
		r.id = value
	case name == "TEXT":
		r.inText = true
	}
	return nil
}
