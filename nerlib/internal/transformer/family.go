package transformer

import "github.com/tagloom/tagloom/nerlib/internal/block"

// A Family is an architecture, as the model_type of a configuration spells it.
type Family string

// The families that can be run.
const (
	BERT       Family = "bert"
	CamemBERT  Family = "camembert"
	DeBERTa    Family = "deberta-v2" // and v3
	DistilBERT Family = "distilbert"
	ELECTRA    Family = "electra"
	ModernBERT Family = "modernbert"
	RoBERTa    Family = "roberta"
	XLMR       Family = "xlm-roberta"
)

const chooseSupported = "choose a BERT, CamemBERT, DeBERTa-v2 or v3, DistilBERT, ELECTRA, ModernBERT, RoBERTa or XLM-R model"

// choices are all that distinguishes one family from another. The zero value of each is BERT's.
type choices struct {
	class    string                           // how the names of its classes in transformers begin
	defaults string                           // the keys of config.json whose defaults are not BERT's
	read     func(*Config, *configFile) error // reads the keys of config.json that only it has
	names    tensorNames
	layout   block.Layout

	afterPadding bool // the padding subword's position is its id, and the other positions count from the next
	projectFirst bool // embeddings of another width are projected before their LayerNorm, and not after it
	denseHead    bool // a token classifier has a dense layer, GELU and LayerNorm before its last layer
	int8         bool // int8 was measured on a published model, and cost it no accuracy; see docs/encoders.md
}

var families = map[Family]choices{
	BERT:       {class: "Bert", names: bertNames, int8: true},
	RoBERTa:    {class: "Roberta", names: bertNames, afterPadding: true, int8: true},
	XLMR:       {class: "XLMRoberta", names: bertNames, afterPadding: true, int8: true},
	CamemBERT:  {class: "Camembert", names: bertNames, afterPadding: true},
	DistilBERT: {class: "DistilBert", names: distilNames, defaults: distilDefaults, read: readDistilBERT, int8: true},
	ELECTRA:    {class: "Electra", names: bertNames, defaults: electraDefaults, read: readEmbeddingSize},
	DeBERTa:    {class: "DebertaV2", names: debertaNames, defaults: debertaDefaults, read: readDeBERTa, projectFirst: true},
	ModernBERT: {
		class: "ModernBert", names: modernNames, defaults: modernDefaults, read: readModernBERT,
		layout: block.Layout{PreNorm: true, Gated: true}, denseHead: true, int8: true,
	},
}

// SuitsInt8 reports whether int8 is known to keep the accuracy of the family's models.
func (f Family) SuitsInt8() bool { return families[f].int8 }

// encoderPrefixes are what a model with a task head puts before the names of its encoder's tensors.
var encoderPrefixes = []string{"bert.", "distilbert.", "roberta.", "electra.", "deberta.", "model."}

// tensorNames says what a family's tensors are called in its files.
type tensorNames struct {
	subwords string
	// modules is keyed by the name of a block.Weight. The outputs of several modules lie side by side, and # is the layer's number.
	modules map[string][]string
	// unbiased says that any bias may be missing.
	unbiased bool
}

var bertNames = tensorNames{subwords: "embeddings.word_embeddings", modules: map[string][]string{
	"embedding_norm": {"embeddings.LayerNorm"},
	"projection":     {"embeddings_project"},
	"attention":      within("encoder.layer.#.attention.self.", "query", "key", "value"),
	"output":         {"encoder.layer.#.attention.output.dense"},
	"attention_norm": {"encoder.layer.#.attention.output.LayerNorm"},
	"up":             {"encoder.layer.#.intermediate.dense"},
	"down":           {"encoder.layer.#.output.dense"},
	"output_norm":    {"encoder.layer.#.output.LayerNorm"},
}}

var distilNames = tensorNames{subwords: "embeddings.word_embeddings", modules: map[string][]string{
	"embedding_norm": {"embeddings.LayerNorm"},
	"attention":      within("transformer.layer.#.attention.", "q_lin", "k_lin", "v_lin"),
	"output":         {"transformer.layer.#.attention.out_lin"},
	"attention_norm": {"transformer.layer.#.sa_layer_norm"},
	"up":             {"transformer.layer.#.ffn.lin1"},
	"down":           {"transformer.layer.#.ffn.lin2"},
	"output_norm":    {"transformer.layer.#.output_layer_norm"},
}}

