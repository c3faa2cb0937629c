package serve

import (
	"context"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// batchBytes is the most text in a shared batch, and so bounds how long one request delays another. A longer text is tagged alone.
const batchBytes = 16 << 10

// lanes limit how much is tagged at once. A value in a channel is a batch under way.
// Long texts have a lane of their own, so that they never hold up short ones.
type lanes struct{ shared, long chan struct{} }

// newLanes lets a few small batches run side by side, since one cannot keep all cores busy. More would make each too small.
func newLanes() lanes {
	const most = 4
	return lanes{make(chan struct{}, min(most, runtime.GOMAXPROCS(0))), make(chan struct{}, 1)}
}

// A batcher gathers the texts of the requests that ask one question. It waits for none: a batch is whatever arrived during the last.
type batcher[Result any] struct {
	lanes  lanes
	answer func(ctx context.Context, texts ...string) ([]Result, error)

	mu      sync.Mutex
	waiting []*job[Result]
	running int // goroutines
}

// A job is some texts of one request.
type job[Result any] struct {
	ctx   context.Context
	texts []string
	bytes int

	done    chan struct{} // is closed once the rest is set
	results []Result
	err     error
}

func newBatcher[Result any](l lanes, answer func(context.Context, ...string) ([]Result, error)) *batcher[Result] {
	return &batcher[Result]{lanes: l, answer: answer}
}

// do returns a result for each text. Many texts queue up one batch at a time, so that other requests get their turns between them.
func (b *batcher[Result]) do(ctx context.Context, texts []string) ([]Result, error) {
	results := make([]Result, 0, len(texts))
	for len(texts) > 0 {
		n, bytes := 1, len(texts[0])
		for ; n < len(texts) && bytes+len(texts[n]) <= batchBytes; n++ {
			bytes += len(texts[n])
		}
		wait := b.waitInBatch
		if bytes > batchBytes {
			wait = b.waitAlone
		}
		some, err := wait(&job[Result]{ctx: ctx, texts: texts[:n], bytes: bytes, done: make(chan struct{})})
		if err != nil {
			return nil, err
		}
		results, texts = append(results, some...), texts[n:]
	}
	return results, nil
}

func (b *batcher[Result]) waitAlone(j *job[Result]) ([]Result, error) {
	select {
	case b.lanes.long <- struct{}{}:
		defer func() { <-b.lanes.long }()
		return b.safely(j.ctx, j.texts)
	case <-j.ctx.Done():
		return nil, j.ctx.Err()
	}
}

func (b *batcher[Result]) waitInBatch(j *job[Result]) ([]Result, error) {
	b.mu.Lock()
	b.waiting = append(b.waiting, j)
	if b.running < cap(b.lanes.shared) {
		b.running++
		go b.run()
	}
	b.mu.Unlock()
	select {
	case <-j.done:
		return j.results, j.err
	case <-j.ctx.Done():
		b.mu.Lock()
		defer b.mu.Unlock()
		b.waiting = slices.DeleteFunc(b.waiting, func(other *job[Result]) bool { return other == j })
		return nil, j.ctx.Err()
	}
}

// run answers batches until no job is waiting.
func (b *batcher[Result]) run() {
	for more := true; more; {
		b.lanes.shared <- struct{}{}
		runtime.Gosched() // requests that have arrived get to join the batch
		batch := b.take()
		more = len(batch) > 0
		if more {
			b.answerAll(batch)
		}
		<-b.lanes.shared
	}
}

// take returns the next batch. If that is empty, the caller must end.
func (b *batcher[Result]) take() []*job[Result] {
	b.mu.Lock()
	defer b.mu.Unlock()
	n := 0
	for bytes := 0; n < len(b.waiting) && bytes+b.waiting[n].bytes <= batchBytes; n++ {
		bytes += b.waiting[n].bytes
	}
	if n == 0 {
		b.running--
	}
	batch := slices.Clone(b.waiting[:n])
	b.waiting = slices.Delete(b.waiting, 0, n)
	return batch
}

// answerAll stops early only if all of the batch's clients have gone.
func (b *batcher[Result]) answerAll(batch []*job[Result]) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	var gone atomic.Int64
	leave := func() {
		if gone.Add(1) == int64(len(batch)) {
			cancel()
		}
	}
	var texts []string
	for _, j := range batch {
		defer context.AfterFunc(j.ctx, leave)()
		texts = append(texts, j.texts...)
	}
	results, err := b.safely(ctx, texts)
	for _, j := range batch {
		switch {
		case err == nil:
			j.results, results = results[:len(j.texts)], results[len(j.texts):]
		case len(batch) == 1 || ctx.Err() != nil:
			j.err = err
		default: // the error may be a neighbour's
			j.results, j.err = b.safely(j.ctx, j.texts)
		}
		close(j.done)
	}
}

// safely turns a panic into an error of one request.
func (b *batcher[Result]) safely(ctx context.Context, texts []string) (results []Result, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = refuse(http.StatusInternalServerError, "a fault in tagloom itself: %v", fault)
		}
	}()
	return b.answer(ctx, texts...)
}
