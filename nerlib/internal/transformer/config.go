// Package transformer runs pretrained encoders: BERT, CamemBERT, DeBERTa-v2 and v3, DistilBERT, ELECTRA, ModernBERT,
// RoBERTa and XLM-R. It knows the ids of subwords, and nothing of words, tags or the names of files.
//
// [ParseConfig] and [Read] describe a model, [New] packs its weights, and [Model.Run] encodes sequences.
// Package block describes a layer, and family.go has the table of what differs between families.
// It has no gradients, no second segment, and no position past [Config.Window].
//
// Its reference is the code of each family in Hugging Face's transformers, with which the tests compare it.
package transformer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/text"
	"github.com/tagloom/tagloom/nerlib/internal/block"
)

// A Config is the shape of a model.
type Config struct {
	Family     Family
	Layout     block.Layout
	Layers     int
	Width      int     // of a state
	Heads      int     // of attention; they divide Width
	Inner      int     // the width inside a feed-forward block
	Vocabulary int     // ids lie below it
	Window     int     // the most subwords in a sequence, special tokens included
	Epsilon    float32 // of LayerNorm

	Labels []string // of a token classifier, in the order of its logits; nil for any other model

	// The zero value of each of the rest is BERT's.
	embedding     int  // the width of the embeddings, if it is not Width
	noSegments    bool // it has no segment (token type) embeddings
	noPositions   bool // it has no embeddings of absolute positions
	firstPosition int  // 0, or the one after the padding subword's id

	theta, localTheta float64 // the bases of rotary positions, in layers with global and with local attention
	local             []bool  // by layer: its attention is local
	reach             int     // of local attention

	relative     block.Relative
	relativeNorm bool     // the embeddings of relative positions go through a LayerNorm
	afterKernel  block.Op // the activation of the convolution
}

func (c Config) embeddingWidth() int { return cmp.Or(c.embedding, c.Width) }

// configFile has the keys of config.json that most families share.
type configFile struct {
	Labels       map[int]string `json:"id2label"`
	Vocabulary   int            `json:"vocab_size"`
	Positions    int            `json:"max_position_embeddings"`
	PositionKind string         `json:"position_embedding_type"`
	Padding      int            `json:"pad_token_id"`
	Decoder      bool           `json:"is_decoder"`
	Epsilon      float32        `json:"layer_norm_eps"`
	Layers       int            `json:"num_hidden_layers"`
	Width        int            `json:"hidden_size"`
	Heads        int            `json:"num_attention_heads"`
	Inner        int            `json:"intermediate_size"`
	Activation   string         `json:"hidden_act"`

	defaults, content []byte
}

// The defaults are those of transformers, which leaves some of them out of the files that it writes.
const (
	defaultEpsilon = 1e-12
	bertDefaults   = `{"vocab_size": 30522, "max_position_embeddings": 512, "position_embedding_type": "absolute", "pad_token_id": 1,
		"layer_norm_eps": 1e-12, "num_hidden_layers": 12, "hidden_size": 768, "num_attention_heads": 12, "intermediate_size": 3072,
		"hidden_act": "gelu"}`
)

// decode reads keys into a struct: from BERT's defaults, then from the family's, and then from the file.
func decode[T any](f *configFile, keys *T) error {
	for _, source := range [][]byte{[]byte(bertDefaults), f.defaults, f.content} {
		if err := json.Unmarshal(source, keys); err != nil {
			return damagedConfig("%w", err)
		}
	}
	return nil
}

func damagedConfig(format string, args ...any) error {
	return fmt.Errorf("the configuration is damaged: "+format, args...)
}

// An identity has the keys that tell a model's family. They are read alone, since other architectures give other types to other keys.
type identity struct {
	Family        Family          `json:"model_type"`
	Architectures []string        `json:"architectures"`
	Segments      json.RawMessage `json:"type_vocab_size"`
	Width         json.RawMessage `json:"hidden_size"`
	Embedding     json.RawMessage `json:"embedding_size"`
}

