package nerlib

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/data/format"
)

// runJob runs one with a model that takes every "Ilsa" for a name.
func runJob(ctx context.Context, job format.Job, redacts bool) (*format.Outcome, error) {
	if redacts {
		return must(titled().NewRedactingStream(Options{})).Run(ctx, job)
	}
	return must(titled().NewStream(Options{})).Run(ctx, job)
}

// A fileSet maps names to contents.
type fileSet map[string]string

// save writes the files into a new folder.
func (f fileSet) save(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range f {
		path := filepath.Join(dir, name)
		must(0, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)))
	}
	return dir
}

// runOn returns what a job prints for a file, or for standard input if the name is "-".
func runOn(t testing.TB, name, content string, redacts bool, job format.Job) (string, error) {
	var out strings.Builder
	job.Path, job.Input, job.Output = name, strings.NewReader(content), &out
	if name != "-" {
		job.Path = filepath.Join(fileSet{name: content}.save(t), name)
	}
	_, err := runJob(t.Context(), job, redacts)
	return out.String(), err
}

func inUTF16(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String("\ufeff" + text)
	return encoded
}

// In these, Ilsa is to be hidden, and ILSA stands for an Ilsa in a column that is passed.
var ownTables = []struct{ name, columns, content string }{
	{"plain.csv", "notes", "id,notes,by\n007,Ilsa left,ILSA\n2,,\n3,Ilsa,x"},
	{"excel.csv", "Notes", "\ufeff\"id\";\"NOTES \";\"sum\"\r\n\"1\";\"say \"\"Ilsa\"\";\r\nIlsa\";=1+2\r\n\r\n;;\r\n2;a, Ilsa;1,5\r\n"},
	{"titled.csv", "notes", "sep=,\nWard 5, notes of May\n\n,,\nid,notes,n\n1,Ilsa,12345678901234567890\n2, \"Ilsa, x\" ,3\n3,Ilsa\n"},
	{"mac.csv", "notes", "id,notes\r1,Ilsa\r2,\"a\rIlsa\"\r"},
	{"python.csv", "notes", "id,notes\r\r\n1,Ilsa\r\r\n"},
	{"single.csv", "notes", "notes\nIlsa, who left, and Ilsa\n\"Ilsa\" said\n"},
	{"two.csv", "a,b", "a,x,b,a\nIlsa,ILSA,Ilsa,Ilsa\n"},
	{"comma.csv", "a, b", "\"a, b\",a,b\nIlsa,ILSA,ILSA\n"},
	{"headless.csv", "2", "2,Ilsa left\nILSA,Ilsa\n"},
	{"pandas.csv", "1", "0,1\nILSA,Ilsa\n"},
	{"flags.tsv", "notes", "id\tnotes\tflag\n1\tIlsa left us\tO\n2\t\"Ilsa\" said 5\"\tO\n3\t\"a\tIlsa\nb\"\tO\n"},
	{"quotes.tsv", "notes", "by\tnotes\n\"x\tIlsa\n5\"\tIlsa\n"},
	{"bars.txt", "notes", "id|notes\n1|Ilsa, x\n"},
	{"-", "notes", "id\tnotes\n1\tIlsa\n"},
	{"lines.jsonl", "notes", "\ufeff{\"z\": 12345678901234567890.10, \"notes\" : \"<\\u00e9> \\\"Ilsa\\\"\\n\", \"a\":\"ILSA\\/\"}\r\n\r\n" +
		`{"notes":NaN,"x":-Infinity,"notes":"NaN Ilsa","notes":null}` + "\n{}\n" + `{"Notes":"é Ilsa","notes":["Ilsa",{"k":"Ilsa"},5]}`},
	{"list.json", "chat.says", "[\n {\"chat\": [\n  {\"who\": \"ILSA\", \"says\": \"Ilsa\"}\n ]},\n {\"chat.says\": \"Ilsa\"}\n]\n"},
	{"-", "notes", `{"x":NaN,"notes":"Ilsa"}` + "\n"},
}

func TestARedactedTableKeepsEveryOtherByte(t *testing.T) {
	passed := []string{"by", "n", "x", "z", "a", "b", "0", "1", "chat.who"}
	for _, c := range ownTables {
		for i, encode := range []func(string) string{strings.Clone, inUTF16} {
			content := c.content
			if i > 0 {
				content = strings.TrimPrefix(content, "\ufeff")
			}
			given := encode(strings.ReplaceAll(content, "ILSA", "Ilsa"))
			want := encode(strings.NewReplacer("Ilsa", "[Name]", "ILSA", "Ilsa").Replace(content))
			if got, err := runOn(t, c.name, given, true, format.Job{Columns: []string{c.columns}, Pass: passed}); got != want || err != nil {
				t.Errorf("%s: %v\n got %q\nwant %q", c.name, err, got, want)
			}
		}
	}
}

