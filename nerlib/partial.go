package nerlib

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/sparse"
)

// learnPartial makes a supervision ready for a corpus's partial labels.
func (m *Model) learnPartial(s *lattice.Supervision, c *data.Corpus) error {
	if label := s.Learn(c, m.hierarchy); label != "" {
		known := slices.Concat(s.TagSet.Labels(), slices.DeleteFunc(m.hierarchy.Tags(), m.hierarchy.Added))
		slices.Sort(known)
		return fmt.Errorf("corpus %s has the partial label %s, and %s is none of its labels and no tag of Config.Hierarchy%s",
			c.Name, label, label[1:], message.DidYouMean(label[1:], slices.Compact(known)))
	}
	return nil
}

// weighUnknown keeps a model from filling the unknown tokens of sparse corpora with entities, and from finding none there.
func (m *Model) weighUnknown(sources []*source, entityShare float64) error {
	if !(entityShare >= 0 && entityShare < 1) {
		return errors.New("Config.EntityShare must be above 0 and below 1, such as 0.15")
	}
	for _, c := range sources {
		c.chance = sparse.Chance(c.train, entityShare)
		if c.chance == 0 {
			continue
		}
		counts := c.train.Stats().Counts
		share := min(1, float64(counts.Tagged)/float64(counts.Tokens)/c.chance)
		c.Doubt(float32(1-c.chance), share)
		m.info.Marked = append(m.info.Marked, Marked{c.whole.String(), c.chance, share})
	}
	return nil
}

// Marked is what training took to be true of a corpus whose tokens are mostly unknown.
type Marked struct {
	Corpus      string  `json:"corpus"`
	Share       float64 `json:"share"`        // of its entities that are marked
	EntityShare float64 `json:"entity_share"` // of its tokens that are in entities; see Config.EntityShare
}

// withoutPartial returns a corpus in which all that is not an entity is outside.
func withoutPartial(c *data.Corpus) *data.Corpus {
	return c.Edit(func(s *data.Sentence) { s.Partial = nil })
}

// nothingToLearn says how corpora with no entities can come by some.
func nothingToLearn(corpora []*data.Corpus) error {
	if len(corpora) == 0 {
		return errors.New("there is nothing to learn: training needs a corpus with entities")
	}
	return fmt.Errorf("there is nothing to learn: %s has no entities to train on. Label some of it with: annotate NAME %s; or let "+
		"patterns and word lists label it: rules R FILE, then derive NAME %[2]s Options.Rules R", corpora[0], corpora[0].Name)
}
