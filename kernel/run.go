package kernel

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tagloom/tagloom/internal/text"
)

//go:embed run.py
var runSettings []byte

// execute runs a notebook with no browser, in the notebook's folder, and returns it
// with its new outputs. It stops at the first cell that fails.
func (s *setup) execute(ctx context.Context, file, workspace string) (notebook []byte, cells int, err error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, 0, err
	}
	content = text.TrimBOM(content)
	numbers, err := numberCells(content)
	if err != nil {
		return nil, 0, fmt.Errorf("%s: %w", file, err)
	}
	if err := s.prepareWithJupyter(ctx); err != nil {
		return nil, 0, err
	}
	if err := s.precompile(ctx); err != nil { // nothing is completed here, so gopls needs no index
		return nil, 0, err
	}
	scratch, err := os.MkdirTemp("", "tagloom-run-")
	if err != nil {
		return nil, 0, err
	}
	defer os.RemoveAll(scratch)
	settings := filepath.Join(scratch, "run.py")
	if err := os.WriteFile(settings, runSettings, 0o600); err != nil {
		return nil, 0, err
	}
	cmd, err := s.jupyterCommand(ctx, filepath.Dir(file), workspace, scratch, "nbconvert", "--config="+settings,
		"--to=notebook", "--execute", "--stdin", "--stdout", "--ExecutePreprocessor.kernel_name="+kernelName)
	if err != nil {
		return nil, 0, err
	}
	var executed bytes.Buffer
	log, logWriter := io.Pipe()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(content), &executed, logWriter
	done := make(chan error, 1)
	go func() {
		done <- cmd.Run()
		logWriter.Close()
	}()

	var failed error
	rest := readEvents(log, func(e event) {
		if e.Failed {
			failed = fmt.Errorf("%s: cell %d: %s", file, numbers[e.Cell], e.message())
		} else {
			s.step(fmt.Sprintf("cell %d of %d", numbers[e.Cell], len(numbers)))
		}
	})
	switch err := <-done; {
	case ctx.Err() != nil:
		return nil, 0, ctx.Err()
	case failed != nil:
		return nil, 0, failed
	case err != nil:
		return nil, 0, failure(ctx, "run "+file, err, rest)
	}
	return executed.Bytes(), len(numbers), nil
}

// numberCells checks that content is a notebook, and gives the cells that will
// run, by their index, the numbers that Jupyter will show beside them.
func numberCells(content []byte) (map[int]int, error) {
	var notebook struct {
		Format int `json:"nbformat"`
		Cells  []struct {
			Type   string          `json:"cell_type"`
			Source json.RawMessage `json:"source"` // a string, or a list of lines
		}
	}
	if err := json.Unmarshal(content, &notebook); err != nil {
		return nil, fmt.Errorf("this is not a Jupyter notebook: %w", err)
	}
	if notebook.Format != 4 {
		return nil, errors.New(`this is not a Jupyter notebook: its "nbformat" is not 4`)
	}
	numbers := map[int]int{}
	for i, cell := range notebook.Cells {
		lines := []string{""}
		if json.Unmarshal(cell.Source, &lines[0]) != nil && json.Unmarshal(cell.Source, &lines) != nil {
			return nil, errors.New("this is not a Jupyter notebook: a cell has no source")
		}
		if cell.Type == "code" && strings.TrimSpace(strings.Join(lines, "")) != "" {
			numbers[i] = len(numbers) + 1
		}
	}
	return numbers, nil
}

// An event is what run.py reports about a cell: that it starts, or that it failed.
type event struct {
	Cell           int
	Failed         bool
	Stderr, Reason string
}

// readEvents reads a log to its end, and returns the last line that is not an event:
// if Python has failed, that is its message.
func readEvents(log io.Reader, each func(event)) (last string) {
	lines := bufio.NewReader(log)
	for {
		line, err := lines.ReadString('\n')
		var e event
		if text, ok := strings.CutPrefix(line, "tagloom-event "); ok && json.Unmarshal([]byte(text), &e) == nil {
			each(e)
		} else if strings.TrimSpace(line) != "" {
			last = line
		}
		if err != nil {
			return last
		}
	}
}

// noise is what GoNB and Go put around the reason for a failure.
var noise = regexp.MustCompile(`(?m)\x1b\[[0-9;]*m|^# cell\n|^exit status \d+$|^error: |^\S*main\.go:\d+:\d+: |(?s:\ngoroutine \d+ \[.*)`)

func (e event) message() string {
	const most = 5
	clean := func(text string) string { return strings.TrimSpace(noise.ReplaceAllString(text, "")) }
	if reason := clean(e.Reason); reason != "" { // the compiler's first errors
		lines := strings.Split(reason, "\n")
		return strings.Join(lines[:min(most, len(lines))], "\n  ")
	}
	lines := strings.Split(cmp.Or(clean(e.Stderr), e.Reason), "\n") // the end of the program's output
	return strings.Join(lines[max(0, len(lines)-most):], "\n  ")
}
