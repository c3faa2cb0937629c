package storage

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/catalog"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/dataset"
	"github.com/tagloom/tagloom/nerlib"
)

// furnish stores one thing of each kind.
func furnish(t *testing.T, w *Workspace) *Workspace {
	check(w.PutCorpus(notes("notes", "Ilsa")))
	check(w.PutHierarchy("tags", tags()))
	check(w.PutRules("house", house("Ilsa")))
	check(w.AddHistory("list"))
	opts := tiny(1)
	opts.Vectors = putVectors(t, w, textFile(t, "words.txt", someVectors))
	train(t, w, "m", opts)
	return w
}

func addTag(tag string) func(*hierarchy.Hierarchy) (*hierarchy.Hierarchy, error) {
	return func(h *hierarchy.Hierarchy) (*hierarchy.Hierarchy, error) { return h.Edit().Tag(tag).Build() }
}

func TestEveryItemIsWholeWhicheverWriteFails(t *testing.T) {
	errFull := errors.New("the disk is full")
	start, otherVectors := furnish(t, fresh(t)), textFile(t, "words.txt", "odo 1 2 3\n")
	opts := tiny(1)
	opts.Vectors = putVectors(t, fresh(t), otherVectors)
	foreign := train(t, fresh(t), "foreign", opts).Models[0]
	training := func(name string, opts TrainOptions) func(*Workspace) error {
		opts.Resume = true
		return func(w *Workspace) error { return errorOf(w.Train(t.Context(), name, opts, notes("notes", "Odo"))) }
	}
	opts.Seeds = 2

	for name, operation := range map[string]func(*Workspace) error{
		"add a corpus":        func(w *Workspace) error { return w.PutCorpus(notes("new", "Odo")) },
		"replace a corpus":    func(w *Workspace) error { return w.PutCorpus(notes("notes", "Odo")) },
		"replace a split":     func(w *Workspace) error { return errorOf(w.PutSplits(notes("notes", "Odo", data.Test))) },
		"replace a hierarchy": func(w *Workspace) error { return w.PutHierarchy("tags", tags("First")) },
		"edit a hierarchy":    func(w *Workspace) error { return errorOf(w.EditHierarchy("tags", addTag("Date"))) },
		"replace rules":       func(w *Workspace) error { return w.PutRules("house", house("Odo")) },
		"add to the history":  func(w *Workspace) error { return w.AddHistory("help") },
		"replace vectors":     func(w *Workspace) error { return errorOf(w.Vectors(t.Context(), otherVectors, catalog.Options{})) },
		"import a model":      func(w *Workspace) error { return w.PutModel("m", foreign) },
		"train a new model":   training("new", tiny(3)),
		"retrain with seeds":  training("m", opts),
		"remove a corpus":     func(w *Workspace) error { return w.Remove(Corpus, "notes") },
		"remove a hierarchy":  func(w *Workspace) error { return w.Remove(Hierarchy, "tags") },
		"remove a model":      func(w *Workspace) error { return w.Remove(Model, "m") },
		"remove vectors":      func(w *Workspace) error { return w.Remove(Vectors, "words.txt") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, steps := copyOf(t, start.dir), 0
			w.fault = func() error { steps++; return nil }
			old := contents(t, w)
			check(operation(w))
			done := contents(t, w)
			if steps == 0 || maps.Equal(old, done) {
				t.Fatalf("in %d steps it changes nothing", steps)
			}
			stride := 1
			if testing.Short() {
				stride = 3 // a write takes four steps, so each kind of step still fails somewhere
			}
			for n := 1; n <= steps; n += stride {
				for _, killed := range []bool{false, true} { // after a kill no later step happens, tidying included
					w, step := copyOf(t, start.dir), 0
					w.fault = func() error {
						if step++; step == n || killed && step > n {
							return errFull
						}
						return nil
					}
					err := operation(w)
					got := contents(t, w)
					if !maps.Equal(got, done) && (!errors.Is(err, errFull) || !maps.Equal(got, old)) {
						t.Fatalf("step %d failed (killed: %v; error: %v), leaving\n%v\nbetween\n%v\nand\n%v", n, killed, err, got, old, done)
					}
					if !killed || maps.Equal(got, done) {
						continue
					}
					if err := operation(reopened(w)); err != nil || !maps.Equal(contents(t, w), done) {
						t.Fatalf("after a kill at step %d, doing it again gives %v and %v", n, err, contents(t, w))
					}
					same(t, "files left half written", files(filepath.Join(w.dir, stateFolder)), "[history]")
				}
			}
		})
	}
}

