package codec

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
)

// A givenToken is a token that a record places in its text, in code points.
type givenToken struct {
	Start offset `json:"start"`
	End   offset `json:"end"`
	POS   string `json:"pos"`
	Tag   string `json:"tag"`
}

// hasOwnTokens recognises a line of our own JSONL.
func hasOwnTokens(rec record) bool {
	return firstIn(rec["sentences"]) == ']' || firstIn(rec["sentences"]) == '[' && json.Unmarshal(rec["sentences"], new([][][2]offset)) == nil
}

// givenTokens returns the tokens of each sentence where a record has both, as
// our own JSONL and spaCy's Doc.to_json() do.
func givenTokens(rec record) [][]givenToken {
	var sentences [][]givenToken
	var own [][][2]offset
	if rec["sentences"] != nil && json.Unmarshal(rec["sentences"], &own) == nil && len(own) > 0 {
		var pos [][]string
		_ = json.Unmarshal(rec["pos"], &pos) // it is optional
		pos = append(pos, make([][]string, len(own))...)
		for i, offsets := range own {
			tokens := make([]givenToken, len(offsets))
			for t, o := range offsets {
				tokens[t] = givenToken{Start: o[0], End: o[1], POS: field(pos[i], t)}
			}
			sentences = append(sentences, tokens)
		}
		return sentences
	}
	var tokens, bounds []givenToken
	if rec["tokens"] == nil || json.Unmarshal(rec["tokens"], &tokens) != nil || len(tokens) == 0 {
		return nil
	}
	_ = json.Unmarshal(rec["sents"], &bounds) // without them the record is one sentence
	for _, b := range bounds {
		if n := slices.IndexFunc(tokens, func(t givenToken) bool { return t.Start >= b.End }); n < 0 {
			break
		} else if n > 0 {
			sentences, tokens = append(sentences, tokens[:n]), tokens[n:]
		}
	}
	return append(sentences, tokens)
}

// tokenized makes a document of given tokens. It fails unless they cover the
// text in order, and each mark is whole tokens of one sentence.
func tokenized(text string, sentences [][]givenToken, c counting, marks []data.Mark) (data.Document, bool) {
	if sentences == nil {
		return data.Document{}, false
	}
	var offsets []int
	for _, tokens := range sentences {
		for _, t := range tokens {
			offsets = append(offsets, int(t.Start), int(t.End))
		}
	}
	bytes := c.byteOffsets(text, offsets)
	d := data.Document{Text: text}
	at := 0
	for _, tokens := range sentences {
		var s data.Sentence
		first := -1 // the token at which the next mark starts
		for _, t := range tokens {
			start, hasStart := bytes[int(t.Start)]
			end, hasEnd := bytes[int(t.End)]
			if !hasStart || !hasEnd || start < at || end <= start || strings.TrimFunc(text[at:start], blank) != "" {
				return d, false
			}
			at = end
			if strings.TrimFunc(text[start:end], blank) == "" && (len(marks) == 0 || marks[0].Start != start) {
				continue // spaCy makes tokens of extra white space
			}
			if len(s.Tokens) == 0 {
				s.Offset = start
			}
			if len(marks) > 0 && marks[0].Start == start {
				first = len(s.Tokens)
			}
			s.Tokens, s.POS = append(s.Tokens, data.Token{Start: start - s.Offset, End: end - s.Offset}), append(s.POS, cmp.Or(t.POS, t.Tag))
			s.Text = text[s.Offset:end]
			if first >= 0 && marks[0].End == end {
				s.Spans = append(s.Spans, data.Span{Start: first, End: len(s.Tokens), Label: marks[0].Label})
				marks, first = marks[1:], -1
			}
		}
		if !slices.ContainsFunc(s.POS, func(pos string) bool { return pos != "" }) {
			s.POS = nil
		}
		if len(s.Tokens) > 0 {
			d.Sentences = append(d.Sentences, s)
		}
	}
	return d, len(marks) == 0 && strings.TrimFunc(text[at:], blank) == ""
}
