package layout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/page"
)

// TaggedDocuments lays out the whole of some texts with their entities, under a count of each label.
// Pieces without probabilities are redacted, and their entities are placeholders.
func TaggedDocuments(title string, about nerlib.About, pieces []format.Piece) page.Page {
	var texts page.Page
	several := slices.ContainsFunc(pieces[min(1, len(pieces)):], func(p format.Piece) bool { return !p.Continues })
	counts, weighed := map[string]int{}, false
	for _, p := range pieces {
		if several && !p.Continues {
			texts = append(texts, page.Title(p.ID))
		}
		entities := p.Entities()
		for _, e := range entities {
			counts[e.Label]++
		}
		texts = append(texts, marked([]rune(p.Text), entities, func(i int, r *page.Run) {
			if p.Probabilities == nil {
				r.Style = page.Strong // the placeholder has its label already
			} else {
				r.Detail, weighed = fmt.Sprintf("%.2f", p.Probabilities[i]), true
			}
		}))
	}
	var legend page.Line
	commonestFirst := func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }
	for _, label := range slices.SortedFunc(maps.Keys(counts), commonestFirst) {
		legend = slices.Concat(legend, Tag(label), Text(" %s\u2003", number(counts[label])))
	}
	head := page.Page{page.Title(title), legend}
	if len(counts) == 0 {
		head[1] = page.Note("No entities were found.")
	} else if weighed {
		head = append(head, page.Note("The number after each label is the model's probability for that entity."))
	}
	return Framed(about, append(head, texts...)...)
}
