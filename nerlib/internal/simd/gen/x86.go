package main

import (
	"bytes"
	"log"
	"math"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

var (
	asm          = build.NewContext()
	x86Constants constantTable
)

// x86 is AVX2 with FMA and F16C (8 lanes) or AVX-512 F, DQ and BW (16 lanes).
type x86 struct {
	name    string
	lanes   int
	vectors int // in a row of the widest tile that the registers can hold
}

func (x x86) emit(d *declarations) {
	eachTile(x.vectors, func(rows, vectors int) { x.tile(d, rows, vectors) })
	for _, k := range laneKernels() {
		x.laneLoop(d, k)
	}
	x.combine(d)
	x.peak(d)
	d.set(x.name, x.lanes, x.vectors, true, "transposeAVX2", "prefetchX86")
	x86Int8{x, false}.emit(d, x.name)
	if x.lanes == 16 {
		x86Int8{x, true}.emit(d, "VNNI")
	}
}

func assembleX86() []byte {
	asm.StaticGlobal("constants")
	asm.DataAttributes(attr.RODATA | attr.NOPTR)
	for _, bits := range x86Constants {
		asm.AppendDatum(operand.U32(bits))
	}
	// Eight lanes read from here, at the right place, have their first few set.
	asm.StaticGlobal("masks")
	asm.DataAttributes(attr.RODATA | attr.NOPTR)
	for i := range 16 {
		asm.AppendDatum(operand.U32(math.MaxUint32 * uint32(1-i/8)))
	}
	asm.StaticGlobal("ones") // as sixteen words
	asm.DataAttributes(attr.RODATA | attr.NOPTR)
	for range 8 {
		asm.AppendDatum(operand.U32(0x00010001))
	}
	file, err := asm.Result()
	if err == nil {
		err = pass.Compile.Execute(file)
	}
	if err != nil {
		log.Fatal(err)
	}
	text, err := printer.NewGoAsm(printer.Config{}).Print(file)
	if err != nil {
		log.Fatal(err)
	}
	_, body, _ := bytes.Cut(text, []byte("\n\n"))
	return append([]byte(header), body...)
}

func begin(d *declarations, name, signature string) {
	d.function(name, signature)
	asm.Function(name)
	asm.Attributes(attr.NOSPLIT)
	asm.SignatureExpr("func" + signature)
}

func end() {
	asm.VZEROUPPER()
	asm.RET()
}

func param(name string) reg.Register { return asm.Load(asm.Param(name), asm.GP64()) }

// stride loads a count of elements as a count of bytes.
func stride(name string, log2Size uint8) reg.Register {
	r := param(name)
	asm.SHLQ(operand.U8(log2Size), r)
	return r
}

func global(name string, offset int) operand.Mem {
	return operand.NewDataAddr(operand.NewStaticSymbol(name), offset)
}

func (x x86) vector() reg.VecVirtual {
	if x.lanes == 16 {
		return asm.ZMM()
	}
	return asm.YMM()
}

type (
	loader func(operand.Mem, reg.VecVirtual)
	storer func(reg.VecVirtual, operand.Mem)
)

// access returns how to read and write a vector: whole, or only its first last lanes.
func (x x86) access(masked bool) (loader, storer) {
	switch {
	case !masked:
		return func(m operand.Mem, v reg.VecVirtual) { asm.VMOVUPS(m, v) },
			func(v reg.VecVirtual, m operand.Mem) { asm.VMOVUPS(v, m) }
	case x.lanes == 16:
		bits, mask := asm.GP64(), asm.K()
		asm.XORQ(bits, bits)
		asm.BTSQ(param("last"), bits)
		asm.DECQ(bits)
		asm.KMOVW(bits.As32(), mask)
		return func(m operand.Mem, v reg.VecVirtual) { asm.VMOVUPS_Z(m, mask, v) },
			func(v reg.VecVirtual, m operand.Mem) { asm.VMOVUPS(v, mask, m) }
	}
	table, mask := asm.GP64(), asm.YMM()
	asm.LEAQ(global("masks", 32), table)
	asm.SUBQ(stride("last", 2), table)
	asm.VMOVUPS(operand.Mem{Base: table}, mask)
	return func(m operand.Mem, v reg.VecVirtual) { asm.VMASKMOVPS(m, mask, v) },
		func(v reg.VecVirtual, m operand.Mem) { asm.VMASKMOVPS(v, mask, m) }
}

// tile emits c = start + a·b for rows × vectors of c, which stay in registers
// throughout. A masked load takes a turn from the multiplications, so whole
// vectors have a body of their own.
func (x x86) tile(d *declarations, rows, vectors int) {
	begin(d, tileName(rows, vectors, x.name), tileArgs)
	asm.CMPQ(param("last"), operand.U8(x.lanes))
	asm.JNE(operand.LabelRef("part"))
	x.tileBody("wholeLoop", rows, vectors, false)
	asm.Label("part")
	x.tileBody("partLoop", rows, vectors, true)
}

func (x x86) tileBody(loop string, rows, vectors int, masked bool) {
	loads, stores := make([]loader, vectors), make([]storer, vectors)
	for j := range vectors {
		loads[j], stores[j] = x.access(masked && j == vectors-1)
	}
	sums := make([]reg.VecVirtual, rows*vectors)
	for i := range sums {
		sums[i] = x.vector()
	}
	eachSum := func(p, step reg.Register, visit func(at operand.Mem, i int)) {
		for i := range sums {
			visit(operand.Mem{Base: p, Disp: i % vectors * 4 * x.lanes}, i)
			if i%vectors == vectors-1 {
				asm.ADDQ(step, p)
			}
		}
	}
	start, startRow := param("start"), stride("startRow", 2)
	eachSum(start, startRow, func(at operand.Mem, i int) { loads[i%vectors](at, sums[i]) })
	// What the tile below starts from, and where this one ends, are fetched while it works.
	prefetch := func(at operand.Mem, _ int) {
		if at.Disp%64 == 0 {
			asm.PREFETCHT1(at)
		}
	}
	eachSum(start, startRow, prefetch)
	eachSum(param("c"), stride("cRow", 2), prefetch)

	a, aRow := []reg.Register{param("a")}, stride("aRow", 2)
	for i := 1; i < rows; i++ {
		a = append(a, asm.GP64())
		asm.LEAQ(operand.Mem{Base: a[i-1], Index: aRow, Scale: 1}, a[i])
	}
	// The offset into b counts up to zero, and so is the loop's counter too.
	aAt, aStep, b, ahead, bAt, bRow := asm.GP64(), stride("aStep", 2), param("b"), param("ahead"), param("k"), stride("bRow", 2)
	asm.XORQ(aAt, aAt)
	asm.IMULQ(bRow, bAt)
	asm.ADDQ(bAt, b)
	asm.ADDQ(bAt, ahead)
	asm.NEGQ(bAt)
	asm.Label(loop)
	row := make([]reg.VecVirtual, vectors)
	for j := range row {
		row[j] = x.vector()
		loads[j](operand.Mem{Base: b, Index: bAt, Scale: 1, Disp: j * 4 * x.lanes}, row[j])
	}
	asm.PREFETCHT1(operand.Mem{Base: ahead, Index: bAt, Scale: 1})
	for i := range rows {
		element := x.vector()
		asm.VBROADCASTSS(operand.Mem{Base: a[i], Index: aAt, Scale: 1}, element)
		for j := range row {
			asm.VFMADD231PS(row[j], element, sums[i*vectors+j])
		}
	}
	asm.ADDQ(aStep, aAt)
	asm.ADDQ(bRow, bAt)
	asm.JNZ(operand.LabelRef(loop))

	eachSum(param("c"), stride("cRow", 2), func(at operand.Mem, i int) { stores[i%vectors](sums[i], at) })
	end()
}

// combine emits two weighted sums of rows, for 16 columns of float64.
func (x x86) combine(d *declarations) {
	begin(d, "combine"+x.name, combineArgs)
	vectors := 32 / x.lanes
	sums := make([]reg.VecVirtual, 2*vectors)
	for i := range sums {
		sums[i] = x.vector()
		asm.VXORPD(sums[i], sums[i], sums[i])
	}
	w, m, k, wStep, mRow, wGap := param("w"), param("m"), param("k"), stride("wStep", 3), stride("mRow", 3), stride("wGap", 3)
	asm.Label("loop")
	first, second := x.vector(), x.vector()
	asm.VBROADCASTSD(operand.Mem{Base: w}, first)
	asm.VBROADCASTSD(operand.Mem{Base: w, Index: wGap, Scale: 1}, second)
	for j := range vectors {
		part := x.vector()
		asm.VMOVUPD(operand.Mem{Base: m, Disp: 4 * x.lanes * j}, part)
		asm.VFMADD231PD(part, first, sums[j])
		asm.VFMADD231PD(part, second, sums[vectors+j])
	}
	asm.ADDQ(wStep, w)
	asm.ADDQ(mRow, m)
	asm.DECQ(k)
	asm.JNZ(operand.LabelRef("loop"))
	dst := param("dst")
	for j := range vectors {
		asm.VMOVUPD(sums[j], operand.Mem{Base: dst, Disp: 4 * x.lanes * j})
		asm.VMOVUPD(sums[vectors+j], operand.Mem{Base: dst, Index: mRow, Scale: 1, Disp: 4 * x.lanes * j})
	}
	end()
}

// peak emits n rounds of a widest tile's multiplications, with no load or store among them.
func (x x86) peak(d *declarations) {
	begin(d, "peak"+x.name, peakArgs)
	registers := make([]reg.VecVirtual, 2+tileRows*x.vectors)
	for i := range registers {
		registers[i] = x.vector()
		asm.VXORPS(registers[i], registers[i], registers[i])
	}
	n := param("n")
	asm.Label("loop")
	for _, sum := range registers[2:] {
		asm.VFMADD231PS(registers[0], registers[1], sum)
	}
	asm.DECQ(n)
	asm.JNZ(operand.LabelRef("loop"))
	end()
}

// transposeX86 turns squares of 8 × 8. Each half of a register takes one of two squares of 4 × 4.
func transposeX86(d *declarations) {
	begin(d, "transposeAVX2", transposeArgs)
	dst, top, n, dstRow, srcRow := param("dst"), param("src"), param("n"), stride("dstRow", 2), stride("srcRow", 2)
	bottom, threeRows := asm.GP64(), asm.GP64()
	asm.LEAQ(operand.Mem{Base: top, Index: srcRow, Scale: 4}, bottom)
	asm.LEAQ(operand.Mem{Base: srcRow, Index: srcRow, Scale: 2}, threeRows)
	rowOf := func(base reg.Register, i int) operand.Mem {
		return []operand.Mem{
			{Base: base}, {Base: base, Index: srcRow, Scale: 1}, {Base: base, Index: srcRow, Scale: 2}, {Base: base, Index: threeRows, Scale: 1},
		}[i]
	}
	asm.Label("loop")
	for _, at := range []int{0, 16} {
		var rows, pairs [4]reg.VecVirtual
		for i := range rows {
			rows[i], pairs[i] = asm.YMM(), asm.YMM()
			asm.VMOVUPS(rowOf(top, i).Offset(at), rows[i].AsX())
			asm.VINSERTF128(operand.U8(1), rowOf(bottom, i).Offset(at), rows[i], rows[i])
		}
		for i := range 2 {
			asm.VUNPCKLPS(rows[2*i+1], rows[2*i], pairs[i])
			asm.VUNPCKHPS(rows[2*i+1], rows[2*i], pairs[2+i])
		}
		for j, column := range rows {
			asm.VSHUFPS([]operand.U8{0x44, 0xee}[j%2], pairs[j/2*2+1], pairs[j/2*2], column)
			asm.VMOVUPS(column, operand.Mem{Base: dst})
			asm.ADDQ(dstRow, dst)
		}
	}
	asm.ADDQ(operand.U8(32), top)
	asm.ADDQ(operand.U8(32), bottom)
	asm.DECQ(n)
	asm.JNZ(operand.LabelRef("loop"))
	end()
}

// prefetchX86 asks for each cache line of some rows, into the second level of the cache.
func prefetchX86(d *declarations) {
	begin(d, "prefetchX86", prefetchArgs)
	row, rows, width, step, at := param("m"), param("rows"), stride("cols", 2), stride("stride", 2), asm.GP64()
	asm.Label("row")
	asm.XORQ(at, at)
	asm.Label("line")
	asm.PREFETCHT1(operand.Mem{Base: row, Index: at, Scale: 1})
	asm.ADDQ(operand.U8(64), at)
	asm.CMPQ(at, width)
	asm.JLT(operand.LabelRef("line"))
	asm.ADDQ(step, row)
	asm.DECQ(rows)
	asm.JNZ(operand.LabelRef("row"))
	end()
}
