//go:build unix

package kernel

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"github.com/tagloom/tagloom/internal/browsertest"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// A labTab is a notebook in JupyterLab.
type labTab struct{ browsertest.Tab }

func cellAt(n int) string { return fmt.Sprintf(`$$(".jp-CodeCell")[%d]`, n) }

func (tab labTab) awaitKernel() {
	tab.T.Helper()
	tab.Await(`document.body.innerText.includes("` + displayName + ` | Idle") && !$("#jupyterlab-splash") && $(".jp-CodeCell .cm-content")`)
}

// run runs a cell, and waits until it has ended with the given count.
func (tab labTab) run(n, count int) {
	tab.T.Helper()
	tab.Click(cellAt(n) + `.querySelector(".cm-line")`)
	tab.control(input.Enter)
	tab.Await(fmt.Sprintf(`%s.querySelector(".jp-InputPrompt").innerText.includes("[%d]")`, cellAt(n), count))
}

func (tab labTab) control(key input.Key) {
	tab.KeyActions().Press(input.ControlLeft).Type(key).MustDo()
}

// save presses Ctrl+S until the notebook's file has some text. JupyterLab ignores the key while it is saving.
func (tab labTab) save(file, text string) {
	tab.T.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(200 * time.Millisecond) {
		tab.control(input.KeyS)
		if saved, _ := os.ReadFile(file); bytes.Contains(saved, []byte(text)) {
			return
		} else if time.Now().After(deadline) {
			tab.Photograph("failure")
			tab.T.Fatalf("Ctrl+S did not save %q, with the focus on %s", text, tab.Value("document.activeElement.className"))
		}
	}
}

func (tab labTab) reload() {
	tab.T.Helper()
	go tab.EachEvent(func(*proto.PageJavascriptDialogOpening) bool {
		return proto.PageHandleJavaScriptDialog{Accept: true}.Call(tab) == nil
	})()
	tab.MustReload()
	tab.awaitKernel()
}

// answer corrects every third sentence, and accepts each, until so many are saved.
func (tab labTab) answer(from, to int) {
	tab.T.Helper()
	tab.Await(fmt.Sprintf(`$(".counts").textContent.startsWith("%d saved")`, from))
	tab.Click(`$(".counts")`)
	for n := from; n < to; n++ {
		if n%3 == 0 {
			tab.Drag(`$('.sentence [data-word="0"]')`, `$('.sentence [data-word="0"]')`)
			tab.Keyboard.MustType(input.Digit1) // which would make a heading of the cell, if JupyterLab saw it
		}
		tab.Keyboard.MustType(input.Enter)
		tab.Await(fmt.Sprintf(`$(".counts").textContent.startsWith("%d saved") && $(".sentence .word").checkVisibility()`, n+1))
	}
}

func TestWidgetsInJupyterLab(t *testing.T) {
	needKernel(t)
	browser, dir := browsertest.Start(t), t.TempDir()
	w, err := workspace.Open(filepath.Join(dir, "work"))
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{"load clinic-t3", "derive few clinic-t3 --sample 0.2",
		"train m few --hierarchy clinic --model hier --epochs 8 --hidden 16 --lr 0.02"} {
		succeed(t, append(strings.Fields(line), "--workspace", w.Dir())...)
	}
	file := writeNotebook(t, dir,
		"%%tagloom\nannotate mine clinic-t3 --model m --tagset T3 --top 20 --epochs 1 --threads 1",
		"# a comment may come first\n%%tagloom\nmarginals m Seen by Dr. Varn. --pin Seen=O",
		"%%tagloom\nhierarchy show clinic --tagset T3")
	address := startLab(t, dir, "--workspace", w.Dir())
	address.Path = "/lab/tree/" + filepath.Base(file)
	tab := labTab{browsertest.Open(t, browser, address.String(), 1300, 1700)}
	tab.awaitKernel()

	tab.run(0, 1)
	tab.answer(0, 30)
	tab.save(file, "widget-view")

	tab.run(2, 2) // which the sitting does not block
	row := func(tag string) string {
		return fmt.Sprintf(`$$(".editable .tree").find((e) => e.textContent === %q)`, tag)
	}
	button := func(name string) string {
		return fmt.Sprintf(`$$(".side button").find((e) => e.textContent === %q)`, name)
	}
	tab.Drag(row("Hospital"), row("Name"))
	tab.Await(`$(".side").innerText.includes("T3 now labels Hospital as PER, not LOC")`)
	tab.Click(button("Try it"))
	tab.Await(`$(".result").innerText.includes("If Hospital moves from Location to Name")`)

	tab.run(1, 3)
	tab.Click(`$('[data-at="3 2"]')`)
	tab.Await(`$$(".pinned").length === 2`)
	tab.save(file, "Pinned: Seen")
	tab.Keyboard.MustType(input.Escape)
	tab.Await(`document.activeElement === ` + cellAt(1))
	tab.Click(`$('[data-at="2 2"]')`)
	tab.KeyActions().Press(input.ShiftLeft).Type(input.Enter).MustDo()
	tab.Await(cellAt(1) + `.innerText.includes("[4]") && $(".pinned")`)
	tab.save(file, `"execution_count": 4`)
	tab.Photograph("lab")

	tab.reload()
	tab.answer(30, 64)
	tab.Await(`$(".working").textContent.startsWith("retrained")`)
	tab.Await(`$(".result").innerText.includes("If Hospital moves")`)
	if w.Has(workspace.Hierarchy, "clinic-2") || w.Has(workspace.Hierarchy, "clinic") {
		t.Error("a hierarchy was stored before it was kept")
	}
	tab.Value(`jupyterapp.commands.execute("apputils:change-theme", { theme: "JupyterLab Dark" })`)
	tab.Await(`document.body.dataset.jpThemeLight === "false" && !$("#jupyterlab-splash")`)
	tab.Photograph("lab-dark")
	tab.Click(button("Keep as"))
	tab.Await(`$(".side").innerText.includes("Stored the hierarchy clinic-2")`)
	if h, err := w.Hierarchy("clinic-2"); err != nil || !h.Under("Hospital", "Name") || h.Under("Hospital", "Location") {
		t.Errorf("the hierarchy that was kept lacks the move: %v", err)
	}
	tab.Value(`jupyterapp.shell.collapseLeft()`)
	tab.MustSetViewport(520, 1700, 1, false)
	tab.Await(`$$(".tagloom-annotator, .tagloom-live").every((e) => e.clientWidth < 520 && e.scrollWidth <= e.clientWidth)`)
	tab.Photograph("lab-narrow")

	tab.Value(`void jupyterapp.shell.currentWidget.sessionContext.restartKernel().then(() => { window.restarted = true })`)
	tab.Await(`window.restarted`)
	tab.awaitKernel()
	tab.Click(`$(".accept")`)
	tab.Await(`$(".tagloom-annotator [role=alert]").innerText.includes("run the command again")`)
	tab.run(0, 1)
	tab.answer(64, 65)
	if c, err := w.Corpus("mine"); err != nil || c.Stats().Sentences != 65 || tab.Value(`$$(".jp-CodeCell").length`) != "3" {
		t.Errorf("the corpus does not have 65 sentences, or a key has changed the notebook: %v", err)
	}
}
