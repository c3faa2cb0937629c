package text

import (
	"bufio"
	"bytes"
	"io"
	"time"
)

// How long a pipe must be silent to count as paused. A writer that is merely slow should not count,
// so the short wait is only for one that has paused before, and has since written a little that ends with a line.
const (
	briefSilence   = time.Millisecond
	usualSilence   = 100 * time.Millisecond
	midLineSilence = 500 * time.Millisecond
	blockBytes     = 4096 // a writer that gives so much at once is not waiting for answers
)

// A pipe is decoded text whose writer may pause, perhaps to wait for an answer to what it has written.
type pipe struct {
	from    io.Reader
	onPause func() // is called before Read waits for the end of a pause

	buffer  []byte
	unread  []byte
	err     error
	arrived chan error // not nil while a goroutine reads into the buffer
	count   int        // of the bytes that it has read

	hasWord, hasLine bool          // so far; a pause before the first line does not count, since the head would be empty
	midLine          bool          // the last byte was no line end
	bytes            int           // since the last pause
	silence          time.Duration // since then, added up, so that a steady trickle is answered too
	hasPaused        bool
	isPaused         bool
	filled           bool // Fill has returned because of this pause
}

func (p *pipe) Read(into []byte) (int, error) {
	if p.paused() {
		p.onPause()
	}
	if p.arrived != nil {
		p.receive(<-p.arrived)
	}
	if len(p.unread) == 0 {
		return 0, p.err
	}
	n := copy(into, p.unread)
	p.unread = p.unread[n:]
	return n, nil
}

// paused reports whether all that was written has been read, and no more comes for a while.
func (p *pipe) paused() bool {
	if len(p.unread) > 0 || p.err != nil || p.isPaused {
		return p.isPaused
	}
	if p.arrived == nil {
		p.arrived = make(chan error, 1)
		go func(arrived chan<- error) {
			var err error
			p.count, err = p.from.Read(p.buffer)
			arrived <- err
		}(p.arrived)
	}
	if !p.hasLine {
		return false
	}
	enough, start := usualSilence, time.Now()
	if p.midLine {
		enough = midLineSilence
	} else if p.hasPaused && p.bytes < blockBytes {
		enough = briefSilence
	}
	select {
	case err := <-p.arrived:
		p.silence += time.Since(start)
		p.receive(err)
	case <-time.After(enough - p.silence):
		p.hasPaused, p.isPaused, p.bytes, p.silence = true, true, 0, 0
	}
	return p.isPaused
}

func (p *pipe) receive(err error) {
	p.unread, p.err, p.arrived, p.isPaused, p.filled = p.buffer[:p.count], err, nil, false, false
	if p.count == 0 {
		return
	}
	p.bytes, p.midLine = p.bytes+p.count, p.unread[p.count-1] != '\n'
	if p.midLine || p.count >= blockBytes {
		p.silence = 0
	}
	for line := range bytes.Lines(p.unread) {
		if p.hasLine {
			break
		}
		p.hasWord = p.hasWord || len(bytes.TrimSpace(line)) > 0
		p.hasLine = p.hasWord && bytes.HasSuffix(line, []byte("\n"))
	}
}

// peek returns the first n bytes of the text, or as many as it has before a pause.
func (f *File) peek(n int) ([]byte, error) {
	for f.pipe != nil && f.Text.Buffered() < n {
		if f.pipe.paused() {
			return f.Text.Peek(f.Text.Buffered())
		}
		if head, err := f.Text.Peek(f.Text.Buffered() + 1); err != nil {
			return head, err
		}
	}
	return f.Text.Peek(n)
}

// Fill reads text until the buffer is full, the text ends with [io.EOF], or the writer of a pipe pauses.
// It returns once for each pause, even with no bytes.
func (f *File) Fill(buffer []byte) (filled int, err error) {
	for filled < len(buffer) && err == nil {
		if p := f.pipe; p != nil && !p.filled && f.Text.Buffered() == 0 && p.paused() {
			p.filled = true
			break
		}
		var n int
		n, err = f.Text.Read(buffer[filled:])
		filled += n
	}
	return filled, err
}

// Magic returns up to n of a file's first bytes, to tell its kind by. It does not wait for more than a line of a pipe.
// An error comes back with the next read.
func Magic(r *bufio.Reader, n int) []byte {
	for {
		magic, _ := r.Peek(min(n, r.Buffered()))
		if len(magic) == n || bytes.IndexByte(magic, '\n') >= 0 {
			return magic
		}
		if magic, err := r.Peek(len(magic) + 1); err != nil {
			return magic
		}
	}
}