// family infers the model_type where an early file has none: from the name of the model's class, or else from BERT's keys.
func (id identity) family() Family {
	if id.Family != "" {
		return id.Family
	}
	for _, class := range id.Architectures {
		for family, choices := range families {
			if class == choices.class+"Model" || strings.HasPrefix(class, choices.class+"For") {
				return family
			}
		}
	}
	const robertaSegments = "1" // its other keys are BERT's too, but its positions are not
	if len(id.Architectures) == 0 && id.Width != nil && id.Embedding == nil && string(id.Segments) != robertaSegments {
		return BERT
	}
	return ""
}

// ParseConfig reads a model's config.json.
func ParseConfig(data []byte) (c Config, err error) {
	f := configFile{content: text.TrimBOM(data)}
	var id identity
	if err := json.Unmarshal(f.content, &id); err != nil {
		return Config{}, damagedConfig("%w", err)
	}
	c.Family = id.family()
	family, supported := families[c.Family]
	switch {
	case c.Family == "":
		return Config{}, errors.New(`the configuration does not name its architecture: add a "model_type", or ` + chooseSupported)
	case !supported:
		return Config{}, fmt.Errorf("the architecture %q is not supported: %s", c.Family, chooseSupported)
	}
	f.defaults, c.Layout = []byte(cmp.Or(family.defaults, "{}")), family.layout
	err = decode(&f, &f)
	if err == nil && family.read != nil {
		err = family.read(&c, &f)
	}
	if err != nil {
		return Config{}, err
	}
	if family.afterPadding {
		c.firstPosition = f.Padding + 1
	}
	c.Layers, c.Width, c.Heads, c.Inner, c.Epsilon = f.Layers, f.Width, f.Heads, f.Inner, f.Epsilon
	c.Vocabulary, c.Window = f.Vocabulary, f.Positions-c.firstPosition
	// A classifier of whole sentences has labels and weights of the same names, so only the class tells.
	if slices.ContainsFunc(id.Architectures, func(class string) bool { return strings.HasSuffix(class, "ForTokenClassification") }) {
		c.Labels, err = f.labels()
	}
	if err = errors.Join(err, f.checkVariant(), c.check()); err != nil {
		return Config{}, err
	}
	return c, nil
}

func checkActivation(name string) error {
	if name != "gelu" && name != "gelu_python" {
		return fmt.Errorf(`the activation %q is not supported: choose a model with "gelu"`, name)
	}
	return nil
}

func (f *configFile) checkVariant() error {
	switch {
	case f.PositionKind != "absolute":
		return fmt.Errorf(`positions of the kind %q are not supported: choose a model with "absolute" ones`, f.PositionKind)
	case f.Decoder:
		return errors.New("a decoder is not supported: choose a model that is an encoder")
	}
	return checkActivation(f.Activation)
}

func (f *configFile) labels() ([]string, error) {
	if len(f.Labels) == 0 {
		return []string{"LABEL_0", "LABEL_1"}, nil // transformers leaves its default out of the file
	}
	labels := make([]string, len(f.Labels))
	for id := range labels {
		if f.Labels[id] == "" {
			return nil, damagedConfig("id2label has no label for %d", id)
		}
		labels[id] = f.Labels[id]
	}
	return labels, nil
}

const mostLayers = 1 << 8

func (c Config) check() error {
	const most = 1 << 24
	for _, size := range []struct {
		name        string
		value, most int
	}{
		{"number of layers", c.Layers, mostLayers}, {"width", c.Width, most}, {"number of heads", c.Heads, most},
		{"inner width", c.Inner, most}, {"vocabulary's size", c.Vocabulary, most}, {"number of positions", c.Window, most},
		{"embeddings' width", c.embeddingWidth(), most},
	} {
		if size.value < 1 || size.value > size.most {
			return damagedConfig("its %s is %d", size.name, size.value)
		}
	}
	switch {
	case c.Width%c.Heads != 0:
		return damagedConfig("%d heads do not divide a width of %d", c.Heads, c.Width)
	case c.theta != 0 && c.Width/c.Heads%2 != 0:
		return damagedConfig("rotary positions need heads of an even size, not %d", c.Width/c.Heads)
	case !(c.Epsilon > 0):
		return damagedConfig("layer_norm_eps is %g", c.Epsilon)
	case c.firstPosition < 0:
		return damagedConfig("pad_token_id is %d", c.firstPosition-1)
	}
	return nil
}
