//go:build unix

package repl_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"golang.org/x/term"
)

// A terminal is tagloom in a pseudo-terminal.
type terminal struct {
	*testing.T
	cmd      *exec.Cmd
	keys     *os.File
	tty      *os.File
	atStart  *term.State
	mu       sync.Mutex
	output   []byte
	consumed int // by expect
}

func open(t *testing.T, cmd *exec.Cmd, rows, cols uint16) *terminal {
	keys, tty, err := pty.Open()
	check(t, err)
	check(t, pty.Setsize(keys, &pty.Winsize{Rows: rows, Cols: cols}))
	s := &terminal{T: t, cmd: cmd, keys: keys, tty: tty}
	s.atStart, err = term.GetState(int(keys.Fd()))
	check(t, err)
	if cmd.Stdin, cmd.Stdout, cmd.Stderr = tty, tty, tty; cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	}
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it has usually ended
		tty.Close()
		keys.Close()
	})
	go func() {
		for buffer := make([]byte, 4096); ; {
			n, err := keys.Read(buffer)
			if err != nil {
				return
			}
			s.mu.Lock()
			s.output = append(s.output, buffer[:n]...)
			s.mu.Unlock()
		}
	}()
	return s
}

// atPrompt starts a prompt on a workspace like the demo's.
func atPrompt(t *testing.T, rows, cols uint16, env ...string) *terminal {
	t.Parallel()
	cmd := tagloom(t.TempDir())
	check(t, afterSmallDemo(cmd.Dir))
	cmd.Env = append(cmd.Env, env...)
	s := open(t, cmd, rows, cols)
	s.expect("tagloom> ")
	return s
}

func (s *terminal) send(keys string) {
	s.Helper()
	_, err := s.keys.WriteString(keys)
	check(s.T, err)
}

func (s *terminal) raw() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.output)
}

// expect waits for each text in turn to be shown.
func (s *terminal) expect(texts ...string) {
	s.Helper()
	for _, text := range texts {
		for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
			shown := ansi.Strip(s.raw())[s.consumed:]
			if at := strings.Index(shown, text); at >= 0 {
				s.consumed += at + len(text)
				break
			}
			if time.Since(start) > 2*time.Minute {
				s.Fatalf("%q never came; the terminal shows\n%s", text, shown)
			}
		}
	}
}

// ends waits for the program to end with a status, and to leave the terminal as it found it.
func (s *terminal) ends(status int) {
	s.Helper()
	watchdog := time.AfterFunc(2*time.Minute, func() { _ = s.cmd.Process.Kill() })
	defer watchdog.Stop()
	if err := s.cmd.Wait(); s.cmd.ProcessState.ExitCode() != status {
		s.Fatalf("ended with %v, want status %d\n%s", err, status, ansi.Strip(s.raw()))
	}
	state, err := term.GetState(int(s.keys.Fd()))
	if check(s.T, err); !reflect.DeepEqual(state, s.atStart) {
		s.Errorf("the terminal's mode is %v, and was %v", state, s.atStart)
	}
}

const (
	ctrlC, ctrlD, up = "\x03", "\x04", "\x1b[A"
	longTraining     = "train slow clinic-t1 --epochs 100000 --patience 0 --hidden 8\r"
)

func TestPromptLeavesTheTerminalAsItWas(t *testing.T) {
	for name, keys := range map[string]string{
		"Ctrl-D": ctrlD, "exit": "exit\r", "after an empty line and Ctrl-C": "\rabc" + ctrlC + "list\rquit\r",
	} {
		t.Run(name, func(t *testing.T) {
			s := atPrompt(t, 24, 200)
			s.send(keys)
			s.ends(0)
			if !strings.Contains(s.raw(), ".tagloom") || strings.Contains(s.raw(), "error") {
				t.Errorf("want a greeting that names the workspace, and no error:\n%s", s.raw())
			}
		})
	}
}

