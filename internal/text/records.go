package text

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/tagloom/tagloom/internal/message"
)

// The limits on one record. docs/formats.md states them.
const (
	MostRecordBytes = 64 << 20 // of a line, a row or a JSON record
	MostDepth       = 100      // of JSON values, XML elements and nested entities
)

// TooDeep is the error of a record that passes MostDepth.
func (f *File) TooDeep() *message.Error {
	return f.Errorf("the nesting is deeper than the limit of %d levels", MostDepth)
}

// EachLine calls do with every line, without its LF, CRLF or CR.
func (f *File) EachLine(do func(line string) error) error {
	var long []byte // the start of a line that the buffer does not hold whole
	afterCR := false
	for f.Line = 1; ; {
		chunk, err := f.Text.Peek(max(1, f.Text.Buffered()))
		if errors.Is(err, io.EOF) && len(long) > 0 {
			return do(string(long))
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		end := 0
		for end < len(chunk) && chunk[end] != '\n' && chunk[end] != '\r' {
			end++
		}
		long = append(long, chunk[:end]...)
		if len(long) > MostRecordBytes {
			return f.Errorf("the line is longer than the limit of %d MiB", MostRecordBytes>>20)
		}
		if end < len(chunk) {
			// CRs in a row and one LF after them are one line end, if the file has LFs:
			// Python's csv module writes CR CR LF on Windows.
			same := afterCR && len(long) == 0 && (chunk[end] == '\n' || f.HasLF)
			afterCR = chunk[end] == '\r'
			if !same {
				if err := do(string(long)); err != nil {
					return err
				}
				f.Line++
			}
			long = long[:0]
			end++
		}
		_, _ = f.Text.Discard(end) // it is in the buffer
	}
}

// EachRecord calls do with every record that split finds. The bytes are valid only during the call.
// split must return all the bytes that it consumes, so that the lines can be counted.
func (f *File) EachRecord(split bufio.SplitFunc, do func(record []byte) error) error {
	scanner := bufio.NewScanner(fullReader{f})
	scanner.Buffer(make([]byte, 0, min(len(f.Head)+1, headBytes)), MostRecordBytes)
	scanner.Split(split)
	ending := []byte("\r")
	if f.HasLF {
		ending = []byte("\n")
	}
	for f.Line = 1; scanner.Scan() && scanner.Err() == nil; { // a record that ends at bad input is only part of one
		next := f.Line + bytes.Count(scanner.Bytes(), ending)
		if err := do(scanner.Bytes()); err != nil {
			return err
		}
		f.Line = next
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return f.Errorf("the record is longer than the limit of %d MiB; a quote or a bracket may be left open", MostRecordBytes>>20)
	}
	return scanner.Err()
}

// A fullReader fills the buffer. Otherwise a Scanner would scan a long record again after every few kilobytes.
type fullReader struct{ *File }

func (f fullReader) Read(p []byte) (int, error) { return f.Fill(p) }

// SplitJSON is a [bufio.SplitFunc] for text that starts with a JSON object or array.
// It finds where the value ends, within the limits, and leaves the parsing to the caller.
func (f *File) SplitJSON(text []byte, atEOF bool) (length int, value []byte, err error) {
	depth, inString := 0, false
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			at++
		case inString && c == '\n':
			return 0, nil, f.ErrorAt(f.Line+bytes.Count(text[:at], []byte("\n")), "the JSON record is cut off: a string is not closed on its line")
		case inString:
		case c == '{' || c == '[':
			depth++
			if depth > MostDepth {
				return 0, nil, f.TooDeep()
			}
		case c == '}' || c == ']':
			depth--
			if depth == 0 {
				return at + 1, text[:at+1], nil
			}
		}
	}
	if atEOF {
		return 0, nil, f.Errorf("the JSON record is cut off, or a bracket is not closed")
	}
	return 0, nil, nil
}
