package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/dataset"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/exact"
	"github.com/tagloom/tagloom/nerlib/internal/gold"
	"github.com/tagloom/tagloom/nerlib/internal/hierplus"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/model"
	"github.com/tagloom/tagloom/nerlib/internal/sparse"
)

// A Source is one corpus as training uses it.
type Source struct {
	Whole, Train, Dev *data.Corpus
	*lattice.Supervision
	Marked    float64 // if most of its tokens are unknown, the share of its entities that are marked; otherwise 0
	Rehearsed bool    // the initial model was trained on it, and it is there so that the new model does not forget it

	Discounting hierplus.Discounting
}

// DevName tells a part that is held out from the split that it is part of.
func (c Source) DevName() string {
	if c.Train != c.Dev && c.Train.String() == c.Dev.String() {
		return "the held-out part of " + c.Dev.String()
	}
	return c.Dev.String()
}

// Fresh leaves out the sources that are rehearsed.
func Fresh(sources []Source) []Source {
	return slices.DeleteFunc(slices.Clone(sources), func(c Source) bool { return c.Rehearsed })
}

// split finds the train and dev text of each corpus, in the model's tokens.
func split(config Config, design model.Design, corpora []*data.Corpus) (sources []Source, _ error) {
	for _, c := range corpora {
		if config.Hierarchy != nil {
			c = dataset.Coarse(c, config.Hierarchy)
		} else if config.From != nil {
			c = dataset.Coarse(c, config.From.Hierarchy)
		}
		if slices.ContainsFunc(sources, func(earlier Source) bool { return earlier.Whole.String() == c.String() }) {
			return nil, fmt.Errorf("two of the corpora are named %q", c.String())
		}
		train, err := gold.Split(c, data.Train)
		if err := cmp.Or(gold.Check(c), err); err != nil {
			return nil, err
		}
		next := Source{Whole: c, Train: exact.Tokenize(train, config.tokenizer()), Dev: &data.Corpus{}}
		switch {
		case !design.Neural: // MaxEnt has no epoch to choose
		case c.Selected == "" && c.Has(data.Dev):
			dev, _ := c.Select(data.Dev) // which it has
			next.Dev = exact.Tokenize(dev, config.tokenizer())
		default:
			next.Train, next.Dev = dataset.HoldOut(next.Train)
			if len(next.Dev.Documents) == 0 {
				next.Dev = next.Train
			}
		}
		sources = append(sources, next)
	}
	if !slices.ContainsFunc(sources, func(c Source) bool { return c.Train.Stats().Entities > 0 }) {
		return nil, nothingToLearn(corpora)
	}
	return sources, nil
}

// nothingToLearn says how corpora with no entities can get some.
func nothingToLearn(corpora []*data.Corpus) error {
	if len(corpora) == 0 {
		return errors.New("there is nothing to learn: training needs a corpus with entities")
	}
	return message.Errorf("there is nothing to learn: %s has no entities to train on. Label some of it with: annotate NAME %s; or let "+
		"patterns and word lists label it: rules R FILE, then derive NAME %[2]s %s R", corpora[0], corpora[0].Name, message.Rules)
}

// supervise returns the sources with the states that each of their labels allows, and says which of them are sparsely labelled.
func supervise(config Config, design model.Design, l labels, given []Source) (sources []Source, marked []model.Marked, err error) {
	if design.Neural && !(config.EntityShare >= 0 && config.EntityShare < 1) {
		return nil, nil, message.Errorf("%s must be above 0 and below 1, such as 0.15", message.EntityShare)
	}
	for k, c := range given {
		c.Supervision = design.Layout.Supervision(l.heads, k, l.tagSets[k])
		if err := l.LearnPartial(c.Supervision, c.Whole); err != nil {
			return nil, nil, err
		}
		if design.Neural {
			c.Marked = sparse.MarkedShare(c.Train, config.EntityShare)
		}
		if c.Marked > 0 { // keep the model from filling the unknown tokens with entities, and from finding none there
			counts := c.Train.Stats().Counts
			share := min(1, float64(counts.Tagged)/float64(counts.Tokens)/c.Marked)
			c.WeighUnknown(float32(1-c.Marked), share)
			marked = append(marked, model.Marked{Corpus: c.Whole.String(), Share: c.Marked, EntityShare: share})
		}
		sources = append(sources, c)
	}
	if config.From != nil {
		sources, err = rehearse(config.From, sources)
	}
	return sources, marked, err
}

// seenText includes what the initial model has seen, if there is one.
func seenText(from *model.Model, sources []Source) (seen model.SeenText) {
	if from != nil {
		seen = from.Seen
	}
	for _, c := range sources {
		seen = model.SeenText{Train: seen.Train.With(c.Train), Dev: seen.Dev.With(c.Dev)}
	}
	return seen
}
