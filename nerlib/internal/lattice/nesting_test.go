package lattice

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/crf"
)

// nestedPrediction has random scores for a first CRF and two inner ones, over Name, Location and Date.
func nestedPrediction(seed uint64, tagSet string, tokens int, scale float64) (model, *Prediction) {
	rng, m := rand.New(rand.NewPCG(seed, 0)), newModel(Fine, "T3")
	h := m.heads[0]
	var transitions []*crf.Transitions
	var emissions [][][]float64
	for range 3 {
		transitions = append(transitions, transitionsOf(h, rng.NormFloat64))
		emissions = append(emissions, randomEmissions(rng, h, tokens))
	}
	emissions[1][0][0] *= scale
	d := NewDecoder(Fine, m.heads, transitions, must(m.tags.TagSet(tagSet)))
	document := data.FromWords(data.Words{Words: slices.Repeat([]string{"word"}, tokens)})
	heads := []HeadPrediction{{Emissions: emissions[0], Inner: emissions[1:]}}
	return m, &Prediction{Decoder: d, Sentence: &document.Sentences[0], Heads: heads}
}

// A tree is a choice of one path for each CRF that runs.
type tree struct {
	probability float64
	mentions    [3][]crf.Span // by depth; one that repeats its parent has the label -1 less its own
}

// trees enumerates all that the CRFs from a depth on may find inside some entities.
func trees(r *Prediction, depth int, parents []crf.Span) []tree {
	all := []tree{{probability: 1}}
	if depth == 3 {
		return all
	}
	emissions := append([][][]float64{r.Heads[0].Emissions}, r.Heads[0].Inner...)[depth]
	transitions := append([]*crf.Transitions{r.PerHead[0].Transitions}, r.PerHead[0].Inner...)[depth]
	for _, parent := range parents {
		z := 0.0
		eachPath(emissions[parent.Start:parent.End], transitions, func(_ []int, weight float64) { z += weight })
		var longer []tree
		eachPath(emissions[parent.Start:parent.End], transitions, func(path []int, weight float64) {
			var children, marked []crf.Span
			for _, span := range r.parents().Read(path) {
				span = shifted(span, parent.Start)
				if children = append(children, span); span == parent {
					span.Label = -1 - span.Label
				}
				marked = append(marked, span)
			}
			for _, below := range trees(r, depth+1, children) {
				below.mentions[depth] = marked
				for _, before := range all {
					both := tree{probability: before.probability * weight / z * below.probability}
					for d := range both.mentions {
						both.mentions[d] = slices.Concat(before.mentions[d], below.mentions[d])
					}
					longer = append(longer, both)
				}
			}
		})
		all = longer
	}
	return all
}

func TestNestedProbabilitiesEqualEnumeration(t *testing.T) {
	for seed, c := range []struct {
		tagSet string
		tokens int
		scale  float64
	}{{"T3", 1, 1}, {"T3", 3, 1}, {"T1", 3, 1}, {"T3", 2, -250}, {"T1", 2, 250}} { // T1 does not want Date; a large scale needs logarithms
		_, r := nestedPrediction(uint64(seed), c.tagSet, c.tokens, c.scale)
		total, counts, byToken := 0.0, map[crf.Span]float64{}, map[[3]int]float64{}
		for _, one := range trees(r, 0, []crf.Span{{End: c.tokens}}) {
			total += one.probability
			for depth, spans := range one.mentions {
				for _, span := range spans {
					counts[span] += one.probability
					for token := span.Start; token < span.End; token++ {
						byToken[[3]int{depth, token, max(span.Label, -1-span.Label)}] += one.probability
					}
				}
			}
		}
		near(t, "the probability of all trees", total, 1)

		for start := range c.tokens {
			for end := start + 1; end <= c.tokens; end++ {
				for label := 1; label < len(r.Labels); label++ {
					r.Spans = append(r.Spans, crf.Span{Start: start, End: end, Label: label})
				}
			}
		}
		got := make([]float64, len(r.Spans))
		for i, span := range r.Spans {
			got[i] = r.Distribution(0).SpanProbability(r.PerHead[0].Reader, span)
		}
		r.addInner(got, 0)
		r.Weigh(r.Decoder)
		for i, span := range r.Spans {
			near(t, "a mention's probability at any depth", got[i], min(1, counts[span]))
			if lost := got[i] - r.Probabilities[i]; lost < -1e-9 || lost > 0.02 {
				t.Errorf("%v: without the negligible branches it has %g, and with them %g", span, r.Probabilities[i], got[i])
			}
		}
		for depth, rows := range r.InnerMarginals(false) {
			for token, row := range rows {
				for label := 1; label < len(row); label++ {
					if want := byToken[[3]int{depth + 1, token, label}]; math.Abs(row[label]-want) > 1e-5 {
						t.Errorf("depth %d, token %d, label %d: the marginal is %g, want %g", depth+1, token, label, row[label], want)
					}
				}
			}
		}
	}
}

