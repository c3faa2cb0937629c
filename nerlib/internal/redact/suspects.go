package redact

import (
	"cmp"
	"slices"
)

// These were chosen on the dev splits of MEDDOCAN and of UNER's English EWT.
const (
	// A token is hidden from this probability of being in an entity, though the best path has it in none.
	threshold = 0.2
	// Below that, the likeliest words are hidden too, down to a floor: one for every so many tokens of the model's entities.
	// The floor alone would serve a good model as well, but would hide much of a text that its model is unsure of.
	tokensForOneMore = 6
	// In text that has capitals, a word without any is seldom an identifier that the model has missed. It has at least this floor.
	floorInLowerCase = 0.0015
)

// Floor returns the least probability at which a word may be hidden, given those that the model gave to the entity tokens of its dev data.
// It is low enough for nearly all of those, within bounds. A model that misses little thus hides less in error.
func Floor(dev []float64) float64 {
	const missed, lowest, highest, withoutDev = 0.003, 0.0005, 0.02, 0.01
	if len(dev) == 0 {
		return withoutDev
	}
	return min(highest, max(lowest, slices.Sorted(slices.Values(dev))[int(missed*float64(len(dev)))]))
}

// addSuspects hides the free tokens that the model suspects most, and returns the other words that it has some doubt of.
func (r *Redactor) addSuspects(c *coverage, words tokens, suspects []finding) (doubts []finding) {
	slices.SortStableFunc(suspects, func(a, b finding) int { return cmp.Compare(b.Probability, a.Probability) })
	hidden := 0
	for t := range c.owners {
		if c.hides(t) && c.at(t).By != recognised {
			hidden++
		}
	}
	touches := func(t int) bool { return t > 0 && c.hides(t-1) || t+1 < len(c.owners) && c.hides(t+1) }
	allowance, isCased := hidden/tokensForOneMore, hasCapital(words.text)
	floorOf := func(word string) float64 {
		if isCased && !hasCapital(word) && !hasDigit(word) {
			return max(r.Floor, floorInLowerCase)
		}
		return r.Floor
	}
	for _, s := range suspects {
		switch word := words.word(s.Start); {
		case c.owners[s.Start] != 0:
		case s.Probability >= min(threshold, r.Promised):
			c.assign(s, never)
		case !isWord(word):
		case s.Probability >= floorOf(word) && allowance > 0 && (touches(s.Start) || classOf(word) != functionWord):
			c.assign(s, never)
			allowance--
		default:
			doubts = append(doubts, s)
		}
	}
	for _, s := range suspects { // a doubtful mark goes with the words on both sides of it
		t := s.Start
		if s.Probability >= r.Floor && !isWord(words.word(t)) && t > 0 && t+1 < len(c.owners) && c.hides(t-1) && c.hides(t+1) &&
			(c.at(t-1).By == suspected || c.at(t+1).By == suspected) {
			c.assign(s, never)
		}
	}
	return doubts
}
