package command

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data/format"
	"github.com/tagloom/tagloom/internal/layout"
	"github.com/tagloom/tagloom/plots/report"
)

func tagCommand() Command {
	return Command{
		Name: "tag", Summary: "find the entities in a text or a file",
		Help: `TEXT needs no quotes: it ends at the first flag, or after -- at the end of the line. With --file, a file of any size is
			streamed, and entities are given by their offsets in it. Without --out, they go to standard output as JSON lines. With --column,
			a CSV, TSV or JSON file is written back with the entities added, or with those columns redacted. A folder is written to a folder
			with the same tree, and if it is stopped the same command resumes it. --redact replaces with [TAG] each entity that the model
			finds, the e-mail addresses, numbers and dates that built-in patterns find, and every other mention of them. It also checks a
			table's other columns and the names of files, and keeps the format of .docx, .xlsx and HTML files. No model makes a text safe to
			release: it misses entities, and the remaining text may identify a person. eval --redact measures what it misses.`,
		Example: "tag hier Seen by Dr. Lincoln on Lincoln Street. --nbest 3\n" +
			"tag hier Seen by Dr. Lincoln on Lincoln Street, MRN 4471902. --redact",
		Args: []Arg{modelArg, {Name: "TEXT", Text: true, Optional: true}},
		Flags: slices.Concat([]Flag{
			wholeNumber("nbest", "Also list this many of the most probable label sequences for each sentence, up to 50.", 1),
			pinFlag, calibratedFlag, devFlag,
			{Name: "file", Value: "PATH", Complete: Paths,
				Help: "Tag this file, folder or glob. - means standard input, where each line or record is answered as it comes."},
			listFlag("column", "C", "Tag the text in this column of a table, or under this key of JSON records.", nil),
			{Name: "skip-unreadable", Help: "List the files of a folder that cannot be read, instead of failing."},
			encodingFlag,
			{Name: "out", Value: "PATH", Help: "Write the result to this file or folder. FILE.html is a page with the entities highlighted.",
				Complete: Paths},
			formatFlag("Write this format: "+strings.Join(format.Writable(), ", ")+". By default, the extension of --out decides.",
				format.Writable()),
			{Name: "read-as", Value: "F", Help: "Read --file in this format, if it is not detected correctly.",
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
		ofFile := opts
		ofFile.NBest = 0 // those are only shown
		written, err = c.tagFile(m, ofFile, c.Args[1])
		if err != nil || written == nil {
			return nil, err
		}
	}
	if !c.Has("redact") {
		result, err := laidOut(layout.Tagging)(m.Tag(c, c.Args[1], opts))
		if err == nil && c.writesPage() {
			result.Page = append(result.Page, wrote(c).Page...)
		}
		return result, err
	}
	r, err := m.Redact(c, c.Args[1], opts)
	if err != nil {
		return nil, err
	}
	if written != nil { // and its review too
		return &Result{Value: r, Page: written.Page}, nil
	}
	// A page would be wrapped and trimmed, so the text goes out by itself.
	shown := warningsIn(report.Redaction(r).Spelt(c.flagOf))
	if !c.Has("json") {
		if _, err := io.WriteString(c.Out, strings.TrimSuffix(r.Text, "\n")+"\n"); err != nil {
			return nil, err
		}
		c.tell(layout.RedactionNotes(&r.RedactionSummary, r.Threshold))
	}
	return &Result{Value: r, Page: shown}, c.writeReview(&r.RedactionSummary)
}
