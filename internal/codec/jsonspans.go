package codec

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tagloom/tagloom/internal/message"
)

// An offset is a whole number, which tools also write as 3.0 or "3".
type offset int

func (o *offset) UnmarshalJSON(value []byte) error {
	n, err := strconv.Atoi(strings.TrimSuffix(strings.Trim(string(value), `"`), ".0"))
	*o = offset(n)
	return err
}

func offsetOf(value json.RawMessage) (n int, ok bool) {
	var o offset
	err := o.UnmarshalJSON(value)
	return int(o), err == nil
}

// The keys under which tools keep entities, and their parts.
var (
	spanKeys = []string{"entities", "ents", "spans", "label", "labels", "annotations", "annotation", "ner", "mentions", "entitymentions",
		"namedentities", "denotations", "privacymask", "tags", "ners"}
	notSpanKeys = []string{"tokens", "sents", "sentences", "relations", "predictions", "passages", "comments", "versions", "pos", "nounchunks"}

	startKeys = []string{"start", "startoffset", "begin", "beginoffset", "startchar", "charstart", "startindex", "startidx", "startpos",
		"startposition", "from", "offset", "tokenstart", "starttoken"}
	endKeys = []string{"end", "endoffset", "endchar", "charend", "endindex", "endidx", "endpos", "endposition", "to", "stop",
		"tokenend", "endtoken"}
	indexKeys  = []string{"index", "indices", "indexes", "idx", "tokenindices", "tokenindexes", "tokenids", "wordindices", "positions"}
	extentKeys = []string{"span", "offsets", "offset", "charspan", "position", "range", "indices", "location", "locations", "points", "pos"}
	labelKeys  = []string{"label", "labels", "entitytype", "entitygroup", "type", "tag", "category", "class", "labelname", "obj", "entity",
		"entitylabel", "enttype", "nertype", "nertag", "ner", "kind", "semantictype"}
	nameKeys = []string{"name", "value", "word", "mention", "surface", "spantext", "entitytext", "entityvalue", "entity"}
)

// A spanReader gathers the entities of one record, in any of the shapes that tools write.
type spanReader struct {
	in        *Source
	entities  []standoff
	users     []string // who made each, if the file says it
	indices   bool     // the record has tokens, so an entity may list their indices
	pieces    bool     // some entities are single tokens with their B- and I- tags
	suggested bool     // the entities are a program's
}

const noOffsets = "%s names entities without their offsets, so their places would be guesses; give each a start and an end"

// readAll reads a list of entities, or an object of such lists: spaCy's groups, or lists by label and then by text.
func (s *spanReader) readAll(key string, value json.RawMessage, above ...string) error {
	value = entityRows(value)
	if value[0] == '{' && len(above) < 2 {
		groups, err := parse[map[string]json.RawMessage](s.in, key, value)
		for _, name := range slices.Sorted(maps.Keys(groups)) {
			if group := groups[name]; err == nil && (group[0] == '{' || group[0] == '[') {
				err = s.readAll(key, group, append(above, name)...)
			}
		}
		return err
	}
	if !holdsStructures(value) {
		return nil // the classes of the whole text
	}
	items, err := parse[[]json.RawMessage](s.in, key, value)
	for i := 0; i < len(items) && err == nil; i++ {
		e := standoff{label: field(above, 0), text: field(above, 1), line: s.in.Line}
		if items[i][0] == '[' {
			err = s.tuple(e, items[i])
		} else {
			err = s.object(e, items[i])
		}
	}
	return err
}

// tuple reads [0, 4, "PER"], with its parts in any order, and perhaps with its text or with the offsets in a list of their own.
func (s *spanReader) tuple(e standoff, value json.RawMessage) error {
	items, _ := parse[[]json.RawMessage](s.in, "an entity", value) // it is an array
	var numbers []int
	var names []string
	for _, item := range items {
		if n, ok := offsetOf(item); ok && len(numbers) < 2 && e.fragments == nil && (item[0] != '"' || len(items) < 4) {
			numbers = append(numbers, n)
		} else if item[0] == '[' && e.fragments == nil && len(numbers) == 0 {
			e.fragments = fragmentsOf(item)
		} else if item[0] == '"' || len(names) == 0 {
			names = append(names, scalarOf(item))
		}
	}
	if len(numbers) == 2 {
		e.fragments = [][2]int{{numbers[0], numbers[1]}}
	}
	switch {
	case len(names) > 1 && items[0][0] == '"' && items[1][0] != '"' && items[len(items)-1][0] == '"' && !isUpper(names[0]),
		len(names) > 1 && isUpper(names[1]) && !isUpper(names[0]):
		e.label, e.text, e.loosely = names[1], names[0], true
	case len(names) > 0:
		e.label, e.text, e.loosely = names[0], field(names, 1), true
	case e.label == "":
		s.in.note(s.in.Line, "entities without a type, read as "+untypedLabel)
		e.label = untypedLabel
	}
	return s.add(e, "", value)
}

