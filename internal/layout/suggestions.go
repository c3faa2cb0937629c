package layout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/nerlib"
)

// Suggestion lays out the proposed relations, each with its evidence and examples.
func Suggestion(s *nerlib.Suggestion) Page {
	page := Page{titlef("%s: %s", joined(s.Corpora), counted(len(s.Relations), "relation", "relations"))}
	if len(s.Relations) > 0 {
		page = append(page, relationTable(s.Relations), Note("Overlap: how often a mention that has the first label also has the second. "+
			"Each corpus is tagged by a model of the other. Gold counts the first label's gold mentions, and tagged those that its model finds."))
	}
	if slices.ContainsFunc(s.Relations, func(r nerlib.Relation) bool { return r.CatchAll && !r.Implied }) {
		page = append(page, Note("* A guess: of the labels that together make up the broad one, this looks like the one that takes the rest."))
	}
	if slices.ContainsFunc(s.Relations, func(r nerlib.Relation) bool { return r.RunnerUp }) {
		page = append(page, Note("** A guess: both corpora have both labels, and where a model reads the first, the second is its next choice."))
	}
	if len(s.Offered) > 0 {
		const accept = "Only the models speak for these, and a model has to call an unfamiliar name something. If one is right, add it with " +
			"hierarchy same %[1]s A B, or for under with hierarchy link %[1]s A B."
		page = append(page, Title("Offered, and not stored"), relationTable(s.Offered), notef(accept, cmp.Or(s.Name, "NAME")))
	}
	if len(s.Unrelated) > 0 {
		page = append(page, plain("No clear relation: "+joined(s.Unrelated)+"."))
	}
	if s.Name != "" {
		const advice = "read it first: hierarchy show %[1]s draws it, and hierarchy same, link and unlink change it."
		page = append(page, Text("Stored the hierarchy %s. Models may be wrong, so "+advice, s.Name))
	}
	return framed(nerlib.About{Corpus: joined(s.Corpora), Synthetic: s.Synthetic, Warnings: s.Warnings}, page...)
}

func relationTable(relations []nerlib.Relation) Table {
	table := Table{Header: []string{"relation", "support", "gold", "tagged", "examples"}, Numeric: []bool{false, true, true, true}}
	share := func(o nerlib.Overlap) Line { return faint(fmt.Sprintf("%d/%d", o.Shared, o.Mentions)) }
	for _, r := range relations {
		verb := "same as"
		if r.Kind == nerlib.Under {
			verb = "under"
		}
		relation := slices.Concat(strong(r.A), plain("\n  "+verb+" "+r.B))
		if r.Implied {
			relation = append(relation, faint(" (implied)")...)
		} else if r.CatchAll {
			relation = append(relation, faint(" *")...)
		} else if r.RunnerUp {
			relation = append(relation, faint(" **")...)
		}
		table.Add(relation, Text("%.2f", r.Support), share(r.Gold), share(r.Tagged), plain(strings.Join(r.Examples, "; ")))
	}
	return table
}

// Suspects lays out the gravest doubt of each sentence, in context.
func Suspects(s *nerlib.Suspects) Page {
	title := titlef("%s: held-out models doubt %s of %s", s.Corpus, number(s.Total), counted(s.Sentences, "sentence", "sentences"))
	if s.Total == 0 {
		return framed(s.About, title)
	}
	table := Table{Header: []string{"sentence", "score", "context", "gold", "they prefer"}, Numeric: []bool{true, true}}
	for _, one := range s.Suspects[:min(len(s.Suspects), mostCases)] {
		d := one.Doubt
		table.Add(faint(fmt.Sprint(one.Sentence)), Text("%.2f", one.Score), inContext(d.Excerpt), mention(d.Gold), mention(d.Predicted))
	}
	const advice = "judge each case yourself: the command show has each whole sentence"
	caveat := notef("The models have an F1 of %s, so %s of %s.", percent(s.F1), advice, s.Corpus)
	return framed(s.About, slices.Concat(Page{title, table}, shortened(len(table.Rows), s.Total), Page{caveat})...)
}
