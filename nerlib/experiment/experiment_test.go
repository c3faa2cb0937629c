package experiment_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/catalog"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/experiment"
	"github.com/tagloom/tagloom/nerlib/score"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// The base's City and Hospital cover less than Location does, and must still be found as it.
func TestHierLearnsTheExtendedTagAndConcatDoesNot(t *testing.T) {
	opts := sharp()
	opts.Tags, opts.Bases = []string{"LOC"}, []string{"notes"}
	r := must(experiment.Extension(t.Context(), newWorkspace(t), "r", opts, notes, news))
	cell := experiment.Cell{Test: "notes", Tag: "Location", Base: "notes", Extending: "news"}
	for _, cell.Model = range []string{"hier", "indep", "mtl", experiment.UpperBound} {
		one := find(t, r, cell)
		if heads := cell.Model == "indep" || cell.Model == "mtl"; one.Tags["Location"].F1 < 0.9 || heads != (len(one.Consolidations) == 3) {
			t.Errorf("%s: %+v", cell.Model, one)
		}
	}
	if cell.Model = "concat"; find(t, r, cell).Tags["Location"].F1 > 0.5 {
		t.Errorf("concat: %+v", find(t, r, cell))
	}
	leads := slices.DeleteFunc(slices.Clone(r.Results), func(one experiment.Result) bool { return one.Lead == nil })
	if len(r.Results) != 5 || len(leads) != 2 || !r.Synthetic {
		t.Errorf("%d results, %d leads, synthetic %v", len(r.Results), len(leads), r.Synthetic)
	}
}

