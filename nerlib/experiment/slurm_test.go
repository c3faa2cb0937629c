//go:build linux

package experiment_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tagloom/tagloom/data"
	"github.com/tagloom/tagloom/internal/storage"
	"github.com/tagloom/tagloom/nerlib"
	"github.com/tagloom/tagloom/nerlib/experiment"
	"github.com/tagloom/tagloom/nerlib/workspace"
)

// The node claims more cores than it may have, so that all tasks start at once.
const slurmConf = `ClusterName=test
SlurmctldHost=@HOST@(127.0.0.1)
AuthType=auth/munge
AuthInfo=socket=@DIR@/munge.sock
SlurmUser=@USER@
SlurmdUser=@USER@
SlurmctldPort=@PORT1@
SlurmdPort=@PORT2@
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
StateSaveLocation=@DIR@/state
SlurmdSpoolDir=@DIR@/spool
SlurmctldPidFile=@DIR@/slurmctld.pid
SlurmdPidFile=@DIR@/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
MessageTimeout=60
MaxArraySize=3
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=@HOST@ NodeAddr=127.0.0.1 CPUs=8
PartitionName=main Nodes=ALL Default=YES State=UP
`

const patience = time.Minute

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never happened that " + what)
		}
	}
}

func output(program string, arguments ...string) string {
	out, _ := exec.Command(program, arguments...).Output()
	return strings.TrimSpace(string(out))
}

// A process is one that the test started, and ends with it.
type process struct {
	*exec.Cmd
	log string
}

func start(t *testing.T, program string, arguments ...string) process {
	t.Helper()
	log := must(os.CreateTemp(t.TempDir(), ""))
	defer log.Close()
	p := process{exec.Command(program, arguments...), log.Name()}
	p.Stdout, p.Stderr, p.SysProcAttr = log, log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	check(t, p.Start())
	t.Cleanup(func() {
		_, _ = p.Process.Kill(), p.Wait()
		if t.Failed() {
			t.Logf("%s said:\n%s", program, p.said())
		}
	})
	return p
}

// end waits for the process, but not for ever.
func (p process) end() error {
	defer time.AfterFunc(patience, func() { _ = p.Process.Kill() }).Stop()
	return p.Wait()
}

func (p process) said() string { return string(must(os.ReadFile(p.log))) }

// startSlurm runs a cluster of one node on loopback, and points Slurm's tools at it.
func startSlurm(t *testing.T) {
	t.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin")
	need(t, "munged", "slurmctld", "slurmd", "sbatch", "squeue", "scancel", "scontrol", "sinfo")
	dir := must(os.MkdirTemp("", "slurm")) // short enough for a socket
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	host, _, _ := strings.Cut(must(os.Hostname()), ".")
	first, second := must(net.Listen("tcp", "127.0.0.1:0")), must(net.Listen("tcp", "127.0.0.1:0"))
	port := func(l net.Listener) string { return fmt.Sprint(l.Addr().(*net.TCPAddr).Port) }
	account := must(user.Current()).Username
	conf := strings.NewReplacer("@HOST@", host, "@DIR@", dir, "@USER@", account, "@PORT1@", port(first), "@PORT2@", port(second)).
		Replace(slurmConf)
	check(t, os.WriteFile(dir+"/slurm.conf", []byte(conf), 0o600))
	check(t, os.WriteFile(dir+"/munge.key", bytes.Repeat([]byte(rand.Text()), 2), 0o600))
	check(t, os.Mkdir(dir+"/state", 0o700))
	check(t, os.Mkdir(dir+"/spool", 0o700))
	t.Setenv("SLURM_CONF", dir+"/slurm.conf")

	start(t, "munged", "--foreground", "--force", "--origin=127.0.0.1", "--key-file="+dir+"/munge.key", "--socket="+dir+"/munge.sock",
		"--pid-file="+dir+"/munge.pid", "--seed-file="+dir+"/munge.seed")
	eventually(t, "munged listened", func() bool { _, err := os.Stat(dir + "/munge.sock"); return err == nil })
	_, _ = first.Close(), second.Close()
	start(t, "slurmctld", "-D")
	start(t, "slurmd", "-D")
	eventually(t, "the node was idle", func() bool { return output("sinfo", "--noheader", "--format=%T") == "idle" })
	t.Cleanup(func() {
		output("scancel", "--partition=main")
		eventually(t, "the queue emptied", func() bool { return output("squeue", "--noheader") == "" })
	})
}

// A trial is a run of three jobs, in a workspace whose name a shell would trip over.
type trial struct {
	*testing.T
	w *workspace.Workspace
}

