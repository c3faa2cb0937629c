package format

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tagloom/tagloom/data"
)

// A record is a JSON object, by its keys in lower case. Tools give one key
// different shapes, so a value is parsed only once its shape is known.
type record map[string]json.RawMessage

// first returns the first of the keys whose value starts with the given character.
func (r record) first(start byte, keys ...string) (string, json.RawMessage) {
	for _, key := range keys {
		if value := r[key]; len(value) > 0 && value[0] == start {
			return key, value
		}
	}
	return "", nil
}

// A scalar is a JSON string, or any other value as it is written.
type scalar string

func (s *scalar) UnmarshalJSON(value []byte) error {
	if value[0] == '"' {
		return json.Unmarshal(value, (*string)(s))
	}
	if string(value) != "null" {
		*s = scalar(value)
	}
	return nil
}

func (r record) scalar(key string) string {
	var s scalar
	_ = json.Unmarshal(r[key], &s) // a missing key is the empty string
	return string(s)
}

// A jsonReader reads the JSON of Hugging Face, spaCy, Prodigy, doccano, Label Studio and our own.
type jsonReader struct {
	in      *input
	b       *builder // for records of tokens
	tags    tagReader
	records int
	last    Piece // the id and the end of the last record of text
}

func readJSON(in *input) error {
	r := &jsonReader{in: in, b: newBuilder(in), tags: tagReader{in: in}}
	if err := in.eachRecord(r.record); err != nil {
		return err
	}
	return r.b.end()
}

// parse is json.Unmarshal with a message for people.
func (r *jsonReader) parse(key string, value []byte, into any) error {
	err := json.Unmarshal(value, into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return r.in.errorAt(r.in.line+strings.Count(string(value[:max(0, syntax.Offset-1)]), "\n"), "the JSON is broken: %w", err)
	} else if err != nil {
		return r.in.errorf("%s has a shape that cannot be read: %s", key, quote(string(value)))
	}
	return nil
}

func (r *jsonReader) record(value []byte) error {
	r.records++
	var pair []json.RawMessage
	if value[0] == '[' {
		if err := r.parse("the record", value, &pair); err != nil {
			return err
		}
		if len(pair) != 2 {
			return r.in.errorf(`a record that is an array must be ["text", {"entities": [...]}]`)
		}
		value = pair[1]
	}
	var given record
	if err := r.parse("the record", value, &given); err != nil {
		return err
	}
	rec := make(record, len(given))
	for key, value := range given {
		if lower := strings.ToLower(key); key == lower || given[lower] == nil {
			rec[lower] = value
		}
	}
	if pair != nil {
		rec["text"] = pair[0]
	}
	if answer := rec.scalar("answer"); answer == "reject" || answer == "ignore" {
		r.in.note(r.in.line, "records left out because their answer is not accept")
		return nil
	}
	if _, task := rec.first('{', "data"); task != nil {
		return r.task(rec, task)
	}
	_, text := rec.first('"', "text", "data", "content", "sentence")
	key, tokens := rec.first('[', "tokens", "words")
	tagKey, tags := rec.first('[', "ner_tags", "ner", "tags", "labels", "label", "ner_ids")
	switch {
	case tokens != nil && !holdsStructures(tokens) && (text == nil || tags != nil && !holdsStructures(tags) && !isEmpty(tags)):
		return r.tokens(rec, key, tagKey)
	case text != nil:
		return r.text(rec, text)
	}
	return r.in.errorf(`the record has neither "text" nor "tokens"; its keys are %s`, quote(strings.Join(slices.Sorted(maps.Keys(given)), ", ")))
}

// holdsStructures reports whether an array starts with an object or an array.
func holdsStructures(array json.RawMessage) bool {
	return strings.ContainsRune("{[", afterBracket(array))
}
func isEmpty(array json.RawMessage) bool { return afterBracket(array) == ']' }

