package layout

import (
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/live"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/plots"
	"github.com/tagloom/tagloom/plots/page"
)

// CSSColor returns the colour of a tag, as CSS writes it.
func CSSColor(tag string) string {
	c := plots.Color(tag)
	return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)
}

func liveTag(name string) live.Tag { return live.Tag{Name: name, Color: CSSColor(name)} }

func liveMarginals(all *nerlib.Marginals, t nerlib.Table) live.Marginals {
	chain := t.Chain
	m := live.Marginals{Tokens: all.Tokens, Tags: across(t.Tags, liveTag), TagOf: chain.Reader.Labels}
	m.Pins = across(all.Pins, func(pin nerlib.Pin) live.Pin { return live.Pin{Token: pin.Token, Tag: pin.Tag, Not: pin.Not} })
	m.Columns = liveColumns(t.Columns, m.TagOf)
	finite := func(score float64) float32 { return float32(max(score, live.Never)) }
	for from := range m.TagOf {
		steps, joins := make([]float32, len(m.TagOf)), slices.Repeat([]byte{'0'}, len(m.TagOf))
		for to := range m.TagOf {
			steps[to] = finite(chain.Transitions.Score(from, to))
			if chain.Reader.Joins(from, to) {
				joins[to] = '1'
			}
		}
		m.Steps, m.Joins = append(m.Steps, steps), append(m.Joins, string(joins))
		m.Start = append(m.Start, finite(chain.Transitions.Score(crf.Edge, from)))
		m.End = append(m.End, finite(chain.Transitions.Score(from, crf.Edge)))
	}
	for _, sentence := range chain.Emissions {
		m.Emissions = append(m.Emissions, across(sentence, func(row []float64) []float32 { return across(row, finite) }))
	}
	return m
}

// liveColumns gives the rest of a parent a column of its own, and leaves out the tags that no state has.
func liveColumns(columns []nerlib.Column, tagOf []int) (kept []live.Column) {
	for _, c := range columns {
		parts := c.Under
		if c.Tag >= 0 && len(parts) > 0 {
			parts = append(slices.Clip(parts), nerlib.Column{Name: c.Name + "-Other", Tag: c.Tag})
		}
		column := live.Column{Tag: liveTag(c.Name), Sums: c.Tags(), Under: liveColumns(parts, tagOf)}
		if len(column.Under) == 1 && column.Under[0].Name == c.Name+"-Other" {
			column.Under = nil
		}
		if slices.ContainsFunc(column.Sums, func(tag int) bool { return slices.Contains(tagOf, tag) }) {
			kept = append(kept, column)
		}
	}
	return kept
}

// Explorer is [Hierarchy], but in HTML a reader chooses a tag-set and a gold label, and sees
// the fine tags that the loss allows, beside the counts of the corpora.
func Explorer(h *hierarchy.Hierarchy, corpora []storage.Annotated, tagSets ...*hierarchy.TagSet) page.Picture {
	var e live.Explorer
	drawn := map[string]bool{}
	var add func(names []string, parent string, depth int)
	add = func(names []string, parent string, depth int) {
		for _, name := range names {
			e.Rows = append(e.Rows, live.Row{Tag: liveTag(name), Parent: parent, Depth: depth, Added: h.Added(name), Fine: h.Fine(name)})
			if !drawn[name] {
				drawn[name] = true
				add(h.Children(name), name, depth+1)
			}
		}
	}
	add(slices.DeleteFunc(h.Tags(), func(name string) bool { return len(h.Parents(name)) > 0 }), "", 0)

	for _, c := range corpora {
		set := liveTagSet(c.TagSet)
		set.Name, set.IsCorpus = c.Stats.Name, true
		for label, n := range c.Stats.Tags {
			canonical, _ := c.TagSet.Canonical(label)
			if at := slices.Index(c.TagSet.Labels(), canonical); at >= 0 {
				set.Labels[at].Count += n
			}
		}
		e.TagSets = append(e.TagSets, set)
	}
	place := func(t *hierarchy.TagSet) int {
		return slices.IndexFunc(e.TagSets, func(set live.TagSet) bool { return set.Name == t.Name() })
	}
	for _, t := range slices.Concat(tagSets, h.TagSets()) {
		if place(t) < 0 {
			e.TagSets = append(e.TagSets, liveTagSet(t))
		}
	}
	picture := page.Picture{Instead: Hierarchy(h, tagSets...)}
	if len(tagSets) > 0 {
		at := place(tagSets[0])
		e.TagSets = slices.Concat(e.TagSets[at:at+1], e.TagSets[:at], e.TagSets[at+1:])
	}
	if len(e.TagSets) > 0 {
		picture.Live = e
	}
	return picture
}

func liveTagSet(t *hierarchy.TagSet) live.TagSet {
	return live.TagSet{Name: t.Name(), Labels: across(append(t.Labels(), hierarchy.Other), func(label string) live.Label {
		return live.Label{Name: label, Tag: t.Tag(label), Fine: append([]string{}, t.Fine(label)...)}
	})}
}
