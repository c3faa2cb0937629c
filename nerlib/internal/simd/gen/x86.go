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

// x86 is AVX2 with FMA (8 lanes) or AVX-512 F and DQ (16 lanes).
type x86 struct {
	name  string
	lanes int
}

func (x x86) emit(d *declarations) {
	for rows := 1; rows <= tileRows; rows++ {
		x.tile(d, "Wide", rows, 2)
		x.tile(d, "Narrow", rows, 1)
	}
	for _, k := range laneKernels() {
		x.laneLoop(d, k)
	}
	x.combine(d)
	d.set(x.name, x.lanes, 2*x.lanes, true)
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

func begin(d *declarations, name, args string) {
	d.function(name, args)
	asm.Function(name)
	asm.Attributes(attr.NOSPLIT)
	asm.SignatureExpr("func(" + args + ")")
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

// access returns how to read and write a vector: whole, or only its first cols lanes.
func (x x86) access(masked bool) (load func(operand.Mem, reg.VecVirtual), store func(reg.VecVirtual, operand.Mem)) {
	switch {
	case !masked:
		return func(m operand.Mem, v reg.VecVirtual) { asm.VMOVUPS(m, v) },
			func(v reg.VecVirtual, m operand.Mem) { asm.VMOVUPS(v, m) }
	case x.lanes == 16:
		bits, mask := asm.GP64(), asm.K()
		asm.XORQ(bits, bits)
		asm.BTSQ(param("cols"), bits)
		asm.DECQ(bits)
		asm.KMOVW(bits.As32(), mask)
		return func(m operand.Mem, v reg.VecVirtual) { asm.VMOVUPS_Z(m, mask, v) },
			func(v reg.VecVirtual, m operand.Mem) { asm.VMOVUPS(v, mask, m) }
	}
	table, mask := asm.GP64(), asm.YMM()
	asm.LEAQ(global("masks", 32), table)
	asm.SUBQ(stride("cols", 2), table)
	asm.VMOVUPS(operand.Mem{Base: table}, mask)
	return func(m operand.Mem, v reg.VecVirtual) { asm.VMASKMOVPS(m, mask, v) },
		func(v reg.VecVirtual, m operand.Mem) { asm.VMASKMOVPS(v, mask, m) }
}

// tile emits c = start + a·b for rows × vectors of c, which stay in registers throughout.
func (x x86) tile(d *declarations, width string, rows, vectors int) {
	begin(d, tileName(width, rows, x.name), tileArgs)
	load, store := x.access(vectors == 1)
	sums := make([]reg.VecVirtual, rows*vectors)
	eachSum := func(pointer, rowStride string, visit func(operand.Mem, reg.VecVirtual)) {
		p, step := param(pointer), stride(rowStride, 2)
		for i, sum := range sums {
			if i > 0 && i%vectors == 0 {
				asm.ADDQ(step, p)
			}
			visit(operand.Mem{Base: p, Disp: i % vectors * 4 * x.lanes}, sum)
		}
	}
	for i := range sums {
		sums[i] = x.vector()
	}
	eachSum("start", "startRow", load)

	a, aRow, aStep := []reg.Register{param("a")}, stride("aRow", 2), stride("aStep", 2)
	if rows > 3 {
		a = append(a, asm.GP64())
		asm.LEAQ(operand.Mem{Base: a[0], Index: aRow, Scale: 2}, a[1])
		asm.ADDQ(aRow, a[1])
	}
	b, bRow, k := param("b"), stride("bRow", 2), param("k")
	asm.Label("loop")
	row := make([]reg.VecVirtual, vectors)
	for j := range row {
		row[j] = x.vector()
		load(operand.Mem{Base: b, Disp: j * 4 * x.lanes}, row[j])
	}
	for i := range rows {
		element, at := x.vector(), operand.Mem{Base: a[i/3]}
		if i%3 > 0 {
			at = at.Idx(aRow, uint8(i%3))
		}
		asm.VBROADCASTSS(at, element)
		for j := range row {
			asm.VFMADD231PS(row[j], element, sums[i*vectors+j])
		}
	}
	for _, p := range a {
		asm.ADDQ(aStep, p)
	}
	asm.ADDQ(bRow, b)
	asm.DECQ(k)
	asm.JNZ(operand.LabelRef("loop"))

	eachSum("c", "cRow", func(m operand.Mem, v reg.VecVirtual) { store(v, m) })
	end()
}

// combine emits a weighted sum of rows, for 16 columns of float64.
func (x x86) combine(d *declarations) {
	begin(d, "combine"+x.name, combineArgs)
	sums := []reg.VecVirtual{asm.YMM(), asm.YMM(), asm.YMM(), asm.YMM()}
	for _, sum := range sums {
		asm.VXORPD(sum, sum, sum)
	}
	w, m, k, wStep, mRow, weight := param("w"), param("m"), param("k"), stride("wStep", 3), stride("mRow", 3), asm.YMM()
	asm.Label("loop")
	asm.VBROADCASTSD(operand.Mem{Base: w}, weight)
	for j, sum := range sums {
		asm.VFMADD231PD(operand.Mem{Base: m, Disp: 32 * j}, weight, sum)
	}
	asm.ADDQ(wStep, w)
	asm.ADDQ(mRow, m)
	asm.DECQ(k)
	asm.JNZ(operand.LabelRef("loop"))
	dst := param("dst")
	for j, sum := range sums {
		asm.VMOVUPD(sum, operand.Mem{Base: dst, Disp: 32 * j})
	}
	end()
}

func (x x86) laneLoop(d *declarations, k *laneKernel) {
	begin(d, k.name+x.name, k.args())
	var pointers []reg.Register
	for _, name := range k.pointers {
		pointers = append(pointers, param(name))
	}
	n, last := param("n"), asm.GP64()
	index := []reg.GPVirtual{asm.GP64(), asm.GP64(), asm.GP64(), asm.GP64()} // of the element, in each block
	asm.LEAQ(operand.Mem{Base: n, Disp: -x.lanes}, last)
	asm.XORQ(index[0], index[0])
	asm.Label("loop")
	asm.CMPQ(index[0], last)
	asm.CMOVQGT(last, index[0])
	for block := 1; block < len(index); block++ {
		asm.LEAQ(operand.Mem{Base: index[block-1], Index: n, Scale: 1}, index[block])
	}
	values, lastUse := make([]reg.VecVirtual, len(k.steps)), k.lastUses()
	for i, s := range k.steps {
		var in []reg.VecVirtual
		for _, v := range s.in {
			in = append(in, values[v])
		}
		values[i] = x.vector()
		switch s.op {
		case opLoad:
			asm.VMOVUPS(operand.Mem{Base: pointers[s.pointer], Index: index[s.block], Scale: 4}, values[i])
		case opStore:
			asm.VMOVUPS(in[0], operand.Mem{Base: pointers[s.pointer], Index: index[s.block], Scale: 4})
		case opScalar:
			asm.VBROADCASTSS(operand.Mem{Base: pointers[s.pointer], Disp: 4 * s.block}, values[i])
		case opMulAdd:
			if lastUse[s.in[2]] == i {
				values[i] = in[2]
			} else {
				asm.VMOVAPS(in[2], values[i])
			}
			asm.VFMADD231PS(in[1], in[0], values[i])
		default:
			x.arithmetic(s, in, values[i])
		}
	}
	asm.ADDQ(operand.U8(x.lanes), index[0])
	asm.CMPQ(index[0], n)
	asm.JL(operand.LabelRef("loop"))
	end()
}

func (x x86) arithmetic(s step, in []reg.VecVirtual, out reg.VecVirtual) {
	binary := map[opcode]func(...operand.Op){
		opAdd: asm.VADDPS, opSub: asm.VSUBPS, opMul: asm.VMULPS, opDiv: asm.VDIVPS, opMin: asm.VMINPS, opMax: asm.VMAXPS,
	}
	switch s.op {
	case opConstant:
		asm.VBROADCASTSS(global("constants", x86Constants.offset(math.Float32bits(s.number))), out)
	case opSqrt:
		asm.VSQRTPS(in[0], out)
	case opShift:
		asm.VPSLLD(operand.U8(23), in[0], out)
	case opFlush:
		const notLessOrEqual = operand.U8(0x16) // true of NaN, which must stay to be seen
		asm.VBROADCASTSS(global("constants", x86Constants.offset(math.MaxInt32)), out)
		asm.VANDPS(in[0], out, out)
		if x.lanes == 16 {
			keep := asm.K()
			asm.VCMPPS(notLessOrEqual, in[1], out, keep)
			asm.VMOVAPS_Z(in[0], keep, out)
		} else {
			asm.VCMPPS(notLessOrEqual, in[1], out, out)
			asm.VANDPS(in[0], out, out)
		}
	default:
		binary[s.op](in[1], in[0], out)
	}
}
