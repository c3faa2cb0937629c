package batch

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/outfile"
	"github.com/tagloom/tagloom/internal/text"
)

// An output takes the pieces of one file, or of all. A [format.Writer] is one.
type output interface {
	Write(format.Piece) error
	Close() error
	Abort()
}

// A destination is where an output's bytes go: a file that appears when it is committed, or a stream.
type destination struct {
	io.Writer
	commit  func() error
	discard func()
}

// create starts the output of one file, or with the zero plan that of several.
func (r *run) create(ctx context.Context, path string, p plan) (output, error) {
	if r.hands() {
		return handed(r.Each), nil
	}
	named, asText := cmp.Or(r.Format, "jsonl"), p.whole || r.writesText()
	if r.tree == nil && r.Format == "" && p.table == nil && p.markup == nil && files.IsOfItsOwn(path) &&
		(!p.whole || files.Extension(path) != p.from) {
		return nil, files.WrongExtension(path)
	}
	if path != "" && r.tree == nil && !asText {
		var err error
		if named, err = format.ForPath(path, r.Format); err != nil {
			return nil, err
		} else if isFolderFormat(named) {
			return format.Create(path, named)
		}
	}
	to, err := r.destination(ctx, path, p)
	if err != nil {
		return nil, err
	}
	if asText {
		if !p.whole {
			p.style = text.Style{}
		}
		encoded, err := p.style.Encode(to)
		return &textOutput{destination: to, encoded: encoded}, err
	}
	w, err := format.NewWriter(to, named)
	if err != nil {
		to.discard()
		return nil, err
	}
	return &annotatedOutput{w, to}, nil
}

func isFolderFormat(name string) bool { return name == "brat" || name == "i2b2" }

func (r *run) destination(ctx context.Context, path string, p plan) (destination, error) {
	if path == "" {
		out := bufio.NewWriterSize(cmp.Or(r.Output, io.Discard), 64<<10)
		return destination{out, out.Flush, func() { _ = out.Flush() }}, nil // so that the output ends with a whole record
	}
	if r.tree == nil && p.markup == nil && files.IsForeign(path) {
		return destination{}, files.WrongExtension(path)
	}
	f, err := outfile.Create(ctx, path, r.tree == nil)
	if err != nil {
		return destination{}, err
	}
	f.CompressIfNamed()
	if r.redactor != nil {
		f.MarkRedacted()
	}
	return destination{f, f.Commit, f.Discard}, nil
}

// handed is a job's Each.
type handed func(format.Piece) error

func (h handed) Write(p format.Piece) error { return h(p) }
func (handed) Close() error                 { return nil }
func (handed) Abort()                       {}

// An annotatedOutput writes documents with their entities.
type annotatedOutput struct {
	*format.Writer
	to destination
}

func (o *annotatedOutput) Close() error {
	defer o.to.discard()
	if err := o.Writer.Close(); err != nil {
		return err
	}
	return o.to.commit()
}

func (o *annotatedOutput) Abort() { o.to.discard() }

// A textOutput writes the documents' text alone, with two line feeds between one and the next.
type textOutput struct {
	destination
	encoded io.WriteCloser
	begun   bool
}

func (o *textOutput) Write(p format.Piece) error {
	if o.begun && !p.Continues {
		p.Text = "\n\n" + p.Text
	}
	o.begun = true
	_, err := io.WriteString(o.encoded, p.Text)
	return err
}

func (o *textOutput) Close() error {
	defer o.discard()
	if err := o.encoded.Close(); err != nil {
		return err
	}
	return o.commit()
}

func (o *textOutput) Abort() { o.discard() }

// checkOut refuses an output that is one of the inputs, or that is in their folder already.
func (r *run) checkOut() error {
	out, err := os.Stat(r.Out)
	if f, ok := r.Output.(*os.File); ok && r.Out == "" {
		out, err = f.Stat()
	}
	if err != nil || !out.Mode().IsRegular() && !out.IsDir() {
		return nil //nolint:nilerr // nothing is there to overwrite
	}
	for _, s := range r.list.sources {
		inputs := []string{filepath.Dir(s.Name)}
		if !out.IsDir() {
			inputs = companionsOf(s.File)
		}
		if s.info != nil && os.SameFile(s.info, out) || slices.ContainsFunc(inputs, func(path string) bool {
			info, err := os.Stat(path)
			return err == nil && s.info != nil && os.SameFile(info, out) && (r.list.several || !out.IsDir() || s.Ext() == ".ann")
		}) {
			return ownInput(cmp.Or(r.Out, "the output"))
		}
	}
	return nil
}

// companionsOf returns the paths of the files that may belong to the same document.
func companionsOf(f *files.File) (paths []string) {
	for _, family := range [][]string{{".ann", ".txt"}, {".text", ".deid", ".phrase", "-phi.phrase", ".res"}} {
		for i := 0; i < len(family) && slices.Contains(family, f.Ext()); i++ {
			path := filepath.Join(filepath.Dir(f.Name), strings.TrimSuffix(f.Stem(), "-phi")+family[i])
			paths = append(paths, path, path+".gz")
		}
	}
	if f.Ext() == ".txt" { // which is read without its .ann, and may be written beside its compressed self
		return paths[:1]
	}
	return paths
}

func ownInput(path string) error {
	return fmt.Errorf("%s would overwrite the command's own input; choose another Job.Out", path)
}
