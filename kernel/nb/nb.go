// Package nb is what a notebook cell imports.
//
//	t1, t2 := nb.Corpus("clinic-t1"), nb.Corpus("clinic-t2")
//	m := nb.Train("joint", nerlib.Config{Hierarchy: nb.Hierarchy("clinic")}, t1, t2)
//	nb.Show(m.Evaluate(t1))
//
// Each cell is a program of its own, so what should outlast it lives in the
// workspace, under a name. The prompt sees the same names.
//
// Calls here return no errors: an error is printed as one line, and ends the
// cell. So does the stop button. A program that must handle either should use
// packages nerlib and workspace. Outside a notebook, the same calls print text.
package nb

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/clinic"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/render"
	"github.com/tagloom/tagloom/kernel/internal/output"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// Must returns the value of a call into the library, or ends the cell with its error.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Check ends the cell with an error, unless that is nil.
func Check(err error) {
	if err != nil {
		fail(err)
	}
}

func fail(err error) {
	reason, folder := render.Safe(err.Error()), os.Getenv(output.FolderVariable)
	switch {
	case cell.Send != nil && folder != "" && os.WriteFile(filepath.Join(folder, output.FailureFile), []byte(reason), 0o600) == nil:
		// The kernel shows it as the cell's error.
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "Stopped.")
	default:
		fmt.Fprintln(os.Stderr, "error:", reason)
	}
	os.Exit(1)
}

// failOnPanic, when deferred, ends the cell with a one-line error for a panic, such as a nil corpus causes.
func failOnPanic() {
	if fault := recover(); fault != nil {
		Check(fmt.Errorf("%v", fault))
	}
}

// stoppable makes a call that the stop button cancels. Between such calls the
// button ends the cell at once, as it does any program.
func stoppable[T any](call func(context.Context) (T, error)) (T, error) {
	ctx, release := signal.NotifyContext(context.Background(), os.Interrupt)
	defer release()
	defer failOnPanic()
	value, err := call(ctx)
	if ctx.Err() != nil && (err == nil || errors.Is(err, context.Cause(ctx))) {
		err = ctx.Err()
	}
	return value, err
}

// Workspace returns the workspace: $TAGLOOM_WORKSPACE, else .tagloom beside the notebook.
func Workspace() *workspace.Workspace { return Must(workspace.Open("")) }

// Corpus returns a corpus of the workspace, or with "NAME:SPLIT" one split of
// it. The clinical notes, clinic-t1 to clinic-t3, need no loading.
func Corpus(ref string) *data.Corpus {
	w := Workspace()
	if name, _, _ := strings.Cut(ref, ":"); slices.Contains(clinic.Names(), name) && !w.Has(workspace.Corpus, name) {
		Check(w.PutCorpus(Must(clinic.Corpus(name))))
	}
	return Must(w.Corpus(ref))
}

// Hierarchy returns a hierarchy of the workspace, or a ready-made one.
func Hierarchy(name string) *hierarchy.Hierarchy { return Must(Workspace().Hierarchy(name)) }
