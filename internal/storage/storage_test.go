package storage

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/catalog"
	"github.com/tagloom/tagloom/data/clinic"
	"github.com/tagloom/tagloom/hierarchy"
)

func TestWhereAWorkspaceIs(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("TAGLOOM_WORKSPACE", "")
	same(t, "by default", must(open("")).Dir(), must(filepath.Abs(".tagloom")))
	t.Setenv("TAGLOOM_WORKSPACE", "set")
	same(t, "from the environment", must(open("")).Dir(), must(filepath.Abs("set")))
	same(t, "when given", must(open("given")).Dir(), must(filepath.Abs("given")))
	wantError(t, errorOf(open(textFile(t, "file", ""))), "is a file, not a folder")
}

func TestReadingAndMistakesDoNotMakeTheWorkspace(t *testing.T) {
	w := fresh(t)
	same(t, "the history and the problems", fmt.Sprint(w.History(), w.List().Problems), "[] []")
	for _, err := range []error{errorOf(w.Corpus("c")), errorOf(w.Model("m")), errorOf(w.Hierarchy("h")), errorOf(w.KindOf("x")),
		w.Remove(Model, "m")} {
		if !errors.Is(err, ErrNotFound) {
			t.Errorf("a missing thing gives %v", err)
		}
	}
	wantError(t, errorOf(w.EditHierarchy("clinic", addTag("O"))), "cannot be a tag")
	wantError(t, w.PutHierarchy("empty", must(hierarchy.New().Build())), "at least one tag")
	wantError(t, errorOf(w.Train(t.Context(), "m", tiny(-1), notes("notes", "Ilsa"))), "epochs")
	wantError(t, errorOf(w.Train(t.Context(), "m", TrainOptions{Seeds: 101}, notes("notes", "Ilsa"))), "seeds")
	wantError(t, errorOf(w.Vectors(t.Context(), "missing.vec", catalog.Options{})), "no such file")
	if exists(w.dir) {
		t.Error("the workspace was made")
	}
}

func TestANameCannotReachOutside(t *testing.T) {
	root := t.TempDir()
	w, neighbour := must(open(filepath.Join(root, "mine"))), furnish(t, must(open(filepath.Join(root, "other"))))
	check(w.AddHistory("list"))
	check(os.WriteFile(filepath.Join(w.dir, "README"), nil, 0o600))
	m, before := must(neighbour.Model("m")), files(root)

	for _, name := range []string{
		"", ".", "..", "../x", `..\x`, "a/b", "a/../../x", filepath.Join(root, "x"), "a:b", "a\x00", "a\n", ".hidden", "-flag", "a b", "\xff",
		strings.Repeat("x", 101),
		"../../other/corpora/notes", "../../other/models/m", "../../other/hierarchies/tags",
	} {
		for _, err := range []error{
			w.PutCorpus(notes(name, "Ilsa")), errorOf(w.PutSplits(notes(name, "Ilsa"))), w.PutHierarchy(name, tags()), w.PutModel(name, m),
			errorOf(w.Train(t.Context(), name, tiny(1), notes("notes", "Ilsa"))),
		} {
			wantError(t, err, "cannot name a")
		}
		for _, err := range []error{
			errorOf(w.Corpus(name)), errorOf(w.Stats(name)), errorOf(w.Model(name)), errorOf(w.EditHierarchy(name, addTag("X"))),
			w.Remove(Corpus, name), w.Remove(Model, name), w.Remove(Hierarchy, name), w.Remove(Vectors, name),
		} {
			wantError(t, err, "cannot find")
		}
	}
	wantError(t, w.Remove("no kind", "README"), "cannot find")
	same(t, "the files", files(root), fmt.Sprint(before))

	weights := filepath.Base(only(neighbour, "store/*.safetensors"))
	check(writeRecord(w, Model, "edited", modelRecord{Format: 1,
		Seeds: []training{{Key: "../../other/store/" + strings.TrimSuffix(weights, finishedSuffix)}}}))
	wantError(t, errorOf(w.Model("edited")), "is missing")
}

