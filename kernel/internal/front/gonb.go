package front

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/go-zeromq/zmq4"

	"github.com/tagloom/tagloom/kernel/internal/output"
)

// While this file is in the folder, the wrapper of the go command fails, so that a cell that is being compiled never runs.
const stopFile = "stop"

// A gonb is the kernel that runs Go cells, as a child process.
type gonb struct {
	process             *exec.Cmd
	ended               chan struct{}
	folder              string // private; holds its sockets
	shell, stdin, iopub socket
	disconnect          context.CancelFunc

	session string          // of the front's own requests, whose answers Jupyter must not see
	info    json.RawMessage // its kernel_info_reply
	count   int             // the cells that it knows of
	asked   atomic.Pointer[question]
}

// A question is a request that waits for its answers.
type question struct {
	id      string
	answers chan message
	over    <-chan struct{}
}

// startGoNB returns once GoNB answers. end is called if it ends.
func startGoNB(ctx context.Context, end context.CancelCauseFunc, process *exec.Cmd, outerFile string, f *front) (*gonb, error) {
	const longestSocketFolder = 60 // bytes; the whole of a socket's path may have about 100
	parent := os.TempDir()
	if len(parent) > longestSocketFolder {
		parent = "/tmp"
	}
	folder, err := os.MkdirTemp(parent, "tagloom-")
	if err != nil {
		return nil, err
	}
	c := connection{"ipc", filepath.Join(folder, "gonb"), 1, 2, 3, 4, 5, "hmac-sha256", rand.Text()}
	file := filepath.Join(folder, "connection-"+filepath.Base(outerFile)) // GoNB's widgets read the kernel's id from the end of this name
	process.Args, process.Env = append(process.Args, file), append(process.Environ(), output.FolderVariable+"="+folder)
	if err = os.WriteFile(file, marshal(c), 0o600); err == nil {
		err = process.Start()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("could not start GoNB: %w", err), os.RemoveAll(folder))
	}
	open, disconnect := context.WithCancel(context.WithoutCancel(ctx))
	g := &gonb{process: process, ended: make(chan struct{}), folder: folder, disconnect: disconnect, session: rand.Text()}
	go func() {
		_ = process.Wait() // its state says the same
		end(fmt.Errorf("GoNB has ended: %s", process.ProcessState))
		close(g.ended)
	}()
	giveUp := context.AfterFunc(ctx, disconnect)
	defer giveUp()
	if err := g.connect(open, c, f.pass); err != nil || ctx.Err() != nil {
		err = cmp.Or(context.Cause(ctx), err)
		g.close()
		return nil, err
	}
	return g, nil
}

func (g *gonb) connect(ctx context.Context, c connection, pass func(message)) error {
	// A request for input comes back to the identity that sent the cell.
	options := []zmq4.Option{zmq4.WithID([]byte("front")), zmq4.WithDialerRetry(10 * time.Millisecond), zmq4.WithDialerMaxRetries(-1)}
	signer, err := c.signer()
	if err != nil {
		return err
	}
	g.shell, g.stdin = socket{zmq4.NewDealer(ctx, options...), signer}, socket{zmq4.NewDealer(ctx, options...), signer}
	g.iopub = socket{zmq4.NewSub(ctx, options...), signer}
	for port, s := range map[int]socket{c.Shell: g.shell, c.Stdin: g.stdin, c.IOPub: g.iopub} {
		if err := s.Dial(c.address(port)); err != nil {
			return err
		}
		go s.each(ctx, func(m message) { g.deliver(m, pass) })
	}
	if err := g.iopub.SetOption(zmq4.OptionSubscribe, ""); err != nil {
		return err
	}
	// What it publishes before it knows of the subscription is lost, so ask until a whole answer comes.
	for wait, answered := 100*time.Millisecond, false; !answered && ctx.Err() == nil; wait += wait / 2 {
		soon, cancel := context.WithTimeout(ctx, wait)
		answered = g.exchange(soon, newMessage("kernel_info_request", g.session, struct{}{}), func(m message) {
			if m.Type == "kernel_info_reply" {
				g.info = m.parts[contentPart]
			}
		})
		cancel()
	}
	return ctx.Err()
}

