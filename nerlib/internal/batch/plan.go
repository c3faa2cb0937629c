package batch

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/codec"
	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/tables"
	"github.com/tagloom/tagloom/internal/text"
	"github.com/tagloom/tagloom/nerlib/internal/markup"
	"github.com/tagloom/tagloom/nerlib/internal/redact"
)

// A plan is what a run does with one file.
type plan struct {
	format  string // to read it in, if it is no table; none if there is nothing to read
	table   tables.Table
	whole   bool // it comes back as it was, but for the entities
	style   text.Style
	from    string // its extension
	markup  *markup.Document
	dates   redact.DateOrder
	warning *message.Text // or nil
	advice  string        // ends an error in reading it; its %s stands for the option that names columns
}

// writesText reports whether documents are written without their entities.
func (r *run) writesText() bool {
	return r.redactor != nil && r.Format == "" && !r.callsEach() && (r.tree != nil || !files.IsAnnotations(r.Out))
}

// callsEach reports whether the pieces go to Each.
func (r *run) callsEach() bool { return r.Out == "" && r.Each != nil }

func (r *run) planFor(f *files.File, in *codec.Untagged) (plan, error) {
	p := plan{style: in.Style, from: f.Ext()}
	if in.Blank() && p.from != ".ann" {
		p.whole = r.writesText() || r.hasColumns() && r.Format == "" && !r.list.several && !r.callsEach()
		return p, nil
	}
	detected, named := in.Format()
	p.format = detected
	if kind := encodedKind(in.Head); kind != "" && !named && r.redactor != nil {
		return p, in.ErrorAt(0, "this is %s, whose codes may conceal a name", kind).
			Advise("save it as plain text, or take it as it is with %s text", message.Format)
	}
	t := &tables.Input{File: in.File, Ext: p.from}
	keys, annotated := t.Keys()
	// A record with NaN in it is not detected.
	isJSON := (p.format == "jsonl" || !named && len(keys) > 1) && (named || !files.IsTable(p.from))
	isTable := !named && !isJSON && r.isTable(t, p.format)
	switch {
	case r.hasColumns() && (isJSON || isTable || files.IsTable(p.from) || !r.list.several):
		return r.planForTable(f, in, t, p, isJSON)
	case isTable && r.redactor != nil:
		return p, in.ErrorAt(0, "this is a table, with the columns %s", tables.List(t.Columns())).
			Advise("name those to redact with %s, or take it for prose with %s text", message.Columns, message.Format)
	case isTable:
		p.format = "text"
		p.warning = new(message.Textf("%s is tagged as prose; to get the table back, name some of %s with %s",
			f, tables.List(t.Columns()), message.Columns))
	case isJSON && !named && !annotated && r.redactor != nil && r.Format == "":
		return p, in.ErrorAt(0, "these are JSON records, with the keys %s", tables.List(keys)).
			Advise("name those that hold text with %s", message.Columns)
	case isJSON && !named && !annotated:
		p.format, p.advice = "jsonl", "to tag other keys, name them with %s"
	case p.format != "text" && r.tree != nil && (r.writesText() || p.from == ".ann"):
		return p, in.ErrorAt(0, "it is a file of annotations, in the format %s, and cannot be written back", p.format)
	case isJSON && !named:
		p.advice = "to leave its annotations alone, name the key of the text with %s"
		if r.redactor != nil && r.Format == "" && len(keys) > 0 && !r.list.several {
			p.warning = new(message.Textf("%s is read as a corpus, whose other keys are left out; to keep them, name some of %s with %s",
				f, tables.List(keys), message.Columns))
		}
	}
	p.whole = p.format == "text" && r.writesText()
	return p, nil
}

var encodedMail = regexp.MustCompile(`(?im)^Content-Transfer-Encoding:\s*(base64|quoted-printable)`)

// encodedKind names a kind of file that looks like text, but whose words a model cannot read as they stand.
func encodedKind(head string) string {
	switch {
	case strings.HasPrefix(head, `{\rtf`):
		return "RTF"
	case strings.Contains(head, "ncoding:") && encodedMail.MatchString(head):
		return "an encoded e-mail"
	}
	return ""
}

