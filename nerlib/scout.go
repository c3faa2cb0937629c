package nerlib

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/tagloom/tagloom/data"
)

// A scout's training is bounded by the tokens that it reads, so that a large corpus costs no more than a small one.
const (
	scoutBudget = 600_000 // tokens, over all epochs
	scoutText   = 120_000 // tokens in an epoch; a larger corpus is sampled
	scoutEpochs = 30      // at most
)

// fewSentences is the size below which a corpus is small.
const fewSentences = 320

// weakScout is the F1 below which a scout's word is worth a warning.
const weakScout = 0.4

// ScoutOptions say how to train scouts: the quick models, each of one corpus,
// that [Suggest] and [FindSuspects] read labels with. The zero value works.
type ScoutOptions struct {
	// Config has other defaults here: Rate 0.008, Dropout 0.3, Hidden 50, Batch 16
	// or less in a small corpus, and as many Epochs, up to 30, as make 600,000 tokens.
	// Of its other fields, only Vectors, Patience, Seed, Threads and Progress are used.
	Config
	// Starting is called before each scout, counting from 0.
	Starting func(scout, scouts int)
	// Train stands in for [Train]. A workspace sets it, to remember the scouts.
	Train func(context.Context, Config, ...*data.Corpus) (*Model, error)
}

// A scout reads text in the labels of one corpus.
type scout struct {
	*decoder
	devF1 float64
}

// checkEnough refuses text that is too little for a scout to learn from.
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

// sample returns, in their order, sentences of about as many tokens as a scout reads in an epoch.
func (o ScoutOptions) sample(sentences []data.Sentence) (kept []data.Sentence, tokens int) {
	order, n := o.deal(len(sentences)), 0
	for ; n < len(order) && tokens < scoutText; n++ {
		tokens += len(sentences[order[n]].Tokens)
	}
	for _, i := range slices.Sorted(slices.Values(order[:n])) {
		kept = append(kept, sentences[i])
	}
	return kept, tokens
}

func (o ScoutOptions) deal(n int) []int { return rand.New(rand.NewPCG(uint64(o.Seed), 0)).Perm(n) }

func (o ScoutOptions) config(sentences, tokens int) Config {
	batch := min(16, max(4, 16*sentences/fewSentences)) // or a small corpus would have too few steps
	return Config{
		Vectors: o.Vectors, Epochs: cmp.Or(o.Epochs, min(scoutEpochs, max(1, (scoutBudget+tokens/2)/max(1, tokens)))), Patience: o.Patience,
		Rate: cmp.Or(o.Rate, 0.008), Batch: cmp.Or(o.Batch, batch), Dropout: cmp.Or(o.Dropout, 0.3), Hidden: cmp.Or(o.Hidden, 50),
		Seed: o.Seed, Threads: o.Threads, Progress: o.Progress,
	}
}

// scout trains on a sample of sentences of the named corpus. The model knows each
// label only by its place among the labels, so their spelling changes no weight.
func (o ScoutOptions) scout(ctx context.Context, name string, labels []string, sentences []data.Sentence) (*scout, error) {
	text, tokens := o.sample(sentences)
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
	if blind.Documents = loose(text); len(text) < fewSentences {
		// A tenth of so little would choose the epoch by chance, so the text is its own dev split.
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
	m, err := train(ctx, o.config(len(text), tokens), blind)
	if err != nil {
		return nil, err
	}
	q, err := m.ask(Options{Like: blind, Threads: o.Threads}, nil)
	if err != nil {
		return nil, err
	}
	copy(q.labels[1:], labels)
	return &scout{q.decoder, m.info.DevF1}, nil
}

func (o ScoutOptions) starting(scout, scouts int) {
	if o.Starting != nil {
		o.Starting(scout, scouts)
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
