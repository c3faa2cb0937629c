package storage

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/catalog"
	"github.com/tagloom/tagloom/nerlib"
)

func sameModel(t *testing.T, what string, got, want *nerlib.Model) {
	t.Helper()
	if !bytes.Equal(exported(got), exported(want)) {
		t.Errorf("%s is another model", what)
	}
}

func TestTrainingIsRememberedByItsInputs(t *testing.T) {
	w := fresh(t)
	first := train(t, w, "m", tiny(2))
	if first.Remembered {
		t.Error("the first training is remembered")
	}
	for what, change := range map[string]func(*TrainOptions, *data.Corpus){
		"text":      func(_ *TrainOptions, c *data.Corpus) { *c = *notes("notes", "Odo") },
		"a label":   func(_ *TrainOptions, c *data.Corpus) { c.Documents[0].Sentences[0].Spans[0].Label = "City" },
		"hierarchy": func(o *TrainOptions, _ *data.Corpus) { o.Hierarchy = tags() },
		"vectors":   func(o *TrainOptions, _ *data.Corpus) { o.Vectors = putVectors(t, w, textFile(t, "v", someVectors)) },
		"kind":      func(o *TrainOptions, _ *data.Corpus) { o.Kind = nerlib.MTL },
		"seed":      func(o *TrainOptions, _ *data.Corpus) { o.Seed++ },
	} {
		opts, c := tiny(2), notes("notes", "Ilsa")
		change(&opts, c)
		for _, want := range []string{"false", "true"} {
			trained := must(reopened(w).Train(t.Context(), "m", opts, c))
			same(t, "remembered with other "+what, trained.Remembered, want)
			sameModel(t, "what is stored", must(w.Model("m")), trained.Models[0])
		}
	}
	opts := tiny(2)
	opts.Threads++
	opts.Progress = func(nerlib.Progress) { t.Error("the first inputs are trained on again") }
	for _, name := range []string{"m", "twin"} {
		train(t, reopened(w), name, opts)
		sameModel(t, name, must(w.Model(name)), first.Models[0])
		same(t, "its name", must(w.Model(name)).Info().Name, name)
	}
}

// The first release made this workspace on two threads, and their number was then part of a training's key.
func TestWhatTheFirstReleaseTrainedOnTwoThreadsOpens(t *testing.T) {
	w := copyOf(t, "testdata/version1-threads")
	same(t, "which is unfinished", []bool{must(w.Model("done")).Info().Unfinished, must(w.Model("cut")).Info().Unfinished}, "[false true]")
}

func TestResumingOnOtherThreadsGivesTheSameCurve(t *testing.T) {
	w, opts := fresh(t), tiny(3)
	opts.Threads = 2
	stopped(t, w, "m", opts, 1)
	opts.Threads, opts.Resume = 1, true
	resumed := train(t, w, "m", opts).Models[0]
	same(t, "the epochs that the checkpoint had", resumed.Run().ResumedFrom, "1")
	sameModel(t, "the resumed one", resumed, train(t, fresh(t), "m", tiny(3)).Models[0])
}

func TestARememberedTrainingWarnsAgain(t *testing.T) {
	w, opts, warnings := fresh(t), tiny(1), 0
	opts.Seeds, opts.Warn = 2, func(string) { warnings++ }
	for _, want := range []string{"1", "2"} {
		unrelated := notes("other", "Odo").Relabel(map[string]string{"City": "Town"})
		must(w.Train(t.Context(), "m", opts, notes("notes", "Ilsa"), unrelated))
		same(t, "warnings", warnings, want)
	}
}

func TestANameRemembersEightEarlierTrainings(t *testing.T) {
	w, opts := fresh(t), tiny(1)
	for opts.Seed = range int64(10) {
		train(t, w, "m", opts)
	}
	same(t, "files in the store", len(inStore(w)), "9")
	for _, c := range []struct {
		seed int64
		want string
	}{{1, "true"}, {0, "false"}} {
		opts.Seed = c.seed
		same(t, fmt.Sprint("seed ", c.seed, " is remembered"), train(t, w, "m", opts).Remembered, c.want)
	}
}

func TestSeeds(t *testing.T) {
	w, opts := fresh(t), tiny(1)
	var started []int
	opts.Seed, opts.Starting = 5, func(i int) { started = append(started, i) }
	for _, opts.Seeds = range []int{2, 3} {
		train(t, w, "m", opts)
	}
	same(t, "the seeds that were trained", started, "[0 1 2]")
	for i, m := range must(w.Seeds("m")) {
		same(t, "a seed", m.Info().Settings.Seed, fmt.Sprint(5+i))
	}
	same(t, "seeds listed", w.List().Models[0].Seeds, "3")
}

