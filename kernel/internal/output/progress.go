package output

import (
	"crypto/rand"
	_ "embed"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/page"
)

// RecallMagic starts a request for the outputs of the cell that has the display whose ID follows it.
const RecallMagic = "%%tagloom-recall "

//go:embed recall.js
var recallScript string

// A panel is a part of a cell's output that is redrawn in place.
type panel struct {
	id    string // empty until it is drawn
	drawn time.Time
}

// due reports whether the panel was drawn long enough ago to be redrawn.
func (p *panel) due() bool { return time.Since(p.drawn) > 250*time.Millisecond }

func (p *panel) draw(shown page.Page) Display {
	if p.id == "" {
		p.id = rand.Text()
	}
	p.drawn = time.Now()
	return DisplayOf(p.id, shown)
}

// A Progress is a bar, and under it the curve of a training. Outside a notebook it shows only the result.
type Progress struct {
	cell *Cell

	mu         sync.Mutex
	bar, curve panel
	info       nerlib.Info // of the training, so far
	drawn      int         // the epochs that the curve shows
}

// Progress returns a bar that shows once it has advanced.
func (c *Cell) Progress() *Progress { return &Progress{cell: c} }

// Advance moves the bar. done is from 0 to 1.
func (v *Progress) Advance(name string, done float64, text string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.cell.Send == nil || !v.bar.due() {
		return
	}
	bar := v.bar.draw(page.Page{page.Bars{Max: 1, Bars: []page.Bar{{Group: name, Tag: name, Value: done, Text: text}}}})
	bar.HTML += fmt.Sprintf("<script>(%s)(document.currentScript, %q)</script>", recallScript, RecallMagic+bar.ID)
	v.cell.Send(bar)
}

// Training moves the bar and the curve.
func (v *Progress) Training(name string, p nerlib.Progress) {
	text := fmt.Sprintf("epoch %d of %d, loss %.3f", p.Epoch, p.Epochs, p.Loss)
	if p.Left >= time.Second {
		text += fmt.Sprintf(", about %s left", p.Left.Round(time.Second))
	}
	v.Advance(name, (float64(p.Epoch-1)+p.Done)/float64(p.Epochs), text)
	v.mu.Lock()
	defer v.mu.Unlock()
	if name == v.info.Name && len(p.Curve) == v.drawn {
		return
	}
	v.info = nerlib.Info{Name: name, Curve: slices.Clone(p.Curve), NoDevF1: p.NoDevF1}
	if v.curve.due() {
		v.drawCurve()
	}
}

func (v *Progress) drawCurve() {
	v.drawn = len(v.info.Curve)
	if v.drawn > 0 && v.cell.Send != nil {
		v.cell.Send(v.curve.draw(page.Page{layout.CurvePicture(v.info)}))
	}
}

// Finish shows a result in place of the bar, and resets the view. The
// curve becomes that of the model that was trained, or is removed if there is none.
func (v *Progress) Finish(result page.Page, trained nerlib.Info) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.bar.id == "" {
		v.cell.Show(result)
	} else {
		v.cell.Send(v.bar.draw(v.cell.dropRepeatedWarnings(result)))
	}
	if len(trained.Curve) == 0 && v.curve.id != "" {
		v.cell.Send(v.curve.draw(nil))
	}
	v.info = trained
	v.drawCurve()
	v.bar, v.curve, v.info, v.drawn = panel{}, panel{}, nerlib.Info{}, 0
}
