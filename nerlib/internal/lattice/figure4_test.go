package lattice

// These tests work through Figure 4 and section 4 of Beryozkin et al. (2019). Read them in order to learn the method.

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/crf"
)

// figure4 declares the hierarchy of Figure 1, over which three corpora have three different tag-sets.
// Build adds the tags whose names end in "-Other", and the result is Figure 4.
func figure4() *hierarchy.Hierarchy {
	return must(hierarchy.New().
		Tag("Name", "First Name", "Last Name").
		Tag("Location", "Address", "Hospital").
		Tag("Address", "Street", "City").
		Tag("Age", "Age>90").
		Tag("Date").
		TagSet("T1", "Name", "Street", "City", "Hospital", "Age>90").
		TagSet("T2", "First Name", "Last Name", "Address", "Age").
		TagSet("T3", "Name", "Location", "Date").
		Build())
}

// The model has one CRF, and its states are the fine tags: the leaves of the hierarchy. Age-Other is an
// age that is not over 90, and "O" is the paper's FG-Other, a token that is no entity in any corpus.
func TestTheStatesAreTheFineTags(t *testing.T) {
	m := newModel(Fine, "T1", "T2", "T3")
	equal(t, "heads", len(m.heads), 1)
	equal(t, "states", list(m.heads[0].StateNames()),
		"Address-Other, Age-Other, Age>90, City, Date, First Name, Hospital, Last Name, Location-Other, Name-Other, O, Street")
	equal(t, "forms, which are O and a B- and an I- for each of 11 states", m.heads[0].Forms(), 23)
}

// A gold label y says only that the token has one of the fine tags Fine(y). That holds for O too:
// a token that T1 leaves unmarked may be a date, because T1 never marks dates.
func TestAGoldLabelAllowsItsFineTags(t *testing.T) {
	const t1, t2, t3 = 0, 1, 2
	m := newModel(Fine, "T1", "T2", "T3")
	for _, c := range []struct {
		corpus      int
		label, want string
	}{
		{t1, "Street", "Street"},
		{t2, "Address", "Address-Other, City, Street"},
		{t3, "Location", "Address-Other, City, Hospital, Location-Other, Street"},
		{t2, "Age", "Age-Other, Age>90"},
		{t1, "O", "Address-Other, Age-Other, Date, Location-Other, O"},
		{t2, "O", "Date, Hospital, Location-Other, Name-Other, O"},
		{t3, "O", "Age-Other, Age>90, O"},
	} {
		equal(t, m.training[c.corpus].Name()+" "+c.label, m.allowed(c.corpus, c.label), c.want)
	}
}

// This is the example of section 4.3: [Hospital, City] and [Street, City] agree with [Location, Location],
// and [City, Last Name] does not. The loss is -log(Z_y/Z), where Z_y weighs the paths that agree and Z weighs all.
func TestTheLossRewardsEveryPathThatAgrees(t *testing.T) {
	m := newModel(Fine, "T1", "T2", "T3")
	h := m.heads[0]
	mask := Fine.Supervision(m.heads, 2, m.training[2]).AgreeWith(2, []data.Span{span(0, 2, "Location")}).Mask(h.Forms())
	agrees := func(first, second string) bool { return mask[0][formOf(h, first)] && mask[1][formOf(h, second)] }
	equal(t, "Hospital, City", agrees("B-Hospital", "I-City"), true)
	equal(t, "Street, City", agrees("B-Street", "I-City"), true)
	equal(t, "City, Last Name", agrees("B-City", "B-Last Name"), false)
	equal(t, "Street, City as two spans", agrees("B-Street", "B-City"), false)

	// Z is (2+1+1)·(3+1) = 16. The paths that end in O do not agree, so Z_y is (2+1+1)·3 = 12.
	emissions := emissionsOf(h, weights{"B-Hospital": 2, "B-Street": 1, "B-City": 1}, weights{"I-City": 3, "O": 1})
	all := must(crf.New(emissions, m.decoder("T3").PerHead[0].Transitions))
	near(t, "loss", all.LogZ()-must(all.Given(mask)).LogZ(), -math.Log(12.0/16))
}

