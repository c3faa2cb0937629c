package page

import (
	"fmt"

	"github.com/tagloom/tagloom/internal/count"
)

// grid adds a table of n rows, and collapses most of a long one. header and row add cells to a tr; header may be nil.
func (e element) grid(n int, header func(tr element), row func(tr element, i int)) {
	rows := func(parent element, from, to int) {
		// A grid's item may be narrower than its content, so the table scrolls even where its surroundings would grow.
		table := parent.div("display:grid").div("margin:6px 0;overflow:auto").add("table", "style", tableStyle)
		if header != nil {
			header(table.add("thead").add("tr", "style", "border-bottom:1px solid "+ruleColor))
		}
		body := table.add("tbody")
		for i := from; i < to && !e.full(); i++ {
			row(body.add("tr", "style", rowStyle), i)
			body.text("\n")
		}
	}
	if shown := min(n, htmlRows); n <= longTable {
		rows(e, 0, n)
	} else {
		rows(e, 0, unfolded)
		details := e.add("details")
		details.add("summary", "style", "cursor:pointer;"+noteStyle).text(fmt.Sprint(shown-unfolded, " more rows"))
		rows(details, unfolded, shown)
	}
	if n > htmlRows && !e.truncated {
		e.paragraph(noteStyle, plain(fmt.Sprintf("The table is truncated to the first %d of %s rows.", htmlRows, count.Text(n))))
	}
}

const (
	toLeft   = "text-align:left"
	toRight  = "text-align:right"
	centered = "text-align:center"
)

func (e element) cell(name, style string, content Line) {
	if e.full() {
		return
	}
	if len(content) == 1 && len(content[0].Text) <= shortCell {
		style += ";white-space:pre" // or a narrow window breaks a name at its hyphen
	}
	e.add(name, "style", cellStyle+";"+style).line(content)
}

func (e element) table(t Table) {
	align := func(column int) string {
		if t.numeric(column) {
			return toRight
		}
		return toLeft
	}
	var header func(element)
	if t.Header != nil {
		header = func(tr element) {
			for j, name := range t.Header {
				tr.cell("th", align(j), plain(name))
			}
		}
	}
	e.grid(len(t.Rows), header, func(tr element, i int) {
		for j, content := range t.Rows[i] {
			tr.cell("td", align(j), content)
		}
	})
}

func (e element) heat(h Heat) {
	const darkest = 0.6 // text of either theme still reads on it
	e.grid(len(h.Rows), func(tr element) {
		tr.cell("th", toRight, Line{{Text: h.Corner, Style: Faint}})
		for _, name := range h.Columns {
			tr.cell("th", centered, Line{{Text: name, Tag: name}})
		}
	}, func(tr element, i int) {
		tr.cell("td", toRight, h.Rows[i])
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
			tr.cell("td", style, content)
		}
	})
}

func (e element) bars(b Bars) {
	const fullWidth = 280 // pixels
	e.grid(len(b.Bars), nil, func(tr element, i int) {
		bar, share := b.Bars[i], 0.0
		if b.Max > 0 && bar.Value > 0 {
			share = min(bar.Value/b.Max, 1)
		}
		tr.cell("td", toLeft, Line{{Text: bar.Group, Style: Strong}})
		tr.cell("td", toRight, plain(bar.Label))
		track := tr.add("td", "style", "padding:2px 0;vertical-align:middle").
			div(fmt.Sprintf("width:%dpx;background-color:rgba(128,128,128,0.15)", fullWidth))
		track.div(fmt.Sprintf("height:12px;width:%.0fpx;background-color:%s", fullWidth*share, tint(bar.Tag, 1)))
		tr.cell("td", toLeft, plain(bar.Text))
	})
}
