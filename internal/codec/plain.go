package codec

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/tagloom/tagloom/data"
)

// pieceBytes is about the size of a piece of plain text.
const pieceBytes = 256 << 10

// strayLabels matches a row of spans such as "0,2 PER|3,4 LOC", a mention such as [Oslo](LOC), or markup with a label.
var strayLabels = regexp.MustCompile(`(?m)^\d+(,\d+)+ [A-Z][\w#]+(\||\r?$)|\[[^\]\n]+\]\([A-Z_]+\)|<\w+ (type|label|class)="?[A-Z]{3,}`)

// readText reads a file as one document without entities.
func readText(in *Source) error {
	if in.Options.Format == "" && strayLabels.MatchString(in.Head[:min(len(in.Head), 4096)]) {
		in.note(0, "files read as plain text, though they seem to hold labels in a layout that cannot be read")
	}
	buffer := make([]byte, 0, pieceBytes)
	if in.Whole && len(in.Head) < pieceBytes {
		buffer = make([]byte, 0, len(in.Head)+1)
	}
	for offset := 0; ; {
		n, err := in.Fill(buffer[len(buffer):cap(buffer)])
		last := errors.Is(err, io.EOF)
		if err != nil && !last {
			return err
		}
		buffer = buffer[:len(buffer)+n]
		var d data.Document
		switch {
		case last:
			d = data.Tokenize(string(buffer))
		case len(buffer) == cap(buffer):
			d = firstSentences(buffer)
		default: // a pipe has paused
			d = data.Tokenize(string(buffer[:bytes.LastIndexByte(buffer, '\n')+1]))
		}
		if d.Text == "" && last {
			return nil
		} else if d.Text == "" {
			continue
		}
		d.ID, d.Domain = in.file.ID(), domainOf(in.file.Stem())
		in.emit(Piece{Document: d, Offset: offset, Continues: offset > 0})
		if last || in.stopped {
			return nil
		}
		offset += utf8.RuneCountInString(d.Text)
		buffer = buffer[:copy(buffer, buffer[len(d.Text):])]
	}
}

// firstSentences tokenizes the start of a text that goes on after buffer. It
// stops at a late blank line, which no rule matches across, or else before a late sentence that starts a line, or before the last sentence,
// which may be unfinished. If that is most of the buffer, it stops at a space, or failing that between two characters.
func firstSentences(buffer []byte) data.Document {
	end := len(buffer) - utf8.UTFMax
	if space := bytes.LastIndexAny(buffer, " \t\r\n"); space >= len(buffer)/2 {
		end = space + 1
	}
	for end < len(buffer) && !utf8.RuneStart(buffer[end]) {
		end--
	}
	d := data.Tokenize(string(buffer[:end]))
	n, startsLine := len(d.Sentences)-1, false
	for i := n; i > 0 && d.Sentences[i].Offset >= len(buffer)/2; i-- {
		if before := d.Text[:d.Sentences[i].Offset]; strings.HasSuffix(before, "\n\n") || strings.HasSuffix(before, "\n\r\n") {
			n = i
			break
		} else if !startsLine && strings.HasSuffix(before, "\n") {
			n, startsLine = i, true
		}
	}
	if n > 0 && d.Sentences[n].Offset >= len(buffer)/8 {
		d.Text, d.Sentences = d.Text[:d.Sentences[n].Offset], d.Sentences[:n]
	}
	return d
}
