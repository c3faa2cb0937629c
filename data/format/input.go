package format

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/text"
)

// An input is an open file that a parser reads.
type input struct {
	*reading
	*text.File
	file   *files.File
	line   int      // the line being read, or 0
	usual  string   // the tag-set that the format suggests
	lines  []string // of the head, once they are asked for
	stored io.Closer
}

func (r *reading) open(f *files.File) (*input, error) {
	if f.Size > files.MostBytes && !r.streaming {
		return nil, fmt.Errorf("%s is larger than the limit of %d GiB", f, files.MostBytes>>30)
	}
	stored, err := f.Open()
	if err != nil {
		return nil, err
	}
	in, err := r.decode(f, stored)
	if err != nil {
		return nil, errors.Join(err, stored.Close())
	}
	in.stored = stored
	return in, nil
}

// decode starts on a file's text. Reading it enforces the limits on size, and notices cancellation.
func (r *reading) decode(f *files.File, stored io.Reader) (*input, error) {
	raw, err := text.Unpack(f.Name, stored)
	if err != nil {
		return nil, err
	}
	size := int64(0)
	check := func(n int) error {
		size, r.unpacked = size+int64(n), r.unpacked+int64(n)
		if r.unpacked > files.MostBytes && !r.streaming || f.Size > 0 && size > f.MostUnpacked() {
			return files.TooMuchUnpacked(f.Name)
		}
		return r.ctx.Err()
	}
	in := &input{reading: r, file: f}
	if f.Ext() == ".spacy" {
		in.File = &text.File{Name: f.Name, Deflated: raw}
		return in, nil
	}
	in.File, err = text.Decode(f.Name, raw, text.Options{Encoding: r.opts.Encoding, Reversible: r.streaming, Check: check})
	return in, err
}

// close also lets go of the buffers, since an annotation that waits for others keeps its input.
func (in *input) close() {
	_ = in.stored.Close() // nothing was written
	in.File, in.lines = &text.File{Name: in.Name}, nil
}

// eachLine calls do with every line, without its LF, CRLF or CR.
func (in *input) eachLine(do func(line string) error) error {
	var long []byte // the start of a line that the buffer does not hold whole
	afterCR := false
	for in.line = 1; ; {
		chunk, err := in.Text.Peek(max(1, in.Text.Buffered()))
		if errors.Is(err, io.EOF) && len(long) > 0 {
			return do(string(long))
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		end := 0
		for end < len(chunk) && chunk[end] != '\n' && chunk[end] != '\r' {
			end++
		}
		long = append(long, chunk[:end]...)
		if len(long) > mostLineBytes {
			return in.errorf("the line is longer than the limit of %d MiB", mostLineBytes>>20)
		}
		if end < len(chunk) {
			// CRs in a row and one LF after them are one line end, if the file has LFs:
			// Python's csv module writes CR CR LF on Windows.
			same := afterCR && len(long) == 0 && (chunk[end] == '\n' || in.HasLF)
			afterCR = chunk[end] == '\r'
			if !same {
				if err := do(string(long)); err != nil {
					return err
				}
				in.line++
			}
			long = long[:0]
			end++
		}
		_, _ = in.Text.Discard(end) // it is in the buffer
	}
}

// headLines returns the lines of the head, as eachLine will give them.
func (in *input) headLines() []string {
	if in.lines != nil {
		return in.lines
	}
	for line := range strings.Lines(in.Head) {
		in.lines = append(in.lines, strings.Split(strings.TrimRight(line, "\r\n"), "\r")...)
	}
	return in.lines
}

// all returns the whole text.
func (in *input) all() (string, error) {
	var text strings.Builder
	_, err := io.Copy(&text, in.Text)
	return text.String(), err
}

func (in *input) errorf(format string, args ...any) error {
	return in.ErrorAt(in.line, format, args...)
}

// advice returns a hint about an option that concerns entities, or nothing if the file is only to be tagged.
func (in *input) advice(hint string) string {
	if in.streaming {
		return ""
	}
	return hint
}

func (in *input) tooDeep() error {
	return in.errorf("the nesting is deeper than the limit of %d levels", mostDepth)
}

// scratch returns an input for trying a value, whose notes go nowhere.
func (in *input) scratch() *input {
	return &input{reading: &reading{opts: in.opts}, File: &text.File{Name: in.Name}, file: in.file, line: in.line}
}

// note counts one thing repaired or left out.
func (in *input) note(line int, what string) {
	in.count(what, 1, func() string { return in.Where(line) })
}

// label checks a label, and returns the one copy of it.
func (in *input) label(line int, label string) (string, error) {
	label = strings.TrimSpace(strings.ReplaceAll(label, "\u00a0", " "))
	if known, ok := in.labels[label]; ok {
		return known, nil
	}
	switch {
	case label == "" || label == "O":
		return "", in.ErrorAt(line, "an entity needs a label other than %q", label)
	case len(label) > longestLabel || strings.ContainsFunc(label, unicode.IsControl):
		return "", in.ErrorAt(line, "%s is no label: a label has no control characters, and a limit of %d bytes", quote(label), longestLabel)
	case len(in.labels) >= mostLabels:
		return "", in.ErrorAt(line, "%s passes the limit of %d different tags; "+
			"if these are not the tags, name their column with Options.TagColumn", quote(label), mostLabels)
	}
	label = strings.Clone(label)
	in.labels[label] = label
	return label, nil
}

// emit hands over a document or a piece of one.
func (in *input) emit(p Piece) error {
	for i := range p.Sentences {
		in.tokens += len(p.Sentences[i].Tokens)
		p.Sentences[i].SetLabelled(p.Sentences[i].Spans)
	}
	if err := in.checkTokens(0); err != nil {
		return err
	}
	p.Split = in.opts.Split
	switch in.opts.DomainFrom {
	case "id":
		p.Domain, _, _ = strings.Cut(strings.ReplaceAll(p.ID, "/", "-"), "-")
	case "file":
		p.Domain = in.file.Stem()
	case "folder":
		full, _ := filepath.Abs(in.file.Name)
		p.Domain = filepath.Base(filepath.Dir(full))
	case "none":
		p.Domain = ""
	}
	return in.yield(p)
}

// checkTokens refuses a corpus that is too large with more tokens added.
func (in *input) checkTokens(more int) error {
	if in.tokens+more > mostTokens && !in.streaming {
		return in.errorf("the corpus passes the limit of %d million tokens", mostTokens/1_000_000)
	}
	return nil
}

// domainOf returns an id up to its first "-" or "/", or nothing if it has neither.
func domainOf(id string) string {
	return id[:max(0, strings.IndexAny(id, "-/"))]
}

// quote shows a piece of a file in a message: short, and safe for a terminal.
func quote(text string) string {
	const most = 60
	if len(text) > most {
		text = strings.ToValidUTF8(text[:most], "") + "…"
	}
	return fmt.Sprintf("%q", text)
}
