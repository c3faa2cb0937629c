package network

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// A pool shares tasks among threads. A training step has dozens of parallel
// stages, most of them shorter than it takes to wake a thread, so its workers
// watch for the next stage for a moment before they sleep.
type pool struct {
	threads int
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

func newPool(threads int) *pool {
	p := &pool{threads: threads, wake: make(chan struct{}, threads)}
	for thread := 1; thread < threads; thread++ {
		go p.serve(thread)
	}
	return p
}

func (p *pool) close() { close(p.wake) }

// run calls do for each task and waits for them all. Calls at the same time differ in thread.
func (p *pool) run(tasks int, do func(task, thread int)) {
	if p.threads == 1 || tasks == 1 {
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
	if !soon(func() bool { return s.done.Load() == s.tasks }) {
		s.finished.Wait()
	}
}

// split calls do on about equal ranges of [0, n), one for each thread, that start at multiples of unit.
func (p *pool) split(n, unit int, do func(from, to int)) {
	parts := min(p.threads, (n+unit-1)/unit)
	p.run(parts, func(part, _ int) { do(share(n, unit, part, parts)) })
}

func share(n, unit, part, parts int) (from, to int) {
	units := (n + unit - 1) / unit
	return part * units / parts * unit, min(n, (part+1)*units/parts*unit)
}

// Threads get whole tiles of a product, of these sizes.
const tileRows, tileCols = 6, 16

// splitProduct calls do on about equal blocks of a product, one for each thread.
// It cuts between columns first, as far as they stay wide: of two threads, each
// then keeps to one direction of a BiLSTM, and finds it in its own cache.
func (p *pool) splitProduct(rows, cols int, do func(top, bottom, left, right int)) {
	across := max(1, min(p.threads, cols/(6*tileCols)))
	for p.threads%across != 0 {
		across--
	}
	down := min(p.threads/across, (rows+tileRows-1)/tileRows)
	p.run(across*down, func(part, _ int) {
		top, bottom := share(rows, tileRows, part/across, down)
		left, right := share(cols, tileCols, part%across, across)
		do(top, bottom, left, right)
	})
}

func (p *pool) serve(thread int) {
	var last *stage
	for {
		if soon(func() bool { return p.stage.Load() != last }) {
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

// soon watches for something to happen, but not for so long that it would take
// a busy machine's time from the thread that it is waiting for.
func soon(happened func() bool) bool {
	for start := time.Now(); time.Since(start) < 300*time.Microsecond; runtime.Gosched() {
		for range 500 {
			if happened() {
				return true
			}
		}
	}
	return false
}
