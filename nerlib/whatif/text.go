package whatif

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sort"

	"github.com/tagloom/tagloom/internal/dataset"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/internal/exact"
	"github.com/tagloom/tagloom/nerlib/internal/gold"
)

// A text is one split of a corpus that models are scored on, with its labels spelt as a model's predictions are.
type text struct {
	*data.Corpus
	name string
}

// A prediction is a model's entities in each document of a text.
type prediction [][]data.Mark

func newText(c *data.Corpus, name string, h *hierarchy.Hierarchy) (*text, error) {
	if err := gold.Check(c); err != nil {
		return nil, err
	}
	if len(c.Documents) == 0 || c.Stats().Entities == 0 {
		return nil, fmt.Errorf("%s has no entities to score on", name)
	}
	c = dataset.Coarse(c, h)
	if own, err := c.TagSet(h); err == nil { // a model with no hierarchy takes any label as it is
		c = gold.Canonical(c, own)
	}
	return &text{c, name}, nil
}

// textsFor returns the dev data of the corpora that are named, or else of those that both sides train on.
func textsFor(m *nerlib.Model, before, after recipe, named []*data.Corpus) (texts []*text, _ error) {
	corpora := named
	if len(named) == 0 {
		corpora = slices.DeleteFunc(slices.Clone(before.corpora), func(c *data.Corpus) bool { return after.find(c.Name) < 0 })
	}
	if len(corpora) == 0 {
		return nil, message.Errorf("the model has no corpus of its own to score on").Advise("name one with %s", message.On)
	}
	for _, c := range corpora {
		trainedOn := len(named) == 0 || c.Selected == "" && max(before.find(c.Name), after.find(c.Name)) >= 0
		dev, name, err := devOf(c, trainedOn)
		if err != nil {
			return nil, err
		}
		t, err := newText(dev, name, m.Hierarchy())
		if err != nil {
			return nil, err
		}
		texts = append(texts, t)
	}
	return texts, nil
}

// devOf returns the text of a corpus that a what-if may look at as often as it likes.
func devOf(c *data.Corpus, trainedOn bool) (dev *data.Corpus, name string, err error) {
	switch {
	case c.Selected != "" && !trainedOn:
		return c, c.String(), nil
	case c.Selected == "" && c.Has(data.Dev):
		dev, err = c.Select(data.Dev)
	case c.Selected == "" && !c.Has(data.Train):
		return nil, "", fmt.Errorf("%s has no dev data; to score on its test split all the same, name %[1]s:test", c)
	default:
		dev, err = gold.Split(c, data.Train)
		if err == nil && trainedOn {
			_, dev = dataset.HoldOut(dev)
			return dev, c.Name + " (held out)", nil
		}
	}
	if err != nil {
		return nil, "", err
	}
	return dev, dev.String(), nil
}

// predict tags the text in its own tag-set. It leaves out the entities that partial labels do not show to be wrong.
func (t *text) predict(ctx context.Context, m *nerlib.Model, opts nerlib.Options) (prediction, error) {
	opts.Like = t.Corpus
	documents, err := m.Predict(ctx, t.Corpus, opts)
	if err != nil {
		return nil, err
	}
	if dataset.IsPartial(t.Corpus) {
		for i, labelled := range exact.Tokenize(t.Corpus, m.Info().Cutting).Documents {
			for j := range labelled.Sentences {
				s := &documents[i].Sentences[j]
				s.SetMentions(exact.Judged(&labelled.Sentences[j], s.Mentions()))
			}
		}
	}
	p := make(prediction, len(documents))
	for i := range documents {
		p[i] = documents[i].Marks()
	}
	return p, nil
}

// A labelling is one sentence of a text with the entities that start in it: the gold ones, and those of some predictions.
type labelling struct {
	document  *data.Document
	sentence  *data.Sentence
	gold      []data.Mark
	predicted [][]data.Mark
}

// sentences yields those of the text, by their numbers.
func (t *text) sentences(predictions ...prediction) iter.Seq2[int, labelling] {
	return func(yield func(int, labelling) bool) {
		n := 0
		for i := range t.Documents {
			d := &t.Documents[i]
			left := [][]data.Mark{d.Marks()}
			for _, p := range predictions {
				left = append(left, p[i])
			}
			for j := range d.Sentences {
				own := make([][]data.Mark, len(left))
				for k, marks := range left {
					end := len(marks)
					if j+1 < len(d.Sentences) {
						end = sort.Search(end, func(m int) bool { return marks[m].Start >= d.Sentences[j+1].Offset })
					}
					own[k], left[k] = marks[:end], marks[end:]
				}
				if !yield(n, labelling{d, &d.Sentences[j], own[0], own[1:]}) {
					return
				}
				n++
			}
		}
	}
}
