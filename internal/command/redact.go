package command

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/tagloom/tagloom/internal/outfile"
	"github.com/tagloom/tagloom/internal/text"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/plots/page"
	"github.com/tagloom/tagloom/plots/report"
)

var (
	keepFlag = listFlag("keep", "TAG,...",
		"With --redact, do not redact these tags, the tags under them, or these kinds of built-in pattern.", nil)
	propagateFlag = Flag{Name: "propagate",
		Help: "With --redact, also redact every other mention of an entity in its document or row. This is on by default."}

	// redactFlags are those of tag. All but the first need it.
	redactFlags = []Flag{
		{Name: "redact", Help: "Replace each identifier with a placeholder."}, keepFlag,
		listFlag("hide", "C", "With --redact, replace every value of this column, and the same value elsewhere in its row.", nil),
		listFlag("pass", "C", "With --redact, copy this column without checking it.", nil),
		{Name: "review", Value: "FILE", Help: "With --redact, write an .html page of the remaining words that may be identifiers.",
			Complete: Paths},
		choice("placeholder", "With --redact, choose what replaces an entity. Default: label, or pseudonym if you give --key without "+
			"--shift-dates.",
			"label", "[Name]", "numbered", "[Name 1], the same for the same text of a document",
			"pseudonym", "[Name 3f9a1c2b07], the same in every file and run with the same --key"),
		{Name: "key", Value: "FILE", Help: "With --redact, read the secret for pseudonyms and shifted dates from this file.", Complete: Paths},
		{Name: "shift-dates",
			Help: "With --redact, --key and --patient, shift all of a patient's dates by the same number of days instead of redacting them."},
		{Name: "patient", Value: "C", Help: "With --shift-dates, identify each row's patient by this column."},
		recallFlag, propagateFlag,
	}
)

// hiding reads the flags that say what redaction leaves and writes.
func (c *Call) hiding() (h *nerlib.Hiding, err error) {
	if !c.Has("redact") {
		if i := slices.IndexFunc(redactFlags, func(f Flag) bool { return c.Has(f.Name) }); i >= 0 {
			err = fmt.Errorf("--%s needs --redact", redactFlags[i].Name)
		}
		return nil, err
	}
	placeholder := c.Flag("placeholder")
	h = &nerlib.Hiding{
		Keep: c.list("keep"), NoPropagate: c.turnedOff("propagate"), Numbered: placeholder == "numbered", ShiftDates: c.Has("shift-dates"),
		Pseudonyms: placeholder == "pseudonym" || placeholder == "" && c.Has("key") && !c.Has("shift-dates"),
	}
	if c.Has("key") {
		h.Key, err = readKey(expandHome(c.Flag("key")))
	}
	return h, err
}

// readKey leaves out the line end that an editor adds, so that the same secret gives the same pseudonyms on any system.
func readKey(path string) ([]byte, error) {
	const mostBytes = 64 << 10
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("--key names a file with a secret, such as one made by \"openssl rand -hex 32 > FILE\": %w", errors.Unwrap(err))
	}
	defer f.Close()
	key, err := io.ReadAll(io.LimitReader(f, mostBytes+1))
	if len(key) > mostBytes {
		return nil, fmt.Errorf("--key %s is larger than the limit of %d KiB", path, mostBytes>>10)
	}
	return bytes.TrimSpace(text.TrimBOM(key)), err
}

// checkRedactionFiles refuses, before any work is done, a key or a review that lies where it would be shared or lost.
func (c *Call) checkRedactionFiles() error {
	key, review := expandHome(c.Flag("key")), expandHome(c.Flag("review"))
	switch {
	case c.Has("key") && (isAmong(key, c.Flag("file")) || isAmong(key, c.Flag("out"))):
		return fmt.Errorf("--key %s lies among the files that are read or written; keep it somewhere else", key)
	case !c.Has("review"):
		return nil
	case formatOf(review) != "html":
		return fmt.Errorf("--review writes a web page, so give %s the extension .html", review)
	case c.Has("out") && (isAmong(filepath.Dir(review), c.Flag("out")) || filepath.Clean(review) == filepath.Clean(expandHome(c.Flag("out")))):
		return fmt.Errorf("--review %s would be shared together with the output; write it somewhere else", review)
	}
	_, err := c.pathToWrite("review", c.Flag("file"), key)
	return err
}

func (c *Call) writeReview(s *nerlib.RedactionSummary) error {
	if !c.Has("review") {
		return nil
	}
	return outfile.Write(c, expandHome(c.Flag("review")), func(f *outfile.File) error {
		return report.RedactionReview(s).Write(f, "html", "Review of a redaction")
	})
}

// tell shows the notes of a page beside a result that has standard output to itself.
func (c *Call) tell(notes page.Page) {
	for _, block := range notes {
		if note, ok := block.(page.Note); ok && c.Note != nil {
			c.Note(string(note))
		}
	}
}
