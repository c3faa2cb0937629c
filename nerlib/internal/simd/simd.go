// Package simd holds the arithmetic that training and tagging spend their time
// in. Each routine has a plain Go version, which says what it computes and runs
// where there is no kernel for the processor.
//
// The fastest kernels that the processor has are chosen at start-up. Setting
// TAGLOOM_SIMD to avx512, avx2, neon or plain forces a choice, and avx512-novnni
// or neon-nodot does without the instructions that multiply bytes. The choices
// agree to rounding, and on int8 products to the bit.
package simd

//go:generate go run ./gen

import (
	"fmt"
	"os"
	"strings"
)

// kernels is the assembly for one instruction set.
type kernels struct {
	name   string
	lanes  int  // float32s in a vector; 0 for plain Go
	masked bool // a tile can end in part of a vector

	tiles [][tileRows]tileFunc // by number of vectors and of rows, from 1

	cellGates    func(n int, gates, c, z, cBefore *float32)
	cellOutput   func(n int, h, gates, c *float32)
	cellBackward func(n int, dz, dcBefore, dh, dc, gates, c, cBefore *float32)
	multiply     func(n int, dst, a, b *float32)
	adam         func(n int, w, mean, square, grad, step *float32)
	combine      func(dst, w, m *float64, k, wStep, mRow, wGap int)

	transpose func(dst, src *float32, n, dstRow, srcRow int) // n squares, side by side in src, of [kernels.square] rows
	prefetch  func(m *float32, rows, cols, stride int)       // may be nil

	add             func(n int, dst, a, b *float32)
	scale           func(n int, dst, x *float32, factor float32)
	sum             func(n int, x *float32) float32
	dot             func(n int, a, b *float32) float32
	largest         func(n int, x *float32) float32
	squares         func(n int, x *float32, mean float32) float32
	normalize       func(n int, dst, x, gain, bias *float32, mean, inverse float32)
	normParameters  func(n int, dGain, dBias, dy, x, gain *float32, mean, inverse float32) float32
	normBackward    func(n int, dx, dy, x, gain *float32, mean, inverse, shift, slope float32)
	gelu            func(n int, dst, x *float32) // four blocks of n
	roughGELU       func(n int, dst, x *float32) // likewise
	geluBackward    func(n int, dx, dy, x *float32)
	exponentials    func(n int, x *float32, largest, factor float32) float32
	softmaxBackward func(n int, dx, dy, y *float32, mean, factor float32)
	toHalf          func(n int, halves *uint16, x *float32)
	fromHalf        func(n int, halves *uint16, x *float32)
	butterfly       func(n int, dst, x *float32) float32 // four blocks of n
	largestPair     func(n int, a, b *float32) float32
	quantize        func(n int, bytes *byte, x *float32, factor, rounder float32) float32
	largestOfFour   func(n int, largest, a, b, c, d *float32)
	interleave      func(n int, words, totals, factors, a, b, c, d *float32, rounder float32)

	maximum            func(n int, largest, x *float32)
	columnExponentials func(n int, x, totals, largest *float32, factor float32)

	peak func(n int) // n steps of the widest tile, in registers alone

	int8 int8Kernels
}

var plain = kernels{name: "plain", int8: int8Kernels{width: packRows}}

// with returns k under a name, with one of the ways that its processors have to multiply bytes.
func (k kernels) with(name string, bytes int8Kernels) *kernels {
	k.name, k.int8 = name, bytes
	return &k
}

var active, errChoice = choose(os.Getenv("TAGLOOM_SIMD"))

func choose(name string) (*kernels, error) {
	var names []string
	for _, k := range append(supported(), &plain) {
		if name == "" || strings.EqualFold(name, k.name) {
			return k, nil
		}
		names = append(names, k.name)
	}
	return &plain, fmt.Errorf("TAGLOOM_SIMD is %q, but this processor runs only %s", name, strings.Join(names, ", "))
}

// Name returns the name of the kernels in use.
func Name() string { return active.name }

// Err reports whether TAGLOOM_SIMD asks for kernels that cannot run here.
func Err() error { return errChoice }

// fits reports whether a kernel can take n elements.
func (k *kernels) fits(n int) bool { return k.lanes > 0 && n >= k.lanes }

// whole returns how many of n elements fill whole vectors. The plain Go version takes the rest.
func (k *kernels) whole(n int) int {
	if k.lanes == 0 {
		return 0
	}
	return n & -k.lanes
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
