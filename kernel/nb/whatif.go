package nb

import (
	"context"
	"fmt"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/whatif"
)

// WhatIf says whether a change to a stored model helps, hurts, or cannot be told from noise. It takes at most one [whatif.Options].
func WhatIf(model string, change whatif.Change, given ...whatif.Options) *whatif.Answer {
	view, opts := cell.Progress(), optional(given)
	progress := opts.Progress
	opts.Progress = func(side string, p nerlib.Progress) {
		view.Advance(side, (float64(p.Epoch-1)+p.Done)/float64(p.Epochs), fmt.Sprintf("epoch %d of %d", p.Epoch, p.Epochs))
		if progress != nil {
			progress(side, p)
		}
	}
	answer, err := stoppable(func(ctx context.Context) (*whatif.Answer, error) {
		return whatif.Ask(ctx, Workspace(), model, change, opts)
	})
	view.Finish(nil, nerlib.Info{})
	return Must(answer, err)
}

// Diff lists the sentences of a corpus that two models tag differently.
func Diff(a, b Tagger, c *data.Corpus) *whatif.Difference {
	return Must(stoppable(func(ctx context.Context) (*whatif.Difference, error) {
		return whatif.Diff(ctx, a.Model, b.Model, c, nerlib.Options{})
	}))
}
