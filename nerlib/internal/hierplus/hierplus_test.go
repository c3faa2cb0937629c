package hierplus

import (
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/hierarchy"
	"github.com/tagloom/tagloom/nerlib/internal/lattice"
)

func TestHiddenTags(t *testing.T) {
	h, err := hierarchy.New().
		Tag("Name", "First", "Last").Tag("Location", "Address", "Hospital").Tag("Address", "Street", "City").Tag("Age", "Age>90").
		TagSet("T1", "Name", "Street", "City", "Hospital", "Age>90").TagSet("T2", "First", "Last", "Address", "Age").Build()
	if err != nil {
		t.Fatal(err)
	}
	heads := lattice.Fine.Heads(h, nil, h.TagSets())
	var corpora []*Corpus
	for k, tagSet := range h.TagSets() {
		corpora = append(corpora, &Corpus{Supervision: lattice.Fine.Supervision(heads, k, tagSet), Text: &data.Corpus{}})
	}
	FindUnannotated(h, heads[0], corpora)
	for k, want := range []string{
		"Address-Other under O, Age-Other under O, First under Name-Other, Last under Name-Other",
		"Age>90 under Age-Other, City under Address-Other, Hospital under O, Name-Other under O, Street under Address-Other",
	} {
		var got []string
		for _, tag := range corpora[k].unannotated {
			names := heads[0].StateNames()
			got = append(got, names[tag.state]+" under "+names[tag.plain])
			if len(tag.teachers) != 1 || corpora[k].heads[tag.teachers[0].head] != 1-k {
				t.Errorf("%s has the teachers %+v", names[tag.state], tag.teachers)
			}
		}
		slices.Sort(got)
		if strings.Join(got, ", ") != want {
			t.Errorf("corpus %d hides %q, want %s", k, got, want)
		}
	}
}