func TestATaggedTableGainsItsEntities(t *testing.T) {
	const ilsa = `[{"start":2,"end":6,"label":"Name","text":"Ilsa","probability":1}]`
	quoted := `"` + strings.ReplaceAll(ilsa, `"`, `""`) + `"`
	for _, c := range []struct{ name, columns, content, want string }{
		{"a.csv", "t", "Title\r\nt,n\r\né Ilsa,1\r\n\r\nx\r\nx,2,", "Title\r\nt,n,entities\r\né Ilsa,1," + quoted + "\r\n\r\nx,,[]\r\nx,2,[],"},
		{"a.tsv", "=a,b", "=a\tb\nx\té Ilsa\n", "=a\tb\tentities__a\tentities_b\nx\té Ilsa\t[]\t" + ilsa + "\n"},
		{"a.jsonl", "t", `{"t":"é Ilsa" }` + "\n{}\n" + `{"t":"","entities":1e400}`,
			`{"t":"é Ilsa","entities":` + ilsa + " }\n" + `{"entities":[]}` + "\n" + `{"t":"","entities":1e400,"entities_t":[]}`},
		{"a.jsonl", "t", `{"t":["","é Ilsa"]}`, `{"t":["","é Ilsa"],"entities":` + strings.Replace(ilsa, "}", `,"path":"t.1"}`, 1) + "}"},
		{"empty.csv", "t", "\n", "\n"},
	} {
		if got, err := runOn(t, c.name, c.content, false, format.Job{Columns: []string{c.columns}}); got != c.want || err != nil {
			t.Errorf("%s: %v\n got %s\nwant %s", c.name, err, got, c.want)
		}
	}
}

func TestRandomTablesReadBackAsGoReadsThem(t *testing.T) {
	parts := []string{"Ilsa", " ", " ", ",", ";", `"`, "\n", "é", "x", "=", "\t"}
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		rows, separator := [][]string{{"id", "notes", "rest"}}, rune(",;|"[seed%3])
		for i := range 1 + r.IntN(6) {
			row := []string{fmt.Sprint(i), "", ""}
			for range r.IntN(12) {
				row[1+r.IntN(2)] += parts[r.IntN(len(parts))] + "."
			}
			rows = append(rows, row)
		}
		var file strings.Builder
		w := csv.NewWriter(&file)
		w.Comma, w.UseCRLF = separator, seed%2 == 0
		_ = w.WriteAll(rows)
		for _, redacts := range []bool{false, true} {
			job := format.Job{Columns: []string{"notes"}}
			if redacts {
				job.Pass = []string{"rest"}
			}
			out, errRun := runOn(t, "-", file.String(), redacts, job)
			reader := csv.NewReader(strings.NewReader(out))
			reader.Comma = separator
			got, err := reader.ReadAll()
			if errRun != nil || err != nil || len(got) != len(rows) {
				t.Fatalf("%q gives %q: %v, %v", file.String(), out, errRun, err)
			}
			for i := 1; i < len(rows); i++ {
				want, found := slices.Clone(rows[i]), []data.Entity{}
				if redacts {
					want[1] = strings.ReplaceAll(want[1], "Ilsa", "[Name]")
				} else if json.Unmarshal([]byte(got[i][3]), &found) != nil || len(found) != strings.Count(want[1], "Ilsa") {
					t.Fatalf("%q has the entities %s", want[1], got[i][3])
				}
				if !slices.Equal(got[i][:3], want) {
					t.Fatalf("got %q, want %q", got[i], want)
				}
			}
		}
	}
}

