package redact

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode"

	"github.com/tagloom/tagloom/internal/text"
)

type placeholder struct{ label, text string }

// replace returns the label of a finding, and what to write for each of its lines. The last serves for all that follow.
func (s *Scope) replace(f *Field, phrase string, found finding) (label string, lines []string, isShifted bool) {
	isOther := (found.By == recognised || found.By == given) && found.Label != s.date
	if s.ShiftDates && !isOther && !isMissing(f.Patient) {
		if shifted, ok := shiftDate(text.Normalize(phrase).Text, s.shift(f.Patient), s.Dates); ok {
			for line := range strings.FieldsFuncSeq(shifted, func(r rune) bool { return strings.ContainsRune(lineAndTab, r) }) {
				if line := strings.TrimSpace(line); line != "" {
					lines = append(lines, line)
				}
			}
			return s.date, lines, true
		}
	}
	p := placeholder{found.Label, found.Label}
	switch {
	case s.Pseudonyms:
		const bytes = 5 // two of a million names then share a pseudonym about half the time
		p.text = fmt.Sprintf("%s %x", found.Label, s.mac("pseudonym", phrase)[:bytes])
	case s.Numbered:
		p = s.number(identity(phrase), found.Label)
	}
	return p.label, []string{"[" + p.text + "]"}, false
}

// identity returns what two mentions of one thing share: their letters and digits, word by word, without case or accents.
// "Quinsen, Odek" is "Odek Quinsen". A number is the same however its digits are grouped, and however a spreadsheet has saved it.
func identity(phrase string) string {
	if last, first, inverted := strings.Cut(phrase, ","); inverted && !hasDigit(phrase) && !strings.Contains(first, ",") {
		phrase = first + " " + last
	}
	phrase = strings.TrimSuffix(strings.TrimSpace(phrase), ".0")
	words := strings.FieldsFunc(text.Key(phrase), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.M, unicode.N) })
	if joined := strings.Join(words, ""); !hasLetter(joined) && !numericDate.MatchString(phrase) {
		return cmp.Or(strings.TrimLeft(joined, "0"), joined)
	}
	return strings.Join(words, " ")
}

// number gives a text the same placeholder throughout a scope, with the label that it had first.
func (s *Scope) number(key, label string) placeholder {
	if s.numbers == nil {
		s.numbers, s.counts = map[string]placeholder{}, map[string]int{}
	}
	p, ok := s.numbers[key]
	if !ok {
		s.counts[label]++
		p = placeholder{label, fmt.Sprint(label, " ", s.counts[label])}
		s.numbers[strings.Clone(key)] = p
	}
	return p
}

// mac returns the HMAC of a text under the user's key. Each purpose has its own, so that a pseudonym does not give a shift away.
func (r *Redactor) mac(purpose, phrase string) []byte {
	h := hmac.New(sha256.New, r.Key)
	h.Write([]byte(purpose + "\x00" + identity(phrase)))
	return h.Sum(nil)
}

// shift returns the days by which a patient's dates move: up to a year either way, and never none.
func (r *Redactor) shift(patient string) int {
	const most = 364
	days := int(binary.BigEndian.Uint32(r.mac("date shift", patient))%(2*most)) - most
	if days >= 0 {
		days++
	}
	return days
}
