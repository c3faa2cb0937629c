// Package text has the one way from a file's bytes to text, and the one normal form in which
// models, rules and redaction read words.
package text

import (
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Normal is a text as a reader sees it: accents are composed, every kind of space is a plain
// space, and characters that print nothing are gone. Tabs and line breaks stay.
type Normal struct {
	Text    string
	changes []change // in order
}

// A change says that the bytes [from, to) of the original became [start, end) of the normal form.
type change struct{ from, to, start, end int }

// Normalize returns the normal form of a text. Bytes that are not UTF-8 stay as they are.
func Normalize(original string) Normal {
	if isNormal(original) {
		return Normal{Text: original}
	}
	var n Normal
	var out strings.Builder
	out.Grow(len(original))
	previous := ' '
	for at := 0; at < len(original); {
		size := 1
		if !isASCII(original[at:min(at+2, len(original))]) {
			size = max(1, norm.NFC.NextBoundaryInString(original[at:], true))
		}
		was := original[at : at+size]
		now := was
		if !isASCII(was) && utf8.ValidString(was) {
			now = norm.NFC.String(strings.Map(func(r rune) rune { return plain(r, previous) }, was))
		}
		if now != was {
			n.changes = append(n.changes, change{at, at + size, out.Len(), out.Len() + len(now)})
		}
		if now != "" {
			previous, _ = utf8.DecodeLastRuneInString(now)
		}
		out.WriteString(now)
		at += size
	}
	n.Text = out.String()
	return n
}

// Word returns the normal form of a token, or the token itself if nothing of it prints.
func Word(token string) string {
	if normal := Normalize(token).Text; normal != "" {
		return normal
	}
	return token
}

// Words replaces each token by its [Word], and returns the slice.
func Words(tokens []string) []string {
	for i, token := range tokens {
		tokens[i] = Word(token)
	}
	return tokens
}

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func isNormal(s string) bool {
	return isASCII(s) || !strings.ContainsFunc(s, func(r rune) bool { return plain(r, ' ') != r }) && norm.NFC.IsNormalString(s)
}

// plain returns the character that a reader sees in place of r, or -1 for none.
func plain(r, previous rune) rune {
	const firstJoiningScript = 0x590
	switch {
	case r < '\u00a0':
		return r
	case r == '\u00a0':
		return ' '
	case r == '\u00ad', r == '\u034f', r == '\u061c':
		return -1
	case r < '\u1680':
		return r
	case r == '\u200c', r == '\u200d': // joiners are a part of the spelling in Persian, in Indic scripts and in emoji
		if previous >= firstJoiningScript {
			return r
		}
		return -1
	case r == '\u2010', r == '\u2011':
		return '-'
	case r == '\u200b', r == '\ufeff', r >= '\u2060' && r <= '\u2064', unicode.Is(unicode.Bidi_Control, r):
		return -1
	case unicode.Is(unicode.Zs, r):
		return ' '
	}
	return r
}

// Original returns the bytes of the original that became [start, end) of the normal form.
// Invisible characters at either edge lie outside them.
func (n Normal) Original(start, end int) (from, to int) {
	from, to = start, end
	if i := sort.Search(len(n.changes), func(i int) bool { return n.changes[i].start > start }) - 1; i >= 0 {
		c := n.changes[i]
		from = c.to + start - c.end
		if start < c.end {
			from = c.from
		}
	}
	if i := sort.Search(len(n.changes), func(i int) bool { return n.changes[i].start >= end }) - 1; i >= 0 {
		c := n.changes[i]
		to = c.to + max(0, end-c.end)
	}
	return from, to
}

// Offset returns where a place in the original lies in the normal form.
func (n Normal) Offset(at int) int {
	i := sort.Search(len(n.changes), func(i int) bool { return n.changes[i].from >= at }) - 1
	if i < 0 {
		return at
	}
	return n.changes[i].end + max(0, at-n.changes[i].to)
}
