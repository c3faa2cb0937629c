package codec

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/text"
)

var (
	conlluID      = regexp.MustCompile(`^\d+([-.]\d+)?$`)
	conlluRange   = regexp.MustCompile(`(?m)^\d+-\d+\t`)
	conlluColumns = strings.Fields("ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC")
	globalColumns = regexp.MustCompile(`(?m)^#\s*global\.columns\s*=`)
	entityColumn  = regexp.MustCompile(`(^|[:_-])(NER?|ENTITY|ENTITIES|NAMED_?ENTITY|BIO|IOB2?)([_-]?(TAGS?|LABEL|TYPE))?$`)
	// PARSEME numbers a sentence's entities: 1:PER on the first word, 1 on the others, and 1;2:LOC where they nest.
	numberedMention = regexp.MustCompile(`^\d+(:[^;]+)?(;\d+(:[^;]+)?)*$`)
)

func isCoNLLU(in *Source) bool {
	if strings.Contains(in.Head, "global.columns") && globalColumns.MatchString(in.Head) {
		return true
	}
	certain := strings.HasPrefix(in.file.Ext(), ".conllu") || conlluRange.MatchString(in.Head)
	return (certain || in.Options.TagColumn == 0) && in.mostRows(func(row string) bool {
		fields := strings.Split(row, "\t")
		return (len(fields) == 10 || len(fields) > 10 && certain) && conlluID.MatchString(fields[0]) && styleOf(fields[2]) != prefixed
	})
}

// A conlluReader reads CoNLL-U whose MISC field holds a tag, as in name=B-PER, or
// brackets, as in Entity=(7-person, and CoNLL-U Plus, which has a column for them.
type conlluReader struct {
	in   *Source
	b    *builder
	tags tagReader

	names                             []string // of the columns
	id, form, upos, xpos, misc, named int      // columns, or -1
	idField, typeField                int      // among the parts of an opening bracket

	rangeCell          string // what the last range says of its words
	rangeFrom, rangeTo int
	marksBeginnings    bool // an entity has started with B- where IOB1 would have I-
}

func readCoNLLU(in *Source) error {
	r := &conlluReader{in: in, b: in.builder, tags: tagReader{in: in}, typeField: 1}
	return in.eachLine(r.row)
}

// setColumns finds the column of entities: one that is named as such, else one that holds tags, else the only one that is not standard.
func (r *conlluReader) setColumns(names []string) error {
	column := func(name string) int { return slices.Index(names, name) }
	r.names, r.id, r.form, r.upos, r.xpos, r.misc = names, column("ID"), column("FORM"), column("UPOS"), column("XPOS"), column("MISC")
	var rows table
	for _, row := range r.in.firstRows() {
		rows = append(rows, r.fields(row))
	}
	var called, tagged, extra []int
	for c, name := range names {
		switch {
		case slices.Contains(conlluColumns, name) || strings.HasSuffix(name, ":MWE"):
		case entityColumn.MatchString(name):
			called = append(called, c)
		case rows.styles(c)[prefixed] > 0 && rows.share(c, chunkTag.MatchString) == 0:
			tagged = append(tagged, c)
		case rows.share(c, func(f string) bool { return f == "*" || f == "O" }) > 0:
			extra = append(extra, c)
		}
	}
	r.named = r.in.Options.TagColumn - 1
	for _, candidates := range [][]int{called, tagged, extra} {
		if r.named < 0 && len(candidates) > 1 {
			r.in.send(Item{LabelErr: r.in.Errorf("columns %d and %d may both hold entities", candidates[0]+1, candidates[1]+1).
				Advise("choose one with %s", message.TagColumn)})
		}
		if r.named < 0 && len(candidates) > 0 {
			r.named = candidates[0]
		}
	}
	switch {
	case r.form < 0:
		return r.in.Errorf("global.columns names no FORM")
	case r.named >= len(names):
		return r.in.Errorf("%s is %d, but the rows have %d columns", message.TagColumn, r.named+1, len(names))
	case r.named == r.misc:
		r.named = -1
	}
	return nil
}

func (r *conlluReader) fields(line string) []string {
	if !strings.Contains(line, "\t") && !slices.Contains(r.names, "MISC") {
		return strings.Fields(line)
	}
	return strings.Split(line, "\t")
}

func (r *conlluReader) comment(line string) error {
	switch key, value, _ := strings.Cut(line[1:], "="); strings.TrimSpace(key) {
	case "global.columns":
		return r.setColumns(strings.Fields(strings.ToUpper(value)))
	case "global.Entity":
		names := strings.Split(strings.TrimSpace(value), "-")
		r.idField = max(0, slices.Index(names, "GRP"), slices.Index(names, "eid"))
		r.typeField = max(0, slices.Index(names, "etype"), slices.Index(names, "entity"))
	}
	if r.b.atSentenceStart() {
		r.b.comment(line)
	}
	return nil
}

