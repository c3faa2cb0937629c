package plots

import (
	"bytes"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/clinic"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib"
)

func TestFiguresShowTheirValues(t *testing.T) {
	c := comparison(fewTags, fourModels[:1])
	c.Models[0].F1, c.Models[0].Spread, c.Models[0].Tags["LOC"] = 0.8764, 0.012, nerlib.Estimate{F1: 0.5}
	checkSays(t, F1(c), "F1 on notes:test", "synthetic data, tag-set T3, strict matching", "hier (3 seeds)")
	checkReads(t, F1(c), "Overall 87.6 ± 1.2", "LOC (450) 50.0")
	c.Models[0].Seeds = 1
	checkSays(t, F1(c), "The variance between seeds is not shown")

	collided := Collisions(collisions(fewTags, fourModels)...)
	checkReads(t, collided, "indep (175 in all)", "100 PER / LOC 75 75 LOC / DATE 60", "hier has one head")
	checkReads(t, Tags(stats("notes", fewTags)), "notes (synthetic)", "PER 12000 LOC 6000 DATE 4000")
	checkReads(t, Confusion(confusion(fewTags[:1])), "Predicted O PER O 17 Gold PER 17 1200")
	checkReads(t, Marginals(marginals(fewTags, []string{"Dr", "Varn"}, nil)), "O PER LOC DATE Dr 1.00 Varn 0.10 0.90")
	checkSays(t, Curve(curves(fourModels[:1], 2, 3)...), "hier (2 seeds)", "A ring marks the epoch that was kept.")
}

func TestHierarchyFigures(t *testing.T) {
	h := clinic.Hierarchy()
	checkSays(t, Hierarchy(h, false), "Name T3 T1", "PER = Name, LOC = Location, DATE = Date")
	checkSays(t, Hierarchy(h, true), strings.Join(h.FineTags(), " "), "T3 PER LOC Other DATE Other")
	if texts := svgTexts(t, Hierarchy(h, false)); slices.ContainsFunc(texts, h.Added) {
		t.Errorf("the declared hierarchy shows the closure's tags: %q", texts)
	}
	general, err := hierarchy.Ready("general")
	if err != nil {
		t.Fatal(err)
	}
	checkSays(t, Hierarchy(general, true), "norne-nob", "the same as conll2003: wikigold, sec-filings, swedish-webnews.")
}

// emptyFigures returns figures with nothing to show, by what each should say.
func emptyFigures(t testing.TB) map[string]*Figure {
	bare, err := hierarchy.New().Build()
	if err != nil {
		t.Fatal(err)
	}
	return map[string]*Figure{
		"There is nothing to draw.":       {},
		"There is no model to compare.":   F1(nil),
		"There are no tags to score":      F1(comparison(nil, fourModels)),
		"no model to count collisions of": Collisions(nil),
		"mtl has no collisions":           Collisions(collisions(nil, fourModels)...),
		"There is no model to check.":     Calibration(nil),
		"no probability to check":         Calibration(&nerlib.Calibration{}),
		"There is no model to draw.":      Curve(),
		"No epoch has finished yet.":      Curve(nerlib.Info{}),
		"no gold or predicted entities":   Confusion(&nerlib.Errors{Labels: []string{"O", "PER"}}),
		"The text has no tokens.":         Marginals(marginals(fewTags, nil, nil)),
		"There is no corpus to count.":    Tags(),
		"This corpus has no entities":     Tags(&data.Stats{Name: "plain"}),
		"The hierarchy has no tags.":      Hierarchy(bare, false),
		"FG-Other":                        Hierarchy(bare, true),
	}
}

func TestEmptyFiguresSayWhy(t *testing.T) {
	for want, f := range emptyFigures(t) {
		checkSays(t, f, want)
		checkLayout(t, f)
		if pages := bytes.Count(written(t, f, "pdf"), []byte("/Type /Page\n")); pages != 1 {
			t.Errorf("the PDF that says %q has %d pages", want, pages)
		}
	}
}

func TestLargeFiguresAreCapped(t *testing.T) {
	tags := numbered("t", 200)
	for want, f := range map[string]*Figure{
		"This shows 80 of 200 tags":    F1(comparison(tags, fourModels[:1])),
		"This shows 12 of 200 models":  Curve(curves(tags, 1, 2)...),
		"This shows 40 of 199 pairs":   Collisions(collisions(tags, fourModels)...),
		"This shows 64 of 201 tags":    Confusion(confusion(tags)),
		"This shows 80 of 5000 tokens": Marginals(marginals(fewTags, numbered("w", 5000), nil)),
		"This shows 160 of 200 tags":   Hierarchy(dag(t, tags), false),
	} {
		checkSays(t, f, want)
		checkLayout(t, f)
	}
}

