package pattern

import (
	"iter"
	"regexp/syntax"
	"sync"
	"unicode/utf8"

	"github.com/tagloom/tagloom/internal/text"
)

// A Match is the bytes [From, To) of a text. [Start, End) is its group "entity", or all of it if the pattern has none.
type Match struct{ From, To, Start, End int }

// All yields the matches that package regexp would find, but for those whose entity is empty.
// Each search goes on from the end of the last entity, so what follows an entity in one match may precede it in the next.
func (p *Pattern) All(text string) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		s, _ := searches.Get().(*search)
		defer searches.Put(s)
		s.Pattern, s.text, s.tried, s.base = p, text, s.tried[:0], 0
		for at := 0; at < len(s.text); {
			_, size := utf8.DecodeRuneInString(s.text[at:])
			if p.atBoundary && !s.isBoundary(at) {
				at += size
				continue
			}
			m, found := s.try(at)
			if found && m.Start < m.End && !yield(m) {
				return
			}
			at = max(at+size, m.End)
		}
	}
}

// A search backtracks, and takes no branch twice at one place, so that failing takes linear time.
type search struct {
	*Pattern
	text  string
	tried []uint64 // [place - base][width]: the branches that have been taken there
	base  int
	stack []thread
}

var searches = sync.Pool{New: func() any { return new(search) }}

// A thread is a way that is left to try.
type thread struct {
	pc             uint32
	at, start, end int
}

// try returns the match that starts at a place.
func (s *search) try(from int) (m Match, found bool) {
	if (from-s.base)*s.width >= len(s.tried) || s.check != nil { // a check depends on the start, so its failures tell nothing of the next
		s.base, s.tried = from, s.tried[:0]
	}
	s.stack = append(s.stack[:0], thread{pc: uint32(s.program.Start), at: from, start: from, end: from})
	for len(s.stack) > 0 {
		t := s.stack[len(s.stack)-1]
		s.stack = s.stack[:len(s.stack)-1]
		if !s.run(&t) {
			continue
		}
		if s.group == 0 {
			t.end = t.at
		}
		if s.check == nil || s.check(s.text[t.start:t.end]) {
			s.tried = s.tried[:0]
			return Match{from, t.at, t.start, t.end}, true
		}
	}
	return m, false
}

// run follows a thread until it matches or fails. It leaves the branches that it passes by on the stack.
func (s *search) run(t *thread) (matched bool) {
	for {
		inst := &s.program.Inst[t.pc]
		switch inst.Op {
		case syntax.InstMatch:
			return true
		case syntax.InstFail:
			return false
		case syntax.InstAlt, syntax.InstAltMatch:
			if !s.firstTime(t) {
				return false
			}
			s.stack = append(s.stack, thread{inst.Arg, t.at, t.start, t.end})
		case syntax.InstCapture:
			switch inst.Arg {
			case 2 * s.group:
				t.start = t.at
			case 2*s.group + 1:
				t.end = t.at
			}
		case syntax.InstEmptyWidth:
			if !s.holds(syntax.EmptyOp(inst.Arg), t.at) {
				return false
			}
		case syntax.InstNop:
		default:
			r, size := utf8.DecodeRuneInString(s.text[t.at:])
			if size == 0 || !takes(inst, r) {
				return false
			}
			t.at += size
		}
		t.pc = inst.Out
	}
}

func (s *search) firstTime(t *thread) bool {
	branch, place := s.branches[t.pc], (t.at-s.base)*s.width
	if missing := place + s.width - len(s.tried); missing > 0 {
		s.tried = append(s.tried, make([]uint64, missing)...)
	}
	word, bit := &s.tried[place+int(branch/64)], uint64(1)<<(branch%64)
	first := *word&bit == 0
	*word |= bit
	return first
}

func takes(inst *syntax.Inst, r rune) bool {
	return inst.Op == syntax.InstRuneAny || inst.Op == syntax.InstRuneAnyNotNL && r != '\n' || inst.MatchRune(r)
}

// holds reports whether an assertion does. A text is one line.
func (s *search) holds(assertion syntax.EmptyOp, at int) bool {
	switch assertion {
	case syntax.EmptyWordBoundary:
		return s.isBoundary(at)
	case syntax.EmptyNoWordBoundary:
		return !s.isBoundary(at)
	case syntax.EmptyBeginLine, syntax.EmptyBeginText:
		return at == 0
	default:
		return at == len(s.text)
	}
}

// isBoundary reports whether a word starts or ends at a place. In a script without spaces, one may at every letter.
func (s *search) isBoundary(at int) bool {
	before, _ := utf8.DecodeLastRuneInString(s.text[:at])
	after, _ := utf8.DecodeRuneInString(s.text[at:])
	return isWord(before) != isWord(after) || text.IsUnspaced(before) || text.IsUnspaced(after)
}
