package codec

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/text"
)

// A layout says how a column file is arranged. Columns count from 0, and are -1 if absent.
type layout struct {
	separator rune // ' ' stands for a tab where a row has one, else runs of spaces
	header    int  // its line, or 0
	tabs      bool // most rows have a tab
	width     int  // of most rows
	style     style

	word, tag, pos             int
	sentence, document, domain int

	headings []string // if it has a header
	inner    []int    // further columns of tags that are read, with the entities that overlap those of tag
	unread   []int    // columns of tags that are not read
	language bool     // each word starts with its language, as in en:Oslo
	numbered bool     // each is a character with its place in a word, as in Weibo's 北0

	fit       float64 // the share of rows that have a tag
	otherTags []int   // columns that hold tags just as well
	phrases   bool    // most words are several words
	rows      table
}

// fields splits a line into trimmed fields, without the empty ones at its end.
func (l *layout) fields(line string) []string {
	var fields []string
	switch {
	case l.separator == ' ' && !strings.Contains(line, "\t"):
		return l.spacedFields(line)
	case l.separator == ' ':
		fields = l.unquote(strings.Split(line, "\t"))
	default:
		fields = text.Cells(line, l.separator)
	}
	for i, f := range fields {
		fields[i] = strings.TrimSpace(f)
		if fields[i] == "" && i == l.word && i+1 < len(fields) {
			fields[i] = strings.Trim(f, " ") // a space of another kind may be a character of the text
		}
	}
	for len(fields) > 0 && fields[len(fields)-1] == "" {
		fields = fields[:len(fields)-1]
	}
	if l.separator == ' ' && l.header == 0 && len(fields) > 2 {
		// Tabs used for alignment leave empty fields. An empty first field is an empty word.
		fields = fields[:1+len(slices.DeleteFunc(fields[1:], func(f string) bool { return f == "" }))]
	}
	return fields
}

// spacedFields splits a line that has no tab.
func (l *layout) spacedFields(line string) []string {
	fields := l.unquote(strings.FieldsFunc(line, func(r rune) bool { return r == ' ' }))
	last := l.tag
	switch {
	case len(fields) == 1 && line[0] == ' ' && isTag(fields[0]): // the word is a space
		return []string{"", fields[0]}
	case len(fields) > 4 && fields[1] == "-X-" && fields[2] == "_": // Label Studio
		last = 3
	case last < 1 || last != l.width-1 || len(fields) <= l.width || styleOf(fields[last]) != prefixed || isTag(fields[len(fields)-1]):
		return fields
	}
	return append(fields[:last], strings.Join(fields[last:], " ")) // a label with spaces
}

// unquote takes off the quotes that a spreadsheet adds. In a file without a
// header they belong to the word, unless every field has them.
func (l *layout) unquote(fields []string) []string {
	plain := func(f string) bool { return len(f) < 2 || f[0] != '"' || f[len(f)-1] != '"' }
	if l.header == 0 && slices.ContainsFunc(fields, plain) {
		return fields
	}
	for i, f := range fields {
		if !plain(f) {
			fields[i] = strings.ReplaceAll(f[1:len(f)-1], `""`, `"`)
		}
	}
	return fields
}

var (
	keyedComment      = regexp.MustCompile(`^#\s*(newdoc\b|newpar\b|[\w.:-]+( id)? ?=)`)
	otherComment      = regexp.MustCompile(`^(//+|%+|;+|--)\s+\S`)
	numberedCharacter = regexp.MustCompile(`^(.)\d{1,3}$`)
	structureRow      = regexp.MustCompile(`^<(/?)([A-Za-z][\w.-]*)(\s[^<>]*)?/?>[\s,;]*$|^<\?xml\s`)
	languageWord      = regexp.MustCompile(`^([a-z]{2,3}(-[a-z]+)*|simple):.`)
	typedTag          = regexp.MustCompile(`^.[-_]\p{L}`)
	chunkTag          = regexp.MustCompile(`^.-(NP|VP|PP|ADJP|ADVP|SBAR|PRT|CONJP|INTJ|LST|UCP|[NVPA]C)$`)
)

