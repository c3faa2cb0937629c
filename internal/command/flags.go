package command

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/score"
)

func wholeNumber(name, help string, least int) Flag {
	return Flag{Name: name, Value: "N", Help: help, check: func(value string) error {
		if n, err := strconv.Atoi(value); err != nil || n < least {
			return fmt.Errorf("%q is not a whole number of at least %d", value, least)
		}
		return nil
	}}
}

func realNumber(name, help, bounds string, within func(float64) bool) Flag {
	return Flag{Name: name, Value: "X", Help: help, check: func(value string) error {
		if x, err := strconv.ParseFloat(value, 64); err != nil || math.IsInf(x, 0) || !within(x) {
			return fmt.Errorf("%q is not a number %s", value, bounds)
		}
		return nil
	}}
}

// shareFlag returns a flag whose value is above 0 and at most 1.
func shareFlag(name, help, example string) Flag {
	return realNumber(name, help, "above 0 and at most 1, such as "+example, func(x float64) bool { return x > 0 && x <= 1 })
}

// listFlag returns a flag that takes several values, between commas or by being repeated.
func listFlag(name, value, help string, complete Completer) Flag {
	return Flag{Name: name, Value: value, Help: help, Complete: complete, repeats: true}
}

// parses turns a parser into a check of a flag's value.
func parses[V any](parse func(string) (V, error)) func(string) error {
	return func(value string) error {
		_, err := parse(value)
		return err
	}
}

// reworded gives some of the flags, by name, another help text.
func reworded(flags []Flag, help map[string]string) []Flag {
	for i, f := range flags {
		flags[i].Help = cmp.Or(help[f.Name], f.Help)
	}
	return flags
}

// choice returns a flag with a few values, given as pairs of a value and its hint.
func choice(name, help string, pairs ...string) Flag {
	var values []string
	var suggestions []Suggestion
	for pair := range slices.Chunk(pairs, 2) {
		values, suggestions = append(values, pair[0]), append(suggestions, Suggestion{pair[0], pair[1]})
	}
	return Flag{
		Name: name, Value: strings.Join(values, "|"), Help: help,
		Complete: func(*Call, string) []Suggestion { return suggestions },
		check: func(value string) error {
			if !slices.Contains(values, value) {
				return fmt.Errorf("there is no %q%s", value, message.DidYouMean(value, values))
			}
			return nil
		},
	}
}

var (
	corpusArg    = Arg{Name: "CORPUS", Complete: corpusNames}
	corporaArg   = Arg{Name: "CORPUS", Repeats: true, Complete: corpusNames}
	modelArg     = Arg{Name: "MODEL", Complete: modelNames}
	modelsArg    = Arg{Name: "MODEL", Repeats: true, Complete: modelNames}
	hierarchyArg = Arg{Name: "NAME", Complete: hierarchyNames}
	textArg      = Arg{Name: "TEXT", Text: true}

	hierarchyFlag = Flag{Name: "hierarchy", Value: "H", Help: "Use this tag hierarchy to relate the labels of the corpora.",
		Complete: hierarchyNames}
	onFlag = Flag{Name: "on", Value: "CORPUS", Help: "Score on this corpus. Its test split is used, unless you name a split.",
		Required: true, Complete: corpusNames}
	seedFlag    = wholeNumber("seed", "Use this random seed. Default: 0.", 0)
	threadsFlag = wholeNumber("threads", "Use this many threads. Default: the number of cores.", 1)
	resplitFlag = Flag{Name: "resplit", Value: "80,10,10",
		Help:  "Assign whole documents at random to train, dev and test, in these proportions.",
		check: parses(parseShares)}

	tagSetFlag = Flag{Name: "tagset", Value: "T", Help: "Predict the labels of this tag-set, or of this corpus's tag-set.",
		Complete: tagSetNames}
	ownTagSetFlag = Flag{Name: "tagset", Value: "T",
		Help:     "Predict the labels of this tag-set, of this corpus's tag-set, or of a list such as PER,LOC.",
		Complete: tagSetsOrTags}
	throughFlag = Flag{Name: "hierarchy", Value: "H",
		Help: "Map the model's tags to labels through this hierarchy. Default: the one it was trained with.", Complete: hierarchyNames}
	backOffFlag = Flag{Name: "back-off", Value: "P", Help: "Predict the most specific tag whose calibrated probability is at least P.",
		check: shareFlag("", "", "0.9").check}
	matchFlag = choice("match", "Choose when a prediction counts as correct. strict needs the same span and label, and fuzzy an "+
		"overlap and the label. token scores each token's label, and binary only whether it is in an entity. Default: strict.",
		"strict", "same tokens and label", "fuzzy", "same label, a token in common",
		"token", "each token's label", "binary", "each token: entity or not")
	consolidateFlag = choice("consolidate", "Choose which head of an indep or mtl model wins when they disagree: a random one, the one "+
		"with the most probable label sequence, or the one with the highest marginal probability. Default: marginal.",
		"random", "a random head", "sequence", "the head with the likeliest path", "marginal", "the head with the highest marginal")
	decodeFlag = choice("decode", "Choose the decoder. viterbi finds the best sequence of the model's own tags, and summed first adds "+
		"up their probabilities for each label. Default: viterbi, or summed for general and the models that start from it.",
		"viterbi", "the best path through the model's own tags", "summed", "the best path through marginals summed to the tag-set")
	recallFlag = shareFlag("recall",
		"With --redact, also redact less probable tokens, until this share of the dev data's entity tokens is redacted.", "0.99")
	calibratedFlag = Flag{
		Name: "calibrated", Help: "Calibrate probabilities with a temperature fitted on dev data. This is on, and --calibrated=false " +
			"gives the CRF's raw probabilities.",
	}
	devFlag = listFlag("dev", "CORPUS,...",
		"Fit the threshold or the temperature on the dev splits of these corpora. Default: the model's own dev data.", corpusNames)
	answerFlags  = []Flag{ownTagSetFlag, throughFlag, rulesFlag, consolidateFlag, decodeFlag, precisionFlag, threadsFlag}
	entityFlags  = append([]Flag{backOffFlag}, answerFlags...)
	scoringFlags = []Flag{ownTagSetFlag, throughFlag, rulesFlag, backOffFlag, matchFlag,
		consolidateFlag, decodeFlag, precisionFlag, threadsFlag}
)

