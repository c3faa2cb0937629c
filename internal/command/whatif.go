package command

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/whatif"
)

const changes = "link CHILD... PARENT, unlink CHILD PARENT, same A B, with CORPUS, without CORPUS, without TAG in CORPUS, " +
	"or a training flag such as --hidden 50"

func whatIfCommand() Command {
	train := trainCommand()
	kind, _ := train.flag("model")
	training := slices.DeleteFunc(trainingFlags(), func(f Flag) bool { return f.Name == "seeds" })
	return Command{
		Name: "whatif", Summary: "say whether one change to a model helps, hurts, or cannot be told from noise",
		Help: `The CHANGE is one of these: ` + changes + `. It trains the variant with the model's other settings, and scores
			both on the same dev data. A change of the hierarchy that does not alter how the training corpora relate needs no
			training. Nothing is stored without --keep, and asking the same question again trains nothing.`,
		Example: "whatif hier without clinic-t2 --on clinic-t3\nwhatif hier unlink Hospital Location --on clinic-t3",
		Args:    []Arg{modelArg, {Name: "CHANGE", Optional: true, Repeats: true, Complete: changeWords}},
		Flags: slices.Concat([]Flag{
			listFlag("on", "CORPUS,...",
				"Score on these corpora. Their dev data is used, unless you name a split. Default: the model's own corpora.", corpusNames),
			{Name: "keep", Value: "NAME", Help: "Store the variant under this name."},
			wholeNumber("seeds", "Train this many models on each side, which narrows the interval. Default: as many as MODEL has.", 1),
			newTagFlag, kind,
		}, training),
		Run: whatIf,
	}
}

func changeWords(c *Call, typed string) []Suggestion {
	switch {
	case len(c.Args) < 2:
		return named([]string{"link", "unlink", "same", "with", "without"}, "change")
	case c.Args[1] == "with" || c.Args[len(c.Args)-1] == "in":
		return corpusNames(c, typed)
	}
	m, err := c.Workspace.Model(c.Args[0])
	if err != nil {
		return nil
	}
	tags := named(slices.DeleteFunc(m.Hierarchy().Tags(), m.Hierarchy().Added), "tag")
	if c.Args[1] == "without" {
		return append(named(m.Info().Corpora, "corpus"), tags...)
	}
	return tags
}

func whatIf(c *Call) (*Result, error) {
	for _, f := range c.command.Flags { // the model has its own settings, and a default is no change that was asked for
		if f.Name != "threads" {
			c.dropDefault(f.Name)
		}
	}
	m, errModel := c.Workspace.Model(c.Args[0])
	on, errOn := c.corpora(c.list("on"))
	if err := cmp.Or(errModel, errOn); err != nil {
		return nil, err
	}
	change, err := c.changeOf(m, c.Args[1:])
	if err == nil {
		err = c.changeSettings(&change, m.Info().Kind)
	}
	if err != nil {
		return nil, err
	}
	opts := whatif.Options{On: on, Seeds: c.integer("seeds", 0), Keep: c.Flag("keep"), Threads: c.integer("threads", 0)}
	opts.Progress = func(side string, p nerlib.Progress) {
		name := map[string]string{"before": c.Args[0], "after": "the variant"}[side]
		if p.Teachers {
			name += "'s teachers"
		}
		done := (float64(p.Epoch-1) + p.Done) / float64(p.Epochs)
		c.progress(Progress{Name: name, Done: done, Text: fmt.Sprintf("epoch %d/%d", p.Epoch, p.Epochs)})
	}
	return laidOut(layout.WhatIf)(whatif.Ask(c, c.Workspace, c.Args[0], change, opts))
}

// changeOf reads the words after the model's name. There may be none.
func (c *Call) changeOf(m *nerlib.Model, words []string) (change whatif.Change, err error) {
	if len(words) == 0 {
		return change, nil
	}
	var relate edit
	switch verb, rest := words[0], words[1:]; {
	case verb == "link" && len(rest) >= 2:
		relate = c.link(rest)
	case verb == "unlink" && len(rest) == 2:
		relate = c.unlink(rest)
	case verb == "same" && len(rest) == 2:
		relate = c.same(rest)
	case verb == "with" && len(rest) == 1:
		change.Description = rest[0] + " is added"
		change.With, err = c.Workspace.Corpus(rest[0])
		return change, err
	case verb == "without" && len(rest) == 1:
		return whatif.Change{Without: rest[0], Description: rest[0] + " is left out"}, nil
	case verb == "without" && len(rest) >= 3 && rest[len(rest)-2] == "in":
		change.Without = rest[len(rest)-1]
		change.Tags = atCommas(rest[:len(rest)-2], func(tag string) bool { return !strings.Contains(tag, ",") })
		change.Description = change.Without + " does not annotate " + strings.Join(change.Tags, ", ")
		return change, nil
	default:
		return change, fmt.Errorf("%q is not a change; write %s", strings.Join(words, " "), changes)
	}
	if c.Has("hierarchy") {
		return change, fmt.Errorf("%s edits the model's own hierarchy, and --hierarchy takes another; give one of them", words[0])
	}
	b := m.Hierarchy().Edit()
	if change.Description, err = relate(m.Hierarchy(), b); err == nil {
		change.Hierarchy, err = b.Build()
	}
	return change, err
}

