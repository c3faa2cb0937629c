package crf

import "github.com/tagloom/tagloom/nerlib/internal/transition"

// Edge stands for the state before the first token and after the last.
const Edge = transition.Edge

// Transitions holds the score of each step from one state to the next.
type Transitions transition.Opaque

// NewTransitions asks score for every pair of states, and for each state with Edge.
func NewTransitions(states int, score func(from, to int) float64) *Transitions {
	return (*Transitions)(transition.New(states, score))
}

// Score returns the score of a step. Either state may be Edge.
func (tr *Transitions) Score(from, to int) float64 { return tr.table().Score(from, to) }

func (tr *Transitions) table() *transition.Table { return (*transition.Opaque)(tr).Table() }
