package nerlib

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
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

// A Reading is one way to tag one sentence. The first of a sentence is the
// decoded one, and the runners-up follow by probability. Many paths may read
// the same, so a runner-up can be likelier than the first.
type Reading struct {
	Sentence    int           `json:"sentence"`
	Head        string        `json:"head,omitempty"` // for Indep and MTL, which have a list for each
	Text        string        `json:"text"`           // of the sentence, which the entities' offsets count from
	Entities    []data.Entity `json:"entities"`
	Probability float64       `json:"probability"`
}

// Tag finds the entities in a text of any length.
func (m *Model) Tag(ctx context.Context, text string, opts Options) (*Tagging, error) {
	q, err := m.ask(opts, nil)
	if err := cmp.Or(err, require(opts.NBest >= 0, "the number of readings cannot be negative")); err != nil {
		return nil, err
	}
	if err := m.refusal(onReadings); err != nil && opts.NBest > 0 {
		return nil, err
	}
	if opts.NBest > maxNBest {
		q.warn("readings are capped at %d a sentence", maxNBest)
	}
	weigher, err := q.weigher(opts)
	if err != nil {
		return nil, err
	}
	doc, result, tokens := m.info.Cutting.Tokenize(text), &Tagging{Text: text}, 0
	if err := q.pin(&doc, opts.Pins); err != nil {
		return nil, err
	}
	var probabilities []float64
	err = q.Scan(ctx, []data.Document{doc}, func(r *lattice.Reading) { r.Weigh(weigher) }, func(r *lattice.Reading) {
		r.Sentence.Spans, probabilities = q.Named(r.Spans), append(probabilities, r.Probabilities...)
		tokens += len(r.Sentence.Tokens)
		if opts.NBest > 0 && tokens <= maxNBestTokens {
			result.Readings = append(result.Readings, nBest(r.By(weigher), min(opts.NBest, maxNBest))...)
		}
	})
	if err != nil {
		return nil, err
	}
	if opts.NBest > 0 && tokens > maxNBestTokens {
		q.warn("readings are capped: they are listed only for the sentences within the first %d tokens", maxNBestTokens)
	}
	result.About, result.Entities = q.about(), q.entities(&doc, probabilities)
	return result, nil
}

// entities returns the spans of a document, given the probability of each.
func (q *question) entities(doc *data.Document, probabilities []float64) []Entity {
	entities, above := []Entity{}, map[string][]string{}
	for _, label := range q.Names()[1:] {
		above[label] = slices.DeleteFunc(q.model.hierarchy.Above(q.Wanted.Tag(label)), func(tag string) bool { return tag == label })
	}
	for i, e := range doc.Entities() {
		entities = append(entities, Entity{e, probabilities[i], above[e.Label]})
	}
	return entities
}

func nBest(r *lattice.Reading, n int) (all []Reading) {
	for k, view := range r.Views {
		var list []Reading
		decoded := r.Heads[k].Spans
		others := r.Distribution(k).NBest(view.Reader, n)
		others = slices.DeleteFunc(others, func(spans []crf.Span) bool { return slices.Equal(spans, decoded) })
		for _, spans := range append([][]crf.Span{decoded}, others[:min(len(others), n-1)]...) {
			next := Reading{Sentence: r.Number, Text: r.Sentence.Text, Entities: r.Sentence.Entities(r.Named(spans)...),
				Probability: math.Exp(r.Distribution(k).LogReadingProbability(view.Reader, spans))}
			if len(r.Heads) > 1 {
				next.Head = view.Name
			}
			list = append(list, next)
		}
		slices.SortStableFunc(list[1:], func(a, b Reading) int { return cmp.Compare(b.Probability, a.Probability) })
		all = append(all, list...)
	}
	return all
}

// A Prediction is documents with a model's spans in place of their own.
type Prediction struct {
	About
	Documents []data.Document
}

// Predict tags documents. It cuts a raw one as [Model.Tag] cuts its text; see [data.Cutting.Recut].
// If they are the very documents of [Options.Like], an encoder caches their states, as in [Model.Evaluate].
func (m *Model) Predict(ctx context.Context, documents []data.Document, opts Options) (*Prediction, error) {
	q, err := m.ask(opts, nil)
	if err != nil {
		return nil, err
	}
	if like := opts.Like; like != nil && len(documents) > 0 && len(documents) == len(like.Documents) {
		q.Keep = &documents[0] == &like.Documents[0]
	}
	own := make([]data.Document, len(documents))
	for i, d := range documents {
		own[i] = q.cut(d)
	}
	if _, err := q.mark(ctx, q.Scan, own, nil); err != nil {
		return nil, err
	}
	return &Prediction{q.about(), own}, nil
}

// cut returns a document as the model reads it, with sentences of its own.
func (q *question) cut(d data.Document) data.Document {
	return q.model.info.Cutting.Recut(withoutEntities(d))
}

// mark gives the documents, which must be the caller's own, the model's spans. If weigh is given, it returns their probabilities.
func (q *question) mark(
	ctx context.Context, scan tagger.Scan, documents []data.Document, weigh func(*lattice.Reading),
) ([][]float64, error) {
	probabilities, at, left := make([][]float64, len(documents)), -1, 0 // left: sentences of the document at
	err := scan(ctx, documents, weigh, func(r *lattice.Reading) {
		for left == 0 {
			at++
			left = len(documents[at].Sentences)
		}
		left--
		r.Sentence.Spans, probabilities[at] = q.Named(r.Spans), append(probabilities[at], r.Probabilities...)
	})
	return probabilities, err
}
