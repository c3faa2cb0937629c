package command

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/plots/page"
	"github.com/tagloom/tagloom/plots/report"
)

func tagCommand() Command {
	return Command{
		Name: "tag", Summary: "find the entities in a text or a file",
		Help: `TEXT needs no escaping: it runs to the first flag, and after -- to the end of the line. A file of any size is
			streamed, with offsets into its original text; without --out it goes to standard output as JSON lines.
			With --column, a CSV, TSV or JSON file comes back as it was, with the entities added or those columns redacted.
			A folder goes to a folder with the same tree, and the same command goes on with one that was stopped.
			--redact puts [TAG] in place of what the model finds, of e-mail addresses, numbers and dates that its built-in
			recognisers find, and of every other mention of those. It checks a table's other columns and the names of files too,
			and gives .docx, .xlsx and HTML files back in their own format. No model makes a text safe to release:
			it misses entities, and the rest may give a person away. eval --redact counts what it leaves.`,
		Example: "tag hier Seen by Dr. Lincoln on Lincoln Street. --nbest 3\n" +
			"tag hier Seen by Dr. Lincoln on Lincoln Street, MRN 4471902. --redact",
		Args: []Arg{modelArg, {Name: "TEXT", Text: true, Optional: true}},
		Flags: slices.Concat([]Flag{
			wholeNumber("nbest", "also list this many readings of each sentence (at most 50)", 1),
			pinFlag, calibratedFlag, devFlag,
			{Name: "file", Value: "PATH", Help: "tag this file, folder or glob, or - for standard input", Complete: Paths},
			listFlag("column", "C", "a column of the table, or a key of the JSON records, that holds text", nil),
			{Name: "skip-unreadable", Help: "list the files of a folder that cannot be done, and do not fail for them"},
			encodingFlag,
			{Name: "out", Value: "PATH", Help: "write the result to this file or folder", Complete: Paths},
			formatFlag("the format to write: "+strings.Join(format.Writable(), ", ")+" (by --out's extension)", format.Writable()),
			{Name: "read-as", Value: "F", Help: "the format of --file, if its content does not show it",
				Complete: formatFlag("", format.Formats()).Complete},
		}, redactFlags, entityFlags),
		Run: tag,
	}
}

func tag(c *Call) (*Result, error) {
	switch hasText := len(c.Args) == 2; {
	case hasText == c.Has("file"):
		return nil, errors.New("give either a text or --file; usage: tag MODEL TEXT, or tag MODEL --file PATH")
	case c.Has("file") && c.Has("nbest"):
		return nil, errors.New("--nbest is for a text, not for --file")
	case hasText && (c.Has("column") || c.Has("skip-unreadable")):
		return nil, errors.New("--column and --skip-unreadable are for --file")
	case hasText && (c.Has("hide") || c.Has("pass") || c.Has("patient") || c.Has("shift-dates")):
		return nil, errors.New("--hide, --pass, --patient and --shift-dates are for a table, given with --file")
	case c.Has("pin") && (c.Has("file") || c.Has("redact") || c.Has("out") || c.Has("format")):
		return nil, errors.New("--pin is for looking at one text; for files and redaction, use --rules")
	case c.Has("redact") && c.Has("nbest"):
		return nil, errors.New("--nbest would show what --redact hides; give one of them")
	}
	m, opts, err := c.model(c.Args[0])
	if err != nil {
		return nil, err
	}
	if err := c.checkRedactionFiles(); err != nil {
		return nil, err
	}
	if c.Has("file") {
		return c.tagFile(m, opts, "")
	}
	var written *Result
	if c.Has("out") || c.Has("format") && !c.Has("json") { // the text is written as a file is
		written, err = c.tagFile(m, opts, c.Args[1])
		if err != nil || written == nil {
			return nil, err
		}
	}
	if !c.Has("redact") {
		return laidOut(layout.Tagging)(m.Tag(c, c.Args[1], opts))
	}
	r, err := m.Redact(c, c.Args[1], opts)
	if err != nil {
		return nil, err
	}
	if written != nil { // and its review too
		return &Result{Value: r, Page: written.Page}, nil
	}
	// A page would be wrapped and trimmed, so the text goes out by itself.
	shown := slices.DeleteFunc(report.Redaction(r), func(b page.Block) bool { _, warning := b.(page.Warning); return !warning })
	if !c.Has("json") {
		if _, err := io.WriteString(c.Out, strings.TrimSuffix(r.Text, "\n")+"\n"); err != nil {
			return nil, err
		}
		c.tell(layout.RedactionNotes(&r.RedactionSummary, r.Threshold))
	}
	return &Result{Value: r, Page: shown}, c.writeReview(&r.RedactionSummary)
}
