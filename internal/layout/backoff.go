package layout

import "github.com/tagloom/tagloom/nerlib"

const backOffNote = Note("An answer is correct if the gold tag lies under it, and the gold entity then counts in the answer's row.")

// depths lays out precision against depth, if the answers were backed off.
func depths(b *nerlib.BackedOff) Page {
	if b == nil {
		return nil
	}
	table := newTable(0, "depth", "precision", "correct", "predicted")
	for _, d := range b.Depths {
		table.Add(numeral(d.Depth), plain(percent(d.Precision)), numeral(d.Correct), numeral(d.Predicted))
	}
	return Page{backOffNote, titlef("Backing off at %g", b.Probability), table,
		Text("%s went up to a coarser tag, and %s sure enough under none. The mean depth is %.2f, where a root is 1.",
			counted(b.Raised, "answer", "answers"), counted(b.Dropped, "entity was", "entities were"), b.MeanDepth)}
}
