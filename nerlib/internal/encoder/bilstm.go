package encoder

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/nerlib/internal/nn"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

const charDim, charHidden, learntWordDim = 25, 25, 100

// BiLSTM is the encoder of Lample et al. (2016): a BiLSTM over each word's
// characters, word vectors, and two BiLSTM layers over the passage.
type BiLSTM struct {
	vocabulary Vocabulary
	decomposed bool
	pretrained *vectors.Table // frozen; nil if word vectors are learnt

	weights        nn.Weights
	chars, words   *nn.Weight // a vector a row
	spell          nn.LSTM
	layer1, layer2 nn.LSTM
}

// NewBiLSTM returns an encoder whose weights are all zero.
func NewBiLSTM(v Vocabulary, pretrained *vectors.Table, hidden int) *BiLSTM {
	e := &BiLSTM{vocabulary: v, decomposed: v.decomposed(), pretrained: pretrained}
	words, wordDim := len(v.Words)+1, learntWordDim
	if pretrained != nil {
		words, wordDim = 0, pretrained.Dim
	}
	e.chars = e.weights.Add("chars", len(v.Chars)+1, charDim)
	e.words = e.weights.Add("words", words, wordDim)
	e.spell = e.weights.AddLSTM("spell", charDim, charHidden)
	e.layer1 = e.weights.AddLSTM("layer1", wordDim+2*charHidden, hidden)
	e.layer2 = e.weights.AddLSTM("layer2", 2*hidden, hidden)
	return e
}

func (e *BiLSTM) Width() int             { return 2 * e.layer2.State.Rows }
func (e *BiLSTM) Weights() nn.Weights    { return e.weights }
func (e *BiLSTM) Vocabulary() Vocabulary { return e.vocabulary }

func (*BiLSTM) Refresh() {}

func (e *BiLSTM) Initialize(_ context.Context, rng *rand.Rand) error {
	e.chars.Randomize(rng, e.chars.Rows, math.Sqrt(3))
	e.words.Randomize(rng, e.words.Rows, math.Sqrt(3/float64(e.words.Cols)))
	for _, layer := range []nn.LSTM{e.spell, e.layer1, e.layer2} {
		layer.Randomize(rng)
	}
	return nil
}

func (e *BiLSTM) NewPass(r PassOptions) Pass {
	if r.Training {
		return &trainingPass{wordEncoder: wordEncoder{BiLSTM: e}}
	}
	return &taggingPass{BiLSTM: e, wordEncoders: make([]*wordEncoder, r.Threads), table: simd.Matrix{Cols: e.layer1.Input.Cols}}
}

// contextLayers adds the two BiLSTM layers, given the input of the first one's gates.
func (e *BiLSTM) contextLayers(g *nn.Graph, z *nn.Node, b *Batch) *nn.Node {
	h := g.Recur(z, g.Weight(e.layer1.State), &b.Packing)
	return g.LSTM(g.Dropout(h), e.layer2, &b.Packing)
}

// A trainingPass encodes the distinct words of each batch.
type trainingPass struct {
	wordEncoder
	text     *Text
	tokens   []int32 // by packed row: its word
	distinct nn.Selection
}

func (p *trainingPass) Read(_ context.Context, text *Text) error {
	_, counts := text.counts()
	p.text, p.lexicon = text, make([]word, len(text.Spellings))
	for i, spelling := range text.Spellings {
		p.lexicon[i] = p.word(spelling, counts)
	}
	return nil
}

func (p *trainingPass) Build(g *nn.Graph, b *Batch) *nn.Node {
	g.BeforeRun(func() {
		p.tokens = b.Fill(p.tokens, func(i, t int) int32 { return p.text.Passages[b.Passages[i]][t] })
		p.distinct.Reset(len(p.lexicon))
		for _, word := range longestFirst(p.lexicon, p.tokens) {
			p.distinct.Add(word)
		}
		p.reset(p.distinct.IDs)
		for _, word := range p.tokens {
			p.add(int(p.distinct.Add(word)), word, g.Rand().Float32() < p.lexicon[word].drop)
		}
	})
	return p.contextLayers(g, p.build(g), b)
}

// A taggingPass takes each distinct word of a text through the wordEncoder only once.
type taggingPass struct {
	*BiLSTM
	wordEncoders []*wordEncoder // by thread
	text         *Text
	table        simd.Matrix // for each word, longest first: the input of the first layer's gates
	place        []int32     // by spelling: its row in the table
}

func (p *taggingPass) Read(_ context.Context, text *Text) error {
	const atOnce = 192 // words
	words := len(text.Spellings)
	lexicon := make([]word, words)
	_ = nn.ShareRanges(len(p.wordEncoders), words, atOnce, func(from, to, _ int) error {
		for i := from; i < to; i++ {
			lexicon[i] = p.word(text.Spellings[i], nil)
		}
		return nil
	})
	order := longestFirst(lexicon, nn.Count(words))
	p.text, p.place = text, make([]int32, words)
	p.table.Resize(words, p.table.Cols)
	return nn.ShareRanges(len(p.wordEncoders), words, atOnce, func(from, to, thread int) error {
		if p.wordEncoders[thread] == nil {
			p.wordEncoders[thread] = &wordEncoder{BiLSTM: p.BiLSTM}
			p.wordEncoders[thread].build(nn.NewGraph())
		}
		s := p.wordEncoders[thread]
		s.lexicon = lexicon
		s.reset(order[from:to])
		for i, word := range order[from:to] {
			s.add(i, word, false)
			p.place[word] = int32(from + i)
		}
		nn.WriteInto(s.output, p.table.RowRange(from, to))
		return s.graph.Run()
	})
}

func (p *taggingPass) Build(g *nn.Graph, b *Batch) *nn.Node {
	var rows []int32
	g.BeforeRun(func() {
		rows = b.Fill(rows, func(i, t int) int32 { return p.place[p.text.Passages[b.Passages[i]][t]] })
	})
	return p.contextLayers(g, g.Pick(g.Input(&p.table), &rows), b)
}
