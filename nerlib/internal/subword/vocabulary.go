package subword

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A vocabulary is a model's pieces.
type vocabulary struct {
	ids     map[string]int32
	scores  []float64 // [id] a piece's log probability, in a Unigram model
	size    int       // every id is below it
	longest int       // the bytes in a piece
}

func (v *vocabulary) add(piece string, id int32) {
	v.ids[piece] = id
	v.size, v.longest = max(v.size, int(id)+1), max(v.longest, len(piece))
}

func (v *vocabulary) need(piece string) (int32, error) {
	id, ok := v.ids[piece]
	if !ok {
		return none, fmt.Errorf("the vocabulary lacks %q", piece)
	}
	return id, nil
}

// readVocabulary reads {piece: id, ...} or [[piece, score], ...].
func readVocabulary(raw json.RawMessage) (vocabulary, error) {
	text := scalars(raw)
	scored := strings.HasPrefix(string(text), "[")
	v := vocabulary{ids: make(map[string]int32, strings.Count(string(text), `"`)/2)}
	for {
		piece, ok := text.nextString()
		if !ok {
			break
		}
		number := text.nextNumber()
		if scored {
			score, err := strconv.ParseFloat(number, 64)
			if err != nil {
				return v, fmt.Errorf("the piece %q has no score", piece)
			}
			v.add(piece, int32(len(v.scores)))
			v.scores = append(v.scores, score)
			continue
		}
		id, err := strconv.ParseUint(number, 10, 31)
		if err != nil {
			return v, fmt.Errorf("the piece %q has no id", piece)
		}
		v.add(piece, int32(id))
	}
	if v.size == 0 || text != "" {
		return v, errors.New("the model has no vocabulary of pieces")
	}
	return v, nil
}

// scalars is valid JSON, read as a row of strings and numbers with no regard to
// nesting. For a quarter of a million pieces, that is much quicker than decoding it.
type scalars string

func (s *scalars) skipPunctuation() {
	for len(*s) > 0 && strings.IndexByte(" \n,[]:{}\r\t", (*s)[0]) >= 0 {
		*s = (*s)[1:]
	}
}

func (s *scalars) nextString() (string, bool) {
	s.skipPunctuation()
	text := string(*s)
	if !strings.HasPrefix(text, `"`) {
		return "", false
	}
	end, escaped := 1, false
	for ; text[end] != '"'; end++ {
		if text[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	*s = scalars(text[end+1:])
	if !escaped {
		return text[1:end], true
	}
	var value string
	err := json.Unmarshal([]byte(text[:end+1]), &value)
	return value, err == nil
}

func (s *scalars) nextNumber() string {
	s.skipPunctuation()
	text, end := string(*s), 0
	for end < len(text) && ('0' <= text[end] && text[end] <= '9' || strings.IndexByte("-.eE+", text[end]) >= 0) {
		end++
	}
	*s = scalars(text[end:])
	return text[:end]
}
