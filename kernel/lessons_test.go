//go:build unix

package kernel

import (
	"cmp"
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

// TestLessons runs the lessons and their solutions in order, in one workspace, as a reader would. It then runs each alone.
func TestLessons(t *testing.T) {
	needBinary(t)
	dir := t.TempDir()
	course := filepath.Join(dir, ".tagloom")
	// A first run sets up all that it needs, so the lessons do not wait for the rest of "notebook install".
	if err := online("notebook", "run", writeNotebook(t, dir)); err != nil {
		t.Fatal(err)
	}
	run := func(t *testing.T, file string, env ...string) (out string) {
		out = filepath.Join(dir, "out.ipynb")
		cmd := tagloom("notebook", "run", file, "--out", out, "--workspace", course)
		cmd.Env = append(cmd.Env, env...)
		if _, stderr, err := outcome(cmd); err != nil {
			t.Fatalf("%v\n%s", err, stderr)
		}
		return out
	}
	for i, file := range lessonFiles(t) {
		t.Run(filepath.Base(file), func(t *testing.T) {
			solved, stored := filepath.Join(dir, filepath.Base(file)), filepath.Join(dir, "stored.ipynb")
			write(t, solved, withSolutions(t, file))
			cells := readNotebook(t, solved).cells
			env := downloads(t, cells)
			out := run(t, solved, env...)
			write(t, stored, asStored(t, out))
			checkQuotesNoCorpus(t, course, readNotebook(t, out), readNotebook(t, stored))
			if *update && !t.Failed() {
				write(t, file, read(t, stored))
			}
			checkLesson(t, i, out, false)
			if err := runAlone(t, cells, course, env); err != nil {
				t.Errorf("in a fresh workspace: %v", err)
			}
		})
	}
	t.Run("a lesson that needs another's model does not work alone", func(t *testing.T) {
		for _, code := range []string{promptMagic + "tag first Dr. Varn", `nb.Show(nb.Model("first"))`} {
			if err := runAlone(t, []cell{{code: code}}, course, nil); err == nil || !strings.Contains(err.Error(), `"first"`) {
				t.Errorf("%s: %v", code, err)
			}
		}
	})
	t.Run("lesson 2 takes other words", func(t *testing.T) {
		lesson := readNotebook(t, lessonFiles(t)[1]).cells
		var declarations string
		for _, c := range lesson {
			if !strings.HasPrefix(c.code, "%%") {
				before, _, _ := strings.Cut(c.code, "\n%%\n")
				declarations += before + "\n"
			}
		}
		imports := regexp.MustCompile(`(?m)^import (\([^)]*\)|".*")\n`)
		declarations = strings.Join(imports.FindAllString(declarations, -1), "") + imports.ReplaceAllString(declarations, "")
		agreeWith := lesson[slices.IndexFunc(lesson, func(c cell) bool { return strings.Contains(c.code, "AgreeWith") })].code
		sum := func(words, gold string) string {
			return fmt.Sprintf("words, gold = strings.Fields(%q), strings.Fields(%q)\nsumPaths()\n", words, gold)
		}
		sums := declarations + "%%\n" + sum("Ann Varn left", "Name Name O") + sum("Ann Varn Elm Tolvik", "Name Name Street City")
		tooFew := mayFail + "\n" + strings.Replace(agreeWith, `"left", `, "", 1)
		ran := readNotebook(t, run(t, writeNotebook(t, dir, trainHier(lesson), sums, tooFew))).cells
		if strings.Count(ran[1].text, "The two agree: true") != 2 {
			t.Error(ran[1].text)
		}
		said := ran[2].stderr + ran[2].failure
		if !strings.Contains(said, "give each word one gold label") || strings.Contains(said, "panic") {
			t.Errorf("two words with three labels: %s", said)
		}
	})
}

// trainHier returns a prompt cell with the lines of a lesson that make the model hier.
func trainHier(lesson []cell) string {
	lines := regexp.MustCompile(`(?m)^(load|train hier) .*$`).FindAllString(allCode(lesson), -1)
	return promptMagic + strings.Join(lines, "\n")
}

func allCode(cells []cell) (code string) {
	for _, c := range cells {
		code += c.code + "\n"
	}
	return code
}

// realCorpora returns the names that cells load from the catalogue, apart from the synthetic notes.
func realCorpora(cells []cell) (names []string) {
	for _, match := range regexp.MustCompile(`(?m)^load (\S+)$`).FindAllStringSubmatch(allCode(cells), -1) {
		if !strings.HasPrefix(match[1], "clinic-") {
			names = append(names, match[1])
		}
	}
	return names
}

// downloads returns the settings under which a lesson finds the corpora and the encoders that it names.
func downloads(t *testing.T, cells []cell) []string {
	lacks := func(what string, err error) {
		if err != nil && os.Getenv("CI") == "true" {
			t.Fatal(err)
		} else if err != nil {
			t.Skipf("it needs %s: %v", what, err)
		}
	}
	if realCorpora(cells) == nil {
		return nil
	}
	mirror, _ := filepath.Abs(cmp.Or(os.Getenv("TAGLOOM_MIRROR"), "../../shared/data/mirror"))
	_, err := os.Stat(mirror)
	lacks("a folder of the open corpora in $TAGLOOM_MIRROR", err)
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	code := strings.ReplaceAll(allCode(cells), "\ntag general ", " --encoder FacebookAI/roberta-base ")
	for _, match := range regexp.MustCompile(`--encoder (\S+)`).FindAllStringSubmatch(code, -1) {
		_, err := hub.Open(t.Context(), match[1], "", hub.Options{})
		lacks("the Hugging Face hub", err)
	}
	// Encoders stay in the user's own cache, which the tests of other packages share.
	user, _ := os.UserHomeDir()
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(user, ".cache"))
	encoders := cmp.Or(os.Getenv("HF_HOME"), filepath.Join(cache, "huggingface"))
	return []string{
		"TAGLOOM_MIRROR=" + mirror, "XDG_CACHE_HOME=" + inHome("downloads"), "HF_HOME=" + encoders,
		"GOCACHE=" + strings.TrimSpace(string(goCache)),
	}
}

