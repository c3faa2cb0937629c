package codec

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tagloom/tagloom/internal/text"
)

var (
	enamexStart    = regexp.MustCompile(`(?i)<(b_)?(ena|ti|nu)mex\s[^<>]*type\s*=`)
	enamexName     = regexp.MustCompile(`^(b_|e_)?((?:ena|ti|nu)mex)$`)
	sgmlTag        = regexp.MustCompile(`<(/?)([A-Za-z][\w-]*)((?:\s+[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))*)\s*/?>|<[?!][^<>]*>`)
	sgmlAttribute  = regexp.MustCompile(`([\w:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))`)
	sgmlReference  = regexp.MustCompile(`&#?\w+;|-(?:[LR][RSCA]B|AMP)-`)
	sgmlParagraphs = strings.Fields("p s hl headline text txt body turn slug date dd dateline preamble trailer sentence title abstract")

	geniaStart = regexp.MustCompile(`<cons\s[^<>]*sem\s*=`)
	geniaLabel = regexp.MustCompile(`^(?:\(\S+ )*(?:G#)?([^\s()]+)`) // of a coordination such as (AND G#a G#b), the first
	// An element that is named after its type, as Stanford NER writes them.
	typedElement = regexp.MustCompile(`<(PER|PERSON|LOC|LOCATION|ORG|ORGANIZATION|MISC|GPE)>[^<>]+</[A-Z]+>`)
)

func detectENAMEX(in *Source) Evidence {
	hasEntity, isDoc := strings.Contains(in.Head, "<") && enamexStart.MatchString(in.Head), in.isMarkup("<DOC")
	hasEntity = hasEntity || in.isMarkup("<cons") && geniaStart.MatchString(in.Head)
	return evidence(hasEntity || isDoc && in.file.Ext() == ".name",
		isDoc && in.isMarkup("<DOCNO>") || strings.Contains(in.Head, "</") && typedElement.MatchString(in.Head))
}

// An enamexReader reads text with MUC's elements ENAMEX, TIMEX and NUMEX in it, as OntoNotes' .name files also
// have them, with IEER's b_enamex and e_enamex, with GENIA's cons, or with elements such as PERSON.
// Such files are SGML at best, so it looks for tags alone.
type enamexReader struct {
	in        *Source
	id        string
	documents int
	typed     bool // the elements in capitals are the types of entities
	text      []byte
	idFrom    int // where the text of DOCNO starts, or -1
	open      []openElement
	entities  []standoff
}

type openElement struct {
	name, label   string
	start, line   int
	before, after int // characters of its first and last word that are no part of the entity
}

func readENAMEX(in *Source) error {
	rest, err := in.all()
	if err != nil {
		return err
	}
	r := &enamexReader{in: in, idFrom: -1, typed: !enamexStart.MatchString(in.Head) && typedElement.MatchString(in.Head)}
	in.Line = 1
	for at := sgmlTag.FindStringSubmatchIndex(rest); at != nil; at = sgmlTag.FindStringSubmatchIndex(rest) {
		if err := r.addText(rest[:at[0]]); err != nil {
			return err
		}
		if at[4] >= 0 {
			if err := r.element(rest[at[4]:at[5]], at[3] > at[2], rest[at[6]:at[7]]); err != nil {
				return err
			}
		}
		in.Line += strings.Count(rest[at[0]:at[1]], "\n")
		rest = rest[at[1]:]
	}
	if err := r.addText(rest); err != nil {
		return err
	}
	return r.endDocument()
}

var brokenTag = regexp.MustCompile(`(?i)</?([be]_)?(ena|ti|nu)mex.{0,40}`)

func (r *enamexReader) addText(text string) error {
	if at := brokenTag.FindStringIndex(text); at != nil {
		return r.in.ErrorAt(r.in.Line+strings.Count(text[:at[0]], "\n"), "the tag %s is broken", quote(text[at[0]:at[1]]))
	}
	r.in.Line += strings.Count(text, "\n")
	r.text = append(r.text, sgmlReference.ReplaceAllStringFunc(text, func(escape string) string {
		return cmp.Or(treebankWords[escape], html.UnescapeString(escape))
	})...)
	return nil
}

