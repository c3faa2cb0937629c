package main

import (
	"math"
	"strings"
)

// A laneKernel does the same to each of n elements. It is a straight-line
// program, which a back end wraps in a loop over vectors. The last vector
// overlaps the one before it unless n is a multiple of the vector's length, so
// only then may a kernel write where it reads, or sum.
type laneKernel struct {
	name     string
	pointers []string // to float32, but for a first one that states its type
	numbers  []string // float32 arguments
	steps    []step
}

func (k *laneKernel) signature() string {
	args := "n int, " + strings.Join(k.pointers, ", ") + " *float32"
	if len(k.numbers) > 0 {
		args += ", " + strings.Join(k.numbers, ", ") + " float32"
	}
	if _, reduces := k.reduction(); reduces {
		return "(" + args + ") float32"
	}
	return "(" + args + ")"
}

func (k *laneKernel) pointerName(i int) string { return strings.Fields(k.pointers[i])[0] }

// reduction returns the operation that folds the kernel's result, if it has one.
func (k *laneKernel) reduction() (op opcode, reduces bool) {
	for _, s := range k.steps {
		switch s.op {
		case opTotal:
			return opAdd, true
		case opLargest:
			return opMax, true
		}
	}
	return 0, false
}

// identity returns the bits that a reduction starts from.
func identity(op opcode) uint32 {
	if op == opMax {
		return math.Float32bits(float32(math.Inf(-1)))
	}
	return 0
}

type opcode int

const (
	opLoad     opcode = iota // pointer[block*n + i]
	opStore                  // pointer[block*n + i] = a
	opScalar                 // pointer[block], in every lane
	opConstant               // number, in every lane
	opAdd
	opSub
	opMul
	opDiv
	opMin
	opMax
	opSqrt
	opMulAdd // a*b + c
	opShift  // a's bits, moved up by block places
	opFlush  // a where |a| > b, else 0
	opAnd
	opXor
	opArgument  // numbers[block], in every lane
	opLoadHalf  // pointer[i], a float16
	opStoreHalf // pointer[i] = a, as a float16
	opStoreByte // pointer[i] = a's lowest byte
	opTotal     // the result is the sum of every a
	opLargest   // the result is the largest a
)

// A value is the index of the step that computes it.
type value int

type step struct {
	op      opcode
	in      []value
	pointer int
	block   int
	number  float32
}

func (k *laneKernel) emit(s step) value {
	k.steps = append(k.steps, s)
	return value(len(k.steps) - 1)
}

func (k *laneKernel) do(op opcode, in ...value) value { return k.emit(step{op: op, in: in}) }
func (k *laneKernel) num(x float32) value             { return k.emit(step{op: opConstant, number: x}) }
func (k *laneKernel) mul(a, b value) value            { return k.do(opMul, a, b) }

func (k *laneKernel) load(pointer, block int) value {
	return k.emit(step{op: opLoad, pointer: pointer, block: block})
}

func (k *laneKernel) scalar(pointer, index int) value {
	return k.emit(step{op: opScalar, pointer: pointer, block: index})
}

func (k *laneKernel) store(pointer, block int, v value) value {
	k.emit(step{op: opStore, pointer: pointer, block: block, in: []value{v}})
	return v
}

// exponent is the place of the lowest bit of a float32's exponent.
const exponent = 23

func (k *laneKernel) shift(v value, places int) value {
	return k.emit(step{op: opShift, in: []value{v}, block: places})
}

// flush zeroes what is on its way to becoming a denormal number, on which some
// processors are a hundred times slower.
func (k *laneKernel) flush(v value, below float32) value { return k.do(opFlush, v, k.num(below)) }

// interleaved emits one step for each of n chains, so that the processor has independent work at hand.
func interleaved(n int, f func(i int) value) []value {
	out := make([]value, n)
	for i := range out {
		out[i] = f(i)
	}
	return out
}

// exp2 returns 2^y as power·2^whole, where shifting sum into the exponent makes 2^whole. y must lie between -126 and 127.
func (k *laneKernel) exp2(y []value) (power, sum []value) {
	each := func(f func(i int) value) []value { return interleaved(len(y), f) }
	// 2^y = 2^whole · 2^rest. Adding rounder leaves whole+127, the exponent
	// field of 2^whole, in the sum's lowest bits.
	const rounder = 3<<22 + 127
	sum = each(func(i int) value { return k.do(opAdd, y[i], k.num(rounder)) })
	rest := each(func(i int) value { return k.do(opSub, y[i], k.do(opSub, sum[i], k.num(rounder))) })
	taylor := make([]float32, 7)
	for n := range taylor {
		taylor[n] = float32(math.Pow(math.Ln2, float64(n)) / math.Gamma(float64(n+1)))
	}
	return k.polynomial(taylor, rest), sum
}

// logistic returns slope / (1 + e^(-slope·x)) for one x, or for each of an even number.
func (k *laneKernel) logistic(xs []value, slopes []float32) []value {
	each := func(f func(i int) value) []value { return interleaved(len(xs), f) }
	const limit = 40
	power, sum := k.exp2(each(func(i int) value {
		return k.do(opMax, k.do(opMin, k.mul(xs[i], k.num(-slopes[i]*math.Log2E)), k.num(limit)), k.num(-limit))
	}))
	below := each(func(i int) value { return k.do(opMulAdd, power[i], k.shift(sum[i], exponent), k.num(1)) })
	if len(xs) == 1 {
		return []value{k.do(opDiv, k.num(slopes[0]), below[0])}
	}
	// Division is the slowest step, so each two share one: 1/a = b/(a·b).
	var inverse value
	return each(func(i int) value {
		if i%2 == 0 {
			inverse = k.do(opDiv, k.num(1), k.mul(below[i], below[i+1]))
		}
		if slopes[i] == 1 {
			return k.mul(below[i^1], inverse)
		}
		return k.mul(k.mul(below[i^1], inverse), k.num(slopes[i]))
	})
}

