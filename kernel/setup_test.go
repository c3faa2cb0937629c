//go:build unix

package kernel

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/tagloom/tagloom/internal/command"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

func tinySource(code string) fstest.MapFS {
	return fstest.MapFS{
		"go.mod": {Data: []byte("module " + module + "\n")}, "go.sum": {}, "kernel/nb/nb.go": {Data: []byte(code)},
		"notebooks/1.ipynb": {Data: []byte("one")}, "notebooks/2.ipynb": {Data: []byte("two")},
	}
}

func TestEachSourceHasItsOwnRelease(t *testing.T) {
	t.Setenv(cacheVariable, t.TempDir())
	for _, code := range []string{"old", "new", "old"} {
		s, err := newSetup(tinySource(code), nil)
		if err != nil {
			t.Fatal(err)
		}
		if err := s.unpack(t.Context()); err != nil {
			t.Fatal(err)
		}
		_, dir, _ := strings.Cut(string(read(t, filepath.Join(s.release, "cell", "go.mod"))), `=> "`)
		dir, _, _ = strings.Cut(dir, `"`)
		if got := string(read(t, filepath.Join(dir, "kernel", "nb", "nb.go"))); got != code {
			t.Errorf("cells of the %s binary get the %s source", code, got)
		}
	}
}

func TestOnce(t *testing.T) {
	s, dir := &setup{step: func(string) {}}, filepath.Join(t.TempDir(), "step")
	half := filepath.Join(dir, "half")
	err := s.once(t.Context(), dir, func() error {
		write(t, half, nil)
		return context.Canceled
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("an interrupted step gave %v", err)
	}
	var fills atomic.Int32
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			if err := s.once(t.Context(), dir, func() error { fills.Add(1); return nil }); err != nil {
				t.Error(err)
			}
		})
	}
	if all.Wait(); fills.Load() != 1 || exists(half) {
		t.Errorf("it was filled %d times; what the interrupted step left is there: %v", fills.Load(), exists(half))
	}
}

func TestCopyLessonsKeepsEdits(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "1.ipynb"), []byte("mine"))
	copied, err := copyLessons(tinySource(""), dir)
	got := string(read(t, filepath.Join(dir, "1.ipynb"))) + " " + string(read(t, filepath.Join(dir, "2.ipynb")))
	if err != nil || len(copied) != 1 || got != "mine two" {
		t.Errorf("copied %q, with %v; the lessons hold %q", copied, err, got)
	}
}

// TestMistakes runs on a PATH that has nothing but, at most, a go that fails.
func TestMistakes(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	for _, name := range []string{cacheVariable, "JUPYTER_DATA_DIR"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv(goVariable, "")
	t.Setenv("PATH", dir)
	w, err := workspace.Open("work")
	if err != nil {
		t.Fatal(err)
	}
	table := command.New(Commands(tinySource(""))...)
	fails := func(line, want string) {
		t.Helper()
		if _, err := table.Run(t.Context(), command.Session{Workspace: w}, line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
	fails("notebook", "install Go 1.26")

	if err := os.WriteFile("go", []byte("#!/bin/sh\necho no route to the proxy; exit 1\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	writeNotebook(t, dir, "%%")
	write(t, "old.ipynb", []byte(`{"nbformat": 3}`))
	fails("notebook", "install Python")
	fails("notebook install", "install Python")
	fails("notebook install --no-jupyter", "could not download GoNB and gopls:\n  no route to the proxy")
	fails("notebook --port 70000", "from 1 to 65535")
	fails("notebook test.ipynb", "test.ipynb is a file")
	fails("notebook run none.ipynb", "no such file")
	fails("notebook run go", "go: this is not a Jupyter notebook")
	fails("notebook run old.ipynb", `"nbformat" is not 4`)
	fails("notebook run test.ipynb --out ./test.ipynb", "own input")
	fails("notebook run test.ipynb --out none/out.ipynb", "there is no folder none")
	fails("notebook run test.ipynb --out .", "is a folder")
	fails("notebook kernel none.json", "no such file")
}

func TestATerminalAmongTheLessonsFindsTheirWorkspace(t *testing.T) {
	t.Setenv(workspaceVariable, "")
	lessons, used := t.TempDir(), filepath.Join(t.TempDir(), "work")
	if !linkWorkspace(lessons, used) || linkWorkspace(lessons, t.TempDir()) {
		t.Fatal("the first workspace should be linked, and stay so")
	}
	t.Chdir(lessons)
	for range 2 { // the second time, the workspace has been deleted
		w, err := workspace.Open("")
		if err != nil || (*storage.Workspace)(w).AddHistory("list") != nil || !exists(filepath.Join(used, "state", "history")) ||
			os.RemoveAll(used) != nil {
			t.Fatalf("it did not write to %s: %v", used, err)
		}
	}
}

func TestFailureMessages(t *testing.T) {
	for _, c := range []struct {
		event event
		want  string
	}{
		{event{Reason: "exit status 1", Stderr: "error: there is no such model\nexit status 1\n"}, "there is no such model"},
		{event{Reason: "# cell\n./main.go:9:2: undefined: x\n./main.go:10:2: undefined: y\n"}, "undefined: x\n  undefined: y"},
		{event{Reason: "exit status 2", Stderr: "panic: oh\n\ngoroutine 1 [running]:\nmain.main()\nexit status 2\n"}, "panic: oh"},
		{event{Reason: "exit status 3", Stderr: "exit status 3\n"}, "exit status 3"},
	} {
		if got := c.event.message(); got != c.want {
			t.Errorf("%+v gives %q, want %q", c.event, got, c.want)
		}
	}
}
