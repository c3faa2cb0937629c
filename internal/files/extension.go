package files

import (
	"fmt"
	"slices"
	"strings"
)

// foreign are the extensions of formats that nothing here writes. Any other may hold text.
var foreign = strings.Fields(`.doc .docx .docm .odt .rtf .pages .pdf .epub .ps .xls .xlsx .xlsm .xlsb .ods .numbers .ppt .pptx .odp
	.parquet .arrow .feather .avro .orc .db .sqlite .sqlite3 .pkl .pickle .npy .npz .h5 .rds .sav .dta .safetensors .ipynb
	.onnx .pt .pth .ckpt .gguf .tflite .pb .joblib
	.zip .tar .tgz .bz2 .xz .zst .7z .rar .png .jpg .jpeg .gif .svg .tif .tiff .exe`)

// rewriteOnly are the extensions of text formats that are only written back: the output has one if the input has.
var rewriteOnly = strings.Fields(`.csv .psv .xml .html .htm .yaml .yml .tex .ann .conllu`)

// Extension returns the extension of a path to write, in lower case, and before a .gz.
func Extension(path string) string {
	if strings.HasSuffix(strings.ToLower(path), ".bz2") { // which can be read, and not written
		return ".bz2"
	}
	return (&File{Name: path}).Ext()
}

// IsForeign reports whether a path's extension promises a format that is not text, such as .docx or .parquet.
func IsForeign(path string) bool { return slices.Contains(foreign, Extension(path)) }

// IsRewriteOnly reports whether a path's extension is that of a text format that is only written back.
func IsRewriteOnly(path string) bool { return slices.Contains(rewriteOnly, Extension(path)) }

// IsAnnotations reports whether a path's extension is that of a format with entities, and not of plain text.
func IsAnnotations(path string) bool {
	return slices.Contains([]string{".jsonl", ".json", ".ndjson", ".spacy", ".conll", ".iob", ".iob2", ".bio", ".tsv"}, Extension(path))
}

// IsTable reports whether a path's extension is that of a table with separators.
func IsTable(path string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".tab", ".psv"}, Extension(path))
}

// NamesFile reports whether a path's extension is one that is known to be a file's, and not a part of a folder's name.
func NamesFile(path string) bool {
	return IsAnnotations(path) || IsTable(path) || IsForeign(path) || IsRewriteOnly(path) ||
		slices.Contains([]string{".txt", ".text", ".md"}, Extension(path)) || strings.HasSuffix(strings.ToLower(path), ".gz")
}

// WrongExtension is the error of a path whose extension promises another format than would be written.
func WrongExtension(path string) error {
	return fmt.Errorf("cannot write %s as %s; what works is .jsonl or .conll for entities, .txt for redacted text, "+
		"a table's own .csv, .tsv or .jsonl, and any of them with .gz", path, Extension(path))
}
