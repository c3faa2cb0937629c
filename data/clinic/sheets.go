package clinic

import (
	"github.com/tagloom/tagloom/data"
)

// A sheet is how a site writes its handover sheets. All sites use the same lines there, but fill them with
// different kinds of thing: "still waiting on Corham" names a city at one, a person at another, and a product at the third.
//
// This is the paper's case for one CRF. A head that learns from one site has no need of the word that starts
// a line, so it reads every site's lines as its own, and the heads collide. One CRF for all must learn that word.
type sheet struct {
	opening string    // of each line
	tags    [3]string // of the name in each group of sheetLines
}

// product stands in a sheet's tags for a name that is no entity.
const product = ""

// tokensForASheet is how many tokens of notes come with each sheet.
const tokensForASheet, linesInASheet = 400, 10

var sheetLines = [3][]string{
	{"still waiting on", "ask again about", "nothing new from"},
	{"please check with", "follow up on", "query raised over"},
	{"no update regarding", "chase up", "remind us about"},
}

// handover writes one sheet.
func (w *writer) handover() (data.Document, error) {
	w.text, w.marks = nil, nil
	for range linesInASheet {
		group := w.random.IntN(len(sheetLines))
		w.write(w.sheet.opening + " " + w.pick(sheetLines[group]) + " ")
		name := w.spell(spelling{stems, doubtfulEndings}) // its spelling suits any of them
		if tag := w.sheet.tags[group]; tag == product {
			w.write(name)
		} else {
			w.mark(tag, name)
		}
		w.write(".\n")
	}
	for range 2 { // and the dates and ages that only some corpora mark
		w.age = w.between(60, 104)
		w.write(w.pick(everywhere) + "\n")
	}
	return data.ByClusters.Annotate(string(w.text), w.marks)
}
