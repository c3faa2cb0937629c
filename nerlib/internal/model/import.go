package model

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/nerlib/internal/foreign"
	"github.com/tagloom/tagloom/nerlib/internal/pretrained"
	"github.com/tagloom/tagloom/nerlib/internal/train"
)

// Import makes a model of an encoder that has a token classifier. h may be nil, and tagSet empty.
func Import(ctx context.Context, e *pretrained.Model, h *hierarchy.Hierarchy, tagSet string, precision Precision) (*Model, error) {
	config, err := e.Config(ctx)
	if err := cmp.Or(err, precision.Check()); err != nil {
		return nil, err
	}
	id := e.Reference().ID
	if config.Labels == nil {
		return nil, message.Errorf("%s is an encoder with no labels, not a tagger", id).Advise("train on it with %s", message.Encoder)
	}
	labels, err := foreign.ParseLabels(config.Labels)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", id, err)
	}
	if err := e.CheckTokenizer(ctx); err != nil {
		return nil, err
	}
	if tagSet != "" && h == nil {
		return nil, message.Errorf("%s names a tag-set of %s", message.ImportTagSet, message.ImportHierarchy).Advise("give both")
	}
	own := &data.Corpus{Name: filepath.Base(id), Scheme: data.Scheme{TagSet: tagSet, Labels: foreign.Types(labels)}}
	if h != nil {
		own.Scheme.Usual = fittingTagSet(h, own.Scheme.Labels)
	}
	schema, err := NewSchema(h, []*data.Corpus{own})
	if err != nil {
		return nil, err
	}
	heads, tagSets, err := Heads(Imported, schema, []string{own.Name})
	if err != nil {
		return nil, err
	}
	info := Info{
		Kind: Imported, Corpora: []string{own.Name}, Settings: Settings{Context: Sentence}, States: States(heads), Curve: []train.Epoch{},
		Encoder: e.Reference(), Precision: Precision(precision.For(e.Reference()).Resolve()), Cutting: data.ByClusters,
	}
	return &Model{
		Spec:   Spec{Info: info, Schema: schema, Heads: heads, Encoder: e},
		Tagger: foreign.NewTagger(e, foreign.Forms(labels, heads[0], tagSets[0]), heads[0]),
	}, nil
}
