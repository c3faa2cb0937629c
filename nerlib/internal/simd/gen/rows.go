package main

import "math"

// rowKernels are what a transformer does to one row. Their plain twins in package simd say what each computes.
func rowKernels() []*laneKernel {
	return []*laneKernel{
		add(), scale(), sum(), dot(), largest(), squares(), normalize(), normParameters(), normBackward(),
		gelu(), roughGELU(), geluBackward(), exponentials(), softmaxBackward(), maximum(), columnExponentials(),
		toHalf(), fromHalf(), butterfly(), largestPair(), quantize(), largestOfFour(), interleave(),
	}
}

const signBit = 1 << 31

func (k *laneKernel) argument(i int) value { return k.emit(step{op: opArgument, block: i}) }
func (k *laneKernel) abs(x value) value {
	return k.do(opAnd, x, k.num(math.Float32frombits(signBit-1)))
}

// standard returns (x - mean)·inverse, in a kernel whose first two numbers those are.
func (k *laneKernel) standard(x value) value {
	return k.mul(k.do(opSub, x, k.argument(0)), k.argument(1))
}

func add() *laneKernel {
	k := &laneKernel{name: "add", pointers: []string{"dst", "a", "b"}}
	k.store(0, 0, k.do(opAdd, k.load(1, 0), k.load(2, 0)))
	return k
}

func scale() *laneKernel {
	k := &laneKernel{name: "scale", pointers: []string{"dst", "x"}, numbers: []string{"factor"}}
	k.store(0, 0, k.mul(k.load(1, 0), k.argument(0)))
	return k
}

func sum() *laneKernel {
	k := &laneKernel{name: "sum", pointers: []string{"x"}}
	k.do(opTotal, k.load(0, 0))
	return k
}

func dot() *laneKernel {
	k := &laneKernel{name: "dot", pointers: []string{"a", "b"}}
	k.do(opTotal, k.mul(k.load(0, 0), k.load(1, 0)))
	return k
}

func largest() *laneKernel {
	k := &laneKernel{name: "largest", pointers: []string{"x"}}
	k.do(opLargest, k.load(0, 0))
	return k
}

func squares() *laneKernel {
	k := &laneKernel{name: "squares", pointers: []string{"x"}, numbers: []string{"mean"}}
	centred := k.do(opSub, k.load(0, 0), k.argument(0))
	k.do(opTotal, k.mul(centred, centred))
	return k
}

func normalize() *laneKernel {
	k := &laneKernel{name: "normalize", pointers: []string{"dst", "x", "gain", "bias"}, numbers: []string{"mean", "inverse"}}
	const dst, x, gain, bias = 0, 1, 2, 3
	k.store(dst, 0, k.do(opMulAdd, k.standard(k.load(x, 0)), k.load(gain, 0), k.load(bias, 0)))
	return k
}

func normParameters() *laneKernel {
	k := &laneKernel{name: "normParameters", pointers: []string{"dGain", "dBias", "dy", "x", "gain"}, numbers: []string{"mean", "inverse"}}
	const dGain, dBias, dy, x, gain = 0, 1, 2, 3, 4
	above := k.load(dy, 0)
	product := k.mul(above, k.standard(k.load(x, 0)))
	k.store(dGain, 0, k.do(opAdd, k.load(dGain, 0), product))
	k.store(dBias, 0, k.do(opAdd, k.load(dBias, 0), above))
	k.do(opTotal, k.mul(product, k.load(gain, 0)))
	return k
}

func normBackward() *laneKernel {
	k := &laneKernel{name: "normBackward", pointers: []string{"dx", "dy", "x", "gain"}, numbers: []string{"mean", "inverse", "shift", "slope"}}
	const dx, dy, x, gain = 0, 1, 2, 3
	const inverse, shift, slope = 1, 2, 3
	common := k.do(opMulAdd, k.standard(k.load(x, 0)), k.argument(slope), k.argument(shift))
	k.store(dx, 0, k.mul(k.do(opSub, k.mul(k.load(dy, 0), k.load(gain, 0)), common), k.argument(inverse)))
	return k
}

// farTail is where the normal distribution's tail, at 1e-9, stops mattering to a float32.
const farTail = 6

