package nerlib

import (
	"context"

	"github.com/tagloom/tagloom/data"
)

// A Table gives each tag's probability at each token. Every row adds up to 1.
type Table struct {
	Name      string      `json:"name,omitempty"` // of the head
	Tags      []string    `json:"tags"`           // Other first
	Marginals [][]float64 `json:"marginals"`      // [token][tag]
}

// Marginals is what a model believes about each token of a text.
//
// Indep and MTL have no one distribution, but one for each of their Heads. Their
// own Table takes each row from the head that decides that token, or, where
// none votes, from the head least sure of Other.
//
// MaxEnt's rows are local probabilities: each takes as given the label that
// greedy search chose for the token before.
type Marginals struct {
	About
	Tokens []string `json:"tokens"`
	Table
	Heads []Table `json:"heads,omitempty"`
}

// Marginals returns the probability of each tag at each token of a text.
func (m *Model) Marginals(ctx context.Context, text string, opts Options) (*Marginals, error) {
	q, err := m.ask(opts, nil)
	if err != nil {
		return nil, err
	}
	weigher, err := q.weigher(opts)
	if err != nil {
		return nil, err
	}
	if m.info.Kind == MaxEnt {
		q.warn("these are MaxEnt's local probabilities along its greedy path: each takes the label chosen before it as given")
	}
	doc, tokens := data.Tokenize(text), 0
	for i, s := range doc.Sentences {
		if tokens += len(s.Tokens); opts.Limit > 0 && tokens-len(s.Tokens) > opts.Limit+longestPassage {
			doc.Sentences = doc.Sentences[:i] // too far on to matter to the tokens shown
			break
		}
	}
	result := &Marginals{Tokens: []string{}, Table: Table{Tags: q.labels, Marginals: [][]float64{}}}
	for _, view := range q.heads {
		result.Heads = append(result.Heads, Table{view.Name, q.labels, [][]float64{}})
		if opts.Fine {
			result.Heads[len(result.Heads)-1].Tags = view.stateNames()
		}
	}
	err = q.scan(ctx, []data.Document{doc}, nil, func(r *reading) {
		n, weighed := len(r.sentence.Tokens), r.weighedBy(weigher)
		if opts.Limit > 0 {
			n = min(n, opts.Limit-len(result.Tokens))
		}
		result.Tokens = append(result.Tokens, r.sentence.Words()[:n]...)
		for k := range q.heads {
			rows := weighed.marginals(k)
			if opts.Fine {
				rows = weighed.ownMarginals(k)
			}
			result.Heads[k].Marginals = append(result.Heads[k].Marginals, rows[:n]...)
		}
		for t := range n {
			result.Marginals = append(result.Marginals, weighed.marginals(r.speaker(t))[t])
		}
	})
	if err != nil {
		return nil, err
	}
	if tokens > len(result.Tokens) {
		q.warn("marginals are capped at the first %d tokens of the text", len(result.Tokens))
	}
	if result.About = q.about(); len(result.Heads) == 1 {
		result.Tags, result.Marginals, result.Heads = result.Heads[0].Tags, result.Heads[0].Marginals, nil
	}
	if opts.Fine {
		result.TagSet = "fine"
	}
	return result, nil
}

// speaker returns the head whose marginals stand for all at token t.
func (r *reading) speaker(t int) int {
	best := r.winner(t, r.consolidate)
	if best >= 0 {
		return best
	}
	for k := range r.heads {
		if best < 0 || r.marginals(k)[t][0] < r.marginals(best)[t][0] {
			best = k
		}
	}
	return best
}

func (h *head) stateNames() []string {
	names := make([]string, len(h.States))
	for i, s := range h.States {
		names[i] = s.Name
	}
	return names
}

// byState adds up each state's begin and inside.
func (h *head) byState(byForm [][]float64) [][]float64 {
	return sumColumns(byForm, len(h.States), stateOf)
}
