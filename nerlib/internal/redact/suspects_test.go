package redact

import (
	"slices"
	"testing"

	"github.com/tagloom/tagloom/data"
)

func TestTheFloorFollowsWhatAModelMissesOnItsDevData(t *testing.T) {
	sure := slices.Repeat([]float64{1}, 990)
	for want, dev := range map[float64][]float64{
		0.01: nil, 0.02: sure, 0.004: append(slices.Repeat([]float64{0.004}, 10), sure...), 0.0005: append(make([]float64, 10), sure...),
	} {
		if got := Floor(dev); got != want {
			t.Errorf("it is %g, want %g", got, want)
		}
	}
}

func TestAWordInLowerCaseNeedsMoreSuspicionWhereTheTextHasCapitals(t *testing.T) {
	for _, c := range []struct {
		text        string
		probability float64
		hidden      bool
	}{
		{"A B C D E F met Tolvik", 0.001, true},
		{"A B C D E F met 4711", 0.001, true},
		{"A B C D E F met tolvik", 0.001, false},
		{"A B C D E F met tolvik", 0.002, true},
		{"a b c d e f met tolvik", 0.001, true},
		{"a b c d e f met tolvik", 0.0004, false},
	} {
		words := tokensOf(new(data.Tokenize(c.text)))
		covered := newCoverage(len(words.spans))
		covered.assign(finding{End: tokensForOneMore, Label: nameLabel, By: decoded}, never)
		r := &Redactor{Settings: Settings{Floor: 0.0005, Promised: 2}}
		r.addSuspects(covered, words, []finding{{7, 8, nameLabel, suspected, c.probability}})
		if covered.hides(7) != c.hidden {
			t.Errorf("%+v is not so", c)
		}
	}
}
