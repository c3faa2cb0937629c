package plots

import (
	"fmt"
	"strconv"

	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/internal/sheet"
)

// Calibration draws how often a model is right against the probability that it
// gives, for its entities and for its marginals, with the count of each bin.
func Calibration(c *nerlib.Calibration) *Figure {
	return &Figure{func(p *page) {
		if p.title, p.empty = "Calibration", "There is no model to check."; c == nil {
			return
		}
		p.title, p.empty = phrase(phrase(p.title, "of", c.Model), "on", c.Corpus), "The model predicts no entity here, so there is no probability to check."
		if p.about(c.About); c.Temperature != 0 {
			p.facts = append(p.facts, fmt.Sprintf("scaled at temperature %.2f", c.Temperature))
		}
		if c.Count+c.Tokens.Count == 0 {
			return
		}
		pen := newPen(c.Model, 0)
		p.body = flow([]*sheet.Sheet{reliabilityPanel("Entities", c.Reliability, pen), reliabilityPanel("Token marginals", c.Tokens, pen)}, 720, 16, 10)
		p.note("Under the diagonal the model is too sure. Above each bin is its count; a hollow point has fewer than %d. ECE is the expected calibration error.", fewInBin)
		p.note("The marginals are those of every label but O, from 0.01 up.")
	}}
}

// fewInBin is a count under which a bin's accuracy is mostly chance.
const fewInBin = 20

func reliabilityPanel(name string, r nerlib.Reliability, pen pen) *sheet.Sheet {
	const width, height = 240, 180
	s := &sheet.Sheet{}
	place := func(probability, accuracy float64) sheet.Point {
		return at(width*unit(probability), height*(1-unit(accuracy)))
	}
	for _, tick := range []float64{0, 0.2, 0.4, 0.6, 0.8, 1} {
		corner := place(tick, tick)
		s.Line(gridLine, at(0, corner.Y), at(width, corner.Y))
		s.Text(noteFont.Aligned(sheet.End), tickLabel(tick), at(-4, corner.Y))
		s.Line(axisLine, at(corner.X, height), at(corner.X, height+3))
		s.Text(noteFont.Aligned(sheet.Middle), tickLabel(tick), at(corner.X, height+10))
	}
	s.Text(labelFont.Turned().Aligned(sheet.Middle), "Share that is right", at(s.Bounds().Left-9, height/2))
	s.Text(labelFont.Aligned(sheet.Middle), "Probability", at(width/2, height+23))
	if r.Count > 0 {
		name += fmt.Sprintf(": ECE %.3f", r.ECE)
	}
	s.Text(headingFont, name, at(0, -22))
	var filled []nerlib.Bin
	var points []sheet.Point
	for _, b := range r.Bins {
		s.Line(gridLine, place(b.To, 0), place(b.To, 1))
		s.Text(valueFont.Aligned(sheet.Middle), shortCount(b.Count), at(place((b.From+b.To)/2, 0).X, -8))
		if b.Count > 0 {
			filled, points = append(filled, b), append(points, place(b.Probability, b.Accuracy))
		}
	}
	s.Line(axisLine, at(0, 0), at(0, height), at(width, height))
	s.Line(sheet.Style{Stroke: muted, Width: 0.6, Dashes: []float64{3, 2}}, place(0, 0), place(1, 1))
	s.Line(pen.line, points...)
	for i, b := range filled {
		style := sheet.Style{Stroke: pen.line.Stroke, Width: 1, Fill: pen.line.Stroke}
		if b.Count < fewInBin {
			style.Fill = white
		}
		s.Circle(style, points[i], 2.4)
	}
	return s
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
