package storage

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/catalog"
	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/rules"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error is %v, and should say %q", err, part)
		}
	}
}

// same compares a value, as it prints, with a text.
func same[T any](t *testing.T, what string, got T, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s:\n got %v\nwant %s", what, got, want)
	}
}

// noEncoders stands in for the pretrained encoders, which package workspace provides and tests.
type noEncoders struct{ Encoders }

func (noEncoders) ClearCache(string) error { return nil }

func open(dir string) (*Workspace, error) {
	return Open(dir, func(string, CacheFolder) Encoders { return noEncoders{} })
}

func fresh(t *testing.T) *Workspace { return must(open(filepath.Join(t.TempDir(), "workspace"))) }

// reopened is the workspace as the next process finds it.
func reopened(w *Workspace) *Workspace { return must(open(w.dir)) }

func copyOf(t *testing.T, dir string) *Workspace {
	w := fresh(t)
	check(os.CopyFS(w.dir, os.DirFS(dir)))
	return w
}

// notes is a tiny synthetic corpus about one person.
func notes(name, person string, splits ...data.Split) *data.Corpus {
	if splits == nil {
		splits = []data.Split{data.Train, data.Dev, data.Test}
	}
	c := &data.Corpus{Name: name, Synthetic: true}
	for _, split := range splits {
		d := data.FromWords(
			data.Words{Words: []string{person, "left", "Tolvik"},
				Spans: []data.Span{{Start: 0, End: 1, Label: "Name"}, {Start: 2, End: 3, Label: "City"}}},
			data.Words{Words: []string{"we", "saw", person}, Spans: []data.Span{{Start: 2, End: 3, Label: "Name"}},
				POS: []string{"PRP", "VBD", "NNP"}})
		d.ID, d.Domain, d.Split = "note-"+string(split), "note", split
		c.Documents = append(c.Documents, d)
	}
	return c
}

func tags(more ...string) *hierarchy.Hierarchy {
	return must(hierarchy.New().Tag("Name", more...).Tag("Place", "City").TagSet("coarse", "Name", "Place").Build())
}

func house(word string) *rules.Rules {
	return must(rules.Read(strings.NewReader("- {tag: Name, words: ["+word+"]}"), "house.yaml"))
}

func tiny(epochs int) TrainOptions {
	return TrainOptions{Config: nerlib.Config{Epochs: epochs, Patience: nerlib.Off, Hidden: 4, Rate: 0.05, Threads: 1}}
}

func train(t *testing.T, w *Workspace, name string, opts TrainOptions) *Trained {
	t.Helper()
	trained, err := w.Train(t.Context(), name, opts, notes("notes", "Ilsa"))
	if err != nil {
		t.Fatal(err)
	}
	return trained
}

// stopped trains until the given number of epochs, counted over all seeds, has ended.
func stopped(t *testing.T, w *Workspace, name string, opts TrainOptions, after int) *Trained {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	opts.Progress = func(p nerlib.Progress) {
		if len(p.Curve) == p.Epoch {
			after--
		}
		if after == 0 {
			cancel()
		}
	}
	trained, err := w.Train(ctx, name, opts, notes("notes", "Ilsa"))
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("a stopped training gives %v", err)
	}
	return trained
}

func exported(m *nerlib.Model) []byte {
	var file bytes.Buffer
	check(m.Save(&file, nerlib.SaveOptions{}))
	return file.Bytes()
}

const someVectors = "ilsa 1 0\ntolvik 0 1\n"

func textFile(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	check(os.WriteFile(path, []byte(text), 0o600))
	return path
}

func putVectors(t *testing.T, w *Workspace, source string) *vectors.Table {
	return must(w.Vectors(t.Context(), source, catalog.Options{}))
}

// files lists the files under a folder, but for the lock and those for git.
func files(dir string) (all []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && entry.Name() != ".gitignore" && entry.Name() != "lock" {
			all = append(all, path)
		}
		return err
	})
	return all
}

// inStore lists what the store holds, without the hashes.
func inStore(w *Workspace) (kinds []string) {
	for _, file := range files(filepath.Join(w.dir, storeFolder)) {
		_, suffix, _ := strings.Cut(file, ".")
		kinds = append(kinds, strings.TrimSuffix(suffix, ".safetensors"))
	}
	slices.Sort(kinds)
	return kinds
}

// contents reads every item whole, and gives a digest of each. A model whose
// first training has not ended is no item yet.
func contents(t *testing.T, w *Workspace) map[string]string {
	t.Helper()
	w = reopened(w)
	all := map[string]string{"history": strings.Join(w.History(), ",")}
	for _, kind := range Kinds() {
		for _, name := range w.Names(kind) {
			content, err := contentOf(w, kind, name)
			if err == nil {
				all[string(kind)+" "+name] = fmt.Sprintf("%.6x", sha256.Sum256(content))
			} else if err.Error() != errUnfinished(name).Error() {
				t.Fatalf("the %s %s is not whole: %v", kind, name, err)
			}
		}
	}
	return all
}

func contentOf(w *Workspace, kind Kind, name string) (content []byte, err error) {
	switch kind {
	case Corpus:
		c, err := w.Corpus(name)
		return must(json.Marshal(c)), err
	case Hierarchy:
		h, err := w.Hierarchy(name)
		return must(json.Marshal(h)), err
	case Rules:
		r, err := w.Rules(name)
		return must(json.Marshal(r)), err
	case Vectors:
		table, err := w.storedVectors(name, "")
		if err != nil {
			return nil, err
		}
		return []byte(table.Hash), table.Verify()
	}
	seeds, err := w.Seeds(name)
	for _, m := range seeds {
		content = append(content, exported(m)...)
	}
	return content, err
}
