package pretrained

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
	"github.com/tagloom/tagloom/nerlib/internal/subword"
	"github.com/tagloom/tagloom/nerlib/internal/transformer"
)

// A Model is a handle on a pretrained transformer and its tokenizer. It is safe for concurrent use.
type Model struct {
	*shared
	report Reporter // of the downloads and the work that are started through this handle
}

// shared is the state that all handles on one model have in common.
type shared struct {
	reference Reference
	library   *Library
	bundled   bool

	mu    sync.Mutex
	files *files  // once they are needed
	last  *Runner // the latest Runner with no tuned layer
}

// FromBundle returns a model that runs from files in memory, which it gets from find.
func FromBundle(r Reference, find func(name string) (content []byte, found bool)) (*Model, error) {
	f, err := openFiles(context.Background(), lookup(find), weightLayouts)
	if err != nil {
		return nil, err
	}
	m := &Model{shared: &shared{reference: r, library: &Library{}, bundled: true, files: f}}
	return m, m.check(f)
}

func (m *Model) Reference() Reference { return m.reference }

// Bundled reports whether the model came from a bundle, so that this machine may have no other copy.
func (m *Model) Bundled() bool { return m.bundled }

// Bundle returns the model's files.
func (m *Model) Bundle(ctx context.Context) (Bundle, error) {
	f, err := m.open(ctx)
	if err != nil {
		return nil, err
	}
	return f.bundle()
}

// Config returns the model's configuration.
func (m *Model) Config(ctx context.Context) (transformer.Config, error) {
	f, err := m.open(ctx)
	if err != nil {
		return transformer.Config{}, err
	}
	return f.config, nil
}

// Tokenizer returns the model's tokenizer.
func (m *Model) Tokenizer(ctx context.Context) (*subword.Tokenizer, error) {
	f, err := m.open(ctx)
	if err != nil {
		return nil, err
	}
	return f.tokenizer()
}

// CheckTokenizer returns an error unless the model's tokenizer can be run, and fits its weights.
func (m *Model) CheckTokenizer(ctx context.Context) error {
	f, err := m.open(ctx)
	if err != nil {
		return err
	}
	switch t, err := f.tokenizer(); {
	case err != nil:
		return fmt.Errorf("%s: %w", m.reference.ID, err)
	case t.Size > f.config.Vocabulary:
		return fmt.Errorf("the tokenizer of %s does not fit its weights: it has %d subwords, and they have %d",
			m.reference.ID, t.Size, f.config.Vocabulary)
	}
	return nil
}

// Relative reads the embeddings of relative positions. It has no rows if the model has none.
func (m *Model) Relative(ctx context.Context) (simd.Matrix, error) {
	f, err := m.open(ctx)
	if err != nil {
		return simd.Matrix{}, err
	}
	return f.weights.Relative()
}

// Layer reads the weights of a layer.
func (m *Model) Layer(ctx context.Context, i int) (transformer.Layer, error) {
	f, err := m.open(ctx)
	if err != nil {
		return nil, err
	}
	return f.weights.Layer(i)
}

// open returns the model's files, which are those of its reference.
func (m *Model) open(ctx context.Context) (*files, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.files != nil && !m.files.changed() {
		return m.files, nil
	}
	f, err := m.library.locate(ctx, m.reference, m.report)
	if err != nil {
		return nil, err
	}
	if err := m.check(f); err != nil {
		return nil, err
	}
	m.files, m.last = f, nil
	return f, nil
}

func (m *Model) check(f *files) error {
	r := m.reference
	if f.reference(r.ID, r.Revision) != r {
		return fmt.Errorf("the files of the encoder %s are not those that the model was trained with (their hash is %.12s, not %.12s); "+
			"put those back, or train again", r.ID, f.hash, r.Hash)
	}
	return nil
}

// A Runner is a model with its weights packed.
type Runner struct {
	*transformer.Model
	splitter
	files     *files
	layers    int
	precision transformer.Precision
}

// Runner packs the weights that the options ask for, or returns the last Runner if that had the same options.
func (m *Model) Runner(ctx context.Context, o transformer.Options) (*Runner, error) {
	f, err := m.open(ctx)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	o.Layers = cmp.Or(o.Layers, f.config.Layers)
	if o.Tuned == nil && m.last != nil && m.last.layers == o.Layers && m.last.precision == o.Precision {
		return m.last, nil
	}
	go f.tokenizer() //nolint:errcheck // it loads in parallel, and its error is returned below
	packed, errWeights := transformer.New(f.weights, o)
	c, errTokenizer := f.splitter()
	if err := errors.Join(errWeights, errTokenizer); err != nil {
		return nil, fmt.Errorf("%s: %w", m.reference.ID, err)
	}
	r := &Runner{packed, c, f, o.Layers, o.Precision}
	if o.Tuned == nil {
		m.last = r
	}
	return r, nil
}

// Stale reports whether the file that the runner reads has changed since it was made.
func (r *Runner) Stale() bool { return r.files.changed() }
