package redact

import (
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/text"
)

var oneLine = strings.NewReplacer("\n", " ", "\r", " ")

// splitLowerCase ends the sentences of text that has no capitals where they would end if it had some.
func splitLowerCase(d *data.Document, tokenizer data.Cutting) {
	runsOn := func(s data.Sentence) bool {
		return !hasCapital(s.Text) && strings.ContainsAny(strings.TrimRight(s.Text, ".?!"), ".?!") && hasSmall(s.Text)
	}
	if !slices.ContainsFunc(d.Sentences, runsOn) {
		return
	}
	var all []data.Sentence
	for _, s := range d.Sentences {
		if !runsOn(s) {
			all = append(all, s)
			continue
		}
		titled := []byte(oneLine.Replace(s.Text))
		for t, token := range s.Tokens {
			if word := text.Capitalised(s.Word(t)); len(word) == token.End-token.Start {
				copy(titled[token.Start:], word)
			}
		}
		for _, part := range tokenizer.Tokenize(string(titled)).Sentences {
			part.Text, part.Offset = s.Text[part.Offset:][:len(part.Text)], s.Offset+part.Offset
			all = append(all, part)
		}
	}
	d.Sentences = all
}

// restoreCase returns a copy of those of a field's sentences that have lost their letter case, with a guess at it.
// It also returns where each starts among the field's tokens.
//
// The guess is crude: a word gets a capital unless it is usually written without one.
func (r *Redactor) restoreCase(f *Field) (d data.Document, starts []int) {
	isUsual := r.IsUsual
	if f.Role == Name || f.Role == Cell {
		if f.Tokens() == 1 { // with a capital, any word would pass for a name
			return d, nil
		}
		if isUsual == nil && !isSentence(tokensOf(&f.read)) {
			isUsual = IsCommon
		}
	}
	if isUsual == nil {
		return d, nil
	}
	var copies []data.Words
	at := 0
	for i := range f.read.Sentences {
		s := &f.read.Sentences[i]
		if words := recased(s, isUsual); words != nil {
			copies, starts = append(copies, data.Words{Words: words, POS: s.POS}), append(starts, at)
		}
		at += len(s.Tokens)
	}
	return data.FromWords(copies...), starts
}

// recased returns the words of a sentence that is all in one case, or that has a run of words in capitals, as they may have been written.
// It returns nil if that changes no more than the capital at its start.
func recased(s *data.Sentence, isUsual func(string) bool) []string {
	oneCase := hasCapital(s.Text) != hasSmall(s.Text)
	inCapitals := func(t int) bool {
		return t >= 0 && t < len(s.Tokens) && s.Tokens[t].End-s.Tokens[t].Start > 2 && !hasSmall(s.Word(t)) && hasCapital(s.Word(t))
	}
	hasNeighbour := func(t, step int) bool { return inCapitals(t+step) || inCapitals(t+2*step) && s.Word(t+step) == "," }
	var words []string
	changed, opens := false, true
	for t := range s.Tokens {
		word := s.Word(t)
		if oneCase || inCapitals(t) && (hasNeighbour(t, -1) || hasNeighbour(t, 1)) {
			if words == nil {
				words = s.Words()
			}
			lower := strings.ToLower(word)
			isInitial := t+1 < len(s.Tokens) && s.Word(t+1) == "." && !isClitic(s, t)
			usual := !isTitle[lower] && isUsual(lower) && (len(lower) > 1 || !isInitial) || isClitic(s, t)
			words[t] = lower
			if !usual || opens || lower == "i" {
				words[t] = text.Capitalised(lower)
			}
			changed = changed || words[t] != word && (!opens || !usual || hasCapital(word))
		}
		opens = word == "." && t > 0 && !isTitle[strings.ToLower(s.Word(t-1))] || word == "?" || word == "!"
	}
	if !changed {
		return nil
	}
	return words
}

// filterByCase trims a finding that letter case may have caused, and reports whether any of it is left.
//
// Capitals mislead a model. Where the whole sentence has them, and the model was not trained for that,
// the usual words at a finding's edges are left to the restored copy.
// Where that copy has guessed them, a finding needs an uncommon word, unless it is a person's name.
func (r *Redactor) filterByCase(s *data.Sentence, found finding, from source) (finding, bool) {
	isUsual := func(t int) bool {
		return len(s.Word(t)) > 1 && !hasDigit(s.Word(t)) && r.IsUsual(strings.ToLower(s.Word(t)))
	}
	trusted := r.Recased && !r.OpenDomain
	switch {
	case r.IsUsual == nil, trusted && from == decoded:
	case r.Recased && from == restored && found.By == suspected:
		return found, false
	case from == decoded && hasCapital(s.Text) && !hasSmall(s.Text):
		for found.Start < found.End && hasLetter(s.Word(found.Start)) && isUsual(found.Start) {
			found.Start++
		}
		for found.Start < found.End && hasLetter(s.Word(found.End-1)) && isUsual(found.End-1) {
			found.End--
		}
	case from == restored && (found.By == suspected || !r.Labels.people[found.Label]):
		guessed, rare := false, false
		for t := found.Start; t < found.End; t++ {
			if word := s.Word(t); !isUsual(t) && isWord(word) {
				guessed, rare = guessed || hasCapital(word), rare || classOf(word) == uncommon
			} else if found.By == suspected {
				return found, false
			}
		}
		return found, rare || !guessed && !hasCapital(s.Word(found.Start)) || trusted
	}
	return found, found.Start < found.End
}

// isClitic reports whether token t is the end of a word such as "don't".
func isClitic(s *data.Sentence, t int) bool {
	const longest = 2
	return t > 0 && len(s.Word(t)) <= longest && strings.ContainsAny(s.Word(t-1), "'’") && s.Tokens[t-1].End == s.Tokens[t].Start
}

var isTitle = text.Set("mr mrs ms mx dr drs prof dra sr sra srta st")
