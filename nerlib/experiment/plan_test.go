package experiment

import (
	"context"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// genres has three domains, whose documents are stored against the order of their ids. Document 3 of a reads like b.
func genres() *data.Corpus {
	c := &data.Corpus{Name: "genres"}
	for d, domain := range []string{"a", "b", "c"} {
		for i := 7 + 2*d; i >= 0; i-- {
			id, word := fmt.Sprintf("%s-%02d", domain, i), domain
			if id == "a-03" {
				word = "b"
			}
			s := data.Words{Words: []string{id, word, word, word, "Ilsa"}, Spans: []data.Span{{Start: 4, End: 5, Label: "PER"}}}
			doc := data.FromWords(s, s)
			doc.ID, doc.Domain, doc.Split = id, domain, []data.Split{data.Train, data.Test}[i%2]
			c.Documents = append(c.Documents, doc)
		}
	}
	return c
}

type experimenter func(context.Context, *workspace.Workspace, string, Options, ...*data.Corpus) (*Results, error)

// planned returns the plan of a run that is stopped before its first job, and a worker for it.
func planned(t *testing.T, run experimenter, opts Options) *worker {
	t.Helper()
	w, _ := workspace.Open(t.TempDir())
	ctx, cancel := context.WithCancel(t.Context())
	opts.Models, opts.Hidden, opts.Status = []nerlib.Kind{nerlib.Concat}, 4, func(Status) { cancel() }
	_, errRun := run(ctx, w, "r", opts, genres())
	p, err := readPlan(w, "r")
	if err != nil {
		t.Fatal(errRun, err)
	}
	return &worker{plan: p, store: (*storage.Workspace)(w).Runs(), config: opts.Config}
}

// ids returns the first word of every sentence, which is its document's id.
func ids(t *testing.T, w *worker, v view) (all []string) {
	c, err := w.corpus(v, data.Train)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range c.Sentences() {
		all = append(all, s.Word(0))
	}
	return all
}

// eachPart calls visit with what each row's models train and are tested on, and checks that the two never meet.
func eachPart(t *testing.T, w *worker, visit func(Cell, []string, []string)) {
	for _, r := range w.plan.Rows {
		var tested []string
		for _, at := range r.Parts[0] {
			j := w.plan.Jobs[at[0]]
			train, test := ids(t, w, j.Train[0]), slices.Compact(ids(t, w, j.Tests[at[1]]))
			if slices.ContainsFunc(test, func(id string) bool { return slices.Contains(train, id) || slices.Contains(tested, id) }) {
				t.Fatalf("%+v trains on %v and tests on %v, after %v", r.Cell, train, test, tested)
			}
			if tested = append(tested, test...); r.Test != AllDomains {
				visit(r.Cell, train, test)
			}
		}
		if want := map[string]int{"a": 8, "b": 10, "c": 12, AllDomains: 30}[r.Test]; len(tested) != want {
			t.Errorf("%+v tests on %d documents, want %d", r.Cell, len(tested), want)
		}
	}
}

func from(domain string, ids []string) int {
	return len(slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return id[:1] != domain }))
}

func TestFoldsAreThoseOfThePaper(t *testing.T) {
	w := planned(t, Domains, Options{Folds: 3})
	eachPart(t, w, func(c Cell, train, test []string) {
		train = slices.Compact(train)
		pool := map[Side]int{InDomain: map[string]int{"a": 8, "b": 10, "c": 12}[c.Test], Mixed: 30}[c.Side]
		switch wanted := map[bool]string{true: "b", false: c.Test}[test[0] == "a-03"]; {
		case c.Side == Routed && from(wanted, train) != len(train), c.Side == InDomain && from(c.Test, train) != len(train):
			t.Errorf("%+v gives %v to a model of %v", c, test, train)
		case c.Side != Routed && len(train)+len(test) != pool:
			t.Errorf("%+v trains on %d and tests on %d of %d", c, len(train), len(test), pool)
		case c.Side != Routed && slices.Contains(test, "b-01") && !slices.Equal(test, []string{"b-01", "b-04", "b-07"}):
			t.Errorf("a fold is %v", test)
		}
	})
	if d := w.plan.Domains; len(w.plan.Jobs) != 2*3*3 || d[0].Recognised != 7 || d[1].Recognised != 10 {
		t.Errorf("%d jobs for %+v", len(w.plan.Jobs), d)
	}
}

