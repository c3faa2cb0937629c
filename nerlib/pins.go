package nerlib

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tagloom/tagloom/data"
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

// Pins are those of one text. [Options] points to them, so that it can be compared.
type Pins []Pin

// ParsePin reads one such as "3=City" or "Lincoln=!Name".
func ParsePin(text string) (pin Pin, err error) {
	at := strings.LastIndex(text, "=")
	pin.Tag, pin.Not = strings.CutPrefix(strings.TrimSpace(text[at+1:]), data.Not)
	pin.Text = strings.TrimSpace(text[:max(at, 0)])
	if pin.Text == "" || pin.Tag == "" {
		return pin, fmt.Errorf("%q is not a pin such as 3=City or Lincoln=!Name", text)
	}
	if n, err := strconv.Atoi(pin.Text); err == nil {
		pin.Token, pin.Text = n, ""
	}
	return pin, nil
}

// String undoes [ParsePin].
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

// pin makes pins evidence about a text.
func (q *question) pin(doc *data.Document, pins *Pins) error {
	if pins == nil {
		return nil
	}
	q.pinned = map[*data.Sentence][]lattice.Evidence{}
	type claimed struct {
		pins []string
		fine []string // that they leave
	}
	known := map[place]claimed{}
	for _, pin := range *pins {
		claim, rows, err := q.rowsOf(pin)
		if err != nil {
			return err
		}
		places, err := pin.places(doc)
		if err != nil {
			return err
		}
		for _, at := range places {
			before, again := known[at]
			if !again {
				before.fine = q.model.hierarchy.FineTags()
			}
			left := slices.DeleteFunc(before.fine, func(tag string) bool { return slices.Contains(claim.Fine, tag) == claim.Not })
			if !q.narrowTo(at, rows) || len(left) == 0 {
				return fmt.Errorf("the pins %s and %s are at odds: together they leave %q no tag",
					strings.Join(before.pins, ", "), pin, at.sentence.Word(at.token))
			}
			known[at] = claimed{append(before.pins, pin.String()), left}
		}
		q.Evidence = q.evidence
	}
	return nil
}

// rowsOf returns what a pin says of a token, by view.
func (q *question) rowsOf(pin Pin) (claim lattice.Claim, rows [][]float32, err error) {
	claim, known := q.model.claimOf(pin.Tag, q.Wanted)
	if !known {
		return claim, nil, fmt.Errorf("the pin %s: %s has no tag %q%s", pin, q.Model, pin.Tag, q.didYouMean(pin.Tag, ""))
	}
	claim.Not = pin.Not
	states, exact := q.statesOf(claim)
	if !exact {
		return claim, nil, fmt.Errorf("the pin %s: %s does not tell %s from other tags; pin one that it has learnt", pin, q.Model, pin.Tag)
	}
	for k, view := range q.Views {
		rows = append(rows, lattice.RowsOf(view.Head, states[k]).Either)
	}
	return claim, rows, nil
}

// narrowTo adds a row for each view to a token's evidence, and reports whether that leaves any view a state.
func (q *question) narrowTo(at place, rows [][]float32) (possible bool) {
	for len(q.pinned[at.sentence]) < len(rows) {
		q.pinned[at.sentence] = append(q.pinned[at.sentence], make(lattice.Evidence, len(at.sentence.Tokens)))
	}
	for k, evidence := range q.pinned[at.sentence] {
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
