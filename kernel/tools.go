package kernel

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// GoNB calls gopls and goimports. The version of goimports is the one that gopls requires.
const (
	gonb      = "github.com/janpfeifer/gonb@v0.11.4"
	gopls     = "golang.org/x/tools/gopls@v0.23.0"
	goimports = "golang.org/x/tools/cmd/goimports"
)

// goSettings keep the user's go.work and cross-compiling out of what is built here.
var goSettings = []string{"GOWORK=off", "GO111MODULE=on", "GOOS=", "GOARCH="}

// findGo returns the go command. An editor may start the kernel without the
// user's PATH, and a cell's PATH starts with the wrapper in the cache; for both,
// $TAGLOOM_GO names the one that was found before.
func findGo(cache string) (string, error) {
	for _, name := range []string{"go", os.Getenv(goVariable)} {
		if path, err := exec.LookPath(name); err == nil && !strings.HasPrefix(path, cache+string(filepath.Separator)) {
			return path, nil
		}
	}
	return "", errors.New("notebook cells are compiled with Go, which is not on the PATH: install Go 1.26 or later from https://go.dev/dl")
}

// buildTools builds GoNB, goimports and gopls in a module of their own, to keep their dependencies out of tagloom's.
func (s *setup) buildTools(ctx context.Context) error {
	return s.once(ctx, s.tools, func() error {
		// The go line has an older Go fetch this one, or say that it is too old.
		if err := os.WriteFile(filepath.Join(s.tools, "go.mod"), []byte("module tools\n\ngo 1.26.0\n\ntool "+goimports+"\n"), 0o644); err != nil {
			return err
		}
		s.step("downloading GoNB, goimports and gopls")
		if err := quietly(ctx, "download GoNB and gopls", process(ctx, s.tools, goSettings, s.goTool, "get", "-tool", gonb, gopls)); err != nil {
			return err
		}
		// These are half of the compiling, and little of what completion runs.
		args := []string{"build", "-v", "-mod=mod", "-buildvcs=false", "-ldflags=-s -w", "-o", "bin/"}
		for _, packages := range []string{"honnef.co/...", "golang.org/x/tools/gopls/...", "github.com/modelcontextprotocol/..."} {
			args = append(args, "-gcflags="+packages+"=-N -l -dwarf=false")
		}
		return s.compile(ctx, "build GoNB and gopls", "building GoNB, goimports and gopls (a minute or two, once)",
			process(ctx, s.tools, goSettings, s.goTool, append(args, "tool")...))
	})
}

// compile runs a go build -v, and reports how many packages it has compiled.
func (s *setup) compile(ctx context.Context, doing, step string, build *exec.Cmd) error {
	s.step(step)
	log := &buildLog{each: func(packages int) { s.step(fmt.Sprintf("%s: %d packages so far", step, packages)) }}
	build.Env = append(build.Env, "GOGC=400") // the compiler would spend a quarter of its time collecting garbage
	build.Stdout, build.Stderr = log, log
	return failure(ctx, doing, build.Run(), log.text.String())
}

// A buildLog is what a go build -v prints: a line for each package.
type buildLog struct {
	each     func(packages int) // is called for every 25
	text     bytes.Buffer
	packages int
}

func (l *buildLog) Write(b []byte) (int, error) {
	for range bytes.Count(b, []byte("\n")) {
		l.packages++
		if l.packages%25 == 0 {
			l.each(l.packages)
		}
	}
	return l.text.Write(b)
}

const warmCell = `package main

import "` + module + `/kernel/nb"

func main() {
	nb.Show()
}
`

// warmInBackground is warm while JupyterLab runs. Prompt cells do not need it, and an early Go cell only takes longer.
func (s *setup) warmInBackground(ctx context.Context) {
	if finished(s.indexDir()) {
		return
	}
	if err := s.warm(ctx); err == nil {
		s.step("Go cells are ready too")
	} else if ctx.Err() == nil {
		s.step("prompt cells work, but Go cells may not: " + err.Error())
	}
}

func (s *setup) warmDir() string  { return filepath.Join(s.release, "warm") }
func (s *setup) indexDir() string { return filepath.Join(s.release, "indexed") }

// warm fills Go's build cache, and then the cache of gopls, without which the first completion would time out.
func (s *setup) warm(ctx context.Context) error {
	if err := s.precompile(ctx); err != nil {
		return err
	}
	return s.once(ctx, s.indexDir(), func() error {
		s.step("indexing tagloom for completion")
		gopls, env := filepath.Join(s.tools, "bin", "gopls"), append(s.cellSettings(), "GONB_TMP_DIR="+s.warmDir())
		return quietly(ctx, "index a cell", process(ctx, s.warmDir(), env, gopls, "definition", "main.go:6:5"))
	})
}

// precompile compiles a cell as GoNB will, which downloads all that cells need and fills Go's build cache.
func (s *setup) precompile(ctx context.Context) error {
	dir := s.warmDir()
	return s.once(ctx, dir, func() error {
		if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte(warmCell), 0o644); err != nil {
			return err
		}
		env := append(s.cellSettings(), "GONB_TMP_DIR="+dir)
		wrapper := filepath.Join(s.release, "bin", "go")
		if err := quietly(ctx, "compile a cell", process(ctx, dir, env, wrapper, "mod", "init", "cell")); err != nil {
			return err
		}
		build := process(ctx, dir, env, wrapper, "build", "-v", "-o", os.DevNull, ".")
		return s.compile(ctx, "compile a cell", "compiling tagloom for Go cells (once for each version)", build)
	})
}
