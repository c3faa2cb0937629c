package layout

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/browsertest"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/plots/page"
)

const hostile = `</script><img src=x onerror="document.title='run'">`

// TestLivePictures opens pages as files, in a window of 600 pixels.
func TestLivePictures(t *testing.T) {
	browser := browsertest.Start(t)
	for name, test := range map[string]func(*testing.T, func(page.Page) *rod.Page){"marginals": testLiveMarginals, "explorer": testExplorer} {
		t.Run(name, func(t *testing.T) {
			tab := browser.WithPanic(func(fault any) { t.Fatal(fault) }).MustPage().Timeout(2*time.Minute).MustSetViewport(600, 900, 1, false)
			test(t, func(p page.Page) *rod.Page {
				var document strings.Builder
				if err := p.Write(&document, "html", "still"); err != nil {
					t.Fatal(err)
				}
				return tab.MustSetDocumentContent(document.String())
			})
			const sound = `() => document.title == "still" && !document.querySelector("img") && document.documentElement.scrollWidth <= 600`
			if !tab.MustEval(sound).Bool() || !strings.Contains(tab.MustElement(".tagloom-live").MustText(), hostile) {
				t.Error("a user's text is not shown as text, or the page is too wide")
			}
		})
	}
}

// randomMarginals has the states O, and the begin and inside of each of three tags, in two sentences.
func randomMarginals() *nerlib.Marginals {
	rng := rand.New(rand.NewPCG(1, 2))
	isInside := func(state int) bool { return state > 0 && state%2 == 0 }
	chain := &nerlib.Chain{Reader: crf.Reader{Labels: []int{0, 1, 1, 2, 2, 3, 3}, Joins: func(_, to int) bool { return isInside(to) }}}
	chain.Transitions = crf.NewTransitions(7, func(from, to int) float64 {
		if isInside(to) && from != to && from != to-1 {
			return math.Inf(-1)
		}
		return 2 * rng.NormFloat64()
	})
	m := &nerlib.Marginals{Tokens: []string{"a", hostile, "c", "d", "e", "f"}}
	m.Table = nerlib.Table{Tags: []string{"O", "Name", "First", hostile}, Chain: chain, Columns: []nerlib.Column{
		{Name: "O"}, {Name: "Name", Tag: 1, Under: []nerlib.Column{{Name: "First", Tag: 2}}}, {Name: hostile, Tag: 3},
	}}
	for _, length := range []int{5, 1} {
		sentence := make([][]float64, length)
		for t := range sentence {
			for range 7 {
				sentence[t] = append(sentence[t], rng.NormFloat64())
			}
			m.Marginals = append(m.Marginals, make([]float64, 4))
		}
		chain.Emissions = append(chain.Emissions, sentence)
	}
	return m
}

