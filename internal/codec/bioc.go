package codec

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"regexp"
	"sort"
	"strings"

	"github.com/tagloom/tagloom/internal/message"
)

// A biocNode is a document, a passage or a sentence of BioC. All offsets count from the start of the document.
type biocNode struct {
	ID          scalar           `xml:"id"`
	Offset      offset           `xml:"offset"`
	Text        string           `xml:"text"`
	Passages    []biocNode       `xml:"passage"`
	Sentences   []biocNode       `xml:"sentence"`
	Annotations []biocAnnotation `xml:"annotation"`
	Relations   []struct{}       `xml:"relation"`
}

type biocAnnotation struct {
	Infons    map[string]scalar `xml:"-"`
	XMLInfons []struct {
		Key   string `xml:"key,attr"`
		Value string `xml:",chardata"`
	} `xml:"infon" json:"-"`
	Locations []struct {
		Offset offset `xml:"offset,attr"`
		Length offset `xml:"length,attr"`
	} `xml:"location"`
	Text string `xml:"text"`
}

// label returns the infon "type", as the format's authors use it, or else one of a like name.
func (a biocAnnotation) label() string {
	infons := record{}
	for key, value := range a.Infons {
		infons[plainKey(key)] = toJSON(string(value))
	}
	for _, infon := range a.XMLInfons {
		infons[plainKey(infon.Key)] = toJSON(infon.Value)
	}
	return cmp.Or(infons.scalar("type"), infons.scalar(labelKeys...))
}

var biocJSON = regexp.MustCompile(`"infons"\s*:`)

func isBioC(in *Source) bool {
	return in.isMarkup("<collection", "<document") && in.isMarkup("<passage>", "BioC.dtd") ||
		jsonStart.MatchString(in.Head) && strings.Contains(in.Head, `"passages"`) && biocJSON.MatchString(in.Head)
}

// readBioC reads a collection in XML, one document at a time, or in JSON.
func readBioC(in *Source) error {
	if !in.isMarkup("<") {
		return readJSON(in)
	}
	d, n := in.newXML(), 0
	return in.eachXML(d, d.Token, func(token xml.Token) error {
		start, ok := token.(xml.StartElement)
		if !ok || start.Name.Local != "document" {
			return nil
		}
		var document biocNode
		if err := d.DecodeElement(&document, &start); err != nil {
			return in.xmlError(err)
		}
		n++
		return in.emitBioC(document, n, nil)
	})
}

// hasPassages recognises a document of BioC's JSON, or of BigBIO.
func hasPassages(rec record) bool {
	_, text := rec.first(`"`, textKeys...)
	return text == nil && (firstIn(rec["passages"]) == '{' || firstIn(rec["passages"]) == ']')
}

func (r *jsonReader) passages(rec record) error {
	in := r.in
	r.b.end()
	document := biocNode{ID: scalar(rec.scalar("documentid", "id", "pmid"))}
	passages, err := parse[[]record](in, "passages", rec["passages"])
	if err == nil && len(passages) > 0 && passages[0]["offsets"] != nil { // BigBIO has lists of texts and of their offsets
		for _, p := range passages {
			texts, _ := listOf(p["text"])
			if scalarOf(p["text"]) != string(p["text"]) { // a string
				texts = []string{scalarOf(p["text"])}
			}
			for i, extent := range fragmentsOf([]byte(cmp.Or(string(p["offsets"]), "[]"))) {
				document.Passages = append(document.Passages, biocNode{Offset: offset(extent[0]), Text: field(texts, i)})
			}
		}
		spans := spanReader{in: in}
		if _, err := spans.readRecord(rec); err != nil {
			return err
		}
		return in.emitBioC(document, r.records, spans.entities)
	}
	whole, _ := json.Marshal(record{"passages": rec["passages"], "annotations": rec["annotations"], "relations": rec["relations"]})
	if err := json.Unmarshal(whole, &document); err != nil {
		return in.Errorf("the passages are not as BioC has them: %s", quote(string(rec["passages"])))
	}
	return in.emitBioC(document, r.records, nil)
}

// A biocSegment is a passage or a sentence that has text.
type biocSegment struct {
	offset int
	text   string
	filler string // what stands in the gap before it
}

// A biocEntity is an entity with the segment that lists it, or -1.
type biocEntity struct {
	standoff
	segment int
}

