package codec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// annotators returns a version for each annotator if a record lists its entities by who made them, and else nil.
// The Text Anonymization Benchmark has {"annotations": {"ada": {"entity_mentions": [...]}}}.
func (r *jsonReader) annotators(rec record, textKey string) (versions []Version, err error) {
	_, value := rec.first("[{", "annotations", "annotators")
	list := gjson.ParseBytes(value)
	for key, each := range list.ForEach {
		own, name := record{}, key.Str
		if each.IsObject() {
			_ = json.Unmarshal([]byte(each.Raw), &own) // it was parsed once already
		} else if first := each.Get("0"); list.IsObject() && each.IsArray() && (!first.Exists() || hasOwnLabel(first)) {
			own["entities"] = json.RawMessage(each.Raw)
		}
		if _, entities := own.first("[", spanKeys...); !holdsStructures(entities) && firstIn(entities) != ']' || own.fragment() != nil ||
			own["points"] != nil || own["span"] != nil {
			return nil, nil
		}
		if len(versions) == mostAnnotations {
			return nil, r.in.Errorf("the record passes the limit of %d annotations", mostAnnotations)
		}
		spans := spanReader{in: r.in}
		if _, err := spans.readRecord(own); err != nil {
			return nil, err
		}
		v := r.version(rec, rec.scalar(textKey))
		name = cmp.Or(name, own.scalar("annotator", "annotatorid", "user", "userid", "name"), fmt.Sprint(len(versions)+1))
		v.names, v.entities, v.tokens, v.complete = []string{name}, spans.entities, givenTokens(rec), true
		versions = append(versions, v)
	}
	return versions, nil
}

// hasOwnLabel reports whether an entity has its label, so that the key above it need not be one.
func hasOwnLabel(entity gjson.Result) bool {
	trial := spanReader{in: scratch(Options{})}
	return trial.holdsEntities(json.RawMessage("[" + entity.Raw + "]"))
}

// isArgilla recognises a record of Argilla 2, flat or nested.
func isArgilla(rec record) bool {
	_, fields := rec.first("{", "fields")
	if fields != nil && (rec["responses"] != nil || rec["suggestions"] != nil) {
		return true
	}
	for key := range rec {
		if strings.HasSuffix(key, ".responses") || strings.HasSuffix(key, ".suggestion") {
			return true
		}
	}
	return false
}

// An argillaAnswer is a response to one question, or a model's suggestion for it.
type argillaAnswer struct {
	Value  json.RawMessage
	User   scalar `json:"user_id"`
	Status string
}

// argillaAnswers returns a record's responses and its suggestions.
func argillaAnswers(rec record) (responses, suggestions []argillaAnswer) {
	for _, list := range gjson.ParseBytes(rec["responses"]).ForEach {
		var answers []argillaAnswer
		_ = json.Unmarshal([]byte(list.Raw), &answers) // a question that nobody answered has none
		responses = append(responses, answers...)
	}
	for _, each := range gjson.ParseBytes(rec["suggestions"]).ForEach {
		suggestions = append(suggestions, argillaAnswer{Value: json.RawMessage(each.Get("value").Raw)})
	}
	for _, key := range rec.keys() {
		if strings.HasSuffix(key, ".suggestion") {
			suggestions = append(suggestions, argillaAnswer{Value: rec[key]})
		}
		if strings.HasSuffix(key, ".responses") && rec[key][0] == '[' {
			users, _ := listOf(rec[key+".users"])
			statuses, _ := listOf(rec[key+".status"])
			for i, value := range gjson.ParseBytes(rec[key]).Array() {
				user := scalar(cmp.Or(field(users, i), fmt.Sprint(i+1)))
				responses = append(responses, argillaAnswer{json.RawMessage(value.Raw), user, field(statuses, i)})
			}
		}
	}
	return responses, suggestions
}

// argilla reads the responses to a record's span questions, by annotator. Suggestions are read only on request.
func (r *jsonReader) argilla(rec record) error {
	in := r.in
	fields := record{}
	if json.Unmarshal(rec["fields"], &fields) != nil {
		for key, value := range rec {
			if !strings.Contains(key, ".") && !slices.Contains([]string{"status", "serverid", "insertedat"}, key) {
				fields[key] = value
			}
		}
	}
	key, _ := fields.first(`"`, "text")
	if key == "" {
		key = r.longestString(fields)
	}
	if key == "" {
		return in.Errorf("the record of Argilla has no field of text")
	}
	var versions []Version
	responses, suggestions := argillaAnswers(rec)
	for i, answer := range slices.Concat(responses, suggestions) {
		spans := spanReader{in: in}
		if len(answer.Value) == 0 || firstIn(answer.Value) != ']' && !spans.holdsEntities(answer.Value) {
			continue // it answers another kind of question
		} else if answer.Status == "draft" || answer.Status == "discarded" {
			in.note(in.Line, "responses left out because they were not submitted")
			continue
		} else if err := spans.readAll("value", answer.Value); err != nil {
			return err
		}
		v := r.version(rec, fields.scalar(key))
		v.names, v.complete = []string{cmp.Or(string(answer.User), "1")}, true
		if i >= len(responses) {
			v.names, v.rank = []string{"predictions"}, suggested
		}
		at := slices.IndexFunc(versions, func(other Version) bool { return other.names[0] == v.names[0] })
		if at < 0 {
			at, versions = len(versions), append(versions, v)
		}
		versions[at].entities = append(versions[at].entities, spans.entities...)
		if len(versions) > mostAnnotations {
			return in.Errorf("the record passes the limit of %d annotations", mostAnnotations)
		}
	}
	if versions == nil {
		versions = []Version{r.version(rec, fields.scalar(key))}
		versions[0].rank = absent
	}
	return r.offer(versions...)
}

var insideTag = regexp.MustCompile(`["']I-\p{Lu}`)

func isPiece(e standoff) bool {
	return styleOf(e.label) == prefixed && e.label[1] == '-' && len(e.label) > 2
}

// joinPieces makes entities of tokens or subwords that each have a tag such as B-PER or I-PER. Their offsets count code points.
func (in *Source) joinPieces(text string, pieces []standoff) (entities []standoff) {
	runes := []rune(text)
	slices.SortStableFunc(pieces, func(a, b standoff) int { return a.fragments[0][0] - b.fragments[0][0] })
	open := false
	for _, e := range pieces {
		if !isPiece(e) || len(e.fragments) > 1 {
			entities, open = append(entities, e), false
			continue
		}
		in.note(in.Line, "tokens with B- and I- tags, joined into entities")
		prefix, start := e.label[:1], e.fragments[0][0]
		e.label, e.text = e.label[2:], "" // a subword's text has its tokenizer's marks
		joins := false
		if open {
			last := &entities[len(entities)-1]
			if end := last.fragments[0][1]; last.label == e.label && 0 < end && end <= start && start < len(runes) {
				inWord := end == start && unicode.IsLetter(runes[start-1]) && unicode.IsLetter(runes[start]) && !startsUnspaced(string(runes[start]))
				joins = strings.TrimFunc(string(runes[end:start]), blank) == "" && (inWord || !strings.Contains("BSU", prefix))
			}
			if joins {
				last.fragments[0][1] = e.fragments[0][1]
			}
		}
		open = !strings.Contains("ELSU", prefix)
		if !joins {
			entities = append(entities, e)
		}
	}
	return entities
}
