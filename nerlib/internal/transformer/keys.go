package transformer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/nerlib/internal/block"
)

// This file reads the keys of config.json that belong to one family. Where such a key
// stands for one of BERT's, its value goes into the configFile, and else into the Config.

const (
	distilDefaults  = `{"n_layers": 6, "dim": 768, "n_heads": 12, "hidden_dim": 3072, "activation": "gelu"}`
	electraDefaults = `{"embedding_size": 128, "hidden_size": 256, "num_attention_heads": 4, "intermediate_size": 1024}`
	debertaDefaults = `{"vocab_size": 128100, "hidden_size": 1536, "num_hidden_layers": 24, "num_attention_heads": 24,
		"intermediate_size": 6144, "layer_norm_eps": 1e-7, "position_biased_input": true, "conv_act": "tanh", "conv_groups": 1}`
	modernDefaults = `{"vocab_size": 50368, "num_hidden_layers": 22, "intermediate_size": 1152, "max_position_embeddings": 8192,
		"norm_eps": 1e-5, "hidden_activation": "gelu", "classifier_activation": "gelu", "local_attention": 128,
		"global_attn_every_n_layers": 3, "global_rope_theta": 160000, "local_rope_theta": 10000}`
)

func readDistilBERT(c *Config, f *configFile) error {
	var keys struct {
		Layers     int    `json:"n_layers"`
		Width      int    `json:"dim"`
		Heads      int    `json:"n_heads"`
		Inner      int    `json:"hidden_dim"`
		Activation string `json:"activation"`
	}
	err := decode(f, &keys)
	f.Layers, f.Width, f.Heads, f.Inner = keys.Layers, keys.Width, keys.Heads, keys.Inner
	f.Activation, f.Epsilon, c.noSegments = keys.Activation, defaultEpsilon, true
	return err
}

func readEmbeddingSize(c *Config, f *configFile) error {
	var keys struct {
		Width int `json:"embedding_size"`
	}
	err := decode(f, &keys)
	c.embedding = keys.Width
	return err
}

// options are written as a list, or as one text with "|" between them.
type options []string

func (o *options) UnmarshalJSON(content []byte) error {
	var joined string
	if json.Unmarshal(content, &joined) != nil {
		return json.Unmarshal(content, (*[]string)(o))
	}
	*o = strings.Fields(strings.ReplaceAll(strings.ToLower(joined), "|", " "))
	return nil
}

func readDeBERTa(c *Config, f *configFile) error {
	var keys struct {
		Segments   int     `json:"type_vocab_size"`
		Absolute   bool    `json:"position_biased_input"`
		Relative   bool    `json:"relative_attention"`
		Terms      options `json:"pos_att_type"`
		Furthest   int     `json:"max_relative_positions"`
		Buckets    int     `json:"position_buckets"`
		Norm       options `json:"norm_rel_ebd"`
		Shared     bool    `json:"share_att_key"`
		Kernel     int     `json:"conv_kernel_size"`
		Groups     int     `json:"conv_groups"`
		Activation string  `json:"conv_act"`
	}
	if err := cmp.Or(decode(f, &keys), readEmbeddingSize(c, f)); err != nil {
		return err
	}
	c.noSegments, c.noPositions = keys.Segments < 1, !keys.Absolute
	r := &c.relative
	r.ContentToPosition, r.PositionToContent = slices.Contains(keys.Terms, "c2p"), slices.Contains(keys.Terms, "p2c")
	if keys.Relative && (r.ContentToPosition || r.PositionToContent) {
		r.Span = cmp.Or(max(0, keys.Furthest), f.Positions)
		if keys.Buckets > 0 {
			r.Span, r.Furthest = keys.Buckets, r.Span
		}
		if r.Span < 2 || r.Span > 1<<24 || keys.Buckets > 0 && r.Furthest-1 <= r.Span/2 {
			return damagedConfig("position_buckets is %d and max_relative_positions is %d", keys.Buckets, keys.Furthest)
		}
		c.relativeNorm, c.Layout.PositionWeights = slices.Contains(keys.Norm, "layer_norm"), !keys.Shared
	}
	if keys.Kernel < 1 {
		return nil
	}
	if keys.Kernel%2 == 0 || keys.Kernel > WidestKernel || keys.Groups != 1 {
		return fmt.Errorf("a convolution of width %d in %d groups is not supported: choose a model with one group of a small, odd width",
			keys.Kernel, keys.Groups)
	}
	c.Layout.Kernel, c.afterKernel = keys.Kernel, block.Tanh
	if keys.Activation == "tanh" {
		return nil
	}
	c.afterKernel = block.GELU
	return checkActivation(keys.Activation)
}

// WidestKernel is the limit of [block.Layout.Kernel].
const WidestKernel = 63

// A rotation describes the rotary positions of one kind of layer.
type rotation struct {
	Kind    string  `json:"rope_type"`
	OldKind string  `json:"type"`
	Theta   float64 `json:"rope_theta"`
}

func readModernBERT(c *Config, f *configFile) error {
	var keys struct {
		Epsilon        float32  `json:"norm_eps"`
		Activation     string   `json:"hidden_activation"`
		HeadActivation string   `json:"classifier_activation"`
		Local          int      `json:"local_attention"`
		Kinds          []string `json:"layer_types"`
		Rotations      struct {
			Global rotation `json:"full_attention"`
			Local  rotation `json:"sliding_attention"`
		} `json:"rope_parameters"`

		// Before version 5, transformers wrote these in place of the last two.
		GlobalEvery int      `json:"global_attn_every_n_layers"`
		GlobalTheta float64  `json:"global_rope_theta"`
		LocalTheta  *float64 `json:"local_rope_theta"` // null means the global one
		Scaling     rotation `json:"rope_scaling"`
	}
	if err := decode(f, &keys); err != nil {
		return err
	}
	for _, r := range []rotation{keys.Rotations.Global, keys.Rotations.Local, keys.Scaling} {
		if kind := cmp.Or(r.Kind, r.OldKind, "default"); kind != "default" {
			return fmt.Errorf(`rotary positions of the kind %q are not supported: choose a model with "default" ones`, kind)
		}
	}
	f.Epsilon, f.Activation, f.PositionKind = keys.Epsilon, keys.Activation, "absolute" // it ignores that key
	c.noSegments, c.noPositions, c.reach = true, true, min(keys.Local/2, f.Positions)
	c.theta = cmp.Or(keys.Rotations.Global.Theta, keys.GlobalTheta)
	c.localTheta = cmp.Or(keys.Rotations.Local.Theta, *cmp.Or(keys.LocalTheta, &c.theta))
	for i := 0; i < min(f.Layers, mostLayers) && keys.Kinds == nil && keys.GlobalEvery > 0; i++ {
		c.local = append(c.local, i%keys.GlobalEvery != 0)
	}
	for _, kind := range keys.Kinds {
		c.local = append(c.local, kind == "sliding_attention")
	}
	switch {
	case len(c.local) != f.Layers:
		return damagedConfig("it says of %d layers whether their attention is local, and has %d", len(c.local), f.Layers)
	case c.reach < 1 && slices.Contains(c.local, true):
		return damagedConfig("local_attention is %d", keys.Local)
	case min(c.theta, c.localTheta) < 1:
		return damagedConfig("rope_theta is %g", min(c.theta, c.localTheta))
	}
	return checkActivation(keys.HeadActivation)
}
