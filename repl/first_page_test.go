package repl_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// TestTheFirstPageShowsWhatItsCommandsPrint runs the console blocks of docs/README.md, in order, in one empty folder.
func TestTheFirstPageShowsWhatItsCommandsPrint(t *testing.T) {
	page, err := os.ReadFile("../docs/README.md")
	check(t, err)
	dir, ran := t.TempDir(), 0
	for _, block := range regexp.MustCompile("(?s)```console(\n.*?)\n```").FindAllStringSubmatch(string(page), -1) {
		for _, step := range strings.Split(block[1], "\n$ ")[1:] {
			line, shown, _ := strings.Cut(step, "\n")
			if printed := runPageLine(t, dir, line); !pageShows(shown, printed) {
				t.Errorf("$ %s\ndocs/README.md shows\n%s\n\nbut the command prints\n%s", line, shown, printed)
			}
			ran++
		}
	}
	if all := strings.Count(string(page), "\n$ "); ran == 0 || ran != all {
		t.Errorf("ran %d of the page's %d commands; each must be in a console block", ran, all)
	}
}

// runPageLine runs a line of the form `tagloom ARGS` or `head -N FILE`, and returns its standard output and error together.
func runPageLine(t *testing.T, dir, line string) string {
	t.Helper()
	words := regexp.MustCompile(`"[^"]*"|\S+`).FindAllString(line, -1)
	for i, word := range words {
		words[i] = strings.Trim(word, `"`)
	}
	if len(words) == 3 && words[0] == "head" {
		n, err := strconv.Atoi(strings.TrimPrefix(words[1], "-"))
		check(t, err)
		text, err := os.ReadFile(filepath.Join(dir, words[2]))
		check(t, err)
		lines := strings.SplitAfter(string(text), "\n")
		return strings.Join(lines[:min(n, len(lines))], "")
	}
	if len(words) < 2 || words[0] != "tagloom" {
		t.Fatalf("$ %s\nthis test runs only tagloom and head", line)
	}
	out, err := tagloom(dir, words[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("$ %s\n%v\n%s", line, err, out)
	}
	return string(out)
}

// machineDependent matches a training's time and speed, and an entity's probability. Scores follow from counts, so they must match.
var machineDependent = regexp.MustCompile(`\S+s at [\d,]+ tokens/s|[01]\.\d\d\]`)

// pageShows reports whether shown is the printed output. In shown, a line "..." stands for any lines, and a line may wrap at a space.
func pageShows(shown, printed string) bool {
	var pattern strings.Builder
	for line := range strings.SplitSeq(machineDependent.ReplaceAllString(shown, "#"), "\n") {
		if line == "..." {
			pattern.WriteString(`(.*\n)*`)
		} else {
			pattern.WriteString(regexp.QuoteMeta(line) + `[ \n]`)
		}
	}
	return regexp.MustCompile("^" + pattern.String() + "$").MatchString(machineDependent.ReplaceAllString(printed, "#"))
}
