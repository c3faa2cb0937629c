package data

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/tagloom/tagloom/internal/text"
)

// longestSentence is where a sentence with no end in sight is split, in tokens.
const longestSentence = 10_000

// A Mark is an entity in text that is not tokenized yet: the bytes [Start, End).
type Mark struct {
	Start, End int
	Label      string
}

// A Cutting is a set of rules for splitting text into sentences and tokens. A model keeps the one that it was trained with.
//
// In each, a token is a run of letters and digits, or one other visible character, and each Han character stands alone.
type Cutting string

const (
	// ByClusters also makes a token of each grapheme cluster, in scripts that put no spaces between words, such as Thai or Japanese.
	ByClusters Cutting = "clusters"
	// FirstCutting is that of the first release: it keeps such words whole, and knows fewer abbreviations and marks.
	FirstCutting Cutting = ""
)

// Tokenize splits text into sentences and tokens, [ByClusters].
//
// A sentence ends at a line break, unless the line was only wrapped. It also ends at a mark that ends sentences in its script,
// unless what follows is in lower case. Initials, abbreviations and ordinals do not end one.
func Tokenize(text string) Document { return ByClusters.Tokenize(text) }

// Tokenize splits text into sentences and tokens by these rules.
func (c Cutting) Tokenize(text string) Document {
	return c.segment(text, c.tokens(text, nil), nil, wrappedLines(text))
}

// Annotate is [Cutting.Tokenize] for a text with entities. So that the document holds them
// exactly, the edge of a mark ends a token, and no sentence ends inside one. A model
// never sees those boundaries: it reads the document as [Cutting.Recut] gives it. White space
// at a mark's edges is left out of it. Marks may come in any order, and may overlap.
// Each further list of marks is the parts of one [Discontinuous] entity, in order.
func (c Cutting) Annotate(text string, marks []Mark, discontinuous ...[]Mark) (Document, error) {
	boundary := func(at int) bool { return at == len(text) || utf8.RuneStart(text[at]) }
	all := slices.Concat(marks, slices.Concat(discontinuous...))
	edges := make([]int, 0, 2*len(all))
	for _, m := range all {
		if m.Start < 0 || m.End > len(text) || m.Start > m.End || !boundary(m.Start) || !boundary(m.End) {
			return Document{}, fmt.Errorf("the %s at bytes %d..%d does not fit a text of %d bytes", m.Label, m.Start, m.End, len(text))
		}
		if strings.TrimFunc(text[m.Start:m.End], blank) == "" {
			return Document{}, fmt.Errorf("the %s at bytes %d..%d holds no text", m.Label, m.Start, m.End)
		}
		edges = append(edges, m.Start, m.End)
	}
	slices.Sort(edges)
	whole := Sentence{Tokens: c.tokens(text, slices.Compact(edges))}
	entities := make([]Discontinuous, 0, len(marks)+len(discontinuous))
	for _, m := range marks {
		entities = append(entities, Discontinuous{whole.touched(m)})
	}
	for _, given := range discontinuous {
		parts := make(Discontinuous, len(given))
		for i, m := range given {
			parts[i] = whole.touched(m)
			if i > 0 && (m.Start < given[i-1].End || m.Label != given[0].Label) {
				return Document{}, fmt.Errorf("the parts of the %s at byte %d are out of order, or differ in their labels", m.Label, m.Start)
			}
		}
		if len(parts) > 0 {
			entities = append(entities, parts)
		}
	}
	slices.SortStableFunc(entities, func(a, b Discontinuous) int { return cmp.Compare(a[0].Start, b[0].Start) })
	return c.segment(text, whole.Tokens, entities, wrappedLines(text)), nil
}

// tokens returns those of a text, of which none crosses an edge. The edges are in order.
func (c Cutting) tokens(text string, edges []int) []Token {
	const bytesInToken, mostGuessed = 4, 64
	tokens, at := make([]Token, 0, min(len(text)/bytesInToken, mostGuessed)), 0
	for _, edge := range edges {
		tokens, at = c.appendTokens(tokens, text, at, edge), edge
	}
	return c.appendTokens(tokens, text, at, len(text))
}