func TestTheTripletsThatCorporaAllow(t *testing.T) {
	for tags, want := range map[string][]string{
		"Location": {"letters:Location:news", "letters:Location:notes", "news:Location:letters", "news:Location:notes",
			"notes:Location:letters", "notes:Location:news"},
		"Location,Hospital": {"letters:Hospital:notes", "news:Location:notes", "notes:Hospital:letters", "notes:Location:news"},
		"Date":              {"letters:Date:notes", "notes:Date:letters"},
		"": {"letters:Date:notes", "letters:Hospital:notes", "letters:Name:news", "letters:Name:notes",
			"news:Location:notes", "news:Name:letters",
			"news:Name:notes", "notes:Date:letters", "notes:Hospital:letters", "notes:Location:news", "notes:Name:letters", "notes:Name:news"},
	} {
		opts, w := quick(), newWorkspace(t)
		opts.Models, opts.DryRun, opts.Tags = []nerlib.Kind{nerlib.MTL}, true, strings.FieldsFunc(tags, func(r rune) bool { return r == ',' })
		r := must(experiment.Extension(t.Context(), w, "r", opts, notes, news, letters))
		var got []string
		bases := map[string]bool{}
		for _, j := range r.Planned {
			if f := strings.Fields(j.What); f[0] == "mtl" {
				got, bases[f[2]] = append(got, f[2]+":"+f[4]+":"+f[6]), true
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) || r.Jobs != len(want)+len(bases) || r.Seconds <= 0 {
			t.Errorf("--tags %s: %d jobs in %g s for\n%v, want\n%v", tags, r.Jobs, r.Seconds, got, want)
		}
		if _, err := os.Stat(w.Dir()); err == nil {
			t.Error("a dry run made the workspace")
		}
	}
}

func TestTheSingleCorpusModelsDoNotDependOnTheOrderOfKinds(t *testing.T) {
	for want, kinds := range map[string][]nerlib.Kind{
		"hier": {nerlib.HierPlus, nerlib.MTL}, "hier+": {nerlib.MaxEnt, nerlib.HierPlus}, "maxent": {nerlib.MaxEnt},
	} {
		opts := quick()
		opts.Models, opts.DryRun = kinds, true
		r := must(experiment.Integration(t.Context(), newWorkspace(t), "r", opts, []*data.Corpus{notes, news}, nil))
		var jobs []string
		for _, j := range r.Planned {
			jobs = append(jobs, strings.TrimSuffix(j.What, ", seed 0"))
		}
		if !slices.Contains(jobs, want+" on notes") {
			t.Errorf("%v has no %s of one corpus: %q", kinds, want, jobs)
		}
	}
}

func TestResultsAreThoseOfTrainAndCompare(t *testing.T) {
	for _, scoring := range []nerlib.Options{
		{}, {Match: score.Token, Consolidate: nerlib.ByRandom, TagSet: "news"}, {Decode: nerlib.Summed, TagSet: "news"},
	} {
		opts := quick()
		opts.Epochs, opts.Seeds, opts.Seed, opts.Scoring, opts.Models = 1, 2, 7, scoring, []nerlib.Kind{nerlib.MTL}
		r := must(experiment.Integration(t.Context(), newWorkspace(t), "r", opts, []*data.Corpus{notes, news}, []*data.Corpus{letters, notes}))
		var models []*nerlib.Model
		for _, config := range []nerlib.Config{opts.Config, opts.Config} {
			config.Threads, config.Kind, config.Seed = 1, nerlib.MTL, 7+int64(len(models)/3)
			models = append(models, must(nerlib.Train(t.Context(), config, notes, news)))
			config.Kind = nerlib.Hier
			for _, c := range []*data.Corpus{notes, news} {
				models = append(models, must(nerlib.Train(t.Context(), config, c)).Named(c.Name+" alone"))
			}
		}
		for _, test := range []*data.Corpus{letters, notes} {
			comparison := must(nerlib.Compare(t.Context(), test, scoring, slices.Concat(models[1:3], models[:1], models[3:])...))
			for _, want := range comparison.Models {
				got := find(t, r, experiment.Cell{Model: want.Model, Test: test.Name})
				if got.Estimate != want.Estimate || got.Collisions != want.Collisions || math.Abs(got.Recall-want.Recall) > 1e-12 ||
					fmt.Sprint(got.Wilcoxon) != fmt.Sprint(want.Wilcoxon) {
					t.Errorf("%s on %s with %+v:\ngot  %+v\nwant %+v", want.Model, test, scoring, got, want)
				}
			}
		}
	}
}

func TestAnotherDecodingScoresTheStoredModels(t *testing.T) {
	w, opts := newWorkspace(t), quick()
	opts.Epochs, opts.Models = 1, []nerlib.Kind{nerlib.Hier}
	keys := map[nerlib.Decoding]string{}
	for _, opts.Scoring.Decode = range []nerlib.Decoding{"", nerlib.Viterbi, nerlib.Summed} {
		r := must(experiment.Integration(t.Context(), w, "r", opts, []*data.Corpus{notes, news}, nil))
		keys[r.Decode] = must(experiment.Open(w, "r")).AllJobs[0].Hash
		if trained := r.Seconds > 0; trained == (r.Decode == nerlib.Summed) {
			t.Errorf("the jobs of decoding %q trained for %g s", r.Decode, r.Seconds)
		}
	}
	if len(keys) != 3 || keys[""] != keys[nerlib.Viterbi] || keys[""] == keys[nerlib.Summed] {
		t.Errorf("the keys are %v", keys)
	}
}

func TestAStoppedRunGoesOnAndNothingIsTrainedTwice(t *testing.T) {
	run := func(ctx context.Context, w string, name string, opts experiment.Options) (*experiment.Results, []experiment.Status, error) {
		var seen []experiment.Status
		stop := opts.Status
		opts.Status = func(s experiment.Status) {
			if seen = append(seen, s); stop != nil {
				stop(s)
			}
		}
		r, err := experiment.Extension(ctx, openAt(w), name, opts, notes, news)
		return r, seen, err
	}
	opts, dir := quick(), t.TempDir()
	opts.Tags = []string{"Name"}
	whole, _, err := run(t.Context(), t.TempDir(), "r", opts)
	check(t, err)

	ctx, cancel := context.WithCancel(t.Context())
	stopped := opts
	stopped.Threads, stopped.Status = 1, func(s experiment.Status) {
		if s.Done == 3 {
			cancel()
		}
	}
	part, _, err := run(ctx, dir, "r", stopped)
	if !errors.Is(err, context.Canceled) || part.Done != 3 || part.Failed != 0 || must(experiment.Open(openAt(dir), "r")).Done != 3 {
		t.Fatalf("%v, with %+v", err, part.Status)
	}
	rest, seen, err := run(t.Context(), dir, "r", opts)
	if check(t, err); seen[0].Done != 3 || seen[0].Left <= 0 || figures(rest) != figures(whole) {
		t.Errorf("from %+v:\n%s, want\n%s", seen[0], figures(rest), figures(whole))
	}
	if pinned := jobFiles(openAt(dir), "*.corpus.*"); len(pinned) > 0 {
		t.Errorf("a finished run keeps %v", pinned)
	}

	opts.Scoring.Match = score.Fuzzy
	if _, seen, _ := run(t.Context(), dir, "other", opts); seen[0].Done != seen[0].Jobs {
		t.Errorf("another run over the same inputs starts at %+v", seen[0])
	}
	opts.Tags, opts.Bases = []string{"Location"}, []string{"news"}
	other, _, err := run(t.Context(), dir, "other", opts)
	if check(t, err); other.Results[len(other.Results)-1].Seconds != 0 {
		t.Error("the upper bound was trained again for another tag")
	}
	for what, change := range map[string]func(*experiment.Options){
		"seed": func(o *experiment.Options) { o.Seed = 1 }, "rate": func(o *experiment.Options) { o.Rate = 0.01 },
		"hierarchy": func(o *experiment.Options) { o.Hierarchy = must(places.Edit().Tag("Name", "Nick").Build()) },
	} {
		changed := opts
		changed.DryRun = true
		if change(&changed); must(experiment.Extension(t.Context(), openAt(dir), "other", changed, notes, news)).Done != 0 {
			t.Errorf("another %s takes the old results", what)
		}
	}
}

func TestRemovingARunKeepsWhatAnotherUses(t *testing.T) {
	opts, w := quick(), newWorkspace(t)
	opts.Models = []nerlib.Kind{nerlib.Concat}
	for _, name := range []string{"a", "b"} {
		must(experiment.Integration(t.Context(), w, name, opts, []*data.Corpus{notes, news}, nil))
	}
	check(t, w.Remove(workspace.Run, "a"))
	runs := (*storage.Workspace)(w).List().Runs
	if !slices.Equal(runs, []storage.RunItem{{Name: "b", Experiment: "integration", Jobs: 3, Done: 3}}) {
		t.Error(runs)
	}
	check(t, w.Remove(workspace.Run, "b"))
	if _, err := experiment.Open(w, "b"); !errors.Is(err, workspace.ErrNotFound) || len(jobFiles(w, "[^.]*")) > 0 {
		t.Error(err, jobFiles(w, "*"))
	}
}

func TestOneFailedJobLosesNoOther(t *testing.T) {
	empty := &data.Corpus{Name: "empty", Documents: []data.Document{data.FromWords(data.Words{Words: []string{"nothing"}})}}
	opts, w := quick(), newWorkspace(t)
	opts.Models = []nerlib.Kind{nerlib.Hier}
	for range 2 {
		r, err := experiment.Integration(t.Context(), w, "r", opts, []*data.Corpus{empty, notes}, []*data.Corpus{notes})
		const why = "hier on empty, seed 0: there is nothing to learn"
		if err == nil || !strings.Contains(err.Error(), "1 of 3 jobs failed") || !strings.Contains(err.Error(), why) {
			t.Fatal(err)
		}
		stored := must(experiment.Open(w, "r"))
		reopens := figures(stored) == figures(r) && len(stored.Failures) == 1
		if !reopens || len(r.Results) != 2 || r.Results[0].Wilcoxon != nil || r.Results[1].Wilcoxon != nil {
			t.Errorf("%+v", stored)
		}
	}
}

// A job in another process has only what the run pinned.
func TestAJobNeedsOnlyTheStoredRun(t *testing.T) {
	file := filepath.Join(t.TempDir(), "words.txt")
	check(t, os.WriteFile(file, []byte("ilsa 1 0\ntolvik 0 1\nsaw 1 1\n"), 0o600))
	opts, w := quick(), newWorkspace(t)
	opts.Vectors, opts.Models = must(newWorkspace(t).Vectors(t.Context(), file, catalog.Options{})), []nerlib.Kind{nerlib.Indep}
	opts.Context, opts.Patience = nerlib.Document, nerlib.Off
	want := must(experiment.Integration(t.Context(), newWorkspace(t), "r", opts, []*data.Corpus{notes, news}, nil))

	ctx, cancel := context.WithCancel(t.Context())
	opts.Status = func(experiment.Status) { cancel() }
	if _, err := experiment.Integration(ctx, w, "r", opts, []*data.Corpus{notes, news}, nil); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	for _, j := range must(experiment.Open(w, "r")).AllJobs {
		check(t, experiment.RunJob(t.Context(), openAt(w.Dir()), "r", j.Hash))
	}
	got := must(experiment.Open(w, "r"))
	sameSettings := got.Settings[nerlib.Indep] == want.Settings[nerlib.Indep]
	if figures(got) != figures(want) || got.Checksums["vectors"] != opts.Vectors.Hash || !sameSettings {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	check(t, os.WriteFile(jobFiles(w, "*.result.json")[0], []byte(`{"format":1`), 0o600))
	if damaged := must(experiment.Open(w, "r")); damaged.Done != damaged.Jobs-1 {
		t.Errorf("a damaged result counts: %+v", damaged.Status)
	}
}

func TestADomainWithoutEntitiesIsAResult(t *testing.T) {
	blank := news.Relabel(map[string]string{"PER": "O", "LOC": "O"})
	blank.Documents = slices.Concat(news.Documents[:1], blank.Documents[1:4])
	r := must(experiment.Domains(t.Context(), newWorkspace(t), "r", experiment.Options{Folds: 2, Seeds: 2}, letters, blank.Unbound()))
	own := find(t, r, experiment.Cell{Model: "maxent", Test: "news", Side: experiment.InDomain})
	all := find(t, r, experiment.Cell{Model: "maxent", Test: experiment.AllDomains, Side: experiment.InDomain})
	missed := float64(blank.Stats().Entities) / float64(blank.Stats().Entities+letters.Stats().Entities)
	warned := strings.Contains(fmt.Sprint(r.Warnings), "hold no entity")
	if own.F1 != 0 || math.Abs(all.Recall-(1-missed)) > 1e-12 || r.Jobs != 8 || !warned {
		t.Errorf("%d jobs, %v, %+v, %+v", r.Jobs, r.Warnings, own.Score, all.Score)
	}
}

func TestMistakesAreFoundBeforeAnythingIsStored(t *testing.T) {
	w, both := newWorkspace(t), []*data.Corpus{notes, news}
	noTest := must(letters.Derive("letters", data.Derivation{Resplit: [3]float64{1, 0, 0}}))
	type call func(experiment.Options) (*experiment.Results, error)
	extension := func(name string, corpora ...*data.Corpus) call {
		return func(o experiment.Options) (*experiment.Results, error) {
			return experiment.Extension(t.Context(), w, name, o, corpora...)
		}
	}
	integration := func(train []*data.Corpus, tests ...*data.Corpus) call {
		return func(o experiment.Options) (*experiment.Results, error) {
			return experiment.Integration(t.Context(), w, "r", o, train, tests)
		}
	}
	curve := func(corpora ...*data.Corpus) call {
		return func(o experiment.Options) (*experiment.Results, error) {
			o.Models = []nerlib.Kind{nerlib.Concat}
			return experiment.Curve(t.Context(), w, "r", o, corpora...)
		}
	}
	type options = experiment.Options
	for _, c := range []struct {
		want   string
		call   call
		change func(*options)
	}{
		{"needs a corpus", extension("r"), nil},
		{"at least two corpora", extension("r", notes), nil},
		{"given twice", extension("r", notes, notes), nil},
		{"cannot name a run", extension("../r", both...), nil},
		{"give notes, not notes:train", extension("r", must(notes.Select(data.Train)), news), nil},
		{`did you mean "Name"`, extension("r", both...), func(o *options) { o.Tags = []string{"Nmae"} }},
		{"fewer than 2 of the corpora mark Date", extension("r", both...), func(o *options) { o.Tags = []string{"Date"} }},
		{`did you mean "news"`, extension("r", both...), func(o *options) { o.Bases = []string{"new"} }},
		{"Corpus.Resplit", extension("r", notes, noTest), func(o *options) { o.Bases = []string{"letters"} }},
		{"relate them with a hierarchy", extension("r", both...), func(o *options) { o.Hierarchy = nil }},
		{`did you mean "hier"`, extension("r", both...), func(o *options) { o.Models = []nerlib.Kind{"heir"} }},
		{"given twice", extension("r", both...), func(o *options) { o.Models = []nerlib.Kind{"mtl", "mtl"} }},
		{"hidden must be", extension("r", both...), func(o *options) { o.Hidden = 1 << 20 }},
		{"seeds must be", extension("r", both...), func(o *options) { o.Seeds = 1000 }},
		{`did you mean "news"`, integration(both), func(o *options) { o.Scoring.TagSet = "new" }},
		{"--job-name cannot be used", integration(both), func(o *options) { o.Slurm = &experiment.Slurm{Options: []string{"--job-name=x"}} }},
		{"no sbatch option", integration(both), func(o *options) { o.Slurm = &experiment.Slurm{Options: []string{"--mem=1G", "script.sh"}} }},
		{"Corpus.Resplit", integration(both, noTest), nil},
		{"at least two corpora", integration(both[:1]), nil},
		{"Options.DomainFrom", curve(notes), nil},
		{"folds must be", curve(both...), func(o *options) { o.Folds = 1 }},
		{"up to the 384 tokens", curve(both...), func(o *options) { o.Sizes = []float64{385} }},
		{"a size is", curve(both...), func(o *options) { o.Sizes = []float64{math.NaN()} }},
		{"a share is from 0 to 1", curve(both...), func(o *options) { o.Shares = []float64{25} }},
	} {
		opts := quick()
		if c.change != nil {
			c.change(&opts)
		}
		if r, err := c.call(opts); r != nil || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
	if _, err := os.Stat(w.Dir()); err == nil {
		t.Error("a mistake made the workspace")
	}
}

func TestFrequenciesKeepAnExtendedTagApart(t *testing.T) {
	train := must(notes.Select(data.Train)).Stats()
	for _, c := range []struct {
		tags []string
		want int
	}{{[]string{"Location"}, train.Tags["City"] + train.Tags["Hospital"]}, {[]string{"Location", "Hospital"}, train.Tags["City"]}} {
		all := must(experiment.Frequencies(places, c.tags, notes, news))
		if len(all) != 2*len(c.tags) || all[0].Shares[data.Train] != float64(c.want)/float64(train.Tokens) {
			t.Errorf("%v: %+v", c.tags, all)
		}
	}
}
