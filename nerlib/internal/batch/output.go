package batch

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/internal/codec"
	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/outfile"
	"github.com/tagloom/tagloom/internal/text"
)

// create starts the output of one file, or with the zero plan that of several.
func (r *run) create(ctx context.Context, path string, p plan) (*codec.Writer, error) {
	if r.callsEach() {
		return codec.WriterFunc(func(p codec.Piece) error {
			return r.Each(format.Piece{Document: p.Document, Offset: p.Offset, Continues: p.Continues, Probabilities: p.Probabilities})
		}), nil
	}
	named, asText := cmp.Or(r.Format, "jsonl"), p.whole || r.writesText()
	if r.tree == nil && r.Format == "" && p.table == nil && p.markup == nil && files.IsRewriteOnly(path) &&
		(!p.whole || files.Extension(path) != p.from) {
		return nil, files.WrongExtension(path)
	}
	if path != "" && r.tree == nil && !asText {
		var err error
		if named, err = codec.ForPath(path, r.Format); err != nil {
			return nil, err
		} else if codec.WritesFolder(named) {
			return codec.Create(path, named)
		}
	}
	to, err := r.destination(ctx, path, p)
	switch {
	case err != nil:
		return nil, err
	case p.whole:
		return codec.NewTextWriter(to, p.style)
	case asText:
		return codec.NewTextWriter(to, text.Style{})
	}
	return codec.NewWriter(to, named)
}

func (r *run) destination(ctx context.Context, path string, p plan) (*outfile.File, error) {
	if path == "" {
		r.stream = outfile.Stream(cmp.Or(r.Output, io.Discard))
		return r.stream, nil
	}
	if r.tree == nil && p.markup == nil && files.IsForeign(path) {
		return nil, files.WrongExtension(path)
	}
	f, err := outfile.Create(ctx, path, r.tree == nil)
	if err != nil {
		return nil, err
	}
	f.CompressIfNamed()
	if r.redactor != nil {
		f.MarkRedacted()
	}
	return f, nil
}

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
	return message.Errorf("%s would overwrite the command's own input", path).Advise("choose another %s", message.Out)
}
