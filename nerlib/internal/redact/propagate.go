package redact

import (
	"strings"
	"unicode/utf8"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/text"
)

// known is the texts that were found in a scope, as a trie of their tokens' keys. The zero value is empty.
type known struct {
	next  map[edge]int      // the node that a token leads to; the root is 0
	texts map[int]entry     // by the node at which each ends
	parts map[string]string // the label of each uncommon word of a person's name
}

type edge struct {
	from int
	key  string
}

type entry struct {
	label        string // that it was first found under
	needsCapital bool   // in lower case it is a common word
}

// record notes an entity, and each part of it alone if it is a person's name.
func (k *known) record(words tokens, f finding, isPerson bool) {
	for f.Start < f.End && !isWord(words.word(f.Start)) {
		f.Start++
	}
	for f.Start < f.End && !isWord(words.word(f.End-1)) {
		f.End--
	}
	if f.Start < f.End && !hasLetter(words.phrase(f.Start, f.End)) && (f.By == given || f.By == recognised) {
		if number := identity(words.phrase(f.Start, f.End)); len(number) >= shortestNumber && !strings.Contains(number, " ") {
			k.add(tokens{number, []data.Token{{End: len(number)}}}, 0, 1, entry{label: f.Label}) // however its digits are grouped
		}
	}
	switch {
	case f.End-f.Start > 1:
		k.add(words, f.Start, f.End, entry{label: f.Label})
	case f.End > f.Start && (f.By == given || isDistinctive(words.word(f.Start))):
		k.addWord(words, f.Start, f.Label)
	}
	for t := f.Start; t < f.End && isPerson; t++ {
		if word := words.word(t); isDistinctive(word) && !hasDigit(word) {
			k.addWord(words, t, f.Label)
			if classOf(word) == uncommon {
				k.parts[strings.Clone(text.Key(word))] = f.Label
			}
		}
	}
}

const shortestNumber = 4 // digits

// keyOf returns the key under which a token is matched.
// A long number has no leading zeros there, since a spreadsheet may have dropped them.
func keyOf(word string) string {
	if short := strings.TrimLeft(word, "0"); len(short) < len(word) && len(short) >= shortestNumber && !hasLetter(short) {
		return short
	}
	return text.Key(word)
}

// isDistinctive reports whether a word alone could give a person away. A letter, a function word or a small number cannot.
func isDistinctive(word string) bool {
	if !hasLetter(word) {
		return utf8.RuneCountInString(word) >= shortestNumber
	}
	return utf8.RuneCountInString(text.Key(word)) > 1 && classOf(word) != functionWord
}

func (k *known) addWord(words tokens, t int, label string) {
	word := words.word(t)
	isCommon := classOf(word) != uncommon || utf8.RuneCountInString(word) <= 2
	k.add(words, t, t+1, entry{label, isCommon && !isLowerCase(word)})
}

func (k *known) add(words tokens, start, end int, e entry) {
	const longest = 32 // tokens; it bounds the time of a search
	if k.next == nil {
		k.next, k.texts, k.parts = map[edge]int{}, map[int]entry{}, map[string]string{}
	}
	node := 0
	for t := start; t < min(end, start+longest); t++ {
		step := edge{node, keyOf(words.word(t))}
		if k.next[step] == 0 {
			k.next[edge{node, strings.Clone(step.key)}] = len(k.next) + 1 // a clone lets the field's text go
		}
		node = k.next[step]
	}
	if old, ok := k.texts[node]; ok {
		e = entry{old.label, old.needsCapital && e.needsCapital}
	}
	k.texts[node] = e
}

// find calls found with the longest occurrence that starts at each token, where there is one.
func (k *known) find(words tokens, keys []string, found func(finding)) {
	for start := 0; start < len(keys) && k.next != nil; start++ {
		best := finding{Start: start, By: propagated}
		for node, end := 0, start; end < len(keys); {
			next, taken := k.next[edge{node, keys[end]}], 1
			if isHyphenated(words, end) && k.next[edge{node, keys[end] + keys[end+2]}] != 0 {
				next, taken = k.next[edge{node, keys[end] + keys[end+2]}], 3
			}
			if next == 0 {
				break
			}
			node, end = next, end+taken
			if e, ok := k.texts[node]; ok && (!e.needsCapital || !isLowerCase(words.word(start))) {
				best.End, best.Label = end, e.label
			}
		}
		if best.End > 0 {
			found(best)
		}
	}
}

// isHyphenated reports whether token t is the start of a word that a hyphen at the end of a line has broken.
func isHyphenated(words tokens, t int) bool {
	return t+2 < len(words.spans) && words.word(t+1) == "-" && words.gap(t+1) == "" && strings.Contains(words.gap(t+2), "\n")
}

// findInside calls found with each token that has a part of a person's name inside it, as a user name or a file's name may.
func (k *known) findInside(keys []string, found func(finding)) {
	const shortest, longest = 4, 64 // bytes
	for t, key := range keys {
		for from := 0; from+shortest <= len(key) && len(key) <= longest && len(k.parts) > 0 && commonWords()[key] == uncommon; from++ {
			for to := from + shortest; to <= len(key); to++ {
				if label, ok := k.parts[key[from:to]]; ok {
					found(finding{Start: t, End: t + 1, Label: label, By: propagated})
				}
			}
		}
	}
}

var units = text.Set("mg mcg g kg ml l mmol iu u units tablet tablets % / mmhg cm mm")

// isQuantity reports whether token t is a part of a decimal or a fraction, or has a unit.
func isQuantity(words tokens, t int) bool {
	joins := func(mark, digits int) bool {
		return digits >= 0 && digits < len(words.spans) && !isWord(words.word(mark)) && hasDigit(words.word(digits)) &&
			words.gap(mark) == "" && words.gap(mark+1) == ""
	}
	return joins(t-1, t-2) || joins(t+1, t+2) || t+1 < len(words.spans) && units[strings.ToLower(words.word(t+1))]
}
