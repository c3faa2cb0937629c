package nb

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib"
)

// A Tagger is a model whose calls need no context and no options. Each takes at
// most one [nerlib.Options].
type Tagger struct{ *nerlib.Model }

// Model returns a model of the workspace.
func Model(name string) Tagger { return Tagger{Must(Workspace().Model(name))} }

// optional returns the options that were given, or the zero ones.
func optional[Options any](given []Options) (opts Options) {
	if len(given) > 1 {
		Check(fmt.Errorf("give one %T, with all its fields set together", opts))
	} else if len(given) == 1 {
		opts = given[0]
	}
	return opts
}

// ask calls a model's method on an input, and ends the cell if it fails.
func ask[Input, Answer any](
	question func(context.Context, Input, nerlib.Options) (Answer, error), input Input, given []nerlib.Options,
) Answer {
	opts := optional(given)
	return Must(stoppable(func(ctx context.Context) (Answer, error) { return question(ctx, input, opts) }))
}

// Tag finds the entities in a text.
func (t Tagger) Tag(text string, opts ...nerlib.Options) *nerlib.Tagging {
	return ask(t.Model.Tag, text, opts)
}

// Marginals returns the probability of each tag at each token of a text.
func (t Tagger) Marginals(text string, opts ...nerlib.Options) *nerlib.Marginals {
	return ask(t.Model.Marginals, text, opts)
}

// Evaluate scores the model on a corpus's test split, or the split that is selected.
func (t Tagger) Evaluate(c *data.Corpus, opts ...nerlib.Options) *nerlib.Report {
	return ask(t.Model.Evaluate, c, opts)
}

// Errors sorts the model's mistakes on the same sentences as Evaluate.
func (t Tagger) Errors(c *data.Corpus, opts ...nerlib.Options) *nerlib.Errors {
	return ask(t.Model.Errors, c, opts)
}

// Collisions finds the tokens on which the model's heads disagree.
func (t Tagger) Collisions(c *data.Corpus, opts ...nerlib.Options) *nerlib.Collisions {
	return ask(t.Model.Collisions, c, opts)
}

// Explain breaks down the loss of sentence n of a corpus.
func (t Tagger) Explain(c *data.Corpus, n int, opts ...nerlib.Options) *nerlib.Explanation {
	return ask(func(ctx context.Context, n int, opts nerlib.Options) (*nerlib.Explanation, error) {
		return t.Model.Explain(ctx, c, n, opts)
	}, n, opts)
}

// Redact replaces the entities in a text with their labels. No model makes a text safe to release.
func (t Tagger) Redact(text string, opts ...nerlib.Options) *nerlib.Redaction {
	return ask(t.Model.Redact, text, opts)
}

// EvaluateRedaction counts what Redact would leave of the same sentences as Evaluate scores.
func (t Tagger) EvaluateRedaction(c *data.Corpus, opts ...nerlib.Options) *nerlib.RedactionReport {
	return ask(t.Model.EvaluateRedaction, c, opts)
}

// Calibration checks the model's probabilities on the same sentences as Evaluate.
func (t Tagger) Calibration(c *data.Corpus, opts ...nerlib.Options) *nerlib.Calibration {
	return ask(t.Model.Calibration, c, opts)
}

// Features lists a MaxEnt model's strongest features for a tag: 20, unless the options have a Limit.
func (t Tagger) Features(tag string, opts ...nerlib.Options) *nerlib.Features {
	return ask(func(_ context.Context, tag string, opts nerlib.Options) (*nerlib.Features, error) {
		opts.Limit = cmp.Or(opts.Limit, 20)
		return t.Model.Features(tag, opts)
	}, tag, opts)
}

// Compare scores several models on a corpus.
func Compare(c *data.Corpus, taggers ...Tagger) *nerlib.Comparison {
	var models []*nerlib.Model
	for _, t := range taggers {
		models = append(models, t.Model)
	}
	return Must(stoppable(func(ctx context.Context) (*nerlib.Comparison, error) {
		return nerlib.Compare(ctx, c, nerlib.Options{}, models...)
	}))
}
