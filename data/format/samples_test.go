package format

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// A sample is an invented corpus in one format.
type sample struct {
	name, format, usual string
	files               fileSet
	want                string // as show writes it
	id, domain, pos     string // of the first document and token
	titled              bool   // a title may stand above it
}

const twoSentences = "[Ilsa|Varn PER]|såg|[Tolvik LOC] / Hej|,"

var samples = []sample{
	{name: "IOB2", format: "conll", want: twoSentences, id: "a", titled: true,
		files: fileSet{"a.txt": "Ilsa\tB-PER\nVarn\tI-PER\nsåg\tO\nTolvik\tB-LOC\n\nHej\tO\n,\tO\n"}},
	{name: "BILOU", format: "conll", want: twoSentences, id: "a", titled: true,
		files: fileSet{"a.txt": "Ilsa B-PER\nVarn L-PER\nsåg O\nTolvik U-LOC\n\nHej O\n, O"}},
	{name: "bare", format: "conll", want: twoSentences, id: "a", titled: true,
		files: fileSet{"a.txt": "Ilsa\tPER\nVarn\tPER\nsåg\t0\nTolvik   LOC\n\nHej\t0\n,\t0\n"}},
	{name: "tag first", format: "conll", want: twoSentences, id: "a", titled: true,
		files: fileSet{"a.bio": "B-PER\tIlsa\nI-PER\tVarn\nO\tsåg\nB-LOC\tTolvik\n\nO\tHej\nO\t,\n"}},
	{name: "CoNLL-2003", format: "conll", usual: "conll2003", want: "[Ilsa PER]|[Odo PER]|left // #", id: "eng_1", pos: "NNP", titled: true,
		files: fileSet{"eng.train": "-DOCSTART- -X- O O\n\nIlsa NNP I-NP I-PER\nOdo NNP B-NP B-PER\nleft VBD I-VP O\n\n-DOCSTART- -X- O O\n\n" +
			"# # O O\n"}},
	{name: "CSV", format: "conll", want: twoSentences, id: "a", pos: "PM", titled: true,
		files: fileSet{"a.csv": "Sentence #,Word,POS,Tag\nSentence: 1,Ilsa,PM,B-PER\n,Varn,PM,I-PER\n,såg,VB,O\n,Tolvik,PM,B-LOC\n" +
			"Sentence: 2,Hej,IN,O\n,\",\",MID,O\n"}},
	{name: "semicolons", format: "conll", want: twoSentences, id: "a", titled: true,
		files: fileSet{"a.csv": "TOKEN;LABEL\nIlsa;B-PER\nVarn;I-PER\nsåg;O\nTolvik;B-LOC\n;\nHej;O\n,;O\n"}},
	{name: "documents in a column", format: "conll", want: "[Ilsa PER] / \" // Hej", id: "news-1", domain: "news", titled: true,
		files: fileSet{"a.tsv": "doc_id\tsentence_id\ttoken\tner\nnews-1\t1\tIlsa\tB-PER\nnews-1\t2\t\"\"\"\"\tO\nweb-1\t2\tHej\tO\n"}},
	{name: "Universal NER", format: "uner", usual: "uner", want: "[Tolvik LOC]|#|t ex", id: "reviews-1", domain: "reviews", titled: true,
		files: fileSet{"a.iob2": "# newdoc id = reviews-1\n# sent_id = 4\n# text = Tolvik# t ex\n1\tTolvik\tB-LOC\t-\tann\n2\t#\tO\t-\t-\n" +
			"3\tt ex\tO\t-\t-\n"}},
	{name: "CoNLL-U", format: "conllu", want: "[Ilsa PER]|s", id: "a", pos: "PROPN", titled: true,
		files: fileSet{"a.conllu": "# sent_id = 4\n1-2\tIlsas\t_\t_\t_\t_\t_\t_\t_\t_\n" +
			"1\tIlsa\t_\tPROPN\t_\t_\t0\troot\t_\tSpaceAfter=No|NE=U-PER\n2\ts\t_\tPART\t_\t_\t1\tcase\t_\t_\n2.1\tis\t_\t_\t_\t_\t_\t_\t_\t_\n"}},
	{name: "brackets", format: "conllu", want: "[Tolvik|mayor person]", id: "GUM_news_x", domain: "news", pos: "X", titled: true,
		files: fileSet{"a.conllu": "# newdoc id = GUM_news_x\n# global.Entity = GRP-etype-infstat\n# meta::genre = news\n" +
			"1\tTolvik\t_\tX\t_\t_\t0\t_\t_\tEntity=(1-person-new(2-place-new)\n2\tmayor\t_\tX\t_\t_\t1\t_\t_\tEntity=1)\n"}},
	{name: "OntoNotes", format: "ontonotes", usual: "ontonotes", want: "[Ilsa|Varn PERSON]|( / [Tolvik GPE]", id: "nw/demo/01",
		domain: "nw", pos: "NNP", titled: true,
		files: fileSet{"a.gold_conll": "#begin document (nw/demo/01); part 000\nnw/demo/01  0  0  Ilsa  NNP  (TOP*  -  -  -  -  (PERSON*  -\n" +
			"nw/demo/01  0  1  Varn  NNP  *  -  -  -  -  *)  -\nnw/demo/01  0  2  -LRB-  -LRB-  *)  -  -  -  -  *  -\n\n#end document\n" +
			"#begin document (nw/demo/01); part 001\nnw/demo/01  1  0  Tolvik  NNP  (TOP*)  -  -  -  -  (GPE)  *  -\n\n#end document\n"}},
	{name: "i2b2 2006", format: "i2b2-2006", usual: "i2b2-2006",
		want: "[Ilsa PATIENT]|&|<|5|on|[03|/|09 DATE]|1988 // x|[Varn DOCTOR]", id: "7",
		files: fileSet{"a.xml": "<ROOT>\n<RECORD ID=\"7\">\n<TEXT>\n<PHI TYPE=\"PATIENT\">Ilsa</PHI> &amp; < 5\n" +
			"on <PHI TYPE=\"DATE\">03/09</PHI>1988\n</TEXT>\n</RECORD>\n" +
			"<RECORD ID=\"8\"><TEXT><PHI TYPE=\"ID\">x <PHI TYPE=\"DOCTOR\">Varn</PHI></TEXT></RECORD></ROOT>\n"}},
	{name: "i2b2 2014", format: "i2b2", usual: "i2b2-2014", want: "[Ilsa|Värn PATIENT]|,|[93 AGE]", id: "180-03", domain: "180",
		files: fileSet{"180-03.xml": "<?xml version=\"1.0\" encoding=\"UTF-8\" ?>\n<deIdi2b2>\n<TEXT><![CDATA[\nIlsa\nVärn, 93\n]]></TEXT>\n" +
			"<TAGS>\n<AGE start=\"12\" end=\"14\" text=\"93\" TYPE=\"AGE\" />\n" +
			"<NAME start=\"1\" end=\"10\" text=\"Ilsa Värn\" TYPE=\"PATIENT\" />\n</TAGS>\n</deIdi2b2>\n"}},
	{name: "PhysioNet", format: "physionet", usual: "physionet", want: "Seen / by|[Dr|Varn HCPName] // Well", id: "14-2", domain: "14",
		titled: true,
		files: fileSet{"id.text": "START_OF_RECORD=14||||2||||\nSeen\nby Dr Varn \n||||END_OF_RECORD\n\nSTART_OF_RECORD=14||||3||||\nWell\n" +
			"||||END_OF_RECORD\n", "id-phi.phrase": "14 2 8 16 HCPName Dr Varn \n"}},
	{name: "PhysioNet without types", format: "physionet", want: "Dr|[Varn PHI]", id: "4-2", domain: "4",
		files: fileSet{"id.text": "START_OF_RECORD=4||||2||||\nDr Varn\n||||END_OF_RECORD\n", "id.deid": "Patient 4  Note 2\n3  3  7\n"}},
	{name: "SUC 3.0", format: "suc", usual: "suc", want: "[Ilsa person]|sover|.", id: "aa01", domain: "a", pos: "PM",
		files: fileSet{"aa01.xml": "<suc><header><name type=\"x\">Ed</name></header>\n<s id=\"aa01-001\">\n<name type=\"person\">\n" +
			"<w n=\"1\">Ilsa<ana><ps>PM</ps><m>NOM</m><b>Ilsa</b></ana></w>\n</name>\n<w n=\"2\">sover<ana><ps>VB</ps><b>sova</b></ana></w>\n" +
			"<d n=\"3\">.<ana><ps>MAD</ps><b>.</b></ana></d>\n</s></suc>\n"}},
	{name: "SUCX", format: "suc", usual: "suc", want: "[Ilsa person]|igår // Ja", id: "kk02", domain: "k", pos: "PM",
		files: fileSet{"suc3.xml": "<corpus id=\"suc3\"><text id=\"kk02\"><sentence id=\"s1\">\n" +
			"<ne type=\"PRS\"><name type=\"person\"><w pos=\"PM\">Ilsa</w></name></ne>\n<ne type=\"TME\"><w pos=\"AB\">ig&aring;r</w></ne>\n" +
			"</sentence></text><text id=\"aa01\"><sentence><token pos=\"IN\">Ja</token></sentence></text></corpus>\n"}},
	{name: "SUC columns", format: "suc-conll", usual: "suc", want: "[Ilsa|Varn person] // Ja", id: "aa01a", domain: "a", pos: "PM",
		titled: true,
		files: fileSet{"suc.conll": "1\tIlsa\t_\tPM\tPM\t_\t_\t_\t_\t_\tB\tperson\taa01a:1\n" +
			"2\tVarn\t_\tPM\tPM\t_\t_\t_\t_\t_\tI\tperson\taa01a:2\n\n1\tJa\t_\tIN\tIN\t_\t_\t_\t_\t_\tO\t_\tkk02:1\n"}},
	{name: "WebAnno", format: "webanno", want: twoSentences, id: "a", pos: "PM", titled: true,
		files: fileSet{"a.tsv": "#FORMAT=WebAnno TSV 3.3\n#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue\n" +
			"#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value\n\n\n#Text=Ilsa Varn såg Tolvik\n" +
			"1-1\t0-4\tIlsa\tPM\t*[1]\tPER[1]\t\n1-2\t5-9\tVarn\tPM\t*[1]\tPER[1]\t\n1-3\t10-13\tsåg\tVB\t_\t_\t\n" +
			"1-4\t14-20\tTolvik\tPM\t*\tLOC\t\n\n#Text=Hej,\n2-1\t21-24\tHej\tIN\t_\t_\t\n2-2\t24-25\t,\tMID\t_\t_\t\n"}},
	{name: "PubTator", format: "pubtator", want: twoSentences, id: "7", titled: true,
		files: fileSet{"a.txt": "7|t|Ilsa Varn såg Tolvik\n7|a|Hej,\n7\t0\t9\tIlsa Varn\tPER\t-\n7\t14\t20\tTolvik\tLOC\n\n"}},
	{name: "ENAMEX", format: "enamex", want: twoSentences, id: "7",
		files: fileSet{"a.sgm": "<DOC>\n<DOCNO> 7 </DOCNO>\n<TEXT>\n<ENAMEX TYPE=\"PER\">Ilsa Varn</ENAMEX> s&aring;g " +
			"<ENAMEX TYPE=\"LOC\">Tolvik</ENAMEX>\nHej,\n</TEXT>\n</DOC>\n"}},
	{name: "word and tag", format: "word-tag", want: twoSentences, id: "a", titled: true,
		files: fileSet{"a.txt": "Ilsa/B-PER Varn/I-PER såg/O Tolvik/B-LOC\nHej/O ,/O\n"}},
	{name: "rows", format: "rows", want: twoSentences, id: "a", titled: true,
		files: fileSet{"a.csv": "tokens,ner_tags\n\"['Ilsa', 'Varn', 'såg', 'Tolvik']\",\"['B-PER', 'I-PER', 'O', 'B-LOC']\"\n" +
			"\"['Hej', ',']\",\"['O', 'O']\"\n"}},
	{name: "literals", format: "literals", want: twoSentences, id: "a_1",
		files: fileSet{"a.txt": "TRAIN_DATA = [\n  ('Ilsa Varn såg Tolvik\\nHej,', {'entities': [(0, 9, 'PER'), (14, 20, 'LOC')]}),\n]\n"}},
	{name: "brat", format: "brat", want: "[Åda|Voss PER]|saw|north|and|south|Tolvik", id: "a",
		files: fileSet{"a.txt": "Åda\nVoss saw north and south Tolvik", "a.ann": "T2\tLOC 13 18;29 35\tnorth Tolvik\n" +
			"T1\tPER 0 3;4 8\tÅda Voss\nR1\tSaw Arg1:T1 Arg2:T2\n"}},
	{name: "Hugging Face", format: "jsonl", want: twoSentences, id: "a",
		files: fileSet{"a.jsonl": `{"id":"0","tokens":["Ilsa","Varn","såg","Tolvik"],"ner_tags":["B-PER","I-PER","O","B-LOC"]}` + "\n" +
			`{"id":"1","tokens":["Hej",","],"ner_tags":["O","O"]}` + "\n"}},
	{name: "Prodigy", format: "jsonl", want: "[Ilsa PER]|left", id: "a_1",
		files: fileSet{"a.txt": `{"text":"Ilsa left","spans":[{"start":0,"end":4,"token_start":0,"token_end":0,"label":"PER"}],` +
			`"answer":"accept"}` + "\n" + `{"text":"No","answer":"reject"}`}},
	{name: "spaCy", format: "jsonl", want: "[Ilsa PER] / can't", id: "a_1", pos: "PROPN",
		files: fileSet{"a.json": `{"text":"Ilsa can't","ents":[{"start":0,"end":4,"label":"PER"}],"sents":[{"start":0,"end":4},` +
			`{"start":5,"end":10}],"tokens":[{"start":0,"end":4,"pos":"PROPN"},{"start":5,"end":10,"pos":"AUX"}]}`}},
	{name: "spaCy pairs", format: "jsonl", want: "[Ilsa PER]|left // Hej", id: "a_1",
		files: fileSet{"a.txt": "[\n [\"Ilsa left\",{\"entities\":[[0,4,\"PER\"]]}],\n [\"Hej\",{\"entities\":[]}]\n]\n"}},
	{name: "doccano", format: "jsonl", want: "[Ilsa First Name]|left // [Oslo LOC]", id: "5",
		files: fileSet{"a.jsonl": `{"id":5,"data":"Ilsa left","label":[[0,4,"First Name"]]}` + "\n" +
			`{"text":"Oslo","entities":[{"id":0,"start_offset":0,"end_offset":4,"label":"LOC"}],"relations":[]}` + "\n"}},
	{name: "Label Studio", format: "jsonl", want: "🚀|[Oslo LOC] // [Ilsa PER]", id: "1",
		files: fileSet{"a.json": `[{"id":1,"data":{"note":"🚀 Oslo"},"annotations":[{"was_cancelled":true},{"result":[` + "\n" +
			`{"type":"choices","value":{}},{"type":"labels","value":{"start":3,"end":7,"text":"Oslo","labels":["LOC"]}}]}]},` +
			`{"id":2,"data":{"text":"Undone"},"annotations":[]},` + "\n" + `{"text":"Ilsa","label":[{"start":0,"end":4,"labels":["PER"]}]}]`}},
	{name: "BioC", format: "bioc", want: twoSentences, id: "7",
		files: fileSet{"a.xml": "<collection><document><id>7</id>\n<passage><offset>0</offset><text>Ilsa Varn såg Tolvik</text>\n" +
			`<annotation><infon key="type">PER</infon><location offset="0" length="9"/><text>Ilsa Varn</text></annotation>` +
			`<annotation><infon key="type">LOC</infon><location offset="15" length="6"/><text/></annotation></passage>` +
			"\n<passage><offset>22</offset><text>Hej,</text></passage></document></collection>\n"}},
	{name: "XMI", format: "xmi", want: twoSentences, id: "a", files: fileSet{"a.xmi": xmi("Ilsa Varn såg Tolvik&#10;Hej,&#x1;",
		`<custom:Name sofa="1" end="9" kind="PER"/><custom:Name sofa="1" begin="14" end="20" kind="LOC"/>`)}},
	{name: "OpenNLP", format: "opennlp", want: twoSentences, id: "a",
		files: fileSet{"a.train": "<START:PER> Ilsa Varn <END> såg <START:LOC> Tolvik <END>\nHej ,\n"}},
	{name: "prose", format: "text", want: "Her|blood|is|of|type|O|. / She|takes|her|vitamin|B|-|12", id: "a",
		files: fileSet{"a.txt": "Her blood is of type O.\nShe takes her vitamin B-12\n"}},
}