func (g *gonb) deliver(m message, pass func(message)) {
	if q := g.asked.Load(); q != nil && q.id == m.parent.ID {
		select {
		case q.answers <- m:
			return
		case <-q.over:
		}
	}
	if m.parent.Session != g.session {
		pass(m)
	}
}

// exchange sends a request, and calls visit with each response. It reports whether the request finished before ctx ended.
func (g *gonb) exchange(ctx context.Context, request message, visit func(message)) bool {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	q := &question{request.ID, make(chan message), ctx.Done()}
	g.asked.Store(q)
	g.shell.send(request)
	for replied, idle := false, false; !replied || !idle; {
		select {
		case m := <-q.answers:
			replied = replied || strings.HasSuffix(m.Type, "_reply")
			idle = idle || m.Type == "status" && contentOf(m, status{}).State == "idle"
			visit(m)
		case <-ctx.Done():
			return false
		}
	}
	return true
}

// exitStatus is what GoNB prints when a program fails. For a Go cell, it then says the same as an error.
var exitStatus = regexp.MustCompile(`^(\^C\n)?(exit status \d+|signal: [a-z ]+)\n$`)

// run runs the cell with the given number, until cell ends. It passes on the cell's outputs, and returns its failure, if any.
func (g *gonb) run(ctx, cell context.Context, m message, request executeRequest, number int, pass func(message)) failure {
	if request.StoreHistory {
		// GoNB's errors name cells by its own count, which empty cells bring up to date.
		for g.count++; g.count < number; g.count++ {
			g.exchange(ctx, newMessage("execute_request", g.session, executeRequest{Silent: true, StoreHistory: true}), func(message) {})
		}
	}
	m.parts[contentPart] = marshal(request) // GoNB panics if a field is missing
	var result failure
	var held []message
	release := func() {
		for _, status := range held {
			pass(status)
		}
		held = nil
	}
	defer g.stopWith(cell)()
	g.exchange(ctx, m, func(m message) {
		switch {
		case m.Type == "execute_reply":
			result = contentOf(m, failure{})
		case m.Type == "error":
			held = nil
		case m.Type == "status" || m.Type == "execute_input": // the front sends its own
		case m.Type == "stream" && exitStatus.MatchString(contentOf(m, stream{}).Text):
			held = append(held, m)
		default:
			release()
			pass(m)
		}
	})
	reason, _ := os.ReadFile(filepath.Join(g.folder, output.FailureFile)) // there is none unless package nb has failed
	_ = os.Remove(filepath.Join(g.folder, output.FailureFile))
	switch {
	case cell.Err() != nil:
		return stopped()
	case result.Name != "" && len(reason) > 0:
		return failed(string(reason))
	}
	release()
	return result
}

// stopWith stops the cell once ctx ends. GoNB acts on an interrupt only while a program runs, so the signal is repeated.
func (g *gonb) stopWith(ctx context.Context) (release func()) {
	released, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		select {
		case <-released:
			return
		case <-ctx.Done():
		}
		mark := filepath.Join(g.folder, stopFile)
		_ = os.WriteFile(mark, nil, 0o600) // without it, the program is stopped as it starts
		defer os.Remove(mark)
		for {
			_ = g.process.Process.Signal(os.Interrupt)
			select {
			case <-released:
				return
			case <-time.After(50 * time.Millisecond):
			}
		}
	}()
	return func() {
		close(released)
		<-done
	}
}

// close lets GoNB stop its cell and clear up.
func (g *gonb) close() {
	_ = g.process.Process.Signal(syscall.SIGTERM)
	select {
	case <-g.ended:
	case <-time.After(2 * time.Second):
		_ = g.process.Process.Kill()
	}
	g.disconnect()
	_ = os.RemoveAll(g.folder)
}
