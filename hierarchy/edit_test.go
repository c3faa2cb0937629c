package hierarchy

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseTagSet(t *testing.T) {
	h := build(t, figure1().Tag("a,b").Tag("x=y").Labels("T4", Label{"LOC", "City"}))
	for text, want := range map[string]string{
		"T2":                   "[First Name Last Name Address Age]",
		"PER, Date,":           "[PER=Name Date]",
		"Hospital":             "[Hospital]",
		"T4/LOC,T3/DATE":       "[LOC=City DATE=Date]",
		"WHO=PER,X=City,X=Age": "[WHO=Name X=City X=Age]",
		"a,b":                  "[a,b]",
		"x=y,Name-Other":       "[x=y Name-Other]",
		"PER,LOC":              `"LOC" is ambiguous: T3/LOC is the tag Location, and T4/LOC is City`,
		"PER,Cty":              `no tag or label "Cty"; did you mean "City"?`,
		"t2":                   `no tag-set "t2"; did you mean "T2"?`,
		"hospitl":              `did you mean "Hospital"?`,
		"qqqqqqq":              "choose from T1, T2, T3, T4",
		"O,PER":                "stands for unmarked tokens",
		"O=Name":               "stands for unmarked tokens",
		"=Name":                "needs a name",
		" , ":                  "has no tag",
	} {
		set, err := h.ParseTagSet(text)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(set.entryTexts())
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	if set, err := h.ParseTagSet("PER,LOC", h.tagSets[2]); err != nil || set.Label("Hospital") != "LOC" {
		t.Errorf("a preferred tag-set should settle LOC: %v", err)
	}
}

func TestRenameKeepsLinksLabelsAndComments(t *testing.T) {
	before := build(t, figure1().CommentOn("Address", "by post"))
	h := build(t, before.Edit().Rename("Address", "Postal"))
	text, _ := h.MarshalText()
	for _, want := range []string{"Location: [Postal, Hospital]", "# by post\n  Postal: [Street, City]", "Address: Postal"} {
		if !strings.Contains(string(text), want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
	if !before.Has("Address") || h.Has("Address") || !Diff(before, build(t, h.Edit().Rename("Postal", "Address"))).Same {
		t.Error("renaming should change the copy alone, and be undone by renaming back")
	}
	for _, names := range [][2]string{{"Address", "City"}, {"Adress", "x"}, {"Address", "O"}, {"City", "Age-Other"}, {"Age-Other", "x"}} {
		if _, err := figure1().Rename(names[0], names[1]).Build(); err == nil {
			t.Errorf("renaming %s should fail", names)
		}
	}
}

func TestDiff(t *testing.T) {
	a := build(t, figure1().TagSet("gone", "Date"))
	b := build(t, figure1().Unlink("Hospital", "Location").Tag("Site", "Hospital").
		Labels("T2", ownLabels([]string{"Age", "Last Name", "Address", "First Name"})...).
		Labels("T1", ownLabels([]string{"Name", "Street", "City", "Hospital", "Age"})...).Labels("new", Label{"S", "Site"}))
	const want = "{false [Site] [] [{Hospital Site}] [{Hospital Location}] [" +
		"{T1 changed [Age] [Age>90] [{Age>90 Age>90 Age} {Age-Other O Age}]} {T3 changed [] [] [{Hospital LOC O}]} " +
		"{gone removed [] [Date] []} {new added [S=Site] [] []}]}"
	if got := fmt.Sprint(*Diff(a, b)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if _, err := figure1().Labels("T1", Label{"a", "Age"}, Label{"a", "Date"}).Build(); err == nil {
		t.Error("a replaced tag-set is checked as a new one is")
	}
}