func (s sample) paths(dir string) (paths []string) {
	for _, name := range slices.Sorted(maps.Keys(s.files)) {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

func TestEachFormatIsRecognisedAndRead(t *testing.T) {
	for _, s := range samples {
		t.Run(s.name, func(t *testing.T) {
			paths := s.paths(s.files.save(t))
			c, summary, err := Read(t.Context(), "test", paths, Options{})
			if err != nil {
				t.Fatal(err)
			}
			checkCorpus(t, c)
			d := c.Documents[0]
			got := []string{show(c), summary.Format, c.Scheme.Usual, d.ID, d.Domain, append(d.Sentences[0].POS, "")[0]}
			if want := []string{s.want, s.format, s.usual, s.id, s.domain, s.pos}; !slices.Equal(got, want) {
				t.Errorf("got  %q\nwant %q", got, want)
			}
			if named := mustRead(t, Options{Format: s.format}, paths...); !reflect.DeepEqual(named, c) {
				t.Errorf("with Options.Format: %s", show(named))
			}
		})
	}
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return b.String()
}

func zipped(members fileSet) string { return zippedAt("corpus/", members) }

func zippedAt(folder string, members fileSet) string {
	var b bytes.Buffer
	z := zip.NewWriter(&b)
	for name, content := range members {
		w, _ := z.Create(folder + name)
		_, _ = w.Write([]byte(content))
	}
	_ = z.Close()
	return b.String()
}

func TestTheWayAFileIsSavedMakesNoDifference(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		}
	}
	ways := map[string]func(string) string{
		"BOM":         func(text string) string { return "\ufeff" + text },
		"CRLF":        strings.NewReplacer("\n", "\r\n").Replace,
		"CR":          strings.NewReplacer("\n", "\r").Replace,
		"UTF-16LE":    utf16(unicode.LittleEndian),
		"UTF-16BE":    utf16(unicode.BigEndian),
		"gzip":        gzipped,
		"blank rows":  func(text string) string { return "\n \n" + strings.ReplaceAll(text, "\n\n", "\n\n\t\n\n") + "\n\n\n" },
		"title":       func(text string) string { return "Names in the spring notes\n" + text },
		"title apart": func(text string) string { return "Names, spring 2024\n\n" + text },
	}
	for _, s := range samples {
		for way, change := range ways {
			if strings.HasPrefix(way, "title") && !s.titled {
				continue
			}
			t.Run(s.name+"/"+way, func(t *testing.T) {
				changed := fileSet{}
				for name, text := range s.files {
					changed[name] = change(text)
					movesOffsets := way == "blank rows" && s.format == "brat" && name == "a.txt"
					if movesOffsets || strings.HasPrefix(way, "title") && name == "id-phi.phrase" {
						changed[name] = text
					}
				}
				if got := show(mustRead(t, Options{}, s.paths(changed.save(t))...)); got != s.want {
					t.Errorf("got %s, want %s", got, s.want)
				}
			})
		}
	}
}

func TestFoldersGlobsAndArchives(t *testing.T) {
	for _, s := range samples {
		t.Run(s.name, func(t *testing.T) {
			all := fileSet{"README": "Read me.", "annotation.conf": "[entities]", ".DS_Store": "\x00", "model.bin": "\x00\x01"}
			maps.Copy(all, s.files)
			dir := all.save(t)
			for _, path := range []string{dir, filepath.Join(dir, "*"), saved(t, "c.zip", zipped(all))} {
				if got := show(mustRead(t, Options{}, path)); got != s.want {
					t.Errorf("%s: got %s, want %s", path, got, s.want)
				}
			}
		})
	}
}
