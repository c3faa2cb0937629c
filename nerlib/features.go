package nerlib

import (
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/maxent"
)

// Features lists what speaks most for a tag in a MaxEnt model.
type Features struct {
	About
	Tag      string    `json:"tag"`
	Features []Feature `json:"features"` // strongest first; at most Options.Limit
}

// A Feature is something that MaxEnt notices about a token.
type Feature struct {
	Name   string  `json:"name"`   // such as "word=Oslo"
	Label  string  `json:"label"`  // the BILOU label of the tag that it favours most, such as "U-Location"
	Weight float64 `json:"weight"` // what it adds to that label's score, beyond the mean over all labels
}

// Features returns the features that speak for a tag, or for Other. Unless the
// options name a tag-set, the tag may be spelt as the hierarchy or as a training corpus spells it.
func (m *Model) Features(tag string, opts Options) (*Features, error) {
	classifier, isMaxEnt := m.core.Tagger.(*maxent.Tagger)
	if !isMaxEnt {
		err := message.Errorf("%s is a neural model (%s), and only MaxEnt has features to list", m.core.Name(), m.core.Info.Kind)
		return nil, err.Advise("train one with %s maxent", message.Kind)
	}
	v, err := m.view("listing features", []message.Option{message.TagSet, message.Like, message.Hierarchy, message.Limit}, opts, nil)
	if err != nil {
		return nil, err
	}
	label, known := v.Wanted.Canonical(tag)
	if !known {
		for _, c := range m.core.Corpora {
			if opts.TagSet == "" && opts.Like == nil && slices.Contains(c.Labels(), tag) {
				opts.Like = c
				return m.Features(tag, opts)
			}
		}
		return nil, fmt.Errorf("%s has no tag %q%s", m.core.Name(), tag, message.DidYouMean(tag, v.Labels))
	}
	wanted := map[maxent.Label]bool{}
	for l, own := range classifier.Labels {
		wanted[own] = v.Labels[v.PerHead[0].Reader.Labels[lattice.BeginOf(classifier.States[l])]] == label
	}
	result := &Features{About: about(v), Tag: label, Features: []Feature{}}
	for _, clue := range classifier.Clues(func(l maxent.Label) bool { return wanted[l] }) {
		result.Features = append(result.Features, Feature{clue.Feature, clue.Label.String(), clue.Weight})
		if len(result.Features) == opts.Limit {
			break
		}
	}
	return result, nil
}
