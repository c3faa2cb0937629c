package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A block is a fenced block of a page. Its language says how it is tested:
//
//	(none)   lines for tagloom's prompt, which must succeed
//	sh       lines for a shell, which must succeed; "tagloom serve" goes on running beside the blocks below it
//	console  shell lines after "$ ", each followed by its output; a line "..." stands for any lines
//	go       statements, which must compile
//	python   a part of the page's script, which must print what a text block right after it shows
//
// Blocks of text, yaml, json and csv are data. An HTML comment on the line above a block, which readers do not see, may say more:
//
//	<!-- not run: REASON -->  the commands are only parsed
//	<!-- file: NAME -->       the block is saved under that name, for the commands below it
type block struct {
	line       int // of the opening fence, from 1
	start, end int // the text's byte offsets in the page
	language   string
	text       string
	notRun     bool
	file       string
}

// A docPage is a Markdown file, without the generated reference, whose examples package repl runs.
type docPage struct {
	path, text string
	blocks     []block
}

var fence = regexp.MustCompile("(?ms)^(?:<!-- (not run|file): ([^\n]+) -->\n)?```(\\w*)\n(.*?)^```$")

func docPages(t *testing.T) (pages []docPage) {
	t.Helper()
	paths, err := filepath.Glob("docs/*.md")
	check(t, err)
	for _, path := range append(paths, "README.md") {
		content, err := os.ReadFile(path)
		check(t, err)
		text, _, _ := strings.Cut(string(content), referenceHeading+"\n###")
		p := docPage{path: path, text: text, blocks: blocksOf(text)}
		if strings.Count(text, "```") != 2*len(p.blocks) {
			t.Errorf("%s has a fence that is indented or not closed, and so would not be tested", path)
		}
		for _, b := range p.blocks {
			if !slices.Contains([]string{"", "sh", "console", "go", "python", "text", "yaml", "json", "csv"}, b.language) {
				t.Errorf("%s:%d: no test knows the language %q", path, b.line, b.language)
			}
		}
		pages = append(pages, p)
	}
	return pages
}

func blocksOf(text string) (blocks []block) {
	for _, at := range fence.FindAllStringSubmatchIndex(text, -1) {
		b := block{line: strings.Count(text[:at[8]], "\n"), start: at[8], end: at[9], language: text[at[6]:at[7]], text: text[at[8]:at[9]]}
		if at[2] >= 0 && text[at[2]:at[3]] == "file" {
			b.file = text[at[4]:at[5]]
		} else {
			b.notRun = at[2] >= 0
		}
		blocks = append(blocks, b)
	}
	return blocks
}

// A step is a command of a block, and the output that the page shows for it.
type step struct{ line, shown string }

func (b block) steps() (steps []step) {
	switch b.language {
	case "", "sh":
		for line := range strings.Lines(strings.TrimPrefix(b.text, "%%tagloom\n")) {
			steps = append(steps, step{line: strings.TrimSpace(line)})
		}
	case "console":
		for line := range strings.Lines(b.text) {
			if typed, ok := strings.CutPrefix(line, "$ "); ok || steps == nil {
				steps = append(steps, step{line: strings.TrimSpace(typed)})
			} else {
				steps[len(steps)-1].shown += line
			}
		}
	}
	return steps
}

// machineDependent matches a training's time and speed, and an entity's probability. Scores follow from counts, so they must match.
var machineDependent = regexp.MustCompile(`\S+s at [\d,]+ tokens/s|[01]\.\d\d\]|"probability"+:[\d.]+`)

const omission = "...\n"

// shows reports whether shown is the printed output. In shown, a line "..." stands for any lines, and a line may wrap at a space.
func shows(shown, printed string) bool {
	var pattern strings.Builder
	for line := range strings.Lines(machineDependent.ReplaceAllString(shown, "#")) {
		if line == omission {
			pattern.WriteString(`(.*\n)*`)
		} else {
			pattern.WriteString(regexp.QuoteMeta(strings.TrimSuffix(line, "\n")) + `[ \n]`)
		}
	}
	return regexp.MustCompile("^" + pattern.String() + "$").MatchString(machineDependent.ReplaceAllString(printed, "#"))
}

var longLine = regexp.MustCompile(`(?m)(.{1,140})(?: |$)\n?`)

// refresh returns the printed output as a page should show it. Omissions stay, and each excerpt between them
// becomes the run of printed lines that has the most words in common with it.
func refresh(shown, printed string) string {
	printed = longLine.ReplaceAllString(printed, "$1\n")
	excerpts := regexp.MustCompile(`(?m)^\.\.\.\n`).Split(shown, -1)
	if len(excerpts) == 1 {
		return printed
	}
	lines := slices.Collect(strings.Lines(printed))
	for i, excerpt := range excerpts {
		n, words := min(strings.Count(excerpt, "\n"), len(lines)), strings.Fields(excerpt)
		first, last := 0, len(lines)-n
		if i == 0 {
			last = first
		} else if i == len(excerpts)-1 {
			first = last
		}
		best, most := first, 0
		for at := first; at <= last; at++ {
			candidate := strings.Fields(strings.Join(lines[at:at+n], ""))
			common := slices.DeleteFunc(candidate, func(w string) bool { return !slices.Contains(words, w) })
			if len(common) > most {
				best, most = at, len(common)
			}
		}
		excerpts[i], lines = strings.Join(lines[best:best+n], ""), lines[best+n:]
	}
	return strings.Join(excerpts, omission)
}

func TestShownOutputIsComparedAndRefreshed(t *testing.T) {
	const printed = "epoch 1\nF1 90.0; 2.5s at 1,000 tokens/s\n\nWrote a.csv.\n"
	for _, c := range []struct {
		shown     string
		refreshed string // empty if shown is right
	}{
		{shown: printed},
		{shown: "...\nF1 90.0;\n9s at 7 tokens/s\n...\n"},
		{shown: "", refreshed: printed},
		{shown: "epoch 1\n", refreshed: printed},
		{shown: "...\nF1 91.0; 9s at 7 tokens/s\n...\n", refreshed: "...\nF1 90.0; 2.5s at 1,000 tokens/s\n...\n"},
		{shown: "epoch 0\n...\nWrote b.csv.\n", refreshed: "epoch 1\n...\nWrote a.csv.\n"},
	} {
		if shows(c.shown, printed) != (c.refreshed == "") {
			t.Errorf("%q: the comparison gives %v", c.shown, shows(c.shown, printed))
		}
		if got := refresh(c.shown, printed); c.refreshed != "" && got != c.refreshed {
			t.Errorf("%q is refreshed to %q, want %q", c.shown, got, c.refreshed)
		}
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
