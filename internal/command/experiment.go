package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/experiment"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// An experimenter is the library call of an experiment.
type experimenter func(context.Context, *workspace.Workspace, string, experiment.Options, ...*data.Corpus) (*experiment.Results, error)

const (
	quick      = " --hierarchy clinic --epochs 1 --hidden 16"
	exampleRun = "experiment extension names clinic-t1 clinic-t2 --tags Name --base clinic-t1 --models hier,mtl" + quick
)

func experimentCommands() []Command {
	foldsFlag := func(usual int) Flag {
		return wholeNumber("folds", fmt.Sprintf("Cross-validate with this many folds. Default: %d.", usual), 2)
	}
	return []Command{
		experimentCommand(Command{Name: "extension", Summary: "extend one corpus's tag-set by a tag from another",
			Help: `For each tag that two corpora annotate, it removes the tag from one, the base corpus, and keeps only that tag in the
				other, the extending corpus. Models are trained on both and scored on the base's test split. A model of the fully annotated
				base gives the upper bound.`,
			Example: exampleRun,
			Flags: []Flag{listFlag("tags", "A,B", "Extend by these tags. Default: every tag that two corpora annotate.", tagNames),
				listFlag("base", "CORPUS,...", "Use only these corpora as the base.", corpusNames),
				listFlag("extending", "CORPUS,...", "Use only these corpora as the extending corpus.", corpusNames)},
		}, func(*Call) experimenter { return experiment.Extension }),

		experimentCommand(Command{Name: "integration", Summary: "train on corpora with different tag-sets, and test on each",
			Help: "It trains models on all the corpora together, and for comparison one on each corpus alone. A corpus that is named only " +
				"in --on is used only for testing.",
			Example: "experiment integration both clinic-t1 clinic-t2 --on clinic-t1,clinic-t3 --models hier" + quick,
			Flags:   []Flag{listFlag("on", "CORPUS,...", "Score on these corpora. Default: the training corpora.", corpusNames)},
		}, (*Call).integration),

		experimentCommand(Command{Name: "refinement", Summary: "learn one corpus's fine tags for a coarsely labelled corpus",
			Help: `For each pair of corpora, it replaces the labels of one, the base corpus, with their parent tags. The other, the
				extending corpus, keeps its finer labels. Models, including hier+, are trained on both and scored on the base's test split, in
				the finer labels.`,
			Example: "experiment refinement finer clinic-t1 clinic-t2 --base clinic-t1 --models hier" + quick,
			Flags: []Flag{listFlag("tags", "A,B", "Refine these parent tags. Default: the top-level tags that the extending corpus subdivides.",
				tagNames),
				listFlag("base", "CORPUS,...", "Use only these corpora as the coarse one.", corpusNames),
				listFlag("extending", "CORPUS,...", "Use only these corpora as the fine-grained one.", corpusNames)},
		}, func(*Call) experimenter { return experiment.Refinement }),

		experimentCommand(Command{Name: "domains", Summary: "compare in-domain and mixed-domain training by cross-validation",
			Help: `With one corpus, the domains are those of its documents (see load --domain-from). With several, each corpus is a domain.
				All splits are pooled. In a third setting, called routed, a classifier sends each text to the model of one domain.`,
			Example: "experiment domains clinics clinic-t1:dev clinic-t2:dev --folds 2 --hierarchy clinic",
			Flags:   []Flag{foldsFlag(10)},
		}, func(*Call) experimenter { return experiment.Domains }),

		experimentCommand(Command{Name: "curve", Summary: "measure F1 by training size, and by the share of in-domain text",
			Help:    "It uses the same domains and folds as experiment domains. Every domain's model is trained on the same number of tokens.",
			Example: "experiment curve sizes clinic-t1:dev clinic-t2:dev --folds 2 --sizes 0.5,1 --shares 0,1 --hierarchy clinic",
			Flags: []Flag{foldsFlag(5), numbers("sizes",
				"Train on these numbers of tokens. A value up to 1 is a share of the smallest domain. Default: 0.125,0.25,0.5,1."),
				numbers("shares", "At the largest size, try these shares of in-domain text. Default: 0,0.25,0.5,0.75,1.")},
		}, func(*Call) experimenter { return experiment.Curve }),

		experimentCommand(Command{Name: "active", Summary: "simulate active learning on a labelled corpus, against random sampling",
			Help: `The corpus's gold labels play the annotator. After each batch, a model is trained on the sentences labelled so far and
				scored on the test split. A model of the whole corpus is scored for comparison. plot run draws the curves.`,
			Example: "experiment active loop clinic-t1 --budget 2000 --steps 2" + quick,
			Args:    []Arg{corpusArg},
			Flags: []Flag{wholeNumber("budget", "Label this many tokens. Default: a quarter of the train split.", 1),
				wholeNumber("steps", "Label them in this many batches. Default: 5.", 1)},
		}, func(*Call) experimenter { return active }),

		{Name: "experiment job", Summary: "run one job of an experiment, as a Slurm task does",
			Help:    "A job trains and scores one model, and JOB is its hash. Without JOB, the command lists the run's jobs and their hashes.",
			Example: exampleRun + "\nexperiment job names",
			Args:    []Arg{runArg, {Name: "JOB", Optional: true}}, Run: runJob},
	}
}

