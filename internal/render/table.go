package render

import (
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"github.com/tagloom/tagloom/plots/page"
)

const gap = 2 // between columns

// table wraps its columns of words to fit. Numbers are never broken: if they
// are too many for the width, the table goes on below with its first column repeated.
func (c canvas) table(t page.Table) string {
	var cells [][]string
	if t.Header != nil {
		cells = append(cells, nil)
		for _, name := range t.Header {
			cells[0] = append(cells[0], c.line(page.Line{{Text: name, Style: page.Faint}}))
		}
	}
	for _, row := range t.Rows {
		texts := make([]string, len(row))
		for j, cell := range row {
			texts[j] = c.line(cell)
		}
		cells = append(cells, texts)
	}
	if len(cells) == 0 {
		return ""
	}
	numeric := slices.Concat(t.Numeric, make([]bool, len(cells[0])))
	return c.grid(cells, numeric, gap, func(row, column int, text string, width int) string {
		align := lipgloss.Left
		if numeric[column] {
			align = lipgloss.Right
		}
		return lipgloss.PlaceHorizontal(width, align, wrap(text, width))
	})
}

// grid lays cells out in columns. draw returns a cell at its column's width.
func (c canvas) grid(cells [][]string, rigid []bool, gap int, draw func(row, column int, text string, width int) string) string {
	widths := make([]int, len(cells[0]))
	for _, row := range cells {
		for j, text := range row {
			widths[j] = max(widths[j], lipgloss.Width(text))
		}
	}
	c.squeeze(widths, rigid, gap)
	var parts []string
	for next := 1; next < len(widths) || parts == nil; {
		columns, used := []int{0}, widths[0]
		for ; next < len(widths) && (c.width == 0 || len(columns) == 1 || used+gap+widths[next] <= c.width); next++ {
			columns, used = append(columns, next), used+gap+widths[next]
		}
		lines := make([]string, len(cells))
		for i, row := range cells {
			var drawn []string
			for _, j := range columns {
				drawn = append(drawn, strings.Repeat(" ", gap), draw(i, j, row[j], widths[j]))
			}
			lines[i] = lipgloss.JoinHorizontal(lipgloss.Top, drawn[1:]...)
		}
		parts = append(parts, strings.Join(lines, "\n"))
	}
	return strings.Join(parts, "\n\n")
}

// squeeze narrows the widest columns that may wrap, until all fit or they are as narrow as can be read.
func (c canvas) squeeze(widths []int, rigid []bool, gap int) {
	if c.width == 0 {
		return
	}
	narrowest, total := min(16, (c.width-gap)/2), -gap
	for j := range widths {
		widths[j] = min(widths[j], c.width)
		total += widths[j] + gap
	}
	for ; total > c.width; total-- {
		widest := -1
		for j, width := range widths {
			if !rigid[j] && width > narrowest && (widest < 0 || width > widths[widest]) {
				widest = j
			}
		}
		if widest < 0 {
			break
		}
		widths[widest]--
	}
	for j := 1; j < len(widths); j++ { // each must at least fit beside the first
		widths[j] = max(min(widths[j], c.width-gap-widths[0]), min(widths[j], 4))
	}
}

func (c canvas) tree(forest page.Tree) string {
	var lines []string
	faint := c.styles.NewStyle().Faint(true)
	var grow func(node page.Node, branch, indent string) // lipgloss's trees take cubic time in their depth
	grow = func(node page.Node, branch, indent string) {
		if branch != "" {
			branch = faint.Render(branch)
		}
		lines = append(lines, branch+c.line(node.Line))
		for i, child := range node.Children {
			if i < len(node.Children)-1 {
				grow(child, indent+"├── ", indent+"│   ")
			} else {
				grow(child, indent+"└── ", indent+"    ")
			}
		}
	}
	for _, root := range forest {
		grow(root, "", "")
	}
	return strings.Join(lines, "\n")
}