func (r *conlluReader) row(line string) error {
	line = strings.TrimSpace(text.TrimBOM(line))
	fields := r.fields(line)
	switch {
	case line == "":
		r.rangeTo = 0
		if r.marksBeginnings && len(r.b.mentions)+len(r.b.parted) == 0 {
			r.b.pause()
		} else {
			r.b.endSentence()
		}
		return nil
	case line[0] == '#' && (r.names == nil || r.form != 0 || len(fields) != len(r.names) || keyedComment.MatchString(line)):
		return r.comment(line)
	case r.names == nil && !strings.Contains(line, "\t") && !isNumber(line[:1]):
		r.in.note(r.in.Line, titleNote)
		return nil
	case r.names == nil:
		if err := r.setColumns(slices.Concat(conlluColumns, make([]string, max(0, len(fields)-len(conlluColumns))))); err != nil {
			return err
		}
	}
	if len(fields) != len(r.names) || r.id >= 0 && !conlluID.MatchString(fields[r.id]) {
		return r.in.Errorf("the row %s is not CoNLL-U, which has a number and %d more fields here, separated by tabs",
			quote(line), len(r.names)-1)
	}
	cell, brackets := r.entityOf(fields)
	if cell == "" && !strings.Contains(field(fields, r.id), "-") {
		r.b.resume(tag{}, nil)
	}
	start := len(r.b.words)
	if from, to, isRange := strings.Cut(field(fields, r.id), "-"); isRange {
		r.rangeCell = cell
		r.rangeFrom, _ = strconv.Atoi(from)
		r.rangeTo, _ = strconv.Atoi(to)
	} else if !strings.Contains(from, ".") { // as an empty node has
		if err := r.word(fields, cell); err != nil {
			return err
		}
	}
	return r.brackets(brackets, start)
}

// entityOf returns what a row says of entities: a tag or PARSEME's numbers, and brackets.
func (r *conlluReader) entityOf(fields []string) (cell, brackets string) {
	if r.named >= 0 {
		return strings.Trim(fields[r.named], "_* "), ""
	}
	for item := range strings.SplitSeq(field(fields, r.misc), "|") {
		switch key, value, keyed := strings.Cut(item, "="); {
		case key == "Entity" && strings.ContainsAny(value, "()"):
			brackets = value
		case !keyed && styleOf(item) == prefixed:
			cell = item
		case keyed && (strings.EqualFold(key, "name") || entityColumn.MatchString(strings.ToUpper(key))):
			cell = value
		}
	}
	return cell, brackets
}

func (r *conlluReader) word(fields []string, cell string) error {
	n, _ := strconv.Atoi(field(fields, r.id))
	inherits := r.rangeFrom <= n && n <= r.rangeTo && r.rangeTo > 0 && (cell == "" || styleOf(cell) == outside)
	if inherits {
		cell = r.rangeCell
	}
	numbered := r.named >= 0 && len(r.in.Options.Labels) == 0 && numberedMention.MatchString(cell) &&
		(strings.Contains(cell, ":") || len(r.b.parted) > 0)
	var t tag
	if cell != "" && !numbered {
		var err error
		if t, err = r.tags.read(cell); err != nil {
			return err
		}
	}
	if inherits {
		t.begins, t.ends = t.begins && n == r.rangeFrom, t.ends && n == r.rangeTo
	}
	r.b.resume(t, nil)
	r.marksBeginnings = r.marksBeginnings || t.begins && !r.b.open
	pos := cmp.Or(strings.Trim(field(fields, r.upos), "_"), field(fields, r.xpos))
	r.b.add(fields[r.form], pos, t)
	if !numbered {
		return nil
	}
	return r.mentions(cell)
}

// mentions adds the last word to the entities whose numbers a cell has.
func (r *conlluReader) mentions(cell string) error {
	n := len(r.b.words) - 1
	for item := range strings.SplitSeq(cell, ";") {
		number, label, _ := strings.Cut(item, ":")
		if _, seen := r.b.partsOf[number]; !seen {
			var err error
			if label, err = r.in.label(r.in.Line, label); err != nil {
				return err
			}
		}
		r.b.addPart(number, data.Span{Start: n, End: n + 1, Label: label})
	}
	return nil
}

var bracket = regexp.MustCompile(`\([^()]+\)?|[^()]+\)`)

// brackets opens mentions at the token start, and closes them after the last token.
func (r *conlluReader) brackets(text string, start int) error {
	for _, item := range bracket.FindAllString(text, -1) {
		parts := strings.Split(strings.Trim(item, "()"), "-")
		id := parts[min(r.idField, len(parts)-1)]
		if item[0] == '(' {
			if err := r.b.openMention(id, field(parts, r.typeField), start); err != nil {
				return err
			}
		}
		if strings.HasSuffix(item, ")") && !r.b.closeMention(id) {
			r.in.note(r.in.Line, "closing brackets without an opening one left out")
		}
	}
	return nil
}
