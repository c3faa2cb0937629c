package format

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
)

func TestTextIsWrittenBackInTheSameBytes(t *testing.T) {
	for _, c := range []struct{ content, encoding string }{
		{"Ilsa \tVarn  \r\n\r\nleft", ""},
		{"\ufeffIlsa\n", ""},
		{"\ufeffIlsa é\n", "latin1"},
		{"Mu\xf1oz\n", "latin-1"},
		{"\xff\xfeM\x00\xf1\x00", ""},
		{"\xfe\xff\x00M\x00\xf1", ""},
		{"M\x00\xf1\x00", "utf_16le"},
		{" \n\n", ""},
		{"", ""},
		{strings.Repeat("Muñoz left the ward.  \n", pieceBytes/10), ""},
	} {
		from, to, opts := filepath.Join(t.TempDir(), "in.txt"), filepath.Join(t.TempDir(), "out.txt"), Options{Encoding: c.encoding}
		if err := os.WriteFile(from, []byte(c.content), 0o600); err != nil {
			t.Fatal(err)
		}
		w, err := CreateText(to, StyleOf(t.Context(), from, opts))
		for piece, errRead := range Stream(t.Context(), from, opts) {
			if err != nil || errRead != nil {
				t.Fatal(err, errRead)
			}
			err = w.Write(piece)
		}
		errClose := w.Close()
		if got, err := os.ReadFile(to); string(got) != c.content || err != nil || errClose != nil {
			t.Errorf("%.40q came back as %.40q (%v, %v)", c.content, got, err, errClose)
		}
	}
}

func TestAPackedFileKeepsItsEncoding(t *testing.T) {
	const content = "\xff\xfeM\x00\xf1\x00"
	var out strings.Builder
	w := NewTextWriter(&out, StyleOf(t.Context(), saved(t, "in.txt.gz", gzipped(content)), Options{}))
	if err := cmp.Or(w.Write(Piece{Document: data.Tokenize("Mñ")}), w.Close()); err != nil || out.String() != content {
		t.Errorf("it came back as %q (%v)", out.String(), err)
	}
}
