// Package batch runs a [format.Job]: it reads files as records, has a model tag them in batches, and writes the result.
//
// The three stages run on a goroutine each, and the later ones pull from the earlier:
//
//	records (read.go) -> batches, tagged (pipeline.go) -> a sink for each file (tag.go, redact.go)
package batch

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/internal/codec"
	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/outfile"
	"github.com/tagloom/tagloom/internal/tables"
	"github.com/tagloom/tagloom/nerlib/internal/redact"
)

// A Model is what a job needs of a trained model. It has either a Redactor, or Split and Tag.
type Model struct {
	Name string
	// Key differs between models whose predictions may differ, so that only the same model resumes an unfinished folder.
	Key string

	// Split returns a document in the model's own sentences and tokens. Tag gives such documents its entities,
	// and returns their probabilities if they are wanted.
	Split func(data.Document) data.Document
	Tag   func(ctx context.Context, documents []data.Document, probabilities bool) ([][]float64, error)

	Redactor *redact.Redactor
}

// Totals sum up what jobs have done. They are up to date whenever a job reports its progress.
type Totals struct {
	Tokens, Found int

	// These are about redaction.
	Passed  []string       // the columns that were passed through because the user asked
	Removed map[string]int // how many things of each kind could not be checked, and were not written
	Renamed int            // files and folders
}

// A run is a job under way.
type run struct {
	format.Job
	model    Model
	redactor *redact.Redactor // or nil
	list     sourceList
	tree     *tree // nil if all goes to one output

	// Only writing uses the rest.
	out     *codec.Writer
	stream  *outfile.File // what that writes to, if it is the job's Output
	sink    sink          // of the present file
	totals  *Totals
	outcome format.Outcome
	buffer  []byte
}

// A sink writes the records of one file.
type sink interface {
	put(context.Context, *record) error
	// flush writes what is held back, though more may come.
	flush(context.Context) error
	// end writes what is left. clear lets go of it, and may follow end.
	end(context.Context) error
	clear()
}

// A refusal is an error that concerns only one file.
type refusal struct{ error }

// Run does a job in flat memory. If some of several files cannot be done, it does the rest,
// and returns the outcome together with an error that names them. The output never replaces an input.
func Run(ctx context.Context, job format.Job, m Model, totals *Totals) (*format.Outcome, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	r := &run{Job: job, model: m, redactor: m.Redactor, totals: totals}
	defer r.abort()
	if err := r.prepare(ctx); err != nil {
		return nil, err
	}
	for b, err := range prefetch(r.tagged(ctx, prefetch(r.batches(r.records(ctx))))) {
		for i := 0; err == nil && i < len(b); i++ {
			if err = ctx.Err(); err == nil {
				err = r.write(ctx, &b[i])
			}
		}
		if err != nil {
			stop() // reading may be waiting on a pipe
			return nil, err
		}
	}
	// The one output is put in place, unless no file could be done.
	if r.out != nil && (r.outcome.Files > 0 || len(r.outcome.Skipped) == 0) {
		if err := r.closeOutput(); err != nil {
			return nil, err
		}
	}
	return &r.outcome, r.finish()
}

func (r *run) prepare(ctx context.Context) (err error) {
	if r.Format != "" {
		r.Format, err = codec.ForPath("", r.Format)
	}
	if err := cmp.Or(err, codec.Options(r.Read).Check(), r.checkColumns()); err != nil {
		return err
	}
	if r.list, err = r.find(ctx); err != nil {
		return err
	}
	if len(r.list.hidden) > 0 {
		r.warn("left out the hidden folders %s", tables.List(r.list.hidden))
	}
	if r.wantsTree() {
		r.tree, err = r.newTree()
		return err
	}
	if r.list.several && files.IsForeign(r.Out) {
		return files.WrongExtension(r.Out)
	}
	if err := cmp.Or(r.checkOut(), r.checkReplace(r.Out)); err != nil || !r.list.several {
		return err // the output of a single file waits until its kind is known
	}
	r.out, err = r.create(ctx, r.Out, plan{})
	return err
}

func (r *run) checkColumns() error {
	switch {
	case slices.Contains(slices.Concat(r.Columns, r.Hide, r.Pass), ""):
		return errors.New("a column needs a name")
	case r.redactor == nil && len(r.Hide)+len(r.Pass)+len(r.Patient) > 0:
		return message.Errorf("%s, %s and %s are for redaction", message.Hide, message.Pass, message.Patient)
	case r.redactor != nil && r.redactor.ShiftDates != (r.Patient != ""):
		return message.Errorf("%s and %s go together: the second names the column that says whose dates they are",
			message.ShiftDates, message.Patient)
	}
	return nil
}

