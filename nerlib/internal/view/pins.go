package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// A Pin says that a token is under a tag, or is not. Answers are then conditional on that.
type Pin struct {
	Token int    // counting from 0 through the whole text
	Text  string // if it is not empty, it takes the place of Token: every token, or run of them, that has this text
	Tag   string // a tag or a label; O is no entity
	Not   bool
}

// String returns the pin as a user writes it, such as "3=City".
func (p Pin) String() string {
	where, tag := p.Text, p.Tag
	if where == "" {
		where = strconv.Itoa(p.Token)
	}
	if p.Not {
		tag = data.Not + tag
	}
	return where + "=" + tag
}

// A place is a token of a text.
type place struct {
	sentence *data.Sentence
	token    int
}

// places returns the tokens that a pin means.
func (p Pin) places(doc *data.Document) (found []place, err error) {
	wanted, words := strings.Join(strings.Fields(p.Text), ""), []string(nil)
	for i := range doc.Sentences {
		s := &doc.Sentences[i]
		for start := range s.Tokens {
			end, rest := start, wanted
			for ; rest != "" && end < len(s.Tokens) && strings.HasPrefix(rest, s.Word(end)); end++ {
				rest = rest[len(s.Word(end)):]
			}
			if wanted == "" && len(words) == p.Token {
				end++
			}
			for t := start; t < end && rest == ""; t++ {
				found = append(found, place{s, t})
			}
			words = append(words, s.Word(start))
		}
	}
	switch {
	case len(found) > 0:
		return found, nil
	case wanted == "":
		return nil, fmt.Errorf("the pin %s: the text has %d tokens, numbered from 0", p, len(words))
	}
	slices.Sort(words)
	return nil, fmt.Errorf("the pin %s: the text has no token %q%s", p, p.Text, message.DidYouMean(p.Text, slices.Compact(words)))
}

// Placed returns a pin for each token that some pins mean, by its number in the text. [View.Pinned] says if one means none.
func Placed(doc *data.Document, pins []Pin) (placed []Pin) {
	first, tokens := map[*data.Sentence]int{}, 0
	for i := range doc.Sentences {
		first[&doc.Sentences[i]], tokens = tokens, tokens+len(doc.Sentences[i].Tokens)
	}
	for _, pin := range pins {
		places, _ := pin.places(doc)
		for _, at := range places {
			placed = append(placed, Pin{Token: first[at.sentence] + at.token, Tag: pin.Tag, Not: pin.Not})
		}
	}
	return placed
}

// Known is evidence about some sentences, by head.
type Known map[*data.Sentence][]lattice.Evidence

// Pinned returns what pins say of a text.
func (v *View) Pinned(doc *data.Document, pins []Pin) (Known, error) {
	type claimed struct {
		pins []string
		fine []string // the tags that they leave
	}
	known, claims := Known{}, map[place]claimed{}
	for _, pin := range pins {
		claim, rows, err := v.rowsOf(pin)
		if err != nil {
			return nil, err
		}
		places, err := pin.places(doc)
		if err != nil {
			return nil, err
		}
		for _, at := range places {
			before, again := claims[at]
			if !again {
				before.fine = v.Hierarchy.FineTags()
			}
			left := slices.DeleteFunc(before.fine, func(tag string) bool { return slices.Contains(claim.Fine, tag) == claim.Not })
			if !known.narrow(at, rows) || len(left) == 0 {
				return nil, fmt.Errorf("the pins %s and %s are at odds: together they leave %q no tag",
					strings.Join(before.pins, ", "), pin, at.sentence.Word(at.token))
			}
			claims[at] = claimed{append(before.pins, pin.String()), left}
		}
	}
	return known, nil
}

// said returns what an annotator has said of a sentence, in spans that do not overlap. Those that are also in whole
// are entities whose ends are pinned too. A span is left out if its tag is one that the model has not learnt.
func (v *View) said(s *data.Sentence, spans, whole []data.Span) Known {
	known := Known{}
	for _, span := range spans {
		tag, not := strings.CutPrefix(strings.TrimPrefix(span.Label, data.Unknown), data.Not)
		claim, _, err := v.rowsOf(Pin{Tag: tag, Not: not})
		if err != nil {
			continue
		}
		states, _ := v.scope.statesOf(claim, v.Decoder)
		hasEnds := !not && tag != hierarchy.Other && slices.Contains(whole, span)
		for t := span.Start; t < span.End || hasEnds && t == span.End && t < len(s.Tokens); t++ {
			var byHead [][]float32
			for k, head := range v.PerHead {
				rows := lattice.JoinedRowsOf(head.Head, states[k])
				row := rows.Either
				if hasEnds {
					row = rows.At(t-span.Start, span.End-span.Start)
				}
				byHead = append(byHead, row)
			}
			known.narrow(place{s, t}, byHead) // an entity that follows another starts with a begin form, which that one allows
		}
	}
	return known
}

// rowsOf returns what a pin says of a token, by head.
func (v *View) rowsOf(pin Pin) (claim lattice.Claim, rows [][]float32, err error) {
	claim, known := v.scope.claimOf(pin.Tag, v.Wanted)
	if !known {
		near := message.DidYouMean(pin.Tag, v.scope.Names(v.Wanted))
		return claim, nil, fmt.Errorf("the pin %s: %s has no tag %q%s", pin, v.Model.Name(), pin.Tag, near)
	}
	claim.Not = pin.Not
	states, exact := v.scope.statesOf(claim, v.Decoder)
	if !exact {
		return claim, nil, fmt.Errorf("the pin %s: %s does not tell %s from other tags; pin one that it has learnt", pin, v.Model.Name(), pin.Tag)
	}
	for k, head := range v.PerHead {
		rows = append(rows, lattice.RowsOf(head.Head, states[k]).Either)
	}
	return claim, rows, nil
}

// narrow adds a row for each head to a token's evidence, and reports whether that leaves any head a state.
func (known Known) narrow(at place, rows [][]float32) (possible bool) {
	for len(known[at.sentence]) < len(rows) {
		known[at.sentence] = append(known[at.sentence], make(lattice.Evidence, len(at.sentence.Tokens)))
	}
	for k, evidence := range known[at.sentence] {
		row := lattice.Evidence{evidence[at.token]}.And(lattice.Evidence{rows[k]})[0]
		if slices.Max(row) > 0 {
			possible = true
		} else { // what is left is none of this head's entities
			row[0] = 1
		}
		evidence[at.token] = row
	}
	return possible
}
