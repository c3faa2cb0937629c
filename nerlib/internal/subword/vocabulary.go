package subword

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A vocabulary is a model's subwords.
type vocabulary struct {
	ids     map[string]int32
	scores  []float64 // [id] a subword's log probability, in a Unigram model
	size    int       // every id is below it
	longest int       // the bytes in a subword
}

func (v *vocabulary) add(subword string, id int32) {
	v.ids[subword] = id
	v.size, v.longest = max(v.size, int(id)+1), max(v.longest, len(subword))
}

func (v *vocabulary) need(subword string) (int32, error) {
	id, ok := v.ids[subword]
	if !ok {
		return none, fmt.Errorf("the vocabulary lacks %q", subword)
	}
	return id, nil
}

// readVocabulary reads {subword: id, ...} or [[subword, score], ...].
func readVocabulary(raw json.RawMessage) (vocabulary, error) {
	text := scalars(raw)
	scored := strings.HasPrefix(string(text), "[")
	v := vocabulary{ids: make(map[string]int32, strings.Count(string(text), `"`)/2)}
	for {
		subword, ok := text.nextString()
		if !ok {
			break
		}
		number := text.nextNumber()
		if scored {
			score, err := strconv.ParseFloat(number, 64)
			if err != nil {
				return v, fmt.Errorf("the subword %q has no score", subword)
			}
			v.add(subword, int32(len(v.scores)))
			v.scores = append(v.scores, score)
			continue
		}
		id, err := strconv.ParseUint(number, 10, 31)
		if err != nil {
			return v, fmt.Errorf("the subword %q has no id", subword)
		}
		v.add(subword, int32(id))
	}
	if v.size == 0 || text != "" {
		return v, errors.New("the model has no vocabulary of subwords")
	}
	return v, nil
}

// scalars is valid JSON, read as a row of strings and numbers with no regard to
// nesting. For a quarter of a million subwords, that is much faster than decoding it.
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