// guessLayout returns the layout under which most of the lines have a tag.
func guessLayout(lines []string, opts Options) *layout {
	var best *layout
	for _, separator := range " ,;|" {
		// Spaces separate "Ilsa, B-PER" too, but wrongly.
		everywhere := best != nil && best.separator == ' ' && !best.tabs && best.rows.share(0, func(f string) bool {
			return strings.HasSuffix(f, string(separator))
		})+best.rows.share(1, func(f string) bool { return f == string(separator) }) > 0.9
		if best != nil && best.fit > 0.99 && !everywhere {
			continue
		}
		l := &layout{separator: separator, word: -1, tag: -1, pos: -1, sentence: -1, document: -1, domain: -1}
		l.findHeader(lines, opts)
		l.measure(lines[l.header:], opts)
		if best == nil || l.fit > best.fit || l.fit == best.fit && l.header > 0 && best.header == 0 || everywhere && l.fit >= 0.9 {
			best = l
		}
	}
	return best
}

const mostColumns = 64

// A table is the rows of a file's head.
type table [][]string

// share returns the share of rows whose field in a column passes a test.
func (t table) share(column int, test func(string) bool) float64 {
	n := 0
	for _, row := range t {
		if column < len(row) && test(row[column]) {
			n++
		}
	}
	return float64(n) / float64(max(1, len(t)))
}

// styles counts a column's fields by the style of tag that they would be.
func (t table) styles(column int) (count [styles]int) {
	for _, row := range t {
		if column < len(row) {
			count[styleOf(row[column])]++
		}
	}
	return count
}

func (l *layout) measure(lines []string, opts Options) {
	var rows table
	var widths, outsideWidths [mostColumns + 1]int
	tabs := 0
	for _, line := range lines {
		fields := l.fields(line)
		comment := strings.HasPrefix(line, "#") && (keyedComment.MatchString(line) && !strings.Contains(line, "\t") ||
			(len(fields) != 2 || strings.Contains(line, " ") && strings.Contains(line, "\t")) && !slices.ContainsFunc(fields, isTag))
		comment = comment || len(fields) > 2 && otherComment.MatchString(line) && !slices.ContainsFunc(fields, isTag)
		if len(fields) == 0 || fields[0] == docStart || comment || line[0] == '<' && structureRow.MatchString(line) {
			continue
		}
		if fields[len(fields)-1] == "O" {
			outsideWidths[min(len(fields), mostColumns)]++
		}
		rows = append(rows, fields)
		widths[min(len(fields), mostColumns)]++
		tabs += min(1, strings.Count(line, "\t"))
	}
	l.tabs = 2*tabs > len(rows)
	if l.header == 0 {
		// Rows outside an entity have neither inner tags nor a label with spaces.
		counts := widths[2:]
		if 10*slices.Max(outsideWidths[2:]) >= max(1, len(rows)) {
			counts = outsideWidths[2:]
		}
		// Among equally common widths, the narrowest that has room for a word and a tag.
		l.width = 2 + slices.Index(counts, slices.Max(counts))
	}
	l.rows = rows
	switch {
	case opts.TagColumn > 0:
		l.tag = opts.TagColumn - 1
	case l.tag < 0:
		l.findTags(rows, len(opts.Labels) > 0)
	}
	if l.tag < 0 {
		return
	}
	for _, c := range opts.MoreTagColumns {
		l.inner = append(l.inner, c-1)
	}
	if opts.TagColumn == 0 {
		l.findLayers(rows, slices.Contains(lines, layersComment))
	}
	count := rows.styles(l.tag)
	if s := style(1 + slices.Index(count[1:], slices.Max(count[1:]))); count[s] > 0 && s != integer {
		l.style = s
		if count[prefixed] == count[s] {
			l.style = prefixed
		} else if s == suffixed && rows.share(l.tag, func(f string) bool { return styleOf(f) == bare && f != "-" && f != "_" }) > 0.1 {
			l.style = bare // such as TYPE_B
		}
	}
	l.fit = float64(count[outside]+count[cmp.Or(l.style, integer)]) / float64(max(1, len(rows)))
	if l.header > 0 {
		l.fit = max(l.fit, 0.9)
	} else {
		l.findWords(rows)
	}
	if l.header == 0 && l.style == bare && !l.tabs {
		// Any word passes for a bare tag, so the rows must be of one width too.
		l.fit = min(l.fit, float64(widths[l.width])/float64(len(rows)))
	}
	l.findUnread(rows)
	l.language = len(rows) > 1 && rows.share(l.word, languageWord.MatchString) > 0.9
	l.numbered = len(rows) > 2 && rows.share(l.word, numberedCharacter.MatchString) > 0.95 && rows.share(l.word, startsUnspaced) > 0.5
	l.phrases = len(rows) > 1 && rows.share(l.word, func(f string) bool { return strings.Count(f, " ") > 1 }) > 0.5
}