// segment divides a text's tokens into sentences, so that each entity lies in one. The entities, which have one part or more,
// count tokens of the whole text and are in the order of their starts. No sentence need end before a line whose start is in wrapped.
func (c Cutting) segment(text string, tokens []Token, entities []Discontinuous, wrapped map[int]bool) Document {
	d := Document{Text: text, Raw: true}
	first, reached := 0, 0
	for end := 1; end <= len(tokens); end++ {
		for ; reached < len(entities) && entities[reached][0].Start < end; reached++ {
			end = max(end, entities[reached][len(entities[reached])-1].End)
		}
		if end < len(tokens) && end-first < longestSentence && !c.endsSentence(place{text, tokens[first:end], tokens[end]}, wrapped) {
			continue
		}
		s := newSentence(text, tokens[first:end:end])
		for _, parts := range entities[:reached] {
			for i := range parts {
				parts[i].Start, parts[i].End = parts[i].Start-first, parts[i].End-first
			}
			if len(parts) > 1 {
				s.Discontinuous = append(s.Discontinuous, parts)
			} else {
				s.Spans = append(s.Spans, parts[0])
			}
		}
		s.Spans, s.Nested = outermost(s.Spans)
		d.Sentences = append(d.Sentences, s)
		first, entities, reached = end, entities[reached:], 0
	}
	return d
}

// newSentence takes over tokens, and makes their offsets relative to the sentence.
func newSentence(text string, tokens []Token) Sentence {
	start, end := tokens[0].Start, tokens[len(tokens)-1].End
	for i, t := range tokens {
		tokens[i] = Token{t.Start - start, t.End - start}
	}
	return Sentence{Text: text[start:end], Offset: start, Tokens: tokens}
}

// appendTokens appends the tokens of text[from:to].
func (c Cutting) appendTokens(tokens []Token, text string, from, to int) []Token {
	const zeroWidthJoiner, zeroWidthNonJoiner, softHyphen = '\u200d', '\u200c', '\u00ad'
	open, inWord, joined := false, false, false
	for at := from; at < to; {
		if n := plainLetters(text[at:to]); n > 0 && !joined { // a fast path through the rules below
			if !open || !inWord {
				tokens, open, inWord = append(tokens, Token{Start: at}), true, true
			}
			at += n
			tokens[len(tokens)-1].End = at
			continue
		}
		r, size := utf8.DecodeRuneInString(text[at:to])
		if c == ByClusters && unspaced(r) {
			cluster, _, _, _ := uniseg.FirstGraphemeClusterInString(text[at:to], -1)
			tokens, open, inWord, joined = append(tokens, Token{at, at + len(cluster)}), true, false, false
			at += len(cluster)
			continue
		}
		at += size
		letter := (unicode.IsLetter(r) || unicode.IsDigit(r)) && (r < unicode.MaxLatin1 || !unicode.Is(unicode.Han, r))
		skinTone := r >= 0x1f3fb && r <= 0x1f3ff
		attaches := r > unicode.MaxLatin1 && unicode.IsMark(r) || skinTone || r == zeroWidthJoiner || r == zeroWidthNonJoiner || r == softHyphen
		flag := open && r > unicode.MaxLatin1 && unicode.Is(unicode.Regional_Indicator, r) && // two of them are one flag
			isOne(text[tokens[len(tokens)-1].Start:at-size], unicode.Regional_Indicator)
		switch {
		case blank(r):
			open = false
		case open && (attaches || joined || flag || inWord && letter):
			tokens[len(tokens)-1].End = at
		default:
			tokens, open, inWord = append(tokens, Token{at - size, at}), true, letter
		}
		joined = r == zeroWidthJoiner
	}
	return tokens
}

// plainLetters returns how many letters of ASCII a text starts with.
func plainLetters(text string) (n int) {
	const lowerCase = 'a' - 'A'
	for n < len(text) && (text[n]|lowerCase)-'a' <= 'z'-'a' {
		n++
	}
	return n
}

// isOne reports whether word is a single character of one of the classes.
func isOne(word string, classes ...*unicode.RangeTable) bool {
	r, size := utf8.DecodeRuneInString(word)
	return size == len(word) && unicode.In(r, classes...)
}

// These are shorter names, which a variable called text does not shadow.
func blank(r rune) bool    { return text.IsBlank(r) }
func unspaced(r rune) bool { return text.IsUnspaced(r) }
