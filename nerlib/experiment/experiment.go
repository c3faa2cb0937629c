// Package experiment runs the experiments of two papers on any corpora.
//
// An experiment is planned as jobs and rows. Each job trains one model and scores it, and each row adds up some of
// those scores. A job is identified by a hash of its inputs and stores its result in the workspace, so it runs only
// once, whichever run, process or machine needs it. A job gives the same result on this machine and under Slurm.
//
// Beryozkin, Drori, Gilon, Hartman and Szpektor (2019), "A Joint Named-Entity
// Recognizer for Heterogeneous Tag-sets Using a Tag Hierarchy", section 6.
// Persson (2017), "The Effect of Excluding Out of Domain Training Data from
// Supervised Named-Entity Recognition".
package experiment

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// Options say what to run, and where. The zero Options run what the paper ran, on this machine.
type Options struct {
	// Config says how every model is trained. Its Kind and its functions
	// are not used. Threads is how many jobs run in parallel on this machine.
	nerlib.Config
	Models []nerlib.Kind // default: Hier and its three baselines, and for Refinement HierPlus too; for Domains and Curve, MaxEnt
	Seeds  int           // counting up from the Config's; default 1

	// Scoring says how to score: its Match, Consolidate, Decode, and TagSet or Like.
	Scoring nerlib.Options

	// Extension and Refinement take only these tags, and only the corpora with these names as
	// base and as extending corpus. By default they take all that they can.
	Tags, Bases, Extending []string
	// Folds is the number of folds: by default 10 for Domains and 5 for Curve.
	Folds int
	// Sizes are Curve's training sizes: tokens, or up to 1, shares of what the
	// smallest domain has. The default is 0.125, 0.25, 0.5 and 1.
	Sizes []float64
	// Shares are Curve's shares of in-domain text; default 0, 0.25, 0.5, 0.75 and 1.
	Shares []float64
	// Budget is the tokens that Active labels, in so many Steps; by default a quarter of them, in 5.
	Budget, Steps int

	DryRun bool   // count the jobs, and store nothing
	Slurm  *Slurm // run them on a cluster
	// Status is called before the first job, and whenever the status changes. Calls do not overlap.
	Status func(Status)
}

// A Status is how far a run has come.
type Status struct {
	Jobs    int           `json:"jobs"`
	Done    int           `json:"done"`
	Failed  int           `json:"failed"`
	Running int           `json:"-"`
	Left    time.Duration `json:"-"` // a rough estimate
	Workers int           `json:"-"` // the number of parallel jobs that Left assumes
	News    string        `json:"-"` // what has just happened, if anything
}

func runStore(w *workspace.Workspace) storage.RunStore { return (*storage.Workspace)(w).Runs() }

// run carries out a plan. If jobs fail or ctx ends, it returns the results so far together with an error.
func (p *planner) run(ctx context.Context, name string) (*Results, error) {
	if err := (*storage.Workspace)(p.workspace).CheckName(storage.Run, name); err != nil {
		return nil, err
	}
	p.finish()
	w := &worker{plan: &p.plan, store: runStore(p.workspace), config: p.opts.Config, corpora: p.pinned}
	t, err := newTracker(ctx, w, cmp.Or(p.opts.Threads, runtime.GOMAXPROCS(0)), p.opts.Status)
	if err != nil {
		return nil, err
	}
	if p.opts.DryRun {
		results := p.emptyResults(name)
		results.Planned = p.results(name, w.store).AllJobs
		results.Status, results.Seconds = t.status, t.status.Left.Seconds()
		return results, nil
	}
	if p.opts.Slurm != nil {
		if err := p.opts.Slurm.check(); err != nil {
			return nil, err
		}
	}
	if err := p.put(name, len(t.waiting) > 0); err != nil {
		return nil, err
	}
	if p.opts.Slurm != nil {
		err = p.opts.Slurm.run(ctx, p.workspace, name, t)
	} else {
		runLocally(ctx, w, t)
	}
	results := p.results(name, w.store)
	switch failed := results.Failures; {
	case err != nil:
		return results, err
	case results.Done == results.Jobs:
		return results, p.put(name, false)
	case ctx.Err() != nil:
		return results, ctx.Err()
	case len(failed) > 0:
		first := failed[0].What + ": " + failed[0].Error
		return results, fmt.Errorf("%d of %d jobs failed, and the same command tries them again; the first is %s",
			len(failed), results.Jobs, first)
	}
	return results, fmt.Errorf("the results of %d jobs were removed while the run went on", results.Jobs-results.Done)
}

// put stores the plan. Its inputs are pinned only while jobs need them, so a finished run holds no corpus.
func (p *planner) put(name string, pin bool) error {
	record := storage.RunRecord{Experiment: p.Experiment, Files: []string{arrayKey(p.workspace, name)}}
	for _, j := range p.Jobs {
		record.Jobs, record.Files = append(record.Jobs, j.Key), append(record.Files, p.modelKey(j.training))
	}
	if pin {
		record.Corpora, record.Vectors = p.pinned, p.opts.Vectors
	}
	var err error
	if record.Plan, err = json.Marshal(p.plan); err != nil {
		return err
	}
	return runStore(p.workspace).Put(name, record)
}

// Open returns the results of a stored run, as far as it has come.
func Open(w *workspace.Workspace, name string) (*Results, error) {
	p, err := readPlan(w, name)
	if err != nil {
		return nil, err
	}
	return p.results(name, runStore(w)), nil
}

// A Job describes one job of a run.
type Job struct {
	Hash  string `json:"hash"`
	What  string `json:"job"`
	Done  bool   `json:"done"`
	Error string `json:"error,omitempty"` // of its last attempt
}

// RunJob carries out one job of a stored run, unless it is done. It is what each task of a Slurm array does.
func RunJob(ctx context.Context, w *workspace.Workspace, name, key string) error {
	p, err := readPlan(w, name)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(p.Jobs, func(j job) bool { return j.Key == key })
	if at < 0 {
		return fmt.Errorf("the run %s has no job %q", name, key)
	}
	one := &worker{plan: p, store: runStore(w)}
	if _, done := readOutcome(one.store, p.Jobs[at]); done {
		return nil
	}
	if one.config, err = p.Config.decode(one.store); err != nil {
		return err
	}
	return one.do(ctx, p.Jobs[at])
}
