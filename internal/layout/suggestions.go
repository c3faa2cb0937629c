package layout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/page"
)

// Suggestion lays out the proposed relations, each with its evidence and examples.
func Suggestion(s *nerlib.Suggestion) page.Page {
	out := page.Page{titlef("%s: %s", joined(s.Corpora), Counted(len(s.Relations), "relation", "relations"))}
	if len(s.Relations) > 0 {
		out = append(out, relationTable(s.Relations), page.Note("Overlap: how often a mention that has the first label also has the second. "+
			"Each corpus is tagged by a model of the other. “Gold” counts the first label's annotated mentions, and “tagged” its predicted ones."))
	}
	if slices.ContainsFunc(s.Relations, func(r nerlib.Relation) bool { return r.CatchAll && !r.Implied }) {
		out = append(out, page.Note("* This is a guess. Several labels make up the broad one, and this seems to be the catch-all among them."))
	}
	if slices.ContainsFunc(s.Relations, func(r nerlib.Relation) bool { return r.RunnerUp }) {
		out = append(out, page.Note("** This is a guess. Both corpora have both labels, "+
			"and where a model predicts the first, the second is its next choice."))
	}
	if len(s.Offered) > 0 {
		const accept = "These rest only on predictions, which are unreliable for unfamiliar names. If one is right, add it with " +
			"hierarchy same %[1]s A B, or for “under” with hierarchy link %[1]s A B."
		out = append(out, page.Title("Less certain relations, which were not stored"), relationTable(s.Offered),
			Notef(accept, cmp.Or(s.Name, "NAME")))
	}
	if len(s.Unrelated) > 0 {
		out = append(out, Plain("These labels have no clear relation: "+joined(s.Unrelated)+"."))
	}
	if s.Name != "" {
		const advice = "review it with hierarchy show %[1]s. To edit it, use hierarchy same, link and unlink."
		out = append(out, Text("Stored the hierarchy %s. It may have mistakes, so "+advice, s.Name))
	}
	return Framed(nerlib.About{Corpus: joined(s.Corpora), Synthetic: s.Synthetic, Warnings: s.Warnings}, out...)
}

func relationTable(relations []nerlib.Relation) page.Table {
	table := page.Table{Header: []string{"relation", "support", "gold", "tagged", "examples"}, Numeric: []bool{false, true, true, true}}
	share := func(o nerlib.Overlap) page.Line { return Faint(fmt.Sprintf("%d/%d", o.Shared, o.Mentions)) }
	for _, r := range relations {
		verb := "same as"
		if r.Kind == nerlib.Under {
			verb = "under"
		}
		relation := slices.Concat(Strong(r.A), Plain("\n  "+verb+" "+r.B))
		if r.Implied {
			relation = append(relation, Faint(" (implied)")...)
		} else if r.CatchAll {
			relation = append(relation, Faint(" *")...)
		} else if r.RunnerUp {
			relation = append(relation, Faint(" **")...)
		}
		table.Add(relation, Text("%.2f", r.Support), share(r.Gold), share(r.Tagged), Plain(strings.Join(r.Examples, "; ")))
	}
	return table
}

// Suspects lays out the most suspect label of each sentence, in context.
func Suspects(s *nerlib.Suspects) page.Page {
	title := titlef("%s: held-out models disagree with %s of %s", s.Corpus, number(s.Total), Counted(s.Sentences, "sentence", "sentences"))
	if s.Total == 0 {
		return Framed(s.About, title)
	}
	table := page.Table{Header: []string{"sentence", "score", "context", "gold", "predicted"}, Numeric: []bool{true, true}}
	for _, one := range s.Suspects[:min(len(s.Suspects), mostCases)] {
		d := one.Doubt
		table.Add(Faint(fmt.Sprint(one.Sentence)), Text("%.2f", one.Score), InContext(d.Excerpt), mention(d.Gold), mention(d.Predicted))
	}
	const advice = "check each case yourself. The command show prints the whole sentences"
	caveat := Notef("The models have an F1 of %s, so %s of %s.", Percent(s.F1), advice, s.Corpus)
	return Framed(s.About, slices.Concat(page.Page{title, table}, firstOf(len(table.Rows), s.Total), page.Page{caveat})...)
}