func TestTwoProcessesLoseNothing(t *testing.T) {
	const variable, rounds = "TAGLOOM_TEST_WRITER", 10
	if me := os.Getenv(variable); me != "" {
		w := must(open(""))
		for i := range rounds {
			own := fmt.Sprint(me, i)
			must(w.EditHierarchy("clinic", addTag(own)))
			must(w.PutSplits(notes("shared", own, data.Split(me))))
			check(w.AddHistory(own))
			opts := tiny(2)
			opts.Seed = int64(i % 3)
			train(t, w, "shared", opts)
			train(t, w, own, opts)
			must(w.Model("shared"))
			must(w.Corpus("shared"))
			must(w.Model(own))
			check(w.Remove(Model, own))
		}
		return
	}
	w := fresh(t)
	var writers []*exec.Cmd
	for _, who := range []string{"train", "test"} {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env, cmd.Stdout = append(os.Environ(), variable+"="+who, "TAGLOOM_WORKSPACE="+w.dir), &bytes.Buffer{}
		cmd.Stderr, writers = cmd.Stdout, append(writers, cmd)
		check(cmd.Start())
	}
	for _, cmd := range writers {
		if err := cmd.Wait(); err != nil {
			t.Fatalf("%v\n%s", err, cmd.Stdout)
		}
	}
	h, history := must(w.Hierarchy("clinic")), w.History()
	for i := range rounds {
		for _, own := range []string{fmt.Sprint("train", i), fmt.Sprint("test", i)} {
			if !h.Has(own) || !slices.Contains(history, own) {
				t.Errorf("the tag or the line %s is lost", own)
			}
		}
	}
	for _, split := range []string{"train", "test"} {
		same(t, "the last "+split+" split", must(dataset.Sentence(must(w.Corpus("shared:"+split)), 0)).Word(0), fmt.Sprint(split, rounds-1))
	}
	same(t, "the items", slices.Sorted(maps.Keys(contents(t, w))), "[corpus shared hierarchy clinic history model shared]")
	same(t, "the store", inStore(w), "[safetensors safetensors safetensors]")
}

func rewrite(path string, change func([]byte) []byte) {
	content := change(must(os.ReadFile(path)))
	check(os.Remove(path)) // it may be mapped
	check(os.WriteFile(path, content, 0o600))
}

func halve(content []byte) []byte { return content[:len(content)/2] }

func replace(old, with string) func([]byte) []byte {
	return func(content []byte) []byte { return bytes.Replace(content, []byte(old), []byte(with), 1) }
}

func flipLast(content []byte) []byte {
	content[len(content)-1] ^= 1
	return content
}

func only(w *Workspace, pattern string) string {
	return filepath.Join(w.dir, must(fs.Glob(os.DirFS(w.dir), pattern))[0])
}

