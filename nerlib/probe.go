package nerlib

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/overlap"
	"github.com/tagloom/tagloom/nerlib/internal/plan"
	"github.com/tagloom/tagloom/nerlib/internal/pretrained"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
)

// probeText is the most tokens that a probe reads in an epoch. A larger corpus is sampled.
const probeText = 120_000

// fewSentences is the size below which a corpus is small.
const fewSentences = 320

// weakProbe is the F1 below which a probe's word is worth a warning.
const weakProbe = 0.4

// ScoutOptions say how to train probes: the quick models, each of one corpus,
// that [Suggest] and [FindSuspects] read labels with. The zero value works.
type ScoutOptions struct {
	// Config has other defaults here: Rate 0.008, Dropout 0.3, Hidden 50, Batch 16
	// or less in a small corpus, and as many Epochs, up to 30, as make 600,000 tokens.
	// Of its other fields, only Vectors, Encoder, Tune, Precision, Patience, Seed, Threads and Progress are used.
	Config
	// Starting is called before each probe, counting from 0.
	Starting func(probe, probes int)
	// Train stands in for [Train]. A workspace sets it, to remember the probes.
	Train func(context.Context, Config, ...*data.Corpus) (*Model, error)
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

// draw returns, in their order, sentences of about as many tokens as a probe reads in an epoch.
func (o ScoutOptions) draw(sentences []data.Sentence) (kept []data.Sentence) {
	order, n, tokens := o.deal(len(sentences)), 0, 0
	for ; n < len(order) && tokens < probeText; n++ {
		tokens += len(sentences[order[n]].Tokens)
	}
	for _, i := range slices.Sorted(slices.Values(order[:n])) {
		kept = append(kept, sentences[i])
	}
	return kept
}

func (o ScoutOptions) deal(n int) []int { return rand.New(rand.NewPCG(uint64(o.Seed), 0)).Perm(n) }

func (o ScoutOptions) config() Config {
	return Config{
		Kind: Hier, Vectors: o.Vectors, Encoder: o.Encoder, Tune: o.Tune, Precision: o.Precision, Epochs: o.Epochs, Patience: o.Patience,
		Rate: o.Rate, Batch: o.Batch, Dropout: o.Dropout, Hidden: o.Hidden, Seed: o.Seed, Threads: o.Threads, Progress: o.Progress,
		role: plan.Probe, firstCutting: true, // a probe reads the tokens that it is given
	}
}

// probe trains on a sample of sentences of the named corpus. The model knows each
// label only by its place among the labels, so their spelling changes no weight.
func (o ScoutOptions) probe(ctx context.Context, name string, labels []string, sentences []data.Sentence) (*probe, error) {
	text := o.draw(sentences)
	blind, numbers := &data.Corpus{Name: name, Selected: data.Train}, map[string]string{}
	for i, label := range labels {
		numbers[label] = fmt.Sprintf("%06d", i) // so that they sort as they are listed
		blind.Scheme.Labels = append(blind.Scheme.Labels, numbers[label])
	}
	for i := range text {
		text[i].Spans = slices.Clone(text[i].Spans)
		for j, span := range text[i].Spans {
			text[i].Spans[j].Label = numbers[span.Label]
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
	train := o.Train
	if train == nil {
		train = Train
	}
	m, err := train(ctx, o.config(), blind)
	if err != nil {
		return nil, err
	}
	q, err := m.ask(Options{Like: blind, Threads: o.Threads}, nil)
	if err != nil {
		return nil, err
	}
	copy(q.Labels[1:], labels)
	q.Keep = true
	return &probe{q.Scanner, m.info.Curve[m.info.BestEpoch-1].DevF1}, nil
}

// mentionStates visits each gold mention with the frozen encoder's state for it: the mean of its words', each normalised.
func (o ScoutOptions) mentionStates(ctx context.Context, text overlap.Text, visit func(label int, state []float64)) error {
	passages := make([][]string, len(text.Sentences))
	for i, s := range text.Sentences {
		for t := range s.Tokens {
			passages[i] = append(passages[i], s.Word(t))
		}
	}
	request := pretrained.Request{Precision: o.Precision.resolve(), Threads: cmp.Or(o.Threads, runtime.GOMAXPROCS(0))}
	cached, err := o.Encoder.model().Cache(ctx, passages, request)
	if err != nil {
		return err
	}
	defer cached.Close()
	width := o.Encoder.Info().Width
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

func (o ScoutOptions) starting(probe, probes int) {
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
