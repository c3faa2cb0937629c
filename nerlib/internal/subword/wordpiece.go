package subword

import "unicode/utf8"

const bertMaxCharacters = 100

// wordPiece takes the longest subword that fits, again and again. A part that it
// cannot finish, or that is too long, is unknown as a whole.
type wordPiece struct {
	vocabulary
	unknown       int32
	prefix        string // of every subword but a part's first
	maxCharacters int
}

func (w *wordPiece) tokenize(ids []int32, part string) []int32 {
	if utf8.RuneCountInString(part) > w.maxCharacters {
		return append(ids, w.unknown)
	}
	start := len(ids)
	for prefix := ""; part != ""; prefix = w.prefix {
		id, length := w.longestMatch(prefix, part)
		if length == 0 {
			return append(ids[:start], w.unknown)
		}
		ids, part = append(ids, id), part[length:]
	}
	return ids
}

func (w *wordPiece) longestMatch(prefix, text string) (id int32, length int) {
	subword := append(append(make([]byte, 0, 128), prefix...), text[:min(len(text), w.longest)]...)
	for ; len(subword) > len(prefix); subword = subword[:len(subword)-1] {
		if id, ok := w.ids[string(subword)]; ok {
			return id, len(subword) - len(prefix)
		}
	}
	return none, 0
}
