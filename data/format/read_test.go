package format

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/files"
)

const nestedJSON = `{"text":"Bank of Oslo","label":[[8,12,"LOC"],[0,12,"ORG"]]}`

func TestHardCases(t *testing.T) {
	for _, c := range []struct {
		name, text string
		opts       Options
		want, note string
	}{
		{name: "hashtags", text: "#Tromso\tB-LOC\n#\tO\n", want: "[#Tromso LOC]|#"},
		{name: "hashtags and spaces", text: "# O\n#Tromso B-LOC\n", want: "#|[#Tromso LOC]"},
		{name: "comments", text: "# sent_id = 4\n# made by hand\nInes\tB-PER\n", want: "[Ines PER]"},
		{name: "no blank after DOCSTART", text: "-DOCSTART- O\nInes B-PER\n", want: "[Ines PER]"},
		{name: "space in a token", text: "12 500\tB-NUM\n", want: "[12 500 NUM]"},
		{name: "hyphen in a type", text: "Dune\tB-creative-work\n", want: "[Dune creative-work]"},
		{name: "space in a type", text: "Ilsa\tB-First Name\n", want: "[Ilsa First Name]"},
		{name: "BOM", text: "\ufeffInes B-PER\n", want: "[Ines PER]"},
		{name: "IOB1", text: "a I-ORG\nb I-ORG\n", want: "[a|b ORG]", note: "IOB1"},
		{name: "IOBES", text: "a B-X\nb E-X\nc B-X\nd E-X\ne S-X\nf I-X\n", want: "[a|b X]|[c|d X]|[e X]|[f X]"},
		{name: "no types", text: "a B\nb I\nc O\n", want: "[a|b Entity]|c", note: "without a type"},
		{name: "small letters", text: "a b-per\nb i-per\nc o\n", want: "[a|b per]|c"},
		{name: "aligned by tabs", text: "a\t\tB-X\nlonger\tO\n", want: "[a X]|longer"},
		{name: "empty word", text: "a\tB-X\n \tO\n", want: "[a X]|_", note: "empty words"},
		{name: "several tags", text: "a\tB-X,B-Y\n", want: "[a X]", note: "several tags"},
		{name: "a bracket first", text: "{\tO\n\"\tO\na\tB-X\n", want: "{|\"|[a X]"},
		{name: "CR CR LF", text: "word,tag\r\r\na,B-X\r\r\nb,I-X\r\r\n", want: "[a|b X]"},
		{name: "headings in Swedish", text: "ord;etikett\na;B-X\nb;O\n", want: "[a X]|b", note: "title"},
		{name: "numbered sentences", text: "1,a,B-X\n1,b,O\n1,c,O\n2,d,O\n2,e,O\n", want: "[a X]|b|c / d|e"},
		{name: "all quoted", text: "\"a\"\t\"B-X\"\n\"\"\"\"\t\"O\"\n", want: "[a X]|\""},
		{name: "remarks on a blank row", text: "word;tag;remark\na;B-X;\n;;checked\nb;O;\n", want: "[a X] / b"},
		{name: "an index from pandas", text: "\tword\t\ttag\n0\ta\t\tB-X\n1\tb\t\tO\n", want: "[a X]|b"},
		{name: "a short title", text: "My corpus\n\na B-X\nb O\n", want: "[a X]|b", note: "title"},
		{name: "a title as wide as a row", text: "Notes of last spring\na DT B-NP B-X\nb NN I-NP O\n", want: "[a X]|b", note: "title"},
		{name: "offsets from a spreadsheet", text: `{"text":"a b","label":[[2.0,"3","X"]]}`, want: "a|[b X]"},
		{name: "two files in one", text: "\ufeffa B-X\n\n\ufeffb O\n", want: "[a X] / b"},
		{name: "tokens from a spreadsheet", text: `{"text":"a's","tokens":[{"start":0.0,"end":3.0}],"spans":[]}`, want: "a's"},
		{name: "chunks and no entity", text: "a DT B-NP O\nb NN I-NP O\n", want: "a|b", note: "without finding any entity"},
		{name: "chosen column", text: "a B-X O\nb O B-Y\n", opts: Options{TagColumn: 2}, want: "[a X]|b"},
		{name: "numbered tags", text: "a 1\nb 2\nc 0\n", opts: Options{Labels: []string{"O", "B-X", "I-X"}}, want: "[a|b X]|c"},
		{name: "O is not 0", text: `{"tokens":["a","b"],"ner_tags":[0,1]}`, opts: Options{Labels: []string{"B-X", "O"}}, want: "[a X]|b"},
		{name: "Latin-1", text: "G\xe4vle B-LOC\n", opts: Options{Encoding: "Latin-1"}, want: "[Gävle LOC]"},
		{name: "code points", text: `{"text":"🚀 Oslo","spans":[{"start":2,"end":6,"label":"LOC"}]}`, want: "🚀|[Oslo LOC]"},
		{name: "UTF-16 units", text: `{"text":"🚀 Oslo","spans":[{"start":3,"end":7,"label":"LOC","text":"Oslo"}]}`, want: "🚀|[Oslo LOC]",
			note: "UTF-16"},
		{name: "edge in a word", text: `{"text":"on 03/091988","label":[[3,8,"DATE"]]}`, want: "on|[03|/|09 DATE]|1988", note: "splits a word"},
		{name: "outermost", text: nestedJSON, opts: Options{Nested: "outermost"}, want: "[Bank|of|Oslo ORG]", note: "nested"},
		{name: "innermost", text: nestedJSON, opts: Options{Nested: "innermost"}, want: "Bank|of|[Oslo LOC]", note: "nested"},
		{name: "crossing", text: `{"text":"a b c","label":[[2,5,"Y"],[0,3,"X"]]}`, opts: Options{Nested: "outermost"},
			want: "[a|b X]|c", note: "overlapping"},
		{name: "a line over 64 KiB", text: strings.Repeat("x", 70_000) + "\tB-X\nb\tO\n", want: "[" + strings.Repeat("x", 70_000) + " X]|b"},
		{name: "a sentence of 25,000 tokens", text: strings.Repeat("a O\n", 25_000) + "b B-X\n", want: strings.Repeat("a|", 25_000) + "[b X]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			corpus, summary, err := Read(t.Context(), "test", []string{saved(t, "a.txt", c.text)}, c.opts)
			if err != nil {
				t.Fatal(err)
			}
			if got := show(corpus); got != c.want {
				t.Errorf("got %.200s, want %.200s", got, c.want)
			}
			if c.note != "" && !slices.ContainsFunc(summary.Notes, func(n Note) bool {
				return strings.Contains(n.What.String(), c.note) && n.Count > 0 && (strings.Contains(n.First, "a.txt") || n.First == "a_1")
			}) {
				t.Errorf("no note on %q in %v", c.note, summary.Notes)
			}
		})
	}
}

