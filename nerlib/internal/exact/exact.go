// Package exact compares a model's spans with gold entities by characters, since
// the tokens that a model finds in running text need not fit those entities.
//
// Its spans count bytes of a sentence's text, unless they are said to count tokens.
package exact

import (
	"slices"
	"sort"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/partial"
	"github.com/tagloom/tagloom/nerlib/internal/scoring"
	"github.com/tagloom/tagloom/nerlib/score"
)

// Tokenize returns a corpus as a model with this tokenizer reads it.
func Tokenize(c *data.Corpus, tokenizer data.Cutting) *data.Corpus {
	tokenized := *c
	tokenized.Documents = make([]data.Document, len(c.Documents))
	for i, d := range c.Documents {
		tokenized.Documents[i] = tokenizer.Recut(d)
	}
	return &tokenized
}

// InBytes converts spans that count tokens.
func InBytes(s *data.Sentence, spans []data.Span) []data.Span {
	converted := make([]data.Span, len(spans))
	for i, span := range spans {
		converted[i] = data.Span{Start: s.Tokens[span.Start].Start, End: s.Tokens[span.End-1].End, Label: span.Label}
	}
	return converted
}

// Mistake converts one whose spans count tokens.
func Mistake(s *data.Sentence, m score.Mistake) score.Mistake {
	for _, side := range []**data.Span{&m.Gold, &m.Predicted} {
		if *side != nil {
			*side = &InBytes(s, []data.Span{**side})[0]
		}
	}
	return m
}

// Gold returns a sentence's mentions. Some may start before it, or end after it.
func Gold(s *data.Sentence) []data.Span {
	if s.Marks == nil {
		return InBytes(s, s.Mentions())
	}
	gold := make([]data.Span, len(s.Marks))
	for i, m := range s.Marks {
		gold[i] = data.Span(m)
	}
	return gold
}

// Begun leaves out the entities that started in an earlier sentence.
func Begun(gold []data.Span) []data.Span {
	for len(gold) > 0 && gold[0].Start < 0 {
		gold = gold[1:]
	}
	return gold
}

// Touched returns the tokens [from, to) that have a byte of the span.
func Touched(s *data.Sentence, span data.Span) (from, to int) {
	return sort.Search(len(s.Tokens), func(t int) bool { return s.Tokens[t].End > span.Start }),
		sort.Search(len(s.Tokens), func(t int) bool { return s.Tokens[t].Start >= span.End })
}

// Judged leaves out the predicted spans, which count tokens, that partial labels do not show to be wrong.
func Judged(s *data.Sentence, predicted []data.Span) []data.Span {
	if len(s.Partial) == 0 {
		return predicted
	}
	return slices.DeleteFunc(slices.Clone(predicted), func(p data.Span) bool {
		open := 0
		for _, span := range s.Partial {
			tags := partial.Unannotated(span.Label)
			if span.Label != data.Not+p.Label && (tags == nil || slices.Contains(tags, p.Label)) {
				open += max(0, min(span.End, p.End)-max(span.Start, p.Start))
			}
		}
		return open == p.End-p.Start
	})
}

// A Tally takes sentences in their order, and counts an entity once however many it reaches.
type Tally struct {
	scoring.Tally
	found bool // under fuzzy matching, the entity that the last sentence left open
}

// Sentence scores predicted spans, which count tokens, and returns the sentence's own counts.
func (t *Tally) Sentence(s *data.Sentence, predicted []data.Span) score.Counts {
	predicted = Judged(s, predicted)
	if s.Marks == nil || t.Match == score.Token || t.Match == score.Binary {
		return t.AddWithGaps(s.Mentions(), predicted, s.Discontinuous, nil)
	}
	gold, predicted := Gold(s), InBytes(s, predicted)
	earlier := len(gold) - len(Begun(gold))
	if t.Match == score.Fuzzy && !t.found && earlier == 1 {
		earlier = 0
	}
	gold = gold[earlier:]
	counts := t.AddWithGaps(gold, predicted, s.Discontinuous, nil)
	if len(gold) == 0 {
		return counts
	}
	if gold[0].Start < 0 { // its first sentence has counted it
		byLabel := t.Tags[gold[0].Label]
		byLabel.Gold--
		t.Tags[gold[0].Label], t.Total.Gold, counts.Gold = byLabel, t.Total.Gold-1, counts.Gold-1
	}
	withoutLast := scoring.Tally{Match: t.Match}
	t.found = withoutLast.Add(gold[:len(gold)-1], predicted).Correct < counts.Correct
	return counts
}
