// Package output is what one cell shows, whether it is a Go cell or a prompt cell.
package output

import (
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/tagloom/tagloom/internal/command"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/render"
	"github.com/tagloom/tagloom/plots/page"
)

// The kernel gives a Go cell a folder in this variable. A cell that fails leaves its reason there, in FailureFile.
const (
	FolderVariable = "TAGLOOM_KERNEL_DIR"
	FailureFile    = "failure"
)

// A cell shows at most this many bytes of one plain text.
const mostText = 64 << 10

const truncated = "\nThe output is truncated, because the rest is too long to show.\n"

// A Display is one piece of a cell's output.
type Display struct {
	ID   string // if set, it replaces the last display with this ID
	HTML string
	Text string // for a viewer that has no HTML
}

// A Cell is the output of one notebook cell. Any goroutine may use it.
type Cell struct {
	Send   func(Display) // nil outside a notebook, where pages are printed
	Stdout io.Writer
	// Notebook holds widgets. It is nil outside a prompt cell.
	Notebook command.Notebook

	warned sync.Map // of page.Warning
}

// Show adds a page, without the warnings that the cell has given already.
func (c *Cell) Show(shown page.Page) {
	switch shown := c.dropRepeatedWarnings(shown); {
	case len(shown) == 0:
	case c.Send == nil:
		_ = render.Page(c.Stdout, shown) // as fmt.Print, it has nowhere to report a failure
	default:
		c.Send(DisplayOf("", shown))
	}
}

func (c *Cell) dropRepeatedWarnings(shown page.Page) page.Page {
	var kept page.Page
	for _, block := range shown.Spelt(message.GoName) {
		switch b := block.(type) {
		case page.Warning:
			if _, given := c.warned.LoadOrStore(b, true); given {
				continue
			}
		case page.Picture:
			b.Instead = c.dropRepeatedWarnings(b.Instead)
			block = b
		}
		kept = append(kept, block)
	}
	return slices.Clip(kept)
}

// Warn shows a warning, once.
func (c *Cell) Warn(message string) { c.Show(page.Page{page.Warning(message)}) }

// DisplayOf returns a page as HTML and as text.
func DisplayOf(id string, shown page.Page) Display {
	var text strings.Builder
	_ = render.Page(&limitedWriter{to: &text, room: mostText}, shown) // a Builder cannot fail
	return Display{id, shown.HTML(), text.String()}
}

// stream returns a writer for one text, which is truncated in a notebook.
func (c *Cell) stream() io.Writer {
	if c.Send == nil {
		return c.Stdout
	}
	return &limitedWriter{to: c.Stdout, room: mostText}
}

// A limitedWriter passes text on until it has no more room, and then says so.
type limitedWriter struct {
	to   io.Writer
	room int // negative once it has said so
}

func (w *limitedWriter) Write(b []byte) (n int, err error) {
	switch {
	case len(b) <= w.room:
		w.room -= len(b)
		return w.to.Write(b)
	case w.room >= 0:
		_, err = io.WriteString(w.to, strings.ToValidUTF8(string(b[:w.room]), "")+truncated)
		w.room = -1
	}
	return len(b), err
}
