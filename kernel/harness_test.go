//go:build unix

package kernel

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	_ "github.com/tagloom/tagloom/kernel/nb" // so that go test does not reuse a result after nb has changed
)

// These tests use the program as a person would: built, moved out of its checkout,
// and set up by its own command, in a home that they all share.
var home string

func TestMain(m *testing.M) {
	var err error
	if home, err = os.MkdirTemp("", "tagloom-test-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	_ = flag.Set("test.parallel", "16") // needKernel limits how many run at once
	m.Run()
}

func inHome(name string) string { return filepath.Join(home, name) }

// tagloom prepares a command that can fetch nothing, and leaves the real user's folders alone.
// Go's own caches are shared, and so is the kernel's if $TAGLOOM_NOTEBOOK_CACHE names it.
func tagloom(args ...string) *exec.Cmd {
	cmd := exec.Command(inHome("tagloom"), args...)
	cmd.Dir = home
	cache := cmp.Or(os.Getenv(cacheVariable), inHome("a cache"))
	cmd.Env = append(os.Environ(), cacheVariable+"="+cache, "GOPLSCACHE="+filepath.Join(cache, "gopls"),
		workspaceVariable+"="+inHome("workspace"),
		"JUPYTER_DATA_DIR="+inHome("jupyter"), "JUPYTER_CONFIG_DIR="+inHome("settings"), "JUPYTER_RUNTIME_DIR="+inHome("runtime"),
		"IPYTHONDIR="+inHome("ipython"))
	cmd.Env = append(cmd.Env, offline...)
	return cmd
}

var offline = []string{"GOPROXY=off", "PIP_NO_INDEX=1", "UV_OFFLINE=1"}

var buildOnce = sync.OnceValue(func() error {
	output, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", inHome("tagloom"), "..").CombinedOutput()
	if err != nil {
		return fmt.Errorf("go build: %w\n%s", err, output)
	}
	return nil
})

// online runs a command that may download what it needs.
func online(args ...string) error {
	cmd := tagloom(args...)
	cmd.Env = cmd.Env[:len(cmd.Env)-len(offline)]
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, output)
	}
	return nil
}

var installOnce = sync.OnceValue(func() error { return online("notebook", "install") })

func needBinary(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("setting up Jupyter takes minutes")
	}
	needProgram(t, "python3", "uv")
	if parallel, ok := t.(*testing.T); ok {
		parallel.Parallel()
	}
	if err := buildOnce(); err != nil {
		t.Fatal(err)
	}
}

var oneAtATime sync.Mutex

// needKernel installs the kernel. The tests that call it run one at a time, beside TestLessons, which is the longest.
func needKernel(t testing.TB) {
	t.Helper()
	needBinary(t)
	oneAtATime.Lock()
	t.Cleanup(oneAtATime.Unlock)
	if err := installOnce(); err != nil {
		t.Fatal(err)
	}
}

// needProgram returns the first of the programs that is installed.
func needProgram(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is not on the PATH", names[0])
	}
	t.Skipf("%s is not on the PATH", names[0])
	return ""
}

func outcome(cmd *exec.Cmd) (stdout, stderr string, err error) {
	var out, log bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &log
	err = cmd.Run()
	return out.String(), log.String(), err
}

func succeed(t testing.TB, args ...string) (stdout, stderr string) {
	t.Helper()
	stdout, stderr, err := outcome(tagloom(args...))
	if err != nil {
		t.Fatalf("tagloom %s: %v\n%s", strings.Join(args, " "), err, stderr)
	}
	return stdout, stderr
}

func read(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func write(t testing.TB, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
}

// mayFail, in a cell's code, marks it as one that the notebook goes on after.
const mayFail = "// may fail"

// writeNotebook writes a notebook of code cells, and returns its path.
func writeNotebook(t testing.TB, dir string, code ...string) string {
	t.Helper()
	var cells []string
	for i, source := range code {
		quoted, _ := json.Marshal(source)
		tags := ""
		if strings.Contains(source, mayFail) {
			tags = `"raises-exception"`
		}
		cells = append(cells, fmt.Sprintf(`{"cell_type": "code", "id": "c%d", "metadata": {"tags": [%s]}, `+
			`"execution_count": null, "outputs": [], "source": %s}`, i, tags, quoted))
	}
	path := filepath.Join(dir, "test.ipynb")
	write(t, path, fmt.Appendf(nil, `{"nbformat": 4, "nbformat_minor": 5, "cells": [%s],
		"metadata": {"kernelspec": {"name": %q, "display_name": %q}}}`, strings.Join(cells, ","), kernelName, displayName))
	return path
}

const importNB = `import "` + module + `/kernel/nb"` + "\n"

// A notebook is what a reader sees of one.
type notebook struct {
	prose string
	cells []cell // of code
}

// A cell holds the code of one, and its outputs, joined by their kind.
type cell struct {
	code      string
	tags      []string
	preceding string // all the prose that comes before it

	text, html, stderr, failure string
}

// A multiline is a string that a notebook may have cut into a list of lines.
type multiline string

func (m *multiline) UnmarshalJSON(b []byte) error {
	var lines []string
	if json.Unmarshal(b, &lines) != nil {
		return json.Unmarshal(b, (*string)(m))
	}
	*m = multiline(strings.Join(lines, ""))
	return nil
}

func readNotebook(t testing.TB, path string) (n notebook) {
	t.Helper()
	var file struct {
		Cells []struct {
			Type     string `json:"cell_type"`
			Source   multiline
			Metadata struct{ Tags []string }
			Outputs  []struct {
				Name      string
				Text      multiline
				Data      map[string]multiline
				Traceback []string
			}
		}
	}
	if err := json.Unmarshal(read(t, path), &file); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	for _, raw := range file.Cells {
		if raw.Type != "code" {
			n.prose += string(raw.Source) + "\n"
			continue
		}
		c := cell{code: string(raw.Source), tags: raw.Metadata.Tags, preceding: n.prose}
		for _, o := range raw.Outputs {
			if o.Name == "stderr" {
				c.stderr += string(o.Text)
				continue
			}
			c.text += string(o.Text + o.Data["text/plain"])
			c.html += string(o.Data["text/html"])
			c.failure += strings.Join(o.Traceback, "\n")
		}
		n.cells = append(n.cells, c)
	}
	return n
}
