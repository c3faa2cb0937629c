package nerlib

import (
	"cmp"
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
	opts.BackOff = 0
	q, err := m.ask(opts, nil)
	if err := cmp.Or(m.refusal(onFeatures), err); err != nil {
		return nil, err
	}
	label, known := q.Wanted.Canonical(tag)
	if !known {
		for _, c := range m.corpora {
			if opts.TagSet == "" && opts.Like == nil && slices.Contains(c.Labels(), tag) {
				opts.Like = c
				return m.Features(tag, opts)
			}
		}
		return nil, fmt.Errorf("%s has no tag %q%s", m.name(), tag, message.DidYouMean(tag, q.Labels))
	}
	cl, wanted := m.engine.(*classifier), map[maxent.Label]bool{}
	for l, own := range cl.Labels {
		wanted[own] = q.Labels[q.Views[0].Reader.Labels[lattice.BeginOf(cl.States[l])]] == label
	}
	result := &Features{About: q.about(), Tag: label, Features: []Feature{}}
	for _, clue := range cl.Clues(func(l maxent.Label) bool { return wanted[l] }) {
		result.Features = append(result.Features, Feature{clue.Feature, clue.Label.String(), clue.Weight})
		if len(result.Features) == opts.Limit {
			break
		}
	}
	return result, nil
}
