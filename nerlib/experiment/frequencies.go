package experiment

import (
	"cmp"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib"
)

// A Frequency is the share of a corpus's tokens, by split, that have a tag.
type Frequency struct {
	Tag    string                 `json:"tag"`
	Corpus string                 `json:"corpus"`
	Shares map[data.Split]float64 `json:"shares"`
}

// Frequencies counts tags as [Extension] reads them (Beryozkin et al., Table 3), tag by tag and then
// corpus by corpus. By default the tags are those that it would extend, or, if h is nil, all labels.
func Frequencies(h *hierarchy.Hierarchy, tags []string, corpora ...*data.Corpus) (all []Frequency, err error) {
	p, least := &planner{hierarchy: h, opts: Options{Config: nerlib.Config{Hierarchy: h}, Tags: tags}}, 1
	if h == nil {
		p.hierarchy, err = data.Flat(corpora...)
	} else if len(tags) == 0 {
		least = min(2, len(corpora))
	}
	for i := 0; i < len(corpora) && err == nil; i++ {
		_, err = p.tagSet(corpora[i])
	}
	if err != nil {
		return nil, err
	}
	if tags, err = p.tagsMarkedBy(least, corpora); err != nil {
		return nil, err
	}
	for _, tag := range tags {
		for _, c := range corpora {
			labels, shares := p.marks(c, tag, tags), map[data.Split]float64{}
			for _, d := range c.Documents {
				for _, s := range d.Sentences {
					for _, span := range s.Mentions() {
						if slices.Contains(labels, span.Label) {
							shares[cmp.Or(d.Split, data.Train)] += float64(span.End - span.Start)
						}
					}
				}
			}
			for split, counts := range c.Stats().Splits {
				shares[split] /= float64(max(1, counts.Tokens))
			}
			all = append(all, Frequency{tag, c.String(), shares})
		}
	}
	return all, nil
}
