package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/report"
)

const maxCases, maxMarginals = 10_000, 2000

// A question is a method of a model, such as Evaluate, that takes a corpus.
type question[V any] = func(*nerlib.Model, context.Context, *data.Corpus, nerlib.Options) (*V, error)

// onCorpus asks a stored model a question about a stored corpus.
func onCorpus[V any](c *Call, model, corpus string, ask question[V]) (*V, error) {
	m, opts, errModel := c.model(model)
	gold, errCorpus := c.Workspace.Corpus(corpus)
	if err := cmp.Or(errModel, errCorpus); err != nil {
		return nil, err
	}
	if _, lists := c.command.flag("limit"); lists {
		opts.Limit, opts.Label = c.capped(10, maxCases), c.Flag("tag")
	}
	if c.Has("redact") { // which always matches by tokens, under any label
		opts.Match = ""
	}
	return ask(m, c, gold, opts)
}

func evalCommand() Command {
	redactFlag := Flag{Name: "redact", Help: "Measure how much tag --redact removes, and list the entities that it misses."}
	return Command{
		Name: "eval", Summary: "score a model on a corpus's test split",
		Help: "It gives precision, recall and F1 for each tag. If the model was trained with several seeds it scores the first, " +
			"whereas compare scores them all.",
		Example: "eval hier clinic-t3\neval hier clinic-t1 --redact --recall 0.95", Args: []Arg{modelArg, corpusArg},
		Flags: append([]Flag{redactFlag, recallFlag, keepFlag, propagateFlag, devFlag}, scoringFlags...),
		Run: func(c *Call) (*Result, error) {
			if c.Has("redact") && c.Has("match") && c.Flag("match") != "binary" {
				return nil, errors.New("--redact counts tokens under any label, so it takes no --match but binary")
			}
			if c.Has("redact") {
				return laidOut(report.RedactionScores)(onCorpus(c, c.Args[0], c.Args[1], (*nerlib.Model).EvaluateRedaction))
			}
			return laidOut(layout.Scores)(onCorpus(c, c.Args[0], c.Args[1], (*nerlib.Model).Evaluate))
		},
	}
}

func scoreCommand() Command {
	return Command{
		Name: "score", Summary: "score one annotation of a text against another, and measure their agreement",
		Help: `Entities are compared by character offsets, so the two may differ in tokenization and white space. A corpus name without a
			split means its test split, or the whole corpus if it has none. Agreement is Cohen's kappa over tokens. --tagset needs
			--hierarchy.`,
		Example: "derive nameless clinic-t1 --without Name\nscore clinic-t1:test nameless:test",
		Args:    []Arg{{Name: "GOLD", Complete: corpusNames}, {Name: "PREDICTED", Complete: corpusNames}},
		Flags:   []Flag{matchFlag, ownTagSetFlag, hierarchyFlag},
		Run: func(c *Call) (*Result, error) {
			sides, errSides := each(c.Args, c.testOrAll)
			h, err := c.hierarchy()
			if err = cmp.Or(errSides, err); err == nil && c.Has("tagset") {
				to := data.Derivation{Hierarchy: h}
				if to.To, err = c.tagSet(h, c.Flag("tagset")); err == nil {
					sides, err = each(sides, func(side *data.Corpus) (*data.Corpus, error) { return side.Derive(side.String(), to) })
				}
			}
			if err != nil {
				return nil, err
			}
			return laidOut(layout.Scores)(nerlib.Score(sides[0], sides[1], nerlib.Options{Match: c.scoring().Match}))
		},
	}
}

// testOrAll returns the split that is named, else the test split, else the whole corpus.
func (c *Call) testOrAll(ref string) (*data.Corpus, error) {
	corpus, err := c.Workspace.Corpus(ref)
	if err != nil || corpus.Selected != "" || !corpus.Has(data.Test) {
		return corpus, err
	}
	return corpus.Select(data.Test)
}

func compareCommand() Command {
	on := listFlag("on", "CORPUS,...", "Score on these corpora. Their test splits are used, unless you name a split.", corpusNames)
	on.Required = true
	return Command{
		Name: "compare", Summary: "compare models, with confidence intervals and a significance test",
		Help: "A model that was trained with --seeds is shown with its mean and standard deviation. Several corpora give one table, " +
			"with a row for each.",
		Example: "compare hier concat indep mtl --on clinic-t2\ncompare hier concat --on clinic-t1,clinic-t3 --out scores.md",
		Args:    []Arg{modelsArg}, Flags: append([]Flag{on}, scoringFlags...),
		Run: func(c *Call) (*Result, error) {
			all, err := compareOn(c, c.list("on"))
			if err != nil {
				return nil, err
			} else if len(all) == 1 {
				return &Result{Value: all[0], Page: layout.Comparison(all[0])}, nil
			}
			return &Result{Value: struct {
				Comparisons []*nerlib.Comparison `json:"comparisons"`
			}{all}, Page: layout.Comparisons(all)}, nil
		},
	}
}

