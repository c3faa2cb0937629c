package codec

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tagloom/tagloom/data"
)

// ranges reads a record of words whose entities count those words, and reports whether it is one. Beside
// a text, entities count characters unless they cannot. An end is excluded, but not in GLiNER's triples under "ner".
func (r *jsonReader) ranges(rec record, words []string, text string) (done bool, err error) {
	in := r.in
	key, value := rec.first("[", spanKeys...)
	trial := spanReader{in: scratch(in.Options)}
	readable := (firstIn(value) == ']' || holdsStructures(value)) && trial.readAll(key, value) == nil
	if !readable {
		return false, nil
	}
	past, how := 0, "excluded"
	if key == "ner" && firstIn(value) == '[' {
		past, how = 1, "included"
	}
	misfit := slices.IndexFunc(trial.entities, func(e standoff) bool {
		start, end := e.fragments[0][0], e.fragments[0][1]+past
		return len(e.fragments) > 1 || start < 0 || start >= end || end > len(words) ||
			e.text != "" && !e.loosely && !repeats(e.text, strings.Join(words[start:end], " "))
	})
	if text != "" {
		placed, err := in.placeBy(counting{unit: codePoints}, &annotation{text: text, entities: trial.entities})
		if misfit >= 0 || err == nil && misfits(text, placed) == 0 {
			return false, nil
		}
	} else if misfit >= 0 {
		const unfit = `the span %d..%d does not fit the record's %d tokens with its end %s; if it counts characters, add the "text"`
		extent := trial.entities[misfit].fragments[0]
		return true, in.Errorf(unfit, extent[0], extent[1], len(words), how)
	}
	if err := r.addWords(rec, words, nil, nil); err != nil {
		return true, err
	}
	for _, e := range trial.entities {
		label, err := in.label(in.Line, e.label)
		if err != nil {
			return true, err
		}
		in.note(in.Line, "entities whose offsets were counted in tokens, with the end "+how)
		r.b.closed = append(r.b.closed, data.Span{Start: e.fragments[0][0], End: e.fragments[0][1] + past, Label: label})
	}
	r.b.endSentence()
	return true, nil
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
