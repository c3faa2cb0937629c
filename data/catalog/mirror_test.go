package catalog

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
)

// shared holds the real corpora and an independent count of them. It lies beside the repository.
const shared = "../../../shared/data"

// A count is the sum of the rows of counts.tsv that have one name.
type count struct {
	splits map[data.Split]Size
	tags   map[string]int
}

func independentCounts(t *testing.T) map[string]count {
	text, err := os.ReadFile(filepath.Join(shared, "counts.tsv"))
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("the open corpora are not here: ", err)
	}
	check(t, err)
	number := func(s string) int {
		n, err := strconv.Atoi(s)
		check(t, err)
		return n
	}
	splits := map[string]data.Split{"all": data.Train, "train": data.Train, "train+dev": data.Dev, "dev": data.Dev, "test": data.Test}
	counts := map[string]count{}
	for _, line := range slices.Collect(strings.Lines(string(text)))[1:] {
		row := strings.Split(line, "\t") // name, split, files, bytes, documents, sentences, tokens, entities, tags
		if _, ok := counts[row[0]]; !ok {
			counts[row[0]] = count{map[data.Split]Size{}, map[string]int{}}
		}
		counts[row[0]].splits[splits[row[1]]] = Size{number(row[4]), number(row[5]), number(row[6]), number(row[7])}
		for tag := range strings.FieldsSeq(row[8]) {
			label, n, _ := strings.Cut(tag, "=")
			counts[row[0]].tags[label] += number(n)
		}
	}
	return counts
}

// nested is how many mentions lie inside another, by the same independent count.
var nested = map[string]int{
	"gum-interview": 1908, "gum-news": 2168, "gum-bio": 2626, "gum-voyage": 1575, "gum-academic": 2723, "litbank": 2143,
}

// LitBank is not in counts.tsv. These are the rows of its .ann files.
var litBank = count{
	map[data.Split]Size{
		data.Train: {Documents: 80, Entities: 11164}, data.Dev: {Documents: 10, Entities: 1422}, data.Test: {Documents: 10, Entities: 1326},
	},
	map[string]int{"FAC": 2154, "GPE": 878, "LOC": 1170, "ORG": 130, "PER": 9383, "VEH": 197},
}

func TestEveryEntryLoadsFromTheMirror(t *testing.T) {
	counts := independentCounts(t)
	counts["litbank"] = litBank
	opts := Options{Mirror: filepath.Join(shared, "mirror"), Cache: t.TempDir()}
	for _, r := range records() {
		want, counted := counts[r.Name]
		delete(counts, r.Name)
		if r.Synthetic || r.Kind == KindVectors {
			continue
		}
		t.Run(r.Name, func(t *testing.T) {
			t.Parallel()
			if r.Kind == KindGazetteer {
				checkGazetteer(t, r, opts, want.splits[""].Entities)
				return
			}
			c, _, err := Load(t.Context(), r.Name, opts)
			check(t, err)
			checkAsListed(t, c, r.Entry)
			if counted {
				checkCounts(t, c, want)
			} else if domains := c.Stats().Domains; len(domains) != len(r.Sections) || len(domains) == 0 {
				t.Errorf("the sections %v give the domains %v", r.Sections, domains)
			}
		})
	}
	for name := range counts {
		t.Errorf("the catalogue lacks %s", name)
	}
}

func checkCounts(t *testing.T, c *data.Corpus, want count) {
	stats := c.Stats()
	for split, size := range want.splits {
		got := stats.Splits[split]
		if strings.HasPrefix(c.Name, "meddocan") || c.Name == "litbank" { // running text, which tagloom tokenizes itself
			size.Sentences, size.Tokens = got.Sentences, got.Tokens
		}
		if size != (Size{got.Documents, got.Sentences, got.Tokens, got.Entities}) {
			t.Errorf("%s has %+v, want %+v", split, got, size)
		}
	}
	if stats.Nested != nested[c.Name] {
		t.Errorf("got %d nested entities, want %d", stats.Nested, nested[c.Name])
	}
	maps.DeleteFunc(stats.Tags, func(_ string, n int) bool { return n == 0 })
	if !maps.Equal(stats.Tags, want.tags) {
		t.Errorf("got the tags %v, want %v", stats.Tags, want.tags)
	}
}

func checkGazetteer(t *testing.T, r record, opts Options, wantRows int) {
	rows, err := r.rows(t.Context(), opts)
	check(t, err)
	names, err := Gazetteer(t.Context(), r.Name, opts)
	check(t, err)
	if len(rows) != wantRows || len(names) != r.Words {
		t.Errorf("got %d rows and %d names, want %d and %d", len(rows), len(names), wantRows, r.Words)
	}
	known := map[string]string{"gaz-world-cities": "Buenos Aires", "gaz-names-en": "Mary", "gaz-names-by-country": "Müller"}[r.Name]
	if !slices.Contains(names, known) {
		t.Errorf("%q is missing", known)
	}
}