func TestWhatCannotBeRedactedSafelyIsRefused(t *testing.T) {
	for _, c := range []struct{ name, column, content, want string }{
		{"a.csv", "", "id,notes\n1,\"Ilsa, x\"\n", `the columns "id", "notes"; name those to redact with Job.Columns`},
		{"-", "", "id;notes\n1;Ilsa left, x\n2;y\n", `the columns "id", "notes"`},
		{"a.tsv", "", "id\tnotes\tflag\n1\tIlsa\tO\n2\tVarn\tO\n", `the columns "id", "notes", "flag"`},
		{"a.txt", "", "id\tnotes\tflag\n1\tIlsa left us\tO\n2\tand came back\tO\n", `the columns "id", "notes", "flag"`},
		{"a.jsonl", "", `{"id":1,"text":"Ilsa"}`, `the keys "id", "text"`},
		{"a.jsonl", "", `{"text":"Ilsa","labels":["urgent"]}` + "\n" + `{"text":"","by":1}`, `the keys "text", "labels"; name`},
		{"a.rtf", "", `{\rtf1\ansi \'49lsa}`, "this is RTF"},
		{"a.eml", "", "To: x\nContent-Transfer-Encoding: base64\n\nSWxzYQ==\n", "an encoded e-mail"},
		{"a.jsonl", "", `{"text":"🚀 Ilsa","label":[[3,17,"N"]]}`, "name the key of the text with Job.Columns"},
		{"a.csv", "note", "id,notes\n1,Ilsa\n", `there is no column "note"; it has "id", "notes"`},
		{"a.csv", "name", "key,value\nname,Ilsa\n", `there is no column "name"`},
		{"a.jsonl", "note", `{"id":1,"notes":"Ilsa"}`, `there is no key "note"; it has "id", "notes"`},
		{"a.csv", "notes", "notes,n\nx, Ilsa,1\n", "a.csv:2: the table has 2 columns and this row has 3"},
		{"a.csv", "notes", "id,notes\n1,seen by\nIlsa\n", "a.csv:3: the table has 2 columns and this row has 1"},
		{"a.csv", "notes", "id,notes,n\n1,seen by\nIlsa,2\n", "a.csv:3: the table has 3 columns and this row has 2"},
		{"a.csv", "notes", "id,notes\n1,\"a\nb\"\n2,\"Ilsa\n3,x\n", "a.csv:4: a cell's opening quote"},
		{"a.csv", "notes", "id,notes,ward\n2,A neighbour, Ilsa Varn called.\n", `a.csv:2: the text in the column "notes" seems to run on`},
		{"a.jsonl", "note.text", `{"note":{"text":""}}` + "\n" + `{"note":"Ilsa"}`, `a.jsonl:2: the key "note" holds a value`},
		{"a.csv", "notes", "id,name,mrn,notes\n1,Zeb Quill,12345,Ilsa\n", `"name" (Name, by its heading), "mrn" (ID, by its heading)`},
		{"a.csv", "notes", "who,notes\nIlsa,left\n", `"who" (Name, on line 2). For each, say Job.Hide`},
		{"a.csv", "notes", "x,notes\nnone,left\nzeb@example.org,Ilsa\n", `"x" (Email, on line 3)`},
		{"a.csv", "notes", "id,xyz,notes\n10001,448812,Ilsa\n10002,448977,left\n", `identifiers: "xyz" (its values look like record numbers).`},
		{"a.jsonl", "t", `{"t":"","patient":{"name":{"last":"Quill"}}}`, `"patient.name.last" (Name, by its heading)`},
		{"a.jsonl", "t", `{"t":""}` + "\n" + `{"other":"We saw Ilsa in the ward."}`, `"other" (Name, on line 2)`},
		{"a.jsonl", "t", "{\"t\":\"\"}\n{\"t\":\"Ilsa\n", "a.jsonl:2: the JSON record is cut off"},
		{"a.jsonl", "t", "{\"t\":\"\"}\n{t:\"Ilsa\"}", "a.jsonl:2: the record is not valid JSON"},
		{"a.jsonl", "t", "{\"t\":\"\"}\n\"Ilsa\"", "a.jsonl:2: a record must be a JSON object"},
		{"a.jsonl", "t", `{"t":` + strings.Repeat("[", 200), "deeper than the limit"},
	} {
		out, err := runOn(t, c.name, c.content, true, format.Job{Columns: strings.Fields(c.column)})
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(out, "Ilsa") {
			t.Errorf("%q gives %q and %v, want %q", c.content, out, err, c.want)
		}
	}
}

