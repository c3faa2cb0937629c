package page

import (
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/message"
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

// latex returns a page of text and tables as a whole document from which a table can be copied.
func (p Page) latex(title string) string {
	blocks := []string{`\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[landscape,margin=15mm]{geometry}
\usepackage{booktabs,longtable}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\begin{document}
\small`, `\section*{` + latexText(title) + `}`}
	for _, block := range p.Spelt(message.GoName) {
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
	rows, columns := t.texts(latexLine), ""
	for column := range rows[0] {
		if t.numeric(column) {
			columns += "r"
		} else {
			columns += "l"
		}
	}
	lines := []string{`\begin{longtable}[l]{` + columns + `}`, `\toprule`}
	for _, cells := range rows {
		lines = append(lines, strings.Join(cells, " & ")+` \\`)
	}
	lines = slices.Insert(lines, 3, `\midrule`, `\endhead`)
	return strings.Join(append(lines, `\bottomrule`, `\end{longtable}`), "\n")
}
