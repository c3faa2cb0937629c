package vectors

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"
)

// The limits on input. docs/vectors.md states them.
const (
	maxDim      = 16_384
	maxWords    = 20_000_000
	maxWord     = 4 << 10  // bytes in one word
	maxText     = 1 << 30  // bytes in all words
	maxLine     = 1 << 20  // bytes
	maxUnpacked = 32 << 30 // bytes
)

// Info describes the vectors that [Convert] read.
type Info struct {
	Format string `json:"format"` // "GloVe text", "word2vec text" (as a fastText .vec is), "word2vec binary" or "tagloom"
	Words  int    `json:"words"`
	Dim    int    `json:"dim"`
	Hash   string `json:"hash"` // the same as [Table.Hash]

	Duplicates int `json:"duplicates"` // rows left out because an earlier row has their word
	Unusable   int `json:"unusable"`   // rows left out because their word is blank or is not UTF-8
}

// Convert parses the vectors in the file src and writes them to dst, indexed.
//
// It tells GloVe text, word2vec text or binary and fastText .vec by their
// content, also inside gzip, bzip2 or zip. Where a zip holds several files,
// src picks one, as in "glove.6B.zip:glove.6B.100d.txt". A file that is already
// indexed is verified and copied.
//
// Nothing is written to dst until all of src has been read. Until then the
// numbers wait in a temporary file, so that only the words take memory.
func Convert(ctx context.Context, src string, dst io.Writer) (Info, error) {
	if indexed(src) {
		return copyIndexed(src, dst)
	}
	r, file, err := openSource(src)
	if err != nil {
		return Info{}, err
	}
	defer file.Close()
	spool, err := os.CreateTemp("", "tagloom-vectors-*")
	if err != nil {
		return Info{}, err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()

	hash := sha256.New()
	b := newBuilder(io.MultiWriter(spool, hash))
	if err := parse(ctx, src, r, b); err != nil {
		return Info{}, err
	}
	h, err := b.finish()
	if err != nil {
		return Info{}, err
	}
	h.Hash = [sha256.Size]byte(hash.Sum(nil))
	b.Hash = hex.EncodeToString(h.Hash[:])
	if _, err := spool.Seek(0, io.SeekStart); err != nil {
		return Info{}, err
	}
	if err := binary.Write(dst, binary.LittleEndian, h); err != nil {
		return Info{}, err
	}
	if _, err := io.Copy(dst, spool); err != nil {
		return Info{}, err
	}
	return b.Info, nil
}

func indexed(path string) bool {
	if stat, err := os.Stat(path); err != nil || !stat.Mode().IsRegular() {
		return false // a pipe must not lose its first bytes
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	return startsWith(bufio.NewReader(f), magic)
}

func copyIndexed(path string, dst io.Writer) (Info, error) {
	t, err := Open(path)
	if err != nil {
		return Info{}, err
	}
	defer t.Close()
	if err := t.Verify(); err != nil {
		return Info{}, err
	}
	if _, err := t.WriteTo(dst); err != nil {
		return Info{}, err
	}
	return Info{Format: "tagloom", Words: t.Words, Dim: t.Dim, Hash: t.Hash}, nil
}

// A builder writes all of an indexed file but its header.
type builder struct {
	Info
	out    *bufio.Writer
	seen   map[string]bool
	starts []uint32
	text   []byte
}

func newBuilder(out io.Writer) *builder {
	return &builder{out: bufio.NewWriterSize(out, 1<<16), seen: map[string]bool{}, starts: []uint32{0}}
}

// add adds a word with its vector of little-endian float32s.
func (b *builder) add(word, vector []byte) error {
	switch {
	case len(word) > maxWord:
		return fmt.Errorf("a word may have at most %d bytes", maxWord)
	case len(word) == 0 || !utf8.Valid(word):
		b.Unusable++
		return nil
	case b.seen[string(word)]:
		b.Duplicates++
		return nil
	case b.Words == maxWords || len(b.text)+len(word) > maxText:
		return errTooManyWords
	}
	b.Words++
	b.seen[string(word)] = true
	b.text = append(b.text, word...)
	b.starts = append(b.starts, uint32(len(b.text)))
	_, err := b.out.Write(vector)
	return err
}

var errTooManyWords = fmt.Errorf("a file may have at most %d words, of 1 GiB together", maxWords)

// finish writes the index, and returns the header without its hash.
func (b *builder) finish() (header, error) {
	slots := make([]uint32, 2*b.Words+1)
	for i := range b.Words {
		slot := firstSlot(string(b.text[b.starts[i]:b.starts[i+1]]), len(slots))
		for slots[slot] != 0 {
			slot = (slot + 1) % len(slots)
		}
		slots[slot] = uint32(i + 1)
	}
	h := header{Magic: [8]byte([]byte(magic)), Version: formatVersion, Dim: uint32(b.Dim), Words: uint32(b.Words), Bytes: uint32(len(b.text))}
	return h, errors.Join(
		binary.Write(b.out, binary.LittleEndian, b.starts),
		binary.Write(b.out, binary.LittleEndian, slots),
		binary.Write(b.out, binary.LittleEndian, b.text),
		b.out.Flush())
}
