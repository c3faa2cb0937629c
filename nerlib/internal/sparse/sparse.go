// Package sparse is for corpora in which some entities are marked and most other tokens are unknown.
//
// The loss alone is content to call every unknown token an entity. But if each entity had a
// probability of being marked, then every unmarked one that a path has makes that path less likely
// (Elkan and Noto 2008, "Learning Classifiers from Only Positive and Unlabeled Data").
package sparse

import (
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/score"
)

// usualShare of tokens are in entities, where nothing shows otherwise: Effland and Collins (2021).
const usualShare = 0.15

// MarkedShare estimates the share of a corpus's entities that are marked, or returns 0 if it is not sparse.
// entityShare is that of its tokens which are in entities, marked or not, or 0 if no one has said.
func MarkedShare(c *data.Corpus, entityShare float64) float64 {
	const least, most = 0.02, 0.8
	counts, unknown := c.Stats().Counts, 0
	for _, s := range c.Sentences() {
		for _, span := range s.Partial {
			if span.Label == data.Unknown {
				unknown += span.End - span.Start
			}
		}
	}
	if outside := counts.Tokens - counts.Tagged - counts.Partial; unknown <= outside || counts.Entities == 0 {
		return 0
	}
	marked := float64(counts.Tagged) / float64(counts.Tokens)
	if entityShare > 0 {
		return min(max(marked/entityShare, least), 0.99)
	}
	if share, shown := recaptured(c); shown && share < most { // rules mark a text wherever it is, and so show nothing
		return max(share, least)
	}
	return min(max(marked/usualShare, least), most)
}

// recaptured returns how often the text of a marked entity is marked where it comes again.
func recaptured(c *data.Corpus) (share float64, shown bool) {
	const longest, enough = 6, 20
	marked, unmarked := map[string]float64{}, map[string]float64{}
	for _, s := range c.Sentences() {
		words := s.Words()
		for _, span := range s.Spans {
			marked[strings.Join(words[span.Start:span.End], " ")]++
		}
	}
	for _, s := range c.Sentences() {
		words := s.Words()
		for _, run := range slices.DeleteFunc(slices.Clone(s.Partial), func(span data.Span) bool { return span.Label != data.Unknown }) {
			for start := run.Start; start < run.End; start++ {
				for end := min(run.End, start+longest); end > start; end-- {
					if text := strings.Join(words[start:end], " "); marked[text] > 0 {
						unmarked[text], start = unmarked[text]+1, end-1
					}
				}
			}
		}
	}
	// Each marked entity is one trial, so that no frequent text decides alone.
	const unit = 1 << 20 // whole numbers add up alike in any order
	sum, trials := 0, 0
	for text, n := range marked {
		if others := n - 1 + unmarked[text]; others > 0 && strings.Count(text, " ") < longest {
			sum, trials = sum+int(unit*n*(n-1)/others), trials+int(n)
		}
	}
	return float64(sum) / unit / float64(max(trials, 1)), trials >= enough
}

// Completed estimates what the counts would be if all entities were marked. They must have every prediction.
func Completed(c score.Counts, share float64) score.Counts {
	c.Correct, c.Gold = min(c.Predicted, int(float64(c.Correct)/share)), int(float64(c.Gold)/share)
	return c
}
