package workspace_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

func check(err error) { must(0, err) }

// same compares a value, as it prints, with a text.
func same[T any](t *testing.T, what string, got T, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s:\n got %v\nwant %s", what, got, want)
	}
}

func fresh(t *testing.T) *workspace.Workspace {
	return must(workspace.Open(filepath.Join(t.TempDir(), "workspace")))
}

// reopened is the workspace as the next process finds it.
func reopened(w *workspace.Workspace) *workspace.Workspace { return must(workspace.Open(w.Dir())) }

func files(w *workspace.Workspace) *storage.Workspace { return (*storage.Workspace)(w) }

// notes is a tiny synthetic corpus about one person.
func notes(name, person string) *data.Corpus {
	c := &data.Corpus{Name: name, Synthetic: true}
	for _, split := range []data.Split{data.Train, data.Dev, data.Test} {
		d := data.FromWords(
			data.Words{Words: []string{person, "left", "Tolvik"}, Spans: []data.Span{{End: 1, Label: "Name"}, {Start: 2, End: 3, Label: "City"}}},
			data.Words{Words: []string{"we", "saw", person}, Spans: []data.Span{{Start: 2, End: 3, Label: "Name"}}})
		d.Split = split
		c.Documents = append(c.Documents, d)
	}
	return c
}

func tiny(epochs int) workspace.TrainOptions {
	return workspace.TrainOptions{Config: nerlib.Config{Epochs: epochs, Patience: nerlib.Off, Hidden: 4, Rate: 0.05, Threads: 1}}
}

func exported(m *nerlib.Model) []byte {
	var file bytes.Buffer
	check(m.Save(&file, nerlib.SaveOptions{}))
	return file.Bytes()
}

func TestAStepHoldsOnlyTheChangesMadeThroughIt(t *testing.T) {
	w := fresh(t)
	first, second := w.Step("first"), w.Step("second")
	check(w.PutCorpus(notes("outside", "Una")))
	check(second.PutCorpus(notes("b", "Odo")))
	check(first.PutCorpus(notes("a1", "Ilsa")))
	check(first.Replacing().PutCorpus(notes("a2", "Ilsa")))

	same(t, "the step undone", must(w.Undo()), "first")
	same(t, "what is left", w.Names(workspace.Corpus), "[b outside]")
	same(t, "the step undone next", must(w.Undo()), "second")
	same(t, "what is left then", w.Names(workspace.Corpus), "[outside]")
	same(t, "the step redone", must(w.Redo()), "second")
}

func TestTheStepsOfTwoGoroutinesDoNotMix(t *testing.T) {
	w := fresh(t)
	var writers sync.WaitGroup
	for _, name := range []string{"a", "b"} {
		step := w.Step(name)
		writers.Go(func() {
			for i := range 4 {
				check(step.PutCorpus(notes(fmt.Sprint(name, i), "Ilsa")))
			}
		})
	}
	writers.Wait()
	for before := w.Names(workspace.Corpus); len(before) > 0; before = w.Names(workspace.Corpus) {
		undone := must(w.Undo())
		gone := slices.DeleteFunc(before, func(name string) bool { return w.Has(workspace.Corpus, name) })
		if len(gone) == 0 || slices.ContainsFunc(gone, func(name string) bool { return !strings.HasPrefix(name, undone) }) {
			t.Fatalf("undoing the step %s took back %v", undone, gone)
		}
	}
}