func TestCurvesTrainOnEqualSizes(t *testing.T) {
	sizes := map[int]bool{}
	opts := Options{Folds: 2, Sizes: []float64{1, 15, 0.5}, Shares: []float64{0, 0.25, 1}}
	eachPart(t, planned(t, Curve, opts), func(c Cell, train, _ []string) {
		sizes[c.Tokens] = true
		if c.Side == Mixed && c.Tokens == 40 && min(from("a", train), from("b", train), from("c", train)) < 2 {
			t.Errorf("%+v is not mixed: %v", c, train)
		}
		inside := map[Side]float64{InDomain: 1, Blend: c.Share}[c.Side] * float64(c.Tokens)
		if 5*len(train) != c.Tokens || c.Side != Mixed && float64(5*from(c.Test, train)) != inside {
			t.Errorf("%+v trains on the sentences %v", c, train)
		}
	})
	if fmt.Sprint(sizes) != "map[15:true 20:true 40:true]" {
		t.Error(sizes)
	}
}

// stopsOnceSaved is a context that ends when a file appears.
type stopsOnceSaved struct {
	context.Context
	path string
}

func (c stopsOnceSaved) Err() error {
	if _, err := os.Stat(c.path); err == nil {
		return context.Canceled
	}
	return nil
}

func TestAJobGoesOnFromItsCheckpoint(t *testing.T) {
	defer func(usual time.Duration) { checkpointEvery = usual }(checkpointEvery)
	checkpointEvery = 0
	w := planned(t, Domains, Options{Config: nerlib.Config{Epochs: 3}})
	j := w.plan.Jobs[0]
	whole, errWhole := w.model(t.Context(), j.training, false)
	path := w.store.Path(w.plan.modelKey(j.training), checkpointSuffix)
	waiting := Job{Hash: j.Key, What: j.String()}
	err := w.do(stopsOnceSaved{t.Context(), path}, j)
	if got := w.plan.results("r", w.store).AllJobs[0]; err == nil || errWhole != nil || got != waiting {
		t.Fatal(err, errWhole, got)
	}
	resumed, err := w.model(t.Context(), j.training, false)
	if err != nil || resumed.Run().ResumedFrom != 1 || !slices.Equal(resumed.Info().Curve, whole.Info().Curve) {
		t.Fatal(err, resumed.Run())
	}
	if _, err := os.Stat(path); err == nil {
		t.Error("the checkpoint stays")
	}
}

func TestStars(t *testing.T) {
	// Each result has a level, and wobbles around it by one of two opposite patterns.
	result := func(level, wobble float64, units int) *Result {
		r := &Result{}
		for i := range units {
			r.F1, r.units = level, append(r.units, level+wobble*float64(i%2*2-1)*(1+float64(i)/100))
		}
		return r
	}
	for want, rivals := range map[string][]*Result{
		"*--": {result(0.9, 0, 30), result(0.7, 0.01, 30), result(0.5, 0, 30)},
		"**-": {result(0.9, 0.05, 30), result(0.899, -0.05, 30), result(0.5, 0, 30)},
		"--":  {result(0.9, 0.05, 30), result(0.899, -0.05, 30)},
		"---": {result(0.9, 0, 7), result(0.7, 0.01, 7), result(0.5, 0.01, 7)}, // seven pairs cannot reach p < 0.01
	} {
		star(rivals)
		got := ""
		for _, r := range rivals {
			got += map[bool]string{true: "*", false: "-"}[r.Star]
		}
		if got != want || rivals[0].Wilcoxon != nil || rivals[1].Wilcoxon.Pairs != len(rivals[0].units) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
