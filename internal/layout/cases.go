package layout

import (
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/score"
)

const mostPairs, mostCases = 15, 200

// Collisions lays out the counts by pair of tags, how each consolidation does, and the cases.
func Collisions(c *nerlib.Collisions) Page {
	title := titlef("%s: %s", heading(c.About), counted(c.Total, "collision", "collisions"))
	switch {
	case c.Heads == 1:
		return framed(c.About, title, plain("It has one head, so there is nothing to collide. Indep and MTL have one for each corpus."))
	case c.Total == 0:
		return framed(c.About, title, plain("In this tag-set its heads never vote for different labels."))
	}
	pairs := newTable(2, "votes for", "and for", "tokens")
	for _, p := range c.Pairs[:min(len(c.Pairs), mostPairs)] {
		pairs.Add(tag(p.A), tag(p.B), numeral(p.Count))
	}
	page := Page{title, pairs}
	if len(c.Pairs) > mostPairs {
		page = append(page, notef("The most frequent %d of %d pairs.", mostPairs, len(c.Pairs)))
	}
	picks := newTable(1, "consolidation", "picks the gold tag", "%")
	add := func(name string, n int, style func(string) Line) {
		picks.Add(style(name), style(number(n)), style(percent(float64(n)/float64(c.Total))))
	}
	for _, by := range nerlib.Consolidations() {
		add(string(by), c.PicksGold[by], plain)
	}
	add("the best possible", c.GoldAmongVotes, faint)

	cases := Table{Header: []string{"sentence", "token", "gold", "head", "own label", "counts as"}, Numeric: []bool{true}}
	shown := c.Cases[:min(len(c.Cases), mostCases)]
	for _, one := range shown {
		about := []Line{faint(fmt.Sprint(one.Sentence)), inContext(one.Excerpt), tag(one.Gold)}
		for _, v := range one.Votes {
			own, summed := append(tag(v.Tag), Text(" %.2f", v.Marginal)...), append(tag(v.Label), Text(" %.2f", v.Summed)...)
			cases.Add(append(about, faint(v.Head), own, summed)...)
			about = make([]Line, len(about))
		}
	}
	const compared = Note("The marginal consolidation compares the probabilities under “own label”. " +
		"Those under “counts as” add up all of the head's labels that count as the same.")
	return framed(c.About, slices.Concat(page, Page{picks, cases, compared}, shortened(len(shown), c.Total))...)
}

func shortened(shown, total int) Page {
	if shown == total {
		return nil
	}
	return Page{notef("The first %d of %s.", shown, number(total))}
}

// Errors lays out mistakes by kind, in context.
func Errors(e *nerlib.Errors) Page {
	page := Page{titlef("%s: %s", heading(e.About), counted(e.Total, "mistake", "mistakes"))}
	if e.Label != "" {
		page[0] = titlef("%s with %s", page[0], e.Label)
	}
	for _, kind := range []score.MistakeKind{score.Missed, score.Spurious, score.WrongTag, score.WrongBoundary} {
		table := Table{Header: []string{"sentence", "context", "gold", "predicted"}, Numeric: []bool{true}}
		for _, m := range e.Cases {
			if m.Kind == kind && len(table.Rows) < mostCases {
				table.Add(faint(fmt.Sprint(m.Sentence)), inContext(m.Excerpt), mention(m.Gold), mention(m.Predicted))
			}
		}
		page = append(page, titlef("%s: %s", kind, number(e.Counts[kind])))
		if len(table.Rows) > 0 {
			page = append(append(page, table), shortened(len(table.Rows), e.Counts[kind])...)
		}
	}
	return framed(e.About, page...)
}
