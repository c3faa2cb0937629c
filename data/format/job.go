package format

import (
	"io"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/message"
)

// A Job says which files to tag or redact, and where the result goes. A model's stream runs it. docs/files.md has the rules.
type Job struct {
	// Path is a file, a folder or a glob; or "-", for Input.
	Path  string
	Input io.Reader
	// Text is the input if there is no Path.
	Text string
	Read Options
	// Columns are those of a table, or the keys of JSON objects, that hold text. The
	// table comes back as it was, with their entities added or with their text redacted.
	Columns []string

	// Redaction refuses a table if another of its columns holds identifiers, unless Hide or Pass names that column.
	// Hide replaces each of a column's values, and the same value elsewhere in its row. Pass leaves a column as it is.
	Hide, Pass []string
	// Patient is the column whose value chooses by how many days a row's dates are shifted. It is hidden, unless Pass names it.
	Patient string

	// Out is a file, or a folder for a folder's files. Without it, the result goes to Each if that is set, or else to Output.
	Out    string
	Each   func(Piece) error
	Output io.Writer
	// Replace lets the job overwrite files that tagloom did not write.
	Replace bool
	// Format is one of [Writable]. By default the input and the extension of Out decide.
	Format string

	// SkipUnreadable makes it no error that some of a folder's files could not be done.
	SkipUnreadable bool
	// Progress is told the share of the input that is done, which is negative for a pipe.
	Progress func(done float64)
	Warn     func(message.Text)
}

// A Piece is a document, or a part of a long one, with the entities that a model found in it.
// The texts of a document's pieces, put end to end, are its text.
type Piece struct {
	data.Document
	Offset        int       // of the piece in the document's text, in code points
	Continues     bool      // it is not the document's first piece
	Probabilities []float64 // of the entities, in their order; nil after redaction
}

// An Outcome says what a [Job] did with its files.
type Outcome struct {
	Files   int       `json:"files"`             // that are done
	Resumed int       `json:"resumed,omitempty"` // those of them that an earlier run had done
	Skipped []Skipped `json:"skipped,omitempty"`
}

// Skipped is a file that could not be done.
type Skipped struct {
	File   string       `json:"file"`
	Reason message.Text `json:"reason"` // which names the file
}
