package command

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
)

func suggestCommand() Command {
	return Command{
		Name: "hierarchy suggest", Summary: "propose a hierarchy from how the labels of corpora overlap",
		Help: `It trains a small model on each corpus's train and dev splits, and tags the other corpora with it. Labels that fall on the
			same mentions are then related, however they are spelt. The proposal is stored as NAME, for you to check, edit and train with.`,
		Example: "hierarchy suggest found clinic-t1 clinic-t3 --epochs 3",
		Args:    []Arg{{Name: "NAME"}, corporaArg}, Flags: probeFlags(),
		Run: func(c *Call) (*Result, error) {
			corpora, err := c.corpora(c.Args[1:])
			if err := cmp.Or(c.Storage().CheckName(storage.Hierarchy, c.Args[0]), err); err != nil {
				return nil, err
			}
			opts, err := c.probeOptions(func(probe, probes int) string { return fmt.Sprintf("%s %d/%d", corpora[probe], probe+1, probes) })
			if err != nil {
				return nil, err
			}
			return laidOut(layout.Suggestion)(c.Workspace.Suggest(c, c.Args[0], opts, corpora...))
		},
	}
}

func suspectsCommand() Command {
	return Command{
		Name: "suspects", Summary: "find the sentences whose gold labels are most likely wrong",
		Help: `It uses cross-validation: the sentences are divided into folds, and each fold is tagged by a small model trained on the
			others. It checks every split unless you name one, and numbers sentences as show does. The models of finished folds are cached.`,
		Example: "suspects clinic-t1:dev --top 5 --folds 2 --epochs 10",
		Args:    []Arg{corpusArg},
		Flags: append([]Flag{
			wholeNumber("top", "List this many sentences. Default: 20.", 1),
			wholeNumber("folds", "Use this many folds, from 2 to 10. Default: 4.", 2),
		}, probeFlags()...),
		Run: func(c *Call) (*Result, error) {
			corpus, err := c.Workspace.Corpus(c.Args[0])
			if err != nil {
				return nil, err
			}
			opts := nerlib.SuspectOptions{Top: c.integer("top", 20), Folds: c.integer("folds", 0)}
			opts.ScoutOptions, err = c.probeOptions(func(fold, folds int) string { return fmt.Sprintf("fold %d/%d", fold+1, folds) })
			if err != nil {
				return nil, err
			}
			return laidOut(layout.Suspects)(c.Workspace.Suspects(c, corpus, opts))
		},
	}
}

// probeFlags are the training flags that concern probes, with their defaults there.
func probeFlags() []Flag {
	help := map[string]string{
		"epochs":  "Train for at most this many epochs. Default: enough for 600,000 tokens, up to 30.",
		"lr":      "Use this learning rate. Default: 0.008.",
		"batch":   "Put this many sentences in a batch. Default: 16, or fewer for a small corpus.",
		"dropout": "Use this dropout rate. Default: 0.3.",
		"hidden":  "Give each LSTM layer this many hidden units in each direction. Default: 50.",
	}
	flags := slices.DeleteFunc(networkFlags(), func(f Flag) bool {
		return slices.Contains([]string{"context", "average", "tie",
			"recase"}, f.Name)
	})
	return append(reworded(flags, help), seedFlag, threadsFlag)
}

// probeOptions reads probeFlags, and reports each probe's progress under a name.
func (c *Call) probeOptions(name func(probe, probes int) string) (opts nerlib.ScoutOptions, err error) {
	opts.Config, err = c.plainConfig() // config would check the corpora as train needs them, and probes need no train split
	if err == nil {
		err = c.addPretrained(&opts.Config)
	}
	var shown string
	var before, all float64 // probes
	opts.Starting = func(probe, probes int) { shown, before, all = name(probe, probes), float64(probe), float64(probes) }
	opts.Progress = func(p nerlib.Progress) {
		done := (float64(p.Epoch-1) + p.Done) / float64(p.Epochs)
		c.progress(Progress{Name: shown, Done: (before + done) / all, Text: fmt.Sprintf("epoch %d/%d  loss %.3f", p.Epoch, p.Epochs, p.Loss)})
	}
	return opts, err
}
