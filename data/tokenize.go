package data

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// longestSentence is where a sentence with no end in sight is cut, in tokens.
const longestSentence = 10_000

// A Mark is an entity in text that is not tokenised yet: the bytes [Start, End).
type Mark struct {
	Start, End int
	Label      string
}

// Tokenize cuts text into sentences and tokens.
//
// A token is a run of letters and digits, or one other visible character; each
// Han character stands alone. A sentence ends at a line break, or at a full
// stop, question mark or exclamation mark that is followed by white space and
// no lower-case letter; those of Chinese and Japanese need no space. Initials
// and titles such as "Dr." do not end one.
func Tokenize(text string) Document {
	return segment(text, nil)
}

// Annotate is [Tokenize] for a text with entities. The edge of a mark always
// ends a token, and no sentence ends inside one. White space at a mark's edges
// is left out of it. Marks may come in any order, but must not overlap.
func Annotate(text string, marks []Mark) (Document, error) {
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
	return segment(text, marks), nil
}

func segment(text string, marks []Mark) Document {
	var tokens []Token // offsets into text
	var spans []Span   // indices into tokens
	at := 0
	for _, m := range marks {
		tokens = appendTokens(tokens, text, at, m.Start)
		first := len(tokens)
		tokens = appendTokens(tokens, text, m.Start, m.End)
		spans, at = append(spans, Span{first, len(tokens), m.Label}), m.End
	}
	tokens = appendTokens(tokens, text, at, len(text))

	d := Document{Text: text}
	var found []Span
	first := 0
	for end := 1; end <= len(tokens); end++ {
		if len(spans) > 0 && spans[0].Start < end {
			end = spans[0].End
			found, spans = append(found, Span{spans[0].Start - first, end - first, spans[0].Label}), spans[1:]
		}
		if end == len(tokens) || end-first >= longestSentence || endsSentence(text, tokens[first:end], tokens[end]) {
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
func appendTokens(tokens []Token, text string, from, to int) []Token {
	const zeroWidthJoiner, zeroWidthNonJoiner, softHyphen = '\u200d', '\u200c', '\u00ad'
	open, inWord, joined := false, false, false
	for at := from; at < to; {
		r, size := utf8.DecodeRuneInString(text[at:to])
		at += size
		letter := (unicode.IsLetter(r) || unicode.IsDigit(r)) && (r < unicode.MaxLatin1 || !unicode.Is(unicode.Han, r))
		skinTone := r >= 0x1f3fb && r <= 0x1f3ff
		attaches := unicode.IsMark(r) || skinTone || r == zeroWidthJoiner || r == zeroWidthNonJoiner || r == softHyphen
		// Two regional indicators are one flag.
		flag := open && unicode.Is(unicode.Regional_Indicator, r) && isOne(text[tokens[len(tokens)-1].Start:at-size], unicode.Regional_Indicator)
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

func blank(r rune) bool {
	const byteOrderMark, zeroWidthSpace = '\ufeff', '\u200b'
	return unicode.IsSpace(r) || r == byteOrderMark || r == zeroWidthSpace || unicode.Is(unicode.Bidi_Control, r)
}

// isOne reports whether word is a single character of one of the classes.
func isOne(word string, classes ...*unicode.RangeTable) bool {
	r, size := utf8.DecodeRuneInString(word)
	return size == len(word) && unicode.In(r, classes...)
}

// The abbreviations after which a full stop usually leads into a name, and into a number.
var (
	beforeName   = strings.Fields(`dr dra drs mr mrs ms prof sr sra srta jr st mt ave av avda rd gen col lt sgt capt gov sen rep rev hon vs`)
	beforeNumber = strings.Fields(`no fig tel jan feb aug sept oct nov dec`)
)

// endsSentence reports whether a sentence with these tokens ends before next.
func endsSentence(text string, tokens []Token, next Token) bool {
	word := func(i int) string { return text[tokens[i].Start:tokens[i].End] }
	touches := func(i int) bool { return i > 0 && tokens[i-1].End == tokens[i].Start }
	last, following := len(tokens)-1, text[next.Start:next.End]
	gap := text[tokens[last].End:next.Start]
	if strings.ContainsAny(gap, "\n\v\f\r\u0085\u2028\u2029") {
		return true
	}
	if gap == "" && (closes(following) || isOne(following, unicode.Sentence_Terminal)) {
		return false
	}
	for touches(last) && closes(word(last)) {
		last--
	}
	first, _ := utf8.DecodeRuneInString(following)
	switch stop := word(last); {
	case stop == "。" || stop == "！" || stop == "？":
		return true
	case gap == "" || unicode.IsLower(first) || !isOne(stop, unicode.Sentence_Terminal):
		return false
	case stop != ".":
		return true
	case last == 0:
		return false
	}
	before := strings.ToLower(word(last - 1))
	clitic := touches(last-1) && strings.ContainsAny(word(last-2), "'’") // Parkinson's.
	initial := isOne(before, unicode.Ll) && !clitic
	return !initial && !slices.Contains(beforeName, before) && (unicode.IsLetter(first) || !slices.Contains(beforeNumber, before))
}

// closes reports whether word may close a quotation or a bracket.
func closes(word string) bool {
	return word == `"` || word == "'" || isOne(word, unicode.Pe, unicode.Pf)
}
