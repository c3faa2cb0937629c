package sheet

import (
	"cmp"
	"fmt"
	"image/color"
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"golang.org/x/text/encoding/charmap"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// Align says which part of a label lies at its given point.
type Align int

// The alignments.
const (
	Start Align = iota
	Middle
	End
)

func (a Align) share() float64 { return float64(a) / 2 }

// A Font says how a label is set.
type Font struct {
	Size    float64
	Bold    bool
	Color   color.RGBA
	Align   Align
	Upwards bool    // turned to read from bottom to top
	Limit   float64 // a wider label loses its middle; 0 means 210
}

// Aligned returns the font with another alignment.
func (f Font) Aligned(a Align) Font { f.Align = a; return f }

// In returns the font in another colour.
func (f Font) In(c color.RGBA) Font { f.Color = c; return f }

// Within returns the font with another limit.
func (f Font) Within(limit float64) Font { f.Limit = limit; return f }

// Turned returns the font reading upwards.
func (f Font) Turned() Font { f.Upwards = true; return f }

// Height returns the height of a label's box.
func (f Font) Height() float64 { return 1.15 * f.Size }

// Width returns the width of the widest of the texts, as they would be shown.
func (f Font) Width(texts ...string) float64 {
	widest := 0.0
	for _, text := range texts {
		widest = max(widest, f.fit(text).width)
	}
	return widest
}

// Fit returns the text as it would be shown, and whether it had to be shortened.
func (f Font) Fit(text string) (shown string, shortened bool) {
	l := f.fit(text)
	return l.text, l.shortened
}

// A line is a text that has been measured.
type line struct {
	text      string
	width     float64
	shortened bool
	shaped    *shaped // nil if the text is plain
}

// fit measures text, and cuts out as little of its middle as keeps it within
// the limit. The middle goes because related tags often differ only at one end.
func (f Font) fit(text string) *line {
	const mostBytes = 2000 // more than fits any limit, and quick to measure
	limit := cmp.Or(f.Limit, 210)
	if len(text) > mostBytes {
		text = strings.ToValidUTF8(text[:mostBytes/2]+"…"+text[len(text)-mostBytes/2:], "")
	} else if whole := f.measure(printable(text)); whole.width <= limit {
		return whole
	}
	var letters []string
	for g := uniseg.NewGraphemes(printable(text)); g.Next(); {
		letters = append(letters, g.Str())
	}
	keeping := func(n int) *line {
		return f.measure(strings.Join(letters[:n-n/2], "") + "…" + strings.Join(letters[len(letters)-n/2:], ""))
	}
	short := keeping(sort.Search(min(len(letters), int(limit)), func(n int) bool { return keeping(n+1).width > limit }))
	short.shortened = true
	return short
}

func (f Font) measure(text string) *line {
	if !f.plain(text) {
		s := shapeText(text, f.Bold)
		return &line{text: text, width: s.width * f.Size, shaped: s}
	}
	face, width := plainFace(), vg.Length(0)
	for _, r := range text { // letter by letter, since PDF does not kern
		width += face.Width(string(r))
	}
	return &line{text: text, width: width.Points() * f.Size / faceSize}
}

// plain reports whether vgpdf can set the text. It knows only Windows-1252, and
// only one font: given two, it embeds the same file for both.
func (f Font) plain(text string) bool {
	return !f.Bold && !strings.ContainsFunc(text, func(r rune) bool {
		_, encoded := charmap.Windows1252.EncodeRune(r)
		return !encoded || unicode.Is(unicode.Cf, r)
	})
}

// faceSize is the one size at which the plain face is loaded; labels scale it.
const faceSize = 10

func plainFace() font.Face {
	return font.DefaultCache.Lookup(font.Font{Typeface: plot.DefaultFont.Typeface, Variant: "Sans"}, faceSize)
}

// printable spells out what XML cannot hold or a reader cannot see: invalid
// bytes, control characters, and marks that reorder the text around them.
func printable(text string) string {
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, text[0])
		case unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control, unicode.Noncharacter_Code_Point):
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			b.WriteRune(r)
		}
		text = text[size:]
	}
	return b.String()
}
