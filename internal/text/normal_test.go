package text

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestTheNormalFormIsWhatAReaderSees(t *testing.T) {
	for original, want := range map[string]string{
		"Rene\u0301e": "Renée", "Zor\u00adblat\u200b\u2060": "Zorblat", "a\u00a0b\u202fc\td\r\n": "a b c\td\r\n", "\ufeffa\u200db": "ab",
		"می\u200cخواهم": "می\u200cخواهم", "a\xffe\u0301": "a\xffé", "555\u20110134": "555-0134",
	} {
		if got := Normalize(original).Text; got != want {
			t.Errorf("%q gives %q", original, got)
		}
	}
}

func TestOffsetsLeadBackToTheOriginal(t *testing.T) {
	parts := []string{"a", "é", "e\u0301", "\u00adb", "c\u200bd", "\u1100\u1161", "ø"}
	for seed := range uint64(300) {
		r, words := rand.New(rand.NewPCG(seed, 0)), []string{}
		for range 1 + r.IntN(5) {
			words = append(words, "x"+parts[r.IntN(len(parts))]+parts[r.IntN(len(parts))])
		}
		original := "\ufeff" + strings.Join(words, []string{" ", "\u00a0", "\u200b \u200b"}[seed%3])
		n, start := Normalize(original), 0
		for i, word := range strings.Split(n.Text, " ") {
			from, to := n.Original(start, start+len(word))
			if original[from:to] != words[i] || n.Offset(from) != start || n.Offset(to) != start+len(word) {
				t.Fatalf("in %q, %q comes from %q", original, word, original[from:to])
			}
			start += len(word) + 1
		}
	}
}

func TestFolding(t *testing.T) {
	for _, c := range [][2]string{{"IŞIK", "Işık"}, {"İZMİR", "İzmir"}, {"ΝΙΚΟΣ", "Νίκος"}, {"STRASSE", "Straße"}, {"O’NEIL", "o'neil"}} {
		if Fold(c[0]) != Fold(c[1]) || Key(c[0]) != Key(c[1]) {
			t.Errorf("%s and %s fold to %s and %s", c[0], c[1], Fold(c[0]), Fold(c[1]))
		}
	}
	if Fold("GARCIA") == Fold("García") || Key("GARCIA") != Key("García") {
		t.Error("only a key should lose its accents")
	}
}
