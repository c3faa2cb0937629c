package front

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"
)

// inCell returns a request as JupyterLab sends it for one of its cells.
func inCell(id, code string) message {
	m := newMessage("execute_request", "client", executeRequest{Code: code, AllowStdin: true})
	m.parts[metadataPart] = marshal(map[string]string{"cellId": id})
	return m
}

// listening returns a kernel without GoNB, and a function that returns the next message of some type that it publishes.
func listening(t *testing.T) (*front, func(kind string) message) {
	published := make(chan message, 1000)
	f, _ := newFront(t)
	f.shell = socketTo(t, func(message) {})
	f.iopub = socketTo(t, func(m message) { published <- m })
	t.Cleanup(func() { f.closeResidents(cell(""), func(resident, int) bool { return true }) })
	f.handle(t.Context(), cell(magic+"\nload clinic-t3"))
	for len(published) > 0 {
		<-published
	}
	return f, func(kind string) message {
		t.Helper()
		for {
			select {
			case m := <-published:
				if m.Type == kind {
					return m
				}
			case <-time.After(time.Minute):
				t.Fatal("no " + kind + " was published")
			}
		}
	}
}

func TestAWidgetOutlivesItsCellUntilThatRunsAgain(t *testing.T) {
	f, next := listening(t)
	const code = magic + "\nannotate mine clinic-t3 --tags PER"
	f.handle(t.Context(), inCell("a", code))
	id := contentOf(next("comm_open"), commMessage{}).ID
	equal(t, "the model that is shown", contentOf(next("display_data"), displayData{}).Data.Widget.Model, id)
	f.handle(t.Context(), inCell("b", magic+"\nlist"))
	equal(t, "open comms", f.comms.info(widgetTarget).Comms, map[string]commTarget{id: {widgetTarget}})
	equal(t, "those of another target", len(f.comms.info("other").Comms), 0)

	send := func(kind string, c commMessage) { f.onComm(t.Context(), newMessage(kind, "client", c)) }
	send("comm_msg", commMessage{ID: id, Data: commData{Method: "custom", Content: json.RawMessage(`{"id":"1","request":{"do":"show"}}`)}})
	if got := string(contentOf(next("comm_msg"), commMessage{}).Data.Content); !strings.HasPrefix(got, `{"id":"1","reply":{"counts":`) {
		t.Errorf("the widget answers %s", got)
	}
	send("comm_open", commMessage{ID: "reloaded", Target: controlTarget})
	send("comm_msg", commMessage{ID: "reloaded", Data: commData{Method: "request_states"}})
	if state := contentOf(next("comm_msg"), commMessage{}).Data.States[id].State; !strings.HasSuffix(state.Script, "default widget;\n") {
		t.Errorf("a reloaded page gets %.200v", state)
	}
	send("comm_open", commMessage{ID: "strange", Target: "unknown"})
	equal(t, "the comm that is refused", contentOf(next("comm_close"), commMessage{}).ID, "strange")

	f.handle(t.Context(), inCell("a", code))
	equal(t, "the comm that is closed when the cell runs again", contentOf(next("comm_close"), commMessage{}).ID, id)
	equal(t, "widgets", len(f.comms.widgets()), 1)
}

func TestANotebookThatIsOnlyRunGetsNoWidgets(t *testing.T) {
	f, next := listening(t)
	f.handle(t.Context(), cell(magic+"\nannotate mine clinic-t3 --tags PER\nhierarchy show clinic"))
	shown := contentOf(next("display_data"), displayData{}).Data
	if shown.Widget != nil || !strings.Contains(shown.Text, "The first sentence to check") || len(f.comms.widgets()) > 0 {
		t.Errorf("it shows %+v, and has %d widgets", shown, len(f.comms.widgets()))
	}
}

func TestAWebPageBlocksNoCell(t *testing.T) {
	f, next := listening(t)
	f.handle(t.Context(), inCell("a", magic+"\nannotate mine clinic-t3 --web"))
	address := regexp.MustCompile(`http://127\.0\.0\.1:\S+`).FindString(contentOf(next("display_data"), displayData{}).Data.Text)
	serves := func() bool {
		response, err := http.Get(address)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	}
	equal(t, "it serves after the cell has ended", serves(), true)
	f.handle(t.Context(), inCell("a", magic))
	equal(t, "it serves after the cell has run again", serves(), false)
}
