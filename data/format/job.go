package format

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/internal/tables"
)

// A Job says which files to tag or redact, and where the result goes. docs/files.md has the rules.
type Job struct {
	// Path is a file, a folder or a glob; or "-", for Input.
	Path  string
	Input io.Reader
	// Text is one to take if there is no Path.
	Text string
	Read Options
	// Columns are those of a table, or the keys of JSON objects, that hold text. The
	// table comes back as it was, with their entities added or with their text redacted.
	Columns []string

	// Out is a file, or a folder for a folder's files. Without it, the result goes to Each if that is set, or else to Output.
	Out    string
	Each   func(Piece) error
	Output io.Writer
	// Replace lets the job overwrite files that tagloom did not write.
	Replace bool
	// Format is one of [Writable]. By default the input and the extension of Out decide.
	Format string

	// SkipUnreadable makes it no error that some of a folder's files could not be done.
	SkipUnreadable bool
	// Progress is told the share of the input that is done, which is negative for a pipe.
	Progress func(done float64)
	Warn     func(message string)
}

// A Tagger is a model as a [Job] needs it.
type Tagger struct {
	// Tag gives each piece to write, in order, with the model's spans. It may read the pieces on another goroutine.
	Tag     func(ctx context.Context, pieces iter.Seq2[Piece, error], write func(Piece) error) error
	Redacts bool
	// Key differs between taggers whose answers may, so that only the same one goes on with a folder.
	Key string
}

// An Outcome says what a [Job] did with its files.
type Outcome struct {
	Files   int       `json:"files"`             // that are done
	Resumed int       `json:"resumed,omitempty"` // those of them that an earlier run had done
	Skipped []Skipped `json:"skipped,omitempty"`
}

// Skipped is a file that could not be done.
type Skipped struct {
	File   string `json:"file"`
	Reason string `json:"reason"` // which names the file
}

// A run is a Job under way. Reading runs ahead of writing, and leaves its steps with the pieces.
type run struct {
	Job
	tagger Tagger
	ctx    context.Context
	list   sourceList
	tree   *tree // nil if all goes to one output

	yield func(Piece) error // reading's alone

	out     *Writer // writing's alone, as is all that follows
	outcome Outcome
	buffer  []byte
}

