package redact

import (
	"context"

	"github.com/tagloom/tagloom/data"
)

// A Result is a document that was redacted.
type Result struct {
	Field             // the original, in the tokens that were read
	Edits      []Edit // to its text
	ID, Domain string // redacted
}

// Document returns the redacted document.
func (r *Result) Document() data.Document {
	d := r.Redacted(r.Edits)
	d.ID, d.Domain = r.ID, r.Domain
	return d
}

// FieldsOf returns the fields of a document: its text, its id and its domain.
func FieldsOf(d data.Document) []Field {
	return []Field{{Document: d}, NewField(Name, d.ID), NewField(Name, d.Domain)}
}

// EachDocument redacts documents that are in memory, each as a scope of its own, and visits the results in order.
func (r *Redactor) EachDocument(ctx context.Context, documents []data.Document, visit func(Result)) error {
	var all []*Field
	byDocument := make([][]Field, len(documents))
	for i, d := range documents {
		byDocument[i] = FieldsOf(d)
		for j := range byDocument[i] {
			r.Prepare(&byDocument[i][j])
			all = append(all, &byDocument[i][j])
		}
	}
	if err := r.Read(ctx, all); err != nil {
		return err
	}
	for _, fields := range byDocument {
		scope := r.NewScope(DateOrder{})
		for j := range fields {
			scope.Collect(&fields[j])
		}
		id := scope.HideName(&fields[1])
		visit(Result{fields[0], scope.Hide(&fields[0], id), id, scope.HideName(&fields[2])})
	}
	return nil
}
