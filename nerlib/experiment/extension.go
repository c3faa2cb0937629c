package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// UpperBound is the [Cell.Model] of the model that was trained on the base corpus alone, with all its tags.
const UpperBound = "upper bound"

// Extension runs the tag-set extension experiment (Beryozkin et al., section 6.1), and stores it under a name.
//
// For each triplet of a tag, a base corpus and an extending corpus, the base
// loses the tag and those under it, and the extending corpus keeps only those.
// The models learn from both, and are scored on the base's test split, in which
// those tags are read as the one. A tag under it that is also extended stays apart.
//
// If jobs fail or ctx ends, it returns the results so far together with an
// error, and the same call goes on from there. So do the other experiments.
func Extension(ctx context.Context, w *workspace.Workspace, name string, opts Options, corpora ...*data.Corpus) (*Results, error) {
	p, err := newPlanner(w, "extension", opts, corpora, nerlib.Kinds()...)
	if err := cmp.Or(err, checkExtension(opts, corpora)); err != nil {
		return nil, err
	}
	tags, err := p.tagsMarkedBy(2, corpora)
	if err != nil {
		return nil, err
	}
	for _, tag := range tags {
		if err := p.extend(tag, tags, corpora); err != nil {
			return nil, err
		}
	}
	if len(p.Rows) == 0 {
		why := message.Plain("no two of these corpora mark the same tag; if their labels differ, relate them with a hierarchy")
		if len(p.Warnings) > 0 {
			why = p.Warnings[0]
		} else if len(tags) > 0 {
			why = message.Plain("the chosen base and extending corpora share none of the tags")
		}
		return nil, message.Errorf("there is no triplet to run: %s", why)
	}
	return p.run(ctx, name)
}

func checkExtension(opts Options, corpora []*data.Corpus) error {
	var names []string
	for _, c := range corpora {
		names = append(names, c.Name)
		if c.Selected != "" {
			return fmt.Errorf("this experiment trains on one split of a corpus and tests on another, so give %s, not %s", c.Name, c)
		}
	}
	for _, name := range slices.Concat(opts.Bases, opts.Extending) {
		if !slices.Contains(names, name) {
			return fmt.Errorf("%q is not among the experiment's corpora%s", name, message.DidYouMean(name, names))
		}
	}
	if len(corpora) < 2 {
		return errors.New("this experiment needs at least two corpora")
	}
	return distinct(corpora)
}

// tagsMarkedBy returns the tags of the options, or else every tag that some corpus has a label for.
// Each must be annotated in at least the given number of corpora.
func (p *planner) tagsMarkedBy(least int, corpora []*data.Corpus) (tags []string, err error) {
	labelled, meant := map[string]bool{}, map[string]string{}
	for _, c := range corpora {
		t, _ := p.tagSet(c) // newPlanner has checked this
		for _, label := range t.Labels() {
			labelled[t.Tag(label)], meant[label] = true, cmp.Or(meant[label], t.Tag(label))
		}
	}
	known := slices.DeleteFunc(p.hierarchy.Tags(), p.hierarchy.Added)
	shared := func(tag string) bool {
		return len(slices.DeleteFunc(slices.Clone(corpora), func(c *data.Corpus) bool { return p.marks(c, tag, nil) == nil })) >= least
	}
	if len(p.opts.Tags) == 0 {
		return slices.DeleteFunc(known, func(tag string) bool { return !labelled[tag] || !shared(tag) }), nil
	}
	for _, name := range p.opts.Tags {
		tag := name
		if !slices.Contains(known, name) {
			tag = meant[name]
		}
		switch {
		case !slices.Contains(known, tag):
			return nil, fmt.Errorf("there is no tag %q%s", name, message.DidYouMean(name, known))
		case !shared(tag):
			return nil, fmt.Errorf("fewer than %d of the corpora mark %s or a tag under it", least, name)
		case !slices.Contains(tags, tag):
			tags = append(tags, tag)
		}
	}
	return tags, nil
}

// goesWith reports whether a tag lies under the extended one, and under no lower tag that is extended too.
func (p *planner) goesWith(tag, extended string, all []string) bool {
	h := p.hierarchy
	return h.Under(tag, extended) && !slices.ContainsFunc(all, func(other string) bool {
		return other != extended && h.Under(other, extended) && h.Under(tag, other)
	})
}

