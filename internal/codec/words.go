package codec

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/text"
)

// sentence gives the words a text: the file's own if it spells them, else the words put together.
func (b *builder) sentence() data.Sentence {
	text, between := strings.TrimSpace(b.original), " "
	if areCharacters(b.words) {
		b.spaced = b.spaced || len(b.blanks) > 0 && len(b.words)-len(b.blanks) > 1
		if b.spaced || slices.ContainsFunc(b.words, startsUnspaced) {
			between = ""
		}
	}
	if len(b.blanks) > 0 && between == "" {
		var whole strings.Builder
		for _, word := range b.words {
			whole.WriteString(cmp.Or(word, " "))
		}
		text = strings.TrimSpace(whole.String())
	}
	if len(b.blanks) > 0 {
		b.resolveBlanks(text != "")
	}
	if text == "" && len(b.unspaced) > 0 {
		text = b.spacedAsMarked()
	}
	tokens := locate(b.words, text)
	if tokens == nil {
		text = strings.Join(b.words, between)
		tokens = locate(b.words, text)
	}
	b.piece.Raw = b.piece.Raw || b.spaced
	s := data.Sentence{Text: text, Tokens: tokens, Spans: b.spans}
	if slices.ContainsFunc(b.pos, func(pos string) bool { return pos != "" && pos != "_" }) {
		s.POS = slices.Clone(b.pos)
	}
	return s
}

// spacedAsMarked puts a space after each word, unless the file says that it has none.
func (b *builder) spacedAsMarked() string {
	var text strings.Builder
	for i, word := range b.words {
		text.WriteString(word)
		if _, unspaced := slices.BinarySearch(b.unspaced, i); !unspaced && i+1 < len(b.words) {
			text.WriteByte(' ')
		}
	}
	return text.String()
}

// areCharacters reports whether no word is more than one character with its marks.
func areCharacters(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool {
		_, rest, _, _ := uniseg.FirstGraphemeClusterInString(word, -1)
		return rest != ""
	})
}

func startsUnspaced(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return text.IsUnspaced(first)
}

// resolveBlanks drops the words that are white space if the sentence has a text that keeps them, and else makes them visible.
func (b *builder) resolveBlanks(drop bool) {
	kept, index := 0, make([]int, len(b.words)+1) // index is each word's new place
	for i, word := range b.words {
		isBlank := strings.TrimSpace(word) == ""
		if isBlank && !drop {
			b.in.note(b.blanks[0], "empty words read as _")
			word = "_"
		}
		if !isBlank || !drop {
			b.words[kept], b.pos[kept] = word, b.pos[i]
			kept++
		}
		index[i+1] = kept
	}
	b.words, b.pos = b.words[:kept], b.pos[:kept]
	moved := func(spans []data.Span) []data.Span {
		for i, span := range spans {
			spans[i] = data.Span{Start: index[span.Start], End: index[span.End], Label: span.Label}
		}
		return slices.DeleteFunc(spans, func(span data.Span) bool { return span.Start == span.End })
	}
	before := len(b.spans) + len(b.parted)
	for i, parts := range b.parted {
		b.parted[i] = moved(parts)
	}
	b.spans, b.parted = moved(b.spans), slices.DeleteFunc(b.parted, func(parts data.Discontinuous) bool { return len(parts) == 0 })
	b.in.Count(message.Plain("entities without any text left out"), before-len(b.spans)-len(b.parted), b.in.Where(b.blanks[0]))
}

// locate places words in a text. It returns nil unless only white space lies between them.
func locate(words []string, text string) []data.Token {
	if text == "" {
		return nil
	}
	tokens := make([]data.Token, len(words))
	rest := text
	for i, word := range words {
		after, ok := strings.CutPrefix(strings.TrimLeftFunc(rest, unicode.IsSpace), word)
		if !ok {
			return nil
		}
		rest = after
		end := len(text) - len(rest)
		tokens[i] = data.Token{Start: end - len(word), End: end}
	}
	if rest != "" {
		return nil
	}
	return tokens
}
