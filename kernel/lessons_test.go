//go:build unix

package kernel

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tagloom/tagloom/internal/hub"
)

var update = flag.Bool("update", false, "write the lessons' new outputs to notebooks/")

// TestLessons runs the lessons in order, in one workspace, as a reader would.
func TestLessons(t *testing.T) {
	needBinary(t)
	dir := t.TempDir()
	// A first run sets up all that it needs, so the lessons do not wait for the rest of "notebook install".
	if err := online("notebook", "run", writeNotebook(t, dir)); err != nil {
		t.Fatal(err)
	}
	run := func(t *testing.T, file string, env ...string) (out string) {
		out = filepath.Join(dir, "out.ipynb")
		cmd := tagloom("notebook", "run", file, "--out", out, "--workspace", filepath.Join(dir, ".tagloom"))
		cmd.Env = append(cmd.Env, env...)
		if _, stderr, err := outcome(cmd); err != nil {
			t.Fatalf("%v\n%s", err, stderr)
		}
		return out
	}
	for i, file := range lessonFiles(t) {
		t.Run(filepath.Base(file), func(t *testing.T) {
			copied := filepath.Join(dir, filepath.Base(file))
			write(t, copied, read(t, file))
			out := run(t, copied, downloads(t, readNotebook(t, file))...)
			if checkLesson(t, i, out, false); *update {
				write(t, file, withoutCorpusText(t, read(t, out)))
			}
		})
	}
	t.Run("the sum of lesson 2 holds for other sentences", func(t *testing.T) {
		cells := readNotebook(t, lessonFiles(t)[1]).cells
		declare := func(words, gold string) string {
			return fmt.Sprintf("var words, gold = strings.Fields(%q), strings.Fields(%q)\n", words, gold)
		}
		explain, _, _ := strings.Cut(cells[5].code, "%%")
		edited := writeNotebook(t, dir, importNB+declare("Ann Varn left", "Name Name O"), explain, cells[6].code,
			declare("Ann Varn Elm Tolvik", "Name Name Street City"), cells[6].code)
		ran := readNotebook(t, run(t, edited)).cells
		for _, c := range []cell{ran[2], ran[4]} {
			if !strings.Contains(c.text, "The two agree: true") {
				t.Error(c.text)
			}
		}
	})
}

// downloads returns the settings under which a lesson finds the corpora and the encoder that it names.
func downloads(t *testing.T, lesson notebook) []string {
	lacks := func(what string, err error) {
		if err != nil && os.Getenv("CI") == "true" {
			t.Fatal(err)
		} else if err != nil {
			t.Skipf("it needs %s: %v", what, err)
		}
	}
	var code string
	for _, c := range lesson.cells {
		code += c.code + "\n"
	}
	if strings.Count(code, "\nload ") == strings.Count(code, "\nload clinic-") {
		return nil
	}
	mirror, _ := filepath.Abs(cmp.Or(os.Getenv("TAGLOOM_MIRROR"), "../../shared/data/mirror"))
	_, err := os.Stat(mirror)
	lacks("a folder of the open corpora in $TAGLOOM_MIRROR", err)
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	env := []string{"TAGLOOM_MIRROR=" + mirror, "XDG_CACHE_HOME=" + inHome("downloads"), "GOCACHE=" + strings.TrimSpace(string(goCache))}
	if _, named, ok := strings.Cut(code, "--encoder "); ok {
		_, err := hub.Open(t.Context(), strings.Fields(named)[0], "", hub.Options{})
		lacks("the Hugging Face hub", err)
	}
	return env
}

// corpusText tags a cell that quotes a real corpus, and whose outputs are therefore not stored.
const corpusText = "corpus-text"

