package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// neon writes arm64 assembly, four lanes to a vector. Go's assembler lacks
// most floating-point vector instructions, so those are written as their bits.
type neon struct {
	strings.Builder
	declarations *declarations
	constants    constantTable
	offsets      map[string]int // of the current function's arguments
}

// An instruction is given with zeros for its registers.
type instruction struct {
	name string
	bits uint32
}

var neonOps = map[opcode]instruction{
	opAdd: {"fadd", 0x4e20d400}, opSub: {"fsub", 0x4ea0d400}, opMul: {"fmul", 0x6e20dc00}, opDiv: {"fdiv", 0x6e20fc00},
	opMax: {"fmax", 0x4e20f400}, opMin: {"fmin", 0x4ea0f400}, opSqrt: {"fsqrt", 0x6ea1f800}, opFlush: {"facge", 0x6e20ec00},
	opAnd: {"and", 0x4e201c00}, opXor: {"eor", 0x6e201c00}, opLoadHalf: {"fcvtl", 0x0e217800}, opStoreHalf: {"fcvtn", 0x0e216800},
	opTotal: {"faddp", 0x6e20d400}, opLargest: {"fmaxp", 0x6e20f400},
}

func assembleNEON(d *declarations) []byte {
	a := &neon{declarations: d}
	a.WriteString(header + "#include \"textflag.h\"\n")
	eachTile(4, a.tile)
	for _, k := range laneKernels() {
		a.laneLoop(k)
	}
	a.combine()
	a.peak()
	a.transpose()
	d.set("NEON", 4, 4, false, "transposeNEON", "nil")
	neonInt8{a, false}.emit("NEON")
	neonInt8{a, true}.emit("SDOT")
	a.WriteString("\n")
	for i, bits := range a.constants {
		for lane := range 4 {
			fmt.Fprintf(a, "DATA constants<>+%d(SB)/4, $%#08x\n", 16*i+4*lane, bits)
		}
	}
	fmt.Fprintf(a, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", 16*len(a.constants))
	return []byte(a.String())
}

func (a *neon) line(format string, args ...any) { fmt.Fprintf(a, "\t"+format+"\n", args...) }

// begin starts a function. Its float32 arguments, which are named in numbers, come last.
func (a *neon) begin(name, signature string, numbers ...string) {
	a.declarations.function(name, signature)
	a.offsets = map[string]int{}
	args, result, _ := strings.Cut(signature[1:], ")")
	size := 0
	for arg := range strings.SplitSeq(args, ",") {
		arg = strings.Fields(arg)[0]
		a.offsets[arg] = size
		size += 8
		if slices.Contains(numbers, arg) {
			size -= 4
		}
	}
	if result != "" {
		a.offsets["ret"] = (size + 7) &^ 7
		size = a.offsets["ret"] + 4
	}
	fmt.Fprintf(a, "\n// func %s%s\nTEXT ·%[1]s(SB), NOSPLIT, $0-%[3]d\n", name, signature, size)
}

// param loads an argument into a register, times 2 to the power shift.
func (a *neon) param(name string, register, shift int) {
	a.line("MOVD %s+%d(FP), R%d", name, a.offsets[name], register)
	if shift > 0 {
		a.line("LSL $%d, R%d, R%[2]d", shift, register)
	}
}

func (a *neon) word(op opcode, d, n, m int) { a.encode(neonOps[op], d, n, m) }

func (a *neon) encode(i instruction, d, n, m int) {
	a.line("WORD $%#08x // %s V%d, V%d, V%d", i.bits|uint32(m<<16|n<<5|d), i.name, d, n, m)
}

func vectorList(first, count int, shape string) string {
	var names []string
	for v := range count {
		names = append(names, fmt.Sprintf("V%d.%s", first+v, shape))
	}
	return "[" + strings.Join(names, ", ") + "]"
}

// tile keeps its sums in V0-V23, a row of b in V24-V27, and elements of a in V28-V31.
func (a *neon) tile(rows, vectors int) {
	a.begin(tileName(rows, vectors, "NEON"), tileArgs)
	a.param("start", 0, 0)
	a.param("startRow", 1, 2)
	for i := range rows {
		a.line("VLD1.P (R0)(R1), %s", vectorList(i*vectors, vectors, "S4"))
	}
	a.param("a", 0, 0)
	a.param("aRow", 6, 2)
	for i := 1; i < rows; i++ {
		a.line("ADD R6, R%d, R%d", i-1, i)
	}
	a.param("aStep", 6, 2)
	a.param("b", 7, 0)
	a.param("bRow", 8, 2)
	a.param("k", 9, 0)
	a.WriteString("loop:\n")
	a.line("VLD1.P (R7)(R8), %s", vectorList(24, vectors, "S4"))
	for i := range rows {
		a.line("VLD1R.P (R%d)(R6), [V%d.S4]", i, 28+i%4)
		for j := range vectors {
			a.line("VFMLA V%d.S4, V%d.S4, V%d.S4", 24+j, 28+i%4, i*vectors+j)
		}
	}
	a.line("SUBS $1, R9, R9")
	a.line("BNE loop")
	a.param("c", 0, 0)
	a.param("cRow", 1, 2)
	for i := range rows {
		a.line("VST1.P %s, (R0)(R1)", vectorList(i*vectors, vectors, "S4"))
	}
	a.line("RET")
}

// combine keeps its two rows of sums in V0-V7 and V8-V15.
func (a *neon) combine() {
	a.begin("combineNEON", combineArgs)
	for v := range 16 {
		a.line("VEOR V%d.B16, V%[1]d.B16, V%[1]d.B16", v)
	}
	for register, name := range []string{"dst", "w", "m", "k"} {
		a.param(name, register, 0)
	}
	a.param("wStep", 4, 3)
	a.param("mRow", 5, 3)
	a.param("wGap", 7, 3)
	a.line("ADD R1, R7, R7")
	a.line("ADD $64, R2, R6")
	a.WriteString("loop:\n")
	a.line("VLD1R.P (R1)(R4), [V24.D2]")
	a.line("VLD1R.P (R7)(R4), [V25.D2]")
	a.line("VLD1.P (R2)(R5), %s", vectorList(16, 4, "D2"))
	a.line("VLD1.P (R6)(R5), %s", vectorList(20, 4, "D2"))
	for v := range 16 {
		a.line("VFMLA V%d.D2, V%d.D2, V%d.D2", 16+v%8, 24+v/8, v)
	}
	a.line("SUBS $1, R3, R3")
	a.line("BNE loop")
	a.line("ADD R5, R0, R1")
	for row := range 2 {
		a.line("VST1.P %s, 64(R%d)", vectorList(8*row, 4, "D2"), row)
		a.line("VST1 %s, (R%d)", vectorList(8*row+4, 4, "D2"), row)
	}
	a.line("RET")
}

// peak emits n rounds of a widest tile's multiplications, with no load or store among them.
func (a *neon) peak() {
	a.begin("peakNEON", peakArgs)
	for v := range 26 {
		a.line("VEOR V%d.B16, V%[1]d.B16, V%[1]d.B16", v)
	}
	a.param("n", 0, 0)
	a.WriteString("loop:\n")
	for v := range tileRows * 4 {
		a.line("VFMLA V24.S4, V25.S4, V%d.S4", v)
	}
	a.line("SUBS $1, R0, R0")
	a.line("BNE loop")
	a.line("RET")
}

// laneLoop keeps the pointers in R0-R7, the byte offset into each block in
// R8-R11, the size of a block in R12, and a result in V31.
func (a *neon) laneLoop(k *laneKernel) {
	a.begin(k.name+"NEON", k.signature(), k.numbers...)
	for register := range k.pointers {
		a.param(k.pointerName(register), register, 0)
	}
	a.param("n", 12, 2)
	a.line("SUB $16, R12, R13")
	a.line("MOVD $constants<>(SB), R14")
	a.line("MOVD ZR, R8")
	fold, reduces := k.reduction()
	if reduces {
		a.line("FMOVQ %d(R14), F31", 4*a.constants.offset(identity(fold)))
	}
	a.WriteString("loop:\n")
	a.line("CMP R13, R8")
	a.line("CSEL GT, R13, R8, R8")
	for block := 1; block < 4; block++ {
		a.line("ADD R12, R%d, R%d", 7+block, 8+block)
	}
	busyUntil, register, lastUse := [31]int{}, make([]int, len(k.steps)), k.lastUses()
	for i, s := range k.steps {
		for busyUntil[register[i]] > i {
			register[i]++
		}
		busyUntil[register[i]] = lastUse[value(i)] + 1
		var in [3]int
		for j, v := range s.in {
			in[j] = register[v]
		}
		a.step(k, s, in, register[i])
	}
	a.line("ADD $16, R8, R8")
	a.line("CMP R12, R8")
	a.line("BLT loop")
	if reduces {
		inPairs := map[opcode]opcode{opAdd: opTotal, opMax: opLargest}[fold]
		a.word(inPairs, 31, 31, 31)
		a.word(inPairs, 31, 31, 31)
		a.line("FMOVS F31, ret+%d(FP)", a.offsets["ret"])
	}
	a.line("RET")
}

func (a *neon) step(k *laneKernel, s step, in [3]int, out int) {
	switch s.op {
	case opLoad:
		a.line("ADD R%d, R%d, R15", 8+s.block, s.pointer)
		a.line("VLD1 (R15), [V%d.S4]", out)
	case opStore:
		a.line("ADD R%d, R%d, R15", 8+s.block, s.pointer)
		a.line("VST1 [V%d.S4], (R15)", in[0])
	case opScalar:
		a.line("ADD $%d, R%d, R15", 4*s.block, s.pointer)
		a.line("VLD1R (R15), [V%d.S4]", out)
	case opConstant:
		a.line("FMOVQ %d(R14), F%d", 4*a.constants.offset(math.Float32bits(s.number)), out)
	case opArgument:
		a.line("FMOVS %s+%d(FP), F%d", k.numbers[s.block], a.offsets[k.numbers[s.block]], out)
		a.line("VDUP V%d.S[0], V%[1]d.S4", out)
	case opLoadHalf:
		a.line("ADD R8>>1, R%d, R15", s.pointer)
		a.line("FMOVD (R15), F%d", out)
		a.word(opLoadHalf, out, out, 0)
	case opStoreHalf:
		a.word(opStoreHalf, out, in[0], 0)
		a.line("ADD R8>>1, R%d, R15", s.pointer)
		a.line("FMOVD F%d, (R15)", out)
	case opStoreByte:
		a.line("VUZP1 V%d.H8, V%[1]d.H8, V%d.H8", in[0], out)
		a.line("VUZP1 V%d.B16, V%[1]d.B16, V%[1]d.B16", out)
		a.line("ADD R8>>2, R%d, R15", s.pointer)
		a.line("FMOVS F%d, (R15)", out)
	case opTotal, opLargest:
		fold, _ := k.reduction()
		a.word(fold, 31, 31, in[0])
	case opMulAdd:
		a.line("VMOV V%d.B16, V%d.B16", in[2], out)
		a.line("VFMLA V%d.S4, V%d.S4, V%d.S4", in[0], in[1], out)
	case opShift:
		a.line("VSHL $%d, V%d.S4, V%d.S4", s.block, in[0], out)
	case opFlush: // clear the lanes that are too small, which NaN is not
		a.word(opFlush, out, in[1], in[0])
		a.line("VAND V%d.B16, V%d.B16, V%[2]d.B16", in[0], out)
		a.line("VEOR V%d.B16, V%d.B16, V%[2]d.B16", in[0], out)
	default:
		a.word(s.op, out, in[0], in[1])
	}
}

// transpose turns squares of 4 × 4.
func (a *neon) transpose() {
	a.begin("transposeNEON", transposeArgs)
	for register, name := range []string{"dst", "src", "n"} {
		a.param(name, register, 0)
	}
	a.param("dstRow", 3, 2)
	a.param("srcRow", 4, 2)
	a.WriteString("loop:\n")
	a.line("MOVD R1, R5")
	for i := range 4 {
		a.line("VLD1.P (R5)(R4), [V%d.S4]", i)
	}
	for i := range 4 {
		a.line("VTRN%d V%d.S4, V%d.S4, V%d.S4", 1+i%2, i/2*2+1, i/2*2, 4+i)
	}
	for j := range 4 {
		a.line("VTRN%d V%d.D2, V%d.D2, V%d.D2", 1+j/2, 6+j%2, 4+j%2, j)
		a.line("VST1.P [V%d.S4], (R0)(R3)", j)
	}
	a.line("ADD $16, R1, R1")
	a.line("SUBS $1, R2, R2")
	a.line("BNE loop")
	a.line("RET")
}
