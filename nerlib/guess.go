package nerlib

import (
	"context"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/gold"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// Guess predicts the [data.Sentence.Mentions] of one sentence, on the tokens that it already has, given what an annotator
// has said of some of them. An annotator may use tags that the model has not learnt, so a pin with such a tag is left out,
// where [Model.Tag] would refuse it.
func (m *Model) Guess(ctx context.Context, s data.Sentence, known []Pin, opts Options) ([]data.Span, error) {
	v, err := m.view("guessing a sentence's labels", tagging(), opts, nil)
	if err != nil {
		return nil, err
	}
	s.Offset = 0
	doc := gold.Strip(data.Document{Text: s.Text, Sentences: []data.Sentence{s}, Loose: true})
	pinned, err := v.Pinned(&doc, slices.DeleteFunc(slices.Clone(known), func(pin Pin) bool { return !v.CanPin(pin) }))
	if err != nil {
		return nil, err
	}
	err = v.ScannerGiven(pinned).Scan(ctx, []data.Document{doc}, nil, (*lattice.Prediction).Label)
	return doc.Sentences[0].Mentions(), err
}
