package data

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tagloom/tagloom/internal/text"
)

// A place is between two tokens, where a sentence may end.
type place struct {
	text   string
	before []Token // the sentence so far
	next   Token
}

// word returns token i of the sentence, or nothing if it has none.
func (p place) word(i int) string {
	if i < 0 {
		return ""
	}
	return p.text[p.before[i].Start:p.before[i].End]
}

func (p place) touchesPrevious(i int) bool { return i > 0 && p.before[i-1].End == p.before[i].Start }
func (p place) following() string          { return p.text[p.next.Start:p.next.End] }
func (p place) gap() string                { return p.text[p.before[len(p.before)-1].End:p.next.Start] }

// isInitial reports whether token i is a letter on its own, and not the s of "Parkinson's".
func (p place) isInitial(i int) bool {
	return isOne(strings.ToLower(p.word(i)), unicode.Ll) && (!p.touchesPrevious(i) || !strings.ContainsAny(p.word(i-1), "'’"))
}

func firstRune(word string) rune {
	r, _ := utf8.DecodeRuneInString(word)
	return r
}

func (c Cutting) endsSentence(p place, wrapped map[int]bool) bool {
	switch {
	case strings.ContainsAny(p.gap(), "\n\v\f\r\u0085\u2028\u2029") && !wrapped[p.next.Start]:
		return true
	case c == FirstCutting:
		return p.endedInFirstRelease()
	}
	return p.ends()
}

// ends reports whether a reader would end a sentence here.
func (p place) ends() bool {
	last := len(p.before) - 1
	const mostClosers = 16
	stop := last
	for last-stop < mostClosers && (p.touchesPrevious(stop) && closesAnywhere(p.word(stop)) || stop > 0 && p.word(stop) == "»") {
		stop--
	}
	if !p.isTerminal(stop) {
		return false
	}
	mark, following, spaced := p.word(stop), p.following(), p.gap() != ""
	first, previous := firstRune(following), firstRune(p.word(stop-1))
	switch {
	case !spaced && (closes(following) || isOne(following, unicode.Sentence_Terminal)), strings.Contains(",;:，、", following):
		return false
	case following == "»" && !unicode.IsLetter(firstRune(p.text[p.next.End:])): // French sets it apart, and German opens with it
		return false
	case stop < last && (first == 'と' || first == 'っ'): // the particle that follows a quotation
		return false
	case mark == "．":
		return spaced || unspaced(previous)
	case mark == "…":
		return spaced && unicode.IsUpper(first)
	case len(mark) > 1 && !unicode.Is(unicode.Greek, previous): // other scripts' marks need no space
		return true
	case !spaced:
		return mark != "." && unspaced(previous) && unspaced(first)
	case unicode.IsLower(first) && !unicode.Is(unicode.Georgian, first): // which has no capitals
		return false
	}
	return mark != "." || stop > 0 && p.isFullStop(stop)
}

// isTerminal reports whether token i is a mark that can end a sentence.
func (p place) isTerminal(i int) bool {
	switch word := p.word(i); word {
	case ";": // the Greek question mark, as it is typed
		return unicode.Is(unicode.Greek, firstRune(p.word(i-1))) && utf8.RuneCountInString(p.word(i-1)) > 1
	case ":": // the Armenian full stop, likewise
		return unicode.Is(unicode.Armenian, firstRune(p.word(i-1)))
	case "\u037e", "…", "។", "៕", "།", "༎":
		return true
	case "၊": // Burmese has it for a comma
		return false
	default:
		return isOne(word, unicode.Sentence_Terminal)
	}
}

// isFullStop tells whether the period that is token i ends more than an abbreviation or an ordinal.
func (p place) isFullStop(i int) bool {
	word, following := strings.ToLower(p.word(i-1)), p.following()
	first := firstRune(following)
	switch {
	case unicode.In(firstRune(word), unicode.Thai, unicode.Lao): // they have periods in abbreviations only
		return false
	case word == "/" && p.isInitial(i-2): // Spanish C/. is a street
		return false
	case p.word(i-2) == "." && slices.Contains([]string{"eg", "ie", "zb", "dh"}, strings.ToLower(p.word(i-3))+word):
		return false
	case leadsOn[word], titles[p.word(i-1)]:
		return false
	case p.word(i-1) == "med" && p.word(i-2) != ".": // a word in Scandinavia, unless it follows Dr.
		return true
	case p.isInitial(i - 1), mayEnd[word]:
		return opensSentence[following]
	case beforeNumber[word]:
		return unicode.IsLetter(first) && !isRoman(following)
	case isNumeral(word) || isRoman(p.word(i-1)):
		return !p.isOrdinal(i - 1)
	}
	return true
}

// isOrdinal reports whether the period after the number that is token i belongs to it: in a list, a date or a phrase such as "im 3. Stock".
func (p place) isOrdinal(i int) bool {
	const mostDigits = 3
	number, following := p.word(i), p.following()
	switch {
	case isNumeral(number) && len(number) > mostDigits:
		return false
	case i == 0, i == 2 && p.touchesPrevious(i) && isNumeral(p.word(0)) && p.word(1) == ".":
		return true
	case isNumeral(following):
		return len(number) <= 2 && (len(following) <= 2 || p.word(i-1) == ".")
	case opensSentence[following]:
		return false
	}
	return afterOrdinal[strings.ToLower(following)] || beforeOrdinal[strings.ToLower(p.word(i-1))] && p.word(i-2) != "I"
}

func isNumeral(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }
func isRoman(word string) bool   { return word != "" && strings.Trim(word, "IVX") == "" }

// closes reports whether word may close a quotation or a bracket.
func closes(word string) bool {
	return word == `"` || word == "'" || isOne(word, unicode.Pe, unicode.Pf)
}

// closesAnywhere also knows the marks that open a quotation in English and close one in German.
func closesAnywhere(word string) bool { return closes(word) || isOne(word, unicode.Pi) }

var (
	firstTitles       = text.Set(`dr dra drs mr mrs ms prof sr sra srta jr st mt ave av avda rd gen col lt sgt capt gov sen rep rev hon vs`)
	firstBeforeNumber = text.Set(`no fig tel jan feb aug sept oct nov dec`)
)

// endedInFirstRelease is the rule of [FirstCutting]. Stored models rely on it, so it never changes.
func (p place) endedInFirstRelease() bool {
	last, following, spaced := len(p.before)-1, p.following(), p.gap() != ""
	if !spaced && (closes(following) || isOne(following, unicode.Sentence_Terminal)) {
		return false
	}
	for p.touchesPrevious(last) && closes(p.word(last)) {
		last--
	}
	first := firstRune(following)
	switch stop := p.word(last); {
	case stop == "。" || stop == "！" || stop == "？":
		return true
	case !spaced || unicode.IsLower(first) || !isOne(stop, unicode.Sentence_Terminal):
		return false
	case stop != ".":
		return true
	case last == 0:
		return false
	}
	before := strings.ToLower(p.word(last - 1))
	return !p.isInitial(last-1) && !firstTitles[before] && (unicode.IsLetter(first) || !firstBeforeNumber[before])
}
