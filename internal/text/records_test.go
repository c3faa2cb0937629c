package text

import (
	"fmt"
	"strings"
	"testing"
)

func TestSplitJSONFindsTheEndOfAValue(t *testing.T) {
	for input, want := range map[string]string{
		`{"a":[1,{}]} {`:         `{"a":[1,{}]}`,
		`["}\"]\\"],`:            `["}\"]\\"]`,
		"{\n\"a\n\"}":            "f:2: the JSON record is cut off: a string is not closed on its line",
		`{"a":[1}`:               "f:1: the JSON record is cut off, or a bracket is not closed",
		strings.Repeat("[", 101): "f:1: the nesting is deeper than the limit of 100 levels",
	} {
		_, got, err := (&File{Name: "f", Line: 1}).SplitJSON([]byte(input), true)
		if err != nil {
			got = []byte(err.Error())
		}
		if string(got) != want {
			t.Errorf("%q gives %s, want %s", input, got, want)
		}
	}
}

func TestCellsTakesBrokenQuotesForText(t *testing.T) {
	for row, want := range map[string]string{`a,"b,""c"""`: `["a" "b,\"c\""]`, `"a,b`: `["\"a" "b"]`, "a,": `["a" ""]`} {
		if got := fmt.Sprintf("%q", Cells(row, ',')); got != want {
			t.Errorf("%s gives %s, want %s", row, got, want)
		}
	}
}
