package batch

import (
	"context"
	"iter"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/redact"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
)

// A batch of records ends at whichever of these comes first, or when a pipe pauses.
const batchTokens, batchFields, batchBytes = 2 * tagger.ChunkTokens, 1 << 15, 8 << 20

// batches does what needs no model to each record, and gathers them.
func (r *run) batches(records iter.Seq2[record, error]) iter.Seq2[[]record, error] {
	return func(yield func([]record, error) bool) {
		var b []record
		tokens, fields, size := 0, 0, 0
		for rec, err := range records {
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range rec.fields {
				f := &rec.fields[i]
				if r.redactor != nil {
					r.redactor.Prepare(f)
				} else {
					f.Document = r.model.Split(f.Document)
				}
				tokens += f.Tokens()
			}
			b, fields, size = append(b, rec), fields+max(1, len(rec.fields)), size+rec.size()
			if tokens < batchTokens && fields < batchFields && size < batchBytes && rec.kind != pause {
				continue
			}
			if !yield(b, nil) {
				return
			}
			b, tokens, fields, size = make([]record, 0, len(b)*9/8), 0, 0, 0
		}
		yield(b, nil)
	}
}

// tagged runs the model on each batch.
func (r *run) tagged(ctx context.Context, batches iter.Seq2[[]record, error]) iter.Seq2[[]record, error] {
	return func(yield func([]record, error) bool) {
		for b, err := range batches {
			if err == nil {
				err = r.tag(ctx, b)
			}
			if !yield(b, err) || err != nil {
				return
			}
		}
	}
}

func (r *run) tag(ctx context.Context, b []record) error {
	var fields []*redact.Field
	for _, rec := range b {
		for i := range rec.fields {
			fields = append(fields, &rec.fields[i])
		}
	}
	if r.redactor != nil {
		return r.redactor.Read(ctx, fields)
	}
	documents := make([]data.Document, len(fields)) // which share their sentences with the fields
	for i, f := range fields {
		documents[i] = f.Document
	}
	probabilities, err := r.model.Tag(ctx, documents, len(r.Columns) > 0 || r.Each != nil)
	for i := 0; i < len(b) && err == nil; i++ {
		b[i].probabilities, probabilities = probabilities[:len(b[i].fields)], probabilities[len(b[i].fields):]
	}
	return err
}

// prefetch runs a sequence on a goroutine of its own, one value before its reader, and has ended when the reader has.
func prefetch[V any](values iter.Seq2[V, error]) iter.Seq2[V, error] {
	return func(yield func(V, error) bool) {
		type result struct {
			value V
			err   error
		}
		results, stop := make(chan result), make(chan struct{})
		var fault any // goes to the reader, who may recover from it
		go func() {
			defer close(results)
			defer func() { fault = recover() }()
			for value, err := range values {
				select {
				case results <- result{value, err}:
				case <-stop:
					return
				}
			}
		}()
		defer func() {
			close(stop)
			for range results {
			}
			if fault != nil {
				panic(fault)
			}
		}()
		for r := range results {
			if !yield(r.value, r.err) {
				return
			}
		}
	}
}
