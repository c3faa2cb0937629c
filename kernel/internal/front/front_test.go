package front

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tagloom/tagloom/nerlib/workspace"
)

func emptyWorkspace(t *testing.T) *workspace.Workspace {
	t.Helper()
	w, err := workspace.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// newFront returns a kernel without GoNB, and a transcript that gets a line for each message to Jupyter.
func newFront(t *testing.T) (*front, *[]string) {
	var transcript []string
	jupyter := socketTo(t, func(m message) {
		line := m.Type
		switch m.Type {
		case "status":
			line = contentOf(m, status{}).State
		case "stream":
			line += " " + contentOf(m, stream{}).Text
		case "error":
			line += " " + contentOf(m, failure{}).Name
		case "execute_reply":
			reply := contentOf(m, executeReply{})
			line = fmt.Sprint("reply ", reply.Status, " ", reply.Count)
		}
		transcript = append(transcript, line)
	})
	return &front{workspace: emptyWorkspace(t), shell: jupyter, iopub: jupyter, queue: make(chan message, 2)}, &transcript
}

// cell leaves out every field but the code, so that the kernel's defaults hold.
func cell(code string) message {
	return newMessage("execute_request", "client", map[string]string{"code": code})
}

func TestCellsAreNumberedUnlessSilent(t *testing.T) {
	f, transcript := newFront(t)
	f.handle(t.Context(), cell(magic))
	f.handle(t.Context(), newMessage("execute_request", "client", executeRequest{Code: magic, Silent: true, StoreHistory: true}))
	f.handle(t.Context(), cell(magic))
	equal(t, "transcript", *transcript, []string{
		"busy", "execute_input", "reply ok 1", "idle",
		"busy", "reply ok 1", "idle",
		"busy", "execute_input", "reply ok 2", "idle",
	})
}

func TestAFailedCellAbortsOnlyTheCellsBehindIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, transcript := newFront(t)
		f.queue <- cell(magic)
		f.queue <- newMessage("history_request", "client", struct{}{})
		f.handle(t.Context(), cell(magic+"\nnonsense"))
		equal(t, "transcript", *transcript, []string{
			"busy", "execute_input", "error Error", "reply error 1", "idle",
			"busy", "reply aborted 1", "idle",
			"busy", "history_reply", "idle",
		})
	})
}

func TestAGoCellIsPassedOnAndItsFailureReportedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, transcript := newFront(t)
		var received []string
		f.gonb = &gonb{folder: t.TempDir(), session: "front"}
		f.gonb.shell = socketTo(t, func(m message) {
			code := contentOf(m, executeRequest{}).Code
			received = append(received, code)
			fault := failure{Name: "GoError"}
			go func() {
				for _, a := range []message{
					answer(m, "status", status{"busy"}),
					answer(m, "stream", stream{"stdout", "hello"}),
					answer(m, "stream", stream{"stderr", "exit status 1\n"}),
					answer(m, "error", fault),
					answer(m, "execute_reply", executeReply{Status: "error", failure: fault}),
					answer(m, "status", status{"idle"}),
				} {
					f.gonb.deliver(a, f.pass)
				}
			}()
		})
		f.count = 1 // A prompt cell has run, which GoNB has not seen.
		f.handle(t.Context(), cell("func main() {}"))
		equal(t, "GoNB's cells, with an empty one to catch up its count", received, []string{"", "func main() {}"})
		equal(t, "transcript", *transcript, []string{"busy", "execute_input", "stream hello", "error GoError", "reply error 2", "idle"})
	})
}

func TestTheMagicMustBeTheFirstWord(t *testing.T) {
	for code, want := range map[string]bool{
		"%%tagloom": true, "\n  %%tagloom\nhelp": true, "%%tagloom help": true, "%%taglooms": false, "// %%tagloom": false, "": false,
		"# why\n\n// and how\n%%tagloom\nhelp": true,
	} {
		_, got := promptLines(code)
		equal(t, code, got, want)
	}
}

func TestTheCursorCountsCodePoints(t *testing.T) {
	const code = "%%tagloom tag\ntag Zoë ran\nhelp"
	for position, want := range map[int][2]string{12: {" ta", "g"}, 21: {"tag Zoë", " ran"}, 99: {"help", ""}, -1: {"", "%%tagloom tag"}} {
		before, after := cursor{code, position}.line()
		equal(t, fmt.Sprint("position ", position), [2]string{before, after}, want)
	}
}

func TestCompletionAndHelp(t *testing.T) {
	w := emptyWorkspace(t)
	equal(t, "the magic", complete(w, cursor{"%%ta", 4}).Matches, []string{magic})
	reply := complete(w, cursor{"%%tagloom\n# Zoë\ntrai", 20})
	equal(t, "a command", reply.Matches, []string{"train"})
	equal(t, "the code points that it replaces", [2]int{reply.Start, reply.End}, [2]int{16, 20})

	general, own := inspect(t.Context(), w, cursor{magic, 9}), inspect(t.Context(), w, cursor{magic + "\ntrain news", 12})
	if !general.Found || own.Data.Text == general.Data.Text || !strings.Contains(own.Data.Text, "--epochs") {
		t.Errorf("got this as the help of train:\n%s", own.Data.Text)
	}
}

