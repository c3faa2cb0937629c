package nerlib

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/tagloom/tagloom/data"
)

// boastful gives "ilsa" odds of 16 to 1, and returns a corpus in which they are 4 to 1.
func boastful(t *testing.T, kind Kind, tagSets ...string) (*Model, *data.Corpus) {
	c := corpus("T1", data.Dev, slices.Repeat([]string{"ilsa/Name", "ilsa/Name", "ilsa/Name", "ilsa/Name", "ilsa"}, 10)...)
	m := baseline(kind, script{"ilsa": {"B-Name": 16, "O": 1}}, tagSets...)
	return must(m.WithDev(t.Context(), []*data.Corpus{c}, Options{})), must(c.Select(data.Dev))
}

func TestCalibrationSortsProbabilitiesIntoBins(t *testing.T) {
	m := baseline(Hier, script{"ilsa": {"B-Name": 0.95, "O": 0.05}, "elm": {"B-Street": 0.65, "B-City": 0.25, "B-Name": 0.005, "O": 0.095}},
		"T1")
	c := must(m.Calibration(t.Context(), corpus("T1", data.Test, "ilsa/Name to elm/City", "ilsa_left/Name", "ilsa/Name"), Options{}))
	filled := func(r Reliability) (bins []string) {
		for _, b := range r.Bins {
			if b.Count > 0 {
				bins = append(bins, fmt.Sprintf("%g: %d/%d at %.2f", b.From, b.Correct, b.Count, b.Probability))
			}
		}
		return bins
	}
	same(t, "the entities", filled(c.Reliability), "[0.6: 0/1 at 0.65 0.9: 2/3 at 0.95]")
	near(t, "their error", c.ECE, (0.65+3*(0.95-2.0/3))/4)
	same(t, "the marginals", filled(c.Tokens), "[0.2: 1/1 at 0.25 0.6: 0/1 at 0.65 0.9: 3/3 at 0.95]")
	near(t, "their error", c.Tokens.ECE, (0.75+0.65+3*0.05)/5)
	none := must(m.Calibration(t.Context(), corpus("T1", data.Test, "nobody/Name"), Options{}))
	same(t, "no prediction", fmt.Sprint(none.Count, none.ECE, len(none.Bins)), "0 0 10")
}

func TestTheTemperatureMendsAModelThatIsTooSure(t *testing.T) {
	for kind, tagSets := range map[Kind][]string{Hier: {"T1"}, MTL: {"T1", "T2"}} {
		m, dev := boastful(t, kind, tagSets...)
		m = must(Load(saved(m), LoadOptions{}))
		exact, scaled := must(m.Calibration(t.Context(), dev, Options{Exact: true})), must(m.Calibration(t.Context(), dev, Options{}))
		near(t, "the exact error", exact.ECE, 16.0/17-0.8)
		if math.Abs(scaled.Temperature-2) > 0.05 || scaled.ECE > 0.01 || exact.Temperature != 0 {
			t.Errorf("%s: a temperature of %g leaves an error of %g", kind, scaled.Temperature, scaled.ECE)
		}
		want := 1 / (1 + math.Pow(16, -1/scaled.Temperature))
		tagging := must(m.Tag(t.Context(), "ilsa", Options{NBest: 1}))
		near(t, "the entity", tagging.Entities[0].Probability, want)
		near(t, "the reading", tagging.Readings[0].Probability, want)
		near(t, "the marginal", must(m.Marginals(t.Context(), "ilsa", Options{TagSet: "T1"})).Marginals[0][1], want)
	}
}

func TestATemperatureDividesEveryScoreAndChangesNoEntity(t *testing.T) {
	const text = "from Tolvik to Mercy came Ilsa Novak"
	eachKind(t, func(t *testing.T, kind Kind) {
		m := mustTrain(t, tiny(kind, 3))
		m.core.Dev.Temperature = 4
		for _, decoding := range []Decoding{Viterbi, Summed} {
			same(t, "the entities", found(t, m, text, Options{Decode: decoding}), found(t, m, text, Options{Decode: decoding, Exact: true}))
		}
		if kind == Concat { // in its own tags, a reading is one path
			exact, scaled := must(m.Tag(t.Context(), text, Options{NBest: 2, Exact: true})).Readings,
				must(m.Tag(t.Context(), text, Options{NBest: 2, Calibrated: true})).Readings
			near(t, "the log odds of two paths", 4*math.Log(scaled[0].Probability/scaled[1].Probability),
				math.Log(exact[0].Probability/exact[1].Probability))
		}
	})
}

func TestTooFewMistakesShowNoTemperature(t *testing.T) {
	tagging := must(ladder(t, Hier, "T1").Tag(t.Context(), word(15), Options{Calibrated: true}))
	near(t, "the probability", tagging.Entities[0].Probability, 0.75)
	same(t, "it says so", says(tagging.Warnings, "not scaled"), "true")
}
