package hierarchyeditor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/whatif"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// A trial is a what-if that runs in the background.
type trial struct {
	stop    context.CancelFunc
	running sync.WaitGroup
	outcome atomic.Pointer[outcome]
}

// An outcome has one of Working, HTML and Error.
type outcome struct {
	Commands []string `json:"commands"` // that ask the same
	Working  string   `json:"working,omitempty"`
	HTML     string   `json:"html,omitempty"`
	Error    string   `json:"error,omitempty"`
}

func (e *editor) startTrial(model, on string) error {
	if len(e.moves) == 0 || !slices.Contains(e.models, model) {
		return fmt.Errorf("a what-if needs a change, and a model that was trained with the hierarchy %s", e.name)
	}
	e.endTrial()
	commands := append(e.commands(e.freeName()), fmt.Sprintf("whatif %s %s %s", model, e.spell(message.TrainHierarchy), e.freeName()))
	if all := edits(e.moves); len(all) == 1 {
		commands = []string{"whatif " + model + " " + all[0][0] + " " + all[0][1]}
	}
	var opts whatif.Options
	if on != "" {
		corpus, err := e.workspace.Corpus(on)
		if err != nil {
			return err
		}
		opts.On = []*data.Corpus{corpus}
		commands[len(commands)-1] += " " + e.spell(message.On) + " " + on
	}
	ctx, stop := context.WithCancel(context.Background())
	t := &trial{stop: stop}
	e.trial = t
	t.outcome.Store(&outcome{Commands: commands, Working: "Scoring " + model})
	opts.Progress = func(side string, p nerlib.Progress) {
		name := map[string]string{"before": model, "after": "the variant"}[side]
		if p.Teachers {
			name += "'s teachers"
		}
		t.outcome.Store(&outcome{Commands: commands, Working: fmt.Sprintf("Training %s: epoch %d of at most %d", name, p.Epoch, p.Epochs)})
	}
	change := whatif.Change{Hierarchy: e.edited, Description: e.description()}
	t.running.Go(func() {
		result := &outcome{Commands: commands}
		defer func() {
			if fault := recover(); fault != nil {
				result.Error = fmt.Sprint("a fault in tagloom itself: ", fault)
			}
			t.outcome.Store(result)
		}()
		if answer, err := whatif.Ask(ctx, (*workspace.Workspace)(e.workspace), model, change, opts); err != nil {
			result.Error = message.Spell(err, e.spell)
		} else {
			result.HTML = layout.WhatIf(answer).Spelt(e.spell).HTML()
		}
	})
	return nil
}

func (e *editor) description() string {
	var parts []string
	for _, m := range e.moves {
		switch {
		case m.To == "":
			parts = append(parts, m.Tag+" is no longer under "+m.From)
		case m.From == "":
			parts = append(parts, m.Tag+" is under "+m.To)
		default:
			parts = append(parts, m.Tag+" moves from "+m.From+" to "+m.To)
		}
	}
	return strings.Join(parts, " and ")
}

// endTrial stops the what-if, if there is one, and forgets its outcome.
func (e *editor) endTrial() {
	if e.trial != nil {
		e.trial.stop()
		e.trial.running.Wait()
		e.trial = nil
	}
}
