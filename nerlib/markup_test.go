package nerlib

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/tagloom/tagloom/data/format"
)

// redactedFile returns what becomes of a file, and the summary of that.
func redactedFile(t *testing.T, name, content string, job format.Job) (string, *RedactionSummary, error) {
	t.Helper()
	folder, s := fileSet{name: content}.save(t), must(titled().NewRedactingStream(Options{}))
	job.Path, job.Out = filepath.Join(folder, name), filepath.Join(folder, cmp.Or(job.Out, "out"+filepath.Ext(name)))
	_, err := s.Run(t.Context(), job)
	out, errOut := os.ReadFile(job.Out)
	if (err == nil) != (errOut == nil) {
		t.Fatalf("the job says %v, and its output %v", err, errOut)
	}
	return string(out), s.Summary(), err
}

func TestHTMLComesBackAsHTML(t *testing.T) {
	for _, c := range [][2]string{
		{"Dr. <b>Il</b>sa&nbsp;<i>Varn</i> &amp; Ren&eacute;e<BR>left", "Dr. <b>[Name]</b><i></i> &amp; Ren&eacute;e<BR>left"},
		{"<p>Ilsa\n Varn</p><p class='x'>&#86;arn &lt;b&gt;</p>", "<p>[Name]</p><p class='x'>[Name] &lt;b&gt;</p>"},
		{"<p>Il<del>sa</del><ins>l</ins> today</p>", "<p>[Name]<del></del><ins>l</ins> today</p>"},
		{`<title>Ilsa Varn</title><!-- varn --><p id=varn_1 title="Odo">`,
			`<title>[Name]</title><!-- [Name] --><p id="[Name]_1" title="[Name]">`},
		{`<meta name=author content="Zeb Quill"><p data-mrn=123>Quill</p>`,
			`<meta name="author" content="[Name]"><p data-mrn="[ID]">[Name]</p>`},
		{`<a href="mailto:zeb%40example.org">a</a><a href=#top>b</a>`, `<a href="#">a</a><a href=#top>b</a>`},
		{`<p onclick="Zeb">a<img src=zeb.png><script>Zeb</script><svg><svg></svg>Zeb</svg>b</p>`, `<p>ab</p>`},
		{`<style>p{background:url(zeb.png)}/* Ilsa */</style><!--[if mso]><o:Author>Zeb</o:Author><![endif]-->`,
			`<style>p{background:none}/* [Name] */</style>`},
		{`<p title=a title=Ilsa>Mail <zeb@example.org></p>`, `<p title="a">Mail &lt;[Email]&gt;</p>`},
		{"<table><tr><th>Name<th>MRN<th>Ward<tr><td>Zeb<td>123<td>East</table>Zeb",
			"<table><tr><th>Name<th>MRN<th>Ward<tr><td>[Name]<td>[ID]<td>East</table>[Name]"},
		{"<table><tr><td>Patient:</td><td>Zeb Quill</td></tr></table>", "<table><tr><td>Patient:</td><td>[Name]</td></tr></table>"},
		{"<span>Name</span><span>Ilsa</span> <b>DOB</b><b>14/03/1956</b>", "<span>Name</span><span>[Name]</span> <b>DOB</b><b>[Date]</b>"},
		{"<dl><dt>MRN</dt><dd>55125</dd></dl>", "<dl><dt>MRN</dt><dd>[ID]</dd></dl>"},
		{"<p>Hb <low and falling, BP > 140</p>", "<p>Hb &lt;low and falling, BP &gt; 140</p>"},
		{`<style>.varn{color:#a12345}</style><p target=Varn data-varn=1>Ilsa Varn`,
			`<style>.[Name]{color:#a12345}</style><p target="[Name]" data-Name="1">[Name]`},
		{"<meta charset=windows-1252><p>\xe9 Ilsa &hearts;", "<meta charset=windows-1252><p>\xe9 [Name] &hearts;"},
	} {
		if got, _, err := redactedFile(t, "a.html", c[0], format.Job{}); got != c[1] || err != nil {
			t.Errorf("%v\n got %s\nwant %s", err, got, c[1])
		}
	}
}

