package network

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
)

// A Scorer runs a network forward, on many sentences at once. Each distinct word
// goes through the character LSTM and the first input product only once a call.
type Scorer struct {
	net     *Network
	workers []*scoreWorker
	table   value // for each word, longest first: the input of the first layer's gates
}

// A scoreWorker has graphs of its own, which run on one thread.
type scoreWorker struct {
	speller   speller
	packing   packing
	tokens    []int32
	emissions emissions

	spell, read *encoder
	words       *op
	scores      *node
}

// NewScorer returns a Scorer that uses up to the given number of threads.
func NewScorer(net *Network, threads int) *Scorer {
	return &Scorer{net: net, workers: make([]*scoreWorker, threads)}
}

func (s *Scorer) newWorker() *scoreWorker {
	w := &scoreWorker{speller: speller{net: s.net}, spell: newEncoder(s.net, newPool(1), nil), read: newEncoder(s.net, newPool(1), nil)}
	w.words = w.spell.words(&w.speller).Op().(*op)
	z := w.read.lookup([]column{{0, 0, 8 * s.net.shape.Hidden, &w.tokens}}, w.read.input(&s.table))
	w.scores = w.read.sentences(z, &w.packing)
	return w
}

// Score calls visit with the emissions, [token][state], of each head for each
// sentence that is not empty. A sentence is indices into words. Calls for
// different sentences may run at the same time, and must not keep emissions.
func (s *Scorer) Score(words []Word, sentences [][]int32, visit func(sentence, head int, emissions [][]float64) error) error {
	const wordsAtOnce = 192
	spellings := count(len(words))
	new(sorter).longestFirst(words, spellings)
	s.table.Resize(len(words), 8*s.net.shape.Hidden)
	place := make([]int32, len(words)) // in the table
	for i, id := range spellings {
		place[id] = int32(i)
	}
	err := s.share(slices.Collect(slices.Chunk(spellings, wordsAtOnce)), func(w *scoreWorker, ids []int32) error {
		w.speller.reset(words, ids)
		for i, id := range ids {
			w.speller.add(i, words, id, false)
		}
		w.speller.load(words)
		w.words.out.Matrix = s.table.RowRange(int(place[ids[0]]), len(words)) // an op reuses the memory that it has
		return w.spell.run()
	})
	if err != nil {
		return err
	}
	return s.share(batches(sentences, len(s.workers)), func(w *scoreWorker, batch []int32) error {
		w.packing.reset(len(batch), func(i int) int { return len(sentences[batch[i]]) })
		w.tokens = w.packing.fill(w.tokens, func(i, t int) int32 { return place[sentences[batch[i]][t]] })
		err := w.read.run()
		for head, h := range s.net.shape.Heads {
			for i := 0; i < len(batch) && err == nil; i++ {
				first := s.net.firstColumn(head)
				err = visit(int(batch[i]), head, w.emissions.of(matrixOf(w.scores).ColRange(first, first+h.States), &w.packing, i))
			}
		}
		return err
	})
}

// batches groups sentences of like length, longest first: enough of them to fill
// a tile of the recurrent product, and few enough tokens to stay in the cache.
func batches(sentences [][]int32, threads int) [][]int32 {
	const usualTokens, mostTokens = 384, 12_000
	order := slices.DeleteFunc(count(len(sentences)), func(i int32) bool { return len(sentences[i]) == 0 })
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(len(sentences[b]), len(sentences[a])) })
	fairShare := (len(order) + threads - 1) / threads
	var all [][]int32
	for len(order) > 0 {
		longest := len(sentences[order[0]])
		n := max(2, usualTokens/longest/tileRows) * tileRows
		n = max(1, min(n, mostTokens/longest, fairShare, len(order)))
		all, order = append(all, order[:n]), order[n:]
	}
	return all
}

func (s *Scorer) share(tasks [][]int32, do func(*scoreWorker, []int32) error) error {
	var taken atomic.Int64
	var wg sync.WaitGroup
	errs := make([]error, len(s.workers))
	for i := range min(len(s.workers), len(tasks)) {
		if s.workers[i] == nil {
			s.workers[i] = s.newWorker()
		}
		wg.Go(func() {
			for task := taken.Add(1); task <= int64(len(tasks)) && errs[i] == nil; task = taken.Add(1) {
				errs[i] = do(s.workers[i], tasks[task-1])
			}
		})
	}
	wg.Wait()
	return errors.Join(errs...)
}

func count(n int) []int32 {
	ids := make([]int32, n)
	for i := range ids {
		ids[i] = int32(i)
	}
	return ids
}
