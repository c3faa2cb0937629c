// Package office opens the files of Word and Excel within limits on their size.
package office

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// The limits on a file. It is held in memory, at many times its size.
const (
	mostBytes    = 128 << 20 // of a file, and of all that it unpacks to
	mostParts    = 10_000
	mostElements = 3_000_000 // of a Word document's XML
	mostCells    = 2_000_000 // of a workbook, with the empty ones that lie above or to the left of others, and merged ones
)

var errTooLarge = fmt.Errorf("it is larger, or unpacks to more, than the limit of %d MiB", mostBytes>>20)

// ReadAtMost reads a file that is within the limit.
func ReadAtMost(r io.Reader) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(r, mostBytes+1))
	if len(content) > mostBytes {
		return nil, errTooLarge
	}
	return content, err
}

// CheckSize goes by what the parts claim. Package zip refuses one that is larger than that.
func CheckSize(z *zip.Reader) error {
	unpacked := uint64(0)
	for _, part := range z.File {
		unpacked += min(part.UncompressedSize64, mostBytes+1)
	}
	if unpacked > mostBytes || len(z.File) > mostParts {
		return errTooLarge
	}
	return nil
}

// elements yields the start of each element in all the XML of a package. What is wrong with a part is left for its reader to say.
func elements(z *zip.Reader) iter.Seq[xml.StartElement] {
	return func(yield func(xml.StartElement) bool) {
		for _, part := range z.File {
			f, err := part.Open()
			if err != nil {
				continue
			}
			decoder, goesOn := xml.NewDecoder(f), true
			for token, err := decoder.RawToken(); err == nil && goesOn; token, err = decoder.RawToken() {
				start, isStart := token.(xml.StartElement)
				goesOn = !isStart || yield(start)
			}
			_ = f.Close() // nothing was written
			if !goesOn {
				return
			}
		}
	}
}

// CheckElements refuses a Word document that has too many elements.
func CheckElements(z *zip.Reader) error {
	n := 0
	for range elements(z) {
		n++
		if n > mostElements {
			return fmt.Errorf("it has more than the limit of %d million XML elements; split the document", mostElements/1_000_000)
		}
	}
	return nil
}

// OpenWorkbook opens an .xlsx file, given as its content and as the archive that this is. The caller must close it.
func OpenWorkbook(content []byte, z *zip.Reader) (*excelize.File, error) {
	if err := CheckSize(z); err != nil {
		return nil, err
	}
	if err := checkCells(z); err != nil {
		return nil, err
	}
	// With a lower limit on a part, excelize would keep it in a temporary file.
	f, err := excelize.OpenReader(bytes.NewReader(content), excelize.Options{UnzipSizeLimit: mostBytes, UnzipXMLSizeLimit: mostBytes})
	if err != nil {
		return nil, fmt.Errorf("the file is damaged: %w", err)
	}
	return f, nil
}

// checkCells counts a workbook's cells before excelize makes room for them.
func checkCells(z *zip.Reader) error {
	cells, row, column := 0, 0, 0
	for e := range elements(z) {
		place := ""
		for _, a := range e.Attr {
			if a.Name.Local == "r" || a.Name.Local == "ref" {
				place = a.Value
			}
		}
		switch e.Name.Local {
		case "sheetData":
			row = 0
		case "row":
			number, _ := strconv.Atoi(place) // without one, it is the next
			step := min(max(1, number-row), mostCells)
			cells, row, column = cells+step, row+step, 0
		case "c":
			number, _, _ := excelize.CellNameToCoordinates(place) // likewise
			step := max(1, number-column)
			cells, column = cells+step, column+step
		case "mergeCell":
			_, corner, _ := strings.Cut(place, ":")
			if columns, rows, err := excelize.CellNameToCoordinates(corner); err == nil && columns*rows > 2*mostCells {
				cells += columns * rows
			}
		}
		if cells > mostCells {
			return fmt.Errorf("it has more than the limit of %d million cells, counting empty ones; save its tables as CSV", mostCells/1_000_000)
		}
	}
	return nil
}
