package layout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/page"
)

const mostTokens = 200 // in a heat map

// Tagging lays out a text with its entities and their probabilities, and any n-best predictions.
func Tagging(t *nerlib.Tagging) page.Page {
	blocks := MarkedText(t.Text, t.Entities, func(i int, r *page.Run) {
		e := t.Entities[i]
		r.Detail = fmt.Sprintf("%.2f", e.Probability)
		r.Hint = fmt.Sprintf("%s, probability %.3f", strings.Join(append([]string{e.Label}, e.Above...), " → "), e.Probability)
	})
	if len(t.Entities) == 0 {
		blocks = append(blocks, page.Note("No entities were found."))
	}
	var table *page.Table
	for i, r := range t.Readings {
		if i == 0 || r.Sentence != t.Readings[i-1].Sentence || r.Head != t.Readings[i-1].Head {
			table = &page.Table{Header: []string{"probability", "prediction"}, Numeric: []bool{true}}
			if r.Head != "" {
				table.Header[1] += " by the head of " + r.Head
			}
			blocks = append(blocks, nil)
		}
		table.Add(Text("%.4f", r.Probability), marked([]rune(r.Text), r.Entities, nil))
		blocks[len(blocks)-1] = *table
	}
	return Framed(t.About, blocks...)
}

// LiveMarginals lays out a heat map of tokens by tags: one for each head, if the model has several.
// In HTML, a reader can pin and forbid tags in any table that has a Chain.
func LiveMarginals(m *nerlib.Marginals) page.Page {
	if len(m.Tokens) == 0 {
		return Framed(m.About, page.Note("The text has no tokens."))
	}
	var rows []page.Line
	for _, token := range m.Tokens {
		rows = append(rows, Plain(token))
	}
	blocks := pinned(m)
	for _, t := range m.Tables() {
		if len(m.Heads) > 0 {
			blocks = append(blocks, page.Title("The head of "+t.Name))
		}
		summed, parents := t.Summed()
		heatMap := heat(rows, t.Tags, summed, nil)
		if len(parents) > 0 {
			heatMap = append(heatMap, page.Note("These columns include the tags under them: "+joined(parents)+"."))
		}
		if t.Chain != nil {
			heatMap = page.Page{page.Picture{Live: liveMarginals(m, t), Instead: heatMap}}
		}
		blocks = append(blocks, heatMap...)
	}
	for depth, t := range m.Inner {
		const visible = 0.01
		if slices.ContainsFunc(t.Marginals, func(row []float64) bool { return row[0] <= 1-visible }) {
			summed, _ := t.Summed()
			blocks = append(append(blocks, titlef("Entities inside %s", Counted(depth+1, "other", "others"))), heat(rows, t.Tags, summed, nil)...)
		}
	}
	return Framed(m.About, blocks...)
}

// pinned says which pins the marginals are conditional on, if any.
func pinned(m *nerlib.Marginals) page.Page {
	const most = 10
	var said []string
	for _, pin := range m.Pins[:min(most, len(m.Pins))] {
		is := map[bool]string{false: "is", true: "is not"}[pin.Not]
		said = append(said, fmt.Sprintf("%s (token %d) %s %s", m.Tokens[pin.Token], pin.Token, is, pin.Tag))
	}
	if len(m.Pins) > most {
		said = append(said, fmt.Sprintf("%d more", len(m.Pins)-most))
	}
	if len(said) == 0 {
		return nil
	}
	return page.Page{Text("Pinned: %s.", joined(said))}
}

