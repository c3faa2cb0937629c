package layout

import (
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/page"
)

// Check lays out what a hierarchy means for some corpora.
func Check(c *nerlib.Check) (out page.Page) {
	for _, unknown := range c.Unknown {
		out = append(out, page.Warning(fmt.Sprintf("the hierarchy lacks these labels of %s, so training would be refused: %s",
			unknown.Corpus, joined(unknown.Tags))))
	}
	out = slices.Concat(out, hiddenShares(c.Hidden), unmarkedTags(c.Unmarked), disagreements(c.Disagreements))
	if len(c.Unsupervised) > 0 {
		out = append(out, page.Title("Tags that no corpus teaches"), tags(c.Unsupervised))
	}
	if len(out) == 0 {
		return page.Page{Plain("No corpus hides a tag or disagrees with another, and every tag is taught.")}
	}
	return out
}

func hiddenShares(hidden []nerlib.HiddenTag) page.Page {
	if len(hidden) == 0 {
		return nil
	}
	table := page.Table{Header: []string{"corpus", "label", "hides", "share %", "where marked %", ""},
		Numeric: []bool{3: true, 4: true, 5: false}}
	var notes page.Page
	note := func(text page.Note) {
		if !slices.Contains(notes, page.Block(text)) {
			notes = append(notes, text)
		}
	}
	for _, h := range hidden {
		remark := Plain("")
		if h.Swallows {
			remark = Strong("would swallow it")
			note("Hier would find a tag that swallows its label far too often in such text. The default model, Hier+, does not.")
		} else if h.Rough {
			remark = Faint("rough")
			note("A share is rough if few names recur, or if the tag marks parts of a mention.")
		}
		table.Add(Plain(h.Corpus), Tag(h.Label), Tag(h.Tag), Plain(whole(100*h.Share)), Plain(whole(100*h.Home)), remark)
	}
	return append(page.Page{page.Title("Tags hidden under a label, and their likely share of its mentions"), table}, notes...)
}

func unmarkedTags(all []nerlib.CorpusTags) page.Page {
	if len(all) == 0 {
		return nil
	}
	table := page.Table{Header: []string{"corpus", "leaves unmarked"}}
	for _, c := range all {
		table.Add(Plain(c.Corpus), tags(c.Tags))
	}
	return page.Page{page.Title("Tags hidden under Other"), table}
}

func disagreements(all []nerlib.Disagreement) page.Page {
	const most = 10
	if len(all) == 0 {
		return nil
	}
	table := page.Table{Header: []string{"corpus", "says", "corpus", "says", "texts", "such as"}, Numeric: []bool{4: true, 5: false}}
	for _, d := range all[:min(most, len(all))] {
		table.Add(Plain(d.Corpora[0]), Tag(d.Labels[0]), Plain(d.Corpora[1]), Tag(d.Labels[1]), Plain(number(d.Texts)), Plain(joined(d.Examples)))
	}
	out := page.Page{page.Title("The same texts, with labels that the hierarchy keeps apart"), table}
	if len(all) > most {
		out = append(out, page.Note(fmt.Sprintf("The first %d of %d pairs of labels.", most, len(all))))
	}
	return out
}
