package simd

// supported returns the kernels that the processor can run. Every arm64 has NEON.
func supported() []*kernels { return []*kernels{&neon} }
