// Package spares keeps things that hold buffers from one call to the next.
package spares

import "sync"

// A List has the things that no call is using. There are never more than there have been calls at once. The zero List is empty.
//
// A sync.Pool would drop and remake them now and then. Their matrices lie in large slabs, so that leaves many slabs half used.
type List[T any] struct {
	mu   sync.Mutex
	idle []T
}

// Take removes one from the list, if it has any.
func (s *List[T]) Take() (spare T, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.idle) - 1; last >= 0 {
		spare, found = s.idle[last], true
		clear(s.idle[last:])
		s.idle = s.idle[:last]
	}
	return spare, found
}

// Keep adds one that has read some texts, unless those were long: its buffers have then grown with them.
func (s *List[T]) Keep(spare T, texts []string) {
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