// The loss is the sum of those of the runs, and so minus the log probability of the gold tree.
func TestTheNestedLossIsThatOfTheGoldTree(t *testing.T) {
	m, r := nestedPrediction(7, "T3", 3, 1)
	r.Sentence.SetMentions([]data.Span{span(0, 3, "Location"), span(1, 3, "Name"), span(2, 3, "Date")})
	s := Fine.Supervision(m.heads, 0, m.training[0])
	equal(t, "runs of a flat corpus", len(s.AgreeWithin(r.Sentence, 2)), 0)
	s.Nested = true
	loss := 0.0
	for _, run := range append(s.AgreeWithin(r.Sentence, 2), Run{0, 0, s.AgreeWith(3, Outer(r.Sentence))}) {
		emissions := append([][][]float64{r.Heads[0].Emissions}, r.Heads[0].Inner...)[run.Depth]
		transitions := append([]*crf.Transitions{r.PerHead[0].Transitions}, r.PerHead[0].Inner...)[run.Depth]
		all := must(crf.New(emissions[run.Start:][:len(run.Evidence)], transitions))
		loss += all.LogZ() - must(all.Given(run.Evidence.Mask(m.heads[0].Forms()))).LogZ()
	}
	want := 0.0
	for _, one := range trees(r, 0, []crf.Span{{End: 3}}) {
		all := slices.Concat(one.mentions[:]...)
		if !slices.ContainsFunc(all, func(s crf.Span) bool { return s.Label < 0 }) && len(one.mentions[0]) == 1 && len(one.mentions[1]) == 1 &&
			slices.Equal(r.Named(all), r.Sentence.Mentions()) {
			want += one.probability
		}
	}
	near(t, "loss", loss, -math.Log(want))
}

func TestDecodedMentionsNeverCrossOrRepeat(t *testing.T) {
	inner := 0
	for seed := range uint64(200) {
		_, r := nestedPrediction(seed, []string{"T3", "T1"}[seed%2], 6, 1)
		r.Summed = seed%3 == 0
		if err := r.Decode(); err != nil {
			t.Fatal(err)
		}
		r.Label()
		inner += len(r.Sentence.Nested)
		equal(t, "the sentence's mentions", r.Sentence.Mentions(), r.Named(r.Spans))
		for i, a := range r.Spans {
			if slices.ContainsFunc(r.Spans[:i], func(b crf.Span) bool { return overlap(a, b) && !holds(b, a) }) {
				t.Fatalf("seed %d: %v", seed, r.Spans)
			}
		}
	}
	if inner < 100 {
		t.Errorf("only %d inner mentions were decoded", inner)
	}
}

func TestEntitiesThatNoCRFCanGiveAreUnknown(t *testing.T) {
	s := data.Sentence{Tokens: make([]data.Token, 7), Discontinuous: []data.Discontinuous{{span(4, 5, "Date"), span(6, 7, "Date")}}}
	s.SetMentions([]data.Span{span(0, 2, "Name"), span(1, 3, "Location")})
	equal(t, "labels", Outer(&s), []data.Span{span(0, 2, "Name"), span(2, 3, "?"), span(4, 5, "?"), span(6, 7, "?")})
}
