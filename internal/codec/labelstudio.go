package codec

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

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
	var versions []Version
	for i, a := range slices.Concat(annotations, predictions) {
		v, err := r.annotation(rec, fields, a)
		if err != nil {
			return err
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
	return r.offer(versions...)
}

// annotation returns one annotator's version of a task.
func (r *jsonReader) annotation(task, fields, a record) (v Version, err error) {
	in := r.in
	var results []record
	if a["result"] != nil {
		results, err = parse[[]record](in, "result", a["result"])
	}
	spans, target := spanReader{in: in}, ""
	for i := 0; i < len(results) && err == nil; i++ {
		switch result := results[i]; {
		case !strings.EqualFold(cmp.Or(result.scalar("type"), "labels"), "labels") || result["value"] == nil:
			in.note(in.Line, "results left out because their type is not labels")
		case target != "" && plainKey(result.scalar("toname")) != target:
			in.note(in.Line, "results left out because they mark another of the task's texts")
		default:
			target, err = plainKey(result.scalar("toname")), spans.object(standoff{line: in.Line}, result["value"])
		}
	}
	key, _ := fields.first(`"`, target, "text")
	if key == "" {
		key = r.longestString(fields)
	}
	if err == nil && key == "" {
		err = in.Errorf(`"data" should hold the text as a string, and it is %s`, quote(string(task["data"])))
	}
	v = r.version(task, fields.scalar(key))
	v.entities, v.complete, v.names = spans.entities, true, nil
	if _, user := a.first("{", "completedby"); user != nil {
		who, _ := parse[record](in, "completed_by", user) // it is an object
		v.names = []string{who.scalar("id", "email"), who.scalar("email"), who.scalar("username")}
	} else if id := a.scalar("completedby"); id != "" {
		v.names = []string{id}
	}
	if a.scalar("groundtruth") == "true" {
		v.rank = curated
	}
	return v, err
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
			for i, e := range d.Entities() {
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
