package experiment

import (
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
)

// bound returns a corpus without its tag-set if the experiment has no hierarchy.
func (p *planner) bound(c *data.Corpus) *data.Corpus {
	if p.opts.Hierarchy == nil {
		return c.Unbound()
	}
	return c
}

func (p *planner) tagSet(c *data.Corpus) (*hierarchy.TagSet, error) {
	return p.bound(c).TagSet(p.hierarchy)
}

// gold returns a corpus as it is scored: in the tag-set that the options ask for, else in its own.
func (p *planner) gold(c *data.Corpus) (*data.Corpus, error) {
	own, err := p.tagSet(c)
	wanted := own
	switch scoring := p.opts.Scoring; {
	case err != nil:
	case scoring.Like != nil:
		wanted, err = p.tagSet(scoring.Like)
	case scoring.TagSet != "":
		wanted, err = p.hierarchy.TagSet(scoring.TagSet)
	}
	if err != nil {
		return nil, err
	}
	to, same := map[string]string{}, true
	for _, label := range c.Labels() {
		to[label] = wanted.Label(own.Fine(label)...)
		same = same && to[label] == label
	}
	if same && wanted == own {
		return c, nil
	}
	return p.relabel(c, c.Name+" in "+wanted.Name(), to, func(tag string) string { return wanted.Label(p.hierarchy.Fine(tag)...) }), nil
}

// relabel relabels a corpus's spans, and gives it the tag-set that has a label for each tag of the hierarchy.
func (p *planner) relabel(c *data.Corpus, name string, to map[string]string, labelOf func(tag string) string) *data.Corpus {
	read := c.Relabel(to)
	read.Name, read.Scheme = name, data.Scheme{Labels: read.Labels(), Relabel: map[string]string{}}
	for _, tag := range slices.DeleteFunc(p.hierarchy.Tags(), p.hierarchy.Added) {
		read.Scheme.Relabel[tag] = labelOf(tag)
	}
	return read
}

// testSplit returns the split that scores a model: the selected one, else test.
func testSplit(c *data.Corpus) (*data.Corpus, error) {
	if c.Selected != "" {
		return c, nil
	}
	return c.Select(data.Test)
}
