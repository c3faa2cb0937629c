// Package foreign puts a token classifier that someone else has trained behind the interface of package tagger.
package foreign

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/codec"
	"github.com/tagloom/tagloom/internal/text"
	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/pretrained"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
	"github.com/tagloom/tagloom/nerlib/internal/transformer"
)

// A Label is one of a classifier's.
type Label = codec.Label

// ParseLabels reads labels in any of the styles in which a corpus may have its tags.
func ParseLabels(names []string) ([]Label, error) {
	labels := codec.ReadLabels(names)
	if labels == nil {
		return nil, fmt.Errorf("its labels (%s) are not those of entities, which have an O and types; name them in id2label in its config.json",
			strings.Join(names[:min(len(names), 9)], ", "))
	}
	return labels, nil
}

// Types returns the labels' distinct types, sorted.
func Types(labels []Label) (types []string) {
	for _, label := range labels {
		if label.Type != "" {
			types = append(types, label.Type)
		}
	}
	slices.Sort(types)
	return slices.Compact(types)
}

// Forms returns the form of each label in a head that has a state for each tag of the labels' tag-set.
func Forms(labels []Label, head *lattice.Head, t *hierarchy.TagSet) []int {
	forms := make([]int, len(labels))
	for i, label := range labels {
		canonical, _ := t.Canonical(label.Type)
		state := max(0, slices.Index(head.StateNames(), t.Tag(canonical)))
		switch {
		case label.Type == "":
		case label.Begins:
			forms[i] = lattice.BeginOf(state)
		default:
			forms[i] = lattice.InsideOf(state)
		}
	}
	return forms
}

// A Tagger gives a classifier's log probabilities as emissions. Its transitions are all 0, so the best path
// has each word's likeliest label, and an inside that follows no word of its type starts an entity.
type Tagger struct {
	Forms       []int // by label
	model       *pretrained.Model
	transitions *crf.Transitions
}

func NewTagger(model *pretrained.Model, forms []int, head *lattice.Head) *Tagger {
	return &Tagger{forms, model, crf.NewTransitions(head.Forms(), func(int, int) float64 { return 0 })}
}

func (t *Tagger) Transitions() []*crf.Transitions { return []*crf.Transitions{t.transitions} }

func (t *Tagger) NewScorer(*tagger.Scanner) tagger.Scorer { return t.score }

func (t *Tagger) score(ctx context.Context, c *tagger.Chunk) error {
	if len(c.Predictions) == 0 {
		return nil
	}
	config, err := t.model.Config(ctx)
	if err != nil {
		return err
	}
	if len(config.Labels) != len(t.Forms) {
		return errors.New("the model's labels are not those of its classifier")
	}
	runner, err := t.model.Runner(ctx, transformer.Options{Precision: c.Precision, Threads: c.Threads})
	if err != nil {
		return err
	}
	sentences := make([][]string, len(c.Predictions))
	for i, r := range c.Predictions {
		sentences[i] = text.Words(r.Sentence.Words())
	}
	return runner.Logits(ctx, sentences, c.Threads, func(i, word int, logits []float32) {
		row, largest, sum := c.Predictions[i].Heads[0].Emissions[word], slices.Max(logits), 0.0
		clear(row)
		for label, x := range logits {
			p := math.Exp(float64(x - largest))
			row[t.Forms[label]], sum = row[t.Forms[label]]+p, sum+p
		}
		for form, p := range row {
			row[form] = math.Log(p / sum)
		}
	})
}
