// Package vectors reads pretrained word vectors. [Convert] parses a GloVe,
// word2vec or fastText file once, into an indexed file that [Open] maps into
// memory in constant time, and that any number of processes can share.
package vectors

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"unsafe"

	"github.com/edsrzf/mmap-go"
)

// An indexed file of N words in D dimensions is a header, and then, in little-endian order:
//
//	float32 [N][D]  the vectors
//	uint32  [N+1]   where each word starts in the text, and where the last ends
//	uint32  [2N+1]  a hash table with linear probing: a word's number plus one, or 0
//	bytes           the text: every word, with nothing between
type header struct {
	Magic                      [8]byte
	Version, Dim, Words, Bytes uint32            // Bytes is the length of the text
	Hash                       [sha256.Size]byte // of all that follows the header
	_                          [8]byte           // so that the vectors start on a cache line
}

const (
	magic         = "\x89TLVEC\r\n"
	formatVersion = 1
	headerSize    = 64
)

// firstSlot is where the search for a word starts. Its hash, FNV-1a, is part of the format.
func firstSlot(word string, slots int) int {
	hash := uint64(14695981039346656037)
	for i := range len(word) {
		hash = (hash ^ uint64(word[i])) * 1099511628211
	}
	return int(hash % uint64(slots))
}

// A Table gives words their vectors. It is safe for concurrent use until it is closed.
type Table struct {
	// These describe the table, and must not be changed.
	Words, Dim int
	// Hash is the SHA-256 of the content, in hexadecimal. The same words and numbers in the same order
	// have one hash, whatever format they came in.
	Hash string

	header  header
	name    string // for messages
	file    []byte
	mapping mmap.MMap // nil unless Open mapped file

	vectors       []float32
	starts, slots []uint32
	text          []byte
}

// Open maps a file that [Convert] wrote. It checks the header and the length;
// [Table.Verify] checks the rest. The file must not be rewritten in place while it is open.
func Open(path string) (*Table, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if stat, err := f.Stat(); err == nil && (stat.IsDir() || stat.Size() == 0) {
		return nil, fmt.Errorf("%s: %w", path, errNotIndexed)
	}
	mapping, err := mmap.Map(f, mmap.RDONLY, 0)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	t, err := newTable(path, mapping)
	if err != nil {
		return nil, errors.Join(err, mapping.Unmap())
	}
	t.mapping = mapping
	return t, nil
}

// FromBytes is [Open] for a file that is already in memory, and must not change there.
func FromBytes(file []byte) (*Table, error) {
	if uintptr(unsafe.Pointer(unsafe.SliceData(file)))%4 != 0 {
		file = bytes.Clone(file) // numbers are read in place, so they must be aligned
	}
	return newTable("word vectors", file)
}

var errNotIndexed = errors.New("not a file of word vectors that tagloom has indexed")

func newTable(name string, file []byte) (*Table, error) {
	t := &Table{name: name, file: file}
	if !bytes.HasPrefix(file, []byte(magic)) {
		return nil, fmt.Errorf("%s: %w", name, errNotIndexed)
	}
	h := &t.header
	if _, err := binary.Decode(file, binary.LittleEndian, h); err != nil {
		return nil, t.damaged("it ends inside its header")
	}
	switch {
	case h.Version > formatVersion:
		return nil, fmt.Errorf("%s: the format is version %d, and this tagloom reads up to %d; use a newer tagloom",
			name, h.Version, formatVersion)
	case h.Version == 0 || h.Dim == 0 || h.Dim > maxDim || h.Words == 0 || h.Words > maxWords:
		return nil, t.damaged("its header makes no sense")
	case binary.NativeEndian.Uint16([]byte{1, 0}) != 1:
		return nil, errors.New("word vectors need a little-endian processor")
	}
	n, d := int64(h.Words), int64(h.Dim)
	if want := headerSize + 4*(n*d+n+1+2*n+1) + int64(h.Bytes); int64(len(file)) != want {
		return nil, t.damaged(fmt.Sprintf("it has %d bytes, and should have %d", len(file), want))
	}
	t.Words, t.Dim, t.Hash = int(n), int(d), hex.EncodeToString(h.Hash[:])
	t.text = file[headerSize:]
	t.vectors = take[float32](&t.text, n*d)
	t.starts = take[uint32](&t.text, n+1)
	t.slots = take[uint32](&t.text, 2*n+1)
	return t, nil
}

// take removes n numbers from the front of rest, without copying them.
func take[T float32 | uint32](rest *[]byte, n int64) []T {
	numbers := unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(*rest))), n)
	*rest = (*rest)[4*n:]
	return numbers
}

func (t *Table) damaged(why string) error {
	return fmt.Errorf("%s: the file is damaged (%s); make it again from the original vectors", t.name, why)
}

// Lookup returns the vector of exactly this word, or nil. The result is the
// table's own memory: do not change it, or use it after Close.
func (t *Table) Lookup(word string) []float32 {
	if len(t.slots) == 0 {
		return nil
	}
	// Open has not read the index, so nothing in it is taken on trust.
	slot, dim := firstSlot(word, len(t.slots)), int(t.header.Dim)
	for range t.slots {
		number := t.slots[slot]
		if number == 0 || number > t.header.Words {
			break
		}
		if from, to := t.starts[number-1], t.starts[number]; from <= to && to <= t.header.Bytes && string(t.text[from:to]) == word {
			end := int(number) * dim
			return t.vectors[end-dim : end : end]
		}
		slot = (slot + 1) % len(t.slots)
	}
	return nil
}

// Verify reads the whole table, and checks it against its hash.
func (t *Table) Verify() error {
	if t.file == nil {
		return os.ErrClosed
	}
	if sha256.Sum256(t.file[headerSize:]) != t.header.Hash {
		return t.damaged("its content does not match its checksum")
	}
	return nil
}

// WriteTo writes the table as [Open] and [FromBytes] read it.
func (t *Table) WriteTo(w io.Writer) (int64, error) {
	if t.file == nil {
		return 0, os.ErrClosed
	}
	return bytes.NewReader(t.file).WriteTo(w)
}

// Close releases the table's memory. A closed table holds no words.
func (t *Table) Close() error {
	mapping := t.mapping
	t.file, t.mapping, t.vectors, t.starts, t.slots, t.text = nil, nil, nil, nil, nil, nil
	if mapping == nil {
		return nil
	}
	return mapping.Unmap()
}
