package codec

import (
	"regexp"
	"slices"

	"github.com/tagloom/tagloom/data"
)

var (
	// The heading of a column of nested entities.
	layerHeading = regexp.MustCompile(`nested|inner|outer|layer|level|depth`)
	// That of another reading of the same entities, such as HIPE's metonymic one, or of their components.
	sideHeading = regexp.MustCompile(`^ne.*(meto|comp)$`)
	// That of another annotation of the same text.
	rivalHeading = regexp.MustCompile(`fine|coarse|pred|system|guess|annotator`)
)

// spansIn returns the entities that a column's tags give, counted in rows, and reports whether all its cells are tags.
func (t table) spansIn(column int, bareTags bool) (spans []data.Span, ok bool) {
	open := false
	for i, row := range t {
		cell := field(row, column)
		label, begins, ends := cell, false, false
		switch s := styleOf(cell); {
		case cell == "" || cell == "_" || cell == "-" || s == outside:
			open = false
			continue
		case s == prefixed:
			label, begins, ends = cell[2:], slices.Contains([]byte("BSUbsu"), cell[0]), slices.Contains([]byte("ELSUelsu"), cell[0])
		case s == suffixed:
			label, begins = cell[:len(cell)-2], slices.Contains([]byte("BSUbsu"), cell[len(cell)-1])
		case !bareTags:
			return spans, false
		}
		if open && !begins && spans[len(spans)-1].Label == label {
			spans[len(spans)-1].End++
		} else {
			spans = append(spans, data.Span{Start: i, End: i + 1, Label: label})
		}
		open = !ends
	}
	return spans, true
}

// areNested reports whether a column's entities belong with those of the columns before it: they overlap those, or have their labels.
// They do not if they repeat them, as a second annotator's do, or give most of them a second label, as a finer tag-set does.
func areNested(spans, before []data.Span, rows int) bool {
	labels, marked, known := map[string]bool{}, make([]bool, rows), map[data.Span]bool{}
	for _, s := range before {
		labels[s.Label], known[s], known[data.Span{Start: s.Start, End: s.End}] = true, true, true
		for i := s.Start; i < s.End; i++ {
			marked[i] = true
		}
	}
	var repeated, twins, overlapping, alike int
	for _, s := range spans {
		repeated += one(known[s])
		twins += one(known[data.Span{Start: s.Start, End: s.End}])
		overlapping += one(slices.Contains(marked[s.Start:s.End], true))
		alike += one(labels[s.Label])
	}
	n := len(spans)
	if 5*repeated > n || 2*twins > n && 2*twins > len(before) {
		return false
	}
	return len(before) == 0 || overlapping == n || 2*alike > n
}

func one(counts bool) int {
	if counts {
		return 1
	}
	return 0
}

// findLayers finds the columns of nested entities, which follow the first column of tags. A row may leave out those in which it has none.
// declared says that the file calls all its columns of tags layers.
func (l *layout) findLayers(rows table, declared bool) {
	first := l.tag
	if len(l.otherTags) > 0 {
		first = l.otherTags[0]
	}
	if first == 0 && l.header == 0 { // the words follow
		return
	}
	candidates := append(slices.Clone(l.otherTags), l.tag)
	hasBareTags := func(c int) bool {
		count := rows.styles(c)
		return slices.Contains(candidates, c) && count[bare] > count[prefixed]
	}
	before, _ := rows.spansIn(first, true)
	var inner []int
	widest := max(rows.widest(), len(l.headings))
	for c := first + 1; c < mostColumns; c++ {
		heading := field(l.headings, c)
		if c >= widest { // rows after the head may have it
			inner = append(inner, c)
			continue
		}
		spans, areTags := rows.spansIn(c, hasBareTags(c))
		switch {
		case !areTags && l.header == 0:
			c = mostColumns // what follows another kind of column is no layer
		case !areTags || c == l.word || isHeading(heading, sideHeading) || isHeading(heading, rivalHeading) ||
			rows.share(c, chunkTag.MatchString) > 0:
		case declared || isHeading(heading, layerHeading) || areNested(spans, before, len(rows)):
			inner, before = append(inner, c), append(before, spans...)
		}
	}
	l.otherTags = slices.DeleteFunc(candidates[1:], func(c int) bool { return slices.Contains(inner, c) })
	l.tag, l.inner = first, inner
	if len(l.otherTags) > 0 { // the reader refuses to choose, but the last is likeliest for one who only wants the text
		l.tag, l.otherTags, l.inner = l.otherTags[len(l.otherTags)-1], []int{first}, nil
	}
}

func (t table) widest() (columns int) {
	for _, row := range t {
		columns = max(columns, len(row))
	}
	return columns
}

// findUnread finds the columns that may hold entities too, so that those can be counted.
func (l *layout) findUnread(rows table) {
	for c := range mostColumns {
		if c == l.word || c == l.tag || slices.Contains(l.inner, c) {
			continue
		}
		if _, areTags := rows.spansIn(c, false); areTags && rows.share(c, chunkTag.MatchString) == 0 {
			l.unread = append(l.unread, c)
		}
	}
}

// marksBeginnings reports whether the file is in IOB2 or the like, so that an I- tag can only continue an entity.
func (l *layout) marksBeginnings() bool {
	spans, _ := l.rows.spansIn(l.tag, true)
	marked, unmarked := 0, 0
	for i, s := range spans {
		if i > 0 && spans[i-1].End == s.Start && spans[i-1].Label == s.Label {
			continue // IOB1 has B- there too
		}
		if cell := l.rows[s.Start][l.tag]; l.style == prefixed && slices.Contains([]byte("BSUbsu"), cell[0]) {
			marked++
		} else {
			unmarked++
		}
	}
	return marked > 10*unmarked
}
