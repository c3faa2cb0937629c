package ruleset

import (
	"slices"
	"sort"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/text"
	"github.com/tagloom/tagloom/nerlib/internal/pattern"
)

// A Match is the tokens [Start, End) that a rule matches first. Rules count from 0.
type Match struct{ Start, End, Rule int }

// Match returns a document's matches in order. None overlaps another, and their tokens count through all its sentences.
//
// In running text a match may reach from one sentence into the next, since a line break or an abbreviation may have split them.
// It never crosses a blank line.
func (r *Set) Match(d *data.Document) (matches []Match) {
	r.indexing.Do(func() {
		var patterns []*pattern.Pattern
		for _, one := range r.rules {
			one.phrases, patterns = newPhrases(one.List, one.IgnoreCase), append(patterns, one.pattern)
		}
		r.sieve = pattern.NewSieve(patterns)
	})
	before := 0 // tokens
	for first := 0; first < len(d.Sentences); {
		run := newRun(d, first)
		for _, m := range r.matchRun(run) {
			matches = append(matches, Match{before + m.Start, before + m.End, m.Rule})
		}
		first, before = first+len(run.sentences), before+len(run.tokens)
	}
	return matches
}

// MatchSentences returns the matches of each sentence, whose tokens count from its start. One that reaches over its end is truncated there.
func (r *Set) MatchSentences(d *data.Document) [][]Match {
	all, matches, first := make([][]Match, len(d.Sentences)), r.Match(d), 0
	for i, s := range d.Sentences {
		end := first + len(s.Tokens)
		for len(matches) > 0 && matches[0].Start < end {
			m := matches[0]
			all[i] = append(all[i], Match{max(0, m.Start-first), min(end, m.End) - first, m.Rule})
			if m.End > end {
				break
			}
			matches = matches[1:]
		}
		first = end
	}
	return all
}

func (r *Set) matchRun(run *run) (matches []Match) {
	var taken []bool
	ends := r.sieve.Ends(run.text)
	for i, one := range r.rules {
		if one.pattern != nil && (ends == nil || ends[i] == nil) {
			continue
		}
		take := func(start, end int) {
			if taken == nil {
				taken = make([]bool, len(run.tokens))
			}
			for t, going := start, false; t < end; t++ {
				if !taken[t] && !going {
					matches = append(matches, Match{t, t, i})
				}
				going, taken[t] = !taken[t], true
				if going {
					matches[len(matches)-1].End++
				}
			}
		}
		if one.pattern == nil {
			one.phrases.find(run, take)
		} else {
			run.findPattern(one.pattern, ends[i], take)
		}
	}
	slices.SortFunc(matches, func(a, b Match) int { return a.Start - b.Start })
	return matches
}

// A run is sentences that a match may reach across, as a reader sees them: on one line, and in normal form.
type run struct {
	text      string
	tokens    []data.Token // in text
	sentences []stretch

	plain, folded []string // by token, once they are needed
}

// A stretch is the tokens [start, end) of a run.
type stretch struct{ start, end int }

// newRun returns the run that starts with a sentence of a document.
func newRun(d *data.Document, first int) *run {
	r, line := &run{}, strings.Builder{}
	for i := first; i < len(d.Sentences); i++ {
		s := &d.Sentences[i]
		if i > first {
			gap, joined := gapBefore(d, i)
			if !joined {
				break
			}
			r.writeGap(&line, gap)
		}
		r.sentences = append(r.sentences, stretch{start: len(r.tokens), end: len(r.tokens) + len(s.Tokens)})
		r.tokens = slices.Grow(r.tokens, len(s.Tokens))
		for t, token := range s.Tokens {
			if t > 0 {
				r.writeGap(&line, s.Text[s.Tokens[t-1].End:token.Start])
			}
			start := line.Len()
			line.WriteString(text.Word(s.Word(t)))
			r.tokens = append(r.tokens, data.Token{Start: start, End: line.Len()})
		}
	}
	r.text = line.String()
	return r
}

// gapBefore returns the white space before sentence i, and whether a match may cross it.
func gapBefore(d *data.Document, i int) (gap string, joined bool) {
	if !d.Raw {
		return "", false
	}
	gap = d.Text[d.Sentences[i-1].Offset+len(d.Sentences[i-1].Text) : d.Sentences[i].Offset]
	return gap, strings.Count(gap, "\n") <= 1
}

// writeGap writes the white space between two tokens. A line break is one space, or none after a hyphen inside a word.
func (r *run) writeGap(line *strings.Builder, gap string) {
	last := len(r.tokens) - 1
	switch {
	case gap == " " || gap == "":
		line.WriteString(gap)
	case !strings.ContainsAny(gap, "\n\v\f\r\u0085\u2028\u2029"):
		line.WriteString(text.Normalize(gap).Text)
	case last == 0 || !strings.HasSuffix(line.String(), "-") || r.tokens[last-1].End < r.tokens[last].Start:
		line.WriteByte(' ')
	}
}

func (r *run) words(folded bool) []string {
	words := &r.plain
	if folded {
		words = &r.folded
	}
	for _, token := range r.tokens[len(*words):] {
		*words = append(*words, normal(r.text[token.Start:token.End], folded))
	}
	return *words
}

// findPattern calls found with the tokens of each match, given where the sieve says that one may end.
//
// The pattern sees one sentence at a time, so that ^, $ and .* keep to it. Then it sees each junction
// of two, where only a match counts that needs both and overlaps no other.
func (r *run) findPattern(p *pattern.Pattern, ends []int, found func(start, end int)) {
	const reach = 10 // tokens on either side of a junction
	matched := map[int]bool{}
	for i, s := range r.sentences {
		if s.start == s.end {
			continue
		}
		for len(ends) > 0 && ends[0] < r.tokens[s.start].Start {
			ends = ends[1:]
		}
		if len(ends) == 0 || ends[0] >= r.tokens[s.end-1].End {
			continue
		}
		for m := range p.All(r.textOf(s)) {
			start, end := r.touched(s, m.Start, m.End)
			for t := start; t < end; t++ {
				matched[t] = true
			}
			found(start, end)
		}
		junction := stretch{max(r.sentences[max(0, i-1)].start, s.start-reach), min(s.end, s.start+reach)}
		if junction.start == s.start || ends[0] >= r.tokens[junction.end-1].End {
			continue
		}
		for m := range p.All(r.textOf(junction)) {
			start, end := r.touched(junction, m.Start, m.End)
			from, to := r.touched(junction, m.From, m.To)
			isNew := from < s.start && s.start < to
			for t := start; t < end; t++ {
				isNew = isNew && !matched[t]
			}
			if isNew {
				found(start, end)
			}
		}
	}
}

func (r *run) textOf(s stretch) string { return r.text[r.tokens[s.start].Start:r.tokens[s.end-1].End] }

// touched returns the tokens that some bytes of a stretch's text touch.
func (r *run) touched(s stretch, from, to int) (start, end int) {
	tokens, offset := r.tokens[s.start:s.end], r.tokens[s.start].Start
	start = sort.Search(len(tokens), func(t int) bool { return tokens[t].End > offset+from })
	end = sort.Search(len(tokens), func(t int) bool { return tokens[t].Start >= offset+to })
	return s.start + start, s.start + end
}
