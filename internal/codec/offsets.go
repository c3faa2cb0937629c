package codec

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/text"
)

// A standoff is an entity that a file gives by its offsets.
type standoff struct {
	fragments [][2]int // {start, end}; more than one if it is discontinuous
	label     string
	text      string // what the file says that it covers, or empty
	line      int
	listed    bool // its fragments are runs of token indices, so their ends are beyond doubt
	loosely   bool // text may be another name for what it covers
}

// fragment parses two offsets that a pattern has matched as digits.
func fragment(from, to string) [2]int {
	start, _ := strconv.Atoi(from)
	end, _ := strconv.Atoi(to)
	return [2]int{start, end}
}

// A unit is what offsets count.
type unit struct {
	name, phrase string
	size         func(rune) int
}

var (
	codePoints = &unit{"codepoints", "code points", func(rune) int { return 1 }}
	utf16Units = &unit{"utf16", "UTF-16 units", utf16.RuneLen}
	utf8Bytes  = &unit{"bytes", "bytes", utf8.RuneLen}
	units      = []*unit{codePoints, utf16Units, utf8Bytes}
)

// unitNamed returns nil if there is none.
func unitNamed(name string) *unit {
	if i := slices.IndexFunc(units, func(u *unit) bool { return u.name == name }); i >= 0 {
		return units[i]
	}
	return nil
}

// A counting is a way in which a tool may have counted its offsets.
type counting struct {
	*unit
	newline int // the length of a line end, or 0 to count it as it stands
	skipBOM bool
	past    int // 1 if an end is the last character, and not the one after it
}

// countings lists the ways to count that a text leaves open, starting with the usual one.
func (in *Source) countings(a *annotation) []counting {
	open := units
	if given := cmp.Or(a.unit, unitNamed(in.Options.Offsets)); given != nil {
		open = []*unit{given}
	}
	if !slices.ContainsFunc(a.entities, func(e standoff) bool { return e.text != "" }) {
		return []counting{{unit: open[0]}} // only the words can tell another to be right; see byWords
	}
	var all []counting
	for _, u := range open {
		for newline := range 3 {
			all = append(all, counting{u, newline, false, 0}, counting{u, newline, true, 0})
		}
	}
	if a.mayIncludeEnds {
		all = append(all, counting{unit: open[0], past: 1})
	}
	return all
}

func (c counting) String() string {
	how := "in " + c.phrase + []string{"", " with CRLF as one character", " with a line end as two characters"}[c.newline]
	if c.skipBOM {
		how += " without the byte order mark"
	}
	return how + strings.Repeat(" with the end included", c.past)
}

// byteOffsets maps offsets, which it sorts, to bytes of a text. Those that do not fit are left out.
func (c counting) byteOffsets(whole string, offsets []int) map[int]int {
	slices.Sort(offsets)
	bytes := make(map[int]int, len(offsets))
	at, counted := 0, 0
	if c.skipBOM {
		at = len(whole) - len(text.TrimBOM(whole))
	}
	for _, offset := range offsets {
		for counted < offset && at < len(whole) {
			r, size := utf8.DecodeRuneInString(whole[at:])
			switch {
			case c.newline > 0 && strings.HasPrefix(whole[at:], "\r\n"):
				at, counted = at+2, counted+c.newline
			case c.newline > 0 && r == '\n':
				at, counted = at+1, counted+c.newline
			default:
				at, counted = at+size, counted+c.size(r)
			}
		}
		if counted == offset {
			bytes[offset] = at
		}
	}
	return bytes
}

// place returns the entities with their offsets in bytes, having checked them against what they are
// said to cover. It takes the first way of counting under which all of them fit.
func (in *Source) place(a *annotation) ([]standoff, counting, error) {
	if c, placed := in.byWords(a); placed != nil {
		in.note(in.Line, "documents whose offsets only fit the words when counted "+c.String())
		return placed, c, nil
	}
	var best error
	furthest := -1
	for i, c := range in.countings(a) {
		placed, err := in.placeBy(c, a)
		if err == nil && i > 0 {
			in.note(in.Line, "documents whose offsets were counted "+c.String())
		}
		if err == nil {
			return placed, c, nil
		}
		if len(placed) > furthest {
			best, furthest = err, len(placed)
		}
	}
	if wrong := a.entities[furthest]; wrong.loosely {
		in.notef(wrong.line, "documents with an entity whose name or value is not the text at its offsets (see %s)", message.Offsets)
		for i := range a.entities {
			if e := &a.entities[i]; e.loosely {
				e.text, e.loosely = "", false
			}
		}
		return in.place(a)
	}
	return nil, counting{}, best
}

// placeBy places the entities up to the first that does not fit.
func (in *Source) placeBy(c counting, a *annotation) ([]standoff, error) {
	var offsets []int
	for _, e := range a.entities {
		for _, f := range e.fragments {
			offsets = append(offsets, f[0], f[1]+c.past)
		}
	}
	bytes := c.byteOffsets(a.text, offsets)
	placed := make([]standoff, 0, len(a.entities))
	for _, given := range a.entities {
		e := given
		e.fragments = nil
		var parts []string
		for _, f := range given.fragments {
			start, hasStart := bytes[f[0]]
			end, hasEnd := bytes[f[1]+c.past]
			if !hasStart || !hasEnd || start > end {
				return placed, in.ErrorAt(e.line, "the span %d..%d, %s, does not fit a text of %d %s", f[0], f[1], quote(cmp.Or(e.text, e.label)),
					c.count(a.text), c.phrase).Advise("if offsets count UTF-16 units or bytes, say so with %s", message.Offsets)
			}
			e.fragments, parts = append(e.fragments, [2]int{start, end}), append(parts, a.text[start:end])
		}
		if found := strings.Join(parts, " "); e.text != "" && !repeats(e.text, found) && !repeatsGapped(e, a.text, found) {
			return placed, in.ErrorAt(e.line, "the span %d..%d is said to be %s, but the text there is %s",
				given.fragments[0][0], given.fragments[len(parts)-1][1], quote(e.text), quote(found))
		}
		placed = append(placed, e)
	}
	return placed, nil
}

