package nerlib

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/dataset"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/spares"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
	"github.com/tagloom/tagloom/nerlib/internal/view"
)

// N-best lists are capped, since their time grows with both of these.
const maxNBest, maxNBestTokens = 50, 500

// A Tagging is a text with the entities that a model finds in it.
type Tagging struct {
	About
	Text     string    `json:"text"`
	Entities []Entity  `json:"entities"`           // by their starts; one comes before those inside it
	Readings []Reading `json:"readings,omitempty"` // see Options.NBest
}

// An Entity is a predicted entity.
type Entity struct {
	data.Entity
	// Probability is the mass of the paths in which exactly this span has this label, at whatever depth.
	// For MaxEnt it is the product of the local probabilities of that, along the greedy path.
	Probability float64 `json:"probability"`
	// Above lists the tags above the label in the hierarchy, lowest first.
	Above []string `json:"above,omitempty"`
}

// A Reading is one label sequence for one sentence's outermost entities. The first of a sentence is the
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
	t, err := m.NewTagger(opts)
	if err != nil {
		return nil, err
	}
	results, err := t.Tag(ctx, text)
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

// A Tagger is [Model.Tag] for many texts with the same options. It checks those once, and tags the texts of a call in
// one batch, which is several times as quick for short ones. It is safe to use from several goroutines.
type Tagger struct {
	About
	Labels []string // those of its tag-set that it can predict

	view  *view.View
	opts  Options
	above tagsAbove
	scans spares.List[tagger.Scan]
}

// NewTagger returns a tagger with the options of [Model.Tag].
func (m *Model) NewTagger(opts Options) (*Tagger, error) {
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
	unpredicted := v.Unpredicted()
	labels := slices.DeleteFunc(v.Wanted.Labels(), func(label string) bool { return slices.Contains(unpredicted, label) })
	return &Tagger{About: about(v), Labels: labels, view: v, opts: opts, above: tagsAboveIn(v)}, nil
}

// Tag returns a result for each text. No bit of a result depends on the other texts.
func (t *Tagger) Tag(ctx context.Context, texts ...string) ([]*Tagging, error) {
	v, documents, pinned := t.view, make([]data.Document, len(texts)), view.Known{}
	for i, text := range texts {
		documents[i] = v.Model.Info.Cutting.Tokenize(text)
		known, err := v.Pinned(&documents[i], t.opts.Pins)
		if err != nil {
			return nil, err
		}
		maps.Copy(pinned, known)
	}
	scan, reused := t.scans.Take()
	if !reused {
		scan = v.ScannerGiven(pinned).Scans()
	}
	weigh := func(r *lattice.Prediction) { r.WeighQuickly(v.Weigher) }
	if t.opts.NBest > 0 {
		weigh = func(r *lattice.Prediction) { r.Weigh(v.Weigher) }
	}
	found, at := make([]findings, len(texts)), 0
	err := scan(ctx, documents, weigh, func(r *lattice.Prediction) {
		for found[at].sentences == len(documents[at].Sentences) {
			at++
		}
		t.add(&found[at], r)
	})
	if err != nil {
		return nil, err
	}
	if len(t.opts.Pins) == 0 { // or the scan holds the evidence of these texts
		t.scans.Keep(scan, texts)
	}
	results := make([]*Tagging, len(texts))
	for i, f := range found {
		results[i] = &Tagging{about(v, t.caps(f.tokens)...), texts[i], t.above.entities(&documents[i], f.probabilities), f.readings}
	}
	return results, nil
}

// findings are what the sentences of one text have given so far.
type findings struct {
	sentences, tokens int
	probabilities     []float64
	readings          []Reading
}

// add gives the next sentence of a text its entities.
func (t *Tagger) add(f *findings, r *lattice.Prediction) {
	r.Label()
	f.probabilities = append(f.probabilities, r.Probabilities...)
	r.Number, f.sentences, f.tokens = f.sentences, f.sentences+1, f.tokens+len(r.Sentence.Tokens)
	if t.opts.NBest > 0 && f.tokens <= maxNBestTokens {
		f.readings = append(f.readings, nBest(r.By(t.view.Weigher), min(t.opts.NBest, maxNBest))...)
	}
}

// caps warns of the label sequences that are left out for a text with so many tokens.
func (t *Tagger) caps(tokens int) (w view.Warnings) {
	if t.opts.NBest > maxNBest {
		w = w.And("label sequences are capped at %d a sentence", maxNBest)
	}
	if t.opts.NBest > 0 && tokens > maxNBestTokens {
		w = w.And("label sequences are listed only for the sentences within the first %d tokens", maxNBestTokens)
	}
	return w
}

// tagsAbove has [Entity.Above] by label.
type tagsAbove map[string][]string

func tagsAboveIn(v *view.View) tagsAbove {
	above := tagsAbove{}
	for _, label := range v.Names()[1:] {
		above[label] = slices.DeleteFunc(v.Hierarchy.Above(v.Wanted.Tag(label)), func(tag string) bool { return tag == label })
	}
	return above
}

// entities returns the spans of a document, given the probability of each.
func (above tagsAbove) entities(doc *data.Document, probabilities []float64) []Entity {
	entities := make([]Entity, 0, len(probabilities))
	for i, e := range doc.Entities() {
		entities = append(entities, Entity{e, probabilities[i], slices.Clone(above[e.Label])})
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

// Guess predicts the [data.Sentence.Mentions] of one sentence, on the tokens that it already has, given what an annotator
// has said of some of them. The known spans must not overlap, and their labels may be partial, or O. An annotator may use tags
// that the model has not learnt, so a span with such a tag is left out, where [Model.Tag] would refuse it as a pin.
func (m *Model) Guess(ctx context.Context, s data.Sentence, known []data.Span, opts Options) ([]data.Span, error) {
	v, err := m.view("guessing a sentence's labels", tagging(), opts, nil)
	if err != nil {
		return nil, err
	}
	return v.Guess(ctx, s, known)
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
	if err := s.Scan(ctx, documents, nil, (*lattice.Prediction).Label); err != nil {
		return nil, err
	}
	return documents, nil
}
