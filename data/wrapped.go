package data

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tagloom/tagloom/internal/text"
)

// A line is one line of a text, as the rules on wrapping see it.
type line struct {
	start int    // of its first visible character, in bytes of the text
	text  string // without the white space at its ends
	width int    // in characters, with its indent
}

func linesOf(text string) (lines []line) {
	at := 0
	for whole := range strings.Lines(text) {
		indented := strings.TrimRightFunc(whole, blank)
		visible := strings.TrimLeftFunc(indented, blank)
		lines = append(lines, line{at + len(indented) - len(visible), visible, utf8.RuneCountInString(indented)})
		at += len(whole)
	}
	return lines
}

var (
	// listItem is a bullet, a number or a letter before an item, a heading of Markdown, or a row of a drawn table.
	listItem = regexp.MustCompile(`^(?:[-*•·–#|]+|\(?(?:\d{1,2}|\pL)\)|\d{1,2}\.)\s`)
	// formLabel is a few words and a colon.
	formLabel = regexp.MustCompile(`^\pL[\pL\pM./'-]*(?: [\pL\pM./'-]+){0,3} ?:(?:\s|$)`)
	// These hold the words that no line of a form or a list ends in.
	leadsOver  = text.Set(`a an the and or of to by with from for at de del la el los las y con por der die das und von et le du`)
	beforeName = text.Set(`Dr DR dr Mr mr Mrs MRS mrs Ms Prof PROF prof Dra DRA dra Sr Sra`)
)

// wrappedLines returns the start of each line that only goes on with the line before it, because that one was full.
//
// A line is full if the next line's first word would have made it wider than the lines near it. Full lines count
// as wrapped where they lead to the end of a sentence or of a paragraph. In a list, some line happens to be full too,
// but the lines after it just stop.
func wrappedLines(text string) map[int]bool {
	if !strings.ContainsAny(strings.TrimSpace(text), "\r\n") {
		return nil
	}
	if !strings.Contains(text, "\n") { // as on the old Macintosh
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	lines, wrapped := linesOf(text), map[int]bool{}
	for first := 0; first < len(lines); first++ {
		last := first
		for mayGoOn(lines, last) && isFull(lines, last) {
			last++
		}
		for i := first; i < last && (i > first || isParagraph(lines, first, last)); i++ {
			wrapped[lines[i+1].start] = true
		}
		for i := first; i <= last; i++ {
			if mayGoOn(lines, i) && breaksOff(lines[i], lines[i+1]) {
				wrapped[lines[i+1].start] = true
			}
		}
		first = last
	}
	return wrapped
}

// mayGoOn reports whether line i and the next can be one: neither is blank or a row of a table, and the next starts no item.
func mayGoOn(lines []line, i int) bool {
	if i+1 == len(lines) {
		return false
	}
	this, next := lines[i].text, lines[i+1].text
	if this == "" || next == "" || strings.ContainsAny(this, "\t\v\f\r") || strings.Contains(next, "\t") {
		return false
	}
	// Wrapped prose may have a colon early in a line too, but then that line starts in lower case and this one has capitals.
	isLabel := strings.Contains(next, ":") && formLabel.MatchString(next) && !goesOnInLowerCase(lines[i], lines[i+1])
	return !isLabel && !listItem.MatchString(next)
}

func isFull(lines []line, i int) bool {
	const near, narrowest, widest, slack = 6, 20, 132, 0.92 // the slack is for letters of unequal width
	width := lines[i].width
	for _, l := range lines[max(0, i-near):min(len(lines), i+near+1)] {
		if l.width > width && l.width <= widest && strings.Contains(l.text, " ") { // a long address could not be wrapped
			width = l.width
		}
	}
	word, _, _ := strings.Cut(lines[i+1].text, " ")
	if width < narrowest || width > widest || lines[i+1].width > widest {
		return false
	}
	return float64(lines[i].width+1+utf8.RuneCountInString(word)) > slack*float64(width)
}

// isParagraph reports whether some full lines and the last, which follows them, read as prose and not as a list.
func isParagraph(lines []line, first, last int) bool {
	const usualWidth, fewestWords = 40, 4
	open, lower, mixed := 0, 0, false // the lines that end no sentence; those that follow one and start in lower case
	for i := first; i < last; i++ {
		if !endsInStop(lines[i].text) {
			open++
			if !unicode.IsUpper(firstRune(lines[i+1].text)) {
				lower++
			}
		}
		mixed = mixed || strings.ContainsFunc(lines[i].text, unicode.IsLower)
	}
	switch {
	case open == 0 && !strings.ContainsFunc(lines[first].text, unicode.IsUpper): // a sentence on each line, with no capital to end it
		return false
	case open >= 3 && lower == 0 && mixed:
		return false
	case lines[first].width < usualWidth:
		return endsInStop(lines[last].text) && strings.Count(lines[first].text, " ") >= fewestWords-1
	}
	return endsInStop(lines[last].text) || !mayGoOn(lines, last)
}

func endsInStop(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, `"'”’»)]`))
	return unicode.Is(unicode.Sentence_Terminal, last)
}

// breaksOff reports whether a line of any width plainly stops in the middle of a sentence.
func breaksOff(this, next line) bool {
	const fewestWords, longestGreeting = 3, 5
	words, word := 1+strings.Count(this.text, " "), this.text[strings.LastIndexByte(this.text, ' ')+1:]
	switch {
	case words < fewestWords:
		return false
	case strings.HasSuffix(word, ","):
		return words > longestGreeting
	case leadsOver[word], beforeName[strings.TrimSuffix(word, ".")]:
		return true
	}
	return !endsInStop(word) && !strings.HasSuffix(word, ":") && goesOnInLowerCase(this, next) && unicode.IsUpper(firstRune(this.text))
}

func goesOnInLowerCase(this, next line) bool {
	return unicode.IsLower(firstRune(next.text)) && !endsInStop(this.text) && strings.ContainsFunc(this.text, unicode.IsUpper)
}