// logTail returns log₂ Φ(-a) for each a from 0 to farTail. The polynomial is a
// minimax fit, weighted so that both Φ(-a) and a·Φ(-a) are within 2e-7.
func (k *laneKernel) logTail(a []value) []value {
	return k.polynomial([]float32{-1, -1.15112185, -0.459041536, -0.0530276597, 0.00782349985, -0.000689340115, 2.38614793e-05}, a)
}

// polynomial returns Σ terms[n]·xⁿ for each x.
func (k *laneKernel) polynomial(terms []float32, x []value) []value {
	y := interleaved(len(x), func(int) value { return k.num(terms[len(terms)-1]) })
	for n := len(terms) - 2; n >= 0; n-- {
		y = interleaved(len(x), func(i int) value { return k.do(opMulAdd, y[i], x[i], k.num(terms[n])) })
	}
	return y
}

// gelu is x·Φ(x) = max(x, 0) - |x|·Φ(-|x|). It reads x again, since AVX2 has too few registers to keep it.
func gelu() *laneKernel {
	k := &laneKernel{name: "gelu", pointers: []string{"dst", "x"}}
	const dst, x, blocks = 0, 1, 4
	distance := func(block int) value { return k.do(opMin, k.abs(k.load(x, block)), k.num(farTail)) }
	power, sum := k.exp2(k.logTail(interleaved(blocks, distance)))
	for i := range blocks {
		tail := k.mul(power[i], k.shift(sum[i], exponent))
		k.store(dst, i, k.do(opSub, k.do(opMax, k.num(0), k.load(x, i)), k.mul(distance(i), tail)))
	}
	return k
}

// roughGELU takes Φ(x) - ½ for an odd polynomial up to an edge, where it reaches ½. It is a minimax fit of x·Φ(x).
func roughGELU() *laneKernel {
	k := &laneKernel{name: "roughGELU", pointers: []string{"dst", "x"}}
	const dst, x, blocks, edge = 0, 1, 4, 4.125
	terms := []float32{
		0.398455979, -0.0655117742, 0.00928914692, -0.00094830406, 6.6567329e-05, -3.01367028e-06, 7.84745974e-08, -8.87093805e-10,
	}
	above := func(block int) value { return k.do(opMax, k.num(-edge), k.load(x, block)) }
	inside := interleaved(blocks, func(i int) value { return k.do(opMin, k.num(edge), above(i)) })
	odd := k.polynomial(terms, interleaved(blocks, func(i int) value { return k.mul(inside[i], inside[i]) }))
	for i := range blocks {
		k.store(dst, i, k.mul(k.do(opMulAdd, odd[i], inside[i], k.num(0.5)), above(i)))
	}
	return k
}

// geluBackward has the slope Φ(x) + x·φ(x) = ½ ± (½ - Φ(-|x|) + |x|·φ(x)), with the sign of x.
func geluBackward() *laneKernel {
	k := &laneKernel{name: "geluBackward", pointers: []string{"dx", "dy", "x"}}
	const dx, dy = 0, 1
	x := k.load(2, 0)
	a := k.do(opMin, k.num(farTail), k.abs(x))
	logDensity := k.do(opMulAdd, k.mul(a, a), k.num(-math.Log2E/2), k.num(float32(-math.Log2(2*math.Pi)/2)))
	power, sum := k.exp2(append(k.logTail([]value{a}), logDensity))
	tail, density := k.mul(power[0], k.shift(sum[0], exponent)), k.mul(power[1], k.shift(sum[1], exponent))
	odd := k.do(opMulAdd, a, density, k.do(opSub, k.num(0.5), tail))
	slope := k.do(opAdd, k.num(0.5), k.do(opXor, odd, k.do(opAnd, x, k.num(math.Float32frombits(signBit)))))
	k.store(dx, 0, k.flush(k.mul(k.load(dy, 0), slope), 1e-18))
	return k
}

func exponentials() *laneKernel {
	k := &laneKernel{name: "exponentials", pointers: []string{"x"}, numbers: []string{"largest", "factor"}}
	k.do(opTotal, k.store(0, 0, k.fraction(k.standard(k.load(0, 0)))))
	return k
}

// fraction returns 2^y for a y that is not positive, and 0 where that is tiny.
func (k *laneKernel) fraction(y value) value {
	const least = -60
	power, sum := k.exp2([]value{k.do(opMax, k.num(least), y)})
	return k.flush(k.mul(power[0], k.shift(sum[0], exponent)), 1e-18)
}