func TestDamagedAndNewerFilesSaySo(t *testing.T) {
	const damaged, newer = "damaged", "use a newer tagloom"
	start := furnish(t, fresh(t))
	for _, c := range []struct {
		kind          Kind
		name, pattern string
		change        func([]byte) []byte
		want          string
		listed        bool // List reads far enough to see it
	}{
		{Corpus, "notes", "corpora/*.jsonl", func([]byte) []byte { return nil }, damaged, true},
		{Corpus, "notes", "corpora/*.jsonl", halve, damaged, false},
		{Corpus, "notes", "corpora/*.jsonl", replace("Ilsa", "Elsa"), damaged, false},
		{Corpus, "notes", "corpora/*.jsonl", replace(`"tokens":[0,4`, `"tokens":[0,999`), damaged, false},
		{Corpus, "notes", "corpora/*.jsonl", replace(`"lines":3`, `"lines":2`), damaged, false},
		{Corpus, "notes", "corpora/*.jsonl", replace(`"format":3`, `"format":4`), newer, true},
		{Hierarchy, "tags", "hierarchies/*.yaml", replace("]", ""), "not valid YAML", true},
		{Hierarchy, "tags", "hierarchies/*.yaml", replace("version: 1", "version: 2"), newer, true},
		{Rules, "house", "rules/*.jsonl", replace(`"list":"Ilsa"`, `"list":`), damaged, false},
		{Rules, "house", "rules/*.jsonl", replace(`"format":2`, `"format":3`), newer, true},
		{Model, "m", "models/*.json", halve, damaged, true},
		{Model, "m", "models/*.json", replace(`"format":1`, `"format":2`), newer, true},
		{Model, "m", "store/*.safetensors", halve, damaged, false},
		{Model, "m", "store/*.safetensors", flipLast, damaged, false},
		{Model, "m", "store/*.safetensors", replace(`"version":"3"`, `"version":"9"`), newer, false},
		{Model, "m", "store/*.vectors", halve, damaged, true},
		{Vectors, "words.txt", "vectors/*.json", halve, damaged, true},
		{Vectors, "words.txt", "vectors/*.json", replace(`"format":1`, `"format":2`), newer, true},
		{Vectors, "words.txt", "store/*.vectors", flipLast, damaged, false},
	} {
		w := copyOf(t, start.dir)
		path := only(w, c.pattern)
		rewrite(path, c.change)
		wantError(t, errorOf(contentOf(w, c.kind, c.name)), c.want, path)
		if problems := w.List().Problems; strings.Contains(strings.Join(problems, ""), c.want) != c.listed {
			t.Errorf("with %s changed, the problems listed are %q", c.pattern, problems)
		}
		if err := w.Remove(c.kind, c.name); err != nil || w.Has(c.kind, c.name) {
			t.Errorf("with %s changed, removing it gives %v", c.pattern, err)
		}
	}
	check(os.Remove(only(start, "store/*.safetensors")))
	wantError(t, errorOf(start.Model("m")), damaged, "is missing")
}

func TestARecordThatCannotBeReadKeepsItsFiles(t *testing.T) {
	w := fresh(t)
	train(t, w, "newer", tiny(1))
	train(t, w, "other", tiny(2))
	rewrite(w.path(Model, "newer"), replace(`"format":1`, `"format":2`))
	wantError(t, w.Remove(Model, "other"), "other is removed, but its cached copies stay", "newer tagloom")
	wantError(t, errorOf(w.Train(t.Context(), "newer", tiny(3), notes("notes", "Odo"))), "newer tagloom")
	rewrite(w.path(Model, "newer"), replace(`"format":2`, `"format":1`))
	same(t, "epochs of the model", len(must(w.Model("newer")).Info().Curve), "1")
}

func TestOnlyTheOwnerCanRead(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	made := must(open(t.TempDir()))
	check(os.Chmod(made.dir, 0o755))
	for _, w := range []*Workspace{fresh(t), made} {
		stopped(t, furnish(t, w), "unfinished", tiny(3), 1)
		check(filepath.WalkDir(w.dir, func(path string, entry fs.DirEntry, err error) error {
			if mode := must(entry.Info()).Mode(); mode&0o077 != 0 {
				t.Errorf("%s has the mode %v", path, mode)
			}
			return err
		}))
	}
}

func TestGitSeesNothingOfAWorkspace(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil && os.Getenv("CI") == "" {
		t.Skip("git is not installed")
	}
	project := t.TempDir()
	git := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "git", args...)
		cmd.Dir, cmd.Env = project, []string{"GIT_CONFIG_NOSYSTEM=1"}
		return string(must(cmd.Output()))
	}
	git("init")
	// The second workspace is a folder in use, in which git must go on seeing the user's files.
	check(os.MkdirAll(filepath.Join(project, "used", "corpora"), 0o750))
	check(os.WriteFile(filepath.Join(project, "used", "corpora", "mine.txt"), nil, 0o600))
	before := must(os.Stat(filepath.Join(project, "used"))).Mode()
	for _, dir := range []string{"own", "used"} {
		stopped(t, furnish(t, must(open(filepath.Join(project, dir)))), "unfinished", tiny(3), 1)
	}
	same(t, "what git sees", git("status", "--porcelain", "--untracked-files=all"), "?? used/corpora/mine.txt\n")
	same(t, "the mode of the folder in use", must(os.Stat(filepath.Join(project, "used"))).Mode(), before.String())
}

