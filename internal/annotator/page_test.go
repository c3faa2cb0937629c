package annotator_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/browsertest"
	"github.com/tagloom/tagloom/internal/command"
	"github.com/tagloom/tagloom/nerlib/annotate"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

const hostile = `<img/src=x/onerror="document.title='run'">`

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newWorkspace has the hierarchy h, and a corpus "pool" of sentences that differ only in their last word.
func newWorkspace(t *testing.T, sentences int, label func(n int) []data.Span) *workspace.Workspace {
	w, err := workspace.Open(t.TempDir())
	check(t, err)
	var all []data.Words
	for n := range sentences {
		text := fmt.Sprint("Ilsa Varn left San Remo General with ", hostile, " n", n)
		all = append(all, data.Words{Words: strings.Fields(text), Spans: label(n)})
	}
	h, err := hierarchy.New().Tag("Name", "First", "Last").Tag("Place", "City", "Hospital").Build()
	check(t, err)
	check(t, w.PutHierarchy("h", h))
	check(t, w.PutCorpus(&data.Corpus{Name: "pool", Documents: []data.Document{data.FromWords(all...)}}))
	return w
}

func unlabelled(int) []data.Span { return nil }

// serve runs a command with --web, and returns the address that it prints and a function that stops it.
func serve(t *testing.T, w *workspace.Workspace, line string) (address string, stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	printed := make(chan []byte, 2)
	var running sync.WaitGroup
	running.Go(func() {
		defer close(printed)
		_, err := command.New().Run(ctx, command.Session{Workspace: w, Show: func(r *command.Result) error {
			text, err := json.Marshal(r.Value)
			printed <- text
			return err
		}}, line+" --web")
		if err != nil {
			t.Error(err)
		}
	})
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	var value struct{ URL string }
	check(t, json.Unmarshal(<-printed, &value))
	return value.URL, stop
}

func stored(t *testing.T, w *workspace.Workspace, name string, n int) string {
	t.Helper()
	c, err := w.Corpus(name)
	check(t, err)
	for i, s := range c.Sentences() {
		if i == n {
			return fmt.Sprint(annotate.Labels(s))
		}
	}
	return "none"
}

func TestOnlyThePageItselfMayAsk(t *testing.T) {
	address, _ := serve(t, newWorkspace(t, 1, unlabelled), "annotate mine pool")
	site, token, _ := strings.Cut(address, "/?token=")
	if !strings.HasPrefix(site, "http://127.0.0.1:") || len(token) < 20 {
		t.Fatalf("the address is %s", address)
	}
	for _, c := range []struct {
		method, path, header, value string
		served                      bool
	}{
		{"GET", "/?token=" + token, "Accept", "*/*", true},
		{"GET", "/", "Accept", "*/*", false},
		{"POST", "/message", "Authorization", "Bearer " + token, true},
		{"POST", "/message", "Authorization", "Bearer wrong", false},
		{"POST", "/message?token=" + token, "Origin", "http://example.org", false},
		{"POST", "/message?token=" + token, "Host", "example.org", false},
	} {
		request, err := http.NewRequest(c.method, site+c.path, strings.NewReader(`{"id": "1", "request": {"do": "show"}}`))
		check(t, err)
		request.Header.Set(c.header, c.value)
		request.Host = request.Header.Get("Host")
		response, err := http.DefaultClient.Do(request)
		check(t, err)
		response.Body.Close()
		if (response.StatusCode == http.StatusOK) != c.served {
			t.Errorf("%+v gives %s", c, response.Status)
		}
	}
}

// A page is the annotation page in a browser.
type page struct{ browsertest.Tab }

func word(t int) string { return fmt.Sprintf(`$('.sentence [data-word="%d"]')`, t) }

// shows waits for the sentence's spans, each as its words and its label.
func (p page) shows(spans string) {
	p.T.Helper()
	p.Await(fmt.Sprintf(`$$(".sentence .span").map((s) => [...s.querySelectorAll(".word")].map((w) => w.textContent).join(" ") + "=" +
		(s.querySelector(":scope > b")?.firstChild.data ?? "")).join(", ") === %q && $(".sentence .word")`, spans))
}

func (p page) says(text string) {
	p.T.Helper()
	p.Await(fmt.Sprintf(`document.body.innerText.includes(%q)`, text))
}

func (p page) shifted(keys ...input.Key) {
	p.KeyActions().Press(input.ShiftLeft).Type(keys...).MustDo()
}

