package layout

import (
	"time"

	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/page"
)

// Features lays out the features that speak for a tag.
func Features(f *nerlib.Features) page.Page {
	title := titlef("What speaks for %s in %s", f.Tag, f.Model)
	if len(f.Features) == 0 {
		return Framed(f.About, title, Plain("Nothing does."))
	}
	table := NewTable(2, "feature", "label", "weight")
	for _, feature := range f.Features {
		table.Rows = append(table.Rows, []page.Line{Plain(feature.Name), {{Text: feature.Label, Tag: f.Tag}}, Text("%.2f", feature.Weight)})
	}
	return Framed(f.About, title, table, page.Note("A weight is what the feature adds to the log-odds of its label, against the average label."))
}

// maxEntModel says what a MaxEnt model is.
func maxEntModel(info nerlib.Info, run nerlib.Run) page.Page {
	features := Counted(info.Features, "feature", "features")
	line := append(Strong(info.Name), Text(": %s on %s, %s", info.Kind, joined(info.Corpora), features)...)
	if len(info.Gazetteers) > 0 {
		line = append(line, Text(", gazetteers for %s", joined(info.Gazetteers))...)
	}
	if run.Time > 0 {
		line = append(line, Text("; %s", run.Time.Round(10*time.Millisecond))...)
	}
	out := page.Page{append(line, page.Run{Text: "."})}
	if info.POS {
		out = append(out, page.Note("It uses parts of speech, so it tags only text that has them."))
	}
	return out
}

// devF1 is a dash for MaxEnt, which reads no dev split.
func devF1(info nerlib.Info) page.Line {
	if !info.HasDevF1() {
		return orDash(0)
	}
	return Plain(Percent(info.DevF1))
}