func TestCtrlCStopsTrainingButNotThePrompt(t *testing.T) {
	s := atPrompt(t, 24, 120)
	s.send(longTraining)
	s.expect("epoch 3/", "loss", "dev F1", "tokens/s", "left")
	s.send(ctrlC)
	s.expect("unfinished", "--resume", "stopped", "tagloom> ")
	s.send("eval slow clinic-t1\r")
	s.expect("precision", "tagloom> ")
	s.send(ctrlD)
	s.ends(0)
}

func TestCtrlCAmongTheTeachersSaysHowToGoOn(t *testing.T) {
	s := atPrompt(t, 24, 200)
	s.send("train slow clinic-t1:dev clinic-t2:dev --hierarchy clinic --model hier+ --epochs 100000 --patience 0 --hidden 8\r")
	s.expect("slow's teachers", "epoch 3/")
	s.send(ctrlC)
	s.expect("its teachers are kept", "--resume", "stopped", "tagloom> ")
	s.send(ctrlD)
	s.ends(0)
}

func TestSIGTERMEndsThePrompt(t *testing.T) {
	t.Run("idle", func(t *testing.T) {
		s := atPrompt(t, 24, 80)
		check(t, s.cmd.Process.Signal(syscall.SIGTERM))
		s.ends(143)
	})
	t.Run("during a command", func(t *testing.T) {
		s := atPrompt(t, 24, 120)
		s.send(longTraining)
		s.expect("epoch 2/")
		check(t, s.cmd.Process.Signal(syscall.SIGTERM))
		s.expect("unfinished")
		s.ends(143)
	})
}

func TestAPasteIsItsLines(t *testing.T) {
	long := strings.Repeat("Åse 東京 ", 400) // past one read, whose end falls inside a character
	for name, form := range map[string]func(string) string{
		"plain":     func(text string) string { return strings.ReplaceAll(text, "\t", " ") },
		"bracketed": func(text string) string { return ansi.BracketedPasteStart + text + ansi.BracketedPasteEnd },
	} {
		t.Run(name, func(t *testing.T) {
			s := atPrompt(t, 24, 80)
			s.send(form("tag hier " + long + "end\tof it --json\r"))
			s.expect(`"text":"`+long+`end of it"`, "tagloom> ")
			s.send(form("stats clinic-t1\r\nstats clinic-t3\nstats clinic-t2\r"))
			s.expect("Hospital", "PER", "Last Name")
		})
	}
}

func TestAnyWindowWorks(t *testing.T) {
	for name, size := range map[string][2]uint16{"no size": {0, 0}, "short": {3, 80}, "tiny": {1, 2}} {
		t.Run(name, func(t *testing.T) {
			s := atPrompt(t, size[0], size[1])
			s.send("sta\t clinic-t3\r")
			s.expect("DATE", "tagloom> ")
			check(t, pty.Setsize(s.keys, &pty.Winsize{Rows: 30, Cols: 60}))
			s.send("stats cli")
			s.expect("corpus, ")
			s.send("nic-t1\r")
			s.expect("Hospital")
			if strings.Contains(s.raw(), "too small") {
				t.Error("the window was refused")
			}
		})
	}
}

func TestTabCompletesWithHints(t *testing.T) {
	s := atPrompt(t, 24, 120)
	s.send("\t")
	s.expect("demo", "train the four models")
	s.send("show clinic-t2 --ta\t \"Last N\t --limit 1 --json\r")
	s.expect(`"label":"Last Name"`)
}

func TestTextToRedactStaysOutOfTheHistory(t *testing.T) {
	s := atPrompt(t, 24, 120)
	s.send("tag none Dr. Varn is ill. --redact\rtga none Ilsa --redact=true\rtag none Odo --redcat\r" +
		"tag none --file a.txt --redact\rhistory --json\r")
	s.expect(`["tag none --file a.txt --redact","history --json"]`)
}

func TestHistoryOutlivesThePrompt(t *testing.T) {
	s := atPrompt(t, 24, 80)
	s.send("stats clinic-t3\rexit\r")
	s.ends(0)
	s = open(t, tagloom(s.cmd.Dir), 24, 80)
	s.expect("tagloom> ")
	s.send(up + "\r")
	s.expect("DATE")
}