// Training and tagging must mean the same by a label. So for every possible annotation y of three
// tokens, Z_y must be the weight of exactly those paths that the decoder reads as y.
func TestTheLossMatchesEnumeration(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 2019))
	m := newModel(Fine, "T1", "T2", "T3")
	h := m.heads[0]
	for k, annotations := range []int{281, 169, 91} { // With n labels, three tokens have n³+5n²+6n+1 annotations.
		emissions, transitions := randomEmissions(rng, h, 3), transitionsOf(h, rng.NormFloat64)
		d := NewDecoder(Fine, m.heads, []*crf.Transitions{transitions}, m.training[k])
		z, zy, gold := 0.0, map[string]float64{}, map[string][]data.Span{}
		eachPath(emissions, transitions, func(path []int, weight float64) {
			spans := d.Named(d.PerHead[0].Reader.Read(path))
			y := fmt.Sprint(spans)
			z, zy[y], gold[y] = z+weight, zy[y]+weight, spans
		})
		equal(t, "annotations that some path reads as", len(gold), annotations)
		all, supervision := must(crf.New(emissions, transitions)), Fine.Supervision(m.heads, k, m.training[k])
		for y, spans := range gold {
			agreeing := must(all.Given(supervision.AgreeWith(3, spans).Mask(h.Forms())))
			near(t, m.training[k].Name()+" "+y, all.LogZ()-agreeing.LogZ(), -math.Log(zy[y]/z))
		}
	}
}

// Tagging finds one path of fine tags, and follows each tag up the hierarchy to the tag-set that is wanted.
func TestOnePathReadsInEveryTagSet(t *testing.T) {
	m := newModel(Fine, "T1", "T2", "T3")
	var tokens []weights
	for _, form := range []string{
		"B-First Name", "I-Last Name", "O", "B-Age-Other", "O", "B-Street", "I-Street", "I-City", "B-Date",
	} { // John Smith , 45 , Elm Street Boston Monday
		tokens = append(tokens, weights{form: 1})
	}
	for tagSet, want := range map[string][]data.Span{
		"T1": {span(0, 2, "Name"), span(5, 7, "Street"), span(7, 8, "City")},
		"T2": {span(0, 1, "First Name"), span(1, 2, "Last Name"), span(3, 4, "Age"), span(5, 8, "Address")},
		"T3": {span(0, 2, "Name"), span(5, 8, "Location"), span(8, 9, "Date")},
	} {
		r := decode(t, m.decoder(tagSet), emissionsOf(m.heads[0], tokens...))
		equal(t, tagSet, r.Named(r.Spans), want)
	}
}

// The probability of a label, or of a span, is the sum over all the paths of fine tags that read as it.
func TestProbabilitiesMatchEnumeration(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 3))
	m := newModel(Fine, "T1", "T2", "T3")
	for _, tagSet := range m.training {
		emissions, transitions := randomEmissions(rng, m.heads[0], 3), transitionsOf(m.heads[0], rng.NormFloat64)
		d := NewDecoder(Fine, m.heads, []*crf.Transitions{transitions}, tagSet)
		z, ofLabel, ofSpan := 0.0, map[[2]int]float64{}, map[crf.Span]float64{}
		eachPath(emissions, transitions, func(path []int, weight float64) {
			z += weight
			for token, form := range path {
				ofLabel[[2]int{token, slices.Index(d.Labels, tagSet.Label(m.heads[0].States[StateOf(form)].Fine...))}] += weight
			}
			for _, s := range d.PerHead[0].Reader.Read(path) {
				ofSpan[s] += weight
			}
		})
		r := decode(t, d, emissions)
		for at, weight := range ofLabel {
			near(t, fmt.Sprint(tagSet.Name(), " token and label ", at), r.Marginals(0)[at[0]][at[1]], weight/z)
		}
		for s, weight := range ofSpan {
			r.Spans = []crf.Span{s}
			r.Weigh(d)
			near(t, fmt.Sprint(tagSet.Name(), " Weigh ", s), r.Probabilities[0], weight/z)
			r.WeighQuickly(d)
			near(t, fmt.Sprint(tagSet.Name(), " WeighQuickly ", s), r.Probabilities[0], weight/z)
		}
	}
}

