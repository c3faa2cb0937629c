package markup

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/tables"
	"github.com/tagloom/tagloom/nerlib/internal/redact"
)

// mostBytes is the limit on a file, and on all that it unpacks to. A document is held in memory, at many times that size.
const mostBytes, mostParts = 128 << 20, 10_000

var errTooLarge = fmt.Errorf("it is larger, or unpacks to more, than the limit of %d MiB", mostBytes>>20)

func readAtMost(r io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(r, mostBytes+1))
	if len(content) > mostBytes {
		return nil, errTooLarge
	}
	return content, err
}

// ReadOffice takes a Word document or an Excel workbook apart. Only a workbook has columns to select.
func ReadOffice(stored io.Reader, r *redact.Redactor, columns tables.Selection) (*Document, error) {
	content, err := readAtMost(stored)
	if err != nil {
		return nil, err
	}
	z, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, fmt.Errorf("the file is damaged, or has a password: %w", err)
	}
	unpacked := uint64(0) // package zip refuses a part that is larger than it claims to be
	for _, part := range z.File {
		unpacked += min(part.UncompressedSize64, mostBytes+1)
	}
	has := func(folder string) bool {
		return slices.ContainsFunc(z.File, func(part *zip.File) bool { return strings.HasPrefix(part.Name, folder) })
	}
	switch {
	case unpacked > mostBytes || len(z.File) > mostParts:
		return nil, errTooLarge
	case has("word/"):
		return readWord(z, r)
	case has("xl/"):
		return readWorkbook(content, z, r, columns)
	}
	return nil, errors.New("it is neither a .docx nor an .xlsx file; save it as one of those, or give an archive of files the extension .zip")
}