func (r *run) checkReplace(path string) error {
	if r.Replace {
		return nil
	}
	return outfile.CheckReplace(path)
}

func (r *run) warn(format string, args ...any) {
	if r.Warn != nil {
		r.Warn(message.Textf(format, args...))
	}
}

// write takes each record in turn.
func (r *run) write(ctx context.Context, rec *record) (err error) {
	f := rec.file
	switch {
	case f.refused.Load():
		return nil
	case rec.kind == resumed:
		r.outcome.Files, r.outcome.Resumed = r.outcome.Files+1, r.outcome.Resumed+1
		return r.tree.resume(f.source)
	case rec.kind == failed:
		err = refusal{rec.err}
	case rec.kind == begins && r.redactor != nil:
		r.sink = &redaction{run: r, file: f, names: rec.fields}
	case rec.kind == begins:
		r.sink, err = tagging{r}, r.open(ctx, f, nil)
	case rec.kind == pause:
		if err = r.sink.flush(ctx); err == nil && r.stream != nil {
			err = r.stream.Flush()
		}
	case rec.kind == ends:
		err = r.end(ctx, f)
	default:
		err = r.sink.put(ctx, rec)
	}
	if refused, ok := errors.AsType[refusal](err); ok && r.list.several {
		r.skip(f, refused.error)
		return nil
	} else if ok {
		return refused.error
	}
	if err == nil && rec.reports && r.Progress != nil {
		r.Progress(rec.done)
	}
	return err
}

// open starts a file's own output, if it has one. In a tree, names has the redacted parts of its path, or is nil.
func (r *run) open(ctx context.Context, f *file, names []string) (err error) {
	if f.warning != nil {
		r.warn("%s", *f.warning)
	}
	path := r.Out
	if r.tree != nil {
		if path, err = r.tree.target(f, names); err == nil {
			err = r.checkReplace(path)
		}
		if err != nil {
			return refusal{err}
		}
	}
	if r.tree != nil || !r.list.several {
		f.out = path
		r.out, err = r.create(ctx, path, f.plan)
	}
	return err
}

func (r *run) end(ctx context.Context, f *file) error {
	if err := r.sink.end(ctx); err != nil {
		return err
	}
	if f.table != nil && f.table.Warning() != "" {
		r.warn("%s: %s", f.Name, f.table.Warning())
	}
	r.outcome.Files++
	if r.tree == nil {
		return nil
	}
	if err := r.closeOutput(); err != nil {
		return err
	}
	return r.tree.record(f.source, f.out)
}

func (r *run) closeOutput() error {
	out := r.out
	r.out = nil
	return out.Close()
}

func (r *run) skip(f *file, why error) {
	f.refused.Store(true)
	if r.sink != nil {
		r.sink.clear()
	}
	if r.tree != nil && r.out != nil {
		r.out.Abort()
		r.out = nil
	}
	reason := message.Textf("%v", why)
	if !strings.Contains(why.Error(), f.Name) {
		reason = message.Textf("%s: %v", f.Name, why)
	}
	r.outcome.Skipped = append(r.outcome.Skipped, format.Skipped{File: f.Name, Reason: reason})
}

func (r *run) abort() {
	if r.sink != nil {
		r.sink.clear()
	}
	if r.out != nil {
		r.out.Abort()
	}
	if r.tree != nil {
		r.tree.close()
	}
	if r.list.archive != nil {
		_ = r.list.archive.Close() // nothing was written
	}
}

func (r *run) finish() error {
	var reasons []any
	for _, s := range r.outcome.Skipped {
		reasons = append(reasons, s.Reason)
	}
	list := message.Textf(strings.Repeat("\n%s", len(reasons)), reasons...)
	switch {
	case len(reasons) > 0 && r.outcome.Files == 0:
		return message.Errorf("no file could be done:%s", list)
	case len(reasons) > 0 && !r.SkipUnreadable:
		return message.Errorf("%d of %d files could not be done; the rest are, and %s accepts that:%s",
			len(reasons), len(reasons)+r.outcome.Files, message.SkipUnreadable, list)
	case r.tree != nil:
		return r.tree.finish()
	}
	return nil
}
