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
	out = slices.Concat(out, finerTags(c.Hidden), unmarkedTags(c.Unmarked), disagreements(c.Disagreements))
	if len(c.Unsupervised) > 0 {
		out = append(out, page.Title("Tags that no corpus annotates, and that a model cannot learn"), tags(c.Unsupervised))
	}
	if len(out) == 0 {
		return page.Page{Plain("The corpora agree, none leaves another's tags unannotated, and every tag can be learnt.")}
	}
	return out
}

func finerTags(hidden []nerlib.HiddenTag) page.Page {
	if len(hidden) == 0 {
		return nil
	}
	table := page.Table{Header: []string{"corpus", "label", "includes", "estimated %", "% where annotated", ""},
		Numeric: []bool{3: true, 4: true, 5: false}}
	var notes page.Page
	for _, h := range hidden {
		remark := Plain("")
		if h.Swallows {
			remark = Strong("overpredicted")
			const note = "%s annotates only %s, so Hier may label most of those mentions %s. The default model, Hier+, corrects for this."
			notes = append(notes, Notef(note, h.Corpus, h.Label, h.Tag))
		} else if h.Rough {
			remark = Faint("rough")
		}
		table.Add(Plain(h.Corpus), Tag(h.Label), Tag(h.Tag), Plain(whole(100*h.Share)), Plain(whole(100*h.Home)), remark)
	}
	if slices.ContainsFunc(hidden, func(h nerlib.HiddenTag) bool { return h.Rough && !h.Swallows }) {
		notes = append(notes, page.Note("An estimate is rough if the corpora share few names, or if the tag covers only part of a mention."))
	}
	return append(page.Page{page.Title("Finer tags that a label includes, and their estimated share of its mentions"), table}, notes...)
}

func unmarkedTags(all []nerlib.CorpusTags) page.Page {
	if len(all) == 0 {
		return nil
	}
	table := page.Table{Header: []string{"corpus", "does not annotate"}}
	for _, c := range all {
		table.Add(Plain(c.Corpus), tags(c.Tags))
	}
	return page.Page{page.Title("Tags that a corpus labels O"), table}
}

func disagreements(all []nerlib.Disagreement) page.Page {
	const most = 10
	if len(all) == 0 {
		return nil
	}
	table := page.Table{Header: []string{"corpus", "label", "corpus", "label", "mentions", "examples"}, Numeric: []bool{4: true, 5: false}}
	for _, d := range all[:min(most, len(all))] {
		table.Add(Plain(d.Corpora[0]), Tag(d.Labels[0]), Plain(d.Corpora[1]), Tag(d.Labels[1]), numeral(d.Texts), Plain(joined(d.Examples)))
	}
	return append(page.Page{page.Title("Mentions that two corpora label in ways that the hierarchy says are incompatible"), table},
		firstOf(len(table.Rows), len(all))...)
}