// attributesOf returns the attributes of a tag, by their names in lower case.
func attributesOf(tag string) map[string]string {
	attributes := map[string]string{}
	for _, m := range sgmlAttribute.FindAllStringSubmatch(tag, -1) {
		attributes[strings.ToLower(m[1])] = html.UnescapeString(m[2] + m[3] + m[4])
	}
	return attributes
}

func (r *enamexReader) element(written string, closing bool, given string) error {
	attributes, name := attributesOf(given), strings.ToLower(written)
	entity := enamexName.FindStringSubmatch(name)
	if name == "cons" {
		entity, attributes["type"] = []string{name, "", name}, field(geniaLabel.FindStringSubmatch(attributes["sem"]), 1)
	} else if r.typed && isUpper(written) && !strings.HasPrefix(name, "doc") && !slices.Contains([]string{"p", "s", "text", "body"}, name) {
		entity, attributes["type"] = []string{name, "", name}, written
	}
	switch {
	case entity != nil && (closing || entity[1] == "e_"):
		return r.closeEntity(entity[2])
	case entity != nil && len(r.open) >= text.MostDepth:
		return r.in.TooDeep()
	case entity != nil:
		before, _ := strconv.Atoi(attributes["s_off"])
		after, _ := strconv.Atoi(attributes["e_off"])
		r.open = append(r.open, openElement{entity[2], attributes["type"], len(r.text), r.in.Line, before, after})
	case name == "doc" || name == "article":
		err := r.endDocument()
		r.id = cmp.Or(attributes["docno"], attributes["id"])
		return err
	case (name == "docno" || name == "docid" || name == "bibliomisc") && len(r.open) == 0:
		if closing && r.idFrom >= 0 {
			r.id, r.text = cmp.Or(r.id, strings.TrimSpace(string(r.text[r.idFrom:]))), r.text[:r.idFrom]
		}
		r.idFrom = len(r.text)
	case slices.Contains(sgmlParagraphs, name):
		if n := len(r.text); n > 0 && r.text[n-1] != '\n' {
			r.text = append(r.text, '\n')
		}
	default:
		r.in.note(r.in.Line, "tags that mark no entity taken out of the text")
	}
	return nil
}

func (r *enamexReader) closeEntity(name string) error {
	if len(r.open) == 0 || r.open[len(r.open)-1].name != name {
		return r.in.Errorf("%s is closed here, but it is not the element that is open", strings.ToUpper(name))
	}
	e := r.open[len(r.open)-1]
	start, end := e.start, len(r.text)
	for ; e.before > 0 && start < end; e.before-- {
		_, size := utf8.DecodeRune(r.text[start:end])
		start += size
	}
	for ; e.after > 0 && start < end; e.after-- {
		_, size := utf8.DecodeLastRune(r.text[start:end])
		end -= size
	}
	r.open, r.idFrom = r.open[:len(r.open)-1], -1
	r.entities = append(r.entities, standoff{fragments: [][2]int{{start, end}}, label: e.label, line: e.line})
	return nil
}

func (r *enamexReader) endDocument() error {
	if len(r.open) > 0 {
		return r.in.ErrorAt(r.open[0].line, "this %s is never closed", strings.ToUpper(r.open[0].name))
	}
	a := &annotation{id: r.id, domain: domainOf(r.id), text: string(r.text), entities: r.entities, unit: utf8Bytes}
	r.id, r.text, r.entities, r.idFrom = "", r.text[:0], nil, -1
	if strings.TrimSpace(a.text) == "" {
		return nil
	}
	r.documents++
	a.id = cmp.Or(a.id, fmt.Sprintf("%s_%d", r.in.file.ID(), r.documents))
	return r.in.emitAnnotation(a)
}
