package nn

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// A Pool shares tasks among threads. A training step has dozens of parallel
// stages, most of them shorter than it takes to wake a thread, so its workers
// spin for a moment, waiting for the next stage, before they sleep.
type Pool struct {
	Threads int
	stage   atomic.Pointer[stage]
	asleep  atomic.Int32
	wake    chan struct{}
}

type stage struct {
	tasks       int32
	do          func(task, thread int)
	taken, done atomic.Int32
	finished    sync.WaitGroup
}

func newPool(threads int) *Pool {
	p := &Pool{Threads: threads, wake: make(chan struct{}, threads)}
	for thread := 1; thread < threads; thread++ {
		go p.serve(thread)
	}
	return p
}

// Close stops the threads.
func (p *Pool) Close() { close(p.wake) }

// Each calls do for each task and waits for them all. Calls at the same time differ in thread.
func (p *Pool) Each(tasks int, do func(task, thread int)) {
	if p.Threads == 1 || tasks == 1 {
		for task := range tasks {
			do(task, 0)
		}
		return
	}
	s := &stage{tasks: int32(tasks), do: do}
	s.finished.Add(tasks)
	p.stage.Store(s)
	for range p.asleep.Load() {
		select {
		case p.wake <- struct{}{}:
		default:
		}
	}
	s.work(0)
	if !spinUntil(func() bool { return s.done.Load() == s.tasks }) {
		s.finished.Wait()
	}
}

// Split calls do on about equal ranges of [0, n), one for each thread, that start at multiples of unit.
func (p *Pool) Split(n, unit int, do func(from, to int)) {
	parts := min(p.Threads, (n+unit-1)/unit)
	p.Each(parts, func(i, _ int) { do(part(n, unit, i, parts)) })
}

func part(n, unit, i, parts int) (from, to int) {
	units := (n + unit - 1) / unit
	return i * units / parts * unit, min(n, (i+1)*units/parts*unit)
}

// Threads get whole tiles of a product, of these sizes.
const tileRows, tileCols = 6, 16

// splitProduct calls do on about equal blocks of a product, one for each thread.
// It splits between columns first, as far as they stay wide: of two threads, each
// then keeps to one direction of a BiLSTM, and finds it in its own cache.
func (p *Pool) splitProduct(rows, cols int, do func(top, bottom, left, right int)) {
	across := max(1, min(p.Threads, cols/(6*tileCols)))
	for p.Threads%across != 0 {
		across--
	}
	down := min(p.Threads/across, (rows+tileRows-1)/tileRows)
	p.Each(across*down, func(i, _ int) {
		top, bottom := part(rows, tileRows, i/across, down)
		left, right := part(cols, tileCols, i%across, across)
		do(top, bottom, left, right)
	})
}

func (p *Pool) serve(thread int) {
	var last *stage
	for {
		if spinUntil(func() bool { return p.stage.Load() != last }) {
			last = p.stage.Load()
			last.work(thread)
			continue
		}
		p.asleep.Add(1)
		if _, open := <-p.wake; !open {
			return
		}
		p.asleep.Add(-1)
	}
}

func (s *stage) work(thread int) {
	for task := s.taken.Add(1); task <= s.tasks; task = s.taken.Add(1) {
		s.do(int(task-1), thread)
		s.done.Add(1)
		s.finished.Done()
	}
}

// spinUntil spins until something happens. It gives up early, so that on a busy machine
// it does not starve the thread that it is waiting for.
func spinUntil(happened func() bool) bool {
	for start := time.Now(); time.Since(start) < 300*time.Microsecond; runtime.Gosched() {
		for range 500 {
			if happened() {
				return true
			}
		}
	}
	return false
}

// Share calls do for each task on at most the given number of threads, of which the caller's is one,
// and stops at the first errors. It is for tasks that take far longer than starting a thread.
func Share(threads, tasks int, do func(task, thread int) error) error {
	var taken atomic.Int64
	var wg sync.WaitGroup
	errs := make([]error, min(threads, tasks))
	work := func(thread int) {
		for task := taken.Add(1); task <= int64(tasks) && errs[thread] == nil; task = taken.Add(1) {
			errs[thread] = do(int(task-1), thread)
		}
	}
	for thread := 1; thread < len(errs); thread++ {
		wg.Go(func() { work(thread) })
	}
	if len(errs) > 0 {
		work(0)
	}
	wg.Wait()
	return cmp.Or(errs...)
}

// ShareRanges is Share for the ranges of [0, n) that have the given size.
func ShareRanges(threads, n, size int, do func(from, to, thread int) error) error {
	return Share(threads, (n+size-1)/size, func(task, thread int) error { return do(task*size, min(n, (task+1)*size), thread) })
}
