package command

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"golang.org/x/text/encoding"

	"github.com/tagloom/tagloom/internal/text"
	"github.com/tagloom/tagloom/plots/page"
)

const maxLineBytes, maxScriptDepth = 16 << 20, 16

// Lines yields the lines of a script, up to one that says exit or quit.
func Lines(r io.Reader) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		in := bufio.NewScanner(text.NewReader(r))
		in.Buffer(nil, maxLineBytes)
		for in.Scan() && in.Err() == nil { // a line that ends at bad input is only part of a command
			if IsExit(in.Text()) || !yield(in.Text(), nil) {
				return
			}
		}
		switch err := in.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			yield("", errors.New("a line may be at most 16 MiB; tag a longer text with --file"))
		case errors.Is(err, encoding.ErrInvalidUTF8):
			yield("", errors.New("the line is not UTF-8"))
		case err != nil:
			yield("", err)
		}
	}
}

// IsExit reports whether a line ends a script or a prompt.
func IsExit(line string) bool {
	words := splitLine(line)
	return len(words) == 1 && (words[0].raw == "exit" || words[0].raw == "quit")
}

// IsConfidential reports whether a line may hold text that is to be redacted, and so must not be stored.
// It goes by the words alone, so that a mistyped command or flag is caught too.
func IsConfidential(line string) bool {
	words := splitLine(line)
	has := func(flag string) bool {
		return slices.ContainsFunc(words, func(w word) bool { return w.raw == flag || strings.HasPrefix(w.raw, flag+"=") })
	}
	redacts := slices.ContainsFunc(words, func(w word) bool {
		const typos = 2
		name, _, _ := strings.Cut(strings.ToLower(w.raw), "=")
		bare := strings.TrimLeft(name, "-–—")
		return bare != name && levenshtein.ComputeDistance(bare, "redact") <= typos
	})
	return redacts && !has("--file") && words[0].raw != "eval"
}

func runCommand() Command {
	return Command{
		Name: "run", Summary: "run the commands in a file",
		Help: "It stops at the first error, and gives its line number. A line that starts with # is a comment. Paths are relative to " +
			"the current folder.",
		Example: "run docs/examples/what-if.tagloom",
		Args:    []Arg{{Name: "FILE", Complete: Paths}},
		Run:     run,
	}
}

func run(c *Call) (*Result, error) {
	if len(c.scripts) == maxScriptDepth {
		return nil, errEndless
	}
	f, err := os.Open(expandHome(c.Args[0]))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	session, values, number := c.Session, []any{}, 0
	var shown page.Page
	session.scripts = append(slices.Clip(c.scripts), f.Name())
	if c.Has("json") {
		session.Out = io.Discard
	}
	if c.Has("json") || c.Show == nil {
		session.Show = func(r *Result) error {
			values, shown = append(values, r.Value), append(shown, r.Page...)
			return nil
		}
	}
	for line, err := range Lines(f) {
		number++
		var result *Result
		if err == nil {
			result, err = c.table.Run(c, session, line)
		}
		if result != nil {
			err = errors.Join(err, session.Show(result))
		}
		if err == nil {
			err = c.Err()
		}
		if errors.Is(err, errEndless) && len(c.scripts) > 0 {
			return nil, errEndless
		} else if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", c.Args[0], number, err)
		}
	}
	return &Result{Value: struct {
		Results []any `json:"results"`
	}{values}, Page: shown}, nil
}

var errEndless = fmt.Errorf("scripts run one another more than %d deep", maxScriptDepth)
