package nerlib

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/tagloom/tagloom/nerlib/internal/archive"
	"github.com/tagloom/tagloom/nerlib/internal/plan"
	"github.com/tagloom/tagloom/nerlib/internal/pretrained"
	"github.com/tagloom/tagloom/nerlib/internal/transformer"
)

// An Encoder is a pretrained transformer: BERT, DistilBERT, RoBERTa or XLM-R. Any number of
// trainings and models may share one. docs/encoders.md says how to choose.
type Encoder pretrained.Model

// EncoderInfo identifies an encoder: its ID on the hub or its folder, its Revision, and the
// Hash of its files. It also has its shape: Layers, Width, and the Inner width of a layer.
type EncoderInfo = pretrained.Reference

// OpenEncoder finds an encoder, and downloads it unless Hugging Face's cache has it. The name is "english",
// "multilingual", a folder, or a name on the hub, which "@" and a revision may follow.
//
// Its states are computed anew for each training. Those of a workspace's encoders are computed once.
func OpenEncoder(ctx context.Context, name string) (*Encoder, error) {
	m, err := new(pretrained.Library).Open(ctx, name, nil)
	return (*Encoder)(m), err
}

func (e *Encoder) model() *pretrained.Model { return (*pretrained.Model)(e) }

// Info identifies the encoder. It is zero for nil.
func (e *Encoder) Info() EncoderInfo {
	if e == nil {
		return EncoderInfo{}
	}
	return e.model().Reference()
}

// EncoderProgress is how far an Encoder has come: Done of the Total bytes of a File that it
// downloads or, if that is empty, of the tokens whose states it computes for the cache.
type EncoderProgress = pretrained.Progress

// TuneAll as [Config.Tune] trains every layer of the encoder. Its embeddings stay as they are.
const TuneAll = plan.TuneAll

// A Precision is the kind of number that an encoder's matrix products take. All else is float32.
type Precision string

// The precisions.
const (
	Auto    Precision = "auto" // whichever is quicker on this processor
	Float32           = Precision(transformer.Float32)
	Int8              = Precision(transformer.Int8)
)

// Precisions returns the precisions that may be asked for.
func Precisions() []Precision { return []Precision{Auto, Float32, Int8} }

func (p Precision) check() error { return oneOf("precision", cmp.Or(p, Auto), Precisions()...) }

func (p Precision) resolve() transformer.Precision {
	if cmp.Or(p, Auto) == Auto {
		return transformer.Auto()
	}
	return transformer.Precision(p)
}

// Encoder returns the model's pretrained encoder, or nil if it has none.
func (m *Model) Encoder() *Encoder { return m.encoder }

// useEncoder takes the encoder of a config, if it has one.
func (m *Model) useEncoder(config Config) error {
	if config.Encoder == nil {
		return config.Precision.check()
	}
	info, tune := config.Encoder.Info(), m.info.Tune
	m.encoder, m.info.Encoder, m.info.Precision = config.Encoder, info, Precision(config.Precision.resolve())
	return cmp.Or(config.Precision.check(),
		require(tune >= 0 && tune <= info.Layers, fmt.Sprintf("%s has %d layers, so Config.Tune cannot be %d", info.ID, info.Layers, tune)),
		require(config.Vectors == nil, "an encoder takes the place of word vectors; give Config.Encoder or Config.Vectors, not both"))
}

// encoderVersion is the first version of the format that has encoders. Models with none stay readable as version 1.
const encoderVersion = 2

const bundlePrefix = "encoder."

func (m *Model) saveEncoder(a *archive.Archive, opts SaveOptions) {
	if m.encoder == nil {
		return
	}
	a.Version = encoderVersion
	if opts.WithoutEncoder {
		return
	}
	bundle, err := m.encoder.model().Bundle(context.Background())
	a.Fail(err)
	for name, content := range bundle {
		a.PutBytes(bundlePrefix+name, append([]byte{0}, content...)) // an archive holds nothing that is empty
	}
}

func (m *Model) loadEncoder(a *archive.Archive, opts LoadOptions) error {
	const mostLayers, widest = 1 << 8, 1 << 16
	info := m.info.Encoder
	if info == (EncoderInfo{}) {
		return nil
	}
	if min(info.Layers, info.Width, info.Inner) < 1 || info.Layers > mostLayers || max(info.Width, info.Inner) > widest ||
		m.info.Tune < 0 || m.info.Tune > info.Layers || m.info.Precision.check() != nil {
		return archive.ErrDamaged
	}
	ownWeights := info.Width * (m.info.Tune*(4*info.Width+2*info.Inner) + 8*m.info.Settings.Hidden) // at least
	if 4*ownWeights > a.Size() {
		return archive.ErrDamaged
	}
	bundle := pretrained.Bundle{}
	for _, name := range pretrained.BundleNames() {
		if content := a.Bytes(bundlePrefix + name); len(content) > 0 {
			bundle[name] = append([]byte{}, content[1:]...)
		}
	}
	switch {
	case len(bundle) > 0:
		model, err := pretrained.FromBundle(info, bundle)
		m.encoder = (*Encoder)(model)
		return err
	case opts.Encoder != nil:
		m.encoder = opts.Encoder(info)
	default:
		m.encoder = (*Encoder)(new(pretrained.Library).Find(info, nil))
	}
	if m.encoder.Info().Hash != info.Hash {
		return errors.New("this is not the encoder that the model was trained with")
	}
	return nil
}
