package nb

import (
	"context"
	"errors"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/workspace"
	"github.com/tagloom/tagloom/plots/page"
)

// Train trains a model, drawing its curve as it goes, and stores it under a name.
//
// With the same inputs as before, it takes the stored model and does not train.
// The stop button ends the cell, and stores the best epoch so far unless the name has a finished model; running the
// cell again resumes from the last epoch that was finished.
func Train(name string, config nerlib.Config, corpora ...*data.Corpus) Tagger {
	view := cell.Progress()
	var ifStopped page.Page // before there is a model
	progress, warn := config.Progress, config.Warn
	config.Progress = func(p nerlib.Progress) {
		shown := name
		if p.Teachers {
			shown += "'s teachers"
			if len(p.Curve) > 0 {
				ifStopped = page.Page{page.Note("The teachers' finished epochs are kept. Run the cell again to resume.")}
			}
		}
		view.Training(shown, p)
		if progress != nil {
			progress(p)
		}
	}
	config.Warn = func(message string) {
		cell.Warn(message)
		if warn != nil {
			warn(message)
		}
	}
	trained, err := stoppable(func(ctx context.Context) (*workspace.Trained, error) {
		return Workspace().Train(ctx, name, workspace.TrainOptions{Config: config, Resume: true}, corpora...)
	})
	if trained == nil {
		if !errors.Is(err, context.Canceled) {
			ifStopped = nil
		}
		view.Finish(ifStopped, nerlib.Info{})
		fail(err)
	}
	summary, info := layout.Trained(trained), trained.Models[0].Info()
	if trained.Unstored {
		summary = page.Page{page.Note("The training was stopped, so " + name + " is still the finished model that it was.")}
	}
	if info.Unfinished || trained.Unstored {
		summary = append(summary, page.Note("Run the cell again to resume."))
	}
	view.Finish(summary, info)
	Check(err)
	return Tagger{trained.Models[0]}
}
