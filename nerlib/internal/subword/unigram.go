package subword

import (
	"slices"
	"unicode/utf8"
)

// unknownPenalty is how far an unknown character scores below the rarest subword.
const unknownPenalty = 10

// unigram finds the likeliest segmentation by Viterbi's algorithm. Unknown characters in a row make one subword.
type unigram struct {
	vocabulary
	unknown      int32
	unknownScore float64
}

func newUnigram(vocab vocabulary, unknown int32, added []addedToken) *unigram {
	for _, token := range added {
		if token.Special { // so that no text is tokenized as a special token
			delete(vocab.ids, token.Content)
		}
	}
	return &unigram{vocab, unknown, slices.Min(vocab.scores) - unknownPenalty}
}

// An ending is the last subword of the best segmentation of the text up to some byte.
type ending struct {
	score  float64 // of the whole segmentation
	id     int32
	length int32 // in bytes; 0 until one is found
}

func (u *unigram) tokenize(ids []int32, part string) []int32 {
	best := append(make([]ending, 0, 64), make([]ending, len(part)+1)...) // [byte]
	offer := func(start, end int, id int32, score float64) {
		score += best[start].score
		if best[end].length == 0 || score > best[end].score {
			best[end] = ending{score, id, int32(end - start)}
		}
	}
	for start, character := range part {
		second := start + utf8.RuneLen(character)
		for end := second; end <= min(len(part), start+max(u.longest, utf8.UTFMax)); end++ {
			if end < len(part) && !utf8.RuneStart(part[end]) {
				continue
			}
			if id, ok := u.ids[part[start:end]]; ok {
				offer(start, end, id, u.scores[id])
			} else if end == second {
				offer(start, end, u.unknown, u.unknownScore)
			}
		}
	}

	first := len(ids)
	for end := len(part); end > 0; end -= int(best[end].length) {
		if id := best[end].id; id != u.unknown || len(ids) == first || ids[len(ids)-1] != id {
			ids = append(ids, id)
		}
	}
	slices.Reverse(ids[first:])
	return ids
}
