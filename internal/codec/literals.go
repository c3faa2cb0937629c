package codec

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

var (
	// Python's way to start a list, a tuple or a dict of strings, where JSON's differs.
	literalStart = regexp.MustCompile(`^(\w+\s*=\s*[\[(]|([\[({]\s*)+u?'|([\[{]\s*)*\(\s*[\[(]*\s*u?["'])`)
	assignment   = regexp.MustCompile(`^\s*(#.*\n\s*)*(\w+\s*=)?`)
	quotedList   = regexp.MustCompile(`^\[u?('[^'\s]+'|"[^"\s]+"),`) // which no sentence starts as
	listStart    = regexp.MustCompile(`^(array\()?[\[({]\s*(['"\[({\d\]})]|u'|np\.|-\d|O\b|[BI]-)`)
)

func looksLikeList(text string) bool {
	return len(text) > 1 && strings.IndexByte("])}", text[len(text)-1]) >= 0 && listStart.MatchString(text)
}

func detectLiterals(in *Source) Evidence {
	rows := in.firstRows()
	if len(rows) == 0 || !literalStart.MatchString(strings.Join(rows[:min(len(rows), 4)], "")) || strings.Contains(rows[0], "\t") {
		return noEvidence
	}
	converted, err := literalToJSON(in.Head[len(assignment.FindString(in.Head)):])
	if errors.Is(err, errUnclosed) {
		return evidence(!in.Whole, true) // the head of a long file ends anywhere
	}
	var first json.RawMessage
	records := err == nil && json.NewDecoder(bytes.NewReader(converted)).Decode(&first) == nil &&
		(first[0] == '{' || holdsStructures(first) || bytes.Contains(first, []byte("{")))
	return evidence(records, false)
}

// readLiterals reads the shapes of JSON as Python prints them, such as spaCy's TRAIN_DATA = [("text", {...})]. It runs nothing.
func readLiterals(in *Source) error {
	text, err := in.all()
	if err != nil {
		return err
	}
	start := assignment.FindString(text)
	converted, err := literalToJSON(strings.Repeat("\n", strings.Count(start, "\n")) + text[len(start):])
	if err != nil {
		return in.ErrorAt(1+bytes.Count(converted, []byte("\n")), "%v", err)
	}
	in.Text = bufio.NewReader(bytes.NewReader(converted))
	return readJSON(in)
}

var errUnclosed = errors.New("a string or a bracket is not closed")

// literalToJSON converts what Python or NumPy prints, and keeps its lines. With an error it returns what it has so far.
func literalToJSON(text string) (out json.RawMessage, err error) {
	var closers []byte // 0 for the bracket of a call such as array(...)
	afterValue := false
	value := func(converted ...byte) {
		if afterValue && len(closers) > 0 {
			out = append(out, ',')
		}
		out, afterValue = append(out, converted...), true
	}
	for text != "" {
		c, n := text[0], 1
		switch opener := strings.IndexByte("[({", c); {
		case c == '\n':
			out = append(out, c)
		case c <= ' ' || c == ',':
		case strings.HasPrefix(text, "\u00a0"):
			n = len("\u00a0")
		case c == ':':
			out, afterValue = append(out, c), false
		case c == '#':
			comment, _, _ := strings.Cut(text, "\n")
			n = len(comment)
		case opener >= 0:
			value("[[{"[opener])
			closers, afterValue = append(closers, "]]}"[opener]), false
		case c == ']' || c == ')' || c == '}':
			if len(closers) == 0 {
				return out, fmt.Errorf("%q closes nothing", c)
			}
			if closer := closers[len(closers)-1]; closer != 0 {
				out = append(out, closer)
			}
			closers, afterValue = closers[:len(closers)-1], true
		case c == '\'' || c == '"':
			var s string
			s, n = pythonString(text)
			if n == 0 {
				return out, errUnclosed
			}
			value(toJSON(s)...)
			out = append(out, strings.Repeat("\n", strings.Count(text[:n], "\n"))...)
		default:
			n = strings.IndexFunc(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune(`,:[](){}'"`, r) })
			if n < 0 {
				n = len(text)
			}
			switch word := text[:n]; {
			case word == "...":
				return out, errors.New("the list was shortened with ... when it was printed; save it as JSON instead")
			case strings.HasPrefix(text[n:], "("):
				closers, n = append(closers, 0), n+1
			case word == "dtype=":
				n += max(0, strings.IndexByte(text[n:min(len(text), n+20)], ')'))
			case strings.HasPrefix(word, "dtype="), word == "u" && strings.IndexAny(text[n:min(len(text), n+1)], `'"`) == 0:
			default:
				value(pythonWord(word)...)
			}
		}
		text = text[n:]
	}
	if len(closers) > 0 {
		return out, errUnclosed
	}
	return out, nil
}

func pythonWord(word string) json.RawMessage {
	switch word {
	case "None", "nan", "NaN":
		return []byte("null")
	case "True", "False":
		return []byte(strings.ToLower(word))
	}
	if number := []byte(strings.TrimSuffix(word, ".")); json.Valid(number) {
		return number
	}
	return toJSON(word)
}

// pythonString returns the string that text starts with, and its length there, or 0 if it has no end.
func pythonString(text string) (string, int) {
	mark := text[:1]
	if triple := strings.Repeat(mark, 3); strings.HasPrefix(text, triple) {
		mark = triple
	}
	var s strings.Builder
	for rest := text[len(mark):]; rest != "" && (rest[0] != '\n' || len(mark) == 3); {
		if strings.HasPrefix(rest, mark) {
			return s.String(), len(text) - len(rest) + len(mark)
		}
		r, size := utf8.DecodeRuneInString(rest)
		tail := rest[size:]
		if r == '\\' && tail != "" {
			var pair string // JSON's spelling of a character beyond the BMP
			if strings.IndexByte(`'"/`, tail[0]) >= 0 {
				r, tail = rune(tail[0]), tail[1:]
			} else if escaped, _, after, err := strconv.UnquoteChar(rest, 0); err == nil {
				r, tail = escaped, after
			} else if len(rest) >= 12 && json.Unmarshal([]byte(`"`+rest[:12]+`"`), &pair) == nil && utf8.RuneCountInString(pair) == 1 {
				r, tail = []rune(pair)[0], rest[12:]
			}
		}
		s.WriteRune(r)
		rest = tail
	}
	return "", 0
}
