package encoder

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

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
// Short texts that follow one another share their words too, as if they were one text.
type taggingPass struct {
	*BiLSTM
	wordEncoders []*wordEncoder // by thread
	text         *Text
	table        simd.Matrix      // for each word: the input of the first layer's gates
	place        []int32          // by spelling: its row in the table
	kept         map[string]int32 // the same for the words of earlier texts; nil until there is a second text
}

// keptWords is the size of the table that short texts share. It is emptied when it is full.
const keptWords = 1 << 12

// newWords gives the words that the table has their places, and makes room for the others at its end.
func (p *taggingPass) newWords(text *Text) (fresh []int32, keeps bool) {
	words := len(text.Spellings)
	keeps = p.text != nil && words <= keptWords/4
	p.text, p.place = text, slices.Grow(p.place[:0], words)[:words]
	if !keeps {
		p.kept = nil
		p.table.Resize(words, p.table.Cols)
		return nn.Count(words), false
	}
	if p.kept == nil || p.table.Rows+words > keptWords {
		if p.kept == nil {
			p.kept = make(map[string]int32, keptWords)
		}
		clear(p.kept)
		p.table.Resize(keptWords, p.table.Cols) // so that it never moves
		p.table.Resize(0, p.table.Cols)
	}
	for i, spelling := range text.Spellings {
		row, found := p.kept[spelling]
		p.place[i] = row
		if !found {
			fresh = append(fresh, int32(i))
		}
	}
	p.table.Resize(p.table.Rows+len(fresh), p.table.Cols)
	return fresh, true
}

func (p *taggingPass) Read(_ context.Context, text *Text) error {
	const atOnce = 192 // words
	fresh, keeps := p.newWords(text)
	lexicon, first := make([]word, len(fresh)), p.table.Rows-len(fresh)
	threads := len(p.wordEncoders)
	if len(fresh) < keptWords/4 {
		threads = 1
	}
	_ = nn.ShareRanges(threads, len(fresh), atOnce, func(from, to, _ int) error {
		for i := from; i < to; i++ {
			lexicon[i] = p.word(text.Spellings[fresh[i]], nil)
		}
		return nil
	})
	order := longestFirst(lexicon, nn.Count(len(fresh)))
	err := nn.ShareRanges(threads, len(fresh), atOnce, func(from, to, thread int) error {
		if p.wordEncoders[thread] == nil {
			p.wordEncoders[thread] = &wordEncoder{BiLSTM: p.BiLSTM}
			p.wordEncoders[thread].build(nn.NewGraph())
		}
		s := p.wordEncoders[thread]
		s.lexicon = lexicon
		s.reset(order[from:to])
		for i, word := range order[from:to] {
			s.add(i, word, false)
			p.place[fresh[word]] = int32(first + from + i)
		}
		nn.WriteInto(s.output, p.table.RowRange(first+from, first+to))
		return s.graph.Run()
	})
	for i := 0; i < len(fresh) && keeps && err == nil; i++ {
		const longest = 64 // bytes
		if spelling := text.Spellings[fresh[i]]; len(spelling) <= longest {
			p.kept[strings.Clone(spelling)] = p.place[fresh[i]]
		}
	}
	return err
}

func (p *taggingPass) Build(g *nn.Graph, b *Batch) *nn.Node {
	var rows []int32
	g.BeforeRun(func() {
		rows = b.Fill(rows, func(i, t int) int32 { return p.place[p.text.Passages[b.Passages[i]][t]] })
	})
	return p.contextLayers(g, g.Pick(g.Input(&p.table), &rows), b)
}
