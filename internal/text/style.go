package text

import (
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
)

// A Style is what it takes to write a file's text back in the same bytes. The zero Style is plain UTF-8.
type Style struct {
	encoding encoding.Encoding // or nil
	mark     string            // the byte order mark, if the file has one
}

// Mark returns the byte order mark, if the file has one.
func (s Style) Mark() string { return s.mark }

// Narrow reports whether the encoding lacks some of Unicode's characters.
func (s Style) Narrow() bool {
	if s.encoding == nil {
		return false
	}
	_, err := s.encoding.NewEncoder().String("\ufffd")
	return err != nil
}

// Encode returns a writer of text in this style, and writes the byte order mark. Closing it leaves out open.
func (s Style) Encode(out io.Writer) (io.WriteCloser, error) {
	var encoder transform.Transformer = transform.Nop
	if s.encoding != nil {
		encoder = encoding.ReplaceUnsupported(s.encoding.NewEncoder())
	}
	w := transform.NewWriter(out, encoder)
	_, err := io.WriteString(w, s.mark)
	return w, err
}
