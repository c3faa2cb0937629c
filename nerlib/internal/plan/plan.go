// Package plan decides how a model is trained, before any weight is allocated.
//
// [New] takes a config and corpora, and gives a [Plan]: the train and dev text, the tag-sets and heads, and every setting.
// All the defaults are in [Resolve].
package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/tagger"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/dataset"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/maxent"
	"github.com/tagloom/tagloom/nerlib/internal/model"
	"github.com/tagloom/tagloom/nerlib/internal/pretrained"
)

// A Config is a request, with the objects that it refers to. Package nerlib describes each field.
type Config struct {
	Request
	Hierarchy   *hierarchy.Hierarchy
	Vectors     *vectors.Table
	Encoder     *pretrained.Model
	Precision   model.Precision
	From        *model.Model
	EntityShare float64
	Gazetteers  map[string][]string
	NoPOS       bool
	ReadyMade   bool // it trains the model that comes with tagloom
}

// A Plan is all that a training will do. It does not change once it is made.
type Plan struct {
	model.Spec // of the model that it will give
	Sources    []Source
	Initial    *Initial         // or nil
	Features   maxent.Templates // of MaxEnt

	config Config
}

// New checks a config and corpora, and plans their training.
func New(config Config, corpora ...*data.Corpus) (*Plan, error) {
	config, err := config.completed()
	if err != nil {
		return nil, err
	}
	draft, err := Resolve(config.Request, Counts{}) // its kind has the right heads, and the rest waits for the counts
	if err := cmp.Or(err, tagger.CheckThreads(draft.Threads)); err != nil {
		return nil, err
	}
	design := model.DesignOf(draft.Kind)

	sources, err := split(config, design, corpora)
	if err != nil {
		return nil, err
	}
	labels, err := relate(config, draft.Kind, sources)
	if err != nil {
		return nil, err
	}
	sources, marked, err := supervise(config, design, labels, sources)
	if err != nil {
		return nil, err
	}
	seen := seenText(config.From, sources)
	settings, err := Resolve(config.Request, count(config.From, design, labels, sources, seen))
	if err != nil {
		return nil, err
	}

	p := &Plan{Sources: sources, Initial: labels.initial, config: config}
	p.Spec = model.Spec{Info: describe(config, settings, labels, sources), Schema: labels.Schema, Heads: labels.heads, Seen: seen}
	p.Info.Marked = marked
	p.planNesting()
	if design.Neural {
		err = p.planNetwork()
	} else {
		err = p.planMaxEnt()
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// count returns what the defaults depend on.
func count(from *model.Model, design model.Design, l labels, sources []Source, seen model.SeenText) Counts {
	n := Counts{
		Sparse:      slices.ContainsFunc(sources, func(c Source) bool { return c.Marked > 0 }),
		Unannotated: design.Layout == lattice.Fine && Unannotated(l.Hierarchy, l.heads[0], sources) != nil,
	}
	for _, c := range Fresh(sources) {
		stats := c.Train.Stats()
		n.Sentences, n.Tokens, n.Partial = n.Sentences+stats.Sentences, n.Tokens+stats.Tokens, n.Partial || dataset.IsPartial(c.Train)
	}
	if from != nil {
		n.Rehearsed = len(Fresh(sources)) < len(sources)
		n.NewTags, n.WasSparse = model.States(l.heads) > from.Info.States, len(from.Info.Marked) > 0
		n.ReadyMade = from.Info.IsReadyMade()
		n.NewShare = float64(len(seen.Train)-len(from.Seen.Train)) / float64(len(seen.Train))
	}
	return n
}

// describe returns what every kind of model says about itself before it is trained.
func describe(config Config, s Settings, l labels, sources []Source) model.Info {
	info := model.Info{
		Kind: s.Kind, Settings: s.Settings, Average: s.Average, Tied: s.Tie, Recased: s.Recase, Tune: s.Tune,
		Corpora: l.names, States: model.States(l.heads), Warnings: l.warnings, Cutting: config.tokenizer(),
		Synthetic: slices.ContainsFunc(sources, func(c Source) bool { return c.Whole.Synthetic }),
	}
	if l.initial != nil {
		info.From, info.Synthetic = l.initial.origin, info.Synthetic || l.initial.Info.Synthetic
		info.ReadyMade = l.initial.readyMade()
	}
	if config.ReadyMade {
		info.ReadyMade = l.names
	}
	return info
}

// tokenizer returns the one that the model will have.
func (c Config) tokenizer() data.Cutting {
	switch {
	case c.Role == Probe: // it reads the tokens that it is given
		return data.FirstCutting
	case c.From != nil:
		return c.From.Info.Cutting
	}
	return data.ByClusters
}

func (p *Plan) warn(format string, args ...any) {
	p.Info.Warnings = append(p.Info.Warnings, fmt.Sprintf(format, args...))
}
