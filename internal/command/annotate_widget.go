package command

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/tagloom/tagloom/internal/annotator"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/widget"
	"github.com/tagloom/tagloom/nerlib/annotate"
	"github.com/tagloom/tagloom/plots/page"
)

// annotateInWidget shows a loop in the notebook's cell or, with --web, as a page of its own.
func (c *Call) annotateInWidget(loop *annotate.Loop) (*Result, error) {
	// Progress belongs to the cell or the terminal only while an encoder is fetched. After that the widget shows it.
	var latest atomic.Pointer[Progress]
	var started atomic.Bool
	report := c.Progress
	c.Progress = func(p Progress) {
		latest.Store(&p)
		if report != nil && p.Training == nil && !started.Load() {
			report(p)
		}
	}
	w, first, err := annotator.New(c, loop, annotator.Options{
		Review: len(c.Args) == 1, Spell: func(err error) string { return message.Spell(err, c.flagOf) },
		Progress: func() string { return c.backgroundWork(latest.Load()) },
	})
	started.Store(true)
	switch {
	case err != nil:
		return nil, err
	case c.Has("web"):
		return c.annotateOnWeb(loop, w)
	}
	corpus := loop.Corpus()
	result := &Result{Value: annotatedValue{Corpus: corpus.Stats()}, Page: page.Page{
		layout.Notef("Each answer is saved in %s at once. After a restart of the kernel, run this cell again to go on.", corpus.Name)}}
	c.Notebook.Show(w, layout.NoWidget(first))
	return result, nil
}

func (c *Call) backgroundWork(p *Progress) string {
	switch {
	case len(c.Args) == 1 && p != nil:
		return fmt.Sprintf("looking for suspect labels: %s", p.Name)
	case len(c.Args) == 1:
		return "looking for suspect labels"
	case p != nil && p.Training != nil:
		return fmt.Sprintf("training %s: epoch %d", p.Name, p.Training.Epoch)
	case p != nil:
		return p.Name + ": " + p.Text
	}
	return ""
}

// annotateOnWeb serves the page until Ctrl-C. In a notebook it serves it in the background.
func (c *Call) annotateOnWeb(loop *annotate.Loop, w *widget.Widget) (*Result, error) {
	name := loop.Corpus().Name
	site, err := widget.Listen(w, c.integer("port", 0))
	if err != nil {
		w.Close()
		return nil, err
	}
	address := done(struct {
		URL string `json:"url"`
	}{site.URL}, "To annotate, open this address in a browser. Each answer is saved in %s at once.", name)
	address.Page, address.JSON = append(address.Page, page.Line{{Text: site.URL, Style: page.Code}}), c.Has("json")
	if c.Notebook != nil {
		c.Notebook.Go(func(ctx context.Context) { _ = site.Serve(ctx) }) // the page itself says so if its server has gone
		return address, nil
	}
	address.Page = append(address.Page, page.Note("Ctrl-C stops it."))
	serving, stop := context.WithCancel(c)
	defer stop()
	errShow := errors.New("there is nowhere to show the page's address")
	if c.Show != nil {
		errShow = c.Show(address)
	}
	if errShow != nil {
		stop()
	}
	if err := errors.Join(errShow, site.Serve(serving)); err != nil || c.Has("json") { // JSON is one value, and that was the address
		return nil, err
	}
	return c.annotated(loop), nil
}
