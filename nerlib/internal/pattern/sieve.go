package pattern

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"strconv"
	"sync"
	"unicode/utf8"
)

// A Sieve reads a text once for many patterns, and says where a match of each may end. Most text has none, and need not be searched.
//
// It is a deterministic automaton that is built as it is needed (Cox 2007, "Regular Expression Matching Can Be Simple And Fast").
// It takes most assertions and all checks to hold, so it never misses a match. It is safe to use from several goroutines.
type Sieve struct {
	patterns []*Pattern
	starts   []place // of each pattern, the instructions that may take a match's first character

	mu     sync.Mutex
	states map[string]*state
	first  *state
	opened map[opening][]place // where a match that starts with a character has come to
	seen   [][]int             // [pattern][pc]: the last round that came there
	round  int
}

// An opening is a character, and whether it lies inside a word.
type opening struct {
	r      rune
	inWord bool
}

// A place is the number of a pattern and that of one of its instructions, in one word.
type place uint64

func (at place) pattern() int         { return int(at >> 32) }
func (at place) pc() uint32           { return uint32(at) }
func (at place) with(pc uint32) place { return at>>32<<32 | place(pc) }

// A state is all the places that the text so far may have led to.
type state struct {
	places []place
	inWord bool  // the last character was a letter or a digit of ASCII
	ends   []int // the patterns that have matched
	ascii  *[utf8.RuneSelf]*state
	others map[rune]*state
}

// mostStates bounds the memory. Past it, the automaton is built again.
const mostStates = 20_000

// NewSieve returns one for some patterns, any of which may be nil.
func NewSieve(patterns []*Pattern) *Sieve {
	s := &Sieve{patterns: patterns, seen: make([][]int, len(patterns)), round: 1}
	for i, p := range patterns {
		if p != nil {
			s.seen[i] = make([]int, len(p.program.Inst))
			s.starts = s.follow(s.starts, (place(i) << 32).with(uint32(p.program.Start)))
		}
	}
	return s
}

// Ends returns, by pattern, where in a text the last character of each possible match starts.
// It is nil if no pattern has any.
func (s *Sieve) Ends(text string) (ends [][]int) {
	if len(s.starts) == 0 {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.first == nil {
		s.reset()
	}
	now := s.first
	for at, r := range text {
		var next *state
		if r < utf8.RuneSelf {
			next = now.ascii[r]
		} else {
			next = now.others[r]
		}
		if next == nil {
			next = s.step(now, r)
		}
		if ends == nil && len(next.ends) > 0 {
			ends = make([][]int, len(s.patterns))
		}
		for _, i := range next.ends {
			ends[i] = append(ends[i], at)
		}
		now = next
	}
	return ends
}

func (s *Sieve) reset() {
	s.states, s.first, s.opened = map[string]*state{}, &state{ascii: new([utf8.RuneSelf]*state)}, map[opening][]place{}
}

// step returns the state that a character leads to, and remembers it.
func (s *Sieve) step(from *state, r rune) *state {
	next := &state{inWord: r < utf8.RuneSelf && isWord(r)}
	o := opening{r, from.inWord && next.inWord}
	opened, known := s.opened[o]
	if !known {
		cannotStart := func(at place) bool { return o.inWord && s.patterns[at.pattern()].atBoundary }
		opened = s.take(slices.DeleteFunc(slices.Clone(s.starts), cannotStart), r)
		s.opened[o] = opened
	}
	next.places = append(s.take(from.places, r), opened...)
	next = s.intern(next)
	if r < utf8.RuneSelf {
		from.ascii[r] = next
		return next
	}
	if from.others == nil {
		from.others = map[rune]*state{}
	}
	from.others[r] = next
	return next
}

// take returns where a character leads from some places.
func (s *Sieve) take(from []place, r rune) (to []place) {
	s.round++
	for _, at := range from {
		if inst := s.inst(at); inst.Op != syntax.InstMatch && takes(inst, r) {
			to = s.follow(to, at.with(inst.Out))
		}
	}
	return to
}

func (s *Sieve) inst(at place) *syntax.Inst { return &s.patterns[at.pattern()].program.Inst[at.pc()] }

// follow appends the instructions that take a character or match, and that a place leads to without taking one.
func (s *Sieve) follow(places []place, at place) []place {
	if s.seen[at.pattern()][at.pc()] == s.round {
		return places
	}
	s.seen[at.pattern()][at.pc()] = s.round
	switch inst := s.inst(at); inst.Op {
	case syntax.InstAlt, syntax.InstAltMatch:
		return s.follow(s.follow(places, at.with(inst.Out)), at.with(inst.Arg))
	case syntax.InstCapture, syntax.InstEmptyWidth, syntax.InstNop:
		return s.follow(places, at.with(inst.Out))
	case syntax.InstFail:
		return places
	default:
		return append(places, at)
	}
}

// intern returns the one copy of a state.
func (s *Sieve) intern(next *state) *state {
	slices.Sort(next.places)
	next.places = slices.Compact(next.places)
	key := strconv.AppendBool(make([]byte, 0, 8+8*len(next.places)), next.inWord)
	for _, at := range next.places {
		key = binary.LittleEndian.AppendUint64(key, uint64(at))
		if s.inst(at).Op == syntax.InstMatch {
			next.ends = append(next.ends, at.pattern())
		}
	}
	if known := s.states[string(key)]; known != nil {
		return known
	}
	if len(s.states) == mostStates {
		s.reset()
	}
	s.states[string(key)], next.ascii = next, new([utf8.RuneSelf]*state)
	return next
}
