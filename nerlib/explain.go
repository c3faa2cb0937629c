package nerlib

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/crf"
)

// An Explanation takes apart the loss of one gold sentence.
type Explanation struct {
	About
	Sentence int      `json:"sentence"`
	Tokens   []string `json:"tokens"`
	Gold     []string `json:"gold"` // each token's label, or Other

	Tags   []string `json:"tags"`   // the states of the CRF that the corpus teaches, Other first
	Mask   [][]bool `json:"mask"`   // [token][tag]: the gold label allows the tag
	Hidden []string `json:"hidden"` // the tags that this corpus never marks, and its Other allows

	LogZ  float64 `json:"log_z"`   // of all paths
	LogZy float64 `json:"log_z_y"` // of the paths that agree with the gold labels
	Loss  float64 `json:"loss"`    // LogZ - LogZy

	Marginals [][]float64 `json:"marginals"`        // [token][tag], from the text alone
	Masked    [][]float64 `json:"masked_marginals"` // [token][tag], given the gold labels

	Lattice Lattice `json:"-"`
}

// A Lattice is the scores behind an [Explanation], for working with package crf.
// Its states are Other, and the begin and the inside of each tag.
type Lattice struct {
	States      []string    // "O", "B-Street", "I-Street", ...
	Emissions   [][]float64 // [token][state]
	Transitions *crf.Transitions
	Mask        crf.Mask
}

// Explain takes apart the loss of sentence n of a corpus. For the baselines the
// corpus must be one that the model trained on.
func (m *Model) Explain(ctx context.Context, c *data.Corpus, n int, opts Options) (*Explanation, error) {
	if m.info.Kind == MaxEnt {
		return nil, fmt.Errorf("%w to explain; features shows what it has learnt", errNoLattice)
	}
	s, err := c.Sentence(n)
	if err := cmp.Or(err, checkSpans(c)); err != nil {
		return nil, err
	}
	k := slices.IndexFunc(m.sources, func(source *data.Corpus) bool { return source.Name == c.Name })
	if k < 0 && !m.info.Kind.hierarchical() {
		return nil, fmt.Errorf("%s has a loss only for the corpora that it trained on: %s", m.name(), strings.Join(m.info.Corpora, ", "))
	}
	opts.Like = c
	q, err := m.ask(opts, nil)
	if err != nil {
		return nil, err
	}
	if m.info.Kind == HierPlus {
		q.warn("this is the paper's loss: %s does not keep the discounts that its teachers gave in training", m.name())
	}
	l := m.lesson(k, q.wanted)
	h := m.heads[l.head]
	e := &Explanation{About: q.about(), Sentence: n, Tokens: s.Words(), Gold: tokenLabels(len(s.Tokens), s.Spans), Tags: h.stateNames(), Hidden: []string{}}
	e.Corpus, e.Synthetic = c.String(), c.Synthetic
	e.Lattice = Lattice{Transitions: m.transitions[l.head], Mask: l.agreeWith(len(s.Tokens), s.Spans)}
	for form := range h.forms() {
		e.Lattice.States = append(e.Lattice.States, h.formName(form))
	}
	for _, open := range e.Lattice.Mask {
		row := make([]bool, len(h.States))
		for i := range row {
			row[i] = isOpen(open, i)
		}
		e.Mask = append(e.Mask, row)
	}
	for i := 1; i < len(h.States); i++ {
		if l.open[hierarchy.Other].either[beginOf(i)] {
			e.Hidden = append(e.Hidden, h.States[i].Name)
		}
	}

	around, place := passageOf(c, s, m.info.Settings.Context)
	err = m.newDecoder(q.wanted, q.consolidate, q.threads, l.head).scan(ctx, []data.Document{around}, nil, func(r *reading) {
		for t := 0; t < len(s.Tokens) && r.number == place; t++ {
			e.Lattice.Emissions = append(e.Lattice.Emissions, slices.Clone(r.heads[0].emissions[t]))
		}
	})
	if err != nil {
		return nil, err
	}
	all, err := crf.New(e.Lattice.Emissions, e.Lattice.Transitions)
	if err != nil {
		return nil, err
	}
	agreeing, err := all.Given(e.Lattice.Mask)
	if err != nil {
		return nil, fmt.Errorf("sentence %d has labels that %s cannot predict: %w", n, m.name(), err)
	}
	e.LogZ, e.LogZy, e.Loss = all.LogZ(), agreeing.LogZ(), max(0, all.LogZ()-agreeing.LogZ())
	e.Marginals, e.Masked = h.byState(all.Marginals()), h.byState(agreeing.Marginals())
	return e, nil
}

// passageOf returns the sentences that the network reads together with s, and the place of s among them.
func passageOf(c *data.Corpus, s *data.Sentence, context Context) (around data.Document, place int) {
	for passage := range passages(c.Documents, context) {
		if place = slices.Index(passage, s); place >= 0 {
			for _, neighbour := range passage {
				around.Sentences = append(around.Sentences, *neighbour)
			}
			break
		}
	}
	return around, place
}

func tokenLabels(tokens int, spans []data.Span) []string {
	labels := slices.Repeat([]string{hierarchy.Other}, tokens)
	for _, span := range spans {
		for t := span.Start; t < span.End; t++ {
			labels[t] = span.Label
		}
	}
	return labels
}
