package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tagloom/tagloom/data/internal/tables"
)

// foreign are the extensions of formats that nothing here writes. Any other may hold text.
var foreign = strings.Fields(`.doc .docx .docm .odt .rtf .pages .pdf .epub .ps .xls .xlsx .xlsm .xlsb .ods .numbers .ppt .pptx .odp
	.parquet .arrow .feather .avro .orc .db .sqlite .sqlite3 .pkl .pickle .npy .npz .h5 .rds .sav .dta .safetensors .ipynb
	.onnx .pt .pth .ckpt .gguf .tflite .pb .joblib
	.zip .tar .tgz .bz2 .xz .zst .7z .rar .png .jpg .jpeg .gif .svg .tif .tiff .exe`)

// ofItsOwn are the extensions of text formats that are only written back: the output has one if the input has.
var ofItsOwn = strings.Fields(`.csv .psv .xml .html .htm .yaml .yml .tex .ann .conllu`)

func extensionOf(path string) string {
	if strings.HasSuffix(strings.ToLower(path), ".bz2") { // which can be read, and not written
		return ".bz2"
	}
	return (&file{name: path}).ext()
}

// IsForeign reports whether a path's extension promises a format that is not text, such as .docx or .parquet.
func IsForeign(path string) bool { return slices.Contains(foreign, extensionOf(path)) }

func checkExtension(path string) error {
	if IsForeign(path) {
		return wrongExtension(path)
	}
	return nil
}

func wrongExtension(path string) error {
	return fmt.Errorf("cannot write %s as %s; what works is .jsonl or .conll for entities, .txt for redacted text, "+
		"a table's own .csv, .tsv or .jsonl, and any of them with .gz", path, extensionOf(path))
}

// namesFile reports whether a path's extension is one that is known to be a file's.
func namesFile(path string) bool {
	ext := extensionOf(path)
	return NamesAnnotations(path) || tables.IsExtension(ext) || slices.Contains(foreign, ext) || slices.Contains(ofItsOwn, ext) ||
		ext == ".txt" || ext == ".text" || ext == ".md" || strings.HasSuffix(strings.ToLower(path), ".gz")
}

// suits reports whether a path's extension does not promise another kind of file than the table.
func suits(path string, t tables.Table, from *file) bool {
	ext := extensionOf(path)
	if ext == from.ext() || ext == ".txt" || !namesFile("x"+ext) {
		return true
	}
	return t.Suits(ext)
}
