// Package tagger is the interface between the kinds of model and the questions that are
// asked of them: given sentences, a Scanner gives their predictions, whatever the kind of model.
package tagger

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/simd"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/nn"
	"github.com/tagloom/tagloom/nerlib/internal/transformer"
)

// A Tagger gives the scores of a model's CRFs.
type Tagger interface {
	Transitions() []*crf.Transitions // by head, and then by the depth of any inner CRFs
	NewScorer(*Scanner) Scorer
}

// A Scorer fills in the emissions of one chunk after another.
type Scorer func(context.Context, *Chunk) error

// ChunkTokens is how much text is tagged at once. It bounds the memory of tagging.
const ChunkTokens = 1 << 15

// A Chunk is some sentences on their way through a tagger.
type Chunk struct {
	*Scanner
	Passages    []Passage
	Predictions []lattice.Prediction // by sentence; a tagger with a search of its own sets their paths
	Emissions   [][][]float64        // [CRF][token][form], in the order of the transitions; the predictions have parts of them

	tokens int
	cells  []float64
}

// A Scanner reads text with a tagger, in the tag-set of a decoder.
type Scanner struct {
	*lattice.Decoder
	Tagger    Tagger
	Model     string // its name, for errors
	InContext bool   // see Passages
	Threads   int
	Wide      bool                  // a pretrained encoder gives each token a long row, so chunks that are not kept are shorter
	Precision transformer.Precision // of a pretrained encoder
	Keep      bool                  // such an encoder may cache its states: the text is a corpus's, not a user's own
	// Begin, if set, is shown the documents of each scan before any is read.
	Begin func([]data.Document)
	// Evidence, if set, says what is known of a sentence, by head, or returns nil. Any thread may call it.
	Evidence func(*lattice.Prediction) []lattice.Evidence
	Contrast bool // a prediction that has evidence is also decoded without it

	Suspicious bool // each prediction will be asked for its suspicions, which can make decoding quicker
}

// Scan calls visit with the prediction of each sentence, in order. prepare, if given, is
// called for each first, on any thread. Neither may keep the emissions or distributions.
func (s *Scanner) Scan(ctx context.Context, documents []data.Document, prepare, visit func(*lattice.Prediction)) error {
	return s.Scans()(ctx, documents, prepare, visit)
}

// A Scan is a [Scanner.Scan].
type Scan func(ctx context.Context, documents []data.Document, prepare, visit func(*lattice.Prediction)) error

// Scans returns a Scan that keeps its buffers from one call to the next.
func (s *Scanner) Scans() Scan {
	narrow := *s
	narrow.Decoder = s.Narrow()
	c, score := &Chunk{Scanner: &narrow, Emissions: make([][][]float64, len(s.PerHead)+len(s.PerHead[0].Inner))}, s.Tagger.NewScorer(s)
	return func(ctx context.Context, documents []data.Document, prepare, visit func(*lattice.Prediction)) error {
		return s.scan(ctx, c, score, documents, prepare, visit)
	}
}

func (s *Scanner) scan(ctx context.Context, c *Chunk, score Scorer, texts []data.Document, prepare, visit func(*lattice.Prediction)) error {
	if s.Begin != nil {
		s.Begin(texts)
	}
	first, enough := 0, ChunkTokens
	if s.Wide && !s.Keep {
		enough /= 8
	}
	c.Passages, c.tokens = c.Passages[:0], 0
	flush := func() error {
		c.lay(first)
		if err := errors.Join(ctx.Err(), score(ctx, c)); err != nil {
			return err
		}
		if err := c.Each(func(r *lattice.Prediction) error { return s.decode(r, prepare) }); err != nil {
			return err
		}
		for i := range c.Predictions {
			visit(&c.Predictions[i])
		}
		first += len(c.Predictions)
		c.Passages, c.tokens = c.Passages[:0], 0
		return nil
	}
	for passage := range Passages(texts, s.InContext) {
		c.Passages = append(c.Passages, passage)
		for _, sentence := range passage {
			c.tokens += len(sentence.Tokens)
		}
		if c.tokens < enough {
			continue
		}
		if err := flush(); err != nil {
			return err
		}
	}
	return flush()
}

// ErrAtOdds means that the evidence leaves a sentence no path.
var ErrAtOdds = errors.New("no label sequence agrees with the labels")

func (s *Scanner) decode(r *lattice.Prediction, prepare func(*lattice.Prediction)) error {
	r.Widen(s.Decoder)
	var evidence []lattice.Evidence
	if s.Evidence != nil {
		evidence = s.Evidence(r)
	}
	if s.Contrast && evidence != nil {
		plain := *r
		plain.Heads, r.WithoutEvidence = slices.Clone(r.Heads), &plain
		if plain.Decode() != nil {
			return errNotFinite
		}
	}
	failure := errNotFinite
	for k, known := range evidence {
		known.AddTo(r.Heads[k].Emissions)
		for _, inner := range r.Heads[k].Inner {
			known.Bans().AddTo(inner)
		}
		r.Heads[k].Path, failure = nil, ErrAtOdds
	}
	if s.Suspicious {
		r.Suspect()
	}
	if r.Decode() != nil {
		return failure
	}
	if prepare != nil {
		prepare(r)
	}
	return nil
}

var errNotFinite = errors.New("the model's scores are not finite numbers")

// lay makes room for the emissions, and a prediction of each sentence. They count from first.
func (c *Chunk) lay(first int) {
	crfs, forms := slices.Concat(c.PerHead, slices.Repeat(c.PerHead[:1], len(c.PerHead[0].Inner))), 0
	for _, v := range crfs {
		forms += v.Forms()
	}
	c.cells = slices.Grow(c.cells[:0], forms*c.tokens)[:forms*c.tokens]
	free := c.cells
	for k, v := range crfs {
		c.Emissions[k] = slices.AppendSeq(c.Emissions[k][:0], slices.Chunk(free[:v.Forms()*c.tokens], v.Forms()))
		free = free[v.Forms()*c.tokens:]
	}
	sentences, at := slices.Concat(c.Passages...), 0
	c.Predictions = make([]lattice.Prediction, len(sentences))
	for i, s := range sentences {
		heads := make([]lattice.HeadPrediction, len(c.PerHead))
		for k := range heads {
			heads[k].Emissions = c.Emissions[k][at : at+len(s.Tokens)]
		}
		for _, inner := range c.Emissions[len(heads):] {
			heads[0].Inner = append(heads[0].Inner, inner[at:at+len(s.Tokens)])
		}
		c.Predictions[i] = lattice.Prediction{Decoder: c.Decoder, Number: first + i, Sentence: s, Heads: heads}
		at += len(s.Tokens)
	}
}

// Each calls do for each prediction, on any thread.
func (c *Chunk) Each(do func(*lattice.Prediction) error) error {
	return nn.ShareRanges(c.Threads, len(c.Predictions), 16, func(from, to, _ int) (err error) {
		for i := from; i < to && err == nil; i++ {
			err = do(&c.Predictions[i])
		}
		return err
	})
}

// CheckThreads returns an error unless the kernels can run on so many threads.
func CheckThreads(threads int) error {
	const most = 1024
	if threads < 1 || threads > most {
		return fmt.Errorf("threads must be from 1 to %d", most)
	}
	return simd.Err()
}
