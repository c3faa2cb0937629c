package layout

import (
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/score"
	"github.com/tagloom/tagloom/plots/page"
)

const mostPairs, mostCases = 15, 200

// Collisions lays out the counts by pair of tags, how each consolidation does, and the cases.
func Collisions(c *nerlib.Collisions) page.Page {
	title := titlef("%s: %s", Heading(c.About), Counted(c.Total, "collision", "collisions"))
	switch {
	case c.Heads == 1:
		return Framed(c.About, title, Plain("The model has one head, so it has no collisions. Indep and MTL have a head for each corpus."))
	case c.Total == 0:
		return Framed(c.About, title, Plain("The model's heads never predict different labels in this tag-set."))
	}
	pairs := NewTable(2, "one label", "other label", "tokens")
	for _, p := range c.Pairs[:min(len(c.Pairs), mostPairs)] {
		pairs.Add(Tag(p.A), Tag(p.B), numeral(p.Count))
	}
	out := page.Page{title, pairs}
	if len(c.Pairs) > mostPairs {
		out = append(out, Notef("These are the %d most frequent of %d pairs.", mostPairs, len(c.Pairs)))
	}
	picks := NewTable(1, "consolidation", "picks the gold tag", "%")
	add := func(name string, n int, style func(string) page.Line) {
		picks.Add(style(name), style(number(n)), style(Percent(float64(n)/float64(c.Total))))
	}
	for _, by := range nerlib.Consolidations() {
		add(string(by), c.PicksGold[by], Plain)
	}
	add("upper bound", c.GoldAmongVotes, Faint)

	header := []string{"sentence", "token", "gold", string(c.Consolidate) + " picks", "head", "own label", "mapped label"}
	cases := page.Table{Header: header, Numeric: []bool{true}}
	shown := c.Cases[:min(len(c.Cases), mostCases)]
	for _, one := range shown {
		about := []page.Line{Faint(fmt.Sprint(one.Sentence)), InContext(one.Excerpt), Tag(one.Gold), Tag(one.Picks[c.Consolidate])}
		for _, v := range one.Votes {
			own, summed := append(Tag(v.Tag), Text(" %.2f", v.Marginal)...), append(Tag(v.Label), Text(" %.2f", v.Summed)...)
			cases.Add(append(about, Faint(v.Head), own, summed)...)
			about = make([]page.Line, len(about))
		}
	}
	const compared = page.Note("The marginal consolidation compares the probabilities under “own label”. " +
		"Each one under “mapped label” is the sum over all of the head's labels that map to that label.")
	return Framed(c.About, slices.Concat(out, page.Page{picks, cases, compared}, firstOf(len(shown), c.Total))...)
}

// firstOf notes that only the first items are shown, if that is so.
func firstOf(shown, total int) page.Page {
	if shown == total {
		return nil
	}
	return page.Page{Notef("These are the first %d of %s.", shown, number(total))}
}

// Errors lays out mistakes by kind, in context.
func Errors(e *nerlib.Errors) page.Page {
	out := page.Page{titlef("%s: %s", Heading(e.About), Counted(e.Total, "mistake", "mistakes"))}
	if e.Label != "" {
		out[0] = titlef("%s with %s", out[0], e.Label)
	}
	for _, kind := range []score.MistakeKind{score.Missed, score.Spurious, score.WrongTag, score.WrongBoundary} {
		table := page.Table{Header: []string{"sentence", "context", "gold", "predicted"}, Numeric: []bool{true}}
		for _, m := range e.Cases {
			if m.Kind == kind && len(table.Rows) < mostCases {
				table.Add(Faint(fmt.Sprint(m.Sentence)), InContext(m.Excerpt), mention(m.Gold), mention(m.Predicted))
			}
		}
		out = append(out, titlef("%s: %s", kind, number(e.Counts[kind])))
		if len(table.Rows) > 0 {
			out = append(append(out, table), firstOf(len(table.Rows), e.Counts[kind])...)
		}
	}
	return Framed(e.About, out...)
}