// tanh is 2 / (1 + e^(-2x)) - 1.
func (k *laneKernel) tanh(x value) value {
	return k.do(opSub, k.logistic([]value{x}, []float32{2})[0], k.num(1))
}

func laneKernels() []*laneKernel {
	return append([]*laneKernel{cellGates(), cellOutput(), cellBackward(), multiply(), adam()}, rowKernels()...)
}

// The gates lie in blocks of n, in this order.
const (
	input = iota
	forget
	candidate
	output
)

func cellGates() *laneKernel {
	k := &laneKernel{name: "cellGates", pointers: []string{"gates", "c", "z", "cBefore"}}
	const gates, c, z, cBefore = 0, 1, 2, 3
	a := k.logistic([]value{k.load(z, input), k.load(z, forget), k.load(z, candidate), k.load(z, output)}, []float32{1, 1, 2, 1})
	a[candidate] = k.do(opSub, a[candidate], k.num(1))
	for block, v := range a {
		k.store(gates, block, v)
	}
	k.store(c, 0, k.do(opMulAdd, a[forget], k.load(cBefore, 0), k.mul(a[input], a[candidate])))
	return k
}

// cellOutput is apart from cellGates because one loop would be a single long chain of dependent steps.
func cellOutput() *laneKernel {
	k := &laneKernel{name: "cellOutput", pointers: []string{"h", "gates", "c"}}
	k.store(0, 0, k.mul(k.tanh(k.load(2, 0)), k.load(1, output)))
	return k
}

func cellBackward() *laneKernel {
	k := &laneKernel{name: "cellBackward", pointers: []string{"dz", "dcBefore", "dh", "dc", "gates", "c", "cBefore"}}
	const dz, dcBefore, dh, dc, gates, c, cBefore = 0, 1, 2, 3, 4, 5, 6
	oneMinus := func(v value) value { return k.do(opSub, k.num(1), v) }
	put := func(pointer, block int, a, b value) { k.store(pointer, block, k.flush(k.mul(a, b), 1e-18)) }

	t, o := k.tanh(k.load(c, 0)), k.load(gates, output)
	through := k.mul(k.load(dh, 0), o)
	put(dz, output, k.mul(through, t), oneMinus(o))
	total := k.do(opMulAdd, through, oneMinus(k.mul(t, t)), k.load(dc, 0))
	i, f, g := k.load(gates, input), k.load(gates, forget), k.load(gates, candidate)
	viaInput := k.mul(total, i)
	put(dz, input, k.mul(viaInput, g), oneMinus(i))
	put(dz, candidate, viaInput, oneMinus(k.mul(g, g)))
	put(dz, forget, k.mul(k.mul(total, f), k.load(cBefore, 0)), oneMinus(f))
	put(dcBefore, 0, total, f)
	return k
}

func multiply() *laneKernel {
	k := &laneKernel{name: "multiply", pointers: []string{"dst", "a", "b"}}
	k.store(0, 0, k.mul(k.load(1, 0), k.load(2, 0)))
	return k
}

func adam() *laneKernel {
	k := &laneKernel{name: "adam", pointers: []string{"w", "mean", "square", "grad", "step"}}
	const w, mean, square, grad, step = 0, 1, 2, 3, 4
	const scale, rate, epsilon, gain1, gain2 = 0, 1, 2, 3, 4 // the fields of AdamStep
	towards := func(pointer int, target value, gain int, tiny float32) value {
		old := k.load(pointer, 0)
		return k.store(pointer, 0, k.flush(k.do(opMulAdd, k.do(opSub, target, old), k.scalar(step, gain), old), tiny))
	}
	g := k.flush(k.mul(k.load(grad, 0), k.scalar(step, scale)), 1e-15)
	m, v := towards(mean, g, gain1, 1e-18), towards(square, k.mul(g, g), gain2, 1e-34)
	move := k.do(opDiv, k.mul(m, k.scalar(step, rate)), k.do(opAdd, k.do(opSqrt, v), k.scalar(step, epsilon)))
	k.store(w, 0, k.do(opSub, k.load(w, 0), move))
	return k
}

// lastUses returns, for each value, the last step that reads it.
func (k *laneKernel) lastUses() map[value]int {
	last := map[value]int{}
	for i, s := range k.steps {
		for _, v := range s.in {
			last[v] = i
		}
	}
	return last
}

// mostLive returns the most values that are kept at one time.
func (k *laneKernel) mostLive() (most int) {
	last := k.lastUses()
	for i := range k.steps {
		live := 0
		for v, until := range last {
			if int(v) <= i && i < until {
				live++
			}
		}
		most = max(most, live)
	}
	return most
}

// blocks returns how many blocks of n elements the kernel reaches behind a pointer.
func (k *laneKernel) blocks() (n int) {
	for _, s := range k.steps {
		if s.op == opLoad || s.op == opStore {
			n = max(n, s.block+1)
		}
	}
	return n
}

// A constantTable gives each number a place in a table of float32 bits.
type constantTable []uint32

func (t *constantTable) offset(bits uint32) int {
	for i, known := range *t {
		if known == bits {
			return 4 * i
		}
	}
	*t = append(*t, bits)
	return 4 * (len(*t) - 1)
}