func TestAModelKeepsItsHierarchy(t *testing.T) {
	w, opts := fresh(t), tiny(1)
	check(w.PutHierarchy("tags", tags()))
	opts.Hierarchy = must(w.Hierarchy("tags"))
	train(t, w, "m", opts)
	must(w.EditHierarchy("tags", addTag("Date")))
	same(t, "its tags", must(w.Model("m")).Hierarchy().Tags(), fmt.Sprint(tags().Tags()))
}

func TestAStoppedTrainingIsStoredAndResumes(t *testing.T) {
	w, opts := fresh(t), tiny(4)
	stopped(t, w, "m", opts, 2)
	if info := must(w.Model("m")).Info(); !info.Unfinished || len(info.Curve) != 2 || !w.List().Models[0].Unfinished {
		t.Errorf("after two epochs it is %+v", info)
	}
	same(t, "the store", inStore(w), "[checkpoint unfinished]")
	afresh := copyOf(t, w.dir)
	same(t, "epochs taken over without Resume", train(t, afresh, "m", opts).Models[0].Run().ResumedFrom, "0")

	opts.Resume = true
	damaged := copyOf(t, w.dir)
	rewrite(only(damaged, "store/*"+checkpointSuffix), flipLast)
	wantError(t, errorOf(damaged.Train(t.Context(), "m", opts, notes("notes", "Ilsa"))), "cannot resume", "damaged")

	stopped(t, w, "m", opts, 1)
	same(t, "epochs after a second stop", len(must(w.Model("m")).Info().Curve), "3")
	same(t, "epochs taken over", train(t, w, "m", opts).Models[0].Run().ResumedFrom, "3")
	sameModel(t, "the resumed one", must(w.Model("m")), must(afresh.Model("m")))
	same(t, "the store", inStore(w), "[safetensors]")
}

func TestAKilledTrainingResumes(t *testing.T) {
	w, opts := fresh(t), tiny(4)
	var killed *Workspace
	opts.Progress = func(p nerlib.Progress) {
		if p.Epoch == 3 && killed == nil {
			killed = copyOf(t, w.dir) // what a kill at this moment leaves
		}
	}
	unbroken := train(t, w, "m", opts).Models[0]
	wantError(t, errorOf(killed.Model("m")), "cut off", "TrainOptions.Resume")
	same(t, "problems listed", len(killed.List().Problems), "1")

	train(t, killed, "other", tiny(1)) // which tidies the store
	opts.Resume = true
	resumed := train(t, killed, "m", opts).Models[0]
	same(t, "epochs taken over", resumed.Run().ResumedFrom, "2")
	sameModel(t, "the resumed one", resumed, unbroken)
}

func TestStoppedInALaterSeed(t *testing.T) {
	w, opts := fresh(t), tiny(1)
	opts.Seeds = 10 // more than a name remembers, which must not crowd out the checkpoint
	train(t, w, "m", opts)
	opts.Epochs, opts.Seeds, opts.Resume = 3, 2, true
	stopped(t, w, "m", opts, 5)
	same(t, "the seeds of the finished model", len(must(w.Seeds("m"))), "10")
	opts.Resume = false
	stopped(t, w, "new", opts, 2)
	opts.Resume = true
	if seeds := must(w.Seeds("new")); len(seeds) != 1 || seeds[0].Info().Unfinished {
		t.Errorf("%d seeds are stored, and only the finished one should be", len(seeds))
	}
	same(t, "epochs that the second seed takes over", train(t, w, "m", opts).Models[1].Run().ResumedFrom, "2")
}

func TestADivergedTrainingStoresNothing(t *testing.T) {
	w := furnish(t, fresh(t))
	before, opts := files(w.dir), tiny(5)
	model := must(w.Model("m"))
	opts.Rate = 1e12 // its one step an epoch shows this only after a checkpoint
	for _, name := range []string{"m", "new"} {
		wantError(t, errorOf(w.Train(t.Context(), name, opts, notes("notes", "Ilsa"))), "epoch 2", "lower learning rate")
	}
	same(t, "the files", files(w.dir), fmt.Sprint(before))
	sameModel(t, "the one that had the name", must(w.Model("m")), model)
}

func TestADamagedModelIsTrainedAgain(t *testing.T) {
	w := fresh(t)
	m := train(t, w, "m", tiny(1)).Models[0]
	for _, pattern := range []string{"store/*.safetensors", "models/*.json"} {
		rewrite(only(w, pattern), halve)
		train(t, w, "m", tiny(1))
		sameModel(t, "the mended one", must(w.Model("m")), m)
	}
}

