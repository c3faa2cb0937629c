package view

import (
	"context"
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/gold"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// Guess predicts the mentions of one sentence, on its own tokens, given some spans that are known.
func (v *View) Guess(ctx context.Context, s data.Sentence, known []data.Span) ([]data.Span, error) {
	s.Offset = 0
	doc := gold.Strip(data.Document{Text: s.Text, Sentences: []data.Sentence{s}, Loose: true})
	if slices.ContainsFunc(known, func(span data.Span) bool { return span.Start < 0 || span.End > len(s.Tokens) }) {
		return nil, fmt.Errorf("a known span lies outside the sentence's %d tokens", len(s.Tokens))
	}
	guess := func(whole []data.Span) ([]data.Span, error) {
		err := v.ScannerGiven(v.said(&doc.Sentences[0], known, whole)).Scan(ctx, []data.Document{doc}, nil, (*lattice.Prediction).Label)
		return doc.Sentences[0].Mentions(), err
	}
	// An entity may start with an inside form after one of another label, so its ends are pinned only if the guess overruns them.
	spans, err := guess(nil)
	overrun := slices.DeleteFunc(slices.Clone(known), func(k data.Span) bool {
		return !slices.ContainsFunc(spans, func(g data.Span) bool {
			return g.Start < k.End && k.Start < g.End && (g.Start < k.Start || k.End < g.End)
		})
	})
	if err != nil || len(overrun) == 0 {
		return spans, err
	}
	return guess(overrun)
}