func maximum() *laneKernel {
	k := &laneKernel{name: "maximum", pointers: []string{"largest", "x"}}
	k.store(0, 0, k.do(opMax, k.load(0, 0), k.load(1, 0)))
	return k
}

func columnExponentials() *laneKernel {
	k := &laneKernel{name: "columnExponentials", pointers: []string{"x", "totals", "largest"}, numbers: []string{"factor"}}
	const x, totals, largest = 0, 1, 2
	power := k.store(x, 0, k.fraction(k.mul(k.do(opSub, k.load(x, 0), k.load(largest, 0)), k.argument(0))))
	k.store(totals, 0, k.do(opAdd, k.load(totals, 0), power))
	return k
}

func softmaxBackward() *laneKernel {
	k := &laneKernel{name: "softmaxBackward", pointers: []string{"dx", "dy", "y"}, numbers: []string{"mean", "factor"}}
	k.store(0, 0, k.flush(k.mul(k.standard(k.load(1, 0)), k.load(2, 0)), 1e-18))
	return k
}

func toHalf() *laneKernel {
	k := &laneKernel{name: "toHalf", pointers: []string{"halves *uint16", "x"}}
	k.do(opStoreHalf, k.load(1, 0))
	return k
}

func fromHalf() *laneKernel {
	k := &laneKernel{name: "fromHalf", pointers: []string{"halves *uint16", "x"}}
	k.store(1, 0, k.do(opLoadHalf))
	return k
}

func butterfly() *laneKernel {
	k := &laneKernel{name: "butterfly", pointers: []string{"dst", "x"}}
	mix := func(a, b value) (sum, difference value) { return k.do(opAdd, a, b), k.do(opSub, a, b) }
	p, q := mix(k.load(1, 0), k.load(1, 1))
	r, s := mix(k.load(1, 2), k.load(1, 3))
	var out [4]value
	out[0], out[2] = mix(p, r)
	out[1], out[3] = mix(q, s)
	size := interleaved(4, func(block int) value { return k.abs(k.store(0, block, out[block])) })
	k.do(opLargest, k.do(opMax, k.do(opMax, size[0], size[1]), k.do(opMax, size[2], size[3])))
	return k
}

func largestPair() *laneKernel {
	k := &laneKernel{name: "largestPair", pointers: []string{"a", "b"}}
	k.do(opLargest, k.abs(k.do(opAdd, k.load(0, 0), k.load(1, 0))))
	return k
}

func quantize() *laneKernel {
	k := &laneKernel{name: "quantize", pointers: []string{"bytes *byte", "x"}, numbers: []string{"factor", "rounder"}}
	rounder := k.argument(1)
	rounded := k.do(opAdd, k.mul(k.load(1, 0), k.argument(0)), rounder)
	k.do(opStoreByte, rounded)
	k.do(opTotal, k.do(opSub, rounded, rounder))
	return k
}

func largestOfFour() *laneKernel {
	k := &laneKernel{name: "largestOfFour", pointers: []string{"largest", "a", "b", "c", "d"}}
	row := interleaved(4, func(i int) value { return k.abs(k.load(1+i, 0)) })
	k.store(0, 0, k.do(opMax, k.load(0, 0), k.do(opMax, k.do(opMax, row[0], row[1]), k.do(opMax, row[2], row[3]))))
	return k
}

// interleave quantizes four rows, and makes a word of each column's four bytes.
func interleave() *laneKernel {
	k := &laneKernel{name: "interleave", pointers: []string{"words", "totals", "factors", "a", "b", "c", "d"}, numbers: []string{"rounder"}}
	const words, totals, factors, rows = 0, 1, 2, 3
	rounder, factor, total, lowest := k.argument(0), k.load(factors, 0), k.load(totals, 0), k.num(math.Float32frombits(0xff))
	var word value
	for i := range 4 {
		rounded := k.do(opAdd, k.mul(k.load(rows+i, 0), factor), rounder)
		total = k.do(opAdd, total, k.do(opSub, rounded, rounder))
		if b := k.do(opAnd, rounded, lowest); i == 0 {
			word = b
		} else {
			word = k.do(opXor, word, k.shift(b, 8*i))
		}
	}
	k.store(totals, 0, total)
	k.store(words, 0, word)
	return k
}
