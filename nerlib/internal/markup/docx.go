package markup

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/tagloom/tagloom/internal/text"
	"github.com/tagloom/tagloom/nerlib/internal/redact"
)

// These are the local names of WordprocessingML.
var (
	// droppedElements hold data that a reader does not see, or times.
	droppedElements = text.Set(`docVars mailMerge attachedTemplate dataBinding placeholder smartTagPr customXmlPr fldData binData
		created modified lastPrinted`)
	// droppedAttributes hold times, or a shape's own copy of its content.
	droppedAttributes = text.Set(`date dateUtc fullDate gfxdata equationxml`)
	// pictures are removed whole if they need a part that is.
	pictures = text.Set(`drawing pict object`)
	// textAttributes hold words of the user's, and so does the attribute val of textElements.
	textAttributes = text.Set(`descr title tooltip alt string displayText value lastValue href`)
	textElements   = text.Set(`alias tag default helpText statusText listEntry tblCaption tblDescription lvlText`)
	// styleReferences name a style by its id.
	styleReferences = text.Set(`pStyle rStyle tblStyle basedOn link next styleLink numStyleLink`)
	// layoutAttributes may have spaces, and hold no words of the user's.
	layoutAttributes = text.Set(`style path eqn Ignorable Requires ascii hAnsi cs eastAsia typeface font fillcolor strokecolor color`)
)

// check adds all the texts of a part to the document, and removes what cannot be checked.
func (w *wordFile) check(p part) {
	root := w.parts[p.name].Root()
	w.prune(root, p.removed)
	w.checkAttributes(root, p.kind)
	if p.kind != "core-properties" {
		w.readStory(root)
		return
	}
	for _, property := range root.FindElements("//*") {
		if property.Tag != "revision" && property.Tag != "language" {
			column := map[string]string{"creator": "author", "lastModifiedBy": "author", "identifier": "record number"}[property.Tag]
			w.editText(property, w.addText(w.redactor.CellField(column, property.Text(), redact.Any)))
		}
	}
}

func (w *wordFile) editText(e *etree.Element, r *run) {
	w.edits = append(w.edits, func() {
		if !r.changed() {
			return
		}
		e.SetText(r.redacted())
		if e.Tag == "t" || e.Tag == "delText" {
			e.CreateAttr("xml:space", "preserve")
		}
	})
}

// prune removes the elements that are dropped, and those that need a removed relationship. It reports whether e itself needs one.
func (w *wordFile) prune(e *etree.Element, removed map[string]bool) (needs bool) {
	isRemoved := func(a etree.Attr) bool {
		return removed[a.Value] && (strings.HasSuffix(a.NamespaceURI(), "/relationships") || a.Key == "relid")
	}
	needs = slices.ContainsFunc(e.Attr, isRemoved)
	e.Attr = slices.DeleteFunc(e.Attr, func(a etree.Attr) bool { return isRemoved(a) || droppedAttributes[a.Key] })
	for _, child := range slices.Backward(e.ChildElements()) {
		switch childNeeds := w.prune(child, removed); {
		case childNeeds && !pictures[child.Tag] && isInPicture(child) && child.Tag != "hyperlink" && !strings.HasPrefix(child.Tag, "hlink"):
			needs = true
		case childNeeds && child.Tag != "hyperlink", droppedElements[child.Tag]: // the words of a link stay
			e.RemoveChild(child)
		}
	}
	return needs
}

func isInPicture(e *etree.Element) bool {
	for above := e.Parent(); above != nil && above.Tag != "txbxContent"; above = above.Parent() {
		if pictures[above.Tag] {
			return true
		}
	}
	return false
}

// nameStyles gives the user's own styles new ids, since Word makes an id of the style's name.
func (w *wordFile) nameStyles(root *etree.Element) {
	for _, style := range root.SelectElements("style") {
		id, name := style.SelectAttr("styleId"), style.SelectElement("name")
		if id == nil || name == nil || style.SelectAttr("customStyle") == nil {
			continue
		}
		w.aliases["style "+id.Value] = fmt.Sprint("Custom", len(w.aliases))
		id.Value = w.aliases["style "+id.Value]
		w.editAttribute(name, "val", redact.NewField(redact.Code, name.SelectAttrValue("val", "")))
	}
}

func (w *wordFile) editAttribute(e *etree.Element, key string, f redact.Field) {
	r := w.addText(f)
	w.edits = append(w.edits, func() {
		if r.changed() {
			e.SelectAttr(key).Value = r.redacted()
		}
	})
}

var ownBookmark = regexp.MustCompile(`^_(?:(?:Toc|Ref|Hlk)\d+|GoBack|top)$`)

