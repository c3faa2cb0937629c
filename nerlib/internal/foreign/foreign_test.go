package foreign

import (
	"fmt"
	"strings"
	"testing"
)

func TestLabelsOfEachScheme(t *testing.T) {
	for names, want := range map[string]string{
		"O B-PER I-PER":              "[{ false} {PER true} {PER false}]",
		"S-work-of-art E-X o":        "[{work-of-art true} {X false} { false}]",
		"O U_Gene L_Gene Disease":    "[{ false} {Gene true} {Gene false} {Disease false}]",
		"O PER-B PER-I E-MAIL-B":     "[{ false} {PER true} {PER false} {E-MAIL true}]",
		"B I O":                      "[{Entity true} {Entity false} { false}]",
		"0 B-PER":                    "[{ false} {PER true}]",
		"OTHER PER":                  "[{ false} {PER false}]",
		"O OTHER B-OTHER":            "[{ false} {OTHER false} {OTHER true}]",
		"[PAD] O B-PER X [CLS] </s>": "[{ false} { false} {PER true} { false} { false} { false}]",
		"O X Y":                      "[{ false} {X false} {Y false}]",
		"O E-MAIL HEPATITIS_B":       "[{ false} {E-MAIL false} {HEPATITIS_B false}]",
		"O B-VITAMIN_B I-VITAMIN_B":  "[{ false} {VITAMIN_B true} {VITAMIN_B false}]",
		"0 1 2":                      "id2label",
		"O [PAD]":                    "id2label",
		"LABEL_0 LABEL_1":            "id2label",
		"O":                          "id2label",
	} {
		labels, err := ParseLabels(strings.Fields(names))
		if got := fmt.Sprint(labels, err); !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", names, got, want)
		}
	}
}
