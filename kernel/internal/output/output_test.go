package output

import (
	"strings"
	"testing"

	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/page"
)

func TestACellWarnsOnce(t *testing.T) {
	var text strings.Builder
	cell := &Cell{Stdout: &text}
	cell.Warn("too kind")
	cell.Show(page.Page{page.Picture{Instead: page.Page{page.Warning("too kind"), page.Warning("unfinished")}}})
	cell.Show(page.Page{page.Warning("unfinished"), page.Title("scores")})
	if want := "warning: too kind\nwarning: unfinished\nscores\n"; text.String() != want {
		t.Errorf("got %q, want %q", &text, want)
	}
}

func TestLimitedWriter(t *testing.T) {
	var text strings.Builder
	w := limitedWriter{to: &text, room: 4}
	for _, piece := range []string{"ab", "cé", "f"} {
		if n, err := w.Write([]byte(piece)); n != len(piece) || err != nil {
			t.Errorf("writing %q gave %d, %v", piece, n, err)
		}
	}
	if text.String() != "abc"+truncated {
		t.Errorf("got %q", &text)
	}
}

func TestTheCurveShowsDevF1DuringTraining(t *testing.T) {
	var text string
	cell := &Cell{Send: func(d Display) { text += d.Text }}
	cell.Progress().Training("m", nerlib.Progress{Epoch: 2, Epochs: 5, Curve: []nerlib.Epoch{{Epoch: 1, DevF1: 0.5}}})
	if !strings.Contains(text, "Dev F1 of m") {
		t.Errorf("the cell shows %q", text)
	}
}