// marks returns the labels of a corpus that go with an extended tag, or nil if no entity has one.
func (p *planner) marks(c *data.Corpus, tag string, all []string) (labels []string) {
	t, _ := p.tagSet(c)
	entities, counts := 0, c.Stats().Tags
	for _, label := range append(t.Labels(), c.Labels()...) {
		if canonical, _ := t.Canonical(label); p.goesWith(t.Tag(canonical), tag, all) {
			labels, entities = append(labels, label), entities+counts[label]
		}
	}
	if entities == 0 {
		return nil
	}
	return labels
}

// A variants is a corpus in the three forms that the triplets of one tag need.
type variants struct {
	source                *data.Corpus
	without, only, tested *data.Corpus
}

func (p *planner) variants(c *data.Corpus, tag string, all, labels []string) (*variants, error) {
	t, _ := p.tagSet(c)
	without, only, merged := map[string]string{}, map[string]string{}, map[string]string{}
	for _, label := range append(t.Labels(), c.Labels()...) {
		if slices.Contains(labels, label) {
			without[label], only[label], merged[label] = hierarchy.Other, tag, tag
		} else {
			only[label] = hierarchy.Other
			merged[label], _ = t.Canonical(label)
		}
	}
	derived, err := p.bound(c).Derive("", data.Derivation{Hierarchy: p.opts.Hierarchy})
	if err != nil {
		return nil, err
	}
	k := &variants{source: c, without: derived.Relabel(without), only: derived.Relabel(only)}
	k.without.Name, k.only.Name = c.Name+" without "+tag, c.Name+" with only "+tag
	// The base's labels may cover less than the tag does. A model that finds the tag must still count as finding them.
	k.tested = p.relabel(c, c.Name+" as tested for "+tag, merged, func(other string) string {
		if p.goesWith(other, tag, all) {
			return tag
		}
		label := t.Label(p.hierarchy.Fine(other)...)
		return cmp.Or(merged[label], label)
	})
	return k, nil
}

// extend adds the triplets of one tag.
func (p *planner) extend(tag string, all []string, corpora []*data.Corpus) error {
	chosen := func(c *variants, names []string) bool {
		return len(names) == 0 || slices.Contains(names, c.source.Name)
	}
	var corpusVariants []*variants
	for _, c := range corpora {
		if labels := p.marks(c, tag, all); labels != nil && c.Has(data.Train) {
			k, err := p.variants(c, tag, all, labels)
			if err != nil {
				return err
			}
			corpusVariants = append(corpusVariants, k)
		} else if labels != nil {
			p.warn("%s has no train split, so it takes no part in extending %s", c, tag)
		}
	}
	for _, base := range corpusVariants {
		others := slices.DeleteFunc(slices.Clone(corpusVariants), func(k *variants) bool { return k == base || !chosen(k, p.opts.Extending) })
		switch {
		case len(others) == 0 || !chosen(base, p.opts.Bases):
		case !base.source.Has(data.Test):
			p.warn("%s is no base for %s, since it has no test split; make one with %s 80,10,10", base.source.String(), tag, message.Resplit)
		case base.without.Stats().Entities == 0:
			p.warn("%s is no base for %s, since it marks nothing else", base.source.String(), tag)
		default:
			if err := p.addTriplets(tag, base, others); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *planner) addTriplets(tag string, base *variants, others []*variants) error {
	gold, err := base.tested.Select(data.Test)
	if err == nil && p.TagSet != "" {
		gold, err = p.gold(gold)
	}
	if err != nil {
		return err
	}
	test, whole, without := p.pin(gold), p.pin(base.source), p.pin(base.without)
	for _, extending := range others {
		cell := Cell{Test: base.source.Name, Tag: tag, Base: base.source.Name, Extending: extending.source.Name}
		train := []view{without, p.pin(extending.only)}
		for _, kind := range p.opts.Models {
			cell.Model = string(kind)
			p.add(cell, kept(kind, train...), test)
		}
		cell.Model = UpperBound
		p.add(cell, kept(p.single(), whole), test)
	}
	return nil
}

// single returns the kind of the models that learn from one corpus. With one corpus, the paper's four are one tagger.
func (p *planner) single() nerlib.Kind {
	kind := nerlib.MaxEnt
	if slices.ContainsFunc(p.opts.Models, func(k nerlib.Kind) bool { return slices.Contains(nerlib.Kinds(), k) }) {
		kind = nerlib.Hier
	} else if slices.Contains(p.opts.Models, nerlib.HierPlus) {
		kind = nerlib.HierPlus
	}
	p.ConfigHashes[kind], _ = p.Config.hashFor(kind) // it is a kind that exists
	return kind
}
