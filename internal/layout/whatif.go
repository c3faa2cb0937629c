package layout

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/whatif"
	"github.com/tagloom/tagloom/plots/page"
)

// SentencesShown is how many sentences of each outcome a [Difference] lists by default.
const SentencesShown = 10

// WhatIf lays out the verdict on a change, and then its evidence.
func WhatIf(a *whatif.Answer) page.Page {
	const mostTags = 5
	out := page.Page{Strong(verdict(a))}
	scores := NewTable(1, "scored on", "F1 before", "after", "change", "95% interval")
	row := func(name page.Line, e whatif.Effect) {
		scores.Add(name, Plain(Percent(e.Before)), Plain(Percent(e.After)), Plain(signed(e.After-e.Before)),
			Text("%s to %s", signed(e.Interval.Low), signed(e.Interval.High)))
	}
	for _, r := range a.Results {
		row(Plain(r.Corpus), r.Effect)
	}
	if len(a.Results) > 1 {
		row(Strong("mean"), a.Effect)
	}
	out = append(out, scores)

	if len(a.Tags) > 0 {
		moved := NewTable(2, "tag", "in", "entities", "F1 before", "after", "change")
		for _, t := range a.Tags[:min(mostTags, len(a.Tags))] {
			moved.Add(Tag(t.Tag), Faint(t.Corpus), numeral(t.Gold),
				Plain(Percent(t.Before)), Plain(Percent(t.After)), Plain(signed(t.After-t.Before)))
		}
		out = append(out, page.Title("The tags that moved most"), moved)
	}
	if len(a.Changed) > 0 {
		out = append(out, titlef("%d of the %s that changed", len(a.Changed), Counted(a.Differing, "sentence", "sentences")))
		for _, s := range a.Changed {
			out = append(out, changedSentence(s, [2]string{"before", "after"})...)
		}
	}
	return Framed(a.About, append(out, page.Note(howItWasFound(a)))...)
}

func verdict(a *whatif.Answer) string {
	points := Percent(math.Abs(a.After - a.Before))
	switch a.Verdict {
	case whatif.Helps:
		return fmt.Sprintf("If %s, it helps: F1 rises by %s.", a.Change, points)
	case whatif.Hurts:
		return fmt.Sprintf("If %s, it hurts: F1 falls by %s.", a.Change, points)
	case whatif.Unchanged:
		return fmt.Sprintf("If %s, no prediction changes, so the effect cannot be told from noise.", a.Change)
	case whatif.Noise:
	}
	return fmt.Sprintf("If %s, the effect cannot be told from noise: F1 moves by %s.", a.Change, signed(a.After-a.Before))
}

func howItWasFound(a *whatif.Answer) string {
	how := "The interval covers the choice of sentences and of seeds, with " + Counted(a.Seeds, "seed", "seeds") + " on each side."
	if !a.Retrains {
		how = "This change does not alter what training sees, so the same model is read through the new hierarchy."
	}
	if a.Kept != "" {
		how += " The variant is stored as " + a.Kept + "."
	}
	return how
}

// signed formats a difference of two fractions in points.
func signed(x float64) string { return strings.Replace(fmt.Sprintf("%+.1f", 100*x), "-0.0", "+0.0", 1) }

// Difference lays out at most so many sentences of each outcome.
func Difference(d *whatif.Difference, limit int) page.Page {
	out := page.Page{titlef("%s and %s differ on %s of the %s of %s", d.Models[0], d.Models[1],
		number(len(d.Changed)), Counted(d.Sentences, "sentence", "sentences"), d.Corpus)}
	if len(d.Changed) > 0 {
		out = append(out, Text("%s has fixed %s and broken %s, and %s wrong in both.", d.Models[1], number(d.Counts[whatif.Fixed]),
			number(d.Counts[whatif.Broken]), Counted(d.Counts[whatif.WrongInBoth], "is", "are")))
	}
	for _, outcome := range []whatif.Outcome{whatif.Fixed, whatif.Broken, whatif.WrongInBoth} {
		shown := 0
		for _, s := range d.Changed {
			if s.Outcome == outcome && shown < limit {
				out, shown = append(out, changedSentence(s, d.Models)...), shown+1
			}
		}
		out = append(out, firstOf(shown, d.Counts[outcome])...)
	}
	return Framed(d.About, out...)
}

// changedSentence shows both labellings, one above the other, and the gold one if it is neither. Of a long
// sentence it shows the part in which they differ.
func changedSentence(s whatif.Sentence, names [2]string) page.Page {
	text := []rune(s.Text)
	from, to := differingPart(text, s)
	var table page.Table
	row := func(name string, entities []data.Entity) {
		var inside []data.Entity
		for _, e := range entities {
			if e.Start >= from && e.End <= to {
				e.Start, e.End = e.Start-from, e.End-from
				inside = append(inside, e)
			}
		}
		line := marked(text[from:to], inside, nil)
		if from > 0 {
			line = append(Faint("… "), line...)
		}
		if to < len(text) {
			line = append(line, Faint(" …")...)
		}
		table.Add(Faint(name), line)
	}
	row(names[0], s.Before)
	row(names[1], s.After)
	if s.Outcome == whatif.WrongInBoth {
		row("gold", s.Gold)
	}
	return page.Page{Faint(fmt.Sprintf("%s, sentence %d: %s", s.Corpus, s.Sentence, s.Outcome)), table}
}

// differingPart returns the characters that hold every entity of only one model, with a few words around. It splits no word or entity.
func differingPart(text []rune, s whatif.Sentence) (from, to int) {
	const around = 25 // characters
	from = len(text)
	for _, e := range slices.Concat(s.Before, s.After) {
		if !slices.Contains(s.Before, e) || !slices.Contains(s.After, e) {
			from, to = min(from, e.Start), max(to, e.End)
		}
	}
	all := slices.Concat(s.Gold, s.Before, s.After)
	isBreak := func(at int) bool {
		return unicode.IsSpace(text[at]) && !slices.ContainsFunc(all, func(e data.Entity) bool { return e.Start <= at && at < e.End })
	}
	from, to = max(0, from-around), min(len(text), to+around)
	for from > 0 && !isBreak(from-1) {
		from--
	}
	for to < len(text) && !isBreak(to) {
		to++
	}
	return from, to
}