func parseShares(value string) (shares [3]float64, err error) {
	if value == "" {
		return shares, nil
	}
	parts := strings.Split(value, ",")
	for i := 0; i < min(3, len(parts)) && err == nil; i++ {
		shares[i], err = strconv.ParseFloat(strings.TrimSpace(parts[i]), 64)
	}
	if err != nil || len(parts) != 3 || shares == [3]float64{} {
		return shares, fmt.Errorf("%q is not three shares for train, dev and test, such as 80,10,10", value)
	}
	return shares, nil
}

// hierarchy returns the one that --hierarchy names, or nil.
func (c *Call) hierarchy() (*hierarchy.Hierarchy, error) {
	if !c.Has("hierarchy") {
		return nil, nil
	}
	return c.Workspace.Hierarchy(c.Flag("hierarchy"))
}

func (c *Call) corpora(refs []string) ([]*data.Corpus, error) { return each(refs, c.Workspace.Corpus) }

func each[In, Out any](inputs []In, get func(In) (Out, error)) ([]Out, error) {
	all := make([]Out, len(inputs))
	for i, input := range inputs {
		var err error
		if all[i], err = get(input); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// scoring reads the flags that say how predictions are decoded and matched.
func (c *Call) scoring() nerlib.Options {
	return nerlib.Options{
		TagSet: c.Flag("tagset"), Match: score.Match(c.Flag("match")),
		Consolidate: nerlib.Consolidation(c.Flag("consolidate")), Decode: nerlib.Decoding(c.Flag("decode")),
	}
}

// options reads the flags that say how models predict.
func (c *Call) options(models ...*nerlib.Model) (nerlib.Options, error) {
	opts := c.scoring()
	opts.Fine, opts.Calibrated, opts.Precision = c.Has("fine"), c.Has("calibrated"), nerlib.Precision(c.Flag("precision"))
	opts.Exact = c.turnedOff("calibrated")
	opts.NBest, opts.Threads, opts.Recall = c.integer("nbest", 0), c.integer("threads", 0), c.number("recall")
	opts.BackOff = c.number("back-off")
	pins, err := each(c.flags["pin"], nerlib.ParsePin)
	if err != nil {
		return opts, err
	}
	opts.Pins = pins
	if _, redacts := c.command.flag("redact"); redacts {
		if opts.Hiding, err = c.hiding(); err != nil {
			return opts, err
		}
	}
	if opts.Rules, err = c.rules(); err != nil {
		return opts, err
	}
	unknown := slices.ContainsFunc(models, func(m *nerlib.Model) bool { return !slices.Contains(m.TagSets(), opts.TagSet) })
	if len(models) > 0 && c.Has("hierarchy") {
		if opts.Hierarchy, err = c.hierarchy(); err != nil {
			return opts, err
		}
		_, err = opts.Hierarchy.TagSet(opts.TagSet)
		unknown = err != nil
	}
	if _, err := c.Storage().Stats(opts.TagSet); unknown && err == nil {
		opts.Like, err = c.Workspace.Corpus(opts.TagSet)
		return opts, err
	}
	if _, takesFine := c.command.flag("fine"); unknown && takesFine && opts.TagSet == "fine" {
		opts.TagSet, opts.Fine = "", true
	}
	return opts, nil
}

// model returns a stored model, and the options for its predictions.
func (c *Call) model(name string) (*nerlib.Model, nerlib.Options, error) {
	m, err := c.modelWithDev(name)
	if err != nil {
		return nil, nerlib.Options{}, err
	}
	opts, err := c.options(m)
	return m, opts, err
}

// modelWithDev returns a stored model, with the dev data that --dev names.
func (c *Call) modelWithDev(name string) (*nerlib.Model, error) {
	m, err := c.Workspace.Model(name)
	if err != nil || !c.Has("dev") {
		return m, err
	}
	dev, err := c.corpora(c.list("dev"))
	if err != nil {
		return nil, err
	}
	return m.WithDev(c, dev, nerlib.Options{Threads: c.integer("threads", 0)})
}

// capped returns --limit, within what is reasonable to show.
func (c *Call) capped(usual, most int) int {
	limit := c.integer("limit", usual)
	if limit > most {
		c.warn(fmt.Sprintf("--limit is capped at %d", most))
	}
	return min(limit, most)
}
