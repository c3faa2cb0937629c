package nerlib

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/dataset"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/view"
)

// N-best lists are capped, since their time grows with both of these.
const maxNBest, maxNBestTokens = 50, 500

// A Tagging is a text with the entities that a model finds in it.
type Tagging struct {
	About
	Text     string    `json:"text"`
	Entities []Entity  `json:"entities"`
	Readings []Reading `json:"readings,omitempty"` // see Options.NBest
}

// An Entity is a predicted entity.
type Entity struct {
	data.Entity
	// Probability is the mass of the paths in which exactly this span has this label.
	// For MaxEnt it is the product of the local probabilities of that, along the greedy path.
	Probability float64 `json:"probability"`
	// Above lists the tags above the label in the hierarchy, lowest first.
	Above []string `json:"above,omitempty"`
}

// A Reading is one label sequence for one sentence. The first of a sentence is the
// decoded one, and the runners-up follow by probability. Many paths may give
// the same labels, so a runner-up can be likelier than the first.
type Reading struct {
	Sentence    int           `json:"sentence"`
	Head        string        `json:"head,omitempty"` // for Indep and MTL, which have a list for each
	Text        string        `json:"text"`           // of the sentence, which the entities' offsets count from
	Entities    []data.Entity `json:"entities"`
	Probability float64       `json:"probability"`
}

// Tag finds the entities in a text of any length.
func (m *Model) Tag(ctx context.Context, text string, opts Options) (*Tagging, error) {
	v, err := m.view("tagging", tagging(message.BackOff, message.Exact, message.Calibrated, message.Pins, message.NBest), opts, nil)
	switch {
	case err != nil:
		return nil, err
	case opts.NBest < 0:
		return nil, errors.New("the number of label sequences cannot be negative")
	case opts.NBest > 0 && m.core.Info.Kind == MaxEnt:
		return nil, errors.New("MaxEnt labels one token at a time, and has no lattice of label sequences to rank; " +
			"marginals shows its runners-up at each token")
	}
	doc := m.core.Info.Cutting.Tokenize(text)
	pinned, err := v.Pinned(&doc, opts.Pins)
	if err != nil {
		return nil, err
	}

	result, tokens, probabilities := &Tagging{Text: text}, 0, []float64(nil)
	weigh := func(r *lattice.Prediction) { r.Weigh(v.Weigher) }
	err = v.ScannerGiven(pinned).Scan(ctx, []data.Document{doc}, weigh, func(r *lattice.Prediction) {
		r.Sentence.Spans, probabilities = v.Named(r.Spans), append(probabilities, r.Probabilities...)
		tokens += len(r.Sentence.Tokens)
		if opts.NBest > 0 && tokens <= maxNBestTokens {
			result.Readings = append(result.Readings, nBest(r.By(v.Weigher), min(opts.NBest, maxNBest))...)
		}
	})
	if err != nil {
		return nil, err
	}

	var capped view.Warnings
	if opts.NBest > maxNBest {
		capped = capped.And("label sequences are capped at %d a sentence", maxNBest)
	}
	if opts.NBest > 0 && tokens > maxNBestTokens {
		capped = capped.And("label sequences are listed only for the sentences within the first %d tokens", maxNBestTokens)
	}
	result.About, result.Entities = about(v, capped...), entities(v, &doc, probabilities)
	return result, nil
}

// entities returns the spans of a document, given the probability of each.
func entities(v *view.View, doc *data.Document, probabilities []float64) []Entity {
	entities, above := []Entity{}, map[string][]string{}
	for _, label := range v.Names()[1:] {
		above[label] = slices.DeleteFunc(v.Hierarchy.Above(v.Wanted.Tag(label)), func(tag string) bool { return tag == label })
	}
	for i, e := range doc.Entities() {
		entities = append(entities, Entity{e, probabilities[i], above[e.Label]})
	}
	return entities
}

func nBest(r *lattice.Prediction, n int) (all []Reading) {
	for k, head := range r.PerHead {
		var list []Reading
		decoded := r.Heads[k].Spans
		others := r.Distribution(k).NBest(head.Reader, n)
		others = slices.DeleteFunc(others, func(spans []crf.Span) bool { return slices.Equal(spans, decoded) })
		for _, spans := range append([][]crf.Span{decoded}, others[:min(len(others), n-1)]...) {
			next := Reading{Sentence: r.Number, Text: r.Sentence.Text, Entities: dataset.Entities(r.Sentence, r.Named(spans)...),
				Probability: math.Exp(r.Distribution(k).LogReadingProbability(head.Reader, spans))}
			if len(r.Heads) > 1 {
				next.Head = head.Name
			}
			list = append(list, next)
		}
		slices.SortStableFunc(list[1:], func(a, b Reading) int { return cmp.Compare(b.Probability, a.Probability) })
		all = append(all, list...)
	}
	return all
}

// Predict returns all the documents of a corpus, with the model's entities in place of their own.
// It splits raw text into sentences and tokens as [Model.Tag] does, and answers in the same tag-set by default.
// A workspace's encoder caches the states of the text, as it does in [Model.Evaluate].
func (m *Model) Predict(ctx context.Context, c *data.Corpus, opts Options) ([]data.Document, error) {
	v, err := m.view("tagging a corpus", append(tagging(), opts.backingOff()...), opts, nil)
	if err != nil {
		return nil, err
	}
	documents := make([]data.Document, len(c.Documents))
	for i, d := range c.Documents {
		documents[i] = v.Tokenize(d)
	}
	s := v.Scanner()
	s.Keep = true
	if err := s.Scan(ctx, documents, nil, func(r *lattice.Prediction) { r.Sentence.Spans = v.Named(r.Spans) }); err != nil {
		return nil, err
	}
	return documents, nil
}
