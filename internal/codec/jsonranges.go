package codec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/message"
)

// The ways in which a span that counts tokens may end: at its last token, or after it.
const inclusive, exclusive = "inclusive", "exclusive"

// A rangeRecord is a sentence whose entities count its words.
type rangeRecord struct {
	rec      record
	words    []string
	entities []standoff
	line     int
}

// heldRanges are the records that wait until one shows where the file's spans end.
type heldRanges struct {
	records []rangeRecord
	end     string // once it is known
	usual   string // in the layout that the records have, if it is a known one
	refused bool
}

// extents returns an entity's parts with their ends excluded.
func (e standoff) extents(end string) [][2]int {
	parts := slices.Clone(e.fragments)
	for i := 0; i < len(parts) && end == inclusive && !e.listed; i++ {
		parts[i][1]++
	}
	slices.SortFunc(parts, func(a, b [2]int) int { return a[0] - b[0] })
	return parts
}

// misfit returns the first entity that does not fit the words, or its own text, if spans end in this way. It is -1 if all fit.
func (s rangeRecord) misfit(end string) int {
	return slices.IndexFunc(s.entities, func(e standoff) bool {
		var covered []string
		for _, part := range e.extents(end) {
			if part[0] < 0 || part[0] >= part[1] || part[1] > len(s.words) {
				return true
			}
			if e.text != "" {
				covered = append(covered, s.words[part[0]:part[1]]...)
			}
		}
		return e.text != "" && !e.loosely && !repeats(e.text, strings.Join(covered, " "))
	})
}

// shownEnd returns the one way to end that the record allows, or that its entities' names bear out. It is empty if that is open.
func (s rangeRecord) shownEnd() string {
	named := s
	named.entities = slices.Clone(s.entities)
	for i := range named.entities {
		named.entities[i].loosely = false
	}
	for _, each := range []rangeRecord{s, named} {
		if fits := each.misfit(inclusive) < 0; fits != (each.misfit(exclusive) < 0) {
			return map[bool]string{true: inclusive, false: exclusive}[fits]
		}
	}
	return ""
}

// usualEnd returns where spans end in the layouts of GLiNER, DyGIE and SpERT, which their other keys give away.
func usualEnd(rec record, key string) string {
	switch {
	case rec["spanend"] != nil:
		return rec.scalar("spanend")
	case key == "ner" && rec["tokenizedtext"] != nil:
		return inclusive
	case key == "entities" && firstIn(rec[key]) == '{' && rec["tokens"] != nil && (rec["relations"] != nil || rec["origid"] != nil):
		return exclusive
	}
	return ""
}

// spansOfTokens returns the key under which a record of tokens lists its entities, and those if they can be read.
func (r *jsonReader) spansOfTokens(rec record) (key string, entities []standoff) {
	others := slices.DeleteFunc(rec.keys(), func(key string) bool {
		return slices.Contains(notSpanKeys, key) || slices.Contains(wordKeys, key) ||
			suggestionKey.MatchString(key) || !entityKey.MatchString(key)
	})
	for _, each := range slices.Concat(spanKeys, others) {
		trial := spanReader{in: scratch(r.in.Options), indices: true}
		switch _, value := rec.first("[{n", each); {
		case value == nil:
		case firstIn(value) == ']' || value[0] == 'n' && slices.Contains(spanKeys, each) && entityKey.MatchString(each):
			key = cmp.Or(key, each)
		case trial.readAll(each, value) == nil && len(trial.entities) > 0:
			return each, trial.entities
		case holdsStructures(value) && slices.Contains(spanKeys, each):
			return each, nil
		}
	}
	return key, nil
}

var entityKey = regexp.MustCompile(`entit|mention|span|ner`)

