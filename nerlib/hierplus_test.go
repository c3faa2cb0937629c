package nerlib

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/network"
)

// planned returns a HierPlus without weights, whose corpora train on all their text.
func planned(corpora ...*data.Corpus) (*Model, []*course) {
	m, courses, err := plan(tiny(HierPlus, 1), corpora)
	return must(m, err), courses
}

func TestHiddenTags(t *testing.T) {
	m, courses := planned(annotating("T1", "T2")...)
	for k, want := range []string{
		"First under Name-Other, Last under Name-Other, Address-Other under O, Age-Other under O",
		"Name-Other under O, Street under Address-Other, City under Address-Other, Hospital under O, Age>90 under Age-Other",
	} {
		var got []string
		for _, h := range m.hiddenTags(courses[k], courses) {
			names := m.heads[0].stateNames()
			got = append(got, names[h.state]+" under "+names[h.plain])
			if len(h.teachers) != 1 || h.teachers[0].head != 1-k {
				t.Errorf("%s has the teachers %+v", names[h.state], h.teachers)
			}
		}
		expected := strings.Split(want, ", ")
		slices.Sort(got)
		slices.Sort(expected)
		same(t, "hidden in "+courses[k].train.Name, got, fmt.Sprint(expected))
	}
}

func TestDiscounts(t *testing.T) {
	// In T1 a quarter of the tokens are hospitals, and a quarter are cities.
	t1, t2 := corpus("T1", data.Train, "a/Hospital b/City c d"), corpus("T2", data.Train, "mercy maybe left tolvik/Address")
	indep := scripted(tiny(Indep, 1), script{
		"mercy":  {"O": 0.2, "T1:B-Hospital": 0.8},
		"maybe":  {"O": 0.9, "T1:B-Hospital": 0.1},
		"tolvik": {"O": 0.98, "T1:B-City": 0.02},
	}, t1, t2)
	m, courses := planned(t1, t2)
	discounts := must(m.discounts(t.Context(), courses[1], courses, indep))
	odds := func(token int, state, plain string) float64 {
		names, row := m.heads[0].stateNames(), discounts[token]
		i := slices.Index(names, state)
		if row[beginOf(i)] != row[insideOf(i)] || slices.Max(row) != 1 {
			t.Errorf("token %d has the discounts %v", token, row)
		}
		return float64(row[beginOf(i)] / row[beginOf(slices.Index(names, plain))])
	}
	near(t, "a hospital that the teacher believes in", odds(0, "Hospital", "O"), 4)
	near(t, "one that it doubts, in text that has hospitals", odds(1, "Hospital", "O"), 1)
	near(t, "a tag that the teacher has never met", odds(2, "Name-Other", "O"), 1)
	// It finds 0.02 of a city where it expects 1, so the floor is (0.02/0.2)², and its own odds are higher.
	near(t, "the floor of a tag that this text hardly has", odds(2, "City", "Address-Other"), 0.01)
	near(t, "odds above that floor", odds(3, "City", "Address-Other"), 0.02/0.98)
}

func TestEveryExampleGetsItsOwnDiscounts(t *testing.T) {
	long := corpus("T2", data.Train, strings.Repeat("Ilsa/First left ", longestPassage)+"Mercy", "", "Odo/First")
	for _, context := range []Context{Sentence, Document} {
		config, corpora := tiny(HierPlus, 3), []*data.Corpus{long, notes("T1")}
		config.Context = context
		m, courses, err := plan(config, corpora)
		run := &training{model: must(m, err), config: config, corpora: corpora}
		must(0, errors.Join(run.enrol(courses), run.hireTeachers(courses), run.consultTeachers(t.Context(), courses)))
		run.close()
		var got [][]float32
		for _, e := range run.learners[0].examples {
			if got = append(got, e.Discounts...); len(e.Discounts) != len(e.Words) {
				t.Fatalf("%d tokens have %d rows of discounts", len(e.Words), len(e.Discounts))
			}
		}
		want := slices.Concat(must(m.discounts(t.Context(), courses[0], courses, run.teachers.model)), must(m.discounts(t.Context(), courses[1], courses, run.teachers.model)))
		if !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("in %s context the examples' discounts are not those of their tokens", context)
		}
	}
}

func TestTheTeachersAreIndepAndTheirHintsCount(t *testing.T) {
	var teachers []Epoch
	config := tiny(HierPlus, 4)
	config.Progress = func(p Progress) {
		if p.Teachers {
			teachers = p.Curve
		}
	}
	plus := train(t, config)
	same(t, "the teachers' curve", teachers, fmt.Sprint(train(t, tiny(Indep, 4)).Info().Curve))
	if plus.Info().Curve[0].Loss == train(t, tiny(Hier, 4)).Info().Curve[0].Loss {
		t.Error("its loss is Hier's")
	}

	teachers = nil
	if alone := train(t, config, notes("T1")); teachers != nil || alone.Info().Curve[3].Loss != train(t, tiny(Hier, 4), notes("T1")).Info().Curve[3].Loss {
		t.Error("one corpus hides nothing, but it had teachers or another loss than Hier's")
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

func TestTheAverageMovesEightTimesAnEpoch(t *testing.T) {
	shape := network.Shape{Chars: 1, Hidden: 1}
	for steps, want := range map[int]float64{100: 1 - 0.43046721, 8: 1 - 0.43046721, 2: 1 - 0.36} { // 0.9⁸ and 0.6² of the way are left
		l := &learner{member: &member{net: network.New(shape)}, stepped: network.New(shape)}
		l.stepped.Tensors("")[0].Data[0] = 1
		for i := range steps {
			l.average(10, i+1, steps)
		}
		near(t, fmt.Sprint("the average after ", steps, " steps"), float64(l.member.net.Tensors("")[0].Data[0]), want)
	}
}
