// Package pattern matches RE2's regular expressions with \w, \d and \b over all of Unicode.
//
// Package regexp knows those three only for ASCII, and its \b cannot be rewritten in other terms. So
// regexp/syntax parses and compiles a pattern here too, and only the loop that runs the program is this package's own.
package pattern

import (
	"cmp"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/tagloom/tagloom/internal/text"
)

// A Pattern is a compiled expression. It is safe to use from several goroutines.
type Pattern struct {
	program    *syntax.Prog
	branches   []int32 // by instruction: its number among those that choose between two ways
	width      int     // the words that a set of branches takes
	group      uint32  // the one named "entity", or 0
	check      func(string) bool
	atBoundary bool // it starts with \b
}

// Compile parses an expression. If check is not nil, only a match that passes it counts.
func Compile(expression string, ignoreCase bool, check func(match string) bool) (*Pattern, error) {
	flags := syntax.Perl
	if ignoreCase {
		flags |= syntax.FoldCase
	}
	if _, err := syntax.Parse(expression, flags); err != nil { // so that an error quotes what was written
		return nil, err
	}
	tree, err := syntax.Parse(widened(text.Normalize(expression).Text), flags)
	if err != nil {
		return nil, err
	}
	p := &Pattern{check: check}
	for i, name := range tree.CapNames() {
		if name == "entity" && p.group == 0 {
			p.group = uint32(i)
		}
	}
	if p.program, err = syntax.Compile(tree.Simplify()); err != nil {
		return nil, err
	}
	count := int32(0)
	for _, inst := range p.program.Inst {
		p.branches = append(p.branches, count)
		if inst.Op == syntax.InstAlt || inst.Op == syntax.InstAltMatch {
			count++
		}
	}
	p.width, p.atBoundary = int(count+63)/64, p.program.StartCond()&syntax.EmptyWordBoundary != 0
	return p, nil
}

func isWord(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9' || r == '_'
	}
	return unicode.In(r, unicode.L, unicode.M, unicode.N)
}

// classes returns what stands between brackets for each escape that is widened.
var classes = sync.OnceValue(func() map[string]string {
	const word = `\pL\pM\pN_`
	outside, _ := syntax.Parse(`[^`+word+`]`, syntax.Perl) // it is valid
	var ranges strings.Builder
	for i := 0; i < len(outside.Rune); i += 2 {
		fmt.Fprintf(&ranges, `\x{%x}-\x{%x}`, outside.Rune[i], outside.Rune[i+1])
	}
	return map[string]string{`\w`: word, `\W`: ranges.String(), `\d`: `\p{Nd}`, `\D`: `\P{Nd}`}
})

var (
	escape = regexp.MustCompile(`(?s)\\.`)
	// atom is a quotation, an escape, or a class in brackets.
	atom = regexp.MustCompile(`(?s)\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\[:\^?[a-z]+:\]|\\.|[^\]])*\]`)
)

// widened writes out \w, \d and their opposites. There is no need to for \s, since all spaces in a normal form are ASCII.
func widened(expression string) string {
	return atom.ReplaceAllStringFunc(expression, func(found string) string {
		if class, ok := classes()[found]; ok {
			return "[" + class + "]"
		} else if found[0] != '[' {
			return found
		}
		return escape.ReplaceAllStringFunc(found, func(escaped string) string { return cmp.Or(classes()[escaped], escaped) })
	})
}
