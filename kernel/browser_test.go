//go:build unix

package kernel

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"github.com/tagloom/tagloom/internal/browsertest"
)

// startLab runs "tagloom notebook" until the test ends, and returns the address that it prints.
func startLab(t *testing.T, args ...string) *url.URL {
	t.Helper()
	cmd := tagloom(append([]string{"notebook", "--no-browser", "--json"}, args...)...)
	var log bytes.Buffer
	cmd.Stderr = &log
	stdout, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		t.Fatal("could not start", cmd)
	}
	var l lab
	if err := json.NewDecoder(stdout).Decode(&l); err != nil {
		t.Fatalf("%v, %v:\n%s", err, cmd.Wait(), &log)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGINT)
		if err := cmd.Wait(); err != nil {
			t.Errorf("after Ctrl-C: %v\n%s", err, &log)
		}
		if response, err := http.Get(l.URL); err == nil {
			response.Body.Close()
			t.Error("JupyterLab outlived tagloom")
		}
	})
	address, err := url.Parse(l.URL)
	if err != nil {
		t.Fatal(err)
	}
	return address
}

func TestJupyterLab(t *testing.T) {
	needKernel(t)
	browser := browsertest.Start(t)
	dir := t.TempDir()
	workspace, edited := filepath.Join(dir, "work"), filepath.Join(dir, "1-first-tagger.ipynb")
	write(t, edited, []byte("my edits"))
	file := writeNotebook(t, dir,
		importNB+`import "`+module+`/nerlib"`+"\n%%\n"+
			"nb.Train(`live`, nerlib.Config{Epochs: 1000, Patience: nerlib.Off, Threads: 1}, nb.Corpus(`clinic-t3`))",
		"%%tagloom\nmarginals live Seen by Dr. Varn.",
		"%%\nnb.Hiera",
		"%%tagloom\ntrain again clinic-t3 --epochs 100000 --patience 0 --hidden 8 --threads 1")
	address := startLab(t, dir, "--workspace", workspace)

	if lessons, _ := filepath.Glob(filepath.Join(dir, "[1-9]*-*.ipynb")); len(lessons) != len(lessonClaims) ||
		string(read(t, edited)) != "my edits" {
		t.Errorf("it left %q, and the edited one holds %.40q", lessons, read(t, edited))
	}
	response, err := http.Get("http://" + address.Host + "/api/contents")
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	if address.Hostname() != "127.0.0.1" || response.StatusCode != http.StatusForbidden {
		t.Errorf("without its token, %s answers %s", address.Host, response.Status)
	}

	address.Path = "/lab/tree/" + filepath.Base(file)
	page := browser.MustPage().Timeout(5*time.Minute).MustSetViewport(1200, 1600, 1, false).MustNavigate(address.String())
	value := func(expression string) string {
		result, err := page.Eval(`() => { const cell = n => document.querySelectorAll(".jp-CodeCell")[n]; return String(` + expression + `) }`)
		if err != nil { // the page is not ready
			return ""
		}
		return result.Value.Str()
	}
	await := func(what string, happened func() bool) {
		t.Helper()
		for deadline := time.Now().Add(2 * time.Minute); !happened(); time.Sleep(200 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("still waiting for %s; the page says:\n%s", what, value("document.body.innerText"))
			}
		}
	}
	shows := func(expression, text string) func() bool {
		return func() bool { return strings.Contains(value(expression), text) }
	}
	click := func(e *rod.Element) { // Element.Click would wait for ever on a button with a shadow DOM
		at := e.MustShape().OnePointInside()
		page.Mouse.MustMoveTo(at.X, at.Y).MustClick(proto.InputMouseButtonLeft)
	}
	enter := func(n int) {
		click(page.MustElements(".jp-CodeCell .cm-content")[n])
		page.KeyActions().Press(input.ControlLeft).Type(input.End).MustDo()
	}
	// press goes on pressing keys in a cell, with pauses, until they have had an effect.
	press := func(n int, keys func(), what string, happened func() bool) {
		t.Helper()
		var pressed time.Time
		await(what, func() bool {
			if time.Since(pressed) > 10*time.Second && !happened() {
				enter(n)
				keys()
				pressed = time.Now()
			}
			return happened()
		})
	}
	run := func(n int) { // JupyterLab ignores this until it has a session
		t.Helper()
		press(n, func() { page.KeyActions().Press(input.ControlLeft).Type(input.Enter).MustDo() },
			"the cell to start", shows(fmt.Sprintf(`/\[[*\d]/.test(cell(%d).querySelector(".jp-InputPrompt").innerText)`, n), "true"))
	}

	await("the kernel", shows("document.body.innerText", displayName+" | Idle"))
	await("the cells", shows(`cell(2).innerText + !document.querySelector("#jupyterlab-splash")`, "nb.Hieratrue"))
	run(0)
	curves := map[string]bool{}
	await("the curve to move", func() bool {
		figure := value(`cell(0).querySelector("img").naturalWidth > 0 && cell(0).querySelector("img").src`)
		if strings.HasPrefix(figure, "data:image/svg") {
			curves[figure] = true
		}
		return len(curves) >= 3
	})

	stop := func() { click(page.MustElement(`.jp-NotebookPanel [data-command="notebook:interrupt-kernel"]`)) }
	stop()
	await("training to stop", shows("cell(0).innerText", "It is unfinished"))
	await("the cell to end", shows(`cell(0).querySelector(".jp-InputPrompt").innerText`, "[1]"))
	run(1)
	await("the next cell to use the model", shows("cell(1).innerText", "live was trained on synthetic notes"))
	click(page.MustElement(`[data-at="3 1"]`))
	page.Keyboard.MustType(input.ArrowUp, input.ArrowRight, input.Enter) // JupyterLab would take these keys for itself
	await("two tags to be pinned", shows(`cell(1).querySelectorAll(".pinned").length`, "2"))

	inTerminal := tagloom("tag", "live", "Seen by Dr. Varn.")
	inTerminal.Dir, inTerminal.Env = dir, append(inTerminal.Env, workspaceVariable+"=")
	if _, stderr, err := outcome(inTerminal); err != nil {
		t.Errorf("a terminal in the lessons' folder: %s", stderr)
	}

	// GoNB gives gopls some seconds to start, and until then completes nothing.
	press(2, func() { page.Keyboard.MustType(input.Tab) }, "a name to be completed",
		shows(`cell(2).innerText + document.querySelector(".jp-Completer:not(.lm-mod-hidden)")?.innerText`, "Hierarchy"))
	page.Keyboard.MustType(input.Escape)

	// A page that is reloaded while a cell runs ends with that cell's result, and not with the bar that it saved.
	run(3)
	await("the page to be saved with a bar", func() bool {
		page.KeyActions().Press(input.ControlLeft).Type(input.KeyS).MustDo()
		saved, _ := os.ReadFile(file)
		return bytes.Contains(saved, []byte("Dev F1 of again"))
	})
	go page.EachEvent(func(*proto.PageJavascriptDialogOpening) {
		_ = proto.PageHandleJavaScriptDialog{Accept: true}.Call(page)
	})()
	page.MustReload()
	await("the reloaded bar", shows(`cell(3).innerText + !document.querySelector("#jupyterlab-splash")`, "will appear here"))
	await("the result", func() bool {
		stop()
		return shows("cell(3).innerText", "It is unfinished")()
	})
}
