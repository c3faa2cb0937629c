package codec

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/files"
)

// Unclear is what Detect calls a file that is neither sound columns nor prose.
// It goes to the column reader, which reads it or says what is wrong.
const Unclear = "columns"

// Evidence is how strongly a file's head shows a format.
type Evidence int

// The degrees of evidence.
const (
	noEvidence Evidence = iota
	Possible            // it is a broken or unusual file of the format, or else prose
	Clear
)

func evidence(clearly, possibly bool) Evidence {
	switch {
	case clearly:
		return Clear
	case possibly:
		return Possible
	}
	return noEvidence
}

func clearIf(test func(*Source) bool) func(*Source) Evidence {
	return func(in *Source) Evidence { return evidence(test(in), false) }
}

// Detect names the first format for which the file's head has enough evidence.
func (in *Source) Detect(enough Evidence) string {
	for _, f := range formats {
		if f.detect != nil && f.detect(in) >= enough {
			return f.name
		}
	}
	lines, ext := in.headLines(), in.file.Ext()
	l := guessLayout(lines, in.Options)
	columnar := slices.Contains([]string{".conll", ".conllu", ".iob", ".iob2", ".bio"}, ext)
	switch {
	case l.clearlyColumns() && l.universal():
		return "uner"
	case l.clearlyColumns():
		return "conll"
	case enough == Clear && (l.tag < 0 || !columnar && in.Options.TagColumn == 0):
		return "text"
	case ext == ".xml" || in.isMarkup("<?xml"):
		return "i2b2"
	case columnar || ext == ".csv" || ext == ".tsv" || in.Options.TagColumn > 0 || !isProse(lines):
		return Unclear
	}
	return "text"
}

// isMarkup reports whether the file starts with an element, and has one of the parts in its head.
func (in *Source) isMarkup(parts ...string) bool {
	return strings.HasPrefix(strings.TrimSpace(in.Head), "<") &&
		slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(in.Head, part) })
}

// firstRows returns up to 500 of the first lines, without blank ones and comments.
func (in *Source) firstRows() (rows []string) {
	for _, line := range in.headLines() {
		if strings.TrimSpace(line) != "" && line[0] != '#' && len(rows) < 500 {
			rows = append(rows, strings.TrimSpace(line))
		}
	}
	return rows
}

// mostRows reports whether more than half of the first rows pass a test.
func (in *Source) mostRows(test func(row string) bool) bool {
	rows := in.firstRows()
	return 2*len(slices.DeleteFunc(rows, test)) < len(rows)
}

// isProse reports whether the lines are running text: long, seldom separated by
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

// MainFile returns the file through which a document of several files is
// read: brat's .ann, or PhysioNet's .text.
func MainFile(f *files.File, format string) *files.File {
	var main *files.File
	switch ext := f.Ext(); {
	case ext == ".txt" && (format == "brat" || format == ""):
		main = f.Companion(f.Stem() + ".ann")
	case ext == ".deid" || ext == ".phrase" || ext == ".res" && f.Found:
		main = f.Companion(strings.TrimSuffix(f.Stem(), "-phi") + ".text")
	}
	if main == nil {
		return f
	}
	main.Found = f.Found
	return main
}

var ancillaryFile = regexp.MustCompile(`(?i)^(readme|licen[cs]e|copying|changelog|citation|typesystem)(\.\w+)?$|` +
	`\.(md|conf|pdf|zip|py|sh|pl|ya?ml|dtd|ser|png|jpe?g|docx?)$`)

// IsAncillary reports whether a file that is found in a corpus's folder is, by its name, no part of the corpus.
func IsAncillary(name string) bool { return ancillaryFile.MatchString(name) }