func TestEveryColumnIsChecked(t *testing.T) {
	notes, late := []string{"notes"}, strings.Repeat("ok,left\n", 1200)
	for _, c := range []struct {
		name, content string
		job           format.Job
		want          string
	}{
		{"ordinary.csv", "id,ward,sex,age,drug_name,amount,notes\n1,Cardiology,F,71,Warfarin,12345678,Ilsa\n", format.Job{Columns: notes},
			"id,ward,sex,age,drug_name,amount,notes\n1,Cardiology,F,71,Warfarin,12345678,[Name]\n"},
		{"hidden.csv", "name,mrn,age,notes\n\"Quill, Zeb\",12345,42,\"ZEB, 42, has 12345\"\n,NA,7,42 and Zeb\n",
			format.Job{Columns: notes, Hide: []string{"name,mrn", "age"}},
			"name,mrn,age,notes\n\"[Name]\",[ID],[Hidden],\"[Name], [Hidden], has [ID]\"\n,NA,[Hidden],42 and Zeb\n"},
		{"spelled.csv", "mrn,notes\n0448812,448812\n448-813,448813\n448814.0,0448814\n1,1 tablet\n12,12 is 4.12 or 12 mg\n",
			format.Job{Columns: notes, Hide: []string{"mrn"}},
			"mrn,notes\n[ID],[ID]\n[ID],[ID]\n[ID],[ID]\n[ID],1 tablet\n[ID],[ID] is 4.12 or 12 mg\n"},
		{"named.csv", "mrn,notes\n12345,see 12345\n", format.Job{Columns: []string{"mrn", "notes"}}, "mrn,notes\n[ID],see [ID]\n"},
		{"found.csv", "Notes on Varn\nstatus,notes\nwith varn,Ilsa Varn\n", format.Job{Columns: notes},
			"Notes on [Name]\nstatus,notes\nwith [Name],[Name]\n"},
		{"late.csv", "x,notes\n" + late + "zeb@example.org,left\n", format.Job{Columns: notes}, "x,notes\n" + late + "[Email],left\n"},
		{"tagged.csv", `notes,entities` + "\n" + `Ilsa met Zeb,"[{""start"":9,""end"":12,""label"":""Name"",""text"":""Z\u0065b""}]"`,
			format.Job{Columns: notes}, `notes,entities` + "\n" + `[Name] met [Name],"[]"`},
		{"tagged.jsonl", `{"notes":"Ilsa","entities":[{"start":0,"end":4,"label":"Name","text":"Ilsa"}]}`, format.Job{Columns: notes},
			`{"notes":"[Name]","entities":[]}`},
		{"keys.jsonl", `{"notes":"Ilsa Varn","votes":{"varn":1,"zeb@example.org":2},"mrn":12345}`, format.Job{Columns: notes,
			Hide: []string{"mrn"}},
			`{"notes":"[Name]","votes":{"[Name]":1,"[Email]":2},"mrn":"[ID]"}`},
		{"Ilsa.csv", "notes\nleft\n", format.Job{Columns: notes, Format: "jsonl"}, `{"id":"[Name]:2","text":"left"`},
	} {
		if got, err := runOn(t, c.name, c.content, true, c.job); !strings.HasPrefix(got, c.want) || err != nil {
			t.Errorf("%s: %v\n got %.200q\nwant %.200q", c.name, err, got, c.want)
		}
	}
	_, err := runOn(t, "a.csv", "name,notes\nZeb,left\n", true, format.Job{Columns: notes, Hide: []string{"nmae"}})
	wantError(t, err, `there is no column "nmae"`)
}

func TestDatesAreShiftedByPatient(t *testing.T) {
	shifted := func(key, table string) [][]string {
		var out strings.Builder
		s := must(titled().NewRedactingStream(Options{Hiding: &Hiding{ShiftDates: true, Pseudonyms: true, Key: []byte(key)}}))
		must(s.Run(t.Context(), format.Job{
			Path: filepath.Join(fileSet{"a.csv": "pid,notes\n" + table}.save(t), "a.csv"), Columns: []string{"notes"}, Patient: "pid", Output: &out,
		}))
		return must(csv.NewReader(strings.NewReader(out.String())).ReadAll())[1:]
	}
	day := func(layout, text string) time.Time { return must(time.Parse(layout, text)) }
	filler := strings.Repeat("C,"+strings.Repeat("x", 100)+"\n", 1000) // the date that shows the order lies past the head of the file
	rows := shifted("one", "A,2020-02-27\nA,3 March 2020\nA,04/03/2020\nB,2020-02-27\n,2020-02-27\nA,March 2020\n"+filler+"C,25/12/2020\n")
	first := day(time.DateOnly, rows[0][1])
	same(t, "the days between a patient's dates",
		[]float64{day("2 January 2006", rows[1][1]).Sub(first).Hours() / 24, day("02/01/2006", rows[2][1]).Sub(first).Hours() / 24}, "[5 6]")
	if rows[0][1] == "2020-02-27" || rows[0][1] == rows[3][1] || rows[0][0] != rows[1][0] || rows[0][0] == rows[3][0] ||
		!strings.HasPrefix(rows[0][0], "[") || !strings.HasPrefix(rows[4][1], "[Date ") || !strings.HasPrefix(rows[5][1], "[Date ") {
		t.Errorf("the rows are %q", rows[:6])
	}
	again := shifted("one", "A,2020-02-27\nA,04/03/2020\n")
	if again[0][1] != rows[0][1] || !strings.HasPrefix(again[1][1], "[Date ") || shifted("two", "A,2020-02-27\n")[0][1] == rows[0][1] {
		t.Errorf("in a file that does not show the order of days and months, the rows are %q", again)
	}
}

