package tagger

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// capitals is a tagger that takes each capitalised word for a PER. Its forms are O, B-PER and I-PER.
type capitals struct {
	chunks []int              // the number of sentences in each chunk that it has scored
	after  func(*Chunk) error // if set, is called on each scored chunk
}

func (*capitals) Transitions() []*crf.Transitions {
	return []*crf.Transitions{crf.NewTransitions(3, func(int, int) float64 { return 0 })}
}

func (tg *capitals) NewScorer(*Scanner) Scorer {
	return func(_ context.Context, c *Chunk) error {
		tg.chunks = append(tg.chunks, len(c.Predictions))
		rows := c.Emissions[0]
		for _, s := range slices.Concat(c.Passages...) {
			for _, word := range s.Words() {
				copy(rows[0], []float64{0, -1, -2})
				if unicode.IsUpper(rune(word[0])) {
					rows[0][1] = 1
				}
				rows = rows[1:]
			}
		}
		if tg.after != nil {
			return tg.after(c)
		}
		return nil
	}
}

func newScanner(t *testing.T, tg Tagger) *Scanner {
	t.Helper()
	h, err := hierarchy.New().Tag("PER").TagSet("people", "PER").Build()
	if err != nil {
		t.Fatal(err)
	}
	heads := lattice.Fine.Heads(h, []string{"people"}, h.TagSets())
	return &Scanner{Decoder: lattice.NewDecoder(lattice.Fine, heads, tg.Transitions(), h.TagSets()[0]), Tagger: tg, Threads: 2}
}

func text(sentence string) []data.Document {
	return []data.Document{data.FromWords(data.Words{Words: strings.Fields(sentence)})}
}

func TestSentencesAreVisitedInOrderAcrossChunks(t *testing.T) {
	const length, count = 64, 70 // Sentence i has its name at token i modulo the length.
	var sentences []data.Words
	for i := range count {
		words := slices.Repeat([]string{"word"}, length)
		words[i%length] = "Ann"
		sentences = append(sentences, data.Words{Words: words})
	}
	tg := &capitals{}
	s := newScanner(t, tg)
	s.Wide = true // A chunk then ends at 4096 tokens.
	scan := s.Scans()
	for range 2 { // The second scan reuses the buffers of the first.
		tg.chunks = nil
		visited, prepared := 0, make([]bool, count)
		prepare := func(r *lattice.Prediction) { prepared[r.Number] = len(r.Spans) > 0 }
		err := scan(t.Context(), []data.Document{data.FromWords(sentences...)}, prepare, func(r *lattice.Prediction) {
			equal(t, "number", r.Number, visited)
			equal(t, "prepared after decoding", prepared[visited], true)
			equal(t, "spans", r.Named(r.Spans), []data.Span{span(visited%length, visited%length+1, "PER")})
			visited++
		})
		equal(t, "error", err, nil)
		equal(t, "sentences visited", visited, count)
		equal(t, "chunks", tg.chunks, []int{64, 6})
	}
}

func TestEvidenceOverrulesTheTagger(t *testing.T) {
	s := newScanner(t, &capitals{})
	s.Contrast = true
	s.Evidence = func(*lattice.Prediction) []lattice.Evidence { return []lattice.Evidence{{{1, 0, 0}, {0, 1, 0}, nil}} }
	var aided, unaided []data.Span
	err := s.Scan(t.Context(), text("Ask bob Ann"), nil, func(r *lattice.Prediction) {
		aided, unaided = r.Named(r.Spans), r.Named(r.WithoutEvidence.Spans)
		equal(t, "the path without the evidence", r.WithoutEvidence.Heads[0].Path, []int{1, 0, 1})
	})
	equal(t, "error", err, nil)
	equal(t, "with the evidence", aided, []data.Span{span(1, 2, "PER"), span(2, 3, "PER")})
	equal(t, "without it", unaided, []data.Span{span(0, 1, "PER"), span(2, 3, "PER")})
}

func TestAFailedScanSaysWhyAndVisitsNothing(t *testing.T) {
	fails := func(ctx context.Context, s *Scanner, want error) {
		t.Helper()
		err := s.Scan(ctx, text("Ann"), nil, func(*lattice.Prediction) { t.Errorf("a sentence was visited in spite of: %v", want) })
		if !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	fails(cancelled, newScanner(t, &capitals{}), context.Canceled)

	broken := errors.New("the tagger failed")
	fails(t.Context(), newScanner(t, &capitals{after: func(*Chunk) error { return broken }}), broken)
	fails(t.Context(), newScanner(t, &capitals{after: func(c *Chunk) error {
		copy(c.Emissions[0][0], slices.Repeat([]float64{math.NaN()}, 3))
		return nil
	}}), errNotFinite)

	s := newScanner(t, &capitals{})
	s.Evidence = func(*lattice.Prediction) []lattice.Evidence { return []lattice.Evidence{{{0, 0, 0}}} }
	fails(t.Context(), s, ErrAtOdds)
}
