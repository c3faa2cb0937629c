package transformer

import "github.com/tagloom/tagloom/nerlib/internal/block"

// A Family is an architecture, as the model_type of a configuration spells it.
type Family string

// The families that can be run.
const (
	BERT       Family = "bert"
	DistilBERT Family = "distilbert"
	RoBERTa    Family = "roberta"
	XLMR       Family = "xlm-roberta"
)

const chooseSupported = "choose a BERT, DistilBERT, RoBERTa or XLM-R model"

// choices are all that distinguishes one family from another.
type choices struct {
	block func(block.Shape) block.Block
	names layerNames

	segments     bool              // it has segment (token type) embeddings
	afterPadding bool              // the padding subword's position is its id, and the other positions count from the next
	translate    func(*configFile) // if config.json has its own keys, it copies their values to BERT's
}

var families = map[Family]choices{
	BERT:       {block: block.PostNorm, names: bertNames, segments: true},
	DistilBERT: {block: block.PostNorm, names: distilNames, translate: (*configFile).fromDistilBERT},
	RoBERTa:    {block: block.PostNorm, names: bertNames, segments: true, afterPadding: true},
	XLMR:       {block: block.PostNorm, names: bertNames, segments: true, afterPadding: true},
}

// encoderPrefixes are what a model with a task head puts before the names of its encoder's tensors.
var encoderPrefixes = []string{"bert.", "distilbert.", "roberta."}

// layerNames says what a layer's tensors are called in a safetensors file.
type layerNames struct {
	stem    string              // comes before the layer's number
	modules map[string][]string // by the name of a block.Weight; the outputs of several modules lie side by side
}

var bertNames = layerNames{"encoder.layer", map[string][]string{
	"attention":      {"attention.self.query", "attention.self.key", "attention.self.value"},
	"output":         {"attention.output.dense"},
	"attention_norm": {"attention.output.LayerNorm"},
	"up":             {"intermediate.dense"},
	"down":           {"output.dense"},
	"output_norm":    {"output.LayerNorm"},
}}

var distilNames = layerNames{"transformer.layer", map[string][]string{
	"attention":      {"attention.q_lin", "attention.k_lin", "attention.v_lin"},
	"output":         {"attention.out_lin"},
	"attention_norm": {"sa_layer_norm"},
	"up":             {"ffn.lin1"},
	"down":           {"ffn.lin2"},
	"output_norm":    {"output_layer_norm"},
}}

// Block describes each of the model's layers.
func (c Config) Block() block.Block {
	return families[c.Family].block(block.Shape{Width: c.Width, Inner: c.Inner, Heads: c.Heads, Epsilon: c.Epsilon})
}
