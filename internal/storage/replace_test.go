package storage

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/nerlib"
)

func TestAStoppedTrainingLeavesAFinishedModelItsName(t *testing.T) {
	w := fresh(t)
	train(t, w, "m", tiny(2))
	several := tiny(3)
	several.Seeds = 2
	for _, opts := range []TrainOptions{tiny(6), several} {
		same(t, "unstored", stopped(t, w, "m", opts, 4).Unstored, "true")
		info := must(w.Model("m")).Info()
		same(t, "the model's epochs, and whether it is unfinished", []any{len(info.Curve), info.Unfinished}, "[2 false]")
	}
	resumed := tiny(6)
	resumed.Resume = true
	same(t, "resumed from", train(t, w, "m", resumed).Models[0].Run().ResumedFrom, "4")

	unfinished := stopped(t, w, "other", tiny(9), 1).Models[0]
	wantError(t, w.PutModel("m", unfinished), "m is a finished model")
	check(w.Replacing().PutModel("m", unfinished))
}

func TestEveryChangedByteOfRulesIsNoticed(t *testing.T) {
	w := fresh(t)
	check(w.PutRules("house", house("Varn")))
	path := w.path(Rules, "house")
	sound := must(os.ReadFile(path))
	for i := range sound {
		for _, bits := range []byte{1, 3, 0x20} {
			changed := slices.Clone(sound)
			changed[i] ^= bits
			check(os.WriteFile(path, changed, 0o600))
			if _, err := w.Rules("house"); err == nil {
				t.Errorf("this is obeyed: %s", changed)
			}
		}
	}
}

func TestRulesOfVersion2Open(t *testing.T) {
	same(t, "the rules", must(copyOf(t, "testdata/checked").Rules("house")).List()[0].Tag, "Name")
}

func TestAChangedRecordIsNoticed(t *testing.T) {
	w := fresh(t)
	train(t, w, "m", tiny(1))
	path := w.path(Model, "m")
	check(os.WriteFile(path, bytes.Replace(must(os.ReadFile(path)), []byte(`"hidden":4`), []byte(`"hidden":5`), 1), 0o600))
	wantError(t, errorOf(w.Model("m")), "damaged")
}

func TestUndoAndRedoKeepAModelsFiles(t *testing.T) {
	w := fresh(t)
	defer w.KeepRemoved()()
	train(t, w.Step("train"), "m", tiny(1))
	check(w.Step("remove").Remove(Model, "m"))
	for _, entry := range must(os.ReadDir(w.dir + "/" + storeFolder)) {
		if strings.HasSuffix(entry.Name(), finishedSuffix) {
			t.Errorf("%s is still on disk", entry.Name())
		}
	}
	must(w.Undo())
	must(w.Model("m"))
	must(w.Undo())
	check(w.change(w.deleteUnused))
	must(w.Redo())
	must(w.Model("m"))
}

func TestTrainingFromAModelRehearsesItsCorpus(t *testing.T) {
	w := fresh(t)
	check(w.PutCorpus(notes("notes", "Ilsa")))
	opts := tiny(1)
	opts.From = train(t, w, "old", opts).Models[0]
	var warnings []string
	opts.Warn = func(message string) { warnings = append(warnings, message) }
	unread := func() nerlib.Origin {
		return must(w.Train(t.Context(), "new", opts, notes("more", "Odo"))).Models[0].Info().From
	}
	same(t, "corpora that are not read again", unread().Corpora, "0")
	opts.NoRehearsal = true
	same(t, "without rehearsal", unread().Corpora, "1")
	same(t, "warnings", warnings, "[]")

	opts.NoRehearsal = false
	check(w.PutCorpus(notes("notes", "Other")))
	same(t, "once the name has other text", unread().Corpora, "1")
	same(t, "the warning", len(warnings) == 1 && strings.Contains(warnings[0], "cannot be rehearsed"), "true")
}
