package layout

import (
	"fmt"
	"math"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/count"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots"
	"github.com/tagloom/tagloom/plots/page"
)

// AddBar appends a bar in the colour of a tag or model. Only the first of a group shows the name of the group.
func AddBar(b *page.Bars, first bool, group, label, tag string, value float64, text string) {
	if !first {
		group = ""
	}
	b.Bars, b.Max = append(b.Bars, page.Bar{Group: group, Label: label, Tag: tag, Value: value, Text: text}), max(b.Max, value)
}

func picture(f *plots.Figure, instead page.Page) page.Picture {
	return page.Picture{Figure: f, Instead: instead}
}

// F1Picture draws F1 by model and tag.
func F1Picture(c *nerlib.Comparison) page.Picture {
	bars := page.Bars{Max: 1}
	for i, m := range c.Models {
		AddBar(&bars, i == 0, "all", m.Model, m.Model, m.F1, Percent(m.F1))
	}
	for _, label := range c.Tags {
		for i, m := range c.Models {
			AddBar(&bars, i == 0, label, m.Model, m.Model, m.Tags[label].F1, Percent(m.Tags[label].F1))
		}
	}
	return picture(plots.F1(c), Framed(c.About, page.Title("F1 on "+c.Corpus), bars))
}

// CollisionsPicture draws the collisions of one or more models by pair of tags.
func CollisionsPicture(results ...*nerlib.Collisions) page.Picture {
	totals, counts, about := map[string]int{}, make([]map[string]int, len(results)), nerlib.About{}
	for i, c := range results {
		about = nerlib.About{Corpus: c.Corpus, Synthetic: c.Synthetic, Warnings: append(about.Warnings, c.Warnings...)}
		counts[i] = map[string]int{}
		for _, p := range c.Pairs {
			totals[p.A+" / "+p.B] += p.Count
			counts[i][p.A+" / "+p.B] = p.Count
		}
	}
	var bars page.Bars
	pairs := count.Ranked(totals)
	for _, pair := range pairs[:min(len(pairs), mostPairs)] {
		for i, c := range results {
			AddBar(&bars, i == 0, pair, c.Model, c.Model, float64(counts[i][pair]), number(counts[i][pair]))
		}
	}
	out := append(page.Page{page.Title("Collisions on " + about.Corpus), bars}, firstOf(min(len(pairs), mostPairs), len(pairs))...)
	if len(pairs) == 0 {
		out[1] = Plain("There are no collisions.")
	}
	return picture(plots.Collisions(results...), Framed(about, out...))
}

// CurvePicture draws training curves.
func CurvePicture(models ...nerlib.Info) page.Picture {
	out := page.Page{}
	for _, m := range models {
		if m.Kind == nerlib.MaxEnt {
			out = append(out, Text("%s is a MaxEnt model, which has no epochs and so no curve.", m.Name))
			continue
		}
		out = append(out, curveBars(m)...)
	}
	if slices.ContainsFunc(models, func(m nerlib.Info) bool { return m.Synthetic }) {
		out = append(out, syntheticNote)
	}
	return picture(plots.Curve(models...), out)
}

// curveBars shows the dev F1 of each epoch, or its loss if the dev data cannot measure accuracy.
func curveBars(m nerlib.Info) page.Page {
	bars, what := page.Bars{Max: 1}, "Dev F1"
	for _, e := range m.Curve {
		value, text := e.DevF1, fmt.Sprintf("%s  loss %.3f", Percent(e.DevF1), e.Loss)
		if !m.HasDevF1() {
			what, value, text = "Loss", e.Loss, fmt.Sprintf("%.3f", e.Loss)
			bars.Max = max(bars.Max, value)
		}
		if e.Epoch == m.BestEpoch {
			text += "  kept"
		}
		AddBar(&bars, false, "", fmt.Sprint(e.Epoch), m.Name, value, text)
	}
	out := page.Page{titlef("%s of %s by epoch, seed %d", what, m.Name, m.Settings.Seed), bars}
	if m.HasSampledCurve() {
		out = append(out, Text("These scores are on a sample of the dev data. On all of it, the kept epoch scores %s.", Percent(m.DevF1)))
	}
	return out
}

// ConfusionPicture draws gold tags against predicted ones.
func ConfusionPicture(e *nerlib.Errors) page.Picture {
	h := page.Heat{Corner: "gold \\ predicted", Columns: e.Labels}
	for i, counts := range e.Confusion {
		total, row := 0, slices.Repeat([]page.Cell{{Text: "·"}}, len(counts))
		for _, n := range counts {
			total += n
		}
		for j, n := range counts {
			if n > 0 {
				row[j] = page.Cell{Text: number(n), Level: math.Sqrt(float64(n) / float64(total))}
			}
		}
		h.Rows, h.Cells = append(h.Rows, Tag(e.Labels[i])), append(h.Cells, row)
	}
	return picture(plots.Confusion(e), Framed(e.About, page.Title("Confusions of "+Heading(e.About)), h,
		page.Note("A gold or predicted span that has no exact match is counted as confused with O.")))
}

// MarginalsPicture draws a heat map of tokens by tags. In HTML it is interactive.
func MarginalsPicture(m *nerlib.Marginals) page.Picture {
	return picture(plots.Marginals(m), LiveMarginals(m))
}

// TagsPicture draws how often each tag occurs.
func TagsPicture(corpora ...*data.Stats) page.Picture {
	var bars page.Bars
	out := page.Page{page.Title("Entities by tag"), Plain("There are no entities.")}
	for _, c := range corpora {
		for i, label := range count.Ranked(c.Tags) {
			AddBar(&bars, i == 0, c.Name, label, label, float64(c.Tags[label]), number(c.Tags[label]))
			out[1] = bars
		}
		if c.Synthetic {
			out = append(out[:2], syntheticCorpus)
		}
	}
	return picture(plots.Tags(corpora...), out)
}

// HierarchyPicture draws a hierarchy, with its closure or only as it was declared.
func HierarchyPicture(h *hierarchy.Hierarchy, closed bool) page.Picture {
	return picture(plots.Hierarchy(h, closed), Hierarchy(h))
}
