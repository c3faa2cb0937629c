package repl

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/tagloom/tagloom/internal/command"
	"github.com/tagloom/tagloom/internal/render"
	"github.com/tagloom/tagloom/plots/page"
)

// A console puts results on standard output, and all else on standard error.
type console struct {
	redraws bool // standard error can show a line that changes
	screen  screen

	mu      sync.Mutex
	last    command.Progress
	drawnAt time.Time // of the progress line; zero if there is none
}

func newConsole() *console { return &console{redraws: movesCursor(os.Stderr)} }

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func movesCursor(f *os.File) bool { return isTerminal(f) && os.Getenv("TERM") != "dumb" }

func (c *console) show(r *command.Result) error {
	c.screen.endLine()
	c.endProgress()
	var shown page.Page
	for _, block := range render.Flatten(r.Page) {
		if warning, ok := block.(page.Warning); ok {
			c.warn(string(warning))
		} else {
			shown = append(shown, block)
		}
	}
	if !r.JSON {
		return render.Page(os.Stdout, shown)
	}
	return render.JSON(os.Stdout, r.Value)
}

// stream returns where a command writes a file that has no name.
func (c *console) stream() io.Writer {
	if isTerminal(os.Stdout) {
		return render.SafeWriter(&c.screen)
	}
	return os.Stdout
}

// A screen is standard output as a terminal, where a streamed file may stop in the middle of a line.
type screen struct{ midLine bool }

func (s *screen) Write(p []byte) (int, error) {
	if len(p) > 0 {
		s.midLine = p[len(p)-1] != '\n'
	}
	return os.Stdout.Write(p)
}

// endLine makes sure that whatever comes next has a line of its own.
func (s *screen) endLine() {
	if s.midLine {
		fmt.Fprintln(s)
	}
}

func (c *console) say(block page.Block) {
	c.screen.endLine()
	c.endProgress()
	_ = render.Page(os.Stderr, page.Page{block}) // there is nowhere left to report a failure
}

func (c *console) warn(message string) { c.say(page.Warning(message)) }
func (c *console) note(message string) { c.say(page.Note(message)) }

// fail leaves the message unwrapped, so that a file and line in it can be copied or clicked.
func (c *console) fail(err error) int {
	c.endProgress()
	fmt.Fprintln(os.Stderr, "error:", render.Safe(err.Error()))
	return failed
}

// progress keeps one line up to date on a terminal. A log gets a line for each stage.
func (c *console) progress(p command.Progress) {
	c.mu.Lock()
	defer c.mu.Unlock()
	changed := p.Name != c.last.Name || p.Stage != c.last.Stage
	c.last = p
	switch {
	case c.redraws && (changed || time.Since(c.drawnAt) > 100*time.Millisecond):
		c.drawnAt = time.Now()
		fmt.Fprint(os.Stderr, "\r", progressLine(p, render.Width(os.Stderr)-1), ansi.EraseLineRight)
	case !c.redraws && changed && (p.Training == nil || p.Stage > 0):
		fmt.Fprintln(os.Stderr, render.Safe(p.Name+": "+p.Text))
	}
}

// progressLine gives the bar what room the figures leave.
func progressLine(p command.Progress, width int) string {
	name, text := render.Safe(p.Name), strings.ReplaceAll(render.Safe(p.Text), "\n", " ")
	bar := ""
	if room := min(24, width-ansi.StringWidth(name+text)-3); p.Done >= 0 && room >= 4 {
		full := int(min(1, p.Done) * float64(room))
		bar = strings.Repeat("█", full) + strings.Repeat("░", room-full) + " "
	}
	return ansi.Truncate(name+" "+bar+text, width, "…")
}

func (c *console) endProgress() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.drawnAt.IsZero() {
		c.drawnAt, c.last = time.Time{}, command.Progress{}
		fmt.Fprint(os.Stderr, "\r", ansi.EraseLineRight)
	}
}
