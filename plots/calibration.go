package plots

import (
	"fmt"
	"strconv"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/internal/sheet"
)

// Calibration draws how often a model is right against the probability that it
// gives, for its entities and for its marginals, with the count of each bin.
func Calibration(c *nerlib.Calibration) *Figure {
	return &Figure{func(p *page) {
		p.title, p.empty = "Calibration", "There is no model to check."
		if c == nil {
			return
		}
		p.title = phrase(phrase(p.title, "of", c.Model), "on", c.Corpus)
		p.empty = "The model predicts no entity here, so there is no probability to check."
		p.about(c.About)
		if c.Temperature != 0 {
			p.facts = append(p.facts, fmt.Sprintf("scaled at temperature %.2f", c.Temperature))
		}
		if c.Count+c.Tokens.Count == 0 {
			return
		}
		pen := newPen(c.Model, 0)
		p.add(reliabilityPanel("Entities", c.Reliability, pen), reliabilityPanel("Token marginals", c.Tokens, pen))
		p.note("Points below the diagonal are overconfident. Each bin's count is above it, and a point is hollow if that is under %d. "+
			"ECE is the expected calibration error.", fewInBin)
		p.note("The marginals shown are those of at least 0.01, for every label but O.")
	}}
}

// fewInBin is a count under which a bin's accuracy is mostly noise.
const fewInBin = 20

func reliabilityPanel(name string, r nerlib.Reliability, pen pen) panel {
	p := newFrame(axis{name: "Probability", high: 1}, axis{name: "Accuracy", high: 1}, 240, 180)
	p.Title.Text = name
	if r.Count > 0 {
		p.Title.Text += fmt.Sprintf(": ECE %.3f", r.ECE)
	}
	counts := &plotter.Labels{Offset: vg.Point{Y: 8}}
	var filled, few plotter.XYs
	for _, b := range r.Bins {
		p.Add(line(gridLine, plotter.XY{X: b.To}, plotter.XY{X: b.To, Y: 1}))
		counts.XYs = append(counts.XYs, plotter.XY{X: (b.From + b.To) / 2, Y: 1})
		counts.Labels = append(counts.Labels, shortCount(b.Count))
		counts.TextStyle = append(counts.TextStyle, valueFont.Aligned(sheet.Middle).Style())
		point := plotter.XY{X: unit(b.Probability), Y: unit(b.Accuracy)}
		if b.Count > 0 {
			filled = append(filled, point)
		}
		if b.Count > 0 && b.Count < fewInBin {
			few = append(few, point)
		}
	}
	pen.marker.Radius = 2.9
	diagonal := line(draw.LineStyle{Color: muted, Width: 0.6, Dashes: []vg.Length{3, 2}}, plotter.XY{}, plotter.XY{X: 1, Y: 1})
	p.Add(counts, diagonal, pen.trace(filled), marks(draw.GlyphStyle{Color: white, Radius: 1.9, Shape: draw.CircleGlyph{}}, few))
	return p
}

// shortCount writes a count in at most four digits.
func shortCount(n int) string {
	switch {
	case n < 10_000:
		return strconv.Itoa(n)
	case n < 999_500:
		return fmt.Sprintf("%.0fk", float64(n)/1e3)
	}
	return fmt.Sprintf("%.1fM", float64(n)/1e6)
}
