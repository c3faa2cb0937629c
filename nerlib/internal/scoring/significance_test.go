package scoring

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/tagloom/tagloom/nerlib/score"
)

// The reference values are those of SciPy 1.17.1; testdata/wilcoxon.py writes them.
func TestWilcoxonEqualsSciPy(t *testing.T) {
	text, err := os.ReadFile("testdata/wilcoxon.json")
	if err != nil {
		t.Fatal(err)
	}
	var reference struct {
		Cases []struct {
			Name         string
			A, B         []float64
			Statistic, P float64
		}
	}
	if err := json.Unmarshal(text, &reference); err != nil || len(reference.Cases) == 0 {
		t.Fatal("no cases: ", err)
	}
	for _, c := range reference.Cases {
		for _, got := range []score.Test{Wilcoxon(c.A, c.B), Wilcoxon(c.B, c.A)} {
			if got.Statistic != c.Statistic || math.Abs(got.P-c.P) > 1e-9*c.P || got.Pairs != len(c.A) {
				t.Errorf("%s: got %+v, want statistic %g and p %g", c.Name, got, c.Statistic, c.P)
			}
		}
	}
}

func TestWilcoxonWithoutDifferences(t *testing.T) {
	for _, n := range []int{0, 3, 100} {
		same := slices.Repeat([]float64{0.5}, n)
		if got, want := Wilcoxon(same, same), (score.Test{P: 1, Pairs: n}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestBootstrap(t *testing.T) {
	// With one entity a unit, right or wrong, F1 is a binomial share.
	units := slices.Repeat([]score.Counts{countsOf(1, 1, 1), countsOf(0, 1, 1)}, 200)
	got, margin := Bootstrap(units, 1), 1.96*math.Sqrt(0.25/400)
	if math.Abs(got.Low-(0.5-margin)) > 0.008 || math.Abs(got.High-(0.5+margin)) > 0.008 {
		t.Errorf("got %+v, want 0.5 ± %.3f", got, margin)
	}
	if again := Bootstrap(units, 1); again != got {
		t.Errorf("the same seed gave %+v, then %+v", got, again)
	}
	if got := Bootstrap(nil, 1); got != (score.Interval{}) {
		t.Errorf("no units gave %+v", got)
	}
}