func TestThePage(t *testing.T) {
	browser := browsertest.Start(t)
	open := func(t *testing.T, address string) page {
		p := page{browsertest.Open(t, browser, address, 420, 760)}
		p.Await(`$(".counts").textContent`)
		return p
	}
	const line = "annotate mine pool --tags First,Last,City,Hospital --hierarchy h" // whose keys are 1 to 4, and then Name and Place

	t.Run("corrections", func(t *testing.T) {
		w := newWorkspace(t, 3, unlabelled)
		address, _ := serve(t, w, line)
		p := open(t, address)
		p.Drag(word(5), word(3))
		p.Keyboard.MustType(input.Digit3)
		p.shows("San Remo General=City")
		p.Click(word(4))
		p.Click(`$('[data-label="Hospital"]')`)
		p.shows("San Remo General=Hospital")
		p.Drag(word(3), word(4))
		p.shifted(input.Digit3)
		p.shows("San Remo General=Hospital, San Remo=City")
		p.Keyboard.MustType(input.ArrowDown, input.Digit5)
		p.shows("Ilsa Varn=any Name, San Remo General=Hospital, San Remo=City")
		p.Keyboard.MustType(input.End, input.ArrowLeft)
		p.shifted(input.ArrowLeft)
		p.Keyboard.MustType(input.Slash)
		p.MustInsertText("+" + hostile).Keyboard.MustType(input.Enter)
		p.says("with " + hostile + hostile)
		p.Photograph("web-narrow")
		if got := p.Value(`[document.title, $$("img").length, document.documentElement.scrollWidth]`); got != "Annotate mine,0,420" {
			t.Errorf("the title, the number of images and the width are %s", got)
		}
		p.Keyboard.MustType(input.KeyU)
		p.shows("Ilsa Varn=any Name, San Remo General=Hospital, San Remo=City")

		p.MustReload()
		p.shows("Ilsa Varn=any Name, San Remo General=Hospital, San Remo=City")
		p.Keyboard.MustType(input.Enter)
		p.says("1 saved in mine")
		if got := stored(t, w, "mine", 0); got != "[{0 2 ?Name} {3 6 Hospital} {3 5 City}]" {
			t.Errorf("it stored %s", got)
		}

		p.Keyboard.MustType(input.Backspace)
		p.says("correcting saved sentence 0")
		p.Click(`$$(".remove")[1]`)
		p.shows("Ilsa Varn=any Name, San Remo General=Hospital")
		p.MustReload()
		p.shows("Ilsa Varn=any Name, San Remo General=Hospital")
		p.says("correcting saved sentence 0")
		p.Drag(word(0), word(0))
		p.Keyboard.MustType(input.Digit1, input.Enter) // with no wait between them
		p.shows("")
		p.Click(`$("summary")`)
		p.Click(`$('[data-number="0"]')`)
		p.shows("Ilsa=First, San Remo General=Hospital")
		p.Drag(word(2), word(3))
		p.shifted(input.Digit2)
		p.shows("Ilsa=First, left San=Last, San=, Remo General=Hospital")
		p.Keyboard.MustType(input.KeyS)
		p.shows("")
		if got := stored(t, w, "mine", 0) + stored(t, w, "mine", 1); got != "[{0 1 First} {3 6 Hospital}]none" {
			t.Errorf("after a correction that was accepted, and one that was cancelled, it has %s", got)
		}
	})

	t.Run("corrections that are left for an earlier sentence", func(t *testing.T) {
		address, _ := serve(t, newWorkspace(t, 3, unlabelled), line)
		p := open(t, address)
		for _, saved := range []string{"1 saved", "2 saved"} {
			p.Click(`$(".accept")`)
			p.says(saved)
		}
		p.Keyboard.MustType(input.Backspace)
		p.says("correcting saved sentence 1")
		p.Click(word(0))
		p.Keyboard.MustType(input.Digit1)
		p.shows("Ilsa=First")
		p.Click(`$(".back")`)
		p.says("correcting saved sentence 0")
		p.Keyboard.MustType(input.Enter)
		p.says("correcting saved sentence 1")
		p.shows("Ilsa=First")
	})

	t.Run("a second tab, and a server that stops", func(t *testing.T) {
		w := newWorkspace(t, 3, unlabelled)
		address, stop := serve(t, w, line)
		second := open(t, address)
		first := open(t, address)
		first.Click(word(0))
		first.Keyboard.MustType(input.Digit1, input.Enter)
		first.says("1 saved")
		second.MustActivate().Keyboard.MustType(input.Enter)
		second.says("changed in another window")
		second.shows("Ilsa=First")
		stop()
		second.Keyboard.MustType(input.Enter)
		second.says("tagloom does not answer")
		address, _ = serve(t, w, line)
		open(t, address).says("1 saved")
		if got := stored(t, w, "mine", 0); got != "[{0 1 First}]" {
			t.Errorf("it stored %s", got)
		}
	})

	t.Run("review", func(t *testing.T) {
		w := newWorkspace(t, 30, func(n int) []data.Span {
			return []data.Span{{Start: 0, End: 1, Label: "First"}, {Start: 3, End: 5, Label: map[bool]string{false: "City", true: "First"}[n == 17]}}
		})
		address, _ := serve(t, w, "annotate pool --hidden 8 --lr 0.05 --threads 1")
		p := open(t, address)
		p.says("tags “San Remo” as City")
		p.Photograph("web-review")
		p.Keyboard.MustType(input.KeyA, input.Enter)
		p.says("29 left to check in pool · 1 corrected")
		if got := stored(t, w, "pool", 17); got != "[{0 1 First} {3 5 City}]" {
			t.Errorf("it stored %s", got)
		}
	})
}
