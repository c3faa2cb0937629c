package codec

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/message"
)

// A record is a JSON object, by its keys in lower case and without _, - and spaces. Tools
// give one key different shapes, so a value is parsed only once its shape is known.
type record map[string]json.RawMessage

func plainKey(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(key))
}

func (r *record) UnmarshalJSON(value []byte) error {
	var given map[string]json.RawMessage
	err := json.Unmarshal(value, &given)
	*r = make(record, len(given))
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(given))) { // so "id" wins over "_id" and "ID"
		if plain := plainKey(key); (*r)[plain] == nil {
			(*r)[plain] = given[key]
		}
	}
	return err
}

func (r record) keys() []string { return slices.Sorted(maps.Keys(r)) }

// first returns the first of the keys whose value starts with one of the given characters.
func (r record) first(starts string, keys ...string) (string, json.RawMessage) {
	for _, key := range keys {
		if value := r[key]; len(value) > 0 && strings.IndexByte(starts, value[0]) >= 0 {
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

func scalarOf(value json.RawMessage) string {
	var s scalar
	if len(value) > 0 {
		_ = s.UnmarshalJSON(value) // it was parsed once already
	}
	return string(s)
}

// scalar returns the first of the keys' values that is not empty.
func (r record) scalar(keys ...string) string {
	for _, key := range keys {
		if s := scalarOf(r[key]); s != "" {
			return s
		}
	}
	return ""
}

// firstIn returns the first character inside an array, and 0 for any other value.
func firstIn(value json.RawMessage) byte {
	if len(value) == 0 || value[0] != '[' {
		return 0
	}
	return value[1+slices.IndexFunc(value[1:], func(c byte) bool { return c > ' ' })]
}

func holdsStructures(value json.RawMessage) bool {
	return firstIn(value) == '{' || firstIn(value) == '['
}

func toJSON[T string | []string | []json.RawMessage](value T) json.RawMessage {
	encoded, _ := json.Marshal(value) // these types cannot fail
	return encoded
}

var jsonStart = regexp.MustCompile(`^\s*(\{\s*"|\[\s*(\{|"|(\[\s*)+["{]|\]\s*$))`)

func detectJSON(in *Source) Evidence {
	if ext := in.file.Ext(); ext == ".json" || ext == ".jsonl" || ext == ".ndjson" {
		return Clear
	}
	head := strings.TrimSpace(in.Head)
	if !jsonStart.MatchString(head) {
		return noEvidence
	}
	var first json.RawMessage
	decoder := json.NewDecoder(strings.NewReader(head))
	err := decoder.Decode(&first)
	rest := strings.TrimLeft(head[decoder.InputOffset():], " \r")
	records := err == nil && (strings.Contains(head, "{") || head == "[]" || holdsStructures(first)) && !strings.HasPrefix(rest, "\t")
	return evidence(records || errors.Is(err, io.ErrUnexpectedEOF), head[0] == '{')
}

// A jsonReader tells the shapes of records apart: those of Hugging Face, spaCy, Prodigy, doccano, Label Studio and our own.
type jsonReader struct {
	in          *Source
	b           *builder // for records of tokens
	tags        tagReader
	records     int
	depth       int               // of records that hold records
	lists       []json.RawMessage // of scalars, which the array around them makes one sentence
	studioTexts []string          // the keys of the texts that tasks of Label Studio have had regions in
	markup      bool              // those texts are HTML
	held        heldRanges
	tagLists    string // what a record has a list of tags for: each "word" or each "layer"
	query       *heldQuery
	last        Piece // the id and the end of the last record of our own
}

func newJSONReader(in *Source) *jsonReader {
	return &jsonReader{in: in, b: in.builder, tags: tagReader{in: in}}
}

// finish reads what has been held back until the end of the file.
func (r *jsonReader) finish() error {
	if err := r.endLists(); err != nil {
		return err
	}
	if err := r.endQuery(); err != nil {
		return err
	}
	return r.settleRanges()
}

var quotedKey = regexp.MustCompile(`["']([^"'\n]{1,80})["']\s*:`)

// spelled returns a record's key as the file writes it.
func (in *Source) spelled(key string) string {
	for _, m := range quotedKey.FindAllSubmatch(in.record, -1) {
		if plainKey(string(m[1])) == key {
			return string(m[1])
		}
	}
	if i := slices.IndexFunc(in.headings, func(heading string) bool { return plainKey(heading) == key }); i >= 0 {
		return in.headings[i]
	}
	return key
}

func readJSON(in *Source) error {
	r := newJSONReader(in)
	if err := in.eachJSON(r.value, r.endLists); err != nil {
		return err
	}
	return r.finish()
}

// parse is json.Unmarshal with a message for people.
func parse[T any](in *Source, key string, value []byte) (into T, err error) {
	err = json.Unmarshal(value, &into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return into, in.ErrorAt(in.Line+strings.Count(string(value[:max(0, syntax.Offset-1)]), "\n"), "the JSON is broken: %v", err)
	} else if err != nil {
		return into, in.Errorf("%s has a shape that cannot be read: %s", quote(in.spelled(key)), quote(string(value)))
	}
	return into, nil
}

func (r *jsonReader) value(value []byte) error {
	if r.depth == 0 {
		r.in.record = value
		defer func() { r.in.record = nil }()
	}
	if bytes.Contains(value, []byte("NaN")) && !json.Valid(value) { // as Python writes an empty cell
		if converted, err := literalToJSON(string(value)); err == nil && json.Valid(converted) {
			value = converted
		}
	}
	if value[0] != '[' {
		rec, err := parse[record](r.in, "the record", value)
		if err != nil || string(value) == "null" {
			return err
		}
		return r.record(rec)
	}
	items, err := parse[[]json.RawMessage](r.in, "the record", value)
	switch {
	case err != nil || len(items) == 0:
		return err
	case len(items) == 2 && items[0][0] == '"' && items[1][0] == '{': // spaCy's training pair
		rec, err := parse[record](r.in, "the record", items[1])
		if err != nil {
			return err
		}
		rec["text"] = items[0]
		return r.record(rec)
	case len(items) == 2 && items[0][0] == '"' && items[1][0] == '[':
		return r.record(record{"text": items[0], "labels": items[1]})
	case holdsStructures(value):
		return r.record(record{"tokens": value})
	}
	r.lists = append(r.lists, slices.Clone(value))
	return nil
}

func (r *jsonReader) endLists() error {
	if len(r.lists) == 0 {
		return nil
	}
	rec := record{"tokens": toJSON(r.lists)}
	r.lists = nil
	return r.record(rec)
}

var textKeys = []string{"text", "data", "content", "sentence", "raw", "fulltext", "sourcetext", "document", "documenttext", "utterance"}

func (r *jsonReader) record(rec record) error {
	r.records++
	if answer := rec.scalar("answer"); answer == "reject" || answer == "ignore" {
		r.in.note(r.in.Line, "records left out because their answer is not accept")
		return nil
	}
	if _, column := rec.first("{", slices.Concat(textKeys, wordKeys)...); column != nil && r.depth == 0 && cellsOf(column) != nil {
		return r.table(rec)
	}
	switch {
	case isTask(rec):
		return r.task(rec)
	case isParagraph(rec):
		return r.paragraph(rec)
	case hasPassages(rec):
		return r.passages(rec)
	case isArgilla(rec):
		return r.argilla(rec)
	case isQuery(rec):
		return r.addQuery(rec)
	case rec["%featurestructures"] != nil:
		return r.cas(rec)
	}
	gatherLists(rec)
	if done, err := r.sentence(rec); done || err != nil {
		return err
	}
	if key, _ := rec.first(`"`, textKeys...); key != "" {
		return r.text(rec, key)
	}
	if _, tags := rec.first("[", tagKeys...); firstIn(rec["sentences"]) == '[' && firstIn(tags) == '[' {
		return r.structured(rec, "sentences")
	}
	if rec["annotationid"] != nil { // Label Studio's short form, whose keys are the project's own
		return r.text(rec, r.longestString(rec))
	}
	if key, value := rec.first("ntf-0123456789", textKeys...); key != "" {
		return r.in.Errorf("%q is %.20s, and should be a string", r.in.spelled(key), value)
	}
	return r.wrapper(rec)
}

// table reads a table that pandas saved by columns.
func (r *jsonReader) table(columns record) error {
	rows := transposed(columns)
	if rows == nil {
		return r.in.Errorf("the table's columns have different lengths")
	}
	r.depth++
	defer func() { r.depth-- }()
	for _, row := range rows {
		if err := cmp.Or(r.in.interrupted(), r.record(row)); err != nil {
			return err
		}
	}
	return nil
}

// wrapper reads a record that only holds others, such as a document of sentences.
func (r *jsonReader) wrapper(rec record) error {
	if _, support := rec.first("{", "support"); support != nil && rec["query"] != nil { // an episode of Few-NERD
		rec = record{"records": toJSON([]json.RawMessage{support, rec["query"]})}
	}
	if _, output := rec.first("{", "output"); rec["input"] != nil && bytes.Contains(output, []byte(`"entities"`)) { // as GLiNER2 has it
		return r.in.Errorf(noOffsets, quote("output"))
	}
	key, inner := rec.first("[{", "paragraphs", "sentences", "data", "rows", "row", "documents", "examples", "annotations", "records")
	if lists := slices.DeleteFunc(rec.keys(), func(key string) bool { return firstIn(rec[key]) != '{' }); key == "" && len(lists) == 1 {
		key, inner = lists[0], rec[lists[0]]
	} else if key == "" && len(rec) == 1 {
		key, inner = rec.first("{", rec.keys()...)
	}
	if key == "" || inner[0] == '[' && !holdsStructures(inner) && firstIn(inner) != ']' && firstIn(inner) != 'n' || r.depth > 3 {
		keys := rec.keys()
		for i := range keys[:min(len(keys), 30)] { // more would not be shown
			keys[i] = r.in.spelled(keys[i])
		}
		return r.in.Errorf(`the record has neither "text" nor "tokens"; its keys are %s`, quote(strings.Join(keys, ", "))).
			Advise("to read texts without labels, name their key with %s", message.TextColumns)
	}
	id := rec.scalar("documentid", "docid", "id")
	if key == "paragraphs" || key == "sentences" && id != "" {
		r.b.startDocument(id)
	}
	items := []json.RawMessage{inner}
	if inner[0] == '[' {
		_ = json.Unmarshal(inner, &items) // it was parsed once already
	}
	r.depth++
	defer func() { r.depth-- }()
	for _, item := range items {
		if err := cmp.Or(r.in.interrupted(), r.value(item)); err != nil {
			return err
		}
	}
	return r.endLists()
}
