package serve

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/clinic"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// A recording is a request that Label Studio 1.23 sent to this server. Its tokens are replaced by the word REMOVED.
//
// The project has the labels Person, Where (with predicted_values="Location"), DATE and Drug. In order, the requests connect it, ask
// for three tasks' predictions, annotate the first task, annotate and then correct the second, skip the third, annotate it and delete
// that, start a training, add a fourth task, and ask for its prediction.
type recording struct {
	Method, Path string
	Body         json.RawMessage
}

func recordings() (all []recording) {
	for line := range strings.Lines(string(must(os.ReadFile("testdata/label-studio-1.23.jsonl")))) {
		all = append(all, fromJSON[recording](line))
	}
	return all
}

func (s *Server) replay(t *testing.T, requests ...recording) (last string) {
	t.Helper()
	for _, r := range requests {
		status, answer := s.call(r.Method, r.Path, string(r.Body))
		if status != 200 {
			t.Fatalf("%s %.50s: %d %s", r.Path, r.Body, status, answer)
		}
		last = answer
	}
	return last
}

func entitiesOf(c *data.Corpus) (all []string) {
	for _, d := range c.Documents {
		for _, e := range d.Entities() {
			all = append(all, e.Label+":"+e.Text)
		}
	}
	return all
}

func TestLabelStudioGetsPredictionsInItsOwnLabels(t *testing.T) {
	w, warnings := must(workspace.Open(t.TempDir())), make(chan string, 10)
	s := start(t, Config{Workspace: w, Warn: func(warning string) { warnings <- warning }}, hier())
	version := fromJSON[status](s.replay(t, recordings()[:2]...)).Version
	got := fromJSON[predictions](s.replay(t, recordings()[2])).Results
	want := prediction{Version: version, Score: 1}
	for i, e := range must(hier().Tag(t.Context(), note, nerlib.Options{TagSet: "Person=Name,Where=Location,DATE"})).Entities {
		value := span{e.Start, e.End, string([]rune(note)[e.Start:e.End]), []string{e.Label}}
		want.Regions = append(want.Regions, region{fmt.Sprint("e", i), "ner", "note", "labels", e.Probability, value})
		want.Score = min(want.Score, e.Probability)
	}
	if len(got) != 3 || len(want.Regions) < 2 || toJSON(got[0]) != toJSON(want) {
		t.Errorf("got %s\nwant first %s", toJSON(got), toJSON(want))
	}
	s.replay(t, recordings()[3:]...)
	if len(warnings) != 1 || !strings.Contains(<-warnings, "cannot predict the project's labels Drug;") {
		t.Error("there should be one warning, of Drug")
	}
	if stored, _ := os.ReadDir(w.Dir()); len(stored) > 0 {
		t.Errorf("a server that was not asked to learn has stored %v", stored)
	}
}

func TestAnnotationsAreSavedAndLearnt(t *testing.T) {
	for _, m := range []*nerlib.Model{hier(), flat()} {
		w, notes := must(workspace.Open(t.TempDir())), make(chan string, 20)
		tell := func(message string) { notes <- message }
		s := start(t, Config{Workspace: w, Learn: "studio", Note: tell, Warn: tell}, m)
		all := recordings()
		for i := range all { // flat has no tag Location
			all[i].Body = []byte(strings.ReplaceAll(string(all[i].Body), `\"Location\"`, `\"LOC\"`))
		}
		before := fromJSON[predictions](s.replay(t, all...)).Results[0].Version
		want := []string{"Person:Varn", "Where:Tolvik General", "DATE:3 March 2019", "Drug:aspirin", "Person:Dr. Quill", "Person:Quill",
			"Drug:ibuprofen"}
		if c := must(w.Corpus("studio")); !slices.Equal(entitiesOf(c), want) || len(c.Documents) != 2 {
			t.Fatalf("the corpus has %q in %d documents", entitiesOf(c), len(c.Documents))
		}
		for message := range notes {
			if strings.Contains(message, "Varn") || strings.Contains(message, "could not") {
				t.Fatal(message)
			} else if strings.HasSuffix(message, "studio: 2.") {
				break
			}
		}
		retrained, after := must(w.Model("studio-model")), fromJSON[predictions](s.replay(t, all[2])).Results[0]
		tagger := must(retrained.NewTagger(nerlib.Options{TagSet: "studio"}))
		var got, own []string
		for _, r := range after.Regions {
			got = append(got, fmt.Sprint(r.Value.Labels[0], r.Value.Text, r.Score))
		}
		for _, e := range must(tagger.Tag(t.Context(), note))[0].Entities {
			own = append(own, fmt.Sprint(e.Label, e.Text, e.Probability))
		}
		if after.Version == before || len(own) == 0 || !slices.Equal(got, own) || !slices.Contains(tagger.Labels, "Drug") {
			t.Errorf("%s predicts %q; the retrained model has the labels %v, and finds %q", after.Version, got, tagger.Labels, own)
		}
		if tags := retrained.Hierarchy().Tags(); slices.Contains(tags, "Person") {
			t.Errorf("Person should be the model's own tag for people, and its tags are %v", tags)
		}
		if _, answer := s.call("POST", "/v1/tag", `{"text":"a"}`); fromJSON[nerlib.Tagging](answer).Model != nameOf(m) {
			t.Errorf("/v1/tag should keep its model: %s", answer)
		}
		must(0, filepath.WalkDir(w.Dir(), func(path string, _ fs.DirEntry, err error) error {
			if content, _ := os.ReadFile(path); strings.Contains(string(content), "REMOVED") || strings.Contains(string(content), "Dr. Lund") {
				t.Errorf("%s holds a token, or a text that was not annotated", path)
			}
			return err
		}))
	}
}