func (w *wordFile) checkAttributes(e *etree.Element, kind string) {
	isDefinition := kind == "theme" || kind == "fontTable" || kind == "styles"
	for i, a := range e.Attr {
		switch {
		case a.Space == "xmlns" || a.Key == "xmlns":
		case a.Key == "author":
			w.editAttribute(e, a.FullKey(), w.redactor.PersonField(a.Value))
		case a.Key == "initials" || a.Key == "ed":
			e.Attr[i].Value = ""
		case a.Key == "instr":
			if !plainCode.MatchString(a.Value) {
				e.Attr[i].Value = ""
				w.Removed["field codes"]++
			}
		case a.Key == "val" && styleReferences[e.Tag] && w.aliases["style "+a.Value] != "":
			e.Attr[i].Value = w.aliases["style "+a.Value]
		case (e.Tag == "bookmarkStart" && a.Key == "name" || e.Tag == "hyperlink" && a.Key == "anchor") && !ownBookmark.MatchString(a.Value):
			if w.aliases[a.Value] == "" {
				w.aliases[a.Value] = fmt.Sprint("Bookmark", len(w.aliases))
			}
			e.Attr[i].Value = w.aliases[a.Value]
		case textAttributes[a.Key], a.Key == "val" && textElements[e.Tag], a.Key == "name" && strings.HasSuffix(e.Tag, "Pr"):
			w.editAttribute(e, a.FullKey(), redact.NewField(redact.Name, a.Value))
		case a.Key == "name" && isDefinition && e.Tag != "font" && e.Tag != "lsdException",
			!isDefinition && !layoutAttributes[a.Key] && (strings.ContainsAny(a.Value, " @") || e.Tag == "name"):
			w.editAttribute(e, a.FullKey(), redact.NewField(redact.Code, a.Value))
		}
	}
	for _, child := range e.ChildElements() {
		w.checkAttributes(child, kind)
	}
}

// plainCode is the code of a field, such as a page number, that holds no text. Any other field keeps only its result.
var plainCode = regexp.MustCompile(`(?i)^\s*(?:PAGE|NUMPAGES|SECTIONPAGES|TOC|PAGEREF|REF|NOTEREF|SEQ|HYPERLINK|FORMTEXT|FORMCHECKBOX)` +
	`(?:\s+(?:\\\S|"?_(?:Toc|Ref|Hlk)\d+"?|"\d-\d"|MERGEFORMAT|ARABIC|ROMAN|Figure|Table))*\s*$`)

// A wordStory is the text of a part, or of a text box.
type wordStory struct {
	story
	file *wordFile
	code []*etree.Element // the parts of the present field's code
}

func (w *wordFile) readStory(root *etree.Element) {
	s := &wordStory{story: story{Document: w.Document}, file: w}
	s.readChildren(root, unchanged)
	s.endCode()
	s.end()
}

func (s *wordStory) readChildren(e *etree.Element, c change) {
	for _, child := range e.ChildElements() {
		s.read(child, c)
	}
}

// characters are the elements that stand for one.
var characters = map[string]string{"tab": "\t", "ptab": "\t", "br": lineBreak, "cr": lineBreak, "noBreakHyphen": "-"}

// measures are the elements whose text places a shape.
var measures = text.Set(`posOffset align pctWidth pctHeight pctPosHOffset pctPosVOffset`)

func (s *wordStory) read(e *etree.Element, c change) {
	switch e.Tag {
	case "t", "delText":
		e.SetText(e.Text()) // it may be in several pieces
		s.file.editText(e, s.append(e.Text(), c))
		return
	case "instrText", "delInstrText":
		s.code = append(s.code, e)
		return
	case "txbxContent":
		s.file.readStory(e)
		return
	case "fldChar":
		s.endCode()
	case "ins", "moveTo":
		c = max(c, inserted)
	case "del", "moveFrom":
		c = deleted
	case "tbl":
		s.startTable()
		defer s.endTable()
	case "tr":
		s.startRow()
	case "tc":
		s.startCell()
	case "p":
		defer s.endParagraph()
	}
	if characters[e.Tag] != "" && e.Parent().Tag == "r" {
		s.append(characters[e.Tag], c)
	} else if strings.TrimSpace(e.Text()) != "" && !measures[e.Tag] {
		s.file.editText(e, s.addText(redact.NewField(redact.Name, e.Text())))
	}
	s.readChildren(e, c)
}

func (s *wordStory) endCode() {
	var code strings.Builder
	for _, e := range s.code {
		code.WriteString(e.Text())
	}
	if strings.TrimSpace(code.String()) != "" && !plainCode.MatchString(code.String()) {
		s.Removed["field codes"]++
		for _, e := range s.code {
			e.SetText("")
		}
	}
	s.code = nil
}
