package command

import (
	"fmt"
	"os"
	"slices"

	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/internal/outfile"
	"github.com/tagloom/tagloom/nerlib"
)

// writesPage reports whether tag writes a page that highlights the entities. A web page that is redacted comes back as it was instead.
func (c *Call) writesPage() bool {
	isHTML := func(path string) bool {
		return slices.Contains([]string{".html", ".htm", ".xhtml"}, files.Extension(path))
	}
	if !isHTML(c.Flag("out")) || c.Has("format") {
		return false
	}
	in := expandHome(c.Flag("file"))
	info, err := os.Stat(in)
	return !c.Has("redact") || !c.Has("file") || files.NamesFile(in) && !isHTML(in) || err == nil && info.IsDir()
}

// A taggedPage keeps the pieces of a page, which must be small enough for a browser.
type taggedPage struct {
	pieces []format.Piece
	bytes  int
}

func (p *taggedPage) add(piece format.Piece) error {
	const mostMiB = 8
	p.pieces, p.bytes = append(p.pieces, piece), p.bytes+len(piece.Text)+len(piece.ID)
	if p.bytes > mostMiB<<20 {
		return fmt.Errorf("a page has a limit of %d MiB of text; tag a part of it, or write JSON lines with --out FILE.jsonl", mostMiB)
	}
	return nil
}

// write gives the page a title that has nothing of the text or of its file's name, which redaction may have to hide.
func (p *taggedPage) write(c *Call, path string, about nerlib.About) error {
	title := "Entities found by " + about.Model
	if c.Has("redact") {
		title = "Redacted by " + about.Model
	}
	return outfile.Write(c, path, func(f *outfile.File) error {
		f.CompressIfNamed()
		if c.Has("redact") {
			f.MarkRedacted()
		}
		return layout.TaggedDocuments(title, about, p.pieces).Spelt(c.flagOf).WriteWhole(f, title)
	})
}