func TestTextIsWrittenBackInTheSameBytes(t *testing.T) {
	for _, c := range []struct{ content, encoding string }{
		{"we \tleft  \r\n\r\nlate", ""},
		{"\ufeffwe\n", ""},
		{"\ufeffwe é\n", "latin1"},
		{"ni\xf1o\n", "latin-1"},
		{"\xff\xfeM\x00\xf1\x00", ""},
		{"\xfe\xff\x00M\x00\xf1", ""},
		{"M\x00\xf1\x00", "utf_16le"},
		{" \n\n", ""},
		{"", ""},
		{strings.Repeat("A nin\u0303o left\u00a0the ward.  \n", 20_000), ""},
	} {
		if got, err := runOn(t, "a.txt", c.content, true, format.Job{Read: format.Options{Encoding: c.encoding}}); got != c.content ||
			err != nil {
			t.Errorf("%.40q came back as %.40q (%v)", c.content, got, err)
		}
	}
}

func TestProseAndCorporaAreNoTables(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"a.txt", "Dear Ilsa, hello\nSeen by us, today\n", "Dear [Name], hello\nSeen by us, today\n"},
		{"a.txt", "Name:\tIlsa\nAge:\t5\n", "Name:\t[Name]\nAge:\t5\n"},
		{"a.txt", "Dear Ilsa,\nRegards,\n", "Dear [Name],\nRegards,\n"},
		{"a.txt", "\tIlsa came\n\tShe left\n", "\t[Name] came\n\tShe left\n"},
		{"a.txt", "•\tIlsa came\n•\tShe left\n", "•\t[Name] came\n•\tShe left\n"},
		{"-", " \n", " \n"},
		{"a.tsv", "Ilsa\tB-PER\nleft\tO\n", "[Name] left"},
		{"a.jsonl", `{"text":"Ilsa left","entities":[]}`, "[Name] left"},
	} {
		if got, err := runOn(t, c.name, c.content, true, format.Job{}); got != c.want || err != nil {
			t.Errorf("%q gives %q and %v", c.content, got, err)
		}
	}
}

func TestAByteThatTheEncodingLacksIsRefused(t *testing.T) {
	for encoding, texts := range map[string][2]string{"latin1": {"\xe9 Ilsa", "\x81"}, "shift_jis": {"\x82\xa0 Ilsa", "\x81\xff"}} {
		job := format.Job{Read: format.Options{Encoding: encoding}}
		if got, err := runOn(t, "-", texts[0], true, job); got != strings.Replace(texts[0], "Ilsa", "[Name]", 1) {
			t.Errorf("%s gives %q and %v", encoding, got, err)
		}
		if _, err := runOn(t, "-", "\n"+texts[1], true, job); err == nil || !strings.Contains(err.Error(), "stdin:2: a byte has no meaning") {
			t.Errorf("%s gives %v", encoding, err)
		}
	}
}

func FuzzTable(f *testing.F) {
	for _, c := range ownTables {
		f.Add(c.columns, c.content)
	}
	f.Fuzz(func(t *testing.T, column, content string) {
		job := format.Job{Columns: []string{column}}
		plain := !strings.HasPrefix(content, "\x1f") && !strings.HasPrefix(content, "BZh") && utf8.ValidString(content)
		got, err := runOn(t, "-", content, true, job)
		if err == nil && plain && got != content && strings.Count(got, "[") == strings.Count(content, "[") &&
			!strings.ContainsAny(content, `\<[`) {
			t.Errorf("with nothing to hide, %q became %q", content, got)
		}
		_, _ = runOn(t, "-", content, false, job)
	})
}

func TestKeepingDatesDoesNotPassDatesOfBirthInSilence(t *testing.T) {
	for heading, refused := range map[string]bool{"dob": true, "Date of Birth": true, "visit_date": false} {
		stream := must(hier(sure, "T1").NewRedactingStream(Options{Hiding: &Hiding{Keep: []string{"Date"}}}))
		path, out := filepath.Join(t.TempDir(), "a.csv"), new(bytes.Buffer)
		must(0, os.WriteFile(path, []byte(heading+",notes\n1950-02-03,left\n"), 0o600))
		_, err := stream.Run(t.Context(), format.Job{Path: path, Columns: []string{"notes"}, Output: out})
		if (err != nil) != refused || strings.Contains(out.String(), "1950") == refused {
			t.Errorf("under %q it gives %q and %v", heading, out, err)
		}
	}
}
