package plots

import (
	"bytes"
	"image"
	"image/color"
	"io"
	"math"
	"path/filepath"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
)

func TestEveryChartCanBeHadAsPlots(t *testing.T) {
	const title = `<b>&"组织"</b>`
	for name, f := range figuresOf(fewTags, fourModels) {
		before := written(t, f, "svg")
		first := f.Plots()[0]
		once, twice := written(t, f, "svg"), written(t, f, "svg")
		if !bytes.Equal(once, before) || !bytes.Equal(twice, before) {
			t.Errorf("%s changes when its plots are taken", name)
		}
		first.Title.Text = title
		checkSays(t, f, title)
		checkLayout(t, f)
		for _, format := range []string{"svg", "png", "pdf"} { // on gonum's own canvases
			alone, err := first.WriterTo(5*vg.Inch, 4*vg.Inch, format)
			if err == nil {
				_, err = alone.WriteTo(io.Discard)
			}
			if err == nil && *galleryDir != "" {
				err = first.Save(5*vg.Inch, 4*vg.Inch, filepath.Join(*galleryDir, "alone-"+name+"."+format))
			}
			if err != nil {
				t.Errorf("%s as %s: %v", name, format, err)
			}
		}
	}
	if plots := F1(nil).Plots(); plots != nil {
		t.Errorf("an empty figure has %d plots", len(plots))
	}
}

func TestTicksFollowTheRange(t *testing.T) {
	f := Curve(curves(fourModels[:1], 1, 3)...)
	f.Plots()[1].Y.Min = 90
	checkSays(t, f, "90 92 94 96 98 100")
}

// stockPlot has gonum's own fonts and plotters, with a translucent fill, an image and slanted ticks.
func stockPlot() *plot.Plot {
	p := plot.New()
	p.Title.Text, p.Y.Label.Text, p.X.Tick.Label.Rotation = "Stock <title>", "Upright", math.Pi/4
	area := &plotter.Line{XYs: plotter.XYs{{X: 0, Y: 0}, {X: 1, Y: 3}, {X: 3, Y: 1}}, FillColor: color.NRGBA{R: 0xFF, A: 0x80}}
	ramp := &image.Gray{Pix: []uint8{0x11, 0x55, 0x99, 0xDD}, Stride: 2, Rect: image.Rect(0, 0, 2, 2)}
	p.Add(area, plotter.NewImage(ramp, 2, 2, 3, 3), plotter.NewGrid())
	p.Legend.Add("area", area)
	return p
}

func TestAStockPlotIsAFigure(t *testing.T) {
	f := figureOf(stockPlot(), nil)
	checkSays(t, f, "Stock <title>", "Upright", "area")
	checkLayout(t, f)
	for _, paint := range []string{`"#ff000080"`, `"#999999"`} {
		if !bytes.Contains(written(t, f, "svg"), []byte(paint)) {
			t.Errorf("nothing is painted %s", paint)
		}
	}
}

func TestACurveWithNoDevF1HasOnlyTheLoss(t *testing.T) {
	infos := curves(fourModels[:2], 1, 3)
	infos[0].NoDevF1 = "the dev data has too few entities"
	if alone, beside := len(Curve(infos[0]).Plots()), len(Curve(infos...).Plots()); alone != 1 || beside != 2 {
		t.Errorf("it has %d panels alone, and %d beside a model with a dev F1", alone, beside)
	}
}

// figureOf makes a figure of gonum's own plots, which use all that a user may add through [Figure.Plots].
func figureOf(plots ...*plot.Plot) *Figure {
	return &Figure{func(p *page) {
		for _, one := range present(plots) {
			p.add(panel{one, vg.Point{X: 320, Y: 200}})
		}
	}}
}
