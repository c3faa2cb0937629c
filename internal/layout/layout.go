// Package layout lays results out for people to read.
//
// Each kind of result has one function that turns it into a [Page]. The terminal
// and HTML both draw pages, so a result says the same in either.
package layout

import "github.com/tagloom/tagloom/plots/page"

// What results are laid out in. Package page describes and writes these.
type (
	Page    = page.Page
	Block   = page.Block
	Title   = page.Title
	Note    = page.Note
	Warning = page.Warning
	Line    = page.Line
	Run     = page.Run
	Style   = page.Style
	Table   = page.Table
	Heat    = page.Heat
	Cell    = page.Cell
	Bars    = page.Bars
	Bar     = page.Bar
	Tree    = page.Tree
	Node    = page.Node
	Picture = page.Picture
)

// The styles of a [Run].
const (
	Plain  = page.Plain
	Strong = page.Strong
	Faint  = page.Faint
	Code   = page.Code
	Entity = page.Entity
)