// The sample is in format version 1, less its .gitignore files. Never write it
// again: add one beside it for a new version.
func TestVersion1OpensWhole(t *testing.T) {
	w := copyOf(t, "testdata/version1")
	listing := w.List()
	same(t, "problems", listing.Problems, "[]")
	same(t, "the hierarchies", listing.Hierarchies, "[{tags 6 [coarse]}]")
	same(t, "the vectors", listing.Vectors, "[{words.txt 2 2}]")
	same(t, "the counts", listing.Corpora[0].Counts, "{3 6 18 9 9 0 0 0}")
	same(t, "the history", w.History(), "[list tag m Ilsa left Tolvik]")
	same(t, "the corpus", *must(w.Corpus("notes")), fmt.Sprint(*notes("notes", "Ilsa")))
	same(t, "the hierarchy", must(w.Hierarchy("tags")).Fine("Name"), "[First Last Name-Other]")
	same(t, "a vector", putVectors(t, w, "words.txt").Lookup("tolvik"), "[0 1]")

	item := listing.Models[0]
	same(t, "the model", fmt.Sprintf("%s %s %v %d", item.Name, item.Kind, item.Corpora, item.Seeds), "m mtl [notes letters] 1")
	entities := must(must(w.Model("m")).Tag(t.Context(), "Ilsa left Tolvik", nerlib.Options{TagSet: "coarse"})).Entities
	same(t, "its entities", fmt.Sprint(len(entities), entities[0].Entity, entities[1].Entity),
		"2 {0 4 Name Ilsa 0 4} {10 16 Place Tolvik 10 16}")
	for i, want := range []float64{0.99842, 0.98970} {
		if got := entities[i].Probability; !(math.Abs(got-want) < 1e-4) {
			t.Errorf("the probability of %s is %.5f, and was %.5f", entities[i].Text, got, want)
		}
	}

	before := contents(t, w)
	train(t, w, "new", tiny(1))
	check(w.Remove(Model, "new"))
	same(t, "after more work in it", contents(t, w), fmt.Sprint(before))
}

// The sample has a corpus in format version 2, and rules in version 1. Never write it again.
func TestPartialLabelsAndRulesOpenWhole(t *testing.T) {
	w := copyOf(t, "testdata/partial")
	same(t, "problems", w.List().Problems, "[]")
	s := must(dataset.Sentence(must(w.Corpus("few")), 0))
	same(t, "the sentence", s.Words(), "[Then Ilsa Varn left Mercy for Tolvik]")
	same(t, "its labels", s.Labelled(), "[{0 1 ?} {1 3 ?Name} {4 5 !City} {6 7 City}]")
	r := must(w.Rules("house"))
	same(t, "the rules", r.List(), `[{Name false   staff.txt 2 true} {City true M\pL+   0 false}]`)
	labelled := r.Label(&data.Corpus{Documents: []data.Document{{Sentences: []data.Sentence{*s}}}})
	same(t, "their matches", labelled.Documents[0].Sentences[0].Labelled(), "[{0 1 ?} {1 3 Name} {3 4 ?} {4 5 !City} {5 7 ?}]")
}

// The sample has a corpus in format version 3. Never write it again.
func TestNestedEntitiesOpenWhole(t *testing.T) {
	w := copyOf(t, "testdata/nested")
	same(t, "problems", w.List().Problems, "[]")
	same(t, "the version", must(w.header("deep")).Format, "3")
	same(t, "the counts", w.List().Corpora[0].Counts, "{1 1 9 5 4 1 2 1}")
	s := must(dataset.Sentence(must(w.Corpus("deep")), 0))
	same(t, "the sentence", s.Words(), "[Ulm Bank Clinic saw left and right lung today]")
	same(t, "its layers", s.Layers(), "[[{0 2 ORG} {6 8 PART} {8 9 ?}] [{0 1 LOC} {1 3 FAC}]]")
	same(t, "its discontinuous entities", s.Discontinuous, "[[{4 5 PART} {7 8 PART}]]")
}
