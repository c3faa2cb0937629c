// Package kernel runs tagloom in Jupyter notebooks.
//
// Go cells are run by GoNB (github.com/janpfeifer/gonb), which compiles each
// as a program. This package builds it, gives it the module's source to
// compile against, and tells Jupyter about it. All of that lives in the user's
// cache, so a binary needs no checkout and, once set up, no network.
//
// Jupyter starts the tagloom binary, which unpacks its source under the hash of
// that source and then acts as a proxy for GoNB, running prompt cells itself.
// So cells always get that binary's own code. Go cells import package nb.
//
// GoNB does not run on Windows.
package kernel

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	whole "github.com/natefinch/atomic"

	"github.com/tagloom/tagloom/internal/command"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/plots/page"
)

// Commands returns the notebook commands. source holds the module's go.mod,
// go.sum and packages, and the lessons under notebooks/. Jupyter will start the
// running program with the arguments "notebook kernel FILE", which must reach them.
func Commands(source fs.FS) []command.Command {
	with := func(run func(*command.Call, *setup) (*command.Result, error)) func(*command.Call) (*command.Result, error) {
		return func(c *command.Call) (*command.Result, error) {
			var steps atomic.Int32
			s, err := newSetup(source, func(what string) {
				if c.Progress != nil {
					c.Progress(command.Progress{Name: "notebook", Done: -1, Text: what, Stage: int(steps.Add(1))})
				}
			})
			if err != nil {
				return nil, err
			}
			return run(c, s)
		}
	}
	return []command.Command{{
		Name: "notebook", Summary: "open the lessons in JupyterLab",
		Help: `It installs whatever is missing, which takes a minute or two the first time. It copies any lessons that are not there yet
			to DIR, by default ./lessons. Cells use this workspace. Ctrl-C stops JupyterLab.`,
		Example: "notebook",
		Args:    []command.Arg{{Name: "DIR", Optional: true, Complete: command.Paths}},
		Flags: []command.Flag{
			{Name: "port", Value: "N", Help: "Listen on this port of 127.0.0.1. Default: 8888, or a free port near it."},
			{Name: "no-browser", Help: "Print the address, and do not open a browser."},
		},
		Run: with(openLab),
	}, {
		Name: "notebook install", Summary: "set up the kernel for your own Jupyter or VS Code",
		Example: "notebook install",
		Flags:   []command.Flag{{Name: "no-jupyter", Help: "Do not install JupyterLab, even if it is missing."}},
		Run:     with(install),
	}, {
		Name: "notebook run", Summary: "run a notebook with no browser",
		Help:    "Cells run in the notebook's folder, and use this workspace. It fails at the first cell that fails, and never changes FILE.",
		Example: "notebook run lessons/1-first-tagger.ipynb --out done.ipynb",
		Args:    []command.Arg{{Name: "FILE", Complete: command.Paths}},
		Flags: []command.Flag{{Name: "out", Value: "FILE", Help: "Write the notebook, with its new outputs, to this file.",
			Complete: command.Paths}},
		Run: with(runNotebook),
	}, {
		Name: "notebook kernel", Summary: "run the kernel; Jupyter starts this command itself",
		Example: "notebook kernel connection.json",
		Args:    []command.Arg{{Name: "FILE", Complete: command.Paths}},
		Run: with(func(c *command.Call, s *setup) (*command.Result, error) {
			return nil, s.launch(c, c.Args[0], c.Workspace)
		}),
	}}
}

func openLab(c *command.Call, s *setup) (*command.Result, error) {
	opts := labOptions{dir: "lessons", workspace: c.Workspace.Dir(), noBrowser: c.Has("no-browser")}
	if len(c.Args) > 0 {
		opts.dir = expandHome(c.Args[0])
	}
	if c.Has("port") {
		opts.port, _ = strconv.Atoi(c.Flag("port"))
		if opts.port < 1 || opts.port > 65535 {
			return nil, fmt.Errorf("--port: %q is not a whole number from 1 to 65535", c.Flag("port"))
		}
	}
	opts.ready = func(l lab) {
		shown := page.Page{
			layout.Text("JupyterLab shows %s, and cells use the workspace %s.", l.Folder, l.Workspace),
			page.Line{{Text: l.URL, Style: page.Code}},
			page.Note("Ctrl-C stops it."),
		}
		if c.Show != nil {
			_ = c.Show(&command.Result{Value: l, Page: shown, JSON: c.Has("json")}) // the browser opens all the same
		}
	}
	return nil, s.serveLab(c, opts)
}

func install(c *command.Call, s *setup) (*command.Result, error) {
	spec, err := s.install(c, !c.Has("no-jupyter"))
	if err == nil {
		err = s.warm(c)
	}
	if err != nil {
		return nil, err
	}
	shown := page.Page{layout.Text("The kernel %q is registered in %s", displayName, spec)}
	if s.jupyter != "" {
		shown = append(shown, layout.Text("Jupyter is %s", s.jupyter))
	}
	if !s.jupyterIsPrivate() {
		shown = append(shown, page.Note("For the widgets in a Jupyter that tagloom does not start, run there: pip install anywidget"))
	}
	shown = append(shown,
		page.Note("Unless tagloom starts Jupyter, cells use the workspace $"+workspaceVariable+", else .tagloom beside the notebook."))
	return &command.Result{Page: shown, Value: struct {
		Kernelspec string `json:"kernelspec"`
		Jupyter    string `json:"jupyter,omitempty"`
		Cache      string `json:"cache"`
	}{spec, s.jupyter, s.cache}}, nil
}

func runNotebook(c *command.Call, s *setup) (*command.Result, error) {
	file, out := expandHome(c.Args[0]), expandHome(c.Flag("out"))
	if out != "" {
		switch {
		case sameFile(file, out):
			return nil, fmt.Errorf("--out %s would overwrite this command's own input; choose another place", out)
		case c.Storage().Owns(out):
			return nil, fmt.Errorf("--out %s lies among the workspace's own files; choose another place", out)
		case isFolder(out):
			return nil, fmt.Errorf("--out %s is a folder; name a file", out)
		case !isFolder(filepath.Dir(out)):
			return nil, fmt.Errorf("--out %s: there is no folder %s", out, filepath.Dir(out))
		}
	}
	executed, cells, err := s.execute(c, file, c.Workspace.Dir())
	if err != nil {
		return nil, err
	}
	shown := page.Page{layout.Text("Every cell of %s ran: %d in all.", file, cells)}
	if out != "" {
		if err := whole.WriteFile(out, bytes.NewReader(executed)); err != nil {
			return nil, err
		}
		shown = append(shown, layout.Text("Wrote %s.", out))
	}
	return &command.Result{Page: shown, Value: struct {
		Cells int    `json:"cells"`
		Out   string `json:"out,omitempty"`
	}{cells, out}}, nil
}

// expandHome does at the prompt what a shell does for arguments.
func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return home + path[1:]
	}
	return path
}