func TestNames(t *testing.T) {
	w := fresh(t)
	for _, name := range []string{"notes", "Åre-2.0+x", "東京", "_1"} {
		check(w.PutCorpus(notes(name, "Ilsa")))
	}
	check(w.PutHierarchy("notes", tags()))
	check(w.PutHierarchy("Clinic", tags()))
	same(t, "the corpora", w.Names(Corpus), "[_1 notes Åre-2.0+x 東京]")
	same(t, "the kind of one", must(w.KindOf("東京")), "corpus")
	wantError(t, errorOf(w.KindOf("notes")), "both a corpus and a hierarchy")
	wantError(t, w.PutCorpus(notes("Notes", "Ilsa")), "some disks cannot tell")
	wantError(t, errorOf(w.EditHierarchy("clinic", addTag("X"))), "some disks cannot tell")
	wantError(t, errorOf(w.Corpus("ntoes")), `did you mean "notes"?`)
	wantError(t, errorOf(w.Corpus("notes:tset")), `did you mean "test"?`)
	wantError(t, errorOf(w.Corpus("wnut17")), "run: load wnut17")
	wantError(t, errorOf(w.Hierarchy("papre")), `did you mean "paper"?`)
	if !w.Owns(w.path(Corpus, "new")) || w.Owns(filepath.Join(w.dir, "..", "out.jsonl")) {
		t.Error("Owns does not tell its own files from others")
	}
}

func TestACorpusComesBackAsItWas(t *testing.T) {
	w := fresh(t)
	awkward := notes("awkward", "12 500")
	loose := must(data.ByClusters.Annotate("\ufeff 🚀\x1b[31m <Åda>\r\n\r\n\t\"Voss\"\u2028\x00 "+strings.Repeat("x", 70_000),
		[]data.Mark{{Start: 15, End: 19, Label: "a&b"}}))
	loose.Loose = true
	awkward.Documents = append(awkward.Documents, loose, data.Document{ID: "empty"})
	derived := must(must(clinic.Corpus("clinic-t1")).Derive("derived",
		data.Derivation{Hierarchy: clinic.Hierarchy(), Without: []string{"City"}}))
	for _, c := range []*data.Corpus{awkward, derived} {
		check(w.PutCorpus(c))
		if !reflect.DeepEqual(must(w.Corpus(c.Name)), c) {
			t.Errorf("%s came back changed", c)
		}
		same(t, "its counts", *must(w.Stats(c.Name)), fmt.Sprint(*c.Stats()))
	}
	dev := must(w.Corpus("awkward:dev"))
	same(t, "one split", fmt.Sprint(dev, " ", len(dev.Documents)), "awkward:dev 1")
}

func TestACorpusThatWouldNotComeBackIsRefused(t *testing.T) {
	w := fresh(t)
	check(w.PutCorpus(notes("notes", "Ilsa")))
	before := contents(t, w)
	for _, spoil := range []func(*data.Document){
		func(d *data.Document) { d.Text += "\xff" },
		func(d *data.Document) { d.Text = "" },
		func(d *data.Document) { d.Text = strings.ToUpper(d.Text) },
		func(d *data.Document) { d.Sentences[0].Spans[1].End = 9 },
		func(d *data.Document) { slices.Reverse(d.Sentences[0].Tokens) },
	} {
		c := notes("notes", "Odo")
		spoil(&c.Documents[1])
		wantError(t, w.PutCorpus(c), "corpus notes: document 1")
	}
	same(t, "the workspace", contents(t, w), fmt.Sprint(before))
}

