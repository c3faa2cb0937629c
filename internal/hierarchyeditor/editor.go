// Package hierarchyeditor is the Go side of the hierarchy explorer in a notebook, where tags can be moved.
//
// The moves are kept in memory, and nothing is stored until the user keeps them. Meanwhile a what-if can try them on a model.
package hierarchyeditor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/internal/live"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/internal/widget"
)

// These types are the messages of editor.js. internal/live/types.d.ts has the same ones for the script.
type (
	action string

	request struct {
		Do    action `json:"do"`
		Move  move   `json:"move"`
		Model string `json:"model"` // for a what-if
		On    string `json:"on"`    // the corpus to score that on, or empty for the model's own
		Name  string `json:"name"`  // to keep the hierarchy under
	}
	reply struct {
		Explorer live.Explorer `json:"explorer"`
		Name     string        `json:"name"` // that is offered for keeping it
		Moves    []move        `json:"moves"`
		Changes  []string      `json:"changes"`  // in words
		Changed  []string      `json:"changed"`  // the tags that those are about
		Commands []string      `json:"commands"` // that store the moves, or that stand for what was just kept
		Models   []string      `json:"models"`   // that were trained with the hierarchy as it was
		Kept     string        `json:"kept,omitempty"`
		WhatIf   *outcome      `json:"whatif,omitempty"`
	}
)

type editor struct {
	workspace *storage.Workspace
	spell     message.Spelling

	mu      sync.Mutex
	name    string // of a hierarchy, or of a model that stands for its own
	base    *hierarchy.Hierarchy
	edited  *hierarchy.Hierarchy
	moves   []move
	tagSets []string // to show first
	models  []string
	trial   *trial // the latest what-if, or nil
}

// New returns the editor of a hierarchy that a workspace has under a name, or that its model of that name has.
// spell gives the flag of an option.
func New(w *storage.Workspace, name string, h *hierarchy.Hierarchy, tagSets []string, spell message.Spelling) *widget.Widget {
	e := &editor{workspace: w, spell: spell, name: name, base: h, edited: h, tagSets: tagSets}
	return &widget.Widget{Title: name, Module: live.HierarchyEditor, Answer: widget.Answering(e.handle), Close: func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.endTrial()
	}}
}

func (e *editor) handle(_ context.Context, r request) (_ *reply, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	var kept []string
	switch r.Do {
	case "show":
	case "move":
		err = e.setMoves(append(slices.Clip(e.moves), r.Move))
	case "undo":
		err = e.setMoves(e.moves[:max(0, len(e.moves)-1)])
	case "discard":
		err = e.setMoves(nil)
	case "whatif":
		err = e.startTrial(r.Model, r.On)
	case "stop":
		e.endTrial()
	case "keep":
		kept, err = e.keep(r.Name)
	default:
		err = fmt.Errorf("there is no action %q", r.Do)
	}
	if err != nil {
		return nil, errors.New(message.Spell(err, e.spell))
	}
	out := e.state()
	if kept != nil {
		out.Kept, out.Commands = "Stored the hierarchy "+e.name+", as these commands would have.", kept
	}
	return out, nil
}

func (e *editor) state() *reply {
	out := &reply{Name: e.freeName(), Moves: append([]move{}, e.moves...), Commands: []string{}, Models: append([]string{}, e.models...)}
	corpora, first := e.workspace.AnnotatedIn(e.edited), []*hierarchy.TagSet(nil)
	for _, name := range e.tagSets {
		if t, err := e.edited.TagSet(name); err == nil {
			first = append(first, t)
		} else if at := slices.IndexFunc(corpora, func(c storage.Annotated) bool { return c.Stats.Name == name }); at >= 0 {
			first = append(first, corpora[at].TagSet)
		}
	}
	out.Explorer, _ = layout.Explorer(e.edited, corpora, first...).Live.(live.Explorer)
	out.Changes, out.Changed = describe(e.base, e.edited)
	if len(e.moves) > 0 {
		out.Commands = e.commands(out.Name)
	}
	if e.trial != nil {
		out.WhatIf = e.trial.outcome.Load()
	}
	return out
}

func (e *editor) setMoves(moves []move) error {
	edited, err := apply(e.base, moves)
	if err != nil {
		return err
	}
	if len(e.moves) == 0 {
		e.models = e.modelsOf(e.base)
	}
	e.endTrial()
	e.edited, e.moves = edited, moves
	return nil
}

// modelsOf returns the models that have a hierarchy. For any other, a what-if would be about more than the moves.
func (e *editor) modelsOf(h *hierarchy.Hierarchy) []string {
	return slices.DeleteFunc(e.workspace.Names(storage.Model), func(name string) bool {
		m, err := e.workspace.Model(name)
		return err != nil || !hierarchy.Diff(m.Hierarchy(), h).Same
	})
}

func (e *editor) isHierarchy(name string) bool {
	return e.workspace.Has(storage.Hierarchy, name) || slices.Contains(storage.ReadyHierarchies(), name)
}

// freeName returns a name for a changed copy.
func (e *editor) freeName() string {
	name := e.name + "-2"
	for n := 3; e.isHierarchy(name); n++ {
		name = fmt.Sprint(e.name, "-", n)
	}
	return name
}

// keep stores the moves under a name, which is new or the hierarchy's own. It returns the commands that do the same.
func (e *editor) keep(name string) ([]string, error) {
	commands, exists := e.commands(name), e.isHierarchy(name)
	switch {
	case len(e.moves) == 0:
		return nil, errors.New("there is no change to keep")
	case exists && name != e.name:
		return nil, fmt.Errorf("there is a hierarchy named %s already; choose a new name, or %s to change it in place", name, e.name)
	}
	step := e.workspace.Step(fmt.Sprintf("the edits of the hierarchy %s in the notebook", name))
	if !exists {
		if err := step.PutHierarchy(name, e.base); err != nil {
			return nil, err
		}
	}
	// The moves are made again, so that an edit by another cell since is not lost.
	kept, err := step.EditHierarchy(name, func(h *hierarchy.Hierarchy) (*hierarchy.Hierarchy, error) { return apply(h, e.moves) })
	if err != nil {
		return nil, err
	}
	e.name, e.base, e.edited, e.moves = name, kept, kept, nil
	return commands, nil
}
