package vectors

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/tagloom/tagloom/internal/text"
)

const fastTextMagic = "\xba\x16\x4f\x2f"

// A parser feeds a builder with the rows of one file.
type parser struct {
	*builder
	in       *bufio.Reader
	line     int // the last that was read; 0 where lines mean nothing
	rows     int
	promised int // rows, if the file has a header

	fields   [][]byte // of the current line
	indented bool     // whether that starts with white space
	vector   []byte   // of the current row, as little-endian float32s
}

// parse reads unpacked vectors into b. Its errors start with name, and the line if there is one.
func parse(ctx context.Context, name string, r io.Reader, b *builder) error {
	r = text.NewUncheckedReader(&checkedReader{ctx: ctx, r: r})
	p := parser{builder: b, in: bufio.NewReaderSize(r, maxLine)}
	err := p.file()
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the file is cut off")
	}
	switch {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case p.line > 0:
		return fmt.Errorf("%s:%d: %w", name, p.line, err)
	}
	return fmt.Errorf("%s: %w", name, err)
}

// A checkedReader stops a reader that is cancelled or runs past the limit.
type checkedReader struct {
	ctx  context.Context
	r    io.Reader
	read int64
}

func (c *checkedReader) Read(buf []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	if c.read > maxUnpacked {
		return 0, errTooLarge
	}
	n, err := c.r.Read(buf)
	c.read += int64(n)
	return n, err
}

func (p *parser) file() error {
	if startsWith(p.in, fastTextMagic) {
		return errors.New("this is a fastText model (.bin); use the .vec file that goes with it")
	}
	p.Format = "GloVe text"
	more, err := p.nextLine()
	if more && err == nil && p.isHeader() {
		p.Format = "word2vec text"
		if err := p.header(); err != nil {
			return err
		}
		if p.binaryFollows() {
			p.Format, p.line = "word2vec binary", 0
			more, err = false, p.binaryRows()
		} else {
			more, err = p.nextLine()
		}
	}
	for ; more && err == nil; more, err = p.nextLine() {
		if err := p.textRow(); err != nil {
			return err
		}
	}
	if err != nil {
		return err
	}
	p.line = 0
	switch {
	case p.promised > 0 && p.rows < p.promised:
		return fmt.Errorf("the file is cut off: its header promises %d words, and it has %d", p.promised, p.rows)
	case p.promised > 0 && p.rows > p.promised:
		return fmt.Errorf("its header promises %d words, but it has %d", p.promised, p.rows)
	case p.Words == 0:
		return errors.New("the file holds no word vectors")
	}
	return nil
}

// nextLine splits the next line that is not blank into p.fields, and reports whether there was one.
func (p *parser) nextLine() (bool, error) {
	for {
		p.line++
		line, err := p.in.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			return false, errors.New("a line may have at most 1 MiB")
		}
		last := errors.Is(err, io.EOF)
		if err != nil && !last {
			return false, err
		}
		p.indented = len(line) > 0 && separates(line[0])
		p.fields = split(p.fields[:0], line)
		if len(p.fields) > 0 || last {
			return len(p.fields) > 0, nil
		}
	}
}

// split appends the fields of a line. Only ASCII separates them: a no-break space is part of a word.
func split(fields [][]byte, line []byte) [][]byte {
	start := 0
	for i, c := range line {
		if c <= ' ' && separates(c) {
			if i > start {
				fields = append(fields, line[start:i])
			}
			start = i + 1
		}
	}
	if start < len(line) {
		fields = append(fields, line[start:])
	}
	return fields
}

