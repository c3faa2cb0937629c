package transformer

import (
	"cmp"
	"fmt"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// A Precision is the kind of number that a layer's matrix products take. All else is float32.
type Precision string

// The precisions.
const (
	Float32 Precision = "float32"
	Int8    Precision = "int8" // with a scale for each subword, and one for each output
)

// Auto returns the precision that is faster on this processor. It is for a family that [Family.SuitsInt8].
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

	subwords  simd.RowReader // their embeddings, which are left in the file
	positions simd.Matrix    // their embeddings, with the first segment's added
	embedding *stage
	layers    []*stage
	head      *stage // nil unless it is a token classifier, and every layer is run

	batches sync.Pool // of *batch
}

// New reads and packs the weights that o asks for.
func New(w *Weights, o Options) (*Model, error) {
	c, layers := w.Config, max(0, cmp.Or(o.Layers, w.Config.Layers))
	m := &Model{config: c, precision: cmp.Or(o.Precision, Float32)}
	switch {
	case m.precision != Float32 && m.precision != Int8:
		return nil, fmt.Errorf("the precision is %q, but must be %s or %s", o.Precision, Float32, Int8)
	case o.Layers < NoLayers || layers > c.Layers:
		return nil, fmt.Errorf("cannot run %d layers of %d", o.Layers, c.Layers)
	case len(o.Tuned) > layers:
		return nil, fmt.Errorf("%d layers are tuned, but only %d are run", len(o.Tuned), layers)
	}
	relative, err := w.Relative()
	if err != nil {
		return nil, err
	}
	m.layers = make([]*stage, layers)
	var group errgroup.Group
	group.SetLimit(threadsOrAll(o.Threads))
	group.Go(func() error { return m.readEnds(w) })
	for i := range layers {
		var tuned *Layer
		if frozen := layers - len(o.Tuned); i >= frozen {
			tuned = &o.Tuned[i-frozen]
		}
		group.Go(func() (err error) {
			m.layers[i], err = packStage(c.Block(i), w.layers[i], tuned, m.precision)
			if err == nil && relative.Rows > 0 {
				m.layers[i].projectPositions(relative)
			}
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
	c, rows := &m.config, 1
	if w.positions != nil {
		rows = c.firstPosition + c.Window
	}
	positions, errPositions := stack{w.positions}.read(rows, c.embeddingWidth())
	segment, errSegment := stack{w.segments}.read(1, c.embeddingWidth())
	m.subwords, err = w.subwords.Rows()
	if err := cmp.Or(err, errPositions, errSegment); err != nil {
		return err
	}
	for i := 0; i < rows && w.segments != nil; i++ {
		simd.Add(positions.Row(i), positions.Row(i), segment.Data)
	}
	m.positions = positions
	if w.positions == nil {
		m.positions = simd.Repeat(positions.Data, c.Window)
	}
	m.embedding, err = packStage(c.embeddingBlock(), w.embedding, nil, Float32)
	if err == nil && c.Labels != nil && len(m.layers) == c.Layers {
		m.head, err = packStage(c.headBlock(), w.head, nil, Float32)
	}
	return err
}