func afterBracket(array json.RawMessage) rune {
	return rune(array[1+slices.IndexFunc(array[1:], func(c byte) bool { return c > ' ' })])
}

// tokens reads a sentence given as tokens and tags.
func (r *jsonReader) tokens(rec record, wordKey, tagKey string) error {
	in := r.in
	var words, tags, pos []scalar
	if err := r.parse(wordKey, rec[wordKey], &words); err != nil {
		return err
	}
	if tagKey == "" && !in.streaming {
		return in.errorf(`the record has %q, but no "ner_tags", "tags" or "labels"`, wordKey)
	} else if tagKey != "" {
		if err := r.parse(tagKey, rec[tagKey], &tags); err != nil {
			return err
		}
		if len(tags) != len(words) {
			return in.errorf("the record has %d %s, but %d %s", len(words), wordKey, len(tags), tagKey)
		}
	}
	if _, value := rec.first('[', "pos_tags", "pos", "upos"); json.Unmarshal(value, &pos) != nil || len(pos) != len(words) {
		pos = make([]scalar, len(words))
	}
	if err := r.follow(cmp.Or(rec.scalar("document_id"), rec.scalar("doc_id")), "", rec.scalar("domain")); err != nil {
		return err
	}
	for i, word := range words {
		var t tag
		// Text that is only to be tagged needs no names for its numbered tags.
		if tags != nil && (!in.streaming || len(in.opts.Labels) > 0 || !isNumber(string(tags[i]))) {
			var err error
			if t, err = r.tags.read(string(tags[i])); err != nil {
				return err
			}
		}
		if err := r.b.add(string(word), string(pos[i]), t); err != nil {
			return err
		}
	}
	r.b.original = rec.scalar("text")
	return r.b.endSentence()
}

// follow starts a new document, or a new run of loose sentences, where a record belongs to one.
func (r *jsonReader) follow(document, run, domain string) error {
	b := r.b
	r.last = Piece{}
	if len(b.piece.Sentences) > 0 && cmp.Or(document, run, b.piece.ID) == b.piece.ID && cmp.Or(domain, b.piece.Domain) == b.piece.Domain {
		return nil
	}
	err := b.end()
	b.marked, b.piece.ID, b.piece.Domain = document != "", cmp.Or(document, run), cmp.Or(domain, domainOf(document))
	return err
}

// A jsonSpan is an entity in any of the shapes that tools write.
type jsonSpan struct {
	Start       *int     `json:"start"`
	End         *int     `json:"end"`
	StartOffset *int     `json:"start_offset"`
	EndOffset   *int     `json:"end_offset"`
	Label       scalar   `json:"label"`
	Type        string   `json:"type"`
	Labels      []scalar `json:"labels"`
	Text        string   `json:"text"`
}

func (s *jsonSpan) UnmarshalJSON(value []byte) error {
	if value[0] == '[' {
		return json.Unmarshal(value, &[]any{&s.Start, &s.End, &s.Label})
	}
	type object jsonSpan
	return json.Unmarshal(value, (*object)(s))
}

func (r *jsonReader) standoffs(spans []jsonSpan) ([]standoff, error) {
	var entities []standoff
	for _, s := range spans {
		start, end := cmp.Or(s.Start, s.StartOffset), cmp.Or(s.End, s.EndOffset)
		if start == nil || end == nil {
			return nil, r.in.errorf(`an entity lacks its "start" or its "end"`)
		}
		if len(s.Labels) == 0 {
			s.Labels = []scalar{cmp.Or(s.Label, scalar(s.Type))}
		}
		for _, label := range s.Labels {
			entities = append(entities, standoff{[][2]int{{*start, *end}}, string(label), s.Text, r.in.line})
		}
	}
	return entities, nil
}

