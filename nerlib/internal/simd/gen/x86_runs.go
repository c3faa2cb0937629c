package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// This file emits AVX2's int8 product by runs, which runs.go in package simd explains.

const (
	findRunsArgs  = "(joins *int8, b *float32, k int)"
	startRunsArgs = "(runs, b *float32, joins *int8, k int)"
	runTileArgs   = "(a *byte, b, ahead, c, rowScales, runs *float32, k, aRow, cRow, aheadStep int)"

	// A run is two vectors of the sums' starting values, and then the offset into a at which it ends.
	runEnd, runBytes = 64, 96
	largestRunWeight = 258 // times 127, it fits 16 bits
)

func (x x86Int8) emitRuns(d *declarations) {
	begin(d, "findRunsAVX2", findRunsArgs)
	x.findRuns()
	begin(d, "startRunsAVX2", startRunsArgs)
	x.startRuns()
	begin(d, "runTileAVX2", runTileArgs)
	x.runTile()
}

func (x x86Int8) broadcast(bits uint32) reg.VecVirtual {
	scalar, v := asm.GP32(), x.vector()
	asm.MOVL(operand.U32(bits), scalar)
	asm.VMOVD(scalar, v.AsX())
	asm.VPBROADCASTD(v.AsX(), v)
	return v
}

// eachStep emits a loop over the k steps of the panel b. The body gets their two vectors of weights, and their byte among the joins.
// It should have no branch, since none could be predicted.
func eachStep(body func(weights [2]operand.Mem, join operand.Mem)) {
	b, joins, k := param("b"), param("joins"), param("k")
	asm.Label("loop")
	asm.ADDQ(operand.U8(64), b)
	body([2]operand.Mem{{Base: b}, {Base: b, Disp: 32}}, operand.Mem{Base: joins})
	asm.INCQ(joins)
	asm.DECQ(k)
	asm.JNZ(operand.LabelRef("loop"))
	end()
}

func (x x86Int8) findRuns() {
	ones, limit := x.broadcast(0x01010101), x.broadcast(largestRunWeight*0x00010001)
	sums := [2]reg.VecVirtual{x.broadcast(0), x.broadcast(0)} // of the magnitudes in the run so far
	eachStep(func(weights [2]operand.Mem, join operand.Mem) {
		own, over, bits := [2]reg.VecVirtual{x.vector(), x.vector()}, x.vector(), asm.GP32()
		for j, sum := range sums {
			asm.VPABSB(weights[j], own[j])
			asm.VPMADDUBSW(ones, own[j], own[j])
			asm.VPADDW(own[j], sum, sum)
		}
		asm.VPMAXSW(sums[0], sums[1], over)
		asm.VPCMPGTW(limit, over, over)
		asm.VPMOVMSKB(over, bits)
		asm.CMPL(bits, operand.U8(1))
		asm.SBBL(bits, bits) // all ones if no lane is over the limit
		asm.MOVB(bits.As8(), join)
		asm.VPBROADCASTB(join, over)
		for j, sum := range sums {
			asm.VPAND(over, sum, sum)
			asm.VPMAXSW(own[j], sum, sum)
		}
	})
}

// startRuns has each step write the run that it belongs to, as if it were its last.
func (x x86Int8) startRuns() {
	runs, at, zeros := param("runs"), stride("k", 2), x.broadcast(0x80808080)
	asm.NEGQ(at)
	starts := [2]reg.VecVirtual{x.broadcast(0), x.broadcast(0)}
	eachStep(func(weights [2]operand.Mem, join operand.Mem) {
		kept, next := x.vector(), asm.GP64()
		asm.LEAQ(operand.Mem{Base: runs, Disp: runBytes}, next)
		asm.CMPB(join, operand.U8(0))
		asm.CMOVQEQ(next, runs)
		asm.VPBROADCASTB(join, kept)
		for j, start := range starts {
			offset := x.vector()
			asm.VPMADDUBSW(weights[j], zeros, offset)
			asm.VPAND(kept, start, start)
			asm.VPSUBW(offset, start, start)
			asm.VMOVUPS(start, operand.Mem{Base: runs, Disp: 32 * j})
		}
		asm.ADDQ(operand.U8(4), at)
		asm.MOVQ(at, operand.Mem{Base: runs, Disp: runEnd})
	})
}

// runTile is the highest tile. Its registers hold the 16-bit sums of a run, and the stack holds the 32-bit totals.
func (x x86Int8) runTile() {
	const size = 32
	totals := asm.GP64()
	asm.LEAQ(asm.AllocLocal((2*tileRows+1)*size).Offset(size), totals)
	asm.ANDQ(operand.I8(-size), totals)
	total := func(i int) operand.Mem { return operand.Mem{Base: totals, Disp: i * size} }
	zero := x.vector()
	asm.VPXOR(zero, zero, zero)
	sums := make([]reg.VecVirtual, 2*tileRows)
	for i := range sums {
		sums[i] = x.vector()
		asm.VMOVUPS(zero, total(i))
	}
	b := param("b")
	asm.ADDQ(operand.U8(2*size), b)
	x.prefetchRows(tileRows)
	a, aAt := x.rowsOfA(tileRows)
	runs, ahead, aheadStep := param("runs"), param("ahead"), param("aheadStep")

	asm.Label("run")
	for i, sum := range sums {
		if i < 2 {
			asm.VMOVUPS(operand.Mem{Base: runs, Disp: i * size}, sum)
		} else {
			asm.VMOVDQA(sums[i%2], sum)
		}
	}
	asm.Label("step")
	left, right := x.vector(), x.vector()
	asm.VMOVUPS(operand.Mem{Base: b}, left)
	asm.VMOVUPS(operand.Mem{Base: b, Disp: size}, right)
	for i := range tileRows {
		four, pairs := x.vector(), x.vector()
		asm.VPBROADCASTD(operand.Mem{Base: a[i], Index: aAt, Scale: 1}, four)
		asm.VPMADDUBSW(left, four, pairs)
		asm.VPMADDUBSW(right, four, four)
		asm.VPADDW(pairs, sums[2*i], sums[2*i])
		asm.VPADDW(four, sums[2*i+1], sums[2*i+1])
	}
	asm.ADDQ(operand.U8(2*size), b)
	asm.ADDQ(operand.U8(4), aAt)
	asm.CMPQ(aAt, operand.Mem{Base: runs, Disp: runEnd})
	asm.JNE(operand.LabelRef("step"))

	asm.PREFETCHT1(operand.Mem{Base: ahead})
	asm.ADDQ(aheadStep, ahead)
	ones := x.vector()
	asm.VMOVUPS(global("ones", 0), ones)
	for i, sum := range sums {
		asm.VPMADDWD(ones, sum, sum)
		asm.VPADDD(total(i), sum, sum)
		asm.VMOVUPS(sum, total(i))
	}
	asm.ADDQ(operand.U8(runBytes), runs)
	asm.TESTQ(aAt, aAt)
	asm.JNZ(operand.LabelRef("run"))
	x.store(sums, b)
}
