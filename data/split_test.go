package data

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// numberedCorpus has documents whose sentences are one word each, and all differ.
// Every fourth document is in the test split, and the domains alternate.
func numberedCorpus(documents, sentences int, loose bool) *Corpus {
	c := &Corpus{Name: "c"}
	for i := range documents {
		all := make([]Words, sentences)
		for j := range all {
			all[j] = Words{Words: []string{fmt.Sprintf("%d.%d", i, j)}, Spans: []Span{{0, 1, "X"}}}
		}
		d := FromWords(all...)
		d.ID, d.Domain, d.Loose = fmt.Sprint(i), []string{"even", "odd"}[i%2], loose
		if i%4 == 3 {
			d.Split = Test
		}
		c.Documents = append(c.Documents, d)
	}
	return c
}

func texts(corpora ...*Corpus) []string {
	var all []string
	for _, c := range corpora {
		for _, s := range c.Sentences() {
			all = append(all, s.Text)
		}
	}
	slices.Sort(all)
	return all
}

// sizes gives the sentences in train, dev and test.
func sizes(c *Corpus) string {
	splits := c.Stats().Splits
	return fmt.Sprint(splits[Train].Sentences, splits[Dev].Sentences, splits[Test].Sentences)
}

func TestResplitKeepsDocumentsWhole(t *testing.T) {
	for n := 3; n <= 40; n++ {
		c := numberedCorpus(n, 3, false)
		got := derived(t, c, "d", Derivation{Resplit: [3]float64{80, 10, 10}, Seed: int64(n)})
		tenth := max(1, (n+5)/10)
		check(t, fmt.Sprint(n, " documents"), sizes(got), fmt.Sprint(3*(n-2*tenth), 3*tenth, 3*tenth))
		if !slices.EqualFunc(got.Documents, c.Documents, func(a, b Document) bool { a.Split = b.Split; return reflect.DeepEqual(a, b) }) {
			t.Errorf("%d documents changed in more than their splits", n)
		}
		if !reflect.DeepEqual(c, numberedCorpus(n, 3, false)) {
			t.Errorf("%d documents: the source changed", n)
		}
	}
}

// A seed's split is part of every result that is reported with it.
func TestResplitIsSeeded(t *testing.T) {
	for seed, want := range []string{".TT..TT.T.", "T..TT.T..T"} {
		var got strings.Builder
		for _, d := range derived(t, numberedCorpus(10, 1, false), "d", Derivation{Resplit: [3]float64{1, 0, 1}, Seed: int64(seed)}).Documents {
			got.WriteString(map[Split]string{Train: ".", Test: "T"}[d.Split])
		}
		check(t, fmt.Sprint("seed ", seed), got.String(), want)
	}
}

func TestLooseTextIsSplitInRuns(t *testing.T) {
	for sentences, units := range map[int]int{50: 50, 300: 100, 2005: 201} {
		if got := len(numberedCorpus(1, sentences, true).Units()); got != units {
			t.Errorf("%d sentences make %d units, want %d", sentences, got, units)
		}
	}
	c := numberedCorpus(1, 2000, true)
	got := derived(t, c, "d", Derivation{Resplit: [3]float64{8, 1, 1}})
	check(t, "sizes", sizes(got), "1600 200 200")
	if !slices.Equal(texts(got), texts(c)) {
		t.Error("sentences were lost or repeated")
	}
}

func TestEmptyDocumentsFillNoSplit(t *testing.T) {
	c := numberedCorpus(3, 1, false)
	c.Documents = append(make([]Document, 20), c.Documents...)
	check(t, "resplit", sizes(derived(t, c, "d", Derivation{Resplit: [3]float64{80, 10, 10}})), "1 1 1")
	check(t, "sample", sizes(derived(t, c, "d", Derivation{Sample: 0.01})), "1 0 0")
}

func TestPartsAreDisjointAndComplete(t *testing.T) {
	for _, c := range []*Corpus{numberedCorpus(25, 2, false), numberedCorpus(4, 130, true)} {
		var parts []*Corpus
		for i := 1; i <= 3; i++ {
			part := derived(t, c, "d", Derivation{Part: i, Parts: 3})
			if parts = append(parts, part); !part.Has(Train) || !part.Has(Test) {
				t.Errorf("part %d has the sizes %s", i, sizes(part))
			}
		}
		if !slices.Equal(texts(parts...), texts(c)) {
			t.Error("the parts do not make up the corpus")
		}
	}
}

func TestSample(t *testing.T) {
	sample := func(share float64, seed int64) *Corpus {
		return derived(t, numberedCorpus(80, 2, false), "d", Derivation{Sample: share, Seed: seed})
	}
	check(t, "a quarter", sizes(sample(0.25, 1)), "30 0 10")
	check(t, "next to nothing", sizes(sample(1e-9, 1)), "2 0 2")
	quarter, half := texts(sample(0.25, 1)), texts(sample(0.5, 1))
	if slices.ContainsFunc(quarter, func(text string) bool { return !slices.Contains(half, text) }) {
		t.Error("a smaller sample is not within a larger one of the same seed")
	}
	if slices.Equal(quarter, texts(sample(0.25, 2))) {
		t.Error("the seed changes nothing")
	}
}

func TestDomain(t *testing.T) {
	c := numberedCorpus(4, 1, false)
	check(t, "odd", strings.Join(texts(derived(t, c, "d", Derivation{Domain: "odd"})), " "), "1.0 3.0")
	_, err := c.Derive("d", Derivation{Domain: "evn"})
	check(t, "mistyped", fmt.Sprint(err), `c has no domain "evn"; did you mean "even"?`)
}

func TestSelectKeepsTheTagSet(t *testing.T) {
	c := numberedCorpus(4, 2, false)
	c.Documents[0].Sentences[0].Spans[0].Label = "RARE"
	test, err := c.Select(Test)
	if err != nil {
		t.Fatal(err)
	}
	stats := test.Stats()
	check(t, "stats", fmt.Sprint(stats.Name, stats.Counts, stats.Tags, stats.Domains), "c:test{1 2 2 2 2 0 0 0} map[RARE:0 X:2] map[odd:1]")
	_, err = c.Select(Dev)
	check(t, "no split", fmt.Sprint(err), "c has no dev split; load one with Options.Split dev, or make one with Corpus.Resplit 80,10,10")
	_, err = c.Select("tset")
	check(t, "mistyped split", fmt.Sprint(err), `there is no split "tset"; did you mean "test"?`)
}