// fragmentsOf reads [0, 4], {"start": 0, "end": 4}, or a list of those. It returns nil for anything else.
func fragmentsOf(value json.RawMessage) (fragments [][2]int) {
	var items []json.RawMessage
	var rec record
	switch {
	case value[0] == '{' && json.Unmarshal(value, &rec) == nil:
		return rec.fragment()
	case json.Unmarshal(value, &items) != nil:
		return nil
	case holdsStructures(value):
		for _, item := range items {
			if !holdsStructures(item) {
				fragments = append(fragments, fragmentsOf(item)...)
			}
		}
		return fragments
	case len(items) == 2:
		return record{"start": items[0], "end": items[1]}.fragment()
	}
	return nil
}

func (r record) offset(keys ...string) (int, bool) {
	_, value := r.first(`"-0123456789`, keys...)
	return offsetOf(value)
}

func (r record) fragment() [][2]int {
	start, hasStart := r.offset(startKeys...)
	if end, hasEnd := r.offset(endKeys...); hasStart && hasEnd {
		return [][2]int{{start, end}}
	}
	if length, hasLength := r.offset("length", "len"); hasStart && hasLength {
		return [][2]int{{start, start + length}}
	}
	return nil
}

func (s *spanReader) object(e standoff, value json.RawMessage) error {
	rec, err := parse[record](s.in, "an entity", value)
	if err != nil {
		return err
	}
	if answer := rec.scalar("answer"); answer == "reject" || answer == "ignore" {
		s.in.note(s.in.Line, "entities left out because their answer is not accept")
		return nil
	}
	if _, inner := rec.first("{", "value"); inner != nil { // a region of Label Studio
		return s.object(e, inner)
	}
	e.fragments = rec.fragment()
	if _, parts := rec.first("[", "fragments", "parts", "spans"); holdsStructures(parts) && fragmentsOf(parts) != nil {
		e.fragments = fragmentsOf(parts)
	}
	if _, list := rec.first("[", indexKeys...); s.indices && e.fragments == nil {
		e.fragments = runsOf(list)
		e.listed = e.fragments != nil
	}
	if key, extent := rec.first("[{", extentKeys...); extent != nil && e.fragments == nil {
		e.fragments = fragmentsOf(extent)
		if points, _ := parse[[]record](s.in, key, extent); key == "points" && len(points) == 1 { // as Dataturks has it
			rec["text"] = points[0]["text"]
		}
	}
	labelKey, label := rec.first(`"[{0123456789`, labelKeys...)
	if texts, isList := listOf(rec["text"]); isList && rec["text"][0] == '[' {
		e.text = strings.Join(texts, " ")
	} else if text := rec.scalar("text"); text != "" {
		e.text = text
	} else {
		_, name := rec.first(`"`, slices.DeleteFunc(slices.Clone(nameKeys), func(key string) bool { return key == labelKey })...)
		e.text, e.loosely = scalarOf(name), true
	}
	labels := labelsIn(label)
	if len(labels) == 0 && firstIn(label) == 0 {
		labels = []string{e.label}
	}
	if len(labels) == 1 && styleOf(labels[0]) == prefixed && labelKey == "entity" { // as the pipelines of transformers give them
		s.pieces = true
	}
	for i := 0; i < max(1, len(labels)) && err == nil; i++ {
		e.label = field(labels, i)
		err = s.add(e, rec.scalar("user", "annotator"), value)
	}
	return err
}

// labelsIn reads a label, a list of labels, or objects that hold them, as Flair's do.
func labelsIn(value json.RawMessage) (labels []string) {
	var items []json.RawMessage
	if json.Unmarshal(value, &items) != nil {
		items = []json.RawMessage{value}
	}
	for _, item := range items {
		label := scalarOf(item)
		if rec := (record{}); len(item) > 0 && (item[0] == '{' || item[0] == '[') {
			_ = json.Unmarshal(item, &rec) // a list in a list holds no label
			label = rec.scalar("value", "label", "name", "text")
		}
		if label != "" {
			labels = append(labels, label)
		}
	}
	return labels
}

