package maxent

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/text"
)

// Templates say which of the optional features a model has.
type Templates struct {
	POS        bool        `json:"pos"`
	Gazetteers []Gazetteer `json:"gazetteers,omitempty"`
}

// bias is the index of the feature that every token has.
const bias = 0

// What features see beyond the ends of a sentence.
const sentenceStart, sentenceEnd = "⟨start⟩", "⟨end⟩"

// A view is a sentence of T tokens as the features see it.
type view struct {
	Templates
	words, pos, patterns []string // [T]
	listed               [][]bool // [gazetteer][T]
	feature              []byte
}

func (templates Templates) view(s *data.Sentence) *view {
	v := &view{Templates: templates, words: text.Words(s.Words()), pos: s.POS, patterns: make([]string, len(s.Tokens))}
	for t := range v.words {
		v.patterns[t] = capitalisation(v.words, t)
	}
	for _, g := range templates.Gazetteers {
		v.listed = append(v.listed, g.Match(v.words))
	}
	return v
}

// features calls visit with each feature of token t, as section 3 of the paper
// lists them. visit may not keep the bytes.
func (v *view) features(t int, previous Label, visit func(feature []byte)) {
	has := func(parts ...string) {
		v.feature = v.feature[:0]
		for _, part := range parts {
			v.feature = append(v.feature, part...)
		}
		visit(v.feature)
	}
	has("bias")
	has("previous label=", previous.String())
	has("word=", v.words[t])
	has("previous word, word=", at(v.words, t-1), " ", v.words[t])
	has("word, next word=", v.words[t], " ", at(v.words, t+1))
	if v.POS {
		has("POS=", v.pos[t])
		has("previous POS, next POS=", at(v.pos, t-1), " ", at(v.pos, t+1))
	}
	for g, gazetteer := range v.Gazetteers {
		if v.listed[g][t] {
			has("gazetteer=", gazetteer.Tag)
		}
	}
	has("capitalisation=", v.patterns[t])
	has("previous capitalisation=", at(v.patterns, t-1))
}

// families returns the features of each template that gives every token one of a few values.
func families(features []string) (all [][]int32) {
	for _, template := range []string{"previous label=", "POS=", "capitalisation=", "previous capitalisation="} {
		var family []int32
		for f, name := range features {
			if strings.HasPrefix(name, template) {
				family = append(family, int32(f))
			}
		}
		all = append(all, family)
	}
	return all
}

func at(values []string, t int) string {
	switch {
	case t < 0:
		return sentenceStart
	case t >= len(values):
		return sentenceEnd
	}
	return values[t]
}

// capitalisation returns the paper's pattern for token t.
func capitalisation(words []string, t int) string {
	word := words[t]
	_, initial := utf8.DecodeRuneInString(word)
	switch {
	case !hasCapital(word):
		return "xxx"
	case len(word) > initial && !hasSmall(word):
		return "XXX"
	case hasCapital(word[initial:]):
		return "xXx"
	case t == 0:
		return ". Xxx"
	case strings.TrimFunc(words[t-1], isDash) == "":
		return "- Xxx"
	}
	return "Xxx"
}

func hasCapital(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.IsUpper(r) || unicode.IsTitle(r) })
}

func hasSmall(text string) bool { return strings.ContainsFunc(text, unicode.IsLower) }

func isDash(r rune) bool { return unicode.Is(unicode.Dash, r) }
