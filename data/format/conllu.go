package format

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
)

// A mention is an entity that a bracket or an element has opened.
type mention struct {
	id, label string
	start     int
}

// A conlluReader reads CoNLL-U whose MISC field holds a tag, as in name=B-PER,
// or brackets, as in Entity=(7-person.
type conlluReader struct {
	in   *input
	b    *builder
	tags tagReader

	idField, typeField int // among the parts of an opening bracket
	open               []mention
	closed             []data.Span
}

func readCoNLLU(in *input) error {
	r := &conlluReader{in: in, b: newBuilder(in), tags: tagReader{in: in}, typeField: 1}
	if err := in.eachLine(r.row); err != nil {
		return err
	}
	if err := r.endSentence(); err != nil {
		return err
	}
	return r.b.end()
}

func (r *conlluReader) row(line string) error {
	const form, universalPOS, ownPOS, misc = 1, 3, 4, 9
	line = strings.TrimSpace(line)
	fields := strings.Split(line, "\t")
	switch {
	case line == "":
		return r.endSentence()
	case line[0] == '#':
		if key, value, _ := strings.Cut(line[1:], "="); strings.TrimSpace(key) == "global.Entity" {
			names := strings.Split(strings.TrimSpace(value), "-")
			r.idField = max(0, slices.Index(names, "GRP"), slices.Index(names, "eid"))
			r.typeField = max(0, slices.Index(names, "etype"), slices.Index(names, "entity"))
		}
		if len(r.b.words) > 0 {
			return nil
		}
		return r.b.comment(line)
	case r.b.untouched() && len(fields) == 1 && !isNumber(line[:1]):
		r.in.note(r.in.line, titleNote)
		return nil
	case len(fields) != 10 || !conlluID.MatchString(fields[0]):
		return r.in.errorf("the row %s is not CoNLL-U, which has a number and nine more fields, parted by tabs", quote(line))
	}
	var t tag
	var brackets string
	for item := range strings.SplitSeq(fields[misc], "|") {
		var err error
		switch key, value, keyed := strings.Cut(item, "="); {
		case key == "Entity" && strings.ContainsAny(value, "()"):
			brackets = value
		case !keyed && styleOf(item) == prefixed:
			t, err = r.tags.read(item)
		case keyed && slices.Contains([]string{"name", "ne", "ner", "entity"}, strings.ToLower(key)):
			t, err = r.tags.read(value)
		}
		if err != nil {
			return err
		}
	}
	start := len(r.b.words)
	if isNumber(fields[0]) { // and so neither a range of words nor an empty node
		pos := fields[universalPOS]
		if pos == "_" {
			pos = fields[ownPOS]
		}
		if err := r.b.add(fields[form], pos, t); err != nil {
			return err
		}
	}
	return r.brackets(brackets, start, len(r.b.words))
}

var bracket = regexp.MustCompile(`\([^()]+\)?|[^()]+\)`)

// brackets opens mentions at the token start, and closes them before end.
func (r *conlluReader) brackets(text string, start, end int) error {
	if text == "" {
		return nil
	}
	for _, item := range bracket.FindAllString(text, -1) {
		parts := strings.Split(strings.Trim(item, "()"), "-")
		id := parts[min(r.idField, len(parts)-1)]
		if item[0] == '(' {
			label, err := r.in.label(r.in.line, field(parts, r.typeField))
			if err != nil {
				return err
			}
			if r.open = append(r.open, mention{id, label, start}); len(r.open) > mostDepth {
				return r.in.tooDeep()
			}
		}
		if !strings.HasSuffix(item, ")") {
			continue
		}
		i := len(r.open) - 1
		for i >= 0 && r.open[i].id != id {
			i--
		}
		switch {
		case i < 0:
			r.in.note(r.in.line, "closing brackets without an opening one left out")
			continue
		case r.open[i].start >= end:
			r.in.note(r.in.line, "entities without any text left out")
		default:
			r.closed = append(r.closed, data.Span{Start: r.open[i].start, End: end, Label: r.open[i].label})
		}
		r.open = slices.Delete(r.open, i, i+1)
	}
	return nil
}

func (r *conlluReader) endSentence() error {
	for range r.open {
		r.in.note(r.in.line, "entities left out because their sentence does not close them")
	}
	r.b.addSpans(r.closed)
	r.open, r.closed = r.open[:0], r.closed[:0]
	return r.b.endSentence()
}
