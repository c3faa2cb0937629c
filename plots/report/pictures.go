package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots"
)

// add appends a bar. Only the first of a group keeps the name of the group.
func (b *Bars) add(first bool, bar Bar) {
	if !first {
		bar.Group = ""
	}
	b.Bars, b.Max = append(b.Bars, bar), max(b.Max, bar.Value)
}

// F1Picture draws F1 by model and tag.
func F1Picture(c *nerlib.Comparison) Picture {
	bars := Bars{Max: 1}
	for i, m := range c.Models {
		bars.add(i == 0, Bar{"all", m.Model, m.Model, m.F1, percent(m.F1)})
	}
	for _, label := range c.Tags {
		for i, m := range c.Models {
			bars.add(i == 0, Bar{label, m.Model, m.Model, m.Tags[label].F1, percent(m.Tags[label].F1)})
		}
	}
	return Picture{plots.F1(c), framed(c.About, Title("F1 on "+c.Corpus), bars)}
}

// CollisionsPicture draws the collisions of one or more models by pair of tags.
func CollisionsPicture(results ...*nerlib.Collisions) Picture {
	totals, counts, about := map[string]int{}, make([]map[string]int, len(results)), nerlib.About{}
	for i, c := range results {
		about, counts[i] = nerlib.About{Corpus: c.Corpus, Synthetic: c.Synthetic, Warnings: append(about.Warnings, c.Warnings...)}, map[string]int{}
		for _, p := range c.Pairs {
			totals[p.A+" / "+p.B] += p.Count
			counts[i][p.A+" / "+p.B] = p.Count
		}
	}
	var bars Bars
	pairs := byFrequency(totals)
	for _, pair := range pairs[:min(len(pairs), mostPairs)] {
		for i, c := range results {
			bars.add(i == 0, Bar{pair, c.Model, c.Model, float64(counts[i][pair]), number(counts[i][pair])})
		}
	}
	page := append(Page{Title("Collisions on " + about.Corpus), bars}, shortened(min(len(pairs), mostPairs), len(pairs))...)
	if len(pairs) == 0 {
		page[1] = plain("There are none.")
	}
	return Picture{plots.Collisions(results...), framed(about, page...)}
}

// CurvePicture draws training curves.
func CurvePicture(models ...nerlib.Info) Picture {
	page := Page{}
	for _, m := range models {
		if m.Kind == nerlib.MaxEnt {
			page = append(page, Text("%s is a MaxEnt model, which has no epochs and so no curve.", m.Name))
			continue
		}
		bars := Bars{Max: 1}
		for _, e := range m.Curve {
			text := fmt.Sprintf("%s  loss %.3f", percent(e.DevF1), e.Loss)
			if e.Epoch == m.BestEpoch {
				text += "  best"
			}
			bars.add(false, Bar{"", fmt.Sprint(e.Epoch), m.Name, e.DevF1, text})
		}
		page = append(page, Title(fmt.Sprintf("Dev F1 of %s by epoch, seed %d", m.Name, m.Settings.Seed)), bars)
	}
	if slices.ContainsFunc(models, func(m nerlib.Info) bool { return m.Synthetic }) {
		page = append(page, syntheticNote)
	}
	return Picture{plots.Curve(models...), page}
}

// ConfusionPicture draws gold tags against predicted ones.
func ConfusionPicture(e *nerlib.Errors) Picture {
	h := Heat{Corner: "gold \\ predicted", Columns: e.Labels}
	for i, counts := range e.Confusion {
		total, row := 0, []Cell(nil)
		for _, n := range counts {
			total += n
		}
		for _, n := range counts {
			if row = append(row, Cell{Text: "·"}); n > 0 {
				row[len(row)-1] = Cell{Text: number(n), Level: math.Sqrt(float64(n) / float64(total))}
			}
		}
		h.Rows, h.Cells = append(h.Rows, tag(e.Labels[i])), append(h.Cells, row)
	}
	return Picture{plots.Confusion(e), framed(e.About, Title("Confusions of "+heading(e.About)), h,
		Note("A span with no counterpart of exactly the same tokens counts against O."))}
}

// MarginalsPicture draws a heat map of tokens by tags.
func MarginalsPicture(m *nerlib.Marginals) Picture { return Picture{plots.Marginals(m), Marginals(m)} }

// TagsPicture draws how often each tag occurs.
func TagsPicture(corpora ...*data.Stats) Picture {
	var bars Bars
	page := Page{Title("Entities by tag"), plain("There are none.")}
	for _, c := range corpora {
		for i, label := range byFrequency(c.Tags) {
			bars.add(i == 0, Bar{c.Name, label, label, float64(c.Tags[label]), number(c.Tags[label])})
			page[1] = bars
		}
		if c.Synthetic {
			page = append(page[:2], syntheticCorpus)
		}
	}
	return Picture{plots.Tags(corpora...), page}
}

// HierarchyPicture draws a hierarchy, with its closure or only as it was declared.
func HierarchyPicture(h *hierarchy.Hierarchy, closed bool) Picture {
	return Picture{plots.Hierarchy(h, closed), Hierarchy(h)}
}
