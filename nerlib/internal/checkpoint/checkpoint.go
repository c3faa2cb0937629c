// Package checkpoint reads the tensors in a pretrained model's weight files: safetensors, and both formats of torch.save.
//
// [Read] finds where each tensor lies, and leaves its numbers in the file until [Tensor.Rows] is asked for them.
// A file from torch.save holds a pickle, which Python would run as a program. This reader knows only the few
// names that describe tensors, calls none of them, and refuses any other by name.
package checkpoint

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/nlpodyssey/safetensors"
)

// Tensors are those of a checkpoint, by name.
type Tensors map[string]Tensor

// Read lists the tensors of a file, whose content shows its format. The file must stay open while they are in use.
func Read(file *io.SectionReader) (Tensors, error) {
	const longestHeader = 16 << 20
	first := make([]byte, 9)
	if file.Size() < int64(len(first)) {
		return nil, cutShort(file)
	}
	if err := readAt(file, first, 0); err != nil {
		return nil, err
	}
	switch length := binary.LittleEndian.Uint64(first); {
	case first[8] == '{' && length <= longestHeader:
		return readSafetensors(file, int64(length))
	case bytes.HasPrefix(first, []byte("PK\x03\x04")):
		return readTorchZip(file)
	case first[0] == opProtocol || first[0] == opGlobal || first[0] == opMark:
		return readTorchStream(file)
	case bytes.HasPrefix(first, []byte("version h")):
		return nil, errors.New("the weights are only a Git LFS pointer: run git lfs pull in the model's folder")
	}
	return nil, errors.New("the weights are neither in the safetensors format nor in that of torch.save")
}

// readSafetensors replaces the safetensors library's reader, which needs the whole file in memory.
func readSafetensors(file *io.SectionReader, headerLength int64) (Tensors, error) {
	start := 8 + headerLength
	if start > file.Size() {
		return nil, cutShort(file)
	}
	header := make([]byte, headerLength)
	if err := readAt(file, header, 8); err != nil {
		return nil, err
	}
	var contents safetensors.Metadata
	if err := json.Unmarshal(header, &contents); err != nil {
		return nil, damaged("%w", err)
	}
	tensors := Tensors{}
	for name, info := range contents.Tensors() {
		from, to := info.DataOffsets[0], info.DataOffsets[1]
		if to > uint64(file.Size()-start) {
			return nil, cutShort(file)
		}
		from = min(from, to)
		t := Tensor{name: name, kind: info.DType, numbers: io.NewSectionReader(file, start+int64(from), int64(to-from))}
		for _, size := range info.Shape {
			t.Shape = append(t.Shape, int(min(size, math.MaxInt32)))
		}
		tensors[name] = t
	}
	return tensors, nil
}

func readAt(file io.ReaderAt, dst []byte, offset int64) error {
	n, err := file.ReadAt(dst, offset)
	if n == len(dst) {
		return nil
	}
	return readFailure(err)
}

func readFailure(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the weights are cut short")
	}
	return fmt.Errorf("reading the weights: %w", err)
}

func cutShort(file *io.SectionReader) error {
	return fmt.Errorf("the weights are cut short, at %d bytes", file.Size())
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("the weights are damaged: "+format, args...)
}
