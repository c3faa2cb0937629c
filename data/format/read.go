package format

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/files"
)

// A reading is the state that the files of one Read share.
type reading struct {
	ctx       context.Context
	opts      Options
	streaming bool // long documents come in pieces, and there is no limit on their sum
	yield     func(Piece) error

	summary  Summary
	formats  []string
	usual    []string               // the tag-sets that the list' formats suggest
	labels   map[string]string      // one copy of each
	homes    map[string]*files.File // of each OntoNotes document
	versions []version              // that wait until all annotators are known
	unpacked int64
	tokens   int
	closers  []func() error
}

func newReading(ctx context.Context, opts Options) (*reading, error) {
	opts, err := opts.checked()
	return &reading{ctx: ctx, opts: opts, labels: map[string]string{}, homes: map[string]*files.File{}, summary: Summary{Notes: []Note{}}}, err
}

func (r *reading) close() {
	for _, closer := range r.closers {
		_ = closer() // nothing was written
	}
}

// Read loads a corpus from files, folders, globs and .gz, .bz2 or .zip files.
// A corpus without a token is an error.
func Read(ctx context.Context, name string, paths []string, opts Options) (*data.Corpus, *Summary, error) {
	r, err := newReading(ctx, opts)
	if err != nil {
		return nil, nil, err
	}
	defer r.close()
	list, err := r.find(paths)
	if err != nil {
		return nil, nil, err
	}
	return r.corpus(name, strings.Join(paths, ", "), list)
}

func (r *reading) corpus(name, from string, list []*files.File) (*data.Corpus, *Summary, error) {
	c := &data.Corpus{Name: name}
	var pieces []Piece
	flush := func() {
		if len(pieces) > 0 {
			c.Documents, pieces = append(c.Documents, join(pieces)), pieces[:0]
		}
	}
	r.yield = func(p Piece) error {
		if !p.Continues {
			flush()
		}
		pieces = append(pieces, p)
		return nil
	}
	if err := r.readAll(list); err != nil {
		return nil, nil, err
	}
	flush()
	if r.tokens == 0 {
		return nil, nil, fmt.Errorf("%s: the corpus is empty: there is no sentence to read%s", from, r.leftOut())
	}
	oneDocumentPerFile(c.Documents, list)
	r.summary.Format = strings.Join(r.formats, ", ")
	r.check(c, list)
	c.Scheme.Usual = usualTagSet(r.usual, c.Labels())
	return c, &r.summary, nil
}

func (r *reading) readAll(list []*files.File) error {
	for _, f := range list {
		if err := r.readFile(f); err != nil {
			return err
		}
	}
	return r.emitVersions()
}

func (r *reading) readFile(f *files.File) error {
	in, err := r.open(f)
	if err != nil {
		return err
	}
	defer in.close()
	if in.Blank() && f.Ext() != ".ann" {
		in.note(0, "empty files left out")
		return nil
	}
	format := cmp.Or(r.opts.Format, f.Format)
	if format == "" || in.Deflated != nil {
		format = in.detect()
	}
	p, _ := parserOf(format)
	if err := p.parse(in); err != nil {
		return err
	}
	r.summary.Files++
	if !slices.Contains(r.formats, p.name) {
		r.formats = append(r.formats, p.name)
	}
	if !slices.Contains(r.usual, in.usual) {
		r.usual = append(r.usual, in.usual)
	}
	return nil
}

// Some notes quote the file, so there could be any number of them.
const mostNotes, otherNotes = 50, "other things repaired or left out"

// count adds to the summary's note on one kind of repair.
func (r *reading) count(what string, n int, where func() string) {
	if n == 0 {
		return
	}
	i := slices.IndexFunc(r.summary.Notes, func(n Note) bool { return n.What == what })
	if i < 0 && len(r.summary.Notes) >= mostNotes && what != otherNotes {
		r.count(otherNotes, n, where)
		return
	} else if i < 0 {
		i, r.summary.Notes = len(r.summary.Notes), append(r.summary.Notes, Note{What: what, First: where()})
	}
	r.summary.Notes[i].Count += n
}

// leftOut ends the message about an empty corpus with what may have emptied it.
func (r *reading) leftOut() string {
	var text strings.Builder
	for _, n := range r.summary.Notes {
		fmt.Fprintf(&text, "; %s: %d", n.What, n.Count)
	}
	return text.String()
}

// oneDocumentPerFile recognises a corpus that marks its documents by giving
// each a file: four or more short files, none of them named after a split.
func oneDocumentPerFile(documents []data.Document, list []*files.File) {
	const fewestFiles, mostSentences = 4, 200
	if len(documents) < fewestFiles || len(documents) > len(list) ||
		slices.ContainsFunc(documents, func(d data.Document) bool {
			return !d.Loose || len(d.Sentences) > mostSentences || splitName.MatchString(d.ID)
		}) {
		return
	}
	for i := range documents {
		documents[i].Loose = false
	}
}

// join puts a document's pieces together.
func join(pieces []Piece) data.Document {
	d := pieces[0].Document
	if len(pieces) == 1 {
		return d
	}
	var text strings.Builder
	d.Sentences = nil
	for _, p := range pieces {
		for _, s := range p.Sentences {
			s.Offset += text.Len()
			d.Sentences = append(d.Sentences, s)
		}
		text.WriteString(p.Text)
	}
	d.Text = text.String()
	for i := range d.Sentences {
		s := &d.Sentences[i]
		s.Text = d.Text[s.Offset : s.Offset+len(s.Text)]
	}
	return d
}
