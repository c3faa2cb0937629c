package codec

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tagloom/tagloom/data"
)

// isTask recognises a task of Label Studio, or one annotation with its task inside, as it writes them to a storage.
func isTask(rec record) bool {
	_, fields := rec.first("{", "data")
	_, task := rec.first("{", "task")
	return fields != nil || task != nil && rec["result"] != nil
}

func (r *jsonReader) task(rec record) error {
	in := r.in
	var annotations, predictions []record
	var err error
	if _, task := rec.first("{", "task"); task != nil && rec["result"] != nil {
		annotations = []record{rec}
		rec, err = parse[record](in, "task", task)
	} else if key, value := rec.first("[", "annotations", "completions"); value != nil {
		annotations, err = parse[[]record](in, key, value)
	}
	if err != nil {
		return err
	}
	if firstIn(rec["predictions"]) == '{' { // or they are only ids
		predictions, _ = parse[[]record](in, "predictions", rec["predictions"])
	}
	_, value := rec.first("{", "data")
	if value == nil {
		return in.Errorf(`the task has no "data"`)
	}
	fields, _ := parse[record](in, "data", value) // it is an object
	annotations = slices.DeleteFunc(annotations, func(a record) bool {
		cancelled := a.scalar("wascancelled") == "true" || a.scalar("skipped") == "true"
		if cancelled {
			in.note(in.Line, "cancelled annotations left out")
		}
		return cancelled
	})
	if len(annotations)+len(predictions) > mostAnnotations {
		return in.Errorf("the task passes the limit of %d annotations", mostAnnotations)
	}
	rec["id"] = json.RawMessage(cmp.Or(string(fields["docid"]), string(rec["id"])))
	unannotated := len(annotations)+len(predictions) == 0
	if unannotated {
		annotations = []record{{}}
	}
	all := slices.Concat(annotations, predictions)
	regions, keys, err := r.regions(fields, all)
	if err != nil {
		return err
	} else if len(keys) == 0 {
		return in.Errorf(`"data" should hold the text as a string, and it is %s`, quote(string(rec["data"])))
	}
	for n, key := range keys { // each of the task's texts is a document
		var versions []Version
		page := r.pageOf(fields[key], regions)
		for i, a := range all {
			v, err := r.annotation(rec, a, page, regions[i][key])
			if err != nil {
				return err
			}
			if len(keys) > 1 {
				v.id, v.key = fmt.Sprintf("%s_%d", v.id, n+1), v.key+" "+key
			}
			switch {
			case unannotated:
				v.rank = absent
			case i >= len(annotations):
				v.names, v.rank = []string{"predictions", a.scalar("modelversion")}, suggested
			case len(v.names) == 0:
				v.names = []string{fmt.Sprint(i + 1)}
			}
			versions = append(versions, v)
		}
		if err := r.offer(versions...); err != nil {
			return err
		}
	}
	return nil
}

var regionTypes = []string{"labels", "hypertextlabels", "paragraphlabels"}

// regions returns each annotation's regions by the key of the text that they mark, and the keys of the task's texts.
func (r *jsonReader) regions(fields record, annotations []record) (all []map[string][]json.RawMessage, keys []string, err error) {
	in := r.in
	usual := sync.OnceValue(func() string {
		key, _ := fields.first(`"`, "text")
		if lists := slices.DeleteFunc(fields.keys(), func(key string) bool { return turnsOf(fields[key]) == nil }); key == "" && len(lists) == 1 {
			return lists[0]
		} else if key == "" {
			return r.longestString(fields)
		}
		return key
	})
	var unknown string // the first target that is no key of the data
	for _, a := range annotations {
		var results []record
		if a["result"] != nil {
			if results, err = parse[[]record](in, "result", a["result"]); err != nil {
				return nil, nil, err
			}
		}
		byText := map[string][]json.RawMessage{}
		for _, result := range results {
			if !slices.Contains(regionTypes, strings.ToLower(cmp.Or(result.scalar("type"), "labels"))) || result["value"] == nil {
				in.note(in.Line, "results left out because their type is not labels")
				continue
			}
			key := plainKey(result.scalar("toname"))
			if _, isText := fields.first(`"[`, key); isText == nil {
				unknown = cmp.Or(unknown, key)
				if key != unknown {
					in.note(in.Line, "results left out because they mark a text that the task's data does not name")
					continue
				}
				key = usual()
			}
			byText[key] = append(byText[key], result["value"])
			if key != "" && !slices.Contains(r.studioTexts, key) && len(r.studioTexts) < mostAnnotations {
				r.studioTexts = append(r.studioTexts, key)
			}
		}
		all = append(all, byText)
	}
	keys = slices.DeleteFunc(slices.Clone(r.studioTexts), func(key string) bool { _, text := fields.first(`"[`, key); return text == nil })
	if len(keys) == 0 && usual() != "" {
		keys = []string{usual()}
	}
	return all, keys, nil
}

