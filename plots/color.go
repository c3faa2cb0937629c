package plots

import (
	"hash/fnv"
	"image/color"
	"math"
	"slices"
	"strings"
)

// The palette is Okabe and Ito's, with a deeper yellow that shows on white, and
// two more colours chosen to stay apart from theirs for colour-blind readers.
var (
	blue      = rgb(0x0072B2)
	orange    = rgb(0xE69F00)
	green     = rgb(0x009E73)
	pink      = rgb(0xCC79A7)
	sky       = rgb(0x56B4E9)
	vermilion = rgb(0xD55E00)
	yellow    = rgb(0xE6D84A)
	wine      = rgb(0x882255)
	violet    = rgb(0x6A3DE8)

	palette = []color.RGBA{blue, orange, green, pink, sky, vermilion, yellow, wine, violet}
)

// Colours that stand for no tag or model.
var (
	white = rgb(0xFFFFFF)
	faint = rgb(0xE4E4E4)
	grey  = rgb(0x999999)
	muted = rgb(0x595959)
	ink   = rgb(0x1A1A1A)
)

// Color returns the colour of a tag or a model. It depends on the name alone,
// whatever its letter case, so it is the same wherever the name is shown. "O"
// is grey. The palette has nine colours, so two names may share one.
func Color(name string) color.RGBA {
	name = strings.ToLower(name)
	switch name { // names that often meet are kept apart
	case "o", "fg-other":
		return grey
	case "hier", "per", "person", "name":
		return blue
	case "concat", "org", "organisation", "organization", "hospital":
		return orange
	case "indep", "loc", "location", "address":
		return green
	case "mtl", "misc", "last name":
		return pink
	case "hier+", "first name":
		return sky
	case "maxent", "age", "age>90":
		return vermilion
	case "date":
		return yellow
	case "street":
		return wine
	case "city":
		return violet
	}
	// Models that differ only in the kind that they are named for, as in mtl-2, never share one.
	kinds := []string{"hier", "concat", "indep", "mtl", "maxent"}
	offset := slices.IndexFunc(kinds, func(kind string) bool { return strings.Contains(name, kind) })
	if offset >= 0 {
		name = strings.Replace(name, kinds[offset], "", 1)
	}
	hash := fnv.New32a()
	hash.Write([]byte(name))
	return palette[(int(hash.Sum32()%uint32(len(palette)))+max(0, offset))%len(palette)]
}

func rgb(hex uint32) color.RGBA {
	return color.RGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 0xFF}
}

// blend returns the colour that lies a share of the way from a to b.
func blend(a, b color.RGBA, share float64) color.RGBA {
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + (float64(b)-float64(a))*share + 0.5) }
	return color.RGBA{mix(a.R, b.R), mix(a.G, b.G), mix(a.B, b.B), 0xFF}
}

// legibleOn returns white or black, whichever reads better on the background.
func legibleOn(background color.RGBA) color.RGBA {
	if contrast(white, background) > contrast(ink, background) {
		return white
	}
	return ink
}

// contrast is WCAG's ratio of two colours' luminances, from 1 to 21.
func contrast(a, b color.RGBA) float64 {
	luminance := func(c color.RGBA) float64 { return 0.05 + 0.2126*linear(c.R) + 0.7152*linear(c.G) + 0.0722*linear(c.B) }
	return max(luminance(a)/luminance(b), luminance(b)/luminance(a))
}

// linear undoes sRGB's gamma.
func linear(channel uint8) float64 {
	x := float64(channel) / 255
	if x <= 0.04045 {
		return x / 12.92
	}
	return math.Pow((x+0.055)/1.055, 2.4)
}
