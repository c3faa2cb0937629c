package layout

import (
	"fmt"

	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots"
)

// CalibrationPicture draws how often a model is right, by the probability that it gives.
func CalibrationPicture(c *nerlib.Calibration) Picture {
	page := Page{Title("Calibration of " + heading(c.About))}
	if c.Count+c.Tokens.Count == 0 {
		page = append(page, plain("The model predicts no entity here, so there is no probability to check."))
		return picture(plots.Calibration(c), framed(c.About, page...))
	}
	for i, r := range []nerlib.Reliability{c.Reliability, c.Tokens} {
		bars := Bars{Max: 1}
		for _, b := range r.Bins {
			if b.Count > 0 {
				label := fmt.Sprintf("%.1f–%.1f  mean %.2f", b.From, b.To, b.Probability)
				addBar(&bars, false, "", label, c.Model, b.Accuracy, fmt.Sprintf("%.2f of %s", b.Accuracy, number(b.Count)))
			}
		}
		if name := []string{"Entities", "Token marginals, from 0.01 up"}[i]; r.Count > 0 {
			page = append(page, Text("%s: expected calibration error %.3f", name, r.ECE), bars)
		}
	}
	if c.Temperature != 0 {
		page = append(page, notef("The probabilities are calibrated, at a temperature of %.2f.", c.Temperature))
	}
	page = append(page, Note("A bar is the share that is right at that probability. Where it is under the mean, the model is too sure."))
	return picture(plots.Calibration(c), framed(c.About, page...))
}
