package codec

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data"
)

var (
	wordKeys = []string{"tokens", "words", "token", "word", "tokenizedtext", "strwords", "sentence", "text"}
	tagKeys  = []string{"nertags", "ner", "nertag", "netags", "nerlabels", "namedentities", "biotags", "iobtags", "bio", "iob", "wordlabels",
		"tags", "labels", "tag", "label", "entities", "nerids", "ners"}
	innerTagKeys = []string{"nestednertags", "nestedtags", "nestedlabels", "nestedner", "innertags", "innernertags", "innerlabels"}
	posKeys      = []string{"postags", "pos", "upos"}
)

// listOf returns the items of a list of scalars, which a string may hold as JSON, as Python prints it, or between spaces.
func listOf(value json.RawMessage) (items []string, ok bool) {
	if len(value) > 0 && value[0] == '"' {
		text := strings.TrimSpace(scalarOf(value))
		if !looksLikeList(text) && !quotedList.MatchString(text) {
			if parts := strings.Split(strings.ReplaceAll(text, ", ", ","), ","); areTags(parts) {
				return parts, true
			}
			return strings.Fields(text), true
		}
		converted, err := literalToJSON(text)
		if err != nil {
			return nil, false
		}
		value = converted
	}
	var scalars []scalar
	if firstIn(value) == 0 || holdsStructures(value) || json.Unmarshal(value, &scalars) != nil {
		return nil, false
	}
	items = make([]string, len(scalars))
	for i, s := range scalars {
		items[i] = string(s)
	}
	return items, true
}

// areTags reports whether the items can only be tags: numbers, or with an O or a prefix among them and nothing in lower case.
func areTags(items []string) bool {
	known, sure := 0, false
	for _, item := range items {
		switch {
		case strings.Contains(item, " ") && slices.ContainsFunc(strings.Fields(item)[1:], isTag):
			return false
		case isTag(item) || isNumber(item) || item == "-100" || styleOf(item) == untyped:
			known++
			sure = sure || item == "O"
		}
	}
	return len(items) > 0 && (known == len(items) || sure && (3*known >= len(items) || isUpper(strings.Join(items, ""))))
}

func isUpper(text string) bool { return text == strings.ToUpper(text) }

// tagsIn finds a record's list of tags. Beside running text, a list may as well be the classes of the whole, so it must look like tags.
func tagsIn(rec record, besideText bool) (key string, tags []string) {
	for _, key := range tagKeys {
		tags, ok := listOf(rec[key])
		classes := besideText && (!areTags(tags) || len(tags) == 1 && !isTag(tags[0]) || len(tags) == 1 && tags[0] == "0")
		if ok && !classes && (len(tags) > 0 || firstIn(rec[key]) == ']') {
			return key, tags
		}
	}
	return "", nil
}

// sentence reads a record that gives tokens and their tags, and reports whether it is one.
func (r *jsonReader) sentence(rec record) (done bool, err error) {
	_, text := rec.first(`"`, textKeys...)
	wordKey, value := rec.first(`["`, wordKeys...)
	if key, flat := rec.first("[", "sentence"); wordKey == "word" && firstIn(flat) == '"' { // W2NER groups characters under "word"
		wordKey, value = key, flat
	}
	if holdsStructures(value) {
		if text != nil {
			return false, nil
		}
		return true, r.structured(rec, wordKey)
	}
	tagKey, tags := tagsIn(rec, text != nil && (value == nil || value[0] == '"'))
	if value == nil || value[0] == '"' && text != nil && len(tags) == 0 {
		return false, nil
	}
	words, ok := listOf(value)
	// Beside spans, a list that is not tags names the types that were looked for.
	if ok && (len(tags) == 0 || !areTags(tags) && hasSpans(rec)) && (len(words) > 0 || text != nil) {
		if done, err := r.ranges(rec, words, scalarOf(text)); done || text != nil {
			return done, err
		}
	}
	if key, layers := rec.first("[", tagKeys...); ok && tagKey == "" && firstIn(layers) == '[' {
		return true, r.layered(rec, words, key)
	}
	// A sentence may look like a list, or have a tag for each character.
	if value[0] == '"' && len(words) != len(tags) && !quotedList.MatchString(scalarOf(value)) {
		for _, other := range [][]string{strings.Fields(scalarOf(value)), strings.Split(scalarOf(value), "")} {
			if len(other) == len(tags) && !slices.ContainsFunc(tags, func(tag string) bool { return tag == "" }) {
				words, ok = other, true
				break
			}
		}
	}
	switch {
	case !ok:
		return true, r.in.Errorf("%s is not a whole list of words: %s", r.in.spelled(wordKey), quote(scalarOf(value)))
	case tagKey == "":
		r.in.send(Item{LabelErr: r.in.Errorf(`the record has %q, but no "ner_tags", "tags" or "labels"`, r.in.spelled(wordKey))})
	case len(tags) != len(words):
		return true, r.in.Errorf("the record has %d %s, but %d %s", len(words), r.in.spelled(wordKey), len(tags), r.in.spelled(tagKey))
	}
	_, given := rec.first(`["`, posKeys...)
	pos, _ := listOf(given)
	return true, r.addSentence(rec, words, tags, pos)
}

