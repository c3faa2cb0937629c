package layout

import (
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/page"
)

const backOffNote = page.Note("An answer is correct if the gold tag lies under it, and the gold entity then counts in the answer's row.")

// depths lays out precision against depth, if the answers were backed off.
func depths(b *nerlib.BackedOff) page.Page {
	if b == nil {
		return nil
	}
	table := NewTable(0, "depth", "precision", "correct", "predicted")
	for _, d := range b.Depths {
		table.Add(numeral(d.Depth), Plain(Percent(d.Precision)), numeral(d.Correct), numeral(d.Predicted))
	}
	return page.Page{backOffNote, titlef("Backing off at %g", b.Probability), table,
		Text("%s went up to a coarser tag, and %s sure enough under none. The mean depth is %.2f, where a root is 1.",
			Counted(b.Raised, "answer", "answers"), Counted(b.Dropped, "entity was", "entities were"), b.MeanDepth)}
}
