package pretrained

import "github.com/tagloom/tagloom/nerlib/internal/subword"

// minWindow has room for the two special tokens, and for an overlap.
const minWindow = 6

// A Layout is a passage as input to a transformer.
type Layout struct {
	Windows [][]int32 // of ids, each between its two special tokens
	Runs    []Run     // in the order of the words; each word has at least one
}

// A Run is those subwords of a word that take their states from one window. Only a word on the border of two has several.
type Run struct {
	Word, Window int
	From, To     int     // in the window
	Share        float32 // of each of these in the mean of the word's subwords
}

// Subwords returns the total length of the windows.
func (l Layout) Subwords() (n int) {
	for _, window := range l.Windows {
		n += len(window)
	}
	return n
}

type splitter struct {
	tokenizer *subword.Tokenizer
	window    int
}

func (f *files) splitter() (splitter, error) {
	t, err := f.tokenizer()
	return splitter{t, f.config.Window}, err
}

// layOut splits a passage into windows. Where it does not fit one window, each overlaps the last by a quarter
// or more, and a subword takes its state from the window in which it lies further from the edge.
func (c splitter) layOut(words []string) (l Layout) {
	var ids []int32
	ends := make([]int, len(words))
	for i := range words {
		before := len(ids)
		ids = c.tokenizer.Append(ids, c.tokenizer.Truecased(words, i))
		if len(ids) == before { // the tokenizer drops it
			ids = append(ids, c.tokenizer.Unknown)
		}
		ends[i] = len(ids)
	}
	size := min(c.window-2, len(ids))
	startOf := func(window int) int { return min(window*(size-size/4), len(ids)-size) }
	for word, wordStart, at := 0, 0, 0; at < len(ids); {
		window := len(l.Windows)
		start, border := startOf(window), len(ids)
		if start+size < len(ids) {
			border = (startOf(window+1) + start + size) / 2
		}
		sequence := append(append(make([]int32, 0, size+2), c.tokenizer.First), ids[start:start+size]...)
		l.Windows = append(l.Windows, append(sequence, c.tokenizer.Last))
		for at < border {
			to := min(border, ends[word])
			l.Runs = append(l.Runs, Run{word, window, 1 + at - start, 1 + to - start, 1 / float32(ends[word]-wordStart)})
			at = to
			if at == ends[word] {
				word, wordStart = word+1, at
			}
		}
	}
	return l
}
