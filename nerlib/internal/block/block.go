// Package block describes a transformer layer as data: a list of weights, and a list of steps over a few ops.
//
// It computes nothing. Package transformer runs a description for inference, in place and in float32 or int8.
// Package nn turns the same description into a graph with gradients, for fine-tuning.
// So a new arrangement of these ops needs only a new description, and a new op needs a case in each of those two.
package block

// An Op is a function of matrices that have a row for each subword. Only Attention looks beyond one row.
type Op uint8

// The ops, in terms of the fields of a [Step].
const (
	Linear    Op = iota // Out = In·W + b
	Norm                // Out = LayerNorm(In)
	GELU                // Out = GELU(In)
	Add                 // Out = Out + In
	Attention           // Attended = the self-attention of QKV within each sequence, with scores divided by √(Width/Heads)
)

// A Var names a matrix that steps read and overwrite.
type Var uint8

// The variables. Only States and Attended may be read after an Attention step without being written again.
const (
	States   Var = iota // the layer's input, and at the end its output
	QKV                 // queries, keys and values, side by side
	Attended            // the output of Attention
	Inner               // the feed-forward network's hidden units
	Update              // what a residual connection adds to the states

	Vars // how many there are
)

// A Step applies one op.
type Step struct {
	Op      Op
	Out, In Var
	Weight  int // of Linear and Norm: an index into the block's weights
}

// A Weight describes the parameters of a Linear or a Norm. In memory they are one matrix, [Inputs+1][Outputs],
// whose last row is the bias. A Norm has one input, so its first row is the gain.
type Weight struct {
	Name            string // stored models use it, so it must not change
	Op              Op
	Inputs, Outputs int
}

// A Shape has the sizes and constants of a layer.
type Shape struct {
	Width   int     // of a state
	Inner   int     // the feed-forward network's hidden units
	Heads   int     // of attention; each has its own Width/Heads columns
	Epsilon float32 // of LayerNorm
}

// A Block describes a layer.
type Block struct {
	Shape
	Weights []Weight // they depend only on Width and Inner
	Steps   []Step
}

// PostNorm describes the layer of Vaswani et al. 2017 as BERT has it, with a LayerNorm after each residual connection.
func PostNorm(s Shape) Block {
	const attention, output, up, down, attentionNorm, outputNorm = 0, 1, 2, 3, 4, 5
	weights := []Weight{
		attention:     {"attention", Linear, s.Width, 3 * s.Width},
		output:        {"output", Linear, s.Width, s.Width},
		up:            {"up", Linear, s.Width, s.Inner},
		down:          {"down", Linear, s.Inner, s.Width},
		attentionNorm: {"attention_norm", Norm, 1, s.Width},
		outputNorm:    {"output_norm", Norm, 1, s.Width},
	}
	return Block{s, weights, []Step{
		{Op: Linear, Out: QKV, In: States, Weight: attention},
		{Op: Attention, Out: Attended, In: QKV},
		{Op: Linear, Out: Update, In: Attended, Weight: output},
		{Op: Add, Out: States, In: Update},
		{Op: Norm, Out: States, In: States, Weight: attentionNorm},

		{Op: Linear, Out: Inner, In: States, Weight: up},
		{Op: GELU, Out: Inner, In: Inner},
		{Op: Linear, Out: Update, In: Inner, Weight: down},
		{Op: Add, Out: States, In: Update},
		{Op: Norm, Out: States, In: States, Weight: outputNorm},
	}}
}
