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
func (c Cutting) Tokenize(text string) Document { return c.segment(text, nil, wrappedLines(text)) }

// Annotate is [Cutting.Tokenize] for a text with entities. So that the document holds them
// exactly, the edge of a mark ends a token, and no sentence ends inside one. A model
// never sees those boundaries: it reads the document as [Cutting.Recut] gives it. White space
// at a mark's edges is left out of it. Marks may come in any order, but must not overlap.
func (c Cutting) Annotate(text string, marks []Mark) (Document, error) {
	marks = slices.Clone(marks)
	slices.SortFunc(marks, func(a, b Mark) int { return cmp.Compare(a.Start, b.Start) })
	boundary := func(at int) bool { return at == len(text) || utf8.RuneStart(text[at]) }
	for i, m := range marks {
		if m.Start < 0 || m.End > len(text) || m.Start > m.End || !boundary(m.Start) || !boundary(m.End) {
			return Document{}, fmt.Errorf("the %s at bytes %d..%d does not fit a text of %d bytes", m.Label, m.Start, m.End, len(text))
		}
		if strings.TrimFunc(text[m.Start:m.End], blank) == "" {
			return Document{}, fmt.Errorf("the %s at bytes %d..%d holds no text", m.Label, m.Start, m.End)
		}
		if i > 0 && m.Start < marks[i-1].End {
			return Document{}, fmt.Errorf("the %s %q overlaps the %s before it", m.Label, text[m.Start:m.End], marks[i-1].Label)
		}
	}
	return c.segment(text, marks, wrappedLines(text)), nil
}

// segment is given the starts of the lines before which no sentence need end.
func (c Cutting) segment(text string, marks []Mark, wrapped map[int]bool) Document {
	const bytesInToken, mostGuessed = 4, 64
	tokens := make([]Token, 0, min(len(text)/bytesInToken, mostGuessed)) // offsets into text
	var spans []Span                                                     // indices into tokens
	at := 0
	for _, m := range marks {
		tokens = c.appendTokens(tokens, text, at, m.Start)
		first := len(tokens)
		tokens = c.appendTokens(tokens, text, m.Start, m.End)
		spans, at = append(spans, Span{first, len(tokens), m.Label}), m.End
	}
	tokens = c.appendTokens(tokens, text, at, len(text))

	d := Document{Text: text, Raw: true}
	var found []Span
	first := 0
	for end := 1; end <= len(tokens); end++ {
		if len(spans) > 0 && spans[0].Start < end {
			end = spans[0].End
			found, spans = append(found, Span{spans[0].Start - first, end - first, spans[0].Label}), spans[1:]
		}
		if end == len(tokens) || end-first >= longestSentence || c.endsSentence(place{text, tokens[first:end], tokens[end]}, wrapped) {
			d.Sentences = append(d.Sentences, newSentence(text, tokens[first:end:end], found))
			first, found = end, nil
		}
	}
	return d
}

// newSentence takes over tokens, and makes their offsets relative to the sentence.
func newSentence(text string, tokens []Token, spans []Span) Sentence {
	start, end := tokens[0].Start, tokens[len(tokens)-1].End
	for i, t := range tokens {
		tokens[i] = Token{t.Start - start, t.End - start}
	}
	return Sentence{Text: text[start:end], Offset: start, Tokens: tokens, Spans: spans}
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
