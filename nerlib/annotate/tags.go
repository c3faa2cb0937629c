package annotate

import (
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/dataset"
)

// Tags returns the tags that the corpus annotates, and any that corrections have added.
func (d *Draft) Tags() []string {
	all := data.Corpus{Documents: []data.Document{{Sentences: []data.Sentence{d.Sentence}}}}
	all.Scheme.Labels = d.loop.corpus.Labels()
	return all.Labels()
}

// placed returns the hierarchy, or nil, and the tag that each label stands for in it.
func (l *Loop) placed(labels []string) (h *hierarchy.Hierarchy, tags []string) {
	h = l.opts.Hierarchy
	if h == nil && l.opts.Model != nil {
		h = l.opts.Model.Hierarchy()
	}
	tags = slices.Clone(labels)
	if h == nil {
		return nil, tags
	}
	bare := &data.Corpus{Name: l.corpus.Name, Scheme: l.corpus.Scheme} // whose Scheme lists all its labels
	if extended, _, err := dataset.Extended(h, bare); err == nil {
		h = extended
	}
	if t, err := bare.TagSet(h); err == nil {
		for i, label := range labels {
			tags[i] = t.Tag(label)
		}
	}
	return h, tags
}

// coarseTags returns the tags that lie above some labels, and are none of them.
func (d *Draft) coarseTags(labels []string) []string {
	h, tags := d.loop.placed(labels)
	if h == nil {
		return nil
	}
	return slices.DeleteFunc(h.Tags(), func(above string) bool {
		return slices.Contains(labels, above) || !slices.ContainsFunc(tags, func(tag string) bool { return tag != above && h.Under(tag, above) })
	})
}

// A Choice is a label that an annotator can pick. If it has others Under it, it is the coarse label for one who cannot choose among them.
type Choice struct {
	Label string
	Under []Choice
}

// Choices returns [Draft.Tags], arranged as the hierarchy has them. A tag with several parents is under the first.
// Where the corpus has a label for a parent, that label means the rest of the parent, and is the last under it.
func (d *Draft) Choices() (choices []Choice) {
	labels := d.Tags()
	h, tags := d.loop.placed(labels)
	seen := map[string]bool{}
	var below func(tag string) []Choice
	below = func(tag string) (under []Choice) {
		if seen[tag] {
			return nil
		}
		seen[tag] = true
		for _, child := range h.Children(tag) {
			under = append(under, below(child)...)
		}
		for i, label := range labels {
			if tags[i] == tag {
				under = append(under, Choice{Label: label})
			}
		}
		if len(under) < 2 {
			return under
		}
		return []Choice{{data.Unknown + tag, under}}
	}
	if h != nil {
		for _, tag := range h.Tags() { // parents come before their children
			choices = append(choices, below(tag)...)
		}
	}
	for i, label := range labels {
		if !seen[tags[i]] {
			choices = append(choices, Choice{Label: label})
		}
	}
	return choices
}
