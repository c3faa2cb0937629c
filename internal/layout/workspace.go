package layout

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/tagloom/tagloom/data/catalog"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/workspace"
	"github.com/tagloom/tagloom/plots/page"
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
func Model(m *nerlib.Model) page.Page {
	info, run := m.Info(), m.Run()
	if info.Kind == nerlib.MaxEnt {
		return maxEntModel(info, run)
	}
	if info.Kind == nerlib.Imported {
		about := Text(": imported from %s, with %s.", info.Encoder.ID, Counted(info.States/2, "tag", "tags"))
		return page.Page{append(Strong(info.Name), about...)}
	}
	kind := kindOf(info)
	if info.From.Hash != "" {
		kind += ", from " + info.From.Model + ","
	}
	read := info.Corpora[:len(info.Corpora)-min(max(0, info.From.Corpora), len(info.Corpora))]
	line := append(Strong(info.Name), Text(": %s on %s, %s. ", kind, joined(read), Counted(info.States, "state", "states"))...)
	if info.HasDevF1() {
		line = append(line, Text("Dev F1 %s at epoch %d", Percent(info.DevF1), info.BestEpoch)...)
	} else {
		line = append(line, Text("Kept epoch %d", info.BestEpoch)...)
	}
	if info.Unfinished {
		line = append(line, Text(", the best so far. It is unfinished: training was stopped after epoch %d of at most %d",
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
	return page.Page{append(line, page.Run{Text: "."})}
}

// Trained describes the models that were trained, with a line for each seed.
func Trained(t *workspace.Trained) (out page.Page) {
	for _, m := range t.Models {
		out = append(out, Model(m)...)
	}
	if why := t.Models[0].Info().NoDevF1; why != "" {
		out = append(out, page.Note("No F1 is shown, because "+why+". To measure the model, evaluate it on enough fully labelled text."))
	}
	if info := t.Models[0].Info(); info.BestEpoch == info.Settings.Epochs && info.BestEpoch > 0 && info.Curve[info.BestEpoch-1].DevF1 == 0 {
		out = append(out, page.Note("The model finds none of the entities of its dev data yet. It probably needs more epochs."))
	}
	out = append(out, entityShares(t.Models[0].Info())...)
	if t.Remembered {
		out = append(out, page.Note("This model was reused from an earlier training with the same inputs."))
	}
	if t.Models[0].Info().Synthetic {
		out = append(out, syntheticNote)
	}
	return out
}

func remarks(synthetic, unfinished bool, seeds int) page.Line {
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
	return Faint(joined(all))
}

// Listing lays out what a workspace holds.
func Listing(l *storage.Listing) page.Page {
	corpora := page.Table{Header: []string{"corpus", "train", "dev", "test", "tags", ""}, Numeric: []bool{false, true, true, true, true}}
	for _, c := range l.Corpora {
		var about []string
		if overlaps := overlaps(c.Counts); overlaps != "" {
			about = append(about, fmt.Sprintf("of %s entities, %s", number(c.Entities), overlaps))
		}
		if c.Synthetic {
			about = append(about, "synthetic")
		}
		corpora.Add(Strong(c.Name), orDash(c.Splits["train"].Tokens), orDash(c.Splits["dev"].Tokens),
			orDash(c.Splits["test"].Tokens), numeral(len(c.Tags)), Faint(joined(about)))
	}
	hierarchies := page.Table{Header: []string{"hierarchy", "fine tags", "tag-sets"}, Numeric: []bool{false, true}}
	for _, h := range l.Hierarchies {
		hierarchies.Add(Strong(h.Name), numeral(h.Fine), Plain(joined(h.TagSets)))
	}
	models := page.Table{Header: []string{"model", "kind", "dev F1", "trained on", ""}, Numeric: []bool{false, false, true}}
	for _, m := range l.Models {
		models.Add(Strong(m.Name), Plain(kindOf(m.Info)), devF1(m.Info), Plain(joined(m.Corpora)), remarks(m.Synthetic, m.Unfinished, m.Seeds))
	}
	vectors := NewTable(1, "vectors", "words", "dimension")
	for _, v := range l.Vectors {
		vectors.Add(Strong(v.Name), numeral(v.Words), numeral(v.Dimension))
	}
	var out page.Page
	for _, problem := range l.Problems {
		out = append(out, page.Warning(problem))
	}
	for _, table := range []page.Table{corpora, hierarchies, models, vectors, runs(l.Runs), storedRules(l.Rules)} {
		if len(table.Rows) > 0 {
			out = append(out, table)
		}
	}
	if len(out) == 0 {
		out = page.Page{Plain("There is nothing here yet. Try demo, or pick a corpus from catalog and load it.")}
	} else if len(l.Corpora) > 0 {
		out = append(out, page.Note("The sizes of the splits are in tokens."))
	}
	if l.ReadyModel != "" {
		out = append(out, page.Note("Ready-made model: "+l.ReadyModel+", which tags English text with no training."))
	}
	return append(out, page.Note("Ready-made hierarchies: "+joined(storage.ReadyHierarchies())+"."),
		page.Note("The workspace is "+l.Workspace))
}

// Catalog lays out entries of the catalogue, each with its size, tags, licence, credit and caveats.
func Catalog(entries ...catalog.Entry) page.Page {
	table := page.Table{}
	for _, e := range entries {
		size := Counted(e.Words, "word", "words")
		if e.Kind == catalog.KindCorpus {
			size = fmt.Sprintf("%s tokens, %s entities", number(e.Tokens), number(e.Entities))
		}
		about := Text("%s\n%s, %s, %s", e.Description, e.Kind, e.Language, size)
		if e.Hierarchy != "" {
			about = append(append(append(about, page.Run{Text: "\n"}), tags(e.Tags)...), Text(" (hierarchy %s)", e.Hierarchy)...)
		}
		about = append(about, Faint("\n"+e.Licence+". "+e.Credit)...)
		for _, caveat := range e.Caveats {
			about = append(about, Faint("\nNote: "+caveat)...)
		}
		table.Add(Strong(e.Name), about)
	}
	return page.Page{table}
}
