package text

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tagloom/tagloom/internal/message"
)

// headBytes is how much of a file decides its format and layout, and
// longHeadBytes how much if that is not even a line.
const headBytes, longHeadBytes = 64 << 10, 1 << 20

// ErrBinary means that a file holds no text.
var ErrBinary = errors.New("this is not a text file")

// A File is an open file, unpacked and decoded.
type File struct {
	Name  string
	Text  *bufio.Reader
	Head  string // the start of the text, up to the end of a line if it has one
	Whole bool   // the head is all of the text
	HasLF bool   // lines do not end in a bare CR
	Style Style
	Line  int // of the line or record that is being read, from 1; 0 outside any

	// Deflated takes the place of the text if the file is a zlib stream.
	Deflated io.Reader

	pipe *pipe // nil unless its pauses matter
}

// Options say how to decode a file.
type Options struct {
	// Encoding names the character set. The default is UTF-8, or UTF-16 where a byte order mark says so.
	Encoding string
	// Reversible refuses a byte that has no meaning in the encoding, since it could not be written back.
	Reversible bool
	// Check is told the size of each block of text that is read. Its error ends the reading.
	Check func(bytes int) error
	// Paused, if set, is called from within a read that is about to wait for the writer of a pipe. The head then ends at the first pause.
	Paused func()
}

// markedEncodings are those that a byte order mark names. UTF-8 needs none.
var markedEncodings = map[string]encoding.Encoding{
	byteOrderMark: nil,
	"\xff\xfe":    unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"\xfe\xff":    unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
}

// Encoding returns the encoding of a name that browsers know, or nil for UTF-8. It also takes latin-1, utf_16 and the like.
func Encoding(name string) (e encoding.Encoding, err error) {
	if name == "" {
		return e, nil
	}
	dashed := strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(name), "_", "-"), "-sig")
	e, err = htmlindex.Get(strings.NewReplacer("latin-", "latin", "utf16", "utf-16").Replace(dashed))
	if err != nil {
		return nil, message.Errorf("%s cannot be %q", message.Encoding, name).
			Advise("try utf-8, utf-16le, latin1, windows-1252 or another name that browsers know")
	}
	if e == unicode.UTF8 {
		e = nil
	}
	return e, nil
}

// Unpack returns the content of a file that may be compressed with gzip or bzip2.
func Unpack(stored io.Reader) (*bufio.Reader, error) {
	raw := bufio.NewReader(stored)
	magic := Magic(raw, 10)
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		unpacked, err := gzip.NewReader(raw)
		if err != nil {
			return nil, fmt.Errorf("the gzip file is damaged: %w", err)
		}
		return bufio.NewReader(unpacked), nil
	case bytes.HasPrefix(magic, []byte("BZh")) && bytes.HasSuffix(magic, []byte("1AY&SY")):
		return bufio.NewReader(bzip2.NewReader(raw)), nil
	}
	return raw, nil
}

// parquetToJSON is Python that converts a file of Hugging Face, and names its tags.
const parquetToJSON = `import datasets; d = datasets.Dataset.from_parquet(%q); names = d.features["ner_tags"].feature.names; ` +
	`d.map(lambda r: {"ner": [names[i] for i in r["ner_tags"]]}, remove_columns="ner_tags").to_json("out.jsonl")`

