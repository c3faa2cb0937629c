package nerlib

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
)

// maxStates bounds a model's CRFs, whose time and memory grow with its square.
const maxStates = 1200

// A course is one corpus as training uses it.
type course struct {
	*lesson
	train, dev *data.Corpus

	labelShares map[string]float64 // once asked for
}

// devName tells a part that is held out from the split that it is part of.
func (c *course) devName() string {
	if c.train != nil && c.train != c.dev && c.train.String() == c.dev.String() {
		return "the held-out part of " + c.dev.String()
	}
	return c.dev.String()
}

// plan checks the inputs, and returns a model that lacks only its weights.
func plan(config Config, corpora []*data.Corpus) (*Model, []*course, error) {
	kind, settings, err := config.settle()
	if err != nil {
		return nil, nil, err
	}
	m := &Model{info: Info{Kind: kind, Settings: settings}, hierarchy: config.Hierarchy, flat: config.Hierarchy == nil}
	if config.Vectors != nil && kind != MaxEnt {
		m.vectors, m.info.Vectors = config.Vectors, config.Vectors.Hash()
	}
	var courses []*course
	for _, c := range corpora {
		if slices.Contains(m.info.Corpora, c.String()) {
			return nil, nil, fmt.Errorf("two of the corpora are named %q", c.String())
		}
		next, err := m.newCourse(c)
		if err != nil {
			return nil, nil, err
		}
		source := &data.Corpus{Name: c.Name, Scheme: c.Scheme}
		source.Scheme.Labels = c.Labels()
		courses, m.sources, m.info.Corpora = append(courses, next), append(m.sources, source), append(m.info.Corpora, c.String())
		m.info.Synthetic = m.info.Synthetic || c.Synthetic
	}
	if !slices.ContainsFunc(courses, func(c *course) bool { return c.train.Stats().Entities > 0 }) {
		return nil, nil, errors.New("there is nothing to learn: training needs a corpus with entities")
	}
	if m.flat {
		if m.hierarchy, err = data.Flat(m.sources...); err != nil {
			return nil, nil, err
		}
		m.warnOfUnrelated()
	}

	tagSets, err := m.trainingTagSets()
	if err != nil {
		return nil, nil, err
	}
	m.layHeads(tagSets)
	for _, h := range m.heads {
		m.info.States += h.forms()
	}
	if m.info.States > maxStates {
		return nil, nil, fmt.Errorf("these tag-sets need %d CRF states, and a model may have at most %d", m.info.States, maxStates)
	}
	for k, c := range courses {
		c.lesson = m.lesson(k, tagSets[k])
	}
	if m.seen = newSeenText(courses); kind == MaxEnt {
		err = m.planMaxEnt(config, courses)
	}
	return m, courses, err
}

func (m *Model) newCourse(c *data.Corpus) (*course, error) {
	next := &course{train: c}
	err := checkSpans(c)
	if err != nil {
		return nil, err
	}
	if c.Selected == "" {
		if next.train, err = c.Select(data.Train); err != nil {
			return nil, err
		}
	}
	switch {
	case m.info.Kind == MaxEnt: // it has no epoch to choose
		next.dev = &data.Corpus{}
		return next, nil
	case c.Selected == "" && c.Has(data.Dev):
		next.dev, err = c.Select(data.Dev)
		return next, err
	}
	if next.train, next.dev = next.train.HoldOut(); len(next.dev.Documents) == 0 {
		next.dev = next.train
		m.warn("%s is too small to hold anything out, so its dev F1 is measured on the text that it trains on", c)
	}
	return next, nil
}

// checkSpans finds the mistakes that a corpus built by a program, not by a reader, may have.
func checkSpans(c *data.Corpus) error {
	for n, s := range c.Sentences() {
		end := 0
		for _, span := range s.Spans {
			if span.Start < end || span.End <= span.Start || span.End > len(s.Tokens) {
				return fmt.Errorf("corpus %s, sentence %d: the %s at tokens %d..%d is empty, starts before the last span ends, or lies outside the sentence's %d tokens",
					c, n, span.Label, span.Start, span.End, len(s.Tokens))
			}
			end = span.End
		}
	}
	return nil
}

func (m *Model) warn(format string, args ...any) {
	m.info.Warnings = append(m.info.Warnings, fmt.Sprintf(format, args...))
}

// warnOfUnrelated names the labels that only one corpus has, where no hierarchy relates them.
func (m *Model) warnOfUnrelated() {
	var lonely []string
	for _, c := range m.sources {
		own := slices.DeleteFunc(c.Labels(), func(label string) bool {
			return slices.ContainsFunc(m.sources, func(other *data.Corpus) bool { return other != c && slices.Contains(other.Scheme.Labels, label) })
		})
		if len(own) > 0 && len(m.sources) > 1 {
			lonely = append(lonely, fmt.Sprintf("%s in %s", strings.Join(own, ", "), c.Name))
		}
	}
	if len(lonely) > 0 {
		m.warn("without a hierarchy, nothing relates these labels to those of the other corpora: %s. If some are the same, or one lies under another, give a hierarchy", strings.Join(lonely, "; "))
	}
}

// trainingTagSets returns the tag-set of each training corpus.
func (m *Model) trainingTagSets() ([]*hierarchy.TagSet, error) {
	tagSets := make([]*hierarchy.TagSet, len(m.sources))
	for k, c := range m.sources {
		var err error
		if tagSets[k], err = m.bound(c).TagSet(m.hierarchy); err != nil {
			return nil, err
		}
	}
	return tagSets, nil
}

// bound returns c as the model's hierarchy should see it.
func (m *Model) bound(c *data.Corpus) *data.Corpus {
	if m.flat {
		return c.Unbound()
	}
	return c
}