func hasSpans(rec record) bool {
	return slices.ContainsFunc(spanKeys, func(key string) bool { return holdsStructures(rec[key]) })
}

// layered reads words whose tags are lists: one for each word, or one for each layer of nested entities.
// A record that fits both is read as those before it were.
func (r *jsonReader) layered(rec record, words []string, key string) error {
	lists, err := parse[[][]scalar](r.in, key, rec[key])
	if err != nil {
		return err
	}
	byWord := len(lists) == len(words)
	byLayer := !slices.ContainsFunc(lists, func(list []scalar) bool { return len(list) != len(words) })
	if byWord != byLayer {
		r.tagLists = map[bool]string{true: "word", false: "layer"}[byWord]
	} else if !byWord || r.tagLists == "" && len(words) > 1 {
		return r.in.Errorf("%s should hold spans, or lists of tags that fit either the layers or the %d words",
			quote(r.in.spelled(key)), len(words))
	}
	r.follow(rec.scalar("documentid", "docid"), "", rec.scalar("domain"))
	for i, word := range words {
		stack := lists[min(i, len(lists)-1)]
		if r.tagLists == "layer" {
			stack = nil
			for _, layer := range lists {
				stack = append(stack, layer[i])
			}
		}
		if len(stack) > mostColumns {
			return r.in.TooDeep()
		}
		tags := make([]tag, max(1, len(stack)))
		for k, written := range stack {
			if tags[k], err = r.tags.read(string(written)); err != nil {
				return err
			}
		}
		tags[0].more = tags[1:]
		r.b.add(word, "", tags[0])
	}
	r.b.endSentence()
	return nil
}

// structured reads tokens that are objects or pairs with their tags, lists of sentences, and the pair of a list of words and one of tags.
func (r *jsonReader) structured(rec record, key string) error {
	items, err := parse[[]json.RawMessage](r.in, key, rec[key])
	if err != nil {
		return err
	}
	if tagKey, value := rec.first("[", tagKeys...); holdsStructures(value) {
		return r.sentences(rec, key, tagKey, items)
	}
	if second, _ := listOf(items[len(items)-1]); len(items) == 2 && areTags(second) && (len(second) != 2 || isTag(second[0])) {
		return r.record(record{"tokens": items[0], "tags": items[1]})
	}
	var words, tags, pos []string
	first, _ := listOf(items[0])
	for _, item := range items {
		fields, isList := listOf(item)
		if item[0] == '{' {
			token, _ := parse[record](r.in, key, item)
			tag := token.scalar("ner", "nertag", "entity", "label", "bio", "iob")
			if token["orth"] == nil { // or it is spaCy's, whose tag is a part of speech
				tag = cmp.Or(tag, token.scalar("tag"))
			}
			fields = []string{token.scalar("orth", "text", "token", "word", "form"), token.scalar("pos", "upos"), tag}
			if token["orth"] != nil && strings.TrimSpace(fields[0]) == "" {
				continue // spaCy makes tokens of extra white space
			} else if token["orth"] != nil {
				fields[1], fields[2] = cmp.Or(fields[1], token.scalar("tag")), spacyTag(token["ner"])
			}
		} else if !isList || len(fields) < 2 || len(fields) != len(first) && !isTag(fields[len(fields)-1]) {
			return r.in.Errorf(`a record that is an array must be ["text", {"entities": [...]}], or words with their tags, not %s`,
				quote(string(item)))
		}
		words, tags, pos = append(words, fields[0]), append(tags, fields[len(fields)-1]), append(pos, field(fields[:len(fields)-1], 1))
	}
	return r.addSentence(rec, words, tags, pos)
}

