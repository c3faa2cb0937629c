package main

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/internal/command"
)

var rewrite = flag.Bool("rewrite-reference", false, "rewrite the reference in docs/commands.md from the table of commands")

const referenceHeading = "\n## Reference\n"

func TestTheReferenceIsTheTableOfCommands(t *testing.T) {
	const path = "docs/commands.md"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	introduction, _, _ := strings.Cut(string(page), referenceHeading)
	want := introduction + referenceHeading + command.New(notebookCommands()...).Markdown()
	if *rewrite {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Errorf("%s is out of date; run: go test . -run Reference -rewrite-reference", path)
	}
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	for _, p := range docPages(t) {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(p.text, -1) {
			target, anchor := p.path, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(p.path), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", p.path, err)
			} else if anchor != "" && !slices.Contains(anchors(t, target), anchor) {
				t.Errorf("%s: %s has no heading for #%s", p.path, target, anchor)
			}
		}
	}
}

// anchors returns the names that GitHub gives to a page's headings.
func anchors(t *testing.T, path string) (names []string) {
	text, err := os.ReadFile(path)
	check(t, err)
	punctuation := regexp.MustCompile(`[^\pL\d _-]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(string(text), -1) {
		name := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-")
		if slices.Contains(names, name) {
			name += "-1"
		}
		names = append(names, name)
	}
	return names
}
