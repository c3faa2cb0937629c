package page

import (
	"strings"
	"testing"
)

func TestATableNeedsNoHeader(t *testing.T) {
	table := Table{Numeric: []bool{false, true}}
	table.Add(Line{{Text: "=a|"}, {Text: "b", Style: Strong}}, plain("2"))
	var csv strings.Builder
	if err := (Page{table}).Write(&csv, "csv", ""); err != nil {
		t.Fatal(err)
	}
	for got, want := range map[string]string{
		csv.String():             "'=a|b,2\n",
		Page{table}.markdown(""): "|  |  |\n|---|--:|\n| =a\\|**b** | 2 |\n",
		Page{table}.latex(""):    "{lr}\n\\toprule\n &  \\\\\n\\midrule\n\\endhead\n=a\\textbar{}\\textbf{b} & 2 \\\\\n",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want it to hold %q", got, want)
		}
	}
}
