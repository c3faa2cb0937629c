package subword

import "unicode/utf8"

const bertMaxCharacters = 100

// wordPiece takes the longest piece that fits, again and again. A part that it
// cannot finish, or that is too long, is unknown as a whole.
type wordPiece struct {
	vocabulary
	unknown       int32
	prefix        string // of every piece but a part's first
	maxCharacters int
}

func (w *wordPiece) cut(ids []int32, part string) []int32 {
	if utf8.RuneCountInString(part) > w.maxCharacters {
		return append(ids, w.unknown)
	}
	start := len(ids)
	for prefix := ""; part != ""; prefix = w.prefix {
		id, length := w.longestPiece(prefix, part)
		if length == 0 {
			return append(ids[:start], w.unknown)
		}
		ids, part = append(ids, id), part[length:]
	}
	return ids
}

func (w *wordPiece) longestPiece(prefix, text string) (id int32, length int) {
	piece := append(append(make([]byte, 0, 128), prefix...), text[:min(len(text), w.longest)]...)
	for ; len(piece) > len(prefix); piece = piece[:len(piece)-1] {
		if id, ok := w.ids[string(piece)]; ok {
			return id, len(piece) - len(prefix)
		}
	}
	return none, 0
}
