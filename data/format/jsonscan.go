package format

import (
	"bytes"
	"errors"
	"io"
)

// eachRecord calls do with every record of a JSON file: the values on its
// lines, or the elements of its array. It finds where each ends, within the
// limits, and leaves the parsing to do. in.line is where the record starts.
func (in *input) eachRecord(do func(record []byte) error, endArray func() error) error {
	var record []byte
	depth, line := 0, 1
	inArray, inString, escaped := false, false, false
	for {
		c, err := in.Text.ReadByte()
		switch {
		case errors.Is(err, io.EOF) && (depth > 0 || inArray):
			return in.errorf("the JSON is cut off, or a bracket is not closed")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case c == '\n' && inString:
			return in.ErrorAt(line, "the JSON is broken: a string is not closed on its line")
		case c == '\n':
			line++
		}
		if depth == 0 {
			switch c {
			case ' ', '\t', '\r', '\n', ',':
				continue
			case '{', '[':
				in.line, record = line, record[:0]
			default:
				if c != ']' || !inArray {
					rest, _ := in.Text.Peek(min(in.Text.Buffered(), 40))
					rest, _, _ = bytes.Cut(rest, []byte("\n"))
					return in.ErrorAt(line, "a JSON record should start here, not %s", quote(string(append([]byte{c}, rest...))))
				}
				if err := endArray(); err != nil {
					return err
				}
				inArray = false
				continue
			}
		}
		if len(record) == 1 && record[0] == '[' && c <= ' ' {
			in.line = line
			continue
		}
		record = append(record, c)
		if len(record) > mostLineBytes {
			return in.errorf("the JSON record is longer than the limit of %d MiB", mostLineBytes>>20)
		}
		switch {
		case inString:
			inString, escaped = escaped || c != '"', !escaped && c == '\\'
		case c == '"':
			inString = true
		case c == '{' || c == '[' || c == '}' || c == ']':
			// An array that starts with a string is a record: spaCy's ["text", {...}].
			if !inArray && len(record) == 2 && record[0] == '[' {
				inArray, depth = true, 0
				_ = in.Text.UnreadByte() // it was just read
				continue
			}
			if c == '{' || c == '[' {
				depth++
			} else {
				depth--
			}
			if depth > mostDepth {
				return in.tooDeep()
			} else if depth > 0 {
				continue
			}
			if err := do(record); err != nil {
				return err
			}
		}
	}
}
