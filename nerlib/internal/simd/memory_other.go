//go:build !linux

package simd

func askForHugePages([]byte) {}
