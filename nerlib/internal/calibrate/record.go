// Package calibrate is what a model keeps of its dev data: enough for a temperature
// and for a threshold in any tag-set, and no text.
package calibrate

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/nlpodyssey/safetensors"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/internal/archive"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
	"github.com/tagloom/tagloom/nerlib/internal/train"
)

// bytesPerToken bounds what is kept of the dev tokens, in a model with many states.
const bytesPerToken = 8

// A Record is what is kept.
type Record struct {
	Temperature float64  `json:"temperature"` // 0 if the data could not show one
	Corpora     []Corpus `json:"corpora"`
}

// A Corpus holds the model's marginals at a corpus's gold entity tokens. They
// are by state, and so can be summed to any tag-set.
type Corpus struct {
	Name   string          `json:"name"`
	Labels []lattice.State `json:"labels"`
	Seen   bool            `json:"seen,omitempty"` // the model trained on most of this text

	// rows, [token][1+state], are 16-bit numbers: the index of the gold label, and
	// then the level of each state of each head.
	rows []byte
}

// A level is a probability p as -1024 ln p, rounded so that p is never overstated.
func levelOf(p float64) uint16 { return uint16(min(math.Ceil(-1024*math.Log(p)), math.MaxUint16)) }

func probabilityOf(level uint16) float64 {
	if level == math.MaxUint16 {
		return 0
	}
	return math.Exp(-float64(level) / 1024)
}

func rowBytes(heads []*lattice.Head) int {
	columns := 1
	for _, h := range heads {
		columns += len(h.States)
	}
	return 2 * columns
}

// A Dev is a dev corpus, with a scanner that reads in its tag-set.
type Dev struct {
	Name    string
	Gold    *data.Corpus
	Scanner *tagger.Scanner
}

// New tags about so many tokens of the corpora together, once. seen says whether the model trained on a text.
func New(ctx context.Context, corpora []Dev, tokens int, seen func(*data.Corpus) bool) (*Record, error) {
	record, fit := &Record{}, &temperatureFit{}
	tokens /= len(corpora)
	for _, c := range corpora {
		s := c.Scanner
		fair, marked := draw(slices.Collect(tagger.Passages(c.Gold.Documents, s.InContext)), tokens)
		sample := &data.Corpus{Documents: slices.Concat(fair, marked)}
		kept := Corpus{Name: c.Name, Seen: seen(sample)}
		for _, label := range s.Labels[1:] {
			kept.Labels = append(kept.Labels, lattice.State{Name: label, Fine: s.Wanted.Fine(label)})
		}
		trials := fit.trials(s.Decoder, (&data.Corpus{Documents: fair}).Stats().Sentences)
		err := s.Scan(ctx, sample.Documents, func(r *lattice.Prediction) {
			if len(r.Sentence.Spans) > 0 {
				r.FindMarginals()
			}
			trials.try(r)
		}, func(r *lattice.Prediction) {
			trials.count(r)
			if len(kept.rows) < bytesPerToken*tokens {
				kept.add(r)
			}
		})
		if err != nil {
			return nil, err
		}
		record.Corpora = append(record.Corpora, kept)
	}
	record.Temperature = fit.best()
	return record, nil
}

// draw returns passages in a random order, always the same, until they have so many
// tokens. The first third is a fair sample, for the temperature. The rest is
// for thresholds, which need only the passages that have entities.
func draw(all []tagger.Passage, tokens int) (fair, marked []data.Document) {
	train.Shuffle(rand.New(rand.NewPCG(0, 0)), all)
	drawn := 0
	for _, passage := range all {
		switch {
		case drawn < tokens/3:
			fair = append(fair, passage.Document())
		case drawn < tokens && slices.ContainsFunc(passage, func(s *data.Sentence) bool { return len(s.Spans) > 0 }):
			marked = append(marked, passage.Document())
		default:
			continue
		}
		for _, s := range passage {
			drawn += len(s.Tokens)
		}
	}
	return fair, marked
}

func (c *Corpus) add(r *lattice.Prediction) {
	for _, span := range r.Sentence.Spans {
		label := slices.Index(r.Labels[1:], span.Label)
		for t := span.Start; t < span.End && label >= 0; t++ {
			c.rows = binary.LittleEndian.AppendUint16(c.rows, uint16(label))
			for k := range r.Heads {
				for _, p := range r.OwnMarginals(k)[t] {
					c.rows = binary.LittleEndian.AppendUint16(c.rows, levelOf(p))
				}
			}
		}
	}
}

// Suspicions returns the probability of being in an entity at each token that is
// one in the decoder's tag-set, sentence after sentence. Among several heads it is the highest.
func (c *Corpus) Suspicions(d *lattice.Decoder) (all []float64) {
	entity := make([]bool, len(c.Labels))
	for i, label := range c.Labels {
		entity[i] = d.LabelOf(label.Fine) != d.Labels[0]
	}
	rest := c.rows
	next := func() (n uint16) {
		n, rest = binary.LittleEndian.Uint16(rest), rest[2:]
		return n
	}
	for len(rest) > 0 {
		label, highest := next(), 0.0
		for _, view := range d.PerHead {
			sum := 0.0
			for state := range view.States {
				level := next()
				if view.Reader.Labels[lattice.BeginOf(state)] != 0 {
					sum += probabilityOf(level)
				}
			}
			highest = max(highest, sum)
		}
		if entity[label] {
			all = append(all, highest)
		}
	}
	return all
}

func tensorName(corpus int) string { return fmt.Sprintf("dev%d.marginals", corpus) }

// Save puts the rows of a model with these heads into an archive. The rest of the record goes in its header.
func (r *Record) Save(a *archive.Archive, heads []*lattice.Head) {
	size := rowBytes(heads)
	for i, c := range r.Corpora {
		a.Put(tensorName(i), safetensors.U16, c.rows, uint64(len(c.rows)/size), uint64(size/2))
	}
}

// Load undoes Save.
func (r *Record) Load(a *archive.Archive, heads []*lattice.Head) {
	size := rowBytes(heads)
	sound := r.Temperature == 0 || r.Temperature >= temperatures[0] && r.Temperature <= temperatures[len(temperatures)-1]
	for i := range r.Corpora {
		c := &r.Corpora[i]
		c.rows = slices.Clone(a.Bytes(tensorName(i)))
		for row := range slices.Chunk(c.rows, size) {
			sound = sound && len(row) == size && int(binary.LittleEndian.Uint16(row)) < len(c.Labels)
		}
	}
	if !sound {
		a.Fail(archive.ErrDamaged)
	}
}
