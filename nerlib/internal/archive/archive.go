// Package archive is the file of a model or a checkpoint: safetensors with a kind, a version, a JSON header and a checksum.
package archive

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"unsafe"

	"github.com/nlpodyssey/safetensors"

	"github.com/tagloom/tagloom/nerlib/internal/nn"
	"github.com/tagloom/tagloom/nerlib/internal/simd"
)

// formatVersion is that of the model and checkpoint files that are written. Earlier ones are read too; docs/workspace.md describes them.
const formatVersion = 3

// ErrDamaged is the error of any file whose parts do not fit.
var ErrDamaged = errors.New("the file is damaged")

// An Archive is named tensors. It keeps its first error.
type Archive struct {
	kind    string
	header  []byte
	tensors map[string]safetensors.TensorView
	err     error
}

// New returns an empty archive.
func New(kind string) *Archive {
	a := &Archive{kind: kind, tensors: map[string]safetensors.TensorView{}}
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		a.err = errors.New("stored models need a little-endian processor")
	}
	return a
}

// SetHeader gives the archive its header.
func SetHeader[H any](a *Archive, header H) {
	content, err := json.Marshal(header)
	a.header = content
	a.Fail(err)
}

func (a *Archive) Err() error { return a.err }

func (a *Archive) Fail(err error) { a.err = cmp.Or(a.err, err) }

func (a *Archive) Put(name string, dtype safetensors.DType, content []byte, shape ...uint64) {
	if len(content) == 0 {
		return
	}
	view, err := safetensors.NewTensorView(dtype, shape, content)
	a.tensors[name] = view
	a.Fail(err)
}

func (a *Archive) PutBytes(name string, content []byte) {
	a.Put(name, safetensors.U8, content, uint64(len(content)))
}

func (a *Archive) Bytes(name string) []byte { return a.tensors[name].Data() }

// Size returns the bytes of all the tensors.
func (a *Archive) Size() (size int) {
	for name := range a.tensors {
		size += len(a.Bytes(name))
	}
	return size
}

func (a *Archive) PutNumbers(name string, numbers []uint32) {
	content, err := binary.Append(nil, binary.LittleEndian, numbers)
	a.Fail(err)
	a.Put(name, safetensors.U32, content, uint64(len(numbers)))
}

func (a *Archive) PutMatrix(name string, cells []float32, rows, cols int) {
	content, err := binary.Append(nil, binary.LittleEndian, cells)
	a.Fail(err)
	a.Put(name, safetensors.F32, content, uint64(rows), uint64(cols))
}

func Numbers[N uint32 | float32](a *Archive, name string) []N {
	numbers := make([]N, len(a.Bytes(name))/4)
	_, err := binary.Decode(a.Bytes(name), binary.LittleEndian, numbers)
	a.Fail(err)
	return numbers
}

// PutWeights adds weights, with a prefix on their names.
func (a *Archive) PutWeights(prefix string, weights nn.Weights) {
	for _, t := range weights {
		content := make([]byte, 0, 4*t.Rows*t.Cols)
		for i := range t.Rows {
			content = append(content, bytesOf(t.Row(i))...)
		}
		a.Put(prefix+t.Name, safetensors.F32, content, uint64(t.Rows), uint64(t.Cols))
	}
}

// Weights undoes PutWeights.
func (a *Archive) Weights(prefix string, weights nn.Weights) {
	for _, t := range weights {
		content := a.Bytes(prefix + t.Name)
		shape := []uint64{uint64(t.Rows), uint64(t.Cols)}
		if len(content) != 4*t.Rows*t.Cols || len(content) > 0 && !slices.Equal(a.tensors[prefix+t.Name].Shape(), shape) {
			a.Fail(fmt.Errorf("%w: %s has the wrong size", ErrDamaged, prefix+t.Name))
			return
		}
		for i := range t.Rows {
			copy(bytesOf(t.Row(i)), content[4*i*t.Cols:])
			if sum := float64(simd.Sum(t.Row(i))); math.IsNaN(sum) || math.IsInf(sum, 0) {
				a.Fail(fmt.Errorf("%w: %s holds a number that is not finite", ErrDamaged, prefix+t.Name))
				return
			}
		}
	}
}

func bytesOf(row []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(row))), 4*len(row))
}

// PutWords adds a list of words, each after its length.
func (a *Archive) PutWords(name string, words []string) {
	var content []byte
	for _, word := range words {
		content = append(binary.AppendUvarint(content, uint64(len(word))), word...)
	}
	a.PutBytes(name, content)
}

// Words undoes PutWords.
func (a *Archive) Words(name string) []string {
	content := a.Bytes(name)
	text, words := string(content), make([]string, 0, len(content)/6)
	for at := 0; at < len(content); {
		length, size := binary.Uvarint(content[at:])
		at += size
		if size <= 0 || length > uint64(len(content)-at) {
			a.Fail(ErrDamaged)
			return nil
		}
		words, at = append(words, text[at:at+int(length)]), at+int(length)
	}
	return words
}

func (a *Archive) checksum() string {
	sum := crc32.NewIEEE()
	sum.Write(a.header)
	for _, name := range slices.Sorted(maps.Keys(a.tensors)) {
		sum.Write([]byte(name))
		sum.Write(a.Bytes(name))
	}
	return fmt.Sprintf("%08x", sum.Sum32())
}

// WriteTo writes the same bytes for the same content.
func (a *Archive) WriteTo(w io.Writer) (int64, error) {
	if a.err != nil {
		return 0, a.err
	}
	counted := &countingWriter{w: w}
	err := safetensors.SerializeToWriter(a.tensors, map[string]string{
		"tagloom": a.kind, "version": strconv.Itoa(formatVersion), "header": string(a.header), "crc32": a.checksum(),
	}, counted)
	return counted.n, err
}

type countingWriter struct {
	w io.Writer
	n int64
}

func (c *countingWriter) Write(p []byte) (int, error) {
	n, err := c.w.Write(p)
	c.n += int64(n)
	return n, err
}

// Open reads an archive of the given kind, and its header. The tensors are views of file.
func Open[H any](file []byte, kind string, header *H) (*Archive, error) {
	if !bytes.HasPrefix(file[min(8, len(file)):], []byte(`{"`)) {
		return nil, fmt.Errorf("this is not a tagloom %s, or %w", kind, ErrDamaged)
	}
	_, metadata, err := safetensors.ReadMetadata(file)
	if err != nil {
		return nil, fmt.Errorf("%w or cut short", ErrDamaged)
	}
	about := metadata.Metadata()
	if about["tagloom"] != kind {
		return nil, fmt.Errorf("this is not a tagloom %s, or %w", kind, ErrDamaged)
	}
	version, _ := strconv.Atoi(about["version"])
	if version > formatVersion {
		return nil, fmt.Errorf("the format is version %d, and this tagloom reads up to %d; use a newer tagloom", version, formatVersion)
	}
	content, err := safetensors.Deserialize(file)
	if err != nil || version < 1 {
		return nil, ErrDamaged
	}
	a := New(kind)
	a.header = []byte(about["header"])
	for _, t := range content.Tensors() {
		a.tensors[t.Name] = t.TensorView
	}
	if a.checksum() != about["crc32"] || json.Unmarshal(a.header, header) != nil {
		return nil, fmt.Errorf("%w: its checksum is wrong", ErrDamaged)
	}
	return a, nil
}