func TestBadInputGetsOneClearMessage(t *testing.T) {
	var manyTags strings.Builder
	for i := range 1001 {
		fmt.Fprintf(&manyTags, "a B-T%d\n", i)
	}
	one := func(text string) fileSet { return fileSet{"a.txt": text} }
	for _, c := range []struct {
		files fileSet
		opts  Options
		want  string // its parts are parted by "…"
	}{
		{files: one("a\tO\nb\tB-\n"), want: `a.txt:2: …"B-" has no type`},
		{files: one("b\tB-\n"), want: `a.txt:1: …"B-" has no type`},
		{files: one("a\tB-X\nb\nc\tO\n"), want: `a.txt:2: the row "b" has no tag`},
		{files: one("b\na\tB-X\nc\tO\n"), want: `a.txt:1: the row "b" has no tag`},
		{files: one("a X\nb\nc O\n"), want: `a.txt:2: the row "b" has no tag`},
		{files: one("a B-X\nNew York B-X\nc O\n"), want: "a.txt:2: …3 columns"},
		{files: one("a B-X\nb X-Y\nc O\nd I-X\n"), want: `a.txt:2: "X-Y" is not a tag`},
		{files: one("a B-X O\nb O B-Y\n"), want: "columns 2 and 3…Options.TagColumn"},
		{files: one("a B-X\n"), opts: Options{TagColumn: 5}, want: "Options.TagColumn is 5"},
		{files: one("The patient left the ward today.\nBlood group O\n"), want: "a.txt:1: the row"},
		{files: one("a NN\nb VB\n"), want: "Options.TagColumn…Options.Format text"},
		{files: one("a 0\nb 3\n"), want: "a.txt:2: …Options.Labels"},
		{files: one("text,label\nwhat a good film,pos\nnot my kind of film,neg\n"), opts: Options{Format: "csv"}, want: "one token on each row"},
		{files: one("a O\nG\xe4vle B-LOC\n"), want: "a.txt:2: …Options.Encoding"},
		{files: one("\ufeffa O\nG\xe4vle B-LOC\n"), want: "a.txt:2: …Options.Encoding"},
		{files: one("a\x00 \x00O\x00"), want: "Options.Encoding utf-16le"},
		{files: one("PK\x03\x04"), want: "save a spreadsheet as CSV"},
		{files: one(gzipped(strings.Repeat("a O\n", 99))[:20]), want: "a.txt:…cut off"},
		{files: one("\n\n"), want: "empty"},
		{files: one("-DOCSTART- O\n"), want: "empty"},
		{files: one(manyTags.String()), want: "a.txt:1001: …limit of 1000"},
		{files: one(`{"tokens":["a"],"ner_tags":[1]}`), want: "a.txt:1: …Options.Labels"},
		{files: one(`{"tokens":["a"],"ner_tags":[7]}`), opts: Options{Labels: []string{"O"}}, want: "7 has no name"},
		{files: one(`{"tokens":["a","b"],"tags":["O"]}`), want: "2 tokens, but 1 tags"},
		{files: one("{\"text\":\"a\"}\n{\"text\":\n\"a\",}"), want: "a.txt:3: the JSON is broken"},
		{files: one("{\"text\":\"a\"}\n{\"text\":\"a\""), want: "a.txt:2: …cut off"},
		{files: one(`{"body":"a"}`), want: `neither "text" nor "tokens"…body`},
		{files: one(`{"text":"🚀 Oslo","label":[[3,17,"LOC"]]}`), want: "3..17…UTF-16"},
		{files: one(`{"text":"a","label":[[0,1,"\u001b[2J"]]}`), want: `"\x1b[2J" is no label`},
		{files: one(`{"a":` + strings.Repeat("[", 200)), want: "limit of 100 levels"},
		{files: one("<deIdi2b2>" + strings.Repeat("<a>", 200)), want: "limit of 100 levels"},
		{files: one("<deIdi2b2>\n<TEXT>a</TXT>"), want: "a.txt:2: the XML is broken"},
		{files: one("nw/a 0 0 [WORD] NNP * - - - - * -\n"), want: "a.txt:1: …_skel"},
		{files: one("nw/a 0 0 Ilsa NNP * - - - - (PERSON* -\n\n"), want: "ends inside the entity"},
		{files: one("START_OF_RECORD=1||||1||||\na\n||||END_OF_RECORD\n"), want: "a-phi.phrase"},
		{files: fileSet{"a.txt": "Dr Okoro", "a.ann": "T1\tPER 2 7\tOkoro\n"}, want: `a.ann:1: …2..7…"Okoro"…" Okor"`},
		{files: fileSet{"a.ann": "T1\tPER 0 1\ta\n"}, want: "put a.txt beside it"},
		{files: one("a O\n"), opts: Options{Format: "conl"}, want: `did you mean "conll"`},
		{files: one("a O\n"), opts: Options{Nested: "inner"}, want: `Options.Nested…"innermost"`},
		{files: one("a O\n"), opts: Options{Encoding: "klingon"}, want: "Options.Encoding"},
	} {
		_, _, err := Read(t.Context(), "test", sample{files: c.files}.paths(c.files.save(t)), c.opts)
		for part := range strings.SplitSeq(c.want, "…") {
			if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
				t.Errorf("%.80q: got %v, want %s", c.files, err, c.want)
				break
			}
		}
	}
}

