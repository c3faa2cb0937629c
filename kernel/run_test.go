//go:build unix

package kernel

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestSecondInstallHasNothingToDo(t *testing.T) {
	needKernel(t)
	stdout, steps := succeed(t, "notebook", "install", "--json")
	var installed struct{ Kernelspec string }
	var spec kernelspec
	if err := json.Unmarshal([]byte(stdout), &installed); err != nil || steps != "" {
		t.Fatalf("%v; it printed %q and %q", err, stdout, steps)
	}
	if err := json.Unmarshal(read(t, installed.Kernelspec), &spec); err != nil {
		t.Fatal(err)
	}
	if installed.Kernelspec != inHome("jupyter/kernels/tagloom/kernel.json") || !sameFile(spec.Argv[0], inHome("tagloom")) ||
		spec.InterruptMode != "message" {
		t.Errorf("%s holds %+v", installed.Kernelspec, spec)
	}
}

func TestCells(t *testing.T) {
	needKernel(t)
	dir := t.TempDir()
	write(t, filepath.Join(dir, "odd.conll"), []byte("<script>alert(1)</script>\tB-<b>\n"))
	const helper = "%%%%writefile $GONB_TMP_DIR/helper/helper.go\npackage helper\n\nconst Version = %d"
	cases := []struct {
		code string
		ok   func(cell) bool
	}{
		{importNB + "%%\nnb.Run(`load odd odd.conll`)\nnb.Show(nb.Corpus(`odd`))", func(c cell) bool {
			return strings.Contains(c.html, "&lt;script&gt;alert(1)") && !strings.Contains(c.html, "<script")
		}},
		{"%%\nnb.Show(strings.Repeat(`word `, 1_000_000))", func(c cell) bool {
			return strings.Contains(c.html, "(truncated)") && strings.Contains(c.text, "is truncated") && len(c.html+c.text) < 200_000
		}},
		{"%%\nnb.Model(`nobody`) " + mayFail, func(c cell) bool {
			return strings.HasPrefix(c.failure, `error: cannot find the model "nobody"`) && !strings.Contains(c.failure, "\n") && c.stderr == ""
		}},
		{"%%\nos.Exit(3) " + mayFail, func(c cell) bool { return c.failure == "exit status 3" && c.stderr == "" }},
		{"!exit 4", func(c cell) bool { return c.failure == "" && c.stderr == "exit status 4\n" }},
		{"%%tagloom\n# a comment\nshow odd\nstats odd --json", func(c cell) bool {
			return strings.Contains(c.html, "&lt;script&gt;alert(1)") && !strings.Contains(c.html, "<script") &&
				strings.Contains(c.text, `"sentences":1`)
		}},
		{"%%tagloom\nstats nothing\nremove odd\n#" + mayFail, func(c cell) bool {
			return strings.HasPrefix(c.failure, `error: cannot find the corpus "nothing"`) && c.text+c.stderr == ""
		}},
		{"%%\n\nnb.Shw() " + mayFail, func(c cell) bool {
			return strings.Contains(c.failure, "undefined: nb.Shw") && strings.Contains(c.failure, "Cell[8]: Line 3") &&
				strings.HasSuffix(c.failure, `did you mean "nb.Show"?`) && !strings.Contains(c.failure, "\n")
		}},
		// Of these, the first is a dependency of tagloom's, and no earlier cell has needed the second.
		{"import (\n\"gonum.org/v1/gonum/floats\"\n\"container/ring\"\n)\n" +
			"%%\nfmt.Println(floats.Sum([]float64{1, 2}), ring.New(4).Len())", func(c cell) bool {
			return c.text == "3 4\n"
		}},
		// A package of the user's own is compiled again when it changes.
		{"!*mkdir helper", nil},
		{fmt.Sprintf(helper, 1), nil},
		{"import \"cell/helper\"\n%%\nfmt.Println(helper.Version)", func(c cell) bool { return c.text == "1\n" }},
		{fmt.Sprintf(helper, 2), nil},
		{"%%\nfmt.Println(helper.Version)", func(c cell) bool { return c.text == "2\n" }},
	}
	var code []string
	for _, c := range cases {
		code = append(code, c.code)
	}
	out := filepath.Join(dir, "out.ipynb")
	succeed(t, "notebook", "run", writeNotebook(t, dir, code...), "--out", out, "--workspace", filepath.Join(dir, "work"))
	for i, got := range readNotebook(t, out).cells {
		if cases[i].ok != nil && !cases[i].ok(got) {
			t.Errorf("%s\ngave %.600q", code[i], got)
		}
	}
	succeed(t, "stats", "odd", "--workspace", filepath.Join(dir, "work"))
}