func TestRecordsKeepTheLatestDrawingOfRecentCells(t *testing.T) {
	var r records
	draw := func(request message, id, text string) {
		content := displayData{Data: bundle{Text: text}}
		content.Transient.ID = id
		r.add(answer(request, "display_data", content))
	}
	request := cell("")
	r.start(request.ID, 7)
	draw(request, "bar", "10%")
	r.add(answer(request, "stream", stream{"stdout", "hello"}))
	r.add(answer(cell(""), "stream", stream{"stdout", "from another cell"}))
	draw(request, "bar", "90%")
	equal(t, "recalled", string(marshal(r.recall("bar"))), `{"status":"ok","execution_count":7,"user_expressions":{},"outputs":[`+
		`{"output_type":"display_data","data":{"text/plain":"90%"},"metadata":{}},{"output_type":"stream","name":"stdout","text":"hello"}]}`)

	for range 20 {
		r.start("plain", 0)
	}
	for i := range 17 {
		equal(t, fmt.Sprint("kept after ", i, " cells with a bar"), r.has("bar"), true)
		request = cell("")
		r.start(request.ID, 0)
		draw(request, fmt.Sprint(i), "done")
	}
	equal(t, "kept after 17", r.has("bar"), false)
}

func TestASilentCellPublishesOnlyItsStatus(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, transcript := newFront(t)
		f.handle(t.Context(), newMessage("execute_request", "client", executeRequest{Code: magic + "\nversion\nlist --json\nno", Silent: true}))
		equal(t, "transcript", *transcript, []string{"busy", "reply error 0", "idle"})
	})
}

func TestRepliesHaveTheFieldsOfTheSpecification(t *testing.T) {
	f, _ := newFront(t)
	var reply string
	f.shell = socketTo(t, func(m message) { reply = string(m.parts[contentPart]) })
	f.handle(t.Context(), newMessage("execute_request", "client", executeRequest{Code: magic, Expressions: map[string]string{"x": "1"}}))
	if want := `"user_expressions":{"x":{"status":"error","ename":"Error","evalue":"this kernel`; !strings.Contains(reply, want) {
		t.Errorf("an expression gets %s", reply)
	}
	f.abort(t.Context(), cell(magic))
	equal(t, "aborted", reply, `{"status":"aborted","execution_count":0}`)
	f.abort(t.Context(), inCell("a", magic))
	equal(t, "aborted in a notebook", reply, `{"status":"aborted","execution_count":null}`)
}

func TestMisplacedPrompts(t *testing.T) {
	for code, want := range map[string]string{
		"train m clinic-t1":              `"train" is one of tagloom's commands`,
		"# first\nlist":                  `"list" is one`,
		"tagloom tag m Dr. Varn":         `"tag" is one`,
		"import bert dslim/bert-base":    `"import" is one`,
		"%%taglom\nlist":                 `there is no magic "%%taglom"; did you mean %%tagloom?`,
		"%tagloom list":                  `there is no magic "%tagloom"`,
		"%% Tagloom\nlist":               `there is no magic "%% Tagloom"`,
		"var x = 1\n%%tagloom\nlist":     "%%tagloom must come first",
		`import "fmt"`:                   "",
		`import nb "example.org/nb"`:     "",
		"import (\n)":                    "",
		"list := 3":                      "",
		"%%\nlist()":                     "",
		"%%\ntagloom()":                  "",
		"%%writefile a\n%%tagloom\nlist": "",
		"%help":                          "",
	} {
		if got := misplacedPrompt(code); !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("%q gives %q, and should give %q", code, got, want)
		}
	}
}

func TestACompilersMessageTakesOneLine(t *testing.T) {
	f := &front{exported: func(pkg string) []string { return map[string][]string{"nb": {"Model", "Show"}}[pkg] }}
	for message, want := range map[string]string{
		"undefined: nb.Modle":    `; did you mean "nb.Model"?`,
		"undefined: nb":          `; did you mean "nb.Model"?`,
		"undefined: fmt.Prnt":    "",
		"undefined: m":           "; if an earlier cell declares or imports that, run it first, since a kernel that restarts forgets them",
		"declared and not used:": "",
	} {
		long := failure{"ERROR", "# cell\n./main.go:9:2: " + message, []string{"# cell", "Cell[2]: Line 3\nfunc main() {\n}\n\n" + message, ""}}
		equal(t, message, f.shortened(long, "nb.Show(nb.Modle(`m`))").Traceback, []string{"Cell[2]: Line 3: " + message + want})
	}
}

func TestACompletionsTypeIsOneWord(t *testing.T) {
	for _, code := range []string{magic + "\n", magic + "\ntrain m c --", magic + "\ntrain m c --model "} {
		hints := complete(emptyWorkspace(t), cursor{code, len(code)}).Metadata.Hints
		if len(hints) == 0 || slices.ContainsFunc(hints, func(h hint) bool { return h.Type == "" || strings.Contains(h.Type, " ") }) {
			t.Errorf("%q gives %q", code, hints)
		}
	}
}