func testLiveMarginals(t *testing.T, open func(page.Page) *rod.Page) {
	m := randomMarginals()
	tab := open(LiveMarginals(m))
	columns := [][]int{{0}, {1, 2}, {2}, {1}, {3}} // O, the sum of Name, First, Name-Other, and the third
	// agrees compares the page with package crf, where some tokens may have only some tags.
	agrees := func(when string, only map[int][]int) {
		t.Helper()
		var want []float64
		var reading []string
		first, tagOf := 0, m.Chain.Reader.Labels
		for _, sentence := range m.Chain.Emissions {
			masked := make([][]float64, len(sentence))
			for token, row := range sentence {
				masked[token] = slices.Clone(row)
				for state := range row {
					if tags, limited := only[first+token]; limited && !slices.Contains(tags, tagOf[state]) {
						masked[token][state] = math.Inf(-1)
					}
				}
			}
			d, err := crf.New(masked, m.Chain.Transitions)
			if err != nil {
				t.Fatal(err)
			}
			for _, states := range d.Marginals() {
				for _, column := range columns {
					want = append(want, 0)
					for state, p := range states {
						if slices.Contains(column, tagOf[state]) {
							want[len(want)-1] += p
						}
					}
				}
			}
			path, _ := crf.Viterbi(masked, m.Chain.Transitions)
			for _, span := range m.Chain.Reader.Read(path) {
				reading = append(reading, strings.Join(m.Tokens[first+span.Start:first+span.End], " ")+" "+m.Tags[span.Label])
			}
			first += len(sentence)
		}
		var got []float64
		_ = tab.MustEval(`() => [...document.querySelectorAll("[data-p]")].map((e) => Number(e.dataset.p))`).Unmarshal(&got)
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-5 }) {
			t.Errorf("%s, the marginals are\n%.4f, and should be\n%.4f", when, got, want)
		}
		spans := tab.MustEval(`() => [...document.querySelectorAll(".entity")].map((e) => e.textContent).join("|")`).Str()
		if spans != strings.Join(reading, "|") {
			t.Errorf("%s, the best path reads %q, and should read %q", when, spans, reading)
		}
	}
	at := func(token, column int) *rod.Element {
		return tab.MustElement(fmt.Sprintf(`[data-at="%d %d"]`, token, column))
	}
	agrees("at first", nil)
	at(2, 3).MustClick()
	agrees("with a pin", map[int][]int{2: {2}})
	tab.Keyboard.MustType(input.Enter)
	agrees("with a ban", map[int][]int{2: {0, 1, 3}})
	tab.Keyboard.MustType(input.ArrowDown, input.ArrowLeft, input.Enter)
	agrees("with a parent pinned too", map[int][]int{2: {0, 1, 3}, 3: {1, 2}})
	at(5, 0).MustSelect("is not Name")
	only := map[int][]int{2: {0, 1, 3}, 3: {1, 2}, 5: {0, 3}}
	agrees("after a word's menu", only)
	at(5, 0).MustSelect("is not O")
	at(5, 0).MustSelect("is not " + hostile)
	if only[5] = []int{3}; !strings.Contains(tab.MustElement("[role=status]").MustText(), "No path") {
		t.Error("every tag of a token can be forbidden")
	}
	agrees("after a ban too many", only)

	tab.MustElement("[aria-expanded=true]").MustClick()
	columns = [][]int{{0}, {1, 2}, {3}}
	agrees("folded", only)
	tab.MustElement("button.control").MustClick()
	agrees("cleared", nil)

	at(2, 1).MustClick()
	tab.KeyActions().Press(input.ShiftLeft).Type(input.Enter).MustDo()
	agrees("after a pin, and the notebook's Shift+Enter", map[int][]int{2: {0}})

	for _, sentence := range m.Chain.Emissions {
		for _, scores := range sentence {
			copy(scores[1:], []float64{-50, -50, -50, -50}) // nothing is a Name
		}
	}
	m.Chain.Emissions[0][0][0], m.Pins = math.Inf(-1), []nerlib.Pin{{Token: 0, Tag: hostile}}
	tab = open(LiveMarginals(m))
	columns = [][]int{{0}, {3}, {1, 2}}
	agrees("with the empty column last", nil)
	if got := at(0, 2).MustText(); got != "● 1.00" || !strings.Contains(tab.MustElement("body").MustText(), "Pinned: a (token 0) is") {
		t.Errorf("the square of a pin that was given shows %q, or no line says that it was", got)
	}
}

func testExplorer(t *testing.T, open func(page.Page) *rod.Page) {
	h, err := hierarchy.New().Tag("Name", "First", hostile).Tag("Date").TagSet("T1", "Name").TagSet("T2", "First", "Date").Build()
	if err != nil {
		t.Fatal(err)
	}
	notes := storage.Annotated{Stats: &data.Stats{Name: "notes", Tags: map[string]int{"Name": 1234}}, TagSet: h.TagSets()[0]}
	tab := open(page.Page{Explorer(h, []storage.Annotated{notes}, h.TagSets()[1])})
	menus := tab.MustElements("select")
	agrees := func(set *hierarchy.TagSet, label string) {
		t.Helper()
		var got []string
		_ = tab.MustEval(`() => [...document.querySelectorAll("[data-allowed]")].map((e) => e.dataset.allowed)`).Unmarshal(&got)
		if want := set.Fine(label); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("%s's %s allows %q, and should allow %q", set.Name(), label, got, want)
		}
	}
	agrees(h.TagSets()[1], hierarchy.Other)
	menus[1].MustFocus().MustType(input.ArrowUp)
	agrees(h.TagSets()[1], "Date")
	menus[0].MustSelect("notes")
	menus[1].MustSelect("Name")
	agrees(notes.TagSet, "Name")
	if got := tab.MustElement("td.chosen").MustText(); got != "1,234" {
		t.Errorf("the corpus's count of Name is %q", got)
	}
}
