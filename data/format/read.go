package format

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/codec"
	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/message"
)

// A collector gathers the files of one Read into a corpus. The limits on a corpus's size are its own.
type collector struct {
	*codec.Reader
	corpus   *data.Corpus
	pieces   []codec.Piece   // of the document in progress
	versions []codec.Version // that wait until all annotators are known

	files    int
	formats  []string
	usual    []string // the tag-sets that the files' formats suggest
	unpacked int64
	tokens   int
	closers  []func() error
}

func newCollector(ctx context.Context, name string, opts Options) (r *collector, err error) {
	const pieceBytes = 16 << 20 // so the tokens of a long document are counted before it ends
	r = &collector{corpus: &data.Corpus{Name: name}}
	r.Reader, err = codec.NewReader(ctx, codec.Options(opts), codec.Limits{PieceBytes: pieceBytes, Charge: r.charge})
	return r, err
}

func (r *collector) charge(f *files.File, bytes int) error {
	r.unpacked += int64(bytes)
	switch {
	case f.Size > files.MostBytes:
		return fmt.Errorf("%s is larger than the limit of %d GiB", f, files.MostBytes>>30)
	case r.unpacked > files.MostBytes:
		return files.TooMuchUnpacked(f.Name)
	}
	return nil
}

func (r *collector) close() {
	for _, closer := range r.closers {
		_ = closer() // nothing was written
	}
}

// Read loads a corpus from files, folders, globs and .gz, .bz2 or .zip files.
// A corpus without a token is an error.
func Read(ctx context.Context, name string, paths []string, opts Options) (*data.Corpus, *Summary, error) {
	r, err := newCollector(ctx, name, opts)
	if err != nil {
		return nil, nil, err
	}
	defer r.close()
	list, err := r.find(ctx, paths)
	if err != nil {
		return nil, nil, err
	}
	return r.collect(strings.Join(paths, ", "), list)
}

// collect reads the files. from names them all in messages.
func (r *collector) collect(from string, list []*files.File) (*data.Corpus, *Summary, error) {
	for _, f := range list {
		if err := r.readFile(f); err != nil {
			return nil, nil, err
		}
	}
	for p, err := range r.Choose(r.versions) {
		if err := cmp.Or(err, r.add(from, p)); err != nil {
			return nil, nil, err
		}
	}
	r.endDocument()
	if r.tokens == 0 {
		empty := message.Errorf("%s: the corpus is empty: there is no sentence to read", from)
		for _, n := range r.Notes { // which may say what emptied it
			empty.Problem = message.Textf("%s; %s: %d", empty.Problem, n.What, n.Count)
		}
		return nil, nil, empty
	}
	c := r.corpus
	oneDocumentPerFile(c.Documents, list)
	r.check(c, list)
	c, flattened, err := Flatten(c, r.Options.Nested)
	if err != nil {
		return nil, nil, err
	}
	c.Scheme.Usual = codec.UsualTagSet(r.usual, c.Labels())
	summary := &Summary{Format: strings.Join(r.formats, ", "), Files: r.files, Notes: []Note{}}
	for _, n := range r.Notes {
		summary.Notes = append(summary.Notes, Note(n))
	}
	summary.Notes = append(summary.Notes, flattened...)
	return c, summary, nil
}

func (r *collector) add(from string, p codec.Piece) error {
	if !p.Continues {
		r.endDocument()
	}
	r.pieces = append(r.pieces, p)
	for i := range p.Sentences {
		r.tokens += len(p.Sentences[i].Tokens)
	}
	if r.tokens > codec.MostTokens {
		return fmt.Errorf("%s: the corpus passes the limit of %d million tokens", from, codec.MostTokens/1_000_000)
	}
	return nil
}

func (r *collector) endDocument() {
	if len(r.pieces) > 0 {
		r.corpus.Documents, r.pieces = append(r.corpus.Documents, join(r.pieces)), r.pieces[:0]
	}
}

func (r *collector) readFile(f *files.File) error {
	in, err := r.Open(f)
	if err != nil {
		return err
	}
	defer in.Close()
	if in.Blank() && f.Ext() != ".ann" {
		r.Count(message.Plain("empty files left out"), 1, f.Name)
		return nil
	}
	format := cmp.Or(r.Options.Format, f.Format)
	if format == "" || in.Deflated != nil {
		format = in.Detect(codec.Possible)
	}
	for item, err := range in.Items(format) {
		err = cmp.Or(err, item.LabelErr)
		if err == nil && item.Versions == nil {
			err = r.add(f.Name, item.Piece)
		}
		if err != nil {
			return err
		}
		r.versions = append(r.versions, item.Versions...)
	}
	r.files++
	r.corpus.Synthetic = r.corpus.Synthetic || in.Synthetic
	if !slices.Contains(r.formats, codec.Canonical(format)) {
		r.formats = append(r.formats, codec.Canonical(format))
	}
	if !slices.Contains(r.usual, in.Usual) {
		r.usual = append(r.usual, in.Usual)
	}
	return nil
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
func join(pieces []codec.Piece) data.Document {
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
		d.Raw = d.Raw || p.Raw
	}
	d.Text = text.String()
	for i := range d.Sentences {
		s := &d.Sentences[i]
		s.Text = d.Text[s.Offset : s.Offset+len(s.Text)]
	}
	return d
}
