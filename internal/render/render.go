// Package render draws a page.Page as text for a terminal, a pipe or a log.
// Whatever a page's strings hold, the only escape codes in the output are its own.
package render

import (
	"fmt"
	"image/color"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
	"golang.org/x/term"

	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/plots"
	"github.com/tagloom/tagloom/plots/page"
)

// A canvas describes the output: its width, and whether it has colour.
type canvas struct {
	styles  *lipgloss.Renderer
	colored bool
	width   int // 0 for no limit
}

func newCanvas(w io.Writer) canvas {
	c := canvas{styles: lipgloss.NewRenderer(w)}
	c.styles.SetColorProfile(termenv.Ascii)
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		c.width = Width(f)
		c.styles.SetColorProfile(termenv.NewOutput(f, termenv.WithTTY(true)).EnvColorProfile())
		c.colored = c.styles.ColorProfile() != termenv.Ascii
	}
	return c
}

// Width returns the number of columns of a terminal, or 80 if it does not say.
func Width(terminal *os.File) int {
	if width, _, err := term.GetSize(int(terminal.Fd())); err == nil && width > 0 {
		return max(width, 20)
	}
	return 80
}

// Page writes a page. If w is a terminal, it fits its width, and has colour unless NO_COLOR is set.
func Page(w io.Writer, shown page.Page) error {
	_, err := io.WriteString(w, newCanvas(w).page(shown.Spelt(message.GoName)))
	return err
}

func (c canvas) page(shown page.Page) string {
	var out strings.Builder
	var before page.Block
	for _, block := range Flatten(shown) {
		text := c.block(block)
		if text == "" {
			continue
		}
		if before != nil && needsGap(before, block) {
			out.WriteByte('\n')
		}
		for line := range strings.SplitSeq(text, "\n") {
			out.WriteString(strings.TrimRight(line, " ") + "\n")
		}
		before = block
	}
	return out.String()
}

// Flatten replaces each picture of a page with what a terminal shows instead.
func Flatten(shown page.Page) (flat page.Page) {
	for _, block := range shown {
		if picture, ok := block.(page.Picture); ok {
			flat = append(flat, Flatten(picture.Instead)...)
		} else {
			flat = append(flat, block)
		}
	}
	return flat
}

// needsGap reports whether an empty line goes between two blocks.
func needsGap(before, after page.Block) bool {
	prose := func(b page.Block) bool {
		switch b.(type) {
		case page.Line, page.Note, page.Warning:
			return true
		}
		return false
	}
	_, titled := before.(page.Title)
	return !titled && (!prose(before) || !prose(after))
}

func (c canvas) block(block page.Block) string {
	switch b := block.(type) {
	case page.Title:
		return c.paragraph(page.Line{{Text: string(b), Style: page.Strong}})
	case page.Note:
		return c.paragraph(page.Line{{Text: string(b), Style: page.Faint}})
	case page.Warning:
		return c.paragraph(page.Line{{Text: "warning: ", Style: page.Strong}, {Text: string(b)}})
	case page.Line:
		if len(b) == 1 && b[0].Style == page.Code {
			return c.line(b) // a command must stay on one line, to be copied
		}
		return c.paragraph(b)
	case page.Table:
		return c.table(b)
	case page.Heat:
		return c.heat(b)
	case page.Bars:
		return c.bars(b)
	case page.Tree:
		return c.tree(b)
	}
	return ""
}

func (c canvas) paragraph(line page.Line) string { return wrap(c.line(line), c.width) }

func wrap(text string, width int) string {
	if width == 0 {
		return text
	}
	// Wrap breaks at any hyphen, so the two hyphens of a flag are replaced with noncharacters meanwhile.
	const unbreakable = "\ufdd0"
	text = ansi.Wrap(strings.ReplaceAll(text, "--", unbreakable+unbreakable), width, "")
	return ansi.Hardwrap(strings.ReplaceAll(text, unbreakable, "-"), width, true) // Wrap alone may overshoot at a hyphen
}

func (c canvas) line(line page.Line) string {
	var out strings.Builder
	for _, run := range line {
		text, style := Safe(run.Text), c.styles.NewStyle()
		label := strings.TrimSpace(Safe(run.Tag) + " " + Safe(run.Detail))
		switch {
		case run.Style == page.Entity && !c.colored:
			text = "[" + c.entityText(run) + " | " + label + "]"
		case run.Style == page.Entity:
			out.WriteString(c.entityText(run))
			text, style = " "+label+" ", c.shaded(blend(plots.Color(run.Tag), color.RGBA{255, 255, 255, 255}, 0.6))
		case run.Style == page.Faint:
			style = style.Faint(true)
		case run.Style == page.Strong:
			style = style.Bold(true)
		case run.Style == page.Code:
			style = style.Foreground(lipgloss.ANSIColor(6))
		case run.Tag != "":
			style = style.Foreground(terminalColor(plots.Color(run.Tag)))
		}
		out.WriteString(c.paint(style, text))
	}
	return out.String()
}

// entityText returns the words of an entity in its colour, and any entities inside it in theirs.
// Colour cannot show where one ends that holds others, so that one has brackets too.
func (c canvas) entityText(run page.Run) string {
	paint := func(text string) string { return c.paint(c.shaded(plots.Color(run.Tag)).Bold(true), Safe(text)) }
	if run.Parts == nil {
		return paint(run.Text)
	}
	var out strings.Builder
	for _, part := range run.Parts {
		if part.Style == page.Entity {
			out.WriteString(c.line(page.Line{part}))
		} else {
			out.WriteString(paint(part.Text))
		}
	}
	if c.colored {
		return paint("[") + out.String() + paint("]")
	}
	return out.String()
}

// paint styles each word by itself, so that a style never runs on past a wrapped line.
func (c canvas) paint(style lipgloss.Style, text string) string {
	if !c.colored {
		return text
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		for word := range strings.SplitAfterSeq(strings.TrimSuffix(line, "\n"), " ") {
			if word != "" {
				out.WriteString(style.Render(word))
			}
		}
		if strings.HasSuffix(line, "\n") {
			out.WriteByte('\n')
		}
	}
	return out.String()
}

// shaded is a background with text that can be read on it.
func (c canvas) shaded(background color.RGBA) lipgloss.Style {
	ink := color.RGBA{}
	if 299*int(background.R)+587*int(background.G)+114*int(background.B) < 125_000 {
		ink = color.RGBA{255, 255, 255, 255}
	}
	return c.styles.NewStyle().Background(terminalColor(background)).Foreground(terminalColor(ink))
}

func terminalColor(c color.RGBA) lipgloss.Color {
	return lipgloss.Color(fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B))
}

func blend(from, to color.RGBA, share float64) color.RGBA {
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + share*(float64(b)-float64(a))) }
	return color.RGBA{mix(from.R, to.R), mix(from.G, to.G), mix(from.B, to.B), 255}
}
