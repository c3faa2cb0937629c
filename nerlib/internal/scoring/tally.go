// Package scoring compares predicted entities with gold ones. It counts the matches, lists the mistakes,
// and tests whether a difference between two models is significant. The results have the types of package score.
//
// Spans must be in the order of [data.Sentence.Mentions], and may be nested.
package scoring

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/score"
)

// anyLabel is the one label that Binary matching knows.
const anyLabel = "entity"

// ParseMatch returns the Match with the given name, in any letter case.
func ParseMatch(name string) (score.Match, error) {
	names := []string{string(score.Strict), string(score.Fuzzy), string(score.Token), string(score.Binary)}
	switch lower := strings.ToLower(name); {
	case name == "":
		return score.Strict, nil
	case slices.Contains(names, lower):
		return score.Match(lower), nil
	}
	return "", fmt.Errorf("there is no way of matching called %q%s", name, message.DidYouMean(name, names))
}

// A Tally sums counts over sentences. The zero Tally matches strictly.
type Tally struct {
	Match score.Match
	Total score.Counts
	Tags  map[string]score.Counts // by label; Binary has the one label "entity"

	// Where entities are matched, and not tokens, these are the parts of Total that lie inside another entity and that have gaps.
	// A correct entity counts at its gold depth, and a wrong one at its predicted depth.
	Inner, Discontinuous score.Counts
}

func (t *Tally) byToken() bool { return t.Match == score.Token || t.Match == score.Binary }

// count adds to a sentence's counts and to the tally's.
func (t *Tally) count(sentence *score.Counts, label string, c score.Counts) {
	if t.Match == score.Binary {
		label = anyLabel
	}
	sum := t.Tags[label]
	sum.Add(c)
	t.Tags[label] = sum
	t.Total.Add(c)
	sentence.Add(c)
}

// Add scores one sentence, and returns that sentence's own counts.
func (t *Tally) Add(gold, predicted []data.Span) score.Counts {
	if t.Tags == nil {
		t.Tags = map[string]score.Counts{}
	}
	if isNested(gold) || isNested(predicted) {
		return t.addNested(gold, predicted)
	}
	var sentence score.Counts
	count, byToken := func(label string, c score.Counts) { t.count(&sentence, label, c) }, t.byToken()
	size := func(s data.Span) int {
		if byToken {
			return s.End - s.Start
		}
		return 1
	}
	for _, g := range gold {
		count(g.Label, score.Counts{Gold: size(g)})
	}
	for _, p := range predicted {
		count(p.Label, score.Counts{Predicted: size(p)})
	}

	// Pairing from left to right finds the most fuzzy pairs, since no two pairs can cross.
	pairedGold, pairedPredicted := -1, -1
	for i, j := range overlaps(gold, predicted) {
		g, p := gold[i], predicted[j]
		switch {
		case g.Label != p.Label && t.Match != score.Binary:
		case byToken:
			count(g.Label, score.Counts{Correct: min(g.End, p.End) - max(g.Start, p.Start)})
		case g == p, t.Match == score.Fuzzy && i != pairedGold && j != pairedPredicted:
			count(g.Label, score.Counts{Correct: 1})
			pairedGold, pairedPredicted = i, j
		}
	}
	return sentence
}

// overlaps yields, from left to right, each i and j for which a[i] and b[j] share a token.
func overlaps(a, b []data.Span) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for i, j := 0, 0; i < len(a) && j < len(b); {
			if a[i].Start < b[j].End && b[j].Start < a[i].End && !yield(i, j) {
				return
			}
			if a[i].End <= b[j].End {
				i++
			} else {
				j++
			}
		}
	}
}
