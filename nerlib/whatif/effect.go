package whatif

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/internal/scoring"
	"github.com/tagloom/tagloom/nerlib/score"
)

// An Effect is F1 before and after a change, each as a mean over the seeds.
type Effect struct {
	Before float64 `json:"before"`
	After  float64 `json:"after"`
	// Interval is the 95% interval of After less Before. It covers the choice of text and the choice of seeds.
	Interval score.Interval `json:"interval"`
	Verdict  Verdict        `json:"verdict"`
}

// A CorpusEffect is the effect on one corpus.
type CorpusEffect struct {
	Corpus string `json:"corpus"`
	Effect
}

// A TagChange is one label's F1 before and after a change.
type TagChange struct {
	Corpus string  `json:"corpus"`
	Tag    string  `json:"tag"`
	Gold   int     `json:"gold"` // entities
	Before float64 `json:"before"`
	After  float64 `json:"after"`
}

// counts are the strict scores of both sides on one text.
type counts struct {
	units [2][][]score.Counts        // [side][seed][unit]; see [data.Corpus.Units]
	tags  [2]map[string]score.Counts // over all seeds
	names int                        // how many different texts the gold entities have
}

func countsOf(t *text, k int, sides [2][][]prediction) (c counts) {
	var unitOf []int // by sentence
	units := t.Units()
	for u, unit := range units {
		unitOf = append(unitOf, slices.Repeat([]int{u}, len(unit.Sentences))...)
	}
	names := map[string]bool{}
	for _, s := range t.sentences() {
		for _, m := range s.gold {
			names[s.document.Text[m.Start:m.End]] = true
		}
	}
	c.names = len(names)
	for side, seeds := range sides {
		tally := scoring.Tally{Match: score.Strict}
		for _, predictions := range seeds {
			byUnit := make([]score.Counts, len(units))
			for n, s := range t.sentences(predictions[k]) {
				byUnit[unitOf[n]].Add(tally.AddWithGaps(asSpans(s.gold), asSpans(s.predicted[0]), s.sentence.Discontinuous, nil))
			}
			c.units[side] = append(c.units[side], byUnit)
		}
		c.tags[side] = tally.Tags
	}
	return c
}

func asSpans(marks []data.Mark) []data.Span {
	spans := make([]data.Span, len(marks))
	for i, m := range marks {
		spans[i] = data.Span(m)
	}
	return spans
}

// seedNoise returns how far a seed moves F1 on all text alike, as a multiple of the variance that the bootstrap finds between
// two single models. Two seeds disagree on scattered sentences, which the bootstrap sees, and they also lean one way
// throughout, which it cannot see. docs/whatif.md says how the multiples were measured.
func seedNoise(retrains bool, before, after recipe) float64 {
	switch {
	case !retrains || before.config.Kind == nerlib.MaxEnt && after.config.Kind == nerlib.MaxEnt:
		return 0
	case before.config.Encoder != nil && after.config.Encoder != nil:
		return 1
	}
	return 3
}

// effectOf returns the effect on the mean F1 of some texts.
//
// The variance of the difference has two parts. That of the text comes from a paired bootstrap over its units. That of the
// seeds is pooled from what noise predicts, which counts as two seeds' worth of evidence, and from how the seeds really differ.
// A real change may help some documents and hurt others, which is no sign of noisier seeds. So the bootstrap's variance
// predicts no more than two seeds could give it: half the binomial variance for each multiple of noise.
func effectOf(texts []counts, noise float64) (e Effect) {
	const priorWeight, z = 2, 1.96
	seeds := len(texts[0].units[0])
	f1 := meanF1(texts, func(_, unit int) int { return unit })
	e.Before, e.After = stat.Mean(f1[0], nil), stat.Mean(f1[1], nil)

	ofMean, ofPair := bootstrap(texts)
	observed := 0.0
	if seeds > 1 && noise > 0 {
		observed = stat.Variance(f1[0], nil) + stat.Variance(f1[1], nil)
	}
	ofSeeds := (priorWeight*noise*min(ofPair, noise/2*binomial(texts)) + float64(seeds-1)*observed) / float64(priorWeight+seeds-1)
	reach := z * math.Sqrt(ofMean+ofSeeds/float64(seeds))

	e.Interval, e.Verdict = score.Interval{Low: e.After - e.Before - reach, High: e.After - e.Before + reach}, Noise
	if e.Interval.Low > 0 {
		e.Verdict = Helps
	} else if e.Interval.High < 0 {
		e.Verdict = Hurts
	}
	return e
}

// binomial returns the variance of F1 if each different name were right or wrong by chance.
func binomial(texts []counts) (variance float64) {
	for _, c := range texts {
		f1 := meanF1([]counts{c}, func(_, unit int) int { return unit })
		spread := func(side int) float64 { return stat.Mean(f1[side], nil) * (1 - stat.Mean(f1[side], nil)) }
		variance += max(spread(0), spread(1)) / float64(max(1, c.names)*len(texts)*len(texts))
	}
	return variance
}

// meanF1 returns, by side and seed, the mean F1 of the texts. pick says which unit of a text stands in each unit's place.
func meanF1(texts []counts, pick func(units, unit int) int) (f1 [2][]float64) {
	seeds := len(texts[0].units[0])
	f1 = [2][]float64{make([]float64, seeds), make([]float64, seeds)}
	for _, c := range texts {
		picked := make([]int, len(c.units[0][0]))
		for u := range picked {
			picked[u] = pick(len(picked), u)
		}
		for side := range f1 {
			for seed, units := range c.units[side] {
				var sum score.Counts
				for _, u := range picked {
					sum.Add(units[u])
				}
				f1[side][seed] += sum.F1() / float64(len(texts))
			}
		}
	}
	return f1
}

// bootstrap returns the variance of the difference in F1 over resampled texts: that of the seeds' mean, and that of one pair of seeds.
func bootstrap(texts []counts) (ofMean, ofPair float64) {
	const resamples = 1000
	rng, seeds := rand.New(rand.NewPCG(0, 0)), len(texts[0].units[0])
	means, pairs := make([]float64, resamples), make([][]float64, seeds)
	for i := range means {
		f1 := meanF1(texts, func(units, _ int) int { return rng.IntN(units) })
		for seed := range pairs {
			pairs[seed] = append(pairs[seed], f1[1][seed]-f1[0][seed])
			means[i] += pairs[seed][i] / float64(seeds)
		}
	}
	for _, differences := range pairs {
		ofPair += stat.Variance(differences, nil) / float64(seeds)
	}
	return stat.Variance(means, nil), ofPair
}

// tagChanges lists the labels whose F1 differs. One that moves a common label comes before as large a move of a rare one.
func tagChanges(texts []counts, names []string) []TagChange {
	changes := []TagChange{}
	for k, c := range texts {
		seeds := len(c.units[0])
		for _, tag := range slices.Sorted(maps.Keys(c.tags[0])) {
			if before, after := c.tags[0][tag], c.tags[1][tag]; before.F1() != after.F1() {
				changes = append(changes, TagChange{names[k], tag, before.Gold / seeds, before.F1(), after.F1()})
			}
		}
	}
	weight := func(c TagChange) float64 { return math.Abs(c.After-c.Before) * float64(c.Gold) }
	slices.SortStableFunc(changes, func(a, b TagChange) int { return cmp.Compare(weight(b), weight(a)) })
	return changes
}
