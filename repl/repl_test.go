package repl_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tagloom/tagloom/internal/command"
	"github.com/tagloom/tagloom/repl"
)

func TestMain(m *testing.M) {
	testscript.Main(tidy{m}, map[string]func(){"tagloom": func() { os.Exit(repl.Main(command.New(), os.Args[1:])) }})
}

// shared is a folder for what several tests use.
var shared string

type tidy struct{ *testing.M }

func (m tidy) Run() int {
	var err error
	if shared, err = os.MkdirTemp("", "tagloom"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(shared)
	return m.M.Run()
}

// demo runs once, and returns its JSON.
var demo = sync.OnceValues(func() ([]byte, error) {
	return tagloom(shared, "demo", "--json", "--workspace", "demo").Output()
})

// afterDemo gives a folder the workspace that the demo leaves. That takes long, so short tests must not need it.
func afterDemo(dir string) error {
	if _, err := demo(); err != nil {
		return err
	}
	return os.CopyFS(filepath.Join(dir, ".tagloom"), os.DirFS(filepath.Join(shared, "demo")))
}

// smallDemo makes a workspace with the same names as the demo's, but with less text, and tiny models. Only hier finds common entities.
var smallDemo = sync.OnceValue(func() error {
	const flags = " clinic-t1 clinic-t2 clinic-t3 --hierarchy clinic --hidden 16 --lr 0.02 --batch 8 --dropout 0 --patience 0\n"
	script := ""
	for _, corpus := range []string{"clinic-t1", "clinic-t2", "clinic-t3"} {
		script += fmt.Sprintf("load %s\nderive %[1]s %[1]s --sample 0.3\n", corpus)
	}
	for kind, epochs := range map[string]int{"hier": 5, "concat": 1, "indep": 1, "mtl": 1} {
		script += fmt.Sprintf("train %s --model %[1]s --epochs %d", kind, epochs) + flags
	}
	cmd := tagloom(shared, "--workspace", "small")
	cmd.Stdin = strings.NewReader(script)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return nil
})

// afterSmallDemo is afterDemo for a test that does not need accurate models.
func afterSmallDemo(dir string) error {
	if err := smallDemo(); err != nil {
		return err
	}
	return os.CopyFS(filepath.Join(dir, ".tagloom"), os.DirFS(filepath.Join(shared, "small")))
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it trains for several seconds")
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tagloom returns a command that keeps to one core, since tests run side by side.
func tagloom(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("tagloom", args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "TAGLOOM_WORKSPACE=", "TERM=xterm-256color", "NO_COLOR=", "CI=", "GOMAXPROCS=1")
	return cmd
}

func TestDemoShowsWhatThePaperClaims(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	out, err := demo()
	check(t, err)
	type result struct {
		Model, Test string
		F1          float64
		Collisions  int
	}
	var value struct {
		Synthetic bool
		Results   []result // Hier's first
	}
	check(t, json.Unmarshal(out, &value))
	f1, collisions := map[string]float64{}, map[string]int{}
	for _, r := range value.Results {
		f1[r.Model] += r.F1 / 3
		collisions[r.Model] += r.Collisions
	}
	if len(value.Results) != 12 || !value.Synthetic || f1["hier"] < 0.8 || f1["hier"] < f1["concat"]+0.03 {
		t.Errorf("Hier should learn the notes, and well ahead of Concat: %s", out)
	}
	const lead = 0.01
	for _, r := range value.Results {
		hier := value.Results[slices.IndexFunc(value.Results, func(h result) bool { return h.Test == r.Test })]
		if r != hier && hier.F1 < r.F1+lead {
			t.Errorf("Hier should lead %s on %s: %s", r.Model, r.Test, out)
		}
	}
	if collisions["mtl"] == 0 || collisions["indep"] == 0 || collisions["hier"]+collisions["concat"] > 0 {
		t.Errorf("only models with several heads collide: %v", collisions)
	}
}

func TestTranscripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", Cmds: map[string]func(*testscript.TestScript, bool, []string){
		"after-demo":       func(ts *testscript.TestScript, _ bool, _ []string) { ts.Check(afterDemo(ts.MkAbs("."))) },
		"after-small-demo": func(ts *testscript.TestScript, _ bool, _ []string) { ts.Check(afterSmallDemo(ts.MkAbs("."))) },
		"tiny-encoder": func(ts *testscript.TestScript, _ bool, args []string) {
			ts.Check(os.CopyFS(ts.MkAbs(args[0]), os.DirFS("../nerlib/testdata/encoder")))
		},
		// checksums prints the name and the checksum of each file under a folder.
		"checksums": func(ts *testscript.TestScript, _ bool, args []string) {
			ts.Check(filepath.WalkDir(ts.MkAbs(args[0]), func(path string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() {
					fmt.Fprintf(ts.Stdout(), "%s %x\n", entry.Name(), sha256.Sum256([]byte(ts.ReadFile(path))))
				}
				return err
			}))
		},
		// keys checks that standard output is one JSON object, with at least these keys.
		"keys": func(ts *testscript.TestScript, _ bool, args []string) {
			var object map[string]json.RawMessage
			ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &object))
			for _, key := range args {
				if object[key] == nil {
					ts.Fatalf("no key %q among %v", key, slices.Sorted(maps.Keys(object)))
				}
			}
		},
		// unescape turns a few escapes in a file into the characters that they stand for.
		"unescape": func(ts *testscript.TestScript, _ bool, args []string) {
			text := strings.NewReplacer(`\e`, "\x1b", `\a`, "\a", `\u009b`, "\u009b").Replace(ts.ReadFile(args[0]))
			ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o600))
		},
	}})
}

