package simd

import "golang.org/x/sys/cpu"

// supported returns the kernels that the processor can run, fastest first.
func supported() []*kernels {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return nil
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL:
		return []*kernels{&avx512, &avx2}
	}
	return []*kernels{&avx2}
}
