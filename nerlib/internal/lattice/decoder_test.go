package lattice

import (
	"fmt"
	"testing"

	"github.com/tagloom/tagloom/data"
)

func TestSummedDecodingAddsUpTheFineTagsOfALabel(t *testing.T) {
	m := newModel(Fine, "T1", "T2", "T3")
	d, emissions := m.decoder("T3"), emissionsOf(m.heads[0], weights{"O": 0.4, "B-Street": 0.15, "B-City": 0.25, "B-Hospital": 0.2})
	equal(t, "spans of the best path", len(decode(t, d, emissions).Spans), 0)
	d.Summed = true
	r := decode(t, d, emissions)
	equal(t, "summed", r.Named(r.Spans), []data.Span{span(0, 1, "Location")})
	equal(t, "likeliest fine tag", m.heads[0].FormName(r.Heads[0].Path[0]), "B-City")
	near(t, "probability of an entity", r.Suspicions()[0].Probability, 0.6)
}

func TestATemperatureOfTwoTakesTheRootOfTheOdds(t *testing.T) {
	m := newModel(Fine, "T3")
	d := m.decoder("T3")
	r := decode(t, d, emissionsOf(m.heads[0], weights{"B-Date": 9, "O": 1}))
	r.Weigh(d.Tempered(2))
	near(t, "tempered", r.Probabilities[0], 0.75)
	r.Weigh(d)
	near(t, "not tempered", r.Probabilities[0], 0.9)
}

// The token is a Street with probability 0.4, an Address with 0.7, and a Location with 0.9.
func TestBackingOffGivesTheFinestTagThatIsSureEnough(t *testing.T) {
	m := newModel(Fine, "T1", "T2", "T3")
	emissions := emissionsOf(m.heads[0], weights{"B-Street": 0.4, "B-City": 0.3, "B-Hospital": 0.2, "O": 0.1})
	for _, c := range []struct {
		least           float64
		keep            bool
		want            []data.Span
		raised, dropped int
	}{
		{0.35, false, []data.Span{span(0, 1, "Street")}, 0, 0},
		{0.6, false, []data.Span{span(0, 1, "Address")}, 1, 0},
		{0.8, false, []data.Span{span(0, 1, "Location")}, 1, 0},
		{0.95, false, nil, 0, 1},
		{0.95, true, []data.Span{span(0, 1, "Location")}, 1, 0},
	} {
		d := m.decoder("T1")
		d = d.BackingOff(BackOff{Least: c.least, Keep: c.keep}, m.tags, 1)
		r := decode(t, d, emissions)
		equal(t, fmt.Sprint("spans at ", c.least), r.Named(r.Spans), c.want)
		equal(t, fmt.Sprint("raised and dropped at ", c.least), [2]int{r.Raised, r.Dropped}, [2]int{c.raised, c.dropped})
	}
}

func TestPartialLabelsAllowWhatTheyDoNotRuleOut(t *testing.T) {
	m := newModel(Fine, "T3")
	s := Fine.Supervision(m.heads, 0, m.training[0])
	for label, want := range map[string]string{
		"?":         "Date, Location, Name, O",
		"?City":     "Location",
		"!Location": "Date, Name, O",
		"!City":     "Date, Location, Name, O", // The token may still be another kind of Location.
		"?O|Date":   "Date, O",
	} {
		partial := []data.Span{span(0, 1, label)}
		equal(t, "unknown tag in "+label, s.AddPartial(corpusWith(partial), m.tags), "")
		equal(t, label, statesAt(m.heads[0], s.AgreeWith(1, partial), 0), want)
	}
	equal(t, "unknown tag", s.AddPartial(corpusWith([]data.Span{span(0, 1, "!Ship")}), m.tags), "!Ship")
}

func corpusWith(partial []data.Span) *data.Corpus {
	d := data.FromWords(data.Words{Words: []string{"word"}})
	d.Sentences[0].Partial = partial
	return &data.Corpus{Documents: []data.Document{d}}
}

func TestEvidenceMultiplies(t *testing.T) {
	a, b := Evidence{{1, 0.5, 0}, nil, {0, 1, 1}, nil}, Evidence{{0, 0.5, 1}, {1, 0, 0}, nil, nil}
	equal(t, "both", a.And(b), Evidence{{0, 0.25, 0}, {1, 0, 0}, {0, 1, 1}, nil})
	equal(t, "the first row afterwards", a[0], []float32{1, 0.5, 0})
}

func TestOnlyEvidenceLeadsThroughAnAddedState(t *testing.T) {
	d := newModel(Fine, "T3").decoder("T2")
	d = d.Widened([]State{{Name: "Age", Fine: []string{"Age>90", "Age-Other"}, Added: true}})
	r := decode(t, d.Narrow(), emissionsOf(d.Narrow().PerHead[0].Head, weights{"O": 1}))
	r.Widen(d)
	emissions := r.Heads[0].Emissions
	equal(t, "spans without evidence", len(decode(t, d, emissions).Spans), 0)
	Evidence{RowsOf(d.PerHead[0].Head, []bool{4: true}).Begin}.AddTo(emissions)
	equal(t, "with evidence", d.Named(decode(t, d, emissions).Spans), []data.Span{span(0, 1, "Age")})
}

func TestTranslationFollowsATagThatIsDivided(t *testing.T) {
	from := figure4()
	to := must(from.Edit().Tag("City", "Capital").Build())
	through := Translate(from, to, map[string]string{"Location": "Location", "City": "City"})
	equal(t, "City", list(through["City"]), "Capital, City-Other")
	equal(t, "Street, known only as a Location", list(through["Street"]), "Hospital, Location-Other, Street")
	equal(t, "Date, which has no counterpart", list(through["Date"]), "FG-Other")
}

func TestADamagedHeadIsNoticed(t *testing.T) {
	m := newModel(Fine, "T3")
	h := m.heads[0]
	equal(t, "as laid out", h.Sound() && h.Fits(m.tags), true)
	h.States[1].Fine = []string{"Ship"}
	equal(t, "with an unknown tag", h.Fits(m.tags), false)
	h.Follows[1] = h.Follows[1][1:]
	equal(t, "with a short row", h.Sound(), false)
}
