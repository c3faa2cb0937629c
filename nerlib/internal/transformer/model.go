package transformer

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tagloom/tagloom/nerlib/internal/block"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// A Precision is the kind of number that a layer's matrix products take. All else is float32.
type Precision string

// The precisions.
const (
	Float32 Precision = "float32"
	Int8    Precision = "int8" // with a scale for each subword, and one for each output
)

// Auto returns the precision that is faster on this processor.
func Auto() Precision {
	if simd.QuickInt8() {
		return Int8
	}
	return Float32
}

// NoLayers as [Options.Layers] leaves only the embeddings.
const NoLayers = -1

// Options says how much of a model to run, and how. The zero value runs all of it in float32.
type Options struct {
	Layers    int       // how many to run, from the bottom; 0 is all, and [NoLayers] none
	Precision Precision // default Float32
	Threads   int       // that pack the weights; default GOMAXPROCS
	Tuned     []Layer   // replace the top len(Tuned) of the layers that are run, lowest first; New copies them
}

// A Model is a transformer with its weights packed. It is safe for concurrent use.
type Model struct {
	config    Config
	precision Precision
	block     block.Block

	subwords   tensor    // [Vocabulary][Width], left in the file
	positions  []float32 // [position][Width], with the first segment's embedding added
	norm       packed
	layers     [][]packed   // by layer and block.Weight
	classifier *simd.Packed // nil unless there is one, and every layer is run

	batches sync.Pool // of *batch
}

// New reads and packs the weights that o asks for.
func New(w *Weights, o Options) (*Model, error) {
	c, layers := w.Config, max(0, cmp.Or(o.Layers, w.Config.Layers))
	m := &Model{config: c, precision: cmp.Or(o.Precision, Float32), block: c.Block(), subwords: w.subwords}
	switch {
	case m.precision != Float32 && m.precision != Int8:
		return nil, fmt.Errorf("the precision is %q, but must be %s or %s", o.Precision, Float32, Int8)
	case o.Layers < NoLayers || layers > c.Layers:
		return nil, fmt.Errorf("cannot run %d layers of %d", o.Layers, c.Layers)
	case len(o.Tuned) > layers:
		return nil, fmt.Errorf("%d layers are tuned, but only %d are run", len(o.Tuned), layers)
	}
	m.layers = make([][]packed, layers)
	var group errgroup.Group
	group.SetLimit(threadsOrAll(o.Threads))
	group.Go(func() error { return m.readEnds(w) })
	for i := range layers {
		var tuned *Layer
		if frozen := layers - len(o.Tuned); i >= frozen {
			tuned = &o.Tuned[i-frozen]
		}
		group.Go(func() (err error) {
			m.layers[i], err = packLayer(w.layers[i], tuned, m.precision)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return m, nil
}

func threadsOrAll(threads int) int {
	if threads < 1 {
		return runtime.GOMAXPROCS(0)
	}
	return threads
}

// readEnds reads what comes before the layers and after them.
func (m *Model) readEnds(w *Weights) (err error) {
	m.positions = make([]float32, w.positions.rows*w.positions.cols)
	if err := w.positions.read(m.positions, 0); err != nil {
		return err
	}
	if w.segments.rows > 0 {
		first := make([]float32, m.config.Width)
		if err := w.segments.read(first, 0); err != nil {
			return err
		}
		for row := range slices.Chunk(m.positions, m.config.Width) {
			simd.Add(row, row, first)
		}
	}
	m.norm, err = w.norm.pack(Float32)
	if err != nil || m.config.Labels == nil || len(m.layers) < m.config.Layers {
		return err
	}
	classifier, err := w.classifier.pack(Float32)
	m.classifier = classifier.floats
	return err
}
