package page

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tagloom/tagloom/internal/message"
)

// oneLine makes text safe for a file of lines. White space becomes spaces, and
// other control characters, and those that reverse the text around them, U+FFFD.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// markdownSyntax is what could start markup, a link, an entity or mathematics in the middle of a line.
var markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$#@]|://|(?i:www)\\.")

func markdownText(text string) string {
	return markdownSyntax.ReplaceAllStringFunc(oneLine(text), func(match string) string {
		return match[:len(match)-1] + `\` + match[len(match)-1:]
	})
}

func markdownLine(line Line) (text string) {
	for _, run := range line {
		if run.Style == Strong && strings.TrimSpace(run.Text) != "" {
			text += "**" + strings.TrimSpace(markdownText(run.Text)) + "**"
		} else {
			text += markdownText(run.Text)
		}
	}
	return text
}

// markdown returns a page of text and tables as GitHub's Markdown.
func (p Page) markdown(title string) string {
	blocks := []string{"# " + markdownText(title)}
	for _, block := range p.Spelt(message.GoName) {
		switch b := block.(type) {
		case Title:
			blocks = append(blocks, "## "+markdownText(string(b)))
		case Note:
			blocks = append(blocks, markdownText(string(b)))
		case Warning:
			blocks = append(blocks, "> Warning: "+markdownText(string(b)))
		case Line:
			blocks = append(blocks, markdownLine(b))
		case Table:
			blocks = append(blocks, markdownTable(b))
		}
	}
	return strings.Join(blocks, "\n\n") + "\n"
}

func markdownTable(t Table) string {
	rows, rule := t.texts(markdownLine), "|"
	for column := range rows[0] {
		if t.numeric(column) {
			rule += "--:|"
		} else {
			rule += "---|"
		}
	}
	var lines []string
	for _, cells := range rows {
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
	}
	return strings.Join(slices.Insert(lines, 1, rule), "\n")
}
