package layout

import (
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/page"
)

const backOffNote = page.Note("A prediction is correct if the gold tag is under its tag. The gold entity then counts in that tag's row.")

// depths lays out precision against depth, if the predictions were backed off.
func depths(b *nerlib.BackedOff) page.Page {
	if b == nil {
		return nil
	}
	table := NewTable(0, "depth", "precision", "correct", "predicted")
	for _, d := range b.Depths {
		table.Add(numeral(d.Depth), Plain(Percent(d.Precision)), numeral(d.Correct), numeral(d.Predicted))
	}
	return page.Page{backOffNote, titlef("Backing off at %g", b.Probability), table,
		Text("%s moved up to a coarser tag, and %s dropped because no tag was probable enough. The mean depth is %.2f (a root is 1).",
			Counted(b.Raised, "prediction", "predictions"), Counted(b.Dropped, "was", "were"), b.MeanDepth)}
}
