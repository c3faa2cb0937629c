package batch

import (
	"bufio"
	"encoding/gob"
	"fmt"
	"io"
	"os"

	"github.com/tagloom/tagloom/nerlib/internal/redact"
)

// inMemory is how many bytes of a document a queue keeps in memory.
const inMemory = 1 << 20

// A queue holds the pieces of a document until its end. Those of a long one wait
// in a temporary file, which has no name on systems that allow that. The zero queue is empty.
type queue struct {
	fields []redact.Field
	size   int
	stored int // so many more are in the file

	file    *os.File
	buffer  *bufio.Writer
	encoder *gob.Encoder
}

func (q *queue) add(f redact.Field) (err error) {
	q.size += len(f.Text)
	if q.size <= inMemory || len(q.fields) == 0 {
		q.fields = append(q.fields, f)
		return nil
	}
	if err := q.store(&f); err != nil {
		return fmt.Errorf("a long document must wait in a temporary file: %w", err)
	}
	return nil
}

func (q *queue) store(f *redact.Field) (err error) {
	if q.file == nil {
		if q.file, err = os.CreateTemp("", "tagloom-"); err != nil {
			return err
		}
		_ = os.Remove(q.file.Name()) // or clear does
		q.buffer = bufio.NewWriter(q.file)
		q.encoder = gob.NewEncoder(q.buffer)
	}
	q.stored++
	return q.encoder.Encode(f)
}

// drain gives each piece to do, in order, and empties the queue.
func (q *queue) drain(do func(*redact.Field) error) (err error) {
	defer q.clear()
	for i := 0; i < len(q.fields) && err == nil; i++ {
		err = do(&q.fields[i])
	}
	if q.file == nil || err != nil {
		return err
	}
	for f, err := range prefetch(q.load) {
		if err == nil {
			err = do(f)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// load yields the pieces that are in the file.
func (q *queue) load(yield func(*redact.Field, error) bool) {
	err := q.buffer.Flush()
	if err == nil {
		_, err = q.file.Seek(0, io.SeekStart)
	}
	decoder := gob.NewDecoder(q.file)
	for range q.stored {
		var f redact.Field
		if err == nil {
			err = decoder.Decode(&f)
		}
		if !yield(&f, err) {
			return
		}
	}
}

func (q *queue) clear() {
	if q.file != nil {
		_, _ = q.file.Close(), os.Remove(q.file.Name()) // it is not needed again
	}
	*q = queue{}
}
