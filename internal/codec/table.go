package codec

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"strings"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/files"
	"github.com/tagloom/tagloom/internal/message"
	"github.com/tagloom/tagloom/internal/office"
	"github.com/tagloom/tagloom/internal/tables"
	"github.com/tagloom/tagloom/internal/text"
)

// isTable recognises the files of a folder that may have the columns which the options name.
func isTable(in *Source) bool {
	ext := in.file.Ext()
	return len(in.Options.Columns) > 0 && (files.IsTable(ext) || ext == ".xlsx" || ext == ".json" || ext == ".jsonl" || ext == ".ndjson")
}

// readTable makes a document without labels of each cell in some columns of a CSV, JSON or .xlsx file.
func readTable(in *Source) error {
	if len(in.Options.Columns) == 0 {
		return in.Errorf("name the column that holds the texts with %s", message.TextColumns)
	}
	selection, count := tables.Selection{Columns: in.Options.Columns}, 0
	if in.Deflated != nil {
		return in.readWorkbook(selection)
	}
	input := &tables.Input{File: in.File, Ext: in.file.Ext()}
	if jsonStart.MatchString(in.Head) && !files.IsTable(input.Ext) {
		return in.emitCells(tables.Objects(input, selection), &count)
	}
	t, err := tables.Separated(input, selection)
	if err != nil {
		return err
	}
	return in.emitCells(t, &count)
}

// emitCells sends a table's cells as documents. count is how many the file has had, empty ones too, and gives them their ids.
func (in *Source) emitCells(t tables.Table, count *int) error {
	err := t.EachRow(func(row *tables.Row) error {
		for _, cell := range row.Cells {
			*count++
			d := data.Tokenize(cell.Text)
			if len(d.Sentences) == 0 {
				in.note(row.Line, "empty cells left out")
				continue
			}
			d.ID = fmt.Sprintf("%s_%d", in.file.ID(), *count)
			in.emit(Piece{Document: d})
		}
		return in.interrupted()
	})
	if err == nil && t.Warning() != "" {
		in.note(0, "files with "+t.Warning())
	}
	return err
}

// readWorkbook reads every sheet that has the columns, as the CSV file that Excel would save of it.
func (in *Source) readWorkbook(selection tables.Selection) error {
	content, err := office.ReadAtMost(in.Deflated)
	if err != nil {
		return in.Errorf("%v", err)
	}
	z, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return in.Errorf("this is no .xlsx workbook, or it is damaged or has a password")
	}
	book, err := office.OpenWorkbook(content, z)
	if err != nil {
		return in.Errorf("%v", err)
	}
	defer book.Close()
	var lacking error
	count, sheets := 0, 0
	for _, name := range book.GetSheetList() {
		rows, err := book.GetRows(name)
		if err != nil {
			return in.Errorf("the sheet %s is damaged: %v", quote(name), err)
		} else if len(rows) == 0 {
			continue
		}
		sheet, err := in.asCSV(rows)
		if err != nil {
			return err
		}
		t, err := tables.Separated(&tables.Input{File: sheet, Ext: ".csv"}, selection)
		if err != nil {
			lacking = cmp.Or(lacking, err)
			in.note(0, "sheets left out because they lack the column")
			continue
		}
		sheets++
		if err := in.emitCells(t, &count); err != nil {
			return err
		}
	}
	if sheets == 0 {
		return lacking
	}
	return nil
}

// asCSV returns rows as a file in which all have the same number of cells, and at least two.
func (in *Source) asCSV(rows [][]string) (*text.File, error) {
	width, size := 2, 0
	for _, row := range rows {
		width = max(width, len(row))
		for _, cell := range row {
			size += len(cell)
		}
	}
	if err := in.charge(in.file, size+width*len(rows)); err != nil { // one long text may fill many cells
		return nil, err
	}
	var saved strings.Builder
	w := csv.NewWriter(&saved)
	for _, row := range rows {
		_ = w.Write(append(row, make([]string, width-len(row))...)) // a Builder takes everything
	}
	w.Flush()
	return text.Decode(in.Name, bufio.NewReader(strings.NewReader(saved.String())), text.Options{})
}
