package render

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/plots/page"
)

const hostile = "a\x1b]0;title\a\u009b2J\u202eb\r"

func TestEveryBlockKeepsTextAsText(t *testing.T) {
	line := page.Line{{Text: hostile}, {Text: hostile, Style: page.Entity, Tag: hostile, Detail: hostile}}
	for _, block := range []page.Block{
		line, page.Title(hostile), page.Note(hostile), page.Warning(hostile),
		page.Tree{{Line: line, Children: page.Tree{{Line: line}}}},
		page.Table{Header: []string{hostile}, Rows: [][]page.Line{{line}}},
		page.Heat{Corner: hostile, Rows: []page.Line{line}, Columns: []string{hostile}, Cells: [][]page.Cell{{{Text: hostile, Level: 1}}}},
		page.Bars{Max: 1, Bars: []page.Bar{{Group: hostile, Label: hostile, Tag: hostile, Value: 1, Text: hostile}}},
	} {
		for _, profile := range []termenv.Profile{termenv.Ascii, termenv.TrueColor} {
			c := canvas{styles: lipgloss.NewRenderer(new(strings.Builder)), colored: profile != termenv.Ascii}
			c.styles.SetColorProfile(profile)
			if text := c.page(page.Page{block}); strings.ContainsAny(text, "\a\u009b\u202e\r") || strings.Contains(text, "\x1b]") ||
				!strings.Contains(text, `\x1b]0;title\a`) {
				t.Errorf("%T is drawn as %q", block, text)
			}
		}
	}
}

func TestANarrowTableKeepsItsNumbersWhole(t *testing.T) {
	c := newCanvas(new(strings.Builder))
	c.width = 20
	got := c.page(page.Page{page.Table{Header: []string{"tag", "precision", "recall", "F1"}, Numeric: []bool{false, true, true, true},
		Rows: [][]page.Line{{layout.Text("東京"), layout.Text("88.2"), layout.Text("96.3"), layout.Text("92.1")}}}})
	want := "tag   precision\n東京       88.2\n\ntag   recall    F1\n東京    96.3  92.1\n"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAFlagIsNotBrokenAtItsDashes(t *testing.T) {
	const text = "by the extension of --out, or after -- to the end"
	for width := 10; width < len(text); width++ {
		if got := wrap(text, width); strings.Join(strings.Fields(got), " ") != text || lipgloss.Width(got) > width {
			t.Errorf("in %d columns it is\n%s", width, got)
		}
	}
}

func TestSafeJSONKeepsTheValue(t *testing.T) {
	encoded, _ := json.Marshal(hostile + "\x7f")
	safe, decoded := SafeJSON(string(encoded)), ""
	if err := json.Unmarshal([]byte(safe), &decoded); err != nil || decoded != hostile+"\x7f" || strings.ContainsFunc(safe, isUnsafe) {
		t.Errorf("%q decodes to %q, %v", safe, decoded, err)
	}
}

func TestSafeWriterJoinsACutCharacter(t *testing.T) {
	var out strings.Builder
	w := SafeWriter(&out)
	for _, b := range []byte("é\t\u009b\n") {
		if _, err := w.Write([]byte{b}); err != nil {
			t.Fatal(err)
		}
	}
	if want := "é\t\\u009b\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}