func wantError(t *testing.T, path, want string) {
	t.Helper()
	if _, _, err := Read(t.Context(), "test", []string{path}, Options{}); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestPaths(t *testing.T) {
	dir := fileSet{"news/train.txt": "a\tB-X\n", "web/train.txt": "b\tB-X\nc\tO\n"}.save(t)
	wantError(t, filepath.Join(dir, "news", "trian.txt"), `did you mean "train.txt"`)
	wantError(t, filepath.Join(dir, "nws", "train.txt"), `did you mean "news"`)
	wantError(t, filepath.Join(dir, "*.csv"), "no file matches")
	wantError(t, fileSet{"a.txt": "a\tB-X\n", "b.txt": "b\nc\td\te\n"}.save(t), "b.txt")

	c := mustRead(t, Options{DomainFrom: "folder", Split: data.Dev}, dir, filepath.Join(dir, "web", "train.txt"))
	if stats := c.Stats(); fmt.Sprint(stats.Domains) != "map[news:1 web:1]" || stats.Splits[data.Dev].Tokens != 3 || stats.Documents != 0 {
		t.Errorf("got %+v", stats)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := Read(ctx, "test", []string{dir}, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func TestBzip2(t *testing.T) {
	packed, _ := hex.DecodeString("425a683931415926535901a25f710000039d805000800700312a01cc802000212a0346807a8534c8c4c4c44" +
		"ecc5b113cdb1ca675c3821cb82ea5d7232f8bb9229c284800d12fb880")
	if got := show(mustRead(t, Options{}, saved(t, "suc3.xml.bz2", string(packed)))); got != "Ja" {
		t.Errorf("got %s", got)
	}
}

func TestLimitsOnSize(t *testing.T) {
	large := saved(t, "large.conll", "")
	if err := os.Truncate(large, files.MostBytes+1); err != nil {
		t.Fatal(err)
	}
	wantError(t, large, "limit of 1 GiB")
	// Members of a gzip file follow each other, so these need little time to pack.
	wantError(t, saved(t, "line.conll.gz", gzipped("a O\n")+strings.Repeat(gzipped(strings.Repeat("x", 1<<20)), 65)),
		":2: the line is longer than the limit")
	wantError(t, saved(t, "bomb.conll.gz", gzipped("a O\n")+strings.Repeat(gzipped(strings.Repeat(" ", 1<<20)+"\n"), 130)),
		"unpacks to more than the limit")
}
