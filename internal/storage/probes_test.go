package storage

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib"
)

func TestScoutsAreRememberedUntilTheirCorpusGoes(t *testing.T) {
	w, splits := fresh(t), slices.Repeat([]data.Split{data.Train}, 6)
	a, b := notes("a", "Ilsa", splits...), notes("b", "Odo", splits...)
	opts, trained := nerlib.ScoutOptions{Config: tiny(1).Config}, 0
	opts.Progress = func(p nerlib.Progress) { trained += len(p.Curve) }
	probes := func(corpus string) []string { return must(filepath.Glob(w.stored(probePrefix(corpus)+"*", ""))) }

	first := must(w.Suggest(t.Context(), "found", opts, a, b))
	train(t, w, "model", tiny(1)) // which sweeps the store
	again := must(reopened(w).Suggest(t.Context(), "found", opts, a, b))
	same(t, "probes trained", trained, "2")
	same(t, "the stored hierarchy", string(must(must(w.Hierarchy(again.Name)).MarshalText())), string(must(first.Hierarchy.MarshalText())))

	check(os.WriteFile(probes("b")[0], []byte("damaged"), 0o600))
	must(w.Suggest(t.Context(), "found", opts, b, a))
	same(t, "with one damaged", trained, "3")

	for _, folds := range []int{3, 10, 10} {
		must(w.Suspects(t.Context(), a, nerlib.SuspectOptions{ScoutOptions: opts, Folds: folds}))
		if folds == 3 {
			same(t, "with three folds", trained, "6")
		}
	}
	if n := len(probes("a")); n > probesKept || trained > 16 {
		t.Errorf("%d probes are kept, and %d were trained", n, trained)
	}

	check(w.PutCorpus(a))
	check(w.Remove(Corpus, "a"))
	same(t, "probes of a and b", []int{len(probes("a")), len(probes("b"))}, "[0 1]")
	wantError(t, errorOf(w.Suggest(t.Context(), "no/name", opts, a, b)), "cannot name a hierarchy")
}
