package nerlib

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/rules"
)

func ruled(list ...string) *rules.Rules {
	return must(rules.Read(strings.NewReader("- {"+strings.Join(list, "}\n- {")+"}"), "rules.yaml"))
}

func TestRulesActInsideTheLattice(t *testing.T) {
	const text = "Odo left Lincoln for Tolvik"
	for _, kind := range []Kind{Hier, MTL, Concat} {
		m := lincoln(kind)
		for rule, want := range map[string]string{
			"tag: O, words: [Lincoln]":                      "Tolvik/LOC",
			"not: Location, words: [Lincoln]":               "Lincoln/PER, Tolvik/LOC",
			"tag: Name, words: [odo], ignore-case: true":    "Odo/PER, Lincoln/LOC, Tolvik/LOC",
			"tag: Name, words: [odo]":                       "Lincoln/LOC, Tolvik/LOC",
			"tag: Name, pattern: 'left (?P<entity>\\pL+) '": "Lincoln/PER, Tolvik/LOC",
			"tag: Date, words: [Lincoln for]":               "Lincoln for/DATE, Tolvik/LOC",
		} {
			same(t, fmt.Sprint(kind, " under ", rule), found(t, m, text, Options{TagSet: "T3", Rules: ruled(rule)}), want)
		}
	}
	coarse := Options{TagSet: "T2", Rules: ruled("tag: Name, words: [Odo, Lincoln]")}
	same(t, "a coarse rule", found(t, lincoln(Hier), text, coarse), "Odo/First, Lincoln/Last, Tolvik/Address")
	coarse.Pins = pins("Lincoln=City")
	same(t, "a pin against it", found(t, lincoln(Hier), text, coarse), "Odo/First, Lincoln/Address, Tolvik/Address")
}

func TestARuleAddsATagAndLeavesTheRestAsItWas(t *testing.T) {
	const text = "Lincoln sank Vega , Vega"
	m, opts := lincoln(Hier), Options{Rules: ruled("tag: Ship, words: [Vega]")}
	same(t, "the entities", found(t, m, text, opts), "Lincoln/City, Vega/Ship, Vega/Ship")
	with, without := must(m.Tag(t.Context(), text, opts)).Entities, must(m.Tag(t.Context(), text, Options{})).Entities
	near(t, "the probability of the city", with[0].Probability, without[0].Probability)
	near(t, "that of the ship", with[1].Probability, 1)
	same(t, "the model afterwards", found(t, m, text, Options{}), "Lincoln/City")

	opts.TagSet = "T3"
	if warnings := must(m.Tag(t.Context(), text, opts)).Warnings; !says(warnings, "rule 1 finds Ship, which the answer leaves out") {
		t.Errorf("in a tag-set without ships, the warnings are %q", warnings)
	}
	warnings := must(m.Tag(t.Context(), text, Options{Rules: ruled("tag: Cty, words: [Vega]")})).Warnings
	if !says(warnings, "rule 1 adds the new tag Cty; did you mean") {
		t.Errorf("for a misspelt tag, the warnings are %q", warnings)
	}
	wantError(t, errorOf(m.Tag(t.Context(), text, Options{Rules: ruled("not: Ship, words: [Vega]")})), "rule 1 forbids Ship")
}

func TestEachRuleIsCreditedWithWhatItChanged(t *testing.T) {
	gold := corpus("T1", data.Test, "Odo/Name left Tolvik/City", "Odo/Name met Lincoln/Name", "Odo sank", "in Lincoln/City", "no one")
	opts := Options{Rules: ruled("tag: Name, words: [Odo]", "not: City, words: [Lincoln]", "tag: City, words: [Tolvik, Brest]")}
	report := must(lincoln(Hier).Evaluate(t.Context(), gold, opts))
	var got []string
	for _, e := range report.Rules {
		got = append(got, fmt.Sprintf("%d matches +%d -%d, wrong +%d -%d", e.Matches, e.Gained, e.Lost, e.WrongAdded, e.WrongRemoved))
	}
	same(t, "the effects", strings.Join(got, "; "), "3 matches +2 -0, wrong +1 -0; 2 matches +1 -1, wrong +1 -1; 1 matches +0 -0, wrong +0 -0")
	near(t, "recall", report.Recall, 4.0/5)
	near(t, "precision", report.Precision, 4.0/6)
}

func TestARuleMayUseTheLabelOfATagSetThatTheModelWasNotTrainedOn(t *testing.T) {
	opts := Options{TagSet: "T3", Rules: ruled("tag: DATE, words: [Monday]")}
	same(t, "the entities", found(t, hier(nil, "T1", "T2"), "seen on Monday", opts), "Monday/DATE")
}