// text reads a document given as a text and offsets.
func (r *jsonReader) text(rec record, value json.RawMessage) error {
	var text string
	if err := r.parse("the text", value, &text); err != nil {
		return err
	}
	var spans []jsonSpan
	known := false
	for _, key := range []string{"entities", "spans", "ents", "label", "labels", "annotations"} {
		if _, value := rec.first('[', key); value != nil && len(spans) == 0 {
			if known = true; !holdsStructures(value) {
				continue // the classes of the whole text
			}
			if err := r.parse(key, value, &spans); err != nil {
				return err
			}
		}
	}
	if !known {
		r.in.note(r.in.line, `records with no list of "entities", "spans", "ents" or "label", read as having none`)
	}
	return r.document(rec, text, spans)
}

// task reads a task of Label Studio.
func (r *jsonReader) task(rec record, value json.RawMessage) error {
	var fields record
	if err := r.parse("data", value, &fields); err != nil {
		return err
	}
	texts := slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(key string) bool { return fields[key][0] != '"' })
	if slices.Contains(texts, "text") {
		texts = []string{"text"}
	}
	if len(texts) != 1 {
		return r.in.errorf(`"data" should hold one string, or call the text "text"; its strings are %s`, quote(strings.Join(texts, ", ")))
	}
	type annotation struct {
		Cancelled bool `json:"was_cancelled"`
		Result    []struct {
			Type  string          `json:"type"`
			Value json.RawMessage `json:"value"`
		} `json:"result"`
	}
	var annotations []annotation
	if key, value := rec.first('[', "annotations", "completions"); value != nil {
		if err := r.parse(key, value, &annotations); err != nil {
			return err
		}
	}
	annotations = slices.DeleteFunc(annotations, func(a annotation) bool { return a.Cancelled })
	switch {
	case len(annotations) == 0 && r.in.streaming:
		annotations = []annotation{{}}
	case len(annotations) == 0:
		r.in.note(r.in.line, "tasks left out because nobody annotated them")
		return nil
	case len(annotations) > 1:
		r.in.note(r.in.line, "tasks with several annotations, read by the first")
	}
	var spans []jsonSpan
	for _, result := range annotations[0].Result {
		if result.Type != "labels" {
			r.in.note(r.in.line, "results left out because their type is not labels")
			continue
		}
		spans = append(spans, jsonSpan{})
		if err := r.parse("a result's value", result.Value, &spans[len(spans)-1]); err != nil {
			return err
		}
	}
	return r.document(rec, fields.scalar(texts[0]), spans)
}

// document hands over a record's text with its entities.
func (r *jsonReader) document(rec record, text string, spans []jsonSpan) error {
	in := r.in
	entities, err := r.standoffs(spans)
	if err != nil {
		return err
	}
	marks, err := in.marks(text, entities)
	if err != nil {
		return err
	}
	var d data.Document
	var fits bool
	if sentences := givenTokens(rec); sentences != nil {
		if d, fits = tokenized(text, sentences, marks); !fits {
			in.note(in.line, "records tokenised anew because their tokens do not fit their text or entities")
		}
	}
	if !fits {
		if d, err = in.annotate(text, marks); err != nil {
			return err
		}
	}
	d.ID, d.Domain = rec.scalar("id"), rec.scalar("domain")
	if rec.scalar("loose") == "true" {
		if err := r.follow("", d.ID, d.Domain); err != nil {
			return err
		}
		for _, s := range d.Sentences {
			if err := r.b.addSentence(s); err != nil {
				return err
			}
		}
		return nil
	}
	if err := r.b.end(); err != nil {
		return err
	}
	if rec["domain"] == nil {
		d.Domain = domainOf(d.ID)
	}
	p := Piece{Document: d}
	if r.last.Offset > 0 && rec.scalar("offset") == fmt.Sprint(r.last.Offset) && d.ID == r.last.ID {
		p.Offset, p.Continues = r.last.Offset, true
	}
	r.last.ID, r.last.Offset = d.ID, p.Offset+utf8.RuneCountInString(text)
	if p.ID == "" {
		p.ID = fmt.Sprintf("%s_%d", in.file.stem(), r.records)
	}
	return in.emit(p)
}
