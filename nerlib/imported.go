package nerlib

import (
	"context"

	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/model"
)

// ImportOptions say how to read an imported model's labels. The zero value takes each as a tag of its own.
type ImportOptions struct {
	// Hierarchy has the labels in one of its tag-sets, or as tags. The model then answers in all its tag-sets.
	Hierarchy *hierarchy.Hierarchy
	TagSet    string    // by default, the first that has just these labels
	Precision Precision // default Auto
}

// Import makes a model of a token classifier that someone else has trained, such as dslim/bert-base-NER.
//
// A word gets the label of its first subword, as in transformers, and its marginals are that subword's probabilities.
// The model does not know what text it was trained on, so it cannot warn of a score on that.
func Import(ctx context.Context, e *Encoder, opts ImportOptions) (*Model, error) {
	imported, err := model.Import(ctx, e.model(), opts.Hierarchy, opts.TagSet, opts.Precision)
	if err != nil {
		return nil, err
	}
	return &Model{core: imported}, nil
}
