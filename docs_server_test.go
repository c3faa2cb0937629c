package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// shownAddress is where the pages say that the server is.
const shownAddress = "http://127.0.0.1:9090"

// serveInBackground runs a line that starts a server until the test ends, and returns the address of its free port.
func serveInBackground(t *testing.T, dir, line string) string {
	cmd := inFolder(dir, exec.Command("tagloom", append(strings.Fields(line)[1:], "--port", "0", "--json")...))
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() }) // the error says that it was killed
	var serving struct{ URL string }
	check(t, json.NewDecoder(out).Decode(&serving))
	return serving.URL
}

// runPython runs a page's Python blocks as one script, after its other blocks. It adds the outputs that have changed to outputs.
func (p docPage) runPython(t *testing.T, dir, address string, outputs map[block]string) {
	const between = "\x1e"
	var script string
	var shown []block // by Python block; the zero block if it should print nothing
	for i, b := range p.blocks {
		if b.language != "python" || b.notRun {
			continue
		}
		script, shown = script+b.text+`print(end="`+between+`")`+"\n", append(shown, block{})
		if i+1 < len(p.blocks) && p.blocks[i+1].language == "text" {
			shown[len(shown)-1] = p.blocks[i+1]
		}
	}
	python := os.Getenv("TAGLOOM_TOOLS_PYTHON")
	switch {
	case script == "":
		return
	case python == "" && os.Getenv("CI") == "true":
		t.Fatal("TAGLOOM_TOOLS_PYTHON is not set")
	case python == "":
		t.Skip("TAGLOOM_TOOLS_PYTHON names no Python with the packages of data/format/testdata/tools.txt")
	}
	cmd, log := inFolder(dir, exec.Command(python, "-X", "utf8", "-")), new(strings.Builder)
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.ReplaceAll(script, shownAddress, address)), log
	printed, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", p.path, err, log)
	}
	for i, got := range strings.Split(string(printed), between)[:len(shown)] {
		if b := shown[i]; got != b.text && *rewriteExamples && b.line > 0 {
			outputs[b] = got
		} else if got != b.text {
			t.Errorf("%s: Python block %d should print\n%s\nbut it prints\n%s", p.path, i+1, b.text, got)
		}
	}
}
