package plots

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg/draw"

	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/internal/sheet"
)

var (
	titleFont   = sheet.Font{Size: 11, Bold: true, Color: ink}
	headingFont = sheet.Font{Size: 9, Bold: true, Color: ink}
	labelFont   = sheet.Font{Size: 9, Color: ink}
	noteFont    = sheet.Font{Size: 8, Color: muted}
	valueFont   = sheet.Font{Size: 7, Color: ink}

	gridLine = draw.LineStyle{Color: faint, Width: 0.5}
	axisLine = draw.LineStyle{Color: muted, Width: 0.6}
)

const (
	mostSeries = 12 // models or corpora in one figure
	widestText = 720
	widestRow  = 920 // of charts
)

func at(x, y float64) sheet.Point { return sheet.Point{X: x, Y: y} }

func box(left, top, width, height float64) sheet.Box {
	return sheet.Box{Left: left, Top: top, Right: left + width, Bottom: top + height}
}

// A page is what every figure has, from top to bottom.
type page struct {
	title     string
	facts     []string // under the title
	synthetic bool
	legend    []*sheet.Sheet
	charts    [][]panel    // the panels of one chart stay side by side
	body      *sheet.Sheet // of a figure that is not a chart
	titled    *plot.Plot   // the plot that holds the title, if one does
	empty     string       // why there is no chart or body, if there is none
	shortened bool         // a label was shortened before it was drawn
	notes     []string
	warnings  []string
}

func (p *page) add(chart ...panel) { p.charts = append(p.charts, chart) }

// key adds to the legend, which runs across the page: gonum's is a column that covers the data.
func (p *page) key(name string, sample plot.Thumbnailer) {
	s := &sheet.Sheet{}
	sample.Thumbnail(new(s.Canvas(rectangle(0, -4, 24, 8))))
	s.Text(labelFont, name, at(s.Bounds().Right+4, 0))
	p.legend = append(p.legend, s)
}

func (p *page) note(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

// about records a result's tag-set and warnings, and whether its data is synthetic.
func (p *page) about(a nerlib.About) {
	if fact := "tag-set " + a.TagSet; a.TagSet != "" && !slices.Contains(p.facts, fact) {
		p.facts = append(p.facts, fact)
	}
	p.synthetic = p.synthetic || a.Synthetic
	for _, warning := range a.Warnings {
		if !slices.Contains(p.warnings, warning.String()) {
			p.warnings = append(p.warnings, warning.String())
		}
	}
}

// capped returns the first items, and adds a note if any are left out.
func capped[T any](p *page, items []T, most int, what string) []T {
	if len(items) <= most {
		return items
	}
	p.note("This shows %d of %d %s.", most, len(items), what)
	return items[:most]
}

// drawCharts returns the charts in rows, each plot under its heading.
func (p *page) drawCharts() *sheet.Sheet {
	var charts []*sheet.Sheet
	for _, chart := range p.charts {
		var panels []*sheet.Sheet
		for _, one := range chart {
			heading := one.Title.Text
			if one.Plot == p.titled {
				p.title, heading = heading, ""
			}
			panels = append(panels, one.sheet(heading))
		}
		charts = append(charts, flow(panels, math.Inf(1), 16, 0))
	}
	return flow(charts, widestRow, 22, 16)
}

// compose works on a copy of the page, which may be composed again.
func (p page) compose() *sheet.Sheet {
	const narrowest = 320 // for running text
	p.notes, p.facts = slices.Clip(p.notes), slices.Clip(p.facts)
	if len(p.charts) > 0 {
		p.body = p.drawCharts()
	}
	s, width := &sheet.Sheet{}, float64(narrowest)
	if p.body != nil {
		width = min(max(width, p.body.Bounds().Width()), widestText)
	}
	stack := func(part *sheet.Sheet, gap float64) {
		if part.Bounds() != (sheet.Box{}) {
			s.Place(part, at(0, s.Bounds().Bottom+gap))
		}
	}
	if p.synthetic {
		p.facts = slices.Insert(p.facts, 0, "synthetic data")
	}
	stack(paragraph(titleFont, p.title, width), 0)
	stack(paragraph(noteFont, strings.Join(p.facts, ", "), width), 3)
	stack(flow(p.legend, width, 14, 4), 8)
	if p.body == nil {
		p.body = paragraph(labelFont, p.empty, width)
	}
	stack(p.body, 10)
	for _, warning := range capped(&p, p.warnings, 4, "warnings") {
		p.note("Warning: %s", warning)
	}
	if p.shortened || s.Shortened() {
		p.note("Long labels are shortened in the middle.")
	}
	gap := 10.0
	for _, note := range p.notes {
		stack(paragraph(noteFont, note, width), gap)
		gap = 2
	}
	return s
}

// paragraph breaks text into lines at its spaces.
func paragraph(font sheet.Font, text string, width float64) *sheet.Sheet {
	const mostLines = 8
	s, words := &sheet.Sheet{}, strings.Fields(text)
	for line := 1; len(words) > 0; line++ {
		n := 1
		for n < len(words) && font.Within(2*width).Width(strings.Join(words[:n+1], " ")) <= width {
			n++
		}
		if line == mostLines {
			n = len(words)
		}
		s.Text(font.Within(width), strings.Join(words[:n], " "), at(0, float64(line)*1.3*font.Size))
		words = words[n:]
	}
	return s
}

// flow sets parts side by side at their own heights, and starts a new row where one would pass the width.
func flow(parts []*sheet.Sheet, width, across, down float64) *sheet.Sheet {
	s, row, left := &sheet.Sheet{}, &sheet.Sheet{}, 0.0
	top := math.Inf(-1)
	for i, part := range parts {
		left = row.Place(part, at(left, part.Bounds().Top)).Right + across
		if i == len(parts)-1 || left+parts[i+1].Bounds().Width() > width {
			top = s.Place(row, at(0, max(top, row.Bounds().Top))).Bottom + down
			row, left = &sheet.Sheet{}, 0
		}
	}
	return s
}

// repeats counts, for each name, the earlier names that have its colour.
func repeats(names []string) []int {
	counts := make([]int, len(names))
	for i, name := range names {
		for _, earlier := range names[:i] {
			if Color(earlier) == Color(name) {
				counts[i]++
			}
		}
	}
	return counts
}

// phrase joins a title to a name, if there is one: "F1", "on", "test".
func phrase(title, link, name string) string {
	if name == "" {
		return title
	}
	return title + " " + link + " " + name
}

func withSeeds(name string, seeds int) string {
	if seeds < 2 {
		return name
	}
	return fmt.Sprintf("%s (%d seeds)", name, seeds)
}

func present[T any](results []*T) []*T {
	return slices.DeleteFunc(slices.Clone(results), func(r *T) bool { return r == nil })
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// unit clamps x to the range from 0 to 1.
func unit(x float64) float64 {
	if x > 0 {
		return min(x, 1)
	}
	return 0
}
