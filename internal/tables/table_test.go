package tables

import (
	"encoding/json"
	"regexp"
	"testing"
)

func TestNoTextStartsAFormulaWhereverASpreadsheetCuts(t *testing.T) {
	formula := regexp.MustCompile(`[,;\t\n\r] *[-=+@]`)
	for _, text := range []string{"a,=1", "a; +1", "a\t@x", "a\n-1", `😀"\;=`, "a-b"} {
		for _, ascii := range []bool{false, true} {
			written, back := appendString(nil, text, ascii), ""
			if err := json.Unmarshal(written, &back); err != nil || back != text || formula.Match(written) {
				t.Errorf("%q is written %s: %v", text, written, err)
			}
		}
	}
}
