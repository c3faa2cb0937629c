package sheet

import (
	"image"
	"image/color"
	"math"
	"slices"

	"git.sr.ht/~sbinet/gg"
	stdfont "golang.org/x/image/font"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Canvas lets gonum draw on the sheet. The two share their origin, but a canvas's y grows upwards.
func (s *Sheet) Canvas(area vg.Rectangle) draw.Canvas {
	start := canvasState{toSheet: gg.Scale(1, -1), color: color.RGBA{A: 0xFF}, width: 1}
	return draw.Canvas{Canvas: &canvas{sheet: s, canvasState: start}, Rectangle: area}
}

// A canvas is a [vg.Canvas].
type canvas struct {
	sheet *Sheet
	canvasState
	pushed []canvasState
}

type canvasState struct {
	toSheet gg.Matrix
	color   color.RGBA
	width   vg.Length
	dashes  []vg.Length
}

func (c *canvas) SetLineWidth(width vg.Length)                { c.width = width }
func (c *canvas) SetLineDash(dashes []vg.Length, _ vg.Length) { c.dashes = dashes }
func (c *canvas) SetColor(to color.Color)                     { c.color = rgba(to) }
func (c *canvas) Rotate(angle float64)                        { c.toSheet = c.toSheet.Rotate(angle) }
func (c *canvas) Scale(x, y float64)                          { c.toSheet = c.toSheet.Scale(x, y) }
func (c *canvas) Translate(by vg.Point) {
	c.toSheet = c.toSheet.Translate(by.X.Points(), by.Y.Points())
}
func (c *canvas) Push()             { c.pushed = append(c.pushed, c.canvasState) }
func (c *canvas) Fill(path vg.Path) { c.sheet.add(Style{Fill: c.color}, c.steps(path)) }

func (c *canvas) Pop() {
	last := len(c.pushed) - 1
	c.canvasState, c.pushed = c.pushed[last], c.pushed[:last]
}

func (c *canvas) Stroke(path vg.Path) {
	if c.width > 0 {
		c.sheet.add(Style{Stroke: c.color, Width: c.width, Dashes: c.dashes}, c.steps(path))
	}
}

// FillString is reached by text in gonum's own styles, which it sets in the sheet's font.
func (c *canvas) FillString(face font.Face, start vg.Point, txt string) {
	start.Y += baselineDrop * face.Font.Size
	handler{math.MaxInt32}.Draw(c, txt, text.Style{Color: c.color, Font: face.Font, YAlign: text.YCenter}, start)
}

// DrawImage draws a rectangle for each pixel, of at most 128 by 128 that are evenly spread.
func (c *canvas) DrawImage(area vg.Rectangle, picture image.Image) {
	const most = 128
	pixels := picture.Bounds()
	tiles := draw.Tiles{Cols: min(most, pixels.Dx()), Rows: min(most, pixels.Dy())}
	for x := range tiles.Cols {
		for y := range tiles.Rows {
			pixel := picture.At(pixels.Min.X+x*pixels.Dx()/tiles.Cols, pixels.Min.Y+y*pixels.Dy()/tiles.Rows)
			c.sheet.add(Style{Fill: rgba(pixel)}, c.steps(tiles.At(draw.Canvas{Rectangle: area}, x, y).Path()))
		}
	}
}

// rgba takes nil for black, as gonum does.
func rgba(c color.Color) color.RGBA {
	if c == nil {
		c = color.Black
	}
	return color.RGBAModel.Convert(c).(color.RGBA)
}

func (c *canvas) place(p vg.Point) Point {
	x, y := c.toSheet.TransformPoint(p.X.Points(), p.Y.Points())
	return Point{x, y}
}

// steps turns a path into lines and cubics on the sheet.
func (c *canvas) steps(path vg.Path) (steps []step) {
	var pen vg.Point
	add := func(verb byte, points ...vg.Point) {
		next := step{verb: verb}
		if len(steps) == 0 {
			next.verb = 'M'
		}
		for _, pen = range points {
			next.points = append(next.points, c.place(pen))
		}
		steps = append(steps, next)
	}
	for _, part := range path {
		switch {
		case part.Type == vg.MoveComp:
			add('M', part.Pos)
		case part.Type == vg.LineComp:
			add('L', part.Pos)
		case part.Type == vg.CloseComp && len(steps) > 0:
			add('Z')
		case part.Type == vg.CurveComp && len(part.Control) == 1:
			pull := part.Control[0].Scale(2)
			add('C', pen.Add(pull).Scale(1.0/3), part.Pos.Add(pull).Scale(1.0/3), part.Pos)
		case part.Type == vg.CurveComp:
			add('C', part.Control[0], part.Control[1], part.Pos)
		case part.Type == vg.ArcComp: // in four cubics
			radius := func(angle float64) vg.Point {
				return vg.Point{X: vg.Length(math.Cos(angle)), Y: vg.Length(math.Sin(angle))}.Scale(part.Radius)
			}
			sweep := part.Angle / 4
			handle := func(angle float64) vg.Point {
				return radius(angle + math.Pi/2).Scale(vg.Length(math.Tan(sweep/4) * 4 / 3))
			}
			add('L', part.Pos.Add(radius(part.Start)))
			for i := range 4 {
				from := part.Start + sweep*float64(i)
				end := part.Pos.Add(radius(from + sweep))
				add('C', pen.Add(handle(from)), end.Sub(handle(from+sweep)), end)
			}
		}
	}
	if slices.ContainsFunc(steps, func(s step) bool { return slices.ContainsFunc(s.points, Point.isNotFinite) }) {
		return nil
	}
	return steps
}

func (p Point) isNotFinite() bool { return math.IsNaN(p.X+p.Y) || math.IsInf(p.X+p.Y, 0) }

// Style returns the font as gonum's text style, centred on its point's height.
func (f Font) Style() text.Style {
	style := text.Style{Color: f.Color, Font: font.From(plainFace().Font, vg.Length(f.Size)), Handler: handler{f.Limit}}
	style.XAlign, style.YAlign = text.XAlignment(-f.Align.share()), text.YCenter
	if f.Bold {
		style.Font.Weight = stdfont.WeightBold
	}
	if f.Upwards {
		style.Rotation = math.Pi / 2
	}
	return style
}

// A handler is a [text.Handler] that sets text as [Sheet.Text] does: on one line, in any script, and within a limit.
type handler struct{ limit float64 }

func (h handler) font(f font.Font) Font {
	return Font{Size: f.Size.Points(), Bold: f.Weight >= stdfont.WeightSemiBold, Limit: h.limit}
}

func (handler) Cache() *font.Cache        { return font.DefaultCache }
func (handler) Lines(txt string) []string { return []string{txt} }

func (h handler) Extents(f font.Font) font.Extents {
	height := vg.Length(h.font(f).Height())
	return font.Extents{Ascent: height, Height: height}
}

func (h handler) Box(txt string, f font.Font) (width, height, depth vg.Length) {
	return vg.Length(h.font(f).Width(txt)), vg.Length(h.font(f).Height()), 0
}

// Draw adds a label to a sheet. Slanted text, and text on any other canvas, becomes outlines.
func (h handler) Draw(c vg.Canvas, txt string, style text.Style, at vg.Point) {
	f := h.font(style.Font).In(rgba(style.Color)).Aligned(Align(math.Round(-2 * float64(style.XAlign))))
	c.Push()
	defer c.Pop()
	c.Translate(at)
	c.Rotate(style.Rotation)
	c.Translate(vg.Point{Y: vg.Length((float64(style.YAlign) + 0.5) * f.Height())})
	if own, ok := unwrap(c).(*canvas); ok {
		right, down := own.toSheet.TransformVector(1, 0)
		f.Upwards = math.Hypot(right, down+1) < 1e-6
		if f.Upwards || math.Hypot(right-1, down) < 1e-6 {
			own.sheet.Text(f, txt, own.place(vg.Point{}))
			return
		}
	}
	l := f.fit(txt)
	c.Translate(vg.Point{X: vg.Length(float64(style.XAlign) * l.width), Y: -baselineDrop * style.Font.Size})
	c.SetColor(f.Color)
	fillOutline(c, shapeText(l.text, f.Bold).outline, f.Size)
}

// unwrap returns the canvas that gonum has wrapped.
func unwrap(c vg.Canvas) vg.Canvas {
	switch wrapper := c.(type) {
	case draw.Canvas:
		return unwrap(wrapper.Canvas)
	case *draw.Canvas:
		return unwrap(wrapper.Canvas)
	}
	return c
}
