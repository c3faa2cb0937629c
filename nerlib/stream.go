package nerlib

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/nerlib/internal/batch"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// A Stream tags or redacts files of any length in flat memory.
type Stream struct {
	About
	Threshold *Threshold // of a redacting one; see Options.Recall
	// Totals has the Tokens that were read and the entities that were Found, so far.
	batch.Totals

	question  *question
	redacting *redacting // or nil
	opts      Options
	model     batch.Model
}

// NewStream returns a stream that marks entities, as [Model.Predict] does.
func (m *Model) NewStream(opts Options) (*Stream, error) {
	q, err := m.ask(opts, nil)
	if err != nil {
		return nil, err
	}
	weigher, err := q.weigher(opts)
	if err != nil {
		return nil, err
	}
	scan := q.Scans()
	tag := func(ctx context.Context, documents []data.Document, weighs bool) ([][]float64, error) {
		if !weighs {
			return q.mark(ctx, scan, documents, nil)
		}
		return q.mark(ctx, scan, documents, func(r *lattice.Reading) { r.WeighQuickly(weigher) })
	}
	return &Stream{About: q.about(), question: q, opts: opts, model: batch.Model{Split: q.cut, Tag: tag}}, nil
}

// NewRedactingStream returns a stream that hides entities, as [Model.RedactDocuments] does.
// The offsets of its pieces count in the redacted text.
func (m *Model) NewRedactingStream(opts Options) (*Stream, error) {
	r, err := m.redacting(opts)
	if err != nil {
		return nil, err
	}
	return &Stream{About: r.about(), Threshold: r.from, question: r.question, redacting: r, opts: opts}, nil
}

// Run tags or redacts a file, a table's columns, a folder or a pipe. It redacts Word, Excel and HTML files too.
// Unless it redacts, the entities of a table, and those that go to [format.Job.Each], have probabilities.
//
// If some of several files cannot be done, it does the rest, and returns the outcome together with an error that names them.
func (s *Stream) Run(ctx context.Context, job format.Job) (outcome *format.Outcome, err error) {
	if s.redacting != nil && s.model.Redactor == nil {
		if s.model.Redactor, err = s.redacting.redactor(ctx); err != nil {
			return nil, err
		}
	}
	s.model.Name = cmp.Or(s.Model, "tagloom")
	if s.model.Key, err = s.key(); err != nil {
		return nil, err
	}
	return batch.Run(ctx, job, s.model, &s.Totals)
}

// Summary says what a redacting stream has done. It is nil for one that only tags, or that has not run.
func (s *Stream) Summary() *RedactionSummary {
	if s.model.Redactor == nil {
		return nil
	}
	summary := summaryOf(s.model.Redactor)
	summary.Passed, summary.Removed, summary.Renamed = append(summary.Passed, s.Passed...), s.Removed, s.Renamed
	return &summary
}

// key is a hash of what the stream's answers depend on. A model's header has its training curve, which stands for its weights.
func (s *Stream) key() (string, error) {
	opts, m := s.opts, s.question.model
	opts.Like, opts.Threads = nil, 0
	content, err := json.Marshal(struct {
		Model     modelHeader
		Text      []uint32
		Options   Options
		Labels    []string
		Threshold *Threshold
		Redact    bool
	}{m.header(), m.seen.train, opts, s.question.Labels, s.Threshold, s.model.Redactor != nil})
	return fmt.Sprintf("%x", sha256.Sum256(content)), err
}
