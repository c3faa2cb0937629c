package nb

import (
	"io"
	"os"
	"strings"
	"time"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/tagloom/tagloom/plots/report"
	"github.com/tagloom/tagloom/repl/render"
)

// A cell shows at most this many bytes of one plain text.
const mostText = 64 << 10

const cutShort = "\nCut short: the rest is too long to show.\n"

func inNotebook() bool { return gonbui.IsNotebook }

// display adds a page to the cell's output.
func display(page report.Page) {
	switch {
	case !inNotebook():
		Check(render.Page(os.Stdout, page))
	case len(page) > 0:
		send("", page)
	}
}

// send shows a page in the notebook, in place of the last that had this id, if there is one.
func send(id string, page report.Page) {
	var text strings.Builder // for a viewer that has no HTML
	Check(render.Page(&limitedWriter{to: &text, room: mostText}, page))
	gonbui.SendData(&protocol.DisplayData{
		DisplayID: id,
		Data:      map[protocol.MIMEType]any{protocol.MIMETextHTML: page.HTML(), protocol.MIMETextPlain: text.String()},
	})
	gonbui.Sync() // or the cell could end before GoNB has read it
}

// A limitedWriter passes text on until it has no more room, and then says so.
type limitedWriter struct {
	to   io.StringWriter
	room int // negative once it has said so
}

func (w *limitedWriter) Write(b []byte) (n int, err error) {
	switch {
	case len(b) <= w.room:
		w.room -= len(b)
		return w.to.WriteString(string(b))
	case w.room >= 0:
		_, err = w.to.WriteString(strings.ToValidUTF8(string(b[:w.room]), "") + cutShort)
		w.room = -1
	}
	return len(b), err
}

// A panel is a part of a cell's output that is redrawn in place. Outside a notebook it shows nothing.
type panel struct {
	id    string
	drawn time.Time
}

func (p *panel) show(page report.Page) {
	if !inNotebook() {
		return
	}
	if p.id == "" {
		p.id = gonbui.UniqueId()
	}
	send(p.id, page)
	p.drawn = time.Now()
}

// due reports whether the panel has had a rest since it was drawn.
func (p *panel) due() bool { return time.Since(p.drawn) > 250*time.Millisecond }
