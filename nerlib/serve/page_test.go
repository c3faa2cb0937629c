package serve

import (
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"

	"github.com/tagloom/tagloom/nerlib"
)

func TestThePageShowsEntitiesInABrowser(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil || testing.Short() {
		t.Skip("it needs chromium, and is slow")
	}
	s := start(t, Config{Token: "secret"}, hier())
	l := launcher.New().Bin(chromium).Leakless(false).NoSandbox(os.Geteuid() == 0).Set("disable-gpu").Set("disable-component-update")
	control := must(l.Launch())
	defer l.Cleanup()
	defer l.Kill()
	browser := rod.New().ControlURL(control).MustConnect().WithPanic(func(fault any) { t.Fatal(fault) })
	page := browser.MustPage(s.URL() + "/?token=secret").Timeout(2 * time.Minute)
	const marks = `() => Array.from(document.querySelectorAll("mark"),
		m => m.textContent + "=" + m.dataset.label?.slice(0, -5) + ";").join("")`

	text, want := "<i>"+note+"</i>", ""
	for _, e := range must(hier().Tag(t.Context(), text, nerlib.Options{})).Entities {
		want += e.Text + "=" + e.Label + ";"
	}
	page.MustElement("textarea").MustInput(text)
	page.MustElement("mark")
	if got, shown := page.MustEval(marks).Str(), page.MustElement("#result").MustText(); got != want || shown != text {
		t.Errorf("the page marks %s in %s, want %s", got, shown, want)
	}

	page.MustEval(`() => draw({text: "🙂 a b c d", entities: [[2, 7, "outer"], [4, 5, "inner"], [6, 9, "across"]]
		.map(([start, end, label]) => ({start, end, label, probability: 1}))})`)
	if got := page.MustEval(marks).Str(); got != "a b c=outer;b=inner;c=undefined; d=across;" {
		t.Errorf("overlapping entities are drawn as %s", got)
	}
}
