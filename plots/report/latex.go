package report

import (
	"fmt"
	"strings"
)

// After the end of a row, LaTeX would read a star or a bracket as an argument.
var latexSyntax = strings.NewReplacer(
	`\`, `\textbackslash{}`, `{`, `\{`, `}`, `\}`, `$`, `\$`, `&`, `\&`, `#`, `\#`, `%`, `\%`, `_`, `\_`,
	`^`, `\textasciicircum{}`, `~`, `\textasciitilde{}`, `<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`,
	"`", `\textasciigrave{}`, `[`, `{[}`, `]`, `{]}`, `*`, `{*}`, `--`, `-{}-{}`, `±`, `$\pm$`, "\uFFFD", `?`)

func latexText(text string) string { return latexSyntax.Replace(oneLine(text)) }

func latexLine(line Line) (text string) {
	for _, run := range line {
		switch run.Style {
		case Strong:
			text += `\textbf{` + latexText(run.Text) + `}`
		case Code:
			text += `\texttt{` + latexText(run.Text) + `}`
		default:
			text += latexText(run.Text)
		}
	}
	return text
}

// latex writes a page's text and tables as a whole document, from which a table can be copied.
func latex(title string, page Page) string {
	blocks := []string{`\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[landscape,margin=15mm]{geometry}
\usepackage{booktabs,longtable}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\begin{document}
\small`, `\section*{` + latexText(title) + `}`}
	for _, block := range page {
		switch b := block.(type) {
		case Title:
			blocks = append(blocks, `\subsection*{`+latexText(string(b))+`}`)
		case Note:
			blocks = append(blocks, `{\footnotesize `+latexText(string(b))+`\par}`)
		case Warning:
			blocks = append(blocks, `\textbf{Warning:} `+latexText(string(b)))
		case Line:
			blocks = append(blocks, latexLine(b))
		case Table:
			blocks = append(blocks, latexTable(b))
		}
	}
	return strings.Join(append(blocks, `\end{document}`), "\n\n") + "\n"
}

func latexTable(t Table) string {
	columns, header, body := "", make([]string, len(t.Header)), ""
	for i, name := range t.Header {
		if header[i] = latexText(name); i < len(t.Numeric) && t.Numeric[i] {
			columns += "r"
		} else {
			columns += "l"
		}
	}
	for _, row := range t.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = latexLine(cell)
		}
		body += strings.Join(cells, " & ") + ` \\` + "\n"
	}
	return fmt.Sprintf("\\begin{longtable}[l]{%s}\n\\toprule\n%s \\\\\n\\midrule\n\\endhead\n%s\\bottomrule\n\\end{longtable}", columns, strings.Join(header, " & "), body)
}
