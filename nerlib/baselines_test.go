package nerlib

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
)

func baseline(kind Kind, s script, tagSets ...string) *Model {
	return scripted(Config{Kind: kind, Hierarchy: figure1}, s, annotating(tagSets...)...)
}

func TestHeadsOfTheBaselines(t *testing.T) {
	own := "[T1 [O Name Street City Hospital Age>90] T3 [O PER LOC DATE]]"
	for kind, want := range map[Kind]string{Concat: "[concat [O Name Street City Hospital Age>90 Location Date]]", Indep: own, MTL: own} {
		m := mustTrain(t, tiny(kind, 1), annotating("T1", "T3")...)
		var heads []string
		for _, h := range m.core.Heads {
			heads = append(heads, h.Name, fmt.Sprint(h.StateNames()))
		}
		same(t, string(kind)+": the heads", heads, want)
		same(t, string(kind)+": the networks", len(networksOf(m)), map[Kind]string{Concat: "1", MTL: "1", Indep: "2"}[kind])
	}
}

func TestBaselinesTakeACorpusAsFullyTagged(t *testing.T) {
	c := corpus("T3", data.Train, "Ilsa_Varn/PER Odo/PER left")
	for kind, want := range map[Kind]string{Concat: "[O B-Name I-Name B-Name O]", MTL: "[O B-PER I-PER B-PER O]"} {
		e := must(baseline(kind, nil, "T1", "T3").Explain(t.Context(), c, 0, Options{}))
		path := []string{"O"}
		for _, open := range e.Lattice.Mask {
			path = append(path, e.Lattice.States[slices.Index(open, true)])
		}
		same(t, "the gold path", path, want)
		same(t, "hidden tags", e.Hidden, "[]")
		for _, row := range e.Masked {
			near(t, "the gold tag's probability given the gold labels", slices.Max(row), 1)
		}
	}
	wantError(t, errorOf(baseline(Concat, nil, "T1").Explain(t.Context(), c, 0, Options{})), "only for the corpora that it trained on: T1")
}

func TestBaselinesMapTheirOutputUp(t *testing.T) {
	s := script{"ilsa": {"B-First": 1}, "varn": {"B-Last": 1}, "ninety": {"B-Age": 1}}
	for _, kind := range []Kind{Concat, Indep, MTL} {
		m := baseline(kind, s, "T2")
		for text, want := range map[string]string{
			"Ilsa Varn":    "Ilsa Varn/PER",
			"Varn Varn":    "Varn/PER, Varn/PER",
			"Ilsa to Varn": "Ilsa/PER, Varn/PER",
			"ninety":       "",
		} {
			same(t, string(kind), found(t, m, text, Options{TagSet: "T3"}), want)
		}
	}
}

// In the text "Lincoln rain", T1's head is the surer that Lincoln is a City,
// but is unsure of rain, so that T2's has the likelier path.
var quarrel = script{
	"lincoln": {"T1:B-City": 0.9, "T1:O": 0.1, "T2:B-Last": 0.7, "T2:O": 0.3},
	"rain":    {"T1:O": 0.6, "T1:B-Hospital": 0.4, "T2:O": 1},
	"elm":     {"T1:B-Street": 0.8, "T2:B-Address": 0.6, "T1:O": 0.2, "T2:O": 0.4},
	"mercy":   {"T1:B-Hospital": 0.6, "T1:O": 0.4, "T2:O": 1},
	"ninety":  {"T1:B-Name": 0.6, "T1:O": 0.4, "T2:B-Age": 1},
}

func TestWhatIsACollision(t *testing.T) {
	m := baseline(MTL, quarrel, "T1", "T2")
	for _, c := range []struct{ why, word, want, collisions string }{
		{"two labels", "Lincoln", "Lincoln/LOC", "1"},
		{"two tags with one label", "Elm", "Elm/LOC", "0"},
		{"Other is no vote", "Mercy", "Mercy/LOC", "0"},
		{"nor is a tag with no ancestor in the tag-set", "ninety", "ninety/PER", "0"},
	} {
		same(t, c.why, found(t, m, c.word, Options{TagSet: "T3"}), c.want)
		same(t, c.why, must(m.Evaluate(t.Context(), corpus("T3", data.Test, c.word), Options{})).Collisions, c.collisions)
	}
}

