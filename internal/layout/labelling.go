package layout

import (
	"fmt"
	"strconv"

	"github.com/tagloom/tagloom/internal/dataset"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/annotate"
	"github.com/tagloom/tagloom/nerlib/rules"
	"github.com/tagloom/tagloom/plots/page"
)

// Batch lays out the sentences that are worth labelling next.
func Batch(b *nerlib.Batch) page.Page {
	const longest = 2000 // characters
	table := page.Table{Header: []string{"sentence", "uncertainty", "prediction"}, Numeric: []bool{true, true}}
	for _, c := range b.Sentences {
		text := []rune(c.Text)
		table.Add(Faint(strconv.Itoa(c.Sentence)), Text("%.3f", c.Score), marked(text[:min(len(text), longest)], c.Entities, nil))
	}
	const meaning = "This shows %s of the %s that are left. Uncertainty is the prediction's negative log probability per token."
	return Framed(b.About, titlef("The sentences of %[2]s that %[1]s is least certain of", b.Model, b.Corpus), table,
		Notef(meaning, Counted(len(b.Sentences), "sentence", "sentences"), number(b.Left)))
}

// Draft lays out a sentence that waits for an answer: with its labels, and then with its tokens numbered.
func Draft(d *annotate.Draft, saved int) page.Page {
	s := &d.Sentence
	var numbered page.Line
	for t, word := range s.Words() {
		numbered = append(numbered, page.Run{Text: fmt.Sprint(t, ":"), Style: page.Faint}, page.Run{Text: word + " "})
	}
	title := titlef("Sentence %d (%s saved)", d.Number, number(saved))
	return page.Page{title, marked([]rune(s.Text), dataset.Entities(s, s.Labelled()...), nil), numbered}
}

// Keys lays out what an annotator can type.
func Keys(tags []string) page.Page {
	table := page.Table{}
	for _, key := range [][2]string{
		{"y", "the labels are right: save the sentence"},
		{"3-4 TAG", "tokens 3 to 4 are one entity; the tag's first letters will do"},
		{"3 ?TAG; 5 +TAG", "some tag under TAG; a new tag"},
		{"3 O; 5 !TAG; 7 ?", "no entity; anything but that tag; unknown"},
		{"s, u, q, h", "skip, undo, quit, show this help"},
	} {
		table.Add(page.Line{{Text: key[0], Style: page.Code}}, Plain(key[1]))
	}
	if len(tags) == 0 {
		return page.Page{table, page.Note("There are no tags yet.")}
	}
	return page.Page{table, page.Note("Tags: " + joined(tags) + ".")}
}

// Rules lays out rules, in their order.
func Rules(item storage.RulesItem) page.Page {
	table := page.Table{Header: []string{"rule", "tag", "matches"}, Numeric: []bool{true}}
	for i, r := range item.Rules {
		table.Add(numeral(i+1), ruleTag(r), source(r))
	}
	return page.Page{titlef("The rules %s", item.Name), table}
}

func ruleTag(r rules.Rule) page.Line {
	if r.Not {
		return append(Plain("not "), Tag(r.Tag)...)
	}
	return Tag(r.Tag)
}

func source(r rules.Rule) page.Line {
	line := page.Line{{Text: r.Pattern, Style: page.Code}}
	if r.Pattern == "" {
		line = Plain(Counted(r.Words, "word or phrase", "words or phrases"))
	}
	if r.File != "" {
		line = append(line, Faint(" from "+r.File)...)
	}
	if r.IgnoreCase {
		line = append(line, Faint(" in any case")...)
	}
	return line
}

// ruleEffects lays out what each rule did to a score, if there were any.
func ruleEffects(effects []nerlib.RuleEffect) page.Page {
	if len(effects) == 0 {
		return nil
	}
	table := NewTable(2, "rule", "tag", "matches", "correct gained", "correct lost", "wrong added", "wrong removed")
	for i, e := range effects {
		table.Add(numeral(i+1), ruleTag(e.Rule), numeral(e.Matches),
			orDash(e.Gained), orDash(e.Lost), orDash(e.WrongAdded), orDash(e.WrongRemoved))
	}
	return page.Page{page.Title("Entities that the rules changed"), table}
}

func storedRules(items []storage.RulesItem) page.Table {
	table := NewTable(1, "rules", "how many")
	for _, item := range items {
		table.Add(Strong(item.Name), numeral(len(item.Rules)))
	}
	return table
}

// entityShares says what training assumed about partially labelled corpora.
func entityShares(info nerlib.Info) (out page.Page) {
	for _, m := range info.Marked {
		const assumed = "Most tokens of %s are unknown. Training took %.0f%% of its entities to be marked, and so %.0f%% of its tokens to be " +
			"in entities; %s sets that."
		out = append(out, advice(assumed, m.Corpus, 100*m.Share, 100*m.EntityShare, message.EntityShare))
	}
	return out
}
