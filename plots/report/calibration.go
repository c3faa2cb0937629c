package report

import (
	"fmt"

	"github.com/tagloom/tagloom/internal/count"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots"
	"github.com/tagloom/tagloom/plots/page"
)

// CalibrationPicture draws a reliability diagram: a model's accuracy against the probability that it gives.
func CalibrationPicture(c *nerlib.Calibration) page.Picture {
	out := page.Page{page.Title("Calibration of " + layout.Heading(c.About))}
	if c.Count+c.Tokens.Count == 0 {
		out = append(out, layout.Plain("The model predicts no entity here, so there is no probability to check."))
		return page.Picture{Figure: plots.Calibration(c), Instead: layout.Framed(c.About, out...)}
	}
	for i, r := range []nerlib.Reliability{c.Reliability, c.Tokens} {
		bars := page.Bars{Max: 1}
		for _, b := range r.Bins {
			if b.Count > 0 {
				label := fmt.Sprintf("%.1f–%.1f  mean %.2f", b.From, b.To, b.Probability)
				layout.AddBar(&bars, false, "", label, c.Model, b.Accuracy, fmt.Sprintf("%.2f of %s", b.Accuracy, count.Text(b.Count)))
			}
		}
		if name := []string{"Entities", "Token marginals of at least 0.01"}[i]; r.Count > 0 {
			out = append(out, layout.Text("%s: expected calibration error %.3f", name, r.ECE), bars)
		}
	}
	if c.Temperature != 0 {
		out = append(out, layout.Notef("The probabilities are calibrated, at a temperature of %.2f.", c.Temperature))
	}
	out = append(out, page.Note("A bar shows a bin's accuracy. If that is below the bin's mean probability, the model is overconfident."))
	return page.Picture{Figure: plots.Calibration(c), Instead: layout.Framed(c.About, out...)}
}
