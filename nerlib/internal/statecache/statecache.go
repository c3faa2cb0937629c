// Package statecache keeps an encoder's states on disk, under keys made from their content.
//
// A record is a row of float16 values, and the package knows nothing of what they
// mean. Records are read straight from the files, so a cache costs its process
// only an index, of about 150 bytes a record.
//
// A cache is a folder of segments. Each is written by one handle and never
// rewritten, so processes share the folder without locks. A handle sees what was
// there when it was opened, and what it has put. Every read is checked: what a
// kill or a bad disk has damaged is a miss, and can be put again.
package statecache

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
)

// memoryBound is the most bytes of values that a private cache keeps in memory.
const memoryBound = 32 << 20

// A Key is a hash of all that a record's values depend on.
type Key = [32]byte

// A Cache is a handle on a folder of records. It is safe for concurrent use.
//
// What it has put or found stays readable until it is closed, even past the limit,
// or after another process has evicted or cleared it.
type Cache struct {
	dir   string
	limit int64

	mutex    sync.RWMutex
	records  map[Key]*record  // nil once closed
	held     []*segment       // those with an open file, in the order of first use
	memory   map[Key][]uint16 // a private cache's first records
	inMemory int              // bytes

	writing sync.Mutex // taken before mutex
	writer  *writer
}

// Open opens the cache in a folder, which is made when the first record is put.
// Past limit bytes, the segments that were used longest ago are deleted.
//
// If dir is empty, the cache is private to the handle, has no limit, and leaves
// nothing behind: it is in memory, and then in unlinked temporary files.
func Open(dir string, limit int64) (*Cache, error) {
	if limit < 0 {
		return nil, fmt.Errorf("the cache of states cannot have a limit of %d bytes", limit)
	}
	files, err := segmentFiles(dir)
	if err != nil {
		return nil, err
	}
	c := &Cache{dir: dir, limit: limit, records: map[Key]*record{}, memory: map[Key][]uint16{}}
	table := make([]byte, tableBytes)
	for _, file := range files {
		for key, r := range readTable(file, table) {
			c.index(key, r)
		}
	}
	return c, nil
}

// Has reports whether the key has an intact record, which it reads to be sure.
func (c *Cache) Has(key Key) bool {
	if _, ok := c.fromMemory(key); ok {
		return true
	}
	for r := c.find(key); r != nil; r = r.older {
		if r.intact.Load() || c.check(key, r) {
			return true
		}
	}
	return false
}

// Get fills into with the key's values, and reports whether it has an intact record
// of exactly that length. If not, into is zeroed.
func (c *Cache) Get(key Key, into []uint16) bool {
	if values, ok := c.fromMemory(key); ok && len(values) == len(into) {
		copy(into, values)
		return true
	}
	for r := c.find(key); r != nil; r = r.older {
		if int(r.count) == len(into) && c.hold(r.segment) && r.read(key, into) {
			return true
		}
	}
	clear(into)
	return false
}

// Put stores values under a key, unless it has an intact record already. After an
// error, such as a full disk, the cache holds what it did before.
func (c *Cache) Put(key Key, values []uint16) error {
	if len(values) > maxValues {
		return fmt.Errorf("the cache of states takes at most %d values in a record, not %d", maxValues, len(values))
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	if c.records == nil {
		return fmt.Errorf("the cache of states: %w", fs.ErrClosed)
	}
	if c.Has(key) || c.keepInMemory(key, values) {
		return nil
	}
	r, err := c.write(key, values)
	if err != nil {
		return fmt.Errorf("cannot write to the cache of states: %w; make room on that disk, or keep the cache on another", err)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.index(key, r)
	return nil
}

// Close releases the files, and deletes what is past the limit.
func (c *Cache) Close() error {
	c.writing.Lock()
	defer c.writing.Unlock()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.records == nil {
		return nil
	}
	var errs []error
	for _, s := range c.held {
		errs = append(errs, s.close(c.dir == ""))
	}
	c.records, c.memory, c.held, c.writer = nil, nil, nil, nil
	return errors.Join(append(errs, evict(c.dir, c.limit, nil))...)
}

// index adds a record. One that the key had stays behind it, in case this one is damaged.
func (c *Cache) index(key Key, r *record) {
	r.older = c.records[key]
	c.records[key] = r
}

func (c *Cache) find(key Key) *record {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	return c.records[key]
}

var buffers = sync.Pool{New: func() any { return new([]uint16) }}

func (c *Cache) check(key Key, r *record) bool {
	buffer := buffers.Get().(*[]uint16)
	defer buffers.Put(buffer)
	*buffer = slices.Grow((*buffer)[:0], int(r.count))[:r.count]
	return c.hold(r.segment) && r.read(key, *buffer)
}

// hold opens a segment for as long as the cache is open, and reports whether it was still there.
func (c *Cache) hold(s *segment) bool {
	if s.file.Load() != nil {
		return true
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if s.file.Load() == nil && c.records != nil && s.open() == nil {
		c.held = append(c.held, s)
	}
	return s.file.Load() != nil
}

func (c *Cache) fromMemory(key Key) ([]uint16, bool) {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	values, ok := c.memory[key]
	return values, ok
}

// keepInMemory keeps values in memory, if the cache is private and has room there.
func (c *Cache) keepInMemory(key Key, values []uint16) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.dir != "" || c.inMemory+2*len(values) > memoryBound {
		return false
	}
	c.memory[key] = slices.Clone(values)
	c.inMemory += 2 * len(values)
	return true
}

// write appends a record to this handle's segment, or to a new one if that is full.
func (c *Cache) write(key Key, values []uint16) (*record, error) {
	room := int64(segmentBytes)
	if c.dir != "" {
		room = min(room, max(c.limit/8, 4*tableBytes)) // so that evicting one segment takes a small share of a small cache
	}
	if c.writer == nil || !c.writer.fits(values, room) {
		c.mutex.RLock()
		held := slices.Clone(c.held)
		c.mutex.RUnlock()
		_ = evict(c.dir, c.limit, held) // Close tries again
		w, err := newWriter(c.dir)
		if err != nil {
			return nil, err
		}
		c.mutex.Lock()
		c.writer, c.held = w, append(c.held, w.segment)
		c.mutex.Unlock()
	}
	return c.writer.append(key, values)
}
