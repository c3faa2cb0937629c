package scoring

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tagloom/tagloom/nerlib/score"
)

// Bootstrap returns the 95% percentile interval of micro F1 over 1,000
// resamples of the units, which are the counts of documents or of sentences.
func Bootstrap(units []score.Counts, seed int64) score.Interval {
	const resamples = 1000
	rng := rand.New(rand.NewPCG(uint64(seed), 0))
	f1 := make([]float64, resamples)
	for i := range f1 {
		var sum score.Counts
		for range units {
			sum.Add(units[rng.IntN(len(units))])
		}
		f1[i] = sum.F1()
	}
	slices.Sort(f1)
	return score.Interval{Low: stat.Quantile(0.025, stat.Empirical, f1, nil), High: stat.Quantile(0.975, stat.Empirical, f1, nil)}
}

// Wilcoxon returns the two-sided signed-rank test of the pairs a[i], b[i]. It
// panics if their lengths differ.
//
// It follows the defaults of scipy.stats.wilcoxon. Equal pairs are dropped and
// ties share their mean rank. P is exact for up to 13 pairs, and for up to 50 if
// there are no zeros or ties; beyond that it is the normal approximation, with
// no continuity correction. Where no pair differs, P is 1.
func Wilcoxon(a, b []float64) score.Test {
	differences := floats.SubTo(make([]float64, len(a)), a, b)
	differences = slices.DeleteFunc(differences, func(d float64) bool { return d == 0 })
	slices.SortFunc(differences, func(x, y float64) int { return cmp.Compare(math.Abs(x), math.Abs(y)) })
	test := score.Test{P: 1, Pairs: len(a), Nonzero: len(differences)}
	if test.Nonzero == 0 {
		return test
	}

	ranks, tied := meanRanks(differences)
	var positive float64
	for i, d := range differences {
		if d > 0 {
			positive += ranks[i]
		}
	}
	total := floats.Sum(ranks)
	test.Statistic = min(positive, total-positive)

	if test.Pairs <= 13 || test.Pairs <= 50 && !tied && test.Nonzero == test.Pairs {
		test.P = min(1, 2*signedRankCDF(test.Statistic, ranks))
		return test
	}
	// Under the null hypothesis each rank counts with probability 1/2, and so adds rank²/4 to the variance.
	z := (total/2 - test.Statistic) / math.Sqrt(floats.Dot(ranks, ranks)/4)
	test.P = math.Erfc(z / math.Sqrt2)
	return test
}

// meanRanks ranks, from 1, values that are sorted by magnitude.
func meanRanks(sorted []float64) (ranks []float64, tied bool) {
	for start := 0; start < len(sorted); {
		end := start + 1
		for end < len(sorted) && math.Abs(sorted[end]) == math.Abs(sorted[start]) {
			end, tied = end+1, true
		}
		for range end - start {
			ranks = append(ranks, float64(start+1+end)/2)
		}
		start = end
	}
	return ranks, tied
}

// signedRankCDF returns the probability that a random subset of the ranks sums to at most limit.
func signedRankCDF(limit float64, ranks []float64) float64 {
	subsets := make([]float64, int(2*limit)+1) // by twice their sum, since a mean rank may end in a half
	subsets[0] = 1
	for _, rank := range ranks {
		for sum, step := len(subsets)-1, int(2*rank); sum >= step; sum-- {
			subsets[sum] += subsets[sum-step]
		}
	}
	return math.Ldexp(floats.Sum(subsets), -len(ranks))
}
