package kernel

import (
	"context"
	"errors"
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
// user's PATH, and a cell's PATH starts with the stand-in in the cache; for both,
// $TAGLOOM_GO names the one that was found before.
func findGo(cache string) (string, error) {
	for _, name := range []string{"go", os.Getenv(goVariable)} {
		if path, err := exec.LookPath(name); err == nil && !strings.HasPrefix(path, cache+string(filepath.Separator)) {
			return path, nil
		}
	}
	return "", errors.New("notebook cells are compiled with Go, which is not on the PATH: install Go 1.26 or later from https://go.dev/dl")
}

// buildTools builds them in a module of their own, so that tagloom's needs nothing of theirs.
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
		s.step("building GoNB, goimports and gopls (a minute or two, once)")
		return quietly(ctx, "build GoNB and gopls", process(ctx, s.tools, goSettings, s.goTool,
			"build", "-mod=mod", "-buildvcs=false", "-ldflags=-s -w", "-o", "bin/", "tool"))
	})
}

const warmCell = `package main

import "` + module + `/kernel/nb"

func main() {
	nb.Show()
}
`

// warm compiles a cell as GoNB will, which downloads all that cells need and fills
// Go's build cache. It then fills that of gopls, or the first completion would time out.
func (s *setup) warm(ctx context.Context) error {
	dir := filepath.Join(s.release, "warm")
	return s.once(ctx, dir, func() error {
		s.step("compiling tagloom for cells (a minute or two, once for each version)")
		if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte(warmCell), 0o644); err != nil {
			return err
		}
		env := append(s.cellSettings(), "GONB_TMP_DIR="+dir)
		for _, args := range [][]string{{"mod", "init", "cell"}, {"build", "-o", os.DevNull, "."}} {
			if err := quietly(ctx, "compile a cell", process(ctx, dir, env, filepath.Join(s.release, "bin", "go"), args...)); err != nil {
				return err
			}
		}
		s.step("indexing tagloom for completion")
		return quietly(ctx, "index a cell", process(ctx, dir, env, filepath.Join(s.tools, "bin", "gopls"), "definition", "main.go:6:5"))
	})
}
