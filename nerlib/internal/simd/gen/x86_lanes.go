package main

import (
	"log"
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (x x86) laneLoop(d *declarations, k *laneKernel) {
	begin(d, k.name+x.name, k.signature())
	var pointers []reg.Register
	for i := range k.pointers {
		pointers = append(pointers, param(k.pointerName(i)))
	}
	fold, reduces := k.reduction()
	result := x.vector()
	if reduces {
		asm.VBROADCASTSS(global("constants", x86Constants.offset(identity(fold))), result)
	}
	held := x.holdInvariants(k)
	n, last := param("n"), asm.GP64()
	index := []reg.GPVirtual{asm.GP64()} // of the element, in each block
	asm.LEAQ(operand.Mem{Base: n, Disp: -x.lanes}, last)
	asm.XORQ(index[0], index[0])
	asm.Label("loop")
	for block := 1; block < k.blocks(); block++ {
		index = append(index, asm.GP64())
		asm.LEAQ(operand.Mem{Base: index[block-1], Index: n, Scale: 1}, index[block])
	}
	values, lastUse := make([]reg.VecVirtual, len(k.steps)), k.lastUses()
	for i, s := range k.steps {
		if held[value(i)] != nil {
			values[i] = held[value(i)]
			continue
		}
		var in []reg.VecVirtual
		for _, v := range s.in {
			in = append(in, values[v])
		}
		spent := func(j int) bool { return lastUse[s.in[j]] == i && held[s.in[j]] == nil }
		values[i] = x.vector()
		switch s.op {
		case opLoad:
			asm.VMOVUPS(operand.Mem{Base: pointers[s.pointer], Index: index[s.block], Scale: 4}, values[i])
		case opStore:
			asm.VMOVUPS(in[0], operand.Mem{Base: pointers[s.pointer], Index: index[s.block], Scale: 4})
		case opScalar:
			asm.VBROADCASTSS(operand.Mem{Base: pointers[s.pointer], Disp: 4 * s.block}, values[i])
		case opConstant, opArgument:
			asm.VBROADCASTSS(invariant(k, s), values[i])
		case opLoadHalf:
			asm.VCVTPH2PS(operand.Mem{Base: pointers[s.pointer], Index: index[0], Scale: 2}, values[i])
		case opStoreHalf:
			const toNearestEven = operand.U8(0)
			asm.VCVTPS2PH(toNearestEven, in[0], operand.Mem{Base: pointers[s.pointer], Index: index[0], Scale: 2})
		case opStoreByte:
			x.storeBytes(in[0], operand.Mem{Base: pointers[s.pointer], Index: index[0], Scale: 1})
		case opTotal, opLargest:
			x.arithmetic(step{op: fold}, []reg.VecVirtual{result, in[0]}, result)
		case opMulAdd:
			values[i] = x.mulAdd(in, spent)
		default:
			x.arithmetic(s, in, values[i])
		}
	}
	asm.ADDQ(operand.U8(x.lanes), index[0])
	asm.CMPQ(index[0], last)
	asm.JLE(operand.LabelRef("loop"))
	asm.CMPQ(index[0], n)
	asm.MOVQ(last, index[0])
	asm.JL(operand.LabelRef("loop"))
	if reduces {
		x.reduce(fold, result)
	}
	end()
}

func invariant(k *laneKernel, s step) operand.Mem {
	if s.op == opArgument {
		return argument(k.numbers[s.block])
	}
	return global("constants", x86Constants.offset(math.Float32bits(s.number)))
}

// holdInvariants loads, before the loop, as many constants and arguments as there are registers to spare.
func (x x86) holdInvariants(k *laneKernel) map[value]reg.VecVirtual {
	const reserved = 4 // for the result, and for steps that take several instructions
	held, loaded, spare := map[value]reg.VecVirtual{}, map[string]reg.VecVirtual{}, 2*x.lanes-reserved-k.mostLive()
	for i, s := range k.steps {
		if s.op != opConstant && s.op != opArgument {
			continue
		}
		at := invariant(k, s)
		if loaded[at.Asm()] == nil && len(loaded) < spare {
			loaded[at.Asm()] = x.vector()
			asm.VBROADCASTSS(at, loaded[at.Asm()])
		}
		held[value(i)] = loaded[at.Asm()]
	}
	return held
}

// mulAdd returns in[0]·in[1] + in[2], in the register of an input that is spent if there is one.
func (x x86) mulAdd(in []reg.VecVirtual, spent func(j int) bool) reg.VecVirtual {
	switch {
	case spent(2):
		asm.VFMADD231PS(in[1], in[0], in[2])
		return in[2]
	case spent(0):
		asm.VFMADD213PS(in[2], in[1], in[0])
		return in[0]
	}
	out := x.vector()
	asm.VMOVAPS(in[2], out)
	asm.VFMADD231PS(in[1], in[0], out)
	return out
}

func (x x86) arithmetic(s step, in []reg.VecVirtual, out reg.VecVirtual) {
	binary := map[opcode]func(...operand.Op){
		opAdd: asm.VADDPS, opSub: asm.VSUBPS, opMul: asm.VMULPS, opDiv: asm.VDIVPS, opMin: asm.VMINPS, opMax: asm.VMAXPS,
		opAnd: asm.VANDPS, opXor: asm.VXORPS,
	}
	switch s.op {
	case opSqrt:
		asm.VSQRTPS(in[0], out)
	case opShift:
		asm.VPSLLD(operand.U8(s.block), in[0], out)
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

// storeBytes writes the lowest byte of each lane.
func (x x86) storeBytes(v reg.VecVirtual, at operand.Mem) {
	if x.lanes == 16 {
		asm.VPMOVDB(v, at)
		return
	}
	low, high := asm.YMM(), asm.XMM()
	asm.VBROADCASTSS(global("constants", x86Constants.offset(0xff)), low)
	asm.VANDPS(v, low, low)
	asm.VEXTRACTF128(operand.U8(1), low, high)
	asm.VPACKUSDW(high, low.AsX(), high)
	asm.VPACKUSWB(high, high, high)
	asm.VMOVQ(high, at)
}

// reduce folds the lanes of v by halves, and returns the result.
func (x x86) reduce(op opcode, v reg.VecVirtual) {
	fold, half := map[opcode]func(...operand.Op){opAdd: asm.VADDPS, opMax: asm.VMAXPS}[op], asm.YMM()
	if x.lanes == 16 {
		asm.VEXTRACTF32X8(operand.U8(1), v, half)
		fold(half, v.AsY(), v.AsY())
	}
	asm.VEXTRACTF128(operand.U8(1), v.AsY(), half.AsX())
	fold(half.AsX(), v.AsX(), v.AsX())
	for _, order := range []operand.U8{0b01001110, 0b10110001} {
		asm.VPERMILPS(order, v.AsX(), half.AsX())
		fold(half.AsX(), v.AsX(), v.AsX())
	}
	result, err := asm.ReturnIndex(0).Resolve()
	if err != nil {
		log.Fatal(err)
	}
	asm.VMOVSS(v.AsX(), result.Addr)
}

func argument(name string) operand.Mem {
	basic, err := asm.Param(name).Resolve()
	if err != nil {
		log.Fatal(err)
	}
	return basic.Addr
}