func TestDemoLeavesATerminalAtThePrompt(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	cmd := tagloom(t.TempDir(), "demo")
	check(t, afterDemo(cmd.Dir))
	s := open(t, cmd, 24, 100)
	s.expect("synthetic", "Things to try", "tagloom> ")
	_, tries, _ := strings.Cut(ansi.Strip(s.raw()), "Things to try\r\n")
	tries, _, _ = strings.Cut(tries, "\r\n\r\n")
	s.send(tries + "\rexit\r")
	s.expect("log Z_y", "95% interval")
	if s.ends(0); strings.Contains(s.raw(), "error") {
		t.Errorf("a thing to try failed:\n%s", ansi.Strip(s.raw()))
	}
}

var colored = regexp.MustCompile(`\x1b\[([0-9]+;)*([349][0-8]|10[0-7])(;[0-9]+)*m`)

func TestColor(t *testing.T) {
	for env, want := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false, "TERM=dumb": false} {
		t.Run(env, func(t *testing.T) {
			s := atPrompt(t, 24, 80, env)
			s.send("tag hier Seen by Dr. Lincoln.\r")
			if s.expect("synthetic", "tagloom> "); colored.MatchString(s.raw()) != want || strings.Contains(s.raw(), "[Lincoln | ") == want {
				t.Errorf("colour should be %t in\n%q", want, s.raw())
			}
		})
	}
}

func TestATerminalThatIsNotOursGetsAPlainPrompt(t *testing.T) {
	t.Parallel()
	cmd := tagloom(t.TempDir())
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	s := open(t, cmd, 24, 80)
	s.expect("tagloom> ")
	s.send("list\n")
	s.expect("nothing here yet", "tagloom> ")
	s.send(ctrlD)
	s.ends(0)
}

func TestNothingOverflowsANarrowWindow(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	check(t, afterSmallDemo(dir))
	for _, line := range []string{"compare hier concat indep mtl --on clinic-t2", "collisions indep clinic-t3", "explain hier clinic-t1 3",
		"marginals hier Ilsa Varn, 93, of Lincoln Street, Tolvik General --fine", "plot f1 hier mtl --on clinic-t1",
		"stats clinic-t1", "errors concat clinic-t1"} {
		s := open(t, tagloom(dir, strings.Fields(line)...), 24, 40)
		s.expect("synthetic")
		s.ends(0)
		for shown := range strings.SplitSeq(s.raw(), "\r\n") {
			if ansi.StringWidth(shown) > 40 {
				t.Errorf("%s: %q is wider than the window", line, ansi.Strip(shown))
			}
		}
	}
}

func TestAStreamedFileCannotSteerTheTerminal(t *testing.T) {
	t.Parallel()
	cmd := tagloom(t.TempDir(), "tag", "hier", "--file", "note.txt", "--format", "conll")
	check(t, afterSmallDemo(cmd.Dir))
	check(t, os.WriteFile(filepath.Join(cmd.Dir, "note.txt"), []byte("Seen by \x1b[2J and \u009b2J today.\n"), 0o600))
	s := open(t, cmd, 24, 80)
	if s.expect("today"); strings.ContainsAny(s.raw(), "\x1b\u009b") {
		t.Errorf("control characters got through: %q", s.raw())
	}
}

func TestThePromptStartsItsOwnLineAfterAStreamedFile(t *testing.T) {
	s := atPrompt(t, 24, 80)
	check(t, os.WriteFile(filepath.Join(s.cmd.Dir, "note.txt"), []byte("No line feed ends this."), 0o600))
	s.send("tag hier --file note.txt --redact\r")
	s.expect("ends this.\r\n", "tagloom> ")
}

