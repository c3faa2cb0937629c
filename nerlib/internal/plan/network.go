package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/hierplus"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/model"
)

// planNetwork adds what only the neural kinds have.
func (p *Plan) planNetwork() error {
	c := p.config
	if p.Design().Teachers {
		unannotated := Unannotated(p.Hierarchy, p.Heads[0], p.Sources)
		p.Info.Divided = slices.ContainsFunc(unannotated, (*hierplus.Corpus).Divides)
		for _, c := range unannotated {
			c.InnerDiscounts = c.PlainFirst()
		}
	} else if p.Design().Layout == lattice.Fine {
		p.warnOfRareTags()
	}
	if c.Vectors != nil {
		p.Vectors, p.Info.Vectors = c.Vectors, c.Vectors.Hash
	}
	if err := c.Precision.Check(); err != nil || c.Encoder == nil {
		return err
	}
	p.Encoder, p.Info.Encoder, p.Info.Precision = c.Encoder, c.Encoder.Reference(), model.Precision(c.Precision.Resolve())
	switch e := p.Info.Encoder; {
	case p.Info.Tune < 0 || p.Info.Tune > e.Layers:
		return message.Errorf("%s has %d layers, so %s cannot be %d", e.ID, e.Layers, message.Tune, p.Info.Tune)
	case c.Vectors != nil:
		return message.Errorf("an encoder takes the place of word vectors").Advise("give %s or %s, not both", message.Encoder, message.Vectors)
	}
	return nil
}

// warnOfRareTags says where the paper's loss will let a fine tag take most of its parent's mentions.
func (p *Plan) warnOfRareTags() {
	for k, c := range Unannotated(p.Hierarchy, p.Heads[0], p.Sources) {
		var cases []string
		for _, s := range c.Shares() {
			if s.IsOverused() {
				cases = append(cases, fmt.Sprintf("%s is about %.0f%% of its %s, against %.0f%% where it is marked",
					s.Tag, 100*s.Here, s.Label, 100*s.InSource))
			}
		}
		if len(cases) > 0 {
			p.warn("the paper's loss does not know how rare some fine tags are in %s, so hier may find them far too often in such text: %s. "+
				"The default model, hier+, does not have this fault", p.Sources[k].Whole, strings.Join(cases, "; "))
		}
	}
}

// Unannotated returns the training text of each source with the tags that it leaves unannotated, or nil if none leaves any.
func Unannotated(h *hierarchy.Hierarchy, head *lattice.Head, sources []Source) (all []*hierplus.Corpus) {
	for _, c := range sources {
		all = append(all, &hierplus.Corpus{Supervision: c.Supervision, Text: c.Train, Discounting: c.Discounting})
	}
	if len(all) < 2 || !hierplus.FindUnannotated(h, head, all) {
		return nil
	}
	return all
}

// Recasing says how many passages have a copy without letter case, and how likely an epoch is to take a copy in place of its original.
// A pretrained encoder must read each copy once, which is most of the cost of training. Only the ready-made model is worth that for all.
func (p *Plan) Recasing() (oneIn uint32, probability float64) {
	switch {
	case p.Encoder == nil:
		return 1, 0.05
	case p.config.ReadyMade:
		return 1, 0.2
	}
	return 10, 0.35
}

// Teachers plans the Indep model whose networks tell Hier+ where the unannotated tags are.
func (p *Plan) Teachers() (*Plan, error) {
	config := p.config
	config.Role, config.Kind, config.Average, config.Tie, config.Recase = Teacher, model.Indep, nil, nil, nil
	var corpora []*data.Corpus
	for _, c := range p.Sources {
		corpora = append(corpora, c.Whole)
	}
	return New(config, corpora...)
}

// WhyNoDevF1 returns why the dev data cannot measure accuracy, or "" if it can.
func (p *Plan) WhyNoDevF1() string {
	const fewest = 30 // entities; with these the standard error of F1 is still 8 points
	entities := 0
	for _, c := range Fresh(p.Sources) {
		switch {
		case c.Dev == c.Train:
			return fmt.Sprintf("%s is too small to hold anything out", c.Whole)
		case c.Marked > 0:
			return fmt.Sprintf("most tokens of %s have no label", c.Whole)
		}
		entities += c.Dev.Stats().Entities
	}
	if entities < fewest {
		return fmt.Sprintf("the dev data has only %d entities, and a score needs %d", entities, fewest)
	}
	return ""
}
