package experiment_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/command"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/experiment"
	"github.com/tagloom/tagloom/nerlib/workspace"
	"github.com/tagloom/tagloom/repl"
)

// TestMain puts tagloom on the PATH, for Slurm's tasks and the papers' scripts.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tagloom": func() { os.Exit(repl.Main(command.New(), os.Args[1:])) }})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// need skips a test that lacks a program, except in CI.
func need(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			lack(t, "there is no "+program+" on the PATH")
		}
	}
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it takes several seconds")
	}
}

func lack(t *testing.T, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(what)
	}
	t.Skip(what)
}

func openAt(dir string) *workspace.Workspace { return must(workspace.Open(dir)) }

func newWorkspace(t *testing.T) *workspace.Workspace {
	return openAt(filepath.Join(t.TempDir(), "workspace"))
}

var places = must(hierarchy.Read(strings.NewReader(`
tags:
  Name: []
  Date: []
  Location: [City, Hospital]
tagsets:
  notes: [Name, Date, City, Hospital]
  news: {PER: Name, LOC: Location}
  letters: {who: Name, when: Date, ward: Hospital}
`), "places"))

// The words of the invented corpora, with the tag of each.
var lexicon = [][2]string{
	{"Ilsa", "Name"}, {"Odo", "Name"}, {"1988", "Date"}, {"Tolvik", "City"}, {"Brenna", "City"}, {"Mercy", "Hospital"},
}

// invent makes a corpus in a tag-set of places.
func invent(name string, documents int) *data.Corpus {
	c, tagSet := &data.Corpus{Name: name, Synthetic: true}, must(places.TagSet(name))
	random := rand.New(rand.NewPCG(uint64(len(name)), 0))
	for i := range documents {
		var sentences []data.Words
		for range 3 {
			word := lexicon[random.IntN(len(lexicon))]
			s := data.Words{Words: []string{"secret", "saw", word[0], "there"}}
			if i%4 == 3 { // so that no model has trained on a test sentence
				s.Words[3] = "therein"
			}
			if label := tagSet.Label(word[1]); label != hierarchy.Other {
				s.Spans = []data.Span{{Start: 2, End: 3, Label: label}}
			}
			sentences = append(sentences, s)
		}
		d := data.FromWords(sentences...)
		d.ID, d.Domain, d.Split = fmt.Sprintf("%s-%02d", name, i), name, []data.Split{data.Train, data.Train, data.Dev, data.Test}[i%4]
		c.Documents = append(c.Documents, d)
	}
	return c
}

var notes, news, letters = invent("notes", 40), invent("news", 40), invent("letters", 20)

// quick trains for a few steps, and sharp until the invented corpora are learnt.
func quick() experiment.Options {
	return experiment.Options{Config: nerlib.Config{Hierarchy: places, Epochs: 2, Hidden: 8, Batch: 8, Rate: 0.02}}
}

func sharp() experiment.Options {
	opts := quick()
	opts.Epochs, opts.Dropout = 6, nerlib.Off
	return opts
}

// figures returns the results as JSON, without their times.
func figures(r *experiment.Results) string {
	var all []experiment.Result
	for _, one := range r.Results {
		one.Seconds = 0
		all = append(all, one)
	}
	return string(must(json.Marshal(all)))
}

func find(t *testing.T, r *experiment.Results, cell experiment.Cell) experiment.Result {
	t.Helper()
	found, ok := r.Find(cell)
	if !ok {
		t.Fatalf("there is no result for %+v", cell)
	}
	return found
}

func jobFiles(w *workspace.Workspace, pattern string) []string {
	entries, _ := os.ReadDir(filepath.Join(w.Dir(), "jobs"))
	var paths []string
	for _, entry := range entries {
		if must(filepath.Match(pattern, entry.Name())) {
			paths = append(paths, filepath.Join(w.Dir(), "jobs", entry.Name()))
		}
	}
	return paths
}
