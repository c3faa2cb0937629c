package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tagloom/tagloom/internal/command"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

var rewriteExamples = flag.Bool("rewrite-examples", false, "rewrite the output that the docs' console blocks show")

// TestMain puts this test binary on the PATH as tagloom.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"tagloom": main}) }

// TestTheDocsExamplesRun runs each page's blocks in order, in a folder of the page's own.
// The first page starts in an empty folder, and the others in a copy of afterDemo's.
func TestTheDocsExamplesRun(t *testing.T) {
	if testing.Short() {
		t.Skip("trains models")
	}
	start := afterDemo(t)
	for _, p := range docPages(t) {
		t.Run(p.path, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if p.path != "docs/README.md" {
				check(t, os.CopyFS(dir, os.DirFS(start)))
			}
			p.run(t, dir)
		})
	}
}

// afterDemo returns a folder with the files of testdata/docs, and a workspace like the one that demo leaves.
//
// Only hier is the demo's own model, since all four would take too long. The baselines, and whatever a page trains, are tiny
// and get one epoch. So a page may show what hier predicts, but not what another model does.
func afterDemo(t *testing.T) string {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("testdata/docs")))
	demo := inFolder(dir, exec.Command("tagloom", "demo"))
	progress, err := demo.StderrPipe()
	check(t, err)
	check(t, demo.Start())
	for lines := bufio.NewScanner(progress); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "concat") { // hier is stored
			check(t, demo.Process.Kill())
			break
		}
	}
	_ = demo.Wait() // it was killed
	script := "set epochs 1\nset hidden 8\n"
	for _, kind := range []string{"concat", "indep", "mtl"} {
		script += fmt.Sprintf("train %s clinic-t1:dev clinic-t2:dev clinic-t3:dev --hierarchy clinic --model %[1]s\n", kind)
	}
	if out, err := atPrompt(dir, script).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return dir
}

// inFolder keeps a command to one core, since pages run side by side, and away from the network and the user's own files.
func inFolder(dir string, cmd *exec.Cmd) *exec.Cmd {
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GOMAXPROCS=1", "TAGLOOM_WORKSPACE=", "HF_HUB_OFFLINE=1", "HF_HUB_CACHE="+filepath.Join(dir, ".hub"),
		"TAGLOOM_MIRROR="+filepath.Join(dir, ".mirror"), "XDG_CACHE_HOME="+filepath.Join(dir, ".cache"))
	return cmd
}

func atPrompt(dir, lines string) *exec.Cmd {
	cmd := inFolder(dir, exec.Command("tagloom"))
	cmd.Stdin = strings.NewReader(lines)
	return cmd
}

func (p docPage) run(t *testing.T, dir string) {
	outputs, address := map[block]string{}, shownAddress
	for _, b := range p.blocks {
		if b.file != "" {
			check(t, os.WriteFile(filepath.Join(dir, b.file), []byte(b.text), 0o600))
		}
		if b.notRun {
			continue
		}
		for _, s := range b.steps() {
			if strings.HasPrefix(s.line, "tagloom serve ") {
				address = serveInBackground(t, dir, s.line)
				continue
			}
			cmd := inFolder(dir, exec.Command("sh", "-c", strings.ReplaceAll(s.line, shownAddress, address)))
			if b.language == "" {
				cmd = atPrompt(dir, s.line+"\n")
			}
			printed, err := cmd.CombinedOutput()
			if (err != nil) != strings.HasPrefix(s.shown, "error:") {
				t.Fatalf("%s:%d: %s\nends with the error %v, and prints\n%s", p.path, b.line, s.line, err, printed)
			}
			if b.language != "console" {
				continue
			}
			if !shows(s.shown, string(printed)) {
				if !*rewriteExamples {
					t.Errorf("%s:%d: %s\nThe page shows\n%s\nbut it prints\n%s\nTo accept that, run: go test . -rewrite-examples",
						p.path, b.line, s.line, s.shown, printed)
				}
				s.shown = refresh(s.shown, string(printed))
			}
			outputs[b] += "$ " + s.line + "\n" + s.shown
		}
	}
	p.runPython(t, dir, address, outputs)
	if *rewriteExamples {
		p.rewrite(t, outputs)
	}
}

func (p docPage) rewrite(t *testing.T, texts map[block]string) {
	content, err := os.ReadFile(p.path)
	check(t, err)
	for _, b := range slices.Backward(p.blocks) {
		if text, ok := texts[b]; ok {
			content = slices.Replace(content, b.start, b.end, []byte(text)...)
		}
	}
	check(t, os.WriteFile(p.path, content, 0o644))
}

// lineChecker returns a function that checks a line's command, flags and arguments against the table of commands, and runs nothing.
func lineChecker(t *testing.T) func(line string) error {
	table := command.New(notebookCommands()...)
	for i := range table {
		table[i].Run = func(*command.Call) (*command.Result, error) { return &command.Result{}, nil }
	}
	w, err := workspace.Open(t.TempDir())
	check(t, err)
	return func(line string) (mistake error) {
		// A mistyped flag after a TEXT is only warned of.
		session := command.Session{Workspace: w, Warn: func(warning string) { mistake = fmt.Errorf("warning: %s", warning) }}
		if _, err := table.Run(context.Background(), session, line); err != nil {
			return err
		}
		return mistake
	}
}

var (
	callOfTagloom = regexp.MustCompile(`(?:^|\| )(?:tagloom|go run \.) ([^|>#]*)`)
	pathInRepo    = regexp.MustCompile(`\s((?:\./|bench/|docs/)[\w./-]*\w)`)
)

// TestTheDocsCommandsParse covers the blocks that are not run too, and the scripts in docs/examples.
func TestTheDocsCommandsParse(t *testing.T) {
	parse, pages := lineChecker(t), docPages(t)
	scripts, err := filepath.Glob("docs/examples/*.tagloom")
	check(t, err)
	for _, path := range scripts {
		text, err := os.ReadFile(path)
		check(t, err)
		pages = append(pages, docPage{path: path, blocks: []block{{line: 1, text: string(text)}}})
	}
	for _, p := range pages {
		for _, b := range p.blocks {
			for _, s := range b.steps() {
				var mistakes []error
				if b.language == "" {
					mistakes = append(mistakes, parse(s.line))
				}
				for _, call := range callOfTagloom.FindAllStringSubmatch(s.line, -1) {
					mistakes = append(mistakes, parse(call[1]))
				}
				for _, path := range pathInRepo.FindAllStringSubmatch(s.line, -1) {
					_, err := os.Stat(path[1])
					mistakes = append(mistakes, err)
				}
				if err := errors.Join(mistakes...); err != nil {
					t.Errorf("%s:%d: %s\n%v", p.path, b.line, s.line, err)
				}
			}
		}
	}
}

func TestParsingFindsMistakes(t *testing.T) {
	parse := lineChecker(t)
	check(t, parse("train m wnut17 --encoder english"))
	for _, line := range []string{
		"trian m wnut17", "hierarchy draw clinic", "train m wnut17 --encodr english", "train m wnut17 --epochs many",
		"train m", "eval m wnut17 btc", "compare a b", "tag m Some text. --redcat",
	} {
		if parse(line) == nil {
			t.Errorf("%q passes", line)
		}
	}
}
