// Package command is the table of commands: a line goes in, and a result comes
// out. The prompt, one-shot commands, scripts, notebook cells, completion, help
// and the reference page all come from this one table.
package command

import (
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/workspace"
	"github.com/tagloom/tagloom/plots/page"
)

// A Command describes how a command is used, and runs it.
type Command struct {
	Name    string // one word, or two for a subcommand
	Summary string // a few words
	Help    string // what the summary leaves out
	Example string // lines that work once demo has run
	Args    []Arg
	Flags   []Flag
	Run     func(*Call) (*Result, error)
}

// An Arg is a positional argument.
type Arg struct {
	Name     string
	Optional bool
	Repeats  bool // only one may
	Text     bool // the rest of the line, up to a known flag; only the last may be
	Complete Completer
}

// A Flag is an option, written --name VALUE. A switch is written --name, or --name=false to turn it off.
type Flag struct {
	Name     string
	Value    string // its placeholder; empty for a switch
	Help     string
	Required bool
	Complete Completer

	repeats bool               // may be given twice, or with commas
	check   func(string) error // of its value, before anything runs
}

// A Result is the output of a command.
type Result struct {
	Value any // what --json prints
	Page  page.Page
	JSON  bool // the line asked for --json
}

// ErrTerminated, as the cause of a cancelled context, means that the program must
// end, not that the user wants the work given up.
var ErrTerminated = errors.New("terminated")

// A Session is where commands run. Only Workspace must be set.
type Session struct {
	Workspace *workspace.Workspace
	// In is what --file - reads. It is nil where standard input holds the commands.
	In io.Reader
	// Out takes what is streamed rather than returned, such as a tagged file.
	Out io.Writer
	// Show takes the results of a script's lines as they come. Without it, the script's result holds them all.
	Show func(*Result) error
	// Progress and Warn are called while a command runs.
	Progress func(Progress)
	Warn     func(message string)
	// Note receives remarks about a result that is streamed to Out.
	Note func(message string)
	// Ask shows a page and a prompt, and returns the line that is typed, or io.EOF. It is nil where no one can answer.
	Ask func(ctx context.Context, shown page.Page, prompt string) (string, error)
	// Notebook is nil outside a prompt cell.
	Notebook Notebook
	// Clear empties the screen, where there is one.
	Clear func()
	// StopsItself tells the front that Ctrl-C or SIGTERM is how the command ends, and that it may take its time over that. It may be nil.
	StopsItself func()

	scripts []string // the files of the scripts that are running
	replace bool     // the command, or the script that it is in, has --replace
}

// Storage returns the workspace with the methods that only commands need.
func (s *Session) Storage() *storage.Workspace { return (*storage.Workspace)(s.Workspace) }

// Progress is how far a long piece of work has come.
type Progress struct {
	Name     string
	Done     float64          // from 0 to 1; negative if that is not known
	Text     string           // the figures, in words
	Stage    int              // changes when something is worth a line in a log, such as a finished epoch
	Training *nerlib.Progress // if the work is a training
}

// A Call is one run of a command.
type Call struct {
	context.Context
	Session
	Args []string // TEXT is one of them

	table    Table
	command  *Command
	flags    map[string][]string
	switches map[string]bool   // those that were given, as --name or --name=false
	defaults map[string]string // the flags whose values are the workspace's defaults
}

// Has reports whether a flag was given a value, or a switch was turned on.
func (c *Call) Has(flag string) bool { return len(c.flags[flag]) > 0 || c.switches[flag] }

// chosen returns how a switch was set, or nil if it was not given.
func (c *Call) chosen(name string) *bool {
	if on, given := c.switches[name]; given {
		return &on
	}
	return nil
}

// turnedOff reports whether a switch was given as --name=false.
func (c *Call) turnedOff(name string) bool {
	on, given := c.switches[name]
	return given && !on
}