func numbers(name, help string) Flag {
	parse := func(value string) ([]float64, error) { return parseNumbers(strings.Split(value, ",")) }
	return Flag{Name: name, Value: "X,Y", Help: help, check: parses(parse)}
}

func parseNumbers(words []string) ([]float64, error) {
	return each(words, func(word string) (float64, error) {
		x, err := strconv.ParseFloat(strings.TrimSpace(word), 64)
		if err != nil {
			return 0, fmt.Errorf("%q is not a number", word)
		}
		return x, nil
	})
}

// experimentCommand adds to a command what all experiments have.
func experimentCommand(c Command, call func(*Call) experimenter) Command {
	c.Name, c.Args = "experiment "+c.Name, []Arg{runArg, append(c.Args, corporaArg)[0]}
	c.Help += " The results are stored as RUN, and report writes them to a file. If it is stopped, the same command resumes it."
	training := reworded(trainingFlags(), map[string]string{
		"threads": "Run this many jobs in parallel. Default: the number of cores.",
		"seeds":   "Repeat with this many seeds, and report means and standard deviations. Default: 1.",
	})
	c.Flags = slices.Concat(c.Flags, []Flag{
		listFlag("models", "M,...",
			"Train these kinds of model: hier, concat, indep, mtl, hier+ or maxent. Default: the first four, with hier+ for refinement; "+
				"maxent for domains and curve; hier for active.", kindNames),
		{Name: "dry-run", Help: "List the jobs and estimate their time, but do not start them."},
		choice("runner", "Run the jobs on this machine or on a Slurm cluster. Default: local.",
			"local", "on this machine's cores", "slurm", "as a job array"),
		{Name: "sbatch", Value: "OPTIONS", Help: `Pass these options to sbatch, as in --sbatch="--time=2:00:00 --mem=2G".`, repeats: true},
	}, training, []Flag{tagSetFlag, matchFlag, consolidateFlag, decodeFlag})
	c.Run = func(c *Call) (*Result, error) {
		corpora, err := c.corpora(c.Args[1:])
		if err := cmp.Or(c.Storage().CheckName(storage.Run, c.Args[0]), err); err != nil {
			return nil, err
		}
		opts, err := c.experimentOptions(corpora)
		if err != nil {
			return nil, err
		}
		results, err := call(c)(c, c.Workspace, c.Args[0], opts, corpora...)
		if results == nil {
			return nil, err
		}
		return &Result{Value: results, Page: layout.Experiment(results)}, err
	}
	return c
}

func kindNames(*Call, string) (all []Suggestion) {
	for _, kind := range append(nerlib.Kinds(), nerlib.HierPlus, nerlib.MaxEnt) {
		all = append(all, Suggestion{string(kind), "kind of model"})
	}
	return all
}

func active(ctx context.Context, w *workspace.Workspace, name string, opts experiment.Options,
	one ...*data.Corpus) (*experiment.Results, error) {
	return experiment.Active(ctx, w, name, opts, one[0])
}