// ranges reads a record of words whose entities count those words, and reports whether it is one. Beside
// a text, entities count characters unless they cannot.
func (r *jsonReader) ranges(rec record, words []string, whole string) (done bool, err error) {
	in, held := r.in, &r.held
	key, entities := r.spansOfTokens(rec)
	if key == "" {
		return false, nil
	} else if entities == nil && firstIn(rec[key]) != ']' && rec[key][0] != 'n' { // reading them again says what is wrong
		spans := spanReader{in: in, indices: true}
		if whole != "" || firstIn(rec[key]) != '{' {
			return false, nil
		} else if err := spans.readAll(key, rec[key]); err != nil {
			return true, err
		}
	}
	s := rangeRecord{rec, words, entities, in.Line}
	if (&annotation{text: strings.Join(words, " "), entities: entities}).tooDeep() {
		return true, in.TooDeep()
	}
	fits := s.misfit(inclusive) < 0 || s.misfit(exclusive) < 0
	if whole != "" && (!fits || held.end == "" && len(held.records) == 0 && r.countsCharacters(key, rec[key], whole)) {
		return false, nil
	}
	held.end, held.usual = cmp.Or(in.Options.SpanEnd, held.end, s.shownEnd()), cmp.Or(held.usual, usualEnd(rec, key))
	held.records = append(held.records, s)
	const mostHeld = 10_000
	open := len(held.records) > 1 || slices.ContainsFunc(entities, func(e standoff) bool { return !e.listed })
	if held.end == "" && open && len(held.records) < mostHeld && fits {
		return true, nil
	}
	return true, r.settleRanges()
}

// countsCharacters reports whether a record's entities fit the words of its text, if their offsets count that.
func (r *jsonReader) countsCharacters(key string, value json.RawMessage, whole string) bool {
	trial := spanReader{in: scratch(r.in.Options)}
	if trial.readAll(key, value) != nil {
		return false
	}
	placed, err := r.in.placeBy(counting{unit: codePoints}, &annotation{text: whole, entities: trial.entities})
	return err == nil && misfits(whole, placed) == 0 && !slices.ContainsFunc(trial.entities, func(e standoff) bool {
		return e.fragments[0][0] == e.fragments[0][1]
	})
}

// settleRanges reads the records that are held. If nothing shows where their spans end, that is an error.
func (r *jsonReader) settleRanges() error {
	in, held := r.in, &r.held
	records, line := held.records, in.Line
	held.records = nil
	defer func() { in.Line = line }()
	for _, s := range records {
		in.Line = s.line
		end := cmp.Or(held.end, held.usual, in.spanEnd)
		if wrong := s.misfit(cmp.Or(end, exclusive)); wrong >= 0 {
			const unfit = `the span %d..%d does not fit the record's %d tokens with an %s end; if it counts characters, add the "text"`
			extent := s.entities[wrong].fragments[0]
			return in.Errorf(unfit, extent[0], extent[1], len(s.words), cmp.Or(end, "inclusive or exclusive"))
		}
		if at := slices.IndexFunc(s.entities, func(e standoff) bool { return !e.listed }); at >= 0 && end == "" && !held.refused {
			held.refused = true
			words := func(end string) string {
				part := s.entities[at].extents(end)[0]
				return quote(strings.Join(s.words[part[0]:min(part[1], len(s.words))], " "))
			}
			in.send(Item{LabelErr: in.Errorf("nothing shows where the spans end: the first is %s if its end is inclusive, and %s if not",
				words(inclusive), words(exclusive)).Advise("add %s inclusive or %s exclusive", message.SpanEnd, message.SpanEnd)})
		}
		if err := r.addRanges(s, end); err != nil {
			return err
		}
	}
	in.spanEnd = cmp.Or(held.end, in.spanEnd)
	return nil
}

