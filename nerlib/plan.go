package nerlib

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/plan"
)

// maxStates bounds a model's CRFs, whose time and memory grow with its square.
const maxStates = 1200

// A source is one corpus as training uses it.
type source struct {
	*lattice.Supervision
	whole, train, dev *data.Corpus
	chance            float64 // that an entity is marked, if most tokens are unknown
	rehearsed         bool    // the initial model has learnt it, and it is there so that the new model does not forget it
}

func corporaOf(sources []*source) (corpora []*data.Corpus) {
	for _, c := range sources {
		corpora = append(corpora, c.whole)
	}
	return corpora
}

// devName tells a part that is held out from the split that it is part of.
func (c *source) devName() string {
	if c.train != c.dev && c.train.String() == c.dev.String() {
		return "the held-out part of " + c.dev.String()
	}
	return c.dev.String()
}

// newModel returns a model of a kind, and nothing more.
func newModel(kind Kind) (*Model, error) {
	d, known := designs[kind]
	if !known {
		return nil, oneOf("model", kind, append(Kinds(), MaxEnt, HierPlus)...)
	}
	return &Model{info: Info{Kind: kind}, design: d, engine: d.newEngine()}, nil
}

// planned checks the inputs, and returns a model that lacks only its weights.
func planned(config Config, corpora []*data.Corpus) (m *Model, sources []*source, err error) {
	if config, err = config.continued(); err != nil {
		return nil, nil, err
	}
	m = &Model{}
	if err := m.resolve(config, plan.Counts{}); err != nil { // which gives the heads, and so lets the corpora be counted
		return nil, nil, err
	}
	if !config.firstCutting {
		m.info.Cutting = data.ByClusters
	}
	for _, c := range corpora {
		if config.Hierarchy != nil {
			c = c.Coarse(config.Hierarchy)
		} else if config.From != nil {
			c = c.Coarse(config.From.hierarchy)
		}
		next, err := m.addCorpus(c)
		if err != nil {
			return nil, nil, err
		}
		sources = append(sources, next)
	}
	if !slices.ContainsFunc(sources, func(c *source) bool { return c.train.Stats().Entities > 0 }) {
		return nil, nil, nothingToLearn(corpora)
	}
	if err := m.supervise(config, sources); err != nil {
		return nil, nil, err
	}
	if m.refusal(onDev) == nil {
		err = m.weighUnknown(sources, config.EntityShare)
	}
	if err := cmp.Or(err, markRehearsed(sources, config.From)); err != nil {
		return nil, nil, err
	}
	m.seen = newSeenText(sources, config.From)
	if err := m.resolve(config, m.count(sources)); err != nil {
		return nil, nil, err
	}
	return m, sources, m.engine.prepare(m, config, sources)
}

// resolve gives the model its kind and its settings.
func (m *Model) resolve(config Config, counts plan.Counts) error {
	p, err := plan.Resolve(config.request(), counts)
	if err != nil {
		return err
	}
	ofKind, err := newModel(p.Kind)
	if err != nil {
		return err
	}
	m.design, m.engine = ofKind.design, ofKind.engine
	m.info.Kind, m.info.Settings, m.info.Average, m.info.Tied, m.info.Tune = p.Kind, p.Settings, p.Average, p.Tie, p.Tune
	m.info.Recased = p.Recase
	return cmp.Or(oneOf("context", p.Context, Sentence, Document), checkThreads(p.Threads))
}

// count returns what the defaults depend on.
func (m *Model) count(sources []*source) plan.Counts {
	n := plan.Counts{Sparse: len(m.info.Marked) > 0, Unannotated: m.layout == lattice.Fine && m.hiding(sources) != nil}
	for _, c := range fresh(sources) {
		stats := c.train.Stats()
		n.Sentences, n.Tokens, n.Partial = n.Sentences+stats.Sentences, n.Tokens+stats.Tokens, n.Partial || c.train.IsPartial()
	}
	if m.start != nil {
		n.Rehearsed = len(fresh(sources)) < len(sources)
		n.NewTags, n.WasSparse = m.info.States > m.start.info.States, len(m.start.info.Marked) > 0
		n.NewShare = float64(len(m.seen.train)-len(m.start.seen.train)) / float64(len(m.seen.train))
	}
	return n
}

// supervise lays out the heads, and finds how each source teaches them.
func (m *Model) supervise(config Config, sources []*source) (err error) {
	h := config.Hierarchy
	if config.From != nil {
		if h, err = m.inherit(config.From, h); err != nil {
			return err
		}
	}
	tagSets, err := m.layHeads(h)
	for k := 0; k < len(sources) && err == nil; k++ {
		sources[k].Supervision = m.layout.Supervision(m.heads, k, tagSets[k])
		err = m.learnPartial(sources[k].Supervision, sources[k].whole)
	}
	return err
}