// Flag returns a flag's value, or "".
func (c *Call) Flag(name string) string {
	if values := c.flags[name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// list returns all of a flag's values, split at commas.
func (c *Call) list(flag string) (values []string) {
	for _, given := range c.flags[flag] {
		for value := range strings.SplitSeq(given, ",") {
			values = append(values, strings.TrimSpace(value))
		}
	}
	return values
}

// integer and number return a flag's value, which its check has already parsed once.
func (c *Call) integer(flag string, otherwise int) int {
	if n, err := strconv.Atoi(c.Flag(flag)); err == nil {
		return n
	}
	return otherwise
}

func (c *Call) number(flag string) float64 {
	x, _ := strconv.ParseFloat(c.Flag(flag), 64)
	return x
}

func (c *Call) warn(message string) {
	if c.Warn != nil {
		c.Warn(message)
	}
}

func (c *Call) progress(p Progress) {
	if c.Progress != nil {
		c.Progress(p)
	}
}

// A Table is a list of commands.
type Table []Command

// New returns tagloom's commands, followed by any others.
func New(others ...Command) Table {
	return Table(slices.Concat(
		[]Command{demoCommand(), catalogCommand(), loadCommand(), statsCommand(), showCommand(), deriveCommand()},
		hierarchyCommands(),
		[]Command{trainCommand(), evalCommand(), scoreCommand(), compareCommand(), tagCommand(), serveCommand(), marginalsCommand(),
			explainCommand(), collisionsCommand(), errorsCommand(), suspectsCommand(), featuresCommand()},
		[]Command{whatIfCommand(), diffModelsCommand(), rulesCommand(), nextCommand(), annotateCommand()},
		experimentCommands(), reportCommands(),
		plotCommands(),
		[]Command{listCommand(), removeCommand(), exportCommand(), importCommand(), runCommand()},
		defaultsCommands(), cacheCommands(), sessionCommands(),
		others,
		[]Command{helpCommand()},
	)).withOut()
}

// Run runs one line. An empty line or a # comment gives no result and no error.
// A command that is stopped may give both: what it has, and the context's error.
func (t Table) Run(ctx context.Context, s Session, line string) (*Result, error) {
	if strings.HasPrefix(strings.TrimSpace(line), "#") {
		return nil, nil
	}
	if strings.HasPrefix(strings.TrimSpace(line), "!") {
		return nil, errShell
	}
	return t.run(ctx, s, splitLine(line))
}

// RunArgs runs a command whose words a shell has already split.
func (t Table) RunArgs(ctx context.Context, s Session, args []string) (*Result, error) {
	words := make([]word, len(args))
	for i, arg := range args {
		words[i] = word{text: arg, raw: arg, gap: " "}
	}
	return t.run(ctx, s, words)
}

func (t Table) run(ctx context.Context, s Session, words []word) (*Result, error) {
	if len(words) == 0 {
		return nil, nil
	}
	call := &Call{Context: ctx, Session: s, table: t}
	command, err := t.parse(call, words)
	if err != nil {
		return nil, err
	}
	if call.Has("workspace") {
		if call.Workspace, err = workspace.Open(call.Flag("workspace")); err != nil {
			return nil, err
		}
	}
	call.replace = call.replace || call.Has("replace")
	if call.replace {
		call.Workspace = call.Workspace.Replacing()
	}
	if call.Out == nil {
		call.Out = io.Discard
	}
	call.command, call.Workspace = command, (*workspace.Workspace)(call.Storage().Step(asText(words)).Reporting(call.encoderReporter()))
	if err := call.applyDefaults(); err != nil {
		return nil, err
	}
	result, err := command.Run(call)
	call.reportDefaults(result)
	if result != nil {
		result.Page, result.JSON = result.Page.Spelt(call.flagOf), call.Has("json")
	}
	if err != nil {
		err = flagError{err, call}
	}
	return result, err
}

// done returns a result whose page is one line of text.
func done[V any](value V, format string, args ...any) *Result {
	return &Result{Value: value, Page: page.Page{layout.Text(format, args...)}}
}

// laidOut returns a function that turns a library call's value and error into a result.
func laidOut[V any](layout func(V) page.Page) func(V, error) (*Result, error) {
	return func(value V, err error) (*Result, error) {
		if err != nil {
			return nil, err
		}
		return &Result{Value: value, Page: layout(value)}, nil
	}
}
