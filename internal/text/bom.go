package text

import (
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const byteOrderMark = "\ufeff"

// TrimBOM returns UTF-8 text without a leading byte order mark.
func TrimBOM[T ~string | ~[]byte](text T) T {
	if len(text) >= len(byteOrderMark) && string(text[:len(byteOrderMark)]) == byteOrderMark {
		return text[len(byteOrderMark):]
	}
	return text
}

// NewReader decodes UTF-8, or UTF-16 that starts with a byte order mark, and drops the mark.
// Unlike [Decode] it does not read ahead, so it suits a pipe. Other bytes give [encoding.ErrInvalidUTF8].
func NewReader(r io.Reader) io.Reader { return newReader(r, encoding.UTF8Validator) }

func newReader(r io.Reader, unmarked transform.Transformer) io.Reader {
	// The second step checks what follows a UTF-8 byte order mark.
	return transform.NewReader(r, transform.Chain(unicode.BOMOverride(unmarked), encoding.UTF8Validator))
}

// NewUncheckedReader is [NewReader] for input that may be binary: without a byte order mark, the bytes pass unchanged.
func NewUncheckedReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