// Run does the job in flat memory. If some of several files cannot be done, it does the rest,
// and returns the outcome together with an error that names them. Out never replaces an input.
func (j Job) Run(ctx context.Context, t Tagger) (*Outcome, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	all, err := newReading(ctx, j.Read)
	if err != nil {
		return nil, err
	}
	defer all.close()
	r := &run{Job: j, tagger: t, ctx: ctx}
	defer r.abort()
	if err := r.prepare(all); err != nil {
		return nil, err
	}
	err = t.Tag(ctx, r.pieces, func(p Piece) error {
		err := p.then(p)
		if err != nil {
			stop() // reading may be waiting on a pipe
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := r.closeOutput(); err != nil {
		return nil, err
	}
	return &r.outcome, r.finish()
}

// closeOutput puts the one output in place, unless no file could be done.
func (r *run) closeOutput() error {
	if r.out == nil || r.outcome.Files == 0 && len(r.outcome.Skipped) > 0 {
		return nil
	}
	return r.out.Close()
}

func (r *run) prepare(all *reading) (err error) {
	if r.Format != "" {
		r.Format, err = writable(r.Format)
	}
	if err == nil && slices.Contains(r.Columns, "") {
		err = errors.New("Job.Columns needs a name")
	}
	if err == nil {
		r.list, err = r.find(all)
	}
	if err != nil {
		return err
	}
	if len(r.list.hidden) > 0 {
		r.warn("left out the hidden folders " + tables.List(r.list.hidden))
	}
	if r.wantsTree() {
		r.tree, err = r.newTree()
		return err
	}
	if err := cmp.Or(checkExtension(r.Out), r.checkOut(), r.checkReplace(r.Out)); err != nil || !r.list.several {
		return err // the output of a single file waits until its kind is known
	}
	r.out, err = r.create(r.Out, plan{})
	return err
}

func (r *run) checkReplace(path string) error {
	if r.Replace {
		return nil
	}
	return CheckReplace(path)
}

func (r *run) warn(message string) {
	if r.Warn != nil {
		r.Warn(message)
	}
}

func (r *run) abort() {
	if r.out != nil {
		r.out.Abort()
	}
	if r.tree != nil {
		r.tree.close()
	}
}

func (r *run) finish() error {
	var reasons []string
	for _, s := range r.outcome.Skipped {
		reasons = append(reasons, s.Reason)
	}
	switch {
	case len(reasons) > 0 && r.outcome.Files == 0:
		return fmt.Errorf("no file could be done:\n%s", strings.Join(reasons, "\n"))
	case len(reasons) > 0 && !r.SkipUnreadable:
		return fmt.Errorf("%d of %d files could not be done; the rest are, and Job.SkipUnreadable accepts that:\n%s",
			len(reasons), len(reasons)+r.outcome.Files, strings.Join(reasons, "\n"))
	case r.tree != nil:
		return r.tree.finish()
	}
	return nil
}

var errStopped = errors.New("the tagger has stopped")

func (r *run) pieces(yield func(Piece, error) bool) {
	stopped := false
	r.yield = func(p Piece) error {
		stopped = stopped || !yield(p, nil)
		if stopped {
			return errStopped
		}
		return nil
	}
	for _, s := range r.list.sources {
		err := s.fault
		if err == nil {
			err = r.read(s)
		}
		switch {
		case stopped:
			return
		case r.ctx.Err() != nil:
			yield(Piece{}, r.ctx.Err())
			return
		case err != nil && !r.list.several:
			yield(Piece{}, err)
			return
		case err != nil && r.step(func() error { return r.skip(s, err) }) != nil:
			return
		}
	}
}

// step has something done when writing has come this far.
func (r *run) step(do func() error) error {
	return r.yield(Piece{then: func(Piece) error { return do() }})
}

func (r *run) skip(s *source, why error) error {
	if r.tree != nil && r.out != nil {
		r.out.Abort()
		r.out = nil
	}
	reason := why.Error()
	if !strings.Contains(reason, s.name) {
		reason = s.name + ": " + reason
	}
	r.outcome.Skipped = append(r.outcome.Skipped, Skipped{s.name, reason})
	return nil
}

// read yields a file's pieces, between the steps that begin and end its output.
func (r *run) read(s *source) error {
	if r.tree != nil && r.tree.has(s) {
		return r.step(func() error {
			r.outcome.Files, r.outcome.Resumed = r.outcome.Files+1, r.outcome.Resumed+1
			return nil
		})
	}
	one, _ := newReading(r.ctx, r.Read) // Run has checked the options
	one.streaming = true
	in, err := one.open(s.file)
	if err != nil {
		return err
	}
	defer in.close()
	p, err := r.planFor(in)
	if err == nil && r.tree != nil {
		p.out, err = r.tree.target(s, p)
		err = cmp.Or(err, r.checkReplace(p.out))
	}
	if err == nil {
		err = r.step(func() error { return r.begin(p) })
	}
	if err != nil {
		return err
	}
	if p.table != nil {
		err = r.readTable(in, p)
	} else {
		err = r.readDocuments(in, p)
	}
	if err != nil {
		return err
	}
	return r.step(func() error { return r.end(s, p) })
}

func (r *run) begin(p plan) (err error) {
	if p.warning != "" {
		r.warn(p.warning)
	}
	if r.tree != nil || !r.list.several {
		r.out, err = r.create(cmp.Or(p.out, r.Out), p)
	}
	return err
}

func (r *run) end(s *source, p plan) error {
	if p.table != nil && p.table.Warning() != "" {
		r.warn(s.name + ": " + p.table.Warning())
	}
	r.outcome.Files++
	if r.tree == nil {
		return nil
	}
	w := r.out
	r.out = nil
	if err := w.Close(); err != nil {
		return err
	}
	return r.tree.record(s, p.out)
}

// progress returns what tells, once writing has come this far, how far reading has come now.
func (r *run) progress() func() {
	done := r.list.done()
	return func() {
		if r.Progress != nil {
			r.Progress(done)
		}
	}
}

func (r *run) readDocuments(in *input, p plan) error {
	if p.format == "" {
		return nil
	}
	in.yield = func(piece Piece) error {
		tell := r.progress()
		if r.Path == "" {
			piece.ID = ""
		}
		piece.then = func(tagged Piece) error {
			tell()
			return r.out.Write(tagged)
		}
		return r.yield(piece)
	}
	parser, _ := parserOf(p.format)
	if err := parser.parse(in); err != nil {
		return fmt.Errorf("%w%s", err, p.advice)
	}
	return nil
}

// readTable yields a row's cells as the pieces of one document.
func (r *run) readTable(in *input, p plan) error {
	const rowsToTell = 1000
	rows := 0
	return p.table.EachRow(func(row *tables.Row) error {
		rows++
		if rows%rowsToTell == 0 || len(row.Text) > rowsToTell {
			tell := r.progress()
			if err := r.step(func() error { tell(); return nil }); err != nil {
				return err
			}
		}
		if len(row.Cells) == 0 {
			return r.yield(Piece{held: len(row.Text), then: func(Piece) error { return r.writeRow(row, p, in.file, "") }})
		}
		for i := range row.Cells {
			c := &row.Cells[i]
			err := r.yield(Piece{
				Document: data.Document{Text: c.Text, Raw: true}, Continues: i > 0, held: len(row.Text) / len(row.Cells),
				then: func(tagged Piece) error {
					c.Tagged, c.Probabilities = tagged.Document, tagged.Probabilities
					if i < len(row.Cells)-1 {
						return nil
					}
					return r.writeRow(row, p, in.file, tagged.Model)
				},
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *run) writeRow(row *tables.Row, p plan, from *file, model string) error {
	switch {
	case !p.whole:
		for i, c := range row.Cells {
			c.Tagged.ID = fmt.Sprintf("%s:%d", from.id(), row.Line)
			if len(row.Cells) > 1 {
				c.Tagged.ID += fmt.Sprint(":", i+1)
			}
			if err := r.out.Write(Piece{Document: c.Tagged, Probabilities: c.Probabilities, Model: model}); err != nil {
				return err
			}
		}
		return nil
	case r.tagger.Redacts:
		r.buffer = tables.AppendRedacted(r.buffer[:0], p.table, row)
	default:
		r.buffer = tables.AppendTagged(r.buffer[:0], p.table, row)
	}
	return r.out.Write(Piece{Document: data.Document{Text: string(r.buffer)}, Continues: true})
}