// shareTrainings gives one folder's workspace the models and job results that another's has cached, so that they are not trained again.
func shareTrainings(t *testing.T, from, to string) {
	for _, folder := range []string{"store", "jobs"} {
		entries, err := os.ReadDir(filepath.Join(from, ".tagloom", folder))
		check(t, err)
		for _, entry := range entries {
			path := filepath.Join(".tagloom", folder, entry.Name())
			check(t, os.Rename(filepath.Join(from, path), filepath.Join(to, path)))
		}
	}
}

func TestEveryExampleWorksAndHasJSON(t *testing.T) {
	for _, c := range command.New() {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			if !strings.Contains("\n"+c.Example+" ", "\n"+c.Name+" ") {
				t.Fatalf("the example does not use the command: %q", c.Example)
			}
			if c.Name == "serve" {
				t.Skip("it runs until it is stopped; see serve_test.go")
			}
			prepare := afterSmallDemo
			if c.Name == "demo" {
				prepare = afterDemo
			}
			if c.Name == "demo" || c.Name == "run" || strings.Contains(c.Example, "--epochs") || strings.HasPrefix(c.Name, "experiment") {
				skipIfShort(t)
			}
			dirs := []string{t.TempDir(), t.TempDir()}
			for i, suffix := range []string{"", " --json"} {
				dir := dirs[i]
				check(t, prepare(dir))
				if i > 0 {
					shareTrainings(t, dirs[0], dir)
				}
				check(t, os.CopyFS(filepath.Join(dir, "docs", "examples"), os.DirFS("../docs/examples")))
				cmd, log := tagloom(dir), new(strings.Builder)
				cmd.Stdin, cmd.Stderr = strings.NewReader(strings.ReplaceAll(c.Example+"\n", "\n", suffix+"\n")), log
				out, err := cmd.Output()
				if err != nil || len(out) == 0 {
					t.Fatalf("%s%s: %v\n%s", c.Example, suffix, err, log)
				}
				lines := strings.Split(strings.TrimSpace(string(out)), "\n")
				notJSON := func(line string) bool { return !json.Valid([]byte(line)) }
				if suffix != "" && (len(lines) != 1+strings.Count(c.Example, "\n") || slices.ContainsFunc(lines, notJSON)) {
					t.Errorf("want one JSON value for each line, got\n%s", out)
				}
			}
		})
	}
}