// heat lays out marginals. If there are many tags, it leaves out those that are always near 0. open is a mask, or nil.
func heat(rows []page.Line, names []string, p [][]float64, open [][]bool) page.Page {
	const visible, few = 0.005, 8
	h := page.Heat{Corner: "token", Rows: rows[:min(len(rows), mostTokens)]}
	h.Cells = make([][]page.Cell, len(h.Rows))
	var unseen []string
	for j, name := range names {
		if len(names) > few && !slices.ContainsFunc(p[:len(h.Rows)], func(row []float64) bool { return row[j] >= visible }) {
			unseen = append(unseen, name)
			continue
		}
		h.Columns = append(h.Columns, name)
		for t := range h.Rows {
			cell := page.Cell{Text: "·", Level: p[t][j], Closed: open != nil && !open[t][j]}
			if p[t][j] >= visible {
				cell.Text = fmt.Sprintf("%.2f", p[t][j])
			}
			h.Cells[t] = append(h.Cells[t], cell)
		}
	}
	out := page.Page{h}
	if len(unseen) > 0 {
		out = append(out, page.Note("These tags are left out, because they are below 0.005 at every token: "+joined(unseen)+"."))
	}
	if len(rows) > mostTokens {
		out = append(out, Notef("This shows the first %d of %s tokens.", mostTokens, number(len(rows))))
	}
	return out
}

// Explanation walks through the loss of one sentence.
func Explanation(e *nerlib.Explanation) page.Page {
	var rows []page.Line
	allows, listed := page.Table{Header: []string{"gold label", "allows"}}, map[string]bool{}
	for t, token := range e.Tokens {
		rows = append(rows, Plain(token))
		if e.Gold[t] != e.Tags[0] {
			rows[t] = page.Line{{Text: token, Style: page.Entity, Tag: e.Gold[t]}}
		}
		if !listed[e.Gold[t]] {
			var allowed []string
			for j, open := range e.Mask[t] {
				if open {
					allowed = append(allowed, e.Tags[j])
				}
			}
			listed[e.Gold[t]], allows.Rows = true, append(allows.Rows, []page.Line{Tag(e.Gold[t]), tags(allowed)})
		}
	}
	out := page.Page{titlef("The loss of %[3]s on sentence %[1]d of %[2]s", e.Sentence, e.Corpus, e.Model), allows,
		page.Title("Marginals given the text alone (× marks tags that the gold labels rule out)")}
	out = append(out, heat(rows, e.Tags, e.Marginals, e.Mask)...)
	out = append(append(out, page.Title("Marginals given the gold labels")), heat(rows, e.Tags, e.Masked, e.Mask)...)
	out = append(out, page.Table{Numeric: []bool{false, true}, Rows: [][]page.Line{
		{Plain("log Z"), Text("%.4f", e.LogZ), Faint("all paths")},
		{Plain("log Z_y"), Text("%.4f", e.LogZy), Faint("the paths that agree with the gold labels")},
		{Strong("loss"), Strong(fmt.Sprintf("%.4f", e.Loss)), Faint("log Z − log Z_y: training moves the first map towards the second")},
	}})
	return Framed(e.About, append(out, unannotatedTags(e)...)...)
}

// unannotatedTags says what the model predicts for the tags that the corpus does not annotate.
func unannotatedTags(e *nerlib.Explanation) page.Page {
	if len(e.Hidden) == 0 {
		return page.Page{Plain("In this corpus an unannotated token allows only O, so the model is trained to treat it as no entity.")}
	}
	table := NewTable(2, "tag", "most likely at", "probability")
	for _, name := range e.Hidden {
		j, best := slices.Index(e.Tags, name), 0
		for t := range e.Tokens {
			if e.Masked[t][j] > e.Masked[best][j] {
				best = t
			}
		}
		if e.Masked[best][j] >= 0.005 {
			table.Add(Tag(name), Plain(e.Tokens[best]), Text("%.2f", e.Masked[best][j]))
		}
	}
	const consequence = ", so the loss lets the model predict such tags at tokens labelled O. "
	line := slices.Concat(Plain("This corpus does not annotate "), tags(e.Hidden), Plain(consequence))
	if len(table.Rows) == 0 {
		return page.Page{append(line, page.Run{Text: "In this sentence it predicts none."})}
	}
	return page.Page{append(line, page.Run{Text: "In this sentence it predicts:"}), table}
}
