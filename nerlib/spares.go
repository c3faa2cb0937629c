package nerlib

import "sync"

// spares keeps things that hold buffers from one call to the next. There are never more than there have been calls at once.
//
// A sync.Pool would drop and remake them now and then. Their matrices lie in large slabs, so that leaves many slabs half used.
type spares[T any] struct {
	mu   sync.Mutex
	idle []T
}

func (s *spares[T]) take() (spare T, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.idle) - 1; last >= 0 {
		spare, found = s.idle[last], true
		clear(s.idle[last:])
		s.idle = s.idle[:last]
	}
	return spare, found
}

// keep lets go of one whose texts were long, since its buffers have grown with them.
func (s *spares[T]) keep(spare T, texts []string) {
	const mostBytes = 64 << 10
	bytes := 0
	for _, text := range texts {
		bytes += len(text)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if bytes <= mostBytes {
		s.idle = append(s.idle, spare)
	}
}
