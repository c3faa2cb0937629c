package transformer

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// A Want is a set of the fields of [Output]. Join them with |.
type Want uint8

// What [Model.Run] can give.
const (
	Last Want = 1 << iota
	Mean
	Logits
)

// An Output has a row for each subword of one sequence. What was not wanted is empty.
type Output struct {
	Last   simd.Matrix // [subwords][Width]: the states after the last layer that is run
	Mean   simd.Matrix // [subwords][Width]: the mean of the states after each layer; zeros with [NoLayers]
	Logits simd.Matrix // [subwords][Labels]
}

// Run encodes sequences of ids, which include their special tokens, on a number of threads (0 is GOMAXPROCS).
// It calls visit once with the index and the output of each: one call at a time, in no fixed order, from
// any goroutine. The output's memory is reused when visit returns. Run stops at visit's first error.
//
// The bits of an output depend neither on the other sequences nor on the threads.
func (m *Model) Run(ctx context.Context, sequences [][]int32, want Want, threads int, visit func(i int, out Output) error) error {
	if want&Logits != 0 && m.head == nil {
		return errors.New("only a token classifier with all its layers has logits")
	}
	q := queue{sequences: sequences, threads: min(threadsOrAll(threads), len(sequences))}
	for _, ids := range sequences {
		if err := m.checkSequence(ids); err != nil {
			return err
		}
		q.subwords += len(ids)
	}
	group, ctx := errgroup.WithContext(ctx)
	for range q.threads {
		group.Go(func() error {
			b, reused := m.batches.Get().(*batch)
			if !reused {
				b = newBatch(m)
			}
			defer m.batches.Put(b)
			for first, taken := q.take(); len(taken) > 0; first, taken = q.take() {
				if err := b.run(ctx, taken, want); err != nil {
					return err
				}
				if err := q.deliver(ctx, b, first, taken, want, visit); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func (m *Model) checkSequence(ids []int32) error {
	if len(ids) > m.config.Window {
		return fmt.Errorf("a sequence has %d subwords, but the model reads at most %d", len(ids), m.config.Window)
	}
	for _, id := range ids {
		if id < 0 || int(id) >= m.config.Vocabulary {
			return fmt.Errorf("the tokenizer does not fit the weights: it gave the id %d, and they have %d subwords", id, m.config.Vocabulary)
		}
	}
	return nil
}

// A queue splits sequences into batches, each of which one thread takes through every layer.
type queue struct {
	threads int

	taking    sync.Mutex
	sequences [][]int32
	next      int
	subwords  int // from next on

	visiting sync.Mutex
	failure  error // of visit
}

// take returns the next batch and the index of its first sequence. Batches shrink at the end, so that the threads end together.
func (q *queue) take() (first int, taken [][]int32) {
	const minRows = 24 // subwords that are worth a pass over the weights
	q.taking.Lock()
	defer q.taking.Unlock()
	first, room := q.next, min(chunkRows, max(minRows, (q.subwords+q.threads-1)/q.threads))
	for q.next < len(q.sequences) && (q.next == first || len(q.sequences[q.next]) <= room) {
		room -= len(q.sequences[q.next])
		q.subwords -= len(q.sequences[q.next])
		q.next++
	}
	return first, q.sequences[first:q.next]
}

func (q *queue) deliver(ctx context.Context, b *batch, first int, taken [][]int32, want Want, visit func(int, Output) error) error {
	q.visiting.Lock()
	defer q.visiting.Unlock()
	for i, row := 0, 0; i < len(taken) && q.failure == nil; i++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		q.failure = visit(first+i, b.output(row, row+len(taken[i]), want))
		row += len(taken[i])
	}
	return q.failure
}