// clearlyColumns reports whether the file is columns beyond the doubt that prose
// such as "Blood type O" or "Take vitamin B-12" raises.
func (l *layout) clearlyColumns() bool {
	if l.tag < 0 || l.fit < 0.8 || l.phrases {
		return false
	}
	n := len(l.rows)
	letterO := l.rows.share(l.tag, func(f string) bool { return f == "O" })
	even := l.rows.share(l.width-1, func(string) bool { return true })-l.rows.share(l.width, func(string) bool { return true }) >= 0.8
	switch {
	case l.header > 0:
		return l.rows.styles(l.tag)[outside] > 0 || l.style == prefixed
	case l.style == suffixed:
		return (l.tabs || even) && letterO > 0 && n >= 3
	case l.style == prefixed:
		return l.tabs && (letterO > 0 || l.rows.share(l.tag, typedTag.MatchString) == 1) ||
			even && letterO > 0 && (n >= 3 || l.width == 2) && l.rows.share(l.tag, typedTag.MatchString) > 0
	}
	return even && (n >= 5 && letterO >= 0.5 || n >= 50 && l.style == bare && 2*l.rows.styles(l.tag)[outside] > n)
}

// findTags chooses the column of tags.
func (l *layout) findTags(rows table, named bool) {
	var sure, likely []int // columns with tags such as B-PER; with O and bare tags
	for c := range min(l.width, mostColumns) {
		count, n := rows.styles(c), len(rows)
		switch known := count[outside] + count[prefixed] + count[suffixed] + count[untyped]; {
		case c == l.word || c == l.sentence || isHeading(field(l.headings, c), sideHeading):
		case l.width == 2 && c == 1 && known == n && n > 0:
			l.tag = c // even if some words look like tags
			return
		case count[prefixed] > 0 && 2*known >= n,
			count[suffixed] > 0 && 2*known >= n, count[suffixed] > 0 && rows.share(c, func(f string) bool { return f == "-" || hasSuffix(f) }) == 1:
			sure = append(sure, c)
		case named && 2*(count[outside]+count[integer]) > n && c == l.width-1,
			count[outside] > 0 && 5*known >= n && (c == l.width-1 || count[integer] == 0):
			likely = append(likely, c)
		}
	}
	// A column of syntactic chunks, as in CoNLL-2003, yields to any other.
	entities := slices.DeleteFunc(slices.Clone(sure), func(c int) bool {
		return 2*rows.share(c, chunkTag.MatchString) > rows.share(c, func(f string) bool { return styleOf(f) == prefixed })
	})
	switch {
	case len(entities) > 0:
		l.tag, l.otherTags = entities[len(entities)-1], entities[:len(entities)-1]
	case len(likely) > 0:
		first := len(likely) - 1 // of those that stand side by side
		for first > 0 && likely[first-1] == likely[first]-1 && l.width > 2 && likely[first-1] > 0 && !named {
			first--
		}
		l.tag, l.otherTags = likely[len(likely)-1], likely[first:len(likely)-1]
	case len(sure) > 0:
		l.tag = sure[len(sure)-1]
	}
}

// findWords chooses the other columns of a file that has no header.
func (l *layout) findWords(rows table) {
	// A title has no say in what the columns are.
	rows = slices.DeleteFunc(slices.Clone(rows), func(row []string) bool {
		s := styleOf(field(row, l.tag))
		return len(row) != l.width || s == bare && l.style != bare
	})
	numbers := func(c int) bool { return rows.share(c, isNumber) >= 0.8 }
	for l.word = 0; l.word == l.tag || l.word+1 < l.tag && numbers(l.word); l.word++ {
		// Numbers that repeat count sentences, and others count tokens.
		repeats := 0
		for i := 1; i < len(rows); i++ {
			if c := l.word; c < min(len(rows[i]), len(rows[i-1])) && rows[i][c] == rows[i-1][c] {
				repeats++
			}
		}
		if l.word != l.tag && 2*repeats >= len(rows) {
			l.sentence = l.word
		}
	}
	for c := l.word + 1; c < min(l.tag, l.width) && l.pos < 0; c++ {
		capitals := rows.share(c, func(f string) bool {
			return f != strings.ToLower(f) && f == strings.ToUpper(f) && styleOf(f) != prefixed && f != "O"
		})
		if capitals >= 0.5 {
			l.pos = c
		}
	}
}

// universal reports whether the layout is Universal NER's.
func (l *layout) universal() bool {
	return l.header == 0 && l.tabs && l.width == 5 && l.word == 1 && l.tag == 2
}
