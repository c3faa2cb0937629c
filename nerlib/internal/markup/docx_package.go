package markup

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/tagloom/tagloom/internal/office"
	"github.com/tagloom/tagloom/internal/text"
	"github.com/tagloom/tagloom/nerlib/internal/redact"
)

// A Word document is a package of XML parts that relationships join, as ECMA-376 describes. A relationship's type says what its part is.
var (
	// checkedParts are the types whose parts are redacted and written.
	checkedParts = text.Set(`officeDocument core-properties styles settings numbering fontTable theme header footer footnotes endnotes
		comments commentsExtended`)
	// removedParts gives a name to some of the rest. Those with an empty name hold nothing that a reader would miss.
	removedParts = map[string]string{
		"image": "images", "thumbnail": "previews", "hyperlink": "links", "chart": "charts", "diagramData": "charts", "vbaProject": "scripts",
		"oleObject": "embedded files", "package": "embedded files", "aFChunk": "embedded files",
		"custom-properties": "custom properties", "customXml": "custom properties", "extended-properties": "", "people": "",
		"webSettings": "", "stylesWithEffects": "", "commentsIds": "", "commentsExtensible": "",
	}
)

const contentTypes = "[Content_Types].xml"

// A wordFile is a Word document that is being redacted.
type wordFile struct {
	*Document
	archive *zip.Reader
	parts   map[string]*etree.Document // those that will be written, by name
	edits   []func()                   // put the redacted texts into them
	aliases map[string]string          // the new names of bookmarks and of the user's own styles
}

// A part is an XML file of the package whose text is redacted.
type part struct {
	name, kind string
	removed    map[string]bool // the ids of its relationships that are removed
}

func readWord(z *zip.Reader, r *redact.Redactor) (*Document, error) {
	if err := office.CheckElements(z); err != nil {
		return nil, err
	}
	w := &wordFile{Document: newDocument(".docx", r), archive: z, parts: map[string]*etree.Document{}, aliases: map[string]string{}}
	types, err := w.parse(contentTypes)
	if err != nil {
		return nil, err
	}
	parts := []part{{}} // the package itself
	for i := 0; i < len(parts); i++ {
		more, err := w.follow(&parts[i])
		if err != nil {
			return nil, err
		}
		parts = append(parts, more...)
	}
	if !slices.ContainsFunc(parts, func(p part) bool { return p.kind == "officeDocument" }) {
		return nil, errors.New("the file is damaged: it has no main document")
	}
	for _, p := range parts[1:] {
		w.nameStyles(w.parts[p.name].Root())
	}
	for _, p := range parts[1:] {
		w.check(p)
	}
	for _, override := range types.Root().SelectElements("Override") {
		if w.parts[strings.TrimPrefix(override.SelectAttrValue("PartName", ""), "/")] == nil {
			types.Root().RemoveChild(override)
		}
	}
	w.write = w.writeParts
	return w.Document, nil
}

// parse reads a part, which is then among those to write.
func (w *wordFile) parse(name string) (*etree.Document, error) {
	d := etree.NewDocument()
	f, err := w.archive.Open(name)
	if err == nil {
		defer f.Close()
		_, err = d.ReadFrom(f)
	}
	if err == nil && d.Root() == nil {
		err = errors.New("it is empty")
	}
	if err != nil {
		return nil, fmt.Errorf("the file is damaged: its part %.60q cannot be read: %w", name, err)
	}
	dropComments(&d.Element)
	w.parts[name] = d
	return d, nil
}

// dropComments removes XML comments, which Word never shows.
func dropComments(e *etree.Element) {
	for i, child := range slices.Backward(e.Child) {
		switch child := child.(type) {
		case *etree.Element:
			dropComments(child)
		case *etree.Comment, *etree.Directive:
			e.RemoveChildAt(i)
		case *etree.ProcInst:
			if child.Target != "xml" {
				e.RemoveChildAt(i)
			}
		}
	}
}

// follow reads the parts that a part leads to and that can be checked, and removes its relationships to all others.
func (w *wordFile) follow(from *part) (more []part, err error) {
	folder, file := path.Split(from.name)
	name := folder + "_rels/" + file + ".rels"
	if !slices.ContainsFunc(w.archive.File, func(f *zip.File) bool { return f.Name == name }) {
		return nil, nil
	}
	relationships, err := w.parse(name)
	if err != nil {
		return nil, err
	}
	from.removed = map[string]bool{}
	for _, r := range relationships.Root().ChildElements() {
		kind, target := path.Base(r.SelectAttrValue("Type", "")), r.SelectAttrValue("Target", "")
		if !checkedParts[kind] || r.SelectAttrValue("TargetMode", "") == "External" {
			if what, known := removedParts[kind]; what != "" || !known {
				w.Removed[cmp.Or(what, "other parts")]++
			}
			from.removed[r.SelectAttrValue("Id", "")] = true
			relationships.Root().RemoveChild(r)
			continue
		}
		if !path.IsAbs(target) {
			target = path.Join("/", folder, target)
		}
		if w.parts[target[1:]] != nil {
			continue
		}
		if _, err := w.parse(target[1:]); err != nil {
			return nil, err
		}
		more = append(more, part{name: target[1:], kind: kind})
	}
	return more, nil
}

func (w *wordFile) writeParts(out io.Writer) error {
	for _, edit := range w.edits {
		edit()
	}
	z := zip.NewWriter(out)
	for _, name := range slices.Sorted(maps.Keys(w.parts)) {
		f, err := z.Create(name)
		if err == nil {
			_, err = w.parts[name].WriteTo(f)
		}
		if err != nil {
			return err
		}
	}
	return z.Close()
}