func TestValuesThatAreNotFinite(t *testing.T) {
	infos := curves(fourModels[:1], 1, 3)
	infos[0].Curve[1].Loss, infos[0].Curve[2].DevF1 = math.Inf(1), math.NaN()
	checkSays(t, Curve(infos...), "Values that are not finite are left out.")
}

func TestCorpusTextStaysText(t *testing.T) {
	tokens := []string{`</text><script>`, `]]>&amp;"`, "a\x1b[2J\x00", "b\xff", "c\u202ed", "组织", "🧬"}
	texts := svgTexts(t, Marginals(marginals(fewTags, tokens, nil)))
	for _, want := range []string{`</text><script>`, `]]>&amp;"`, `a\x1b[2J\x00`, `b\xff`, `c\u202ed`, "组织", "🧬"} {
		if !slices.Contains(texts, want) {
			t.Errorf("no label is %q: %q", want, texts)
		}
	}
}

func TestInvisibleLabels(t *testing.T) {
	tokens := []string{"", " ", "\u00a0", "\u200b", "\u200d", "\u00ad", "\u0301", "\ufe0f", "\u3000", "\U0010fffd", "א", "1 א"}
	f := Marginals(marginals(tokens[:3], tokens, tokens[:4]))
	checkLayout(t, f)
	for _, format := range []string{"svg", "png", "pdf"} {
		written(t, f, format)
	}
}

func TestLongLabelsKeepBothEnds(t *testing.T) {
	long := func(first, last string) string { return first + strings.Repeat(" and so on", 500) + last }
	f := Collisions(collisions([]string{long("A1", "A2"), long("B1", "B2")}, fourModels)...)
	checkSays(t, f, "A1 and", "A2 / B1", "B2", "Long labels are shortened in the middle.")
}

func TestSave(t *testing.T) {
	dir, f := t.TempDir(), Tags(stats("notes", worldTags))
	for name, start := range map[string]string{"f.svg": "<svg", "f.PNG": "\x89PNG", "f.pdf": "%PDF"} {
		if err := f.Save(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
		if file, err := os.ReadFile(filepath.Join(dir, name)); err != nil || !bytes.HasPrefix(file, []byte(start)) {
			t.Errorf("%s does not start with %q (%v)", name, start, err)
		}
	}
	err := f.Save(filepath.Join(dir, "f.gif"))
	if err == nil || !strings.HasSuffix(err.Error(), `a figure can be svg, png or pdf, not "gif"`) {
		t.Errorf("got %v", err)
	}
	if files, _ := os.ReadDir(dir); len(files) != 3 {
		t.Errorf("the folder holds %v", files)
	}
}

// Whatever fonts the machine has, a PNG has ink in every label and none in its margin.
func TestPNGShowsEveryLabel(t *testing.T) {
	f := Tags(stats("notes", worldTags))
	picture, err := png.Decode(bytes.NewReader(written(t, f, "png")))
	if err != nil {
		t.Fatal(err)
	}
	s := f.sheet()
	page := s.Page()
	scale := float64(picture.Bounds().Dx()) / page.Width()
	inked := func(left, top, right, bottom float64) bool {
		for x := int((left - page.Left) * scale); x < int((right-page.Left)*scale); x++ {
			for y := int((top - page.Top) * scale); y < int((bottom-page.Top)*scale); y++ {
				if red, _, _, _ := picture.At(x, y).RGBA(); red < 0x8000 {
					return true
				}
			}
		}
		return false
	}
	for _, l := range s.Labels() {
		if !inked(l.Box.Left, l.Box.Top, l.Box.Right, l.Box.Bottom) {
			t.Errorf("%q is not drawn", l.Text)
		}
	}
	if inked(page.Left, page.Top, page.Left+8, page.Bottom) || inked(page.Right-8, page.Top, page.Right, page.Bottom) {
		t.Error("something reaches into the margin")
	}
}

func TestSameSVGFromEveryGoroutine(t *testing.T) {
	f := Collisions(collisions(worldTags, fourModels)...)
	want := written(t, f, "svg")
	var all sync.WaitGroup
	for range 3 {
		all.Go(func() {
			var got bytes.Buffer
			if err := f.Write(&got, "svg"); err != nil || !bytes.Equal(got.Bytes(), want) {
				t.Errorf("the SVG differs (%v)", err)
			}
		})
	}
	all.Wait()
}
