package nerlib

import (
	"cmp"
	"context"
	"slices"

	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/model"
	"github.com/tagloom/tagloom/nerlib/internal/view"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib/crf"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/tagger"
)

// A Table gives each tag's probability at each token. Every row adds up to 1.
type Table struct {
	Name      string      `json:"name,omitempty"` // of the head
	Tags      []string    `json:"tags"`           // Other first
	Marginals [][]float64 `json:"marginals"`      // [token][tag]

	Columns []Column `json:"-"` // the tags, nested as the hierarchy has them
	Chain   *Chain   `json:"-"` // nil for a model that has no CRF, and for a text of more than 200 tokens

	own *Table // the same head in its own labels, where no tag-set was asked for
}

// A Column is a tag of a [Table], or a parent of several, with the columns Under it in the hierarchy.
type Column = view.Column

// Summed returns the marginals with each tag's own replaced by the sum of it and all under
// it, and the tags for which that is a change. In a table, a parent means only the rest of it.
func (t Table) Summed() (marginals [][]float64, parents []string) {
	for _, row := range t.Marginals {
		marginals = append(marginals, slices.Clone(row))
	}
	for columns := slices.Clone(t.Columns); len(columns) > 0; columns = append(columns[1:], columns[0].Under...) {
		if c := columns[0]; c.Tag >= 0 && len(c.Under) > 0 {
			parents = append(parents, c.Name)
			for token, row := range t.Marginals {
				for _, place := range c.Tags()[1:] {
					marginals[token][c.Tag] = min(1, marginals[token][c.Tag]+row[place])
				}
			}
		}
	}
	return marginals, parents
}

// A Chain is the scores behind a [Table], for working with package crf.
type Chain struct {
	Emissions   [][][]float64 // [sentence][token][state]
	Transitions *crf.Transitions
	Reader      crf.Reader // its labels are places among the table's tags
}

const longestChain = 200 // tokens

// Marginals is what a model believes about each token of a text.
//
// Indep and MTL have no one distribution, but one for each of their Heads. Their
// own Table takes each row from the head that decides that token, or, where
// none votes, from the head least sure of Other.
//
// MaxEnt's rows are local probabilities: each takes as given the label that
// greedy search chose for the token before.
type Marginals struct {
	About
	Tokens []string `json:"tokens"`
	Table
	Heads []Table `json:"heads,omitempty"`

	// Inner has a table for each depth of a nested model below the first, which is the Table. It gives the probability
	// that a token is in an entity so far inside others.
	Inner []Table `json:"inner,omitempty"`

	Pins []Pin `json:"-"` // those of the options, each for one token by its number
}

// Tables returns those to show: the only one, or one for each head. A head has
// its own labels there, unless a tag-set was asked for.
func (m *Marginals) Tables() (tables []Table) {
	for _, head := range m.Heads {
		tables = append(tables, *cmp.Or(head.own, &head))
	}
	if len(tables) == 0 {
		return []Table{m.Table}
	}
	return tables
}

// newTable returns an empty table of a head, in its own states or in the labels that are asked for.
func newTable(v *view.View, head lattice.HeadDecoder, own, chained bool) Table {
	t, reader := Table{Name: head.Name, Tags: v.Labels, Marginals: [][]float64{}}, head.Reader
	meaning := func(j int) (string, []string) { return v.Wanted.Tag(v.Labels[j]), v.Wanted.Fine(v.Labels[j]) }
	if own {
		t.Tags, reader.Labels = head.StateNames(), make([]int, head.Forms())
		meaning = func(j int) (string, []string) { return head.States[j].Name, head.States[j].Fine }
		for form := range reader.Labels {
			reader.Labels[form] = lattice.StateOf(form)
		}
	}
	t.Columns = view.Columns(v.Hierarchy, t.Tags, meaning)
	if chained {
		t.Chain = &Chain{Transitions: head.Transitions, Reader: reader}
	}
	return t
}