func TestConsolidations(t *testing.T) {
	m := baseline(MTL, quarrel, "T1", "T2")
	for by, want := range map[Consolidation]string{"": "Lincoln/LOC", ByMarginal: "Lincoln/LOC", BySequence: "Lincoln/PER"} {
		same(t, "by "+string(by), found(t, m, "Lincoln rain", Options{TagSet: "T3", Consolidate: by}), want)
	}

	random, text := Options{TagSet: "T3", Consolidate: ByRandom}, strings.Repeat("Lincoln , ", 200)
	picks := found(t, m, text, random)
	if people := strings.Count(picks, "PER"); people < 70 || people > 130 || people+strings.Count(picks, "LOC") != 200 {
		t.Errorf("of 200 collisions, chance gave %d to PER and %d to LOC", people, strings.Count(picks, "LOC"))
	}
	same(t, "after another sentence", found(t, m, "rain\n"+text, random), picks)
	if found(t, m, text+"rain", random) == picks {
		t.Error("another sentence has the same picks")
	}
	if m.core.Info.Settings.Seed++; found(t, m, text, random) == picks {
		t.Error("another seed has the same picks")
	}
}

func TestAHeadTornBetweenTwoTagsDoesNotOutvoteOneThatKnows(t *testing.T) {
	m := baseline(MTL, script{"lincoln": {"T1:B-City": 0.8, "T1:O": 0.2, "T2:B-Last Name": 0.5, "T2:B-First Name": 0.45, "T2:O": 0.05}},
		"T1", "T2")
	same(t, "the winner", found(t, m, "Lincoln", Options{TagSet: "T3"}), "Lincoln/LOC")
}

func TestASpanStartsWhereTheLabelChangesOrTheWinnerStartsOne(t *testing.T) {
	m := baseline(MTL, script{
		"ilsa":  {"T1:B-Name": 1, "T3:B-PER": 1},
		"on":    {"T1:I-Name": 0.9, "T1:O": 0.1, "T3:B-PER": 0.6, "T3:O": 0.4},
		"anew":  {"T1:I-Name": 0.6, "T1:O": 0.4, "T3:B-PER": 0.9, "T3:O": 0.1},
		"place": {"T1:I-Name": 0.6, "T1:O": 0.4, "T3:B-LOC": 1},
	}, "T1", "T3")
	for text, want := range map[string]string{
		"Ilsa on":       "Ilsa on/PER",
		"Ilsa anew":     "Ilsa/PER, anew/PER",
		"Ilsa place on": "Ilsa/PER, place/LOC, on/PER",
	} {
		same(t, text, found(t, m, text, Options{TagSet: "T3"}), want)
	}
}

func TestSeveralHeadsAnswerEachForItself(t *testing.T) {
	m := baseline(MTL, quarrel, "T1", "T2")
	tagging := must(m.Tag(t.Context(), "Elm", Options{TagSet: "T3", NBest: 2}))
	near(t, "the highest probability over the heads", tagging.Entities[0].Probability, 0.8)
	var readings []string
	for _, r := range tagging.Readings {
		readings = append(readings, fmt.Sprintf("%s %d %.2f", r.Head, len(r.Entities), r.Probability))
	}
	same(t, "the readings", strings.Join(readings, ", "), "T1 1 0.80, T1 0 0.20, T2 1 0.60, T2 0 0.40")

	got := must(m.Marginals(t.Context(), "Lincoln rain", Options{TagSet: "T3", Consolidate: BySequence}))
	same(t, "the tags", got.Tags, "[O PER LOC DATE]")
	same(t, got.Heads[0].Name, fmt.Sprintf("%.2f", got.Heads[0].Marginals), "[[0.10 0.00 0.90 0.00] [0.60 0.00 0.40 0.00]]")
	same(t, got.Heads[1].Name, fmt.Sprintf("%.2f", got.Heads[1].Marginals), "[[0.30 0.70 0.00 0.00] [1.00 0.00 0.00 0.00]]")
	same(t, "the winner's, else the least sure of Other", fmt.Sprintf("%.2f", got.Marginals), "[[0.30 0.70 0.00 0.00] [0.60 0.00 0.40 0.00]]")

	fine := must(m.Marginals(t.Context(), "Lincoln", Options{Fine: true})).Heads[1]
	same(t, "in a head's own tags", fmt.Sprintf("%s %.2f", fine.Tags, fine.Marginals),
		"[O First Last Address Age] [[0.30 0.00 0.70 0.00 0.00]]")
}
