// Package transformer runs the encoders of the BERT family from safetensors: BERT, DistilBERT,
// RoBERTa and XLM-R. It knows the ids of subwords, and nothing of words, tags or the names of files.
//
// [ParseConfig] and [Read] describe a model, [New] packs its weights, and [Model.Run] encodes sequences.
// Package block describes a layer, and family.go has the table of what differs between families.
// It has no gradients, no second segment, and no position past [Config.Window].
//
// It follows Devlin et al. 2019, Sanh et al. 2019, Liu et al. 2019 and Conneau et al. 2020.
package transformer

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/text"
)

// A Config is the shape of a model.
type Config struct {
	Family     Family
	Layers     int
	Width      int     // of a state
	Heads      int     // of attention; they divide Width
	Inner      int     // the width inside a feed-forward block
	Vocabulary int     // ids lie below it
	Window     int     // the most subwords in a sequence, special tokens included
	Epsilon    float32 // of LayerNorm

	Labels []string // of a token classifier, in the order of its logits; nil for any other model

	firstPosition int // 0, or the one after the padding subword's id
}

// configFile is config.json. DistilBERT has its own names for most things.
type configFile struct {
	Family        Family         `json:"model_type"`
	Architectures []string       `json:"architectures"`
	Labels        map[int]string `json:"id2label"`
	Vocabulary    int            `json:"vocab_size"`
	Positions     int            `json:"max_position_embeddings"`
	PositionKind  string         `json:"position_embedding_type"`
	Padding       int            `json:"pad_token_id"`
	Decoder       bool           `json:"is_decoder"`
	Epsilon       float32        `json:"layer_norm_eps"`

	Layers     int    `json:"num_hidden_layers"`
	Width      int    `json:"hidden_size"`
	Heads      int    `json:"num_attention_heads"`
	Inner      int    `json:"intermediate_size"`
	Activation string `json:"hidden_act"`

	DistilLayers     int    `json:"n_layers"`
	DistilWidth      int    `json:"dim"`
	DistilHeads      int    `json:"n_heads"`
	DistilInner      int    `json:"hidden_dim"`
	DistilActivation string `json:"activation"`
}

const defaultEpsilon = 1e-12

func (f *configFile) fromDistilBERT() {
	f.Layers, f.Width, f.Heads, f.Inner = f.DistilLayers, f.DistilWidth, f.DistilHeads, f.DistilInner
	f.Activation, f.Epsilon = f.DistilActivation, defaultEpsilon
}

// ParseConfig reads a model's config.json.
func ParseConfig(data []byte) (Config, error) {
	data = text.TrimBOM(data)
	var kind struct {
		Family Family `json:"model_type"`
	}
	if err := json.Unmarshal(data, &kind); err != nil { // alone, as other architectures give other types to the same keys
		return Config{}, fmt.Errorf("the configuration is damaged: %w", err)
	}
	if kind.Family == "" {
		return Config{}, errors.New(`the configuration does not name its architecture: add a "model_type", or ` + chooseSupported)
	}
	family, supported := families[kind.Family]
	if !supported {
		return Config{}, fmt.Errorf("the architecture %q is not supported: %s", kind.Family, chooseSupported)
	}
	f := configFile{PositionKind: "absolute", Padding: 1, Epsilon: defaultEpsilon, Activation: "gelu", DistilActivation: "gelu"}
	if err := json.Unmarshal(data, &f); err != nil {
		return Config{}, fmt.Errorf("the configuration is damaged: %w", err)
	}
	c := Config{Family: f.Family, Vocabulary: f.Vocabulary}
	if family.translate != nil {
		family.translate(&f)
	}
	if family.afterPadding {
		c.firstPosition = f.Padding + 1
	}
	c.Layers, c.Width, c.Heads, c.Inner, c.Epsilon, c.Window = f.Layers, f.Width, f.Heads, f.Inner, f.Epsilon, f.Positions-c.firstPosition
	var err error
	c.Labels, err = f.labels()
	if err = errors.Join(err, f.checkVariant(), c.check()); err != nil {
		return Config{}, err
	}
	return c, nil
}

func (f *configFile) checkVariant() error {
	switch {
	case f.Activation != "gelu":
		return fmt.Errorf(`the activation %q is not supported: %s with "gelu"`, f.Activation, chooseSupported)
	case f.PositionKind != "absolute":
		return fmt.Errorf(`positions of the kind %q are not supported: %s with "absolute" ones`, f.PositionKind, chooseSupported)
	case f.Decoder:
		return fmt.Errorf("a decoder is not supported: %s that is an encoder", chooseSupported)
	}
	return nil
}

// labels goes by the architecture, since a classifier of whole sentences has labels and weights of the same names.
func (f *configFile) labels() ([]string, error) {
	if !slices.ContainsFunc(f.Architectures, func(name string) bool { return strings.HasSuffix(name, "ForTokenClassification") }) {
		return nil, nil
	}
	if len(f.Labels) == 0 {
		return []string{"LABEL_0", "LABEL_1"}, nil // transformers leaves its default out of the file
	}
	labels := make([]string, len(f.Labels))
	for id := range labels {
		if f.Labels[id] == "" {
			return nil, fmt.Errorf("the configuration is damaged: id2label has no label for %d", id)
		}
		labels[id] = f.Labels[id]
	}
	return labels, nil
}

func (c Config) check() error {
	const most = 1 << 24
	for _, size := range []struct {
		name  string
		value int
	}{
		{"number of layers", c.Layers}, {"width", c.Width}, {"number of heads", c.Heads},
		{"inner width", c.Inner}, {"vocabulary's size", c.Vocabulary}, {"number of positions", c.Window},
	} {
		if size.value < 1 || size.value > most {
			return fmt.Errorf("the configuration is damaged: its %s is %d", size.name, size.value)
		}
	}
	switch {
	case c.Width%c.Heads != 0:
		return fmt.Errorf("the configuration is damaged: %d heads do not divide a width of %d", c.Heads, c.Width)
	case !(c.Epsilon > 0):
		return fmt.Errorf("the configuration is damaged: layer_norm_eps is %g", c.Epsilon)
	case c.firstPosition < 0:
		return fmt.Errorf("the configuration is damaged: pad_token_id is %d", c.firstPosition-1)
	}
	return nil
}
