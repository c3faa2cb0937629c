package nerlib

import (
	"fmt"
	"io"
	"os"

	"github.com/tagloom/tagloom/data/vectors"
	"github.com/tagloom/tagloom/internal/memory"
	"github.com/tagloom/tagloom/nerlib/internal/archive"
	"github.com/tagloom/tagloom/nerlib/internal/model"
	"github.com/tagloom/tagloom/nerlib/internal/pretrained"
)

// SaveOptions say how to save a model.
type SaveOptions struct {
	// WithoutVectors leaves pretrained vectors out, for a store that keeps them once for many models.
	WithoutVectors bool
	// WithoutEncoder leaves out the files of a pretrained encoder. The model then needs its folder, or the hub or its cache.
	WithoutEncoder bool
}

// Save writes the model as one safetensors file, which tags on another machine
// with nothing else. Its vocabulary holds words of the training corpora.
func (m *Model) Save(w io.Writer, opts SaveOptions) error {
	return m.core.Save(w, model.SaveOptions(opts))
}

// LoadOptions say how to load a model.
type LoadOptions struct {
	// Vectors finds pretrained vectors by their hash, for a model saved without them.
	Vectors func(hash string) (*vectors.Table, error)
	// Encoder finds the encoder of a model saved without it. By default it is looked for where it came from, once it is needed.
	Encoder func(EncoderInfo) *Encoder
}

// LoadFile is [Load] for a file from elsewhere. It quickly refuses one that is endless or too large for the memory.
func LoadFile(path string, opts LoadOptions) (*Model, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	content, err := archive.Read(f, "model", func(size float64) error {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() && float64(info.Size()) != size {
			return fmt.Errorf("%w or cut short", archive.ErrDamaged)
		}
		return memory.Check(3*size, "reading the model") // the file, its weights, and a copy to store
	})
	var m *Model
	if err == nil {
		m, err = Load(content, opts)
	}
	if err == nil && m.Vectors() != nil {
		err = m.Vectors().Verify()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// Load reads a model from the content of a file that [Model.Save] wrote. It keeps no reference to file.
func Load(file []byte, opts LoadOptions) (*Model, error) {
	finding := model.LoadOptions{Vectors: opts.Vectors}
	if opts.Encoder != nil {
		finding.Encoder = func(info EncoderInfo) *pretrained.Model { return opts.Encoder(info).model() }
	}
	loaded, err := model.Load(file, finding)
	if err != nil {
		return nil, err
	}
	return &Model{core: loaded}, nil
}