// addCorpus notes a training corpus, and finds its train and dev parts.
func (m *Model) addCorpus(c *data.Corpus) (*source, error) {
	if slices.Contains(m.info.Corpora, c.String()) {
		return nil, fmt.Errorf("two of the corpora are named %q", c.String())
	}
	bare := &data.Corpus{Name: c.Name, Scheme: c.Scheme}
	bare.Scheme.Labels = c.Labels()
	m.corpora, m.info.Corpora = append(m.corpora, bare), append(m.info.Corpora, c.String())
	m.info.Synthetic = m.info.Synthetic || c.Synthetic

	train, err := splitOf(c, data.Train)
	if err := cmp.Or(checkSpans(c), err); err != nil {
		return nil, err
	}
	train = m.cut(train)
	next := &source{whole: c, train: train, dev: &data.Corpus{}}
	switch {
	case m.refusal(onDev) != nil:
	case c.Selected == "" && c.Has(data.Dev):
		dev, _ := c.Select(data.Dev) // which it has
		next.dev = m.cut(dev)
	default:
		next.train, next.dev = train.HoldOut()
		if len(next.dev.Documents) == 0 {
			next.dev = next.train
		}
	}
	return next, err
}

// splitOf returns the split that is selected, or else the usual one.
func splitOf(c *data.Corpus, usual data.Split) (*data.Corpus, error) {
	if c.Selected != "" {
		return c, nil
	}
	return c.Select(usual)
}

// layHeads gives the model its hierarchy and its heads, and returns the tag-sets of its corpora.
func (m *Model) layHeads(h *hierarchy.Hierarchy) (tagSets []*hierarchy.TagSet, err error) {
	m.hierarchy, m.flat = h, h == nil
	if m.flat {
		m.warnOfUnrelated()
		m.hierarchy, err = data.Flat(m.corpora...)
	}
	if err == nil {
		tagSets, err = m.trainingTagSets()
	}
	if err != nil {
		return nil, err
	}
	m.heads = m.layout.Heads(m.hierarchy, m.info.Corpora, tagSets)
	for _, head := range m.heads {
		m.info.States += head.Forms()
	}
	if m.info.States > maxStates {
		return nil, fmt.Errorf("these tag-sets need %d CRF states, and a model may have at most %d", m.info.States, maxStates)
	}
	return tagSets, nil
}

// checkSpans finds the mistakes that a corpus built by a program, not by a reader, may have.
func checkSpans(c *data.Corpus) error {
	for n, s := range c.Sentences() {
		end := 0
		if slices.ContainsFunc(s.Partial, func(span data.Span) bool { return !data.IsPartial(span.Label) }) {
			return fmt.Errorf("corpus %s, sentence %d: a partial label starts with %s or %s", c, n, data.Unknown, data.Not)
		}
		for _, span := range s.Labelled() {
			if span.Start < end || span.End <= span.Start || span.End > len(s.Tokens) {
				fault := fmt.Sprintf("is empty, starts before the last span ends, or lies outside the sentence's %d tokens", len(s.Tokens))
				return fmt.Errorf("corpus %s, sentence %d: the %s at tokens %d..%d %s", c, n, span.Label, span.Start, span.End, fault)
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
	for _, c := range m.corpora {
		own := slices.DeleteFunc(c.Labels(), func(label string) bool {
			shares := func(other *data.Corpus) bool { return other != c && slices.Contains(other.Scheme.Labels, label) }
			return slices.ContainsFunc(m.corpora, shares)
		})
		if len(own) > 0 && len(m.corpora) > 1 {
			lonely = append(lonely, fmt.Sprintf("%s in %s", strings.Join(own, ", "), c.Name))
		}
	}
	if len(lonely) > 0 {
		m.warn("without a hierarchy, nothing relates these labels to those of the other corpora: %s. "+
			"If some are the same, or one lies under another, give a hierarchy", strings.Join(lonely, "; "))
	}
}

// trainingTagSets returns the tag-set of each training corpus.
func (m *Model) trainingTagSets() (tagSets []*hierarchy.TagSet, err error) {
	for _, c := range m.corpora {
		if m.flat {
			c = c.Unbound()
		}
		t, err := c.TagSet(m.hierarchy)
		if err != nil {
			return nil, err
		}
		tagSets = append(tagSets, t)
	}
	return tagSets, nil
}
