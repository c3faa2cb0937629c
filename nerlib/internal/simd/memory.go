package simd

import (
	"sync"
	"unsafe"
)

// hugePage is the number of elements in a page of 2 MiB. Walking down a column
// touches a new ordinary page at almost every row, so matrices are allocated from slabs
// of huge ones. A slab is collected when all its matrices are dead.
const hugePage = 1 << 19

var slab struct {
	sync.Mutex
	rest []float32
}

// aligned returns n zeros that start on a cache line.
func aligned(n int) []float32 {
	const slabSize = 4 * hugePage
	whole := (n + line - 1) / line * line
	if whole >= slabSize/2 {
		return newSlab(whole)[:n]
	}
	slab.Lock()
	defer slab.Unlock()
	if len(slab.rest) <= whole {
		slab.rest = newSlab(slabSize)
	}
	data := slab.rest[:n:whole]
	slab.rest = slab.rest[whole:]
	return data
}

func newSlab(n int) []float32 {
	data := make([]float32, n+hugePage)
	skip := int(-uintptr(unsafe.Pointer(&data[0])) / 4 % hugePage)
	data = data[skip : skip+n : skip+n]
	askForHugePages(unsafe.Slice((*byte)(unsafe.Pointer(&data[0])), 4*n))
	return data
}
