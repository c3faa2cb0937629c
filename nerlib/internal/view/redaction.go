package view

import (
	"context"
	"math"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/calibrate"
	"github.com/tagloom/tagloom/nerlib/internal/gold"
	"github.com/tagloom/tagloom/nerlib/internal/redact"
)

// A Redaction is what a view must know of one. Its tag-set then only names what is found, and the kept tags are Other.
type Redaction struct {
	Keep   []string // the tags that stay visible
	Recall float64  // to promise, or 0
}

// Redactor completes a user's settings with all that comes from the model and the view.
// It may have to open a pretrained encoder, whose vocabulary says which words are usually in lower case.
func (v *View) Redactor(ctx context.Context, s redact.Settings) (*redact.Redactor, error) {
	m := v.Model
	s.Labels, s.Scanner, s.Rules = v.redaction, v.Scanner(), v.options.Rules
	s.Cutting, s.Recased, s.NeedsPOS, s.Promised = m.Info.Cutting, m.Info.Recased, m.Info.POS, math.Inf(1)
	s.Scanner.Suspicious = true
	if v.options.Probabilities {
		s.Weigher = v.Weigher
	}
	if v.Threshold != nil {
		s.Promised = v.Threshold.Marginal
	}
	var dev []float64
	for i := 0; m.Dev != nil && i < len(m.Dev.Corpora); i++ {
		dev = append(dev, m.Dev.Corpora[i].Suspicions(v.Narrow())...)
	}
	s.Floor, s.OpenDomain = redact.Floor(dev), m.Info.IsReadyMade()

	switch {
	case m.Encoder != nil:
		tokenizer, err := m.Encoder.Tokenizer(ctx)
		if err != nil {
			return nil, err
		}
		if tokenizer.IsCased() {
			s.IsUsual = tokenizer.PrefersLowerCase
		}
	case m.Info.Recased && m.Vectors == nil: // it knows its own words in any case
		s.IsUsual = m.Networks()[0].Encoder.Vocabulary().Has
	default:
		s.IsUsual = redact.IsCommon
	}
	return redact.New(s), nil
}

// GoldToRedact returns the split of a corpus that scores a redaction, without the entities that are kept. The model need
// not know its labels. If a tag-set was asked for, a label that it has takes its name there.
func (v *View) GoldToRedact(c *data.Corpus) (*data.Corpus, Warnings, error) {
	c, err := gold.Split(c, data.Test)
	if err != nil {
		return nil, nil, err
	}
	renames := v.options.TagSet != "" || v.options.Like != nil
	own, errTagSet := v.scope.TagSetOf(c)
	to := map[string]string{}
	for _, label := range c.Labels() {
		tag := label
		if errTagSet == nil {
			tag = own.Tag(label)
		}
		name, kept := v.redaction.Of(tag)
		_, keptByName := v.redaction.Of(label)
		switch {
		case kept || keptByName:
			to[label] = hierarchy.Other
		case renames && slices.Contains(v.Wanted.Labels(), name):
			to[label] = name
		}
	}
	w := warnOfOptimism(v.Model, v.Model.Tokenize(c))
	isScored := func(dev calibrate.Corpus) bool { return dev.Name == c.String() && !dev.Seen }
	if v.Threshold != nil && slices.ContainsFunc(v.Model.Dev.Corpora, isScored) {
		w = w.And("%s comes from %s, the very text that is scored, so the result is optimistic", thresholdPurpose, c.String())
	}
	return gold.Relabel(c, to), w, nil
}
