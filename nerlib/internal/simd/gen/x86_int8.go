package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// x86Int8 multiplies unsigned bytes of a by signed bytes of b, in one instruction with VNNI and in three without.
type x86Int8 struct {
	x86
	vnni bool
}

func (x x86Int8) emit(d *declarations, name string) {
	for rows := 1; rows <= tileRows; rows++ {
		begin(d, fmt.Sprintf("int8Tile%d%s", rows, name), int8TileArgs)
		x.tile(rows)
	}
	begin(d, "int8Peak"+name, peakArgs)
	x.peak()
	if x.lanes == 8 {
		x.emitRuns(d)
	}
	d.int8Set(name, x.lanes*x.vectors, 128, true)
}

// dot returns how to add four products of bytes to each lane of a sum.
func (x x86Int8) dot() func(sum, a, b reg.VecVirtual) {
	if x.vnni {
		return func(sum, a, b reg.VecVirtual) { asm.VPDPBUSD(b, a, sum) }
	}
	ones := operand.Op(global("ones", 0)) // AVX2 has no register left for them
	if x.lanes == 16 {
		ones = x.vector()
		asm.VPBROADCASTD(global("ones", 0), ones)
	}
	return func(sum, a, b reg.VecVirtual) {
		pairs := x.vector()
		asm.VPMADDUBSW(b, a, pairs)
		asm.VPMADDWD(ones, pairs, pairs)
		asm.VPADDD(pairs, sum, sum)
	}
}

// tile reads a panel from its start to its end: the offsets, k steps of weights, the scales and the biases.
func (x x86Int8) tile(rows int) {
	size := 4 * x.lanes
	b := param("b")
	inPanel := func(j int) operand.Mem { return operand.Mem{Base: b, Disp: j * size} }
	sums := make([]reg.VecVirtual, rows*x.vectors)
	for i := range sums {
		sums[i] = x.vector()
		asm.VMOVUPS(inPanel(i%x.vectors), sums[i])
	}
	asm.ADDQ(operand.I32(x.vectors*size), b)

	x.prefetchRows(rows)
	a, aAt := x.rowsOfA(rows)
	ahead, aheadStep, dot := param("ahead"), param("aheadStep"), x.dot()
	asm.Label("loop")
	row := make([]reg.VecVirtual, x.vectors)
	for j := range row {
		row[j] = x.vector()
		asm.VMOVUPS(inPanel(j), row[j])
	}
	asm.PREFETCHT1(operand.Mem{Base: ahead})
	for i := range rows {
		four := x.vector()
		asm.VPBROADCASTD(operand.Mem{Base: a[i], Index: aAt, Scale: 1}, four)
		for j := range row {
			dot(sums[i*x.vectors+j], four, row[j])
		}
	}
	asm.ADDQ(aheadStep, ahead)
	asm.ADDQ(operand.I32(x.vectors*size), b)
	asm.ADDQ(operand.U8(4), aAt)
	asm.JNZ(operand.LabelRef("loop"))
	x.store(sums, b)
}

// prefetchRows fetches the tile's part of c.
func (x x86Int8) prefetchRows(rows int) {
	c, cRow := param("c"), stride("cRow", 2)
	for range rows {
		for at := 0; at < x.vectors*4*x.lanes; at += 64 {
			asm.PREFETCHT0(operand.Mem{Base: c, Disp: at})
		}
		asm.ADDQ(cRow, c)
	}
}

// rowsOfA returns the ends of a's rows, and an offset from them that counts up to zero, and so is the loop's counter too.
func (x x86Int8) rowsOfA(rows int) ([]reg.Register, reg.Register) {
	a, aRow, aAt := []reg.Register{param("a")}, param("aRow"), stride("k", 2)
	asm.ADDQ(aAt, a[0])
	asm.NEGQ(aAt)
	for i := 1; i < rows; i++ {
		a = append(a, asm.GP64())
		asm.LEAQ(operand.Mem{Base: a[i-1], Index: aRow, Scale: 1}, a[i])
	}
	return a, aAt
}

// store ends a tile: it writes the sums to c, with the scales and the biases that b has reached.
func (x x86Int8) store(sums []reg.VecVirtual, b reg.Register) {
	size := 4 * x.lanes
	inPanel := func(j int) operand.Mem { return operand.Mem{Base: b, Disp: j * size} }
	c, cRow := param("c"), stride("cRow", 2)
	rowScales := param("rowScales")
	for i := range len(sums) / x.vectors {
		rowScale := x.vector()
		asm.VBROADCASTSS(operand.Mem{Base: rowScales, Disp: 4 * i}, rowScale)
		for j, sum := range sums[i*x.vectors:][:x.vectors] {
			asm.VCVTDQ2PS(sum, sum)
			asm.VMULPS(rowScale, sum, sum)
			asm.VMULPS(inPanel(j), sum, sum)
			asm.VADDPS(inPanel(x.vectors+j), sum, sum)
			asm.VMOVUPS(sum, operand.Mem{Base: c, Disp: j * size})
		}
		asm.ADDQ(cRow, c)
	}
	end()
}

// peak emits n rounds of a tile's multiplications, with none of its loads.
func (x x86Int8) peak() {
	registers := make([]reg.VecVirtual, 2+tileRows*x.vectors)
	for i := range registers {
		registers[i] = x.vector()
		asm.VXORPS(registers[i], registers[i], registers[i])
	}
	n, dot := param("n"), x.dot()
	asm.Label("loop")
	for _, sum := range registers[2:] {
		dot(sum, registers[0], registers[1])
	}
	asm.DECQ(n)
	asm.JNZ(operand.LabelRef("loop"))
	end()
}
