package output

import (
	"cmp"
	"context"
	"strings"

	"github.com/tagloom/tagloom/internal/command"
	"github.com/tagloom/tagloom/internal/render"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/workspace"
	"github.com/tagloom/tagloom/plots/page"
)

// Run runs lines of the prompt, and shows their results. It stops at the first that fails.
func (c *Cell) Run(ctx context.Context, w *workspace.Workspace, lines string) error {
	view, table := c.Progress(), command.New()
	session := command.Session{
		Workspace: w,
		Notebook:  c.Notebook,
		Warn:      c.Warn,
		Note:      func(message string) { c.Show(page.Page{page.Note(message)}) },
		Progress: func(p command.Progress) {
			if p.Training != nil {
				view.Training(p.Name, *p.Training)
			} else {
				view.Advance(p.Name, p.Done, p.Text)
			}
		},
		Show: func(r *command.Result) error {
			if r.JSON {
				view.Finish(nil, nerlib.Info{})
				return render.JSON(c.stream(), r.Value)
			}
			view.Finish(r.Page, r.Trained())
			return nil
		},
	}
	for line, err := range command.Lines(strings.NewReader(lines)) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		session.Out = c.stream()
		result, err := table.Run(ctx, session, line)
		if err := cmp.Or(err, session.Show(cmp.Or(result, &command.Result{}))); err != nil {
			return err
		}
	}
	return nil
}
