package page

import (
	"fmt"

	"github.com/tagloom/tagloom/internal/count"
)

// grid writes a table of n rows, and folds most of a long one away. header may be nil; it and row write cells.
func (w *htmlWriter) grid(n int, header func(), row func(i int)) {
	rows := func(from, to int) {
		// A grid's item may be narrower than its content, so the table scrolls even where its surroundings would grow.
		w.printf(`<div style="display:grid"><div style="margin:6px 0;overflow:auto"><table style="%s">`, tableStyle)
		if header != nil {
			w.printf(`<thead><tr style="border-bottom:1px solid %s">`, ruleColor)
			header()
			w.WriteString("</tr></thead>")
		}
		w.WriteString("<tbody>")
		for i := from; i < to && !w.full(); i++ {
			w.printf(`<tr style="%s">`, rowStyle)
			row(i)
			w.WriteString("</tr>\n")
		}
		w.WriteString("</tbody></table></div></div>")
	}
	if shown := min(n, htmlRows); n <= longTable {
		rows(0, n)
	} else {
		rows(0, unfolded)
		w.printf(`<details><summary style="cursor:pointer;%s">%d more rows</summary>`, noteStyle, shown-unfolded)
		rows(unfolded, shown)
		w.WriteString("</details>")
	}
	if n > htmlRows && !w.cut {
		w.note(fmt.Sprintf("Cut short: these are the first %d of %s rows.", htmlRows, count.Text(n)))
	}
}

const (
	toLeft   = "text-align:left"
	toRight  = "text-align:right"
	centered = "text-align:center"
)

func (w *htmlWriter) cell(element, style string, content Line) {
	if w.full() {
		return
	}
	if len(content) == 1 && len(content[0].Text) <= shortCell {
		style += ";white-space:pre" // or a narrow window breaks a name at its hyphen
	}
	w.printf(`<%s style="%s;%s">`, element, cellStyle, style)
	w.line(content)
	w.printf("</%s>", element)
}

func (w *htmlWriter) table(t Table) {
	align := func(column int) string {
		if t.numeric(column) {
			return toRight
		}
		return toLeft
	}
	var header func()
	if t.Header != nil {
		header = func() {
			for j, name := range t.Header {
				w.cell("th", align(j), plain(name))
			}
		}
	}
	w.grid(len(t.Rows), header, func(i int) {
		for j, content := range t.Rows[i] {
			w.cell("td", align(j), content)
		}
	})
}

func (w *htmlWriter) heat(h Heat) {
	const darkest = 0.6 // text of either theme still reads on it
	w.grid(len(h.Rows), func() {
		w.cell("th", toRight, Line{{Text: h.Corner, Style: Faint}})
		for _, name := range h.Columns {
			w.cell("th", centered, Line{{Text: name, Tag: name}})
		}
	}, func(i int) {
		w.cell("td", toRight, h.Rows[i])
		for _, c := range h.Cells[i] {
			content, style := plain(c.Text), centered
			if c.Level >= 0.005 {
				style += fmt.Sprintf(";background-color:rgba(40,130,220,%.2f)", darkest*min(c.Level, 1))
			}
			const closed = "ruled out by the gold label"
			if c.Closed && c.Text == "·" {
				content = Line{{Text: "×", Style: Faint, Hint: closed}}
			} else if c.Closed {
				content = Line{{Text: "× " + c.Text, Hint: closed}}
			}
			w.cell("td", style, content)
		}
	})
}

func (w *htmlWriter) bars(b Bars) {
	const fullWidth = 280 // pixels
	w.grid(len(b.Bars), nil, func(i int) {
		bar, share := b.Bars[i], 0.0
		if b.Max > 0 && bar.Value > 0 {
			share = min(bar.Value/b.Max, 1)
		}
		w.cell("td", toLeft, Line{{Text: bar.Group, Style: Strong}})
		w.cell("td", toRight, plain(bar.Label))
		filled := fmt.Sprintf(`<div style="height:12px;width:%.0fpx;background-color:%s"></div>`, fullWidth*share, tint(bar.Tag, 1))
		track := fmt.Sprintf(`<div style="width:%dpx;background-color:rgba(128,128,128,0.15)">%s</div>`, fullWidth, filled)
		w.printf(`<td style="padding:2px 0;vertical-align:middle">%s</td>`, track)
		w.cell("td", toLeft, plain(bar.Text))
	})
}