// sentences reads a record that has a list of words for each of several sentences, and a list of tags or of spans.
func (r *jsonReader) sentences(rec record, wordKey, tagKey string, words []json.RawMessage) error {
	tags, err := parse[[]json.RawMessage](r.in, tagKey, rec[tagKey])
	if err == nil && len(tags) != len(words) {
		return r.in.Errorf("the record has %d lists of %s, but %d of %s", len(words), r.in.spelled(wordKey), len(tags), r.in.spelled(tagKey))
	}
	_, id := rec.first(`"0123456789`, "documentid", "docid", "dockey", "id")
	shifts := err == nil && countsDocument(tagKey, words, tags)
	for i, before := 0, 0; i < len(words) && err == nil; i++ {
		if firstIn(words[i]) == 0 || holdsStructures(words[i]) {
			return r.in.Errorf("%s should hold lists of words, not %s", r.in.spelled(wordKey), quote(string(words[i])))
		}
		sentence := record{"tokens": words[i], "tags": tags[i], "docid": id}
		if (tagKey == "ner" || tagKey == "ners") && (firstIn(tags[i]) == '[' || firstIn(tags[i]) == ']') {
			sentence = record{"tokens": words[i], "ner": tags[i], "docid": id, "spanend": toJSON(inclusive)}
		}
		if shifts && sentence["ner"] != nil {
			sentence["ner"] = fromSentence(tags[i], before)
		}
		counted, _ := listOf(words[i])
		before, err = before+len(counted), r.record(sentence)
	}
	return err
}

func (r *jsonReader) addSentence(rec record, words, tags, pos []string) error {
	if len(words) == 1 && words[0] == docStart {
		r.b.startDocument("")
		return nil
	}
	if err := r.settleRanges(); err != nil { // those came first
		return err
	}
	if err := r.addWords(rec, words, tags, pos); err != nil {
		return err
	}
	r.b.endSentence()
	return nil
}

func (r *jsonReader) addWords(rec record, words, tags, pos []string) error {
	r.follow(rec.scalar("documentid", "docid"), "", rec.scalar("domain"))
	if len(pos) != len(words) {
		pos = nil
	}
	r.tags.dashMissing = r.tags.dashMissing || slices.ContainsFunc(tags, meansMissing) ||
		slices.Contains(tags, "-") && strings.Contains(r.in.Head, `"O"`)
	var inner []string
	if _, value := rec.first("[", innerTagKeys...); tags != nil {
		inner, _ = listOf(value)
	}
	if inner != nil && len(inner) != len(words) {
		return r.in.Errorf("the record has %d words, but %d tags of nested entities", len(words), len(inner))
	}
	for i, word := range words {
		t, err := r.tagAt(tags, i)
		nested, errNested := r.tagAt(inner, i)
		if err := cmp.Or(err, errNested); err != nil {
			return err
		}
		r.b.add(word, field(pos, i), t)
		if inner != nil {
			r.b.nest(0, nested)
		}
	}
	r.b.original = rec.scalar("text")
	return nil
}

// tagAt reads one of a list of tags, which may be nil. spaCy writes null for a missing tag, and PyTorch -100.
func (r *jsonReader) tagAt(tags []string, i int) (tag, error) {
	switch {
	case tags == nil:
		return tag{}, nil
	case tags[i] == "" || tags[i] == "-100":
		r.in.note(r.in.Line, "tokens whose tag is missing, read as unknown")
		return tag{label: data.Unknown}, nil
	}
	return r.tags.read(tags[i])
}

// follow starts a new document, or a new run of loose sentences, where a record belongs to one.
func (r *jsonReader) follow(document, run, domain string) {
	b := r.b
	r.last = Piece{}
	started := len(b.piece.Sentences) > 0 || b.marked && document+run+domain == ""
	if started && cmp.Or(document, run, b.piece.ID) == b.piece.ID && cmp.Or(domain, b.piece.Domain) == b.piece.Domain {
		return
	}
	b.end()
	b.marked, b.piece.ID, b.piece.Domain = document != "", cmp.Or(document, run), cmp.Or(domain, domainOf(document))
}
