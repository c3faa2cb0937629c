package nerlib

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/tagloom/tagloom/nerlib/internal/plan"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/hierplus"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// unannotated returns Hier's head, and the corpora as HierPlus sees them.
func unannotated(corpora ...*data.Corpus) (*lattice.Head, []*hierplus.Corpus) {
	p := must(tiny(HierPlus, 1).plan(corpora))
	return p.Heads[0], plan.Unannotated(p.Hierarchy, p.Heads[0], p.Sources)
}

func TestDiscounts(t *testing.T) {
	// In T1 a quarter of the tokens are hospitals, and a quarter are cities.
	t1, t2 := corpus("T1", data.Train, "a/Hospital b/City c d"), corpus("T2", data.Train, "mercy maybe left tolvik/Address")
	indep := scripted(tiny(Indep, 1), script{
		"mercy":  {"O": 0.05, "T1:B-Hospital": 0.95},
		"maybe":  {"O": 0.3, "T1:B-Hospital": 0.7},
		"tolvik": {"O": 0.99, "T1:B-City": 0.01},
	}, t1, t2)
	head, corpora := unannotated(t1, t2)
	discounts := must(corpora[1].Discounts(t.Context(), indep.core.Scanner(indep.core.Decoder(corpora[1].TagSet), 1), true))
	odds := func(token int, state, plain string) float64 {
		names, row := head.StateNames(), discounts[token]
		i := slices.Index(names, state)
		if row[lattice.BeginOf(i)] != row[lattice.InsideOf(i)] || slices.Max(row) != 1 {
			t.Errorf("token %d has the discounts %v", token, row)
		}
		return float64(row[lattice.BeginOf(i)] / row[lattice.BeginOf(slices.Index(names, plain))])
	}
	near(t, "a hospital that the teacher believes in", odds(0, "Hospital", "O"), 19.0/5)
	near(t, "one that it is not sure of, in text that has hospitals", odds(1, "Hospital", "O"), 1)
	near(t, "a tag that the teacher has never met", odds(2, "Name-Other", "O"), 1)
	// It finds 0.01 of a city where it expects 1, so the floor is (0.01/0.1)².
	near(t, "the floor of a tag that this text hardly has", odds(2, "City", "Address-Other"), 0.01)

	discounts = must(corpora[1].Discounts(t.Context(), indep.core.Scanner(indep.core.Decoder(corpora[1].TagSet), 1), false))
	near(t, "a hospital that the teacher believes in, unurged", odds(0, "Hospital", "O"), 1)

	// With 0.001 of a city the floor is 0.0001, and a fifth of the teacher's odds is twice that.
	indep = scripted(tiny(Indep, 1), script{"tolvik": {"O": 0.999, "T1:B-City": 0.001}}, t1, t2)
	_, corpora = unannotated(t1, t2)
	discounts = must(corpora[1].Discounts(t.Context(), indep.core.Scanner(indep.core.Decoder(corpora[1].TagSet), 1), true))
	same(t, "odds above the floor", fmt.Sprintf("%.1e", odds(3, "City", "Address-Other")), "2.0e-04")
}

func TestTheTeachersAreIndepAndTheirHintsCount(t *testing.T) {
	var teachers []Epoch
	config := tiny(HierPlus, 4)
	config.Progress = func(p Progress) {
		if p.Teachers {
			teachers = p.Curve
		}
	}
	plus, hier := mustTrain(t, config), tiny(Hier, 4)
	hier.Tie, hier.Recase = new(true), new(true)
	same(t, "the teachers' curve", teachers, fmt.Sprint(mustTrain(t, tiny(Indep, 4)).Info().Curve))
	if plus.Info().Curve[0].Loss == mustTrain(t, hier).Info().Curve[0].Loss {
		t.Error("its loss is Hier's")
	}

	teachers = nil
	if alone := mustTrain(t, config, notes("T1")); teachers != nil ||
		alone.Info().Curve[3].Loss != mustTrain(t, hier, notes("T1")).Info().Curve[3].Loss {
		t.Error("one corpus hides nothing, but it had teachers or another loss than a tied Hier's")
	}
}

func TestStoppedAmongTheTeachersThereIsNoModel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	config := tiny(HierPlus, 4)
	config.Progress = func(p Progress) {
		if p.Epoch == 3 {
			cancel()
		}
	}
	files := checkpoints(&config)
	if m, err := Train(ctx, config, notes("T1"), notes("T2")); m != nil || !errors.Is(err, context.Canceled) || len(*files) != 2 {
		t.Errorf("it gave the model %v, the error %v and %d checkpoints", m, err, len(*files))
	}
}
