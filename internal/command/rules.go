package command

import (
	"cmp"

	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/rules"
)

var (
	rulesFlag = Flag{Name: "rules", Value: "R", Help: "Apply the rules that are stored under this name. rules NAME FILE stores them.",
		Complete: rulesNames}
	pinFlag = Flag{Name: "pin", Value: "TOKEN=TAG", repeats: true, check: parses(nerlib.ParsePin),
		Help: "Force a token to have this tag or one under it, or write !TAG to forbid it. TOKEN is its text or its number from 0. You " +
			"may repeat the flag."}
)

func rulesNames(c *Call, _ string) []Suggestion {
	return named(c.Storage().Names(storage.Rules), "rules")
}

func rulesCommand() Command {
	return Command{
		Name: "rules", Summary: "store patterns and word lists from a YAML file, or show them",
		Help: `A rule forces a tag, forbids one, or adds one that the model was not trained on. The first rule that matches a token wins.
			With --rules NAME, a model tags the rest of the sentence subject to those matches, and derive labels raw text with them. A line
			of the file looks like: - {tag: Email, pattern: '\S+@\S+\.\w+'}`,
		Example: "rules house docs/examples/rules.yaml\ntag hier Mail Lincoln at lincoln@example.org. --rules house",
		Args:    []Arg{{Name: "NAME", Complete: rulesNames}, {Name: "FILE", Optional: true, Complete: Paths}},
		Run: func(c *Call) (*Result, error) {
			r, err := c.readRules()
			if err != nil {
				return nil, err
			}
			return laidOut(layout.Rules)(storage.RulesItem{Name: c.Args[0], Rules: r.List()}, nil)
		},
	}
}

func (c *Call) readRules() (*rules.Rules, error) {
	if len(c.Args) == 1 {
		return c.Workspace.Rules(c.Args[0])
	}
	r, err := rules.Load(expandHome(c.Args[1]))
	if err := cmp.Or(c.Storage().CheckName(storage.Rules, c.Args[0]), err); err != nil {
		return nil, err
	}
	return r, c.Storage().From(storage.Origin{Files: c.paths()}).PutRules(c.Args[0], r)
}

// rules returns those that --rules names, or nil.
func (c *Call) rules() (*rules.Rules, error) {
	if !c.Has("rules") {
		return nil, nil
	}
	return c.Workspace.Rules(c.Flag("rules"))
}
