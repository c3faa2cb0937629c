package layout

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/tagloom/tagloom/data/catalog"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

func joined(names []string) string { return strings.Join(names, ", ") }

// kindOf names a model's kind, and its encoder.
func kindOf(info nerlib.Info) string {
	switch encoder := filepath.Base(info.Encoder.ID); {
	case info.Encoder.Hash == "" || info.Kind == nerlib.Imported:
		return string(info.Kind)
	case info.Tune > 0:
		return fmt.Sprintf("%s with %s (%d of %d layers tuned)", info.Kind, encoder, info.Tune, info.Encoder.Layers)
	default:
		return fmt.Sprintf("%s with %s", info.Kind, encoder)
	}
}

// Model says what a model is and how its training went.
func Model(m *nerlib.Model) Page {
	info, run := m.Info(), m.Run()
	if info.Kind == nerlib.MaxEnt {
		return maxEntModel(info, run)
	}
	if info.Kind == nerlib.Imported {
		return Page{append(strong(info.Name), Text(": imported from %s, with %s.", info.Encoder.ID, counted(info.States/2, "tag", "tags"))...)}
	}
	kind := kindOf(info)
	if info.From.Hash != "" {
		kind += ", from " + info.From.Model + ","
	}
	read := info.Corpora[:len(info.Corpora)-min(max(0, info.From.Corpora), len(info.Corpora))]
	line := append(strong(info.Name), Text(": %s on %s, %s. ", kind, joined(read), counted(info.States, "state", "states"))...)
	if info.HasDevF1() {
		line = append(line, Text("Dev F1 %s at epoch %d", percent(info.DevF1), info.BestEpoch)...)
	} else {
		line = append(line, Text("Kept epoch %d", info.BestEpoch)...)
	}
	if info.Unfinished {
		line = append(line, Text(", the best so far. It is unfinished, having been stopped after epoch %d of at most %d",
			len(info.Curve), info.Settings.Epochs)...)
	} else {
		line = append(line, Text(" of %d", len(info.Curve))...)
	}
	if run.ResumedFrom > 0 {
		line = append(line, Text(", resumed after epoch %d", run.ResumedFrom)...)
	}
	if run.Time > 0 {
		line = append(line, Text("; %s at %s tokens/s", run.Time.Round(100*time.Millisecond), number(int(run.TokensPerSecond)))...)
	}
	return Page{append(line, Run{Text: "."})}
}

// Trained says what a training made, a line for each seed.
func Trained(t *workspace.Trained) (page Page) {
	for _, m := range t.Models {
		page = append(page, Model(m)...)
	}
	if why := t.Models[0].Info().NoDevF1; why != "" {
		page = append(page, Note("No F1 is shown, since "+why+". To measure the model, score it on text that has all its labels."))
	}
	page = append(page, marking(t.Models[0].Info())...)
	if t.Remembered {
		page = append(page, Note("Remembered from an earlier training on the same inputs."))
	}
	if t.Models[0].Info().Synthetic {
		page = append(page, syntheticNote)
	}
	return page
}

func remarks(synthetic, unfinished bool, seeds int) Line {
	var all []string
	if seeds > 1 {
		all = append(all, fmt.Sprint(seeds, " seeds"))
	}
	if unfinished {
		all = append(all, "unfinished")
	}
	if synthetic {
		all = append(all, "synthetic")
	}
	return faint(joined(all))
}

// Listing lays out what a workspace holds.
func Listing(l *workspace.Listing) Page {
	corpora := Table{Header: []string{"corpus", "train", "dev", "test", "tags", ""}, Numeric: []bool{false, true, true, true, true}}
	for _, c := range l.Corpora {
		corpora.Add(strong(c.Name), orDash(c.Splits["train"].Tokens), orDash(c.Splits["dev"].Tokens),
			orDash(c.Splits["test"].Tokens), numeral(len(c.Tags)), remarks(c.Synthetic, false, 0))
	}
	hierarchies := Table{Header: []string{"hierarchy", "fine tags", "tag-sets"}, Numeric: []bool{false, true}}
	for _, h := range l.Hierarchies {
		hierarchies.Add(strong(h.Name), numeral(h.Fine), plain(joined(h.TagSets)))
	}
	models := Table{Header: []string{"model", "kind", "dev F1", "trained on", ""}, Numeric: []bool{false, false, true}}
	for _, m := range l.Models {
		models.Add(strong(m.Name), plain(kindOf(m.Info)), devF1(m.Info), plain(joined(m.Corpora)), remarks(m.Synthetic, m.Unfinished, m.Seeds))
	}
	vectors := newTable(1, "vectors", "words", "dimension")
	for _, v := range l.Vectors {
		vectors.Add(strong(v.Name), numeral(v.Words), numeral(v.Dimension))
	}
	var page Page
	for _, problem := range l.Problems {
		page = append(page, Warning(problem))
	}
	for _, table := range []Table{corpora, hierarchies, models, vectors, runs(l.Runs), storedRules(l.Rules)} {
		if len(table.Rows) > 0 {
			page = append(page, table)
		}
	}
	if len(page) == 0 {
		page = Page{plain("There is nothing here yet. Try demo, or catalog and load.")}
	} else if len(l.Corpora) > 0 {
		page = append(page, Note("Splits are counted in tokens."))
	}
	return append(page, Note("Ready-made hierarchies: "+joined(workspace.ReadyHierarchies())+"."), Note("The workspace is "+l.Workspace))
}

// Catalog lays out entries of the catalogue, each with its size, tags, licence, credit and caveats.
func Catalog(entries ...catalog.Entry) Page {
	table := Table{}
	for _, e := range entries {
		size := counted(e.Words, "word", "words")
		if e.Kind == catalog.KindCorpus {
			size = fmt.Sprintf("%s tokens, %s entities", number(e.Tokens), number(e.Entities))
		}
		about := Text("%s\n%s, %s, %s", e.Description, e.Kind, e.Language, size)
		if e.Hierarchy != "" {
			about = append(append(append(about, Run{Text: "\n"}), tags(e.Tags)...), Text(" (hierarchy %s)", e.Hierarchy)...)
		}
		about = append(about, faint("\n"+e.Licence+". "+e.Credit)...)
		for _, caveat := range e.Caveats {
			about = append(about, faint("\nNote: "+caveat)...)
		}
		table.Add(strong(e.Name), about)
	}
	return Page{table}
}
