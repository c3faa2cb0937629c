package experiment

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// Refinement tests whether a finely labelled corpus can supervise its tags in the text of a coarsely labelled one.
// It stores the run under a name.
//
// In each pair, the base corpus has its labels read as their topmost parents, such as Person, and the extending
// corpus keeps its own, such as musicalartist. Both keep only the parents that the extending corpus divides, or
// [Options.Tags]. The models learn from both, and are scored on the base's test split, in the extending corpus's labels.
func Refinement(ctx context.Context, w *workspace.Workspace, name string, opts Options, corpora ...*data.Corpus) (*Results, error) {
	p, err := newPlanner(w, "refinement", opts, corpora, append(nerlib.Kinds(), nerlib.HierPlus)...)
	if err := cmp.Or(err, checkExtension(opts, corpora)); err != nil {
		return nil, err
	}
	notTop := func(tag string) bool { return p.hierarchy.Added(tag) || len(p.hierarchy.Parents(tag)) > 0 }
	parents := slices.DeleteFunc(p.hierarchy.Tags(), notTop)
	if len(opts.Tags) > 0 {
		parents, err = p.tagsMarkedBy(2, corpora)
	}
	chosen := func(c *data.Corpus, names []string) bool { return len(names) == 0 || slices.Contains(names, c.Name) }
	for _, base := range corpora {
		for _, fine := range corpora {
			if err == nil && base != fine && chosen(base, opts.Bases) && chosen(fine, opts.Extending) {
				err = p.refine(base, fine, parents)
			}
		}
	}
	if err != nil {
		return nil, err
	}
	if len(p.Rows) == 0 {
		return nil, errors.New("there is no pair to run: one corpus must mark tags under a parent, in a hierarchy, and another " +
			"mark that parent or tags under it, and have a test split")
	}
	return p.run(ctx, name)
}

// refine adds the rows of one pair, if the fine corpus divides any of the parents that the base marks.
func (p *planner) refine(base, fine *data.Corpus, parents []string) error {
	h := p.hierarchy
	own, _ := p.tagSet(fine) // newPlanner has checked this
	parents = slices.DeleteFunc(slices.Clone(parents), func(parent string) bool {
		below := func(label string) bool { return own.Tag(label) != parent && h.Under(own.Tag(label), parent) }
		return p.marks(base, parent, nil) == nil || !slices.ContainsFunc(own.Labels(), below)
	})
	if len(parents) == 0 || !base.Has(data.Train) || !base.Has(data.Test) || !fine.Has(data.Train) {
		return nil
	}
	parentOf := func(tag string) string {
		if at := slices.IndexFunc(parents, func(parent string) bool { return h.Under(tag, parent) }); at >= 0 {
			return parents[at]
		}
		return hierarchy.Other
	}
	finely := func(tag string) string {
		label := own.Label(h.Fine(tag)...)
		if parentOf(tag) == hierarchy.Other || label == hierarchy.Other {
			return hierarchy.Other
		}
		return own.Tag(label)
	}
	read := func(c *data.Corpus, name string, labelOf func(tag string) string) *data.Corpus {
		t, _ := p.tagSet(c)
		to := map[string]string{}
		for _, label := range c.Labels() {
			canonical, _ := t.Canonical(label)
			to[label] = labelOf(t.Tag(canonical))
		}
		return p.relabel(c, name, to, labelOf)
	}
	gold, err := read(base, base.Name+" as "+fine.Name+" labels it", finely).Select(data.Test)
	if err == nil && p.TagSet != "" {
		gold, err = p.gold(gold)
	}
	if err != nil {
		return err
	}
	train := []view{p.pin(read(base, "coarse "+base.Name, parentOf)), p.pin(read(fine, "fine "+fine.Name, finely))}
	for _, kind := range p.opts.Models {
		p.add(Cell{Model: string(kind), Test: base.Name + " from " + fine.Name}, kept(kind, train...), p.pin(gold))
	}
	return nil
}
