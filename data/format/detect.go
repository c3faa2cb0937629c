package format

import (
	"slices"
	"strings"
)

// unclear is what detect calls a file that is neither sound columns nor prose.
// It goes to the column reader, which reads it or says what is wrong.
const unclear = "columns"

// detect names the format that the file's head shows.
func (in *input) detect() string {
	for _, p := range parsers {
		if p.recognises != nil && p.recognises(in) {
			return p.name
		}
	}
	lines, ext := in.headLines(), in.file.Ext()
	l := guessLayout(lines, in.opts)
	columnar := slices.Contains([]string{".conll", ".conllu", ".iob", ".iob2", ".bio"}, ext)
	switch {
	case l.clearlyColumns() && l.universal():
		return "uner"
	case l.clearlyColumns():
		return "conll"
	case in.streaming && (l.tag < 0 || !columnar && in.opts.TagColumn == 0):
		return "text"
	case ext == ".xml":
		return "i2b2"
	case columnar || ext == ".csv" || ext == ".tsv" || in.opts.TagColumn > 0 || !isProse(lines):
		return unclear
	}
	return "text"
}

// isMarkup reports whether the file starts with an element, and has one of the parts in its head.
func (in *input) isMarkup(parts ...string) bool {
	return strings.HasPrefix(strings.TrimSpace(in.Head), "<") &&
		slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(in.Head, part) })
}

// firstRows returns up to 500 of the first lines, without blank ones and comments.
func (in *input) firstRows() (rows []string) {
	for _, line := range in.headLines() {
		if strings.TrimSpace(line) != "" && line[0] != '#' && len(rows) < 500 {
			rows = append(rows, strings.TrimSpace(line))
		}
	}
	return rows
}

// mostRows reports whether more than half of the first rows pass a test.
func (in *input) mostRows(test func(row string) bool) bool {
	rows := in.firstRows()
	return 2*len(slices.DeleteFunc(rows, test)) < len(rows)
}

// isProse reports whether the lines are running text: long, seldom parted by
// tabs, and seldom ending in a tag.
func isProse(lines []string) bool {
	const wordsInProse, bytesInProse = 5, 60 // the second is for scripts without spaces
	rows, long, tabular := 0, 0, 0
	for _, line := range lines {
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		rows++
		last := words[len(words)-1]
		tagged := last == "O" || len(words) <= wordsInProse && typedTag.MatchString(last) && styleOf(last) == prefixed
		if tagged || strings.Contains(strings.TrimSpace(line), "\t") {
			tabular++
		} else if len(words) >= wordsInProse || len(line) >= bytesInProse {
			long++
		}
	}
	return 3*tabular < rows && 5*long >= rows
}
