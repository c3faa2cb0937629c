package nb

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/nerlib"
)

func tiny() Tagger {
	return Train("tiny", nerlib.Config{Epochs: 1, Hidden: 4}, Corpus("clinic-t3:dev"))
}

// Each of these is run as a program of its own, outside a notebook.
var cells = map[string]struct {
	run          func()
	prints       []string
	failsWithOne string // line, which holds this
}{
	"every result is text": {run: func() {
		m, c, h := tiny(), Corpus("clinic-t3"), Hierarchy("clinic")
		Show(c, c.Stats(), h, m, m.Tag("Dr. Varn"), m.Marginals("Tolvik"), m.Evaluate(c), m.Errors(c),
			m.Collisions(c), m.Explain(c, 0), Compare(c, m), Workspace())
		Show(h.TagSet("T2"))
		Plot(m)
		Plot(c, Corpus("clinic-t1"))
		Show([][]string{{"name", "n"}, {"a", "1"}, {"ragged"}}, 42)
	}, prints: []string{"| PER]", "FG-Other", "tiny on clinic-t3:test", "log Z_y", "95% interval",
		"Loss of tiny", "Entities by tag", "ragged\n", "42\n"}},
	"redaction and probes": {run: func() {
		m, c := tiny(), Corpus("clinic-t3:dev")
		Show(m.Redact("Dr. Varn", nerlib.Options{Recall: 0.9}), m.EvaluateRedaction(c), m.Calibration(c))
		quick := nerlib.ScoutOptions{Config: nerlib.Config{Epochs: 1, Hidden: 4}}
		Show(Suggest("found", quick, c, Corpus("clinic-t1:dev")), Hierarchy("found"),
			Suspects(c, nerlib.SuspectOptions{ScoutOptions: quick, Folds: 2}))
	}, prints: []string{"safe to release", "Redaction by tiny", "Calibration of tiny", "Stored the hierarchy found", "models disagree"}},
	"training is remembered": {run: func() { tiny(); tiny(); Run("list") }, prints: []string{"was reused", "\ntiny "}},
	"prompt lines": {run: func() { Run("# a comment\nload clinic-t1\n\nstats clinic-t1 --json") },
		prints: []string{"clinic-t1  train", `"sentences":`}},

	"stopped among the teachers": {run: func() {
		stop := sync.OnceFunc(func() { Check(Must(os.FindProcess(os.Getpid())).Signal(os.Interrupt)) })
		Train("m", nerlib.Config{Kind: nerlib.HierPlus, Hierarchy: Hierarchy("clinic"), Epochs: 100_000, Patience: nerlib.Off, Hidden: 4,
			Progress: func(p nerlib.Progress) {
				if p.Epoch == 2 {
					stop()
				}
			}}, Corpus("clinic-t1:dev"), Corpus("clinic-t2:dev"))
	}, prints: []string{"Run the cell again"}, failsWithOne: "Stopped"},

	"no model":     {run: func() { Model("nobody") }, failsWithOne: `"nobody"`},
	"no command":   {run: func() { Run("trian x") }, failsWithOne: "train"},
	"no corpora":   {run: func() { Train("m", nerlib.Config{}) }, failsWithOne: "corpus"},
	"no figure":    {run: func() { Plot(42) }, failsWithOne: "no figure for the type int"},
	"two options":  {run: func() { tiny().Tag("x", nerlib.Options{}, nerlib.Options{}) }, failsWithOne: "one nerlib.Options"},
	"an error":     {run: func() { Show(Hierarchy("clinic").TagSet("T9")) }, failsWithOne: "T9"},
	"escape codes": {run: func() { Check(errors.New("a\x1b[2Jb")) }, failsWithOne: `a\x1b[2Jb`},
	"show nil":     {run: func() { Show((*data.Corpus)(nil)) }, failsWithOne: "nil"},
	"plot nil":     {run: func() { Plot(Tagger{}) }, failsWithOne: "nil"},
	"ask nil":      {run: func() { Tagger{}.Tag("x") }, failsWithOne: "nil"},
}

func TestMain(m *testing.M) {
	if name := os.Getenv("NB_TEST_CELL"); name != "" {
		cells[name].run()
		return
	}
	m.Run()
}

func TestOutsideANotebook(t *testing.T) {
	for name, c := range cells {
		t.Run(name, func(t *testing.T) {
			var stdout, stderr strings.Builder
			cmd := exec.Command(os.Args[0])
			cmd.Env = append(os.Environ(), "NB_TEST_CELL="+name, "TAGLOOM_WORKSPACE="+t.TempDir())
			cmd.Stdout, cmd.Stderr = &stdout, &stderr
			err := cmd.Run()
			if c.failsWithOne == "" && (err != nil || stderr.Len() > 0) ||
				c.failsWithOne != "" &&
					(err == nil || strings.Count(stderr.String(), "\n") != 1 || !strings.Contains(stderr.String(), c.failsWithOne)) {
				t.Errorf("it ended with %v and %q", err, &stderr)
			}
			for _, want := range c.prints {
				if got := stdout.String(); !strings.Contains(got, want) || strings.Contains(got, "<div") {
					t.Errorf("want %q in the text:\n%s", want, got)
				}
			}
		})
	}
}
