package simd

import "golang.org/x/sys/unix"

func askForHugePages(memory []byte) {
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // ordinary pages are only slower
}