// gather lists the texts and the entities of a node and of those below it.
func (n biocNode) gather(in *Source, filler string, segments *[]biocSegment, entities *[]biocEntity) {
	own := -1
	if n.Text != "" {
		own, *segments = len(*segments), append(*segments, biocSegment{int(n.Offset), n.Text, filler})
	}
	for _, a := range n.Annotations {
		e := standoff{label: a.label(), text: a.Text, line: in.Line}
		for _, l := range a.Locations {
			e.fragments = append(e.fragments, [2]int{int(l.Offset), int(l.Offset + l.Length)})
		}
		if e.fragments == nil {
			in.note(in.Line, "annotations without a location left out")
		} else {
			*entities = append(*entities, biocEntity{e, own})
		}
	}
	in.Count(message.Plain("relations left out"), len(n.Relations), in.Where(in.Line))
	for _, passage := range n.Passages {
		passage.gather(in, "\n", segments, entities)
	}
	for i, sentence := range n.Sentences {
		if n.Text != "" {
			sentence.Text = "" // the passage has it already
		}
		sentence.gather(in, []string{filler, " "}[min(i, 1)], segments, entities)
	}
}

// assemble puts the segments at their offsets in one text, as nearly as it can, and moves the entities with them.
// If local is set, an entity's offsets count from the start of its segment, as some tools write them.
func assemble(segments []biocSegment, entities []biocEntity, u *unit, local bool) *annotation {
	const longestGap = 100
	var whole strings.Builder
	starts, at, end := make([]int, len(segments)), 0, 0
	for i, s := range segments {
		gap := min(max(0, s.offset-end), longestGap)
		if sofar := whole.String(); i > 0 && gap == 0 && (s.filler == "\n" || strings.TrimRightFunc(sofar, blank) == sofar) {
			gap = 1
		}
		whole.WriteString(strings.Repeat(s.filler, gap) + s.text)
		starts[i] = at + gap
		at, end = starts[i]+u.count(s.text), s.offset+u.count(s.text)
	}
	a := &annotation{text: whole.String(), unit: u}
	for _, e := range entities {
		moved := e.standoff
		moved.fragments = nil
		for _, f := range e.fragments {
			for edge, offset := range f {
				i := e.segment
				if i >= 0 && local {
					f[edge] += starts[i]
					continue
				}
				if i < 0 || offset < segments[i].offset || offset > segments[i].offset+len(segments[i].text) {
					i = sort.Search(len(segments), func(i int) bool { return segments[i].offset+edge > offset }) - 1
				}
				if i >= 0 {
					f[edge] += starts[i] - segments[i].offset
				}
			}
			moved.fragments = append(moved.fragments, f)
		}
		a.entities = append(a.entities, moved)
	}
	return a
}

// emitBioC sends document n. BioC leaves open what offsets count: its own tools count bytes, and PubTator code points.
// The unit that is taken is the first in which all entities fit their text and split the fewest words.
func (in *Source) emitBioC(document biocNode, n int, more []standoff) error {
	var segments []biocSegment
	var entities []biocEntity
	document.gather(in, "\n", &segments, &entities)
	for _, e := range more {
		entities = append(entities, biocEntity{e, -1})
	}
	if len(segments) == 0 {
		in.note(in.Line, "documents without any text left out")
		in.Count(message.Plain("entities without any text left out"), len(entities), in.Where(in.Line))
		return nil
	}
	open := []*unit{utf8Bytes, codePoints, utf16Units}
	if more != nil {
		open = units
	}
	if given := unitNamed(in.Options.Offsets); given != nil {
		open = []*unit{given}
	}
	var best *annotation
	var bestErr error
	fewest, furthest := -1, -1
	for i := 0; i < 2*len(open) && fewest != 0 && (i != len(open) || best == nil); i++ {
		a := assemble(segments, entities, open[i%len(open)], i >= len(open))
		if a.tooDeep() {
			return in.TooDeep()
		}
		placed, err := in.placeBy(counting{unit: a.unit}, a)
		if wrong := misfits(a.text, placed); err == nil && (best == nil || wrong < fewest) {
			best, fewest = a, wrong
		} else if err != nil && len(placed) > furthest {
			bestErr, furthest = err, len(placed)
		}
	}
	if best == nil {
		return bestErr
	}
	best.id = cmp.Or(strings.TrimSpace(string(document.ID)), fmt.Sprintf("%s_%d", in.file.ID(), n))
	return in.emitAnnotation(best)
}
