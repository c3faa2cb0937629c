package hierarchy

import (
	"strings"
	"testing"
)

func readyTagSet(t *testing.T, hierarchy, name string) *TagSet {
	t.Helper()
	h, err := Ready(hierarchy)
	if err != nil {
		t.Fatal(err)
	}
	set, err := h.TagSet(name)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestReadyHierarchiesAreSound(t *testing.T) {
	if files, _ := readyFiles.ReadDir("ready"); len(files) != len(ReadyNames()) {
		t.Errorf("%d files for the names %v", len(files), ReadyNames())
	}
	for _, name := range ReadyNames() {
		h, err := Ready(name)
		if err != nil {
			t.Fatal(err)
		}
		text, err := h.MarshalText()
		if err != nil || !strings.Contains(string(text), "The tagloom project drew this") || !strings.Contains(string(text), "unpublished") {
			t.Errorf("%s does not say who drew it (%v):\n%s", name, err, text)
		}
		if err := new(Hierarchy).UnmarshalText(text); err != nil {
			t.Errorf("%s cannot be read back: %v", name, err)
		}
		if roots := h.Above(h.fine[:len(h.fine)-1]...); len(roots) > 0 {
			t.Errorf("%s has everything under %v, so any two spans could join", name, roots)
		}
		for _, set := range h.TagSets() {
			if len(set.Labels()) != len(set.entries) {
				t.Errorf("%s: some labels of %s mark nothing of their own", name, set.Name())
			}
			for _, fine := range h.FineTags() {
				if rivals := set.Rivals(fine); len(rivals) > 0 {
					t.Errorf("%s: in %s, %v also claim %s", name, set.Name(), rivals, fine)
				}
			}
		}
	}
}

func TestReadyTagSetsAreComplete(t *testing.T) {
	for hierarchy, sizes := range map[string]map[string]int{
		"paper":    {"conll2003": 4, "ontonotes": 18, "i2b2-2006": 8, "i2b2-2014": 31, "physionet": 10},
		"meddocan": {"meddocan": 22, "meddocan-coarse": 8},
		"suc":      {"suc": 9, "suc-4": 4},
	} {
		for name, want := range sizes {
			if got := readyTagSet(t, hierarchy, name).Labels(); len(got) != want {
				t.Errorf("%s has %d labels, want %d: %v", name, len(got), want, got)
			}
		}
	}
}

func TestReadyRelations(t *testing.T) {
	for _, c := range []struct{ hierarchy, from, label, to, want string }{
		{"paper", "i2b2-2014", "HOSPITAL", "conll2003", "LOC"},
		{"paper", "i2b2-2014", "HOSPITAL", "ontonotes", "FAC"},
		{"paper", "i2b2-2014", "HOSPITAL", "i2b2-2006", "HOSPITAL"},
		{"paper", "i2b2-2014", "HOSPITAL", "physionet", "Location"},
		{"paper", "i2b2-2014", "CITY", "i2b2-2006", "LOCATION"},
		{"paper", "i2b2-2014", "AGE", "i2b2-2006", Other},
		{"paper", "i2b2-2006", "AGE", "i2b2-2014", "AGE"},
		{"paper", "physionet", "RelativeProxyName", "i2b2-2014", "PATIENT"},
		{"paper", "ontonotes", "NORP", "conll2003", "MISC"},
		{"general", "crossner-music", "band", "wnut17", "group"},
		{"general", "politics", "politician", "science", "person"},
		{"general", "norne-nob", "GPE_ORG", "uner", "ORG"},
		{"biomedical", "bionlp13cg", "Cancer", "ncbi-disease", "Disease"},
		{"meddocan", "meddocan", "FECHAS", "meddocan-coarse", "DATE"},
		{"meddocan", "meddocan", "CALLE", "meddocan-coarse", "LOCATION"},
		{"suc", "suc", "myth", "suc-4", "person"},
		{"suc", "suc", "work", "suc-4", "other"},
	} {
		fine := readyTagSet(t, c.hierarchy, c.from).Fine(c.label)
		if got := readyTagSet(t, c.hierarchy, c.to).Label(fine...); got != c.want || len(fine) == 0 {
			t.Errorf("%s of %s is %s in %s, want %s", c.label, c.from, got, c.to, c.want)
		}
	}
}

func TestReadyMistypedName(t *testing.T) {
	if _, err := Ready("genral"); err == nil || !strings.Contains(err.Error(), `did you mean "general"?`) {
		t.Errorf("got %v", err)
	}
}