func TestPutSplitsKeepsTheOthers(t *testing.T) {
	w := fresh(t)
	first, second := notes("c", "Ilsa", data.Train, data.Test), notes("c", "Odo", data.Dev, data.Test)
	first.Scheme, second.Scheme = data.Scheme{TagSet: "T1", Labels: []string{"Age"}}, data.Scheme{Labels: []string{"Date"}}
	must(w.PutSplits(first))
	whole := must(w.PutSplits(second))
	var people []string
	for _, d := range whole.Documents {
		people = append(people, string(d.Split), d.Sentences[0].Word(0))
	}
	same(t, "the splits", people, "[train Ilsa dev Odo test Odo]")
	same(t, "what it annotates", fmt.Sprint(whole.Scheme.TagSet, whole.Labels()), "T1[Age City Date Name]")
	same(t, "what is stored", *must(w.Corpus("c")), fmt.Sprint(*whole))

	rewrite(w.path(Corpus, "c"), halve)
	wantError(t, errorOf(w.PutSplits(second)), "damaged", "remove c to load it afresh")
}

func TestEditingAReadyHierarchyStoresACopy(t *testing.T) {
	w := fresh(t)
	for _, name := range ReadyHierarchies() {
		must(w.Hierarchy(name))
	}
	must(w.EditHierarchy("clinic", addTag("Pet")))
	same(t, "edited", must(w.Hierarchy("clinic")).Has("Pet"), "true")
	check(w.Remove(Hierarchy, "clinic"))
	same(t, "removed", must(w.Hierarchy("clinic")).Has("Pet"), "false")
}

func TestHistory(t *testing.T) {
	w := fresh(t)
	for _, line := range []string{"list", "list", "help", "list"} {
		check(w.AddHistory(line))
	}
	same(t, "the history", w.History(), "[list help list]")
	rewrite(w.historyPath(), func(old []byte) []byte { return append(old, strings.Repeat("x\n", historyLines-3)...) })
	check(w.AddHistory("last"))
	lines := w.History()
	same(t, "a full history", fmt.Sprintf("%d %s %s", len(lines), lines[0], lines[len(lines)-1]), "1000 help last")
}

func TestRemovingACatalogueCorpusDeletesItsDownload(t *testing.T) {
	for _, variable := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(variable, t.TempDir())
	}
	cache := filepath.Join(must(os.UserCacheDir()), "tagloom", "catalog")
	folder := filepath.Join(cache, "wnut17@"+must(catalog.Find("wnut17")).Commit[:12])
	check(os.MkdirAll(folder, 0o700))
	check(os.WriteFile(filepath.Join(folder, "download"), nil, 0o600))
	w := fresh(t)
	check(w.PutCorpus(notes("wnut17", "Ilsa")))
	check(w.PutHierarchy("wnut17", tags()))
	check(w.Remove(Hierarchy, "wnut17"))
	same(t, "downloads, with the corpus still there", len(files(cache)), "1")
	check(w.Remove(Corpus, "wnut17"))
	same(t, "what is left", append(files(cache), files(w.dir)...), "[]")
}

func TestPreferencesOfVersion1Open(t *testing.T) {
	w := fresh(t)
	check(w.SetDefault("hidden", "4"))
	const stored = `{"format":1,"defaults":{"encoder":"english"},"cache_limit":5,"told":["encoder"]}`
	check(os.WriteFile(filepath.Join(w.dir, stateFolder, preferencesFile), []byte(stored), 0o600))
	same(t, "the defaults", must(w.Defaults()), "map[encoder:english]")
	same(t, "the limit", must(w.preferences()).CacheLimit, "5")
	same(t, "first times", []bool{w.FirstTime("encoder"), w.FirstTime("other"), w.FirstTime("other")}, "[false true false]")
}

func TestAMissingItemSaysHowToStoreIt(t *testing.T) {
	w, file := fresh(t), textFile(t, "house.yaml", "")
	wantError(t, errorOf(w.KindOf("clinic-t3")), "run: load clinic-t3")
	wantError(t, errorOf(w.Rules(file)), "rules NAME "+file)
	wantError(t, errorOf(w.Hierarchy(file)), "hierarchy load NAME "+file)
}
