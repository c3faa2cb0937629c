package statecache

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"io"
	"iter"
	"os"
	"sync/atomic"
	"time"
	"unsafe"
)

// A segment's file is a table of slots, and then the values of each record in turn.
// A slot is filled after its values are written. It holds
//
//	key [32]byte, offset uint32, count uint32, CRC-32C of key and values, CRC-32C of the slot so far
//
// Opening a cache reads only the tables, and a damaged slot costs only its record.
// Numbers are in the machine's byte order; in the other, no checksum holds.
const (
	slotBytes    = 48
	slots        = 2048
	tableBytes   = slots * slotBytes
	segmentBytes = 64 << 20 // unless its one record is larger
	maxValues    = 1 << 29  // in a record
)

var (
	order      = binary.NativeEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

type segment struct {
	path string                  // empty once a temporary file has been unlinked
	file atomic.Pointer[os.File] // nil until one of its records is asked for
}

func (s *segment) open() error {
	file, err := os.Open(s.path)
	if err != nil {
		return err
	}
	s.file.Store(file)
	s.touch()
	return nil
}

// touch marks the segment as used now.
func (s *segment) touch() {
	_ = os.Chtimes(s.path, time.Time{}, time.Now()) // it may have been evicted, or be read-only
}

func (s *segment) close(temporary bool) error {
	err := s.file.Load().Close()
	switch {
	case !temporary:
		s.touch()
	case s.path != "":
		return cmp.Or(err, os.Remove(s.path))
	}
	return err
}

// A record says where a key's values are.
type record struct {
	segment       *segment
	older         *record // of the same key
	offset, count uint32
	checksum      uint32
	intact        atomic.Bool // when it was last written or read
}

// read fills into, and reports whether it then holds what was written. The segment is open.
func (r *record) read(key Key, into []uint16) bool {
	_, err := r.segment.file.Load().ReadAt(asBytes(into), int64(r.offset))
	intact := err == nil && checksum(key, into) == r.checksum
	r.intact.Store(intact)
	return intact
}

func checksum(key Key, values []uint16) uint32 {
	return crc32.Update(crc32.Checksum(key[:], castagnoli), castagnoli, asBytes(values))
}

func asBytes(values []uint16) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 2*len(values))
}

// readTable yields the records of a segment whose slots are intact, with table for a buffer.
func readTable(f segmentFile, table []byte) iter.Seq2[Key, *record] {
	return func(yield func(Key, *record) bool) {
		file, err := os.Open(f.path)
		if err != nil {
			return // it has just been evicted
		}
		defer file.Close()
		n, _ := io.ReadFull(file, table)
		s := &segment{path: f.path}
		for rest := table[:n]; len(rest) >= slotBytes; rest = rest[slotBytes:] {
			offset, count := order.Uint32(rest[32:]), order.Uint32(rest[36:])
			if offset < tableBytes || count > maxValues || count > 0 && int64(offset)+2*int64(count) > f.size ||
				crc32.Checksum(rest[:44], castagnoli) != order.Uint32(rest[44:]) {
				continue
			}
			if !yield(Key(rest), &record{segment: s, offset: offset, count: count, checksum: order.Uint32(rest[40:])}) {
				return
			}
		}
	}
}

// A writer fills a segment.
type writer struct {
	segment *segment
	filled  int64 // slots
	end     int64 // of the last record
}

// newWriter starts a segment in a folder, or a temporary one if dir is empty.
func newWriter(dir string) (*writer, error) {
	if dir != "" {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
	}
	// The name is never used again, since another handle may yet open it by a table that it read long ago.
	file, err := os.CreateTemp(dir, time.Now().UTC().Format("20060102T150405")+"-*"+extension)
	if err != nil {
		return nil, err
	}
	s := &segment{path: file.Name()}
	s.file.Store(file)
	if dir == "" && os.Remove(s.path) == nil { // Windows deletes no open file
		s.path = ""
	}
	return &writer{segment: s, end: tableBytes}, nil
}

func (w *writer) fits(values []uint16, room int64) bool {
	return w.filled == 0 || w.filled < slots && w.end+2*int64(len(values)) <= room
}

// append does not wait for the disk, since whatever is read is checked.
func (w *writer) append(key Key, values []uint16) (*record, error) {
	r := &record{segment: w.segment, offset: uint32(w.end), count: uint32(len(values)), checksum: checksum(key, values)}
	slot := order.AppendUint32(order.AppendUint32(order.AppendUint32(key[:], r.offset), r.count), r.checksum)
	slot = order.AppendUint32(slot, crc32.Checksum(slot, castagnoli))

	file := w.segment.file.Load()
	_, err := file.WriteAt(asBytes(values), w.end)
	if err == nil {
		_, err = file.WriteAt(slot, w.filled*slotBytes)
	}
	if err != nil {
		_ = file.Truncate(w.end) // gives back what little room there was
		return nil, err
	}
	w.filled++
	w.end += 2 * int64(len(values))
	r.intact.Store(true)
	return r, nil
}