func zipped(parts map[string]string) string {
	var out bytes.Buffer
	z := zip.NewWriter(&out)
	for name, content := range parts {
		must(io.WriteString(must(z.Create(name)), content))
	}
	must(0, z.Close())
	return out.String()
}

func unzipped(content string) map[string]string {
	parts := map[string]string{}
	for _, f := range must(zip.NewReader(strings.NewReader(content), int64(len(content)))).File {
		parts[f.Name] = string(must(io.ReadAll(must(f.Open()))))
	}
	return parts
}

var identifiers = regexp.MustCompile(`(?i).{0,30}(?:ilsa|varn|odo\b|zeb|quill|4471902|\b12345\b|2020-03).{0,10}`)

func checkNoIdentifier(t *testing.T, parts map[string]string) {
	t.Helper()
	for name, content := range parts {
		if left := identifiers.FindString(name + " " + content); left != "" {
			t.Errorf("%s keeps %s", name, left)
		}
	}
}

// wordDocument has a name in each place where Word can keep one.
func wordDocument() map[string]string {
	const spaces = ` xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"` +
		` xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"`
	relationships := func(triples ...string) string {
		all := "<Relationships>"
		for r := range slices.Chunk(triples, 3) {
			mode := map[bool]string{true: ` TargetMode="External"`}[r[1] == "hyperlink"]
			all += fmt.Sprintf(`<Relationship Id="%s" Type="http://example.org/%s" Target="%s"%s/>`, r[0], r[1], r[2], mode)
		}
		return all + "</Relationships>"
	}
	return map[string]string{
		"[Content_Types].xml": `<Types><Override PartName="/word/document.xml"/><Override PartName="/word/media/zeb.png"/></Types>`,
		"_rels/.rels":         relationships("1", "officeDocument", "word/document.xml", "2", "core-properties", "/docProps/core.xml"),
		"word/_rels/document.xml.rels": relationships("h", "header", "header1.xml", "c", "comments", "comments.xml", "s", "styles", "styles.xml",
			"t", "settings", "settings.xml", "i", "image", "media/zeb.png", "l", "hyperlink", "mailto:zeb@example.org"),
		"word/document.xml": `<w:document` + spaces + `><w:body><!-- Zeb -->
			<w:p><w:pPr><w:pStyle w:val="VarnStyle"/></w:pPr><w:bookmarkStart w:name="_Zeb"/><w:r><w:t>Seen by Il</w:t></w:r>
			<w:r><w:rPr><w:b/></w:rPr><w:t>sa Va</w:t></w:r><w:r><w:t xml:space="preserve">rn &amp; us.</w:t></w:r></w:p>
			<w:p><w:del w:author="Zeb Quill" w:date="2020-03-04T00:00:00Z"><w:r><w:delText>Odo</w:delText></w:r></w:del>
			<w:ins w:author="Zeb Quill"><w:r><w:t>We</w:t></w:r></w:ins><w:r><w:t xml:space="preserve"> left.</w:t></w:r></w:p>
			<w:p><w:hyperlink r:id="l" w:tooltip="to Varn"><w:r><w:t>Write</w:t></w:r></w:hyperlink>
			<w:r><w:drawing><inline><docPr descr="a face"/><blip r:embed="i"/></inline></w:drawing></w:r>
			<w:r><w:pict><shape><w:txbxContent><w:p><w:r><w:t>MRN 4471902</w:t></w:r></w:p></w:txbxContent></shape></w:pict></w:r>
			<w:r><w:instrText>HYPERLINK "mailto:ze</w:instrText><w:instrText>b@example.org"</w:instrText><w:fldChar/></w:r>
			<w:r><w:instrText> PAGE </w:instrText><w:fldChar/></w:r></w:p></w:body></w:document>`,
		"word/header1.xml": `<w:hdr` + spaces + `><w:p><w:r><w:t>VARN</w:t><w:tab/><w:t>Quill</w:t></w:r></w:p></w:hdr>`,
		"word/comments.xml": `<w:comments` + spaces + `><w:comment w:author="Zeb" w:initials="ZQ">
			<w:p><w:r><w:t>Ask varn</w:t></w:r></w:p></w:comment></w:comments>`,
		"word/styles.xml": `<w:styles` + spaces + `><w:style w:customStyle="1" w:styleId="VarnStyle">
			<w:name w:val="Varn style"/></w:style></w:styles>`,
		"word/settings.xml":  `<w:settings` + spaces + `><w:docVars><w:docVar w:name="a" w:val="Zeb"/></w:docVars></w:settings>`,
		"word/media/zeb.png": "Zeb", "word/stray.xml": "Zeb",
		"docProps/core.xml": `<coreProperties><title>On Ilsa</title><creator>Zeb Quill</creator><created>2020-03-04</created></coreProperties>`,
	}
}

