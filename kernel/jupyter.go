package kernel

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// jupyterLab is what pip installs. It brings nbconvert, which runs notebooks with no browser.
const jupyterLab = "jupyterlab>=4.2,<5"

// slowImport is an optional dependency of jsonschema, for a format that Jupyter does not use.
// Importing it takes more than a second, at every start of every Jupyter program.
const slowImport = "rfc3987-syntax"

// labSettings keep the private JupyterLab from opening with a question about news.
const labSettings = `{"@jupyterlab/apputils-extension:notification": {"fetchNews": "false"}}`

// findJupyter chooses the user's jupyter command if it has JupyterLab, else a private one, and returns
// a function that installs it. It comes before the long builds, so that a missing Python is reported at once.
func (s *setup) findJupyter(ctx context.Context) (install func(context.Context) error, err error) {
	installed := func(context.Context) error { return nil }
	if theirs, err := exec.LookPath("jupyter"); err == nil && s.hasLab(ctx, theirs) {
		s.jupyter = theirs
		return installed, nil
	}
	dir := filepath.Join(s.cache, "jupyter")
	python := filepath.Join(dir, "bin", "python")
	s.jupyter = filepath.Join(dir, "bin", "jupyter")
	if finished(dir) && exists(python) {
		return installed, nil
	} else if finished(dir) { // the Python that it links to was removed
		if err := os.Remove(filepath.Join(dir, marker)); err != nil {
			return nil, err
		}
	}
	var create, add, remove []string
	doing := "make a Python environment"
	if uv, err := exec.LookPath("uv"); err == nil {
		create = []string{uv, "venv", "--no-project", "--python", ">=3.9", dir}
		add = []string{uv, "pip", "install", "--python", python, jupyterLab}
		remove = []string{uv, "pip", "uninstall", "--python", python, slowImport}
	} else if python3, err := exec.LookPath("python3"); err == nil {
		doing += " (on Debian and Ubuntu, install python3-venv)"
		create = []string{python3, "-m", "venv", dir}
		add = []string{python, "-m", "pip", "install", "--disable-pip-version-check", "--no-input", "--no-compile", jupyterLab}
		remove = []string{python, "-m", "pip", "uninstall", "--yes", slowImport}
	} else {
		return nil, errors.New("JupyterLab needs Python, which is not on the PATH: " +
			"install Python 3.9 or later from https://www.python.org/downloads, or uv from https://docs.astral.sh/uv")
	}
	return func(ctx context.Context) error {
		return s.once(ctx, dir, func() error {
			s.step("installing a private JupyterLab (once)")
			if err := quietly(ctx, doing, process(ctx, s.cache, nil, create[0], create[1:]...)); err != nil {
				return err
			}
			if err := quietly(ctx, "install JupyterLab", process(ctx, s.cache, nil, add[0], add[1:]...)); err != nil {
				return err
			}
			_ = process(ctx, s.cache, nil, remove[0], remove[1:]...).Run() // if it stays, Jupyter only starts more slowly
			settings := filepath.Join(dir, "share", "jupyter", "lab", "settings")
			if err := os.MkdirAll(settings, 0o755); err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(settings, "overrides.json"), []byte(labSettings), 0o644)
		})
	}, nil
}

// hasLab asks a jupyter command whether it has JupyterLab. That takes a second
// or two, so a yes is remembered for as long as the program that gave it stays the same.
func (s *setup) hasLab(ctx context.Context, jupyter string) bool {
	lab, err := exec.LookPath("jupyter-lab")
	if err != nil {
		lab = filepath.Join(filepath.Dir(jupyter), "jupyter-lab")
	}
	ask := func() error { return process(ctx, "", nil, jupyter, "lab", "--version").Run() }
	info, err := os.Stat(lab)
	if err != nil {
		return ask() == nil
	}
	return s.once(ctx, filepath.Join(s.cache, "checked", digest(jupyter, lab, fmt.Sprint(info.ModTime().UnixNano()))), ask) == nil
}

// jupyterCommand prepares a Jupyter program that finds this very kernel, whatever
// else has been registered under its name. scratch is a folder that outlasts it.
func (s *setup) jupyterCommand(ctx context.Context, dir, workspace, scratch string, args ...string) (*exec.Cmd, error) {
	if _, err := s.register(scratch); err != nil {
		return nil, err
	}
	data := []string{scratch}
	if finished(s.widgetsDir()) && !s.jupyterHasWidgets() {
		data = append(data, filepath.Join(s.widgetsDir(), "share", "jupyter"))
	}
	env := []string{workspaceVariable + "=" + workspace, prepend("JUPYTER_PATH", data...)}
	if s.jupyterIsPrivate() {
		// Many containers set this. The private Jupyter, installed without bytecode, would then be compiled at every start.
		env = append(env, "PYTHONDONTWRITEBYTECODE=")
	}
	return process(ctx, dir, env, s.jupyter, args...), nil
}