// settings has, for each training flag, how to copy what it sets.
var settings = map[string]func(to, from *nerlib.Config){
	"model":        func(to, from *nerlib.Config) { to.Kind = from.Kind },
	"encoder":      func(to, from *nerlib.Config) { to.Encoder, to.Vectors, to.Tune = from.Encoder, nil, from.Tune },
	"vectors":      func(to, from *nerlib.Config) { to.Encoder, to.Vectors, to.Tune = nil, from.Vectors, 0 },
	"tune":         func(to, from *nerlib.Config) { to.Tune = from.Tune },
	"precision":    func(to, from *nerlib.Config) { to.Precision = from.Precision },
	"context":      func(to, from *nerlib.Config) { to.Context = from.Context },
	"epochs":       func(to, from *nerlib.Config) { to.Epochs = from.Epochs },
	"patience":     func(to, from *nerlib.Config) { to.Patience = from.Patience },
	"lr":           func(to, from *nerlib.Config) { to.Rate = from.Rate },
	"batch":        func(to, from *nerlib.Config) { to.Batch = from.Batch },
	"dropout":      func(to, from *nerlib.Config) { to.Dropout = from.Dropout },
	"hidden":       func(to, from *nerlib.Config) { to.Hidden = from.Hidden },
	"average":      func(to, from *nerlib.Config) { to.Average = from.Average },
	"recase":       func(to, from *nerlib.Config) { to.Recase = from.Recase },
	"tie":          func(to, from *nerlib.Config) { to.Tie = from.Tie },
	"entity-share": func(to, from *nerlib.Config) { to.EntityShare = from.EntityShare },
	"gazetteer":    func(to, from *nerlib.Config) { to.Gazetteers = from.Gazetteers },
	"no-pos":       func(to, from *nerlib.Config) { to.NoPOS = from.NoPOS },
	"seed":         func(to, from *nerlib.Config) { to.Seed = from.Seed },
}

// changeSettings adds the training flags to a change of a model of some kind.
func (c *Call) changeSettings(change *whatif.Change, kind nerlib.Kind) error {
	if err := c.checkFlagsFor(cmp.Or(nerlib.Kind(c.Flag("model")), kind)); err != nil {
		return err
	}
	given, err := c.plainConfig()
	if err == nil {
		err = c.addPretrained(&given)
	}
	if err != nil {
		return err
	}
	var described, flags []string
	if change.Description != "" {
		described = append(described, change.Description)
	}
	if given.Hierarchy != nil {
		change.Hierarchy, described = given.Hierarchy, append(described, "the hierarchy is "+c.Flag("hierarchy"))
	}
	var copies []func(to, from *nerlib.Config)
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if c.Has(name) {
			copies, flags = append(copies, settings[name]), append(flags, strings.TrimSpace("--"+name+" "+c.Flag(name)))
		} else if c.turnedOff(name) {
			copies, flags = append(copies, settings[name]), append(flags, "--"+name+"=false")
		}
	}
	if len(flags) > 0 {
		described = append(described, "it is trained with "+strings.Join(flags, " "))
		change.Config = func(config *nerlib.Config) {
			for _, copyTo := range copies {
				copyTo(config, &given)
			}
		}
	}
	if len(described) == 0 {
		return fmt.Errorf("whatif needs a change: %s", changes)
	}
	change.Description = strings.Join(described, " and ")
	return nil
}

func diffModelsCommand() Command {
	return Command{
		Name: "diff", Summary: "list the sentences that two models tag differently",
		Help:    "A sentence is fixed if only B tags all of it correctly, broken if only A does, and otherwise wrong in both.",
		Example: "diff concat hier --on clinic-t3 --limit 2",
		Args:    []Arg{{Name: "A", Complete: modelNames}, {Name: "B", Complete: modelNames}},
		Flags:   []Flag{onFlag, wholeNumber("limit", "List this many sentences of each outcome. Default: 10.", 1), threadsFlag},
		Run: func(c *Call) (*Result, error) {
			models, errModels := each(c.Args, c.Workspace.Model)
			corpus, errCorpus := c.Workspace.Corpus(c.Flag("on"))
			if err := cmp.Or(errModels, errCorpus); err != nil {
				return nil, err
			}
			d, err := whatif.Diff(c, models[0], models[1], corpus, nerlib.Options{Threads: c.integer("threads", 0)})
			if err != nil {
				return nil, err
			}
			return &Result{Value: d, Page: layout.Difference(d, c.capped(layout.SentencesShown, maxCases))}, nil
		},
	}
}
