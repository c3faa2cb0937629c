// Package probe trains quick models, each of one corpus, and reads labels with them: to suggest a hierarchy for
// several corpora, and to find labels that may be wrong.
package probe

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/model"
	"github.com/tagloom/tagloom/nerlib/internal/overlap"
	"github.com/tagloom/tagloom/nerlib/internal/pretrained"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
)

// probeText is the most tokens that a probe reads in an epoch. A larger corpus is sampled.
const probeText = 120_000

// fewSentences is the size below which a corpus is small.
const fewSentences = 320

// WeakF1 is the F1 below which what a probe says is worth a warning.
const WeakF1 = 0.4

// Options say how probes are trained.
type Options struct {
	Train    func(context.Context, *data.Corpus) (*model.Model, error)
	Starting func(probe, probes int) // is called before each; may be nil

	Seed      int64
	Threads   int
	Encoder   *pretrained.Model // that Train uses, or nil
	Precision model.Precision
}

// A probe reads text in the labels of one corpus.
type probe struct {
	*tagger.Scanner
	devF1 float64
}

// checkEnough refuses text that is too little for a probe to learn from.
func checkEnough(c *data.Corpus, sentences []data.Sentence) error {
	const fewest = 10
	n := 0
	for _, s := range sentences {
		n += min(1, len(s.Spans))
	}
	if n < fewest {
		return fmt.Errorf("%s is too small: a model needs at least %d sentences with entities to learn from, and it has %d", c, fewest, n)
	}
	return nil
}

// sample returns, in their order, sentences of about as many tokens as a probe reads in an epoch.
func (o Options) sample(sentences []data.Sentence) (kept []data.Sentence) {
	order, n, tokens := o.shuffled(len(sentences)), 0, 0
	for ; n < len(order) && tokens < probeText; n++ {
		tokens += len(sentences[order[n]].Tokens)
	}
	for _, i := range slices.Sorted(slices.Values(order[:n])) {
		kept = append(kept, sentences[i])
	}
	return kept
}

func (o Options) shuffled(n int) []int { return rand.New(rand.NewPCG(uint64(o.Seed), 0)).Perm(n) }

// probe trains on a sample of sentences of the named corpus. The model knows each
// label only by its place among the labels, so their spelling changes no weight.
func (o Options) probe(ctx context.Context, name string, labels []string, sentences []data.Sentence) (*probe, error) {
	text := o.sample(sentences)
	blind, numbers := &data.Corpus{Name: name, Selected: data.Train}, map[string]string{}
	for i, label := range labels {
		numbers[label] = fmt.Sprintf("%06d", i) // so that they sort as they are listed
		blind.Scheme.Labels = append(blind.Scheme.Labels, numbers[label])
	}
	for i := range text {
		text[i].Spans, text[i].Nested, text[i].Discontinuous = slices.Clone(text[i].Spans), nil, nil
		for j, span := range text[i].Spans {
			text[i].Spans[j].Label = numbers[span.Label]
		}
		text[i].Partial = slices.Clone(text[i].Partial)
		for j := range text[i].Partial { // a probe has no hierarchy in which to find the tag of a label such as ?Name
			text[i].Partial[j].Label = data.Unknown
		}
	}
	blind.Documents = loose(text)
	if len(text) < fewSentences {
		// A tenth of so little is too much to spare, so the text is its own dev split.
		blind.Selected = ""
		for _, d := range loose(text) {
			d.Split = data.Dev
			blind.Documents = append(blind.Documents, d)
		}
	}
	m, err := o.Train(ctx, blind)
	if err != nil {
		return nil, err
	}
	tagSet, err := m.TagSetOf(blind)
	if err != nil {
		return nil, err
	}
	d := m.Decoder(tagSet)
	copy(d.Labels[1:], labels)
	return &probe{m.Scanner(d, o.Threads), m.Info.Curve[m.Info.BestEpoch-1].DevF1}, nil
}

// mentionStates visits each gold mention with the frozen encoder's state for it: the mean of its words', each normalised.
func (o Options) mentionStates(ctx context.Context, text overlap.Text, visit func(label int, state []float64)) error {
	passages := make([][]string, len(text.Sentences))
	for i, s := range text.Sentences {
		for t := range s.Tokens {
			passages[i] = append(passages[i], s.Word(t))
		}
	}
	request := pretrained.Request{Precision: o.Precision.For(o.Encoder.Reference()).Resolve(), Threads: o.Threads}
	cached, err := o.Encoder.Cache(ctx, passages, request)
	if err != nil {
		return err
	}
	defer cached.Close()
	width := o.Encoder.Reference().Width
	word, ones, zeros := make([]float32, width), slices.Repeat([]float32{1}, width), make([]float32, width)
	for i, mentions := range text.Gold {
		if len(mentions) == 0 {
			continue
		}
		halves := make([]uint16, len(passages[i])*width)
		if err := cached.Get(i, halves); err != nil {
			return err
		}
		for _, m := range mentions {
			state, normalised := make([]float64, width), make([]float32, width)
			for t := m.Start; t < m.End; t++ {
				simd.FromHalf(word, halves[t*width:])
				simd.LayerNorm(normalised, word, ones, zeros, 1e-5)
				for j, x := range normalised {
					state[j] += float64(x) / float64(m.End-m.Start)
				}
			}
			visit(m.Label, state)
		}
	}
	return nil
}

func (o Options) starting(probe, probes int) {
	if o.Starting != nil {
		o.Starting(probe, probes)
	}
}

// labelsByUse returns the sentences' labels in order of first use.
func labelsByUse(sentences []data.Sentence) (labels []string) {
	for _, s := range sentences {
		for _, span := range s.Spans {
			if !slices.Contains(labels, span.Label) {
				labels = append(labels, span.Label)
			}
		}
	}
	return labels
}

// loose makes a document of each sentence.
func loose(sentences []data.Sentence) []data.Document {
	documents := make([]data.Document, len(sentences))
	for i, s := range sentences {
		s.Offset = 0
		documents[i] = data.Document{Text: s.Text, Sentences: []data.Sentence{s}, Loose: true}
	}
	return documents
}
