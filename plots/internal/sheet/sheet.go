// Package sheet is a drawing surface with no edges. A Sheet collects shapes and
// measured labels, and is written at whatever size holds them all, so nothing
// can be cut off.
//
// Lengths are in points, and y grows downwards.
package sheet

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
)

// A Point is a place on a sheet.
type Point struct{ X, Y float64 }

// A Box is an upright rectangle.
type Box struct{ Left, Top, Right, Bottom float64 }

// Width returns the box's width.
func (b Box) Width() float64 { return b.Right - b.Left }

// Height returns the box's height.
func (b Box) Height() float64 { return b.Bottom - b.Top }

// Centre returns the middle of the box.
func (b Box) Centre() Point { return Point{(b.Left + b.Right) / 2, (b.Top + b.Bottom) / 2} }

// Grown returns the box with a margin on every side.
func (b Box) Grown(by float64) Box { return Box{b.Left - by, b.Top - by, b.Right + by, b.Bottom + by} }

// Union returns the least box that holds both.
func (b Box) Union(c Box) Box {
	return Box{min(b.Left, c.Left), min(b.Top, c.Top), max(b.Right, c.Right), max(b.Bottom, c.Bottom)}
}

func (b Box) moved(by Point) Box {
	return Box{b.Left + by.X, b.Top + by.Y, b.Right + by.X, b.Bottom + by.Y}
}

// A Style says how a shape is painted. A zero colour paints nothing.
type Style struct {
	Fill, Stroke color.RGBA
	Width        vg.Length // of the stroke
	Dashes       []vg.Length
}

// A step is one piece of an outline, under its letter in SVG: M moves, L draws
// a line, C a cubic curve, and Z closes.
type step struct {
	verb   byte
	points []Point
}

type shape struct {
	steps []step
	Style
}

// A Label is a line of text in its place.
type Label struct {
	Text string // as it is shown: made printable, and perhaps shortened
	Box  Box
	Font Font
	line *line
}

// A Sheet holds shapes, and labels above them. The zero Sheet is empty.
type Sheet struct {
	shapes []shape
	labels []Label
	bounds Box
}

// Bounds returns the least box that holds everything.
func (s *Sheet) Bounds() Box { return s.bounds }

// Labels returns the labels in the order they were added.
func (s *Sheet) Labels() []Label { return s.labels }

// Shortened reports whether any label was too long to show whole.
func (s *Sheet) Shortened() bool {
	return slices.ContainsFunc(s.labels, func(l Label) bool { return l.line.shortened })
}

func (s *Sheet) include(b Box) {
	if len(s.shapes)+len(s.labels) == 0 {
		s.bounds = b
	}
	s.bounds = s.bounds.Union(b)
}

func (s *Sheet) add(style Style, steps []step) {
	if len(steps) == 0 {
		return
	}
	first := steps[0].points[0]
	box := Box{first.X, first.Y, first.X, first.Y}
	for _, step := range steps {
		for _, p := range step.points {
			box = box.Union(Box{p.X, p.Y, p.X, p.Y})
		}
	}
	s.include(box)
	s.shapes = append(s.shapes, shape{steps, style})
}

func through(points []Point) []step {
	steps := make([]step, len(points))
	for i, p := range points {
		steps[i] = step{'L', []Point{p}}
	}
	if len(steps) > 0 {
		steps[0].verb = 'M'
	}
	return steps
}

// Flow joins the points with curves that are horizontal at each of them.
func (s *Sheet) Flow(style Style, points ...Point) {
	steps := through(points)
	for i := 1; i < len(points); i++ {
		if from, to := points[i-1], points[i]; from.Y != to.Y {
			x := (from.X + to.X) / 2
			steps[i] = step{'C', []Point{{x, from.Y}, {x, to.Y}, to}}
		}
	}
	s.add(style, steps)
}

// Polygon draws the closed shape with the given corners.
func (s *Sheet) Polygon(style Style, corners ...Point) {
	s.add(style, append(through(corners), step{verb: 'Z'}))
}

// Rect draws a box.
func (s *Sheet) Rect(style Style, b Box) {
	s.Polygon(style, Point{b.Left, b.Top}, Point{b.Right, b.Top}, Point{b.Right, b.Bottom}, Point{b.Left, b.Bottom})
}

// Text adds one line of any text, and returns its box. The line's middle passes
// through at, and the font's Align says where along it at lies.
func (s *Sheet) Text(font Font, text string, at Point) Box {
	l := font.fit(text)
	before, half := l.width*font.Align.share(), font.Height()/2
	box := Box{-before, -half, l.width - before, half}.moved(at)
	if font.Upwards {
		box = Box{-half, before - l.width, half, before}.moved(at)
	}
	if l.text != "" {
		s.include(box)
		s.labels = append(s.labels, Label{l.text, box, font, l})
	}
	return box
}

// Place copies another sheet so that its top left corner is at the given point,
// and returns the box that it takes.
func (s *Sheet) Place(other *Sheet, corner Point) Box {
	by := Point{corner.X - other.bounds.Left, corner.Y - other.bounds.Top}
	s.include(other.bounds.moved(by))
	for _, sh := range other.shapes {
		steps := make([]step, len(sh.steps))
		for i, st := range sh.steps {
			steps[i].verb = st.verb
			for _, p := range st.points {
				steps[i].points = append(steps[i].points, Point{p.X + by.X, p.Y + by.Y})
			}
		}
		s.shapes = append(s.shapes, shape{steps, sh.Style})
	}
	for _, l := range other.labels {
		l.Box = l.Box.moved(by)
		s.labels = append(s.labels, l)
	}
	return other.bounds.moved(by)
}

// baselineDrop is how far a line's baseline lies under its middle, in font sizes.
const baselineDrop = 0.35

// baseline returns the point on the label's baseline that lies a share of the way along it.
func (l Label) baseline(share float64) Point {
	drop, along := baselineDrop*l.Font.Size, share*l.line.width
	if l.Font.Upwards {
		return Point{l.Box.Centre().X + drop, l.Box.Bottom - along}
	}
	return Point{l.Box.Left + along, l.Box.Centre().Y + drop}
}
