package pattern

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func found(t *testing.T, expression, text string) (all []string) {
	t.Helper()
	p, err := Compile(expression, false, nil)
	if err != nil {
		t.Fatal(err)
	}
	ends := NewSieve([]*Pattern{nil, p}).Ends(text)
	for m := range p.All(text) {
		if _, size := utf8.DecodeLastRuneInString(text[:m.To]); ends == nil || !slices.Contains(ends[1], m.To-size) {
			t.Errorf("the sieve misses the match of %s at %d in %q", expression, m.From, text)
		}
		all = append(all, fmt.Sprint(m.Start, ":", text[m.Start:m.End]))
	}
	return all
}

func randomExpression(r *rand.Rand, depth int) string {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	if depth == 0 {
		return pick("a", "b", "1", "-", " ", ".", `\w`, `\d`, `\W`, `\s`, `[^\W\d]`, `[a\d]`, `\ba`, `b\b`, `\B1`, `^a`, `1$`, `(?i:A)`)
	}
	a, b := randomExpression(r, depth-1), randomExpression(r, r.IntN(depth))
	return pick(a+b, a+b, "(?:"+a+"|"+b+")", "(?:"+a+")"+pick("+", "+?", "{2}", "{1,3}"), b+"(?:"+a+")"+pick("*", "?", "*?"))
}

func TestOnASCIIItAgreesWithPackageRegexp(t *testing.T) {
	for seed := range uint64(1500) {
		r := rand.New(rand.NewPCG(seed, 0))
		expression, text := randomExpression(r, r.IntN(4)), make([]byte, r.IntN(25))
		for i := range text {
			text[i] = "aab1 -"[r.IntN(6)]
		}
		var want []string
		for _, at := range regexp.MustCompile(expression).FindAllIndex(text, -1) {
			want = append(want, fmt.Sprint(at[0], ":", string(text[at[0]:at[1]])))
		}
		if got := found(t, expression, string(text)); !slices.Equal(got, want) {
			t.Fatalf("%s in %q gives %q, want %q", expression, text, got, want)
		}
	}
}

func TestClassesAndBoundariesCoverUnicode(t *testing.T) {
	for _, c := range [][3]string{
		{`\b\w+\b`, "søby, Νίκος", "[0:søby 7:Νίκος]"}, {`\bby\b`, "søby by", "[6:by]"}, {`[^\W\d]+`, "é1ß", "[0:é 3:ß]"},
		{`\d+`, "٤٢", "[0:٤٢]"}, {`\b\d+\b`, "番号12です", "[6:12]"}, {`\Q\w\E|[[:upper:]\d]`, `\w Aé`, `[0:\w 3:A]`},
	} {
		if got := fmt.Sprint(found(t, c[0], c[1])); got != c[2] {
			t.Errorf("%s in %s gives %s", c[0], c[1], got)
		}
	}
}

// Without its memory of the branches that it has tried, this search would never end.
func TestAHopelessSearchEnds(t *testing.T) {
	if got := found(t, `(?:a+a+)+b`, strings.Repeat("a", 200_000)); got != nil {
		t.Errorf("it finds %d matches", len(got))
	}
}

func TestTheSievePassesOnlyWhatMayMatch(t *testing.T) {
	p, err := Compile(`\b\d{3}x`, false, nil)
	if err != nil {
		t.Fatal(err)
	}
	if s := NewSieve([]*Pattern{p}); s.Ends("12x a123x 123") != nil || fmt.Sprint(s.Ends("é 123x")) != "[[6]]" {
		t.Errorf("it gives %v and %v", s.Ends("12x a123x 123"), s.Ends("é 123x"))
	}
}
