package codec

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	wordHeading     = regexp.MustCompile(`^(words?|tokens?|form|text|tokentext)$`)
	entityHeading   = regexp.MustCompile(`^(ner?|entity|entities|bio|iob)(tags?|labels?|type)?$`)
	entityPart      = regexp.MustCompile(`^ner?(coarse|fine|nested|outer|inner)|^(outer|inner|nested)`)
	tagHeading      = regexp.MustCompile(`^(tags?|labels?|class|gold|annotation)$`)
	posHeading      = regexp.MustCompile(`^([ux]?pos(tags?)?|partofspeech)$`)
	sentenceHeading = regexp.MustCompile(`^sent(ence)?(id|idx|index|no|num|number)?$`)
	documentHeading = regexp.MustCompile(`^(doc(ument)?|note|file)(id|no|name)?$`)
	domainHeading   = regexp.MustCompile(`^(domain|genre)$`)
)

// isHeading matches a heading by its letters alone.
func isHeading(text string, heading *regexp.Regexp) bool {
	return heading.MatchString(strings.ToLower(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }), "")))
}

// findHeader looks for a row of headings among the first, and takes the columns from it.
func (l *layout) findHeader(lines []string, opts Options) {
	const mostTitleRows = 20
	for i, line := range lines[:min(len(lines), mostTitleRows)] {
		fields := l.fields(line)
		if slices.ContainsFunc(fields, func(f string) bool { return f == "O" || styleOf(f) == prefixed && f[0] < 'a' }) {
			return
		}
		column := func(heading *regexp.Regexp) int {
			return slices.IndexFunc(fields, func(f string) bool { return isHeading(f, heading) })
		}
		tagColumn := func() int {
			if c := column(entityHeading); c >= 0 {
				return c
			}
			return column(tagHeading)
		}
		// Headings that only spaces separate could be a title or prose, so every row must be as wide.
		spaced := l.separator == ' ' && !strings.Contains(line, "\t")
		if spaced && (i+1 == len(lines) || len(l.fields(lines[i+1])) != len(fields)) {
			continue
		}
		// Other headings may be in any words, if the tags can be found without them.
		findable := opts.TagColumn > 0 || len(fields) > 2 && i+1 < len(lines) && !slices.ContainsFunc(fields, isTag) &&
			(column(entityPart) >= 0 || !spaced && slices.ContainsFunc(l.fields(lines[i+1]), isTag))
		if column(wordHeading) >= 0 && (tagColumn() >= 0 || column(sentenceHeading) >= 0 && !spaced || findable) {
			// Under a header, empty fields count, so the row is split again.
			l.header = i + 1
			fields = l.fields(line)
			l.headings = fields
			l.width, l.word, l.tag, l.pos = len(fields), column(wordHeading), tagColumn(), column(posHeading)
			if l.tag >= 0 && slices.IndexFunc(fields[l.tag+1:], func(f string) bool { return isHeading(f, entityHeading) }) >= 0 {
				l.tag = -1 // as with NER1 and NER2
			}
			l.sentence, l.document, l.domain = column(sentenceHeading), column(documentHeading), column(domainHeading)
			return
		}
	}
}

var numberHeading = regexp.MustCompile(`^(id|idx|index|(token|word)(id|idx|index|no|number))$`)

// lacksWords reports whether the column that would be read as words holds something else: its heading says so, or it is all numbers.
func (l *layout) lacksWords() bool {
	const fewRows = 4
	if l.header > 0 || len(l.rows) == 0 {
		return false
	}
	top, rest := l.rows[0], l.rows[1:]
	heading := field(top, l.word)
	if !isHeading(field(top, l.tag), tagHeading) && !isHeading(field(top, l.tag), entityHeading) {
		return len(l.rows) >= fewRows && l.rows.share(l.word, isNumber) == 1
	}
	numbers := rest.share(l.word, func(f string) bool { return f == "" || strings.ContainsAny(f, "0123456789") }) == 1
	return isHeading(heading, posHeading) ||
		numbers && (isHeading(heading, sentenceHeading) || isHeading(heading, documentHeading) || isHeading(heading, numberHeading))
}