// Decode starts to read a file's unpacked bytes as text. Errors start with the file's name.
func Decode(name string, raw *bufio.Reader, opts Options) (*File, error) {
	f := &File{Name: name}
	magic := Magic(raw, 4)
	starts := func(with string) bool { return bytes.HasPrefix(magic, []byte(with)) }
	switch {
	case starts("\x78\x9c") && opts.Encoding == "":
		f.Deflated = raw
		return f, nil
	case starts("PK\x03\x04") || starts("\xd0\xcf\x11\xe0"):
		return nil, f.ErrorAt(0, "%v", ErrBinary).Advise("save a spreadsheet as CSV, and give an archive the extension .zip")
	case starts("PAR1"):
		return nil, f.ErrorAt(0, "%v but Parquet", ErrBinary).Advise("this line of Python converts it: "+parquetToJSON, name)
	case starts("%PDF") || starts("\x89PNG") || starts("\x1f\x8b"):
		return nil, f.ErrorAt(0, "%v", ErrBinary)
	}
	named, err := Encoding(opts.Encoding)
	if err != nil {
		return nil, err
	}
	decoder := encoding.UTF8Validator
	if named != nil {
		f.Style.encoding, decoder = named, named.NewDecoder()
	}
	for mark, marked := range markedEncodings {
		if starts(mark) {
			f.Style = Style{marked, byteOrderMark}
		}
	}
	opts.Reversible = opts.Reversible && f.Style.Narrow()
	decoded := newReader(raw, decoder)
	if bytes.HasSuffix(magic, []byte("\n")) && len(magic) < len(byteOrderMark) { // it would wait for more, to rule out a byte order mark
		decoded = transform.NewReader(raw, transform.Chain(decoder, encoding.UTF8Validator))
	}
	decoded = &checkedReader{file: f, opts: opts, from: decoded}
	if opts.Paused != nil {
		f.pipe = &pipe{from: decoded, onPause: opts.Paused, buffer: make([]byte, headBytes)}
		decoded = f.pipe
	}
	f.Text = bufio.NewReaderSize(decoded, headBytes)
	return f, f.readHead()
}

func (f *File) readHead() error {
	head, err := f.peek(headBytes)
	if err == nil && !bytes.ContainsAny(head, "\r\n") {
		f.Text = bufio.NewReaderSize(f.Text, longHeadBytes)
		head, err = f.peek(longHeadBytes)
	}
	f.Whole = errors.Is(err, io.EOF)
	if err != nil && !f.Whole {
		return err
	}
	f.HasLF = bytes.Contains(head, []byte("\n"))
	if end := bytes.LastIndexAny(head, "\r\n"); end > 0 && !f.Whole {
		head = head[:end]
	}
	f.Head = string(head)
	return nil
}

// Blank reports whether the file has nothing but white space.
func (f *File) Blank() bool { return f.Whole && strings.TrimSpace(f.Head) == "" }

// Where names the file and a line, or the file alone for line 0.
func (f *File) Where(line int) string {
	if line == 0 {
		return f.Name
	}
	return fmt.Sprintf("%s:%d", f.Name, line)
}

// ErrorAt makes an error that starts with [File.Where].
func (f *File) ErrorAt(line int, format string, args ...any) *message.Error {
	return message.Errorf("%s: "+format, append([]any{f.Where(line)}, args...)...)
}

// Errorf makes an error about the line that is being read.
func (f *File) Errorf(format string, args ...any) *message.Error {
	return f.ErrorAt(f.Line, format, args...)
}

// A checkedReader passes on decoded text, and gives errors their file and line.
type checkedReader struct {
	file     *File
	opts     Options
	from     io.Reader
	newlines int
	err      error
}

func (c *checkedReader) Read(p []byte) (int, error) {
	if c.err != nil {
		return 0, c.err
	}
	n, err := c.from.Read(p)
	if nul := bytes.IndexByte(p[:n], 0); nul >= 0 {
		n, err = nul, message.Errorf("%v: it holds a NUL byte", ErrBinary).
			Advise("if it is UTF-16 without a byte order mark, add %s utf-16le", message.Encoding)
	}
	if undefined := bytes.Index(p[:n], []byte("\ufffd")); undefined >= 0 && c.opts.Reversible {
		n, err = undefined, message.Errorf("a byte has no meaning in %s, and could not be written back", c.opts.Encoding).
			Advise("name the right %s", message.Encoding)
	}
	c.newlines += bytes.Count(p[:n], []byte("\n"))
	if c.opts.Check != nil {
		c.err = c.opts.Check(n)
	}
	switch {
	case c.err != nil:
	case errors.Is(err, encoding.ErrInvalidUTF8):
		c.err = c.file.ErrorAt(c.newlines+1, "the text is not UTF-8").Advise("name its encoding, as in %s latin1", message.Encoding)
	case errors.Is(err, io.ErrUnexpectedEOF):
		c.err = c.file.ErrorAt(c.newlines+1, "the compressed file is cut off")
	case err != nil && !errors.Is(err, io.EOF):
		c.err = c.file.ErrorAt(c.newlines+1, "%v", err)
	default:
		c.err = err
	}
	return n, c.err
}
