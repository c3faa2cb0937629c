package transformer

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"unsafe"

	"github.com/nlpodyssey/safetensors"
	"golang.org/x/sys/cpu"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// A header is the table of contents of a safetensors file.
type header struct {
	file    io.ReaderAt
	start   int64 // of the numbers
	tensors map[string]*safetensors.TensorInfo
}

// readHeader replaces the safetensors library's reader, which needs the whole file in memory.
func readHeader(file io.ReaderAt, size int64) (header, error) {
	const longest = 16 << 20
	first := make([]byte, 9)
	if size < int64(len(first)) {
		return header{}, fmt.Errorf("the weights are cut short, at %d bytes", size)
	}
	if err := readAt(file, first, 0); err != nil {
		return header{}, err
	}
	length := binary.LittleEndian.Uint64(first)
	switch {
	case first[8] == '{' && length <= longest:
	case bytes.HasPrefix(first, []byte("PK\x03\x04")) || bytes.HasPrefix(first, []byte("\x80\x02")):
		return header{}, errors.New("the weights are pickled: load the model with Python's transformers, and save_pretrained writes safetensors")
	case bytes.HasPrefix(first, []byte("version h")):
		return header{}, errors.New("the weights are only a Git LFS pointer: run git lfs pull in the model's folder")
	default:
		return header{}, errors.New("the weights are not in the safetensors format")
	}
	text := make([]byte, length)
	if err := readAt(file, text, 8); err != nil {
		return header{}, err
	}
	var contents safetensors.Metadata
	if err := json.Unmarshal(text, &contents); err != nil {
		return header{}, fmt.Errorf("the weights are damaged: %w", err)
	}
	h := header{file, 8 + int64(length), contents.Tensors()}
	for _, info := range h.tensors {
		if info.DataOffsets[1] > uint64(max(0, size-h.start)) {
			return header{}, fmt.Errorf("the weights are cut short, at %d bytes", size)
		}
	}
	return h, nil
}

func readAt(file io.ReaderAt, dst []byte, offset int64) error {
	n, err := file.ReadAt(dst, offset)
	switch {
	case n == len(dst):
		return nil
	case errors.Is(err, io.EOF):
		return errors.New("the weights are cut short")
	}
	return fmt.Errorf("reading the weights: %w", err)
}

// A tensor is a matrix that is still in its file. A vector has one column.
type tensor struct {
	name       string
	file       io.ReaderAt
	offset     int64
	kind       safetensors.DType
	rows, cols int
}

// tensor finds a vector or a matrix of the given shape.
func (h header) tensor(name string, shape ...int) (tensor, error) {
	info := h.tensors[name]
	if info == nil {
		return tensor{}, fmt.Errorf("the weights do not fit the configuration: they lack %s", name)
	}
	if !slices.EqualFunc(info.Shape, shape, func(got uint64, want int) bool { return got == uint64(want) }) {
		return tensor{}, fmt.Errorf("the weights do not fit the configuration: %s has the shape %v, not %v", name, info.Shape, shape)
	}
	if !slices.Contains([]safetensors.DType{safetensors.F32, safetensors.F16, safetensors.BF16}, info.DType) {
		return tensor{}, fmt.Errorf("%s is stored as %s: use weights in F32, F16 or BF16", name, info.DType)
	}
	from, to := info.DataOffsets[0], info.DataOffsets[1]
	t := tensor{name, h.file, h.start + int64(from), info.DType, shape[0], 1}
	if len(shape) > 1 {
		t.cols = shape[1]
	}
	if from > to || to-from != uint64(t.rows)*uint64(t.cols)*t.kind.Size() {
		return tensor{}, fmt.Errorf("the weights are damaged: the place of %s does not fit its shape", name)
	}
	return t, nil
}

// read fills dst with whole rows, from row first on.
func (t tensor) read(dst []float32, first int) error {
	size := int(t.kind.Size())
	raw := unsafe.Slice((*byte)(unsafe.Pointer(&dst[0])), 4*len(dst))[(4-size)*len(dst):]
	if err := readAt(t.file, raw, t.offset+int64(first)*int64(t.cols*size)); err != nil {
		return err
	}
	if cpu.IsBigEndian {
		for number := range slices.Chunk(raw, size) {
			slices.Reverse(number)
		}
	}
	if t.kind != safetensors.F32 {
		widen(dst, unsafe.Slice((*uint16)(unsafe.Pointer(&raw[0])), len(dst)), t.kind)
	}
	if !finite(dst) {
		return fmt.Errorf("the weights are damaged: %s holds a number that is not finite", t.name)
	}
	return nil
}

// A stack is tensors of one shape, read as if the rows of each came after those of the one before.
type stack []tensor

func (s stack) read(dst []float32, first int) error {
	for rows, cols := s[0].rows, s[0].cols; len(dst) > 0; {
		n := min(len(dst)/cols, rows-first%rows)
		if err := s[first/rows].read(dst[:n*cols], first%rows); err != nil {
			return err
		}
		dst, first = dst[n*cols:], first+n
	}
	return nil
}

// widen converts 16-bit floats, which lie in the second half of dst's own memory.
func widen(dst []float32, halves []uint16, kind safetensors.DType) {
	var buffer [1024]uint16
	for len(dst) > 0 {
		n := copy(buffer[:], halves)
		if kind == safetensors.F16 {
			simd.FromHalf(dst[:n], buffer[:n])
		} else {
			for j, h := range buffer[:n] {
				dst[j] = math.Float32frombits(uint32(h) << 16)
			}
		}
		dst, halves = dst[n:], halves[n:]
	}
}

func finite(x []float32) bool { return math.Abs(float64(simd.Sum(x))) <= math.MaxFloat32 }
