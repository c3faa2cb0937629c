package format

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// shared returns a path among the open corpora, which lie beside the repository.
func shared(t *testing.T, path ...string) string {
	t.Helper()
	root := filepath.Join("..", "..", "..", "shared", "data")
	if _, err := os.Stat(root); err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("the open corpora are not in ../shared/data")
	}
	return filepath.Join(append([]string{root}, path...)...)
}

func readTable(t *testing.T, path string) []map[string]string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimRight(string(text), "\n"), "\n")
	var rows []map[string]string
	for _, line := range lines[1:] {
		row := map[string]string{}
		for i, heading := range strings.Split(lines[0], "\t") {
			row[heading] = strings.Split(line+strings.Repeat("\t", i), "\t")[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func TestOpenCorporaHaveTheirIndependentCounts(t *testing.T) {
	paths := map[string][]string{}
	for _, f := range readTable(t, shared(t, "files.tsv")) {
		key := f["name"] + ":" + f["split"]
		paths[key] = append(paths[key], shared(t, "mirror", f["owner/repo"], f["path"]))
	}
	for _, want := range readTable(t, shared(t, "counts.tsv")) {
		name := want["name"]
		if strings.HasPrefix(name, "gaz-") {
			continue
		}
		t.Run(name+":"+want["split"], func(t *testing.T) {
			t.Parallel()
			c, summary, err := Read(t.Context(), name, paths[name+":"+want["split"]], Options{})
			if err != nil {
				t.Fatal(err)
			}
			checkCorpus(t, c)
			stats := c.Stats()
			got := map[string]int{"documents": stats.Documents, "sentences": stats.Sentences, "tokens": stats.Tokens, "entities": stats.Entities}
			var tags []string
			for _, label := range slices.Sorted(maps.Keys(stats.Tags)) {
				tags = append(tags, fmt.Sprintf("%s=%d", label, stats.Tags[label]))
			}
			if strings.Join(tags, " ") != want["tag_set"] {
				t.Errorf("tags %s, want %s", tags, want["tag_set"])
			}
			if strings.HasPrefix(name, "meddocan") { // the table counts words between spaces, and no sentences
				got["sentences"], got["tokens"] = 0, 0
				for _, d := range c.Documents {
					got["tokens"] += len(strings.Fields(d.Text))
				}
			}
			for key, n := range got {
				if strconv.Itoa(n) != want[key] {
					t.Errorf("%d %s, want %s; notes: %v", n, key, want[key], summary.Notes)
				}
			}
			usual := map[string]string{"uner": "uner", "sec": "conll2003", "meddocan": "meddocan"}[strings.Split(name, "-")[0]]
			if c.Scheme.Usual != usual && name != "meddocan-brat" {
				t.Errorf("usual tag-set %q, want %q", c.Scheme.Usual, usual)
			}
		})
	}
}

func TestGenresOfEWT(t *testing.T) {
	c, _, err := Read(t.Context(), "ewt", []string{shared(t, "joined", "ewt-genres.conllu")}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	stats := c.Stats()
	domains := slices.Sorted(maps.Keys(stats.Domains))
	if stats.Documents != 634 || stats.Entities != 966+1088 || strings.Join(domains, " ") != "answers email newsgroup reviews weblog" {
		t.Errorf("got %+v", stats)
	}
	if pos := c.Documents[0].Sentences[0].POS; len(pos) == 0 || pos[0] != "ADP" {
		t.Errorf("parts of speech %v", pos)
	}
}

func TestMEDDOCANIsTheSameInBratAndXML(t *testing.T) {
	dev := shared(t, "mirror", "PlanTL-GOB-ES", "SPACCC_MEDDOCAN", "corpus", "dev")
	if _, _, err := Read(t.Context(), "m", []string{dev}, Options{}); err == nil || !strings.Contains(err.Error(), "Options.Format") {
		t.Errorf("a folder of both formats gave %v", err)
	}
	shown := map[string]string{}
	for _, d := range mustRead(t, Options{Format: "i2b2"}, dev).Documents {
		shown[d.ID] = fmt.Sprint(d.Text, d.Entities())
	}
	brat := mustRead(t, Options{Format: "brat"}, dev).Documents
	if len(brat) != 30 {
		t.Errorf("%d documents in brat", len(brat))
	}
	for _, d := range brat {
		if shown[d.ID] != fmt.Sprint(d.Text, d.Entities()) {
			t.Errorf("%s differs", d.ID)
		}
	}
}
