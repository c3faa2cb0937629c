package plan

import (
	"slices"

	"github.com/tagloom/tagloom/nerlib/internal/lattice"
	"github.com/tagloom/tagloom/nerlib/internal/model"
)

// planNesting finds the sources that mark inner entities, and gives the model a CRF for each depth that has enough of them.
func (p *Plan) planNesting() {
	const stray, rare = 0.01, 0.002 // shares of a corpus's entities
	shares := make([]float64, len(p.Sources))
	for k, c := range p.Sources {
		stats := c.Train.Stats()
		shares[k] = float64(stats.Nested) / float64(max(1, stats.Entities))
		if stats.Nested > 0 && p.Design().Layout != lattice.Fine {
			p.warn("%s trains on the outermost entities alone, and so cannot find the %d inner ones of %s. The default model learns them",
				p.Info.Kind, stats.Nested, c.Whole)
		}
	}
	if p.Design().Layout != lattice.Fine || p.config.Role != Final {
		return
	}
	if p.Initial != nil {
		p.Info.InnerLayers = p.Initial.Info.InnerLayers
	}
	for k, c := range p.Sources {
		// Beside a corpus that marks nesting, one with a few stray overlaps would teach that there is hardly any.
		c.Nested = shares[k] > 0 && shares[k] >= min(stray, slices.Max(shares))
		if !c.Nested {
			continue
		}
		var byDepth [model.MaxInnerLayers + 1]int
		for _, s := range c.Train.Sentences() {
			for depth, layer := range s.Layers() {
				byDepth[min(depth, model.MaxInnerLayers)] += len(layer)
			}
		}
		for depth, n := range byDepth {
			if depth == 1 || float64(n) > rare*float64(byDepth[0]) {
				p.Info.InnerLayers = max(p.Info.InnerLayers, depth)
			}
		}
	}
}
