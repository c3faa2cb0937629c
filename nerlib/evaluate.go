package nerlib

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/tagloom/tagloom/nerlib/internal/scoring"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/effects"
	"github.com/tagloom/tagloom/nerlib/internal/exact"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/view"
	"github.com/tagloom/tagloom/nerlib/score"
)

// About says what a result is of.
type About struct {
	Model     string    `json:"model,omitempty"`
	Corpus    string    `json:"corpus,omitempty"` // with its split
	TagSet    string    `json:"tagset,omitempty"`
	Synthetic bool      `json:"synthetic"` // the text, or all that is known of it, is generated
	Warnings  []Warning `json:"warnings,omitempty"`
	// Temperature is set if the probabilities are scaled; see Options.Exact.
	Temperature float64 `json:"temperature,omitempty"`
}

// A Warning is something that the reader of a result should know. It prints as a sentence, and is a string in JSON.
type Warning = message.Text

// An OptionError is an error that names options of a call. It has the Problem and the Advice apart, and lists those Options.
type OptionError = message.Error

// about describes a view's answers. more are the warnings of one question.
func about(v *view.View, more ...Warning) About {
	a := About{Model: v.Model.Name(), TagSet: v.Wanted.Name(), Synthetic: v.Model.Info.Synthetic, Temperature: v.Temperature}
	a.Warnings = slices.Concat(v.Warnings, more)
	if v.Gold != nil {
		a.Corpus, a.Synthetic = v.Gold.String(), v.Gold.Synthetic
	}
	return a
}

// A Report scores predictions against gold labels, in all and by label.
type Report struct {
	About
	Match score.Match `json:"match"`
	score.Scores
	MacroF1         float64                 `json:"macro_f1"` // the mean F1 of the tags that are marked or predicted
	Tags            map[string]score.Scores `json:"tags"`
	Collisions      int                     `json:"collisions"` // tokens
	TokensPerSecond float64                 `json:"tokens_per_second,omitempty"`
	// Where either side has nested entities, Outer scores the outermost ones and Inner those inside them, unless tokens are matched.
	// A correct entity counts at its gold depth, and a wrong one at its predicted depth. Those with gaps count in Discontinuous.
	Outer         *score.Scores `json:"outer,omitempty"`
	Inner         *score.Scores `json:"inner,omitempty"`
	Discontinuous *score.Scores `json:"discontinuous,omitempty"`

	// Agreement is set by [Score].
	Agreement *Agreement `json:"agreement,omitempty"`
	// BackOff is set under [Options.BackOff].
	BackOff *BackedOff `json:"back_off,omitempty"`
	// Rules is set under [Options.Rules].
	Rules []RuleEffect `json:"rules,omitempty"`

	// TrainedOn says, for each sentence, whether the model trained on it.
	TrainedOn []bool `json:"-"`

	sentences []score.Counts
}

// BackedOff says what [Options.BackOff] did: how many answers it Raised to a coarser tag or Dropped, and their scores by Depths.
type BackedOff = effects.BackedOff

// A RuleEffect is what one rule did to a score: its Matches, the right entities that it Gained and Lost, and the wrong ones.
type RuleEffect = effects.OfRule

func (r *Report) finish(tally *scoring.Tally) {
	r.Match, r.Scores, r.Tags = tally.Match, tally.Total.Scores(), map[string]score.Scores{}
	all, inner, gapped := tally.Total, tally.Inner, tally.Discontinuous
	if inner != (score.Counts{}) {
		outer := score.Counts{Correct: all.Correct - inner.Correct - gapped.Correct,
			Predicted: all.Predicted - inner.Predicted - gapped.Predicted, Gold: all.Gold - inner.Gold - gapped.Gold}
		r.Outer, r.Inner = new(outer.Scores()), new(inner.Scores())
	}
	if gapped != (score.Counts{}) {
		r.Discontinuous = new(gapped.Scores())
	}
	for _, label := range slices.Sorted(maps.Keys(tally.Tags)) {
		r.Tags[label] = tally.Tags[label].Scores()
		r.MacroF1 += r.Tags[label].F1 / float64(len(tally.Tags))
	}
}

// Evaluate tags the corpus's test split, or the split that is selected, and scores the result.
// Where the corpus is running text, the result is what [Model.Tag] finds in it, and spans are compared by characters.
func (m *Model) Evaluate(ctx context.Context, c *data.Corpus, opts Options) (*Report, error) {
	match, errMatch := scoring.ParseMatch(string(opts.Match))
	v, err := m.view("scoring", append(tagging(message.Match), opts.backingOff()...), opts, c)
	if err := cmp.Or(errMatch, err); err != nil {
		return nil, err
	}
	report := &Report{About: about(v), Rules: effects.OfRules(opts.Rules), TrainedOn: v.Gold.In(m.core.Seen.Train)}
	report.sentences = make([]score.Counts, v.Gold.Given)
	if v.BackOff != nil {
		report.BackOff = &BackedOff{}
	}
	s, tally, tokens, start := v.Scanner(), &exact.Tally{Tally: scoring.Tally{Match: match}}, 0, time.Now()
	s.Contrast = true
	err = s.Scan(ctx, v.Gold.Documents, nil, func(r *lattice.Prediction) {
		report.sentences[v.Gold.Numbers[r.Number]].Add(tally.Sentence(r.Sentence, s.Named(r.Spans)))
		report.Collisions += len(r.Collisions)
		effects.CountBackOff(report.BackOff, r)
		effects.CountRules(report.Rules, r)
		tokens += len(r.Sentence.Tokens)
	})
	if err != nil {
		return nil, err
	}
	report.finish(&tally.Tally)
	effects.ScoreByDepth(report.BackOff, v.BackOff, report.Tags)
	report.TokensPerSecond = float64(tokens) / max(time.Since(start), time.Nanosecond).Seconds()
	return report, nil
}
