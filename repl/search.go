package repl

import (
	"slices"
	"strings"

	"github.com/c-bata/go-prompt"

	"github.com/tagloom/tagloom/internal/render"
)

// A search is the reverse history search of Ctrl-R. Typing narrows the query, and the line shows the newest match.
type search struct {
	history func() []string

	lines   []string // nil unless it is under way
	query   []rune
	found   int    // the place in lines of the one that is shown
	shown   string // the line, as the search left it
	typed   string // the line before it began
	noMatch bool
}

func (s *search) options() []prompt.Option {
	during := func(key prompt.Key, do func(*prompt.Buffer)) prompt.KeyBind {
		return prompt.KeyBind{Key: key, Fn: func(b *prompt.Buffer) {
			if s.lines != nil {
				do(b)
			}
		}}
	}
	erase := func(b *prompt.Buffer) {
		s.query = s.query[:max(0, len(s.query)-1)]
		s.look(b, len(s.lines))
	}
	return []prompt.Option{prompt.OptionLivePrefix(s.prefix), prompt.OptionAddKeyBind(
		prompt.KeyBind{Key: prompt.ControlR, Fn: s.older},
		during(prompt.NotDefined, func(b *prompt.Buffer) { // go-prompt has put the text at the end of the line
			s.query = append(s.query, []rune(strings.TrimPrefix(b.Text(), s.shown))...)
			s.look(b, min(s.found+1, len(s.lines)))
		}),
		during(prompt.Backspace, erase), during(prompt.ControlH, erase),
		during(prompt.Escape, func(*prompt.Buffer) { s.lines = nil }),
		during(prompt.ControlG, func(b *prompt.Buffer) { setLine(b, s.typed) }),
	)}
}

// older starts the search with what has been typed, or goes on to an older line.
func (s *search) older(b *prompt.Buffer) {
	if s.lines == nil {
		s.lines, s.query, s.typed, s.shown = append([]string{}, s.history()...), []rune(b.Text()), b.Text(), b.Text()
		s.look(b, len(s.lines))
		return
	}
	s.look(b, s.found)
}

// look shows the newest line before a place that holds the query, in either case.
func (s *search) look(b *prompt.Buffer, before int) {
	query, again := strings.ToLower(string(s.query)), before == s.found
	s.found, s.noMatch = min(s.found, before), query != ""
	if before == len(s.lines) {
		s.found = before
	}
	for i := before - 1; i >= 0 && s.noMatch; i-- {
		if line := s.lines[i]; strings.Contains(strings.ToLower(line), query) && render.Safe(line) == line && (!again || line != s.shown) {
			s.found, s.shown, s.noMatch = i, line, false
		}
	}
	setLine(b, s.shown)
}

func setLine(b *prompt.Buffer, line string) {
	b.CursorRight(len([]rune(b.Document().TextAfterCursor())))
	b.DeleteBeforeCursor(len([]rune(b.Text())))
	b.InsertText(line, false, true)
}

// continues is called for each key, and reports whether the search continues after it. Before each
// key go-prompt also reports an empty one, which reads as Escape, so a real Escape has its own binding.
func (s *search) continues(key prompt.Key) bool {
	if !slices.Contains([]prompt.Key{prompt.ControlR, prompt.NotDefined, prompt.Backspace, prompt.ControlH, prompt.Escape}, key) {
		s.lines = nil
	}
	return s.lines != nil
}

func (s *search) prefix() (string, bool) {
	if s.noMatch {
		return "(no more with " + string(s.query) + ") ", s.lines != nil
	}
	return "(search " + string(s.query) + ") ", s.lines != nil
}