func (u *unit) count(text string) (n int) {
	for _, r := range text {
		n += u.size(r)
	}
	return n
}

// respelled undoes what tools do to an entity's text when they repeat it: Label Studio escapes
// line breaks, i2b2 2014 spells out the ampersand, and the NCBI disease corpus drops quotation marks.
var respelled = strings.NewReplacer(`\n`, " ", `\r`, " ", `\t`, " ", "&amp;", "and", "&", "and", `"`, " ")

// visible returns a text without white space, in lower case and with its accents composed.
func visible(text string) string {
	return norm.NFC.String(strings.ToLower(strings.Join(strings.FieldsFunc(respelled.Replace(text), blank), "")))
}

// repeats reports whether what a file says that an entity covers is the text that was found there.
func repeats(said, found string) bool {
	return said == found || visible(said) == visible(found)
}

var gapMarks = strings.NewReplacer("[...]", "", "[…]", "", "...", "", "…", "")

// repeatsGapped is repeats for a placed entity whose text marks its gaps, as in "left ... lung", or fills them.
func repeatsGapped(e standoff, whole, found string) bool {
	start, end := e.fragments[0][0], e.fragments[len(e.fragments)-1][1]
	return len(e.fragments) > 1 && (repeats(gapMarks.Replace(e.text), found) || start < end && repeats(e.text, whole[start:end]))
}

// byWords places entities that do not repeat their text, if they miss the words in the usual count and all fit them in one other.
// It also takes the unit that another of the file's documents has shown, if that fits. Otherwise it returns nil.
func (in *Source) byWords(a *annotation) (counting, []standoff) {
	if a.unit != nil || a.tokens != nil || len(a.entities) == 0 ||
		slices.ContainsFunc(a.entities, func(e standoff) bool { return e.text != "" }) {
		return counting{}, nil
	}
	usual := counting{unit: cmp.Or(unitNamed(in.Options.Offsets), codePoints)}
	var others []counting
	if in.Options.Offsets == "" && utf8.RuneCountInString(a.text) < len(a.text) {
		others = []counting{{unit: cmp.Or(in.unit, utf16Units)}, {unit: utf8Bytes}}
	}
	if strings.Contains(a.text, "\n") {
		others = append(others, counting{unit: usual.unit, newline: 2 - one(strings.Contains(a.text, "\r\n"))})
	}
	if others == nil {
		return counting{}, nil
	}
	now, errNow := in.placeBy(usual, a)
	wrong := misfits(a.text, now) + 2*one(errNow != nil)
	for _, c := range others {
		// One edge in a word is too common to show that line ends or bytes were counted.
		if c.unit != in.unit && wrong < 2-one(c.unit == utf16Units && c.newline == 0) {
			continue
		}
		if placed, err := in.placeBy(c, a); err == nil && misfits(a.text, placed) == 0 && !samePlaces(placed, now) {
			if c.newline == 0 {
				in.unit = c.unit
			}
			return c, placed
		}
	}
	return counting{}, nil
}

func samePlaces(a, b []standoff) bool {
	return slices.EqualFunc(a, b, func(x, y standoff) bool { return slices.Equal(x.fragments, y.fragments) })
}

// warnOfUnit warns if entities that do not repeat their text would fit its words at least as well in another unit.
func (in *Source) warnOfUnit(a *annotation, c counting, placed []standoff) {
	if a.unit != nil || c != (counting{unit: codePoints}) || in.Options.Offsets != "" || utf8.RuneCountInString(a.text) == len(a.text) ||
		!slices.ContainsFunc(placed, func(e standoff) bool { return e.text == "" }) {
		return
	}
	now := misfits(a.text, placed)
	for _, u := range []*unit{utf16Units, utf8Bytes} {
		other, err := in.placeBy(counting{unit: u}, a)
		if err != nil || samePlaces(other, placed) {
			continue
		}
		// Browsers count UTF-16 units, so that is likely enough to mention on a tie.
		if then := misfits(a.text, other); then < now || then == now && u == utf16Units && a.tokens == nil {
			in.notef(in.Line, "documents read in code points whose offsets may count %s (if so, add %s %s)", u.phrase, message.Offsets, u.name)
			return
		}
	}
}

// misfits counts the edges of placed entities that split a word, or that take in white space.
func misfits(text string, placed []standoff) (n int) {
	for _, e := range placed {
		for _, f := range e.fragments {
			covered := text[f[0]:f[1]]
			for _, wrong := range []bool{splitsWord(text, f[0]), splitsWord(text, f[1]), covered != strings.TrimFunc(covered, blank)} {
				if wrong {
					n++
				}
			}
		}
	}
	return n
}

func splitsWord(s string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(s[:at])
	after, _ := utf8.DecodeRuneInString(s[at:])
	letter := func(r rune) bool { return (unicode.IsDigit(r) || unicode.IsLetter(r)) && !text.IsUnspaced(r) }
	return letter(before) && letter(after) || unicode.IsLetter(before) && unicode.IsMark(after)
}
