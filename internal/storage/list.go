package storage

import (
	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib"
)

// A Listing is everything in a workspace.
type Listing struct {
	Workspace   string          `json:"workspace"`
	Corpora     []*data.Stats   `json:"corpora"`
	Hierarchies []HierarchyItem `json:"hierarchies"`
	Models      []ModelItem     `json:"models"`
	Vectors     []VectorsItem   `json:"vectors"`
	Runs        []RunItem       `json:"runs"`
	Rules       []RulesItem     `json:"rules,omitempty"`
	// ReadyModel names the model that comes with tagloom, unless a stored one has its name.
	ReadyModel string `json:"ready_model,omitempty"`
	// Problems says, for each item that is left out above, why it cannot be used.
	Problems []string `json:"problems,omitempty"`
}

// A HierarchyItem describes a stored hierarchy.
type HierarchyItem struct {
	Name    string   `json:"name"`
	Fine    int      `json:"fine_tags"`
	TagSets []string `json:"tagsets"`
}

// A ModelItem describes a stored model, without its training curve.
type ModelItem struct {
	nerlib.Info
	Seeds int `json:"seeds"`
}

// A VectorsItem describes stored word vectors.
type VectorsItem struct {
	Name      string `json:"name"`
	Words     int    `json:"words"`
	Dimension int    `json:"dimension"`
}

// List describes what the workspace holds. It reads only the head of each file.
func (w *Workspace) List() *Listing {
	l := &Listing{w.dir, []*data.Stats{}, []HierarchyItem{}, []ModelItem{}, []VectorsItem{}, []RunItem{}, nil, "", nil}
	if w.meansReady(ReadyModel) {
		l.ReadyModel = ReadyModel
	}
	valid := func(err error) bool {
		if err != nil {
			l.Problems = append(l.Problems, err.Error())
		}
		return err == nil
	}
	for _, name := range w.Names(Corpus) {
		if stats, err := w.Stats(name); valid(err) {
			l.Corpora = append(l.Corpora, stats)
		}
	}
	for _, name := range w.Names(Hierarchy) {
		if h, err := w.Hierarchy(name); valid(err) {
			item := HierarchyItem{name, len(h.FineTags()), []string{}}
			for _, t := range h.TagSets() {
				item.TagSets = append(item.TagSets, t.Name())
			}
			l.Hierarchies = append(l.Hierarchies, item)
		}
	}
	for _, name := range w.Names(Model) {
		record, err := readRecord[modelRecord](w, Model, name)
		if err == nil && record.Info == nil {
			err = errUnfinished(name)
		}
		if valid(err) {
			record.Info.Name = name
			l.Models = append(l.Models, ModelItem{*record.Info, len(record.Seeds)})
		}
	}
	for _, name := range w.Names(Vectors) {
		if table, err := w.storedVectors(name, ""); valid(err) {
			l.Vectors = append(l.Vectors, VectorsItem{name, table.Words, table.Dim})
		}
	}
	for _, name := range w.Names(Run) {
		if item, err := w.runItem(name); valid(err) {
			l.Runs = append(l.Runs, item)
		}
	}
	for _, name := range w.Names(Rules) {
		if header, _, err := w.readRules(name, false); valid(err) {
			l.Rules = append(l.Rules, RulesItem{name, header.Rules})
		}
	}
	return l
}
