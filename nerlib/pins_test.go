package nerlib

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
)

func pins(texts ...string) []Pin {
	var all []Pin
	for _, text := range texts {
		all = append(all, must(ParsePin(text)))
	}
	return all
}

// given returns the toy with only the paths that keep to the pins. A state
// that has fine tags on both sides of a pin keeps to it, unless it is Other.
func (y *toy) given(pins []Pin) *toy {
	keeps := func(state string, pin Pin) bool {
		if state == "O" {
			return pin.Not
		}
		return slices.ContainsFunc(y.states[state], func(fine string) bool { return y.under(fine, pin.Tag) != pin.Not })
	}
	conditional, z := *y, 0.0
	conditional.paths = slices.DeleteFunc(slices.Clone(y.paths), func(p path) bool {
		return slices.ContainsFunc(pins, func(pin Pin) bool { return !keeps(y.state(p.forms[pin.Token]), pin) })
	})
	for _, p := range conditional.paths {
		z += math.Exp(p.score)
	}
	conditional.logZ = math.Log(z)
	return &conditional
}

func TestPinnedAnswersEqualEnumeration(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	eachToy(t, Hier, 100, func(t *testing.T, y *toy) {
		var pins []Pin
		for _, token := range r.Perm(len(y.words))[:min(2, len(y.words))] {
			learnt := y.tagSets[r.IntN(y.training)]
			pins = append(pins, Pin{Token: token, Tag: learnt[r.IntN(len(learnt))], Not: r.IntN(3) == 0})
		}
		conditional := y.given(pins)
		for k := range y.tagSets {
			opts := Options{TagSet: fmt.Sprint("set", k), Pins: pins}
			conditional.checkMarginals(t, opts, y.labels(k))
			var best []data.Span
			for _, e := range must(y.model.Tag(t.Context(), strings.Join(y.words, " "), opts)).Entities {
				best = append(best, tokensOf(e.Entity)...)
			}
			same(t, fmt.Sprint("the best reading given ", pins), best, fmt.Sprint(y.read(y.labels(k), conditional.paths[0].forms)))
		}
	})
}

// lincoln takes Lincoln for a city, or else for a last name. It overlooks Odo, which it would take for a first name.
func lincoln(kind Kind) *Model {
	return scripted(Config{Kind: kind, Hierarchy: figure1}, script{
		"lincoln": {"B-City": 8, "B-Address": 8, "B-Last": 2, "B-Name": 2, "B-First": 1, "O": 1},
		"odo":     {"O": 8, "B-First": 2, "B-Name": 2, "B-Last": 1},
		"tolvik":  {"B-City": 9, "B-Address": 9, "O": 1},
	}, annotating("T1", "T2")...)
}

func TestPinsLeaveTheModelItsChoice(t *testing.T) {
	for _, kind := range []Kind{Hier, MTL} {
		m := lincoln(kind)
		for pin, want := range map[string]string{
			"Lincoln=Name":      "Lincoln/Last, Tolvik/Address",
			"2 = !Location":     "Lincoln/Last, Tolvik/Address",
			"Odo=Name":          "Odo/First, Lincoln/Address, Tolvik/Address",
			"left Lincoln=O":    "Tolvik/Address",
			"Lincoln=Address":   "Lincoln/Address, Tolvik/Address",
			"for Tolvik =First": "Lincoln/Address, for/First, Tolvik/First",
		} {
			if kind == Hier || !strings.HasPrefix(pin, "for") {
				same(t, fmt.Sprint(kind, " given ", pin), found(t, m, "Odo left Lincoln for Tolvik", Options{TagSet: "T2", Pins: pins(pin)}), want)
			}
		}
	}
}

func TestBadPinsSayWhy(t *testing.T) {
	m := lincoln(Hier)
	for want, texts := range map[string][]string{
		`the pins 2=City and Lincoln=Name are at odds: together they leave "Lincoln" no tag`: {"2=City", "Lincoln=Name"},
		"the pins 0=Last and 0=!Name are at odds":                                            {"0=Last", "0=!Name"},
		"the text has 3 tokens, numbered from 0":                                             {"3=City"},
		`has no token "Lincon"; did you mean`:                                                {"Lincon=City"},
		`has no tag "Cty"; did you mean`:                                                     {"0=Cty"},
		"does not tell Date from other tags":                                                 {"0=Date"},
	} {
		wantError(t, errorOf(m.Tag(t.Context(), "Odo left Lincoln", Options{Pins: pins(texts...)})), want)
	}
	for _, text := range []string{"", "3", "3=", "=City", "3=!"} {
		wantError(t, errorOf(ParsePin(text)), "is not a pin")
	}
}
