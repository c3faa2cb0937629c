package kernel

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"
)

const (
	module      = "github.com/tagloom/tagloom"
	kernelName  = "tagloom"
	displayName = "Go (tagloom)"

	cacheVariable     = "TAGLOOM_NOTEBOOK_CACHE"
	workspaceVariable = "TAGLOOM_WORKSPACE"
	goVariable        = "TAGLOOM_GO" // the real go command
)

// A setup knows what the kernel is made from, and where. Its methods do only what
// is not done yet. They may be interrupted at any point, and several processes
// may call them at once.
type setup struct {
	source fs.FS
	step   func(what string) // is called before each slow step, on any goroutine

	cache   string // holds all that is installed
	tools   string // holds gonb, goimports and gopls
	release string // holds all that depends on source
	goTool  string
	jupyter string // set by findJupyter
}

func newSetup(source fs.FS, step func(what string)) (*setup, error) {
	if runtime.GOOS == "windows" {
		return nil, errors.New("the notebook kernel does not run on Windows: " +
			"install tagloom inside WSL (https://learn.microsoft.com/windows/wsl/install) and run it there")
	}
	s := &setup{source: source, step: step}
	var err error
	if s.cache, err = cacheDir(); err != nil {
		return nil, err
	}
	if s.goTool, err = findGo(s.cache); err != nil {
		return nil, err
	}
	hash, err := hashSource(source)
	if err != nil {
		return nil, err
	}
	s.tools = filepath.Join(s.cache, "tools-"+digest(gonb, gopls, runtime.GOOS, runtime.GOARCH))
	s.release = filepath.Join(s.cache, "source", hash)
	return s, nil
}

func cacheDir() (string, error) {
	if dir := os.Getenv(cacheVariable); dir != "" {
		return filepath.Abs(dir)
	}
	user, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no cache folder (%w); set $%s", err, cacheVariable)
	}
	return filepath.Join(user, "tagloom", "notebook"), nil
}

// prepare makes what the kernel needs to start, and touches nothing outside the caches.
func (s *setup) prepare(ctx context.Context) error {
	if err := s.buildTools(ctx); err != nil {
		return err
	}
	return s.unpack(ctx)
}

// prepareWithJupyter runs prepare, and at the same time installs JupyterLab if it is missing.
// One needs the processor, and the other mostly the network.
func (s *setup) prepareWithJupyter(ctx context.Context) error {
	installJupyter, err := s.findJupyter(ctx)
	if err != nil {
		return err
	}
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() error { return installJupyter(ctx) })
	both.Go(func() error { return s.prepare(ctx) })
	return both.Wait()
}

// install makes the kernel, registers it with the user's Jupyter and VS Code, and returns the path of its kernelspec.
func (s *setup) install(ctx context.Context, withJupyter bool) (string, error) {
	dir, err := jupyterDataDir()
	if err != nil {
		return "", err
	}
	prepare := s.prepare
	if withJupyter {
		prepare = s.prepareWithJupyter
	}
	if err := prepare(ctx); err != nil {
		return "", err
	}
	if withJupyter {
		if err := s.installWidgets(ctx); ctx.Err() != nil {
			return "", ctx.Err()
		} else if err != nil { // as it may be after an upgrade, with no network
			s.step("all but the widgets will work: " + err.Error())
		}
	}
	return s.register(dir)
}

// once calls fill to make the folder dir, unless that has been done. A folder counts
// only when it has its marker file, so what an interrupted fill leaves is thrown away.
// (Renaming a finished folder into place would break a Python environment.)
func (s *setup) once(ctx context.Context, dir string, fill func() error) error {
	if finished(dir) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	lock := flock.New(dir + ".lock")
	defer lock.Close()
	if free, err := lock.TryLock(); err != nil {
		return err
	} else if !free {
		s.step("waiting for another tagloom that is setting up")
		if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
			return err
		}
	}
	if finished(dir) {
		return nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	if err := fill(); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, marker), nil, 0o644)
}

const marker = ".finished"

func finished(dir string) bool { return exists(filepath.Join(dir, marker)) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
