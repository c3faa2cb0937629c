package kernel

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/tagloom/tagloom/internal/memory"
	"github.com/tagloom/tagloom/kernel/internal/front"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// launch runs the kernel, which talks to Jupyter as the connection file says.
func (s *setup) launch(ctx context.Context, connectionFile string, w *workspace.Workspace) error {
	if _, err := os.Stat(connectionFile); err != nil {
		return err
	}
	// Jupyter will not wait for a warm-up: after an upgrade, the first cell compiles what is new.
	if err := s.prepare(ctx); err != nil {
		return err
	}
	gonb := exec.Command(filepath.Join(s.tools, "bin", "gonb"), "--raw_error", "--kernel")
	// Cells are programs, and need a limit too. The user's own setting comes later in the list, and wins.
	memoryLimit := []string{fmt.Sprint("GOMEMLIMIT=", memory.SoftLimit())}
	gonb.Env = slices.Concat(memoryLimit, os.Environ(), s.cellSettings(), []string{workspaceVariable + "=" + w.Dir()})
	gonb.Stdout, gonb.Stderr = os.Stdout, os.Stderr
	return front.Serve(ctx, connectionFile, w, gonb, s.exported)
}

func (s *setup) cellSettings() []string {
	return slices.Concat(goSettings, []string{
		prepend("PATH", filepath.Join(s.release, "bin"), filepath.Join(s.tools, "bin")),
		goVariable + "=" + s.goTool,
	})
}

// A kernelspec tells Jupyter how to start a kernel.
type kernelspec struct {
	Argv          []string          `json:"argv"`
	DisplayName   string            `json:"display_name"`
	Language      string            `json:"language"`
	InterruptMode string            `json:"interrupt_mode"`
	Env           map[string]string `json:"env"`
}

// register writes the kernelspec into a Jupyter data folder, and returns its path.
func (s *setup) register(dataDir string) (string, error) {
	program, err := s.stableExecutable()
	if err != nil {
		return "", err
	}
	literal := strings.NewReplacer("$", "$$").Replace // Jupyter expands $NAME in env
	content, err := json.MarshalIndent(kernelspec{
		Argv:          []string{program, "notebook", "kernel", "{connection_file}"},
		DisplayName:   displayName,
		Language:      "go",
		InterruptMode: "message",
		Env:           map[string]string{cacheVariable: literal(s.cache), goVariable: literal(s.goTool)},
	}, "", "  ")
	if err != nil {
		return "", err
	}
	path := filepath.Join(dataDir, "kernels", kernelName, "kernel.json")
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	return path, atomic.WriteFile(path, bytes.NewReader(append(content, '\n')))
}

// stableExecutable returns a path that will go on starting this program, or its upgrade.
func (s *setup) stableExecutable() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	if strings.Contains(program, string(filepath.Separator)+"go-build") { // go run will delete it
		f, err := os.Open(program)
		if err != nil {
			return "", err
		}
		defer f.Close()
		kept := filepath.Join(s.release, "program")
		if err := atomic.WriteFile(kept, f); err != nil {
			return "", err
		}
		return kept, os.Chmod(kept, 0o755)
	}
	// A package manager upgrades by moving a link, so prefer the name that the user typed.
	if typed, err := exec.LookPath(os.Args[0]); err == nil && sameFile(typed, program) {
		return filepath.Abs(typed)
	}
	return program, nil
}

// jupyterDataDir returns the folder where Jupyter and VS Code look for the user's kernels.
func jupyterDataDir() (string, error) {
	if dir := os.Getenv("JUPYTER_DATA_DIR"); dir != "" {
		return filepath.Abs(dir)
	}
	if dir := os.Getenv("XDG_DATA_HOME"); dir != "" && runtime.GOOS != "darwin" {
		return filepath.Join(dir, "jupyter"), nil
	}
	home, err := os.UserHomeDir()
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Jupyter"), err
	}
	return filepath.Join(home, ".local", "share", "jupyter"), err
}
