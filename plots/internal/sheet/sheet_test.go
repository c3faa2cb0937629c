package sheet

import (
	"bytes"
	"io"
	"log"
	"testing"

	"github.com/go-text/typesetting/fontscan"
)

func TestWithoutSystemFonts(t *testing.T) {
	setter := theTypesetter()
	before := setter.system
	setter.system = fontscan.NewFontMap(log.New(io.Discard, "", 0))
	defer func() { setter.system = before }()

	got, code := shapeText("Москва 京", false), shapeText("Москва [U+4EAC]", false)
	if !got.missing || code.missing || got.width != code.width || len(got.outline) != len(code.outline) {
		t.Errorf("a character that no font has is not shown by its code: width %g, want %g", got.width, code.width)
	}
}

// vgpdf draws a second font with the first one's glyphs.
func TestPDFEmbedsOneFont(t *testing.T) {
	var s Sheet
	s.Text(Font{Size: 9, Bold: true}, "Title", Point{})
	s.Text(Font{Size: 9}, "Zoë ± 1…", Point{0, 20})
	var pdf bytes.Buffer
	if err := s.WritePDF(&pdf); err != nil {
		t.Fatal(err)
	}
	if fonts := bytes.Count(pdf.Bytes(), []byte("/BaseFont")); fonts != 1 {
		t.Errorf("the PDF has %d fonts", fonts)
	}
}