func TestCommittedLessons(t *testing.T) {
	for i, file := range lessonFiles(t) {
		t.Run(filepath.Base(file), func(t *testing.T) { checkLesson(t, i, file, true) })
	}
}

// A term is explained, in italics, by the first lesson whose prose or output has it.
func TestLessonsExplainTheirTerms(t *testing.T) {
	var lessons []notebook
	for _, file := range lessonFiles(t) {
		lessons = append(lessons, readNotebook(t, file))
	}
	const terms = "corpus,tag-set,token,epoch,CRF,state,BIO,seed,loss,workspace,gold,precision,recall,F1,strict,macro,Concat,closure," +
		"fine tag,path,Hier+,bootstrap,Wilcoxon,unseen text,collision,emission,transition,marginal,calibrated,pin,Viterbi,Indep,MTL," +
		"head,consolidation,upper bound,mention,support,CoNLL,IOB1,teacher,encoder,triplet,MaxEnt,BILOU,folds,fuzzy,routed,probe," +
		"redaction,exposed,temperature,expected calibration error,frozen,nested,partial label"
	for term := range strings.SplitSeq(terms, ",") {
		used := regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(term) + `s?\W`)
		first := slices.IndexFunc(lessons, func(n notebook) bool {
			prose, _, _ := strings.Cut(n.prose, "\nNext: ")
			return used.MatchString(prose) || slices.ContainsFunc(n.cells, func(c cell) bool { return used.MatchString(c.text) })
		})
		if first < 0 {
			t.Errorf("no lesson has the term %q", term)
		} else if !regexp.MustCompile(`(?i)[^*]\*` + regexp.QuoteMeta(term) + `s?\*`).MatchString(lessons[first].prose) {
			t.Errorf("lesson %d is the first with the term %q, and does not explain it", first+1, term)
		}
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

var shownCorpus = regexp.MustCompile(`"name":"([^"]+)","isCorpus":true`)

func checkLesson(t *testing.T, i int, file string, stored bool) {
	l := lesson{t, readNotebook(t, file), stored}
	pictures, own := 0, namesMade(l.cells)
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
		for _, match := range shownCorpus.FindAllStringSubmatch(c.html, -1) {
			if own["corpus "+match[1]] == "" {
				t.Errorf("cell %d shows %s, a corpus of another lesson", n+1, match[1])
			}
		}
	}
	if _, exercise, _ := strings.Cut(l.prose, "## Exercise"); pictures == 0 || solutionCode(exercise) == nil {
		t.Error("it lacks a picture, or an exercise with a folded solution that has code")
	}
	lessonClaims[i](l)
}
