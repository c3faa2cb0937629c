package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/dataset"
	"github.com/tagloom/tagloom/nerlib/internal/maxent"
	"github.com/tagloom/tagloom/nerlib/internal/train"
)

// planMaxEnt chooses the features of Persson's tagger.
func (p *Plan) planMaxEnt() error {
	var untagged []string
	for _, c := range p.Sources {
		if dataset.IsPartial(c.Train) {
			return fmt.Errorf("%s has partial labels, and MaxEnt needs the label of every token; train a neural model on it", c.Whole)
		}
		if !p.config.NoPOS && anySentence(c.Train, func(s *data.Sentence) bool { return len(s.POS) != len(s.Tokens) }) {
			untagged = append(untagged, c.Train.Name)
		}
	}
	if len(untagged) > 0 {
		p.warn("parts of speech are missing in %s, so MaxEnt trains without those features", strings.Join(untagged, ", "))
	}
	p.Features.POS = !p.config.NoPOS && len(untagged) == 0
	p.Info.Curve, p.Info.POS = []train.Epoch{}, p.Features.POS

	for _, tag := range slices.Sorted(maps.Keys(p.config.Gazetteers)) {
		g := maxent.NewGazetteer(tag, p.config.Gazetteers[tag])
		if tag == "" || len(g.Names) == 0 {
			return fmt.Errorf("the gazetteer %q needs a tag and at least one name", tag)
		}
		matches := func(s *data.Sentence) bool { return slices.Contains(g.Match(s.Words()), true) }
		if !slices.ContainsFunc(p.Sources, func(c Source) bool { return anySentence(c.Train, matches) }) {
			p.warn("no name of the gazetteer %s occurs in the training text, so it has no effect", tag)
		}
		p.Features.Gazetteers, p.Info.Gazetteers = append(p.Features.Gazetteers, g), append(p.Info.Gazetteers, tag)
	}
	return nil
}

func anySentence(c *data.Corpus, is func(*data.Sentence) bool) bool {
	for _, s := range c.Sentences() {
		if is(s) {
			return true
		}
	}
	return false
}
