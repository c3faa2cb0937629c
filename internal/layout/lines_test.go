package layout

import (
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/plots/page"
)

func bracketed(line page.Line) string {
	var out strings.Builder
	for _, r := range line {
		if r.Parts != nil {
			r.Text = bracketed(r.Parts)
		}
		if r.Style == page.Entity {
			r.Text = "[" + r.Text + "|" + r.Tag + r.Detail + "]"
		}
		out.WriteString(r.Text)
	}
	return out.String()
}

func TestNestedAndCrossingEntitiesAreAllDrawn(t *testing.T) {
	entities := []data.Entity{{Start: 0, End: 5, Label: "A"}, {Start: 0, End: 5, Label: "B"}, {Start: 2, End: 3, Label: "C"},
		{Start: 4, End: 7, Label: "D"}, {Start: 6, End: 7, Label: "E"}}
	if got := bracketed(marked([]rune("é b c d e"), entities, nil)); got != "[[é [b|C] [c|D…]|B]|A][ [d|E]|D] e" {
		t.Error(got)
	}
}
