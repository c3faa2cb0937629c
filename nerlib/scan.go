package nerlib

import (
	"context"
	"errors"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/network"
)

// chunkTokens is how much text is tagged at once. It bounds the memory of tagging.
const chunkTokens = 1 << 15

// A chunk is sentences on their way through the networks.
type chunk struct {
	sentences []*data.Sentence
	text      lexicon
	tokens    []int32
	passes    []int // where each pass of the network ends in tokens

	scorers   map[*member]*network.Scorer
	cells     []float64
	emissions [][][]float64 // [head][token][form]
}

// scan decodes the documents, and calls visit with each sentence in order.
// prepare, if given, is called for each first, on any thread. Neither may keep
// the reading's emissions or distributions.
func (d *decoder) scan(ctx context.Context, documents []data.Document, prepare func(*reading), visit func(*reading)) error {
	if err := d.model.checkPOS(documents); err != nil {
		return err
	}
	c := &chunk{scorers: map[*member]*network.Scorer{}, emissions: make([][][]float64, len(d.heads))}
	first := 0
	flush := func() error {
		if err := errors.Join(ctx.Err(), c.score(d)); err != nil {
			return err
		}
		readings, errs, at := make([]reading, len(c.sentences)), make([]error, len(c.sentences)), 0
		for i, s := range c.sentences {
			readings[i] = reading{decoder: d, number: first + i, sentence: s, heads: make([]headReading, len(d.heads))}
			for k := range d.heads {
				readings[i].heads[k].emissions = c.emissions[k][at : at+len(s.Tokens)]
			}
			at += len(s.Tokens)
		}
		inParallel(d.threads, len(readings), func(from, to int) {
			for i := from; i < to; i++ {
				if errs[i] = readings[i].decode(); errs[i] == nil && prepare != nil {
					prepare(&readings[i])
				}
			}
		})
		for i := range readings {
			if errs[i] != nil {
				return errors.New("the model's scores are not finite numbers")
			}
			visit(&readings[i])
		}
		first += len(readings)
		clear(c.text.numbers)
		c.sentences, c.tokens, c.passes, c.text.spellings = c.sentences[:0], c.tokens[:0], c.passes[:0], c.text.spellings[:0]
		return nil
	}
	for passage := range passages(documents, d.model.info.Settings.Context) {
		if c.add(passage); len(c.tokens) >= chunkTokens {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return flush()
}

func (c *chunk) add(passage []*data.Sentence) {
	start := len(c.tokens)
	for _, s := range passage {
		c.sentences, c.tokens = append(c.sentences, s), c.text.encode(c.tokens, s)
	}
	for ; start < len(c.tokens); start += longestPass {
		c.passes = append(c.passes, min(start+longestPass, len(c.tokens)))
	}
}

// score fills in the emissions of the decoder's heads.
func (c *chunk) score(d *decoder) error {
	if len(c.tokens) == 0 {
		return nil
	}
	passes, starts := make([][]int32, len(c.passes)), append([]int{0}, c.passes...)
	for i, end := range c.passes {
		passes[i] = c.tokens[starts[i]:end]
	}
	forms := 0
	for _, h := range d.heads {
		forms += h.forms()
	}
	c.cells = slices.Grow(c.cells[:0], forms*len(c.tokens))
	for k, h := range d.heads {
		c.emissions[k] = slices.Grow(c.emissions[k][:0], len(c.tokens))
		for range c.tokens {
			at := len(c.cells)
			c.cells = c.cells[:at+h.forms()]
			c.emissions[k] = append(c.emissions[k], c.cells[at:])
		}
	}
	for _, part := range d.model.members {
		place := make([]int, len(part.heads)) // of each of its heads among the decoder's
		for own, index := range part.heads {
			place[own] = slices.IndexFunc(d.heads, func(h headView) bool { return h.index == index })
		}
		if slices.Max(place) < 0 {
			continue
		}
		if c.scorers[part] == nil {
			c.scorers[part] = network.NewScorer(part.net, d.threads)
		}
		words := c.text.words(part.vocabulary, d.model.vectors, d.threads)
		err := c.scorers[part].Score(words, passes, func(pass, own int, emissions [][]float64) error {
			for t := 0; t < len(emissions) && place[own] >= 0; t++ {
				copy(c.emissions[place[own]][starts[pass]+t], emissions[t])
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
