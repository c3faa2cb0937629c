package simd

import "golang.org/x/sys/cpu"

// supported returns the kernels that the processor can run, fastest first.
func supported() []*kernels {
	narrow := avx2.with("avx2", int8AVX2)
	narrow.int8.runs = runKernels{findRunsAVX2, startRunsAVX2, runTileAVX2}
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA || !cpu.X86.HasF16C:
		return nil
	case !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512DQ || !cpu.X86.HasAVX512VL || !cpu.X86.HasAVX512BW:
		return []*kernels{narrow}
	case !cpu.X86.HasAVX512VNNI:
		return []*kernels{avx512.with("avx512", int8AVX512), narrow}
	}
	return []*kernels{avx512.with("avx512", int8VNNI), avx512.with("avx512-novnni", int8AVX512), narrow}
}