func TestLearningOverwritesNothingOfTheUsers(t *testing.T) {
	w := must(workspace.Open(t.TempDir()))
	must(0, w.PutCorpus(must(clinic.Corpus("clinic-t3"))))
	must(0, w.PutModel("mine-model", flat()))
	for name, want := range map[string]string{"clinic-t3": "need one of their own", "mine": "would replace the model", "../x": "name"} {
		if _, err := Listen(t.Context(), Config{Workspace: w, Learn: name}, flat()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAProjectMayRenameAndAddLabels(t *testing.T) {
	c := &data.Corpus{Name: "c"}
	add := func(id, label string, labelOf map[string]string) {
		d := must(data.ByClusters.Annotate("Varn left", []data.Mark{{Start: 0, End: 4, Label: label}}))
		d.ID = id
		answer{d, labelOf}.addTo(c)
	}
	add("1", "Person", map[string]string{"Name": "Person"})
	add("2", "PER", map[string]string{"Name": "PER", "Date": "When"})
	add("3", "When", map[string]string{"Date": "When"})
	var unannotated []int
	for _, s := range c.Sentences() {
		unannotated = append(unannotated, len(s.Partial))
	}
	if got := fmt.Sprint(entitiesOf(c), unannotated); got != "[Person:Varn Person:Varn When:Varn] [1 0 1]" {
		t.Errorf("got %s", got)
	}
	if tagSet := must(c.TagSet(clinic.Hierarchy())); tagSet.Tag("Person") != "Name" || tagSet.Tag("When") != "Date" {
		t.Errorf("the corpus's scheme is %+v", c.Scheme)
	}
}

func TestLabelsAreMatchedThroughTheHierarchy(t *testing.T) {
	conll := must(hierarchy.New().Tag("PER").Tag("LOC").Tag("GPE").Tag("ORG").Build())
	for _, c := range []struct {
		h            *hierarchy.Hierarchy
		labels, want string
	}{
		{clinic.Hierarchy(), "PER LOC ORG", "map[Location:LOC Name:PER ORG:ORG]"},
		{clinic.Hierarchy(), "FIRST_NAME city Location", "map[City:city First Name:FIRST_NAME Location:Location]"},
		{clinic.Hierarchy(), "Person Who=Hospital,Street", "map[Hospital:Who Name:Person Street:Who]"},
		{clinic.Hierarchy(), "PER Name", "map[Name:Name PER:PER]"},
		{conll, "Person Place Organisation", "map[GPE:Place LOC:Place ORG:Organisation PER:Person]"},
		{must(hierarchy.Ready("paper")), "PERSON NORP LOC GPE", "map[Geopolitical:GPE Name:PERSON Nationality:NORP Natural Place:LOC]"},
	} {
		var labels []label
		for text := range strings.FieldsSeq(c.labels) {
			name, given, _ := strings.Cut(text, "=")
			labels = append(labels, label{name: name, given: commaList(given)})
		}
		if got := fmt.Sprint(matchLabels(c.h, labels)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.labels, got, c.want)
		}
	}
}

func TestConfigurationsAndTasksAsPeopleWriteThem(t *testing.T) {
	const labels = `<labels name="l" toname="t"><label value="Person" alias="P"/></labels>`
	for config, want := range map[string]string{
		`<View><View>` + labels + `</View><text name="t" value="$a.b"/></View>`:     "P nested",
		`<View>` + labels + `<Text name="t" value="$c.d"/></View>`:                  "P dotted",
		`<View>` + labels + `<Text name="t" value="$text"/></View>`:                 "P uploaded",
		`<View>` + labels + `<Text name="t" value="$text" valueType="url"/></View>`: "fetches nothing",
		`<View>` + labels + `<HyperText name="t" value="$text"/></View>`:            "needs a <Text>",
		`<View><Labels`: "not XML",
	} {
		fields, err := parseConfig(config)
		got := fmt.Sprint(err)
		if err == nil {
			text, _ := fields[0].textOf(task{[]byte(`{"a":{"b":"nested"},"c.d":"dotted","$undefined$":"uploaded"}`)})
			got = fields[0].labels[0].name + " " + text
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gives %s", config, got)
		}
	}
}

func TestARegionMustFitItsText(t *testing.T) {
	for value, want := range map[string]string{
		`"start":2,"end":5,"text":"Ann"`:         "[{5 8 P}]",
		`"start":3,"end":6,"text":"Ann"`:         "[{5 8 P}]", // UTF-16
		`"start":2,"end":9,"text":"Ann\\nLee"`:   "[{5 12 P}]",
		`"start":2,"end":5`:                      "[{5 8 P}]",
		`"start":0,"end":3,"text":"Lee"`:         "does not fit",
		`"start":2,"end":99`:                     "does not fit",
		`"start":"/p[1]","end":"/p[1]","text":1`: "no start and end",
	} {
		a := fromJSON[studioAnnotation](`{"result":[{"to_name":"t","type":"labels","value":{"labels":["P"],` + value + `}}]}`)
		if got := fmt.Sprint(a.marks(field{name: "t"}, "🙂 Ann\nLee")); !strings.Contains(got, want) {
			t.Errorf("%s gives %s", value, got)
		}
	}
}
