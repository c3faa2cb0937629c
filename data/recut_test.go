package data

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestSentencesEndWhereAReaderEndsThem(t *testing.T) {
	for _, want := range []string{
		"Er kam am 3. Mai nach Ulm.", "Sie wohnt im 12. Stock. |Er nicht.", "Ulm, 3. Mai 2020. |Danach nichts.", "Am 3. 5. 2020 kam er.",
		"Zum 100. Todestag kam er.", "Im XIX. Jahrhundert.", "1. Take it. |2. Rest.", "2.1. Methods", "I am 45. |Ilsa is 30. |Odo is not.",
		"It was in 1999. |May was wet.", "It was 8. |May need a scan.", "As Varn et al. (2011) found, it works.",
		"So say Varn et al. |They are right.", "Some bands, e.g. The Owls, came.", "Pt. Varn is well. |We told the pt. |He left.",
		"Acme Inc. CEO Ilsa Varn left.", "He joined Acme Inc. |The pay is good.", "See Fig. 3 and pp. 4-5, cf. Varn.",
		"Cats, dogs, etc. |Odo has all.", "Take vitamin D. |It helps.", "The U.S. Army left at 5 p.m. Monday.", "It took 5 ms. |Odo won.",
		"Det sa hon. |Han ändrade sig. |Sen. Varn och Hon. Odo kom.", "Jag följer med. |Odo bor där jag bor i. |Det är bra.",
		"She has MS. |Ms. Varn has not.",
		"Das ist z. B. Ulm bzw. Bonn, vgl. Nr. 4.", "Prof. Dr. med. Varn kam.", "Vive en la Avda. Norte, núm. 4. |Es alta.",
		"En C/. Mayor y Gral. Paz, EE. UU. hoy.", "Он живёт на ул. Мира. |Она тоже.", "Πού είναι; |Είναι εδώ.",
		"Πού είναι\u037e |Είναι εδώ.", "One; Two", "It binds TNFα; IL6 does not.",
		"Նա եկավ։ |Ես գնացի: |Լավ", "ሰላም ነው።|አዎ", "वह आया।|डॉ. राम गए॥ |ठीक", "وہ آیا۔ |میں گیا", "ის მოვიდა. |მე წავედი.",
		"គាត់មក។ |ខ្ញុំទៅ", "သူ၊ ငါ။ |လာ", "ดร. สมชาย เกิด พ.ศ. 2500", "그는 갔다. |나는 왔다.", "「行く。」と言った。|次だ．|３．５だ", "好!|走",
		"„Geh.“ |Er ging.", "« Oui. » |Il part.", "Er ging. |»Warum?«", "Well… |Maybe… not.", "Yahoo! , Inc.",
	} {
		var got []string
		for _, s := range Tokenize(strings.ReplaceAll(want, "|", "")).Sentences {
			got = append(got, s.Text)
		}
		if strings.Join(got, "|") != strings.ReplaceAll(want, " |", "|") {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}

func TestUnspacedScriptsAreCutAtEachCluster(t *testing.T) {
	for text, want := range map[string]string{
		"สมชายไปเชียงใหม่": "ส ม ช า ย ไ ป เ ชี ย ง ใ ห ม่", "น้ำ๒๕": "น้ำ ๒๕", "さくらさんは東京へ": "さ く ら さ ん は 東 京 へ", "コーヒーcup": "コ ー ヒ ー cup",
		"ｶﾞｽか\u3099": "ｶﾞ ｽ か\u3099", "민수는 KBS에": "민 수 는 KBS 에", "\u1112\u1161\u11ab\u1100\u1173": "\u1112\u1161\u11ab \u1100\u1173",
		"ລາວ": "ລ າ ວ", "សុខ": "សុ ខ", "မမ": "မ မ",
	} {
		if got := spelled(Tokenize(text)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	words := FromWords(Words{Words: []string{"민수", "KBS에", "U.S."}, Spans: []Span{{0, 1, "X"}}})
	if got := spelled(ByClusters.Recut(words)) + ", " + spelled(FirstCutting.Recut(words)); got != "[X 민 수] KBS 에 U.S., [X 민수] KBS에 U.S." {
		t.Errorf("given words: %s", got)
	}
}

// randomMarked returns a text of awkward pieces, with marks at random places.
func randomMarked(seed uint64) (text string, marks []Mark) {
	pieces := []string{"Dr", "a", "Voss", "7", "s", "no", "am", "Mai", " ", " ", " ", "\n", ".", ". ", "!", ";", "'", `"`, ")", "»", "。", "」",
		"北", "さ", "ชี", "민", "πού", "é", "\u0301", "\u200d", "\u200e", "🇳", "🚀"}
	random := rand.New(rand.NewPCG(seed, 0))
	for range random.IntN(12) {
		start := len(text)
		for range 1 + random.IntN(4) {
			text += pieces[random.IntN(len(pieces))]
		}
		if strings.TrimFunc(text[start:], blank) != "" && random.IntN(3) == 0 {
			marks = append(marks, Mark{start, len(text), "X"})
		}
	}
	return text, marks
}

// The hash was recorded with the first release's Tokenize, which took no line for wrapped.
func TestTheFirstCuttingNeverChanges(t *testing.T) {
	hash := sha256.New()
	for seed := range uint64(5000) {
		text, _ := randomMarked(seed)
		fmt.Fprintln(hash, spelled(FirstCutting.segment(text, FirstCutting.tokens(text, nil), nil, nil)))
	}
	if got := fmt.Sprintf("%.8x", hash.Sum(nil)); got != "41499e93c8b2c347" {
		t.Errorf("got %s", got)
	}
}

func TestRecutTokensDoNotDependOnEntities(t *testing.T) {
	for seed := range uint64(3000) {
		text, marks := randomMarked(seed)
		d, err := ByClusters.Annotate(text, marks)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range []Cutting{ByClusters, FirstCutting} {
			cut := c.Recut(d)
			kept := cut.Marks()
			for i := range cut.Sentences {
				cut.Sentences[i].Spans, cut.Sentences[i].Marks = nil, nil
			}
			if !reflect.DeepEqual(cut, c.Tokenize(text)) || !slices.Equal(kept, d.Marks()) {
				t.Fatalf("%q with %v became %s with %v", text, marks, spelled(cut), kept)
			}
		}
	}
}

func TestRecutCoversEntitiesAndKeepsPartsOfSpeech(t *testing.T) {
	d, _ := ByClusters.Annotate("AdaVoss of Old\nTown", []Mark{{0, 3, "A"}, {3, 7, "B"}, {11, 19, "C"}})
	d.Sentences[0].POS = strings.Fields("a b of old town")
	cut := ByClusters.Recut(d)
	got := fmt.Sprint(spelled(cut), cut.Sentences[0].POS, cut.Sentences[1].POS)
	if got != "[A AdaVoss] of [C Old] | [C Town][a of old] [town]" {
		t.Error(got)
	}
	words := FromWords(Words{Words: []string{"U.S.", "left"}})
	if !reflect.DeepEqual(ByClusters.Recut(words), words) {
		t.Error("given tokens were cut anew")
	}
}
