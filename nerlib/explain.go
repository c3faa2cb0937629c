package nerlib

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/gold"
	"github.com/tagloom/tagloom/nerlib/internal/model"
	"github.com/tagloom/tagloom/nerlib/internal/view"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/dataset"
	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// An Explanation takes apart the loss of one gold sentence.
type Explanation struct {
	About
	Sentence int      `json:"sentence"`
	Tokens   []string `json:"tokens"`
	Gold     []string `json:"gold"` // each token's label, or Other

	Tags   []string `json:"tags"`   // the states of the CRF that the corpus supervises, Other first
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
	c = dataset.Coarse(c, m.core.Hierarchy)
	s, err := dataset.Sentence(c, n)
	if err := cmp.Or(checkHasLoss(m.core, c), err, gold.Check(c), opts.check("explaining the loss", message.Precision)); err != nil {
		return nil, err
	}
	v, err := view.New(m.core, view.Options{Like: c, Precision: opts.Precision, Threads: opts.Threads})
	if err != nil {
		return nil, err
	}
	c, s = tokenizeAround(m.core, c, s)
	supervision := m.core.Design().Layout.Supervision(m.core.Heads, placeOf(m.core, c), v.Wanted)
	if err := m.core.LearnPartial(supervision, c); err != nil {
		return nil, err
	}
	head, labels := v.Only(supervision.Head), supervision.AgreeWith(len(s.Tokens), lattice.Outer(s))

	e := &Explanation{About: about(v), Sentence: n, Tokens: s.Words(), Gold: gold.TokenLabels(len(s.Tokens), s.Labelled())}
	e.Corpus, e.Synthetic = c.String(), c.Synthetic
	if m.core.Design().Teachers {
		const note = "this is the paper's loss: %s does not keep the discounts that its teachers gave in training"
		e.Warnings = append(e.Warnings, message.Textf(note, e.Model))
	}
	if m.core.Info.InnerLayers > 0 {
		e.Warnings = append(e.Warnings, message.Textf("this is the loss of the outermost entities; the inner CRFs of %s add theirs", e.Model))
	}
	e.describe(head.PerHead[0], labels, supervision.AgreeWith(1, nil))

	around, s := passageOf(m.core, c, s)
	read := func(known view.Known, visit func(*lattice.Prediction)) error {
		scanner := v.ScannerGiven(known)
		scanner.Decoder = head
		return scanner.Scan(ctx, []data.Document{around}, nil, func(r *lattice.Prediction) {
			if r.Sentence == s {
				visit(r)
			}
		})
	}
	err = read(nil, func(r *lattice.Prediction) {
		e.LogZ, e.Marginals = r.Distribution(0).LogZ(), r.OwnMarginals(0)
		for _, row := range r.Heads[0].Emissions {
			e.Lattice.Emissions = append(e.Lattice.Emissions, slices.Clone(row))
		}
	})
	if err != nil {
		return nil, err
	}
	err = read(view.Known{s: {labels}}, func(r *lattice.Prediction) { e.LogZy, e.Masked = r.Distribution(0).LogZ(), r.OwnMarginals(0) })
	if err != nil {
		return nil, fmt.Errorf("sentence %d has labels that %s cannot predict: %w", n, e.Model, err)
	}
	e.Loss = max(0, e.LogZ-e.LogZy)
	return e, nil
}

// placeOf returns that of a corpus among a model's training corpora, or -1.
func placeOf(m *model.Model, c *data.Corpus) int {
	return slices.IndexFunc(m.Corpora, func(source *data.Corpus) bool { return source.Name == c.Name })
}

func checkHasLoss(m *model.Model, c *data.Corpus) error {
	switch {
	case m.Info.Kind == MaxEnt:
		return errors.New("MaxEnt labels one token at a time, and has no lattice of label sequences to explain; " +
			"features shows what it has learnt")
	case m.Info.Kind == Imported:
		return fmt.Errorf("%s was imported, so it has no loss of ours to explain; marginals shows its probabilities", m.Name())
	case m.Design().Layout != lattice.Fine && placeOf(m, c) < 0:
		return fmt.Errorf("%s has a loss only for the corpora that it trained on: %s", m.Name(), strings.Join(m.Info.Corpora, ", "))
	}
	return nil
}

// describe fills in a head's states, and those that the gold labels and an unmarked token allow.
func (e *Explanation) describe(head lattice.HeadDecoder, gold, unmarked lattice.Evidence) {
	e.Tags, e.Hidden = head.StateNames(), []string{}
	e.Lattice = Lattice{Transitions: head.Transitions, Mask: gold.Mask(head.Forms())}
	for form := range head.Forms() {
		e.Lattice.States = append(e.Lattice.States, head.FormName(form))
	}
	e.Mask = make([][]bool, len(gold))
	for state, name := range e.Tags {
		for t := range gold {
			e.Mask[t] = append(e.Mask[t], gold.Allows(t, state))
		}
		if state > 0 && unmarked.Allows(0, state) {
			e.Hidden = append(e.Hidden, name)
		}
	}
}

// passageOf returns a copy of the sentences that the model reads together with s, and the copy of s.
func passageOf(m *model.Model, c *data.Corpus, s *data.Sentence) (around data.Document, same *data.Sentence) {
	for passage := range m.Passages(c) {
		if place := slices.Index(passage, s); place >= 0 {
			around = passage.Document()
			return around, &around.Sentences[place]
		}
	}
	return around, nil
}

// tokenizeAround returns the corpus as the model reads it, and the sentence there that has most of s.
func tokenizeAround(m *model.Model, c *data.Corpus, s *data.Sentence) (tokenized *data.Corpus, same *data.Sentence) {
	tokenized = m.Tokenize(c)
	for i, d := range c.Documents {
		for j := range d.Sentences {
			if &d.Sentences[j] != s {
				continue
			}
			most := -1
			for k, other := range tokenized.Documents[i].Sentences {
				if shared := min(s.Offset+len(s.Text), other.Offset+len(other.Text)) - max(s.Offset, other.Offset); shared > most {
					most, same = shared, &tokenized.Documents[i].Sentences[k]
				}
			}
		}
	}
	return tokenized, same
}
