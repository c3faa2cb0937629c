package layout

import (
	"fmt"
	"slices"

	"github.com/tagloom/tagloom/nerlib"
)

// Check lays out what a hierarchy means for some corpora.
func Check(c *nerlib.Check) (page Page) {
	for _, unknown := range c.Unknown {
		page = append(page, Warning(fmt.Sprintf("the hierarchy lacks these labels of %s, so training would be refused: %s",
			unknown.Corpus, joined(unknown.Tags))))
	}
	page = slices.Concat(page, hiddenShares(c.Hidden), unmarkedTags(c.Unmarked), disagreements(c.Disagreements))
	if len(c.Unsupervised) > 0 {
		page = append(page, Title("Tags that no corpus teaches"), tags(c.Unsupervised))
	}
	if len(page) == 0 {
		return Page{plain("No corpus hides a tag or disagrees with another, and every tag is taught.")}
	}
	return page
}

func hiddenShares(hidden []nerlib.HiddenTag) Page {
	if len(hidden) == 0 {
		return nil
	}
	table := Table{Header: []string{"corpus", "label", "hides", "share %", "where marked %", ""}, Numeric: []bool{3: true, 4: true, 5: false}}
	var notes Page
	note := func(text Note) {
		if !slices.Contains(notes, Block(text)) {
			notes = append(notes, text)
		}
	}
	for _, h := range hidden {
		remark := plain("")
		if h.Swallows {
			remark = strong("would swallow it")
			note("Hier would find a tag that swallows its label far too often in such text. The default model, Hier+, does not.")
		} else if h.Rough {
			remark = faint("rough")
			note("A share is rough if few names recur, or if the tag marks parts of a mention.")
		}
		table.Add(plain(h.Corpus), tag(h.Label), tag(h.Tag), plain(whole(100*h.Share)), plain(whole(100*h.Home)), remark)
	}
	return append(Page{Title("Tags hidden under a label, and their likely share of its mentions"), table}, notes...)
}

func unmarkedTags(all []nerlib.CorpusTags) Page {
	if len(all) == 0 {
		return nil
	}
	table := Table{Header: []string{"corpus", "leaves unmarked"}}
	for _, c := range all {
		table.Add(plain(c.Corpus), tags(c.Tags))
	}
	return Page{Title("Tags hidden under Other"), table}
}

func disagreements(all []nerlib.Disagreement) Page {
	const most = 10
	if len(all) == 0 {
		return nil
	}
	table := Table{Header: []string{"corpus", "says", "corpus", "says", "texts", "such as"}, Numeric: []bool{4: true, 5: false}}
	for _, d := range all[:min(most, len(all))] {
		table.Add(plain(d.Corpora[0]), tag(d.Labels[0]), plain(d.Corpora[1]), tag(d.Labels[1]), plain(number(d.Texts)), plain(joined(d.Examples)))
	}
	page := Page{Title("The same texts, with labels that the hierarchy keeps apart"), table}
	if len(all) > most {
		page = append(page, Note(fmt.Sprintf("The first %d of %d pairs of labels.", most, len(all))))
	}
	return page
}
