package nerlib

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/exact"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/scoring"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
	"github.com/tagloom/tagloom/nerlib/score"
)

// About says what a result is of.
type About struct {
	Model     string   `json:"model,omitempty"`
	Corpus    string   `json:"corpus,omitempty"` // with its split
	TagSet    string   `json:"tagset,omitempty"`
	Synthetic bool     `json:"synthetic"` // the text, or all that is known of it, is generated
	Warnings  []string `json:"warnings,omitempty"`
	// Temperature is set if the probabilities are scaled; see Options.Exact.
	Temperature float64 `json:"temperature,omitempty"`
}

func (q *question) about() About {
	a := About{Model: q.Model, TagSet: q.Wanted.Name(), Synthetic: q.model.info.Synthetic, Warnings: q.warnings, Temperature: q.scaledBy}
	if q.gold != nil {
		a.Corpus, a.Synthetic = q.gold.String(), q.gold.Synthetic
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

func (r *Report) finish(tally *scoring.Tally) {
	r.Match, r.Scores, r.Tags = tally.Match, tally.Total.Scores(), map[string]score.Scores{}
	for _, label := range slices.Sorted(maps.Keys(tally.Tags)) {
		r.Tags[label] = tally.Tags[label].Scores()
		r.MacroF1 += r.Tags[label].F1 / float64(len(tally.Tags))
	}
}

// Evaluate tags the corpus's test split, or the split that is selected, and scores the result.
// Where the corpus is running text, the result is what [Model.Tag] finds in it, and spans are compared by characters.
func (m *Model) Evaluate(ctx context.Context, c *data.Corpus, opts Options) (*Report, error) {
	q, err := m.ask(opts, c)
	if err != nil {
		return nil, err
	}
	q.Contrast = true
	report, err := evaluate(ctx, q.Scanner, q.gold, q.match, newRuleEffects(q.ruling)...)
	if err != nil {
		return nil, err
	}
	report.About, report.sentences, report.TrainedOn = q.about(), q.byGivenSentence(report.sentences), q.trainedOn()
	return report, nil
}

func evaluate(ctx context.Context, s *tagger.Scanner, gold *data.Corpus, match score.Match, effects ...RuleEffect) (*Report, error) {
	report, tally, tokens, start := &Report{Rules: effects}, &exact.Tally{Tally: scoring.Tally{Match: match}}, 0, time.Now()
	if s.BackOff != nil {
		report.BackOff = &BackedOff{}
	}
	err := s.Scan(ctx, gold.Documents, nil, func(r *lattice.Reading) {
		report.sentences = append(report.sentences, tally.Sentence(r.Sentence, s.Named(r.Spans)))
		report.Collisions += len(r.Collisions)
		report.BackOff.count(r)
		ruleEffects(effects).count(r)
		tokens += len(r.Sentence.Tokens)
	})
	report.finish(&tally.Tally)
	report.BackOff.finish(s.BackOff, report.Tags)
	report.TokensPerSecond = float64(tokens) / max(time.Since(start), time.Nanosecond).Seconds()
	return report, err
}
