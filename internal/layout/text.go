package layout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/nerlib"
)

const mostTokens = 200 // in a heat map

// Tagging lays out a text with its entities and their probabilities, and any runner-up readings.
func Tagging(t *nerlib.Tagging) Page {
	blocks := markedText(t.Text, t.Entities, func(i int, r *Run) {
		e := t.Entities[i]
		r.Detail = fmt.Sprintf("%.2f", e.Probability)
		r.Hint = fmt.Sprintf("%s, probability %.3f", strings.Join(append([]string{e.Label}, e.Above...), " → "), e.Probability)
	})
	if len(t.Entities) == 0 {
		blocks = append(blocks, Note("No entities."))
	}
	var table *Table
	for i, r := range t.Readings {
		if i == 0 || r.Sentence != t.Readings[i-1].Sentence || r.Head != t.Readings[i-1].Head {
			table = &Table{Header: []string{"probability", "reading"}, Numeric: []bool{true}}
			if r.Head != "" {
				table.Header[1] += " by the head of " + r.Head
			}
			blocks = append(blocks, nil)
		}
		table.Add(Text("%.4f", r.Probability), marked([]rune(r.Text), r.Entities, nil))
		blocks[len(blocks)-1] = *table
	}
	return framed(t.About, blocks...)
}

// Marginals lays out a heat map of tokens by tags: one for each head, if the model has several.
func Marginals(m *nerlib.Marginals) Page {
	return marginals(m, func(_ nerlib.Table, heatMap Page) Page { return heatMap })
}

func marginals(m *nerlib.Marginals, finish func(t nerlib.Table, heatMap Page) Page) Page {
	if len(m.Tokens) == 0 {
		return framed(m.About, Note("The text has no tokens."))
	}
	var rows []Line
	for _, token := range m.Tokens {
		rows = append(rows, plain(token))
	}
	var blocks []Block
	for _, t := range m.Tables() {
		if len(m.Heads) > 0 {
			blocks = append(blocks, Title("The head of "+t.Name))
		}
		summed, parents := t.Summed()
		heatMap := heat(rows, t.Tags, summed, nil)
		if len(parents) > 0 {
			heatMap = append(heatMap, Note("A parent includes the tags under it: "+joined(parents)+"."))
		}
		blocks = append(blocks, finish(t, heatMap)...)
	}
	return framed(m.About, blocks...)
}

// heat leaves out, among many tags, those that never show. open, if given, is a mask.
func heat(rows []Line, names []string, p [][]float64, open [][]bool) Page {
	const visible, few = 0.005, 8
	h := Heat{Corner: "token", Rows: rows[:min(len(rows), mostTokens)]}
	h.Cells = make([][]Cell, len(h.Rows))
	var unseen []string
	for j, name := range names {
		if len(names) > few && !slices.ContainsFunc(p[:len(h.Rows)], func(row []float64) bool { return row[j] >= visible }) {
			unseen = append(unseen, name)
			continue
		}
		h.Columns = append(h.Columns, name)
		for t := range h.Rows {
			cell := Cell{Text: "·", Level: p[t][j], Closed: open != nil && !open[t][j]}
			if p[t][j] >= visible {
				cell.Text = fmt.Sprintf("%.2f", p[t][j])
			}
			h.Cells[t] = append(h.Cells[t], cell)
		}
	}
	page := Page{h}
	if len(unseen) > 0 {
		page = append(page, Note("Left out, being under 0.005 at every token: "+joined(unseen)+"."))
	}
	if len(rows) > mostTokens {
		page = append(page, notef("Capped at the first %d of %s tokens.", mostTokens, number(len(rows))))
	}
	return page
}

// Explanation walks through the loss of one sentence.
func Explanation(e *nerlib.Explanation) Page {
	var rows []Line
	allows, listed := Table{Header: []string{"gold label", "allows"}}, map[string]bool{}
	for t, token := range e.Tokens {
		rows = append(rows, plain(token))
		if e.Gold[t] != e.Tags[0] {
			rows[t] = Line{{Text: token, Style: Entity, Tag: e.Gold[t]}}
		}
		if !listed[e.Gold[t]] {
			var allowed []string
			for j, open := range e.Mask[t] {
				if open {
					allowed = append(allowed, e.Tags[j])
				}
			}
			listed[e.Gold[t]], allows.Rows = true, append(allows.Rows, []Line{tag(e.Gold[t]), tags(allowed)})
		}
	}
	page := Page{titlef("Sentence %d of %s, as %s learns from it", e.Sentence, e.Corpus, e.Model), allows,
		Title("From the text alone (× is ruled out by the gold labels)")}
	page = append(page, heat(rows, e.Tags, e.Marginals, e.Mask)...)
	page = append(append(page, Title("Given the gold labels")), heat(rows, e.Tags, e.Masked, e.Mask)...)
	page = append(page, Table{Numeric: []bool{false, true}, Rows: [][]Line{
		{plain("log Z"), Text("%.4f", e.LogZ), faint("all paths")},
		{plain("log Z_y"), Text("%.4f", e.LogZy), faint("the paths that agree with the gold labels")},
		{strong("loss"), strong(fmt.Sprintf("%.4f", e.Loss)), faint("log Z − log Z_y: training moves the first map towards the second")},
	}})
	return framed(e.About, append(page, hiddenTags(e)...)...)
}

// hiddenTags says what the model believes about the tags that the corpus never marks.
func hiddenTags(e *nerlib.Explanation) Page {
	if len(e.Hidden) == 0 {
		return Page{plain("Here an unmarked token allows only O: the model is told that it is no entity at all.")}
	}
	table := newTable(2, "tag", "most likely at", "probability")
	for _, name := range e.Hidden {
		j, best := slices.Index(e.Tags, name), 0
		for t := range e.Tokens {
			if e.Masked[t][j] > e.Masked[best][j] {
				best = t
			}
		}
		if e.Masked[best][j] >= 0.005 {
			table.Add(tag(name), plain(e.Tokens[best]), Text("%.2f", e.Masked[best][j]))
		}
	}
	const consequence = ", so the loss lets the model find that among the unmarked tokens. "
	line := slices.Concat(plain("This corpus never marks "), tags(e.Hidden), plain(consequence))
	if len(table.Rows) == 0 {
		return Page{append(line, Run{Text: "Here it finds none."})}
	}
	return Page{append(line, Run{Text: "Here it believes:"}), table}
}
