package nerlib

import (
	"cmp"
	"context"
	"slices"

	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/gold"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// Collisions describes the tokens for which a model's heads vote for different
// labels. Hier, Concat and MaxEnt have one head, and so have none.
type Collisions struct {
	About
	Heads int             `json:"heads"`
	Total int             `json:"total"` // tokens
	Pairs []CollisionPair `json:"pairs"` // most frequent first

	// GoldAmongVotes counts the collisions that could have been settled rightly,
	// and PicksGold those that each consolidation does settle rightly.
	GoldAmongVotes int                   `json:"gold_among_votes"`
	PicksGold      map[Consolidation]int `json:"picks_gold"`

	Cases []Collision `json:"cases"` // the first Options.Limit
	// Consolidate is the consolidation that the options ask for, and so the one whose picks the model would predict.
	Consolidate Consolidation `json:"consolidate"`
}

// A CollisionPair counts the tokens with votes for both of two labels.
type CollisionPair struct {
	A     string `json:"a"`
	B     string `json:"b"`
	Count int    `json:"count"`
}

// A Collision is one token with its votes.
type Collision struct {
	Excerpt
	Gold  string                   `json:"gold"`
	Votes []Vote                   `json:"votes"`
	Picks map[Consolidation]string `json:"picks"`
}

// A Vote is one head's label for a token.
type Vote struct {
	Head     string  `json:"head"`
	Tag      string  `json:"tag"`      // in the head's own tag-set
	Label    string  `json:"label"`    // in the one asked for
	Marginal float64 `json:"marginal"` // of Tag, which is what ByMarginal compares
	// Summed is the marginal of Label: that of all the head's tags that count as it.
	Summed float64 `json:"summed"`
}

// Collisions finds the collisions on the corpus's test split, or the split that is selected.
func (m *Model) Collisions(ctx context.Context, c *data.Corpus, opts Options) (*Collisions, error) {
	v, err := m.view("finding collisions", tagging(message.Limit), opts, c)
	if err != nil {
		return nil, err
	}
	result := &Collisions{About: about(v), Heads: len(m.core.Heads), Pairs: []CollisionPair{}, Cases: []Collision{}}
	result.Consolidate = cmp.Or(opts.Consolidate, ByMarginal)
	result.PicksGold = map[Consolidation]int{}
	for _, by := range Consolidations() {
		result.PicksGold[by] = 0
	}
	pairs := map[[2]string]int{}
	err = v.Scanner().Scan(ctx, v.Gold.Documents, nil, func(r *lattice.Prediction) {
		labels := gold.TokenLabels(len(r.Sentence.Tokens), r.Sentence.Spans)
		for _, t := range r.Collisions {
			found := collision(r, t, labels[t])
			found.Excerpt = excerpt(v.Gold.Numbers[r.Number], r.Sentence, t, t+1)
			result.Total++
			if opts.Limit == 0 || result.Total <= opts.Limit {
				result.Cases = append(result.Cases, found)
			}
			for by, pick := range found.Picks {
				if pick == labels[t] {
					result.PicksGold[by]++
				}
			}
			ballot := r.Ballot(t)
			for i, a := range ballot {
				if r.Labels[a] == labels[t] {
					result.GoldAmongVotes++
				}
				for _, b := range ballot[:i] {
					pairs[[2]string{min(r.Labels[a], r.Labels[b]), max(r.Labels[a], r.Labels[b])}]++
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	for pair, count := range pairs {
		result.Pairs = append(result.Pairs, CollisionPair{pair[0], pair[1], count})
	}
	slices.SortFunc(result.Pairs, func(x, y CollisionPair) int {
		return cmp.Or(y.Count-x.Count, cmp.Compare(x.A, y.A), cmp.Compare(x.B, y.B))
	})
	return result, nil
}

func collision(r *lattice.Prediction, t int, gold string) Collision {
	c := Collision{Gold: gold, Picks: map[Consolidation]string{}}
	for k, head := range r.PerHead {
		if label := r.Vote(k, t); label != 0 {
			own := head.States[lattice.StateOf(r.Heads[k].Path[t])]
			c.Votes = append(c.Votes, Vote{head.Name, own.Name, r.Labels[label], r.Confidence(k, t), r.Marginals(k)[t][label]})
		}
	}
	for _, by := range Consolidations() {
		c.Picks[by] = r.Labels[r.Vote(r.Winner(t, lattice.Consolidation(by)), t)]
	}
	return c
}
