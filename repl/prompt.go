package repl

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/c-bata/go-prompt"

	"github.com/tagloom/tagloom/internal/command"
	"github.com/tagloom/tagloom/internal/render"
)

// canPrompt reports whether go-prompt would work. It panics without a controlling terminal.
func canPrompt() bool {
	if !isTerminal(os.Stdin) || !movesCursor(os.Stdout) {
		return false
	}
	tty, err := os.Open("/dev/tty")
	return runtime.GOOS == "windows" || err == nil && tty.Close() == nil
}

// prompt reads and runs lines until Ctrl-D, exit or SIGTERM.
//
// It asks go-prompt for one line at a time, since its own loop would take the signals.
func (f *front) prompt(greet bool) int {
	f.prompting = true
	defer holdInterrupts()()
	defer f.workspace.KeepRemoved()()
	ended, release := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer release()
	if greet {
		f.console.note(f.greeting())
	} else {
		f.console.note("\nThe workspace is " + f.workspace.Dir() + ". Tab completes, help lists the commands, and Ctrl-D leaves.")
	}

	keys, lastKey := &keyboard{ConsoleParser: prompt.NewStandardInputParser(), ended: ended}, prompt.NotDefined
	finder := &search{history: f.workspace.History}
	suggest := func(d prompt.Document) []prompt.Suggest {
		if finder.continues(d.LastKeyStroke()) {
			return nil
		}
		return f.suggest(d)
	}
	editor := prompt.New(nil, suggest, append(slices.Concat(colors(), finder.options()),
		prompt.OptionParser(keys),
		prompt.OptionPrefix(promptText),
		prompt.OptionShowCompletionAtStart(),
		prompt.OptionHistory(f.workspace.History()),
		prompt.OptionMaxSuggestion(keys.menuRows()),
		prompt.OptionBreakLineCallback(func(d *prompt.Document) { lastKey = d.LastKeyStroke() }),
		// After a resize, starting again is the only way to tell go-prompt. It keeps the line.
		prompt.OptionSetExitCheckerOnInput(func(string, bool) bool { return keys.gone() || keys.resized() && !keys.waiting() }),
	)...)
	for {
		line := editor.Input()
		finder.continues(prompt.Enter)
		switch {
		case keys.gone():
			return terminated
		case line == "" && lastKey == prompt.ControlD || command.IsExit(line):
			return succeeded
		case strings.TrimSpace(line) == "":
			continue
		}
		f.remember(line)
		run := f.runTyped
		if keys.pasted() {
			run = f.runLine
		}
		switch run(line) {
		case terminated:
			return terminated
		case interrupted:
			keys.discard() // the rest of a paste
		}
	}
}

// remember adds a line to the stored history, unless it has text to redact.
func (f *front) remember(line string) {
	if command.IsConfidential(line) {
		return
	}
	if err := f.workspace.AddHistory(line); err != nil {
		f.console.warn("the history is not being kept: " + err.Error())
	}
}

func (f *front) suggest(d prompt.Document) (all []prompt.Suggest) {
	line := d.TextBeforeCursor()
	if line == "" && d.LastKeyStroke() != prompt.Tab {
		return nil
	}
	start, suggestions := f.table.Complete(f.session(), line)
	// go-prompt replaces what follows the last space, which a quoted word may hold.
	settled := max(0, strings.LastIndex(line, " ")+1-start)
	for _, s := range suggestions {
		if render.Safe(s.Text) == s.Text && len(s.Text) > settled {
			all = append(all, prompt.Suggest{Text: s.Text[settled:], Description: render.Safe(s.Hint)})
		}
	}
	return all
}

func colors() []prompt.Option {
	if os.Getenv("NO_COLOR") != "" {
		return []prompt.Option{prompt.OptionWriter(colorless{prompt.NewStdoutWriter()})}
	}
	return []prompt.Option{
		prompt.OptionPrefixTextColor(prompt.Cyan),
		prompt.OptionPreviewSuggestionTextColor(prompt.DefaultColor),
		prompt.OptionSuggestionTextColor(prompt.White), prompt.OptionSuggestionBGColor(prompt.DarkGray),
		prompt.OptionDescriptionTextColor(prompt.Black), prompt.OptionDescriptionBGColor(prompt.LightGray),
		prompt.OptionSelectedSuggestionTextColor(prompt.White), prompt.OptionSelectedSuggestionBGColor(prompt.DarkBlue),
		prompt.OptionSelectedDescriptionTextColor(prompt.White), prompt.OptionSelectedDescriptionBGColor(prompt.DarkBlue),
		prompt.OptionScrollbarThumbColor(prompt.DarkGray), prompt.OptionScrollbarBGColor(prompt.LightGray),
	}
}

type colorless struct{ prompt.ConsoleWriter }

func (colorless) SetColor(_, _ prompt.Color, _ bool) {}
