package data

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// spelled writes tokens with a space between them, sentences with " | ", and spans as [Label tokens].
func spelled(d Document) string {
	var sentences []string
	for _, s := range d.Sentences {
		words := s.Words()
		for _, span := range s.Spans {
			words[span.Start] = "[" + span.Label + " " + words[span.Start]
			words[span.End-1] += "]"
		}
		sentences = append(sentences, strings.Join(words, " "))
	}
	return strings.Join(sentences, " | ")
}

func TestTokenize(t *testing.T) {
	for text, want := range map[string]string{
		"":                                "",
		" \n\t ":                          "",
		"O'Brien & Sons (Cork)":           "O ' Brien & Sons ( Cork )",
		"\ufeffInes, 93, on 03/09/1988":   "Ines , 93 , on 03 / 09 / 1988",
		"12\u00a0500 a\u200bb":            "12 500 a b",
		"\u200eOslo\u200f":                "Oslo",
		"Zoe\u0308 Tromsø co\u00adop":     "Zoe\u0308 Tromsø co\u00adop",
		"हिन्दी है। यह":                   "हिन्दी है । | यह",
		"من؟ هو":                          "من ؟ | هو",
		"北京 ok":                           "北 京 ok",
		"👩🏽\u200d🚀🇳🇴🇸🇪!":                  "👩🏽\u200d🚀 🇳🇴 🇸🇪 !",
		"a\xffb":                          "a \xff b",
		"One. Two! Three? four":           "One . | Two ! | Three ? four",
		"one\r\ntwo\n\nthree\ffour":       "one | two | three | four",
		"Dr. J. Varn of St. Ann came.":    "Dr . J . Varn of St . Ann came .",
		"Take 2.5 mg, e.g. Monday.":       "Take 2 . 5 mg , e . g . Monday .",
		"She has Parkinson's. He cares.":  "She has Parkinson ' s . | He cares .",
		"He said no. She took No. 5.":     "He said no . | She took No . 5 .",
		`(He said "go.") She went... Why`: `( He said " go . " ) | She went . . . | Why`,
		`He left. "Why?" she asked.`:      `He left . | " Why ? " she asked .`,
		"「好。」走！？来":                        "「 好 。 」 | 走 ！ ？ | 来",
	} {
		if got := spelled(Tokenize(text)); got != want {
			t.Errorf("%q:\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestLongSentence(t *testing.T) {
	if d := Tokenize(strings.Repeat("a-very-long-line ", 1000)); len(d.Sentences) != 1 || len(d.Sentences[0].Tokens) != 7000 {
		t.Errorf("7,000 tokens made %d sentences", len(d.Sentences))
	}
	cut := 2 * longestSentence
	d, err := ByClusters.Annotate(strings.Repeat("x ", longestSentence+5), []Mark{{cut - 2, cut + 3, "X"}})
	if err != nil {
		t.Fatal(err)
	}
	if len(d.Sentences) != 2 || len(d.Sentences[0].Tokens) != longestSentence+2 || len(d.Sentences[1].Tokens) != 3 {
		t.Errorf("an endless sentence is not cut after its entity: %d sentences", len(d.Sentences))
	}
}

func TestAnnotate(t *testing.T) {
	for _, c := range []struct {
		text  string
		marks []Mark
		want  string
	}{
		{"on 03/091988", []Mark{{3, 8, "DATE"}}, "on [DATE 03 / 09] 1988"},
		{"Ada\nVoss left. Ok", []Mark{{0, 8, "PER"}}, "[PER Ada Voss] left . | Ok"},
		{"Dr Okoro ", []Mark{{2, 9, "PER"}}, "Dr [PER Okoro]"},
		{"AdaVoss\nOslo", []Mark{{8, 12, "LOC"}, {3, 7, "B"}, {0, 3, "A"}}, "[A Ada] [B Voss] | [LOC Oslo]"},
		{"Ada Voss", []Mark{{3, 4, "PER"}}, "the PER at bytes 3..4 holds no text"},
		{"Ada", []Mark{{1, 9, "PER"}}, "the PER at bytes 1..9 does not fit a text of 3 bytes"},
		{"Ada", []Mark{{-1, 2, "PER"}}, "the PER at bytes -1..2 does not fit a text of 3 bytes"},
		{"Åsa", []Mark{{1, 4, "PER"}}, "the PER at bytes 1..4 does not fit a text of 4 bytes"},
	} {
		d, err := ByClusters.Annotate(c.text, c.marks)
		got := spelled(d)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%q:\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestEntitiesCountCodePoints(t *testing.T) {
	d, err := ByClusters.Annotate("🚀 Oslo\nÅ i Bø", []Mark{{5, 9, "LOC"}, {10, 12, "LOC"}, {15, 18, "LOC"}})
	if err != nil {
		t.Fatal(err)
	}
	want := []Entity{{2, 6, "LOC", "Oslo", 5, 9}, {7, 8, "LOC", "Å", 10, 12}, {11, 13, "LOC", "Bø", 15, 18}}
	if got := d.Entities(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	alone := d.Slice(1, 2)
	alone.Sentences[0].Spans = []Span{{2, 3, "A"}, {0, 3, "B"}}
	unordered := alone.Entities()
	if want := []Entity{{4, 6, "A", "Bø", 5, 8}, {0, 6, "B", "Å i Bø", 0, 8}}; !slices.Equal(unordered, want) {
		t.Errorf("got %v, want %v", unordered, want)
	}
	second := d.Slice(1, 2)
	want = []Entity{{0, 1, "LOC", "Å", 0, 2}, {4, 6, "LOC", "Bø", 5, 8}}
	if got := second.Entities(); !slices.Equal(got, want) || d.Sentences[1].Offset != 10 {
		t.Errorf("a slice has %v, want %v", got, want)
	}
}

func TestFromWords(t *testing.T) {
	d := FromWords(Words{Words: []string{"12 500", "kr"}, Spans: []Span{{0, 1, "NUM"}}}, Words{}, Words{Words: []string{"#"}})
	if got := spelled(d); d.Text != "12 500 kr\n#" || got != "[NUM 12 500] kr | #" {
		t.Errorf("the text is %q, with the tokens %s", d.Text, got)
	}
}

func TestRandomTextLosesNothing(t *testing.T) {
	pieces := []string{"Dr", "a", "Voss", "7", "s", " ", " ", "\n", ".", "!", "'", `"`, ")", "。", "」", "北", "é", "\u0301", "\u200d",
		"\u200e", "🇳", "🚀"}
	visible := func(text string) string { return strings.Join(strings.FieldsFunc(text, blank), "") }
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		text, marks := "", []Mark(nil)
		for range random.IntN(8) {
			start := len(text)
			for range 1 + random.IntN(4) {
				text += pieces[random.IntN(len(pieces))]
			}
			if visible(text[start:]) != "" && random.IntN(3) == 0 {
				marks = append(marks, Mark{start, len(text), "X"})
			}
		}
		d, err := ByClusters.Annotate(text, marks)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		words := ""
		for _, s := range d.Sentences {
			if words += strings.Join(s.Words(), ""); s.Text == "" || !strings.HasPrefix(text[s.Offset:], s.Text) {
				t.Fatalf("%q does not have %q at %d", text, s.Text, s.Offset)
			}
		}
		if words != visible(text) {
			t.Fatalf("the tokens of %q spell %q", text, words)
		}
		if !slices.EqualFunc(d.Entities(), marks, func(e Entity, m Mark) bool {
			return e.Text == strings.TrimFunc(text[m.Start:m.End], blank) && e.Text == string([]rune(text)[e.Start:e.End])
		}) {
			t.Fatalf("%q with %v has the entities %v", text, marks, d.Entities())
		}
	}
}