func TestResumeAfterAKillEndsWithTheSameBits(t *testing.T) {
	t.Parallel()
	const training = "train m clinic-t1:dev clinic-t2:dev --hierarchy clinic --model hier --hidden 8 --epochs 25 --patience 0"
	var models [2][]byte
	for i := range models {
		dir := t.TempDir()
		check(t, afterSmallDemo(dir))
		if i == 1 {
			s := open(t, tagloom(dir, strings.Fields(training)...), 24, 120)
			s.expect("epoch 2/")
			check(t, s.cmd.Process.Kill())
			if _, killed := errors.AsType[*exec.ExitError](s.cmd.Wait()); !killed {
				t.Fatal("the training ended before it could be killed")
			}
		}
		out, err := tagloom(dir, strings.Fields(training+" --resume --json")...).Output()
		if check(t, err); bytes.Contains(out, []byte(`"resumed_from":0`)) != (i == 0) {
			t.Errorf("run %d: %s", i, out)
		}
		check(t, tagloom(dir, "export", "m", "--out", "m.safetensors").Run())
		models[i], err = os.ReadFile(filepath.Join(dir, "m.safetensors"))
		check(t, err)
	}
	if !bytes.Equal(models[0], models[1]) {
		t.Error("the resumed model differs from the unbroken one")
	}
}

func TestCtrlRSearchesTheHistory(t *testing.T) {
	const ctrlR, ctrlG, backspace = "\x12", "\x07", "\x7f"
	s := atPrompt(t, 24, 120)
	for _, line := range []string{"stats clinic-t1", "stats clinic-t3", "version"} {
		s.send(line + "\r")
	}
	s.expect("built with", "tagloom> ")
	s.send(ctrlR + "STA")
	s.expect("(search STA) stats clinic-t3")
	s.send("x")
	s.expect("(no more with STAx) stats clinic-t3")
	s.send(backspace + ctrlR)
	s.expect("(search STA) stats clinic-t1")
	s.send("\r")
	s.expect("Hospital", "tagloom> ")
	s.send("ver" + ctrlR)
	s.expect("(search ver) version")
	s.send(ctrlG + "sion --json\r")
	s.expect(`"platform"`, "tagloom> ")
	s.send("history --limit 3 --json\r")
	s.expect(`["stats clinic-t1","version --json","history --limit 3 --json"]`)
}

func TestTheShellIsForTypedLines(t *testing.T) {
	s := atPrompt(t, 24, 120, "SHELL=/bin/sh")
	s.send("!echo $((6 * 7))x\r")
	s.expect("42x", "tagloom> ")
	s.send(ansi.BracketedPasteStart + "!echo pasted\r" + ansi.BracketedPasteEnd)
	s.expect("only when it is typed", "tagloom> ")
	s.send("!echo $((1 + 1))y | cat - /dev/tty\r") // the program that prints also waits; a shell may lose a signal between two programs
	s.expect("2y")
	s.send(ctrlC)
	s.expect("interrupt", "tagloom> ")
	s.send("clear\r" + ctrlD)
	if s.ends(0); !strings.Contains(s.raw(), ansi.EraseEntireScreen) {
		t.Error("the screen was not cleared")
	}
}

func TestAnAnswerSurvivesAKill(t *testing.T) {
	s := atPrompt(t, 24, 100)
	s.send("annotate mine clinic-t3 --model hier --tagset T3\r")
	s.expect("(0 saved)", "or h> ")
	s.send("0 DA\r")
	s.expect("DATE", "or h> ")
	s.send("y\r")
	s.expect("(1 saved)", "or h> ")
	check(t, s.cmd.Process.Kill())
	_ = s.cmd.Wait() // which reports the kill
	out, err := tagloom(s.cmd.Dir, "show", "mine", "--json").Output()
	if check(t, err); bytes.Count(out, []byte(`"sentence":`)) != 1 || !bytes.Contains(out, []byte(`"label":"DATE"`)) {
		t.Errorf("the corpus has %s", out)
	}
}

func TestCtrlCEndsASittingButNotThePrompt(t *testing.T) {
	s := atPrompt(t, 24, 100)
	s.send("annotate mine clinic-t3 --tags PER\r")
	s.expect("or h> ")
	s.send("s\r")
	s.expect("or h> ")
	s.send(ctrlC)
	s.expect("Saved 0 and skipped 1", "tagloom> ")
	s.send(ctrlD)
	s.ends(0)
}
