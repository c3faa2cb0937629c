// Package block describes a transformer layer as data: a list of weights, and a list of steps over a few ops.
//
// Package transformer runs a description for inference, in place and in float32 or int8.
// Package nn turns the same description into a graph with gradients, for fine-tuning.
// So a new arrangement of these ops needs only a new description, and a new op needs a case in each of those two.
package block

import "github.com/tagloom/tagloom/nerlib/internal/simd"

// An Op is a function of matrices that have a row for each subword. Only Attention and Unfold look beyond one row.
type Op uint8

// The ops, in terms of the fields of a [Step].
const (
	Linear    Op = iota // Out = In·W + b
	Norm                // Out = LayerNorm(In)
	GELU                // Out = GELU(In)
	GatedGELU           // Out = GELU(the left half of In) times the right half
	Tanh                // Out = tanh(In)
	Add                 // Out = Out + In
	Attention           // Attended = the self-attention of QKV within each sequence, as [Scoring] says
	Unfold              // Unfolded = the Kernel rows of States around each row, which a Linear turns into a convolution
)

// A Var names a matrix that steps read and overwrite.
type Var uint8

// The variables. Inner, Gated and Update must be written again after an Attention or an Unfold before they are read.
const (
	States   Var = iota // the layer's input, and at the end its output
	QKV                 // queries, keys and values, side by side
	Attended            // the output of Attention
	Inner               // the feed-forward network's hidden units
	Gated               // the output of GatedGELU
	Update              // what a residual connection adds to the states
	Unfolded            // column c·Kernel + k has column c of the k-th neighbour, or 0 beyond the ends of the sequence
	Embedded            // the sum of a subword's embeddings, before the first layer
	Logits              // a token classifier's scores, after the last layer

	Vars // how many there are
)

// A Step applies one op.
type Step struct {
	Op      Op
	Out, In Var
	// Weight is an index into the block's weights, for Linear and Norm. For Attention with relative
	// positions, it is the Linear that turns their embeddings into queries and keys.
	Weight int
}

// A Weight describes the parameters of a Linear or a Norm. In memory they are one matrix, [Inputs+1][Outputs],
// whose last row is the bias. A Norm has one input, so its first row is the gain.
type Weight struct {
	Name            string // stored models use it, so it must not change
	Op              Op
	Inputs, Outputs int
}

// A Layout has the choices that decide which weights a layer has. The zero value is BERT's. Stored models record it.
type Layout struct {
	// PreNorm puts a LayerNorm before each sublayer and after the last layer, and none after the residual connections.
	// The first layer's attention needs none, since the embeddings end in one.
	PreNorm bool `json:"pre_norm,omitzero"`
	// Gated makes the feed-forward network a GeGLU (Shazeer 2020).
	Gated bool `json:"gated,omitzero"`
	// PositionWeights gives relative positions their own projection, in place of that of the subwords.
	PositionWeights bool `json:"position_weights,omitzero"`
	// Kernel is the odd width of a convolution whose output is added to the first layer's, or 0.
	Kernel int `json:"kernel,omitzero"`
}

// A Shape has the sizes, constants and choices of a layer.
type Shape struct {
	Layout
	Scoring
	Width       int     // of a state
	Inner       int     // the feed-forward network's hidden units
	Epsilon     float32 // of LayerNorm
	AfterKernel Op      // the convolution's activation
	First, Last bool    // whether it is the model's lowest layer, and its highest
}

// A Block describes a layer, or what comes before or after the layers.
type Block struct {
	Shape
	Weights []Weight // they depend only on Layout, Width, Inner, First and Last
	Steps   []Step
}

// Layer describes a layer. With the zero Layout it is that of Vaswani et al. 2017, as BERT has it.
func Layer(s Shape) Block {
	b, ups := Block{Shape: s}, s.Inner
	if s.Gated {
		ups *= 2
	}
	attention, output := b.AddLinear("attention", s.Width, 3*s.Width), b.AddLinear("output", s.Width, s.Width)
	up, down, positions := b.AddLinear("up", s.Width, ups), b.AddLinear("down", s.Inner, s.Width), attention
	if s.PositionWeights {
		positions = b.AddLinear("positions", s.Width, 2*s.Width)
	}
	convolves := s.First && s.Kernel > 0
	if convolves {
		b.Then(Step{Op: Unfold, Out: Unfolded, In: States})
	}

	b.residual("attention_norm", s.First, func(in Var) {
		b.Then(Step{Linear, QKV, in, attention}, Step{Attention, Attended, QKV, positions}, Step{Linear, Update, Attended, output})
	})
	b.residual("output_norm", false, func(in Var) {
		activation := Step{Op: GELU, Out: Inner, In: Inner}
		if s.Gated {
			activation = Step{Op: GatedGELU, Out: Gated, In: Inner}
		}
		b.Then(Step{Linear, Inner, in, up}, activation, Step{Linear, Update, activation.Out, down})
	})

	if convolves {
		b.residual("convolution_norm", true, func(Var) {
			convolution := b.AddLinear("convolution", s.Kernel*s.Width, s.Width)
			b.Then(Step{Linear, Update, Unfolded, convolution}, Step{Op: s.AfterKernel, Out: Update, In: Update})
		})
	}
	if s.PreNorm && s.Last {
		b.ThenNorm("final_norm", States, States, s.Width)
	}
	return b
}

// residual adds a sublayer, which must write Update, with its residual connection and its LayerNorm.
func (b *Block) residual(norm string, normalized bool, sublayer func(in Var)) {
	in := States
	if b.PreNorm && !normalized {
		in = Update
		b.ThenNorm(norm, in, States, b.Width)
	}
	sublayer(in)
	b.Then(Step{Op: Add, Out: States, In: Update})
	if !b.PreNorm {
		b.ThenNorm(norm, States, States, b.Width)
	}
}

// Then appends steps.
func (b *Block) Then(steps ...Step) { b.Steps = append(b.Steps, steps...) }

// ThenNorm appends a Norm and its weight.
func (b *Block) ThenNorm(name string, out, in Var, width int) {
	b.Weights = append(b.Weights, Weight{name, Norm, 1, width})
	b.Then(Step{Norm, out, in, len(b.Weights) - 1})
}

// AddLinear appends the weight of a Linear, and returns its index.
func (b *Block) AddLinear(name string, inputs, outputs int) int {
	b.Weights = append(b.Weights, Weight{name, Linear, inputs, outputs})
	return len(b.Weights) - 1
}

// Unfold computes the op of that name for one sequence.
func (l Layout) Unfold(out, in simd.Matrix) {
	for row := range in.Rows {
		unfolded, first := out.Row(row), row-l.Kernel/2
		clear(unfolded)
		for neighbour := max(0, first); neighbour < min(first+l.Kernel, in.Rows); neighbour++ {
			for c, x := range in.Row(neighbour) {
				unfolded[c*l.Kernel+neighbour-first] = x
			}
		}
	}
}
