package nerlib

import (
	"context"

	"github.com/tagloom/tagloom/nerlib/internal/model"
	"github.com/tagloom/tagloom/nerlib/internal/plan"
	"github.com/tagloom/tagloom/nerlib/internal/pretrained"
)

// An Encoder is a pretrained transformer, such as BERT, RoBERTa, ModernBERT or DeBERTa. Any number of
// trainings and models may share one. docs/encoders.md lists the families, and says how to choose.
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
// If Wait is not 0, the hub has instead asked for a pause of that length.
type EncoderProgress = pretrained.Progress

// TuneAll as [Config.Tune] trains every layer of the encoder. Its embeddings stay as they are.
const TuneAll = plan.TuneAll

// A Precision is the kind of number that an encoder's matrix products take. All else is float32.
type Precision = model.Precision

// The precisions.
const (
	Auto    = model.Auto // Int8 if it is quicker on this processor and known to suit the encoder's family
	Float32 = model.Float32
	Int8    = model.Int8
)