// allSeeds returns every seed of the models that the arguments name.
func (c *Call) allSeeds() ([]*nerlib.Model, error) {
	for i, name := range c.Args {
		if slices.Contains(c.Args[:i], name) {
			return nil, fmt.Errorf("%s is named twice", name)
		}
	}
	seeds, err := each(c.Args, c.Workspace.Seeds)
	return slices.Concat(seeds...), err
}

func compare(c *Call) (*nerlib.Comparison, error) {
	all, err := compareOn(c, []string{c.Flag("on")})
	if err != nil {
		return nil, err
	}
	return all[0], nil
}

func compareOn(c *Call, refs []string) ([]*nerlib.Comparison, error) {
	models, errModels := c.allSeeds()
	corpora, errCorpus := c.corpora(refs)
	opts, errOptions := c.options(models...)
	if err := cmp.Or(errModels, errCorpus, errOptions); err != nil {
		return nil, err
	}
	return each(corpora, func(corpus *data.Corpus) (*nerlib.Comparison, error) {
		return nerlib.Compare(c, corpus, opts, models...)
	})
}

var marginalsFlags = append([]Flag{{Name: "fine",
	Help: "Show the model's fine (leaf) tags instead of a tag-set's labels."}, pinFlag, calibratedFlag, devFlag}, answerFlags...)

func marginalsCommand() Command {
	return Command{
		Name: "marginals", Summary: "see each tag's probability at each token",
		Help: "These are the CRF's marginal probabilities. An indep or mtl model gets one heat map for each head (output layer). In a " +
			"notebook or an .html file, you can force or forbid a tag at a token and see the effect.",
		Example: "marginals hier Seen by Dr. Lincoln at Lincoln General. --fine",
		Args:    []Arg{modelArg, textArg}, Flags: marginalsFlags,
		Run: func(c *Call) (*Result, error) { return laidOut(layout.LiveMarginals)(marginals(c)) },
	}
}

func marginals(c *Call) (*nerlib.Marginals, error) {
	m, opts, err := c.model(c.Args[0])
	if err != nil {
		return nil, err
	}
	opts.Limit = maxMarginals
	return m.Marginals(c, c.Args[1], opts)
}

func explainCommand() Command {
	return Command{
		Name: "explain", Summary: "show how the training loss of one gold sentence is computed",
		Help: `The loss is log Z minus log Z_y. Z sums over all sequences of fine (leaf) tags, and Z_y over those that the gold labels
			allow. It shows both, the allowed tags, and the model's probabilities for tags that the corpus does not annotate. N is the
			sentence's number, as the command show prints it.`,
		Example: "explain hier clinic-t1 0",
		Args:    []Arg{modelArg, corpusArg, {Name: "N"}}, Flags: []Flag{precisionFlag},
		Run: func(c *Call) (*Result, error) {
			n, err := strconv.Atoi(c.Args[2])
			if err != nil {
				return nil, fmt.Errorf("%q is not the number of a sentence; show %s lists them", c.Args[2], c.Args[1])
			}
			return laidOut(layout.Explanation)(onCorpus(c, c.Args[0], c.Args[1],
				func(m *nerlib.Model, ctx context.Context, corpus *data.Corpus, opts nerlib.Options) (*nerlib.Explanation, error) {
					return m.Explain(ctx, corpus, n, opts)
				}))
		},
	}
}

func collisionsCommand() Command {
	return Command{
		Name: "collisions", Summary: "see where the heads of an indep or mtl model disagree",
		Help: "These models have a head (output layer) for each corpus, and a collision is a token that two heads tag differently. It " +
			"counts collisions by pair of tags, and says how often each choice of --consolidate picks the gold tag.",
		Example: "collisions indep clinic-t3",
		Args:    []Arg{modelArg, corpusArg}, Flags: append([]Flag{wholeNumber("limit", "List this many cases. Default: 10.",
			1)}, answerFlags...),
		Run: func(c *Call) (*Result, error) {
			return laidOut(layout.Collisions)(onCorpus(c, c.Args[0], c.Args[1], (*nerlib.Model).Collisions))
		},
	}
}

func errorsCommand() Command {
	return Command{
		Name: "errors", Summary: "read a model's mistakes, sorted by kind",
		Help:    "The kinds are missed, spurious, wrong tag and wrong boundary.",
		Example: "errors concat clinic-t3 --limit 3 --tag DATE",
		Args:    []Arg{modelArg, corpusArg},
		Flags: append([]Flag{wholeNumber("limit", "List this many mistakes of each kind. Default: 10.", 1),
			{Name: "tag", Value: "LABEL", Help: "List only the mistakes in which this is the gold or the predicted label.", Complete: tagNames},
			devFlag}, entityFlags...),
		Run: func(c *Call) (*Result, error) {
			return laidOut(layout.Errors)(onCorpus(c, c.Args[0], c.Args[1], (*nerlib.Model).Errors))
		},
	}
}
