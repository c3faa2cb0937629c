package layout

import (
	"time"

	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/page"
)

// Features lays out a MaxEnt model's strongest features for a tag.
func Features(f *nerlib.Features) page.Page {
	title := titlef("The strongest features for %s in %s", f.Tag, f.Model)
	if len(f.Features) == 0 {
		return Framed(f.About, title, Plain("No feature favours this tag."))
	}
	table := NewTable(2, "feature", "label", "weight")
	for _, feature := range f.Features {
		table.Add(Plain(feature.Name), page.Line{{Text: feature.Label, Tag: f.Tag}}, Text("%.2f", feature.Weight))
	}
	const meaning = page.Note("A weight is what the feature adds to the log-odds of its label, compared with the average label.")
	return Framed(f.About, title, table, meaning)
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
		out = append(out, page.Note("The model uses part-of-speech tags, so it can tag only text that has them."))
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