func newTrial(t *testing.T, more ...string) trial {
	w := openAt(filepath.Join(t.TempDir(), "it's $(touch oops) `id` \"%j\" \n#SBATCH ; *"+strings.Join(more, "")))
	check(t, w.PutCorpus(notes))
	check(t, w.PutCorpus(news))
	check(t, w.PutHierarchy("places", places))
	return trial{t, w}
}

func (t trial) start(flags ...string) process {
	line := strings.Fields("experiment integration r notes news --models mtl --hierarchy places --epochs 2 --hidden 8 --batch 8 --lr 0.02")
	return start(t.T, "tagloom", slices.Concat(line, []string{"--workspace", t.w.Dir()}, flags)...)
}

func (t trial) onSlurm(sbatch string) process {
	return t.start("--runner", "slurm", "--sbatch="+sbatch)
}

// array waits until a process has submitted or found its array, and returns the array's id.
func (t trial) array(p process, news string) (id string) {
	t.Helper()
	eventually(t.T, "it said "+news, func() bool {
		_, rest, found := strings.Cut(p.said(), news)
		id = strings.Trim(strings.Fields(rest + " -")[0], ",")
		return found
	})
	return id
}

func (t trial) finish(p process, want string) {
	t.Helper()
	check(t.T, p.end())
	if got := figures(must(experiment.Open(t.w, "r"))); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestSlurm(t *testing.T) {
	skipIfShort(t)
	startSlurm(t)
	local := newTrial(t)
	check(t, local.start().end())
	want := figures(must(experiment.Open(local.w, "r")))
	const submitted = "submitted 3 as the array "

	t.Run("its tasks find an encoder", func(test *testing.T) {
		encoder := "--encoder=" + must(filepath.Abs("../testdata/encoder"))
		local, t := newTrial(test), newTrial(test)
		check(test, local.start(encoder).end())
		with := figures(must(experiment.Open(local.w, "r")))
		if with == want {
			t.Error("the encoder changes no figure")
		}
		t.finish(t.start(encoder, "--runner", "slurm"), with)
	})

	t.Run("a killed task is submitted again", func(test *testing.T) {
		t := newTrial(test)
		p := t.onSlurm(`--hold --comment="a b;$x"`)
		id := t.array(p, submitted)
		if got := output("squeue", "--noheader", "--jobs", id, "--format=%k"); got != "a b;$x" {
			t.Errorf("sbatch got the comment %q", got)
		}
		// The tasks cannot end while the test holds their jobs.
		var releases []func()
		for _, j := range must(experiment.Open(t.w, "r")).AllJobs {
			releases = append(releases, must((*storage.Workspace)(t.w).Runs().Lock(t.Context(), j.Hash)))
		}
		output("scontrol", "release", id)
		eventually(test, "task 1 ran", func() bool { return len(jobFiles(t.w, "*_1.log")) == 1 })
		eventually(test, "task 1 died", func() bool {
			output("scancel", "--full", "--signal=KILL", id+"_1")
			return !slices.Contains(strings.Fields(output("squeue", "--noheader", "--array", "--format=%K")), "1")
		})
		for _, release := range releases {
			release()
		}
		output("scontrol", "release", t.array(p, "resubmitted 1 that died, in the array "))
		t.finish(p, want)
	})

	t.Run("a dropped connection finds its array", func(test *testing.T) {
		t := newTrial(test, `\`)
		dropped := t.onSlurm("--hold")
		id := t.array(dropped, submitted)
		check(test, dropped.Process.Signal(syscall.SIGHUP))
		_ = dropped.end()
		again := t.onSlurm("--hold")
		if found := t.array(again, "following the array "); found != id {
			t.Fatalf("it follows %s, not %s", found, id)
		}
		output("scontrol", "release", id)
		if t.finish(again, want); strings.Contains(again.said(), "submitted") {
			t.Error("it submitted another array")
		}
	})

	t.Run("Ctrl-C cancels the array and no other", func(test *testing.T) {
		t, bystander := newTrial(test), newTrial(test)
		p, other := t.onSlurm("--hold"), bystander.array(bystander.onSlurm("--hold"), submitted)
		t.array(p, submitted)
		check(test, p.Process.Signal(os.Interrupt))
		if _ = p.end(); p.ProcessState.ExitCode() != 130 {
			t.Error(p.ProcessState)
		}
		eventually(test, "only the other array was left", func() bool {
			return slices.Equal(slices.Compact(strings.Fields(output("squeue", "--noheader", "--states=PENDING", "--format=%F"))), []string{other})
		})
	})

	t.Run("a task that always dies is given up", func(test *testing.T) {
		opts, w := quick(), newWorkspace(test)
		opts.Models, opts.Slurm = []nerlib.Kind{nerlib.MTL}, &experiment.Slurm{Program: "false"}
		r, err := experiment.Integration(test.Context(), w, "r", opts, []*data.Corpus{notes, news}, nil)
		if err == nil || !strings.Contains(err.Error(), "died 3 times") || r.Failed != 3 || len(jobFiles(w, "*.log")) != 9 {
			test.Error(err, jobFiles(w, "*.log"))
		}
	})

	t.Run("arrays fit the cluster's limit, whatever the environment says", func(test *testing.T) {
		test.Setenv("SBATCH_WAIT", "1")
		test.Setenv("SBATCH_ERROR", "/no/such/folder/log")
		t := newTrial(test)
		p := t.start("--runner", "slurm", "--seeds", "2")
		if check(test, p.end()); strings.Count(p.said(), submitted) != 2 || !strings.Contains(p.said(), "ignoring SBATCH_WAIT") {
			t.Error("it should submit two arrays, and say what it ignores")
		}
	})

	t.Run("sbatch's refusal is the error", func(test *testing.T) {
		t := newTrial(test)
		if p := t.onSlurm("--partition=none"); p.end() == nil || !strings.Contains(p.said(), "invalid partition") {
			t.Error("it went on")
		}
	})
}

// A hidden partition is hidden from users, and the tests may run as root. So these tools stand in for a site's.
func TestSlurmAsASiteMaySetItUp(t *testing.T) {
	skipIfShort(t)
	dir := t.TempDir()
	for tool, script := range map[string]string{
		"scontrol": "exit 1",
		"scancel":  "",
		"squeue":   `echo >>"$0.log"; case " $* " in *" --all "*) [ ! -e "$DIR/sbatch.log" ] || echo 7 PENDING; esac`,
		"sbatch": `echo "sbatch: warning: no time limit" >&2; case "$*" in
			*--qos=none*) echo "sbatch: error: Invalid qos specification" >&2; exit 1;;
			*--array=0-0) echo >>"$0.log"; echo 7;;
			*) echo "sbatch: error: Batch job submission failed: Invalid job array specification" >&2; exit 1;; esac`,
	} {
		check(t, os.WriteFile(filepath.Join(dir, tool), []byte("#!/bin/sh\nDIR=${0%/*}\n"+script+"\n"), 0o700))
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	calls := func(tool string) int {
		log, _ := os.ReadFile(filepath.Join(dir, tool+".log"))
		return len(log)
	}
	if p := newTrial(t).onSlurm("--qos=none"); p.end() == nil || !strings.Contains(p.said(), "Invalid qos") {
		t.Error("the error is not shown")
	}
	newTrial(t).onSlurm("--partition=hidden")
	eventually(t, "it looked at the queue again", func() bool { return calls("squeue") == 3 })
	time.Sleep(2 * time.Second)
	if calls("sbatch") != 3 || calls("squeue") != 3 {
		t.Errorf("for three jobs it ran sbatch %d times, and squeue %d", calls("sbatch"), calls("squeue")-1)
	}
}

// Slurm's own limits need its accounting database. This sbatch has room for two tasks, and each call of squeue lets one of them run.
func TestSlurmWithALimitOnTheQueue(t *testing.T) {
	skipIfShort(t)
	dir := t.TempDir()
	for tool, script := range map[string]string{
		"scontrol": "exit 1",
		"scancel":  "",
		"squeue": `for task in $(ls queue | head -1); do SLURM_ARRAY_TASK_ID=${task#*_} sh "script${task%_*}" >&2; rm "queue/$task"; done
			ls queue | sed 's/_.*/ PENDING/'`,
		"sbatch": `for last; do :; done; last=${last#--array=0-}
			if [ $(($(ls queue | wc -l) + last)) -ge 2 ]; then echo "sbatch: error: QOSMaxSubmitJobPerUserLimit" >&2; exit 1; fi
			echo "$(ls queue | wc -l)+$((last + 1))" >>log; id=$(wc -l <log); cat >script$id
			for i in $(seq 0 $last); do touch queue/${id}_$i; done; echo $id`,
	} {
		check(t, os.WriteFile(filepath.Join(dir, tool), []byte("#!/bin/sh\ncd \"${0%/*}\"; mkdir -p queue\n"+script+"\n"), 0o700))
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	p := newTrial(t).start("--runner", "slurm")
	eventually(t, "the third job was submitted beside the second", func() bool {
		log, _ := os.ReadFile(filepath.Join(dir, "log"))
		return string(log) == "0+1\n1+1\n1+1\n"
	})
	if !strings.Contains(p.said(), "submitted as it has room") {
		t.Error("it does not say why")
	}
}
