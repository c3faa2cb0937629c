package subword

import (
	"fmt"
	"strings"
	"testing"
)

func TestTruecasedTakesTheSpellingThatTheVocabularyRanksFirst(t *testing.T) {
	vocabulary := strings.Fields("[UNK] [CLS] [SEP] . the in New new Bush Paris IBM par ##is i ##b ##m")
	for rank := range 200 {
		vocabulary = append(vocabulary, fmt.Sprint("filler", rank))
	}
	vocabulary = append(vocabulary, "bush", "The")
	cased := folder{bertFile: strings.Join(vocabulary, "\n"), configFile: `{"do_lower_case": false}`}.load(t)
	for given, want := range map[string]string{
		"in paris":       "In Paris", // one subword against two
		"IN PARIS":       "In Paris",
		"the bush":       "The Bush", // far more frequent
		"the new":        "The new",  // only a little more frequent
		"the ibm":        "The IBM",
		"in . the the 7": "In . The the 7",
		"in zzz":         "In zzz", // unknown in any case
	} {
		words := strings.Fields(given)
		for i, word := range words {
			if got := cased.Truecased(words, i); got != word {
				t.Errorf("%s has its own letter case, but became %s", word, got)
			}
			words[i] = Uncased(word)
		}
		var got []string
		for i := range words {
			got = append(got, cased.Truecased(words, i))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s became %q, want %s", given, got, want)
		}
	}
}
