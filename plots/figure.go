// Package plots draws results as figures, in SVG, PNG and PDF.
//
// A figure takes its size from its content. One that would be too large to read
// is truncated, and says so; one with nothing to show says why. A tag or a model
// has the same [Color] in all of them.
//
// Bars, curves, calibration and heat maps are plots of gonum.org/v1/plot, which
// [Figure.Plots] returns so that they can be changed.
//
// Labels may be in any script. PNG and PDF show a character that no installed
// font has an outline for, such as a colour emoji, by its code: [U+1F9EC].
package plots

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot"

	"github.com/tagloom/tagloom/internal/outfile"
	"github.com/tagloom/tagloom/plots/internal/sheet"
)

// A Figure is a picture of a result. It is drawn when it is written, from the
// result as it then is. It is safe to write from several goroutines.
type Figure struct {
	draw func(*page)
}

// Plots returns the figure's panels in reading order, to retitle, rescale or draw on. A hierarchy has none,
// nor has a figure with nothing to show. Unless the panels have headings, the first has the figure's title.
//
// From then on the figure no longer follows its result: it shows these plots, as they are when it is
// written, with its legend and notes around them. Do not call Plots or change one while it is being written.
func (f *Figure) Plots() (plots []*plot.Plot) {
	drawn := f.page()
	for _, one := range slices.Concat(drawn.charts...) {
		plots = append(plots, one.Plot)
	}
	if len(plots) > 0 && plots[0].Title.Text == "" && drawn.titled == nil {
		drawn.titled, plots[0].Title.Text = plots[0], drawn.title
	}
	f.draw = func(p *page) { *p = *drawn }
	return plots
}

// Write writes the figure as "svg", "png" or "pdf". On one machine, the same
// result always gives the same SVG.
func (f *Figure) Write(w io.Writer, format string) error {
	switch strings.ToLower(format) {
	case "svg":
		return f.sheet().WriteSVG(w)
	case "png":
		return f.sheet().WritePNG(w)
	case "pdf":
		return f.sheet().WritePDF(w)
	}
	return fmt.Errorf("a figure can be svg, png or pdf, not %q", format)
}

// Save writes the figure in the format that the path's extension names. The
// file appears whole or not at all.
func (f *Figure) Save(path string) error {
	var whole bytes.Buffer
	err := f.Write(&whole, strings.TrimPrefix(filepath.Ext(path), "."))
	if err != nil {
		return fmt.Errorf("cannot save %s: %w", path, err)
	}
	return outfile.Save(context.Background(), path, func(w io.Writer) error {
		_, err := whole.WriteTo(w)
		return err
	})
}

func (f *Figure) sheet() *sheet.Sheet { return f.page().compose() }

func (f *Figure) page() *page {
	p := &page{empty: "There is nothing to draw."}
	if f.draw != nil {
		f.draw(p)
	}
	return p
}