// annotation returns one annotator's version of one of a task's texts.
func (r *jsonReader) annotation(task, a record, page *studioPage, regions []json.RawMessage) (Version, error) {
	in := r.in
	v, spans := r.version(task, page.text), spanReader{in: in}
	for _, region := range regions {
		value, err := page.locate(in, region)
		if err == nil {
			err = spans.object(standoff{line: in.Line}, value)
		}
		if err != nil {
			return v, err
		}
	}
	v.entities, v.complete, v.names = spans.entities, true, nil
	if page.nodes != nil {
		v.unit = utf8Bytes
	}
	if _, user := a.first("{", "completedby"); user != nil {
		who, _ := parse[record](in, "completed_by", user) // it is an object
		v.names = []string{who.scalar("id", "email"), who.scalar("email"), who.scalar("username")}
	} else if id := a.scalar("completedby"); id != "" {
		v.names = []string{id}
	}
	if a.scalar("groundtruth") == "true" {
		v.rank = curated
	}
	return v, nil
}

// longestString returns the key that is likeliest to hold the text, where a project has named it.
func (r *jsonReader) longestString(fields record) string {
	keys := slices.DeleteFunc(fields.keys(), func(key string) bool {
		_, value := fields.first(`"`, key)
		return value == nil || slices.Contains([]string{"id", "docid", "annotator", "annotationid", "createdat", "updatedat", "leadtime"}, key)
	})
	if len(keys) == 0 {
		return ""
	}
	longest := slices.MaxFunc(keys, func(a, b string) int { return len(fields[a]) - len(fields[b]) })
	if len(keys) > 1 {
		r.in.note(r.in.Line, `tasks with several strings and none called "text", read by the longest`)
	}
	return longest
}

// A studioTask fits Label Studio's template for named entities, whose Labels are called label, and whose Text is called text.
type studioTask struct {
	Data struct {
		Text string `json:"text"`
		ID   string `json:"doc_id,omitempty"`
	} `json:"data"`
	Annotations []studioAnnotation `json:"annotations,omitempty"`
	Predictions []studioAnnotation `json:"predictions,omitempty"`
}

type studioAnnotation struct {
	Model  string         `json:"model_version,omitempty"`
	Result []studioRegion `json:"result"`
}

type studioRegion struct {
	ID    string      `json:"id"`
	From  string      `json:"from_name"`
	To    string      `json:"to_name"`
	Type  string      `json:"type"`
	Value studioValue `json:"value"`
}

type studioValue struct {
	Start  int      `json:"start"`
	End    int      `json:"end"`
	Text   string   `json:"text"`
	Labels []string `json:"labels"`
}

// newStudioWriter writes one array of tasks. A model's entities are predictions, which annotators get to correct.
func newStudioWriter(w *bufio.Writer) (write func(Piece) error, finish func() error) {
	before := "[\n"
	write = func(p Piece) error {
		return p.eachText(func(d *data.Document) error {
			var task studioTask
			task.Data.Text, task.Data.ID = d.Text, d.ID
			one := []studioAnnotation{{Model: p.Model, Result: []studioRegion{}}}
			for i, e := range placedLabels(d) {
				region := studioRegion{fmt.Sprint("e", i), "label", "text", "labels", studioValue{e.Start, e.End, e.Text, []string{e.Label}}}
				one[0].Result = append(one[0].Result, region)
			}
			if p.Model != "" {
				task.Predictions = one
			} else {
				task.Annotations = one
			}
			fmt.Fprint(w, before)
			before = ","
			return newEncoder(w).Encode(task)
		})
	}
	return write, func() error {
		_, err := w.WriteString(strings.TrimPrefix(before, ",") + "]\n")
		return err
	}
}
