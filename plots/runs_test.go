package plots

import (
	"strings"
	"testing"

	"github.com/tagloom/tagloom/nerlib/experiment"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

func storedRun(t testing.TB, name string) *experiment.Results {
	t.Helper()
	w, err := workspace.Open("../internal/layout/testdata/runs/format-1")
	if err != nil {
		t.Fatal(err)
	}
	r, err := experiment.Open(w, name)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestRunsDrawWholeOrInPart(t *testing.T) {
	for name, says := range map[string][]string{
		"extension":   {"Hier's lead against collisions", "against indep", "against mtl"},
		"integration": {"clinic-t1 alone", "mean of 2 seeds", "Error bars"},
		"domains":     {"in-domain", "mixed", "routed", experiment.AllDomains},
		"curve":       {"Training tokens", "In-domain share (%)"},
	} {
		r := storedRun(t, name)
		checkLayout(t, Experiment(r))
		checkSays(t, Experiment(r), append(says, "synthetic data")...)
		r.Decode = "summed"
		checkSays(t, Experiment(r), "summed decoding")
		r.Results, r.Done = r.Results[len(r.Results)-1:], 1
		checkLayout(t, Experiment(r))
		checkSays(t, Experiment(r), "Only 1 of")
		r.Results = nil
		checkSays(t, Experiment(r), "No result is ready yet.")
	}
}

func TestAnAxisHoldsItsValues(t *testing.T) {
	for values, want := range map[[2]float64]string{
		{0, 0}: "0 1", {-3.9, 12.1}: "-5 0 5 10 15", {-0.2, 0}: "-1 0", {0, 100}: "0 20 40 60 80 100", {0, 3e6}: "0 1M 2M 3M",
	} {
		a := axisOver("", values[0], values[1])
		var labels []string
		for _, tick := range a.Ticks(a.low, a.high) {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("%v: got %s, want %s", values, got, want)
		}
	}
}
