package nerlib

import (
	"bytes"
	"slices"
	"testing"

	"github.com/tagloom/tagloom/data"
)

func TestAModelStartsWhereAnotherStopped(t *testing.T) {
	const text = "Ilsa Varn lives in Tolvik"
	exact := Options{TagSet: "T2", Exact: true}
	for _, kind := range []Kind{Hier, HierPlus, Concat, MTL, Indep} {
		old := mustTrain(t, tiny(kind, 6))
		before := saved(old)
		// At such a rate it learns nothing, though its corpora have a new word.
		more := notes("T1")
		more.Documents = append(more.Documents, document(data.Train, "Aaron/Name sank"))
		m := mustTrain(t, Config{From: old, Kind: kind, Epochs: 1, Rate: 1e-9, Threads: 1}, more, notes("T2"))
		want, got := must(old.Marginals(t.Context(), text, exact)), must(m.Marginals(t.Context(), text, exact))
		for token, row := range want.Marginals {
			for i, p := range row {
				near(t, string(kind)+"'s marginal of "+want.Tags[i], got.Marginals[token][i], p)
			}
		}
		if m.Info().Kind != kind || m.Info().From.Hash == "" || !bytes.Equal(saved(old), before) {
			t.Errorf("from %s came %s of the origin %v, or the old model has changed", kind, m.Info().Kind, m.Info().From)
		}
	}
}

func TestGoingOnLearnsNewTagsAndKeepsTheOld(t *testing.T) {
	old := mustTrain(t, tiny(Hier, 12), notes("T1"))
	ships := corpus("ships", data.Train, slices.Repeat([]string{"the Vega/Ship sank", "we saw the Orion/Ship", "nothing sank"}, 8)...)
	grownUp := must(figure1.Edit().Tag("Vessel", "Ship").Build())
	for name, config := range map[string]Config{"its own hierarchy": {}, "a grown one": {Hierarchy: grownUp}} {
		config.From, config.Epochs, config.Rate, config.Batch, config.Patience, config.Threads = old, 10, 0.02, 8, Off, 1
		m := mustTrain(t, config, ships, notes("T1"))
		m = must(Load(saved(m), LoadOptions{}))
		same(t, "ships, with "+name, found(t, m, "the Vega sank", Options{Like: ships}), "Vega/Ship")
		same(t, "names, with "+name, found(t, m, "Ilsa Varn lives in Tolvik", Options{TagSet: "T3"}), "Ilsa Varn/PER, Tolvik/LOC")
		same(t, "a warning that Ship has no place, with "+name, says(m.Info().Warnings, "lacks Ship") == (config.Hierarchy == nil), "true")
	}

	finer := mustTrain(t, Config{From: old, Epochs: 12, Rate: 0.02, Batch: 8, Patience: Off, Threads: 1}, notes("T2"))
	same(t, "finer tags", found(t, finer, "Ilsa Varn lives in Tolvik", Options{TagSet: "T2"}), "Ilsa/First, Varn/Last, Tolvik/Address")
	same(t, "the corpora that it knows", finer.Info().Corpora, "[T2 T1]")
}

func TestWeightsThatDoNotFitAreRefused(t *testing.T) {
	old := mustTrain(t, tiny(Hier, 1))
	wantError(t, errorOf(Train(t.Context(), Config{From: old, Hidden: 16}, notes("T1"))), "do not fit that Config.Hidden")
	wantError(t, errorOf(Train(t.Context(), Config{From: old, Kind: MaxEnt}, notes("T1"))), "not from hier to maxent")
}
