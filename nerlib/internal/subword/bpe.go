package subword

import (
	"cmp"
	"container/heap"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"
)

// bpe starts from characters, and merges neighbours in the order in which training did.
type bpe struct {
	vocabulary
	merges      map[[2]int32]merge // by the ids of the two neighbours
	unknown     int32              // if none, an unknown character is dropped
	fuseUnknown bool
}

type merge struct{ rank, id int32 }

func newBPE(spec modelSpec, vocab vocabulary, merges iter.Seq2[string, string]) (*bpe, error) {
	switch {
	case spec.Prefix != "":
		return nil, unsupported("BPE option", "continuing_subword_prefix")
	case spec.Suffix != "":
		return nil, unsupported("BPE option", "end_of_word_suffix")
	case spec.IgnoreMerges:
		return nil, unsupported("BPE option", "ignore_merges")
	case spec.Dropout != 0:
		return nil, unsupported("BPE option", "dropout")
	}
	b := &bpe{vocab, make(map[[2]int32]merge, len(vocab.ids)), none, spec.FuseUnknown}
	if id, ok := vocab.ids[spec.UnknownToken]; ok {
		b.unknown = id
	}
	var rank int32
	for left, right := range merges {
		leftID, leftErr := vocab.need(left)
		rightID, rightErr := vocab.need(right)
		id, err := vocab.need(left + right)
		if err := cmp.Or(leftErr, rightErr, err); err != nil {
			return nil, fmt.Errorf("merge %d: %w", rank+1, err)
		}
		b.merges[[2]int32{leftID, rightID}] = merge{rank, id}
		rank++
	}
	if rank == 0 {
		return nil, errors.New("the BPE model has no merges")
	}
	return b, nil
}

// listedMerges yields the pairs in ["a b", ...] or [["a", "b"], ...].
func listedMerges(list json.RawMessage) iter.Seq2[string, string] {
	return func(yield func(left, right string) bool) {
		text := scalars(list)
		paired := strings.HasPrefix(strings.TrimSpace(strings.TrimPrefix(string(text), "[")), "[")
		for text.skipPunctuation(); text != ""; text.skipPunctuation() {
			left, ok := text.nextString()
			var right string
			if paired {
				right, _ = text.nextString()
			} else {
				left, right, _ = strings.Cut(left, " ")
			}
			if !yield(left, right) || !ok { // what is no string is yielded as an empty subword, which no vocabulary has
				return
			}
		}
	}
}

// mergesOnLines yields the pairs in merges.txt.
func mergesOnLines(lines string) iter.Seq2[string, string] {
	return func(yield func(left, right string) bool) {
		for line := range strings.Lines(lines) {
			left, right, _ := strings.Cut(strings.TrimRight(line, " \t\r\n"), " ")
			if left+right != "" && left != "#version:" && !yield(left, right) {
				return
			}
		}
	}
}

// A symbol is a subword in a doubly linked list.
type symbol struct{ id, previous, next int32 }

func (b *bpe) tokenize(ids []int32, part string) []int32 {
	symbols := b.characters(make([]symbol, 0, 32), part)
	mergeAt := func(at int32) (merge, bool) {
		if at == none || int(symbols[at].next) == len(symbols) {
			return merge{}, false
		}
		m, ok := b.merges[[2]int32{symbols[at].id, symbols[symbols[at].next].id}]
		return m, ok
	}
	queue := make(candidates, 0, len(symbols))
	offer := func(at int32) {
		if m, ok := mergeAt(at); ok {
			queue.push(candidate{m.rank, at})
		}
	}
	for at := range symbols {
		offer(int32(at))
	}
	for len(queue) > 0 {
		c := queue.pop()
		m, ok := mergeAt(c.at)
		if !ok || m.rank != c.rank { // one of the two has merged with another since
			continue
		}
		left, right := &symbols[c.at], &symbols[symbols[c.at].next]
		left.id, left.next, right.id = m.id, right.next, none
		if int(left.next) < len(symbols) {
			symbols[left.next].previous = c.at
		}
		offer(left.previous)
		offer(c.at)
	}
	for _, s := range symbols {
		if s.id != none {
			ids = append(ids, s.id)
		}
	}
	return ids
}

func (b *bpe) characters(symbols []symbol, part string) []symbol {
	for _, character := range part {
		id, known := b.ids[string(character)]
		n := int32(len(symbols))
		if !known && (b.unknown == none || b.fuseUnknown && n > 0 && symbols[n-1].id == b.unknown) {
			continue
		}
		if !known {
			id = b.unknown
		}
		symbols = append(symbols, symbol{id, n - 1, n + 1})
	}
	return symbols
}

// A candidate is a merge of the symbol at some place with the next.
type candidate struct{ rank, at int32 }

// candidates is a heap: the lowest rank comes first, and of those the leftmost.
type candidates []candidate

func (q candidates) Len() int      { return len(q) }
func (q candidates) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q candidates) Less(i, j int) bool {
	return q[i].rank < q[j].rank || q[i].rank == q[j].rank && q[i].at < q[j].at
}

// Push and Pop leave the element to push and pop, which saves boxing it.
func (*candidates) Push(any) {}
func (q *candidates) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}

func (q *candidates) push(c candidate) {
	*q = append(*q, c)
	heap.Push(q, nil)
}

func (q *candidates) pop() candidate {
	first := (*q)[0]
	heap.Pop(q)
	return first
}
