// Package browsertest drives Chromium for the tests of pages and widgets.
package browsertest

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"
)

var screenshots = flag.String("screenshots", "", "write pictures of the pages to this `folder`")

// Start runs Chromium until the test ends. Without it the test is skipped, but in CI it fails.
func Start(t *testing.T) *rod.Browser {
	t.Helper()
	program, found := "", false
	for _, name := range []string{"google-chrome", "chromium-browser", "chromium"} {
		if path, err := exec.LookPath(name); err == nil {
			program, found = path, true
		}
	}
	if testing.Short() || !found && os.Getenv("CI") != "true" {
		t.Skip("it needs chromium, and takes some seconds")
	} else if !found {
		t.Fatal("chromium is not on the PATH")
	}
	l := launcher.New().Bin(program).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("disable-component-update")
	control, err := l.Launch()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		l.Kill()
		l.Cleanup()
	})
	return rod.New().ControlURL(control).MustConnect().WithPanic(func(fault any) { t.Fatal(fault) })
}

// A Tab is a page that a test uses as a person would.
type Tab struct {
	*rod.Page
	T *testing.T
}

// Open loads an address in a window of some size.
func Open(t *testing.T, browser *rod.Browser, address string, width, height int) Tab {
	return Tab{browser.MustPage().Timeout(8*time.Minute).MustSetViewport(width, height, 1, false).MustNavigate(address), t}
}

// Value returns a JavaScript expression as a string, or "" if it fails. In it, $ and $$ find one element and all.
func (tab Tab) Value(expression string) string {
	result, err := tab.Eval(`() => { const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)];
		return String(` + expression + `) }`)
	if err != nil { // the page is not ready
		return ""
	}
	return result.Value.Str()
}

// Await waits until an expression is true.
func (tab Tab) Await(expression string) {
	tab.T.Helper()
	for deadline := time.Now().Add(2 * time.Minute); tab.Value("Boolean("+expression+")") != "true"; time.Sleep(40 * time.Millisecond) {
		if time.Now().After(deadline) {
			tab.Photograph("failure")
			tab.T.Fatalf("still waiting for %s; the page says:\n%s", expression, tab.Value("document.body.innerText"))
		}
	}
}

func (tab Tab) moveTo(element string, steps int) {
	tab.T.Helper()
	tab.Await(element)
	var at proto.Point
	_ = tab.MustEval(`() => { const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)], e = ` + element + `;
		e.scrollIntoView({ block: "nearest" });
		const box = e.getClientRects()[0];
		return { x: box.x + box.width / 2, y: box.y + box.height / 2 } }`).Unmarshal(&at)
	if err := tab.Mouse.MoveLinear(at, steps); err != nil {
		tab.T.Fatal(err)
	}
}

// Click clicks the element that an expression gives.
func (tab Tab) Click(element string) {
	tab.T.Helper()
	tab.moveTo(element, 1)
	tab.Mouse.MustClick(proto.InputMouseButtonLeft)
}

// Drag drags from one such element to another.
func (tab Tab) Drag(from, to string) {
	tab.T.Helper()
	const wobble = 6 // pixels, so that a drag within one element is no click
	tab.moveTo(from, 1)
	at := tab.Mouse.MustDown(proto.InputMouseButtonLeft).Position()
	tab.Mouse.MustMoveTo(at.X+wobble, at.Y)
	tab.moveTo(to, 1)
	tab.Mouse.MustUp(proto.InputMouseButtonLeft)
}

// Photograph writes a picture of the window, if the flag -screenshots names a folder.
func (tab Tab) Photograph(name string) {
	if *screenshots != "" {
		tab.MustScreenshot(filepath.Join(*screenshots, name+".png"))
	}
}
