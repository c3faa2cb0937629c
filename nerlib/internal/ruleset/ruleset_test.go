package ruleset_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/dataset"
	"github.com/tagloom/tagloom/nerlib/internal/ruleset"
)

func read(t *testing.T, text string) *ruleset.Set {
	t.Helper()
	r, err := ruleset.Read(strings.NewReader(text), "house.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func raw(text string) *data.Corpus {
	return &data.Corpus{Documents: []data.Document{data.Tokenize(text)}}
}

// matched lists the matches in a text as "San Remo/0", with the rule's number.
func matched(r *ruleset.Set, text string) string {
	var found []string
	d := data.Tokenize(text)
	var tokens []data.Token
	for _, s := range d.Sentences {
		for _, t := range s.Tokens {
			tokens = append(tokens, data.Token{Start: s.Offset + t.Start, End: s.Offset + t.End})
		}
	}
	for _, m := range r.Match(&d) {
		found = append(found, fmt.Sprintf("%s/%d", text[tokens[m.Start].Start:tokens[m.End-1].End], m.Rule))
	}
	return strings.Join(found, ", ")
}

func TestMatches(t *testing.T) {
	for _, c := range [][3]string{
		{"- {tag: A, words: [San, San Remo, Remo Bay]}", "In San Remo Bay, or San Jose.", "San Remo Bay/0, San/0"},
		{"- {tag: A, words: [blue kite, kite hill farm]}", "blue kite hill farm", "blue kite hill farm/0"},
		{"- {tag: A, words: [Zorblat Vex]}", "Zorblat\nVex, Zorblat\u00a0Vex, Zor\u00adblat Vex, Zorblat\n\nVex",
			"Zorblat\nVex/0, Zorblat\u00a0Vex/0, Zor\u00adblat Vex/0"},
		{"- {tag: A, words: [Varn Fdn. Trust]}", "The Varn Fdn. Trust paid.", "Varn Fdn. Trust/0"},
		{"- {tag: A, words: [Renée, \"Zoe\u0308\"]}", "Rene\u0301e and Zoë", "Rene\u0301e/0, Zoë/0"},
		{"- {tag: A, words: [Işık, Νίκος, Straße], ignore-case: true}", "IŞIK ΝΊΚΟΣ ΝΙΚΟΣ STRASSE", "IŞIK/0, ΝΊΚΟΣ/0, ΝΙΚΟΣ/0, STRASSE/0"},
		{`- {tag: A, pattern: 'MRN\s+\d+'}`, "MRN\u00a012, MRN\r\n34, MRN ５６", "MRN\u00a012/0, MRN\r\n34/0, MRN ５６/0"},
		{`- {tag: A, pattern: '[\w.]+@[\w.]+\b'}`, "To bjørn.søby@example.org.", "bjørn.søby@example.org/0"},
		{`- {tag: A, pattern: '\bÅse\b|\bse\b'}`, "Åse, Låse", "Åse/0"},
		{`- {tag: A, pattern: '^Name: (?P<entity>.*)'}`, "Ward: 5\nName: Ilsa Varn\nAge: 6", "Ilsa Varn/0"},
		{`- {tag: A, pattern: '\d{3}-\d{4}'}`, "555-\n0134", "555-\n0134/0"},
		{`- {tag: A, pattern: '\b\d{4}\b', check: luhn}`, "1230 1234", "1230/0"},
		{"- {tag: A, words: [Ann]}", "Anna, ann and Ann", "Ann/0"},
		{"- {tag: A, words: [Sanremo, New York]}", "San remo, NewYork, New  York", "New  York/0"},
		{"- {tag: A, words: [ÅSE], ignore-case: true}", "Åse or åse", "Åse/0, åse/0"},
		{"- {tag: A, words: [\"O'Neil\", St. Olaf, Ana-Maria]}", "O’Neil saw Ana - Maria at St. Olaf", "O’Neil/0, Ana - Maria/0, St. Olaf/0"},
		{"- {tag: A, words: [東京]}", "私は東京に行く", "東京/0"},
		{"- {tag: A, words: [no, 007, null]}", "no 007 null 7 false", "no/0, 007/0, null/0"},
		{`- {tag: A, pattern: '\S+@\S+\.\w+'}`, "Mail a.b@example.org.", "a.b@example.org/0"},
		{`- {tag: A, pattern: 'Dr\. (?P<entity>\pL+)|x*'}`, "Ask Dr. Varn", "Varn/0"},
		{`- {tag: A, pattern: '\d\d'}`, "Room B1234 is free", "B1234/0"},
		{"- {tag: O, words: [Remo]}\n- {tag: A, words: [San Remo Bay]}", "San Remo Bay", "San/1, Remo/0, Bay/1"},
	} {
		r := read(t, c[0])
		again := &ruleset.Set{}
		stored, err := json.Marshal(r)
		if err != nil || json.Unmarshal(stored, again) != nil {
			t.Fatalf("%s cannot be stored: %v", c[0], err)
		}
		if got := matched(r, c[1]); got != c[2] || matched(again, c[1]) != c[2] {
			t.Errorf("%s\n in %s\n got %s\nwant %s", c[0], c[1], got, c[2])
		}
	}
}

func TestAFileAsPeopleSaveIt(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "staff.txt"), []byte("\ufeffIlsa Varn\r\n\r\n  Odo \r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		"rules:\n  - {not: Name, file: staff.txt, ignore-case: true}\n",
		"\ufeff# ours\r\n---\r\nRules:\r\n- Not: Name\r\n  File: staff.txt\r\n\r\n  ignore_case: yes\r\n---\r\n",
		"- tag: !Name\n  words: [Ilsa Varn, Odo]\n  ignore-case: True\n",
	} {
		r, err := ruleset.Read(strings.NewReader(text), filepath.Join(folder, "house.yaml"))
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if got := r.List()[0].Label() + " " + matched(r, "odo met Ilsa Varn"); got != "!Name odo/0, Ilsa Varn/0" {
			t.Errorf("%q gives %s", text, got)
		}
	}
}

func TestBadRulesGetOneLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      `must have one "rules:"`,
		"rules:\n\t- a":                         "not valid YAML",
		"- {tag: A, words: a}\n- {words: [a]}":  "house.yaml:2: rule 2: it has no tag",
		"- {tag: A}":                            "either a pattern, or words or a file",
		"- {tag: A, words: [a], pattern: a}":    "either a pattern, or words or a file",
		"- {tag: A, not: B, words: [a]}":        "one plain tag",
		"- {tag: A, patern: a}":                 `there is no key "patern"; did you mean`,
		"- {tag: A, pattern: '(?<=a)b'}":        "no look-arounds",
		"- {tag: A, pattern: [a-z]}":            "single quotes",
		"- {tag: A, file: lost.txt}":            "lost.txt",
		"- {tag: A, words: a, ignore-case: 2}":  "true or false",
		"- {tag: A, words: a}\n---\n- {tag: B}": "starts another",
		"- {tag: A, pattern: a, check: crc}":    "must be luhn or iban",
		"- Oslo":                                "a rule looks like",
		strings.Repeat("- {tag: A}\n", 1001):    "at most 1000 rules",
		strings.Repeat("#", 2<<20):              "at most 1 MiB",
	} {
		_, err := ruleset.Read(strings.NewReader(text), "house.yaml")
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%.40q gives %v, and should say %q", text, err, want)
		}
	}
}

func TestRulesLabelRawText(t *testing.T) {
	r := read(t, "- {tag: O, words: [left]}\n- {tag: Name, words: [Ilsa, Varn]}\n- {not: City, words: [Mercy]}\n- {tag: Ship, words: [Vega]}")
	text := raw("Then Ilsa Varn left Mercy for good")
	labelled := r.Label(text)
	got := fmt.Sprint(labelled.Documents[0].Sentences[0].Labelled(), labelled.Labels(), dataset.IsPartial(text))
	if want := "[{0 1 ?} {1 3 Name} {4 5 !City} {5 7 ?}] [Name Ship] false"; got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}