var debertaNames = tensorNames{subwords: "embeddings.word_embeddings", modules: map[string][]string{
	"embedding_norm":   {"embeddings.LayerNorm"},
	"projection":       {"embeddings.embed_proj"},
	"relative_norm":    {"encoder.LayerNorm"},
	"attention":        within("encoder.layer.#.attention.self.", "query_proj", "key_proj", "value_proj"),
	"positions":        within("encoder.layer.#.attention.self.", "pos_query_proj", "pos_key_proj"),
	"output":           {"encoder.layer.#.attention.output.dense"},
	"attention_norm":   {"encoder.layer.#.attention.output.LayerNorm"},
	"up":               {"encoder.layer.#.intermediate.dense"},
	"down":             {"encoder.layer.#.output.dense"},
	"output_norm":      {"encoder.layer.#.output.LayerNorm"},
	"convolution":      {"encoder.conv.conv"},
	"convolution_norm": {"encoder.conv.LayerNorm"},
}}

var modernNames = tensorNames{subwords: "embeddings.tok_embeddings", unbiased: true, modules: map[string][]string{
	"embedding_norm": {"embeddings.norm"},
	"attention_norm": {"layers.#.attn_norm"},
	"attention":      {"layers.#.attn.Wqkv"},
	"output":         {"layers.#.attn.Wo"},
	"output_norm":    {"layers.#.mlp_norm"},
	"up":             {"layers.#.mlp.Wi"},
	"down":           {"layers.#.mlp.Wo"},
	"final_norm":     {"final_norm"},
}}

// headModules are those of a token classifier, which have no prefix.
var headModules = map[string][]string{"dense": {"head.dense"}, "dense_norm": {"head.norm"}, "classifier": {"classifier"}}

func within(stem string, modules ...string) []string {
	for i := range modules {
		modules[i] = stem + modules[i]
	}
	return modules
}

// Block describes layer i, counted from 0.
func (c Config) Block(i int) block.Block {
	s := block.Shape{
		Layout: c.Layout, Scoring: block.Scoring{Heads: c.Heads, Theta: c.theta, Relative: c.relative}, Width: c.Width, Inner: c.Inner,
		Epsilon: c.Epsilon, AfterKernel: c.afterKernel, First: i == 0, Last: i == c.Layers-1,
	}
	if c.local != nil && c.local[i] {
		s.Reach, s.Theta = c.reach, c.localTheta
	}
	return block.Layer(s)
}

// embeddingBlock describes the way from the sum of a subword's embeddings to the first layer.
func (c Config) embeddingBlock() block.Block {
	b := block.Block{Shape: block.Shape{Epsilon: c.Epsilon}}
	project := func() {
		projection := b.AddLinear("projection", c.embeddingWidth(), c.Width)
		b.Then(block.Step{Op: block.Linear, Out: block.States, In: block.Embedded, Weight: projection})
	}
	switch {
	case c.embeddingWidth() == c.Width:
		b.ThenNorm("embedding_norm", block.States, block.Embedded, c.Width)
	case families[c.Family].projectFirst:
		project()
		b.ThenNorm("embedding_norm", block.States, block.States, c.Width)
	default:
		b.ThenNorm("embedding_norm", block.Embedded, block.Embedded, c.embeddingWidth())
		project()
	}
	return b
}

// headBlock describes a token classifier's way from the last layer to its logits.
func (c Config) headBlock() block.Block {
	b, in := block.Block{Shape: block.Shape{Epsilon: c.Epsilon}}, block.States
	if families[c.Family].denseHead {
		dense := block.Step{Op: block.Linear, Out: block.Update, In: in, Weight: b.AddLinear("dense", c.Width, c.Width)}
		in = dense.Out
		b.Then(dense, block.Step{Op: block.GELU, Out: in, In: in})
		b.ThenNorm("dense_norm", in, in, c.Width)
	}
	b.Then(block.Step{Op: block.Linear, Out: block.Logits, In: in, Weight: b.AddLinear("classifier", c.Width, len(c.Labels))})
	return b
}
