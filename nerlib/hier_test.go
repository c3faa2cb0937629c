package nerlib

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
)

func hier(s script, tagSets ...string) *Model {
	return scripted(Config{Hierarchy: figure1}, s, annotating(tagSets...)...)
}

func TestFineTagsThatNoCorpusTellsApartAreOneState(t *testing.T) {
	for tagSets, want := range map[string]string{
		"T3":       "O Name Location Date",
		"T2":       "O First Last Address Age",
		"T1 T2":    "O First Last Name-Other Street City Address-Other Hospital Age>90 Age-Other",
		"T1 T3":    "O Name Street City Address-Other+Location-Other Hospital Age>90 Date",
		"T1 T2 T3": "O First Last Name-Other Street City Address-Other Hospital Location-Other Age>90 Age-Other Date",
	} {
		m := hier(nil, strings.Fields(tagSets)...)
		same(t, "the states of "+tagSets, must(m.Marginals(t.Context(), "x", Options{Fine: true})).Tags, "["+want+"]")
		same(t, "their forms", m.Info().States, fmt.Sprint(2*len(strings.Fields(want))-1))
	}
	same(t, "Other", hier(nil, "T1", "T2").core.Heads[0].States[0].Fine, "[Location-Other Date FG-Other]")
}

func TestAStateTakesTheLabelAboveAllItsMembers(t *testing.T) {
	m := hier(script{"ilsa": {"B-Name": 1}, "fjord": {"B-Address-Other+Location-Other": 1}, "elm": {"B-Street": 1}}, "T1", "T3")
	for tagSet, want := range map[string]string{
		"T1": "Ilsa/Name, Elm/Street",
		"T2": "Elm/Address",
		"T3": "Ilsa/PER, Fjord/LOC, Elm/LOC",
		"":   "Ilsa/Name, Fjord/Location, Elm/Street",
	} {
		same(t, "in "+tagSet, found(t, m, "Ilsa at Fjord on Elm", Options{TagSet: tagSet}), want)
	}
	tagging := must(m.Tag(t.Context(), "Elm", Options{}))
	same(t, "above Street", tagging.Entities[0].Above, "[Address Location]")
}

func TestUnpredictedTagsAreWarnedOf(t *testing.T) {
	for _, kind := range Kinds() {
		m := scripted(Config{Kind: kind, Hierarchy: figure1}, nil, annotating("T1", "T2")...).Named("m")
		same(t, "in T3", must(m.Tag(t.Context(), "x", Options{TagSet: "T3"})).Warnings,
			"[m cannot predict DATE: none of its training corpora marks that]")
		same(t, "in T2", must(m.Tag(t.Context(), "x", Options{TagSet: "T2"})).Warnings, "[]")
	}
}

func TestBoundaries(t *testing.T) {
	both := hier(script{"ilsa": {"B-First": 1}, "varn": {"I-Last": 1, "B-Last": 0.1}, "okoro": {"B-Last": 1}}, "T2", "T3")
	// T2 alone cannot show where a Name ends, so the model's liking for begin must not count.
	alone := hier(script{"ilsa": {"B-First": 1}, "varn": {"B-Last": 1, "I-Last": 0.001}, "elm": {"B-Address": 1}}, "T2")
	for _, c := range []struct {
		m                  *Model
		text, tagSet, want string
	}{
		{both, "Ilsa Varn", "T2", "Ilsa/First, Varn/Last"},
		{both, "Ilsa Varn", "T3", "Ilsa Varn/PER"},
		{both, "Ilsa Okoro", "T3", "Ilsa/PER, Okoro/PER"},
		{both, "Ilsa Varn Ilsa Varn", "T3", "Ilsa Varn/PER, Ilsa Varn/PER"},
		{both, "to Varn", "T3", "Varn/PER"},
		{alone, "Ilsa Varn", "T2", "Ilsa/First, Varn/Last"},
		{alone, "Ilsa Varn", "T3", "Ilsa Varn/PER"},
		{alone, "Ilsa Ilsa", "T3", "Ilsa/PER, Ilsa/PER"},
		{alone, "Elm Varn", "T3", "Elm/LOC, Varn/PER"},
	} {
		same(t, fmt.Sprint(c.m.core.Info.Corpora, " in ", c.tagSet), found(t, c.m, c.text, Options{TagSet: c.tagSet}), c.want)
	}
}

func TestTrainedOnPartsOfNamesItFindsWholeNames(t *testing.T) {
	m := mustTrain(t, tiny(Hier, 12), notes("T2"))
	same(t, "in T3", found(t, m, "Ilsa Varn lives in Tolvik", Options{TagSet: "T3"}), "Ilsa Varn/PER, Tolvik/LOC")
}

func TestGoldLocationExcludesHospitalWhereTheTagSetHasBoth(t *testing.T) {
	c := corpus("both", data.Train, "Fjord/Location Mercy/Hospital")
	e := must(scripted(Config{Hierarchy: figure1}, nil, c).Explain(t.Context(), c, 0, Options{}))
	same(t, "the states", e.Tags, "[O Street+City+… Hospital]")
	same(t, "the mask", e.Mask, "[[false true false] [false false true]]")
}

func TestADerivedCorpusHidesTheTagThatItLost(t *testing.T) {
	h := must(hierarchy.New().Tag("person", "politician").Build())
	whole := corpus("whole", data.Train, "Ilsa/person met Odo/politician")
	base := must(whole.Derive("base", data.Derivation{Hierarchy: h, Without: []string{"politician"}}))
	m := must(Load(saved(scripted(Config{Hierarchy: h}, script{"odo": {"B-politician": 1}}, base, whole)), LoadOptions{}))
	e := must(m.Explain(t.Context(), base, 0, Options{}))
	same(t, "the states", e.Tags, "[O politician person-Other]")
	same(t, "the mask", e.Mask, "[[false false true] [true true false] [true true false]]")
	same(t, "in the derived tag-set", found(t, m, "Odo", Options{TagSet: "base"}), "")
	same(t, "in the source's", found(t, m, "Odo", Options{Like: whole}), "Odo/politician")
}

func TestWithoutAHierarchyEqualLabelsAreOneTag(t *testing.T) {
	a, b := corpus("a", data.Train, "Ilsa/PER Oslo/LOC"), corpus("b", data.Train, "Odo/person Oslo/LOC")
	m := scripted(Config{}, script{"oslo": {"B-LOC": 1}, "odo": {"B-person": 1}}, a, b)
	if !says(m.Info().Warnings, "nothing relates these labels to those of the other corpora: PER in a; person in b") {
		t.Errorf("the warnings are %q", m.Info().Warnings)
	}
	same(t, "in the union", found(t, m, "Odo Oslo", Options{}), "Odo/person, Oslo/LOC")
	same(t, "in a", found(t, m, "Odo Oslo", Options{TagSet: "a"}), "Oslo/LOC")

	report := must(m.Evaluate(t.Context(), corpus("new", data.Test, "Odo Oslo/LOC May/DATE"), Options{}))
	same(t, "correct, predicted and gold", []int{report.Correct, report.Predicted, report.Gold}, "[1 1 2]")
	if !says(report.Warnings, "cannot predict DATE") {
		t.Errorf("the warnings are %q", report.Warnings)
	}
}
