package nerlib

import (
	"bytes"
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

	"github.com/tagloom/tagloom/nerlib/internal/network"
)

// formatVersion is that of model and checkpoint files; docs/workspace.md describes them.
const formatVersion = 1

var errDamaged = errors.New("the file is damaged")

// An archive is a safetensors file with a kind, a version, a JSON header and a checksum.
type archive struct {
	kind    string
	header  []byte
	tensors map[string]safetensors.TensorView
	err     error // the first
}

func newArchive[H any](kind string, header H) *archive {
	a := &archive{kind: kind, tensors: map[string]safetensors.TensorView{}}
	a.header, a.err = json.Marshal(header)
	return a
}

func (a *archive) fail(err error) {
	if a.err == nil {
		a.err = err
	}
}

func (a *archive) put(name string, dtype safetensors.DType, content []byte, shape ...uint64) {
	if len(content) == 0 {
		return
	}
	view, err := safetensors.NewTensorView(dtype, shape, content)
	a.tensors[name] = view
	a.fail(err)
}

func (a *archive) putBytes(name string, content []byte) {
	a.put(name, safetensors.U8, content, uint64(len(content)))
}

func (a *archive) bytes(name string) []byte { return a.tensors[name].Data() }

func (a *archive) putNumbers(name string, numbers []uint32) {
	content, err := binary.Append(nil, binary.LittleEndian, numbers)
	a.fail(err)
	a.put(name, safetensors.U32, content, uint64(len(numbers)))
}

func (a *archive) putMatrix(name string, cells []float32, rows, cols int) {
	content, err := binary.Append(nil, binary.LittleEndian, cells)
	a.fail(err)
	a.put(name, safetensors.F32, content, uint64(rows), uint64(cols))
}

func numbersIn[N uint32 | float32](a *archive, name string) []N {
	numbers := make([]N, len(a.bytes(name))/4)
	_, err := binary.Decode(a.bytes(name), binary.LittleEndian, numbers)
	a.fail(err)
	return numbers
}

func (a *archive) putWeights(tensors []network.Tensor) {
	for _, t := range tensors {
		content := make([]byte, 0, 4*t.Rows*t.Cols)
		for i := range t.Rows {
			for _, x := range t.Row(i) {
				content = binary.LittleEndian.AppendUint32(content, math.Float32bits(x))
			}
		}
		a.put(t.Name, safetensors.F32, content, uint64(t.Rows), uint64(t.Cols))
	}
}

// weights fills the tensors from the archive.
func (a *archive) weights(tensors []network.Tensor) {
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		a.fail(errors.New("stored models need a little-endian processor"))
	}
	for _, t := range tensors {
		content := a.bytes(t.Name)
		if len(content) != 4*t.Rows*t.Cols {
			a.fail(fmt.Errorf("%w: %s has the wrong size", errDamaged, t.Name))
			return
		}
		for i := range t.Rows {
			copy(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(t.Row(i)))), 4*t.Cols), content[4*i*t.Cols:])
		}
	}
}

func (a *archive) checksum() string {
	sum := crc32.NewIEEE()
	sum.Write(a.header)
	for _, name := range slices.Sorted(maps.Keys(a.tensors)) {
		sum.Write([]byte(name))
		sum.Write(a.bytes(name))
	}
	return fmt.Sprintf("%08x", sum.Sum32())
}

// WriteTo writes the same bytes for the same content.
func (a *archive) WriteTo(w io.Writer) (int64, error) {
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

func openArchive[H any](file []byte, kind string, header *H) (*archive, error) {
	if !bytes.HasPrefix(file[min(8, len(file)):], []byte(`{"`)) {
		return nil, fmt.Errorf("this is not a tagloom %s, or %w", kind, errDamaged)
	}
	_, metadata, err := safetensors.ReadMetadata(file)
	if err != nil {
		return nil, fmt.Errorf("%w or cut short", errDamaged)
	}
	about := metadata.Metadata()
	if about["tagloom"] != kind {
		return nil, fmt.Errorf("this is not a tagloom %s, or %w", kind, errDamaged)
	}
	version, _ := strconv.Atoi(about["version"])
	if version > formatVersion {
		return nil, fmt.Errorf("the format is version %d, and this tagloom reads up to %d; use a newer tagloom", version, formatVersion)
	}
	content, err := safetensors.Deserialize(file)
	if err != nil || version < 1 {
		return nil, errDamaged
	}
	a := &archive{kind: kind, header: []byte(about["header"]), tensors: map[string]safetensors.TensorView{}}
	for _, t := range content.Tensors() {
		a.tensors[t.Name] = t.TensorView
	}
	if a.checksum() != about["crc32"] || json.Unmarshal(a.header, header) != nil {
		return nil, fmt.Errorf("%w: its checksum is wrong", errDamaged)
	}
	return a, nil
}
