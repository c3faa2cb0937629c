package fit

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/maxent"
	"github.com/tagloom/tagloom/nerlib/internal/model"
	"github.com/tagloom/tagloom/nerlib/internal/plan"
	"github.com/tagloom/tagloom/nerlib/internal/train"
)

// trainMaxEnt trains Persson's tagger, which has Concat's head and no network.
func trainMaxEnt(ctx context.Context, p *plan.Plan, opts Options) (result Result, _ error) {
	var sentences []data.Sentence
	tokens, start := 0, time.Now()
	for _, c := range p.Sources {
		for _, s := range c.Train.Sentences() {
			sentences, tokens = append(sentences, withTags(*s, c.TagSet)), tokens+len(s.Tokens)
		}
	}
	trained, err := maxent.Train(ctx, p.Features, sentences, func(i maxent.Iteration) {
		const halfway = 12 // iterations; how many there will be is not known
		result.TokensPerSecond = float64(i.Number*tokens) / max(time.Since(start), time.Nanosecond).Seconds()
		if opts.Progress != nil {
			done := 1 - math.Exp2(-float64(i.Number)/halfway)
			opts.Progress(train.Progress{Epoch: 1, Epochs: 1, Done: done, Loss: i.Loss, TokensPerSecond: result.TokensPerSecond})
		}
	})
	if err != nil {
		return Result{}, err
	}
	result.Model = &model.Model{Spec: p.Spec, Tagger: maxent.NewTagger(trained, p.Heads[0])}
	result.Model.Info.Features = len(trained.Features)
	return result, nil
}

// withTags returns a sentence whose spans have the hierarchy's names, as the head's states do.
func withTags(s data.Sentence, own *hierarchy.TagSet) data.Sentence {
	s.Spans = slices.Clone(s.Spans)
	for i, span := range s.Spans {
		label, _ := own.Canonical(span.Label)
		s.Spans[i].Label = own.Tag(label)
	}
	s.Spans = slices.DeleteFunc(s.Spans, func(span data.Span) bool { return span.Label == hierarchy.Other })
	return s
}
