package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tagloom/tagloom/nerlib/workspace"
)

// Slurm runs jobs as the tasks of a job array. The nodes must see the workspace
// and the program at the paths that they have here.
type Slurm struct {
	// Options go to sbatch, each as one argument: "--partition=short", "--time=2:00:00".
	Options []string
	// Program is tagloom; by default, the one on the PATH.
	Program string
	// Leave is asked when the context ends. If it says yes the array runs on, for
	// the same call to find again. By default the array is cancelled.
	Leave func() bool
}

const (
	attempts         = 3    // of a job whose task dies
	maxQueued        = 1000 // tasks at a time
	maxQueueFailures = 10   // the failures of squeue in a row that end a run

	// The results are looked for often, since they are files. Slurm's manual asks that squeue be run seldom:
	// the wait after a submission is firstWait, and it triples up to longestWait.
	pollInterval, firstWait, longestWait = time.Second, 3 * time.Second, 30 * time.Second
)

// ownOptions would break the array, or the following of it.
var ownOptions = []string{
	"--array", "-a", "--job-name", "-J", "--wait", "-W", "--wrap", "--test-only", "--clusters", "--cluster", "-M", "--quiet", "-Q",
}

func (s *Slurm) program() (string, error) {
	path, err := exec.LookPath(cmp.Or(s.Program, "tagloom"))
	if err != nil {
		return "", fmt.Errorf("the cluster's nodes need the program: %w", err)
	}
	return filepath.Abs(path)
}

func (s *Slurm) check() error {
	for i, option := range s.Options {
		name, _, _ := strings.Cut(option, "=")
		if !strings.HasPrefix(name, "--") {
			name = name[:min(2, len(name))]
		}
		if slices.Contains(ownOptions, name) {
			return fmt.Errorf("the sbatch option %s cannot be used: tagloom names, submits and follows the array itself", name)
		}
		if !strings.HasPrefix(option, "-") && (i == 0 || !strings.HasPrefix(s.Options[i-1], "-") || strings.Contains(s.Options[i-1], "=")) {
			return fmt.Errorf("%q is no sbatch option; write them as in --time=2:00:00", option)
		}
	}
	for _, tool := range []string{"sbatch", "squeue", "scancel"} {
		if _, err := exec.LookPath(tool); err != nil {
			return fmt.Errorf("there is no %s on the PATH; run this where you submit Slurm jobs", tool)
		}
	}
	_, err := s.program()
	return err
}

// arrayKey names a run's arrays, so that they can be found again.
func arrayKey(w *workspace.Workspace, name string) string {
	dir, err := filepath.EvalSymlinks(w.Dir())
	if err != nil {
		dir = w.Dir()
	}
	return hash("array", []string{dir, name})
}

// An array follows one run's jobs through Slurm.
type array struct {
	*Slurm
	*tracker
	workspace *workspace.Workspace
	run, key  string
	submitted map[string]int // how often, by job
	longest   int            // of an array, once it is known
	wait      time.Duration  // until the queue is read again

	own      map[string]bool // the ids of the arrays that this process has submitted
	sent     map[string]bool // the jobs that it has submitted since the queue was last empty
	accepted int             // the length of the last array, once a limit on the queue has refused one
	refusals int             // in a row, by such a limit, while the user had nothing in the queue
}

func (s *Slurm) run(ctx context.Context, w *workspace.Workspace, name string, t *tracker) error {
	a := &array{
		Slurm: s, tracker: t, workspace: w, run: name, key: arrayKey(w, name), wait: firstWait,
		submitted: map[string]int{}, own: map[string]bool{}, sent: map[string]bool{},
	}
	for _, variable := range ownVariables {
		if _, set := os.LookupEnv(variable); set {
			a.notify("ignoring " + variable + ", since tagloom names, submits and follows the array itself")
		}
	}
	for _, j := range t.waiting {
		t.forgetFailure(j)
	}
	err := a.follow(ctx)
	switch {
	case ctx.Err() == nil:
		return err
	case s.Leave != nil && s.Leave():
		a.notify("left the array running; the same command finds it again")
		return nil
	}
	if _, err := slurm("", "scancel", "--user", strconv.Itoa(os.Getuid()), "--name", a.name()); err != nil {
		return fmt.Errorf("the array %s may still run: %w", a.name(), err)
	}
	a.notify("cancelled the array")
	return nil
}

