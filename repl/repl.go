// Package repl runs a table of commands at a terminal: one given as arguments,
// many from a pipe, or at a prompt with completion and history.
package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/charmbracelet/x/ansi"

	"github.com/tagloom/tagloom/internal/command"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// Exit statuses. Those of signals are as a shell reports them.
const (
	succeeded   = 0
	failed      = 1
	interrupted = 130
	terminated  = 143
)

// Main runs the program with its arguments, on the standard streams, and returns its exit status.
func Main(table command.Table, args []string) int {
	dir, rest := takeWorkspace(args)
	w, err := workspace.Open(dir)
	f := &front{table: table, workspace: (*storage.Workspace)(w), console: newConsole()}
	if err != nil {
		return f.console.fail(err)
	}
	switch {
	case slices.Equal(rest, []string{"--version"}):
		args = []string{"version"}
	case len(rest) == 0 && canPrompt():
		return f.prompt(true)
	case len(rest) == 0:
		return f.readLines()
	}
	f.alone = true
	status := f.run(func(ctx context.Context, s command.Session) (*command.Result, error) {
		s.In = os.Stdin
		return table.RunArgs(ctx, s, args)
	})
	if status == succeeded && rest[0] == "demo" && !slices.ContainsFunc(rest, wantsNoPrompt) && canPrompt() {
		f.alone = false
		return f.prompt(false)
	}
	return status
}

func wantsNoPrompt(arg string) bool { return arg == "--json" || arg == "--help" || arg == "-h" }

// takeWorkspace finds --workspace ahead of the command's own parser, since a prompt may follow or be all there is.
func takeWorkspace(args []string) (dir string, rest []string) {
	for i, arg := range args {
		if arg == "--" {
			break
		}
		if dir, ok := strings.CutPrefix(arg, "--workspace="); ok && dir != "" {
			return dir, slices.Concat(args[:i], args[i+1:])
		}
		if arg == "--workspace" && i+1 < len(args) {
			return args[i+1], slices.Concat(args[:i], args[i+2:])
		}
	}
	return "", args
}

// A front connects a table of commands to a workspace and the standard streams.
type front struct {
	table     command.Table
	workspace *storage.Workspace
	console   *console
	input     input
	prompting bool // Ctrl-C must never end the program
	alone     bool // the command came as the program's arguments, so no other follows it

	stopsItself atomic.Bool // the last command has said that a signal is its normal end
}

func (f *front) session() command.Session {
	s := command.Session{
		Workspace: (*workspace.Workspace)(f.workspace), Out: f.console.stream(), Show: f.console.show,
		Progress: f.console.progress, Warn: f.console.warn, Note: f.console.note, Ask: f.ask,
		StopsItself: func() { f.stopsItself.Store(true) },
	}
	if movesCursor(os.Stdout) {
		s.Clear = func() { fmt.Print(ansi.CursorHomePosition, ansi.EraseEntireScreen) }
	}
	return s
}

func (f *front) runLine(line string) int {
	return f.run(func(ctx context.Context, s command.Session) (*command.Result, error) {
		return f.table.Run(ctx, s, line)
	})
}

// run runs one command, shows what comes of it, and returns its status.
func (f *front) run(call func(context.Context, command.Session) (*command.Result, error)) (status int) {
	f.stopsItself.Store(false)
	ctx, release := stoppable(f.prompting, &f.stopsItself)
	defer release()
	defer func() {
		if fault := recover(); fault != nil {
			status = f.console.fail(fmt.Errorf("a fault in tagloom itself: %v", fault))
		}
	}()
	result, err := call(ctx, f.session())
	f.console.screen.endLine()
	f.console.endProgress()
	if result != nil {
		err = errors.Join(err, f.console.show(result))
	}
	cause := context.Cause(ctx)
	if cause != nil && (errors.Is(err, context.Canceled) || errors.Is(err, cause)) {
		err = cause
	}
	if err != nil {
		status = f.console.fail(err)
	}
	switch {
	case f.alone && f.stopsItself.Load() && err == nil:
		return succeeded
	case errors.Is(cause, command.ErrTerminated):
		return terminated
	case cause != nil && err != nil:
		return interrupted
	}
	return status
}

// readLines runs the lines of standard input. It goes on after an error, but then returns a failing status.
func (f *front) readLines() int {
	defer f.workspace.KeepRemoved()()
	status, run := succeeded, f.runLine
	f.prompting = isTerminal(os.Stdin) // a terminal that cannot run the line editor
	if f.prompting {
		defer holdInterrupts()()
		run = f.runTyped
		f.console.note(f.greeting())
		fmt.Fprint(os.Stderr, promptText)
	}
	for {
		line, err := f.input.line(context.Background())
		if errors.Is(err, io.EOF) {
			return status
		} else if err != nil {
			return f.console.fail(err)
		}
		switch s := run(line); {
		case s == terminated || s == interrupted && !f.prompting:
			return s
		case f.prompting:
			fmt.Fprint(os.Stderr, promptText)
		default:
			status = max(status, s)
		}
	}
}

const promptText = "tagloom> "

func (f *front) greeting() string {
	return "The workspace is " + f.workspace.Dir() + ". Type help for the commands, or demo for a tour. Ctrl-D leaves."
}
