package serve

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tagloom/tagloom/data/clinic"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

func TestAnswersAreTheModelsOwnWhoeverElseIsAsking(t *testing.T) {
	w, t2 := must(workspace.Open(t.TempDir())), must(clinic.Corpus("clinic-t2"))
	must(0, w.PutCorpus(t2))
	key := []byte("a secret of sixteen bytes")
	s := start(t, Config{Workspace: w, Options: nerlib.Options{Hiding: &nerlib.Hiding{Pseudonyms: true, Key: key}}}, hier(), flat())
	texts := []string{note, "", note + strings.Repeat(" ", batchBytes) + note}
	for _, d := range t2.Documents[:6] {
		texts = append(texts, d.Text)
	}
	var clients sync.WaitGroup
	for _, c := range []struct {
		path, keys string
		model      *nerlib.Model
		opts       nerlib.Options
	}{
		{"/v1/tag", ``, hier(), nerlib.Options{}},
		{"/v1/tag", `,"model":"flat"`, flat(), nerlib.Options{}},
		{"/v1/tag", `,"tagset":"T3","calibrated":false`, hier(), nerlib.Options{TagSet: "T3", Exact: true}},
		{"/v1/tag", `,"tagset":["PER","Hospital"],"decode":"summed"`, hier(), nerlib.Options{TagSet: "PER,Hospital", Decode: nerlib.Summed}},
		{"/v1/tag", `,"tagset":"clinic-t2","back-off":0.3`, hier(), nerlib.Options{Like: t2, BackOff: 0.3}},
		{"/v1/redact", ``, hier(), nerlib.Options{Hiding: &nerlib.Hiding{Pseudonyms: true, Key: key}}},
		{"/v1/redact", `,"placeholder":"numbered","keep":"Date, Age","propagate":false,"recall":0.9`, hier(),
			nerlib.Options{Recall: 0.9, Hiding: &nerlib.Hiding{Numbered: true, Keep: []string{"Date", "Age"}, NoPropagate: true}}},
	} {
		var wanted []string
		for _, text := range texts {
			if c.path == "/v1/tag" {
				wanted = append(wanted, toJSON(must(c.model.Tag(t.Context(), text, c.opts))))
			} else {
				wanted = append(wanted, toJSON(must(c.model.Redact(t.Context(), text, c.opts))))
			}
		}
		if !strings.Contains(wanted[2]+wanted[3], `"label"`) {
			t.Errorf("with %s the model finds nothing to compare", c.keys)
		}
		ask := func(input, want string) {
			clients.Go(func() {
				if _, got := s.call("POST", c.path, "{"+input+c.keys+"}"); !sameJSON(got, want) {
					t.Errorf("%s with %s:\n got %.500s\nwant %.500s", c.path, c.keys, got, want)
				}
			})
		}
		for i, text := range texts {
			ask(`"text":`+toJSON(text), wanted[i])
		}
		ask(`"texts":`+toJSON(texts), `{"results":[`+strings.Join(wanted, ",")+`]}`)
		ask(`"texts":[]`, `{"results":[]}`)
	}
	clients.Wait()

	pinned := must(hier().Tag(t.Context(), note, nerlib.Options{NBest: 2, Pins: []nerlib.Pin{{Text: "aspirin", Tag: "City"}}}))
	if _, got := s.call("POST", "/v1/tag", `{"nbest":2,"pin":["aspirin=City"],"text":"`+note+`"}`); !sameJSON(got, toJSON(pinned)) {
		t.Errorf("with a pin: %s", got)
	}
}

func TestBadRequestsAreRefusedWithTheirCause(t *testing.T) {
	w := must(workspace.Open(t.TempDir()))
	s := start(t, Config{Workspace: w}, hier())
	for _, c := range []struct {
		path, body string
		status     int
		says       string
	}{
		{"/v1/tag", ``, 400, "must be a JSON object"},
		{"/v1/tag", `["a"]`, 400, "must be a JSON object"},
		{"/v1/tag", `{"text":"a"`, 400, "not valid JSON"},
		{"/v1/tag", `{"text":"a"} {"text":"b"}`, 400, "nothing after it"},
		{"/v1/tag", "{\"text\":\"caf\xe9\"}", 400, "not UTF-8"},
		{"/v1/tag", `{}`, 400, `either "text"`},
		{"/v1/tag", `{"text":"a","texts":["b"]}`, 400, `either "text"`},
		{"/v1/tag", `{"texts":[1]}`, 400, `"texts" cannot hold a JSON number`},
		{"/v1/tag", `{"text":"a","file":"notes.txt"}`, 400, `the key "file"`},
		{"/v1/tag", `{"text":"a","redact":true}`, 400, `the key "redact"`},
		{"/v1/tag", `{"text":"a","keep":"Date"}`, 400, "for /v1/redact"},
		{"/v1/tag", `{"text":"a","rules":"../rules.yaml"}`, 400, "cannot find the rules"},
		{"/v1/tag", `{"text":"a","hierarchy":"testdata/h.yaml"}`, 400, "cannot find the hierarchy"},
		{"/v1/tag", `{"text":"a","back_off":2}`, 400, `"back_off" is a probability`},
		{"/v1/tag", `{"text":"a","model":"heir"}`, 404, "hier"},
		{"/v1/tag", `{"texts":["a"],"nbest":2}`, 400, `for one "text"`},
		{"/v1/tag?tagset=T3", `{"text":"a"}`, 400, "not in the address"},
		{"/v1/tag", `{"texts":[` + strings.Repeat(`"",`, mostTexts) + `""]}`, 413, "10000 texts"},
		{"/v1/tag", `{"text":"` + strings.Repeat(" ", mostBodyBytes) + `"}`, 413, "8.0 MiB"},
		{"/v1/redact", `{"text":"a","key":"secret.txt"}`, 400, `the key "key"`},
		{"/v1/redact", `{"text":"a","placeholder":"pseudonym"}`, 400, "when the server starts"},
		{"/v1/models", `{}`, 405, "only GET"},
		{"/v1/tags", `{}`, 404, "/openapi.json"},
	} {
		status, answer := s.call("POST", c.path, c.body)
		if reason := fromJSON[map[string]string](answer)["error"]; status != c.status || !strings.Contains(reason, c.says) {
			t.Errorf("%s %.60s: got %d %s", c.path, c.body, status, answer)
		} else if strings.Contains(reason, w.Dir()) {
			t.Errorf("the client is told a path: %s", reason)
		}
	}
}

