package render

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// isUnsafe reports whether a terminal would act on a character instead of showing
// it: control characters, and those that reorder a line.
func isUnsafe(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

func escape(text string, spell func(rune) string) string {
	var out strings.Builder
	for _, r := range text {
		if isUnsafe(r) {
			out.WriteString(spell(r))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func asInGo(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") }

var whiteSpace = strings.NewReplacer("\r\n", "\n", "\t", " ")

// Safe escapes the characters that a terminal would act on. Line feeds stay.
func Safe(text string) string { return escape(whiteSpace.Replace(text), asInGo) }

// SafeJSON is [Safe] for JSON, whose value it does not change.
func SafeJSON(text string) string {
	return escape(text, func(r rune) string { return fmt.Sprintf(`\u%04x`, r) })
}

// JSON writes a value as one line of JSON that is safe for a terminal.
func JSON(w io.Writer, value any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, SafeJSON(text.String()))
	return err
}

// SafeWriter returns a writer that makes text safe for a terminal. Tabs stay too.
func SafeWriter(w io.Writer) io.Writer { return &safeWriter{w: w} }

type safeWriter struct {
	w       io.Writer
	partial []byte // the start of a character whose end is still to come
}

func (s *safeWriter) Write(p []byte) (int, error) {
	text, whole := append(s.partial, p...), 0
	for utf8.FullRune(text[whole:]) {
		_, size := utf8.DecodeRune(text[whole:])
		whole += size
	}
	s.partial = text[whole:]
	_, err := io.WriteString(s.w, escape(string(text[:whole]), asInGo))
	return len(p), err
}
