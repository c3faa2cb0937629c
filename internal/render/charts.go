package render

import (
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"github.com/tagloom/tagloom/plots/page"
)

// heat shades each cell by its level. Without colour, only its number is shown.
func (c canvas) heat(h page.Heat) string {
	pale, deep := color.RGBA{222, 235, 247, 255}, color.RGBA{8, 69, 148, 255}
	cells := [][]string{{c.line(page.Line{{Text: h.Corner, Style: page.Faint}})}}
	for _, name := range h.Columns {
		// A name is broken at its spaces and hyphens, to keep the squares narrow.
		broken := strings.NewReplacer(" ", "\n", "-", "-\n", "_", "_\n", "+", "+\n").Replace(name)
		cells[0] = append(cells[0], c.line(page.Line{{Text: broken, Tag: name}}))
	}
	for i, row := range h.Cells {
		texts := []string{c.line(h.Rows[i])}
		for _, cell := range row {
			text := Safe(cell.Text)
			if cell.Closed {
				text = "×" + strings.TrimPrefix(text, "·")
			}
			texts = append(texts, text)
		}
		cells = append(cells, texts)
	}
	rigid := slices.Repeat([]bool{true}, len(cells[0]))
	rigid[0] = false
	return c.grid(cells, rigid, 1, func(row, column int, text string, width int) string {
		if column == 0 {
			return lipgloss.PlaceHorizontal(width, lipgloss.Left, wrap(text, width))
		}
		text = c.styles.NewStyle().Width(width).Align(lipgloss.Right).Render(text)
		if row > 0 && h.Cells[row-1][column-1].Level >= 0.005 {
			return c.shaded(blend(pale, deep, h.Cells[row-1][column-1].Level)).Render(text)
		}
		return text
	})
}

func (c canvas) bars(b page.Bars) string {
	length := 40
	var groups, labels, texts int // the widest of each
	for _, bar := range b.Bars {
		groups = max(groups, lipgloss.Width(bar.Group))
		labels = max(labels, lipgloss.Width(bar.Label))
		texts = max(texts, lipgloss.Width(bar.Text))
	}
	if c.width > 0 {
		length = max(5, min(length, c.width-groups-labels-texts-2*gap-1))
	}
	table := page.Table{}
	for _, bar := range b.Bars {
		eighths := 0
		if b.Max > 0 {
			eighths = int(math.Round(8 * float64(length) * min(1, max(0, bar.Value/b.Max))))
		}
		drawn := strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
		value := page.Line{{Text: drawn, Tag: bar.Tag}, {Text: " " + bar.Text}}
		row := []page.Line{{{Text: bar.Group, Style: page.Strong}}, {{Text: bar.Label}}, value}
		if groups == 0 {
			row = row[1:]
		}
		table.Add(row...)
	}
	return c.table(table)
}
