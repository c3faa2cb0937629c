package codec

import (
	"cmp"
	"encoding/json"
	"slices"
	"sort"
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
	if rec["tokens"] == nil || json.Unmarshal(rec["tokens"], &tokens) != nil || len(tokens) == 0 || tokens[0].End == 0 {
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
// text in order, and each entity is whole tokens. Sentences that an entity lies across become one.
func tokenized(text string, sentences [][]givenToken, c counting, marks []data.Mark, gapped [][]data.Mark) (data.Document, bool) {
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
	extents := slices.Clone(marks)
	for _, parts := range gapped {
		extents = append(extents, data.Mark{Start: parts[0].Start, End: parts[len(parts)-1].End})
	}
	slices.SortFunc(extents, func(a, b data.Mark) int { return a.Start - b.Start })
	at, reach := 0, 0 // reach is the furthest end of the entities that have started
	var s data.Sentence
	for i, tokens := range sentences {
		for _, t := range tokens {
			start, hasStart := bytes[int(t.Start)]
			end, hasEnd := bytes[int(t.End)]
			if !hasStart || !hasEnd || start < at || end <= start || strings.TrimFunc(text[at:start], blank) != "" {
				return d, false
			}
			at = end
			if strings.TrimFunc(text[start:end], blank) == "" {
				continue // spaCy makes tokens of extra white space
			}
			if len(s.Tokens) == 0 {
				s.Offset = start
			}
			s.Tokens, s.POS = append(s.Tokens, data.Token{Start: start - s.Offset, End: end - s.Offset}), append(s.POS, cmp.Or(t.POS, t.Tag))
			s.Text = text[s.Offset:end]
		}
		for ; len(extents) > 0 && extents[0].Start < at; extents = extents[1:] {
			reach = max(reach, extents[0].End)
		}
		if reach > at && i+1 < len(sentences) {
			continue // the next sentence joins this one
		}
		if !slices.ContainsFunc(s.POS, func(pos string) bool { return pos != "" }) {
			s.POS = nil
		}
		if len(s.Tokens) > 0 {
			d.Sentences = append(d.Sentences, s)
		}
		s = data.Sentence{}
	}
	return d, strings.TrimFunc(text[at:], blank) == "" && attach(d.Sentences, marks, gapped)
}

// attach gives sentences their entities, and reports whether each is whole tokens of one sentence.
func attach(sentences []data.Sentence, marks []data.Mark, gapped [][]data.Mark) bool {
	find := func(parts ...data.Mark) (s *data.Sentence, spans []data.Span) {
		i := sort.Search(len(sentences), func(i int) bool { return sentences[i].Offset > parts[0].Start }) - 1
		if i < 0 {
			return nil, nil
		}
		s = &sentences[i]
		for _, m := range parts {
			first, starts := slices.BinarySearchFunc(s.Tokens, m.Start-s.Offset, func(t data.Token, at int) int { return t.Start - at })
			last, ends := slices.BinarySearchFunc(s.Tokens, m.End-s.Offset, func(t data.Token, at int) int { return t.End - at })
			if !starts || !ends {
				return nil, nil
			}
			spans = append(spans, data.Span{Start: first, End: last + 1, Label: m.Label})
		}
		return s, spans
	}
	for _, m := range marks {
		s, spans := find(m)
		if s == nil {
			return false
		}
		s.Spans = append(s.Spans, spans...)
	}
	for _, parts := range gapped {
		s, spans := find(parts...)
		if s == nil {
			return false
		}
		s.Discontinuous = append(s.Discontinuous, spans)
	}
	for i := range sentences {
		sentences[i].SetMentions(sentences[i].Spans)
		slices.SortStableFunc(sentences[i].Discontinuous, func(a, b data.Discontinuous) int { return a[0].Start - b[0].Start })
	}
	return true
}
