package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/model"
	"github.com/tagloom/tagloom/nerlib/internal/redact"
	"github.com/tagloom/tagloom/nerlib/rules"
)

// A scope is the tags that a view knows: those of the model's hierarchy or of another, and any that rules add.
type scope struct {
	model.Translated
	model *model.Model
	added []lattice.State // for the tags that rules force, and that the model cannot tell from others
}

func newScope(m *model.Model, h *hierarchy.Hierarchy, r *rules.Rules) (s scope, err error) {
	translated, related := m.Through(h)
	if !related {
		return s, message.Errorf("%s has none of the tags of %s, and no tag-set of its corpora", message.Hierarchy, m.Name())
	}
	s = scope{Translated: translated, model: m}
	forced := forcedTags(r)
	unknown := slices.DeleteFunc(slices.Clone(forced), func(tag string) bool { _, known := s.claimOf(tag); return known })
	if s.Hierarchy, err = model.WithTags(s.Hierarchy, unknown); err != nil {
		return s, fmt.Errorf("the rules cannot add %s: %w", strings.Join(unknown, ", "), err)
	}
	for _, tag := range forced {
		claim, _ := s.claimOf(tag)
		if !slices.ContainsFunc(m.Heads, func(h *lattice.Head) bool { _, exact := claim.States(h, s.Translation); return exact }) {
			s.added = append(s.added, lattice.State{Name: tag, Fine: claim.Fine, Added: true})
		}
	}
	return s, nil
}

// isTranslated reports whether the view answers through another hierarchy than the model's own.
func (s scope) isTranslated() bool { return s.Translation != nil }

// claimOf reads a tag of the hierarchy, or else a label of the given tag-sets, of the model's corpora, or of any tag-set of the hierarchy.
func (s scope) claimOf(name string, preferred ...*hierarchy.TagSet) (lattice.Claim, bool) {
	training, _ := s.TrainingTagSets() // another hierarchy may lack them
	return lattice.ClaimOf(name, s.Hierarchy, slices.Concat(preferred, training, s.Hierarchy.TagSets())...)
}

// statesOf returns, by head, the states that agree with a claim, and whether any head has a state as fine as it.
func (s scope) statesOf(claim lattice.Claim, d *lattice.Decoder) (states [][]bool, exact bool) {
	for _, head := range d.PerHead {
		agree, fine := claim.States(head.Head, s.Translation)
		states, exact = append(states, agree), exact || fine
	}
	return states, exact
}

// decoder returns one for the tag-set that the options ask for, and the labels of a redaction if they ask for one.
func (s scope) decoder(opts Options) (_ *lattice.Decoder, redaction *redact.Labels, _ error) {
	wanted, listed, err := s.wanted(opts)
	if err != nil {
		return nil, nil, err
	}
	if opts.Redaction != nil { // the wanted tag-set only names what is found, so all else is found too
		everything, _ := s.union()
		if redaction, err = redact.NewLabels(s.Hierarchy, wanted.CompletedBy(everything), opts.Redaction.Keep); err != nil {
			return nil, nil, err
		}
		wanted = redaction.Hidden
	}
	d := s.model.Decoder(wanted)
	d.Summed, d.Consolidate = *cmp.Or(opts.Summed, &d.Summed), cmp.Or(opts.Consolidate, d.Consolidate)
	if !listed && !s.isTranslated() {
		return d.Widened(s.added), redaction, nil
	}
	d = d.Through(s.Translation).Widened(s.added)
	return d, redaction, s.checkFineEnough(d, listed)
}

// wanted returns the tag-set to answer in, and whether it was given as a list of tags.
func (s scope) wanted(opts Options) (t *hierarchy.TagSet, listed bool, err error) {
	switch {
	case opts.Like != nil:
		t, err = s.TagSetOf(opts.Like)
		return t, false, err
	case opts.TagSet != "":
		return s.tagSetNamed(opts.TagSet)
	case opts.Gold != nil:
		t, err = s.TagSetOf(opts.Gold)
	default:
		t, err = s.union()
	}
	if err == nil || !s.isTranslated() {
		return t, false, err
	}
	if all := s.Hierarchy.TagSets(); len(all) == 1 { // it stands in for the usual one, which the other hierarchy lacks
		return all[0], false, nil
	}
	const lacks = "name a tag-set of %s, or list its tags, with %s: it lacks the usual one (%v)"
	return nil, false, message.Errorf(lacks, message.Hierarchy, message.TagSet, err)
}

// union returns the tag-set of all that the model and the rules find. If the hierarchy lacks the model's tag-sets,
// it returns that of the rules alone, and the error.
func (s scope) union() (*hierarchy.TagSet, error) {
	all, err := s.TrainingTagSets()
	for _, state := range s.added {
		if t, err := s.Hierarchy.TagSetOf(state.Name, state.Name); err == nil {
			all = append(all, t)
		}
	}
	return s.Hierarchy.Union("union", all...), err
}

func (s scope) tagSetNamed(name string) (t *hierarchy.TagSet, listed bool, err error) {
	if t, err := s.Hierarchy.TagSet(name); err == nil {
		return t, false, nil
	}
	var training []*hierarchy.TagSet
	for _, c := range s.Corpora {
		t, err := s.TagSetOf(c)
		if c.Name == name {
			return t, false, err
		}
		if err == nil {
			training = append(training, t.Relabel(c.Name, nil))
		}
	}
	if s.model.Info.IsReadyMade() && !s.isTranslated() {
		if err := s.checkTypes(name); err != nil {
			return nil, false, err
		}
	}
	t, err = s.Hierarchy.ParseTagSet(name, training...)
	if err != nil && !s.isTranslated() {
		err = message.Errorf("%v (%s keeps the hierarchy that it was trained with, unless %s gives another)",
			err, s.model.Name(), message.Hierarchy)
	}
	return t, true, err
}

// checkFineEnough refuses a user's own tag-set if it needs finer tags than the model has. A label
// that no training corpus marks is refused where the user has listed it or made it up.
func (s scope) checkFineEnough(d *lattice.Decoder, listed bool) error {
	unpredicted := d.Unpredicted()
	for _, label := range d.Wanted.Labels() {
		if fine, in := d.Merged(label); in != nil {
			if slices.Contains(unpredicted, label) {
				fine = d.Wanted.Tag(label)
			}
			const finer = "%s cannot answer with %s, which needs finer tags than it has: it does not tell %s from the rest of its %s. " +
				"Ask for a tag that has all of that, or train on a corpus that marks %[3]s"
			return fmt.Errorf(finer, s.model.Name(), label, fine, in.Name)
		}
	}
	for _, label := range unpredicted {
		tag := d.Wanted.Tag(label)
		predictedUnder := func(other string) bool {
			return s.Hierarchy.Under(d.Wanted.Tag(other), tag) && !slices.Contains(unpredicted, other)
		}
		madeUp := s.isTranslated() && !s.model.Flat && !s.model.Hierarchy.Has(tag)
		if (listed || madeUp) && !slices.ContainsFunc(d.Wanted.Labels(), predictedUnder) {
			return fmt.Errorf("%s cannot answer with %s: none of its training corpora marks that, so it has no tag fine enough "+
				"to tell it from other words. Leave it out, or train on a corpus that marks it", s.model.Name(), label)
		}
	}
	return nil
}
