package codec

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/text"
)

// Untagged is an open file whose text is to be tagged. All the ways in which that differs from reading a corpus are in this file:
//
//   - The file may have any size. Long documents and sentences are split, so that memory stays flat.
//   - It is prose unless it is clearly something else.
//   - Its entities may be missing or ambiguous, and a text that nobody annotated is not left out.
//   - No error advises an option that only concerns entities.
type Untagged struct {
	*text.File
	in *Source
}

// OpenUntagged starts to read the stored bytes of a file.
func OpenUntagged(ctx context.Context, f *files.File, stored io.Reader, opts Options) (*Untagged, error) {
	return OpenPipe(ctx, f, stored, opts, nil)
}

// OpenPipe is [OpenUntagged] for a writer that may wait for answers. When it pauses, [Untagged.Pieces] yields
// the whole lines, records or loose sentences that it has so far, and then paused is called, unless it is nil.
func OpenPipe(ctx context.Context, f *files.File, stored io.Reader, opts Options, paused func()) (*Untagged, error) {
	var in *Source
	limits := Limits{PieceBytes: pieceBytes, SentenceTokens: 10_000, Reversible: true}
	if paused != nil {
		limits.Paused = func() {
			if b := in.builder; b != nil && !b.marked && len(b.words) == 0 {
				b.end()
			}
			paused()
		}
	}
	r, err := NewReader(ctx, opts, limits)
	if err != nil {
		return nil, err
	}
	if in, err = r.decode(f, stored); err != nil {
		return nil, err
	}
	return &Untagged{in.File, in}, nil
}

// Format returns the format that the options name, or else the one that the file's content shows. That may be [Unclear].
func (u *Untagged) Format() (format string, named bool) {
	if format := cmp.Or(u.in.Options.Format, u.in.file.Format); format != "" {
		return format, true
	}
	return u.in.Detect(Clear), false
}

// Pieces yields the file's documents in pieces of bounded size, with whatever entities the file gives them.
func (u *Untagged) Pieces(format string) iter.Seq2[Piece, error] {
	return func(yield func(Piece, error) bool) {
		for item, err := range u.in.Items(format) {
			if item.Versions != nil {
				_ = u.in.chooseLayer(item.Versions) // if none is clear, the text comes without entities
				item.Piece, err = item.Versions[0].piece()
			}
			if item.LabelErr == nil && (!yield(item.Piece, adviseProse(err)) || err != nil) {
				return
			}
		}
	}
}

// adviseProse replaces advice on how to read a file's entities.
func adviseProse(err error) error {
	onEntities := func(o message.Option) bool { return o != message.Format && o != message.Encoding }
	if e, typed := errors.AsType[*message.Error](err); typed && slices.ContainsFunc(e.Advice.Options(), onEntities) {
		return e.Advise("to take the file for prose, add %s text", message.Format)
	}
	return err
}

// FileToTag is [MainFile], except that a .txt which the user named is prose, even if brat's .ann is beside it.
func FileToTag(f *files.File, format string) *files.File {
	if f.Ext() == ".txt" && !f.Found && format == "" {
		return f
	}
	return MainFile(f, Canonical(format))
}
