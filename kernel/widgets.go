package kernel

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
)

// widgetPackages have the extensions of JupyterLab that run widgets.
// Their Python code is never imported, so their dependencies are not needed.
var widgetPackages = []string{"anywidget>=0.9,<1", "jupyterlab_widgets>=3.0.10,<4"}

// widgetsDir holds those packages for a Jupyter of the user's own, into which tagloom installs nothing.
func (s *setup) widgetsDir() string { return filepath.Join(s.cache, "widgets") }

func (s *setup) jupyterIsPrivate() bool { return strings.HasPrefix(s.jupyter, s.cache) }

func (s *setup) jupyterHasWidgets() bool {
	return exists(filepath.Join(filepath.Dir(s.jupyter), "..", "share", "jupyter", "labextensions", "anywidget"))
}

// installWidgets installs the extensions, unless the chosen Jupyter has them.
func (s *setup) installWidgets(ctx context.Context) error {
	python, done, place := "python3", s.widgetsDir(), []string{"--target", s.widgetsDir()}
	if s.jupyterIsPrivate() {
		python, done, place = filepath.Join(filepath.Dir(s.jupyter), "python"), filepath.Join(s.cache, "jupyter", "widgets"), nil
	} else if s.jupyterHasWidgets() {
		return nil
	}
	return s.once(ctx, done, func() error {
		s.step("installing anywidget (once)")
		add := process(ctx, s.cache, nil, python, "-m", "pip", "install", "--disable-pip-version-check", "--no-input", "--no-compile")
		if uv, err := exec.LookPath("uv"); err == nil {
			add = process(ctx, s.cache, nil, uv, "pip", "install", "--python", python)
		}
		add.Args = append(append(append(add.Args, "--no-deps"), place...), widgetPackages...)
		return quietly(ctx, "install anywidget", add)
	})
}