func TestAFullServerRefusesAtOnceAndRecovers(t *testing.T) {
	s := start(t, Config{}, hier())
	for range cap(s.lanes.shared) {
		s.lanes.shared <- struct{}{}
	}
	const extra = 3
	statuses := make(chan int)
	for range mostWaiting + extra {
		go func() { status, _ := s.call("POST", "/v1/tag", `{"text":"a"}`); statuses <- status }()
	}
	for i := range mostWaiting + extra {
		if i == extra {
			if status, _ := s.call("GET", "/health", ""); status != 200 {
				t.Errorf("/health gives %d meanwhile", status)
			}
			for range cap(s.lanes.shared) {
				<-s.lanes.shared
			}
		}
		if status := <-statuses; status != map[bool]int{true: 503, false: 200}[i < extra] {
			t.Errorf("answer %d has the status %d", i, status)
		}
	}
	s.load.bytes.Add(mostWaitingBytes)
	if status, answer := s.call("POST", "/v1/tag", `{"text":"a"}`); status != 503 || !strings.Contains(answer, "64 MiB") {
		t.Errorf("with too many bytes waiting: %d %s", status, answer)
	}
}

func TestModelsAreListedWithTheirTagSets(t *testing.T) {
	_, answer := start(t, Config{}, flat(), hier()).call("GET", "/v1/models", "")
	models := fromJSON[modelList](answer).Models
	if got := fmt.Sprint(models[0]); got != "{flat hier true [DATE LOC PER] [{clinic-t3 [DATE LOC PER]}]}" {
		t.Errorf("got %s", got)
	}
	if got := fmt.Sprint(models[1].TagSets); !strings.Contains(got, "{T3 [PER LOC DATE]}") {
		t.Errorf("got %s", got)
	}
}

// keysOf returns the JSON keys of a struct.
func keysOf[T any]() (keys []string) {
	for _, f := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if key, _, _ := strings.Cut(f.Tag.Get("json"), ","); key != "" && key != "-" {
			keys = append(keys, key)
		}
	}
	return keys
}

func TestOpenAPIDescribesWhatIsServed(t *testing.T) {
	s := start(t, Config{}, hier())
	_, answer := s.call("GET", "/openapi.json", "")
	document := fromJSON[struct {
		Paths      map[string]map[string]any
		Components struct {
			Schemas map[string]struct{ Properties map[string]any }
		}
	}](answer)
	for path, methods := range document.Paths {
		for method := range methods {
			if status, _ := s.call(strings.ToUpper(method), path, "{}"); status != 200 && status != 400 {
				t.Errorf("%s %s gives %d", method, path, status)
			}
		}
	}
	for names, keys := range map[string][]string{
		"TagRequest RedactRequest": keysOf[request](), "Tagging": keysOf[nerlib.Tagging](), "Redaction": keysOf[nerlib.Redaction](),
		"Entity": keysOf[nerlib.Entity](), "Model": keysOf[servedModel](),
	} {
		described := map[string]any{}
		for name := range strings.FieldsSeq(names) {
			maps.Copy(described, document.Components.Schemas[name].Properties)
		}
		keys = slices.DeleteFunc(keys, func(key string) bool { // another spelling, and what only corpora and files have
			return slices.Contains([]string{"back-off", "corpus", "removed", "shifted", "renamed"}, key)
		})
		if got := slices.Sorted(maps.Keys(described)); !slices.Equal(got, slices.Sorted(slices.Values(keys))) {
			t.Errorf("%s describes %v, and has %v", names, got, keys)
		}
	}
}
