package nerlib

import (
	"iter"
	"sync"

	"github.com/tagloom/tagloom/data"
)

const (
	// longestPassage, in tokens, bounds a training example, and the sentences that
	// are read together in document context.
	longestPassage = 512
	// longestPass bounds what the network reads at once when it tags a longer sentence.
	longestPass = 10_000
)

// passages yields the runs of sentences that the network reads together, in
// order. Loose documents that follow one another count as one.
func passages(documents []data.Document, context Context) iter.Seq[[]*data.Sentence] {
	return func(yield func([]*data.Sentence) bool) {
		var run []*data.Sentence
		tokens := 0
		for i, d := range documents {
			joined := i > 0 && d.Loose && documents[i-1].Loose
			for j := range d.Sentences {
				s := &d.Sentences[j]
				if len(run) > 0 && (context == Sentence || j == 0 && !joined || tokens+len(s.Tokens) > longestPassage) {
					if !yield(run) {
						return
					}
					run, tokens = nil, 0
				}
				run, tokens = append(run, s), tokens+len(s.Tokens)
			}
		}
		if len(run) > 0 {
			yield(run)
		}
	}
}

// pieces cuts a sentence that is too long to train on, never inside an entity.
// A piece keeps the text of the whole.
func pieces(s *data.Sentence) []*data.Sentence {
	var all []*data.Sentence
	spans := s.Spans
	for from := 0; from < len(s.Tokens); {
		to := min(from+longestPassage, len(s.Tokens))
		piece := &data.Sentence{Text: s.Text}
		for ; len(spans) > 0 && spans[0].Start < to; spans = spans[1:] {
			to = max(to, spans[0].End)
			piece.Spans = append(piece.Spans, data.Span{Start: spans[0].Start - from, End: spans[0].End - from, Label: spans[0].Label})
		}
		piece.Tokens, from, all = s.Tokens[from:to], to, append(all, piece)
	}
	return all
}

// inParallel calls do on ranges that together make [0, n), unless n is too small to be worth it.
func inParallel(threads, n int, do func(from, to int)) {
	parts := min(threads, 1+n/16)
	var wg sync.WaitGroup
	for part := 1; part < parts; part++ {
		wg.Go(func() { do(part*n/parts, (part+1)*n/parts) })
	}
	do(0, n/parts)
	wg.Wait()
}