// isTable reports whether a file of a detected format is to be taken for a table of the user's own.
func (r *run) isTable(t *tables.Input, detected string) bool {
	switch detected {
	case "text":
		return t.IsSeparated(false)
	case "conll", "uner", codec.Unclear:
		return t.IsSeparated(true)
	case "rows", "word-tag", "literals", "jsonl": // a corpus, whose other cells its text alone would lose
		return (r.writesText() || r.hasColumns()) && (detected == "rows" || files.IsTable(t.Ext))
	}
	return false
}

func (r *run) planForTable(f *files.File, in *codec.Untagged, t *tables.Input, p plan, isJSON bool) (_ plan, err error) {
	p.whole = !r.callsEach() && (r.Format == "" || isJSON && r.Format == "jsonl")
	if isJSON {
		p.table = tables.Objects(t, r.selection())
	} else {
		p.table, err = tables.Separated(t, r.selection())
	}
	switch {
	case err != nil:
		return p, err
	case !p.whole || r.tree != nil:
	case r.list.several:
		return p, in.ErrorAt(0, "a table comes back whole, so among several files it needs a folder as %s", message.Out)
	case !suits(r.Out, p.table, f):
		return p, message.Errorf("cannot write %s: a table comes back as it was, so keep its extension", r.Out).
			Advise("or name a %s for its cells alone", message.OutFormat)
	}
	return p, nil
}

// suits reports whether a path's extension does not promise another kind of file than the table.
func suits(path string, t tables.Table, from *files.File) bool {
	ext := files.Extension(path)
	return ext == from.Ext() || ext == ".txt" || !files.NamesFile(ext) || t.Suits(ext)
}

func (r *run) hasColumns() bool { return len(r.Columns)+len(r.Hide) > 0 }

func (r *run) selection() tables.Selection {
	return tables.Selection{Columns: r.Columns, Redacts: r.redactor != nil, Hide: r.Hide, Pass: r.Pass, Patient: r.Patient}
}

var (
	htmlExtensions = []string{".html", ".htm", ".xhtml"}
	htmlStart      = regexp.MustCompile(`(?is)^\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*` +
		`<(?:!doctype html|html|head|body|div|p|table|h1)[\s>]`)
)

func (r *run) planForHTML(f *file, in *codec.Untagged) (err error) {
	f.style = in.Style
	f.markup, err = markup.ReadHTML(in.Text, r.redactor)
	return r.checkMarkup(f, err)
}

func (r *run) planForOffice(f *file, stored io.Reader) (err error) {
	if f.Ext() == ".docm" || f.Ext() == ".xlsm" {
		return fmt.Errorf("%s: macros cannot be checked; save the file as .docx or .xlsx", f)
	}
	f.markup, err = markup.ReadOffice(stored, r.redactor, r.selection())
	for i := 0; err == nil && r.Patient != "" && i < len(f.markup.Fields); i++ {
		f.dates.Observe(f.markup.Fields[i].Text)
	}
	return r.checkMarkup(f, err)
}

// checkMarkup refuses a job that would not give a file of markup back as it came. err is that of reading it.
func (r *run) checkMarkup(f *file, err error) error {
	if err != nil && strings.HasPrefix(err.Error(), f.Name) {
		return err
	} else if err != nil {
		return fmt.Errorf("%s: %w", f, err)
	}
	own, out := f.markup.Extension, files.Extension(r.Out)
	f.whole, f.from = true, f.Ext()
	isText := own == ".html"
	switch {
	case r.hasColumns() && own != ".xlsx" && !r.list.several:
		return fmt.Errorf("%s has no columns to name; all of its text is redacted", f)
	case r.Format != "":
		return message.Errorf("%s comes back as %s, so it takes no %s", f, own, message.OutFormat)
	case r.tree != nil:
	case r.list.several:
		return message.Errorf("%s comes back whole, so among several files it needs a folder as %s", f, message.Out)
	case r.Out == "" && (!isText || r.callsEach()):
		return message.Errorf("%s comes back as %s", f, own).Advise("name the file to write with %s", message.Out)
	case out != own && out != f.from && files.NamesFile(out) && (!isText || !slices.Contains(htmlExtensions, out)):
		return fmt.Errorf("cannot write %s: %s comes back as it was, so give the output the extension %s", r.Out, f, own)
	}
	return nil
}
