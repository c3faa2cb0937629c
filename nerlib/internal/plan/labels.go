package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/model"
)

// labels says how the labels of the corpora relate, and which CRFs they need.
type labels struct {
	model.Schema
	names    []string // of its corpora, with their splits: the sources, and then any that only the initial model had
	tagSets  []*hierarchy.TagSet
	heads    []*lattice.Head
	initial  *Initial // or nil
	warnings []string
}

// relate binds the sources' labels to the hierarchy, and lays out the heads of a kind.
func relate(config Config, kind model.Kind, sources []Source) (l labels, err error) {
	h, corpora := config.Hierarchy, []*data.Corpus(nil)
	for _, c := range sources {
		bare := &data.Corpus{Name: c.Whole.Name, Scheme: c.Whole.Scheme}
		bare.Scheme.Labels = c.Whole.Labels()
		corpora, l.names = append(corpora, bare), append(l.names, c.Whole.String())
	}
	if from := config.From; from != nil {
		if h == nil && !from.Flat {
			if h, l.warnings, err = withNewLabels(from, corpora); err != nil {
				return l, err
			}
		}
		if l.initial, err = newInitial(from, h, model.DesignOf(kind), corpora); err != nil {
			return l, err
		}
		corpora, l.names = append(corpora, l.initial.corpora...), append(l.names, l.initial.names...)
	}
	if h == nil {
		l.warnings = append(l.warnings, warnOfUnrelated(corpora)...)
	}
	if l.Schema, err = model.NewSchema(h, corpora); err != nil {
		return l, err
	}
	l.ByLabel = !l.Flat && (config.ReadyMade || config.From != nil && config.From.ByLabel)
	l.heads, l.tagSets, err = model.Heads(kind, l.Schema, l.names)
	return l, err
}

// warnOfUnrelated names the labels that only one corpus has, where no hierarchy relates them.
func warnOfUnrelated(corpora []*data.Corpus) (warnings []string) {
	var lonely []string
	for _, c := range corpora {
		own := slices.DeleteFunc(c.Labels(), func(label string) bool {
			shares := func(other *data.Corpus) bool { return other != c && slices.Contains(other.Scheme.Labels, label) }
			return slices.ContainsFunc(corpora, shares)
		})
		if len(own) > 0 && len(corpora) > 1 {
			lonely = append(lonely, fmt.Sprintf("%s in %s", strings.Join(own, ", "), c.Name))
		}
	}
	if len(lonely) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("without a hierarchy, nothing relates these labels to those of the other corpora: %s. "+
		"If some are the same, or one lies under another, give a hierarchy", strings.Join(lonely, "; "))}
}
