package redact

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/text"
)

// A Doubt is a word that was left visible, and that the model takes to be among the likeliest to be an identifier.
type Doubt struct {
	Text        string  `json:"text"`
	Label       string  `json:"label"`
	Probability float64 `json:"probability"` // of being in an entity, where that is highest
	Where       string  `json:"where"`       // the file and line of that place
	Before      string  `json:"before"`      // the redacted text on either side of it
	After       string  `json:"after"`
}

// leastDoubt is the probability from which a visible word is worth a look, and mostDoubts how many a person is shown.
const leastDoubt, mostDoubts = 1e-4, 200

// standsOut reports whether a token is worth a look whatever the model thinks:
// it is an uncommon word with a capital inside a sentence, or a number that is too long for a year.
func standsOut(s *data.Sentence, t int) bool {
	word := s.Word(t)
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsDigit(first) && len(word) > len("2020") && !hasLetter(word) ||
		t > 0 && unicode.IsUpper(first) && hasSmall(word) && classOf(word) == uncommon
}

// A tally sums up what a redactor's scopes have hidden and left.
type tally struct {
	counts         map[string]int
	total, shifted int
	doubts         map[string]Doubt // by key
	floor          float64          // a doubt below it is no longer among the likeliest
}

func (t *tally) count(label string, isShifted bool) {
	if isShifted {
		t.shifted++
		return
	}
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	t.counts[label]++
	t.total++
}

// ResetSummary forgets the counts and the doubts so far.
func (r *Redactor) ResetSummary() { r.tally = tally{} }

// Total returns how many entities have been hidden.
func (r *Redactor) Total() int { return r.tally.total }

// Shifted returns how many dates have been shifted, and so not hidden.
func (r *Redactor) Shifted() int { return r.tally.shifted }

// Counts returns how many entities of each label have been hidden.
func (r *Redactor) Counts() map[string]int {
	counts := map[string]int{}
	maps.Copy(counts, r.tally.counts)
	return counts
}

// Doubts returns the visible words that are likeliest to be identifiers, each once, and the likeliest first.
func (r *Redactor) Doubts() []Doubt { return r.tally.likeliest() }

func (t *tally) likeliest() []Doubt {
	all := slices.SortedFunc(maps.Values(t.doubts), func(a, b Doubt) int {
		return cmp.Or(cmp.Compare(b.Probability, a.Probability), cmp.Compare(a.Text, b.Text))
	})
	return all[:min(len(all), mostDoubts)]
}

// review notes those of a field's doubtful words that its edits leave.
func (t *tally) review(f *Field, words tokens, edits []Edit, where string) {
	for _, doubt := range f.Doubts {
		word, at := words.word(doubt.Start), words.spans[doubt.Start]
		if doubt.Probability <= t.floor || !isDistinctive(word) || t.doubts[text.Key(word)].Probability >= doubt.Probability {
			continue
		}
		next := sort.Search(len(edits), func(i int) bool { return edits[i].End > at.Start })
		if next < len(edits) && edits[next].Start < at.End {
			continue
		}
		if t.doubts == nil {
			t.doubts = map[string]Doubt{}
		}
		const reach = 12 // tokens
		from, to := words.spans[max(0, doubt.Start-reach)].Start, words.spans[min(len(words.spans)-1, doubt.Start+reach)].End
		t.doubts[strings.Clone(text.Key(word))] = Doubt{
			strings.Clone(word), doubt.Label, doubt.Probability, where, excerpt(f.Text, from, at.Start, edits), excerpt(f.Text, at.End, to, edits),
		}
		if len(t.doubts) == 2*mostDoubts {
			t.floor = t.likeliest()[mostDoubts-1].Probability
			maps.DeleteFunc(t.doubts, func(_ string, d Doubt) bool { return d.Probability < t.floor })
		}
	}
}

// excerpt returns a copy of the bytes [from, to) of a text, with its edits made.
func excerpt(original string, from, to int, edits []Edit) string {
	var inside []Edit
	for _, e := range edits[sort.Search(len(edits), func(i int) bool { return edits[i].End > from }):] {
		if e.Start >= to {
			break
		}
		e.Start, e.End = max(e.Start, from)-from, min(e.End, to)-from
		inside = append(inside, e)
	}
	return strings.Clone(Apply(original[from:to], inside))
}
