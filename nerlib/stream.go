package nerlib

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/batch"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/model"
	"github.com/tagloom/tagloom/nerlib/internal/view"
)

// A Stream tags or redacts files of any length in flat memory.
type Stream struct {
	About
	Threshold *Threshold // of a redacting one; see Options.Recall
	// Totals has the Tokens that were read and the entities that were Found, so far.
	batch.Totals

	view    *view.View
	opts    Options
	redacts bool
	model   batch.Model
}

// NewStream returns a stream that marks entities, as [Model.Tag] does.
func (m *Model) NewStream(opts Options) (*Stream, error) {
	v, err := m.view("tagging files", tagging(message.BackOff, message.Exact, message.Calibrated), opts, nil)
	if err != nil {
		return nil, err
	}
	return &Stream{About: about(v), view: v, opts: opts, model: batch.Model{Split: v.Tokenize, Tag: tagInPlace(v)}}, nil
}

// tagInPlace returns a function that gives documents the model's spans and, if it weighs, returns their probabilities.
func tagInPlace(v *view.View) func(ctx context.Context, documents []data.Document, weighs bool) ([][]float64, error) {
	scan := v.Scanner().Scans()
	return func(ctx context.Context, documents []data.Document, weighs bool) ([][]float64, error) {
		var weigh func(*lattice.Prediction)
		if weighs {
			weigh = func(r *lattice.Prediction) { r.WeighQuickly(v.Weigher) }
		}
		probabilities, at, left := make([][]float64, len(documents)), -1, 0 // left: sentences of the document at
		err := scan(ctx, documents, weigh, func(r *lattice.Prediction) {
			for left == 0 {
				at++
				left = len(documents[at].Sentences)
			}
			left--
			r.Label()
			probabilities[at] = append(probabilities[at], r.Probabilities...)
		})
		return probabilities, err
	}
}

// NewRedactingStream returns a stream that hides entities, as [Model.Redact] does. The offsets that it gives count in the redacted text.
func (m *Model) NewRedactingStream(opts Options) (*Stream, error) {
	v, warnings, err := m.redacting(opts, opts.backingOff()...)
	if err != nil {
		return nil, err
	}
	return &Stream{About: about(v, warnings...), Threshold: v.Threshold, view: v, opts: opts, redacts: true}, nil
}

// Run tags or redacts a file, a table's columns, a folder or a pipe. It redacts Word, Excel and HTML files too.
// Unless it redacts, the entities of a table, and those that go to [format.Job.Each], have probabilities.
//
// If some of several files cannot be done, it does the rest, and returns the outcome together with an error that names them.
func (s *Stream) Run(ctx context.Context, job format.Job) (outcome *format.Outcome, err error) {
	if s.redacts && s.model.Redactor == nil {
		if s.model.Redactor, err = s.view.Redactor(ctx, s.opts.Hiding.settings()); err != nil {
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
	opts, m := s.opts, s.view.Model
	opts.Like, opts.Threads = nil, 0
	content, err := json.Marshal(struct {
		Model     model.Header
		Text      []uint32
		Options   Options
		Labels    []string
		Threshold *Threshold
		Redact    bool
	}{m.Header(), m.Seen.Train, opts, s.view.Labels, s.Threshold, s.model.Redactor != nil})
	return fmt.Sprintf("%x", sha256.Sum256(content)), err
}