func TestRemoveDeletesCachedCopiesThatNothingElseUses(t *testing.T) {
	w := furnish(t, fresh(t))
	train(t, w, "m", tiny(1))
	train(t, w, "twin", tiny(1))
	stopped(t, w, "m", tiny(3), 1)
	same(t, "the store", inStore(w), "[checkpoint safetensors safetensors vectors]")
	check(w.Remove(Vectors, "words.txt"))
	same(t, "while an earlier training uses the vectors", len(inStore(w)), "4")
	check(w.Remove(Model, "m"))
	same(t, "with only its twin left", inStore(w), "[safetensors]")
	check(w.Remove(Corpus, "notes"))
	must(w.Model("twin"))
	check(w.Remove(Model, "twin"))
	check(w.Remove(Rules, "house"))
	same(t, "what is left", files(w.dir), "[hierarchies/tags.hierarchy.yaml state/history]")
}

func TestVectorsAreStoredOnce(t *testing.T) {
	w, opts := fresh(t), tiny(1)
	path := textFile(t, "my words.txt", someVectors)
	opts.Vectors = putVectors(t, w, path)
	putVectors(t, w, textFile(t, "twin.vec", "2 2\n"+someVectors))
	train(t, w, "a", opts)
	opts.Seed++
	file := exported(train(t, w, "b", opts).Models[0])
	check(w.PutModel("c", must(nerlib.Load(file, nerlib.LoadOptions{}))))
	same(t, "the names", w.Names(Vectors), "[my_words.txt twin.vec]")
	same(t, "the store", inStore(w), "[safetensors safetensors safetensors vectors]")
	for _, weights := range must(filepath.Glob(filepath.Join(w.dir, storeFolder, "*"+finishedSuffix))) {
		wantError(t, errorOf(nerlib.Load(must(os.ReadFile(weights)), nerlib.LoadOptions{})), "without its pretrained vectors")
	}

	check(os.Remove(path))
	same(t, "by name, with the file gone", putVectors(t, reopened(w), "my_words.txt").Lookup("ilsa"), "[1 0]")
}

func TestAVectorsFileIsParsedAgainOnlyIfItChanged(t *testing.T) {
	for _, name := range []string{"words.txt", "+++"} { // the second gives no name
		w, path, writes := fresh(t), textFile(t, name, someVectors), 0
		putVectors(t, w, path)
		w.fault = func() error { writes++; return nil }
		putVectors(t, w, path)
		same(t, "writes for an unchanged file", writes, "0")

		check(os.WriteFile(path, []byte("ilsa 7 7 7\n"), 0o600))
		same(t, "after a change", putVectors(t, w, path).Lookup("ilsa"), "[7 7 7]")
		check(os.WriteFile(path, []byte("ilsa 7 7\nodo 7\n"), 0o600))
		wantError(t, errorOf(w.Vectors(t.Context(), path, catalog.Options{})), name+":2")
		same(t, "the store", inStore(w), "[vectors]")
	}
}

func TestAnExportedModelNeedsNothingElse(t *testing.T) {
	m := must(furnish(t, fresh(t)).Model("m"))
	w := fresh(t)
	check(w.PutModel("moved", must(nerlib.Load(exported(m), nerlib.LoadOptions{}))))
	moved := must(reopened(w).Model("moved"))
	sameModel(t, "the imported one", moved, m)
	marginals := func(m *nerlib.Model) string {
		table := must(m.Marginals(t.Context(), "Ilsa left Tolvik", nerlib.Options{})).Table
		return fmt.Sprint(table.Tags, table.Marginals)
	}
	same(t, "its marginals", marginals(moved), marginals(m))
}

func TestDamagedVectorsAreNotTrainedOnAndCanBeMended(t *testing.T) {
	start := furnish(t, fresh(t))
	m := must(nerlib.Load(exported(must(start.Model("m"))), nerlib.LoadOptions{}))
	for _, mend := range []func(*Workspace){
		func(w *Workspace) { check(w.PutModel("imported", m)) },
		func(w *Workspace) { putVectors(t, w, textFile(t, "words.txt", someVectors)) },
	} {
		w, opts := copyOf(t, start.dir), tiny(2)
		rewrite(only(w, "store/*.vectors"), flipLast)
		opts.Vectors = putVectors(t, w, "words.txt")
		opts.Progress = func(nerlib.Progress) { t.Error("training started") }
		wantError(t, errorOf(w.Train(t.Context(), "new", opts, notes("notes", "Ilsa"))), "damaged")
		mend(w)
		same(t, "once mended", must(w.Model("m")).Vectors().Verify(), "<nil>")
	}
}