func withoutCorpusText(t *testing.T, executed []byte) []byte {
	var file map[string]any
	if err := json.Unmarshal(executed, &file); err != nil {
		t.Fatal(err)
	}
	for _, c := range file["cells"].([]any) {
		cell := c.(map[string]any)
		if tags, _ := cell["metadata"].(map[string]any)["tags"].([]any); slices.Contains(tags, corpusText) {
			cell["outputs"], cell["execution_count"] = []any{}, nil
		}
	}
	var stored bytes.Buffer
	encoder := json.NewEncoder(&stored)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	if err := encoder.Encode(file); err != nil {
		t.Fatal(err)
	}
	return stored.Bytes()
}

func TestCommittedLessons(t *testing.T) {
	for i, file := range lessonFiles(t) {
		t.Run(filepath.Base(file), func(t *testing.T) { checkLesson(t, i, file, true) })
	}
}

func lessonFiles(t *testing.T) []string {
	files, _ := filepath.Glob("../" + lessonsDir + "/*.ipynb")
	number := func(file string) int {
		n, _ := strconv.Atoi(strings.Split(filepath.Base(file), "-")[0])
		return n
	}
	slices.SortFunc(files, func(a, b string) int { return number(a) - number(b) })
	if len(files) != len(lessonClaims) {
		t.Fatalf("there are claims for %d lessons, and these files: %q", len(lessonClaims), files)
	}
	return files
}

func checkLesson(t *testing.T, i int, file string, stored bool) {
	l := lesson{t, readNotebook(t, file)}
	pictures := 0
	for n, c := range l.cells {
		pictures += strings.Count(c.html, "<img") + strings.Count(c.html, "tagloom-live")
		if stored && slices.Contains(c.tags, corpusText) {
			if c.text+c.html != "" {
				t.Errorf("cell %d is stored with a corpus's sentences", n+1)
			}
			continue
		}
		if strings.HasPrefix(c.stderr+c.text, "Cell contents written") { // by %%writefile
			continue
		}
		if c.text == "" || c.stderr+c.failure != "" || strings.Contains(c.text+c.html, filepath.Clean(os.TempDir())+"/") {
			t.Errorf("cell %d is silent, complains, or names a path:\n%s%s%s", n+1, c.text, c.stderr, c.failure)
		}
	}
	if pictures == 0 || !strings.Contains(l.prose, "## Exercise") {
		t.Error("it lacks a picture or an exercise")
	}
	lessonClaims[i](l)
}

type lesson struct {
	*testing.T
	notebook
}

// says checks that the prose makes a claim, and that the output of a cell bears it out.
// Cells count from 1.
func (l lesson) says(claim string, cell int, holds func(out output) bool) {
	l.Helper()
	if !strings.Contains(l.prose, claim) {
		l.Errorf("the prose no longer says %q", claim)
	}
	if text := l.cells[cell-1].text; !holds(output{l.T, text}) {
		l.Errorf("the prose says %q, but cell %d prints:\n%s", claim, cell, text)
	}
}

// An output is the text of a cell.
type output struct {
	t    *testing.T
	text string
}

func (o output) has(parts ...string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(o.text, part) })
}

func (o output) count(pattern string) int {
	return len(regexp.MustCompile(pattern).FindAllString(o.text, -1))
}

// rows returns the numbers on each line that starts with a pattern. A heat map's blank is 0.
func (o output) rows(start string) (rows [][]float64) {
	for _, match := range regexp.MustCompile(`(?m)^`+start+` (.*)$`).FindAllStringSubmatch(o.text, -1) {
		var row []float64
		for field := range strings.FieldsSeq(match[1]) {
			if x, err := strconv.ParseFloat(strings.NewReplacer("*", "", ",", "").Replace(field), 64); err == nil || field == "·" {
				row = append(row, x)
			}
		}
		if row != nil {
			rows = append(rows, row)
		}
	}
	if rows == nil {
		o.t.Fatalf("no row starts with %q in:\n%s", start, o.text)
	}
	return rows
}

func (o output) row(start string) []float64 { return o.rows(start)[0] }

// last is row for a table that comes after a chart with the same names.
func (o output) last(start string) []float64 { return o.rows(start)[len(o.rows(start))-1] }
