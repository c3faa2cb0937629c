// Package live has the scripts that run in a browser. A [Picture] carries its own data and script, so it needs no kernel, no network
// and no other file. A [Module] is the script of a widget, which asks Go for what it shows.
//
// The scripts are ES modules, typed by JSDoc comments and types.d.ts. tsconfig.json and biome.json say how they are checked.
package live

import "encoding/json"

// A Picture is a [Marginals] or an [Explorer].
type Picture interface {
	// Script returns the source of a script element, which turns the element before it into the picture.
	Script() string
}

func script[Data Picture](name string, data Data) string {
	// Marshal escapes < and >, so no text can end the element.
	arguments, err := json.Marshal(struct {
		Style string `json:"style"`
		Data  Data   `json:"data"`
	}{read("style.css"), data})
	if err != nil { // a score is not a number, so the static picture stays
		return ""
	}
	return "{\n" + bundle(name) + "start(document.currentScript, draw, " + string(arguments) + ");\n}"
}

// Never is the score of a step or a state that is ruled out, since JSON has no infinity.
const Never = -1e30

// Marginals is a heat map of one CRF, in which tags can be pinned and forbidden.
type Marginals struct {
	Tokens  []string `json:"tokens"`
	Tags    []Tag    `json:"tags"` // Other first
	Columns []Column `json:"columns"`
	Pins    []Pin    `json:"pins"`

	TagOf     []int         `json:"tagOf"`     // [S]
	Joins     []string      `json:"joins"`     // [from][to] is '1' if two states of one tag are one span
	Start     []float32     `json:"start"`     // [S]
	End       []float32     `json:"end"`       // [S]
	Steps     [][]float32   `json:"steps"`     // [from][to]
	Emissions [][][]float32 `json:"emissions"` // [sentence][token][S]
}

// A Pin is one that the scores already obey, so the reader cannot lift it.
type Pin struct {
	Token int    `json:"token"`
	Tag   string `json:"tag"`
	Not   bool   `json:"not"`
}

// A Tag is a name with its colour, as CSS writes it.
type Tag struct {
	Name  string `json:"name"`
	Color string `json:"color"`
}

// A Column shows the sum of some tags, and unfolds into the columns under it.
type Column struct {
	Tag
	Sums  []int    `json:"sums"`
	Under []Column `json:"under,omitempty"`
}

// Script implements [Picture].
func (m Marginals) Script() string { return script("marginals.js", m) }

// An Explorer shows which fine tags each gold label allows.
type Explorer struct {
	Rows    []Row    `json:"rows"`    // the hierarchy, depth first
	TagSets []TagSet `json:"tagSets"` // the first is chosen at the start
	// Editor is the ID of a [HierarchyEditor] that takes the picture over, for as long as its kernel runs.
	Editor string `json:"editor,omitempty"`
}

// A Row is a tag of the hierarchy.
type Row struct {
	Tag
	Parent string   `json:"parent"` // that it is drawn under, or empty
	Depth  int      `json:"depth"`
	Added  bool     `json:"added"` // by the closure
	Fine   []string `json:"fine"`
}

// A TagSet is one of the hierarchy's, or that of a corpus.
type TagSet struct {
	Name     string  `json:"name"`
	IsCorpus bool    `json:"isCorpus"`
	Labels   []Label `json:"labels"` // Other last
}

// A Label is a gold label.
type Label struct {
	Name  string   `json:"name"`
	Tag   string   `json:"tag"`
	Fine  []string `json:"fine"`
	Count int      `json:"count"` // of a corpus's entities
}

// Script implements [Picture].
func (e Explorer) Script() string { return script("explorer.js", e) }