func TestAWordDocumentKeepsNoNameAnywhere(t *testing.T) {
	out, summary, err := redactedFile(t, "a.docx", zipped(wordDocument()), format.Job{})
	parts := unzipped(must(out, err))
	checkNoIdentifier(t, parts)
	same(t, "what is removed", summary.Removed, "map[field codes:1 images:1 links:1]")
	text := regexp.MustCompile(`\s*<[^>]*>|\n\t*`).ReplaceAllString(parts["word/document.xml"], "")
	same(t, "the text", text, "Seen by [Name] &amp; us.[Name]We left.WriteMRN [ID] PAGE")
	for part, kept := range map[string]string{
		"word/document.xml": "<w:b/>", "word/comments.xml": "Ask [Name]", "docProps/core.xml": "On [Name]",
	} {
		if !strings.Contains(parts[part], kept) || strings.Contains(parts[part], "r:id") || strings.Contains(parts[part], "drawing") {
			t.Errorf("%s is %s", part, parts[part])
		}
	}
}

func workbook() string {
	f := excelize.NewFile()
	for i, row := range [][]any{
		{"id", "name", "mrn", "seen", "ward", "dose", "twice", "notes"},
		{"007", "Zeb Quill", 12345, time.Date(2020, 3, 4, 0, 0, 0, 0, time.UTC), "Cardiology", 2.5, nil, "Ilsa Varn saw quill."},
		{"008", nil, nil, nil, true, nil, nil, "=1+2"},
	} {
		must(0, f.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	must(f.NewSheet("Varn"))
	must(0, errors.Join(
		f.SetCellFormula("Sheet1", "G2", "F2*2"), f.SetCellFormula("Sheet1", "G3", `IF(B2="Zeb Quill",1,0)`),
		f.AddComment("Sheet1", excelize.Comment{Cell: "H2", Author: "Odo", Text: "Ask Zeb"}),
		f.SetHeaderFooter("Sheet1", &excelize.HeaderFooterOptions{OddHeader: `&LIlsa &BVarn&R&P`}),
		f.SetCellHyperLink("Sheet1", "B2", "mailto:zeb@example.org", "External"),
		f.SetSheetRow("Varn", "A1", &[]any{"MRN", 4471902}), f.SetSheetVisible("Varn", false),
		f.SetDocProps(&excelize.DocProperties{Creator: "Zeb", Title: "For Ilsa"}),
		f.SetDefinedName(&excelize.DefinedName{Name: "Quill", RefersTo: "Sheet1!$A$1"}),
	))
	return must(f.WriteToBuffer()).String()
}

func TestAWorkbookKeepsNoNameAnywhere(t *testing.T) {
	for _, job := range []format.Job{{}, {Columns: []string{"notes", "seen"}, Hide: []string{"name,mrn"}}} {
		out, summary, err := redactedFile(t, "a.xlsx", workbook(), job)
		checkNoIdentifier(t, unzipped(must(out, err)))
		f := must(excelize.OpenReader(strings.NewReader(out)))
		same(t, "the cells", must(f.GetRows("Sheet1")), "[[id name mrn seen ward dose twice notes] "+
			"[007 [Name] [ID] [Date] Cardiology 2.5  [Name] saw [Name].] [008    TRUE   =1+2]]")
		same(t, "text, a number and formulas", fmt.Sprint(must(f.GetCellType("Sheet1", "H3")) == excelize.CellTypeInlineString,
			must(f.GetCellType("Sheet1", "F2")) == excelize.CellTypeUnset, must(f.GetCellFormula("Sheet1", "G2")),
			must(f.GetCellFormula("Sheet1", "G3")), must(f.GetCellFormula("Sheet1", "H3"))), "true trueF2*2")
		same(t, "the hidden sheet", fmt.Sprint(must(f.GetSheetVisible("(Name)")), must(f.GetRows("(Name)"))), "false [[MRN [ID]]]")
		same(t, "the comment and the header", must(f.GetComments("Sheet1"))[0].Text+must(f.GetHeaderFooter("Sheet1")).OddHeader,
			"Ask [Name]&L[Name]&B&R&P")
		same(t, "what is removed", summary.Removed, "map[defined names:1 formulas:1 links:1]")
	}
}

func TestMarkupThatCannotBeRedactedIsRefused(t *testing.T) {
	broken, bomb := wordDocument(), new(bytes.Buffer)
	broken["word/header1.xml"] = "<w:hdr>Zeb"
	withSheet := func(cells string) string {
		return zipped(map[string]string{"xl/worksheets/sheet1.xml": "<worksheet><sheetData>" + cells + "</sheetData></worksheet>"})
	}
	z := zip.NewWriter(bomb)
	must(z.CreateRaw(&zip.FileHeader{Name: "xl/a.xml", UncompressedSize64: 1 << 40}))
	must(0, z.Close())
	for _, c := range []struct {
		name, content string
		job           format.Job
		want          string
	}{
		{"a.xlsx", workbook(), format.Job{Columns: []string{"notes"}}, `"name" (Name, by its heading)`},
		{"a.xlsx", workbook(), format.Job{Columns: []string{"note"}}, `there is no column "note"`},
		{"a.xlsx", workbook(), format.Job{Out: "a.csv"}, "give the output the extension .xlsx"},
		{"a.xlsx", workbook()[:500], format.Job{}, "damaged"},
		{"a.xlsx", bomb.String(), format.Job{}, "the limit of 128 MiB"},
		{"a.xlsx", withSheet(strings.Repeat(`<row><c r="XFD1"/></row>`, 200)), format.Job{}, "the limit of 2 million cells"},
		{"a.xlsx", withSheet(`<mergeCell ref="A1:XFD1048576"/>`), format.Job{}, "the limit of 2 million cells"},
		{"a.docx", zipped(map[string]string{"word/a.xml": strings.Repeat("<p/>", 3_000_001)}), format.Job{}, "the limit of 3 million"},
		{"a.docx", "", format.Job{}, "damaged"},
		{"a.xlsm", workbook(), format.Job{}, "macros cannot be checked"},
		{"a.docx", zipped(broken), format.Job{}, `its part "word/header1.xml" cannot be read`},
		{"a.docx", zipped(wordDocument()), format.Job{Columns: []string{"notes"}}, "has no columns"},
		{"a.pptx", zipped(map[string]string{"ppt/a.xml": "Zeb"}), format.Job{}, "neither a .docx nor an .xlsx"},
		{"a.html", "<object>Zeb", format.Job{}, "has no end tag"},
	} {
		_, _, err := redactedFile(t, c.name, c.content, c.job)
		wantError(t, err, c.want, c.name)
	}
}