func (c *Call) integration() experimenter {
	return func(
		ctx context.Context, w *workspace.Workspace, name string, opts experiment.Options, train ...*data.Corpus,
	) (*experiment.Results, error) {
		tests, err := c.corpora(c.list("on"))
		if err != nil {
			return nil, err
		}
		return experiment.Integration(ctx, w, name, opts, train, tests)
	}
}

func (c *Call) experimentOptions(corpora []*data.Corpus) (opts experiment.Options, err error) {
	opts = experiment.Options{Seeds: c.integer("seeds", 1), Tags: c.list("tags"), Bases: c.list("base"), Extending: c.list("extending"),
		Folds: c.integer("folds", 0), Budget: c.integer("budget", 0), Steps: c.integer("steps", 0),
		DryRun: c.Has("dry-run"), Status: c.showStatus()}
	opts.Sizes, _ = parseNumbers(c.list("sizes"))
	opts.Shares, _ = parseNumbers(c.list("shares"))
	for _, kind := range c.list("models") {
		opts.Models = append(opts.Models, nerlib.Kind(kind))
	}
	kinds := opts.Models
	if name := c.command.Name; kinds == nil && (name == "experiment domains" || name == "experiment curve") {
		kinds = []nerlib.Kind{nerlib.MaxEnt}
	}
	if err := c.checkFlagsFor(kinds...); err != nil {
		return opts, err
	}
	if opts.Slurm, err = c.slurm(); err != nil {
		return opts, err
	}
	if opts.Config, err = c.config(corpora); err != nil {
		return opts, err
	}
	opts.Scoring = c.scoring()
	tagSet := opts.Scoring.TagSet
	isAsked := func(t *hierarchy.TagSet) bool { return t.Name() == tagSet }
	inHierarchy := opts.Hierarchy != nil && slices.ContainsFunc(opts.Hierarchy.TagSets(), isAsked)
	if !inHierarchy && c.Storage().Has(storage.Corpus, tagSet) {
		opts.Scoring.Like, err = c.Workspace.Corpus(tagSet)
	}
	return opts, err
}

// slurm returns the cluster that the flags describe, or nil.
func (c *Call) slurm() (*experiment.Slurm, error) {
	if c.Flag("runner") != "slurm" {
		if c.Has("sbatch") {
			return nil, errors.New("--sbatch needs --runner slurm")
		}
		return nil, nil
	}
	// Only Ctrl-C cancels the jobs. After a dropped connection or a shutdown they keep running.
	s := &experiment.Slurm{Leave: func() bool { return errors.Is(context.Cause(c), ErrTerminated) }}
	for _, given := range c.flags["sbatch"] {
		for _, w := range splitLine(given) {
			s.Options = append(s.Options, w.text)
		}
	}
	// A notebook's cell is a program of its own, so there tagloom is looked up on the PATH.
	if build, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(reflect.TypeFor[Call]().PkgPath(), build.Main.Path+"/") {
		s.Program, _ = os.Executable()
	}
	return s, nil
}

// showStatus says first how long a run will take, and then how it goes.
func (c *Call) showStatus() func(experiment.Status) {
	stage := 0
	return func(s experiment.Status) {
		switch {
		case c.Has("dry-run"):
		case stage == 0:
			stage++
			c.progress(Progress{Name: c.Args[0], Done: -1, Text: layout.Forecast(s)})
		case s.News != "":
			stage++
			c.progress(Progress{Name: c.Args[0], Done: float64(s.Done+s.Failed) / float64(s.Jobs), Stage: stage,
				Text: fmt.Sprintf("%d/%d jobs  %s left  %s", s.Done, s.Jobs, s.Left.Round(time.Second), s.News)})
		}
	}
}

func runJob(c *Call) (*Result, error) {
	if len(c.Args) == 2 {
		return orError(done(struct {
			Job string `json:"job"`
		}{c.Args[1]}, "The job is done."), experiment.RunJob(c, c.Workspace, c.Args[0], c.Args[1]))
	}
	results, err := c.results()
	if err != nil {
		return nil, err
	}
	return &Result{Value: results.AllJobs, Page: layout.Jobs(results.AllJobs)}, nil
}