func (a *array) name() string { return "tagloom-" + a.key[:12] }

// follow submits what waits as the queue has room for it, until every job has ended.
func (a *array) follow(ctx context.Context) error {
	failures := 0
	for first := true; len(a.waiting) > 0 && ctx.Err() == nil; first = false {
		a.wait = min(3*a.wait, longestWait)
		err := a.step(ctx, first)
		failures++
		if !errors.Is(err, errQueue) {
			failures = 0
		}
		if err != nil && (first || failures == 0 || failures >= maxQueueFailures) {
			return err
		}
		for next := time.Now().Add(a.wait); len(a.waiting) > 0 && time.Now().Before(next); a.collect() {
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(pollInterval):
			}
		}
	}
	return nil
}

// collect ends the jobs that have written a result or a failure.
func (a *array) collect() {
	for _, j := range slices.Clone(a.waiting) {
		if _, done := readOutcome(a.store, j); done {
			a.end(j, nil)
		} else if why := failure(a.store, j); why != "" {
			a.end(j, errors.New(why))
		}
	}
}

var errQueue = errors.New("cannot read Slurm's queue")

func (a *array) step(ctx context.Context, first bool) error {
	release, err := a.store.Lock(ctx, a.key) // otherwise two processes might both submit the jobs
	if err != nil {
		return err
	}
	defer release()
	// The queue is read before the results: a task that has left it has written all that it will.
	queue, err := slurm("", "squeue", "--all", "--noheader", "--array", // without --all, a hidden partition would seem empty
		"--user", strconv.Itoa(os.Getuid()), "--name", a.name(), "--format", "%F %T")
	if err != nil {
		return fmt.Errorf("%w: %w", errQueue, err)
	}
	a.status.Workers = max(1, strings.Count(queue, "RUNNING"))
	if id, _, _ := strings.Cut(queue, " "); first && queue != "" {
		a.notify("following the array " + id + ", which is in the queue already")
	}
	a.collect()
	for _, j := range slices.Clone(a.waiting) {
		if queue == "" && a.submitted[j.Key] == attempts {
			died := fmt.Errorf("its task died %d times, perhaps for lack of time or memory; see %s", attempts, a.store.Path(a.key, ".*.log"))
			a.end(j, errors.Join(died, recordFailure(a.store, j, died)))
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	return a.submitAll(a.unsent(queue))
}

// unsent returns the jobs that may be submitted, given the run's tasks in the queue.
func (a *array) unsent(queue string) []job {
	if queue == "" {
		clear(a.sent)
	}
	room := maxQueued
	for task := range strings.Lines(queue) {
		if id, _, _ := strings.Cut(task, " "); !a.own[id] { // another process knows which jobs these are
			return nil
		}
		room--
	}
	jobs := slices.DeleteFunc(slices.Clone(a.waiting), func(j job) bool { return a.sent[j.Key] })
	return jobs[:min(len(jobs), max(0, room))]
}

// submitAll submits jobs in as many arrays as the cluster's limits make necessary, and leaves those for which the queue has no room.
func (a *array) submitAll(jobs []job) (err error) {
	if a.longest == 0 && len(jobs) > 0 {
		if a.longest, err = longestArray(); err != nil {
			return err
		}
	}
	for n := cmp.Or(2*a.accepted, maxQueued); len(jobs) > 0; {
		n = min(n, len(jobs), a.longest)
		switch err := a.submit(jobs[:n]); {
		case err == nil:
			jobs, a.wait, a.refusals = jobs[n:], firstWait, 0
			if a.accepted > 0 {
				a.accepted = n
			}
		case n > 1 && strings.Contains(err.Error(), "Invalid job array specification"):
			a.longest = n / 2
		case submitLimit.MatchString(err.Error()) || n > 1 && strings.Contains(err.Error(), "job submit limit"):
			if a.accepted == 0 && submitLimit.MatchString(err.Error()) {
				a.notify("the cluster limits how many jobs may be queued, so they are submitted as it has room: " + err.Error())
			}
			a.accepted = max(1, a.accepted)
			if n == 1 {
				return a.awaitRoom(err)
			}
			n /= 2
		case len(a.sent) > 0: // the rest is tried again, and fails the run if it is refused when the queue is empty
			a.notify(fmt.Sprintf("%d wait for the others: %v", len(jobs), err))
			return nil
		default:
			return err
		}
	}
	return nil
}

// submitLimit matches Slurm's names for its limits on the jobs in the queue. Its groups match in those that users share.
var submitLimit = regexp.MustCompile(`(?:QOS|Assoc)(?:(Grp)Submit|MaxSubmitJob(PerAccount)?)`)

// awaitRoom returns a limit's refusal of a single job as the run's error, if no job can end and make room.
func (a *array) awaitRoom(refusal error) error {
	const mostRefusals = 3
	if limit := submitLimit.FindStringSubmatch(refusal.Error()); len(a.sent) > 0 || limit[1]+limit[2] != "" {
		return nil
	}
	others, err := slurm("", "squeue", "--all", "--noheader", "--user", strconv.Itoa(os.Getuid()), "--format", "%F")
	a.refusals++
	if others != "" || err != nil {
		a.refusals = 0
	}
	if a.refusals >= mostRefusals {
		return fmt.Errorf("the cluster has no room for a single job, though you have none in its queue: %w", refusal)
	}
	return nil
}

func (a *array) submit(jobs []job) error {
	program, err := a.program()
	if err != nil {
		return err
	}
	arguments := slices.Concat(
		[]string{"--ntasks=1", "--cpus-per-task=1", "--open-mode=append", "--output=" + logPattern(a.store.Path(a.key, ""))},
		a.Options,
		[]string{"--parsable", "--job-name=" + a.name(), fmt.Sprint("--array=0-", len(jobs)-1)})
	id, err := slurm(script(program, a.workspace.Dir(), a.run, jobs), "sbatch", arguments...)
	if err != nil {
		return err
	}
	again := 0
	for _, j := range jobs {
		again += min(1, a.submitted[j.Key])
		a.submitted[j.Key]++
		a.sent[j.Key] = true
	}
	id, _, _ = strings.Cut(id, ";")
	a.own[id] = true
	if again > 0 {
		a.notify(fmt.Sprintf("resubmitted %d that died, in the array %s", again, id))
	} else {
		a.notify(fmt.Sprintf("submitted %d as the array %s", len(jobs), id))
	}
	return nil
}

// logPattern names each task's log. sbatch fills in no pattern that has a backslash, so there the tasks share one.
func logPattern(prefix string) string {
	if strings.Contains(prefix, `\`) {
		return strings.ReplaceAll(prefix, `\`, `\\`) + ".all.log"
	}
	return strings.ReplaceAll(prefix, "%", "%%") + ".%A_%a.log"
}

// script returns the batch script, in which task i does job i.
func script(program, dir, run string, jobs []job) string {
	var keys []string
	for _, j := range jobs {
		keys = append(keys, quote(j.Key))
	}
	// sbatch looks for #SBATCH lines only before the first command, which holds no text of the user's.
	return fmt.Sprintf("#!/bin/sh\nset -- %s\nshift \"$SLURM_ARRAY_TASK_ID\"\nexec %s experiment job %s %s \"$1\"\n",
		strings.Join(keys, " "), quote(program), quote("--workspace="+dir), quote(run))
}

// quote makes any text one word of a POSIX shell.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
