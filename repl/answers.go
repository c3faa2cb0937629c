package repl

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"os"

	"golang.org/x/term"

	"github.com/tagloom/tagloom/internal/command"
	"github.com/tagloom/tagloom/internal/render"
	"github.com/tagloom/tagloom/plots/page"
)

// An input hands out the lines of standard input, to commands and to their questions alike. It reads none ahead.
type input struct {
	next    func() (string, error, bool)
	editor  *term.Terminal
	pending chan inputLine // of a read that was given up
}

type inputLine struct {
	text string
	err  error
}

// line returns the next one, or io.EOF.
func (in *input) line(ctx context.Context) (string, error) {
	if in.next == nil {
		in.next, _ = iter.Pull2(command.Lines(os.Stdin)) // it lasts as long as the program
	}
	return in.await(ctx, func() (string, error) {
		text, err, more := in.next()
		if !more {
			return "", io.EOF
		}
		return text, err
	})
}

func (in *input) await(ctx context.Context, read func() (string, error)) (string, error) {
	if in.pending == nil {
		in.pending = make(chan inputLine, 1)
		go func(to chan<- inputLine) {
			text, err := read()
			to <- inputLine{text, err}
		}(in.pending)
	}
	select {
	case got := <-in.pending:
		in.pending = nil
		return got.text, got.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// edited reads a line at a terminal, where Ctrl-C and Ctrl-D give io.EOF.
func (in *input) edited(ctx context.Context, prompt string) (string, error) {
	cooked, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return "", err
	}
	if in.editor == nil {
		in.editor = term.NewTerminal(struct {
			io.Reader
			io.Writer
		}{os.Stdin, os.Stderr}, prompt)
	}
	_ = in.editor.SetSize(render.Width(os.Stderr), 24) // it fails only if the terminal has gone
	text, err := in.await(ctx, in.editor.ReadLine)
	if err != nil {
		in.editor = nil // which still holds the key that ended it
		defer fmt.Fprintln(os.Stderr)
	}
	return text, cmp.Or(err, term.Restore(int(os.Stdin.Fd()), cooked))
}

// ask shows a question on standard error, so that standard output has only the result.
func (f *front) ask(ctx context.Context, shown page.Page, prompt string) (string, error) {
	f.console.endProgress()
	fmt.Fprintln(os.Stderr)
	if err := render.Page(os.Stderr, shown); err != nil {
		return "", err
	}
	if canPrompt() && f.console.redraws {
		return f.input.edited(ctx, prompt)
	}
	fmt.Fprint(os.Stderr, prompt)
	text, err := f.input.line(ctx)
	if !isTerminal(os.Stdin) {
		fmt.Fprintln(os.Stderr, render.Safe(text))
	}
	return text, err
}
