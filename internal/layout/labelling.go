package layout

import (
	"fmt"
	"strconv"

	"github.com/tagloom/tagloom/data"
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
	out := page.Page{titlef("Sentence %d (%s saved)", d.Number, number(saved)), outermost(s), numbered}
	for _, span := range s.Nested {
		out = append(out, Notef("Tokens %d-%d are also a nested %s.", span.Start, span.End-1, span.Label))
	}
	if tags := d.Unchecked(); len(tags) > 0 {
		out = append(out, Notef("This sentence was saved before you added %s. Mark any that it has, and then save it.", joined(tags)))
	}
	if d.Doubt != nil {
		out = append(out, page.Note(Doubt(d)))
	}
	return out
}

func outermost(s *data.Sentence) page.Line {
	return marked([]rune(s.Text), dataset.Entities(s, s.Labelled()...), nil)
}

// Doubt says why a draft's labels are suspect.
func Doubt(d *annotate.Draft) string {
	const model = "A model that has not seen this sentence "
	given, predicted := d.Doubt.Given, d.Doubt.Predicted
	if predicted == nil {
		return fmt.Sprintf(model+"finds no entity in “%s”.", dataset.Phrase(&d.Sentence, *given))
	}
	return fmt.Sprintf(model+"tags “%s” as %s.", dataset.Phrase(&d.Sentence, *predicted), predicted.Label)
}

// NoWidget lays out what stands in for the annotation widget where it cannot run: its first sentence, which may be nil.
func NoWidget(first *annotate.Draft) (out page.Page) {
	if first != nil {
		out = page.Page{page.Title("The first sentence to check"), outermost(&first.Sentence)}
	}
	return append(out, page.Note("To annotate, run this cell in a Jupyter that has the package anywidget, as the one that "+
		"“tagloom notebook” starts does. Elsewhere, ask the same command for a web page; “help annotate” says how."))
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
