package nerlib

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/nerlib/internal/hierplus"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// hiding returns the training corpora with the tags of Hier's head that each hides, or nil if none hides any.
func (m *Model) hiding(sources []*source) (all []*hierplus.Corpus) {
	for _, c := range sources {
		all = append(all, &hierplus.Corpus{Supervision: c.Supervision, Text: c.train})
	}
	if len(all) < 2 || !hierplus.FindHidden(m.hierarchy, m.heads[0], all) {
		return nil
	}
	return all
}

// checkShares notes that HierPlus will divide labels, or warns that Hier will let a fine tag swallow its parent.
func (m *Model) checkShares(sources []*source) {
	if m.layout != lattice.Fine {
		return
	}
	hiding := m.hiding(sources)
	if m.hinted {
		m.info.Divided = slices.ContainsFunc(hiding, (*hierplus.Corpus).Divides)
		return
	}
	for k, c := range hiding {
		var cases []string
		for _, s := range c.Shares() {
			if s.Swallows() {
				cases = append(cases, fmt.Sprintf("%s is about %.0f%% of its %s, against %.0f%% where it is marked",
					s.Tag, 100*s.Here, s.Label, 100*s.Home))
			}
		}
		if len(cases) > 0 {
			m.warn("the paper's loss does not know how rare some fine tags are in %s, so hier may find them far too often in such text: %s. "+
				"Leave out Config.Kind to get hier+, which does not", sources[k].whole, strings.Join(cases, "; "))
		}
	}
}
