package hierarchy

import (
	"slices"
	"strings"
	"testing"
)

// figure1 returns a Builder of the paper's Figure 1.
func figure1() *Builder {
	return New().
		Tag("Name", "First Name", "Last Name").
		Tag("Location", "Address", "Hospital").
		Tag("Address", "Street", "City").
		Tag("Age", "Age>90").
		Tag("Date").
		TagSet("T1", "Name", "Street", "City", "Hospital", "Age>90").
		TagSet("T2", "First Name", "Last Name", "Address", "Age").
		Labels("T3", Label{"PER", "Name"}, Label{"LOC", "Location"}, Label{"DATE", "Date"})
}

func build(t testing.TB, b *Builder) *Hierarchy {
	t.Helper()
	h, err := b.Build()
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func tagSet(t testing.TB, h *Hierarchy, name string) *TagSet {
	t.Helper()
	set, err := h.TagSet(name)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func checkList(t testing.TB, what string, got []string, want string) {
	t.Helper()
	if got := strings.Join(got, ", "); got != want {
		t.Errorf("%s:\n got %s\nwant %s", what, got, want)
	}
}

func checkFigure4(t *testing.T, h *Hierarchy) {
	t.Helper()
	checkList(t, "fine tags", h.FineTags(),
		"First Name, Last Name, Name-Other, Street, City, Address-Other, Hospital, Location-Other, Age>90, Age-Other, Date, FG-Other")
	checkList(t, "added tags", filter(h.Tags(), h.Added), "Name-Other, Address-Other, Location-Other, Age-Other, FG-Other")
	checkList(t, "T1's Other", tagSet(t, h, "T1").Fine(Other), "Address-Other, Location-Other, Age-Other, Date, FG-Other")
	checkList(t, "T2's Other", tagSet(t, h, "T2").Fine(Other), "Name-Other, Hospital, Location-Other, Date, FG-Other")
	checkList(t, "T3's Other", tagSet(t, h, "T3").Fine(Other), "Age>90, Age-Other, FG-Other")
	checkList(t, "T3's labels", tagSet(t, h, "T3").Labels(), "PER, LOC, DATE")
	checkList(t, "Sem(Location)", h.Sem("Location"), "Location, Address, Street, City, Address-Other, Hospital, Location-Other")
	checkList(t, "Fine(Address)", h.Fine("Address"), "Street, City, Address-Other")
	checkList(t, "above Street and City", h.Above("Street", "City"), "Address, Location")
}

func TestClosureOfFigure1(t *testing.T) { checkFigure4(t, build(t, figure1())) }

func TestLowestLabelWins(t *testing.T) {
	set := tagSet(t, build(t, figure1().TagSet("both", "Location", "Hospital")), "both")
	checkList(t, "Location", set.Fine("Location"), "Street, City, Address-Other, Location-Other")
	checkList(t, "labels of several fine tags",
		[]string{set.Label("Street", "City"), set.Label("Street", "Hospital"), set.Label("Street", "Date"), set.Label(), set.Label("Planet")},
		"Location, Location, O, O, O")
}

func TestFirstOfUnrelatedLabelsWins(t *testing.T) {
	h := build(t, figure1().Tag("Organization", "Hospital").TagSet("a", "Location", "Organization").TagSet("b", "Organization", "Location"))
	a, b := tagSet(t, h, "a"), tagSet(t, h, "b")
	checkList(t, "a", append([]string{a.Label("Hospital")}, a.Rivals("Hospital")...), "Location, Organization")
	checkList(t, "b", append([]string{b.Label("Hospital")}, b.Rivals("Hospital")...), "Organization, Location")
	checkList(t, "a dropped label is no rival", a.Relabel("", map[string]string{"Organization": Other}).Rivals("Hospital"), "")
}

func TestTwoLabelsForOneTag(t *testing.T) {
	set := tagSet(t, build(t, figure1().Labels("twice", Label{"PER", "Name"}, Label{"person", "Name"})), "twice")
	checkList(t, "labels", set.Labels(), "PER")
	checkList(t, "the second's fine tags", set.Fine("person"), "First Name, Last Name, Name-Other")
	if label, ok := set.Canonical("person"); label != "PER" || !ok {
		t.Errorf("person is %q, %v", label, ok)
	}
	if _, ok := set.Canonical("Name"); ok {
		t.Error("a tag passes for a label")
	}
}

func TestDroppedLabelGoesToOther(t *testing.T) {
	set := tagSet(t, build(t, figure1().TagSet("both", "Location", "Hospital")), "both")
	if got := set.Relabel("less", map[string]string{"Hospital": Other}).Label("Hospital"); got != Other {
		t.Errorf("Hospital is %s", got)
	}
	if got := set.Label("Hospital"); got != "Hospital" {
		t.Errorf("Relabel changed its receiver: Hospital is %s", got)
	}
}

func TestUnion(t *testing.T) {
	h := build(t, figure1())
	t1, t2, t3 := tagSet(t, h, "T1"), tagSet(t, h, "T2"), tagSet(t, h, "T3")
	checkList(t, "T2 and T3", h.Union("", t2, t3).Labels(), "First Name, Last Name, Address, Age, Name, Location, Date")

	places := t1.Relabel("", map[string]string{"Street": "place", "Hospital": "place", "City": Other})
	union := h.Union("", places, t2)
	checkList(t, "a merged label yields to a lower one", []string{union.Label("Street"), union.Label("Hospital")}, "Address, Location")

	private := t1.Relabel("", map[string]string{"Name": "private", "Age>90": "private"})
	checkList(t, "a label over unrelated tags", h.Union("", private).Fine("private"), "First Name, Last Name, Name-Other, Age>90")
}

func TestAgreeWith(t *testing.T) {
	set := tagSet(t, build(t, figure1()), "T3")
	var all []string
	for y := range set.AgreeWith([]string{"LOC", "LOC"}) {
		all = append(all, strings.Join(y, "+"))
	}
	if len(all) != 25 || !slices.Contains(all, "Hospital+City") || !slices.Contains(all, "Street+City") ||
		slices.Contains(all, "City+Last Name") {
		t.Errorf("got %v", all)
	}
}

func TestEditing(t *testing.T) {
	h := build(t, figure1())
	unlinked := build(t, h.Edit().Unlink("Hospital", "Location"))
	checkList(t, "unlinked", tagSet(t, unlinked, "T3").Fine("LOC"), "Street, City, Address-Other, Location-Other")

	merged := build(t, h.Edit().Merge("Location", "Address"))
	checkList(t, "merged", merged.Children("Location"), "Hospital, Street, City, Location-Other")
	checkList(t, "the label follows its tag", []string{tagSet(t, merged, "T2").Label("Hospital")}, "Address")
	checkList(t, "parents are taken over", build(t, h.Edit().Merge("Date", "City")).Parents("Date"), "Address")

	h.Tags()[0], h.FineTags()[0], h.Children("Name")[0] = "", "", ""
	checkFigure4(t, h) // none of this changed it
}

func TestBuilderErrors(t *testing.T) {
	const rename = "call your tag something else"
	crowded := New()
	for i := range maxTags + 1 {
		crowded.Tag(string(rune('一' + i)))
	}
	for want, b := range map[string]*Builder{
		`the tags form a cycle, each a parent of the next: Location → Address → City → Location`: figure1().Tag("City", "Location"),
		`the tags form a cycle, each a parent of the next: Date → Date`:                          figure1().Tag("Date", "Date"),
		`the hierarchy has no tag "Hopsital"; did you mean "Hospital"?`:                          figure1().TagSet("T4", "Hopsital"),
		`the hierarchy has no tag "city"; did you mean "City"?`:                                  figure1().Merge("Street", "city"),
		`"Street" is not directly under "Location"`:                                              figure1().Unlink("Street", "Location"),
		`there are two tag-sets named "T1"`:                                                      figure1().TagSet("T1"),
		`tag-set "T4" has the label "Age" twice`:                                                 figure1().TagSet("T4", "Age", "Age"),
		`"O" stands for unmarked tokens, and cannot be a tag`:                                    New().Tag("O"),
		`"O" stands for unmarked tokens, and cannot be a label`:                                  figure1().Labels("T4", Label{"O", "Age"}),
		`a tag needs a name`:                           New().Tag("Name", " "),
		`the tag "a\x1b[2J" holds a control character`: New().Tag("a\x1b[2J"),
		`the tag-set "a\nb" holds a control character`: figure1().TagSet("a\nb"),
		`the tag "M\xe5l" is not UTF-8`:                New().Tag("M\xe5l"),
		`a hierarchy may have at most 2000 tags`:       crowded,

		`"Age-Other" is the name that the closure gives to the rest of "Age"; ` + rename:                  figure1().Tag("Age-Other"),
		`the closure would name the rest of "FG" "FG-Other", which stands for unmarked tokens; ` + rename: New().Tag("FG", "x"),
	} {
		if _, err := b.Build(); err == nil || err.Error() != want {
			t.Errorf("\n got %v\nwant %s", err, want)
		}
	}
}
