package redact

import (
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
)

func TestLetterCaseIsRestoredWhereItIsLost(t *testing.T) {
	for text, want := range map[string]string{
		"the patient saw dr. quill":        "The patient Saw Dr . Quill",
		"THE PATIENT IS J. QUILL'S SON":    "The patient is J . Quill ' s son",
		"Seen by QUILL, ZEB for an MRI":    "Seen by Quill , Zeb for an MRI",
		"The patient saw quill":            "",
		"the patient is in the department": "",
		"12 + 3":                           "",
	} {
		if got := strings.Join(recased(&data.Tokenize(text).Sentences[0], IsCommon), " "); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestSentencesEndInLowerCaseToo(t *testing.T) {
	d := data.Tokenize("she saw ms. quill. él left. the end")
	splitLowerCase(&d, data.ByClusters)
	if len(d.Sentences) != 3 || d.Sentences[0].Text != "she saw ms. quill." || d.Sentences[1].Word(0) != "él" || d.Sentences[2].Offset != 29 {
		t.Errorf("the sentences are %+v", d.Sentences)
	}
}
