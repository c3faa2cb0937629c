package annotator

import (
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/internal/partial"
	"github.com/tagloom/tagloom/nerlib/annotate"
)

// These types are the messages of annotator.js. internal/live/types.d.ts has the same ones for the script.

// An action is what a request asks for.
type action string

const (
	show   action = "show"   // the sentence that waits for an answer
	status action = "status" // nothing but the counts
	open   action = "open"   // the stored sentence Number
	list   action = "list"   // the stored sentences that have the text Query, from Offset on

	// These act on the card that the request names.
	mark    action = "mark"    // give Span's tokens the Label
	relabel action = "relabel" // give the existing Span the Label
	suggest action = "suggest" // take the suggestion
	undo    action = "undo"
	accept  action = "accept"
	skip    action = "skip"
)

type request struct {
	Do      action    `json:"do"`
	Card    int       `json:"card"`
	Version int       `json:"version"` // of the card, as the page shows it
	Span    data.Span `json:"span"`
	Label   string    `json:"label"`
	Typed   bool      `json:"typed"` // the label is as a person typed it, such as the start of a tag
	Nest    bool      `json:"nest"`
	Number  int       `json:"number"`
	Query   string    `json:"query"`
	Offset  int       `json:"offset"`
}

type reply struct {
	Counts counts   `json:"counts"`
	Card   *card    `json:"card,omitempty"`
	List   *listing `json:"list,omitempty"`
	Before int      `json:"before"`          // the stored sentence to go back to, or -1
	End    string   `json:"end,omitempty"`   // why there is no card, unless it is still being chosen
	Stale  string   `json:"stale,omitempty"` // why the request was not carried out, though the card has changed
}

type counts struct {
	Corpus  string `json:"corpus"`
	Review  bool   `json:"review"`
	Saved   int    `json:"saved"` // all that the corpus has
	Changed int    `json:"changed"`
	Left    int    `json:"left"`
	Guesses int    `json:"guesses"`
	Right   int    `json:"right"`
	Models  int    `json:"models"`
	Working string `json:"working,omitempty"` // what runs in the background
	Trouble string `json:"trouble,omitempty"`
}

// A card is a sentence that can be corrected.
type card struct {
	sentence
	ID         int      `json:"id"`
	Version    int      `json:"version"`
	Current    bool     `json:"current"` // it is the one that waits, and not one that was opened again
	Choices    []choice `json:"choices"`
	Remarks    []string `json:"remarks"`
	Suggestion string   `json:"suggestion,omitempty"`
}

type sentence struct {
	Number int      `json:"number"` // in the corpus, or -1
	Words  []string `json:"words"`
	Spaced []bool   `json:"spaced"` // whether there is space before each word
	Spans  []span   `json:"spans"`
}

type span struct {
	data.Span
	Color string `json:"color"`
	Guess bool   `json:"guess"`
}

type choice struct {
	Label string   `json:"label"`
	Color string   `json:"color"`
	Under []choice `json:"under"`
}

type listing struct {
	Sentences []sentence `json:"sentences"`
	Offset    int        `json:"offset"`
	Total     int        `json:"total"`
}

func sentenceOf(s *data.Sentence, number int) sentence {
	out := sentence{Number: number, Words: s.Words(), Spaced: make([]bool, len(s.Tokens)), Spans: []span{}}
	for t := 1; t < len(s.Tokens); t++ {
		out.Spaced[t] = s.Tokens[t].Start > s.Tokens[t-1].End
	}
	for _, label := range annotate.Labels(s) {
		out.Spans = append(out.Spans, span{Span: label, Color: colorOf(label.Label)})
	}
	return out
}

func choicesOf(all []annotate.Choice) []choice {
	out := []choice{}
	for _, c := range all {
		out = append(out, choice{c.Label, colorOf(c.Label), choicesOf(c.Under)})
	}
	return out
}

func colorOf(label string) string {
	if partial.IsRegion(label) {
		return layout.CSSColor("O")
	}
	return layout.CSSColor(strings.TrimPrefix(label, data.Unknown))
}
