package pattern

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// A Subject is a text to search. Many patterns can share one.
type Subject struct {
	text string
	contents
}

// contents sums up what a text has, or what every match of a pattern must have.
type contents struct {
	digits int
	marks  uint64 // a bit for each ASCII character from ! to ` that is no letter or digit
}

// NewSubject returns a text as patterns search it.
func NewSubject(text string) Subject {
	s := Subject{text: text}
	for _, r := range text {
		s.add(r)
	}
	return s
}

func (c *contents) add(r rune) {
	switch {
	case r >= 'a' && r < utf8.RuneSelf, r <= ' ':
	case unicode.IsDigit(r):
		c.digits++
	case r < 'a' && !unicode.IsLetter(r):
		c.marks |= 1 << (r - '!')
	}
}

func (c contents) has(least contents) bool {
	return c.digits >= least.digits && c.marks&least.marks == least.marks
}

// leastOf returns what every match of an expression has.
func leastOf(e *syntax.Regexp) (least contents) {
	switch e.Op {
	case syntax.OpLiteral:
		for _, r := range e.Rune {
			least.add(r)
		}
	case syntax.OpCharClass:
		if onlyDigits(e.Rune) {
			least.digits = 1
		}
	case syntax.OpCapture, syntax.OpPlus:
		return leastOf(e.Sub[0])
	case syntax.OpRepeat:
		if e.Min > 0 {
			least = leastOf(e.Sub[0])
			least.digits *= e.Min
		}
	case syntax.OpConcat:
		for _, part := range e.Sub {
			more := leastOf(part)
			least = contents{least.digits + more.digits, least.marks | more.marks}
		}
	case syntax.OpAlternate:
		least = leastOf(e.Sub[0])
		for _, choice := range e.Sub[1:] {
			other := leastOf(choice)
			least = contents{min(least.digits, other.digits), least.marks & other.marks}
		}
	default:
	}
	return least
}

func onlyDigits(ranges []rune) bool {
	for pair := range slices.Chunk(ranges, 2) {
		for r := pair[0]; r <= pair[1]; r++ {
			if !unicode.IsDigit(r) {
				return false
			}
		}
	}
	return true
}
