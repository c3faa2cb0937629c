package experiment

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// Integration runs the full tag-set integration experiment (Beryozkin et al.,
// section 6.2), and stores it under a name. The models learn from all the
// training corpora, beside a single model for each, named "CORPUS alone". All are
// scored on each of the tests: by default, the training corpora's test splits.
func Integration(ctx context.Context, w *workspace.Workspace, name string, opts Options, train, tests []*data.Corpus) (*Results, error) {
	if len(tests) == 0 {
		tests = train
	}
	p, err := newPlanner(w, "integration", opts, slices.Concat(train, tests), nerlib.Kinds()...)
	if err := cmp.Or(err, distinct(train), distinct(tests)); err != nil {
		return nil, err
	}
	if len(train) < 2 {
		return nil, errors.New("an integration needs at least two corpora to train on")
	}
	var views []view
	for _, c := range train {
		if _, err := c.Select(cmp.Or(c.Selected, data.Train)); err != nil {
			return nil, err
		}
		views = append(views, p.pin(c))
	}
	for _, c := range tests {
		gold, err := testSplit(c)
		if err == nil {
			gold, err = p.gold(gold)
		}
		if err != nil {
			return nil, err
		}
		test := p.pin(gold)
		for i, alone := range train {
			p.add(Cell{Model: alone.String() + " alone", Test: c.String()}, kept(p.single(), views[i]), test)
		}
		for _, kind := range p.opts.Models {
			p.add(Cell{Model: string(kind), Test: c.String()}, kept(kind, views...), test)
		}
	}
	return p.run(ctx, name)
}
