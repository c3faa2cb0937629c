package nerlib

import (
	"slices"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/dataset"
)

func TestTheDefaultKindFollowsTheTagSets(t *testing.T) {
	config := tiny("", 1)
	one, two := mustTrain(t, config, notes("T1")).Info(), mustTrain(t, config, notes("T1"), notes("T2")).Info()
	same(t, "one corpus", []any{one.Kind, one.Average, one.Tied}, "[hier true true]")
	same(t, "two whose tag-sets differ", two.Kind, "hier+")
}

func TestAFewDevEntitiesGiveNoF1AndChooseNoEpoch(t *testing.T) {
	old := mustTrain(t, tiny(Hier, 12), notes("T1"))
	// The dev labels contradict the rest, so dev F1 falls as the model learns.
	contrary := func(dev int) *data.Corpus {
		c := corpus("contrary", data.Train, slices.Repeat([]string{"Ilsa Varn lives in Tolvik/Name"}, 8)...)
		for range dev {
			c.Documents = append(c.Documents, document(data.Dev, "Ilsa_Varn/Name lives in Tolvik/City"))
		}
		return c
	}
	for name, c := range map[string]struct {
		dev, patience int
		want          string
	}{"few": {4, 0, "[true false]"}, "few, with a patience": {4, Off, "[false false]"}, "enough": {200, 0, "[false true]"}} {
		info := mustTrain(t, Config{From: old, Epochs: 30, Patience: c.patience, Rate: 0.005, Threads: 1}, contrary(c.dev)).Info()
		same(t, name+": whether the last epoch is kept, and has an F1", []bool{info.BestEpoch == len(info.Curve), info.HasDevF1()}, c.want)
		if !info.HasDevF1() && info.DevF1 != 0 {
			t.Errorf("%s: the dev F1 is %g", name, info.DevF1)
		}
	}
}

func TestTextLabelledByRulesGivesNoDevF1(t *testing.T) {
	info := mustTrain(t, tiny("", 2), notes("T1").UnmarkedUnknown()).Info()
	same(t, "the reason", info.NoDevF1, "most tokens of T1 have no label")
}

func TestSeenTextIsLeftOutOfTheTest(t *testing.T) {
	known := slices.Repeat([]string{"Zed/City sank", "Qux/City fell"}, 20)
	cheat := mustTrain(t, tiny(Hier, 12), notes("T1"), corpus("leak", data.Train, known...)).Named("cheat")
	honest := mustTrain(t, tiny(Hier, 12), notes("T1")).Named("honest")
	test := &data.Corpus{Name: "test", Scheme: notes("T1").Scheme}
	for _, sentence := range append(known, "so Ilsa/Name lives", "and Varn/Name lives") {
		test.Documents = append(test.Documents, document(data.Test, sentence))
	}
	c := must(Compare(t.Context(), test, Options{}, honest, cheat))
	same(t, "the seen text", c.Seen, "{40 40 40}")
	if c.Models[1].F1 < c.Models[0].F1+0.3 || c.Models[1].Star || c.Models[1].UnseenF1 == nil {
		t.Errorf("the model that saw the text should be far ahead on it, and have no star: %+v", c.Models)
	}
}

func TestEntitiesSliceGoStrings(t *testing.T) {
	const text = "Émile Zola saw Ilsa Varn in Tolvik"
	entities := must(hier(sure, "T3").Tag(t.Context(), text, Options{})).Entities
	same(t, "some are found", len(entities) > 0, "true")
	for _, e := range entities {
		same(t, "the slice", text[e.ByteStart:e.ByteEnd], e.Text)
	}
}

func TestALateTagIsLearntThoughEarlierSentencesLackIt(t *testing.T) {
	early := corpus("log", data.Train, slices.Repeat([]string{"Ilsa/Name saw the Vega", "Ilsa/Name saw the sea"}, 16)...)
	late := corpus("log", data.Train, slices.Repeat([]string{"Ilsa/Name saw the Vega/Ship", "Ilsa/Name saw the sea"}, 3)...)
	for want, sentences := range map[string]*data.Corpus{
		"Ilsa/Name":            early,
		"Ilsa/Name, Vega/Ship": early.Edit(func(s *data.Sentence) { dataset.LeaveUnannotated(s, "Ship") }),
	} {
		config := tiny(Hier, 15)
		config.Hierarchy = nil
		c := &data.Corpus{Name: "log", Documents: slices.Concat(sentences.Documents, late.Documents)}
		c.Documents = append(c.Documents, document(data.Dev, "Ilsa/Name saw the sea"))
		same(t, "the entities", found(t, mustTrain(t, config, c), "Ilsa saw the Vega", Options{}), want)
	}
}
