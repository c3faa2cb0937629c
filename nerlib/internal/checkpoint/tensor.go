package checkpoint

import (
	"fmt"
	"io"
	"math"
	"slices"
	"unsafe"

	"github.com/nlpodyssey/safetensors"
	"golang.org/x/sys/cpu"

	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// A Tensor is an array of numbers that is still in its file.
type Tensor struct {
	Shape []int

	name    string
	kind    safetensors.DType
	numbers *io.SectionReader // from its first number to its last
	strides []int             // by dimension, in numbers; nil if they lie row after row
}

// Bytes returns how much of the file the tensor spans.
func (t Tensor) Bytes() int64 { return t.numbers.Size() }

// Check returns an error unless the tensor holds floats, and its place in the file fits its shape.
func (t Tensor) Check() error {
	if !slices.Contains([]safetensors.DType{safetensors.F32, safetensors.F16, safetensors.BF16}, t.kind) {
		return fmt.Errorf("%s is stored as %s: use weights in F32, F16 or BF16", t.name, t.kind)
	}
	needed := float64(t.kind.Size())
	for _, size := range t.Shape {
		needed *= float64(size)
	}
	if has := float64(t.Bytes()); len(t.Shape) == 0 || needed == 0 || needed > has || needed < has && t.strides == nil {
		return damaged("the place of %s does not fit its shape", t.name)
	}
	return nil
}

// Rows returns a reader of the tensor as a matrix, in which all dimensions but the first make up a row. It is safe for
// concurrent use, and reads the file only as far as it is asked to. The exception is a strided tensor, such as the
// transposed weights of models that were converted from TensorFlow: that is read into memory at once.
func (t Tensor) Rows() (simd.RowReader, error) {
	if err := t.Check(); err != nil {
		return nil, err
	}
	cols := 1
	for _, size := range t.Shape[1:] {
		cols *= size
	}
	if t.strides == nil {
		return func(dst []float32, first int) error { return t.read(dst, int64(first)*int64(cols)) }, nil
	}
	all := make([]float32, t.Bytes()/int64(t.kind.Size()))
	if err := t.read(all, 0); err != nil {
		return nil, err
	}
	if len(t.Shape) == 2 && t.strides[0] == 1 && t.strides[1] >= t.Shape[0] {
		transposed := simd.Matrix{Rows: cols, Cols: t.Shape[0], Stride: t.strides[1], Data: all}
		return func(dst []float32, first int) error {
			rows := len(dst) / cols
			simd.Transpose(simd.Matrix{Rows: rows, Cols: cols, Stride: cols, Data: dst}, transposed.ColRange(first, first+rows))
			return nil
		}, nil
	}
	return func(dst []float32, first int) error {
		for i := range dst {
			at, index := 0, first*cols+i
			for d, size := range slices.Backward(t.Shape) {
				at, index = at+index%size*t.strides[d], index/size
			}
			dst[i] = all[at]
		}
		return nil
	}, nil
}

// read fills dst with the numbers from first on, in the order of the file.
func (t Tensor) read(dst []float32, first int64) error {
	size := int(t.kind.Size())
	raw := unsafe.Slice((*byte)(unsafe.Pointer(&dst[0])), 4*len(dst))[(4-size)*len(dst):]
	if err := readAt(t.numbers, raw, first*int64(size)); err != nil {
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
	if !Finite(dst) {
		return damaged("%s holds a number that is not finite", t.name)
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

// Finite reports whether x has no infinity and no NaN.
func Finite(x []float32) bool { return math.Abs(float64(simd.Sum(x))) <= math.MaxFloat32 }
