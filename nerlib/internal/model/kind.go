package model

import (
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

// A Kind is a way to learn from corpora whose tag-sets differ. Package nerlib describes each.
type Kind string

// The kinds of model.
const (
	Hier     Kind = "hier"
	HierPlus Kind = "hier+"
	Concat   Kind = "concat"
	Indep    Kind = "indep"
	MTL      Kind = "mtl"
	MaxEnt   Kind = "maxent"
	Imported Kind = "imported"
)

// A Design is all that sets a kind apart.
type Design struct {
	Layout   lattice.Layout
	Neural   bool // it is one or more of tagloom's networks, which train in epochs against dev data
	Separate bool // each head has a network of its own
	Teachers bool // it trains with the evidence of package hierplus

	// algorithm is the version of its training. It rises whenever the same inputs would train to other weights.
	algorithm int
}

var designs = map[Kind]Design{
	Hier:     {Layout: lattice.Fine, Neural: true, algorithm: 1},
	HierPlus: {Layout: lattice.Fine, Neural: true, Teachers: true, algorithm: 2},
	Concat:   {Layout: lattice.Union, Neural: true, algorithm: 1},
	Indep:    {Layout: lattice.PerCorpus, Neural: true, Separate: true, algorithm: 1},
	MTL:      {Layout: lattice.PerCorpus, Neural: true, algorithm: 1},
	MaxEnt:   {Layout: lattice.Union, algorithm: 1},
	Imported: {Layout: lattice.Union, algorithm: 1},
}

// DesignOf returns that of a kind.
func DesignOf(kind Kind) Design { return designs[kind] }