func separates(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

var (
	digits = regexp.MustCompile(`^[0-9]+$`)
	// numeric matches what was meant as a number, even if it is a broken one.
	numeric = regexp.MustCompile(`^[-+]?(\.?[0-9]|(?i:nan|inf)$)`)
)

func (p *parser) isHeader() bool {
	return len(p.fields) == 2 && digits.Match(p.fields[0]) && digits.Match(p.fields[1])
}

func (p *parser) header() error {
	// Too many digits give the largest int, which the limits refuse.
	p.promised, _ = strconv.Atoi(string(p.fields[0]))
	p.Dim, _ = strconv.Atoi(string(p.fields[1]))
	switch {
	case p.promised == 0 || p.Dim == 0:
		return errors.New("the header promises no vectors")
	case p.promised > maxWords:
		return errTooManyWords
	case p.Dim > maxDim:
		return errTooWide
	}
	return nil
}

var errTooWide = fmt.Errorf("a vector may have at most %d dimensions", maxDim)

// binaryFollows reports whether what follows the header is no row of text, nor even a broken one.
func (p *parser) binaryFollows() bool {
	ahead, _ := p.in.Peek(maxLine)
	line, _, _ := bytes.Cut(bytes.TrimLeft(ahead, "\r\n"), []byte("\n"))
	if fields := split(nil, line); len(fields) > p.Dim && p.numbers(fields[len(fields)-p.Dim:]) == nil {
		return false
	}
	_, rest, _ := bytes.Cut(ahead, []byte(" "))
	rest = rest[:min(len(rest), max(4*p.Dim, 64))]
	control := slices.ContainsFunc(rest, func(c byte) bool { return c < ' ' && !separates(c) })
	return control || !utf8.Valid(rest[:min(len(rest), 4*p.Dim)])
}

// textRow adds the row in p.fields. Its word may have spaces in it, but not before a number.
func (p *parser) textRow() error {
	p.rows++
	if p.Dim == 0 {
		first := slices.IndexFunc(p.fields[1:], numeric.Match)
		if first < 0 {
			return errors.New("expected a word and its numbers, with spaces between; tagloom reads GloVe, word2vec and fastText .vec files")
		}
		p.Dim = len(p.fields) - 1 - first
		if p.Dim > maxDim {
			return errTooWide
		}
	}
	parts := len(p.fields) - p.Dim // of the word
	if parts < 1 || parts > 1 && numeric.Match(p.fields[parts-1]) {
		if parts == 0 && p.indented && p.numbers(p.fields) == nil {
			return p.add(nil, nil) // the word was itself white space
		}
		return fmt.Errorf("expected %d numbers after %.40q, and found %d", p.Dim, p.fields[0], len(p.fields)-1)
	}
	if err := p.numbers(p.fields[parts:]); err != nil {
		return fmt.Errorf("in the vector of %.40q, %w", p.fields[0], err)
	}
	return p.add(bytes.Join(p.fields[:parts], []byte(" ")), p.vector)
}

// numbers parses fields into p.vector.
func (p *parser) numbers(fields [][]byte) error {
	p.vector = p.vector[:0]
	for _, field := range fields {
		x, err := strconv.ParseFloat(string(field), 32)
		if errors.Is(err, strconv.ErrSyntax) {
			return fmt.Errorf("%.40q is not a number", field)
		}
		if !finite(x) {
			return fmt.Errorf("%.40q is not a finite 32-bit number", field)
		}
		p.vector = binary.LittleEndian.AppendUint32(p.vector, math.Float32bits(float32(x)))
	}
	return nil
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// binaryRows adds rows of a word, a space and its float32s, each with or without a newline after it.
func (p *parser) binaryRows() error {
	p.vector = make([]byte, 4*p.Dim)
	for {
		read, err := p.in.ReadSlice(' ')
		word := bytes.Clone(bytes.TrimLeft(bytes.TrimSuffix(read, []byte(" ")), "\r\n"))
		if errors.Is(err, io.EOF) && len(word) == 0 {
			return nil
		}
		p.rows++
		if err == nil {
			_, err = io.ReadFull(p.in, p.vector)
		}
		switch {
		case errors.Is(err, io.EOF):
			return io.ErrUnexpectedEOF
		case errors.Is(err, bufio.ErrBufferFull):
			return fmt.Errorf("word %d has no end", p.rows)
		case err != nil:
			return err
		}
		for number := range slices.Chunk(p.vector, 4) {
			if x := math.Float32frombits(binary.LittleEndian.Uint32(number)); !finite(float64(x)) {
				return fmt.Errorf("word %d: in the vector of %.40q, %v is not a finite number", p.rows, word, x)
			}
		}
		if err := p.add(word, p.vector); err != nil {
			return fmt.Errorf("word %d: %w", p.rows, err)
		}
	}
}
