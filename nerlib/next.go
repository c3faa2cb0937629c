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

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/dataset"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// ErrPoolDone is matched by the error for a pool that has no sentence left to label.
var ErrPoolDone = errors.New("has nothing left to label")

// NextOptions say how many sentences to choose. [Options.Limit] is the most of them.
type NextOptions struct {
	Options
	Tokens int // stop once they have so many; default no limit
	// Done reports whether the pool's sentence n needs no label. It may be nil.
	Done func(n int, s *data.Sentence) bool
}

// A Batch is sentences that are worth labelling, the best first.
type Batch struct {
	About
	Sentences []Candidate `json:"sentences"`
	Left      int         `json:"left"` // in the pool, with these
	Tags      []string    `json:"tags"` // that guesses may have
}

// A Candidate is a sentence of a pool, with a model's guess.
type Candidate struct {
	Sentence int `json:"sentence"`
	// Score is the model's uncertainty for each token: minus the log probability of its guess, over the length.
	Score    float64       `json:"score"`
	Text     string        `json:"text"`
	Tokens   int           `json:"tokens"`
	Entities []data.Entity `json:"entities"` // the guess
	Spans    []data.Span   `json:"-"`        // the same, by tokens

	words []string // in lower case, sorted, and each once
}

// Next chooses the sentences of a pool from which the model would learn most for their length (Shen et
// al. 2018), and no two that are nearly the same. It reads none of the pool's labels. It takes
// them from the train split, if there is one and no other is selected.
func (m *Model) Next(ctx context.Context, pool *data.Corpus, opts NextOptions) (*Batch, error) {
	v, err := m.view("choosing sentences to label", tagging(message.Limit), opts.Options, nil)
	if err != nil {
		return nil, err
	}
	s := v.Scanner()
	s.Keep = true
	documents, candidates := openSentences(pool, opts.Done, s.InContext)
	err = s.Scan(ctx, documents, func(r *lattice.Prediction) {
		if c := candidates[r.Number]; c != nil {
			for k, head := range r.PerHead {
				doubt := -r.Distribution(k).LogReadingProbability(head.Reader, r.Heads[k].Spans)
				c.Score = max(c.Score, doubt/float64(c.Tokens))
			}
			c.Spans = v.Named(r.Spans)
			c.Entities, c.words = dataset.Entities(r.Sentence, c.Spans...), wordSet(r.Sentence)
		}
	}, func(*lattice.Prediction) {})
	if err != nil {
		return nil, err
	}
	candidates = slices.DeleteFunc(candidates, func(c *Candidate) bool { return c == nil })
	if len(candidates) == 0 {
		return nil, fmt.Errorf("%s %w", pool, ErrPoolDone)
	}
	slices.SortStableFunc(candidates, func(a, b *Candidate) int { return cmp.Compare(b.Score, a.Score) })
	batch, tokens := &Batch{About: about(v), Left: len(candidates), Tags: v.Labels[1:]}, 0
	batch.Corpus, batch.Synthetic = pool.String(), pool.Synthetic
	for _, c := range candidates {
		if opts.Limit > 0 && len(batch.Sentences) == opts.Limit || opts.Tokens > 0 && tokens >= opts.Tokens {
			break
		}
		if !slices.ContainsFunc(batch.Sentences, c.nearly) {
			batch.Sentences, tokens = append(batch.Sentences, *c), tokens+c.Tokens
		}
	}
	return batch, nil
}

// openSentences returns the text to read, and for each of its sentences a candidate, or nil if it is only context.
func openSentences(pool *data.Corpus, done func(int, *data.Sentence) bool, inContext bool) (text []data.Document, candidates []*Candidate) {
	n, whole := -1, pool.Selected != "" || !pool.Has(data.Train)
	for _, d := range pool.Documents {
		var read []data.Sentence
		for i, s := range d.Sentences {
			n++
			switch {
			case !whole && !d.In(data.Train):
				continue
			case len(s.Tokens) > 0 && (done == nil || !done(n, &d.Sentences[i])):
				candidates = append(candidates, &Candidate{Sentence: n, Text: s.Text, Tokens: len(s.Tokens)})
			case inContext:
				candidates = append(candidates, nil)
			default:
				continue
			}
			read = append(read, s)
		}
		d.Sentences = read
		text = append(text, gold.Strip(d))
	}
	return text, candidates
}

func wordSet(s *data.Sentence) []string {
	words := s.Words()
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// nearly reports whether two sentences have most of their words in common.
func (c *Candidate) nearly(other Candidate) bool {
	const most = 0.7
	a, b, shared := c.words, other.words, 0
	for len(a) > 0 && len(b) > 0 {
		switch order := strings.Compare(a[0], b[0]); {
		case order < 0:
			a = a[1:]
		case order > 0:
			b = b[1:]
		default:
			a, b, shared = a[1:], b[1:], shared+1
		}
	}
	return float64(shared) >= most*float64(len(c.words)+len(other.words)-shared)
}
