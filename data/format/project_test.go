package format

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func xmi(text, annotations string) string {
	return `<?xml version="1.1" encoding="UTF-8"?><xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" ` +
		`xmlns:custom="http:///webanno/custom.ecore">` + "\n" + annotations + `<cas:Sofa xmi:id="1" sofaString="` + text + `"/></xmi:XMI>` + "\n"
}

func TestAProjectIsReadByOneLayer(t *testing.T) {
	tsv := func(layers, word, cells string) string {
		return "#FORMAT=WebAnno TSV 3.3\n" + layers + "\n\n#Text=" + word + "\n1-1\t0-3\t" + word + "\t" + cells + "\n"
	}
	const negation, entity = "#T_SP=webanno.custom.Negation|value\n", "#T_SP=webanno.custom.Entity|value\n"
	archive := func(name, content string) string {
		return zippedAt("", fileSet{name: content, "TypeSystem.xml": "<typeSystemDescription/>"})
	}
	for name, project := range map[string]fileSet{
		"TSV": {
			"annotation/a.txt/ada.tsv": tsv(negation+entity, "Ulm", "_\tLOC\t"), "annotation/b.txt/ada.tsv": tsv(negation, "Not", "cue\t"),
			"annotation/c.txt/ada.tsv": tsv("", "Yes", ""),
		},
		"XMI": {
			"annotation/a.txt/ada.zip":         archive("ada.xmi", xmi("Ulm", `<custom:Entity sofa="1" begin="0" end="3" value="ORG"/>`)),
			"curation/a.txt/CURATION_USER.zip": archive("CURATION_USER.xmi", xmi("Ulm", `<custom:Entity sofa="1" begin="0" end="3" value="LOC"/>`)),
			"annotation/b.txt/ada.zip":         archive("ada.xmi", xmi("Not", `<custom:Negation sofa="1" begin="0" end="3" value="cue"/>`)),
			"annotation/c.txt/ada.zip":         archive("ada.xmi", xmi("Yes", "")),
		},
	} {
		project["exportedproject.json"], project["annotation_ser/a.txt/ada.ser"] = `{"name":"p"}`, "\xac\xed\x00\x05"
		project["source/a.txt"], project["event.log"] = "Ulm", `{"event":"opened"}`
		for _, path := range []string{project.save(t), saved(t, "p.zip", zippedAt("", project))} {
			c, summary, err := Read(t.Context(), "test", []string{path}, Options{})
			if err != nil {
				t.Fatal(name, err)
			}
			if got := show(c); got != "[Ulm LOC] // Not // Yes" || !strings.Contains(fmt.Sprint(summary.Notes), `layer "Negation" left out`) {
				t.Errorf("%s: got %s and %v", name, got, summary.Notes)
			}
			if got := entitiesOf(mustRead(t, Options{Layer: "negation"}, path)); got != "cue:Not" {
				t.Errorf("%s: the other layer has %s", name, got)
			}
			_, _, err = Read(t.Context(), "test", []string{path}, Options{Layer: "Hedge"})
			if !strings.Contains(fmt.Sprint(err), `"Entity.value" has`) {
				t.Errorf("%s: a layer that is not there gives %v", name, err)
			}
		}
	}
	wantError(t, fileSet{"a.tsv": tsv(negation, "Not", "cue"), "b.tsv": tsv("#T_SP=webanno.custom.Drug|value\n", "Tar", "oil")}.save(t),
		"name one with Options.Layer")
	wantError(t, fileSet{"exportedproject.json": "{}", "annotation_ser/a.txt/ada.ser": "\xac"}.save(t), "secondary format")
}

func TestEachCellOfAColumnIsADocument(t *testing.T) {
	book := excelize.NewFile()
	for i, row := range [][]string{{"Ward notes"}, {}, {"id", "Note"}, {"1", "Odo left,\n\nfor Ulm."}, {"2"}, {"3", "Well"}} {
		if err := book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row); err != nil {
			t.Fatal(err)
		}
	}
	workbook := filepath.Join(t.TempDir(), "a.xlsx")
	if err := book.SaveAs(workbook); err != nil {
		t.Fatal(err)
	}
	table := saved(t, "a.csv", "id;note\n1;\"Odo left,\n\nfor Ulm.\"\n2;\n3;Well\n")
	records := saved(t, "a.jsonl", `{"note":"Odo left,\n\nfor Ulm."}`+"\n"+`{"note":""}`+"\n"+`{"id":3,"note":"Well"}`)
	for _, path := range []string{workbook, table, records} {
		for _, given := range []string{path, filepath.Dir(path)} {
			c, summary, err := Read(t.Context(), "test", []string{given}, Options{Columns: []string{"note"}})
			if err != nil {
				t.Fatal(err)
			}
			if got := fmt.Sprintf("%q %s %d", textsOf(c), c.Documents[1].ID, len(summary.Notes)); got != `["Odo left,\n\nfor Ulm." "Well"] a_3 1` {
				t.Errorf("%s: got %s and %v", given, got, summary.Notes)
			}
		}
		_, _, err := Read(t.Context(), "test", []string{path}, Options{Columns: []string{"nte"}})
		if !strings.Contains(fmt.Sprint(err), `"nte"`) {
			t.Errorf("%s: a column that is not there gives %v", path, err)
		}
		wantError(t, path, "Options.Columns")
	}
}

func TestPlainTextHasNothingToReport(t *testing.T) {
	_, summary, err := Read(t.Context(), "test", []string{saved(t, "a.txt", "She left the ward on foot today.")}, Options{})
	if err != nil || len(summary.Notes) > 0 {
		t.Errorf("got %v, %v", summary, err)
	}
}
