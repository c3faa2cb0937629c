package format

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/text"
)

// A Source is an open file whose text is to be tagged. Unlike a corpus it may have any size, and needs no labels.
type Source struct {
	*text.File
	in *input
}

// Check returns an error if the options make no sense.
func (o Options) Check() error {
	_, err := o.checked()
	return err
}

// NewSource starts to read the stored bytes of a file.
func NewSource(ctx context.Context, f *files.File, stored io.Reader, opts Options) (*Source, error) {
	r, err := newReading(ctx, opts)
	if err != nil {
		return nil, err
	}
	r.streaming = true
	in, err := r.decode(f, stored)
	if err != nil {
		return nil, err
	}
	return &Source{in.File, in}, nil
}

// Format returns the one of [Formats] that the options name, or else that the file's content shows.
// It is "columns" for a file that is neither sound columns nor prose.
func (s *Source) Format() (format string, named bool) {
	if format := cmp.Or(s.in.opts.Format, s.in.file.Format); format != "" {
		return format, true
	}
	return s.in.detect(), false
}

// Pieces yields the file's documents in pieces of bounded size, with whatever entities the file
// gives them. Plain text, column files and JSON take little memory however large they are.
func (s *Source) Pieces(format string) iter.Seq2[Piece, error] {
	return func(yield func(Piece, error) bool) {
		stopped := errors.New("the caller has stopped")
		s.in.yield = func(p Piece) error {
			if !yield(p, nil) {
				return stopped
			}
			return nil
		}
		p, _ := parserOf(format)
		if err := p.parse(s.in); err != nil && !errors.Is(err, stopped) {
			yield(Piece{}, err)
		}
	}
}

// MainFile returns the file through which a [Source] reads a document of several files: brat's .ann, or PhysioNet's .text.
func MainFile(f *files.File, opts Options) *files.File {
	opts.Format = strings.ToLower(opts.Format)
	return (&reading{opts: opts, streaming: true}).mainFile(f)
}