func TestRunFailsWithItsCell(t *testing.T) {
	needKernel(t)
	dir := t.TempDir()
	out := filepath.Join(dir, "out.ipynb")
	file := writeNotebook(t, dir, "!echo one", "", "%%\nfmt.Println(missing)", "!touch reached")
	stdout, stderr, err := outcome(tagloom("notebook", "run", file, "--out", out))
	if want := "error: " + file + ": cell 2: undefined: missing\n"; err == nil || stdout != "" || !strings.HasSuffix(stderr, want) {
		t.Errorf("got %v, %q and %q; want %q", err, stdout, stderr, want)
	}
	if exists(out) || exists(filepath.Join(dir, "reached")) {
		t.Error("it went on after the failure")
	}
}

func TestStoppingARunStopsItsCell(t *testing.T) {
	needKernel(t)
	dir := t.TempDir()
	cmd := tagloom("notebook", "run", writeNotebook(t, dir,
		"%%\nos.WriteFile(`new`, fmt.Append(nil, os.Getpid()), 0o644)\nos.Rename(`new`, `pid`)\ntime.Sleep(5 * time.Minute)"))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(2 * time.Minute); !exists(filepath.Join(dir, "pid")) && time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
	}
	_ = cmd.Process.Signal(syscall.SIGTERM)
	if cmd.Wait() == nil {
		t.Error("a stopped run succeeded")
	}
	pid := string(read(t, filepath.Join(dir, "pid")))
	running := func() bool { // an orphan that has ended stays a zombie until someone asks after it
		state, err := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
		return err == nil && !strings.Contains(string(state), "Z")
	}
	needProgram(t, "ps")
	for deadline := time.Now().Add(time.Minute); running(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the cell, process %s, is still running", pid)
		}
	}
}

// BenchmarkWarmCell times four kinds of cell on the real kernel, taking turns, and
// reports their medians. Each Go cell differs from the last, so each is compiled and linked.
func BenchmarkWarmCell(b *testing.B) {
	const warmUp, rounds = 8, 21 // the first rounds share the machine with gopls as it starts
	needKernel(b)
	succeed(b, "load", "clinic-t3")
	succeed(b, "train", "timed", "clinic-t3", "--epochs", "5")
	kinds := []string{"", "_ = nb.Check", `nb.Show(nb.Model("timed").Tag("Seen by Dr. Varn at Tolvik General."))`}
	code := []string{importNB}
	for round := range warmUp + rounds {
		for _, kind := range kinds {
			code = append(code, fmt.Sprintf("%%%%\nprintln(%d, %d)\n%s", os.Getpid(), round, kind))
		}
		code = append(code, "%%tagloom\ntag timed Seen by Dr. Varn at Tolvik General.")
	}
	cmd := tagloom("notebook", "run", writeNotebook(b, b.TempDir(), append(code, "%%")...))
	steps, err := cmd.StderrPipe()
	if err != nil || cmd.Start() != nil {
		b.Fatal("could not start", cmd)
	}
	var starts []time.Time
	for lines := bufio.NewScanner(steps); lines.Scan(); {
		if !strings.HasPrefix(lines.Text(), "notebook: cell ") {
			b.Log(lines.Text())
			continue
		}
		starts = append(starts, time.Now())
	}
	if err := cmd.Wait(); err != nil {
		b.Fatal(err)
	}
	median := func(kind int) float64 {
		var seconds []float64
		for round := warmUp; round < warmUp+rounds; round++ {
			i := 1 + round*(len(kinds)+1) + kind
			seconds = append(seconds, starts[i+1].Sub(starts[i]).Seconds())
		}
		slices.Sort(seconds)
		return seconds[rounds/2]
	}
	empty, imports, tags, prompt := median(0), median(1), median(2), median(3)
	for unit, value := range map[string]float64{
		"ns/op": 0, "s/empty": empty, "s/import": imports, "s/tag": tags, "import/empty": imports / empty, "tag/import": tags / imports,
		"s/prompt": prompt, "prompt/empty": prompt / empty,
	} {
		b.ReportMetric(value, unit)
	}
}