// This goes beyond the paper. Fine tags that no training corpus tells apart share a state, and those that none marks join O.
func TestFineTagsThatNoCorpusSeparatesShareAState(t *testing.T) {
	m := newModel(Fine, "T3")
	equal(t, "states", list(m.heads[0].StateNames()), "Date, Location, Name, O")
	equal(t, "fine tags of O", list(m.heads[0].States[0].Fine), "Age-Other, Age>90, FG-Other")
	d := m.decoder("T2")
	equal(t, "labels of T2 that the model cannot predict", list(d.Unpredicted()), "Address, Age, First Name, Last Name")
	if fine, in := d.Merged("First Name"); fine != "First Name" || in == nil || in.Name != "Name" {
		t.Errorf("got %q in %v, want First Name in the state Name", fine, in)
	}
}

// The paper has no span boundaries. Here a state may go on with another's span only if the two have a tag above them.
func TestWhichFormsMayFollowOneAnother(t *testing.T) {
	for _, c := range []struct {
		corpora       []string
		from, to      string
		begin, inside bool
	}{
		{[]string{"T1", "T2"}, "First Name", "Last Name", true, true}, // T1 shows whether they are one Name or two.
		{[]string{"T2"}, "First Name", "Last Name", false, true},      // No corpus shows it, so they are always one.
		{[]string{"T1", "T2"}, "First Name", "City", true, false},
	} {
		h := newModel(Fine, c.corpora...).heads[0]
		from := formOf(h, "B-"+c.from)
		equal(t, fmt.Sprint(c, " as B-"), h.Allowed(from, formOf(h, "B-"+c.to)), c.begin)
		equal(t, fmt.Sprint(c, " as I-"), h.Allowed(from, formOf(h, "I-"+c.to)), c.inside)
		equal(t, "I- at the start of a sentence", h.Allowed(crf.Edge, formOf(h, "I-"+c.to)), false)
	}
}

// The baselines of section 3 predict the corpora's own tags. Concat puts them in one CRF and takes each
// label literally, so a date in T1's corpus is trained as O, although T3's corpus trains it as Date.
func TestConcatTakesLabelsLiterally(t *testing.T) {
	m := newModel(Union, "T1", "T3")
	equal(t, "states", list(m.heads[0].StateNames()), "Age>90, City, Date, Hospital, Location, Name, O, Street")
	equal(t, "T1's O", m.allowed(0, "O"), "O")
	equal(t, "T3's Location", m.allowed(1, "Location"), "Location")

	r := decode(t, m.decoder("T3"), emissionsOf(m.heads[0], weights{"B-Street": 1}, weights{"B-City": 1}, weights{"B-City": 1}))
	equal(t, "different tags join, and equal ones do not", r.Named(r.Spans), []data.Span{span(0, 2, "Location"), span(2, 3, "Location")})
}

// Indep and MTL have a CRF for each corpus, so their predictions can collide. Section 3.1 settles that in three ways.
func TestSeparateHeadsNeedConsolidation(t *testing.T) {
	m := newModel(PerCorpus, "T1", "T2")
	equal(t, "T2's Address", m.allowed(1, "Address"), "Address")
	read := func(by Consolidation, seed int64) []data.Span {
		d := m.decoder("T3")
		d.Consolidate, d.Seed = by, seed
		r := decode(t, d, // The first head is surer of token 0 (0.9 against 0.7), and the second of its whole path (0.7 against 0.54).
			emissionsOf(m.heads[0], weights{"B-City": 0.9, "O": 0.1}, weights{"O": 0.6, "B-Name": 0.4}),
			emissionsOf(m.heads[1], weights{"B-Last Name": 0.7, "O": 0.3}, weights{"O": 1}))
		equal(t, "collisions", r.Collisions, []int{0})
		return r.Named(r.Spans)
	}
	equal(t, "by marginal", read(ByMarginal, 0), []data.Span{span(0, 1, "Location")})
	equal(t, "by sequence", read(BySequence, 0), []data.Span{span(0, 1, "Name")})
	drawn := map[string]bool{}
	for seed := range int64(20) {
		spans := read(ByRandom, seed)
		equal(t, "the same seed again", read(ByRandom, seed), spans)
		drawn[spans[0].Label] = true
	}
	equal(t, "at random", drawn, map[string]bool{"Location": true, "Name": true})
}