func (r *jsonReader) addRanges(s rangeRecord, end string) error {
	in := r.in
	if err := r.addWords(s.rec, s.words, nil, nil); err != nil {
		return err
	}
	for i, e := range s.entities {
		if e.label == "" {
			in.note(in.Line, "entities without a label left out")
			continue
		}
		label, err := in.label(in.Line, e.label)
		if err != nil {
			return err
		}
		if !e.listed {
			in.note(in.Line, "entities whose offsets were counted in tokens, with the end "+
				map[string]string{inclusive: "included", exclusive: "excluded"}[end])
		}
		for _, part := range e.extents(end) {
			r.b.addPart(strconv.Itoa(i), data.Span{Start: part[0], End: part[1], Label: label})
		}
	}
	r.b.endSentence()
	return nil
}

// countsDocument reports whether the triples of a record's sentences count the words of the whole, as DyGIE's under "ner" do,
// and not those of each sentence, as the "ners" of BARTNER and of the biaffine tagger do.
func countsDocument(key string, sentences, triples []json.RawMessage) bool {
	before := 0
	for i, sentence := range sentences {
		words, _ := listOf(sentence)
		var spans [][]json.RawMessage
		_ = json.Unmarshal(triples[i], &spans) // anything else shows nothing
		for _, span := range slices.DeleteFunc(spans, func(span []json.RawMessage) bool { return len(span) == 0 }) {
			if start, ok := offsetOf(span[0]); ok && (start < before) != (start >= len(words)) {
				return start >= before
			}
		}
		before += len(words)
	}
	return key == "ner"
}

// fromSentence makes DyGIE's triples, which count the words of their document, count those of a sentence that has so many before it.
func fromSentence(triples json.RawMessage, before int) json.RawMessage {
	var spans [][]json.RawMessage
	if json.Unmarshal(triples, &spans) != nil {
		return triples
	}
	shifted := make([]json.RawMessage, len(spans))
	for i, span := range spans {
		for j, item := range span[:min(2, len(span))] {
			if n, err := strconv.Atoi(string(item)); err == nil {
				span[j] = json.RawMessage(strconv.Itoa(n - before))
			}
		}
		shifted[i] = toJSON(span)
	}
	return toJSON(shifted)
}

// A heldQuery is a text of MRC-NER, which has a record for each label.
type heldQuery struct {
	context, id string
	triples     []json.RawMessage
	line        int
}

func isQuery(rec record) bool {
	return rec["context"] != nil && rec["entitylabel"] != nil && firstIn(rec["startposition"]) != 0
}

// addQuery gathers the spans of one label, whose ends are inclusive.
func (r *jsonReader) addQuery(rec record) error {
	id, _, _ := strings.Cut(rec.scalar("qasid"), ".")
	if r.query == nil || r.query.context != rec.scalar("context") || r.query.id != id {
		if err := r.endQuery(); err != nil {
			return err
		}
		r.query = &heldQuery{rec.scalar("context"), id, []json.RawMessage{}, r.in.Line}
	}
	starts, _ := listOf(rec["startposition"])
	ends, _ := listOf(rec["endposition"])
	if pairs, ok := listOf(rec["spanposition"]); ok { // only these tell which end belongs to which start
		starts, ends = make([]string, len(pairs)), make([]string, len(pairs))
		for i, pair := range pairs {
			starts[i], ends[i], _ = strings.Cut(pair, ";")
		}
	}
	for i := range max(len(starts), len(ends)) {
		start, badStart := strconv.Atoi(field(starts, i))
		end, badEnd := strconv.Atoi(field(ends, i))
		if badStart != nil || badEnd != nil {
			return r.in.Errorf("the record's start and end positions are not pairs of numbers")
		}
		r.query.triples = append(r.query.triples, fmt.Appendf(nil, "[%d,%d,%s]", start, end, toJSON(rec.scalar("entitylabel"))))
	}
	return nil
}

func (r *jsonReader) endQuery() error {
	q, line := r.query, r.in.Line
	if q == nil {
		return nil
	}
	r.query, r.in.Line = nil, q.line
	_, err := r.ranges(record{"ner": toJSON(q.triples), "spanend": toJSON(inclusive)}, strings.Fields(q.context), "")
	r.in.Line = line
	return err
}