// runsOf turns a list of indices into the runs that they make, each with its end excluded. It returns nil for anything else.
func runsOf(list json.RawMessage) (runs [][2]int) {
	var indices []offset
	if json.Unmarshal(list, &indices) != nil {
		return nil
	}
	slices.Sort(indices)
	for _, i := range slices.Compact(indices) {
		if last := len(runs) - 1; last >= 0 && runs[last][1] == int(i) {
			runs[last][1]++
		} else {
			runs = append(runs, [2]int{int(i), int(i) + 1})
		}
	}
	return runs
}

func (s *spanReader) add(e standoff, user string, value json.RawMessage) error {
	if e.fragments == nil {
		return s.in.Errorf(`the entity %s lacks its "start" or its "end"`, quote(string(value)))
	}
	if n, err := strconv.Atoi(e.label); err == nil && n >= 0 && n < len(s.in.Options.Labels) {
		e.label = s.in.Options.Labels[n]
	} else if err == nil {
		s.in.notef(s.in.Line, "entities whose label is a number (%s names the numbers from 0)", message.Labels)
	}
	if e.label != "O" {
		s.entities, s.users = append(s.entities, e), append(s.users, user)
	}
	return nil
}

// readRecord reads the first list of entities under a usual key, else under any, and reports whether there is such a key.
func (s *spanReader) readRecord(rec record) (found bool, err error) {
	answered := false // a usual key holds more than null
	for _, key := range spanKeys {
		_, value := rec.first("[{n", key)
		if _, quoted := rec.first(`"`, key); quoted != nil {
			value = structureIn(scalarOf(quoted))
		}
		if value == nil {
			continue
		}
		classes := found && (key == "label" || key == "labels") && !s.holdsEntities(value) // of the whole text
		found, answered = true, answered || value[0] != 'n'
		if namesOnly(key, value) {
			s.in.send(Item{LabelErr: s.in.Errorf(noOffsets, quote(s.in.spelled(key)))})
		}
		if len(s.entities) > 0 || classes {
			s.readFurther(key, value)
		} else if err := s.readAll(key, value); err != nil {
			return true, err
		}
	}
	guesses := ""
	for _, key := range rec.keys() {
		if !holdsStructures(rec[key]) || slices.Contains(spanKeys, key) || slices.Contains(notSpanKeys, key) {
			continue
		}
		if len(s.entities) > 0 || answered && rec["annotationid"] == nil {
			s.readFurther(key, rec[key])
		} else if s.holdsEntities(rec[key]) && suggestionKey.MatchString(key) {
			guesses = key
		} else if s.holdsEntities(rec[key]) {
			found, err = true, s.readAll(key, rec[key])
		}
	}
	if !answered && len(s.entities) == 0 && guesses != "" {
		s.suggested = true
		return true, s.readAll(guesses, rec[guesses])
	}
	return found, err
}

var suggestionKey = regexp.MustCompile(`suggest|predict|^preds?$`)

// namesOnly reports whether a value lists entities by their text alone, as ["Oslo"] and {"LOC": ["Oslo"]} do.
func namesOnly(key string, value json.RawMessage) bool {
	var byLabel map[string][]string
	if key != "entities" && key != "ents" && key != "mentions" && key != "namedentities" {
		return false
	}
	return firstIn(value) == '"' || value[0] == '{' && json.Unmarshal(value, &byLabel) == nil && entityRows(value)[0] == '{' &&
		slices.ContainsFunc(slices.Collect(maps.Values(byLabel)), func(names []string) bool { return len(names) > 0 })
}

// holdsEntities tries a value, and leaves no trace of that.
func (s *spanReader) holdsEntities(value json.RawMessage) bool {
	trial := spanReader{in: scratch(s.in.Options)}
	return trial.readAll("", value) == nil && slices.ContainsFunc(trial.entities, func(e standoff) bool {
		return e.label != "" && e.label != untypedLabel
	})
}

// readFurther takes in a second list of entities if it is spaCy's span groups, or includes the first. Else it counts it as left out.
func (s *spanReader) readFurther(key string, value json.RawMessage) {
	if !s.holdsEntities(value) {
		return
	}
	other, left := spanReader{in: scratch(s.in.Options)}, true
	other.in.Line = s.in.Line
	if len(s.entities) > 0 && !suggestionKey.MatchString(key) && other.readAll(key, value) == nil {
		s.entities, left = withGroups(s.entities, other.entities)
		if len(s.entities) != len(s.users) {
			s.users = make([]string, len(s.entities))
		}
	}
	if left {
		s.in.note(s.in.Line, "records with further entities under another key, which are left out: "+quote(s.in.spelled(key)))
	}
}
