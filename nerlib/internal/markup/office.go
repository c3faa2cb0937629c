package markup

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/internal/office"
	"github.com/tagloom/tagloom/internal/tables"
	"github.com/tagloom/tagloom/nerlib/internal/redact"
)

// ReadOffice parses a Word document or an Excel workbook into its texts. Only a workbook has columns to select.
func ReadOffice(stored io.Reader, r *redact.Redactor, columns tables.Selection) (*Document, error) {
	content, err := office.ReadAtMost(stored)
	if err != nil {
		return nil, err
	}
	z, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, fmt.Errorf("the file is damaged, or has a password: %w", err)
	}
	if err := office.CheckSize(z); err != nil {
		return nil, err
	}
	has := func(folder string) bool {
		return slices.ContainsFunc(z.File, func(part *zip.File) bool { return strings.HasPrefix(part.Name, folder) })
	}
	switch {
	case has("word/"):
		return readWord(z, r)
	case has("xl/"):
		return readWorkbook(content, z, r, columns)
	}
	return nil, errors.New("it is neither a .docx nor an .xlsx file; save it as one of those, or give an archive of files the extension .zip")
}
