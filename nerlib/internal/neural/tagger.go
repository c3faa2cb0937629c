package neural

import (
	"context"
	"slices"

	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/encoder"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/nn"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
)

// maxPassage is the most tokens that an encoder takes at once. A longer passage is split.
const maxPassage = 10_000

// A Tagger is networks whose heads, in order, are those of a model. Only Indep has several.
type Tagger struct {
	Networks    []*Network
	transitions []*crf.Transitions
}

// NewTagger returns a tagger that is valid until the networks' weights change.
func NewTagger(networks ...*Network) *Tagger {
	t := &Tagger{Networks: networks}
	for _, n := range networks {
		n.Encoder.Refresh()
		n.sumTied()
		t.transitions = append(t.transitions, n.allTransitions()...)
	}
	return t
}

func (t *Tagger) Transitions() []*crf.Transitions { return t.transitions }

func (t *Tagger) NewScorer(s *tagger.Scanner) tagger.Scorer {
	options := encoder.PassOptions{Threads: s.Threads, Precision: s.Precision, Keep: s.Keep}
	var scorers []*scorer
	for _, n := range t.Networks {
		scorers = append(scorers, &scorer{net: n, pass: n.Encoder.NewPass(options), graphs: make([]*forward, s.Threads)})
	}
	text := encoder.Text{Caseless: len(t.Networks) > 0 && t.Networks[0].Caseless}
	return func(ctx context.Context, c *tagger.Chunk) error {
		starts := TextOf(c, &text)
		for _, s := range scorers {
			if err := s.score(ctx, c, &text, starts); err != nil {
				return err
			}
		}
		return nil
	}
}

// TextOf sets a text to a chunk's passages, and returns where each starts among the chunk's tokens.
func TextOf(c *tagger.Chunk, text *encoder.Text) (starts []int) {
	text.Reset()
	var words []int32
	for _, passage := range c.Passages {
		start := len(words)
		for _, s := range passage {
			words = text.Number(words, s)
		}
		for ; start < len(words); start += maxPassage {
			starts, text.Passages = append(starts, start), append(text.Passages, words[start:min(start+maxPassage, len(words))])
		}
	}
	return starts
}

// A scorer runs one network on many passages at once.
type scorer struct {
	net    *Network
	pass   encoder.Pass
	graphs []*forward // by thread, once needed
}

type forward struct {
	*nn.Graph
	batch  encoder.Batch
	scores *nn.Node
}

// score fills in the emissions of those of the network's heads that the chunk is read with.
func (s *scorer) score(ctx context.Context, c *tagger.Chunk, text *encoder.Text, starts []int) error {
	own := func(v lattice.HeadDecoder) bool { return slices.Contains(s.net.Heads, v.Head) }
	if len(starts) == 0 || !slices.ContainsFunc(c.PerHead, own) {
		return nil
	}
	if err := s.pass.Read(ctx, text); err != nil {
		return err
	}
	const fewTokens = 1024 // would not pay for waking a thread and for its buffers, and would leave the products' tiles half empty
	threads := len(s.graphs)
	if starts[len(starts)-1]+len(text.Passages[len(starts)-1]) < fewTokens {
		threads = 1
	}
	all := batches(text, threads)
	return nn.Share(threads, len(all), func(task, thread int) error {
		if s.graphs[thread] == nil {
			f := &forward{Graph: nn.NewGraph()}
			f.scores, s.graphs[thread] = s.net.scores(f.Graph, s.pass, &f.batch, f.Weight), f
		}
		f := s.graphs[thread]
		f.batch.Set(text, all[task])
		if err := f.Run(); err != nil {
			return err
		}
		for k, view := range c.PerHead {
			head := slices.Index(s.net.Heads, view.Head)
			for i := 0; i < len(all[task]) && head >= 0; i++ {
				s.net.emit(c.Emissions[k][starts[all[task][i]]:], nn.Value(f.scores), &f.batch, i, head)
				for depth := range view.Inner {
					s.net.emit(c.Emissions[1+depth][starts[all[task][i]]:], nn.Value(f.scores), &f.batch, i, 1+depth)
				}
			}
		}
		return nil
	})
}

// batches groups passages of similar length, longest first: enough of them to fill
// a tile of the recurrent product, and few enough tokens to stay in the cache.
func batches(text *encoder.Text, threads int) (all [][]int32) {
	const tile, usualTokens, mostTokens = 6, 384, 12_000
	order := nn.Count(len(text.Passages))
	text.LongestFirst(order)
	fairShare := (len(order) + threads - 1) / threads
	for len(order) > 0 {
		longest := len(text.Passages[order[0]])
		n := max(2, usualTokens/longest/tile) * tile
		n = max(1, min(n, mostTokens/longest, fairShare, len(order)))
		all, order = append(all, order[:n]), order[n:]
	}
	return all
}
