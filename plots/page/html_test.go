package page

import (
	"encoding/xml"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
)

// htmlText checks that markup is well formed and holds only harmless elements, and returns its text.
func htmlText(t *testing.T, markup string) string {
	t.Helper()
	var text strings.Builder
	for decoder := xml.NewDecoder(strings.NewReader(markup)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text.String()
		} else if err != nil {
			t.Fatalf("%v in %.300s", err, markup)
		}
		switch token := token.(type) {
		case xml.CharData:
			text.Write(token)
		case xml.StartElement:
			if !slices.Contains(strings.Fields("div span b code table thead tbody tr th td details summary"), token.Name.Local) {
				t.Errorf("there is a <%s>", token.Name.Local)
			}
			for _, a := range token.Attr {
				if !slices.Contains([]string{"style", "title", "class"}, a.Name.Local) {
					t.Errorf("there is an attribute %s", a.Name.Local)
				}
			}
		}
	}
}

func TestHTMLKeepsTextAsText(t *testing.T) {
	const s = `"><script x='1'>&amp; %d</td>`
	line := Line{{Text: s}, {Text: s, Style: Entity, Tag: s, Detail: s, Hint: s}, {Text: s, Style: Code}, {Text: s, Style: Faint, Tag: s}}
	const inLine = 6
	for _, c := range []struct {
		block Block
		times int
	}{
		{Title(s), 1}, {Note(s), 1}, {Warning(s), 1}, {line, inLine},
		{Table{Header: []string{s}, Rows: [][]Line{{line}}}, 1 + inLine},
		{Heat{Corner: s, Rows: []Line{line}, Columns: []string{s}, Cells: [][]Cell{{{Text: s, Level: 1, Closed: true}}}}, 3 + inLine},
		{Bars{Max: 1, Bars: []Bar{{s, s, s, math.NaN(), s}}}, 3},
		{Tree{{line, Tree{{Line: line}}}}, 2 * inLine},
		{Picture{Instead: Page{Title(s)}}, 1},
	} {
		markup := Page{c.block}.HTML()
		if got := strings.Count(htmlText(t, markup), s); got != c.times || strings.Contains(markup, "NaN") {
			t.Errorf("%T shows its text %d times, want %d: %s", c.block, got, c.times, markup)
		}
	}
	if got := htmlText(t, Page{plain("a\x00\x1b\u202eb\xff\n")}.HTML()); got != "a���b�\n" {
		t.Errorf("control characters give %q", got)
	}
	var document strings.Builder
	if err := (Page{}).Write(&document, "html", s); err != nil || strings.Contains(document.String(), "<script") {
		t.Errorf("the title is not escaped: %s, %v", &document, err)
	}
}

func TestHTMLTruncatesHugePages(t *testing.T) {
	entity := Run{Text: "Varn", Style: Entity, Tag: "Name"}
	for name, page := range map[string]Page{
		"rows":    {Table{Rows: slices.Repeat([][]Line{{plain("x")}}, 100_000)}},
		"columns": {Table{Rows: [][]Line{slices.Repeat([]Line{plain("x")}, 100_000)}}},
		"runs":    {slices.Repeat(Line{entity}, 100_000)},
		"text":    {plain(strings.Repeat("é", 5_000_000))},
		"nodes":   {slices.Repeat(Tree{{Line: Line{entity}}}, 100_000)},
		"blocks":  slices.Repeat(Page{Title("x")}, 100_000),
	} {
		markup := page.HTML()
		if text := strings.ToLower(htmlText(t, markup)); len(markup) > htmlBytes+htmlRun || strings.Count(text, "truncated") != 1 {
			t.Errorf("many %s: %d bytes, ending %q", name, len(markup), text[max(0, len(text)-80):])
		}
	}
}

func TestALongTableFolds(t *testing.T) {
	for rows, want := range map[int]int{longTable: longTable, 125: unfolded} {
		markup := Page{Table{Rows: slices.Repeat([][]Line{{plain("x")}}, rows)}}.HTML()
		inView, _, _ := strings.Cut(markup, "<details>")
		if strings.Count(inView, "<tr") != want || strings.Count(markup, "<tr") != rows {
			t.Errorf("a table of %d rows is %s", rows, markup)
		}
	}
}