// add appends a sentence's rows, and the emissions behind them.
func (t *Table) add(rows, emissions [][]float64) {
	t.Marginals = append(t.Marginals, rows...)
	if t.Chain != nil && len(rows) > 0 {
		var kept [][]float64
		for _, row := range emissions {
			kept = append(kept, slices.Clone(row))
		}
		t.Chain.Emissions = append(t.Chain.Emissions, kept)
	}
}

// Marginals returns the probability of each tag at each token of a text.
func (m *Model) Marginals(ctx context.Context, text string, opts Options) (*Marginals, error) {
	v, err := m.view("marginals", tagging(message.Exact, message.Calibrated, message.Pins, message.Fine, message.Limit), opts, nil)
	if err != nil {
		return nil, err
	}
	doc, tokens := m.core.Info.Cutting.Tokenize(text), 0
	pinned, err := v.Pinned(&doc, opts.Pins)
	if err != nil {
		return nil, err
	}
	placed := view.Placed(&doc, opts.Pins)
	for i, s := range doc.Sentences {
		tokens += len(s.Tokens)
		if opts.Limit > 0 && tokens-len(s.Tokens) > opts.Limit+tagger.LongestPassage {
			doc.Sentences = doc.Sentences[:i] // too far on to matter to the tokens shown
			break
		}
	}
	result := &Marginals{Tokens: []string{}, Table: Table{Tags: v.Labels, Marginals: [][]float64{}}}
	chained := m.core.Design().Neural && tokens <= min(longestChain, cmp.Or(opts.Limit, tokens))
	for _, each := range v.Weigher.PerHead {
		head := newTable(v, each, opts.Fine, chained)
		if len(v.PerHead) > 1 && opts.TagSet == "" && opts.Like == nil {
			head.own = new(newTable(v, each, true, chained))
		}
		result.Heads = append(result.Heads, head)
	}
	for range m.core.Info.InnerLayers {
		inner := newTable(v, v.PerHead[0], opts.Fine, false)
		inner.Name = ""
		result.Inner = append(result.Inner, inner)
	}
	err = v.ScannerGiven(pinned).Scan(ctx, []data.Document{doc}, nil, func(r *lattice.Prediction) {
		n, weighed := len(r.Sentence.Tokens), r.By(v.Weigher)
		if opts.Limit > 0 {
			n = min(n, opts.Limit-len(result.Tokens))
		}
		result.Tokens = append(result.Tokens, r.Sentence.Words()[:n]...)
		for k := range v.PerHead {
			rows := weighed.Marginals(k)
			if opts.Fine {
				rows = weighed.OwnMarginals(k)
			}
			result.Heads[k].add(rows[:n], weighed.Heads[k].Emissions)
			if own := result.Heads[k].own; own != nil {
				own.add(weighed.OwnMarginals(k)[:n], weighed.Heads[k].Emissions)
			}
		}
		for depth, rows := range weighed.InnerMarginals(opts.Fine) {
			result.Inner[depth].add(rows[:n], nil)
		}
		for t := range n {
			result.Marginals = append(result.Marginals, weighed.Marginals(r.Speaker(t))[t])
		}
	})
	if err != nil {
		return nil, err
	}
	warnings := warnOfNoCRF(m.core)
	if tokens > len(result.Tokens) {
		warnings = warnings.And("marginals are capped at the first %d tokens of the text", len(result.Tokens))
	}
	result.About = about(v, warnings...)
	result.Pins = slices.DeleteFunc(placed, func(pin Pin) bool { return pin.Token >= len(result.Tokens) })
	if len(result.Heads) == 1 {
		result.Table, result.Heads = result.Heads[0], nil
		result.Name = ""
	}
	if opts.Fine {
		result.TagSet = "fine"
	}
	return result, nil
}

// warnOfNoCRF says what the rows are where they are not a CRF's marginals.
func warnOfNoCRF(m *model.Model) (w view.Warnings) {
	switch m.Info.Kind {
	case MaxEnt:
		return w.And("these are MaxEnt's local probabilities along its greedy path: each takes the label chosen before it as given")
	case Imported:
		return w.And("%s has no CRF: these are its probabilities for each word by itself", m.Name())
	}
	return nil
}
